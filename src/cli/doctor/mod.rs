//! `stopgate doctor`: is the gate live?

mod checks;
mod clients;
mod git;
mod trial;

use std::cell::OnceCell;
use std::path::Path;
use std::process::ExitCode;

use super::Here;
use super::output::print;
use crate::base::disk;
use crate::base::show::printable;
use crate::base::unknown::Answer;
use crate::change::ChangeSet;
use crate::change::config_chain::ConfigChain;
use crate::config::{Config, Mode};
use crate::install;
use crate::isolate::Isolation;
use crate::report::text::{BAD, DOUBTFUL, GOOD};
use crate::state::Store;

struct Doctor<'a> {
    root: &'a Path,
    /// `doctor` was started in a subfolder.
    is_below_root: bool,
    store: Option<Store>,
    /// Checks and hooks are also run.
    runs: bool,
    isolation: OnceCell<Answer<Isolation>>,
    faults: usize,
    installations: usize,
}

pub fn run(here: &Here, runs: bool) -> ExitCode {
    let mut doctor = Doctor {
        root: here.root(),
        is_below_root: disk::real(&here.folder) != here.root(),
        store: Store::from_environment().ok(),
        runs,
        isolation: OnceCell::new(),
        faults: 0,
        installations: 0,
    };
    for &client in crate::clients::ALL {
        doctor.client(client);
    }
    doctor.unsupported_client();
    doctor.git();
    if doctor.installations == 0 {
        doctor.fault(
            "no hook is installed, so nothing is reviewed",
            "run `stopgate install`, with `--agent` for any client but Claude Code",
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

    /// Reports one installed hook. `programs` are those that it tries, and are empty for a command that the user wrote.
    fn installation(&mut self, what: &str, programs: &[String], install: &str) {
        self.installations += 1;
        match (
            programs
                .iter()
                .find_map(|program| install::resolve(program)),
            programs.last(),
        ) {
            (Some(path), _) => self.fine(&format!("{what}, running {}", path.display())),
            (None, None) => self.fine(what),
            (None, Some(missing)) if missing == "stopgate" => self.fault(
                &format!("{what}, but `stopgate` is not on the PATH"),
                "add its folder to the PATH",
            ),
            (None, Some(missing)) => self.fault(
                &format!("{what}, but {missing} does not exist"),
                &format!("run `{install}` again"),
            ),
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
        let chain = ConfigChain::on_disk(self.root);
        let config = match Config::parse(&chain) {
            Ok(config) => config,
            Err(error) => {
                let remedy = "fix the config; until then only the built-in rules run";
                return self.fault(&error.to_string(), remedy);
            }
        };
        if chain.present().next().is_none() {
            self.fine("there is no config, so the defaults apply");
        }
        for file in chain.present() {
            self.fine(&format!("{} is valid", file.name));
        }
        self.idle_globs(&config);
        self.checks(&config);
    }

    fn idle_globs(&self, config: &Config) {
        let mut lists = config.globs();
        lists.retain(|(_, globs)| !globs.patterns.is_empty());
        if lists.is_empty() {
            return;
        }
        let Ok(paths) = ChangeSet::none(self.root).after.storage().paths() else {
            return;
        };
        for (owner, globs) in lists {
            for pattern in globs.unmatched(&paths) {
                self.note(&format!(
                    "the glob `{pattern}` of `{owner}` matches no file that is reviewed here"
                ));
            }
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
