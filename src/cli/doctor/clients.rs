//! Whether a client has the hooks, will load them, and has run them.

use super::{Doctor, trial};
use crate::base::disk;
use crate::base::show::ago;
use crate::cli::output::print;
use crate::clients::setup::{Inspection, Remark, SettingsFile};
use crate::clients::{Client, transcripts};
use crate::hook::UNSUPPORTED;
use crate::install::Installed;
use crate::install::settings::{self, Scope, Settings};
use crate::turn::Turn;

impl Doctor<'_> {
    pub(super) fn client(&mut self, client: &'static dyn Client) {
        let all = Settings::all_for(client, self.root);
        let files: Vec<_> = all
            .iter()
            .filter_map(|settings| self.settings_file(client, settings))
            .collect();
        let hooks = files.iter().flat_map(|file| Installed::all_in(&file.value));
        let reviewing = hooks.filter(|hook| !hook.is_waker());
        let mut events: Vec<_> = reviewing.map(|hook| hook.event).collect();
        let last_turn = transcripts::newest_turn(client, self.root);
        let remarks = client.inspect(&Inspection {
            root: self.root,
            is_below_root: self.is_below_root,
            settings: &files,
            version: last_turn.as_ref().and_then(|turn| turn.version.as_deref()),
        });
        for remark in &remarks {
            if let Remark::Installed(how) = remark {
                self.installation(&format!("{}: {how}", client.name()), &plugin_programs(), "");
                events.extend(settings::wanted(client).into_iter().map(|(event, _)| event));
            }
        }
        let Some(nearest) = all.first() else { return };
        if events.is_empty() {
            return self.note_borrowed_hooks(client, &nearest.install_command());
        }
        self.events(client, &events, &nearest.install_command());
        self.unheard_turn(client, last_turn.as_ref(), &all);
        for remark in remarks {
            match remark {
                Remark::Installed(_) => {}
                Remark::Note(text) => self.note(&text),
                Remark::Fault { problem, remedy } => self.fault(&problem, remedy),
            }
        }
    }

    /// A client with no hooks of its own may have run another's.
    fn note_borrowed_hooks(&self, client: &dyn Client, install: &str) {
        if let Some(time) = self.last_run(client, client.setup().stop_event) {
            let (name, when) = (client.name(), ago(time));
            self.note(&format!("{name} has no hooks of its own here, and last ran some {when}; `{install}` adds them"));
        }
    }

    pub(super) fn unsupported_client(&self) {
        let store = self.store.as_ref();
        if let Some(time) =
            store.and_then(|store| store.last_run(self.root, UNSUPPORTED, UNSUPPORTED))
        {
            self.note(&format!(
                "a client that is not supported ran the hooks here {}, and its turns are not reviewed; \
                 `stopgate install --git` reviews its commits",
                ago(time)
            ));
        }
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
                self.fault(&problem, "fix the file; until then the client ignores it");
                return None;
            }
        };
        let (hooks, install) = (Installed::all_in(&value), settings.install_command());
        let stop = hooks
            .iter()
            .find(|hook| hook.event == client.setup().stop_event && !hook.is_waker());
        if let Some(hook) = stop.or(hooks.first()) {
            self.installation(
                &format!("{}: hooks in {name}", client.name()),
                &hook.programs(),
                &install,
            );
        }
        if stop.is_some_and(Installed::is_own)
            && settings::wants_waker(client)
            && !hooks.iter().any(Installed::is_waker)
        {
            self.note(&format!(
                "no hook can wake the agent, so each stop waits for its checks; `{install}` adds one"
            ));
        }
        if let Some(twin) = settings
            .in_main_checkout(self.root)
            .filter(|_| !hooks.is_empty())
            && !twin
                .read()
                .is_ok_and(|main| !Installed::all_in(&main.value).is_empty())
        {
            let problem = format!(
                "{} runs a worktree's hooks only if the main checkout has them too",
                client.name()
            );
            self.fault(&problem, &format!("run `{install}` here"));
        }
        // A command of the user's own may do anything.
        if let Some(hook) = stop.filter(|hook| self.runs && hook.is_own()) {
            self.try_hook(hook, &install);
        }
        Some(SettingsFile {
            name,
            value,
            has_hooks: !hooks.is_empty(),
            is_shared: settings.scope == Scope::Project,
        })
    }

    fn last_run(&self, client: &dyn Client, event: &str) -> Option<i64> {
        self.store
            .as_ref()?
            .last_run(self.root, client.ids()[0], event)
    }

    fn events(&mut self, client: &dyn Client, installed: &[String], install: &str) {
        let mut has_run = false;
        for (event, _) in settings::wanted(client) {
            let last = self.last_run(client, &event);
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

    /// A turn that ended with no stop shows that the hooks are not loaded, whatever the cause.
    fn unheard_turn(&self, client: &dyn Client, turn: Option<&Turn>, all: &[Settings]) {
        let Some(started) = turn
            .filter(|turn| !turn.is_cut_off)
            .and_then(|turn| turn.started)
        else {
            return;
        };
        let installed = all
            .iter()
            .filter_map(|settings| disk::modified(&settings.path))
            .max();
        let mut events = settings::wanted(client).into_iter();
        let was_heard = events.any(|(event, _)| self.last_run(client, &event) >= Some(started));
        if !was_heard && installed.is_some_and(|time| time < started) {
            self.note(&format!(
                "{} ran a turn here {}, and no hook heard of it; start a new session, and ask the client which hooks it has loaded",
                client.name(),
                ago(started)
            ));
        }
    }

    fn try_hook(&mut self, hook: &Installed, install: &str) {
        match trial::play_faulty_turn(hook) {
            Ok(()) => self.fine("that hook blocks a faulty turn"),
            Err(error) => self.fault(
                &format!("that hook does not block a faulty turn: {error:#}"),
                &format!("run `{install}` again, and unset STOPGATE_MODE"),
            ),
        }
    }
}

/// What the plugin's hooks try. This binary is among them if the plugin brought it.
fn plugin_programs() -> Vec<String> {
    let own = std::env::current_exe().unwrap_or_default();
    let mut programs = vec!["stopgate".to_owned()];
    let mut folders = own.ancestors();
    if folders.any(|folder| {
        folder.join(".claude-plugin").is_dir() && own.starts_with(folder.join("node_modules"))
    }) {
        programs.push(own.to_string_lossy().into_owned());
    }
    programs
}
