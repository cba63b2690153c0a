//! Random commands run in real bash, with GNU sed, Perl and Python, and the stop is compared with the disk.
//!
//! Each fault is a `breakpoint(N)` with a number of its own, so the disk says whose every line is.
//! `COMMANDS` in the environment sets how many commands are tried, and `SEED` where their seeds start.

mod commands;

use std::collections::BTreeSet;
use std::ops::Range;

use regex::Regex;
use serde_json::json;

use crate::support::{Project, Run, run};
use commands::{FIRST_OWN, TARGETS, Trial};

const COMMANDS_IN_A_PROJECT: usize = 25;

const SETUP: &str = "
git init -q; git add -A; git commit -qm start
git switch -qc topic; sed -i '1i breakpoint(50)' alpha.py lib/gamma.py; git commit -qam topic
git switch -q main; git tag start; git tag topic-start topic
mkdir ../tmp
";
const RESET: &str = "
git rebase --abort 2>/dev/null || git merge --abort 2>/dev/null || true
git checkout -qf -B main start; git branch -qf topic topic-start; git clean -qfd; git stash clear
";

/// How many faults the turns wrote, and how many of them were blocked.
#[derive(Debug, Default)]
struct Tally {
    written: usize,
    blocked: usize,
}

/// A repository with an old fault in each file, and more on the branch `topic`.
fn project() -> Project {
    let mut project = Project::bare();
    for (n, file) in TARGETS.iter().enumerate() {
        project.write(
            file,
            format!("first_{n} = 1\nbreakpoint({n})\nmiddle_{n} = 2\n\n\nlast_{n} = 3\n"),
        );
    }
    // A generator is the project's own, so what it writes is no direct edit.
    project.write("make.sh", "echo 'breakpoint(77)' >> \"$1\"\n");
    // The real sed runs here, and not the portable stand-in of the other tests.
    project.provide("sed", "exec \"$SYSTEM_SED\" \"$@\"");
    project.sh(SETUP);
    project.set_variable("TMPDIR", project.home.join("tmp"));
    project.set_variable("GIT_EDITOR", "true");
    project
}

fn play(project: &Project, session: &str, trial: &Trial) -> Run {
    project.sh(RESET);
    project.sh(&trial.users_setup);
    let agent = project.agent_named(session, true);
    agent.call("Bash", json!({"command": trial.command}), || {
        project.sh(&trial.users_save);
        match run(project.command("bash").args(["-c", &trial.command]), "").code {
            0 => Ok(json!({})),
            code => Err(format!("Exit code {code}")),
        }
    });
    agent.stop()
}

/// The places of the turn's own faults on disk, as `path:line`.
fn own_faults(project: &Project) -> BTreeSet<String> {
    let fault = Regex::new(r"(?m)^\./(.+:\d+):\s*breakpoint\((\d+)\)").unwrap();
    let lines = project.sh("grep -rn --include='*.py' breakpoint .");
    let mut places = BTreeSet::new();
    for found in fault.captures_iter(&lines) {
        if found[2].parse::<usize>().unwrap() >= FIRST_OWN {
            places.insert(found[1].to_owned());
        }
    }
    places
}

fn blocked_places(stop: &Run) -> BTreeSet<String> {
    let mut places = BTreeSet::new();
    if stop.is_block() {
        for entry in stop.blocked() {
            places.insert(entry.rsplit_once(' ').unwrap().0.to_owned());
        }
    }
    places
}

/// Plays one command for each seed, all in one project, and compares each stop with the disk.
fn compare(seeds: Range<usize>) -> Tally {
    let project = project();
    let mut tally = Tally::default();
    for seed in seeds {
        let trial = Trial::random(seed);
        let stop = play(&project, &format!("seed{seed}"), &trial);
        let own = own_faults(&project);
        let blocked = blocked_places(&stop);
        let story = format!(
            "seed {seed}, after `{}` and while the user runs `{}`:\n{}\n{}",
            trial.users_setup, trial.users_save, trial.command, stop.out
        );
        assert!(
            blocked.is_subset(&own),
            "it blocks on a line that the turn did not write; {story}"
        );
        assert!(
            stop.out != "ALLOW\n" || own.is_empty(),
            "it passes in silence; {story}"
        );
        tally.written += own.len();
        tally.blocked += blocked.len();
    }
    tally
}

fn number_in_variable(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn a_stop_agrees_with_the_disk() {
    let start = number_in_variable("SEED", 0);
    let end = start + number_in_variable("COMMANDS", 150);
    for first in (start..end).step_by(COMMANDS_IN_A_PROJECT) {
        let tally = compare(first..first + COMMANDS_IN_A_PROJECT);
        println!("from seed {first}: {tally:?}");
        // A warning in place of a block is allowed, but three faults in four have to be proven.
        assert!(
            4 * tally.blocked >= 3 * tally.written,
            "from seed {first}: {tally:?}"
        );
    }
}
