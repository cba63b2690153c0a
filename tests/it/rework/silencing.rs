//! A rework that answers a check's block by silencing the check.

use crate::support::{Project, assert_has};

/// Objects to each `eval` on a line without `noqa`.
const LINTER: &str = r#"
faults=$(grep -Hn 'eval(' "$@" | grep -v noqa | cut -d: -f1,2)
for place in $faults; do echo "$place:1: S307 use of eval"; done
test -z "$faults"
"#;
const EVAL: &str = "echo 'LIMIT = eval(\"1\")' >> tax.py";
const SILENCE: &str = "sed -i '$s/$/  # noqa/' tax.py";

fn with_a_linter(more_keys: &str) -> Project {
    let project = Project::committed(&[("tools/lint", LINTER)]);
    project.configure(&format!(
        "checks:\n  - id: lint\n    paths: ['*.py']\n    run: sh tools/lint {{files}}\n{more_keys}"
    ));
    project
}

#[test]
fn a_suppression_that_answers_a_checks_block_blocks_once_and_is_not_logged_as_a_fix() {
    let project = with_a_linter("");
    let agent = project.agent();
    agent.bash(EVAL);
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [lint]"]);
    agent.bash(SILENCE);
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [blanket-suppression]"]);
    assert_has(&agent.stop().told(), &["tax.py:6"]);

    let summary = project.stopgate("log --summary --format json").json();
    assert_eq!(summary["rules"]["lint"]["silenced"], 1);
    assert_eq!(summary["rules"]["lint"]["fixed"], 0);
}

#[test]
fn the_same_suppression_only_warns_when_no_check_has_blocked() {
    let project = with_a_linter("");
    let agent = project.agent();
    agent.bash(EVAL);
    agent.bash(SILENCE);
    assert_has(&agent.stop().told(), &["tax.py:6"]);
}

#[test]
fn a_check_at_level_once_blocks_once() {
    let project = with_a_linter("    level: once\n");
    let agent = project.agent();
    agent.bash(EVAL);
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [lint]"]);
    assert_has(&agent.stop().told(), &["tax.py:6"]);
}
