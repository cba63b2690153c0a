//! Identifies the call that a snapshot belongs to.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::state::Session;

/// The kind of session record that holds each agent's last writing call.
const LAST_CALL: &str = "last-call";

/// Where and for whom a call runs.
pub struct CallSite<'a> {
    pub session: &'a Session,
    pub id: &'a str,
    /// The subagent's id, or an empty text for the main agent.
    pub actor: &'a str,
    pub prompt: Option<&'a str>,
    pub cwd: &'a Path,
    pub project: &'a Path,
}

#[derive(Serialize, Deserialize)]
struct LastCall {
    id: String,
    prompt: Option<String>,
}

impl CallSite<'_> {
    pub(super) fn note_as_last_call(&self) -> io::Result<()> {
        let last = LastCall {
            id: self.id.to_owned(),
            prompt: self.prompt.map(str::to_owned),
        };
        self.session.save(LAST_CALL, self.actor, &last)
    }
}

/// The id of the last writing call that `actor` began for this prompt.
pub fn last_call(session: &Session, actor: &str, prompt: &str) -> Option<String> {
    let last: LastCall = session.load(LAST_CALL, actor)?;
    (last.prompt? == prompt).then_some(last.id)
}
