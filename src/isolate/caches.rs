//! The build caches that outlast an isolated run. All else that such a run writes is thrown away.
//!
//! A run starts from what the user has built, and never writes there. On an overlay, its additions
//! go to a layer that is kept above the user's folder. Elsewhere it gets a folder of its own, which
//! starts as a copy of the user's.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::{disk, limits, platform};

pub struct Cache {
    /// The environment variable that moves the cache.
    pub variable: &'static str,
    /// Where the cache is by default, for a command that runs in the given folder.
    default: fn(&Path) -> Option<PathBuf>,
}

pub static CARGO_CACHES: &[Cache] = ALL_CACHES.split_at(1).0;
pub static GO_CACHES: &[Cache] = ALL_CACHES.split_at(1).1;

pub static ALL_CACHES: &[Cache] = &[
    Cache {
        variable: "CARGO_TARGET_DIR",
        default: |folder| Some(folder.join("target")),
    },
    Cache {
        variable: "GOCACHE",
        default: |_| Some(user_caches()?.join("go-build")),
    },
    Cache {
        variable: "GOLANGCI_LINT_CACHE",
        default: |_| Some(user_caches()?.join("golangci-lint")),
    },
];

fn user_caches() -> Option<PathBuf> {
    match std::env::consts::OS {
        "windows" => disk::path_in_variable("LOCALAPPDATA"),
        "macos" => Some(std::env::home_dir()?.join("Library/Caches")),
        _ => {
            disk::path_in_variable("XDG_CACHE_HOME").or(Some(std::env::home_dir()?.join(".cache")))
        }
    }
}

impl Cache {
    /// The user's cache for a command that runs in `folder`, if there is one.
    pub(super) fn users_folder(&self, folder: &Path) -> Option<PathBuf> {
        let named = disk::path_in_variable(self.variable).map(|place| folder.join(place));
        let place = named.or_else(|| (self.default)(folder))?;
        place.is_dir().then(|| disk::real(&place))
    }

    /// The layer to lay above the user's cache, which is empty again once the user deletes that.
    pub(super) fn layer(&self, kept: &Path, users: &Path) -> io::Result<PathBuf> {
        let layers = kept.join(format!("{}.layers", self.variable));
        let birth = format!("{:?}", users.metadata()?.created().ok());
        let layer = layers.join(crate::base::hash(birth.as_bytes()));
        if !layer.exists() {
            disk::remove(&layers)?;
            fs::create_dir_all(&layer)?;
        }
        Ok(layer)
    }

    /// The cache's own folder. A copy is made in `staging` first, so that none is ever half there.
    pub(super) fn own_folder(
        &self,
        kept: &Path,
        users: Option<&Path>,
        staging: &Path,
    ) -> io::Result<PathBuf> {
        let own = kept.join(self.variable);
        if let Some(users) =
            users.filter(|users| !own.exists() && disk::size(users) <= limits::SEEDED_BYTES)
        {
            let staged = staging.join(self.variable);
            // Without the copy, the first run only takes longer.
            let _ = copy_folder(users, &staged).and_then(|()| fs::rename(&staged, &own));
            disk::remove(&staged)?;
        }
        fs::create_dir_all(&own)?;
        Ok(own)
    }
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for source in disk::entries(from) {
        let (metadata, copy) = (
            source.symlink_metadata()?,
            to.join(&*disk::file_name(&source)),
        );
        if metadata.is_dir() {
            copy_folder(&source, &copy)?;
        } else if metadata.is_file() {
            fs::copy(&source, &copy)?;
            platform::set_modified(&copy, metadata.modified()?)?;
        }
    }
    Ok(())
}
