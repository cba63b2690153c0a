//! What `doctor` says about the checks and the reviewer.

use super::Doctor;
use crate::base::unknown::Answer;
use crate::base::{disk, limits};
use crate::checks::inventory::{Inventory, Trial};
use crate::checks::{Check, LastRun};
use crate::cli::approval;
use crate::config::Config;
use crate::isolate::Isolation;
use crate::report::messages;
use crate::trust::Trust;
use crate::{isolate, reviewer};

impl Doctor<'_> {
    pub(super) fn checks(&mut self, config: &Config) {
        let trust = Trust::of(self.store.as_ref(), self.root);
        if let Some(pause) = trust.pause() {
            self.note(&messages::paused(pause.until));
        }
        let inventory = match Inventory::of(self.root, config) {
            Ok(inventory) => inventory,
            Err(unknown) => return self.note(&format!("no check can run: {unknown}")),
        };
        if trust.detects(config) || !config.checks.is_empty() {
            self.show_isolation();
        }
        let mut untrusted = Vec::new();
        if trust.detects(config) {
            for check in inventory.detected(&trust) {
                if check.is_approved {
                    self.check(&check, &trust, &inventory);
                } else if !untrusted.contains(&check.id) {
                    untrusted.push(check.id);
                }
            }
            for entry in inventory.uncovered() {
                self.note(&format!("not covered: {entry}"));
            }
        } else if !inventory.ids().is_empty() {
            let ids = inventory.ids().join(", ");
            self.note(&format!(
                "the checks {ids} are detected but switched off; `stopgate install --checks` switches them on"
            ));
        }
        for tool in config
            .tools()
            .filter(|tool| tool.level.is_some() && !config.is_off(&tool.id))
        {
            let check = config.checks.iter().find(|check| check.tool.id == tool.id);
            match check {
                _ if !trust.allows_command(tool) => untrusted.push(&tool.id),
                Some(own) => self.check(&Check::configured(own, &trust), &trust, &inventory),
                None => self.reviewer(config),
            }
        }
        if !untrusted.is_empty() {
            let problem = format!("not trusted, and so not run: `{}`", untrusted.join("`, `"));
            self.fault(&problem, "run `stopgate trust`");
        }
    }

    fn isolation(&self) -> &Answer<Isolation> {
        self.isolation
            .get_or_init(|| isolate::detect(self.root, self.store.as_ref()))
    }

    fn show_isolation(&self) {
        match self.isolation() {
            Ok(isolation) => self.fine(&format!("an isolated check runs on {}", isolation.describe())),
            Err(cause) => self.note(&format!(
                "nothing can be isolated here ({cause}), so tests run only after `stopgate trust --direct ID`"
            )),
        }
    }

    fn reviewer(&mut self, config: &Config) {
        let ready_made = config.ready_made();
        match ready_made.map(|ready_made| ready_made.model.program()) {
            Some(program) if which::which(program).is_err() => self.fault(
                &format!("the reviewer needs `{program}`, which is not on the PATH"),
                "install it, or set `reviewer: off` under `rules`",
            ),
            _ => self.fine("the reviewer is trusted"),
        }
        let Some(reviewer) = config.reviewer.as_ref().filter(|_| ready_made.is_some()) else {
            return;
        };
        let (names, unread) = reviewer::instructions_at_root(reviewer, self.root);
        for gap in unread {
            self.note(&format!("{}: {}", gap.path, gap.reason));
        }
        if names.is_empty() {
            self.note("the reviewer finds no instructions at the root that git does not ignore; without any, it only warns");
        } else {
            self.fine(&format!("the reviewer judges by {}", names.join(", ")));
        }
    }

    fn check(&mut self, check: &Check, trust: &Trust, inventory: &Inventory) {
        let id = check.id;
        let program = match check.program(self.root) {
            Some((name, None)) if inventory.is_absent(check, trust) => {
                return self.note(&format!(
                    "not covered: the check `{id}` needs `{name}`, which is not installed"
                ));
            }
            Some((name, None)) => {
                let source = check
                    .found()
                    .map_or(String::new(), |found| format!(" of {}", found.source()));
                return self.fault(
                    &format!("the check `{id}`{source} needs `{name}`, which is not installed"),
                    &check.remedy(),
                );
            }
            Some((_, Some(program))) => disk::relative(&program, self.root),
            None => "a shell".to_owned(),
        };
        let mode = approval::mode_of(check, self.isolation());
        let start = match check.found() {
            Some(found) => format!(
                "the check `{id}` runs `{}` from {} with {program}{mode}",
                check.command,
                found.source()
            ),
            None => format!("the check `{id}` runs {program}{mode}"),
        };
        let trial = self
            .runs
            .then(|| inventory.try_check(check, trust, self.store.as_ref()));
        if check.isolate == Some(false) && !check.is_direct {
            self.note(&format!(
                "the config lets `{id}` run directly, which `stopgate trust` has yet to approve"
            ));
        }
        if check.has_lost_direct {
            self.note(&format!(
                "`{id}` runs isolated, since its command has changed; `stopgate trust --direct {id}` approves the new one"
            ));
        }
        if let Some(trial) = trial {
            return match trial {
                Trial::Ran { milliseconds, failures: 0 } => self.fine(&format!("{start}, and passed in {milliseconds} ms")),
                Trial::Ran { milliseconds, failures } => self.fine(&format!(
                    "{start}, and took {milliseconds} ms; existing failures, which block no turn: {failures}"
                )),
                Trial::NeedsMore(cause) => self.note(&format!("the check `{id}` {cause}")),
                Trial::NoResult(cause) => self.fault(&start, &format!("it {cause}")),
            };
        }
        match self
            .store
            .as_ref()
            .and_then(|store| LastRun::of(store, self.root, id))
        {
            None => self.fine(&format!("{start}, and has not run here yet")),
            Some(LastRun {
                trouble: Some(cause),
                ..
            }) => self.note(&format!("{start}; its last run reported that it {cause}")),
            Some(last) => self.fine(&format!("{start}, and last took {} ms", last.milliseconds)),
        }
    }

    pub(super) fn copies(&mut self) {
        let bytes = self.store.as_ref().map_or(0, |store| store.scratch_bytes());
        if bytes > 0 {
            let [size, cap] =
                [bytes, limits::KEPT_COPIES_BYTES].map(|bytes| limits::megabytes(bytes as usize));
            self.fine(&format!(
                "the checks' caches and copies take {size}, of at most {cap}"
            ));
        }
    }
}
