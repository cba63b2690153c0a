//! What is to run, as plain data.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::detect;
use super::spec::Check;
use crate::tree::Tree;

/// What a check runs on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub folder: String,
    /// The files or folders that the check is given, from the root. With none, it runs on all of
    /// `folder`.
    pub files: Vec<String>,
    /// The files are those of test suites, and not what a change touched.
    pub are_suites: bool,
    /// The steps that build the other packages which the check reads.
    pub built_first: Vec<detect::EarlierStep>,
}

/// When the whole of a check runs, after a part of it has.
#[derive(Clone, Copy, PartialEq)]
pub enum FollowUp {
    Never,
    /// The whole check runs if the part fails, since the whole command may exclude a file that the
    /// part was given.
    OnFailure,
    /// The whole check runs unless the part has proven that the change is at fault.
    UnlessProven,
}

/// A check that a change calls for. Judging it takes one job if it passes, and more if it fails.
pub struct Task<'a> {
    pub check: Check<'a>,
    pub target: Target,
    pub follow_up: FollowUp,
    /// A pass of the target proves that the whole check passes.
    pub is_exact: bool,
}

/// Why a job runs, in the order in which a task asks for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Step {
    /// The project with the change.
    Current,
    /// The project without the change, isolated.
    Baseline,
    /// The baseline, also without the ignored files that were written since the change began. Those
    /// may be built from the change, and would make its failures look old.
    CleanBaseline,
    /// The project with the change, in the baseline's place, so that the change is all that
    /// differs.
    Control,
    /// The project with the change once more, to tell a flaky failure.
    Rerun,
}

/// One run of a task's check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub target: Target,
    pub step: Step,
    pub timeout: Duration,
}

impl Step {
    pub fn is_without_change(self) -> bool {
        matches!(self, Self::Baseline | Self::CleanBaseline)
    }
}

impl<'a> Task<'a> {
    pub fn new(check: Check<'a>, target: Target) -> Self {
        Self {
            check,
            target,
            follow_up: FollowUp::Never,
            is_exact: true,
        }
    }

    pub fn whole(&self) -> Self {
        Self::new(
            self.check.clone(),
            Target {
                files: Vec::new(),
                ..self.target.clone()
            },
        )
    }

    pub fn job(&self, step: Step) -> Job {
        Job {
            target: self.target.clone(),
            step,
            timeout: self.check.timeout,
        }
    }
}

impl Target {
    pub fn whole(folder: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            ..Self::default()
        }
    }

    /// The part of the target that `tree` has. `None` when that is nothing.
    pub fn within(&self, tree: &Tree) -> Option<Self> {
        let mut target = self.clone();
        target.files.retain(|file| tree.has(file));
        (self.files.is_empty() || !target.files.is_empty()).then_some(target)
    }

    pub fn covers(&self, other: &Self) -> bool {
        let has_each =
            !other.files.is_empty() && other.files.iter().all(|file| self.files.contains(file));
        self.files.is_empty() || has_each
    }
}
