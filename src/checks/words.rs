//! From a judgement to the findings and the messages that people and agents read.

use super::builtin::Role;
use super::decide::{Doubt, Fault, Gap, Proof, Subject};
use super::detect;
use super::job::Task;
use super::launch::by_hand::ByHand;
use super::results::{Diagnostic, FailedTest, Failure, Severity, Test, UnformattedFile};
use super::spec::Check;
use super::tasks::ProjectFiles;
use crate::base::finding::{FailureId, Finding, Level, Successor};
use crate::base::limits;
use crate::base::show::and_more;
use crate::change::{ChangeSet, FileChange};
use crate::config::Config;
use crate::exec::Breakdown;
use crate::lang::{Files, Source};
use crate::project::holds;
use crate::review::Reporter;
use crate::rules::Hit;

pub struct Wording<'a> {
    pub task: &'a Task<'a>,
    pub change: &'a ChangeSet,
    pub config: &'a Config,
    pub files: ProjectFiles<'a>,
}

pub fn flood() -> String {
    let limit = limits::megabytes(limits::OUTPUT_BYTES);
    format!("printed more than {limit}; make it quieter")
}

/// How the user lets a check reach what isolation withholds.
pub fn direct_remedy(check: &Check) -> String {
    match check.isolate {
        _ if check.is_direct => {
            "only the files on disk run directly, so stage or stash the rest".to_owned()
        }
        _ if check.has_lost_direct => format!(
            "its command has changed since you approved a direct run, so run `stopgate trust --direct {}` again",
            check.id
        ),
        Some(true) => {
            "without `isolate: true` in the config, it can run in the project itself".to_owned()
        }
        _ => format!(
            "`stopgate trust --direct {}` lets it run in the project, as you would run it",
            check.id
        ),
    }
}

pub fn related_only(check: &Check) -> String {
    let (id, part) = (check.id, if check.only_reads { "files" } else { "tests" });
    format!("the check `{id}` ran on related {part} only; `stopgate run {id}` runs all of it")
}

/// The cause and a remedy, worded to follow the check's id.
pub fn gap(check: &Check, gap: &Gap) -> String {
    match gap {
        Gap::NoRun(cause) => cause.to_string(),
        Gap::Breakdown(Breakdown::Timeout, _) if check.found().is_some() => format!(
            "did not finish in {} s; give it longer with `- {{ id: {}, timeout: {} }}` under `checks` in the config",
            check.timeout.as_secs(),
            check.id,
            limits::LONGEST_TOOL_TIME.as_secs()
        ),
        Gap::FailsAlready => format!(
            "fails with or without this change, which may hide a new failure; `stopgate run {}` shows why",
            check.id
        ),
        Gap::Breakdown(kind, complaint) => kind.explain(complaint, check.timeout),
        Gap::StopsAtOldError(Diagnostic {
            path,
            line,
            message,
            ..
        }) => {
            format!(
                "could not check this change: it stops at an existing error ({path}:{line}: {message}); fix that first"
            )
        }
        Gap::SuitesCannotRun(suites, cause) => {
            let (first, more) = (describe(&Test::new(&suites[0], "")), and_more(suites.len()));
            format!(
                "cannot run all of {first}{more}, with or without this change ({cause}); fix that first"
            )
        }
        Gap::Isolation => format!(
            "runs isolated, so it cannot reach a service, the network or a file that it needs; {}",
            direct_remedy(check)
        ),
        Gap::NoService => {
            "has tests that cannot reach their service; start that service".to_owned()
        }
        Gap::Flood => flood(),
    }
}

fn describe(test: &Test) -> String {
    match (test.suite.as_str(), test.name.as_str()) {
        ("", "") => "the tests' set-up".to_owned(),
        (suite, "") => format!("the suite {suite}"),
        (_, name) => format!("the test `{name}`"),
    }
}

/// Why a failure may not be the change's own.
fn reason(doubt: &Doubt) -> String {
    match doubt {
        Doubt::NoBaseline(cause) => return format!("not known to be new: {cause}"),
        Doubt::BaselineNeedsService => "not known to be new: no direct run is on record for the project before this change; `stopgate doctor --run` records one",
        Doubt::MayHaveBeenHidden => "may be old: an earlier error stopped the tool before this line",
        Doubt::FileNotGiven => "may be old: the check was not given this file before",
        Doubt::FileIsIgnored => "git ignores this file, so it may only have to be generated again",
        Doubt::FailedOtherwise => "it failed before this change too, with other output",
        Doubt::MayComeFromNewOutput => "may be old: the old code fails alike, but only with ignored files that were written since",
        Doubt::Flaky => "it is flaky: it passed when it was run again",
        Doubt::OnlyInProject => "it passes when it is run again in isolation, so it is flaky or depends on this machine",
        Doubt::OnlyComments => "it passed in an earlier run, but this change holds only comments",
        Doubt::NotRepeated => "it could not be run again",
        Doubt::Isolation => "the cause may be that it runs isolated, with no service or network",
        Doubt::NoService => "it cannot reach a service, which may be down",
        Doubt::UnexplainedExit => "it reports no new error, but its exit code or its last lines differ from before",
    }
    .to_owned()
}

/// `proven` is for a fault that is the change's own. Any other gets `plain`, and the reason for
/// doubt.
fn sentence(proof: &Proof, proven: &str, plain: &str) -> String {
    match proof {
        Proof::Regressed | Proof::Written => proven.to_owned(),
        Proof::Doubtful(doubt) => format!("{plain} ({})", reason(doubt)),
        Proof::Pending(_) => format!("{plain} ({})", reason(&Doubt::NotRepeated)),
    }
}

impl Wording<'_> {
    pub fn finding(&self, fault: &Fault) -> Option<Finding> {
        let mut finding = self.plain_finding(fault)?;
        // A waiver's notice may have taken the finding's place.
        if finding.rule == self.task.check.id {
            finding.identity = Some(fault.subject.identity());
            finding.is_proven_by_check = finding.level == Level::Block;
            if let Subject::Test(_, total) = fault.subject {
                finding.failing_tests = Some(total);
                finding.run_in = Some(self.task.target.folder.clone());
            }
        }
        if fault.proof == Proof::Doubtful(Doubt::Isolation) {
            finding.fix = format!("run it by hand; {}", direct_remedy(&self.task.check));
        }
        // The user may have asked for the new command, so the agent gets to say that.
        if self
            .task
            .check
            .found()
            .is_some_and(|found| found.is_altered)
        {
            finding.message += " (by the command as it stood before this change)";
            finding.once = true;
            if fault.is_breakdown() {
                finding.level = Level::Warn;
            }
        }
        Some(finding)
    }

    /// The finding for an old failure in its new form, as a commit would report it.
    pub fn successor(&self, was: &str, subject: &Subject) -> Option<Successor> {
        let finding = self.finding(&Fault {
            subject: subject.clone(),
            proof: Proof::Regressed,
        })?;
        let was = was.to_owned();
        Some(Successor { was, finding })
    }

    fn by_hand(&self) -> Option<ByHand> {
        let check = &self.task.check;
        Some(ByHand::new(
            check.found()?,
            check.environment(&self.change.root),
        ))
    }

    fn whole_command(&self) -> String {
        format!("stopgate run {}", self.task.check.id)
    }

    fn plain_finding(&self, fault: &Fault) -> Option<Finding> {
        let proof = &fault.proof;
        let is_proven = proof.is_proven();
        match &fault.subject {
            Subject::Diagnostic(found) => {
                let fix = self.how_to_fix_diagnostic();
                let mut hit = Hit::warn(
                    found.line,
                    sentence(proof, &found.message, &found.message),
                    fix,
                );
                if !found.detail.is_empty() {
                    let source = self.change.after.read(&found.path).ok().flatten();
                    let line = source.as_ref().map_or("", |source| source.line(found.line));
                    // The last lines of a long explanation come closest to the cause.
                    let detail = Vec::from_iter(found.detail.lines());
                    let shown = &detail[detail.len().saturating_sub(limits::DETAIL_LINES)..];
                    hit = hit.showing(&format!("{line}\n{}", shown.join("\n")));
                }
                self.report(
                    &found.path,
                    hit,
                    is_proven && found.severity != Severity::Warning,
                )
            }
            Subject::Unformatted(file) => {
                self.report(&file.path, self.unformatted(file, proof), is_proven)
            }
            Subject::Test(failed, total) => {
                let id = FailureId::Test {
                    suite: Some(failed.test.suite.clone()),
                    name: failed.test.name.clone(),
                };
                let rerun = self.by_hand().and_then(|by_hand| by_hand.rerun(failed));
                let hit = test(
                    failed,
                    *total,
                    proof,
                    &rerun.unwrap_or_else(|| self.whole_command()),
                );
                self.report_failure(&failed.path, hit, is_proven, id)
            }
            Subject::Command(failure, breakdown) => {
                let mut hit = self.command(failure, *breakdown, proof);
                let config = self.changed_config().filter(|_| breakdown.is_some());
                let (file, line) = self.changed_line(&failure.output, config);
                hit.line = line;
                self.report_failure(file, hit, is_proven, FailureId::Command)
            }
        }
    }

    fn unformatted(&self, file: &UnformattedFile, proof: &Proof) -> Hit {
        let proven = match proof {
            Proof::Written => "this new file is not formatted",
            _ => "the file was formatted, and no longer is",
        };
        let edited = self.change.file(&file.path).and_then(first_differing_line);
        Hit::warn(
            file.line.or(edited).unwrap_or(1),
            sentence(proof, proven, "the file is not formatted"),
            self.how_to_format(&file.path),
        )
    }

    fn command(&self, failure: &Failure, breakdown: Option<Breakdown>, proof: &Proof) -> Hit {
        let check = &self.task.check;
        let (before, now) = match breakdown {
            None => ("passed", "fails".to_owned()),
            Some(Breakdown::NoResult) => ("ran", "gives no result".to_owned()),
            Some(Breakdown::MissingProgram) => ("ran", "cannot start a program".to_owned()),
            Some(Breakdown::Crash) => ("ran", "crashes".to_owned()),
            Some(Breakdown::Timeout) => (
                "ran quickly",
                format!("does not finish in {} s", check.timeout.as_secs()),
            ),
        };
        let fate = sentence(
            proof,
            &format!("{before} before this change, and now {now}"),
            &now,
        );
        let fix = format!("run `{}` and fix what fails", self.whole_command());
        Hit::warn(1, format!("`{}` {fate}", check.id), fix).showing(&failure.output)
    }

    fn how_to_fix_diagnostic(&self) -> String {
        let check = &self.task.check;
        match check.tool().is_some_and(|tool| tool.roles == [Role::Drift]) {
            true => "run that command, and keep what it writes".to_owned(),
            false => format!("change the code so that `{}` accepts it", check.id),
        }
    }

    fn how_to_format(&self, file: &str) -> String {
        match self
            .by_hand()
            .and_then(|by_hand| by_hand.format(file, &self.files))
        {
            Some(command) => format!("run `{command}`"),
            None => format!(
                "format it, so that `{}` no longer lists it",
                self.whole_command()
            ),
        }
    }

    /// A finding that is not proven only warns. The config or a waiver may silence either kind.
    fn report(&self, file: &str, hit: Hit, is_proven: bool) -> Option<Finding> {
        if self.config.exclude.matches(file) {
            return None;
        }
        let reporter = Reporter {
            id: self.task.check.id,
            keeps_own_level: !is_proven,
            config: self.config,
        };
        let level = if is_proven {
            self.task.check.level
        } else {
            Level::Warn
        };
        let source = self.change.after.read(file).ok().flatten();
        let source = source.unwrap_or_else(|| Source::new(file, b"").into());
        reporter.report(Hit { level, ..hit }, &source, self.change.file(file))
    }

    /// A failure with no `file` of its own is put at a changed line.
    fn report_failure(
        &self,
        file: &str,
        mut hit: Hit,
        is_proven: bool,
        id: FailureId,
    ) -> Option<Finding> {
        let mut file = file;
        if file.is_empty() || self.config.exclude.matches(file) {
            (file, hit.line) = self.changed_line(hit.evidence.as_deref().unwrap_or_default(), None);
        }
        Some(Finding {
            once: true,
            failure: Some(id),
            ..self.report(file, hit, is_proven)?
        })
    }

    /// The changed files, from the likeliest cause of this check's failure on.
    fn suspects(&self) -> Vec<&FileChange> {
        let mut files = Vec::from_iter(
            self.change
                .files
                .iter()
                .filter(|file| self.config.covers(&file.path)),
        );
        files.sort_by_key(|file| {
            let is_covered = self.task.check.covers(&file.path, self.config);
            (
                !is_covered,
                !file.path.starts_with(&self.task.target.folder),
            )
        });
        files
    }

    pub fn likeliest_file(&self) -> &str {
        self.suspects().first().map_or(".", |file| &file.path)
    }

    fn changed_config(&self) -> Option<&FileChange> {
        let tool = self.task.check.tool()?;
        self.suspects()
            .into_iter()
            .find(|file| detect::is_config(tool, &file.path, &self.files))
    }

    /// A changed line that `output` names, or else the first in the file that is the likeliest
    /// cause.
    fn changed_line<'s>(
        &'s self,
        output: &str,
        preferred: Option<&'s FileChange>,
    ) -> (&'s str, usize) {
        let files = self.suspects();
        for file in files.iter().filter(|file| output.contains(&file.path)) {
            for (line, _) in file.fresh_lines() {
                let forms = [
                    format!("{}:{line}:", file.path),
                    format!("{}\", line {line},", file.path),
                ];
                if forms.iter().any(|form| output.contains(form)) {
                    return (&file.path, line);
                }
            }
        }
        let named = files.iter().copied().find(|file| holds(output, &file.path));
        let likeliest = named.or(preferred).or(files.first().copied());
        likeliest.map_or((".", 1), |file| (&file.path, file.first_changed_line()))
    }
}

fn test(failed: &FailedTest, total: usize, proof: &Proof, rerun: &str) -> Hit {
    let proven = match proof {
        Proof::Written => "is new, and fails",
        _ if failed.stops_suite => "could be run before this change, and now cannot",
        _ => "passed before this change, and now fails",
    };
    let message = format!(
        "{} {}",
        describe(&failed.test),
        sentence(proof, proven, "fails")
    );
    let mut fix = format!(
        "find out whether the test or the code is wrong, and correct that; `{rerun}` runs it"
    );
    if total > limits::FAILED_TESTS {
        fix += &format!("; {total} tests fail in all");
    }
    Hit::warn(failed.line, message, fix).showing(&failed.failure.output)
}

/// Unlike a hunk, this also sees a change of spacing alone.
fn first_differing_line(file: &FileChange) -> Option<usize> {
    let old = file.old_text()?;
    let mut lines = file.text()?.lines();
    let (line, _) = lines.find(|&(line, text)| old.line(line) != text)?;
    Some(line)
}
