//! Removing secrets from prompts and calls before they are stored.

use crate::base::show::shorten;
use crate::base::{disk, limits, secrets};
use crate::change::gate_files::is_gate_file;
use crate::change::snapshot::CallSite;
use crate::project::places::Places;
use crate::turn::{Action, Operation};

pub fn shortened_and_redacted(text: &str) -> String {
    secrets::redact_output(&shorten(text, limits::KEPT_MESSAGE_CHARS))
}

/// The text of a file that is not reviewed is never kept, and a command may hold a password.
pub fn without_secrets(action: &Action, site: &CallSite) -> Action {
    let mut action = action.clone();
    match &mut action {
        Action::Shell { command, .. } => command.text = secrets::redact_output(&command.text),
        Action::Edit(edits) => {
            let places = Places::new(site.project);
            for edit in edits
                .iter_mut()
                .filter(|edit| !matches!(edit.operation, Operation::Delete))
            {
                let file = disk::locate(&site.cwd.join(&edit.path));
                let is_reviewed = places.of(&file).is_some_and(|place| {
                    place.ignores(&file) == Ok(false) || is_gate_file(&place.relative(&file))
                });
                if !is_reviewed {
                    edit.operation = Operation::Write(String::new());
                }
            }
        }
    }
    action
}
