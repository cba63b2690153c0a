//! Commands that still run, for a client whose transcript has a command only once it has ended.

use std::io;

use serde::{Deserialize, Serialize};

use super::recorder::Recorder;
use crate::turn::{Action, Call, Turn};

const RUNNING: &str = "running";

#[derive(Serialize, Deserialize)]
struct Running {
    actor: String,
    turn_id: Option<String>,
    call: Call,
}

impl Recorder<'_> {
    fn hides_running_commands(&self) -> bool {
        let format = self.client.transcripts();
        format.is_some_and(|format| !format.records_every_call())
    }

    pub(super) fn note_running(&self, id: &str, call: Call) -> io::Result<()> {
        if !self.hides_running_commands() || !matches!(call.action, Action::Shell { .. }) {
            return Ok(());
        }
        let running = Running {
            actor: self.actor().to_owned(),
            turn_id: self.payload.turn_id.clone(),
            call,
        };
        self.session.save(RUNNING, id, &running)
    }

    pub(super) fn note_ended(&self, id: &str) {
        if self.hides_running_commands() {
            self.session.remove(RUNNING, id);
        }
    }

    pub(super) fn add_running_commands(&self, turn: &mut Turn) {
        if !self.hides_running_commands() {
            return;
        }
        let mut calls = Vec::new();
        for mut running in self.session.load_all::<Running>(RUNNING) {
            let is_own = running.actor == self.actor() && running.turn_id == self.payload.turn_id;
            let is_recorded = turn.calls.iter().any(|known| known.id == running.call.id);
            if let Action::Shell { command, .. } = &mut running.call.action
                && is_own
                && !is_recorded
            {
                command.in_background = true;
                calls.push(running.call);
            }
        }
        turn.add_calls(calls);
    }
}
