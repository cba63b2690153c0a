//! Where a check runs: in the project's own folder, or in a copy.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::state::Workshop;

pub struct Site {
    pub root: PathBuf,
    /// The real project, whose installed programs also serve a copy.
    pub project: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
    /// For caches and reports, which stay out of the project.
    pub workshop: Workshop,
}

impl Site {
    pub fn in_project(root: PathBuf, workshop: Workshop) -> Self {
        Self {
            project: root.clone(),
            root,
            variables: Vec::new(),
            workshop,
        }
    }

    pub fn is_copy(&self) -> bool {
        self.root != self.project
    }
}
