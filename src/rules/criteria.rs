//! The criteria that a project defines in its config: a regular expression, a structural pattern,
//! or files that must not change.

use regex::Regex;

use super::{Hit, Scope};
use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::change::{FileChange, Status};
use crate::lang::pattern::Pattern;
use crate::lang::{Language, Region, Source};

const REWRITE: &str = "rewrite it to meet this criterion of the project";

pub struct Criterion {
    pub id: String,
    /// `None` switches the criterion off.
    pub level: Option<Level>,
    pub once: bool,
    pub paths: Option<Globs>,
    pub exclude: Globs,
    pub language: Option<&'static Language>,
    pub matcher: Matcher,
    pub message: Option<String>,
}

pub enum Matcher {
    Regex {
        regex: Regex,
        region: Option<Region>,
    },
    Pattern(Pattern),
    Forbid(Vec<Status>),
}

impl Criterion {
    pub fn scope(&self) -> Scope {
        match self.matcher {
            Matcher::Forbid(_) => Scope::Path,
            _ => Scope::Lines,
        }
    }

    pub fn forbids_creation(&self) -> bool {
        matches!(&self.matcher, Matcher::Forbid(actions) if actions.contains(&Status::Created))
    }

    pub fn check(&self, file: &FileChange) -> Vec<Hit> {
        let Some(level) = self.level else {
            return Vec::new();
        };
        let source = file.text().filter(|new| self.applies_to(new));
        let mut hits = match (&self.matcher, source) {
            (Matcher::Forbid(forbidden), _) => {
                Vec::from_iter(self.forbidden_action(file, forbidden))
            }
            (Matcher::Regex { regex, region }, Some(source)) => {
                matching_lines(file, source, regex, *region)
            }
            (Matcher::Pattern(pattern), Some(source)) => matching_code(file, source, pattern),
            (_, None) => Vec::new(),
        };
        for hit in &mut hits {
            hit.level = level;
            if let Some(message) = &self.message {
                hit.message = message.trim().to_owned();
            }
        }
        hits
    }

    fn applies_to(&self, source: &Source) -> bool {
        self.language
            .is_none_or(|language| language.covers(source.language))
            && self.covers(&source.path)
    }

    fn covers(&self, path: &str) -> bool {
        self.paths.as_ref().is_none_or(|globs| globs.matches(path)) && !self.exclude.matches(path)
    }

    fn forbidden_action(&self, file: &FileChange, forbidden: &[Status]) -> Option<Hit> {
        // A rename deletes one path and creates another.
        let actions = match file.status {
            Status::Renamed => vec![
                (Status::Deleted, file.old_path()),
                (Status::Created, &file.path),
            ],
            status => vec![(status, file.path.as_str())],
        };
        let (status, path) = actions
            .into_iter()
            .find(|(status, path)| forbidden.contains(status) && self.covers(path))?;
        let line = if status == Status::Modified {
            file.first_changed_line()
        } else {
            1
        };
        let verb = status.word();
        Some(Hit::block(
            line,
            format!("this file must not be {verb}"),
            format!("undo it: {path} must not be {verb}"),
        ))
    }
}

fn matching_lines(
    file: &FileChange,
    source: &Source,
    regex: &Regex,
    region: Option<Region>,
) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (line, text) in file.fresh_lines() {
        let mut matches: Vec<_> = regex.find_iter(text).collect();
        matches.retain(|found| {
            region.is_none_or(|wanted| wanted == source.region(line, found.start()))
        });
        if !matches.is_empty() {
            // The subject includes every match, so a second match on an edited line counts as a new
            // fault.
            let subject: String = matches.iter().map(regex::Match::as_str).collect();
            hits.push(
                Hit::block(line, format!("the line matches `{regex}`"), REWRITE).about(&subject),
            );
        }
    }
    hits
}

fn matching_code(file: &FileChange, source: &Source, pattern: &Pattern) -> Vec<Hit> {
    let mut hits = Vec::new();
    for range in pattern.find(source) {
        let line = source.line_at(range.start);
        if file.is_fresh(line) {
            hits.push(Hit::block(
                line,
                "the code matches a forbidden pattern",
                REWRITE,
            ));
        }
    }
    hits
}
