//! The judgement on the runs of one task.

use crate::base::unknown::Unknown;
use crate::checks::job::Step;
use crate::checks::results::{
    Diagnostic, FailedTest, Failure, Severity, UnformattedFile, command_identity,
};
use crate::exec::Breakdown;

#[derive(Default)]
pub struct Judgement {
    pub faults: Vec<Fault>,
    /// How many failures were there before.
    pub old: usize,
    /// The old failures that the change moved, renamed or reworded, each with its earlier identity.
    pub successors: Vec<(String, Subject)>,
    pub gaps: Vec<Gap>,
}

pub struct Fault {
    pub subject: Subject,
    pub proof: Proof,
}

#[derive(Clone)]
pub enum Subject {
    Diagnostic(Diagnostic),
    Unformatted(UnformattedFile),
    /// A failed test, with the total number of tests that newly fail.
    Test(FailedTest, usize),
    Command(Failure, Option<Breakdown>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Proof {
    /// The baseline does not have the failure.
    Regressed,
    /// The change wrote the line, the file or the test.
    Written,
    /// Another run is needed to decide.
    Pending(Step),
    Doubtful(Doubt),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    NoBaseline(String),
    /// The isolated baseline cannot run the test, and no direct run is on record.
    BaselineNeedsService,
    /// The change fixed an error that stopped the tool before it got here.
    MayHaveBeenHidden,
    FileNotGiven,
    FileIsIgnored,
    FailedOtherwise,
    /// The baseline fails alike, but only with ignored files that were written since the change
    /// began.
    MayComeFromNewOutput,
    Flaky,
    /// The change passes where the baseline ran.
    OnlyInProject,
    /// Only a recorded run shows a pass, and the change holds no code.
    OnlyComments,
    NotRepeated,
    Isolation,
    NoService,
    /// The command fails in a new way, and reports nothing new.
    UnexplainedExit,
}

/// What a check could not see.
#[derive(Debug, PartialEq)]
pub enum Gap {
    NoRun(Unknown),
    /// The command could not do its work. The text is the line of output that most likely says why.
    Breakdown(Breakdown, String),
    StopsAtOldError(Diagnostic),
    /// The names of the suites, and the cause that they share.
    SuitesCannotRun(Vec<String>, String),
    /// The command fails as it did before, and does not say which of its parts do.
    FailsAlready,
    Isolation,
    NoService,
    Flood,
}

impl Subject {
    pub fn identity(&self) -> String {
        match self {
            Self::Diagnostic(found) => found.identity(),
            Self::Unformatted(file) => file.identity(),
            Self::Test(failed, _) => failed.test.identity(),
            Self::Command(..) => command_identity(),
        }
    }
}

impl Proof {
    pub fn is_proven(&self) -> bool {
        matches!(self, Self::Regressed | Self::Written)
    }
}

impl Fault {
    pub fn is_compile_error(&self) -> bool {
        matches!(&self.subject, Subject::Diagnostic(found) if found.severity >= Severity::Hiding)
    }

    /// Whether the fault is only that the command could not do its work.
    pub fn is_breakdown(&self) -> bool {
        matches!(self.subject, Subject::Command(_, Some(_)))
    }
}

impl Judgement {
    /// Whether a diagnostic, a test or a command that did its work proves that the change is at
    /// fault.
    pub fn has_proven_fault(&self) -> bool {
        let is_proven = |fault: &Fault| fault.proof.is_proven() && !fault.is_breakdown();
        self.faults.iter().any(is_proven)
    }

    pub(super) fn add(&mut self, subject: Subject, proof: Proof) {
        self.faults.push(Fault { subject, proof });
    }

    /// Notes what has become of the old failure with the identity `was`.
    pub(super) fn follow(&mut self, was: String, now: Subject) {
        if was != now.identity() {
            self.successors.push((was, now));
        }
    }

    pub(super) fn add_gap(&mut self, gap: Gap) {
        for known in &mut self.gaps {
            if let (Gap::SuitesCannotRun(suites, cause), Gap::SuitesCannotRun(more, its_cause)) =
                (known, &gap)
                && cause == its_cause
            {
                suites.extend_from_slice(more);
                suites.dedup();
                return;
            }
        }
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }
}
