//! `stopgate log --summary`, which shows a team what became of its findings.

use serde_json::Value;

use super::{guarded, hand_over};
use crate::config::PRINT;
use crate::support::{Project, assert_has};

fn summary(project: &Project, options: &str) -> Value {
    let printed = project.sh(&format!("stopgate log --summary --format json {options}"));
    serde_json::from_str(&printed).unwrap()
}

#[test]
fn the_summary_tells_accepted_from_handed_over() {
    let project = guarded();
    hand_over(&project);
    assert_eq!(summary(&project, "")["rules"]["no-print"]["handed_over"], 1);
    project.sh("stopgate accept --yes");
    let fates = &summary(&project, "")["rules"]["no-print"];
    assert_eq!(fates["accepted"], 1);
    assert_eq!(fates["handed_over"], 0);
    assert_eq!(fates["fixed"], 0);
}

#[test]
fn the_summary_has_the_time_in_checks_since_a_moment() {
    let project = Project::new();
    project.configure("checks: [{id: slow, run: sleep 0.2}]\n");
    let agent = project.agent();
    agent.bash(PRINT);
    agent.stop_in_silence(&["tax.py"]);
    let recent = summary(&project, "--since 1h");
    assert!(
        recent["check_milliseconds"]["slow"].as_u64() > Some(0),
        "{recent}"
    );
    assert_eq!(summary(&project, "--since 2020-01-31")["turns"], 1);
    assert_eq!(summary(&project, "--since 2999-01-31")["turns"], 0);
    assert_has(&project.stopgate("log --since yesterday").err, &["7d"]);
}
