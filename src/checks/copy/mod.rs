//! A copy of the project in another state than the one on disk. It is kept and brought up to date,
//! so that the tools' caches in it stay warm. With the project it shares only installed packages,
//! and ignored files that are private, hidden or large.

mod environment;
pub mod ignored;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use self::ignored::{Ignored, Kind};
use super::site::Site;
use super::tree::Tree;
use crate::base::content::Content;
use crate::base::{disk, limits, path, platform};
use crate::change::ChangeSet;
use crate::project::stored;
use crate::state::Workshop;

const MANIFEST: &str = "manifest.json";

/// The state to be copied, and where its content comes from.
pub struct Blueprint<'a> {
    pub change: &'a ChangeSet,
    pub tree: &'a Tree,
    pub on_disk: &'a Tree,
    pub ignored: &'a Ignored,
    /// Build output from this time on may hold what the copy is to be without.
    pub built_before: Option<SystemTime>,
}

/// What one path of a copy is made from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Origin {
    /// A file of the tree, by its id.
    Content(String),
    Link(PathBuf),
    /// A file that git ignores, by its stamp.
    Ignored(String),
    /// A file of build output, by its stamp. A build in the copy may then overwrite it.
    Built(String),
}

#[derive(Serialize, Deserialize)]
struct CopiedFile {
    origin: Origin,
    /// Shows whether a tool has changed it since.
    stamp: Option<String>,
}

type Manifest = BTreeMap<String, CopiedFile>;

struct Builder<'a> {
    blueprint: &'a Blueprint<'a>,
    project: &'a Path,
    root: PathBuf,
    /// The earlier text of each file that the change has a part in.
    earlier: HashMap<&'a str, &'a [u8]>,
}

pub fn make(blueprint: &Blueprint, workshop: Workshop) -> io::Result<Site> {
    let project = &blueprint.change.root;
    let name = project.file_name().unwrap_or("project".as_ref());
    let olds = blueprint
        .change
        .files
        .iter()
        .filter_map(|file| file.before.as_ref());
    let builder = Builder {
        blueprint,
        project,
        root: disk::real(workshop.folder()).join("tree").join(name),
        earlier: olds.map(|old| (old.path.as_str(), old.bytes())).collect(),
    };
    // With no manifest, what is there may be the half of a copy that was interrupted.
    let record = workshop.folder().join(MANIFEST);
    let known = fs::read(&record)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    if known.is_none() {
        remove(&builder.root)?;
    }
    remove(&record)?;
    let manifest = builder.update(known.unwrap_or_default())?;
    fs::write(record, serde_json::to_vec(&manifest)?)?;
    Ok(Site {
        variables: environment::of(&builder.root, blueprint, workshop.folder()),
        root: builder.root,
        project: project.clone(),
        workshop,
    })
}

impl Builder<'_> {
    fn update(&self, mut known: Manifest) -> io::Result<Manifest> {
        let wanted = self.wanted()?;
        // Some tools find the project's root by this folder. Git itself takes it for none.
        fs::create_dir_all(self.root.join(".git"))?;
        for path in known.keys().filter(|path| !wanted.contains_key(*path)) {
            self.clear(path)?;
        }
        let mut manifest = Manifest::new();
        let mut has_new_output = false;
        // On Windows, what a link leads to decides its kind, so that has to be there first.
        let mut wanted = Vec::from_iter(wanted);
        wanted.sort_by_key(|(_, origin)| matches!(origin, Origin::Link(_)));
        for (path, origin) in wanted {
            let file = self.root.join(&path);
            let is_current = known.remove(&path).is_some_and(|placed| {
                let is_built = matches!(origin, Origin::Built(_)) && file.exists();
                placed.origin == origin && (is_built || placed.stamp == disk::stamp(&file))
            });
            if !is_current {
                self.place(&path, &origin)?;
                has_new_output |= matches!(origin, Origin::Built(_));
            }
            let stamp = disk::stamp(&file);
            manifest.insert(path, CopiedFile { origin, stamp });
        }
        // What is left of `known` was removed, and may have been build output too.
        has_new_output |= known
            .values()
            .any(|placed| matches!(placed.origin, Origin::Built(_)));
        self.remove_strays(&manifest, has_new_output)?;
        Ok(manifest)
    }

    fn wanted(&self) -> io::Result<BTreeMap<String, Origin>> {
        let mut wanted = BTreeMap::new();
        let mut bytes = 0;
        for path in self.blueprint.tree.paths() {
            let file = self.project.join(path);
            let is_as_on_disk = self.is_as_on_disk(path);
            let origin = match file.symlink_metadata() {
                // A submodule, whose files come with the ignored ones.
                Ok(metadata) if metadata.is_dir() && self.blueprint.on_disk.id(path).is_some() => {
                    continue;
                }
                Ok(metadata) if is_as_on_disk && !metadata.is_file() => self.link_to(&file),
                metadata => {
                    bytes += metadata.map_or(0, |metadata| metadata.len() as usize);
                    Origin::Content(self.blueprint.tree.id(path).unwrap_or_default().to_owned())
                }
            };
            wanted.insert(path.to_owned(), origin);
        }
        if wanted.len() > limits::COPIED_FILES || bytes > limits::COPIED_BYTES {
            let size = limits::megabytes(limits::COPIED_BYTES);
            let cause = format!("it has over {} files or {size}", limits::COPIED_FILES);
            return Err(io::Error::other(cause));
        }
        for (path, kind) in self.blueprint.ignored.entries(self.project) {
            let file = self.project.join(&path);
            let origin = match kind {
                Kind::Built => self.built(&file),
                Kind::Plain => disk::stamp(&file).map(Origin::Ignored),
                _ => Some(self.link_to(&file)),
            };
            let is_covered = path::folders_above(&path).any(|folder| wanted.contains_key(folder));
            if let Some(origin) = origin.filter(|_| !is_covered && !self.blueprint.tree.has(&path))
            {
                wanted.insert(path, origin);
            }
        }
        Ok(wanted)
    }

    fn is_as_on_disk(&self, path: &str) -> bool {
        self.blueprint.tree.id(path) == self.blueprint.on_disk.id(path)
    }

    fn built(&self, file: &Path) -> Option<Origin> {
        let time = file.metadata().ok()?.modified().ok()?;
        let is_too_new = self
            .blueprint
            .built_before
            .is_some_and(|limit| time >= limit);
        disk::stamp(file).filter(|_| !is_too_new).map(Origin::Built)
    }

    /// A link that leads to the project's own sources has to lead to the copy's.
    fn link_to(&self, file: &Path) -> Origin {
        // The change may have deleted what it leads to.
        let next =
            fs::read_link(file).map_or(file.to_owned(), |next| file.with_file_name("").join(next));
        let target = disk::real(&next);
        match target.strip_prefix(self.project) {
            Ok(inside) if file.is_symlink() && self.is_source(inside) => {
                Origin::Link(self.root.join(inside))
            }
            _ => Origin::Link(file.to_owned()),
        }
    }

    fn is_source(&self, inside: &Path) -> bool {
        let path = platform::with_slashes(&inside.to_string_lossy());
        let is_installed = inside.iter().any(|part| part == ignored::NODE_MODULES);
        self.blueprint.on_disk.has(&path)
            || self.blueprint.tree.has(&path)
            || !is_installed && ignored::is_build_output(&path)
    }

    fn place(&self, path: &str, origin: &Origin) -> io::Result<()> {
        let file = self.root.join(path);
        let last_written = file.metadata().and_then(|metadata| metadata.modified());
        self.make_room(path)?;
        match origin {
            Origin::Link(target) => return platform::link(target, &file),
            Origin::Content(id) if !self.is_as_on_disk(path) => self.write(path, id)?,
            _ => match fs::copy(self.project.join(path), &file) {
                Err(error) if disk::is_absence(&error) => return Ok(()),
                copied => drop(copied?),
            },
        }
        // Some caches know a file by its size and its second.
        let next_second = last_written.map(|time| time + Duration::from_secs(1));
        let now = SystemTime::now();
        platform::set_modified(&file, next_second.map_or(now, |time| time.max(now)))
    }

    fn write(&self, path: &str, id: &str) -> io::Result<()> {
        let file = self.root.join(path);
        let earlier = self
            .earlier
            .get(path)
            .filter(|bytes| crate::git::blob_id(bytes).as_deref() == Some(id));
        match (earlier, self.blueprint.change.after.storage().version()) {
            (Some(bytes), _) => fs::write(&file, bytes)?,
            (None, Some((repo, _))) => match stored::blob(repo, Some(id), path) {
                Content::Bytes(bytes) => fs::write(&file, bytes)?,
                _ => return Err(io::Error::other(format!("git cannot give {path}"))),
            },
            (None, None) => return Err(io::Error::other(format!("{path} has changed meanwhile"))),
        }
        match self.project.join(path).metadata() {
            Ok(metadata) if metadata.is_file() => fs::set_permissions(file, metadata.permissions()),
            _ => Ok(()),
        }
    }

    /// Leaves real folders above `path`, and nothing at it. A link there would lead to the project.
    fn make_room(&self, path: &str) -> io::Result<()> {
        let mut folders: Vec<_> = path::folders_above(path).collect();
        while let Some(folder) = folders.pop() {
            let place = self.root.join(folder);
            if !place
                .symlink_metadata()
                .is_ok_and(|metadata| metadata.is_dir())
            {
                remove(&place)?;
                fs::create_dir(place)?;
            }
        }
        remove(&self.root.join(path))
    }

    fn clear(&self, path: &str) -> io::Result<()> {
        self.make_room(path)?;
        // An empty folder can still be imported. Only an empty one goes.
        for folder in path::folders_above(path).filter(|folder| !folder.is_empty()) {
            let _ = fs::remove_dir(self.root.join(folder));
        }
        Ok(())
    }

    /// Removes what tools left, but for caches and build output. What a compiler remembers of its
    /// output goes too, once any of that was replaced.
    fn remove_strays(&self, manifest: &Manifest, has_new_output: bool) -> io::Result<()> {
        let mut has_lost_output = false;
        let mut walk = ignore::WalkBuilder::new(&self.root);
        walk.standard_filters(false);
        walk.filter_entry(|entry| !ignored::is_cache_folder(&entry.file_name().to_string_lossy()));
        for entry in walk.build().flatten() {
            let path = disk::relative(entry.path(), &self.root);
            let is_file = entry.file_type().is_some_and(|kind| !kind.is_dir());
            let may_stay = if path.ends_with(".tsbuildinfo") {
                !has_new_output
            } else {
                let is_output = ignored::is_build_output(&path)
                    && !self.blueprint.tree.has(path::folder(&path));
                is_output || ignored::is_leftover(path::name(&path))
            };
            if is_file && !may_stay && !manifest.contains_key(&path) {
                remove(entry.path())?;
                // A compiler may have put it beside its source, and would not write it again.
                has_lost_output |= crate::lang::Language::of(&path, "").is_program();
            }
        }
        if has_lost_output && !has_new_output {
            return self.remove_strays(manifest, true);
        }
        Ok(())
    }
}

/// Never follows a link.
fn remove(place: &Path) -> io::Result<()> {
    match place.symlink_metadata() {
        // Windows takes a link to a folder for a folder. Only the link goes.
        Ok(metadata) if metadata.is_dir() || metadata.is_symlink() && cfg!(windows) => {
            fs::remove_dir_all(place)
        }
        Ok(_) => fs::remove_file(place),
        Err(_) => Ok(()),
    }
}
