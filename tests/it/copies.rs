//! The copy that a baseline runs on: what it holds, and that it harms nothing.

use std::process::Stdio;
use std::time::Duration;

use crate::support::{BINARY, NOTHING, Project, assert_has};

fn with_check(run: &str) -> Project {
    let project = Project::new();
    project.append(".gitignore", ".env\ndist/\n");
    project.sh("git commit -qam ignore");
    project.configure(&format!("checks:\n  - id: mine\n    run: |\n      {run}\n"));
    project
}

#[test]
fn what_git_ignores_is_there_and_a_secret_is_never_copied() {
    let project = with_check("grep -q hush .env && test -f dist/a.js && grep -q 20 tax.py");
    project.sh(
        "echo KEY=hush > .env; mkdir dist; echo 1 > dist/a.js; touch -t 202001010000 dist/a.js",
    );
    project.sh("sed -i s/20/30/ tax.py");
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:1 mine block"]
    );
    assert_eq!(
        project
            .try_sh("find ../state -type f -exec grep -l KEY=hush {} +")
            .out,
        ""
    );
    assert_has(
        &project.stopgate("doctor").out,
        &["copies of projects take"],
    );
    project.sh("stopgate uninstall --purge; test ! -e ../state; test -f .env -a -f dist/a.js");
}

#[test]
fn a_build_in_the_copy_leaves_the_projects_output_alone() {
    let project = with_check("cat tax.py > dist/tax.py; grep -q 20 tax.py");
    project.sh(
        "mkdir dist; cp tax.py dist; touch -t 202001010000 dist/tax.py; sed -i s/20/30/ tax.py",
    );
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:1 mine block"]
    );
    assert_eq!(project.read("dist/tax.py"), project.read("tax.py"));
}

#[test]
fn a_kept_copy_follows_the_project() {
    let project = with_check("test ! -e web/view.js || test -e new.py; grep -q RATE.=.2 tax.py");
    project.sh("sed -i s/20/30/ tax.py; stopgate check --worktree || git checkout -q .");
    project.sh("git rm -qr web; echo 'A = 1' > new.py; git add -A; git commit -qm next; sed -i s/20/40/ tax.py");
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:1 mine block"]
    );
    project
        .sh("cd ../state/v1/copies/*before*/tree/*; test -f new.py -a ! -e web; grep -q 20 tax.py");
}

#[test]
fn a_copy_that_reads_the_changed_file_is_no_baseline() {
    let project = with_check("! grep -Hn 30 \"$HOME\"/*caf*/tax.py \"$PWD/cart.py\"");
    project.sh("sed -i s/20/30/ tax.py");
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:1 mine block"]
    );
}

#[test]
fn an_edit_by_someone_else_during_the_run_is_not_blamed() {
    let project =
        with_check("test ! -d .git/objects || echo 'bad = 1' >> cart.py; ! grep -Hn bad cart.py");
    project.append("tax.py", "A = 1\n");
    let review = project.check("--worktree");
    assert_eq!(review.findings(), ["cart.py:10 mine warn"]);
    assert_has(&review.out, &["cart.py changed while the checks ran"]);
}

#[test]
fn two_reviews_at_once_have_a_copy_each() {
    let wait =
        "touch \"$HOME/in$$\"; until test $(ls \"$HOME\" | grep -c ^in) = 2; do sleep 0.05; done";
    let project = with_check(&format!("grep -q 20 tax.py || exit 1; {wait}"));
    project.sh("sed -i s/20/30/ tax.py");
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                assert_eq!(
                    project.check("--worktree").findings(),
                    ["tax.py:1 mine block"]
                )
            });
        }
    });
}

#[test]
fn a_kill_in_mid_run_leaves_no_process_and_no_wrong_baseline() {
    let hang = "test -e \"$HOME/child\" || { sleep 600 & echo $! > \"$HOME/child\"; wait; }";
    let project = with_check(&format!("grep -q 20 tax.py || exit 1; {hang}"));
    project.sh("sed -i s/20/30/ tax.py");
    let mut command = project.command(BINARY);
    let mut review = command
        .args(["check", "--worktree"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while project.try_sh("test -s ../child").code != 0 {
        std::thread::sleep(Duration::from_millis(20));
    }
    review.kill().and_then(|()| review.wait()).unwrap();
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:1 mine block"]
    );
    let state = project
        .try_sh("ps -A -o pid -o stat | grep \"^ *$(cat ../child) \"")
        .out;
    assert!(state.is_empty() || state.contains('Z'), "{state}");
}

#[test]
fn a_stop_runs_nothing_again_until_a_file_or_a_setting_changes() {
    let project = with_check("echo >> \"$HOME/runs\"");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    for _ in 0..2 {
        assert_eq!(agent.stop().blocked(), NOTHING);
    }
    assert_eq!(project.read("../runs").len(), 1);
    project.write(".env", "MODE=other\n");
    agent.stop();
    assert_eq!(project.read("../runs").len(), 2);
}

#[test]
fn a_report_or_a_database_that_git_ignores_is_the_copys_own() {
    let project = with_check("test -f local.db && cat tax.py > report.xml; grep -q 20 report.xml");
    project.sh("printf '*.xml\\n*.db\\n' >> .git/info/exclude; touch local.db report.xml");
    project.sh("sed -i s/20/30/ tax.py");
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:1 mine block"]
    );
    assert_eq!(project.read("report.xml"), project.read("tax.py"));
}

#[test]
fn what_a_tool_left_in_the_copy_spoils_no_later_baseline() {
    let project = with_check("grep -q 20 tax.py && test ! -e made.json && touch made.json");
    for step in ["echo 1 > notes.txt", "echo 2 > notes.txt"] {
        project.sh(&format!(
            "git checkout -q .; {step}; git add -A; git commit -qm step"
        ));
        project.sh("sed -i s/20/30/ tax.py");
        assert_eq!(
            project.check("--worktree").findings(),
            ["tax.py:1 mine block"]
        );
    }
}
