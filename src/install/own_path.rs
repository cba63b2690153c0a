//! The path by which an installed hook finds this binary.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{kept_copy, resolve};
use crate::base::ascii::re;
use crate::base::{disk, platform};

/// npm's shell launcher, which runs the binary without starting Node.
pub(super) const NATIVE: &str = "stopgate-native";

/// Where this binary is, with forward slashes. The place on the PATH outlasts an upgrade, where the
/// file that it links to may not.
pub(super) fn own_path() -> Result<String> {
    let own = own_file()?;
    let place = if kept_copy::is_needed_for(&own) {
        kept_copy::place()?
    } else if involves_npm() {
        without_version(&own).unwrap_or(own)
    } else {
        let on_path = resolve("stopgate").filter(|place| place.is_absolute());
        on_path.unwrap_or(own)
    };
    let place = place
        .to_str()
        .context("stopgate's path is not UTF-8; move it to a folder whose name is")?;
    Ok(platform::with_slashes(place))
}

/// The binary's path, quoted for `sh`.
pub(super) fn own_path_quoted() -> Result<String> {
    Ok(shlex::try_quote(&own_path()?)?.into_owned())
}

pub(super) fn own_file() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find stopgate's own path")
}

/// Whether the `stopgate` on the PATH is npm's launcher, or is likely to be when a hook runs.
pub(super) fn involves_npm() -> bool {
    let is_packaged = |own: PathBuf| own.iter().any(|part| part == "node_modules");
    own_file().is_ok_and(is_packaged) || resolve(NATIVE).is_some()
}

/// pnpm keeps a package in a folder that is named after its version, and links to the current one.
fn without_version(file: &Path) -> Option<PathBuf> {
    let path = platform::with_slashes(file.to_str()?);
    let [store, inside] = re!(r"^(.*/\.pnpm)/[^/]+/(node_modules/.+)$").groups(&path)?;
    let link = Path::new(store).join(inside);
    (disk::real(&link) == disk::real(file)).then_some(link)
}
