//! What an agent's client says: hook payloads, and transcripts read into turns.

pub mod claude;
pub mod codex;
mod lines;
pub mod payload;
pub mod sessions;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::turn::Turn;

/// The turns of a transcript, newest first. Only as much of the file is read as is asked for.
pub fn turns(transcript: &Path) -> Result<impl Iterator<Item = Result<Turn>> + use<>> {
    let mut rows = lines::Rows::open(transcript).with_context(|| {
        format!(
            "cannot read the transcript {}; check the path and its permissions",
            transcript.display()
        )
    })?;
    let is_subagent = transcript
        .file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with("agent-"));
    let (path, is_codex) = (transcript.to_owned(), codex::is_rollout(&rows.opening));
    Ok(std::iter::from_fn(move || {
        let turn = if is_codex {
            codex::previous_turn(&mut rows)
        } else {
            claude::previous_turn(&mut rows, is_subagent)
        };
        turn.with_context(|| format!("cannot read the transcript {}", path.display()))
            .transpose()
    }))
}

pub fn last_turn(transcript: &Path) -> Result<Turn> {
    match turns(transcript)?.next() {
        Some(turn) => turn,
        None => bail!(
            "{} holds no prompt and no tool call; give a transcript of Claude Code or Codex, as JSON Lines or one JSON array",
            transcript.display()
        ),
    }
}

impl Turn {
    /// The start of its prompt, safe to show and to store.
    pub fn title(&self) -> String {
        crate::base::show::excerpt(self.prompt.trim().lines().next().unwrap_or_default())
    }

    /// The reasons of stopgate's own blocks.
    pub fn own_feedback(&self) -> impl Iterator<Item = &str> {
        self.feedback
            .iter()
            .map(String::as_str)
            .filter(|reason| reason.contains("BLOCK: ") && reason.contains("rework "))
    }

    /// Takes in the calls of the subagents that finished in this turn, except those that were
    /// reviewed at a stop of their own.
    pub fn adopt_subagents(
        &mut self,
        transcript: &Path,
        was_reviewed: impl Fn(&str, &Turn) -> bool,
    ) {
        let mut next = 0;
        while let Some(id) = self.subagents.get(next).cloned() {
            next += 1;
            let turn =
                claude::subagent_transcript(transcript, &id).and_then(|file| last_turn(&file).ok());
            let Some(mut turn) = turn.filter(|turn| !was_reviewed(&id, turn)) else {
                continue;
            };
            turn.subagents
                .retain(|inner| !self.subagents.contains(inner));
            self.subagents.append(&mut turn.subagents);
            self.calls.append(&mut turn.calls);
            if self.calls.iter().all(|call| call.time.is_some()) {
                self.calls.sort_by_key(|call| call.time);
            }
            self.started = self.started.into_iter().chain(turn.started).min();
        }
    }
}

/// Where a client keeps its files: the folder that `variable` names, or else `name` in the home folder.
fn client_folder(variable: &str, name: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).filter(|it| !it.is_empty());
    named
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(name)))
}

fn millis(timestamp: &str) -> Option<i64> {
    timestamp
        .parse::<jiff::Timestamp>()
        .ok()
        .map(jiff::Timestamp::as_millisecond)
}

/// `text` with U+FFFD for each half of a surrogate pair that has lost its other half. JavaScript
/// writes those when it cuts a string short, and they are not valid JSON to a strict reader.
fn without_lone_surrogates(text: &str) -> String {
    let mut mended = text.to_owned();
    let escapes =
        crate::base::ascii::re!(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|\\ud[89a-f][0-9a-f]{2}");
    for (at, escape) in escapes.all(text).filter(|(_, escape)| escape.len() == 6) {
        mended.replace_range(at..at + escape.len(), "\\ufffd");
    }
    mended
}

/// Reads JSON that JavaScript wrote.
fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|error| {
        if text.contains("\\ud") {
            serde_json::from_str(&without_lone_surrogates(text))
        } else {
            Err(error)
        }
    })
}
