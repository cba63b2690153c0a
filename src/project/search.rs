//! Searching the project's text. A pass over it costs the same for one text as for a thousand, so
//! a search is only noted when it is first asked for. The review then runs all of them together,
//! and asks again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use aho_corasick::AhoCorasick;

use super::Storage;
use crate::base::content::Content;
use crate::base::globs::Globs;
use crate::base::path;
use crate::base::text::decode;
use crate::base::threads::{self, lock};
use crate::base::unknown::{Answer, Unknown};
use crate::lang::{Source, role};

/// The answer until a search has run, which stands only if there is no time left to run it.
const NOT_RUN: &str =
    "the search of the project has not finished; have git ignore what is generated";

#[derive(Clone, PartialEq, Eq, Hash)]
struct Query {
    text: String,
    extensions: Vec<String>,
}

#[derive(Default)]
pub struct Searches {
    open: Mutex<HashSet<Query>>,
    answered: Mutex<HashMap<Query, Answer<Vec<String>>>>,
}

impl Searches {
    pub fn ask(&self, texts: &[String], extensions: &[&str]) -> Answer<BTreeSet<String>> {
        let extensions: Vec<_> = extensions
            .iter()
            .map(|&extension| extension.to_owned())
            .collect();
        let answered = lock(&self.answered);
        let mut paths = BTreeSet::new();
        let mut is_complete = true;
        for text in texts.iter().filter(|text| !text.is_empty()) {
            let query = Query {
                text: text.clone(),
                extensions: extensions.clone(),
            };
            match answered.get(&query) {
                Some(answer) => paths.extend(answer.clone()?),
                None => {
                    lock(&self.open).insert(query);
                    is_complete = false;
                }
            }
        }
        if is_complete {
            Ok(paths)
        } else {
            Err(Unknown::because(NOT_RUN))
        }
    }

    pub fn run(&self, storage: &dyn Storage, excluded: &Globs, deadline: Instant) -> bool {
        let queries: Vec<_> = lock(&self.open).drain().collect();
        if queries.is_empty() {
            return false;
        }
        let found = Pass::over(storage, &queries, excluded, deadline).and_then(|pass| pass.run());
        let mut answered = lock(&self.answered);
        for (index, query) in queries.iter().enumerate() {
            let answer = found.as_ref().map(|holders| holders[index].clone());
            answered.insert(query.clone(), answer.map_err(Clone::clone));
        }
        true
    }
}

/// One pass over the files that any of the queries is about.
struct Pass<'a> {
    storage: &'a dyn Storage,
    queries: &'a [Query],
    excluded: &'a Globs,
    deadline: Instant,
    paths: Vec<String>,
    texts: AhoCorasick,
    next: AtomicUsize,
    /// For each query, the paths of the files that match it.
    holders: Mutex<Vec<Vec<String>>>,
}

impl<'a> Pass<'a> {
    fn over(
        storage: &'a dyn Storage,
        queries: &'a [Query],
        excluded: &'a Globs,
        deadline: Instant,
    ) -> Answer<Self> {
        let extensions: HashSet<_> = queries
            .iter()
            .flat_map(|query| &query.extensions)
            .map(String::as_str)
            .collect();
        let mut paths = storage.paths()?;
        paths.retain(|file| extensions.contains(path::extension(file)));
        log::debug!(
            "searching {} files for {} texts",
            paths.len(),
            queries.len()
        );
        let texts = AhoCorasick::new(queries.iter().map(|query| &query.text));
        Ok(Self {
            storage,
            queries,
            excluded,
            deadline,
            paths,
            texts: texts.map_err(|error| {
                Unknown::because(format!("the project cannot be searched ({error})"))
            })?,
            next: AtomicUsize::new(0),
            holders: Mutex::new(vec![Vec::new(); queries.len()]),
        })
    }

    fn run(&self) -> Answer<Vec<Vec<String>>> {
        std::thread::scope(|scope| {
            for _ in 0..threads::useful_for(self.paths.len()) {
                scope.spawn(|| self.work());
            }
        });
        if self.next.load(Ordering::Relaxed) < self.paths.len() {
            return Err(Unknown::because(NOT_RUN));
        }
        Ok(std::mem::take(&mut lock(&self.holders)))
    }

    fn work(&self) {
        while Instant::now() < self.deadline
            && let Some(file) = self.paths.get(self.next.fetch_add(1, Ordering::Relaxed))
        {
            let extension = path::extension(file);
            for index in self.queries_met_by(file) {
                if self.queries[index]
                    .extensions
                    .iter()
                    .any(|wanted| wanted == extension)
                {
                    lock(&self.holders)[index].push(file.clone());
                }
            }
        }
    }

    fn queries_met_by(&self, file: &str) -> HashSet<usize> {
        match self.storage.read(file) {
            Content::Bytes(bytes) => {
                let text = decode(&bytes);
                let matches = self.texts.find_overlapping_iter(text.as_bytes());
                let whole = matches.filter(|found| is_whole(text.as_bytes(), found.range()));
                whole.map(|found| found.pattern().as_usize()).collect()
            }
            // An unreadable file may hold anything, so it counts as a match. The caller then
            // reports why it cannot be read.
            Content::Unreadable(_)
                if !self.excluded.matches(file) && !role::is_generated(&Source::new(file, b"")) =>
            {
                (0..self.queries.len()).collect()
            }
            _ => HashSet::new(),
        }
    }
}

/// Whether `text` holds `wanted` as whole words.
pub fn holds(text: &str, wanted: &str) -> bool {
    let mut places = text.match_indices(wanted);
    !wanted.is_empty() && places.any(|(at, _)| is_whole(text.as_bytes(), at..at + wanted.len()))
}

/// Whether neither end of `range` lies inside a word.
fn is_whole(bytes: &[u8], range: Range<usize>) -> bool {
    let is_in_word = |at: usize| {
        bytes
            .get(at)
            .is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
    };
    let splits_word = |at: usize| at > 0 && is_in_word(at - 1) && is_in_word(at);
    !splits_word(range.start) && !splits_word(range.end)
}
