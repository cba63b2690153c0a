//! The project's own tools, detected or spelled out in its config. They run only once approved, and
//! what they say is held to the same proof as a rule. `docs/checks.md` has the verdicts.
//!
//! `detect` finds the project's commands in its `tasks`, and `plan` says which of them a change
//! calls for. For each, `decide` asks for one job after another until it can judge the runs, and
//! `worker` runs those jobs through `launch`. `words` turns the judgement into findings.

mod builtin;
mod cache;
mod decide;
mod detect;
mod due;
mod environment;
pub mod formats;
pub mod inventory;
mod job;
mod launch;
mod locate;
mod own_runs;
mod pace;
mod packages;
mod plan;
mod python_tests;
mod results;
mod run;
mod scope;
mod seen;
mod spec;
mod tasks;
mod versions;
mod words;
mod worker;

pub use cache::LastRun;
pub use pace::Pace;
pub use results::title_of;
pub use spec::Check;

use self::decide::Gap;
use self::detect::Detection;
use self::job::{FollowUp, Step, Task};
use self::plan::Planner;
use self::tasks::ProjectFiles;
use self::versions::Versions;
use self::words::Wording;
use self::worker::{JudgedTask, Worker};
use crate::base::ascii::re;
use crate::base::finding::{CheckRun, Finding, Level, Seen, Unchecked};
use crate::base::unknown::Answer;
use crate::base::{limits, path};
use crate::change::ChangeSet;
use crate::config::Config;
use crate::exec::Breakdown;
use crate::lang::role;
use crate::review::Review;
use crate::state::{Session, Store};
use crate::tree::Tree;
use crate::trust::Trust;

/// The kind of record that notes a detected check's timeouts in an agent session.
const TIMEOUT_RECORD: &str = "overruns";

/// The usual command of the tool with this id.
pub fn usual_command(id: &str) -> Option<&'static str> {
    let mut tools = builtin::ALL.iter().filter(|tool| tool.id == id);
    let usual = tools
        .clone()
        .find_map(|tool| tool.usual.last())
        .map(|usual| &usual.run);
    Some(usual.or(tools.next()?.commands.first())?)
}

/// The commands that judge a change, which turned the tree `before` into `after`.
fn detect_around(change: &ChangeSet, before: &Tree, after: &Tree, config: &Config) -> Detection {
    let detect = |tree, contents| {
        Detection::of(
            &ProjectFiles {
                root: &change.root,
                tree,
                contents,
            },
            config,
        )
    };
    let mut detection = detect(before, &change.before);
    let is_plain_code = |file: &str| {
        re!(r"\.(?:[jt]sx?|py|go|rs|vue|svelte)$").is_match(file)
            && !re!(r"config|rc\.|noxfile|setup\.py").is_match(file)
    };
    // Most changes edit only code, which holds no task.
    if !before
        .differences(after)
        .all(|file| is_plain_code(file) && before.has(file) && after.has(file))
    {
        detection.add_later(detect(after, &change.after));
    }
    detection
}

/// A callback that gets the ids of the checks that are running.
pub type Progress<'a> = &'a (dyn Fn(&[String]) + Sync);

/// For whom checks run, and where their results are kept.
#[derive(Clone, Copy, Default)]
pub struct RunContext<'a> {
    pub store: Option<&'a Store>,
    /// The agent's session, at a stop.
    pub session: Option<&'a Session>,
    /// Commands run with no trust record, as they have to in CI.
    pub trusts_all: bool,
    /// The id of the turn in the log, at a stop.
    pub turn: Option<&'a str>,
    /// The turn was sent back before, so what blocks only once may stand.
    pub is_rework: bool,
    pub progress: Option<Progress<'a>>,
    pub pace: Pace,
    /// When the agent last had the chance to write something, in milliseconds since 1970.
    pub last_write: Option<i64>,
    pub skips_reviewer: bool,
}

/// The checks that were due and did not run. That rarely changes between turns, so the hook reports
/// it once.
#[derive(Default)]
pub struct Omissions {
    pub unapproved: Vec<String>,
    pub unchecked: Vec<Unchecked>,
    /// The ids of the checks that the review's pace left without a verdict.
    pub unfinished: Vec<String>,
}

impl Omissions {
    pub fn extend(&mut self, other: Self) {
        for entry in other.unchecked {
            self.add(&entry.path, entry.reason);
        }
        self.unfinished.extend(other.unfinished);
        self.unapproved.extend(other.unapproved);
        self.unapproved.sort();
        self.unapproved.dedup();
    }

    pub fn add(&mut self, path: &str, reason: String) {
        if self.unchecked.iter().all(|known| known.reason != reason) {
            self.unchecked.push(Unchecked::new(path, reason));
        }
    }
}

/// Adds what the checks find to `review`.
pub fn run(
    change: &ChangeSet,
    config: &Config,
    trust: &Trust,
    context: RunContext,
    review: &mut Review,
) -> Omissions {
    let mut checking = Checking {
        change,
        config,
        context,
        review,
        omissions: Omissions::default(),
        compile_errors: Vec::new(),
        breakdowns: Vec::new(),
    };
    if let Err(unknown) = checking.run(trust) {
        let reason = format!("no check could run: {unknown}");
        checking.omissions.add(&change.files[0].path, reason);
    }
    checking.omissions
}

/// The checks of one change, while their findings are gathered.
struct Checking<'a> {
    change: &'a ChangeSet,
    config: &'a Config,
    context: RunContext<'a>,
    review: &'a mut Review,
    omissions: Omissions,
    /// Compile errors from formatters and test runners. They are dropped if another finding covers
    /// the file.
    compile_errors: Vec<Finding>,
    /// Commands that could not do their work. They are dropped if another finding blocks, since
    /// that is likely to be their cause.
    breakdowns: Vec<Finding>,
}

impl Checking<'_> {
    fn run(&mut self, trust: &Trust) -> Answer<()> {
        let (change, config) = (self.change, self.config);
        let planner = Planner {
            change,
            config,
            trust,
            store: self.context.store,
            pace: self.context.pace,
        };
        let mut plan = planner.plan_configured();
        if plan.tasks.is_empty() && !trust.detects(config) {
            self.omissions.unapproved = plan.unapproved;
            return Ok(());
        }
        let versions = Versions::of(change)?;
        let files = ProjectFiles {
            root: &change.root,
            tree: &versions.after,
            contents: &change.after,
        };
        let mut detection = Detection::default();
        if trust.detects(config) {
            // A turn cannot relax its own judge. A commit is judged by the tasks that it has, as by
            // its config.
            detection = match self.context.turn.is_some() || change.started.is_some() {
                true => detect_around(change, &versions.before, &versions.after, config),
                false => Detection::of(&files, config),
            };
        }
        planner.add_detected(&mut plan, &detection, files);
        self.report_unread_tasks(&detection);
        self.omissions.unapproved = plan.unapproved;
        let is_paused = |task: &Task| self.timed_out_turns(&task.check).len() >= limits::TIMEOUTS;
        let (paused, mut tasks): (Vec<_>, Vec<_>) = plan.tasks.into_iter().partition(is_paused);
        paused
            .iter()
            .for_each(|task| self.report_pause(task.check.id));
        let due = tasks.len();
        // In a rework, the test that blocked has to be seen to pass.
        if self.context.turn.is_some() && !self.context.is_rework {
            for task in own_runs::take_passed(&mut tasks, &versions, &files, &detection.commands) {
                self.review.checks.push(CheckRun {
                    id: task.check.id.to_owned(),
                    seen: Seen {
                        whole: vec![task.target.folder],
                        ..Seen::default()
                    },
                    ..CheckRun::default()
                });
            }
        }
        let has_run_all = tasks.len() == due;

        let mut outcomes = Worker::new(&versions, trust, self.context).run(tasks);
        for outcome in outcomes.iter().filter(|outcome| outcome.is_unfinished) {
            self.omissions.unfinished.push(outcome.task.check.id.into());
        }
        let unfinished = &self.omissions.unfinished;
        outcomes.retain(|outcome| unfinished.iter().all(|id| id != outcome.task.check.id));
        outcomes.sort_by_key(|outcome| outcome.task.check.id);
        for of_check in outcomes.chunk_by(|one, other| one.task.check.id == other.task.check.id) {
            self.add_check(of_check, files);
        }
        // A check that did not run here may be the one that compiles a file.
        if has_run_all && self.omissions.unfinished.is_empty() {
            self.report_uncompiled(&outcomes, files);
        }
        self.add_secondary_findings();
        Ok(())
    }

    /// Adds the compile errors and the breakdowns that no other finding explains.
    fn add_secondary_findings(&mut self) {
        let findings = &mut self.review.findings;
        for error in self.compile_errors.drain(..) {
            let covers = |other: &Finding| other.path == error.path && other.level <= error.level;
            if !findings.iter().any(covers) {
                findings.push(error);
            }
        }
        for breakdown in self.breakdowns.drain(..) {
            let explains = |other: &Finding| {
                other.level == Level::Block && (!other.once || other.failure == breakdown.failure)
            };
            if !findings.iter().any(explains) {
                findings.push(breakdown);
            }
        }
    }

    /// A mistake in a file of tasks may have switched off a check of the changed files below it.
    fn report_unread_tasks(&mut self, detection: &Detection) {
        for entry in detection.uncovered.iter().filter(|entry| entry.is_fault) {
            let folder = path::folder(&entry.origin.file);
            let is_affected = |file: &str| folder.starts_with('.') || path::is_within(file, folder);
            // Whoever edits that file is likely to be correcting it, and a rule reads the new text.
            let is_edited = self.change.file_ever_at(&entry.origin.file).is_some();
            if !is_edited && self.change.files.iter().any(|file| is_affected(&file.path)) {
                self.omissions.add(&entry.origin.file, entry.to_string());
            }
        }
    }

    /// Reports the changed source files that were left out by every check which could compile them.
    fn report_uncompiled(&mut self, outcomes: &[JudgedTask], files: ProjectFiles) {
        for file in self
            .change
            .files
            .iter()
            .filter(|file| self.config.covers(&file.path))
        {
            let (name, extension) = (&file.path, path::extension(&file.path));
            let mut compilers = outcomes.iter().filter(|outcome| {
                let check = &outcome.task.check;
                check.tool().is_none_or(|tool| tool.compiles(name))
                    && check.covers(name, self.config)
                    && check.found().is_none_or(|found| found.may_compile())
            });
            let leaves_it_out = |outcome: &JudgedTask| {
                let run = outcome
                    .runs
                    .get(Step::Current)
                    .and_then(|run| run.as_ref().ok());
                run.and_then(|run| run.results.uncompiled.as_ref())
                    .is_some_and(|left| left.contains(name))
            };
            // TypeScript projects leave their tests and their tools' configs out of tsc on purpose.
            let is_expected = extension != "rs"
                && extension != "go"
                && (role::is_test(name) || name.contains(".config."));
            let is_own =
                tasks::is_own(name) && file.text().is_some_and(|text| !role::is_generated(text));
            if is_own
                && !is_expected
                && files.tree.has(name)
                && compilers.clone().next().is_some()
                && compilers.all(leaves_it_out)
            {
                let reason = format!(
                    "no check compiled {name}, so a feature, a build tag or a tsconfig leaves it out; `args` in the config can add it"
                );
                self.omissions.add(name, reason);
            }
        }
    }

    fn add_check(&mut self, outcomes: &[JudgedTask], files: ProjectFiles) {
        let check = &outcomes[0].task.check;
        let mut summary = CheckRun {
            id: check.id.to_owned(),
            ..CheckRun::default()
        };
        let mut trouble = None;
        for outcome in outcomes {
            summary.milliseconds = summary.milliseconds.max(outcome.runs.milliseconds());
            summary.logs.extend(outcome.runs.logs());
            if outcome.is_superseded {
                continue;
            }
            seen::add(&mut summary.seen, outcome);
            let task = &outcome.task;
            let wording = Wording {
                task,
                change: self.change,
                config: self.config,
                files,
            };
            for fault in &outcome.judgement.faults {
                let list = match fault {
                    _ if fault.is_breakdown() && task.check.found().is_some() => {
                        &mut self.breakdowns
                    }
                    _ if fault.is_compile_error() && !task.check.compiles() => {
                        &mut self.compile_errors
                    }
                    _ => &mut self.review.findings,
                };
                // Two commands of one tool may check the same file.
                let is_same = |one: &Finding, other: &Finding| {
                    (one.place(), &one.message) == (other.place(), &other.message)
                };
                let found = wording
                    .finding(fault)
                    .filter(|found| !list.iter().any(|known| is_same(known, found)));
                list.extend(found);
            }
            let successors = outcome.judgement.successors.iter();
            for (was, subject) in
                successors.take(self.context.turn.map_or(0, |_| limits::SUCCESSORS))
            {
                self.review
                    .successors
                    .extend(wording.successor(was, subject));
            }
            if !task.is_exact
                && task.follow_up != FollowUp::UnlessProven
                && outcome.judgement.faults.is_empty()
            {
                self.omissions
                    .add(wording.likeliest_file(), words::related_only(&task.check));
            }
            let place = match task.target.folder.as_str() {
                "" => String::new(),
                folder => format!(" in {folder}"),
            };
            for gap in &outcome.judgement.gaps {
                let cause = words::gap(&task.check, gap);
                let is_missing = matches!(gap, Gap::Breakdown(Breakdown::MissingProgram, _));
                if !is_missing || !task.check.found().is_some_and(|found| found.is_optional()) {
                    self.omissions.add(
                        wording.likeliest_file(),
                        format!("the check `{}`{place} {cause}", check.id),
                    );
                }
                trouble = Some(cause);
            }
            summary.old_failures += outcome.judgement.old;
        }
        if let Some(store) = self.context.store.filter(|_| summary.milliseconds > 0) {
            let milliseconds = summary.milliseconds;
            LastRun {
                milliseconds,
                trouble,
                has_failed: outcomes.iter().any(|outcome| outcome.runs.has_failed()),
            }
            .keep(store, &self.change.root, check.id);
        }
        // An early run has a low priority, so its timeout only counts once a stop uses its result.
        if self.context.pace != Pace::Early {
            self.count_timeouts(check, outcomes);
        }
        self.review.checks.push(summary);
    }

    /// The ids of the last turns in a row in which the check ran out of time.
    fn timed_out_turns(&self, check: &Check) -> Vec<String> {
        let session = self.context.session.filter(|_| check.found().is_some());
        let stored = session.and_then(|session| session.load(TIMEOUT_RECORD, check.id));
        stored.unwrap_or_default()
    }

    fn count_timeouts(&self, check: &Check, outcomes: &[JudgedTask]) {
        let (Some(session), Some(turn)) = (self.context.session, self.context.turn) else {
            return;
        };
        let mut gaps = outcomes.iter().flat_map(|outcome| &outcome.judgement.gaps);
        if gaps.any(|gap| matches!(gap, Gap::Breakdown(Breakdown::Timeout, _))) {
            let mut turns = self.timed_out_turns(check);
            turns.push(turn.to_owned());
            turns.dedup();
            let _ = session.save(TIMEOUT_RECORD, check.id, &turns);
        } else {
            session.remove(TIMEOUT_RECORD, check.id);
        }
    }

    fn report_pause(&mut self, id: &str) {
        let reason = format!(
            "the check `{id}` keeps running out of time, and is paused for this session; \
             give it a longer `timeout` in the config, or replace it with a narrower one"
        );
        self.omissions.add(&self.change.files[0].path, reason);
    }
}
