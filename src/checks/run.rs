//! One finished run of a check, as it is stored and judged.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::results::{Failure, Results, Severity};
use crate::exec::{Breakdown, Denials, Exit};
use crate::isolate::{Isolation, Place};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub exit: Exit,
    pub results: Results,
    /// What the output says as a whole. `None` when the command succeeded.
    pub failure: Option<Failure>,
    /// The command did not do its work. With it comes the line that most likely says why.
    pub breakdown: Option<(Breakdown, String)>,
    /// Some output was past the limit, so the results may lack something.
    pub is_truncated: bool,
    /// The end of the output, redacted.
    pub last_lines: Vec<String>,
    pub place: Place,
    pub denials: Denials,
    /// The file that holds the output, redacted.
    pub log: Option<PathBuf>,
    /// `None` when the run came from the cache, or had nothing to run on.
    #[serde(skip)]
    pub milliseconds: Option<u64>,
}

impl Run {
    pub fn has_passed(&self) -> bool {
        self.failure.is_none() && self.results.is_clean()
    }

    /// The failure of a command whose results do not say why it failed.
    pub fn unexplained_failure(&self) -> Option<&Failure> {
        self.failure.as_ref().filter(|_| self.results.is_clean())
    }

    /// Whether no fault kept the command from checking everything.
    pub fn has_run_to_end(&self) -> bool {
        let results = &self.results;
        self.unexplained_failure().is_none()
            && results
                .diagnostics
                .iter()
                .all(|found| found.severity < Severity::Hiding)
            && results.failed.iter().all(|failed| !failed.stops_suite)
    }

    pub fn is_isolated(&self) -> bool {
        self.place.isolation != Isolation::None
    }

    /// Whether isolation kept the command from reaching something.
    pub fn was_denied(&self) -> bool {
        !self.denials.is_empty()
    }

    /// A test may skip itself when it cannot reach its service. Not every command counts its skips.
    pub fn may_have_skipped_for_isolation(&self) -> bool {
        self.was_denied() && (self.results.skipped > 0 || self.results.is_empty())
    }

    /// Whether one of this run's failures names an error that its isolation causes.
    pub fn blames_isolation(&self, failure: &Failure) -> bool {
        self.place
            .isolation
            .may_cause(failure.symptoms, self.was_denied())
    }

    /// Whether the run may have failed only because it was isolated.
    pub fn may_fail_from_isolation(&self) -> bool {
        let tests = self.results.failed.iter().map(|failed| &failed.failure);
        let mut failures = tests.chain(self.unexplained_failure());
        failures.any(|failure| self.was_denied() || self.blames_isolation(failure))
    }
}
