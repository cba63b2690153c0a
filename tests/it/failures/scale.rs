//! Large turns. Their cost is counted in processes, which does not depend on the machine's load.

use super::hide_from_git2;
use crate::support::{Agent, Project};

/// Returns how often git has been started since.
fn count_git(project: &Project) -> impl Fn() -> usize {
    let git = which::which("git").unwrap();
    project.write("../runs", "");
    let script = format!("echo >> \"$HOME/runs\"; exec '{}' \"$@\"", git.display());
    project.provide("git", &script);
    || project.read("../runs").len()
}

#[test]
fn a_moved_folder_is_reviewed_in_full_with_a_handful_of_git_processes() {
    for is_for_git2 in [true, false] {
        let project = Project::new();
        for number in 0..200 {
            let text = format!("export const part{number} = {number};\n");
            project.write(format!("old/part{number}.js"), text);
        }
        project.write("main.js", "import { part199 } from './old/part199.js';\n");
        project.sh("git add -A; git commit -qm parts");
        if !is_for_git2 {
            hide_from_git2(&project);
        }
        let agent = project.agent();
        agent.bash("git mv old new");
        for selector in ["", "--staged", "--worktree"] {
            let runs = count_git(&project);
            let review = project.check(selector);
            assert_eq!(review.findings(), ["main.js:1 broken-import block"]);
            assert_eq!(review.unchecked(), "[]");
            assert!(runs() <= 12, "{selector}: {} processes", runs());
        }
    }
}

/// Asserts that the stop blocks for one file, and returns how often it started git.
fn git_runs_of_a_stop(agent: &Agent, faulty: &str) -> usize {
    let runs = count_git(agent.project);
    assert_eq!(agent.stop().blocked_files(), [faulty]);
    runs()
}

fn git_runs_for_moved_files(count: usize) -> usize {
    let project = Project::new();
    for number in 0..count {
        let text = format!("export const part{number} = {number};\n");
        project.write(format!("old/part{number}.js"), text);
    }
    let last = count - 1;
    project.write(
        "main.js",
        format!("import {{ part{last} }} from './old/part{last}.js';\n"),
    );
    project.sh("git add -A; git commit -qm parts");
    let agent = project.agent();
    agent.bash("git mv old new");
    git_runs_of_a_stop(&agent, "main.js")
}

fn git_runs_for_undefined_names(count: usize) -> usize {
    let project = Project::new();
    let agent = project.agent();
    let text: String = (0..count)
        .map(|number| format!("value{number} = missing{number}\n"))
        .collect();
    agent.write("names.py", &text);
    git_runs_of_a_stop(&agent, "names.py")
}

#[test]
fn ten_times_the_moved_files_do_not_start_git_ten_times_as_often() {
    let [few, many] = [10, 100].map(git_runs_for_moved_files);
    assert!(many <= few + 5, "{many} processes against {few}");
}

#[test]
fn ten_times_the_undefined_names_do_not_start_git_ten_times_as_often() {
    let [few, many] = [10, 100].map(git_runs_for_undefined_names);
    assert!(many <= few + 5, "{many} processes against {few}");
}

#[test]
fn many_untracked_files_are_not_taken_for_a_commands_writes() {
    let project = Project::new();
    for number in 0..1100 {
        project.write(format!("data/row{number}.txt"), format!("{number}\n"));
    }
    let agent = project.agent();
    agent.bash("find . -name __pycache__ | xargs rm -rf");
    agent.stop_in_silence(&[]);
    agent.prompt("Next");
    agent.bash("git grep -l prices | xargs sed -i 's/return len/breakpoint(); return len/'");
    assert_eq!(agent.stop().blocked(), ["cart.py:9 [debugger]"]);
}
