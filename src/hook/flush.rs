//! Reading a turn that the client may not have finished writing.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::limits;
use crate::clients::transcripts;
use crate::turn::{Outcome, Turn};

const POLL: Duration = Duration::from_millis(10);

/// What the hooks have seen of the turn, and so what its transcript has to reach.
pub struct Expected<'a> {
    pub prompt: Option<&'a str>,
    pub last_call: Option<&'a str>,
}

impl Expected<'_> {
    fn is_this(&self, turn: &Turn) -> bool {
        self.prompt.is_none_or(|id| {
            turn.prompt_ids.is_empty() || turn.prompt_ids.iter().any(|known| known == id)
        })
    }

    pub fn has_last_call(&self, turn: &Turn) -> bool {
        self.last_call.is_none()
            || turn
                .calls
                .iter()
                .any(|call| call.id.as_deref() == self.last_call)
    }

    fn is_met_by(&self, turn: &Result<Turn>) -> bool {
        // The first turn of a session can end before its file has a row.
        let Ok(turn) = turn else {
            return self.prompt.is_none();
        };
        let has_results = !turn.is_recorded
            || turn
                .calls
                .iter()
                .all(|call| call.outcome != Outcome::Unknown);
        self.is_this(turn) && self.has_last_call(turn) && has_results
    }

    /// The last turn, once it is as expected or the wait is over. `None` when the transcript never
    /// reaches the prompt: its last turn is an earlier one.
    pub fn wait_for_turn(&self, transcript: &Path) -> Result<Option<Turn>> {
        let deadline = Instant::now() + limits::FLUSH_WAIT;
        loop {
            let size = size_of(transcript);
            let turn = transcripts::last_turn(transcript);
            if self.is_met_by(&turn) || !grows_before(deadline, transcript, size) {
                return Ok(Some(turn?).filter(|turn| self.is_this(turn)));
            }
        }
    }
}

fn size_of(file: &Path) -> Option<u64> {
    Some(file.metadata().ok()?.len())
}

fn grows_before(deadline: Instant, file: &Path, size: Option<u64>) -> bool {
    while Instant::now() < deadline {
        if size_of(file) != size {
            return true;
        }
        std::thread::sleep(POLL);
    }
    log::debug!("the transcript did not reach the end of the turn in time");
    false
}
