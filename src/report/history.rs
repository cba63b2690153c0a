//! Reviews of many past commits or turns.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::machine;
use super::text::{BAD, DOUBTFUL, STRONG, gap, headline};
use crate::base::finding::Level;
use crate::base::show::{count, printable};
use crate::review::Review;

pub struct Past {
    pub id: String,
    pub title: String,
    pub review: Review,
    /// For a turn, the calls that wrote.
    pub calls: Option<Vec<Writer>>,
}

#[derive(Serialize)]
pub struct Writer {
    pub id: Option<String>,
    /// `edit` or `shell`.
    pub kind: &'static str,
    /// Files, or folders where a command does not name its files.
    pub paths: Vec<String>,
}

/// In how many of them there was a block, and in how many a warning.
#[derive(Default, Serialize)]
struct Tally {
    blocked: usize,
    warned: usize,
}

fn tally(past: &[Past], rule: Option<&str>) -> Tally {
    let with = |level| {
        let has = |it: &&Past| {
            it.review
                .findings
                .iter()
                .any(|it| it.level == level && rule.is_none_or(|rule| rule == it.rule))
        };
        past.iter().filter(has).count()
    };
    Tally {
        blocked: with(Level::Block),
        warned: with(Level::Warn),
    }
}

fn by_rule(past: &[Past]) -> BTreeMap<&str, Tally> {
    let rules: std::collections::BTreeSet<_> = past
        .iter()
        .flat_map(|it| &it.review.findings)
        .map(|it| it.rule.as_str())
        .collect();
    rules
        .into_iter()
        .map(|rule| (rule, tally(past, Some(rule))))
        .collect()
}

fn unchecked(past: &[Past]) -> usize {
    past.iter()
        .filter(|it| !it.review.unchecked.is_empty())
        .count()
}

pub fn text(noun: &str, past: &[Past]) -> String {
    let mut text = String::new();
    for Past {
        id, title, review, ..
    } in past
        .iter()
        .filter(|it| !it.review.findings.is_empty() || !it.review.unchecked.is_empty())
    {
        text += &format!(
            "{STRONG}{}{STRONG:#} {}\n",
            printable(
                &id[..if id.contains(' ') {
                    id.len()
                } else {
                    id.floor_char_boundary(9)
                }]
            ),
            printable(title)
        );
        text.extend(review.findings.iter().map(|finding| match finding.level {
            Level::Block => format!("  {BAD}block{BAD:#} {}\n", headline(finding)),
            Level::Warn => format!("  {DOUBTFUL}warn{DOUBTFUL:#}  {}\n", headline(finding)),
        }));
        text.extend(
            review
                .unchecked
                .iter()
                .map(|entry| format!("  not checked: {}\n", gap(entry))),
        );
        text.push('\n');
    }
    let rules = by_rule(past);
    if !rules.is_empty() {
        text += &format!(
            "{STRONG}{:<22} {:>7} {:>7}{STRONG:#}\n",
            "rule", "blocked", "warned"
        );
        text.extend(rules.iter().map(|(rule, it)| {
            format!(
                "{:<22} {:>7} {:>7}\n",
                printable(rule),
                it.blocked,
                it.warned
            )
        }));
        text.push('\n');
    }
    let Tally { blocked, warned } = tally(past, None);
    text + &format!(
        "{}: {blocked} blocked, {warned} with a warning, {} not checked in full\n",
        count(past.len(), noun),
        unchecked(past)
    )
}

pub fn json(noun: &str, past: &[Past]) -> Value {
    let one = |it: &Past| {
        let mut value = json!({"id": it.id, "title": it.title});
        machine::json(&it.review)
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, field)| value[key] = field.clone());
        it.calls
            .iter()
            .for_each(|calls| value["calls"] = json!(calls));
        value
    };
    let Tally { blocked, warned } = tally(past, None);
    json!({
        "reviewed": past.len(), "blocked": blocked, "warned": warned, "unchecked": unchecked(past), "rules": by_rule(past),
        format!("{noun}s"): past.iter().map(one).collect::<Vec<_>>(),
    })
}
