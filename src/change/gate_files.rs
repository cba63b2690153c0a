//! The files that configure the gate. A change to one is seen even where git ignores it or the
//! config excludes it.

use std::path::Path;

use crate::base::content::Content;
use crate::base::disk;
use crate::clients;

/// The names of the project's config, in the order in which they are looked for.
pub const CONFIG_NAMES: [&str; 2] = [".stopgate.yml", ".stopgate.yaml"];

/// The files of the tools that manage git's hooks.
pub const HOOK_MANAGERS: [&str; 3] = [
    ".pre-commit-config.yaml",
    ".husky/pre-commit",
    "lefthook.yml",
];

/// The config as it stood at some moment.
pub struct ConfigFile {
    pub name: &'static str,
    pub content: Content,
}

impl ConfigFile {
    /// The first of [`CONFIG_NAMES`] that `read` finds.
    pub fn find(read: impl Fn(&str) -> Content) -> Self {
        for name in CONFIG_NAMES {
            let content = read(name);
            if content != Content::Absent {
                return Self { name, content };
            }
        }
        Self {
            name: CONFIG_NAMES[0],
            content: Content::Absent,
        }
    }

    pub fn on_disk(root: &Path) -> Self {
        Self::find(|name| disk::read_through_link(&root.join(name)))
    }
}

/// Whether a file can hold the gate's hooks.
pub fn holds_hooks(path: &str) -> bool {
    let setups = clients::ALL.iter().map(|client| client.setup());
    let mut names = setups
        .flat_map(|setup| [setup.local, setup.shared])
        .chain(HOOK_MANAGERS);
    names.any(|name| Path::new(path).ends_with(name))
}

pub fn is_gate_file(path: &str) -> bool {
    CONFIG_NAMES.contains(&path) || holds_hooks(path)
}
