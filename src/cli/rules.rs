//! `stopgate rules`.

use anyhow::{Context, Result};

use super::output::{print, print_exactly, print_json};
use crate::base::show::suggestion;
use crate::report::manual;
use crate::{config, rules};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stopgate rules\n  stopgate rules elided-code\n  stopgate rules --format schema"
)]
pub struct Arguments {
    /// The rule to explain
    id: Option<String>,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// The manual's page
    Markdown,
    /// The JSON Schema of .stopgate.yml
    Schema,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let find = |id: &String| {
        rules::find(id).with_context(|| {
            format!(
                "unknown rule `{id}`; {}",
                suggestion(id, rules::ALL.iter().map(|rule| rule.id))
            )
        })
    };
    let one = arguments.id.as_ref().map(find).transpose()?;
    let chosen = one.as_ref().map_or(rules::ALL, std::slice::from_ref);
    match (arguments.format, one) {
        (Format::Text, Some(rule)) => print(&manual::explanation(rule)),
        (Format::Text, None) => print(&manual::list()),
        (Format::Json, _) => print_json(&chosen.iter().map(|rule| manual::json(rule)).collect()),
        (Format::Markdown, _) => print_exactly(&manual::page(chosen)),
        (Format::Schema, _) => print_json(&config::schema()),
    }
    Ok(())
}
