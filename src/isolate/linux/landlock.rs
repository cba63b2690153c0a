//! Refusing writes outside a few folders.

use std::path::PathBuf;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};

/// Programs expect to write to these, which hold nobody's data.
const DEVICES: [&str; 7] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/shm",
];

/// Binds the calling thread, and every process that it starts.
pub fn allow_writes_only_to(folders: &[PathBuf]) -> Result<(), RulesetError> {
    let writes = AccessFs::from_write(ABI::V3);
    // The first version of Landlock forbids every move between folders, which breaks compilers.
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(writes)?
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules(folders, writes))?
        .add_rules(path_beneath_rules(DEVICES, writes))?
        .restrict_self()
        .map(drop)
}
