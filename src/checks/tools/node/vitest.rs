use super::{NODE, SCRIPTS, jest, related_tests};
use crate::base::ascii::re;
use crate::base::unknown::Answer;
use crate::checks::results::{FailedTest, Test};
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
    targets: related_tests,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let mut command = call.bare_command()?;
    if !call.files.is_empty() {
        command.arg("related");
    }
    command.args(call.names()).args(call.arguments());
    // Under CI it writes no snapshot.
    command
        .args(["--reporter=dot", &call.report_option("--outputFile.json")])
        .env("CI", "true");
    let output = call.run(command)?;
    let mut results = jest::read(&call.report()?);
    if let Some(results) = &mut results {
        results.failed.extend(unhandled_errors(&output.stderr));
    }
    Ok(Ran::with_report(results, output))
}

/// The report leaves out errors that are thrown outside a test, so they are read from the output.
fn unhandled_errors(output: &str) -> Vec<FailedTest> {
    let starts = Vec::from_iter(
        re!(r"(?m)^(?:⎯)+ (?:Unhandled Rejection|Unhandled Error|Uncaught Exception) .*\n")
            .all(output),
    );
    let mut errors = Vec::new();
    for (start, heading) in starts {
        let text = output[start + heading.len()..]
            .split("\n⎯")
            .next()
            .unwrap_or_default();
        let suite = re!(r#"originated in "(.+?)" test file"#)
            .first(text)
            .unwrap_or_default();
        let error = text.split("\n ❯").next().unwrap_or_default();
        errors.push(FailedTest {
            stops_suite: false,
            ..jest::failed(Test::new(suite, ""), &format!("unhandled: {error}"))
        });
    }
    errors
}
