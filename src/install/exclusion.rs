//! Keeping personal hooks out of commits, through git's `info/exclude`.

use anyhow::{Context, Result};

use super::Audience;
use super::settings::{Scope, Settings};
use crate::base::disk;
use crate::git::Repo;

const NOTE: &str = "# stopgate's hooks, for this clone only";

pub fn update(settings: &Settings, repo: &Repo) -> Result<()> {
    if settings.scope == Scope::User || !settings.path.starts_with(repo.root()) {
        return Ok(());
    }
    let list = repo.shared_path("info/exclude")?;
    let old = String::from_utf8(super::read(&list)?.unwrap_or_default());
    let old = old.with_context(|| format!("{} is not UTF-8", list.display()))?;
    let name = disk::relative(&settings.path, repo.root());
    let entry = format!("{NOTE}\n/{name}\n");
    // Linked worktrees share the list, and one of them may still need the entry.
    let may_serve_others = !settings.path.exists() && repo.shared_path("worktrees")?.exists();
    let new = match is_personal(settings)? {
        false if may_serve_others => return Ok(()),
        false => old.replace(&entry, ""),
        true if old.contains(&entry) || repo.ignores(name.as_ref())? => return Ok(()),
        true if old.is_empty() || old.ends_with('\n') => format!("{old}{entry}"),
        true => format!("{old}\n{entry}"),
    };
    if new == old {
        return Ok(());
    }
    super::write(&list, new.as_bytes(), 0o666)
}

/// Git overwrites an ignored file without asking, so one that a team may also commit is ignored
/// only while it holds nothing of the user's.
fn is_personal(settings: &Settings) -> Result<bool> {
    let setup = settings.client.setup();
    if settings.audience == Audience::Team || !settings.path.exists() {
        return Ok(false);
    }
    Ok(setup.local != setup.shared || settings.read()?.is_all_own())
}
