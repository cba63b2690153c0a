//! How much of a detected check runs. `docs/tasks.md` has the table.
//!
//! A part of a check finds a failure sooner. It proves a pass only where its unit is exact: a
//! formatter by file, or packages by their build tool's own graph.

use std::time::Duration;

use super::builtin::{Narrow, Role};
use super::detect::Detected;
use super::job::FollowUp;
use super::python_tests;
use super::tasks::ProjectFiles;
use crate::base::{limits, path};
use crate::config::Scope;

/// The part of a command that runs first, and what follows it.
pub struct Part {
    pub files: Vec<String>,
    pub follow_up: FollowUp,
    /// A pass of this part proves that the whole passes.
    pub is_exact: bool,
}

/// `None` when the whole command runs at once. `time` is what that took the last time.
pub fn first_part(
    command: &Detected,
    causes: &[&str],
    files: &ProjectFiles,
    scope: Option<Scope>,
    time: Option<Duration>,
) -> Option<Part> {
    let narrow = narrowing_of(command)?;
    let is_quick = time.is_some_and(|time| time < limits::QUICK_CHECK);
    let is_slow =
        scope == Some(Scope::Related) || time.is_some_and(|time| time >= limits::SLOW_CHECK);
    let is_setting = |file: &&str| {
        command
            .tool
            .is_some_and(|tool| tool.may_be_configured_by(file))
    };
    // No import leads to a setting or to a file that is gone.
    let is_untraceable = causes
        .iter()
        .any(|file| is_setting(file) || !files.tree.has(file));
    // Go's graph does not reach into another module.
    let is_in_other_module = |file: &&str| {
        files.nearest(path::folder(file), &["go.mod"])
            != files.nearest(command.folder(), &["go.mod"])
    };
    let is_untraceable =
        is_untraceable || narrow == Narrow::GoPackages && causes.iter().any(is_in_other_module);
    if scope == Some(Scope::Whole) || is_quick && !is_slow || is_untraceable {
        return None;
    }
    let is_exact = match narrow {
        Narrow::Files => command.roles == [Role::Format] || command.tool.is_none(),
        Narrow::GoPackages | Narrow::CargoPackages => causes.iter().all(|file| command.reads(file)),
        Narrow::Imports | Narrow::PythonImporters => false,
    };
    let follow_up = match narrow {
        // A linter's whole run follows either way, so a part of it would only add to the wait.
        Narrow::Files if !is_exact && !is_slow => return None,
        Narrow::Files => FollowUp::OnFailure,
        _ if is_exact || is_slow => FollowUp::Never,
        _ => FollowUp::UnlessProven,
    };
    let files = related_files(narrow, command, causes, files)?;
    Some(Part {
        files,
        follow_up,
        is_exact,
    })
}

/// How the command can be narrowed within its own selection.
fn narrowing_of(command: &Detected) -> Option<Narrow> {
    if command.files.is_some() {
        return Some(Narrow::Files);
    }
    let narrow = command.tool?.narrow?;
    let has_operands = command
        .operands
        .as_ref()
        .map(|operands| !operands.is_empty());
    let fits = match narrow {
        Narrow::Files => has_operands.is_some(),
        Narrow::Imports => has_operands == Some(false),
        Narrow::PythonImporters => true,
        Narrow::GoPackages => {
            has_operands == Some(true)
                && command.has_arguments("./...")
                && command.selected_paths().is_empty()
        }
        Narrow::CargoPackages => {
            command.has_arguments("--workspace") || command.has_arguments("--all")
        }
    };
    fits.then_some(narrow)
}

fn related_files(
    narrow: Narrow,
    command: &Detected,
    causes: &[&str],
    files: &ProjectFiles,
) -> Option<Vec<String>> {
    let mut related: Vec<String> = match narrow {
        Narrow::PythonImporters => python_tests::related_to(causes, command.folder(), files),
        Narrow::GoPackages | Narrow::CargoPackages => causes
            .iter()
            .map(|file| path::folder(file).to_owned())
            .collect(),
        Narrow::Files | Narrow::Imports => causes.iter().map(|file| (*file).to_owned()).collect(),
    };
    related.sort();
    related.dedup();
    let fits_one_command = narrow == Narrow::Files || related.len() <= limits::RELATED_FILES;
    (fits_one_command && !related.is_empty()).then_some(related)
}
