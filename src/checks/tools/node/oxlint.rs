use super::{NODE, SCRIPTS};
use crate::base::unknown::Answer;
use crate::checks::tools::{Call, Purpose, Ran, Signs, Tool, by_file};

pub static TOOL: Tool = Tool {
    id: "oxlint",
    purpose: Purpose::Diagnostics,
    ecosystem: &NODE,
    command: "oxlint --format github",
    extensions: SCRIPTS,
    signs: Signs {
        files: ".oxlintrc.* oxlint.config.*",
        sections: &[],
        words: &["oxlint"],
    },
    targets: by_file,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let output = call.run_on_files(call.command()?)?;
    if output.all().contains("No files found to lint") {
        return Ok(Ran::nothing_to_check());
    }
    Ok(Ran::with_diagnostics(output))
}
