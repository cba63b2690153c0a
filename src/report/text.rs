//! The text of a review. It always holds styles; the writer drops them where they are unwanted.

use anstyle::{AnsiColor, Style};

use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::show::{and_more, printable};
use crate::review::Review;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn review(review: &Review) -> String {
    let blocking = review.at(Level::Block);
    let mut text = verdict(&blocking);
    for (number, finding) in (1..).zip(blocking) {
        text += &format!("\n{number}. {}", entry(finding));
    }
    for finding in review.at(Level::Warn) {
        text += &format!("\n{DOUBTFUL}warning:{DOUBTFUL:#} {}", entry(finding));
    }
    if !review.unchecked.is_empty() {
        text.push('\n');
    }
    for unchecked in &review.unchecked {
        text += &format!("{DOUBTFUL}not checked:{DOUBTFUL:#} {}\n", gap(unchecked));
    }
    text
}

pub(super) fn verdict(blocking: &[&Finding]) -> String {
    let Some(first) = blocking.first() else {
        return format!("{GOOD}ALLOW{GOOD:#}\n");
    };
    let more = and_more(blocking.len());
    let (place, message) = (first.place(), printable(&first.message));
    format!("{BAD}BLOCK:{BAD:#} {} {message}{more}\n", printable(&place))
}

/// The place, the rule and the message, on one line.
pub fn headline(finding: &Finding) -> String {
    let (place, message) = (finding.place(), printable(&finding.message));
    format!(
        "{STRONG}{}{STRONG:#} [{}] {message}",
        printable(&place),
        printable(&finding.rule)
    )
}

pub fn entry(finding: &Finding) -> String {
    let mut text = headline(finding) + "\n";
    let mut gutter = if finding.failure.is_some() {
        String::new()
    } else {
        finding.line.to_string()
    };
    for line in finding.evidence.lines() {
        text += &format!("   {FAINT}{gutter} |{FAINT:#} {}\n", printable(line));
        gutter = " ".repeat(gutter.len());
    }
    text + &format!("   fix: {}\n", printable(&finding.fix))
}

pub fn gap(entry: &Unchecked) -> String {
    format!("{}: {}", printable(&entry.path), printable(&entry.reason))
}
