//! The turns in the verdict log.

use serde_json::{Value, json};

use super::Rendered;
use super::text::{self, BAD, DOUBTFUL, GOOD, STRONG};
use crate::base::finding::Level;
use crate::base::show::{ago, count, printable, printable_lines, shorten};
use crate::state::log::{Entry, LoggedTurn, Verdict};

const EMPTY: &str = "No verdict to show; `stopgate doctor` shows whether the gate runs.\n";
/// What the list shows of each turn.
const LISTED_FINDINGS: usize = 3;
const TITLE_CHARS: usize = 50;

fn label(verdict: Verdict) -> String {
    let (style, word) = match verdict {
        Verdict::Allow => (GOOD, "allow"),
        Verdict::Unchecked => (DOUBTFUL, "unchecked"),
        Verdict::Block => (BAD, "block"),
        Verdict::HandOver => (BAD, "hand-over"),
        Verdict::Error => (DOUBTFUL, "error"),
    };
    format!("{style}{word:<9}{style:#}")
}

fn age(stop: &Entry) -> String {
    let time = stop.time.parse::<jiff::Timestamp>();
    time.map_or(String::new(), |time| ago(time.as_millisecond()))
}

fn title(stop: &Entry) -> String {
    let actor = if stop.subagent.is_some() {
        "subagent: "
    } else {
        ""
    };
    format!(
        "{actor}\"{}\"",
        printable(&shorten(&stop.prompt, TITLE_CHARS))
    )
}

fn to_json(turn: &LoggedTurn) -> Value {
    let last = turn.last();
    json!({
        "id": last.turn,
        "time": last.time,
        "project": last.project,
        "session": last.session,
        "subagent": last.subagent,
        "prompt": last.prompt,
        "verdict": last.verdict,
        "reworks": turn.reworks(),
        "milliseconds": turn.milliseconds(),
        "files": last.files,
        "findings": turn.findings(),
        "stops": turn.stops(),
    })
}

pub fn list(turns: &[LoggedTurn], names_projects: bool) -> Rendered {
    let rows: String = turns.iter().map(|turn| row(turn, names_projects)).collect();
    Rendered {
        text: if rows.is_empty() {
            EMPTY.to_owned()
        } else {
            rows
        },
        json: turns.iter().map(to_json).collect(),
    }
}

fn row(turn: &LoggedTurn, names_project: bool) -> String {
    let last = turn.last();
    let (id, age, verdict) = (printable(&last.turn), age(last), label(last.verdict));
    let reworks = count(turn.reworks() as usize, "rework");
    let files = match last.files.len() {
        0 => "no edits".to_owned(),
        files => count(files, "file"),
    };
    let time = turn.milliseconds();
    let mut text = format!(
        "{id}  {age:>11}  {verdict}  {reworks:<9}  {files:<8}  {time:>4} ms  {}",
        title(last)
    );
    if names_project {
        text += &format!(" in {}", printable(&last.project));
    }
    for finding in turn.findings().iter().take(LISTED_FINDINGS) {
        text += &format!("\n    {}", text::headline(finding));
    }
    text + "\n"
}

pub fn full(turn: &LoggedTurn) -> Rendered {
    let last = turn.last();
    let (id, project) = (printable(&last.turn), printable(&last.project));
    let mut text = format!("{STRONG}{id}{STRONG:#} {} in {project}\n", title(last));
    for (number, stop) in (1..).zip(turn.stops()) {
        text += &format!("\nstop {number}: {}", describe(stop));
    }
    Rendered {
        text,
        json: to_json(turn),
    }
}

fn describe(stop: &Entry) -> String {
    let mut text = format!(
        "{} {}, {} ms\n",
        label(stop.verdict),
        age(stop),
        stop.milliseconds
    );
    if !stop.files.is_empty() {
        text += &format!("reviewed: {}\n", printable(&stop.files.join(", ")));
    }
    for finding in &stop.findings {
        let level = if finding.level == Level::Block {
            "block"
        } else {
            "warning"
        };
        text += &format!("{level}: {}", text::entry(finding));
    }
    for entry in &stop.unchecked {
        text += &format!("not checked: {}\n", text::gap(entry));
    }
    for check in &stop.checks {
        text += &format!("check: {}, {} ms", printable(&check.id), check.milliseconds);
        if check.old_failures > 0 {
            text += &format!(", {} left out", count(check.old_failures, "old failure"));
        }
        text += "\n";
        for log in check.logs.iter().filter(|log| log.exists()) {
            text += &format!("  output: {}\n", printable(&log.to_string_lossy()));
        }
    }
    if stop.omitted > 0 {
        text += &format!(
            "not logged: {} more of these, past the log's limit\n",
            stop.omitted
        );
    }
    if stop.dropped > 0 {
        text += &format!(
            "dropped: {} of the reviewer, for quoting no line of the change\n",
            count(stop.dropped, "finding")
        );
    }
    if let Some(message) = &stop.message {
        text += &format!("the user was told:\n{}\n", printable_lines(message));
    }
    text
}
