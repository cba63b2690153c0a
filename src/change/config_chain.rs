//! The files that make up a config, as they stood at some moment: the user's own, the project's,
//! and those that they extend.

use std::path::{Path, PathBuf};

use serde_yaml::Value;

use super::gate_files::CONFIG_NAMES;
use crate::base::content::Content;
use crate::base::disk;

const USER_NAMES: [&str; 2] = ["stopgate/config.yml", "stopgate/config.yaml"];

pub struct ConfigFile {
    /// The path as the extending file spells it, with no link resolved.
    pub path: PathBuf,
    /// The name to show: relative to the project's root, or absolute.
    pub name: String,
    pub content: Content,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    User,
    Project,
    Extended,
}

#[derive(Default)]
pub struct ConfigChain {
    /// Later files override earlier ones. Absent files are listed too, since a turn may create
    /// them.
    pub files: Vec<ConfigFile>,
    pub broken: Option<BrokenLink>,
}

/// An item of `extends` that leads to no file, or back to a file that extends it.
pub struct BrokenLink {
    /// The name of the file that contains the item.
    pub holder: String,
    pub written: String,
    pub is_circular: bool,
}

struct Walk<'a> {
    root: &'a Path,
    read: &'a dyn Fn(&Path) -> Content,
    /// The real places of the files whose `extends` are being followed.
    open: Vec<PathBuf>,
    chain: ConfigChain,
}

impl ConfigChain {
    pub fn on_disk(root: &Path) -> Self {
        Self::of(root, None, &disk::read_through_link)
    }

    /// `substitute` takes the place of the project's config.
    pub fn of(root: &Path, substitute: Option<&Path>, read: &dyn Fn(&Path) -> Content) -> Self {
        let mut walk = Walk {
            root,
            read,
            open: Vec::new(),
            chain: ConfigChain::default(),
        };
        if let Some(folder) = user_folder() {
            walk.add(walk.first_of(&folder, USER_NAMES, Origin::User));
        }
        let project = match substitute {
            Some(path) => walk.file(path.to_owned(), Origin::Project),
            None => walk.first_of(root, CONFIG_NAMES, Origin::Project),
        };
        walk.add(project);
        walk.chain
    }

    pub fn present(&self) -> impl Iterator<Item = &ConfigFile> {
        let files = self.files.iter();
        files.filter(|file| file.content != Content::Absent)
    }
}

impl Walk<'_> {
    fn file(&self, path: PathBuf, origin: Origin) -> ConfigFile {
        let content = (self.read)(&path);
        let place = match origin {
            Origin::Extended => disk::locate(&path),
            _ => path.clone(),
        };
        ConfigFile {
            name: disk::relative(&place, self.root),
            content,
            path,
            origin,
        }
    }

    fn first_of(&self, folder: &Path, names: [&str; 2], origin: Origin) -> ConfigFile {
        let [usual, other] = names.map(|name| self.file(folder.join(name), origin));
        if usual.content == Content::Absent && other.content != Content::Absent {
            other
        } else {
            usual
        }
    }

    fn add(&mut self, file: ConfigFile) {
        for written in extends(&file.content) {
            self.open.push(disk::real(&file.path));
            self.follow(&file, written);
            self.open.pop();
        }
        self.chain.files.push(file);
    }

    fn follow(&mut self, holder: &ConfigFile, written: String) {
        let path = match written.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((inside, home)) => home.join(inside),
            None => holder.path.with_file_name(&written),
        };
        let place = disk::real(&path);
        let is_circular = self.open.contains(&place);
        let file = self.file(path, Origin::Extended);
        if is_circular || file.content == Content::Absent {
            self.chain.broken.get_or_insert(BrokenLink {
                holder: holder.name.clone(),
                written,
                is_circular,
            });
        }
        let mut known = self.chain.files.iter();
        if !is_circular && !known.any(|earlier| disk::real(&earlier.path) == place) {
            self.add(file);
        }
    }
}

/// The items of `extends`. Whatever is wrong with the file is for the config's parser to report.
fn extends(content: &Content) -> Vec<String> {
    let text = content.text().filter(|text| text.contains("extends"));
    let keys: Value = serde_yaml::from_str(&text.unwrap_or_default()).unwrap_or_default();
    let items = match &keys["extends"] {
        Value::Sequence(items) => items.as_slice(),
        Value::Null => &[],
        one => std::slice::from_ref(one),
    };
    let as_text = |item: &Value| match item.as_str() {
        Some(text) => text.to_owned(),
        None => serde_yaml::to_string(item)
            .unwrap_or_default()
            .trim()
            .to_owned(),
    };
    items.iter().map(as_text).collect()
}

fn user_folder() -> Option<PathBuf> {
    let named = disk::path_in_variable("XDG_CONFIG_HOME").filter(|folder| folder.is_absolute());
    named.or_else(|| match std::env::consts::OS {
        "windows" => disk::path_in_variable("APPDATA"),
        "macos" => Some(std::env::home_dir()?.join("Library/Application Support")),
        _ => Some(std::env::home_dir()?.join(".config")),
    })
}
