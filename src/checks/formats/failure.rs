//! The part of a failing command's output that says what failed.

use std::collections::HashSet;

use crate::base::ascii::re;
use crate::base::limits::EVIDENCE_LINES;
use crate::base::show::excerpt;
use crate::base::{hash, path, secrets};
use crate::checks::results::Failure;
use crate::isolate::Symptoms;

/// How much of a line is kept. A secret that starts in the part that is shown still ends in this
/// one.
const LINE_BYTES: usize = 4000;
/// How many of the last lines are kept, to tell what a later run newly prints.
pub const KEPT_LINES: usize = 200;
/// Of a longer output, only the end is read, and it is never the same as another.
const COMPARED_BYTES: usize = 1 << 20;

fn lines_of_failure(output: &str) -> Vec<&str> {
    let tells = re!(
        r"(?xi) ^(?:E|>)\  | \bFAIL | error\b | panicked | undefined\ reference | assert | expected | received
            | ^\ *[-+]\ | ^\ *(?:left|right): | ^not\ ok | ^\ *(?:✗|×|✕|●)"
    );
    let is_noise = re!(r"^[=_-]{5}|\[ *\d+%\]$|\.\.\. ok$|RUST_BACKTRACE");
    let (mut lines, mut is_announced) = (Vec::new(), false);
    for line in output.lines().map(str::trim_end) {
        let is_about_failure = tells.is_match(line) && !is_noise.is_match(line);
        // CMake explains an error in the indented lines below its heading.
        let is_explanation = is_announced && line.starts_with("  ");
        if (is_about_failure || is_explanation) && !is_stack_frame(line) {
            lines.push(line);
        }
        is_announced = is_explanation || is_about_failure && line.ends_with("):");
    }
    lines
}

fn is_stack_frame(line: &str) -> bool {
    re!(r"^\s+(?:at |from \S.*:\d+:in )").is_match(line)
}

/// A few lines, redacted: those that speak of a failure, or else the last ones.
fn summary(output: &str) -> String {
    let mut lines: Vec<_> = output.lines().collect();
    lines.retain(|line| line.contains(char::is_alphanumeric) && !line.contains("RUST_BACKTRACE"));
    if lines.len() > EVIDENCE_LINES {
        lines.retain(|line| !is_stack_frame(line));
    }
    if lines.len() > EVIDENCE_LINES {
        match lines_of_failure(output) {
            none if none.is_empty() => drop(lines.drain(..lines.len() - EVIDENCE_LINES)),
            found => lines = found,
        }
    }
    let shown = lines
        .iter()
        .take(EVIDENCE_LINES)
        .map(|line| &line[..line.floor_char_boundary(LINE_BYTES)]);
    secrets::redact_output(&Vec::from_iter(shown).join("\n"))
}

pub fn of_test(output: &str) -> Failure {
    Failure {
        output: summary(output),
        digest: None,
        error_lines: 0,
        symptoms: Symptoms::of(output),
    }
}

pub fn of_command(text: &str) -> Failure {
    if text.len() > COMPARED_BYTES {
        let tail = &text[text.ceil_char_boundary(text.len() - COMPARED_BYTES)..];
        return of_test(tail.split_once('\n').unwrap_or_default().1);
    }
    // What passes, and how far a run has got, may differ between runs that fail alike.
    let is_progress = re!(
        r"(?xi) ^\W*$ | \[\ *\d+%\]$ | \bok\b | ✓ | ^\W*pass\b | \ passed\b | ^\W*collected
            | ^\ *(?:compiling|finished|running|start\ at|duration|time:|rootdir)"
    );
    let said = text.lines().filter(|line| {
        !is_progress.is_match(line) || line.contains("FAIL") || line.contains("not ok")
    });
    let mut lines: Vec<_> = said.map(without_varying_parts).collect();
    lines.sort();
    let said = lines.join("\n");
    Failure {
        digest: (!lines.is_empty()).then(|| hash(said.as_bytes())),
        error_lines: lines_of_failure(&said).len(),
        ..of_test(text)
    }
}

/// The last lines of an output, redacted, for comparing it with that of another run.
pub fn last_lines(text: &str) -> Vec<String> {
    let tail = Vec::from_iter(
        text.lines()
            .rev()
            .take(KEPT_LINES)
            .map(|line| &line[..line.floor_char_boundary(LINE_BYTES)]),
    );
    let text = secrets::redact_output(&Vec::from_iter(tail.into_iter().rev()).join("\n"));
    text.lines().map(excerpt).collect()
}

/// Summarises the lines of `now` that `before` lacks. Returns `None` if there are none.
pub fn newly_printed(now: &[String], before: &[String]) -> Option<String> {
    let known = HashSet::<_>::from_iter(before.iter().map(|line| without_varying_parts(line)));
    let new = now
        .iter()
        .filter(|line| !known.contains(&without_varying_parts(line)));
    Some(summary(&Vec::from_iter(new.cloned()).join("\n"))).filter(|text| !text.is_empty())
}

/// The first line of `file` that a traceback names.
pub fn line_in(traceback: &str, file: &str) -> Option<usize> {
    let (_, rest) = traceback.split_once(&format!("{}:", path::name(file)))?;
    re!(r"^\d+").first(rest)?.parse().ok()
}

/// Removes what differs between runs: times, line numbers, addresses, temporary folders and the
/// count of passes.
pub fn without_varying_parts(line: &str) -> String {
    let measures = re!(
        r"[\d.]+ ?m?s\b|duration_ms:? [\d.]+|\.\w+:\d+(?::\d+)?|line \d+|' \(\d+\)|0x[0-9a-f]+|pytest-\d+|\d+ (?:passed|deselected|total|filtered)"
    );
    let mut text = line.to_owned();
    for (_, measure) in measures.all(line) {
        text = text.replacen(measure, "", 1);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::summary;

    #[test]
    fn a_long_output_is_summed_up_by_its_cause() {
        let frames = "\tfrom bin/rails:4:in `require'\n".repeat(20);
        assert_eq!(summary(&format!("no adapter\n{frames}")), "no adapter");

        let progress = "-- Detecting the compiler\n".repeat(20);
        for cause in [
            "CMake Error at CMakeLists.txt:10 (find_package):\n  Nope was not found.",
            "t.c:(.text+0x5): undefined reference to `f'",
        ] {
            assert_eq!(summary(&format!("{cause}\n{progress}")), cause);
        }
    }
}
