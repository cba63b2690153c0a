//! Running one job, and reading what its command printed into a [`Run`].

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use super::{Access, Worker};
use crate::base::threads::lock;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, limits, secrets};
use crate::checks::environment::Environment;
use crate::checks::formats::failure;
use crate::checks::job::{Job, Step};
use crate::checks::launch::{Call, Ran};
use crate::checks::locate::Locator;
use crate::checks::pace::Pace;
use crate::checks::results::Results;
use crate::checks::run::Run;
use crate::checks::spec::Check;
use crate::checks::words;
use crate::exec::{self, Breakdown, Exit, TimeLimit};
use crate::isolate::{Checkout, Replacement, View};
use crate::state::{self, ScratchDir};
use crate::tree::Mode;

const LOCK_POLL: Duration = Duration::from_millis(20);

impl Worker<'_> {
    /// `key` names the run's log.
    pub(super) fn execute(
        &self,
        check: &Check,
        job: &Job,
        access: Access,
        key: &str,
    ) -> Answer<Run> {
        if job.target.within(self.versions.tree(job.step)).is_none() {
            return Ok(Run::default());
        }
        let started = Instant::now();
        self.launch(check, job, access, false, |ran, checkout| {
            let log = log_of(&ran);
            let mut run = self.read(ran, check, job, checkout)?;
            run.log = self
                .context
                .store
                .and_then(|store| store.save_run_log(key, &log).ok());
            run.milliseconds = Some(started.elapsed().as_millis().max(1) as u64);
            Ok(run)
        })
    }

    /// Runs a job's command, and hands what it printed to `read` while its checkout still stands.
    pub(super) fn launch<T>(
        &self,
        check: &Check,
        job: &Job,
        access: Access,
        is_for_reading: bool,
        read: impl FnOnce(Ran, &Checkout) -> Answer<T>,
    ) -> Answer<T> {
        let (versions, tree) = (self.versions, self.versions.tree(job.step));
        let target = job
            .target
            .within(tree)
            .ok_or_else(|| Unknown::because("has none of its files in that version"))?;
        let is_direct = access == Access::Direct;
        let _in_this_process = is_direct.then(|| lock(&self.direct_run));
        let _in_repository = is_direct
            .then(|| self.await_other_direct_runs(job.timeout))
            .transpose()?;
        log::debug!(
            "`{}` starts its {:?} run, with isolation {:?}",
            check.id,
            job.step,
            access.isolation()
        );
        let environment = check.environment(&versions.change.root);
        let checkout = self.checkout(check, job, access, &environment)?;
        let changed = versions.change.files.iter().map(|file| file.path.as_str());
        let ran = check.run(&Call {
            checkout: &checkout,
            environment: &environment,
            tree,
            other_tree: if job.step.is_without_change() {
                &versions.after
            } else {
                &versions.before
            },
            target: &target,
            changed: changed
                .filter(|file| job.step == Step::Current && tree.has(file))
                .collect(),
            is_for_reading,
            limit: TimeLimit::from_now(job.timeout),
        })?;
        if is_direct && check.tool().is_none() && self.has_rewritten_the_change() {
            return Err(Unknown::because(
                "changed the files that it was to check; use its option that only reports",
            ));
        }
        if !ran.output.has_succeeded() && !is_direct {
            // What an isolated command writes goes to the state's disk, so it fails when that is
            // full.
            checkout.check_room().map_err(no_room)?;
        }
        read(ran, &checkout)
    }

    /// One worker at a time runs checks in a working tree, and holds the lock that this returns. A
    /// stop waits for that worker too, since its runs are likely to be the ones that the stop
    /// needs.
    pub(super) fn await_background_runs(&self) -> Option<File> {
        let pace = self.context.pace;
        let is_of_a_turn = self.context.turn.is_some() && pace != Pace::StoredOnly;
        let store = self.context.store.filter(|_| is_of_a_turn)?;
        let file = store.background_lock(&self.versions.change.root);
        let mut limit = None;
        loop {
            if let Some(lock) = state::try_lock(&file).ok()? {
                return pace.is_in_background().then_some(lock);
            }
            let limit = limit.get_or_insert_with(|| TimeLimit::from_now(limits::TOOL_TIME));
            if limit.has_passed() || exec::is_cancelled() {
                return None;
            }
            std::thread::sleep(LOCK_POLL);
        }
    }

    /// Two runs that share a database would fail each other. With no state, nothing can be locked.
    fn await_other_direct_runs(&self, patience: Duration) -> Answer<Option<File>> {
        let Some(store) = self.context.store else {
            return Ok(None);
        };
        let limit = TimeLimit::from_now(patience);
        while !limit.has_passed() && !exec::is_cancelled() {
            match state::try_lock(&store.direct_run_lock(&self.trust.key)) {
                Ok(None) => std::thread::sleep(LOCK_POLL),
                taken => return Ok(taken.ok().flatten()),
            }
        }
        Err(Unknown::because(
            "could not start, since another review's direct run did not end",
        ))
    }

    fn checkout<'c>(
        &'c self,
        check: &Check,
        job: &'c Job,
        access: Access,
        environment: &Environment,
    ) -> Answer<Checkout<'c>> {
        let versions = self.versions;
        let mut view = View {
            project: &versions.change.root,
            on_disk: &versions.on_disk,
            ignored: &versions.ignored,
            replaced: Vec::new(),
            removed: Vec::new(),
            folder: &job.target.folder,
            caches: check.caches(),
            is_written_to: false,
        };
        if access != Access::Direct {
            view.is_written_to =
                check.writes() || !job.target.built_first.is_empty() || job.step == Step::Control;
            let tree = versions.tree(job.step);
            let differs = tree
                .edits_in(&versions.on_disk)
                .any(|file| check.reads(file));
            if differs || job.step.is_without_change() {
                view.replaced = versions.replaced(job.step)?.to_vec();
                view.removed = versions.removed(job.step);
            }
            if let Some((path, theirs)) = environment.borrowed_modules() {
                let bytes = theirs.into_os_string().into_encoded_bytes().into();
                view.replaced.push(Replacement {
                    path,
                    bytes,
                    mode: Mode::Link,
                });
            }
        }
        let set_up = || -> io::Result<Checkout> {
            let scratch = ScratchDir::take(self.context.store, view.project, check.id)?;
            Checkout::new(view, access.isolation(), scratch)
        };
        set_up().map_err(no_room)
    }

    fn has_rewritten_the_change(&self) -> bool {
        let change = self.versions.change;
        let reviewed = change.files.iter().filter(|file| !file.is_ignored);
        reviewed.filter_map(|file| file.text()).any(|new| {
            let now = disk::read(&change.root.join(&new.path));
            now.text()
                .is_none_or(|text| !text.lines().eq(new.text.lines()))
        })
    }

    fn read(&self, ran: Ran, check: &Check, job: &Job, checkout: &Checkout) -> Answer<Run> {
        let (mut results, output) = (ran.results, ran.output);
        if results.diagnostics.len() > limits::DIAGNOSTICS {
            let most = limits::DIAGNOSTICS;
            return Err(Unknown::because(format!(
                "gave more than {most} diagnostics; narrow it"
            )));
        }
        if checkout.place().is_copy
            && let Some(file) = checkout.bypassed_file(&format!("{} {results:?}", output.all()))
        {
            return Err(Unknown::because(format!(
                "reads {file} from the project, even in a copy; give it no absolute path"
            )));
        }
        Locator::new(
            checkout,
            self.versions.tree(job.step),
            &job.target.folder,
            check,
        )
        .settle(&mut results);
        // Some runners exit with the number of failed tests, which may look like any other code.
        let has_counted = matches!(output.exit, Exit::Code(1..128)) && !results.failed.is_empty();
        let mut breakdown = output.breakdown().filter(|_| !has_counted);
        if !output.has_succeeded() && results.is_empty() && ran.has_results_when_failing {
            breakdown.get_or_insert(Breakdown::NoResult);
        }
        if breakdown.is_some() {
            results = Results::default();
        }
        let is_truncated = output.is_truncated && ran.has_results_in_output && breakdown.is_none();
        if is_truncated && results.is_clean() {
            return Err(Unknown::because(words::flood()));
        }
        let printed = checkout.portable(&output.all());
        let mut failure = (!output.has_succeeded()).then(|| failure::of_command(&printed));
        if let Some(failure) = failure.as_mut().filter(|failure| failure.output.is_empty()) {
            failure.output = format!("{}, and no output", output.exit);
        }
        Ok(Run {
            breakdown: breakdown.map(|kind| (kind, checkout.portable(&output.complaint()))),
            last_lines: failure::last_lines(&printed),
            exit: output.exit,
            denials: output.denials,
            place: checkout.place(),
            results,
            failure,
            is_truncated,
            ..Run::default()
        })
    }
}

fn no_room(error: io::Error) -> Unknown {
    Unknown::because(format!(
        "has no place to run in ({error}); see that the disk of stopgate's state has room"
    ))
}

/// The start and the end of each stream, the failures in the tool's report, and what isolation
/// denied.
fn log_of(ran: &Ran) -> String {
    let (output, mut log) = (&ran.output, String::new());
    for text in [&output.stdout, &output.stderr] {
        // Only whole lines are kept, so that no secret is cut short before it is redacted.
        let head = &text[..text.floor_char_boundary(limits::RUN_LOG_BYTES)];
        let tail =
            &text[text.floor_char_boundary(text.len().saturating_sub(limits::RUN_LOG_BYTES))..];
        if text.len() <= 2 * limits::RUN_LOG_BYTES {
            log += text;
        } else {
            log += head.rsplit_once('\n').unwrap_or_default().0;
            log += "\n[...]\n";
            log += tail.split_once('\n').unwrap_or_default().1;
        }
    }
    for failed in ran
        .results
        .failed
        .iter()
        .filter(|_| !ran.has_results_in_output)
    {
        let (test, output) = (&failed.test, &failed.failure.output);
        log += &format!("\n[failed: {} {}]\n{output}", test.suite, test.name);
    }
    for address in output.denials.keys() {
        log += &format!("\n[isolation denied a connection to {address}]");
    }
    secrets::redact_output(&format!("{log}\n[{}]\n", output.exit))
}
