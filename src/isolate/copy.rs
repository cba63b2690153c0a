//! A copy of the project, for machines with no overlay.
//!
//! The files that git tracks are kept between runs and brought up to date, so that their times only
//! change when they do, and build caches stay warm. Ignored files are copied for one run, since
//! they may hold secrets. Links stand for installed packages, for `.git`, for ignored data that is
//! too large, and for the project's neighbours. Confinement makes those links read-only.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::view::{self, Replacement, View};
use crate::base::{disk, hash, limits, path, platform};
use crate::tree::ignored::{self, Kind, NODE_MODULES};

const MANIFEST: &str = "manifest.json";
/// How many of the folders above the project are mirrored, and how many entries each may have.
const MIRRORED_LEVELS: usize = 3;
const MIRRORED_ENTRIES: usize = 500;

/// What one kept path of a copy is made from.
#[derive(PartialEq, Serialize, Deserialize)]
enum Origin {
    /// The project's file, by the stamp that it had before it was copied.
    Disk(Option<String>),
    /// A replacement, by its hash.
    Replaced(String),
    Link(PathBuf),
}

#[derive(Serialize, Deserialize)]
struct KeptFile {
    origin: Origin,
    /// Shows whether a tool has changed the file since.
    stamp: Option<String>,
}

pub struct ProjectCopy {
    pub root: PathBuf,
    folder: PathBuf,
    manifest: BTreeMap<String, KeptFile>,
}

/// What a copy is to hold.
#[derive(Default)]
struct Contents<'a> {
    kept: BTreeMap<String, (Origin, Option<&'a Replacement>)>,
    ignored: Vec<&'a (String, Metadata)>,
    ignored_bytes: u64,
}

impl ProjectCopy {
    /// A copy that is not confined gets links only to installed packages.
    pub fn make(view: &View, folder: PathBuf, is_confined: bool) -> io::Result<Self> {
        let stored = fs::read(folder.join(MANIFEST)).unwrap_or_default();
        let known = serde_json::from_slice(&stored).ok();
        disk::remove(&if known.is_some() {
            folder.join(MANIFEST)
        } else {
            folder.clone()
        })?;
        let mut copy = Self {
            root: mirror_neighbours(view.project, &folder.join("files"), is_confined)?,
            folder,
            manifest: BTreeMap::new(),
        };
        let mut contents = copy.tracked_files(view)?;
        copy.add_ignored(&mut contents, view, is_confined);
        copy.update(view.project, contents.kept, known.unwrap_or_default())?;
        for (path, metadata) in contents.ignored {
            copy.copy_ignored(view.project, path, metadata)?;
        }
        if !is_confined {
            // Some tools find the project's root by this folder. Git itself takes it for none.
            fs::create_dir_all(copy.root.join(".git"))?;
        }
        Ok(copy)
    }

    fn tracked_files<'a>(&self, view: &'a View) -> io::Result<Contents<'a>> {
        let mut contents = Contents::default();
        let mut bytes = 0;
        for path in view.on_disk.paths() {
            let file = view.project.join(path);
            let origin = match file.symlink_metadata() {
                Ok(metadata) if metadata.is_symlink() => self.link_to(&file, view.project),
                Ok(metadata) if metadata.is_file() => {
                    bytes += metadata.len() as usize;
                    Origin::Disk(disk::stamp_of(&metadata))
                }
                // The files of a submodule come with the ignored ones.
                _ => continue,
            };
            contents.kept.insert(path.to_owned(), (origin, None));
        }
        for path in &view.removed {
            contents.kept.remove(path);
        }
        for file in &view.replaced {
            let origin = Origin::Replaced(format!("{} {:?}", hash(&file.bytes), file.mode));
            contents
                .kept
                .insert(file.path.clone(), (origin, Some(file)));
        }
        if contents.kept.len() > limits::COPIED_FILES || bytes > limits::COPIED_BYTES {
            let size = limits::megabytes(limits::COPIED_BYTES);
            let cause = format!(
                "a copy would have over {} files or {size}",
                limits::COPIED_FILES
            );
            return Err(io::Error::other(cause));
        }
        Ok(contents)
    }

    fn add_ignored<'a>(&self, contents: &mut Contents<'a>, view: &'a View, is_confined: bool) {
        let removed: HashSet<_> = view.removed.iter().collect();
        let mut links = Vec::from_iter(is_confined.then(|| view.project.join(".git")));
        // Small entries go first, so that one large folder does not use up the room.
        let mut entries = Vec::from_iter(&view.ignored.0);
        entries.sort_by_cached_key(|entry| size_of(entry));
        for entry in entries {
            let place = view.project.join(&entry.path);
            let has_room = contents.ignored.len() + entry.contents.len() <= limits::IGNORED_FILES
                && contents.ignored_bytes + size_of(entry) <= limits::IGNORED_BYTES;
            match entry.kind {
                Kind::Cache => {}
                // Packages are linked one by one, since the workspace's own must lead into the
                // copy.
                Kind::NodeModules => links.extend(packages(&place)),
                Kind::VirtualEnvironment => links.push(place),
                Kind::Data if has_room => {
                    contents.ignored_bytes += size_of(entry);
                    // CMake refuses a cache that was made in another folder.
                    let seen = entry.contents.iter().filter(|(path, _)| {
                        !removed.contains(path) && !path.ends_with("/CMakeCache.txt")
                    });
                    contents.ignored.extend(seen);
                }
                Kind::Data if is_confined || place.ends_with("vendor") => links.push(place),
                Kind::Data => {}
            }
        }
        for place in links
            .into_iter()
            .filter(|place| place.symlink_metadata().is_ok())
        {
            let path = disk::relative(&place, view.project);
            if !contents.hides(&path) && !contents.has_files_in(&path) {
                contents
                    .kept
                    .insert(path, (self.link_to(&place, view.project), None));
            }
        }
        let ignored = std::mem::take(&mut contents.ignored).into_iter();
        contents.ignored = ignored.filter(|(path, _)| !contents.hides(path)).collect();
    }

    /// A link that leads to the project's own files has to lead to the copy's.
    fn link_to(&self, file: &Path, project: &Path) -> Origin {
        let Ok(next) = fs::read_link(file) else {
            return Origin::Link(file.to_owned());
        };
        // The change may have deleted what the link leads to.
        let target = disk::real(&file.with_file_name("").join(next));
        match target.strip_prefix(project) {
            Ok(inside) if inside.iter().all(|part| part != NODE_MODULES) => {
                Origin::Link(self.root.join(inside))
            }
            _ => Origin::Link(file.to_owned()),
        }
    }

    fn update(
        &mut self,
        project: &Path,
        wanted: BTreeMap<String, (Origin, Option<&Replacement>)>,
        mut known: BTreeMap<String, KeptFile>,
    ) -> io::Result<()> {
        for path in known.keys().filter(|path| !wanted.contains_key(*path)) {
            disk::make_room(&self.root, path)?;
            disk::remove_with_empty_folders(&self.root.join(path), &self.root)?;
        }
        // On Windows, what a link leads to decides its kind, so that has to be there first.
        let mut wanted = Vec::from_iter(wanted);
        wanted.sort_by_key(|(_, (origin, _))| matches!(origin, Origin::Link(_)));
        for (path, (origin, replacement)) in wanted {
            let file = self.root.join(&path);
            let mut stamp = disk::stamp_with_mode(&file);
            if !known
                .remove(&path)
                .is_some_and(|kept| kept.origin == origin && kept.stamp == stamp)
            {
                let earlier = view::modified(&file);
                disk::make_room(&self.root, &path)?;
                match (&origin, replacement) {
                    (_, Some(replacement)) => replacement.write(&self.root, earlier)?,
                    (Origin::Link(target), _) => platform::link(target, &file)?,
                    _ if copy_if_present(&project.join(&path), &file)? => {
                        view::mark_as_new(&file, earlier)?
                    }
                    _ => {}
                }
                stamp = disk::stamp_with_mode(&file);
            }
            self.manifest.insert(path, KeptFile { origin, stamp });
        }
        Ok(())
    }

    fn copy_ignored(&self, project: &Path, path: &str, metadata: &Metadata) -> io::Result<()> {
        let (source, file) = (project.join(path), self.root.join(path));
        if metadata.is_dir() && file.symlink_metadata().is_ok_and(|own| own.is_dir()) {
            return Ok(());
        }
        disk::make_room(&self.root, path)?;
        if metadata.is_dir() {
            fs::create_dir(file)?;
        } else if metadata.is_file() && copy_if_present(&source, &file)? {
            platform::set_modified(&file, metadata.modified()?)?;
        } else if let (true, Origin::Link(target)) = (cfg!(unix), self.link_to(&source, project)) {
            platform::link(&target, &file)?;
        }
        Ok(())
    }

    /// Removes the ignored files, and whatever the run wrote or changed.
    fn tidy(&self) -> io::Result<()> {
        let paths = self.manifest.keys();
        let folders: HashSet<_> = paths.flat_map(|path| path::folders_above(path)).collect();
        let mut pending = vec![self.root.clone()];
        while let Some(place) = pending.pop() {
            let (path, metadata) = (
                disk::relative(&place, &self.root),
                place.symlink_metadata()?,
            );
            let kept = self.manifest.get(&path);
            if metadata.is_dir() && folders.contains(path.as_str()) {
                pending.extend(disk::entries(&place));
            } else if kept.is_none_or(|kept| kept.stamp != disk::stamp_of(&metadata)) {
                disk::remove(&place)?;
            }
        }
        fs::write(
            self.folder.join(MANIFEST),
            serde_json::to_vec(&self.manifest)?,
        )
    }
}

impl Drop for ProjectCopy {
    fn drop(&mut self) {
        if self.tidy().is_err() {
            let _ = disk::remove(&self.folder);
        }
    }
}

impl Contents<'_> {
    fn has_files_in(&self, folder: &str) -> bool {
        let prefix = path::child(folder, "");
        let next = self.kept.range(prefix.clone()..).next();
        next.is_some_and(|(path, _)| path.starts_with(&prefix))
    }

    /// Whether a kept file stands at `path`, or in the place of a folder above it.
    fn hides(&self, path: &str) -> bool {
        path::folders_above(path)
            .chain([path])
            .any(|place| self.kept.contains_key(place))
    }
}

fn size_of(entry: &ignored::Entry) -> u64 {
    entry
        .contents
        .iter()
        .map(|(_, metadata)| metadata.len())
        .sum()
}

/// A file that has gone meanwhile, or that the user cannot read either, is left out.
fn copy_if_present(from: &Path, to: &Path) -> io::Result<bool> {
    match fs::copy(from, to) {
        Err(error)
            if disk::is_absence(&error) || error.kind() == io::ErrorKind::PermissionDenied =>
        {
            Ok(false)
        }
        copied => copied.map(|_| true),
    }
}

/// Tools write their caches into `node_modules` too, so a copy has its own.
fn packages(node_modules: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in disk::entries(node_modules) {
        match &*disk::file_name(&entry) {
            ".cache" | ".tmp" | ".vite" | ".vite-temp" | ".vitest" | ".vue-global-types" => {}
            name if name.starts_with('@') => found.extend(disk::entries(&entry)),
            _ => found.push(entry),
        }
    }
    found
}

/// Rebuilds the folders above the project in `top`, so that a path such as `../shared` still leads
/// somewhere. Returns the project's place among them.
fn mirror_neighbours(project: &Path, top: &Path, with_links: bool) -> io::Result<PathBuf> {
    let mut levels: Vec<_> = project.ancestors().take(MIRRORED_LEVELS).collect();
    let mut mirror = top.to_owned();
    while let Some(level) = levels.pop() {
        let (Some(parent), Some(name)) = (level.parent(), level.file_name()) else {
            continue;
        };
        fs::create_dir_all(mirror.join(name))?;
        for entry in disk::entries(&mirror) {
            if entry.is_symlink() && (!with_links || !entry.exists()) {
                disk::remove(&entry)?;
            }
        }
        let neighbours = fs::read_dir(parent).into_iter().flatten().flatten();
        for neighbour in neighbours.take(if with_links { MIRRORED_ENTRIES } else { 0 }) {
            // The link is usually there from the last run.
            let _ = platform::link(&neighbour.path(), &mirror.join(neighbour.file_name()));
        }
        mirror.push(name);
    }
    Ok(mirror)
}
