//! What one run of a check found, whatever the tool and its format.

use serde::{Deserialize, Serialize};

use crate::base::hash;
use crate::isolate::Symptoms;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Results {
    pub diagnostics: Vec<Diagnostic>,
    /// Diagnostics that the project has listed as known, and that the tool lets pass for now.
    pub suppressed: Vec<Diagnostic>,
    pub unformatted: Vec<UnformattedFile>,
    pub passed: Vec<Test>,
    pub failed: Vec<FailedTest>,
    pub skipped: usize,
    /// The changed source files that the command did not compile. `None` when it cannot say.
    pub uncompiled: Option<Vec<String>>,
}

impl Results {
    pub fn of(diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            diagnostics,
            ..Self::default()
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.diagnostics.extend(other.diagnostics);
        self.suppressed.extend(other.suppressed);
        self.unformatted.extend(other.unformatted);
        self.passed.extend(other.passed);
        self.failed.extend(other.failed);
        self.skipped += other.skipped;
    }

    pub fn failures(&self) -> usize {
        self.diagnostics.len() + self.unformatted.len() + self.failed.len()
    }

    pub fn is_clean(&self) -> bool {
        self.failures() == 0
    }

    pub fn is_empty(&self) -> bool {
        self.is_clean() && self.passed.is_empty()
    }

    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        let failed = self.failed.iter().map(|failed| &failed.test);
        self.passed.iter().chain(failed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnformattedFile {
    pub path: String,
    /// The first line that the formatter would change, if it names one.
    pub line: Option<usize>,
}

impl UnformattedFile {
    pub fn new(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            line: None,
        }
    }

    pub fn identity(&self) -> String {
        identity_of(&self.path, "")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Diagnostic {
    /// As the tool gives it, until the job has found the file. Then it starts at the root.
    pub path: String,
    pub line: usize,
    pub message: String,
    pub severity: Severity,
    /// The further lines of the message.
    pub detail: String,
    /// The package or folder that a task runner named for this part of the output.
    #[serde(skip)]
    pub origin: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    Warning,
    Error,
    /// While this error exists, the tool may miss other faults.
    Hiding,
    /// The tool stops here.
    Fatal,
}

impl Diagnostic {
    pub fn new(path: &str, line: usize, message: &str, severity: Severity) -> Self {
        let (first, further) = message.split_once('\n').unwrap_or((message, ""));
        Self {
            path: path.to_owned(),
            line: line.max(1),
            message: first.trim().to_owned(),
            severity,
            detail: further.to_owned(),
            origin: String::new(),
        }
    }

    pub fn identity(&self) -> String {
        identity_of(&self.path, &self.message)
    }

    pub fn add_detail(&mut self, line: &str) {
        if !line.is_empty() {
            self.detail.extend([line, "\n"]);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Test {
    /// The file or folder by which the test can be run, or else any name for its group.
    pub suite: String,
    /// Empty for the suite as a whole, which failed outside its tests.
    pub name: String,
}

/// The identity of a command's failure that names no file and no test.
pub fn command_identity() -> String {
    identity_of("", "command")
}

/// The identity of a failure in a file or a suite. It is a hash, since `detail` may hold a secret.
fn identity_of(place: &str, detail: &str) -> String {
    hash(format!("{place}\0{detail}").as_bytes())[..16].to_owned()
}

fn table_of(name: &str) -> Option<&str> {
    Some(name.strip_suffix(']')?.split_once('[')?.0)
}

/// The part of a test's name that its source spells.
pub fn title_of(name: &str) -> &str {
    let name = table_of(name).unwrap_or(name);
    let last = name.rsplit(" > ").next().unwrap_or_default();
    let last = last.rsplit("::").next().unwrap_or_default();
    // Go puts a subtest's name after a slash, where a title in words may have a path.
    if last.contains(' ') {
        last
    } else {
        last.split('/').next().unwrap_or_default()
    }
}

impl Test {
    pub fn new(suite: &str, name: &str) -> Self {
        Self {
            suite: suite.to_owned(),
            name: name.to_owned(),
        }
    }

    /// The part of the name that the test's source spells.
    pub fn title(&self) -> &str {
        title_of(&self.name)
    }

    /// The test's identity. The cases of one parametrised test share it, since a new row may
    /// renumber them.
    pub fn identity(&self) -> String {
        identity_of(&self.suite, self.table().unwrap_or(&self.name))
    }

    /// For a case such as `test_rows[3]`, the name that all cases share.
    pub fn table(&self) -> Option<&str> {
        table_of(&self.name)
    }

    /// Whether `other` is this test, or one of this suite.
    pub fn includes(&self, other: &Self) -> bool {
        self == other
            || self.name.is_empty() && (self.suite.is_empty() || self.suite == other.suite)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailedTest {
    pub test: Test,
    /// Where the test is, or where it failed. Empty when that is not known.
    pub path: String,
    pub line: usize,
    pub failure: Failure,
    /// The failure kept other tests of the suite from running.
    pub stops_suite: bool,
}

impl FailedTest {
    /// `output` is all that the test printed. A failure with no test's name stops its suite.
    pub fn new(test: Test, path: &str, line: usize, output: &str) -> Self {
        Self {
            stops_suite: test.name.is_empty(),
            test,
            path: path.to_owned(),
            line,
            failure: super::formats::failure::of_test(output),
        }
    }
}

/// What the output of a failing test or command says.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    /// The few lines that say most, redacted.
    pub output: String,
    /// For a command: the same for the same failures. `None` when its output does not say what
    /// failed.
    pub digest: Option<String>,
    /// For a command: how many lines of its output speak of a failure.
    pub error_lines: usize,
    pub symptoms: Symptoms,
}
