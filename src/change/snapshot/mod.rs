//! Records the files that a tool call writes, just before and just after the call. A difference
//! inside a call is the agent's, and a difference between calls is someone else's.
//!
//! Take `git pull && sed -i s/20/21/ tax.py`. The hook before the call saves `tax.py`, because
//! [`crate::shell`] says that the command writes it (`before`). The hook after the call reads the
//! file again (`after`). Lines that the pull brought are counted as old (`from_git`). The line with
//! `21` consists of the command's own words, so it is certainly the agent's (`wording`). If the
//! user saved another line while the command ran, that line is marked as doubtful, and a finding on
//! it only warns. At the stop, `load` reads the result back.

mod after;
mod before;
mod discarded;
mod from_git;
mod load;
mod prompt;
mod provenance;
mod record;
mod site;
mod vocabulary;
mod watched;
mod wording;

pub use after::after_call;
pub use before::{before_call, effects_of, target_of};
pub use load::{CallSnapshot, FileSnapshot, Unseen, of_call};
pub use prompt::{at_prompt, config_at_prompt};
pub use site::{CallSite, last_call};
pub use wording::explained;
