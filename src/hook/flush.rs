//! Reading a turn that the client may not have finished writing.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::limits;
use crate::clients;
use crate::turn::{Outcome, Turn};

const POLL: Duration = Duration::from_millis(10);

/// The last turn, once it is the turn of `prompt` and holds `last_call` and the result of every
/// call. `None` when the transcript never reaches that prompt: its last turn is an earlier one.
pub fn settled_turn(
    transcript: &Path,
    prompt: Option<&str>,
    last_call: Option<&str>,
) -> Result<Option<Turn>> {
    let deadline = Instant::now() + limits::FLUSH_WAIT;
    let size = || transcript.metadata().map(|it| it.len()).ok();
    loop {
        let read_at = size();
        let turn = clients::last_turn(transcript);
        let is_this = |turn: &Turn| {
            prompt.is_none_or(|id| {
                turn.prompt_ids.is_empty() || turn.prompt_ids.iter().any(|it| it == id)
            })
        };
        let is_whole = |turn: &Turn| {
            last_call.is_none_or(|id| turn.calls.iter().any(|call| call.id.as_deref() == Some(id)))
                && (!turn.is_recorded
                    || turn
                        .calls
                        .iter()
                        .all(|call| call.outcome != Outcome::Unknown))
        };
        // The first turn of a session can end before its file has a row.
        let may_grow = turn
            .as_ref()
            .map_or(prompt.is_some(), |turn| !is_this(turn) || !is_whole(turn));
        while may_grow && size() == read_at && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        if !may_grow || size() == read_at || Instant::now() >= deadline + POLL {
            return turn.map(|turn| Some(turn).filter(is_this));
        }
    }
}
