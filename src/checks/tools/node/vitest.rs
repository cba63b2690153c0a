use super::{NODE, SCRIPTS, jest, related_tests};
use crate::checks::process::Trouble;
use crate::checks::tools::{Call, Purpose, Ran, Signs, Tool};

pub static TOOL: Tool = Tool {
    id: "vitest",
    purpose: Purpose::Tests,
    ecosystem: &NODE,
    command: "vitest --run --reporter=json --passWithNoTests --coverage.enabled=false --bail=0",
    extensions: SCRIPTS,
    signs: Signs {
        files: "vitest.config.* vitest.workspace.*",
        sections: &[],
        words: &["vitest"],
    },
    scopes: related_tests,
    run,
};

fn run(call: &Call) -> Result<Ran, Trouble> {
    let report = call.report();
    let mut command = call.bare_command()?;
    if !call.files.is_empty() {
        command.arg("related");
    }
    command
        .args(call.names())
        .args(call.tool.command.split(' ').skip(1));
    // Under CI it writes no snapshot.
    command.arg(report.option("--outputFile")).env("CI", "true");
    let output = call.run(command)?;
    jest::read(&report.text(), output)
}
