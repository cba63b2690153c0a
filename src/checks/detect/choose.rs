//! Choosing among the commands that a project has for one tool.
//!
//! The everyday task decides what is selected, and the strictest what fails. Given `pytest -m "not live"`
//! in a `test` task and a plain `pytest` in the CI, the first runs, and the second is named as not covered.

use std::collections::BTreeMap;

use super::command::{Detected, Standing};
use super::programs::program_name;
use super::walk::BUILDS;
use crate::base::path;
use crate::checks::builtin::Role;
use crate::checks::tasks::Uncovered;

/// Returns the commands that run, and adds those that check something else to `uncovered`.
pub fn among(mut found: Vec<Detected>, uncovered: &mut Vec<Uncovered>) -> Vec<Detected> {
    // Of two that are alike, the one with more earlier steps lacks nothing.
    found.sort_by_key(|command| {
        (
            command.standing,
            needs_other_toolchain(command),
            std::cmp::Reverse(command.earlier.len()),
        )
    });
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for command in found {
        groups
            .entry((command.folder().to_owned(), kind_of(&command)))
            .or_default()
            .push(command);
    }
    let mut chosen = Vec::new();
    for group in groups.into_values() {
        chosen.extend(within_group(group, uncovered));
    }
    chosen.sort_by_key(|command| command.standing);
    let mut kept: Vec<Detected> = Vec::new();
    for (index, command) in chosen.iter().enumerate() {
        if is_repeated(command, &chosen)
            || chosen
                .iter()
                .any(|other| subsumes(other, command) || builds_instead(other, command))
            || chosen[..index]
                .iter()
                .any(|other| formats_instead(other, command))
        {
            log::debug!(
                "`{}` of {} does not run, since another tool does its work",
                command.text(),
                command.origin
            );
        } else if chosen[..index]
            .iter()
            .any(|other| tests_instead(other, command))
        {
            uncovered.push(passed_over(command));
        } else {
            kept.push(command.clone());
        }
    }
    let is_step = |entry: &Uncovered| {
        kept.iter()
            .flat_map(|command| &command.earlier)
            .any(|step| step.text == entry.subject)
    };
    uncovered.retain(|entry| entry.reason != BUILDS || !is_step(entry));
    kept
}

/// The same for the commands that are alternatives to each other.
fn kind_of(command: &Detected) -> String {
    if let Some(tool) = command.tool {
        return tool.commands.join(" ");
    }
    let mut words = command.program.iter().map(|word| word.value.as_str());
    let program = program_name(words.next().unwrap_or_default());
    format!(
        "{program} {}",
        words
            .find(|word| !word.starts_with('-'))
            .unwrap_or_default()
    )
}

fn within_group(group: Vec<Detected>, uncovered: &mut Vec<Uncovered>) -> Vec<Detected> {
    let best = group[0].standing;
    let is_in_ci = group.iter().any(|command| command.is_in_ci);
    let mut chosen: Vec<Detected> = Vec::new();
    for mut command in group {
        command.is_in_ci = is_in_ci;
        let is_own_selection = |other: &Detected| {
            other.selecting_options() == command.selecting_options()
                && other.selected_paths() == command.selected_paths()
                && other.files == command.files
        };
        // Another tsconfig or another set of features is further code to check, and no other selection.
        let has_other_options = !command.runs_tests()
            && !needs_other_toolchain(&command)
            && command.standing < Standing::Hook
            && chosen
                .iter()
                .all(|other| other.selecting_options() != command.selecting_options());
        if !chosen.iter().any(is_own_selection)
            && (chosen.is_empty()
                || command.standing == best && !needs_other_toolchain(&command)
                || has_other_options)
        {
            chosen.push(command);
            continue;
        }
        for other in chosen.iter_mut().filter(|other| includes(&command, other)) {
            take_strictness(&command, other);
        }
        if command.standing < Standing::Hook
            && (needs_other_toolchain(&command)
                || !chosen.iter().any(|other| includes(other, &command)))
        {
            uncovered.push(passed_over(&command));
        }
    }
    chosen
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
    has_paths && (!wider.runs_tests() || wider.selecting_options() == other.selecting_options())
}

fn take_strictness(from: &Detected, command: &mut Detected) {
    let phrases = from.tool.iter().flat_map(|tool| &tool.strict);
    if let Some(phrase) = phrases
        .into_iter()
        .find(|phrase| from.has_arguments(phrase))
        .filter(|_| !command.is_strict())
    {
        command.add_arguments(phrase);
    }
}

fn passed_over(command: &Detected) -> Uncovered {
    Uncovered {
        origin: command.origin.clone(),
        subject: command.text(),
        reason: "differs from the everyday task, which runs in its place".to_owned(),
        is_fault: false,
    }
}

/// Whether a command that runs whole only runs tools that have a command of their own, which says more.
fn is_repeated(command: &Detected, chosen: &[Detected]) -> bool {
    let runs_by_itself = |id: &&str| {
        let mut others = chosen
            .iter()
            .filter(|other| other.folder() == command.folder());
        // A plain build is no check of its own where another tool compiles.
        others.any(|other| {
            other.id == *id
                || other
                    .tool
                    .is_some_and(|tool| tool.subsumes.iter().any(|own| own == id))
        })
    };
    let is_everyday_test = command.standing == Standing::Everyday && command.runs_tests();
    !command.named_tools.is_empty()
        && !is_everyday_test
        && command.named_tools.iter().all(runs_by_itself)
}

/// `tsc --build` at a workspace's root also compiles the packages, whose own build scripts add nothing.
fn builds_instead(one: &Detected, other: &Detected) -> bool {
    other.standing == Standing::Incidental
        && one.id == other.id
        && one.folder() != other.folder()
        && path::is_within(other.folder(), one.folder())
        && (one.has_arguments("-b") || one.has_arguments("--build"))
}

fn subsumes(one: &Detected, other: &Detected) -> bool {
    one.tool
        .is_some_and(|tool| tool.subsumes.contains(&other.id))
        && one.folder() == other.folder()
        && one.selected_paths().is_empty()
        && other
            .selecting_options()
            .iter()
            .all(|option| one.selecting_options().contains(option))
}

/// One formatter judges a file. One that the project only runs to fix gives way to an earlier one.
fn formats_instead(one: &Detected, other: &Detected) -> bool {
    other.standing == Standing::Incidental
        && other.roles == [Role::Format]
        && one.roles.contains(&Role::Format)
        && one.tool.map(|tool| &tool.commands) != other.tool.map(|tool| &tool.commands)
        && (one.ecosystem, one.folder()) == (other.ecosystem, other.folder())
}

/// A task such as `test:legacy` does not run beside the everyday tests of its folder.
fn tests_instead(one: &Detected, other: &Detected) -> bool {
    other.standing == Standing::Secondary
        && one.standing < other.standing
        && one.runs_tests()
        && other.runs_tests()
        && one.folder() == other.folder()
        && (other.tool.is_none() || one.ecosystem == other.ecosystem)
}
