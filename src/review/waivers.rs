//! Comments that waive a finding.

use crate::base::ascii::re;
use crate::lang::{Language, Region, Source};

const SCANNER_COMMENTS: [&str; 2] = ["gitleaks:allow", "pragma: allowlist secret"];

/// The line of the waiver that covers `rule` at `line`: that line, or the one above.
pub fn find(source: &Source, line: usize, rule: &str) -> Option<usize> {
    [line, line.saturating_sub(1)].into_iter().find(|&at| {
        let text = source.line(at);
        // A waiver after code is for that code, and not for the next line as well.
        let applies = |column| {
            is_comment(source, at, column)
                && (at == line || !text[..column].contains(char::is_alphanumeric))
        };
        let for_scanners = SCANNER_COMMENTS
            .iter()
            .filter(|_| rule == "secret")
            .filter_map(|it| text.find(it));
        let own = text
            .match_indices("stopgate:")
            .map(|(column, _)| column)
            .filter(|&column| {
                re!(r"^stopgate: *allow\(([^)]*)\)(.*)")
                    .groups(&text[column..])
                    .is_some_and(|[rules, reason]| {
                        rules.split(',').any(|id| id.trim() == rule)
                            && reason.contains(char::is_alphanumeric)
                    })
            });
        own.chain(for_scanners).any(applies)
    })
}

/// In a format that has no comments, or none that are known, any text will do.
fn is_comment(source: &Source, line: usize, column: usize) -> bool {
    source.language.grammar().is_none() && source.language != Language::Toml
        || source.region(line, column) == Region::Comment
}
