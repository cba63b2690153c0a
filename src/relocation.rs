//! Following a project whose folder was renamed or moved.
//!
//! Approvals, acceptances and saved work are kept under a project's path. The folder itself keeps
//! its inode and its time of birth when it moves within a disk, so those lead back to its earlier
//! path.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::platform;
use crate::change::lost::Loss;
use crate::state::accepted::HandOvers;
use crate::state::{Collection, Store};
use crate::trust::Trust;

/// Where a folder was last seen.
#[derive(Serialize, Deserialize)]
struct Sighting {
    root: PathBuf,
    trust_key: String,
    /// The paths that it had before. The log has its earlier turns under those.
    #[serde(default)]
    former_roots: Vec<PathBuf>,
}

/// The project's path, and those of its former paths that no other folder has taken.
pub fn all_roots(store: &Store, root: &Path) -> Vec<PathBuf> {
    let load = |identity: String| store.load::<Sighting>(Collection::Places, &identity);
    let sighting = platform::identity(root).and_then(load);
    let mut roots = sighting.map_or(Vec::new(), |sighting| sighting.former_roots);
    roots.retain(|former| !former.exists());
    roots.push(root.to_owned());
    roots
}

/// Notes where the project is, and brings its records along if it was elsewhere.
pub fn follow(store: &Store, root: &Path) {
    let kept = [Collection::Trust, Collection::Lost, Collection::Accepted];
    let has_records = kept.into_iter().any(|own| store.has_any(own));
    let Some(identity) = has_records.then(|| platform::identity(root)).flatten() else {
        return;
    };
    let earlier = store.load::<Sighting>(Collection::Places, &identity);
    if earlier.as_ref().is_some_and(|earlier| earlier.root == root) {
        return;
    }
    let trust = Trust::of(Some(store), root);
    // A folder that is mounted in two places has not moved.
    let has_moved =
        |earlier: &Sighting| platform::identity(&earlier.root).as_ref() != Some(&identity);
    let mut former_roots = Vec::new();
    if let Some(earlier) = earlier.filter(has_moved) {
        log::debug!("the project was at {}", earlier.root.display());
        let mut moved = trust.inherit(store, &earlier.trust_key);
        // If another project has taken the old path, the records under that path are now its own.
        if moved.is_ok() && !earlier.root.exists() {
            if earlier.trust_key != trust.key {
                store.remove(Collection::Trust, &earlier.trust_key);
            }
            moved = HandOvers::relocate(store, &earlier.root, root)
                .and_then(|()| Loss::relocate(store, &earlier.root, root));
        }
        if moved.is_err() {
            return;
        }
        former_roots = earlier.former_roots;
        former_roots.push(earlier.root);
    }
    let sighting = Sighting {
        former_roots,
        root: root.to_owned(),
        trust_key: trust.key,
    };
    let _ = store.save(Collection::Places, &identity, &sighting);
}
