//! Reviews of many past commits or turns.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::text::{BAD, DOUBTFUL, STRONG, gap, headline};
use super::{Rendered, machine};
use crate::base::finding::Level;
use crate::base::show::{count, printable};
use crate::review::Review;

/// One past commit or turn.
pub struct Replayed {
    pub id: String,
    /// The id as a list shows it.
    pub label: String,
    pub title: String,
    pub review: Review,
    /// For a turn, the calls that wrote.
    pub calls: Option<Vec<WritingCall>>,
}

#[derive(Serialize)]
pub struct WritingCall {
    pub id: Option<String>,
    /// `edit` or `shell`.
    pub kind: &'static str,
    /// Files, or folders where a command does not name its files.
    pub paths: Vec<String>,
}

/// How many of the reviews had a block, and how many a warning.
#[derive(Default, Serialize)]
struct Tally {
    blocked: usize,
    warned: usize,
}

impl Tally {
    fn add(&mut self, level: Level) {
        match level {
            Level::Block => self.blocked += 1,
            Level::Warn => self.warned += 1,
        }
    }
}

#[derive(Default)]
struct Totals<'a> {
    all: Tally,
    by_rule: BTreeMap<&'a str, Tally>,
    unchecked: usize,
}

impl<'a> Totals<'a> {
    fn of(past: &'a [Replayed]) -> Self {
        let mut totals = Self::default();
        for Replayed { review, .. } in past {
            totals.unchecked += usize::from(!review.unchecked.is_empty());
            for level in [Level::Block, Level::Warn] {
                let rules: BTreeSet<_> = review
                    .at(level)
                    .into_iter()
                    .map(|finding| finding.rule.as_str())
                    .collect();
                if !rules.is_empty() {
                    totals.all.add(level);
                }
                for rule in rules {
                    totals.by_rule.entry(rule).or_default().add(level);
                }
            }
        }
        totals
    }
}

pub fn render(noun: &str, past: &[Replayed]) -> Rendered {
    let Totals {
        all,
        by_rule,
        unchecked,
    } = Totals::of(past);
    let mut text: String = past.iter().map(section).collect();
    if !by_rule.is_empty() {
        text += &format!(
            "{STRONG}{:<22} {:>7} {:>7}{STRONG:#}\n",
            "rule", "blocked", "warned"
        );
        for (rule, Tally { blocked, warned }) in &by_rule {
            text += &format!("{:<22} {blocked:>7} {warned:>7}\n", printable(rule));
        }
        text.push('\n');
    }
    let Tally { blocked, warned } = all;
    let reviewed = count(past.len(), noun);
    text += &format!(
        "{reviewed}: {blocked} blocked, {warned} with a warning, {unchecked} not checked in full\n"
    );
    let json = json!({
        "reviewed": past.len(),
        "blocked": blocked,
        "warned": warned,
        "unchecked": unchecked,
        "rules": by_rule,
        format!("{noun}s"): past.iter().map(to_json).collect::<Value>(),
    });
    Rendered { text, json }
}

/// The findings of one commit or turn. The text is empty if it has none.
fn section(replayed: &Replayed) -> String {
    let Replayed {
        label,
        title,
        review,
        ..
    } = replayed;
    if review.findings.is_empty() && review.unchecked.is_empty() {
        return String::new();
    }
    let mut text = format!(
        "{STRONG}{}{STRONG:#} {}\n",
        printable(label),
        printable(title)
    );
    for finding in &review.findings {
        text += &match finding.level {
            Level::Block => format!("  {BAD}block{BAD:#} {}\n", headline(finding)),
            Level::Warn => format!("  {DOUBTFUL}warn{DOUBTFUL:#}  {}\n", headline(finding)),
        };
    }
    for entry in &review.unchecked {
        text += &format!("  not checked: {}\n", gap(entry));
    }
    text + "\n"
}

fn to_json(replayed: &Replayed) -> Value {
    let mut value = json!({"id": replayed.id, "title": replayed.title});
    for (key, field) in machine::json(&replayed.review)
        .as_object()
        .into_iter()
        .flatten()
    {
        value[key] = field.clone();
    }
    if let Some(calls) = &replayed.calls {
        value["calls"] = json!(calls);
    }
    value
}
