//! What the hooks before a stop do for the workers. In a project without checks, they do nothing.

use super::activity::{Activity, Doing};
use super::early::EarlyJob;
use super::side_effects::{self, PromptJob};
use crate::hook::recorder::Recorder;
use crate::shell::Effects;
use crate::state::Collection;
use crate::trust::Trust;
use crate::turn::Outcome;

fn has_checks(recorder: &Recorder) -> bool {
    let store = recorder.session.store();
    store.has_any(Collection::Trust) && Trust::of(Some(store), recorder.home).allows_any()
}

/// `id` is that of the turn which the prompt starts.
pub fn prompt(recorder: &Recorder, id: Option<&str>) {
    let (session, payload) = (recorder.session, recorder.payload);
    let earlier = Activity::of(session);
    if payload.subagent.is_none() && (earlier.is_some() || has_checks(recorder)) {
        Activity::after(earlier, Doing::Prompted).note(session);
        if let Some(id) = id {
            PromptJob::start(session, &payload.session, id, recorder.home);
        }
    }
}

pub fn call_begins(recorder: &Recorder, effects: &Effects) {
    let earlier = Activity::of(recorder.session);
    // Checks may have been switched on since the prompt.
    if earlier.is_some() || effects.edits() && has_checks(recorder) {
        let doing = match effects.edits() {
            true => Doing::Editing,
            false => Doing::RunningCommand,
        };
        let uses_git = effects.brings_from_git || !effects.discards.is_empty();
        let activity = Activity {
            may_rewrite: effects.runs_other_programs && !uses_git,
            may_write: effects.runs_other_programs || effects.edits(),
            ..Activity::after(earlier, doing)
        };
        activity.note(recorder.session);
    }
}

pub fn call_ended(recorder: &Recorder, outcome: Outcome) {
    let session = recorder.session;
    let Some(earlier) = Activity::of(session).filter(|earlier| earlier.is_in_call()) else {
        return;
    };
    if let Some(prompt) = recorder.turn_id().filter(|_| earlier.may_rewrite) {
        side_effects::note_command(session, &prompt, earlier.began);
    }
    let is_main_agent = recorder.payload.subagent.is_none();
    let doing = match earlier.doing != Doing::Editing && outcome == Outcome::Done && is_main_agent {
        true => Doing::Concluding,
        false => Doing::Working,
    };
    Activity::after(Some(earlier), doing).note(session);
    if earlier.edits.is_some() && is_main_agent {
        EarlyJob::start(recorder);
    }
}
