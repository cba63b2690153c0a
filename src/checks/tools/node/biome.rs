//! Biome lints and checks formatting in one run.

use super::NODE;
use crate::base::unknown::Answer;
use crate::checks::results::Severity;
use crate::checks::tools::{Call, Purpose, Ran, Signs, Tool, by_file};

pub static TOOL: Tool = Tool {
    id: "biome",
    purpose: Purpose::Formatting(|_, _| "format --write".to_owned()),
    ecosystem: &NODE,
    command: "biome check --reporter=github --max-diagnostics=none --no-errors-on-unmatched",
    extensions: "js jsx mjs cjs ts tsx mts cts json jsonc css",
    signs: Signs {
        files: "biome.json biome.jsonc",
        sections: &[],
        words: &["@biomejs/biome", "biome"],
    },
    targets: by_file,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let mut ran = Ran::with_diagnostics(call.run_on_files(call.command()?)?);
    for mut found in std::mem::take(&mut ran.results.diagnostics) {
        if found.message.starts_with("format:") {
            ran.results.unformatted.push(found.path);
            continue;
        }
        if found.message.starts_with("parse:") {
            found.severity = Severity::Hiding;
        }
        ran.results.diagnostics.push(found);
    }
    Ok(ran)
}
