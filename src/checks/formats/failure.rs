//! The part of a failing command's output that says what failed.

use std::path::Path;

use crate::base::ascii::re;
use crate::base::limits::EVIDENCE_LINES;
use crate::base::{hash, platform, secrets};
use crate::checks::process::Output;
use crate::checks::results::Failure;

fn telling_lines(output: &str) -> Vec<&str> {
    let tells = re!(
        r"(?xi) ^(?:E|>)\  | \bFAIL | error\b | panicked | assert | expected | received
            | ^\ *(?:left|right): | ^not\ ok | ^\ *(?:✗|×|✕|●)"
    );
    let is_noise = re!(r"^[=_-]{5}|\[ *\d+%\]$|\.\.\. ok$|RUST_BACKTRACE|^ +at ");
    let mut lines: Vec<_> = output.lines().map(str::trim_end).collect();
    lines.retain(|line| tells.is_match(line) && !is_noise.is_match(line));
    lines
}

/// A few lines, redacted: those that tell of a failure, or else the last ones.
pub fn telling_part(output: &str) -> String {
    let output = secrets::redact(output);
    let mut lines: Vec<_> = output.lines().collect();
    lines.retain(|line| line.contains(char::is_alphanumeric) && !line.contains("RUST_BACKTRACE"));
    if lines.len() > EVIDENCE_LINES {
        let telling = telling_lines(&output);
        if telling.is_empty() {
            lines.drain(..lines.len() - EVIDENCE_LINES);
        } else {
            lines = telling;
        }
    }
    lines.truncate(EVIDENCE_LINES);
    lines.join("\n")
}

/// `root` is the folder that the command ran under, which differs between a project and its copy.
pub fn of(output: &Output, root: &Path) -> Failure {
    let text = platform::without_folder(&output.all(), root);
    // What passes, and how far a run has got, may differ between runs that fail alike.
    let is_progress = re!(
        r"(?xi) ^\W*$ | \[\ *\d+%\]$ | \bok\b | ✓ | ^\W*pass | \ passed\b | ^\W*collected
            | ^\ *(?:compiling|finished|running|start\ at|duration|time:|rootdir)"
    );
    let said = text
        .lines()
        .filter(|line| !is_progress.is_match(line) || line.contains("FAIL"));
    let mut lines: Vec<_> = said.map(without_measures).collect();
    lines.sort();
    let mut shown = telling_part(&text);
    if shown.is_empty() {
        shown = format!("exit code {}, and no output", output.code);
    }
    Failure {
        output: shown,
        is_breakdown: false,
        digest: (!lines.is_empty()).then(|| hash(lines.join("\n").as_bytes())),
    }
}

/// Without times, line numbers, addresses and the count of what passed.
pub fn without_measures(line: &str) -> String {
    let measures = re!(
        r"[\d.]+ ?m?s\b|\.\w+:\d+(?::\d+)?|line \d+|' \(\d+\)|0x[0-9a-f]+|\d+ (?:passed|deselected|total|filtered)"
    );
    let mut text = line.to_owned();
    for (_, measure) in measures.all(line) {
        text = text.replacen(measure, "", 1);
    }
    text
}
