//! The journal: what the hooks heard of an agent's turns, as JSON Lines in its session's state. It
//! stands in for a transcript that lags, lacks ids or is not kept.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::client::{Candidate, Format};
use super::rows::Rows;
use crate::base::disk;
use crate::state::{self, Session, Store};
use crate::turn::{Backup, Call, Outcome, Turn};

const JOURNAL: &str = "journal";
/// The key of the main agent's journal. A subagent's journal is kept under its id.
const MAIN: &str = "main";

#[derive(Serialize, Deserialize)]
#[serde(tag = "journal", content = "of", rename_all = "kebab-case")]
pub enum Row {
    Prompt(Start),
    /// The reason of a block, which came back as a prompt.
    Feedback(String),
    Call(Call),
    End {
        call: String,
        outcome: Outcome,
    },
    /// The subagent with this id has finished.
    Subagent(String),
    Stop {
        last_message: String,
        /// Some hook's block led here, so a prompt since the last stop was only its reason.
        #[serde(default)]
        was_sent_back: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Start {
    pub id: String,
    pub text: String,
    pub session: String,
    pub cwd: PathBuf,
    /// In milliseconds since 1970.
    pub time: i64,
}

pub struct Journal<'a> {
    session: &'a Session,
    actor: &'a str,
}

impl<'a> Journal<'a> {
    pub fn of(session: &'a Session, subagent: Option<&'a str>) -> Self {
        Self {
            session,
            actor: subagent.unwrap_or(MAIN),
        }
    }

    pub fn path(&self) -> PathBuf {
        self.session.path(JOURNAL, self.actor)
    }

    pub fn add(&self, row: &Row) -> io::Result<()> {
        self.session.append(JOURNAL, self.actor, row)
    }

    pub fn remove(&self) {
        self.session.remove(JOURNAL, self.actor);
    }
}

pub(super) struct Journals;

impl Format for Journals {
    fn starts_like(&self, opening: &str) -> bool {
        opening.trim_start().starts_with("{\"journal\":")
    }

    fn previous_turn(&self, rows: &mut Rows) -> io::Result<Option<Turn>> {
        let mut newest_first = Vec::new();
        let (mut has_damaged_call, mut is_continuation) = (false, false);
        while !matches!(newest_first.last(), Some(Row::Prompt(_)))
            && let Some(raw) = rows.previous()?
        {
            match serde_json::from_str(&raw.text) {
                Ok(Row::Prompt(start)) if is_continuation => {
                    is_continuation = false;
                    newest_first.push(Row::Feedback(start.text))
                }
                Ok(row) => {
                    if let Row::Stop { was_sent_back, .. } = row {
                        is_continuation = was_sent_back;
                    }
                    newest_first.push(row);
                }
                Err(_) => has_damaged_call |= !raw.text.is_empty(),
            }
        }
        let is_empty = newest_first.is_empty();
        let turn = assemble(newest_first);
        Ok((!is_empty).then_some(Turn {
            has_damaged_call,
            ..turn
        }))
    }

    fn records_every_call(&self) -> bool {
        true
    }

    fn of_subagent(&self, parent: &Path, id: &str) -> Option<PathBuf> {
        let file = parent.with_extension(state::file_name(id));
        (disk::file_name(parent).starts_with(JOURNAL) && file.is_file()).then_some(file)
    }

    fn backups(&self, _: &Path) -> Vec<Backup> {
        Vec::new()
    }

    fn candidates(&self, _: &Path) -> Vec<Candidate> {
        let store = Store::from_environment();
        let files = store.map_or(Vec::new(), |store| store.in_every_session(JOURNAL, MAIN));
        files
            .into_iter()
            .map(|path| Candidate {
                path,
                started_there: false,
            })
            .collect()
    }
}

fn assemble(newest_first: Vec<Row>) -> Turn {
    let mut turn = Turn {
        is_recorded: true,
        lacks_start: true,
        ..Turn::default()
    };
    for row in newest_first.into_iter().rev() {
        turn.is_cut_off = !matches!(row, Row::Stop { .. });
        match row {
            Row::Prompt(start) => {
                turn.lacks_start = false;
                turn.prompt_ids.push(start.id.clone());
                turn.key = start.id;
                turn.prompt = start.text;
                turn.session = Some(start.session);
                turn.cwd = Some(start.cwd);
                turn.started = Some(start.time);
            }
            Row::Feedback(reason) => turn.feedback.push(reason),
            Row::Call(call) => begin(call, &mut turn.calls),
            Row::End { call: id, outcome } => {
                if let Some(call) = turn
                    .calls
                    .iter_mut()
                    .rfind(|call| call.id.as_ref() == Some(&id))
                    // The failure of an earlier call with the same input may be reported after this
                    // one's end.
                    && call.outcome == Outcome::Unknown
                {
                    call.outcome = outcome;
                }
            }
            Row::Subagent(id) => turn.add_subagent(Some(id)),
            Row::Stop { last_message, .. } => turn.last_message = last_message,
        }
    }
    turn
}

/// Each installation of the hooks writes its own row for a call.
fn begin(mut call: Call, calls: &mut Vec<Call>) {
    if calls.iter().all(|known| known.id != call.id) {
        let open = calls
            .iter()
            .filter(|known| known.outcome == Outcome::Unknown);
        call.overlaps = open.filter_map(|known| known.id.clone()).collect();
        calls.push(call);
    }
}
