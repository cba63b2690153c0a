//! A turn, in one shape for every client. A journal stores its calls as they are serialised here.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::ascii::re;
use crate::base::limits;
use crate::base::secrets::redact_output;
use crate::base::show::{excerpt, shorten};

/// Everything from a prompt to the stop, including reworks and compactions.
#[derive(Default, Serialize, Deserialize)]
pub struct Turn {
    /// An id that is the same at every stop of this turn, and differs from that of every other
    /// turn.
    pub key: String,
    pub prompt: String,
    /// The ids under which hook payloads know this turn. Old clients have none.
    pub prompt_ids: Vec<String>,
    pub session: Option<String>,
    /// The version of the client that ran the turn.
    pub version: Option<String>,
    /// In milliseconds since 1970.
    pub started: Option<i64>,
    pub cwd: Option<PathBuf>,
    /// The calls that could have written a file, in order.
    pub calls: Vec<Call>,
    /// The reason of each block by any Stop hook.
    pub feedback: Vec<String>,
    /// The subagents that finished in this turn.
    pub subagents: Vec<String>,
    /// A client wrote the transcript, and may still be writing. A hand-written transcript is
    /// complete.
    pub is_recorded: bool,
    /// The transcript names the folder that each call ran in. Older clients do not tell hooks that.
    pub has_exact_folders: bool,
    /// The start of the turn is missing, so the number of its blocks is not known.
    pub lacks_start: bool,
    /// What the agent said last.
    pub last_message: String,
    /// The turn ended with no stop: the user interrupted it, or the client failed or was killed.
    pub is_cut_off: bool,
    /// The transcript records an interruption, and does not merely lack a last message.
    pub is_interrupted: bool,
    /// A row that may hold a writing call cannot be read.
    pub has_damaged_call: bool,
}

impl Turn {
    /// The start of the turn's prompt, safe to show and to store.
    pub fn title(&self) -> String {
        let line = self.prompt.trim().lines().next().unwrap_or_default();
        excerpt(&redact_output(&shorten(line, limits::KEPT_MESSAGE_CHARS)))
    }

    /// How often stopgate has blocked this turn. Each reason states its rework's number, so the
    /// latest gives the count even if earlier ones are missing.
    pub fn own_blocks(&self) -> u32 {
        let own = self.feedback.iter().filter(|reason| is_own_reason(reason));
        let stated = own.clone().filter_map(|reason| rework_number(reason)).max();
        stated.unwrap_or(0).max(own.count() as u32)
    }

    pub fn has_edit_call(&self) -> bool {
        self.calls
            .iter()
            .any(|call| matches!(call.action, Action::Edit(_)))
    }

    pub fn passed_commands(&self) -> Vec<PassedCommand> {
        let mut passed = Vec::new();
        for call in &self.calls {
            if let (Action::Shell { command, .. }, Some(cwd), Some(span)) =
                (&call.action, call.cwd.clone(), call.passed)
                && matches!(command.dialect, Dialect::Posix)
            {
                let text = command.text.clone();
                passed.push(PassedCommand { text, cwd, span });
            }
        }
        passed
    }

    pub fn add_subagent(&mut self, id: Option<String>) {
        let id = id.filter(|id| !self.subagents.contains(id));
        self.subagents.extend(id);
    }

    /// Takes in a subagent's turn.
    pub fn adopt(&mut self, mut other: Self) {
        other.subagents.retain(|id| !self.subagents.contains(id));
        self.subagents.append(&mut other.subagents);
        self.add_calls(other.calls);
        self.started = self.started.into_iter().chain(other.started).min();
        self.has_damaged_call |= other.has_damaged_call;
    }

    pub fn add_calls(&mut self, calls: Vec<Call>) {
        self.calls.extend(calls);
        if self.calls.iter().all(|call| call.time.is_some()) {
            self.calls.sort_by_key(|call| call.time);
        }
    }
}

/// The line with which the text of each of stopgate's wake-ups starts.
pub const WAKE_UP: &str = "stopgate: the checks of the turn ended after its stop.";

/// The text that stopgate woke the agent with, if `prompt` is the client's notification of that.
pub fn wake_up_text(prompt: &str) -> Option<&str> {
    let is_of_a_hook = prompt.starts_with("<task-notification>") && !prompt.contains("<task-id>");
    let (_, text) = prompt.split_once(WAKE_UP).filter(|_| is_of_a_hook)?;
    Some(text.trim().trim_end_matches("</system-reminder>").trim())
}

/// Whether a text is the reason of one of stopgate's blocks. Such a reason has a line that starts
/// with the verdict, and quoted text never starts a line.
pub fn is_own_reason(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("BLOCK: "))
}

/// Which rework of a turn the text asks for, if it is the reason of one of stopgate's blocks.
pub fn rework_number(text: &str) -> Option<u32> {
    let closing = is_own_reason(text).then(|| re!(r"(?m)^This is rework (\d+) of").first(text))?;
    closing?.parse().ok()
}

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub time: Option<i64>,
    pub outcome: Outcome,
    pub action: Action,
    /// The ids of the calls that had not ended when this one began.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overlaps: Vec<String>,
    /// When the call ran, if it is a command whose exit code is known to be 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<Span>,
}

/// In milliseconds since 1970.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub start: i64,
    pub end: i64,
}

/// A command of the agent's that exited with 0.
#[derive(Clone)]
pub struct PassedCommand {
    pub text: String,
    pub cwd: PathBuf,
    pub span: Span,
}

impl Call {
    pub fn new(id: Option<String>, action: Action) -> Self {
        Self {
            id,
            cwd: None,
            time: None,
            outcome: Outcome::Unknown,
            action,
            overlaps: Vec::new(),
            passed: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// The transcript has no result for it.
    Unknown,
    Done,
    /// A command that ran and exited with an error.
    Failed,
    /// The call was denied, or changed nothing.
    Refused,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Action {
    Edit(Vec<Edit>),
    /// A command, with the edits that the client saw it make.
    Shell {
        command: Command,
        edits: Vec<Edit>,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Command {
    pub text: String,
    pub dialect: Dialect,
    /// The tool call returns while the command still runs.
    pub in_background: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Dialect {
    Posix,
    PowerShell,
}

impl Command {
    pub fn posix(text: String) -> Self {
        Self {
            text,
            dialect: Dialect::Posix,
            in_background: false,
        }
    }

    /// For a client that runs PowerShell on Windows.
    pub fn native(text: String) -> Self {
        let dialect = if cfg!(windows) {
            Dialect::PowerShell
        } else {
            Dialect::Posix
        };
        Self {
            dialect,
            ..Self::posix(text)
        }
    }
}

/// A copy that a client kept of a file.
pub struct Backup {
    /// The file, from the project's root or in full.
    pub of: PathBuf,
    pub copy: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Edit {
    pub path: PathBuf,
    pub original: Original,
    pub operation: Operation,
    /// The places of the change. Leading tabs and line endings in it are not exact.
    pub patch: Vec<PatchHunk>,
    pub moved_from: Option<PathBuf>,
}

impl Action {
    pub fn runs_in_background(&self) -> bool {
        matches!(self, Self::Shell { command, .. } if command.in_background)
    }

    /// The outcome of a call that its client reports as an error.
    pub fn failure(&self) -> Outcome {
        match self {
            Self::Edit(_) => Outcome::Refused,
            Self::Shell { .. } => Outcome::Failed,
        }
    }

    pub fn command(command: Command) -> Self {
        Self::Shell {
            command,
            edits: Vec::new(),
        }
    }
}

impl Edit {
    /// An edit of which at most the patch is known.
    pub fn patching(path: PathBuf, patch: Vec<PatchHunk>) -> Self {
        Self {
            patch,
            ..Self::new(path, Operation::Insert(String::new()))
        }
    }

    pub fn only_moves(&self) -> bool {
        let has_hunks = matches!(&self.operation, Operation::Replace(hunks) if !hunks.is_empty());
        self.moved_from.is_some() && self.patch.is_empty() && !has_hunks
    }

    pub fn new(path: PathBuf, operation: Operation) -> Self {
        Self {
            path,
            original: Original::Unknown,
            operation,
            patch: Vec::new(),
            moved_from: None,
        }
    }
}

/// What the transcript says about a file before an edit.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Original {
    Unknown,
    Absent,
    /// The file existed, but its text was not recorded.
    Present,
    Text(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Operation {
    Replace(Vec<Replacement>),
    Write(String),
    Append(String),
    Delete,
    /// The edit's exact result is unknown. Only its patch is known, or only this inserted text.
    Insert(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PatchHunk {
    pub old_start: usize,
    pub new_start: usize,
    /// Each line starts with a space, `-` or `+`.
    pub lines: Vec<String>,
}
