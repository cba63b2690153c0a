//! The copy of the binary that hooks run when `install` itself ran from a cache, as under `npx` or
//! `uvx`. A cache may be emptied at any time, and the gate would go with it.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::command::KEPT_COPY;
use super::own_path::own_file;
use crate::base::ascii::re;
use crate::base::platform;

pub(super) fn place() -> Result<PathBuf> {
    let home = std::env::home_dir().context("there is no home folder; set HOME")?;
    Ok(home.join(format!("{KEPT_COPY}{EXE_SUFFIX}")))
}

/// Whether the binary lies in the cache of npx, bunx, `pnpm dlx`, `yarn dlx`, Claude Code's
/// plugins, uvx or `pipx run`, or in pnpm's store.
pub(super) fn is_needed_for(binary: &Path) -> bool {
    let path = platform::with_slashes(&binary.to_string_lossy());
    let of_npm = re!(r"/(?:_npx|bunx-[^/]+|dlx|dlx-\d+|plugins/cache|v\d+/links)/.*@stopgate");
    let of_python = re!(r"/(?:archive-v\d+|(?:\.cache|Caches)/pipx|pipx/(?:\.cache|Cache))/");
    of_npm.is_match(&path) || of_python.is_match(&path)
}

/// Makes or renews the copy if this binary needs one, and returns its path then.
pub fn keep() -> Result<Option<PathBuf>> {
    let own = own_file()?;
    if !is_needed_for(&own) {
        return Ok(None);
    }
    let copy = place()?;
    let content = fs::read(&own).with_context(|| format!("cannot read {}", own.display()))?;
    if super::read(&copy)?.as_ref() != Some(&content) {
        super::write(&copy, &content, 0o755)?;
    }
    Ok(Some(copy))
}

/// Returns the path of the copy, if there was one.
pub fn remove() -> Result<Option<PathBuf>> {
    let Some(copy) = place().ok().filter(|copy| copy.is_file()) else {
        return Ok(None);
    };
    fs::remove_file(&copy).with_context(|| format!("cannot delete {}", copy.display()))?;
    // Only an empty folder goes.
    let _ = copy.parent().map(fs::remove_dir);
    Ok(Some(copy))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_binary_in_a_cache_needs_a_copy() {
        let packaged = "node_modules/@stopgate/linux-x64/bin/stopgate";
        for (folder, file, is_needed) in [
            ("/h/.npm/_npx/0a1b", packaged, true),
            ("/h/.cache/pnpm/dlx/0a1b/2c", packaged, true),
            ("/tmp/bunx-501-stopgate@latest", packaged, true),
            ("/h/.claude/plugins/cache/a/b/0.1.0", packaged, true),
            ("/h/.cache/uv/archive-v0/0a1b", "bin/stopgate", true),
            ("/h/.cache/pipx/0a1b", "bin/stopgate", true),
            ("/h/shop", packaged, false),
            ("/usr/lib/node_modules/stopgate", packaged, false),
            (
                "/h/.local/share/uv/tools/stopgate-cli",
                "bin/stopgate",
                false,
            ),
            (
                "/h/.local/share/pipx/venvs/stopgate-cli",
                "bin/stopgate",
                false,
            ),
            ("/h/dlx/target", "debug/stopgate", false),
        ] {
            let binary = Path::new(folder).join(file);
            assert_eq!(is_needed_for(&binary), is_needed, "{folder}");
        }
    }
}
