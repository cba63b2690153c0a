//! Running a turn's checks before its stop, while the model writes.
//!
//! Each edit outdates the runs, so the worker waits for a pause that is likely to be the turn's
//! last. It only stores runs. The stop reviews the turn as it always does, and finds them.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::POLL;
use super::activity::{Activity, Doing};
use crate::base::{limits, secrets};
use crate::checks::{Pace, RunContext};
use crate::clients::transcripts;
use crate::config::Mode;
use crate::exec::detach;
use crate::hook::recorder::Recorder;
use crate::hook::{Hook, reading, stop};
use crate::state::Session;
use crate::trust::Trust;
use crate::{change, gate};

/// The kinds of record: the lock of the session's early worker, and what such workers have spent.
const WORKER_LOCK: &str = "early-worker";
const SPENT: &str = "spent";
/// The share of a whole run that a cancelled run counts as.
const CANCELLED_RUN: f32 = 0.5;

#[derive(Serialize, Deserialize)]
pub struct EarlyJob {
    session: String,
    /// The transcript or the journal.
    file: PathBuf,
    project: PathBuf,
    cwd: PathBuf,
}

/// What has run early since the agent's last stop.
#[derive(Default, Serialize, Deserialize)]
struct Spent {
    /// When the first edit after that stop began.
    first_edit: i64,
    runs: f32,
    has_tried_baselines: bool,
}

impl EarlyJob {
    /// Starts a worker, unless the session has one. If none starts, the stop runs the checks.
    pub fn start(recorder: &Recorder) {
        let journal = recorder.journal().map(|journal| journal.path());
        let file = journal.or_else(|| recorder.payload.transcript.clone());
        if let (Some(file), Ok(Some(lock))) = (file, recorder.session.try_lock(WORKER_LOCK, "")) {
            let job = Self {
                session: recorder.payload.session.clone(),
                file,
                project: recorder.home.to_owned(),
                cwd: recorder.cwd.to_owned(),
            };
            let _ = super::Job::<()>::Early(job).start(lock);
        }
    }
}

impl Spent {
    fn of(session: &Session, first_edit: i64) -> Self {
        let stored = session.load::<Self>(SPENT, "");
        let own = stored.filter(|spent| spent.first_edit == first_edit);
        own.unwrap_or(Self {
            first_edit,
            ..Self::default()
        })
    }

    /// Returns the pace of the next review, and how long the agent has to be `doing` this before it
    /// starts. Returns `None` if no review is due.
    fn next(&self, doing: Doing) -> Option<(Pace, Duration)> {
        match doing {
            _ if self.runs >= limits::EARLY_RUNS => None,
            Doing::Concluding => Some((Pace::Early, limits::QUIET_AFTER_COMMAND)),
            // A pause after an edit is a poorer sign of the end, so it only gets the first run.
            Doing::Working if self.runs > 0.0 => None,
            Doing::Working if !self.has_tried_baselines => {
                Some((Pace::BaselinesAhead, limits::QUIET_AFTER_COMMAND))
            }
            Doing::Working => Some((Pace::Early, limits::QUIET_AFTER_EDIT)),
            _ => None,
        }
    }
}

impl EarlyJob {
    pub(super) fn run(&self, hook: &Hook) {
        let Some(store) = &hook.store else { return };
        let session = store.session(&self.session);
        if Trust::of(Some(store), &self.project).pause().is_some() {
            return;
        }
        detach::lower_priority();
        secrets::learn_from(&self.project);
        // The activity during which the checks last ran to their end.
        let mut served = None;
        while self.project.exists()
            && let Some(activity) = Activity::of(&session).filter(|now| Some(*now) != served)
        {
            let Some(edits) = activity.edits else { return };
            let mut spent = Spent::of(&session, edits.first);
            let Some((pace, pause)) = spent.next(activity.doing) else {
                return;
            };
            if activity.duration() < pause {
                std::thread::sleep(POLL * 5);
                continue;
            }
            let is_wanted = || self.project.exists();
            match activity.give_way(&session, &is_wanted, || self.review(&session, pace)) {
                _ if pace == Pace::BaselinesAhead => spent.has_tried_baselines = true,
                None => spent.runs += CANCELLED_RUN,
                Some(has_run_a_command) => {
                    spent.runs += f32::from(has_run_a_command);
                    served = Some(activity);
                }
            }
            if !is_wanted() || session.save(SPENT, "", &spent).is_err() {
                return;
            }
        }
    }

    /// Reviews the turn as far as it has come. Returns whether any command ran.
    fn review(&self, session: &Session, pace: Pace) -> bool {
        let Ok(mut turn) = transcripts::last_turn(&self.file) else {
            return false;
        };
        reading::adopt_subagents(&mut turn, &self.file, Some(session));
        turn.cwd.get_or_insert_with(|| self.cwd.clone());
        let id = stop::logged_turn_id(&self.session, &stop::key_of(&turn, None));
        let context = RunContext {
            store: Some(session.store()),
            session: Some(session),
            turn: Some(&id),
            pace,
            last_write: Activity::last_write(session),
            ..RunContext::default()
        };
        let parts = change::turn::change(&turn, Some(session), &self.project).parts;
        let checks = gate::review(parts, Mode::Block, Some(context))
            .review
            .checks;
        checks.iter().any(|check| check.milliseconds > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_early_run_follows_an_edit_and_the_second_is_the_last() {
        let after = |runs, doing| {
            let spent = Spent {
                runs,
                has_tried_baselines: true,
                ..Spent::default()
            };
            spent.next(doing).map(|(_, quiet)| quiet)
        };
        assert_eq!(after(0.0, Doing::Working), Some(limits::QUIET_AFTER_EDIT));
        assert_eq!(after(CANCELLED_RUN, Doing::Working), None);
        assert_eq!(
            after(1.0, Doing::Concluding),
            Some(limits::QUIET_AFTER_COMMAND)
        );
        assert_eq!(after(2.0, Doing::Concluding), None);
        assert_eq!(after(0.0, Doing::RunningCommand), None);
    }
}
