//! What the hook says: the reason of a block to the agent, and short messages to the user.

use super::text;
use crate::base::ascii::re;
use crate::base::finding::{Finding, Level};
use crate::base::limits;
use crate::base::show::{and_more, count, plain, printable_lines, shorten};
use crate::review::Review;

const ASKED_FOR: &str = "   If the user asked for this, leave it and say so.\n";
const CHECK_ASKED_FOR: &str =
    "\nIf the user asked for a state in which these checks fail, change nothing and say so.";
const CHOICES: &str = "Fix it by hand, relax the rule in .stopgate.yml, or accept it with `stopgate accept`. \
    Later turns are not blamed for it.";
pub const LEFT_IN: &str = "the findings that the agent left unfixed will block `git commit`; `stopgate accept` allows them";
pub const OUT_OF_DATE: &str = "a check failed, but the project has changed since, so the agent was not woken; \
    `stopgate check` shows whether it still fails";
pub const STATE_LOST: &str = "not checked: stopgate's state was deleted while the checks ran; \
    `stopgate check --worktree` runs them";
/// Kept free for the line that counts the findings which are not shown.
const COUNT_CHARS: usize = 40;

pub struct Reason {
    pub text: String,
    /// How many of the findings it shows.
    pub shown: usize,
}

pub fn reason(blocking: &[&Finding], rework: u32, max_reworks: u32) -> Reason {
    let lacks_way_out = |finding: &&Finding| finding.is_from_check() && !finding.once;
    let way_out = if blocking.iter().any(lacks_way_out) {
        CHECK_ASKED_FOR
    } else {
        ""
    };
    let closing = format!(
        "{way_out}\nThis is rework {rework} of {max_reworks}. After the fix, restate your answer or question \
         to the user: your next message replaces the one that they were about to read."
    );
    let room = limits::REASON_CHARS - closing.len() - COUNT_CHARS;
    let mut text = shorten(&plain(&text::verdict(blocking)), room / 4);
    let mut shown = 0;
    for finding in blocking.iter().take(limits::REASON_FINDINGS) {
        let note = if finding.once { ASKED_FOR } else { "" };
        let entry = format!("\n{}. {}{note}", shown + 1, plain(&text::entry(finding)));
        let left = room.saturating_sub(length(&text));
        if length(&entry) > left {
            if shown == 0 {
                text += &(shorten(&entry, left / 2) + "\n");
                shown = 1;
            }
            break;
        }
        text += &entry;
        shown += 1;
    }
    if shown < blocking.len() {
        text += &format!("\n... and {} more.\n", blocking.len() - shown);
    }
    Reason {
        text: text + &closing,
        shown,
    }
}

/// The length of a text in UTF-16 units, which is how JavaScript clients count.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn list(lines: &[String]) -> String {
    let mut text = String::new();
    for line in lines.iter().take(limits::MESSAGE_LINES) {
        text += &format!("\n  {}", plain(line));
    }
    if lines.len() > limits::MESSAGE_LINES {
        let hidden = lines.len() - limits::MESSAGE_LINES;
        text += &format!("\n  and {hidden} more; `stopgate log --last` shows them");
    }
    text
}

fn headlines(review: &Review, level: Level) -> Vec<String> {
    review.at(level).into_iter().map(text::headline).collect()
}

/// The paragraphs that the user should read when the agent stops with this review.
pub fn for_user(review: &Review, reworks: u32) -> Vec<String> {
    let mut paragraphs = Vec::new();
    let failing = headlines(review, Level::Block);
    if !failing.is_empty() {
        let heading = match reworks {
            0 => "failing".to_owned(),
            _ => format!("still failing after {}", count(reworks as usize, "rework")),
        };
        paragraphs.push(format!("{heading}:{}\n{CHOICES}", list(&failing)));
    }
    let warnings = headlines(review, Level::Warn);
    if !warnings.is_empty() {
        paragraphs.push(format!(
            "{}:{}",
            count(warnings.len(), "warning"),
            list(&warnings)
        ));
    }
    let gaps: Vec<_> = review.unchecked.iter().map(text::gap).collect();
    if !gaps.is_empty() {
        paragraphs.push(format!("not checked:{}", list(&gaps)));
    }
    paragraphs
}

fn names(checks: &[String]) -> String {
    format!("`{}`", checks.join("`, `"))
}

/// The line for `total` failures that earlier turns of the session left. The first is confirmed if
/// its check has reported it at this stop.
pub fn earlier_failures(first: &Finding, total: usize, is_confirmed: bool) -> String {
    let (place, check, more) = (first.place(), &first.rule, and_more(total));
    let state = match is_confirmed {
        true => "is not fixed yet",
        false => "was not fixed yet when its check last ran",
    };
    format!(
        "an earlier turn's failure {state}: {place} [{check}]{more}; `stopgate accept` ends this reminder"
    )
}

pub fn unlisted(tests: usize) -> String {
    format!("this list leaves out {}", count(tests, "failing test"))
}

/// The notice of a pause that ends at `until`, which is in milliseconds since 1970.
pub fn paused(until: i64) -> String {
    let left = until - jiff::Timestamp::now().as_millisecond();
    let minutes = count((left.max(0) as usize).div_ceil(60_000), "minute");
    format!(
        "the gate is paused for another {minutes}, so turns are not reviewed; `stopgate pause --off` ends that"
    )
}

/// The choices are the user's, so a message that the agent reads too leaves them out.
pub fn without_choices(message: &str) -> String {
    message.replace(&format!("\n{CHOICES}"), "")
}

pub fn running(check: &str) -> String {
    format!("stopgate: running `{}`", printable_lines(check))
}

/// The line for a stop that does not wait for these checks.
pub fn still_running(checks: &[String], wakes: bool) -> String {
    let next = match wakes {
        true => "a failure will wake the agent",
        false => "you will be told of a failure",
    };
    format!("still running {}; {next}", names(checks))
}

/// The paragraph for checks whose worker ended with no result.
pub fn unfinished(checks: &[String]) -> String {
    let names = names(checks);
    format!("not checked: {names} did not finish; `stopgate check --worktree` runs the checks")
}

/// The findings of a block's reason, as a paragraph for the user.
pub fn summary_of_reason(reason: &str) -> String {
    let headlines = re!(r"(?m)^\d+\. (.+)$").all(reason);
    let headlines = Vec::from_iter(headlines.map(|(_, line)| line.to_owned()));
    format!("failing:{}", list(&headlines))
}

/// A message without the name before its first paragraph, so that it can be part of another.
pub fn paragraphs_of(message: &str) -> String {
    message.trim_start_matches("stopgate: ").to_owned()
}

/// `None` when there is nothing to say.
pub fn message(paragraphs: &[String]) -> Option<String> {
    let lines: Vec<_> = paragraphs
        .iter()
        .map(|paragraph| format!("stopgate: {}", printable_lines(paragraph)))
        .collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
