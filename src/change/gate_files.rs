//! The files that configure the gate. A change to one is seen even where git ignores it or the
//! config excludes it.

use std::path::Path;

use crate::clients::{self, setup::Storage};
use crate::shell::Decision;

/// The names of the project's config, in the order in which they are looked for.
pub const CONFIG_NAMES: [&str; 2] = [".stopgate.yml", ".stopgate.yaml"];

/// The files of the tools that manage git's hooks.
pub const HOOK_MANAGERS: [&str; 3] = [
    ".pre-commit-config.yaml",
    ".husky/pre-commit",
    "lefthook.yml",
];

/// What a change did to the gate, besides editing the files that are named here.
pub enum Tampering {
    /// The change edited a file that the config extends, or the user's own config.
    Config { name: String, line: usize },
    /// The agent ran a command that only the user should run.
    Decision(Decision),
}

/// Whether a file can hold the gate's hooks.
pub fn holds_hooks(path: &str) -> bool {
    let is_named = |name: &Path| Path::new(path).ends_with(name);
    for setup in clients::ALL.iter().map(|client| client.setup()) {
        let mut names = setup.overriding_files(setup.shared.as_ref());
        names.extend([setup.local.into(), setup.shared.into()]);
        if names.iter().any(|name| is_named(name)) {
            return true;
        }
    }
    HOOK_MANAGERS.iter().any(|name| is_named(name.as_ref()))
}

/// Whether a file is a plugin that `install` writes, so that all of it is the gate's.
pub fn is_plugin(path: &str) -> bool {
    let mut setups = clients::ALL.iter().map(|client| client.setup());
    setups.any(|setup| {
        matches!(setup.storage, Storage::Plugin(_)) && Path::new(path).ends_with(setup.shared)
    })
}

pub fn is_gate_file(path: &str) -> bool {
    CONFIG_NAMES.contains(&path) || holds_hooks(path)
}

impl Tampering {
    /// The file that it is reported in.
    pub fn path(&self) -> &str {
        match self {
            Self::Config { name, .. } => name,
            Self::Decision(_) => ".",
        }
    }
}
