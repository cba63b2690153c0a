use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::{BY_MANIFEST, GO, MANIFEST, affected_packages, build_errors, run_on_packages};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::unknown::Answer;
use crate::checks::results::{FailedTest, Results, Test};
use crate::checks::tools::{Call, Purpose, Ran, Tool};

pub static TOOL: Tool = Tool {
    id: "go-test",
    purpose: Purpose::Tests,
    ecosystem: &GO,
    command: "go test -json -vet=off",
    extensions: "go",
    signs: BY_MANIFEST,
    targets: affected_packages,
    run,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
}

fn run(call: &Call) -> Answer<Ran> {
    let Some(output) = run_on_packages(call)? else {
        return Ok(Ran::nothing_to_check());
    };

    let manifest = call.read(&path::child(call.folder, MANIFEST));
    let module = super::module_name(&manifest);
    let mut results = Results::default();
    let mut printed: HashMap<Test, String> = HashMap::new();
    // A package fails with any of its tests, and a test with any of its subtests.
    let mut has_failed_inside = HashSet::new();
    let mut compiler = output.stderr.clone();
    for event in output
        .stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<Event>(line).ok())
    {
        let inside = event.package.strip_prefix(module).unwrap_or_default();
        let test = Test::new(&format!(".{inside}"), &event.test);
        match event.action.as_str() {
            "build-output" => compiler += &event.output,
            "output" => *printed.entry(test).or_default() += &event.output,
            "pass" if !test.name.is_empty() => results.passed.push(test),
            "skip" if !test.name.is_empty() => results.skipped += 1,
            "fail" => {
                let text = printed.remove(&test).unwrap_or_default();
                if !has_failed_inside.contains(&test) {
                    add_failure(&mut results.failed, test.clone(), &text);
                }
                let parents = test
                    .name
                    .match_indices('/')
                    .map(|(end, _)| &test.name[..end]);
                has_failed_inside
                    .extend(parents.chain([""]).map(|name| Test::new(&test.suite, name)));
            }
            _ => {}
        }
    }
    results.diagnostics = build_errors(&compiler);
    Ok(Ran::new(results, output))
}

fn add_failure(failed: &mut Vec<FailedTest>, test: Test, text: &str) {
    if text.contains("[build failed]") || text.contains("[setup failed]") {
        return;
    }
    let [name, line] = re!(r"([\w.-]+_test\.go):(\d+)")
        .groups(text)
        .unwrap_or_default();
    let own: Vec<_> = text
        .lines()
        .filter(|line| !line.starts_with("=== "))
        .collect();
    let (file, line) = (path::child(&test.suite, name), line.parse().unwrap_or(1));
    // A panic ends the package's run, so its later tests have no result.
    if text.contains("\npanic: ") && !test.name.is_empty() {
        let cause = format!("{} panics", test.name);
        failed.push(FailedTest::new(
            Test::new(&test.suite, ""),
            &file,
            line,
            &cause,
        ));
    }
    failed.push(FailedTest::new(test, &file, line, &own.join("\n")));
}
