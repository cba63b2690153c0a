//! Where the project's own programs and packages are installed, for a command that runs in one
//! folder.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use serde_json::Value;

use super::builtin::Ecosystem;
use super::detect::Detected;
use crate::base::ascii::re;
use crate::base::threads::lock;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, limits};
use crate::exec::{self, Streams, TimeLimit};
use crate::tree::ignored::{NODE_MODULES, site_packages};
use crate::{git, isolate};

/// The managers that keep an environment outside the project: the file that shows that one is in
/// use, and the command that names the place.
const MANAGERS: [(&str, &[&str]); 2] = [
    ("poetry.lock", &["poetry", "env", "info", "--path"]),
    ("Pipfile", &["pipenv", "--venv"]),
];

/// What a manager answered for each folder, since asking takes most of a second.
static MANAGED: Mutex<BTreeMap<PathBuf, Option<PathBuf>>> = Mutex::new(BTreeMap::new());

pub struct Environment {
    root: PathBuf,
    /// The folder in which the command runs.
    place: PathBuf,
    /// The main checkout, if the project is a linked worktree.
    main: Option<PathBuf>,
    python: Option<PathBuf>,
    /// The folders that come first on the PATH.
    programs: Vec<PathBuf>,
}

impl Environment {
    /// Poetry and Pipenv are only asked for a check that `is_approved`.
    pub fn of(root: &Path, folder: &str, is_approved: bool) -> Self {
        let main = git::main_checkout(root).filter(|main| main != root);
        let mut folders = Vec::new();
        for top in [root].into_iter().chain(main.as_deref()) {
            let place = top.join(folder);
            folders.extend(
                place
                    .ancestors()
                    .take_while(|above| above.starts_with(top))
                    .map(Path::to_owned),
            );
        }
        let python = folders.iter().find_map(|folder| python_inside(folder));
        let python = python.or_else(|| {
            folders
                .iter()
                .find_map(|folder| python_outside(folder, is_approved))
        });
        let mut programs =
            Vec::from_iter(folders.iter().flat_map(|folder| {
                ["node_modules/.bin", "vendor/bin"].map(|own| folder.join(own))
            }));
        programs.extend(
            python
                .iter()
                .map(|own| own.join(if cfg!(windows) { "Scripts" } else { "bin" })),
        );
        programs.extend(
            folders
                .iter()
                .filter(|folder| folder.join("go.mod").exists())
                .map(|folder| folder.join("bin")),
        );
        programs.retain(|folder| folder.is_dir());
        Self {
            root: root.to_owned(),
            place: root.join(folder),
            main,
            python,
            programs,
        }
    }

    pub fn has_python(&self) -> bool {
        self.python.is_some()
    }

    fn search_path(&self) -> OsString {
        let others = env::var_os("PATH").unwrap_or_default();
        let folders = self
            .programs
            .iter()
            .cloned()
            .chain(env::split_paths(&others));
        env::join_paths(folders).unwrap_or(others)
    }

    pub fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, Some(self.search_path()), &self.place).ok()
    }

    /// Has `command` start the project's own programs.
    pub fn enter(&self, command: &mut Command) {
        command.env("PATH", self.search_path());
        let Some(python) = &self.python else { return };
        command.env(
            if python.join("conda-meta").exists() {
                "CONDA_PREFIX"
            } else {
                "VIRTUAL_ENV"
            },
            python,
        );
        // The main checkout's environment would import the main checkout's sources.
        if let Some(main) = self
            .main
            .as_ref()
            .filter(|_| !python.starts_with(&self.root))
        {
            command.env("UV_PROJECT_ENVIRONMENT", python);
            let sources = isolate::editable_sources(python).into_iter();
            let own =
                sources.filter_map(|folder| Some(self.root.join(folder.strip_prefix(main).ok()?)));
            let given = env::var_os("PYTHONPATH");
            let folders = own.chain(given.iter().flat_map(env::split_paths));
            command.envs(env::join_paths(folders).map(|joined| ("PYTHONPATH", joined)));
        }
    }

    /// The command without the wrappers and the options that it can do without, and that are not
    /// installed.
    pub fn adapt(&self, command: &Detected) -> Detected {
        let mut adapted = command.clone();
        if command
            .first_program()
            .is_some_and(|name| self.find(name).is_none())
        {
            adapted.drop_optional_wrapper();
            if let Some(name) = command.stand_in().filter(|name| self.find(name).is_some()) {
                adapted.set_program(name);
            }
        }
        let packages = self
            .python
            .iter()
            .flat_map(|python| site_packages(python))
            .collect::<Vec<_>>();
        for (name, options) in command.tool.iter().flat_map(|tool| &tool.plugins) {
            if !packages.is_empty() && !packages.iter().any(|folder| folder.join(name).exists()) {
                adapted.drop_options(options);
            }
        }
        adapted
    }

    pub fn lacks_program_of(&self, command: &Detected) -> bool {
        self.missing_program(&self.adapt(command)).is_some()
    }

    /// The name of the first program that the command needs and that is not installed.
    fn missing_program<'c>(&self, command: &'c Detected) -> Option<&'c str> {
        let changes_path = command
            .shell
            .settings
            .iter()
            .any(|line| line.contains("PATH="));
        let name = command
            .needed_program()
            .filter(|_| !changes_path && command.earlier.is_empty())?;
        // A wrapper such as `poetry run` may find what the PATH lacks.
        let can_find_it = command
            .first_program()
            .is_some_and(|first| first != name && first != "npx" && self.find(first).is_some());
        if can_find_it && command.tool.is_some() {
            return None;
        }
        self.find(name).is_none().then_some(name)
    }

    /// The folder, from the root, in which the project has the command's program.
    pub fn own_programs(&self, command: &Detected) -> Option<String> {
        let name = command.needed_program()?;
        let program = self
            .find(name)
            .filter(|program| program.starts_with(&self.root) && !name.contains('/'))?;
        Some(disk::relative(program.parent()?, &self.root))
    }

    /// Fails if the command could not see the project's packages.
    pub fn check_fits(&self, command: &Detected) -> Answer<()> {
        let remedy = command.ecosystem.remedy();
        // A program that is given by its path may be in one version of the project and not in the
        // other.
        if let Some(name) = self
            .missing_program(command)
            .filter(|name| !name.contains('/'))
        {
            return Err(Unknown::because(format!(
                "needs `{name}`, which is not installed; {remedy}"
            )));
        }
        if let Some(name) = self
            .missing_package()
            .filter(|_| command.ecosystem == Ecosystem::Node && command.reads_packages)
        {
            return Err(Unknown::because(format!(
                "needs the package `{name}`, which is not installed; {remedy}"
            )));
        }
        let needs_own =
            command.tool.is_some_and(|tool| tool.needs_own_install) && !command.has_wrapper();
        let program = command
            .needed_program()
            .filter(|name| needs_own && !name.contains('/'));
        match (program, &self.python) {
            (Some(name), Some(python))
                if self
                    .find(name)
                    .is_some_and(|found| !found.starts_with(python)) =>
            {
                Err(Unknown::because(format!(
                    "finds `{name}` only on the PATH, where it cannot see the project's packages; {remedy}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The nearest npm package, with the names of its dependencies and what it asks of each.
    fn package(&self) -> Option<(&Path, Vec<(String, Value)>)> {
        let mut folders = self
            .place
            .ancestors()
            .take_while(|above| above.starts_with(&self.root));
        let folder = folders.find(|folder| folder.join("package.json").exists())?;
        let manifest: Value =
            serde_json::from_str(&disk::read(&folder.join("package.json")).text()?).ok()?;
        let lists =
            ["dependencies", "devDependencies"].map(|key| manifest[key].as_object().cloned());
        Some((folder, lists.into_iter().flatten().flatten().collect()))
    }

    /// A dependency that cannot be found, of an npm package that has no `node_modules` of its own.
    pub fn missing_package(&self) -> Option<String> {
        let (folder, dependencies) = self.package()?;
        let is_installed = |name: &str| {
            folder.ancestors().any(|above| {
                above.join(NODE_MODULES).join(name).exists() || above.join(".pnp.cjs").exists()
            })
        };
        if folder.join(NODE_MODULES).exists() || self.borrowed_modules().is_some() {
            return None;
        }
        dependencies
            .into_iter()
            .map(|(name, _)| name)
            .find(|name| !is_installed(name))
    }

    /// For a worktree with no packages of its own: where its `node_modules` would be, from the
    /// root, and the main checkout's. A workspace's packages cannot be borrowed, since they link to
    /// its sources.
    pub fn borrowed_modules(&self) -> Option<(String, PathBuf)> {
        let main = self.main.as_ref()?;
        let (folder, dependencies) = self.package()?;
        let place = disk::relative(&folder.join(NODE_MODULES), &self.root);
        let theirs = main.join(&place);
        let is_source = |name: &String| {
            let real = disk::real(&theirs.join(name));
            !real.exists()
                || real.starts_with(main) && !real.iter().any(|part| part == NODE_MODULES)
        };
        let can_borrow = theirs.is_dir() && !dependencies.iter().any(|(name, _)| is_source(name));
        (can_borrow && !self.root.join(&place).exists()).then_some((place, theirs))
    }
}

/// A virtual environment or a conda one in `folder`, under any name.
fn python_inside(folder: &Path) -> Option<PathBuf> {
    let is_environment =
        |place: &PathBuf| place.join("pyvenv.cfg").exists() || place.join("conda-meta").exists();
    let usual = [".venv", "venv", ".pixi/envs/default"].map(|name| folder.join(name));
    usual.into_iter().find(is_environment).or_else(|| {
        let entries = folder.read_dir().ok()?.flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
        folders
            .map(|entry| entry.path())
            .filter(is_environment)
            .min()
    })
}

fn python_outside(folder: &Path, may_ask: bool) -> Option<PathBuf> {
    let manager = MANAGERS
        .iter()
        .find(|(file, _)| may_ask && folder.join(file).exists());
    let Some((_, words)) = manager else {
        return conda_environment(folder);
    };
    let ask = || {
        let mut command = Command::new(which::which(words[0]).ok()?);
        command.args(&words[1..]).current_dir(folder);
        let output = exec::run(
            command,
            Streams::default(),
            TimeLimit::from_now(limits::QUESTION_TIME),
        )
        .ok()?;
        Some(PathBuf::from(output.stdout.trim()))
            .filter(|place| output.has_succeeded() && place.is_dir())
    };
    lock(&MANAGED)
        .entry(folder.to_owned())
        .or_insert_with(ask)
        .clone()
}

/// conda lists every environment that it has made, and the project's file names one.
fn conda_environment(folder: &Path) -> Option<PathBuf> {
    let text = |file: &Path| disk::read(file).text().map(|text| text.into_owned());
    let definition =
        text(&folder.join("environment.yml")).or_else(|| text(&folder.join("environment.yaml")))?;
    let name = re!(r#"(?m)^name: *["']?([\w.-]+)"#).first(&definition)?;
    let listing = text(&env::home_dir()?.join(".conda/environments.txt"))?;
    listing
        .lines()
        .map(PathBuf::from)
        .find(|place| place.ends_with(name) && place.is_dir())
}
