//! Walking back through a session's turns, for a replay.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::plan::FileWrite;
use super::resolve::{self, Resolved};
use crate::base::content::Content;

/// What each file held when the turn after this one began. A walk from the newest turn to the
/// oldest fills it in.
#[derive(Default)]
pub struct Afterwards(HashMap<PathBuf, Content>);

impl Afterwards {
    /// The file at the end of the turn, and the steps that led there.
    pub(super) fn rewind(
        &mut self,
        path: &Path,
        writes: &[FileWrite],
        on_disk: Content,
    ) -> (Content, Resolved) {
        let unrecorded = Content::unreadable("the transcript does not show what it held");
        let later = match self.0.remove(path) {
            Some(later) => later,
            None if on_disk == Content::Absent => unrecorded.clone(),
            None => on_disk,
        };
        let mut resolved = resolve::resolve(writes, &later, &|| None);
        let is_whole = resolved.gap.take().is_none() && resolved.steps.len() == writes.len();
        let (start, end) = match (resolved.steps.first(), resolved.steps.last()) {
            (Some(first), Some(last)) if is_whole => (first.before.clone(), last.after.clone()),
            _ => (later, unrecorded),
        };
        self.0.insert(path.to_owned(), start);
        (end, resolved)
    }
}
