//! `stopgate doctor`: is the gate live?

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::Value;

use super::{Here, print};
use crate::base::disk;
use crate::base::show::{ago, printable};
use crate::checks::trust::Trust;
use crate::config::{self, Config, Mode};
use crate::git::Repo;
use crate::install::git_hook::GitHook;
use crate::install::resolve;
use crate::install::settings::{Agent, Scope, Settings};
use crate::report::text::{BAD, DOUBTFUL, GOOD};
use crate::rules::gate_changed::HOOK_FILES;
use crate::state::Store;

struct Doctor<'a> {
    root: &'a Path,
    store: Option<Store>,
    faults: usize,
    installations: usize,
}

pub fn run(here: &Here) -> Result<ExitCode> {
    let mut doctor = Doctor {
        root: here.root(),
        store: Store::from_environment().ok(),
        faults: 0,
        installations: 0,
    };
    doctor.agent(Agent::Claude, &[Scope::Local, Scope::Project, Scope::User]);
    doctor.agent(Agent::Codex, &[Scope::Local, Scope::User]);
    doctor.git();
    if doctor.installations == 0 {
        doctor.fault(
            "no hook is installed, so nothing is reviewed",
            "run `stopgate install`",
        );
    }
    match Mode::from_environment() {
        Ok(Mode::Block) => {}
        Ok(Mode::Warn) => doctor.note("STOPGATE_MODE is `warn`, so nothing blocks"),
        Ok(Mode::Off) => doctor.fault("STOPGATE_MODE is `off`, so nothing is reviewed", "unset it"),
        Err(_) => doctor.fault(
            "STOPGATE_MODE has an unknown value",
            "set it to `block`, `warn` or `off`, or unset it",
        ),
    }
    doctor.config();
    doctor.state();
    Ok(ExitCode::from(u8::from(doctor.faults > 0)))
}

impl Doctor<'_> {
    fn fine(&self, text: &str) {
        print(&format!("{GOOD}ok{GOOD:#}     {}\n", printable(text)));
    }

    fn note(&self, text: &str) {
        print(&format!(
            "{DOUBTFUL}note{DOUBTFUL:#}   {}\n",
            printable(text)
        ));
    }

    fn fault(&mut self, text: &str, remedy: &str) {
        self.faults += 1;
        print(&format!(
            "{BAD}fault{BAD:#}  {}\n       fix: {}\n",
            printable(text),
            printable(remedy)
        ));
    }

    /// `scopes` are in the order in which they override each other.
    fn agent(&mut self, agent: Agent, scopes: &[Scope]) {
        let mut files = Vec::new();
        for settings in scopes
            .iter()
            .filter_map(|&scope| Settings::of(agent, self.root, scope).ok())
        {
            match settings.read() {
                Ok((_, value)) => {
                    files.push((disk::relative(&settings.path, self.root), settings, value))
                }
                Err(error) => self.fault(
                    &format!(
                        "{} cannot be read: {}",
                        settings.path.display(),
                        error.root_cause()
                    ),
                    "mend it; the client ignores it as it is",
                ),
            }
        }
        let mut events = Vec::new();
        for (name, settings, value) in &files {
            let hooks = Settings::installed(value);
            let mut programs: Vec<_> = hooks.iter().filter_map(|hook| hook.program()).collect();
            programs.dedup();
            if !hooks.is_empty() {
                self.installation(
                    &format!("{}: hooks in {name}", agent.name()),
                    &programs,
                    &settings.command(),
                );
            }
            events.extend(hooks.into_iter().map(|hook| hook.event));
        }
        let first = |find: &dyn Fn(&Value) -> Option<Value>| {
            files
                .iter()
                .find_map(|(name, _, value)| Some((name, find(value)?)))
        };
        let wanted: Vec<_> = files
            .first()
            .map_or(Vec::new(), |(_, settings, _)| settings.wanted())
            .into_iter()
            .map(|(event, _)| event)
            .collect();
        let plugin = |value: &Value| {
            Some(
                value["enabledPlugins"]
                    .as_object()?
                    .iter()
                    .find(|(id, _)| id.starts_with("stopgate@"))?
                    .1
                    .clone(),
            )
        };
        if let Some((name, Value::Bool(true))) = first(&plugin) {
            self.installation(
                &format!("{}: the plugin, enabled in {name}", agent.name()),
                &["stopgate".to_owned()],
                "",
            );
            events.extend(wanted.clone());
        }
        if events.is_empty() {
            return;
        }

        let install = files
            .first()
            .map_or(String::new(), |(_, settings, _)| settings.command());
        let mut has_run = false;
        for event in wanted {
            let last = self
                .store
                .as_ref()
                .and_then(|store| store.last_run(self.root, &event));
            has_run |= last.is_some();
            match (events.contains(&event), last) {
                (true, Some(time)) => {
                    print(&format!("         {event:<19} last ran {}\n", ago(time)))
                }
                (true, None) => print(&format!("         {event:<19} has not run here yet\n")),
                (false, _) if event == "Stop" => self.fault(
                    "there is no Stop hook, so no turn is reviewed",
                    &format!("run `{install}`"),
                ),
                (false, _) => self.note(&format!(
                    "there is no {event} hook, so less can be proven; `{install}` adds it"
                )),
            }
        }
        if !has_run && agent == Agent::Codex {
            self.note("Codex skips hooks until you have reviewed them in its interactive mode");
        }
        if let Some((name, Value::Bool(true))) =
            first(&|value| value.get("disableAllHooks").cloned())
        {
            self.fault(
                &format!("`disableAllHooks` in {name} switches every hook off"),
                "remove that setting",
            );
        }
        match first(&|value| value["env"].get("STOPGATE_MODE").cloned()) {
            Some((name, mode)) if mode == "off" => self.fault(
                &format!("{name} sets STOPGATE_MODE to `off`"),
                "remove that setting",
            ),
            Some((name, mode)) if mode == "warn" => self.note(&format!(
                "{name} sets STOPGATE_MODE to `warn`, so nothing blocks"
            )),
            _ => {}
        }
    }

    fn installation(&mut self, what: &str, programs: &[String], install: &str) {
        self.installations += 1;
        match programs
            .iter()
            .map(|program| resolve(program).ok_or(program))
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(found) => self.fine(&format!(
                "{what}{}",
                found
                    .first()
                    .map_or(String::new(), |it| format!(", running {}", it.display()))
            )),
            Err(program) if program == "stopgate" => self.fault(
                &format!("{what}, but `stopgate` is not on the PATH"),
                "add its folder to the PATH",
            ),
            Err(program) => self.fault(
                &format!("{what}, but {program} does not exist"),
                &format!("run `{install}` again"),
            ),
        }
    }

    fn git(&mut self) {
        let hook = Repo::around(self.root).and_then(|repo| GitHook::of(&repo).ok());
        if let Some((program, hook)) = hook.and_then(|hook| Some((hook.program().ok()??, hook))) {
            let name = disk::relative(&hook.path, self.root);
            self.installation(
                &format!("git: the hook {name}"),
                &[program],
                "stopgate install --git",
            );
            #[cfg(unix)]
            if hook.path.metadata().is_ok_and(|it| {
                std::os::unix::fs::PermissionsExt::mode(&it.permissions()) & 0o100 == 0
            }) {
                self.fault(
                    "git skips that hook, since it is not executable",
                    &format!("run `chmod +x {name}`"),
                );
            }
        }
        for name in HOOK_FILES.iter().filter(|name| !name.ends_with(".json")) {
            if disk::read(&self.root.join(name))
                .bytes()
                .is_some_and(|bytes| crate::base::text::decode(bytes).contains("stopgate"))
            {
                self.installations += 1;
                self.fine(&format!("git: named in {name}"));
            }
        }
    }

    fn config(&mut self) {
        let config = match Config::on_disk(self.root) {
            Ok(config) => config,
            Err(error) => {
                return self.fault(
                    &error.to_string(),
                    "mend the config; until then only the built-in rules run",
                );
            }
        };
        match config::name_in(self.root) {
            Some(name) => self.fine(&format!("{name} is valid")),
            None => self.fine("there is no config, so the defaults apply"),
        }
        let trust = self
            .store
            .as_ref()
            .filter(|_| config.tools().next().is_some())
            .map(|store| Trust::of(store, self.root));
        let untrusted = config.tools().filter(|tool| {
            tool.level.is_some() && !trust.as_ref().is_some_and(|trust| trust.allows(&tool.run))
        });
        let ids: Vec<_> = untrusted.map(|tool| format!("`{}`", tool.id)).collect();
        if !ids.is_empty() {
            self.fault(
                &format!("not trusted, and so not run: {}", ids.join(", ")),
                "run `stopgate trust`",
            );
        } else if trust.is_some() {
            self.fine("its commands are trusted");
        }
    }

    fn state(&mut self) {
        let remedy = "make it writable, or set STOPGATE_STATE_DIR; without snapshots, shell edits cannot be reviewed in full";
        match self
            .store
            .as_ref()
            .map(|store| (store.folder().display().to_string(), store.probe()))
        {
            Some((folder, Ok(()))) => self.fine(&format!("state is kept in {folder}")),
            Some((folder, Err(error))) => self.fault(
                &format!("state cannot be written to {folder}: {error}"),
                remedy,
            ),
            None => self.fault(
                "there is no home folder to keep state in",
                "set STOPGATE_STATE_DIR",
            ),
        }
    }
}
