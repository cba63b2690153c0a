//! The stored runs of checks.
//!
//! A run is stored under everything that can change its result. The latest run on each tree can
//! also be found by that tree alone, since the project after one turn is the project before the
//! next.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::job::{Job, Step, Target};
use super::run::Run;
use super::spec::Check;
use super::tasks::FileFilter;
use crate::base::{disk, hash, limits};
use crate::isolate::Isolation;
use crate::state::{Collection, Store};
use crate::tree::{Tree, ignored};

/// An id that distinguishes this process's runs from all others.
static PROCESS: LazyLock<String> =
    LazyLock::new(|| format!("{} {}", std::process::id(), jiff::Timestamp::now()));

/// Which program ran where.
#[derive(Serialize)]
struct CheckKey<'a> {
    release: &'static str,
    root: &'a Path,
    folder: &'a str,
    id: &'a str,
    command: &'a str,
    /// The files that a hook's command is given.
    files: Option<&'a FileFilter>,
    /// The stamps of the program, and of the toolchains that rustup's programs start.
    programs: [Option<String>; 2],
    /// The stamps of the Python packages beside the program, which may be outside the project.
    packages: Vec<Option<String>>,
}

/// Everything that can change a run's result. A missing field means a stale verdict.
#[derive(Serialize)]
struct RunKey<'a> {
    check: CheckKey<'a>,
    job: &'a Job,
    isolation: Isolation,
    /// Paths, contents and modes.
    tree: String,
    /// The installed packages, and the other files that git ignores.
    ignored: &'a str,
}

#[derive(Serialize, Deserialize)]
pub struct StoredRun {
    pub run: Run,
    pub target: Target,
    pub turn: Option<String>,
    /// When the run had ended, in milliseconds since 1970.
    pub time: i64,
    /// When the review that made the run read the project.
    #[serde(default)]
    pub started: i64,
    process: String,
}

impl StoredRun {
    pub fn is_of_this_process(&self) -> bool {
        self.process == *PROCESS
    }
}

/// One job, on one version of the project.
#[derive(Clone, Copy)]
pub struct RunSpec<'a> {
    pub check: &'a Check<'a>,
    pub job: &'a Job,
    pub tree: &'a Tree,
    pub isolation: Isolation,
}

pub struct ResultCache<'a> {
    pub store: Option<&'a Store>,
    pub root: &'a Path,
    pub turn: Option<&'a str>,
    /// The id of what git ignores.
    pub ignored: String,
    /// Ignored files were written since the change began, so a baseline may hold what was built
    /// from it.
    pub has_new_output: bool,
    /// In milliseconds since 1970.
    pub started: i64,
}

impl ResultCache<'_> {
    fn check_key<'a>(&'a self, check: &'a Check, folder: &'a str) -> CheckKey<'a> {
        let rustup = disk::path_in_variable("RUSTUP_HOME")
            .or(std::env::home_dir().map(|home| home.join(".rustup")));
        let program = check.program(self.root).and_then(|(_, place)| place);
        let environment = program
            .as_deref()
            .and_then(|program| program.parent()?.parent());
        let packages = environment.map_or(Vec::new(), ignored::site_packages);
        let installed = [program, rustup.map(|home| home.join("toolchains"))];
        CheckKey {
            release: env!("CARGO_PKG_VERSION"),
            root: self.root,
            folder,
            id: check.id,
            command: &check.command,
            files: check.found().and_then(|found| found.files.as_ref()),
            packages: packages.iter().map(|place| disk::stamp(place)).collect(),
            programs: installed.map(|place| disk::stamp(&disk::real(&place?))),
        }
    }

    pub fn key(&self, spec: RunSpec) -> String {
        name(&RunKey {
            check: self.check_key(spec.check, &spec.job.target.folder),
            job: spec.job,
            isolation: spec.isolation,
            tree: spec.tree.id(|_| true),
            ignored: &self.ignored,
        })
    }

    fn key_of_latest(&self, check: &Check, folder: &str, tree: &Tree) -> String {
        name(&(
            self.check_key(check, folder),
            tree.id(|file| check.reads(file)),
        ))
    }

    pub fn load(&self, key: &str) -> Option<StoredRun> {
        self.store?.load(Collection::Results, key)
    }

    /// The check's latest run on `tree`.
    pub fn latest(&self, check: &Check, folder: &str, tree: &Tree) -> Option<StoredRun> {
        let key: String = self.store?.load(
            Collection::Results,
            &self.key_of_latest(check, folder, tree),
        )?;
        self.load(&key)
    }

    /// A run that cannot be stored only has to be repeated.
    pub fn keep(&self, spec: RunSpec, run: &Run) {
        let Some(store) = self.store else { return };
        let (key, target) = (self.key(spec), &spec.job.target);
        let stored = StoredRun {
            run: run.clone(),
            target: target.clone(),
            turn: self.turn.map(str::to_owned),
            time: jiff::Timestamp::now().as_millisecond() + 1,
            started: self.started,
            process: PROCESS.clone(),
        };
        if store.save(Collection::Results, &key, &stored).is_err() {
            return;
        }
        let is_whole = target.files.is_empty();
        // A whole baseline is the only run on its tree if no turn ended there.
        let is_latest = spec.job.step == Step::Current
            || spec.job.step == Step::Baseline
                && is_whole
                && !spec.check.is_direct
                && !self.has_new_output
                && run.breakdown.is_none();
        if is_latest {
            let latest = self.key_of_latest(spec.check, &target.folder, spec.tree);
            let _ = store.save(Collection::Results, &latest, &key);
        }
        if let Some(milliseconds) = run.milliseconds
            && is_whole
            && spec.job.step == Step::Current
        {
            WholeTime::keep(store, self.root, spec.check, milliseconds);
        }
    }
}

fn name(key: &impl Serialize) -> String {
    hash(&serde_json::to_vec(key).unwrap_or_default())
}

/// How long a check took the last time that all of it ran.
#[derive(Serialize, Deserialize)]
pub struct WholeTime {
    milliseconds: u64,
    /// When the time was measured, in seconds since 1970.
    measured: i64,
}

impl WholeTime {
    fn key(root: &Path, check: &Check) -> String {
        name(&("whole time", root, &check.command))
    }

    /// A slow run may only have had cold caches, so its time is measured again after a while.
    pub fn of(store: Option<&Store>, root: &Path, check: &Check) -> Option<Duration> {
        let stored: Self = store?.load(Collection::Results, &Self::key(root, check))?;
        let time = Duration::from_millis(stored.milliseconds);
        let age = jiff::Timestamp::now().as_second().abs_diff(stored.measured);
        (time < limits::SLOW_CHECK || age < limits::SLOW_CHECK_AGE.as_secs()).then_some(time)
    }

    /// Whether enough time has passed since the last whole run for another, and that run would end
    /// before the timeout.
    pub fn is_due_again(store: Option<&Store>, root: &Path, check: &Check) -> bool {
        let key = Self::key(root, check);
        let stored = store.and_then(|store| store.load::<Self>(Collection::Results, &key));
        stored.is_some_and(|stored| {
            let time = Duration::from_millis(stored.milliseconds);
            let age = jiff::Timestamp::now().as_second().abs_diff(stored.measured);
            time < check.timeout && Duration::from_secs(age) >= time * limits::SLOW_CHECK_REST
        })
    }

    pub fn keep(store: &Store, root: &Path, check: &Check, milliseconds: u64) {
        let measured = jiff::Timestamp::now().as_second();
        let _ = store.save(
            Collection::Results,
            &Self::key(root, check),
            &Self {
                milliseconds,
                measured,
            },
        );
    }
}

/// The last run of a check in a project.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LastRun {
    pub milliseconds: u64,
    pub trouble: Option<String>,
    pub has_failed: bool,
}

impl LastRun {
    fn key(root: &Path, id: &str) -> String {
        hash(format!("{:?}", ("last run", root, id)).as_bytes())
    }

    pub fn of(store: &Store, root: &Path, id: &str) -> Option<Self> {
        store.load(Collection::Results, &Self::key(root, id))
    }

    pub fn keep(&self, store: &Store, root: &Path, id: &str) {
        let _ = store.save(Collection::Results, &Self::key(root, id), self);
    }
}
