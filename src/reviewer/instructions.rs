//! The project's written rules, as they stood before the change.

use std::collections::{BTreeSet, VecDeque};

use pulldown_cmark::{Event, Parser, Tag};

use super::sentences;
use crate::base::ascii::re;
use crate::base::finding::Unchecked;
use crate::base::globs::Globs;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, limits, path, secrets};
use crate::change::{ChangeSet, FileChange};
use crate::config::Reviewer;
use crate::lang::Files;

/// The instruction files that agent clients read in each folder.
const NAMES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"];
/// Claude Code also reads each Markdown file below this folder. A link may lead back into it.
const RULES: &str = ".claude/rules";
const RULE_DEPTH: usize = 8;

pub struct Document {
    pub name: String,
    /// The document applies to the files below this folder.
    pub folder: String,
    /// A rule of Claude Code's may be about only some of those files.
    paths: Option<Globs>,
    /// The document's text, with its secrets redacted.
    pub text: String,
}

impl Document {
    fn holds_for(&self, file: &str) -> bool {
        path::folders_above(file).any(|folder| folder == self.folder)
            && self.paths.as_ref().is_none_or(|paths| paths.matches(file))
    }

    /// The sentence that `quote` repeats, after the document's name, if the document applies to
    /// `file`.
    pub fn cite(&self, quote: &str, file: &str) -> Option<String> {
        let found = sentences::find(&self.text, quote).filter(|_| self.holds_for(file))?;
        let words: Vec<_> = found.split_whitespace().collect();
        Some(format!("{}: \"{}\"", self.name, words.join(" ")))
    }
}

/// A file that may hold instructions.
struct Wanted {
    path: String,
    folder: String,
    /// The config names the file, so its absence is an error.
    is_named: bool,
}

/// The instructions for a ready-made reviewer. Any other reviewer gets none. A file that cannot be
/// read is added to `unchecked`.
pub fn gather(
    reviewer: &Reviewer,
    files: &[&FileChange],
    change: &ChangeSet,
    unchecked: &mut Vec<Unchecked>,
) -> Vec<Document> {
    let Some(ready_made) = &reviewer.ready_made else {
        return Vec::new();
    };
    let mut queue = match &ready_made.instructions {
        Some(paths) => paths.iter().map(|path| named(path)).collect(),
        None => usual(files, change),
    };
    let mut documents = Vec::from_iter(of_criteria(&reviewer.criteria));
    while let Some(wanted) = queue.pop_front() {
        match read(&wanted, change, &documents) {
            Ok(Some(document)) if files.iter().any(|file| document.holds_for(&file.path)) => {
                queue.extend(imports(&document));
                documents.push(document);
            }
            Ok(_) => {}
            Err(cause) => {
                let reason = format!("the reviewer was not given these instructions: {cause}");
                unchecked.push(Unchecked::new(wanted.path, reason));
            }
        }
    }
    documents
}

fn named(path: &str) -> Wanted {
    Wanted {
        path: path.to_owned(),
        folder: String::new(),
        is_named: true,
    }
}

/// The usual instruction files: the root's first, and then those of the folders above the changed
/// files.
fn usual(files: &[&FileChange], change: &ChangeSet) -> VecDeque<Wanted> {
    let above = files
        .iter()
        .flat_map(|file| path::folders_above(&file.path));
    let mut wanted = VecDeque::new();
    for folder in above.chain([""]).collect::<BTreeSet<_>>() {
        wanted.extend(NAMES.map(|name| Wanted {
            path: path::child(folder, name),
            folder: folder.to_owned(),
            is_named: false,
        }));
    }
    let mut folders = vec![RULES.to_owned()];
    while let Some(folder) = folders.pop() {
        for name in change
            .before
            .list(&folder)
            .ok()
            .flatten()
            .iter()
            .flat_map(|names| names.iter())
        {
            let path = path::child(&folder, name);
            match path::extension(name) {
                "md" => wanted.push_back(Wanted {
                    is_named: false,
                    ..named(&path)
                }),
                _ if path.split('/').count() < RULE_DEPTH => folders.push(path),
                _ => {}
            }
        }
    }
    wanted
}

/// The globs under `paths` in the front matter of a rule, with `{a,b}` as a choice.
fn paths_of_rule(text: &str) -> Option<Globs> {
    let front = re!(r"(?s)\A---\r?\n(.*?)\n---").first(text)?;
    let keys: serde_yaml::Value = serde_yaml::from_str(front).ok()?;
    let patterns: Vec<String> = match keys.get("paths")? {
        serde_yaml::Value::String(pattern) => vec![pattern.clone()],
        list => serde_yaml::from_value(list.clone()).ok()?,
    };
    Globs::new(patterns.iter().map(String::as_str)).ok()
}

fn of_criteria(criteria: &[String]) -> Option<Document> {
    (!criteria.is_empty()).then(|| Document {
        name: "the config's criteria".to_owned(),
        folder: String::new(),
        paths: None,
        text: secrets::redact(&criteria.join("\n\n")),
    })
}

/// Reads an instruction file. Returns `None` if it is missing, or is among the `known` ones.
fn read(wanted: &Wanted, change: &ChangeSet, known: &[Document]) -> Answer<Option<Document>> {
    let source = match readable_place(&wanted.path, change)? {
        Some(place) => change.before.read(&place)?,
        None => None,
    };
    let Some(source) = source.filter(|source| !source.is_binary()) else {
        let cause =
            "before the change, it was no text file of the repository; correct `instructions`";
        return if wanted.is_named {
            Err(Unknown::because(cause))
        } else {
            Ok(None)
        };
    };
    let is_same = |other: &Document| {
        other.name == source.path && [&wanted.folder, ""].contains(&other.folder.as_str())
    };
    if known.iter().any(is_same) {
        return Ok(None);
    }
    let used: usize = known.iter().map(|other| other.text.len()).sum();
    if used + source.text.len() > limits::MODEL_INPUT_BYTES / 2 {
        return Err(Unknown::because(
            "they do not fit; name fewer under `instructions`",
        ));
    }
    Ok(Some(Document {
        name: source.path.clone(),
        folder: wanted.folder.clone(),
        paths: paths_of_rule(&source.text).filter(|_| path::is_within(&wanted.path, RULES)),
        text: secrets::redact(&source.text),
    }))
}

/// Where `path` leads, unless that is outside the repository, git's own, or ignored.
fn readable_place(path: &str, change: &ChangeSet) -> Answer<Option<String>> {
    if let Some(file) = change.file_ever_at(path) {
        return Ok((!file.is_ignored).then(|| path.to_owned()));
    }
    let target = disk::real(&change.root.join(path));
    let place = disk::relative(&target, &change.root);
    let is_inside = target.starts_with(&change.root) && place.split('/').all(|part| part != ".git");
    let is_readable =
        is_inside && change.before.exists(&place)? && !change.before.is_ignored(&place)?;
    Ok(is_readable.then_some(place))
}

/// The files that the document imports with an `@`, outside code.
fn imports(document: &Document) -> Vec<Wanted> {
    let mut code = Vec::new();
    for (event, range) in Parser::new(&document.text).into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
            code.push(range);
        }
    }
    let mut wanted = Vec::new();
    for (at, written) in re!(r"(?:^|[\s(])@((?:\\ |[^\s)])+)").all(&document.text) {
        let written = written
            .trim_end_matches(['.', ',', ';', ':'])
            .replace("\\ ", " ");
        let is_prose = !code.iter().any(|range| range.contains(&at));
        if let Some(path) = path::resolve(path::folder(&document.name), &written)
            && is_prose
            && !written.starts_with('/')
        {
            wanted.push(Wanted {
                path,
                folder: document.folder.clone(),
                is_named: false,
            });
        }
    }
    wanted
}
