//! The project's own rules: a regular expression, a structural pattern, or files that are frozen.

use super::{Hit, Scope};
use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::change::{FileChange, Status};
use crate::lang::pattern::Pattern;
use crate::lang::{Language, Region, Source};

pub struct Criterion {
    pub id: String,
    /// `None` switches it off.
    pub level: Option<Level>,
    pub paths: Option<Globs>,
    pub exclude: Globs,
    pub language: Option<Language>,
    pub test: Test,
    pub message: Option<String>,
}

pub enum Test {
    Regex(regex::Regex, Option<Region>),
    Pattern(Pattern),
    Forbid(Vec<Status>),
}

impl Criterion {
    pub fn scope(&self) -> Scope {
        if matches!(self.test, Test::Forbid(_)) {
            Scope::Path
        } else {
            Scope::Lines
        }
    }

    pub fn check(&self, file: &FileChange) -> Vec<Hit> {
        let Some(level) = self.level else {
            return Vec::new();
        };
        let hit = |line, fault: &str, remedy: &str| match &self.message {
            Some(message) => Hit::new(level, line, message.trim(), remedy),
            None => Hit::new(level, line, fault, remedy),
        };
        let rewrite = "rewrite it to meet this criterion of the project";
        let in_language = |source: &&Source| {
            self.language.is_none_or(|it| {
                it == source.language
                    || (it, source.language) == (Language::TypeScript, Language::Tsx)
            })
        };
        match (
            &self.test,
            file.text()
                .filter(in_language)
                .filter(|_| self.covers(&file.path)),
        ) {
            (Test::Regex(regex, region), Some(source)) => {
                let hits = file.fresh_lines().filter_map(|(line, text)| {
                    let mut found = regex.find_iter(text).filter(|found| {
                        region.is_none_or(|it| it == source.region(line, found.start()))
                    });
                    // A line that matches once more than it did has a new fault.
                    let subject = found.next().map(|first| {
                        found.fold(first.as_str().to_owned(), |all, next| all + next.as_str())
                    })?;
                    Some(hit(line, &format!("the line matches `{regex}`"), rewrite).about(&subject))
                });
                hits.collect()
            }
            (Test::Pattern(pattern), Some(source)) => {
                let fresh = pattern
                    .find(source)
                    .into_iter()
                    .map(|range| source.line_at(range.start))
                    .filter(|&line| file.is_fresh(line));
                fresh
                    .map(|line| hit(line, "the code matches a forbidden pattern", rewrite))
                    .collect()
            }
            (Test::Forbid(forbidden), _) => {
                // A rename deletes one path and creates another.
                let events = match file.status {
                    Status::Renamed => vec![
                        (Status::Deleted, file.old_path()),
                        (Status::Created, file.path.as_str()),
                    ],
                    status => vec![(status, file.path.as_str())],
                };
                let line = file
                    .hunks
                    .first()
                    .filter(|_| file.status == Status::Modified)
                    .map_or(1, |hunk| hunk.new.start + 1);
                let line = line.min(file.text().map_or(1, |new| new.line_count().max(1)));
                let found = events
                    .into_iter()
                    .find(|(status, path)| forbidden.contains(status) && self.covers(path));
                let found = found.map(|(status, path)| {
                    let verb = format!("{status:?}").to_lowercase();
                    hit(
                        line,
                        &format!("this file must not be {verb}"),
                        &format!("undo it: {path} must not be {verb}"),
                    )
                });
                found.into_iter().collect()
            }
            (_, None) => Vec::new(),
        }
    }

    fn covers(&self, path: &str) -> bool {
        self.paths.as_ref().is_none_or(|globs| globs.matches(path)) && !self.exclude.matches(path)
    }
}
