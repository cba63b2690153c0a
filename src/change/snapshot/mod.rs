//! Snapshots: the files of a writing call just before and just after it. A difference inside a
//! call is the agent's, and a difference between calls is someone else's.

mod own;
mod take;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use own::explained;
pub use take::{CallSite, after_call, before_call};

use crate::base::content::Content;
use crate::shell::Unlisted;
use crate::state::Session;

/// The kinds of record that snapshots keep in a session.
const CALL: &str = "call";
const LAST_CALL: &str = "last-call";
const PROMPT: &str = "prompt";
const WRITTEN: &str = "written";

/// One version of a file in a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kept {
    Absent,
    Stored(String),
    Unreadable(String),
}

impl Kept {
    fn new(session: &Session, content: &Content) -> io::Result<Self> {
        Ok(match content {
            Content::Absent => Self::Absent,
            Content::Bytes(bytes) => Self::Stored(session.put(bytes)?),
            Content::Unreadable(reason) => Self::Unreadable(reason.to_string()),
        })
    }

    /// `None` when the stored content is lost.
    fn load(&self, session: &Session) -> Option<Content> {
        Some(match self {
            Self::Absent => Content::Absent,
            Self::Stored(name) => Content::Bytes(session.get(name)?),
            Self::Unreadable(reason) => Content::unreadable(reason),
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    path: OsString,
    /// `None` for a file that is ignored or outside any project, and so is never copied.
    before: Option<Kept>,
    after: Option<Kept>,
    /// The whole text that the command spells out for it.
    expected: Option<Kept>,
    /// Its version in the index, which git may bring back during the call.
    staged: Option<Kept>,
    sources: Vec<OsString>,
    /// Nothing of its earlier content is left after the call.
    replaced: bool,
    removed: bool,
    /// The command does not name it, so a change must also be explained by the command's text.
    unnamed: bool,
    /// Only substitutions touch it, so a hunk that they do not explain is someone else's.
    substituted: bool,
}

/// A folder in which a command writes files that it does not name.
#[derive(Serialize, Deserialize)]
struct Area {
    files: Unlisted,
    head: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// In seconds since 1970.
    started: i64,
    entries: Vec<Entry>,
    areas: Vec<Area>,
    /// The commits that git may bring content from. `None` when git leaves the files alone.
    revisions: Option<Vec<String>>,
    /// The words of the command and of its scripts, hashed, since a command may hold a secret.
    words: Vec<u32>,
    /// Folders and files that were past the limits.
    skipped: Vec<OsString>,
    finished: bool,
}

#[derive(Serialize, Deserialize)]
struct LastCall {
    id: String,
    prompt: Option<String>,
}

/// What a snapshot shows of one file.
pub struct Shot {
    pub path: PathBuf,
    pub before: Option<Content>,
    pub after: Option<Content>,
    pub sources: Vec<PathBuf>,
    pub replaced: bool,
}

pub struct CallShots {
    pub files: Vec<Shot>,
    pub skipped: Vec<PathBuf>,
    /// The call's end was seen too.
    pub finished: bool,
}

/// `None` when there is no snapshot of the call, or a part of it is lost.
pub fn of_call(session: &Session, id: &str, budget: &mut super::Budget) -> Option<CallShots> {
    let record: Record = session.load(CALL, id)?;
    let mut files = Vec::new();
    for entry in record.entries {
        let mut lost = false;
        let mut load = |kept: Kept| {
            budget.admit(|| {
                let content = kept.load(session);
                lost |= content.is_none();
                content.unwrap_or(Content::Absent)
            })
        };
        let (before, after) = (entry.before.map(&mut load), entry.after.map(&mut load));
        if lost {
            return None;
        }
        let sources = entry.sources.into_iter().map(PathBuf::from).collect();
        files.push(Shot {
            path: entry.path.into(),
            before,
            after,
            sources,
            replaced: entry.replaced,
        });
    }
    let skipped = record.skipped.into_iter().map(PathBuf::from).collect();
    Some(CallShots {
        files,
        skipped,
        finished: record.finished,
    })
}

/// The id of the last writing call that `actor` began for this prompt.
pub fn last_call(session: &Session, actor: &str, prompt: &str) -> Option<String> {
    session
        .load(LAST_CALL, actor)
        .filter(|last: &LastCall| last.prompt.as_deref() == Some(prompt))
        .map(|last| last.id)
}

#[derive(Serialize, Deserialize)]
struct Prompt {
    root: OsString,
    config: Vec<(String, Kept)>,
}

/// Keeps the config as it stands. A queued prompt repeats the id in mid-turn, so the first stays.
pub fn at_prompt(session: &Session, id: &str, root: &Path) -> io::Result<()> {
    let keep = |name: &str| {
        Ok((
            name.to_owned(),
            Kept::new(
                session,
                &crate::base::disk::read_through_link(&root.join(name)),
            )?,
        ))
    };
    let config = crate::base::CONFIG_NAMES
        .into_iter()
        .map(keep)
        .collect::<io::Result<_>>()?;
    session
        .save_once(
            PROMPT,
            id,
            &Prompt {
                root: root.into(),
                config,
            },
        )
        .map(drop)
}

pub fn config_at_prompt(session: &Session, id: &str, root: &Path, name: &str) -> Option<Content> {
    let prompt = session
        .load(PROMPT, id)
        .filter(|prompt: &Prompt| prompt.root == root)?;
    prompt
        .config
        .iter()
        .find(|(kept, _)| kept == name)?
        .1
        .load(session)
}
