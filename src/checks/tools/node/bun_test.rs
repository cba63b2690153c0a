use super::{NODE, SCRIPTS, related_tests};
use crate::base::unknown::Answer;
use crate::checks::formats::{failure, junit};
use crate::checks::tools::{Call, Purpose, Ran, Signs, Tool};

pub static TOOL: Tool = Tool {
    id: "bun-test",
    purpose: Purpose::Tests,
    ecosystem: &NODE,
    command: "bun test --reporter=junit",
    extensions: SCRIPTS,
    signs: Signs {
        files: "",
        sections: &[("bunfig.toml", "[test]")],
        words: &["bun test"],
    },
    targets: related_tests,
    run,
};

/// It cannot tell which tests are related to a file, so it runs those of the package.
fn run(call: &Call) -> Answer<Ran> {
    let mut command = call.command()?;
    // Under CI it writes no snapshot.
    command
        .arg(call.report_option("--reporter-outfile"))
        .env("CI", "true");
    let output = call.run(command)?;
    let Some(mut results) = junit::read(&call.report()?) else {
        let has_no_tests = output.stderr.contains("0 test files matching")
            || output.stderr.contains("No tests found");
        return Ok(if has_no_tests {
            Ran::nothing_to_check()
        } else {
            Ran::with_report(None, output)
        });
    };
    // Its report may leave out why a test failed, which it prints above the test's name.
    for failed in results
        .failed
        .iter_mut()
        .filter(|failed| failed.failure.output.is_empty())
    {
        let title = failed.test.name.rsplit("::").next().unwrap_or_default();
        let above = output
            .stderr
            .split(&format!(" {title}"))
            .next()
            .unwrap_or_default();
        failed.failure = failure::of_test(above.rsplit("\nerror: ").next().unwrap_or_default());
    }
    Ok(Ran::with_report(Some(results), output))
}
