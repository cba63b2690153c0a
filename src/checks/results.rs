//! What one run of a check found, whatever the tool and its format.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Results {
    pub diagnostics: Vec<Diagnostic>,
    /// The files that are not formatted.
    pub unformatted: Vec<String>,
    pub passed: Vec<Test>,
    pub failed: Vec<FailedTest>,
    /// The command failed as a whole, and none of the above says why.
    pub failure: Option<Failure>,
    /// The telling part of its output, if it exited with a failure that the above seem to explain.
    pub complaint: Option<String>,
    /// Some of the output was past the limit.
    pub is_cut: bool,
}

impl Results {
    pub fn of(diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            diagnostics,
            ..Self::default()
        }
    }

    pub fn failures(&self) -> usize {
        let whole = usize::from(self.failure.is_some());
        self.diagnostics.len() + self.unformatted.len() + self.failed.len() + whole
    }

    pub fn is_clean(&self) -> bool {
        self.failures() == 0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Diagnostic {
    /// As the tool gives it, until the job has found the file. Then it starts at the root.
    pub path: String,
    pub line: usize,
    pub message: String,
    pub severity: Severity,
    /// The package or folder that a task runner named for this part of the output.
    #[serde(skip)]
    pub origin: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    Warning,
    Error,
    /// While it is there, the tool may miss other faults.
    Hiding,
    /// The tool stops here.
    Fatal,
}

impl Diagnostic {
    pub fn new(path: &str, line: usize, message: &str, severity: Severity) -> Self {
        Self {
            path: path.to_owned(),
            line: line.max(1),
            message: message.lines().next().unwrap_or_default().trim().to_owned(),
            severity,
            origin: String::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Test {
    /// The file or folder that it can be run by, or else any name for its group.
    pub suite: String,
    /// Empty for the suite as a whole, which did not load or did not run to its end.
    pub name: String,
}

impl Test {
    pub fn new(suite: &str, name: &str) -> Self {
        Self {
            suite: suite.to_owned(),
            name: name.to_owned(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailedTest {
    pub test: Test,
    /// Where it is, or where it failed. Empty when that is not known.
    pub path: String,
    pub line: usize,
    pub output: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub output: String,
    /// The same for the same failures. `None` when the output does not tell what failed.
    pub digest: Option<String>,
    /// The tool could not do its work at all.
    pub is_breakdown: bool,
}
