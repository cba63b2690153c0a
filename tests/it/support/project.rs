//! A project folder in a throwaway home.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::hooks::Hooks;
use super::{Agent, BINARY, NOTHING, Run, SOURCE, entries, installed_hooks, run};

const USUAL_PROMPT: &str = "Carry on";

const GIT_CONFIG: &str = "\
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
";

pub struct Project {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
    /// Variables that every process gets, in addition to the usual ones or in their place.
    variables: BTreeMap<String, OsString>,
}

impl Project {
    /// An empty folder that is no repository. Its name has a space and an accent.
    pub fn bare() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap();
        let root = home.join("the café");
        fs::create_dir(&root).unwrap();
        fs::write(home.join(".gitconfig"), GIT_CONFIG).unwrap();
        Self {
            _folder: folder,
            home,
            root,
            variables: BTreeMap::new(),
        }
    }

    /// The files that the turn scenarios start from, with no repository.
    pub fn unversioned() -> Self {
        let project = Self::bare();
        let files: toml::Table = include_str!("../../turns/project.toml").parse().unwrap();
        for (path, text) in &files {
            project.write(path, text.as_str().unwrap());
        }
        project
    }

    pub fn new() -> Self {
        Self::committed(&[])
    }

    /// The same as `new`, with more files in its first commit.
    pub fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::unversioned();
        for (path, text) in files {
            project.write(path, text);
        }
        project.sh("git init -q && git add -A && git commit -qm start");
        project
    }

    /// The same as `new` with more files, made with no shell and no `git`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::unversioned();
        for (path, text) in files {
            project.write(path, text);
        }
        let repo = git2::Repository::init(&project.root).unwrap();
        let tree = repo.find_tree(project.stage()).unwrap();
        let author = git2::Signature::now("Test", "test@example.invalid").unwrap();
        repo.commit(Some("HEAD"), &author, &author, "start", &tree, &[])
            .unwrap();
        project
    }

    /// Stages every file, and returns the tree.
    pub fn stage(&self) -> git2::Oid {
        let repo = git2::Repository::open(&self.root).unwrap();
        let mut index = repo.index().unwrap();
        index
            .add_all(["*"], git2::IndexAddOption::FORCE, None)
            .unwrap();
        index.write().unwrap();
        index.write_tree().unwrap()
    }

    pub fn state(&self) -> PathBuf {
        self.home.join("state")
    }

    pub fn write(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub fn set_variable(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.insert(name.to_owned(), value.into());
    }

    /// Commits a config, and trusts its commands.
    pub fn configure(&self, text: &str) {
        self.write(".stopgate.yml", text);
        self.sh(
            "git add .stopgate.yml && git commit -qm config .stopgate.yml && stopgate trust --yes",
        );
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut folders = vec![
            self.home.join("bin"),
            Path::new(BINARY).parent().unwrap().to_owned(),
            Path::new(SOURCE).join("tests/bin"),
        ];
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", env::join_paths(folders).unwrap())
            .env("SYSTEM_SED", which::which("sed").unwrap_or_default())
            .env("USERPROFILE", &self.home)
            .env("HOME", &self.home)
            .env("STOPGATE_STATE_DIR", self.state())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", &self.home);
        // Compilers that a check runs have to be found without the real home, and Windows needs its own.
        for name in "RUSTUP_HOME RUSTUP_TOOLCHAIN SystemRoot ComSpec PATHEXT TEMP".split(' ') {
            if let Some(value) = env::var_os(name) {
                command.env(name, value);
            }
        }
        command.envs(&self.variables);
        command
    }

    /// Puts a shell script first on the PATH.
    #[cfg(unix)]
    pub fn provide(&self, program: &str, script: &str) {
        let file = self.home.join("bin").join(program);
        self.write_executable(file, &format!("#!/bin/sh\n{script}\n"));
    }

    #[cfg(unix)]
    pub fn write_executable(&self, path: impl AsRef<Path>, text: &str) {
        use std::os::unix::fs::PermissionsExt;

        let file = self.root.join(path);
        self.write(&file, text);
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn try_sh(&self, script: &str) -> Run {
        run(self.command("sh").args(["-ec", script]), "")
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let done = self.try_sh(script);
        assert_eq!(done.code, 0, "{script}\n{done:?}");
        done.out
    }

    /// The arguments are separated by spaces.
    pub fn stopgate(&self, arguments: &str) -> Run {
        run(self.command(BINARY).args(arguments.split_whitespace()), "")
    }

    pub fn check(&self, selector: &str) -> Run {
        self.stopgate(&format!("check {selector} --format json"))
    }

    pub fn hook(&self, payload: &str) -> Run {
        run(self.command(BINARY).arg("hook"), payload)
    }

    /// An agent with every hook installed, at the start of its first turn.
    pub fn agent(&self) -> Agent<'_> {
        self.agent_named("session", true)
    }

    /// The same with a first prompt of the test's choice.
    pub fn agent_asked(&self, prompt: &str) -> Agent<'_> {
        Agent::start(self, "session", Hooks::All, prompt)
    }

    /// The same with the hooks of a settings file, which run as the client would run them.
    pub fn agent_with_settings(&self, path: &str) -> Agent<'_> {
        let hooks = Hooks::Installed(installed_hooks(self, path));
        Agent::start(self, "session", hooks, USUAL_PROMPT)
    }

    /// The same with only the Stop hook.
    pub fn agent_without_snapshots(&self) -> Agent<'_> {
        self.agent_named("session", false)
    }

    pub fn agent_named(&self, session: &str, snapshots: bool) -> Agent<'_> {
        let hooks = if snapshots {
            Hooks::All
        } else {
            Hooks::OnlyStop
        };
        Agent::start(self, session, hooks, USUAL_PROMPT)
    }

    /// The log's entry for each stop so far, oldest first.
    pub fn logged_stops(&self) -> Vec<Value> {
        let mut files = entries(&self.state().join("v1/log"));
        files.sort();
        let mut stops = Vec::new();
        for file in files {
            let text = fs::read_to_string(file).unwrap();
            for stop in serde_json::Deserializer::from_str(&text).into_iter() {
                stops.push(stop.unwrap());
            }
        }
        stops
    }

    #[track_caller]
    pub fn last_logged(&self) -> Value {
        self.logged_stops().pop().expect("a stop is in the log")
    }
}

impl Agent<'_> {
    /// Stops, and asserts that nothing is said although the log shows a review of these files.
    #[track_caller]
    pub fn stop_in_silence(&self, reviewed: &[&str]) {
        let earlier_stops = self.project.logged_stops().len();
        assert_eq!(self.stop().blocked(), NOTHING);
        let stops = self.project.logged_stops();
        assert_eq!(stops.len(), earlier_stops + 1, "the stop is not logged");
        let stop = &stops[earlier_stops];
        let files = stop["files"].as_array().unwrap();
        for file in reviewed {
            assert!(files.contains(&json!(file)), "{file} is not in {stop}");
        }
    }
}
