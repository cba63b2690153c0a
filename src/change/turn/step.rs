//! One call's effect on one file.

use crate::base::content::Content;

/// What one call made of a file.
#[derive(Clone)]
pub struct Step {
    /// The index of the call in the turn.
    pub call: usize,
    pub before: Content,
    pub after: Content,
}

impl Step {
    pub fn new(call: usize, before: Content, after: Content) -> Self {
        Self {
            call,
            before,
            after,
        }
    }

    /// The same change, made to another version of the file.
    pub fn on_top_of(self, other: &Content) -> Self {
        let merged = match (self.before.bytes(), other.bytes(), self.after.bytes()) {
            (Some(base), Some(other), Some(own)) => crate::git::merged(base, other, own).ok(),
            _ => None,
        };
        Self::new(
            self.call,
            other.clone(),
            merged.map_or(self.after, Content::Bytes),
        )
    }
}
