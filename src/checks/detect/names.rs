//! What the name of a task, or the title of a CI step, says that it is for.

use crate::base::text::name_parts;
use crate::checks::builtin::{self, Role};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Check(Option<Role>),
    /// A check that is not run after every edit, such as `test:e2e`.
    Occasional,
    Fix,
    Build,
    /// The task watches, serves, deploys, publishes, installs or cleans up.
    Never,
    Unknown,
}

const NEVER: [&str; 18] = [
    "watch",
    "dev",
    "serve",
    "start",
    "preview",
    "debug",
    "open",
    "deploy",
    "publish",
    "release",
    "upload",
    "bump",
    "update",
    "upgrade",
    "install",
    "bootstrap",
    "clean",
    "storybook",
];
const OCCASIONAL: [&str; 18] = [
    "e2e",
    "integration",
    "acceptance",
    "smoke",
    "live",
    "slow",
    "stress",
    "browser",
    "visual",
    "bench",
    "benchmark",
    "benchmarks",
    "perf",
    "fuzz",
    "mutation",
    "docker",
    "cov",
    "coverage",
];
const BUILDS: [&str; 12] = [
    "build",
    "compile",
    "bundle",
    "gen",
    "generate",
    "codegen",
    "typegen",
    "sync",
    "prepare",
    "setup",
    "migrate",
    "collectstatic",
];
/// These tasks gather other checks.
const UMBRELLAS: [&str; 7] = [
    "check",
    "checks",
    "ci",
    "verify",
    "validate",
    "qa",
    "precommit",
];

/// The role that one word of a name stands for.
pub fn role_of(word: &str) -> Option<Role> {
    Some(match word {
        "test" | "tests" | "spec" | "unit" | "unittest" | "doctest" | "nextest" => Role::Test,
        "lint" | "linter" | "linting" | "style" | "clippy" | "vet" => Role::Lint,
        "type" | "types" | "typing" | "typecheck" | "typescript" => Role::Types,
        "format" | "formatting" | "fmt" => Role::Format,
        // A build tool's name does not say which of its goals is meant.
        _ => {
            builtin::ALL
                .iter()
                .find(|tool| tool.id == word && !tool.takes_goals())?
                .roles[0]
        }
    })
}

pub fn purpose_of(name: &str) -> Purpose {
    let parts = Vec::from_iter(name_parts(name));
    let has = |words: &[&str]| parts.iter().any(|part| words.contains(&part.as_str()));
    let role = parts.iter().find_map(|part| role_of(part));
    let is_umbrella = has(&UMBRELLAS);
    if has(&NEVER) {
        Purpose::Never
    } else if has(&["fix", "write"])
        || role == Some(Role::Format) && !is_umbrella && !has(&["lint"])
    {
        Purpose::Fix
    } else if has(&OCCASIONAL) || name.to_lowercase().contains("e2e") {
        Purpose::Occasional
    } else if has(&BUILDS)
        && (role != Some(Role::Test) || BUILDS.contains(&parts[0].as_str()))
        && !is_umbrella
    {
        Purpose::Build
    } else if role.is_some() || is_umbrella {
        Purpose::Check(role)
    } else {
        Purpose::Unknown
    }
}

/// Whether a name says no more than what kind of check it is, as `test` and `format:check` do.
pub fn is_everyday(name: &str) -> bool {
    let parts = Vec::from_iter(name_parts(name));
    let roles = parts.iter().filter(|part| role_of(part).is_some()).count();
    let checks = parts.iter().filter(|part| *part == "check").count();
    roles == 1 && roles + checks == parts.len()
}

pub fn is_umbrella(name: &str) -> bool {
    name_parts(name).all(|part| UMBRELLAS.contains(&part.as_str()))
}

/// Whether a name has a word for a check in it, whatever else it says.
pub fn mentions_check(name: &str) -> bool {
    name_parts(name).any(|part| role_of(&part).is_some() || UMBRELLAS.contains(&part.as_str()))
        || name.contains("e2e")
}

/// A measure of coverage is the same tests once more, so it counts where another task calls it.
pub fn is_about_coverage(name: &str) -> bool {
    name_parts(name).any(|part| part == "cov" || part == "coverage")
}
