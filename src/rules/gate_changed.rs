use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::ascii::{Ascii, re};
use crate::change::gate_files::{CONFIG_NAMES, Tampering, holds_hooks, is_plugin};
use crate::change::{FileChange, Status};
use crate::lang::Source;
use crate::shell::Decision;

pub static RULE: Rule = Rule {
    id: "gate-changed",
    summary: "The change affects stopgate itself, which the user should know.",
    blocks: "",
    warns: "stopgate's config was edited, including a file that it extends and the user's own \
        config. Its hooks were removed or switched off. The turn ran a command that grants or \
        revokes an approval, or ran `stopgate accept` or `pause`, which has no effect when the \
        agent runs it.",
    silent: "Only other settings in the same files changed.",
    example: Example {
        path: ".stopgate.yml",
        diff: " rules:\n-  debugger: warn\n+  debugger: off",
    },
    scope: Scope::Path,
    skips: &[],
    traits: &[Trait::WatchesGate],
    check: Check::Gate(check, tampering),
};

const CHANGED: &str = "stopgate's config was changed";
const FIX: &str = "keep it only if the user asked for it";

fn tampering(act: &Tampering) -> Hit {
    match act {
        Tampering::Config { line, .. } => Hit::warn(*line, CHANGED, FIX),
        Tampering::Decision(Decision::Approval) => Hit::warn(
            1,
            "the agent ran a command that grants or revokes your approval",
            FIX,
        ),
        Tampering::Decision(Decision::DirectRun) => Hit::warn(
            1,
            "the agent tried to let a check run without isolation, which did not count",
            "leave that decision to the user",
        ),
        Tampering::Decision(Decision::Pause) => Hit::warn(
            1,
            "the agent tried to pause the gate, which did not count",
            "leave that decision to the user",
        ),
        Tampering::Decision(Decision::Acceptance) => Hit::warn(
            1,
            "the agent tried to accept findings, which did not count",
            "leave that decision to the user",
        ),
    }
}

fn check(file: &FileChange) -> Option<Hit> {
    let is_config =
        CONFIG_NAMES.contains(&file.path.as_str()) || CONFIG_NAMES.contains(&file.old_path());
    let message = match file.status {
        Status::Deleted if is_config => "stopgate's config was deleted",
        _ if is_config => CHANGED,
        _ => harm_to_hooks(file)?,
    };
    Some(Hit::warn(file.first_changed_line(), message, FIX))
}

fn harm_to_hooks(file: &FileChange) -> Option<&'static str> {
    if !holds_hooks(file.old_path()) {
        return None;
    }
    if is_plugin(file.old_path()) && file.old_text().is_some() {
        return Some(match file.status {
            Status::Modified => "stopgate's plugin was changed",
            _ => "stopgate's hooks were removed",
        });
    }
    let (old, new) = (
        file.old_text(),
        file.text().filter(|_| holds_hooks(&file.path)),
    );
    let hooks =
        re!(r#"stopgate(?:\.exe)?['"\\]* (?:hook|check)|id: stopgate|"stopgate@[\w-]+": *true"#);
    if matches_in(new, hooks) < matches_in(old, hooks) {
        return Some("stopgate's hooks were removed");
    }
    let switches = re!(
        r#""(?:disableAllHooks|hooksDisabled)": *true|STOPGATE_MODE|"hooksConfig":\s*\{[^}]*(?:"enabled": *false|stopgate)"#
    );
    (matches_in(new, switches) > matches_in(old, switches))
        .then_some("stopgate's hooks were switched off or weakened")
}

fn matches_in(source: Option<&Source>, pattern: &Ascii) -> usize {
    source.map_or(0, |source| pattern.all(&source.text).count())
}
