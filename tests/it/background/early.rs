//! Runs that start during the turn, while the model is still writing.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{has_started, held};
use crate::support::rate::{self, FINDS_FAULT};
use crate::support::waiting::{processes_with, settle, wait_until};
use crate::support::{Gemini, Project, entries};

/// A project whose `rate` check runs in isolation, as a check has to for an early start.
fn with_isolated_check(command: &str) -> Project {
    let project = Project::new();
    let check = json!({"id": "rate", "run": command, "isolate": true});
    project.configure(&json!({"checks": [check]}).to_string());
    project
}

/// The log's record of the one check of the last stop.
#[track_caller]
fn logged_check(project: &Project) -> Value {
    let stop = project.last_logged();
    assert_eq!(stop["checks"].as_array().unwrap().len(), 1, "{stop}");
    stop["checks"][0].clone()
}

#[test]
fn the_stop_finds_the_runs_that_were_made_while_the_model_wrote() {
    let project = with_isolated_check(FINDS_FAULT);
    let agent = project.agent();
    rate::raise(&agent);
    agent.bash("true");
    settle(&project);
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [rate]"]);
    assert_eq!(logged_check(&project)["milliseconds"], 0);
}

#[test]
fn a_client_without_transcripts_starts_early_too() {
    let project = with_isolated_check(FINDS_FAULT);
    let agent = Gemini::new(&project);
    agent.prompt("Raise it");
    agent.shell("sed -i s/20/21/ tax.py");
    agent.shell("true");
    settle(&project);
    assert_eq!(agent.stop("Raise it").blocked(), ["tax.py:1 [rate]"]);
    assert_eq!(logged_check(&project)["milliseconds"], 0);
}

#[test]
fn an_early_run_does_not_stand_for_a_later_version() {
    let project = with_isolated_check(FINDS_FAULT);
    let agent = project.agent();
    agent.edit("tax.py", "= 20", "= 19");
    agent.bash("true");
    settle(&project);
    agent.edit("tax.py", "= 19", "= 21");
    assert_eq!(agent.stop().blocked(), ["tax.py:1 [rate]"]);
}

#[test]
fn an_early_run_does_not_outlast_a_command_that_may_write_unseen() {
    let project = with_isolated_check(&format!("test -e ~/generated || {FINDS_FAULT}"));
    project.provide("generate", "touch ~/generated");
    let agent = project.agent();
    rate::raise(&agent);
    agent.bash("true");
    settle(&project);
    agent.bash("generate");
    agent.stop_in_silence(&["tax.py"]);
    assert_eq!(logged_check(&project)["id"], "rate");
}

#[test]
fn a_direct_check_never_starts_early() {
    let project = rate::project(&held(), json!({}));
    let agent = project.agent();
    rate::raise(&agent);
    agent.bash("true");
    settle(&project);
    assert!(!has_started(&project));
}

#[derive(Debug)]
enum Obstacle {
    Edit,
    Command,
    ProjectDeleted,
}

#[test]
fn an_early_run_is_ended_when_it_is_out_of_date_or_in_the_way() {
    for obstacle in [Obstacle::Edit, Obstacle::Command, Obstacle::ProjectDeleted] {
        println!("case: {obstacle:?}");
        let project = with_isolated_check("sleep 601");
        let agent = project.agent();
        rate::raise(&agent);
        agent.bash("true");
        wait_until("the check starts", || {
            !processes_with(&project, "601").is_empty()
        });
        match obstacle {
            Obstacle::Edit => {
                agent.begin_call(
                    "Write",
                    json!({"file_path": project.root.join("new.py"), "content": ""}),
                );
            }
            Obstacle::Command => {
                agent.begin_call("Bash", json!({"command": "make test"}));
            }
            Obstacle::ProjectDeleted => std::fs::remove_dir_all(&project.root).unwrap(),
        }
        settle(&project);
    }
}

/// The files that hold the output of the runs so far.
fn run_logs(project: &Project) -> Vec<PathBuf> {
    let mut files = entries(&project.state().join("v1/results"));
    files.retain(|file| file.extension() == Some("log".as_ref()));
    files
}

#[test]
fn the_baseline_of_a_failing_check_is_made_ahead() {
    let project = with_isolated_check(FINDS_FAULT);
    project.sh("sed -i s/20/21/ tax.py");
    let agent = project.agent();
    agent.edit("cart.py", "= 0", "= 1");
    agent.stop_in_silence(&["cart.py"]);
    project.append("legacy.py", "# The user was here.\n");
    agent.prompt("Next");

    let earlier = run_logs(&project);
    agent.edit("cart.py", "= 1", "= 2");
    wait_until("another run has left its log", || {
        run_logs(&project).iter().any(|log| !earlier.contains(log))
    });
    agent.stop_in_silence(&["cart.py"]);
    let check = logged_check(&project);
    assert_eq!(check["old_failures"], 1, "{check}");
    assert_eq!(check["logs"].as_array().unwrap().len(), 1, "{check}");
}
