//! What an isolated run sees, and that it harms nothing. These tests use the isolation that this
//! machine has. CI also runs them under `tests/bin/without-namespaces`, and on macOS.

use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::process::Stdio;
use std::time::Duration;

use crate::support::{BINARY, NOTHING, Project, assert_has};

const BREAK: &str = "sed -i s/20/30/ tax.py";
const BLOCKED: [&str; 1] = ["tax.py:1 mine block"];
/// The probe fails without a temporary folder, so nothing is isolated.
const WITH_NO_ISOLATION: &str = "TMPDIR=/no/such/folder stopgate";

/// `keys` are further lines of the check.
fn with_check(run: &str, keys: &str) -> Project {
    let project = Project::new();
    project.append(".gitignore", ".env\ndist/\n*.db\nnode_modules/\n");
    project.sh("git commit -qam ignore");
    let keys = keys.replace('\n', "\n    ");
    project.configure(&format!(
        "checks:\n  - id: mine\n    {keys}\n    run: |\n      {run}\n"
    ));
    project
}

fn isolated(run: &str) -> Project {
    with_check(run, "isolate: true")
}

fn findings(project: &Project) -> Vec<String> {
    project.check("--worktree").findings()
}

fn files_in_state_with(project: &Project, text: &str) -> String {
    project
        .try_sh(&format!(
            "find ../state -type f -exec grep -l '{text}' {{}} +"
        ))
        .out
}

/// A command that sleeps for long, and that `ps` tells from all others.
fn sleeper(number: u32) -> String {
    format!("sleep 9{number}{}", std::process::id())
}

fn is_running(project: &Project, command: &str) -> bool {
    let table = project.sh("ps -A -o args");
    table.lines().any(|row| row.trim_end() == command)
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let has_held = (0..1500).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        condition()
    });
    assert!(has_held);
}

#[test]
fn this_machine_has_an_isolation() {
    let project = isolated("true");
    assert_has(
        &project.stopgate("doctor").out,
        &["an isolated check runs on", "isolated, and has not run"],
    );
}

#[test]
fn a_run_sees_ignored_files_git_and_neighbours_and_none_stays_in_the_state() {
    let project = isolated(
        "grep -q hush .env && test -f dist/a.js -a -d dist/empty -a -f ../shared/b && git rev-parse HEAD && grep -q 20 tax.py",
    );
    project.sh("echo KEY=hush > .env; mkdir -p dist/empty ../shared; touch dist/a.js ../shared/b");
    project.sh(BREAK);
    assert_eq!(findings(&project), BLOCKED);
    assert_eq!(files_in_state_with(&project, "KEY=hush"), "");
    project.sh("stopgate uninstall --purge; test ! -e ../state; test -f .env -a -f dist/a.js -a -f ../shared/b");
}

#[test]
fn a_run_changes_no_file_in_the_project_or_outside() {
    let files =
        "tax.py .env dev.db dist/a.js node_modules/one/index.js .git/HEAD ../notes \"$HOME/notes\"";
    let project = isolated(&format!(
        "exec 2>/dev/null; for file in {files}; do chmod 700 \"$file\"; (echo lost > \"$file\"); rm \"$file\"; done; touch new"
    ));
    project.sh("mkdir -p dist node_modules/one; touch .env dev.db dist/a.js node_modules/one/index.js ../notes");
    project.sh(BREAK);
    let describe = format!("ls -A; ls -l {files}; cat {files}");
    let before = project.sh(&describe);
    assert_eq!(project.stopgate("check --worktree").out, "ALLOW\n");
    assert_has(
        &project.stopgate("doctor --run").out,
        &["isolated, and passed"],
    );
    assert_eq!(project.sh(&describe), before);
}

#[test]
fn old_code_does_not_undo_what_a_direct_run_generated() {
    let project = with_check(
        "mkdir -p node_modules/.client dist; tee node_modules/.client/a dist/a dev.db < tax.py | grep -q 20",
        "",
    );
    project.sh(BREAK);
    assert_eq!(findings(&project).len(), 1);
    for file in ["node_modules/.client/a", "dist/a", "dev.db"] {
        assert_eq!(project.read(file), project.read("tax.py"));
    }
}

#[test]
fn a_run_reaches_no_service_until_the_user_approves_that() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    let socket = UnixListener::bind(folder.path().join("socket")).unwrap();
    port.set_nonblocking(true)
        .and(socket.set_nonblocking(true))
        .unwrap();
    let project = Project::new();
    project.sh("touch pytest.ini test_tax.py; echo 'import tax' > test_tax.py; git add -A; git commit -qm tests");
    // The probe's own program is a client that needs no other tool.
    let client = format!(
        "cd \"$TMPDIR\"; stopgate probe {} {}",
        folder.path().display(),
        port.local_addr().unwrap()
    );
    project.provide(
        "pytest",
        &format!("({client}); echo 'Connection refused'; exit 1"),
    );
    project.sh("stopgate install --checks");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    assert_has(&agent.stop().told(), &["`stopgate trust --direct pytest`"]);
    agent.prompt("Next");
    agent.edit("tax.py", "21", "22");
    assert_eq!(agent.stop().blocked(), NOTHING);
    assert!(port.accept().is_err() && socket.accept().is_err());

    project.sh("stopgate trust --yes --direct pytest; stopgate check --worktree");
    assert!(port.accept().is_ok() && socket.accept().is_ok());
    assert!(port.accept().is_err(), "the old code ran directly");
}

#[test]
fn a_direct_run_that_the_agent_approves_does_not_count() {
    for has_snapshots in [true, false] {
        let project = Project::new();
        project.sh("touch ruff.toml; git add -A; git commit -qm tools");
        project.provide("ruff", "true");
        project.sh("stopgate install --checks");
        let agent = project.agent_named("session", has_snapshots);
        agent.bash("stopgate trust --yes --direct ruff || true");
        assert_has(&agent.stop().told(), &["did not count"]);
        assert_has(&project.sh("stopgate trust"), &["ruff, isolated"]);
    }
}

#[test]
fn the_config_asks_for_a_direct_run_and_the_user_approves_it() {
    let project = Project::new();
    project.provide("ruff", "touch \"$HOME/reached\"; true");
    project.sh("touch ruff.toml; echo 'checks: [auto, {id: ruff, isolate: false, timeout: 9}]' > .stopgate.yml");
    project.sh(&format!("git add -A; git commit -qm tools; {BREAK}"));
    project
        .sh("CLAUDECODE=1 stopgate trust --yes; stopgate check --worktree; test ! -e ../reached");
    project.sh("stopgate trust --yes; stopgate check --worktree; test -e ../reached");
    assert_has(
        &project.stopgate("trust --direct ruf").err,
        &["did you mean `ruff`"],
    );
}

#[test]
fn with_no_isolation_old_code_runs_only_for_a_linter() {
    let check = |project: &Project| {
        project.try_sh(&format!(
            "{WITH_NO_ISOLATION} check --worktree --format json"
        ))
    };
    let linter = with_check(
        "echo legacy.py:1: old; grep -q 20 tax.py || echo cart.py:2: new; false",
        "kind: diagnostics",
    );
    linter.sh(BREAK);
    assert_eq!(check(&linter).findings(), ["cart.py:2 mine block"]);

    let suite = with_check("cat tax.py >> \"$HOME/ran\"; grep -q 20 tax.py", "");
    suite.sh(BREAK);
    assert_eq!(check(&suite).findings(), ["tax.py:1 mine warn"]);
    assert_eq!(suite.read("../ran"), suite.read("tax.py"));

    let kept_in = isolated("touch \"$HOME/ran\"");
    kept_in.sh(BREAK);
    assert_has(&check(&kept_in).unchecked(), &["cannot be isolated"]);
    assert!(!kept_in.home.join("ran").exists());
}

#[test]
fn a_baseline_follows_the_project_and_holds_nothing_of_an_earlier_run() {
    let project = isolated(
        "test ! -e made -a \\( -e web -o -e new.py \\) && test ! -e web -o ! -e new.py && touch made && grep -q 20 tax.py",
    );
    for step in ["true", "git rm -qr web; touch new.py"] {
        project.sh(&format!(
            "git checkout -q .; {step}; git add -A; git commit -q --allow-empty -m step; {BREAK}"
        ));
        assert_eq!(findings(&project), BLOCKED);
    }
}

#[test]
fn a_baseline_has_what_the_change_deleted_and_lacks_what_it_made() {
    let project = isolated("./tool.sh && test ! -e pkg");
    project
        .sh("printf '#!/bin/sh\\n' > tool.sh; chmod +x tool.sh; git add -A; git commit -qm tool");
    project.sh("rm tool.sh; mkdir -p pkg/deep; echo 'A = 1' > pkg/deep/new.py");
    assert_has(
        &project.stopgate("check --worktree").out,
        &["BLOCK", "cannot start a program"],
    );
}

#[test]
fn a_failure_is_not_old_because_the_turn_built_it_into_an_ignored_file() {
    let project = isolated(
        "grep -q 20 dist/tax.py || { echo FAIL; false; }; test -f dist/tax.py || exit 2; grep -q 20 dist/tax.py",
    );
    project.sh("mkdir dist; cp tax.py dist");
    let agent = project.agent();
    agent.edit("tax.py", "20", "30");
    project.sh("sleep 0.1; cp tax.py dist");
    assert_has(
        &agent.stop().told(),
        &["[mine]", "ignored files that were written since"],
    );
}

#[test]
fn an_edit_by_someone_else_during_the_run_is_not_blamed() {
    let project = with_check("echo 'bad = 1' >> cart.py; ! grep -Hn bad cart.py", "");
    project.append("tax.py", "A = 1\n");
    let review = project.check("--worktree");
    assert_eq!(review.findings(), ["cart.py:10 mine warn"]);
    assert_has(&review.out, &["cart.py changed while the checks ran"]);
}

#[test]
fn two_reviews_at_once_do_not_disturb_each_other() {
    let project = isolated("mkdir busy && sleep 0.3 && grep -q 20 tax.py");
    project.sh(BREAK);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(findings(&project), BLOCKED));
        }
    });
}

#[test]
fn direct_runs_go_one_at_a_time() {
    let project = Project::new();
    let run = "run: mkdir ../busy && sleep 0.3 && rmdir ../busy";
    project.configure(&format!(
        "checks:\n  - id: one\n    {run}\n  - id: two\n    {run}\n"
    ));
    project.sh(BREAK);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(project.stopgate("check --worktree").out, "ALLOW\n"));
        }
    });
}

#[test]
fn a_kill_in_mid_run_leaves_no_process_no_copy_and_no_result() {
    let sleeper = sleeper(1);
    let project = isolated(&format!(
        "cp .env copied; test -f ../go || {sleeper}; grep -q 20 tax.py"
    ));
    project.sh(&format!("echo KEY=hush > .env; {BREAK}"));
    let mut command = project.command(BINARY);
    let mut review = command
        .args(["check", "--worktree"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| is_running(&project, &sleeper));
    review.kill().and_then(|()| review.wait()).unwrap();
    wait_until(|| {
        !is_running(&project, &sleeper) && files_in_state_with(&project, "KEY=hush").is_empty()
    });
    project.sh("touch ../go");
    assert_eq!(findings(&project), BLOCKED);
}

#[test]
fn a_run_that_is_out_of_time_may_clean_up_and_is_then_killed() {
    let sleeper = sleeper(2);
    let run = format!("trap 'touch \"$HOME/cleaned\"' INT; {sleeper} & wait; wait");
    let project = with_check(&run, "timeout: 1\nbaseline: recorded");
    project.sh(BREAK);
    assert_has(
        &project.check("--worktree").unchecked(),
        &["did not finish in 1 s"],
    );
    assert!(project.home.join("cleaned").exists() && !is_running(&project, &sleeper));
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_that_leaves_its_group_ends_with_the_run() {
    let sleeper = sleeper(3);
    for keys in ["isolate: true", "isolate: false"] {
        let project = with_check(&format!("(setsid {sleeper} &); sleep 0.2"), keys);
        project.sh(BREAK);
        assert_eq!(project.stopgate("check --worktree").out, "ALLOW\n");
        assert!(!is_running(&project, &sleeper));
    }
}

#[test]
fn a_breakdown_that_the_change_caused_blocks() {
    for (line, words) in [
        ("no-such-tool", "cannot start a program"),
        ("kill -ABRT $$", "crashes"),
        ("sleep 600", "does not finish in 4 s"),
    ] {
        let project = with_check(&format!("grep -q 20 tax.py || {line}"), "timeout: 4");
        project.sh(BREAK);
        assert_has(&project.stopgate("check --worktree").out, &["BLOCK", words]);
    }
}

#[test]
fn a_secret_that_a_failing_command_prints_goes_no_further() {
    let project = isolated("grep -q 20 tax.py || { echo \"error: $(cut -d= -f2 .env)\"; false; }");
    let [password, other] = ["Summer", "Winter"].map(|season| format!("{season}-of-{}", 2026));
    project.write(
        ".env",
        format!("SMTP_PASSWORD={password}\nDATABASE=db://shop:{other}@host/shop\n"),
    );
    let agent = project.agent();
    agent.prompt(&format!("Log in with {password}"));
    agent.edit("tax.py", "20", "30");
    assert_has(
        &agent.stop().reason(),
        &["error: [redacted]", "shop:[redacted]@host"],
    );
    assert_eq!(files_in_state_with(&project, "er-of-20"), "");
    assert_has(
        &project.sh("cat ../state/v1/results/*.log"),
        &["error: [redacted]"],
    );
    assert_has(&project.sh("stopgate log --last"), &["output: "]);
}

#[test]
fn a_report_past_the_limit_is_not_read() {
    let project = with_check("head -c 70000000 /dev/zero > {report}; false", "");
    project.sh(BREAK);
    assert_has(
        &project.check("--worktree").unchecked(),
        &["a report of over 64 MB"],
    );
    assert_eq!(project.sh("find ../state -size +1000k"), "");
}

#[test]
fn a_stop_runs_nothing_again_until_a_file_its_mode_or_a_setting_changes() {
    let project = with_check("echo >> \"$HOME/runs\"", "");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    for (step, runs) in [
        ("true", 1),
        ("true", 1),
        ("echo MODE=other > .env", 2),
        ("chmod +x cart.py", 3),
    ] {
        project.sh(step);
        assert_eq!(agent.stop().blocked(), NOTHING);
        assert_eq!(project.read("../runs").len(), runs);
    }
}

#[test]
fn a_baseline_with_files_below_a_linked_folder_leaves_the_real_ones_alone() {
    let project = isolated("grep -q 20 tax.py");
    project.sh("mkdir -p node_modules/one lib ../elsewhere; echo old | tee node_modules/one/a.js > lib/a.js");
    project.sh(
        "git add -f node_modules lib; git commit -qm vendored; git rm -qr --cached node_modules",
    );
    project.sh("echo mine | tee node_modules/one/a.js > ../elsewhere/a.js; rm -r lib; ln -s \"$HOME/elsewhere\" lib");
    project.sh(&format!("{BREAK}; git add -A; git commit -qm untracked"));
    assert_eq!(project.check("--range HEAD").code, 1);
    assert_eq!(
        project.sh("cat node_modules/one/a.js ../elsewhere/a.js"),
        "mine\nmine\n"
    );
}

#[test]
fn with_no_isolation_a_script_is_no_linter_because_it_calls_one() {
    let project = with_check(
        "echo ruff; cat tax.py >> \"$HOME/ran\"; grep -q 20 tax.py",
        "",
    );
    project.sh(&format!("{BREAK}; {WITH_NO_ISOLATION} check --worktree"));
    assert_eq!(project.read("../ran"), project.read("tax.py"));
}

/// A process can have only one supervisor of its system calls, so none can be isolated inside a check.
#[cfg(target_os = "linux")]
#[test]
fn the_demo_blocks_its_broken_test_where_nothing_can_be_isolated() {
    let project = isolated("stopgate doctor | grep isolated; stopgate demo");
    project.sh(&format!("{BREAK}; stopgate check --worktree"));
    let printed = project.sh("cat ../state/v1/results/*.log");
    assert_has(&printed, &["nothing can be isolated", "BLOCK: tax.sh:1"]);
}
