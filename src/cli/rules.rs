//! `stopgate rules`.

use anyhow::{Context, Result};
use serde_json::json;

use super::Here;
use super::output::{print, print_exactly, print_json};
use crate::base::show::{plain, suggestion};
use crate::checks;
use crate::config::{self, Config};
use crate::report::manual;
use crate::report::standards::{self, Explanation};
use crate::review::bending;
use crate::rules::{self, Rule};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stopgate rules\n  stopgate rules elided-code\n  stopgate rules --format schema"
)]
pub struct Arguments {
    /// The rule, criterion or check to explain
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

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let format = arguments.format;
    let config = Config::on_disk(here.root());
    let Some(id) = &arguments.id else {
        show(rules::ALL, format, manual::list);
        if let (Format::Text, Ok(config)) = (format, config) {
            print(&standards::list(&config));
        }
        return Ok(());
    };
    // A broken config does not keep a built-in rule from being explained.
    let is_own = config.as_ref().is_ok_and(|config| config.defines(id));
    if let Some(rule) = rules::find(id).filter(|_| !is_own) {
        show(&[rule], format, || manual::explanation(rule));
        return Ok(());
    }
    let config = config?;
    let explained = Explanation::own(id, &config).or_else(|| {
        if id == bending::ID {
            return Some(Explanation::rework());
        }
        let command = checks::usual_command(id)?;
        Some(Explanation::detected(id, command, &config))
    });
    let explained = explained.with_context(|| {
        let built_in = rules::ALL.iter().map(|rule| rule.id);
        let ids: Vec<_> = config.own_ids().chain(built_in).collect();
        format!("unknown rule `{id}`; {}", suggestion(id, ids))
    })?;
    match format {
        Format::Text => print(&explained.text()),
        Format::Markdown => print_exactly(&plain(&explained.text())),
        Format::Json => print_json(&json!([explained.json()])),
        Format::Schema => print_json(&config::schema()),
    }
    Ok(())
}

fn show(chosen: &[&Rule], format: Format, as_text: impl Fn() -> String) {
    match format {
        Format::Text => print(&as_text()),
        Format::Json => print_json(&chosen.iter().map(|rule| manual::json(rule)).collect()),
        Format::Markdown => print_exactly(&manual::page(chosen)),
        Format::Schema => print_json(&config::schema()),
    }
}
