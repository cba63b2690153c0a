//! What the hook says: the reason of a block to the agent, and short messages to the user.

use super::text;
use crate::base::finding::{Finding, Level};
use crate::base::limits;
use crate::base::show::{count, plain, printable_lines, shorten};
use crate::review::Review;

const ASKED_FOR: &str = "   If the user asked for this, leave it and say so.\n";
/// How many lines of each kind a message to the user holds.
const SHOWN: usize = 10;

/// The reason, and how many of the findings it shows.
pub fn reason(blocking: &[&Finding], rework: u32, max_reworks: u32) -> (String, usize) {
    let closing = format!(
        "\nThis is rework {rework} of {max_reworks}. After the fix, restate your answer or question to the user: \
         your next message replaces the one that they were about to read."
    );
    let room = limits::REASON_CHARS - closing.len() - 40;
    let mut reason = shorten(&plain(&text::verdict(blocking)), room / 4);
    let mut shown = 0;
    for finding in blocking.iter().take(limits::REASON_FINDINGS) {
        let entry = format!(
            "\n{}. {}{}",
            shown + 1,
            plain(&text::entry(finding)),
            if finding.once { ASKED_FOR } else { "" }
        );
        let left = room.saturating_sub(reason.encode_utf16().count());
        if entry.encode_utf16().count() > left {
            if shown == 0 {
                (reason, shown) = (reason + &shorten(&entry, left / 2) + "\n", 1);
            }
            break;
        }
        reason += &entry;
        shown += 1;
    }
    if shown < blocking.len() {
        reason += &format!("\n... and {} more.\n", blocking.len() - shown);
    }
    (reason + &closing, shown)
}

fn list(lines: impl ExactSizeIterator<Item = String>) -> String {
    let hidden = lines.len().saturating_sub(SHOWN);
    let more = (hidden > 0).then(|| format!("and {hidden} more; `stopgate log --last` shows them"));
    lines
        .take(SHOWN)
        .chain(more)
        .map(|line| format!("\n  {}", plain(&line)))
        .collect()
}

/// The paragraphs that the user should read when the agent stops with this review.
pub fn for_user(review: &Review, reworks: u32) -> Vec<String> {
    let headlines = |keep: fn(&Finding) -> bool| {
        review
            .findings
            .iter()
            .filter(|it| keep(it))
            .map(text::headline)
            .collect::<Vec<_>>()
    };
    let (failing, warnings) = (
        headlines(|it| it.level == Level::Block),
        headlines(|it| it.level == Level::Warn),
    );
    let mut paragraphs = Vec::new();
    if !failing.is_empty() {
        let after = if reworks == 0 {
            "failing".to_owned()
        } else {
            format!("still failing after {}", count(reworks as usize, "rework"))
        };
        let choices = "Fix it by hand, relax the rule in .stopgate.yml, or accept it: later turns are not blamed for it.";
        paragraphs.push(format!("{after}:{}\n{choices}", list(failing.into_iter())));
    }
    if !warnings.is_empty() {
        paragraphs.push(format!(
            "{}:{}",
            count(warnings.len(), "warning"),
            list(warnings.into_iter())
        ));
    }
    if !review.unchecked.is_empty() {
        paragraphs.push(format!(
            "not checked:{}",
            list(review.unchecked.iter().map(text::gap))
        ));
    }
    paragraphs
}

/// `None` when there is nothing to say.
pub fn message(paragraphs: &[String]) -> Option<String> {
    let lines: Vec<_> = paragraphs
        .iter()
        .map(|it| format!("stopgate: {}", printable_lines(it)))
        .collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
