//! Reading the reviewer's answer, and holding each of its claims to proof.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::instructions::Document;
use crate::base::ascii::re;
use crate::base::{disk, secrets};
use crate::change::FileChange;
use crate::lang::Source;

/// A quote that is shorter than this could match a line by chance.
const SHORTEST_EVIDENCE: usize = 4;
/// How many of an answer's braces are tried as the start of its object.
const BRACES: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Proven {
    pub path: String,
    pub line: usize,
    pub message: String,
    /// The quoted line, if the change removed it.
    pub removed: Option<String>,
    /// The quoted rule with its file's name, if it is really there and the code is new.
    pub criterion: Option<String>,
}

/// The findings of the first object that has some, whatever text is around it. `None` when no
/// object has a list of them in the right form.
pub fn claims(answer: &str) -> Option<Vec<Value>> {
    let mut found = None;
    for (at, _) in answer.match_indices('{').take(BRACES) {
        let mut values = serde_json::Deserializer::from_str(&answer[at..]).into_iter::<Value>();
        let Some(Ok(value)) = values.next() else {
            continue;
        };
        // A client may wrap the model's text in a report of its own.
        let own = value["findings"].as_array().cloned();
        match own.or_else(|| claims(value["result"].as_str()?)) {
            Some(list) if list.is_empty() => found = Some(list),
            Some(list) => return list.iter().any(Value::is_object).then_some(list),
            None => {}
        }
    }
    found
}

pub struct ClaimChecker<'a> {
    pub root: &'a Path,
    pub files: &'a [&'a FileChange],
    pub documents: &'a [Document],
    pub takes_removals: bool,
}

impl ClaimChecker<'_> {
    pub fn prove(&self, claim: &Value) -> Option<Proven> {
        let file = self.file(claim["path"].as_str()?)?;
        let quote = Quote::of(claim)?;
        let written = file.text();
        let written = written.and_then(|new| quote.place(new, |line| file.is_fresh(line)));
        let (line, removed) = match written {
            Some(line) => (line, None),
            None => {
                let old = file.old_text().filter(|_| self.takes_removals)?;
                let line = quote.place(old, |line| file.is_gone(line))?;
                let now = file.text().map_or(line, |_| file.new_line_for(line));
                let redacted = secrets::redact(&old.text);
                (now, redacted.lines().nth(line - 1).map(str::to_owned))
            }
        };
        let rule = claim["criterion"].as_str().unwrap_or_default();
        let mut documents = self.documents.iter();
        let criterion = documents.find_map(|document| document.cite(rule, &file.path));
        let is_old = removed.is_none() && quote.was_there(file, line);
        let message = claim["message"]
            .as_str()
            .unwrap_or("the reviewer objects to this line");
        Some(Proven {
            path: file.path.clone(),
            line,
            message: secrets::redact_excerpt(message).into_owned(),
            removed,
            criterion: criterion.filter(|_| !is_old),
        })
    }

    fn file(&self, written: &str) -> Option<&FileChange> {
        let written = re!(r"^(.+):\d+$").first(written).unwrap_or(written);
        let path = disk::relative(written.as_ref(), self.root);
        let spellings = [
            path.as_str(),
            path.trim_start_matches("./"),
            path.strip_prefix("b/").unwrap_or(&path),
            path.strip_prefix("a/").unwrap_or(&path),
        ];
        let find = |path: &str| self.files.iter().copied().find(|file| file.path == path);
        spellings.into_iter().find_map(find)
    }
}

/// The evidence of a claim.
struct Quote {
    /// The quoted lines, without white space and without the marks of a diff or a listing.
    lines: Vec<String>,
    claimed_line: usize,
}

impl Quote {
    fn of(claim: &Value) -> Option<Self> {
        let evidence = claim["evidence"].as_str()?.trim().trim_matches('`');
        let mut lines: Vec<_> = evidence.trim_end_matches("...").trim().lines().collect();
        // If the quote shows both sides of a hunk, use the new one.
        if lines.iter().any(|line| line.starts_with('+')) {
            lines.retain(|line| !line.starts_with('-'));
        }
        let mark = |line| re!(r"^(?:[+-]|\d+ ?[:|] )").first(line).unwrap_or_default();
        let unmarked = lines.iter().map(|line| &line[mark(line).len()..]);
        let number = &claim["line"];
        let number = number.as_u64().or_else(|| number.as_str()?.parse().ok());
        Some(Self {
            lines: unmarked.map(squeezed).collect(),
            claimed_line: number.unwrap_or_default() as usize,
        })
    }

    /// The first quoted line that belongs to the change. Models miscount lines, so the claimed
    /// number only chooses among the places where the quote matches.
    fn place(&self, source: &Source, is_own: impl Fn(usize) -> bool) -> Option<usize> {
        let own_line = |start: usize| {
            let mut lines = (start..).zip(&self.lines);
            let (line, _) = lines.find(|(line, text)| is_own(*line) && !text.is_empty())?;
            Some(line)
        };
        let mut starts: Vec<_> = (1..=source.line_count()).collect();
        starts.retain(|&start| self.starts_at(source, start));
        if starts.contains(&self.claimed_line) {
            return own_line(self.claimed_line);
        }
        starts.sort_by_key(|start| start.abs_diff(self.claimed_line));
        starts.into_iter().find_map(own_line)
    }

    /// Whether the quoted text, or all the code of its line, was there before the change.
    fn was_there(&self, file: &FileChange, line: usize) -> bool {
        let code = |source: &Source, line| squeezed(&source.uncommented(source.line_range(line)));
        let (Some(old), Some(new)) = (file.old_text(), file.text()) else {
            return false;
        };
        file.replaced_by(line).any(|(number, text)| {
            let is_same_code = new.has_code(line) && code(old, number) == code(new, line);
            is_same_code
                || squeezed(text).contains(&self.lines.concat())
                    && squeezed(new.line(line)) != self.lines.concat()
        })
    }

    fn starts_at(&self, source: &Source, start: usize) -> bool {
        let whole = self.lines.concat();
        let is_distinctive = whole.len() >= SHORTEST_EVIDENCE
            || !whole.is_empty() && squeezed(source.line(start)) == whole;
        is_distinctive
            && (start..).zip(&self.lines).all(|(line, quoted)| {
                let text = source.line(line);
                squeezed(text).contains(quoted) || {
                    let shown = secrets::redact(&secrets::redact_line(source.line(line - 1), text));
                    squeezed(&shown).contains(quoted)
                }
            })
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
