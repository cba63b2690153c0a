//! What `doctor` says about the checks and the reviewer.

use std::path::Path;

use super::Doctor;
use crate::base::{disk, limits};
use crate::checks::inventory::{Detected, Inventory, Trial};
use crate::checks::trust::Trust;
use crate::checks::{Approval, LastRun};
use crate::config::{Check, Config};

impl Doctor<'_> {
    pub(super) fn checks(&mut self, config: &Config) {
        let store = self.store.clone();
        let approval = Approval {
            trust: store.as_ref().map(|store| Trust::of(store, self.root)),
            trusts_all: false,
        };
        let inventory = match Inventory::of(self.root, config) {
            Ok(inventory) => inventory,
            Err(unknown) => return self.note(&format!("no check can run: {unknown}")),
        };
        let mut untrusted = Vec::new();
        if approval.detects(config) {
            for found in inventory
                .detected
                .iter()
                .filter(|found| !approval.has_declined(found.tool.id))
            {
                if approval.allows_detected(found.tool.id) {
                    self.detected(found, &inventory);
                } else {
                    untrusted.push(found.tool.id);
                }
            }
        } else if !inventory.detected.is_empty() {
            let ids = inventory.ids().join(", ");
            self.note(&format!(
                "turns are not held to {ids}; `stopgate install --checks` switches them on"
            ));
        }
        for tool in config
            .tools()
            .filter(|tool| tool.level.is_some() && !config.is_off(&tool.id))
        {
            let check = config.checks.iter().find(|check| check.tool.id == tool.id);
            match check {
                _ if !approval.allows_command(tool) => untrusted.push(&tool.id),
                Some(check) => self.configured(check, config, &approval, &inventory),
                None => self.reviewer(config),
            }
        }
        if !untrusted.is_empty() {
            let problem = format!("not trusted, and so not run: `{}`", untrusted.join("`, `"));
            self.fault(&problem, "run `stopgate trust`");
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
        let (names, unread) = crate::checks::instructions_at_root(reviewer, self.root);
        for gap in unread {
            self.note(&format!("{}: {}", gap.path, gap.reason));
        }
        if names.is_empty() {
            self.note("the reviewer finds no instructions at the root that git does not ignore; without any, it only warns");
        } else {
            self.fine(&format!("the reviewer judges by {}", names.join(", ")));
        }
    }

    fn detected(&mut self, found: &Detected, inventory: &Inventory) {
        let id = found.tool.id;
        let Some(program) = found.program(self.root) else {
            let problem = format!(
                "the check `{id}` needs `{}`, which is not installed",
                found.tool.program_name()
            );
            let remedy = format!(
                "{}, or set `{id}: off` under `rules`",
                found.tool.ecosystem.remedy
            );
            return self.fault(&problem, &remedy);
        };
        let trial = self
            .runs
            .then(|| inventory.try_detected(found, self.store.as_ref()));
        self.check(id, Some(&program), trial);
    }

    fn configured(
        &mut self,
        check: &Check,
        config: &Config,
        approval: &Approval,
        inventory: &Inventory,
    ) {
        let id = &check.tool.id;
        let program = match crate::checks::program_of(check, self.root) {
            Some((name, None)) => {
                let problem = format!("the check `{id}` needs `{name}`, which is not installed");
                return self.fault(&problem, "install it, or correct its `run`");
            }
            found => found.and_then(|(_, program)| program),
        };
        let trial = self
            .runs
            .then(|| inventory.try_configured(check, config, approval, self.store.as_ref()));
        self.check(id, program.as_deref(), trial);
        if check.baseline.is_none() && !approval.configured(check).copies() {
            self.note(&format!(
                "`{id}` was trusted before checks ran on copies, so its baseline stays `recorded`; \
                 `stopgate trust` changes that"
            ));
        }
    }

    fn check(&mut self, id: &str, program: Option<&Path>, trial: Option<Trial>) {
        let program = program.map_or("a shell".to_owned(), |program| {
            disk::relative(program, self.root)
        });
        let start = format!("the check `{id}` runs {program}");
        if let Some(Trial { time, failures }) = trial {
            let time = time.as_millis();
            return match failures {
                Ok(0) => self.fine(&format!("{start}, and passed in {time} ms")),
                Ok(old) => self.fine(&format!(
                    "{start}, and took {time} ms; failures today, which block no turn: {old}"
                )),
                Err(cause) => self.fault(start.as_str(), &format!("it {cause}")),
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
            }) => self.note(&format!("{start}; the last time, it {cause}")),
            Some(last) => self.fine(&format!("{start}, and last took {} ms", last.milliseconds)),
        }
    }

    pub(super) fn copies(&mut self) {
        let bytes = self
            .store
            .as_ref()
            .map_or(0, |store| store.workshop_bytes());
        if bytes > 0 {
            let [size, cap] =
                [bytes, limits::KEPT_COPIES_BYTES].map(|bytes| limits::megabytes(bytes as usize));
            self.fine(&format!("copies of projects take {size}, of at most {cap}"));
        }
    }
}
