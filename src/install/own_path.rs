//! The path by which an installed hook finds this binary.

use anyhow::{Context, Result};

use super::resolve;
use crate::base::platform;

/// Where this binary is, with forward slashes. The place on the PATH outlasts an upgrade, where the
/// file that it links to may not.
pub(super) fn own_path() -> Result<String> {
    let own = std::env::current_exe().context("cannot find stopgate's own path")?;
    let place = resolve("stopgate")
        .filter(|place| place.is_absolute())
        .unwrap_or(own);
    let place = place
        .to_str()
        .context("stopgate's path is not UTF-8; move it to a folder whose name is")?;
    Ok(platform::with_slashes(place))
}

/// The same as a word for `sh`.
pub(super) fn own_path_quoted() -> Result<String> {
    Ok(shlex::try_quote(&own_path()?)?.into_owned())
}
