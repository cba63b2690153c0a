//! From what a check said with and without the change, to what is the change's own.

mod failures;
mod pairing;

use super::job::{self, DueCheck};
use super::results::{Diagnostic, Results, Severity};
use super::run::Attempt;
use super::survey::Survey;
use super::tools::Purpose;
use crate::base::finding::{Finding, Level};
use crate::base::{disk, limits};
use crate::change::{ChangeSet, FileChange};
use crate::config::Config;
use crate::lang::Files;
use crate::review::Reporter;
use crate::rules::Hit;

pub use failures::{fail_alike, old_name, to_confirm};

#[derive(Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    /// Those that only say that the code does not parse or compile, as another check says better.
    pub echoes: Vec<Finding>,
    /// How many failures were there before.
    pub old: usize,
    /// Why it could not see everything, worded to follow the check's id.
    pub gaps: Vec<String>,
}

/// How sure it is that a failure is the change's own.
#[derive(Clone, Copy, PartialEq)]
enum Proof {
    Proven,
    Doubtful,
}

struct Judge<'a> {
    attempt: &'a Attempt<'a>,
    check: DueCheck<'a>,
    change: &'a ChangeSet,
    config: &'a Config,
    survey: &'a Survey<'a>,
    verdict: Verdict,
}

pub fn judge(attempt: &Attempt, change: &ChangeSet, config: &Config, survey: &Survey) -> Verdict {
    let mut judge = Judge {
        attempt,
        check: attempt.job.check,
        change,
        config,
        survey,
        verdict: Verdict::default(),
    };
    match &attempt.now {
        Err(trouble) => judge.verdict.gaps.push(trouble.cause.clone()),
        Ok(now) => {
            judge.diagnostics(now);
            judge.formatting(now);
            judge.tests(now);
            judge.failure(now);
            judge.unexplained_exit(now);
            if now.is_cut {
                judge.verdict.gaps.push(job::flood().cause);
            }
        }
    }
    judge.verdict
}

impl Judge<'_> {
    fn diagnostics(&mut self, now: &Results) {
        let (before, mut doubt) = match &self.attempt.baseline {
            Ok(before) if before.failure.is_some() || before.is_cut => {
                (&[][..], Some(not_known("it gave no whole result")))
            }
            Ok(before) => (&before.diagnostics[..], None),
            Err(cause) => (&[][..], Some(not_known(cause))),
        };
        let pairing = pairing::pair(before, &now.diagnostics, self.change);
        self.verdict.old += pairing.old.len();
        if let Some(stop) = pairing
            .old
            .iter()
            .find(|old| old.severity == Severity::Fatal)
        {
            let Diagnostic {
                path,
                line,
                message,
                ..
            } = stop;
            let gap = format!("stops at an old fault ({path}:{line}: {message}); mend that");
            self.verdict.gaps.push(gap);
        }
        if pairing
            .mended
            .iter()
            .any(|old| old.severity >= Severity::Hiding)
        {
            doubt = Some("a fault that this change mended may have hidden it".to_owned());
        }
        let mut doubtful = 0;
        for found in pairing.new {
            let is_written = self
                .change
                .file(&found.path)
                .is_some_and(|file| file.is_fresh(found.line));
            let was_out_of_sight =
                self.check.is_given_files() && !self.attempt.job.scope.files.contains(&found.path);
            let doubt = match &doubt {
                _ if is_written => None,
                None if was_out_of_sight => Some("the check was not given this file"),
                doubt => doubt.as_deref(),
            };
            doubtful += usize::from(doubt.is_some());
            if doubt.is_none() || doubtful <= limits::DOUBTFUL_FINDINGS {
                self.diagnostic(found, doubt);
            }
        }
    }

    fn diagnostic(&mut self, found: &Diagnostic, doubt: Option<&str>) {
        let message = match doubt {
            Some(doubt) => format!("{} ({doubt})", found.message),
            None => found.message.clone(),
        };
        let proof = if doubt.is_some() || found.severity == Severity::Warning {
            Proof::Doubtful
        } else {
            Proof::Proven
        };
        let fix = format!("fix what `{}` reports", self.check.id());
        let finding = self.finding(&found.path, proof, Hit::warn(found.line, message, fix));
        let is_echo = found.severity >= Severity::Hiding
            && matches!(self.check, DueCheck::Detected(tool) if !matches!(tool.purpose, Purpose::Diagnostics));
        if is_echo {
            self.verdict.echoes.extend(finding);
        } else {
            self.verdict.findings.extend(finding);
        }
    }

    fn formatting(&mut self, now: &Results) {
        for file in &now.unformatted {
            let changed = self.change.file(file);
            let old_name = changed.map_or(file.as_str(), |changed| changed.old_path());
            let is_new = changed.is_some_and(|changed| changed.before.is_none());
            let (proof, message) = match &self.attempt.baseline {
                _ if is_new => (Proof::Proven, "this new file is not formatted".to_owned()),
                Ok(before) if was_unformatted(before, old_name) => {
                    self.verdict.old += 1;
                    continue;
                }
                Ok(_) => (
                    Proof::Proven,
                    "the file was formatted, and no longer is".to_owned(),
                ),
                Err(cause) => (
                    Proof::Doubtful,
                    format!("the file is not formatted ({})", not_known(cause)),
                ),
            };
            let line = changed.and_then(first_differing_line).unwrap_or(1);
            let hit = Hit::warn(line, message, self.how_to_format(file));
            self.verdict.findings.extend(self.finding(file, proof, hit));
        }
    }

    /// A command that works from the root, for a tool whose options are known.
    fn how_to_format(&self, file: &str) -> String {
        let folder = &self.attempt.job.scope.folder;
        let DueCheck::Detected(tool) = self.check else {
            return format!(
                "format it, so that `{}` no longer lists it",
                self.check.command()
            );
        };
        let Purpose::Formatting(arguments) = tool.purpose else {
            return "format it".to_owned();
        };
        let root = &self.change.root;
        let own = tool
            .program(root, folder)
            .filter(|program| program.starts_with(root));
        let program = own.map_or(tool.program_name().to_owned(), |own| {
            disk::relative(&own, root)
        });
        let name = super::process::operand(file);
        let [program, name] =
            [&program, &name].map(|word| shlex::try_quote(word).unwrap_or_default());
        format!("run `{program} {} {name}`", arguments(self.survey, file))
    }

    /// At the level that `proof` allows, unless the config or a waiver silences it.
    fn finding(&self, file: &str, proof: Proof, hit: Hit) -> Option<Finding> {
        if self.config.exclude.matches(file) {
            return None;
        }
        let changed = self.change.file(file);
        let level = if proof == Proof::Proven {
            self.check.level()
        } else {
            Level::Warn
        };
        let reporter = Reporter {
            id: self.check.id(),
            keeps_own_level: proof == Proof::Doubtful,
            config: self.config,
        };
        let source = self.change.after.read(file).ok().flatten();
        let source = source.unwrap_or_else(|| crate::lang::Source::new(file, b"").into());
        reporter.report(Hit { level, ..hit }, &source, changed)
    }
}

fn not_known(cause: &str) -> String {
    format!("not known to be new: {cause}")
}

/// A file that could not be parsed was not formatted either.
fn was_unformatted(before: &Results, file: &str) -> bool {
    let was_unparsed =
        |found: &Diagnostic| found.path == file && found.severity >= Severity::Hiding;
    before.unformatted.iter().any(|old| old == file) || before.diagnostics.iter().any(was_unparsed)
}

/// Unlike a hunk, this also sees a change of spacing alone.
fn first_differing_line(file: &FileChange) -> Option<usize> {
    let old = file.old_text()?;
    let mut lines = file.text()?.lines();
    let (line, _) = lines.find(|&(line, text)| old.line(line) != text)?;
    Some(line)
}
