//! The text of a review. It always holds styles; the writer drops them where they are unwanted.

use anstyle::{AnsiColor, Style};

use crate::base::finding::{Finding, Level, Unchecked};
use crate::base::show::printable;
use crate::review::Review;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn review(review: &Review) -> String {
    let blocking: Vec<_> = review.blocking().collect();
    let mut text = verdict(&blocking);
    for (index, finding) in blocking.iter().enumerate() {
        text += &format!("\n{}. {}", index + 1, entry(finding));
    }
    for finding in review
        .findings
        .iter()
        .filter(|finding| finding.level == Level::Warn)
    {
        text += &format!("\n{DOUBTFUL}warning:{DOUBTFUL:#} {}", entry(finding));
    }
    let gaps: String = review
        .unchecked
        .iter()
        .map(|it| format!("{DOUBTFUL}not checked:{DOUBTFUL:#} {}\n", gap(it)))
        .collect();
    if gaps.is_empty() {
        text
    } else {
        text + "\n" + &gaps
    }
}

pub(super) fn verdict(blocking: &[&Finding]) -> String {
    let Some((first, others)) = blocking.split_first() else {
        return format!("{GOOD}ALLOW{GOOD:#}\n");
    };
    let more = if others.is_empty() {
        String::new()
    } else {
        format!(" (and {} more)", others.len())
    };
    format!(
        "{BAD}BLOCK:{BAD:#} {} {}{more}\n",
        printable(&first.place()),
        printable(&first.message)
    )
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

pub(super) fn entry(finding: &Finding) -> String {
    let number = if finding.quotes_output {
        String::new()
    } else {
        finding.line.to_string()
    };
    let gutters = [number.clone()]
        .into_iter()
        .chain(std::iter::repeat(" ".repeat(number.len())));
    let evidence = finding
        .evidence
        .lines()
        .zip(gutters)
        .map(|(line, gutter)| format!("   {FAINT}{gutter} |{FAINT:#} {}\n", printable(line)));
    format!(
        "{}\n{}   fix: {}\n",
        headline(finding),
        evidence.collect::<String>(),
        printable(&finding.fix)
    )
}

pub(super) fn gap(entry: &Unchecked) -> String {
    format!("{}: {}", printable(&entry.path), printable(&entry.reason))
}
