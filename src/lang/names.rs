//! Names that a file uses and that nothing defines.

use super::facts::Use;
use super::{Files, Source};
use crate::base::unknown::Answer;

/// A file before and after a change.
pub struct Revision<'a> {
    pub old: Option<&'a Source>,
    pub new: &'a Source,
    /// The lines of `old` that are no longer in their place.
    pub removed: Vec<&'a str>,
    /// The lines of `new` that the change wrote.
    pub written: Vec<&'a str>,
}

/// A language's way of finding undefined names. Each returned list has the first use of each name.
pub trait Names: Sync {
    /// The names that are still used, and whose import or definition is gone.
    fn lost(&self, revision: &Revision) -> Vec<Use>;

    /// The names that are used and never had a binding. Empty in a language where other files can
    /// supply any name.
    fn never_bound(&self, revision: &Revision) -> Vec<Use>;

    /// `uses`, without the names that the rest of the project gives to `source` with no import.
    fn not_provided(&self, source: &Source, uses: Vec<Use>, files: &dyn Files) -> Answer<Vec<Use>>;

    /// Whether there are signs that something outside the project defines the name, such as the
    /// program that runs the file. The missing definition is then likely, but not proven.
    fn may_be_provided(&self, _: &Revision, _: &Use, _: &dyn Files) -> Answer<bool> {
        Ok(false)
    }
}
