//! `stopgate doctor`: is the gate live?

mod checks;
mod trial;

use std::path::Path;
use std::process::ExitCode;

use super::Here;
use super::output::print;
use crate::base::content::Content;
use crate::base::disk;
use crate::base::show::{ago, printable};
use crate::change::gate_files::{ConfigFile, HOOK_MANAGERS};
use crate::clients::setup::{Remark, SettingsFile};
use crate::clients::{self, Client};
use crate::config::{Config, Mode};
use crate::git::Repo;
use crate::install::git_hook::GitHook;
use crate::install::settings::{self, Scope, Settings};
use crate::install::{self, Installed};
use crate::report::text::{BAD, DOUBTFUL, GOOD};
use crate::state::Store;

struct Doctor<'a> {
    root: &'a Path,
    store: Option<Store>,
    /// Checks and hooks are also run.
    runs: bool,
    faults: usize,
    installations: usize,
}

pub fn run(here: &Here, runs: bool) -> ExitCode {
    let mut doctor = Doctor {
        root: here.root(),
        store: Store::from_environment().ok(),
        runs,
        faults: 0,
        installations: 0,
    };
    for &client in clients::ALL {
        doctor.client(client);
    }
    doctor.git();
    if doctor.installations == 0 {
        doctor.fault(
            "no hook is installed, so nothing is reviewed",
            "run `stopgate install`",
        );
    }
    doctor.mode();
    doctor.config();
    doctor.state();
    doctor.copies();
    ExitCode::from(u8::from(doctor.faults > 0))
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

    fn client(&mut self, client: &'static dyn Client) {
        let all = self.settings_of(client);
        let files: Vec<_> = all
            .iter()
            .filter_map(|settings| self.settings_file(client, settings))
            .collect();
        let hooks = files.iter().flat_map(|file| Installed::all_in(&file.value));
        let mut events: Vec<_> = hooks.map(|hook| hook.event).collect();
        let remarks = client.inspect(&files);
        for remark in &remarks {
            if let Remark::Installed(how) = remark {
                self.installation(
                    &format!("{}: {how}", client.name()),
                    &["stopgate".to_owned()],
                    "",
                );
                events.extend(settings::wanted(client).into_iter().map(|(event, _)| event));
            }
        }
        let Some(nearest) = all.first().filter(|_| !events.is_empty()) else {
            return;
        };
        self.events(client, &events, &nearest.install_command());
        for remark in remarks {
            match remark {
                Remark::Installed(_) => {}
                Remark::Note(text) => self.note(&text),
                Remark::Fault { problem, remedy } => self.fault(&problem, remedy),
            }
        }
    }

    /// In the order in which they override each other.
    fn settings_of(&self, client: &'static dyn Client) -> Vec<Settings> {
        let scopes = [Scope::Local, Scope::Project, Scope::User].into_iter();
        let mut all: Vec<_> = scopes
            .filter_map(|scope| Settings::of(client, self.root, scope).ok())
            .collect();
        all.dedup_by(|later, earlier| later.path == earlier.path);
        all
    }

    /// Reads the file, and reports on the hooks in it.
    fn settings_file(&mut self, client: &dyn Client, settings: &Settings) -> Option<SettingsFile> {
        let name = disk::relative(&settings.path, self.root);
        let value = match settings.read() {
            Ok(document) => document.value,
            Err(error) => {
                let problem = format!(
                    "{} cannot be read: {}",
                    settings.path.display(),
                    error.root_cause()
                );
                self.fault(&problem, "mend it; the client ignores it as it is");
                return None;
            }
        };
        let hooks = Installed::all_in(&value);
        if !hooks.is_empty() {
            let programs: Vec<_> = hooks.iter().filter_map(Installed::program).collect();
            self.installation(
                &format!("{}: hooks in {name}", client.name()),
                &programs,
                &settings.install_command(),
            );
        }
        let stop = hooks
            .iter()
            .find(|hook| hook.event == client.setup().stop_event);
        if let Some(hook) = stop.filter(|_| self.runs) {
            self.try_hook(hook, &settings.install_command());
        }
        Some(SettingsFile { name, value })
    }

    fn events(&mut self, client: &dyn Client, installed: &[String], install: &str) {
        let mut has_run = false;
        for (event, _) in settings::wanted(client) {
            let last = self
                .store
                .as_ref()
                .and_then(|store| store.last_run(self.root, &event));
            has_run |= last.is_some();
            if installed.contains(&event) {
                let when = last.map_or("has not run here yet".to_owned(), |time| {
                    format!("last ran {}", ago(time))
                });
                print(&format!("         {event:<19} {when}\n"));
            } else if event == client.setup().stop_event {
                self.fault(
                    &format!("there is no {event} hook, so no turn is reviewed"),
                    &format!("run `{install}`"),
                );
            } else {
                self.note(&format!(
                    "there is no {event} hook, so less can be proven; `{install}` adds it"
                ));
            }
        }
        if !has_run && let Some(caveat) = client.setup().caveat {
            self.note(caveat);
        }
    }

    fn installation(&mut self, what: &str, programs: &[String], install: &str) {
        self.installations += 1;
        match programs
            .iter()
            .find(|program| install::resolve(program).is_none())
        {
            Some(missing) if missing == "stopgate" => {
                self.fault(
                    &format!("{what}, but `stopgate` is not on the PATH"),
                    "add its folder to the PATH",
                );
            }
            Some(missing) => self.fault(
                &format!("{what}, but {missing} does not exist"),
                &format!("run `{install}` again"),
            ),
            None => match programs
                .first()
                .and_then(|program| install::resolve(program))
            {
                Some(path) => self.fine(&format!("{what}, running {}", path.display())),
                None => self.fine(what),
            },
        }
    }

    fn git(&mut self) {
        match Repo::around(self.root).map(|repo| GitHook::of(&repo)) {
            Some(Ok(hook)) => self.git_hook(&hook),
            Some(Err(error)) => self.fault(
                "git does not answer here, so much cannot be checked",
                &format!("{error:#}"),
            ),
            None => {}
        }
        for name in HOOK_MANAGERS {
            if disk::read(&self.root.join(name))
                .text()
                .is_some_and(|text| text.contains("stopgate"))
            {
                self.installations += 1;
                self.fine(&format!("git: named in {name}"));
            }
        }
    }

    fn git_hook(&mut self, hook: &GitHook) {
        let Ok(Some(program)) = hook.program() else {
            return;
        };
        let name = disk::relative(&hook.path, self.root);
        self.installation(
            &format!("git: the hook {name}"),
            &[program],
            "stopgate install --git",
        );
        if cfg!(unix) && which::which(&hook.path).is_err() {
            self.fault(
                "git skips that hook, since it is not executable",
                &format!("run `chmod +x {name}`"),
            );
        }
    }

    fn mode(&mut self) {
        match Mode::from_environment() {
            Ok(Mode::Block) => {}
            Ok(Mode::Warn) => self.note("STOPGATE_MODE is `warn`, so nothing blocks"),
            Ok(Mode::Off) => {
                self.fault("STOPGATE_MODE is `off`, so nothing is reviewed", "unset it")
            }
            Err(_) => self.fault(
                "STOPGATE_MODE has an unknown value",
                "set it to `block`, `warn` or `off`, or unset it",
            ),
        }
    }

    fn config(&mut self) {
        let file = ConfigFile::on_disk(self.root);
        match Config::parse(&file) {
            Err(error) => self.fault(
                &error.to_string(),
                "mend the config; until then only the built-in rules run",
            ),
            Ok(config) => {
                if file.content == Content::Absent {
                    self.fine("there is no config, so the defaults apply");
                } else {
                    self.fine(&format!("{} is valid", file.name));
                }
                self.checks(&config);
            }
        }
    }

    fn try_hook(&mut self, hook: &Installed, install: &str) {
        match trial::play_faulty_turn(&hook.command) {
            Ok(()) => self.fine("that hook blocks a faulty turn"),
            Err(error) => self.fault(
                &format!("that hook does not block a faulty turn: {error:#}"),
                &format!("run `{install}` again, and unset STOPGATE_MODE"),
            ),
        }
    }

    fn state(&mut self) {
        let Some(store) = self.store.clone() else {
            return self.fault(
                "there is no home folder to keep state in",
                "set STOPGATE_STATE_DIR",
            );
        };
        let folder = store.folder().display();
        match store.probe() {
            Ok(()) => self.fine(&format!("state is kept in {folder}")),
            Err(error) => self.fault(
                &format!("state cannot be written to {folder}: {error}"),
                "make it writable, or set STOPGATE_STATE_DIR; without snapshots, shell edits cannot be reviewed in full",
            ),
        }
    }
}
