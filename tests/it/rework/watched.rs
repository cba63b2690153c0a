//! The limit on reworks in a session that somebody watches, where a block can come in several ways.

use serde_json::json;

use crate::support::dice::Dice;
use crate::support::rate::{self, FINDS_FAULT};
use crate::support::waiting::PATIENCE_SECONDS;
use crate::support::{Agent, assert_has, watched};

#[test]
fn a_watched_block_comes_as_context_and_is_counted_without_state() {
    for (version, is_context) in [("2.1.162", false), ("2.1.163", true)] {
        println!("case: Claude Code {version}");
        let project = watched::project(FINDS_FAULT, json!({"max_reworks": 1}));
        let agent = project.agent();
        agent.row("assistant", json!([]), json!({"version": version}));
        agent.write("one.json", "{\n");
        let (stop, mut waker) = watched::stop(&agent);
        assert_eq!(
            stop.out.contains("additionalContext"),
            is_context,
            "{stop:?}"
        );
        assert_eq!(waker.exit_code(), Some(0));
        if is_context {
            let reason = &stop.json()["hookSpecificOutput"]["additionalContext"];
            let attachment = json!({"type": "hook_additional_context", "content": [reason]});
            agent.row("attachment", json!(null), json!({"attachment": attachment}));
        }
        watched::lose_state(&project);
        let (stop, _waker) = watched::stop(&agent);
        assert_has(&stop.told(), &["after 1 rework"]);
    }
}

/// Between two stops, the agent may write faults, the user may pause, and the state may be lost.
fn play_random_events(agent: &Agent, dice: &mut Dice, round: usize) {
    if dice.chance(80) {
        agent.bash(&format!("echo 'RATE = 2{}' > tax.py", 1 + round % 9));
    }
    if dice.chance(20) {
        agent.bash(&format!("echo '{{' > {round}.json"));
    }
    if dice.chance(30) {
        let option = dice.pick(&["", "--off", "--off"]);
        agent.project.sh(&format!("stopgate pause {option}"));
    }
    if dice.chance(30) {
        watched::lose_state(agent.project);
    }
}

#[test]
fn no_sequence_of_events_blocks_a_turn_more_often_than_the_limit() {
    for seed in 0..8 {
        println!("case: seed {seed}");
        let mut dice = Dice::new(seed);
        let limit = 1 + seed % 3;
        let wait = if seed % 2 == 0 { 0 } else { PATIENCE_SECONDS };
        let project = watched::project(FINDS_FAULT, json!({}));
        let agent = project.agent();
        let keys = json!({"max_reworks": limit, "wait": wait});
        project.write(".stopgate.yml", rate::config(FINDS_FAULT, keys));
        agent.prompt("Next");

        let mut blocks = 0;
        for round in 0..10 {
            play_random_events(&agent, &mut dice, round);
            let (stop, mut waker) = watched::stop(&agent);
            if stop.is_block() {
                blocks += 1;
            }
            if waker.exit_code() == Some(2) && waker.wake(&agent).reaches_the_agent() {
                blocks += 1;
            }
            // Another hook keeps the turn going.
            agent.sent_back.set(true);
        }
        assert!(
            (1..=limit).contains(&blocks),
            "seed {seed}: {blocks} blocks, with a limit of {limit}"
        );
    }
}
