//! Choosing among the commands that a project has for one tool.
//!
//! The everyday task decides what is selected, and the strictest what fails. Given `pytest -m "not
//! live"` in a `test` task and a plain `pytest` in the CI, the first runs, and the second is named
//! as not covered.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::command::{Detected, Priority};
use super::programs::program_name;
use super::statements::values;
use crate::base::{limits, path};
use crate::checks::builtin::Role;
use crate::checks::tasks::Uncovered;

/// Returns the commands that run, and adds those that check something else to `uncovered`.
pub fn among(mut found: Vec<Detected>, uncovered: &mut Vec<Uncovered>) -> Vec<Detected> {
    // Of two similar everyday commands, the one with more earlier steps is the complete one. Any
    // other task's
    // steps may be for its other commands, so there the one with fewer will do.
    found.sort_by_key(|command| {
        let steps = command.earlier.len();
        let needed_steps = if command.priority == Priority::Everyday {
            steps
        } else {
            0
        };
        (
            command.priority,
            needs_other_toolchain(command),
            Reverse(needed_steps),
            steps,
        )
    });
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for command in found {
        groups.entry(group_key(&command)).or_default().push(command);
    }
    let mut chosen = Vec::new();
    for group in groups.into_values() {
        chosen.extend(within_group(group, uncovered));
    }
    chosen.sort_by_key(|command| command.priority);
    let mut kept = Vec::new();
    for (index, command) in chosen.iter().enumerate() {
        let better = &chosen[..index];
        let is_needless = chosen
            .iter()
            .any(|other| subsumes(other, command) || builds_instead(other, command))
            || better.iter().any(|other| formats_instead(other, command));
        if is_needless {
            log::debug!(
                "`{}` of {} does not run, since another tool does its work",
                command.text(),
                command.origin
            );
        } else if repeats_tools(command, &chosen)
            || better.iter().any(|other| tests_instead(other, command))
        {
            uncovered.push(passed_over(command));
        } else {
            kept.push(command.clone());
        }
    }
    kept
}

/// Returns a key that the commands share which are alternatives to each other.
fn group_key(command: &Detected) -> (String, String) {
    let name = match (command.tool, &values(&command.program)[..]) {
        (Some(tool), _) => format!("{} {}", tool.id, tool.commands.join(" ")),
        (None, [program, arguments @ ..]) => {
            let operands = arguments.iter().filter(|word| !word.starts_with('-'));
            format!("{} {:?}", program_name(program), Vec::from_iter(operands))
        }
        (None, []) => String::new(),
    };
    (command.folder().to_owned(), name)
}

/// `group` has the best command first.
fn within_group(group: Vec<Detected>, uncovered: &mut Vec<Uncovered>) -> Vec<Detected> {
    let is_in_ci = group.iter().any(|command| command.is_in_ci);
    let mut chosen: Vec<Detected> = Vec::new();
    for mut command in group {
        command.is_in_ci = is_in_ci;
        if runs_beside(&command, &chosen) {
            chosen.push(command);
            continue;
        }
        for other in chosen.iter_mut().filter(|other| includes(&command, other)) {
            take_strictness(&command, other);
        }
        let is_covered = !needs_other_toolchain(&command)
            && chosen.iter().any(|other| includes(other, &command));
        // Two tasks may lead to the same line.
        let runs_already = chosen
            .iter()
            .any(|other| other.origin == command.origin && other.text() == command.text());
        if command.priority < Priority::Hook && !is_covered && !runs_already {
            uncovered.push(passed_over(&command));
        }
    }
    chosen
}

fn runs_beside(command: &Detected, chosen: &[Detected]) -> bool {
    let Some(best) = chosen.first() else {
        let is_needed_anyway =
            command.priority == Priority::Everyday || command.roles == [Role::Format];
        return is_needed_anyway || !needs_other_toolchain(command);
    };
    if needs_other_toolchain(command) || chosen.iter().any(|other| selects_alike(other, command)) {
        return false;
    }
    // A CI's matrix may have any number of variants.
    if command.priority != Priority::Everyday && chosen.len() >= limits::COMMANDS_OF_A_TOOL {
        return false;
    }
    // Another tsconfig or another set of features is further code to check, and no other selection.
    let checks_further_code = !command.runs_tests()
        && command.priority < Priority::Hook
        && chosen
            .iter()
            .all(|other| other.selecting_options() != command.selecting_options());
    command.priority == best.priority || checks_further_code
}

fn selects_alike(one: &Detected, other: &Detected) -> bool {
    // One task that runs a command twice does so with other variables or options.
    if one.origin == other.origin
        && !one.is_in_ci
        && one.text() != other.text()
        && one.launcher != other.launcher
    {
        return false;
    }
    one.selecting_options() == other.selecting_options()
        && one.selected_paths() == other.selected_paths()
        && one.files == other.files
        && (one.tool.is_some() || one.priority != other.priority || one.program == other.program)
}

fn needs_other_toolchain(command: &Detected) -> bool {
    command.has_arguments("--target")
        || command.program.iter().any(|word| word.raw.starts_with('+'))
}

/// Whether `wider` checks all the files or tests that `other` does.
fn includes(wider: &Detected, other: &Detected) -> bool {
    let (paths, other_paths) = (wider.selected_paths(), other.selected_paths());
    let is_inside = |inner: &&str| {
        paths
            .iter()
            .any(|outer| path::is_within(inner, outer.trim_end_matches('/')))
    };
    let has_paths =
        paths.is_empty() || !other_paths.is_empty() && other_paths.iter().all(is_inside);
    let has_files = wider
        .files
        .as_ref()
        .is_none_or(|filter| filter.goes_only_by_kind());
    has_paths
        && has_files
        && (!wider.runs_tests() || wider.selecting_options() == other.selecting_options())
}

fn take_strictness(from: &Detected, command: &mut Detected) {
    if let (Some(phrase), None) = (from.strict_arguments(), command.strict_arguments()) {
        command.add_arguments(phrase);
    }
}

fn passed_over(command: &Detected) -> Uncovered {
    let reason = match needs_other_toolchain(command) {
        true => "is for another toolchain or target",
        false => "differs from the everyday task, which runs in its place",
    };
    Uncovered::new(&command.origin, &command.text(), reason)
}

/// Whether a task such as `ci`, which has to run whole, names only tools that run by themselves as
/// well.
fn repeats_tools(command: &Detected, chosen: &[Detected]) -> bool {
    let runs_by_itself = |id: &&str| {
        let does_its_work = |other: &Detected| {
            other.id == *id
                || other.named_tools.contains(id) && other.priority == Priority::Everyday
                || other
                    .tool
                    .is_some_and(|tool| tool.subsumes.iter().any(|own| own == id))
        };
        chosen
            .iter()
            .any(|other| other.folder() == command.folder() && does_its_work(other))
    };
    command.priority != Priority::Everyday
        && !command.named_tools.is_empty()
        && command.named_tools.iter().all(runs_by_itself)
}

/// `tsc --build` at a workspace's root also compiles the packages, whose own build scripts add
/// nothing.
fn builds_instead(one: &Detected, other: &Detected) -> bool {
    other.priority == Priority::FixOrBuild
        && one.id == other.id
        && one.folder() != other.folder()
        && path::is_within(other.folder(), one.folder())
        && (one.has_arguments("-b") || one.has_arguments("--build"))
}

/// A plain build finds nothing that a linter or the tests do not, if those select no less.
fn subsumes(one: &Detected, other: &Detected) -> bool {
    let options = one.selecting_options();
    one.tool
        .is_some_and(|tool| tool.subsumes.contains(&other.id))
        && one.folder() == other.folder()
        && one.selected_paths().is_empty()
        && !options
            .iter()
            .any(|option| matches!(*option, "-p" | "--package"))
        && other
            .selecting_options()
            .iter()
            .all(|option| options.contains(option))
}

/// One formatter judges a file. One that the project only runs to fix gives way to an earlier one.
fn formats_instead(one: &Detected, other: &Detected) -> bool {
    other.priority == Priority::FixOrBuild
        && other.roles == [Role::Format]
        && one.roles.contains(&Role::Format)
        && group_key(one) != group_key(other)
        && (one.ecosystem, one.folder()) == (other.ecosystem, other.folder())
}

/// A task such as `test:legacy` does not run beside the everyday tests of its folder.
fn tests_instead(one: &Detected, other: &Detected) -> bool {
    other.priority == Priority::Secondary
        && one.priority < other.priority
        && one.runs_tests()
        && other.runs_tests()
        && one.folder() == other.folder()
        && (other.tool.is_none() || one.ecosystem == other.ecosystem)
}
