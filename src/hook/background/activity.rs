//! What the agent is doing, as the hooks record it for the workers. A session without checks has no
//! such record.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{POLL, now, since};
use crate::base::limits;
use crate::exec;
use crate::state::Session;

const ACTIVITY: &str = "activity";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Doing {
    /// The model writes its first reply to a prompt.
    Prompted,
    Editing,
    RunningCommand,
    /// The model writes its next reply, after an edit or a command that failed.
    Working,
    /// The model writes its next reply after a command that succeeded. That reply is likely to be
    /// the last.
    Concluding,
    Stopped,
}

/// When the first and the last edit since the agent's last stop began.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    pub first: i64,
    pub last: i64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub doing: Doing,
    pub began: i64,
    pub edits: Option<Edits>,
    /// The call runs a program other than git, so files that change meanwhile are its side effects.
    pub may_rewrite: bool,
    /// The call may write what no stored run notices, such as a file inside `node_modules`.
    pub may_write: bool,
    /// When the last such call ended.
    pub last_write: Option<i64>,
}

impl Activity {
    pub fn of(session: &Session) -> Option<Self> {
        session.load(ACTIVITY, "")
    }

    /// The activity that begins now, after `earlier`.
    pub fn after(earlier: Option<Self>, doing: Doing) -> Self {
        let (began, edits) = (now(), earlier.and_then(|earlier| earlier.edits));
        let edits = match doing {
            Doing::Editing => Some(Edits {
                first: edits.map_or(began, |edits| edits.first),
                last: began,
            }),
            Doing::Stopped => None,
            _ => edits,
        };
        Self {
            doing,
            began,
            edits,
            may_rewrite: false,
            may_write: false,
            last_write: earlier.and_then(|own| own.may_write.then_some(began).or(own.last_write)),
        }
    }

    pub fn last_write(session: &Session) -> Option<i64> {
        Self::of(session)?.last_write
    }

    /// Saves the activity. If that fails, a worker only starts or pauses at a worse time.
    pub fn note(self, session: &Session) {
        let _ = session.save(ACTIVITY, "", &self);
    }

    pub fn duration(self) -> Duration {
        since(self.began)
    }

    pub fn is_in_call(self) -> bool {
        matches!(self.doing, Doing::Editing | Doing::RunningCommand)
    }

    /// Whether checks that started during `earlier` are out of date now, or in the agent's way.
    fn displaces(self, earlier: Self) -> bool {
        let has_edited = self.edits.is_some() && self.edits != earlier.edits;
        let is_busy = self.is_in_call() && self != earlier;
        has_edited || is_busy && self.duration() > limits::SHORT_COMMAND
    }

    /// Does `work`, and cancels its commands when the agent displaces them or they are no longer
    /// wanted. `None` when it was cancelled.
    pub fn give_way<T>(
        self,
        session: &Session,
        is_wanted: &(dyn Fn() -> bool + Sync),
        work: impl FnOnce() -> T,
    ) -> Option<T> {
        let (working, done) = mpsc::channel::<()>();
        let may_go_on =
            || is_wanted() && Self::of(session).is_some_and(|later| !later.displaces(self));
        exec::set_cancelled(false);
        let result = std::thread::scope(|scope| {
            scope.spawn(move || {
                while done.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    if !may_go_on() {
                        return exec::set_cancelled(true);
                    }
                }
            });
            let _working = working;
            work()
        });
        (!exec::is_cancelled()).then_some(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn activity(doing: Doing, milliseconds_ago: i64, last_edit: Option<i64>) -> Activity {
        Activity {
            began: now() - milliseconds_ago,
            edits: last_edit.map(|last| Edits { first: 1, last }),
            ..Activity::after(None, doing)
        }
    }

    #[test]
    fn an_edit_or_a_long_command_displaces_the_checks_and_a_stop_does_not() {
        let start = activity(Doing::Working, 60_000, Some(1));
        for (later, displaces) in [
            (activity(Doing::Editing, 0, Some(2)), true),
            (activity(Doing::Working, 0, Some(2)), true),
            (activity(Doing::RunningCommand, 5000, Some(1)), true),
            (activity(Doing::RunningCommand, -60_000, Some(1)), false),
            (activity(Doing::Concluding, 5000, Some(1)), false),
            (activity(Doing::Stopped, 5000, None), false),
        ] {
            assert_eq!(later.displaces(start), displaces);
        }
    }
}
