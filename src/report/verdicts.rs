//! The verdict log, as text and as JSON.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::text::{self, BAD, DOUBTFUL, GOOD, STRONG};
use crate::base::finding::Level;
use crate::base::show::{ago, count, printable, printable_lines, shorten};
use crate::state::log::{Entry, LoggedTurn, Verdict};

const EMPTY: &str =
    "No verdict is logged here yet; `stopgate doctor` shows whether the gate runs.\n";

fn label(verdict: Verdict) -> String {
    let (style, word) = match verdict {
        Verdict::Allow => (GOOD, "allow"),
        Verdict::Block => (BAD, "block"),
        Verdict::HandOver => (BAD, "hand-over"),
        Verdict::Error => (DOUBTFUL, "error"),
    };
    format!("{style}{word:<9}{style:#}")
}

fn age(stop: &Entry) -> String {
    stop.time
        .parse::<jiff::Timestamp>()
        .map_or(String::new(), |time| ago(time.as_millisecond()))
}

fn title(stop: &Entry) -> String {
    format!(
        "{}\"{}\"",
        if stop.subagent.is_some() {
            "subagent: "
        } else {
            ""
        },
        printable(&shorten(&stop.prompt, 50))
    )
}

fn to_json(turn: &LoggedTurn) -> Value {
    let last = turn.last();
    json!({
        "id": last.turn, "time": last.time, "project": last.project, "session": last.session, "subagent": last.subagent,
        "prompt": last.prompt, "verdict": last.verdict, "reworks": turn.reworks(), "milliseconds": turn.milliseconds(),
        "files": last.files, "findings": turn.findings(), "stops": turn.stops(),
    })
}

pub fn list(turns: &[LoggedTurn], names_projects: bool) -> (String, Value) {
    let rows = turns.iter().map(|turn| {
        let last = turn.last();
        let files = if last.files.is_empty() { "no edits".to_owned() } else { count(last.files.len(), "file") };
        let (reworks, time) = (count(turn.reworks() as usize, "rework"), turn.milliseconds());
        let project = if names_projects { format!(" in {}", printable(&last.project)) } else { String::new() };
        let findings: String =
            turn.findings().iter().take(3).map(|finding| format!("    {}\n", text::headline(finding))).collect();
        let (id, age, verdict) = (printable(&last.turn), age(last), label(last.verdict));
        format!(
            "{id}  {age:>11}  {verdict}  {reworks:<9}  {files:<8}  {time:>4} ms  {}{project}\n{findings}",
            title(last)
        )
    });
    (
        if turns.is_empty() {
            EMPTY.to_owned()
        } else {
            rows.collect()
        },
        turns.iter().map(to_json).collect(),
    )
}

pub fn full(turn: &LoggedTurn) -> (String, Value) {
    let last = turn.last();
    let mut report = format!(
        "{STRONG}{}{STRONG:#} {} in {}\n",
        printable(&last.turn),
        title(last),
        printable(&last.project)
    );
    for (stop, number) in turn.stops().iter().zip(1..) {
        report += &format!(
            "\nstop {number}: {} {}, {} ms\n",
            label(stop.verdict),
            age(stop),
            stop.milliseconds
        );
        if !stop.files.is_empty() {
            report += &format!("reviewed: {}\n", printable(&stop.files.join(", ")));
        }
        for finding in &stop.findings {
            report += &format!(
                "{}: {}",
                if finding.level == Level::Block {
                    "block"
                } else {
                    "warning"
                },
                text::entry(finding)
            );
        }
        report.extend(
            stop.unchecked
                .iter()
                .map(|entry| format!("not checked: {}\n", text::gap(entry))),
        );
        if stop.dropped > 0 {
            report += &format!(
                "dropped: {} of the reviewer, with no proof\n",
                count(stop.dropped, "finding")
            );
        }
        report.extend(
            stop.message
                .iter()
                .map(|message| format!("the user was told:\n{}\n", printable_lines(message))),
        );
    }
    (report, to_json(turn))
}

/// What became of one rule's findings.
#[derive(Default, Serialize)]
struct Fates {
    blocked: usize,
    fixed: usize,
    handed_over: usize,
    warned: usize,
}

pub fn summary(turns: &[LoggedTurn]) -> (String, Value) {
    let mut rules: BTreeMap<&str, Fates> = BTreeMap::new();
    for turn in turns {
        // Lines shift between stops, so findings are followed by their number in a file.
        let places: std::collections::BTreeSet<_> = turn
            .findings()
            .into_iter()
            .map(|it| (it.rule.as_str(), &it.path))
            .collect();
        for (rule, path) in places {
            let number = |stop: &Entry, level| {
                stop.findings
                    .iter()
                    .filter(|it| it.rule == rule && it.path == *path && it.level == level)
                    .count()
            };
            let blocked = turn
                .stops()
                .iter()
                .map(|stop| number(stop, Level::Block))
                .max()
                .unwrap_or(0);
            let (failing, warnings) = (
                number(turn.last(), Level::Block),
                number(turn.last(), Level::Warn),
            );
            let earlier_warnings = number(&turn.stops()[0], Level::Warn);
            let left_in = (blocked - failing).min(warnings.saturating_sub(earlier_warnings));
            let fates = rules.entry(rule).or_default();
            fates.blocked += blocked;
            fates.fixed += if turn.last().verdict == Verdict::Error {
                0
            } else {
                blocked - failing - left_in
            };
            fates.handed_over += left_in
                + if turn.last().verdict == Verdict::HandOver {
                    failing
                } else {
                    0
                };
            fates.warned += warnings - left_in;
        }
    }
    let sent_back = turns.iter().filter(|turn| turn.reworks() > 0).count();
    let mut report = format!("{}, {sent_back} sent back\n", count(turns.len(), "turn"));
    if !rules.is_empty() {
        report += &format!(
            "\n{STRONG}{:<22} blocked   fixed  handed over  warned{STRONG:#}\n",
            "rule"
        );
    }
    report.extend(rules.iter().map(|(rule, it)| {
        format!(
            "{:<22} {:>7} {:>7} {:>12} {:>7}\n",
            printable(rule),
            it.blocked,
            it.fixed,
            it.handed_over,
            it.warned
        )
    }));
    (
        report,
        json!({"turns": turns.len(), "sent_back": sent_back, "rules": rules}),
    )
}
