//! The project's own checks, played by shell scripts.

use serde_json::json;

use crate::support::{NOTHING, Project, assert_has};

/// A linter that reports each line with `bad`.
const LINT: &str =
    "checks:\n  - id: lint\n    paths: ['*.py']\n    run: '! grep -Hn bad {files}'\n";

const RECORDED: &str = "\nbaseline: recorded";

fn with_check(keys: &str) -> Project {
    let project = Project::new();
    project.configure(&format!(
        "checks:\n  - id: mine\n    {}\n",
        keys.replace('\n', "\n    ")
    ));
    project
}

#[test]
fn a_diagnostic_blocks_only_on_a_line_of_the_turn() {
    let project = Project::new();
    project.configure(LINT);
    project.append("tax.py", "old = 'bad'\n");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    assert_eq!(agent.stop().blocked(), NOTHING);
    agent.edit("tax.py", "RATE = 21", "RATE = 'bad'");
    assert_has(
        &agent.stop().reason(),
        &["1. tax.py:1 [lint]", "1 | RATE = 'bad'"],
    );
    agent.edit("tax.py", "RATE = 'bad'", "RATE  = 'bad'");
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [lint]"]);
}

#[test]
fn nothing_runs_without_edits_or_outside_its_paths() {
    let project = with_check("paths: ['*.js']\nrun: touch ../ran");
    let agent = project.agent();
    agent.stop();
    agent.edit("tax.py", "20", "21");
    agent.stop();
    assert!(!project.home.join("ran").exists());
}

#[test]
fn each_format_is_read() {
    let project = with_check("run: cat ../output; exit 1\nbaseline: recorded");
    project.append("tax.py", "A = 1\n");
    let file = project.root.join("tax.py");
    let region = json!({"artifactLocation": {"uri": format!("file://{}", file.display()).replace(' ', "%20")}, "region": {"startLine": 6}});
    let span = json!({"file_name": "tax.py", "line_start": 6, "is_primary": true});
    for output in [
        "tax.py:6: no good\ntax.py:6: note: see here".to_owned(),
        "\u{1b}[1m./tax.py\u{1b}[0m:6:1: no good\r\n".to_owned(),
        "tax.py(6,1): error TS1: no good".to_owned(),
        "error: no good\n --> tax.py:6:1\n".to_owned(),
        format!(
            "{:#}",
            json!({"runs": [{"results": [{"message": {"text": "no good"}, "locations": [{"physicalLocation": region}]}]}]})
        ),
        format!(
            "> lint\n{}",
            json!([{"filePath": file, "messages": [{"line": 6, "message": "no good"}]}])
        ),
        format!(
            "{{}}\n{}",
            json!({"reason": "compiler-message", "message": {"level": "warning", "message": "no good", "spans": [span]}})
        ),
    ] {
        project.write("../output", &output);
        let review = project.check("--worktree");
        assert_eq!(review.findings(), ["tax.py:6 mine block"], "{output}");
        assert_has(&review.out, &["no good"]);
    }
}

#[test]
fn a_diagnostic_elsewhere_blocks_only_when_it_is_proven_new() {
    let run =
        "run: 'echo legacy.py:1: old; grep -q RATE.=.20 tax.py || echo cart.py:2: new; false'";
    for (keys, has_record, expected) in [
        (
            RECORDED,
            false,
            &["cart.py:2 mine warn", "legacy.py:1 mine warn"][..],
        ),
        (RECORDED, true, &["cart.py:2 mine block"]),
        ("", false, &["cart.py:2 mine block"]),
    ] {
        let project = with_check(&format!("{run}{keys}"));
        if has_record {
            project.sh("echo 'A = 1' >> tax.py; stopgate check --worktree; git commit -qam first");
        }
        project.sh("sed -i s/20/21/ tax.py");
        assert_eq!(
            project.check("--worktree").findings(),
            expected,
            "{keys} {has_record}"
        );
    }
}

#[test]
fn a_suite_blocks_once_and_only_if_it_passed_before() {
    let project = with_check(
        "run: 'echo starting; grep -q RATE.=.2 tax.py || { echo \"FAIL: rate\"; false; }'\nbaseline: recorded",
    );
    let agent = project.agent();
    agent.edit("tax.py", "20", "30");
    assert_has(
        &agent.stop().told(),
        &["tax.py:1 [mine]", "not known to be new"],
    );
    agent.prompt("Mend it");
    agent.edit("tax.py", "30", "21");
    assert_eq!(agent.stop().blocked(), NOTHING);
    agent.prompt("Break it");
    agent.edit("tax.py", "21", "40");
    assert_has(
        &agent.stop().reason(),
        &["passed before", "| FAIL: rate", "If the user asked"],
    );
    agent.edit("cart.py", "= 0", "= 1");
    assert_has(&agent.stop().told(), &["[mine]"]);
}

#[test]
fn a_record_of_another_state_proves_nothing() {
    let project = with_check("run: grep -q 20 tax.py\nbaseline: recorded");
    let agent = project.agent();
    agent.edit("cart.py", "= 0", "= 1");
    agent.stop();
    project.sh("sed -i s/20/30/ tax.py");
    agent.prompt("Next");
    agent.edit("cart.py", "= 1", "= 2");
    assert_has(&agent.stop().told(), &["not known to be new"]);
}

#[test]
fn a_check_that_cannot_finish_is_unchecked() {
    for (keys, cause) in [
        ("run: no-such-tool {files}", "not installed"),
        ("run: kill -SEGV $$", "crashed"),
        ("run: yes\ntimeout: 2", "did not finish"),
        ("run: yes flood | head -c 40000000", "printed more than"),
        ("run: echo '# tidied' >> tax.py", "changed the files"),
    ] {
        let project = with_check(keys);
        project.append("tax.py", "A = 1\n");
        let review = project.check("--worktree");
        assert_eq!((review.code, review.findings().len()), (0, 0), "{keys}");
        assert_has(&review.unchecked(), &["`mine`", cause]);
    }
}

#[test]
fn a_file_name_is_never_shell_or_an_option() {
    let project = with_check("run: 'grep -Hn bad {files}; grep -Hn bad \"{files}\"'");
    ["-rf", "$(touch pwned) y.py", "it's; here.txt"]
        .iter()
        .for_each(|name| project.write(name, "A = 'bad'\n"));
    assert_eq!(
        project.check("--worktree").findings(),
        [
            "$(touch pwned) y.py:1 mine block",
            "-rf:1 mine block",
            "it's; here.txt:1 mine block"
        ]
    );
    assert!(!project.root.join("pwned").exists());
}

#[test]
fn commands_run_only_while_they_are_trusted() {
    let project = Project::new();
    project.write(".stopgate.yml", "checks: [{id: mine, run: touch ../ran}]\n");
    let ran = || std::fs::remove_file(project.home.join("ran")).is_ok();
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    assert_has(&agent.stop().told(), &["`mine`", "stopgate trust"]);
    agent.prompt("Next");
    agent.edit("tax.py", "21", "= 22");
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [syntax-error]"]);
    agent.edit("tax.py", "= 22", "22");
    assert_eq!(agent.stop().blocked(), NOTHING);
    let unasked = project.stopgate("trust");
    assert!(unasked.code == 2 && unasked.out.contains("touch ../ran") && !ran());

    project.sh("stopgate check --worktree --trust");
    assert!(ran());
    project.sh("stopgate trust --yes; stopgate check --worktree");
    assert!(ran());
    project.sh("sed -i 's/touch/touch -a/' .stopgate.yml");
    assert_has(
        &project.check("--worktree").unchecked(),
        &["stopgate trust"],
    );
    project.sh("stopgate trust --yes; stopgate trust --revoke; stopgate check --worktree");
    assert!(!ran());
}

#[test]
fn staged_lines_are_judged_as_staged_when_the_disk_differs() {
    let project = Project::new();
    project.configure(LINT);
    project.sh("echo 'A = \"bad\"' >> tax.py; git add tax.py; sed -i s/bad/good/ tax.py");
    assert_eq!(
        project.check("--staged").findings(),
        ["tax.py:6 lint block"]
    );
    project.sh("git commit -qm fault; git clone -q --bare . ../bare.git");
    assert_eq!(
        project.check("--range HEAD").findings(),
        ["tax.py:6 lint block"]
    );
    let in_bare = project.stopgate("-C ../bare.git check --trust --range HEAD --format json");
    assert_eq!(in_bare.findings(), ["tax.py:6 lint block"]);
}

#[test]
fn with_a_recorded_baseline_staged_lines_are_still_judged_as_staged() {
    let project = Project::new();
    project.configure(&format!("{LINT}    baseline: recorded\n"));
    project.sh("echo 'A = \"bad\"' >> tax.py; git add tax.py; sed -i '1i C = 1' tax.py");
    assert_eq!(
        project.check("--staged").findings(),
        ["tax.py:6 lint block"]
    );
}

#[test]
fn a_failure_that_is_not_the_old_one_is_no_bare_allow() {
    for run in [
        "echo 'cart.py:1: warning: old'; grep -q 20 tax.py",
        "echo 'FAIL: old'; grep -q 20 tax.py || echo 'schema mismatch'; false",
        "echo \"expected f($(grep -c 20 tax.py))\"; false",
    ] {
        let project = with_check(&format!("run: |\n  {run}"));
        project.sh("sed -i s/20/30/ tax.py");
        assert_eq!(
            project.check("--worktree").findings(),
            ["tax.py:1 mine warn"],
            "{run}"
        );
        project.sh("git checkout -q .; echo 'A = 1' >> cart.py");
        assert_eq!(project.check("--worktree").findings(), NOTHING, "{run}");
    }
}

#[test]
fn a_red_test_that_is_renamed_excuses_one_other_and_only_one_that_fails_alike() {
    let project = with_check("run: cp tests.txt {report}; false");
    let report = |cases: &[(&str, &str)]| {
        let mut xml = String::new();
        for (name, text) in cases {
            xml += &format!("<testcase name='{name}'><failure>{text}</failure></testcase>\n");
        }
        project.write("tests.txt", format!("<testsuite>\n{xml}</testsuite>\n"));
    };
    report(&[("old", "1 is not 2")]);
    project.sh("git add -A; git commit -qm red");
    report(&[("renamed", "1 is not 2"), ("fresh", "30 is not 40")]);
    let review = project.check("--worktree");
    assert_eq!(review.findings().len(), 1);
    assert_has(&review.out, &["`fresh` is new, and fails"]);
}

#[test]
fn a_block_rests_on_a_fresh_baseline() {
    let project = with_check("run: '! grep -Hnf ../rules legacy.py'");
    project.write("../rules", "nothing\n");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    assert_eq!(agent.stop().blocked(), NOTHING);
    project.write("../rules", "def\n");
    agent.prompt("Next");
    agent.edit("tax.py", "21", "22");
    assert_eq!(agent.stop().blocked(), NOTHING);
}

#[test]
fn a_command_that_had_nothing_to_run_on_before_is_not_said_to_have_passed() {
    let project = with_check("run: 'echo no settings for {files} | cut -c1-11; false'");
    project.write("new.py", "A = 1\n");
    assert_eq!(
        project.check("--worktree").findings(),
        ["new.py:1 mine warn"]
    );
}
