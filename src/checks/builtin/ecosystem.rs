//! What the tools of one language have in common.

use serde::Deserialize;

use crate::base::path;
use crate::isolate::{ALL_CACHES, CARGO_CACHES, Cache, GO_CACHES};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ecosystem {
    Node,
    Python,
    Go,
    Rust,
    /// The command belongs to no language's packages, or to a language that is not known.
    #[default]
    Any,
}

impl Ecosystem {
    pub const KNOWN: [Self; 4] = [Self::Node, Self::Python, Self::Go, Self::Rust];

    /// The files that make a folder a package.
    pub fn manifests(self) -> &'static [&'static str] {
        match self {
            Self::Node => &["package.json"],
            Self::Python => &["pyproject.toml", "setup.py", "setup.cfg"],
            Self::Go => &["go.mod"],
            Self::Rust => &["Cargo.toml"],
            Self::Any => &[],
        }
    }

    pub fn of_manifest(file: &str) -> Option<Self> {
        let has_it = |own: &Self| own.manifests().contains(&path::name(file));
        Self::KNOWN.into_iter().find(has_it)
    }

    /// Whether a command that runs above a package leaves that package out, unless it is a member.
    pub fn has_closed_modules(self) -> bool {
        matches!(self, Self::Go | Self::Rust)
    }

    /// What its compilers and test runners build, and would be slow to build again.
    pub fn caches(self) -> &'static [Cache] {
        match self {
            Self::Node | Self::Python => &[],
            Self::Go => GO_CACHES,
            Self::Rust => CARGO_CACHES,
            Self::Any => ALL_CACHES,
        }
    }

    /// What the user does about a program that is missing.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Node => "install the project's packages",
            Self::Python => "install it in the project's virtual environment",
            Self::Rust => "install it with rustup",
            Self::Go | Self::Any => "put it on the PATH",
        }
    }
}
