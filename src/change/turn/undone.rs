//! Tracks which of a turn's edits git took out of the working tree again. A replay needs this,
//! because the disk no longer shows what a past turn left behind.

use std::path::Path;

use crate::shell::{Area, Effects, Undoing};

#[derive(Default)]
pub struct Undone {
    for_good: Vec<Rollback>,
    /// The stashes that the turn has made and not yet popped or dropped, oldest first.
    stashes: Vec<Rollback>,
}

struct Rollback {
    /// The index of the call in the turn.
    call: usize,
    areas: Vec<Area>,
}

impl Undone {
    /// `has_committed` says whether an earlier call of the turn made a commit. If none did, a
    /// revert cannot undo the turn's edits.
    pub fn add(&mut self, call: usize, effects: &Effects, has_committed: bool) {
        let rollback = |areas: &[Area]| Rollback {
            call,
            areas: areas.iter().map(Area::located).collect(),
        };
        self.for_good.push(rollback(&effects.discards));
        for undoing in &effects.undoings {
            match undoing {
                Undoing::Revert(_) if !has_committed => {}
                Undoing::Restore(areas) | Undoing::Revert(areas) => {
                    self.for_good.push(rollback(areas));
                }
                Undoing::Stash(areas) => self.stashes.push(rollback(areas)),
                Undoing::Unstash => drop(self.stashes.pop()),
                Undoing::DropStash => self.for_good.extend(self.stashes.pop()),
            }
        }
    }

    /// The index of the last call that undid the earlier edits to `path`.
    pub fn last_call_for(&self, path: &Path) -> Option<usize> {
        let all = self.for_good.iter().chain(&self.stashes);
        let covering = all.filter(|rollback| rollback.areas.iter().any(|area| area.covers(path)));
        covering.map(|rollback| rollback.call).max()
    }
}
