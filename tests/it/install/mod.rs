//! `install`, `uninstall` and `doctor`.

mod clients;
mod doctor;
pub mod git_hook;
mod missing_binary;
mod settings;

use crate::support::{Run, assert_has};

const LOCAL: &str = ".claude/settings.local.json";
const CLEAN_COMMIT: &str = "echo 'LIMIT = 1' >> tax.py; git commit -qam limit";
const FAULTY_COMMIT: &str = "echo 'breakpoint()' >> cart.py; git commit -qam fault";

/// Asserts that `FAULTY_COMMIT` was refused for its fault.
#[track_caller]
fn assert_refused(commit: &Run) {
    assert_eq!(commit.code, 1, "{commit:?}");
    assert_has(&commit.printed(), &["cart.py:10"]);
}
