//! What the tools of one language have in common.

use serde::Deserialize;

use crate::base::ascii::re;
use crate::base::path;
use crate::isolate::{ALL_CACHES, CARGO_CACHES, Cache, GO_CACHES};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ecosystem {
    Node,
    Python,
    Go,
    Rust,
    Jvm,
    Ruby,
    Php,
    Dotnet,
    C,
    Terraform,
    /// The command belongs to no language's packages, or to a language that is not known.
    #[default]
    Any,
}

impl Ecosystem {
    /// The files that make a folder a package. Only these ecosystems' packages are told apart.
    pub fn manifests(self) -> &'static [&'static str] {
        match self {
            Self::Node => &["package.json"],
            Self::Python => &["pyproject.toml", "setup.py", "setup.cfg"],
            Self::Go => &["go.mod"],
            Self::Rust => &["Cargo.toml"],
            _ => &[],
        }
    }

    pub fn of_manifest(file: &str) -> Option<Self> {
        let has_it = |own: &Self| own.manifests().contains(&path::name(file));
        [Self::Node, Self::Python, Self::Go, Self::Rust]
            .into_iter()
            .find(has_it)
    }

    /// Whether a command that runs above a package leaves that package out, unless it is a member.
    pub fn has_closed_modules(self) -> bool {
        matches!(self, Self::Go | Self::Rust)
    }

    /// Whether a build file below another one is a part of that build, as a Maven module is.
    pub fn has_nested_builds(self) -> bool {
        matches!(self, Self::Jvm | Self::Dotnet | Self::C | Self::Terraform)
    }

    /// The build caches of this ecosystem's compilers and test runners.
    pub fn caches(self) -> &'static [Cache] {
        match self {
            Self::Go => GO_CACHES,
            Self::Rust => CARGO_CACHES,
            Self::Any => ALL_CACHES,
            _ => &[],
        }
    }

    /// What the user does about a program that is missing.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Node => "install the project's packages",
            Self::Python => "install it in the project's virtual environment",
            Self::Rust => "install it with rustup",
            Self::Ruby => "install Ruby and the project's gems",
            Self::Php => "install PHP and the project's Composer packages",
            _ => "put it on the PATH",
        }
    }

    /// If `output` says that a dependency is not on this machine, returns how the user gets it.
    pub fn how_to_fetch(self, output: &str) -> Option<&'static str> {
        let (complaint, remedy) = match self {
            Self::Go => (re!("GOPROXY=off"), "run `go mod download`"),
            Self::Rust => (
                re!(r"(?m)^[^{\n]*(?:--offline|offline mode)"),
                "run `cargo fetch`",
            ),
            Self::Jvm => (
                re!(r"(?:in|for) offline mode"),
                "run the build once by hand",
            ),
            Self::Ruby => (
                re!(r"Bundler::(?:GemNotFound|GitError)|(?:Run|with) `bundle install`"),
                "run `bundle install`",
            ),
            Self::Dotnet => (re!(r"error NU1301"), "run `dotnet restore`"),
            Self::Terraform => (
                re!(
                    r#"Module not installed|Missing required provider|no package for \S+ \S+ cached|tflint --init"#
                ),
                "run the tool's `init` in that folder",
            ),
            _ => return None,
        };
        complaint.is_match(output).then_some(remedy)
    }
}
