//! The mark that an agent's call of `stopgate accept` or `trust` is under way, in whichever
//! repository.

use std::path::PathBuf;

use super::{Store, prune};
use crate::base::limits;

impl Store {
    fn agent_mark(&self) -> PathBuf {
        self.run_mark("".as_ref(), "agent", "accept")
    }

    pub fn note_agent_decides(&self) {
        self.mark_run("".as_ref(), "agent", "accept");
    }

    pub fn note_agent_call_ended(&self) {
        let _ = std::fs::remove_file(self.agent_mark());
    }

    /// A call that is denied has no end, so the mark expires.
    pub fn is_agent_deciding(&self) -> bool {
        prune::age(&self.agent_mark()).is_some_and(|age| age < limits::CALL_TIME)
    }
}
