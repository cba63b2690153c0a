//! A file as the second half of a snapshot sees it.

use std::path::Path;

use super::record::Entry;
use crate::base::content::Content;

/// A file as it stood on disk around the call.
pub struct Watched {
    pub entry: Entry,
    pub before: Content,
    pub after: Content,
}

impl Watched {
    pub fn path(&self) -> &Path {
        Path::new(&self.entry.path)
    }
}
