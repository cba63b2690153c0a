//! Comments that waive a finding.

use crate::base::ascii::re;
use crate::lang::{Region, Source};
use crate::rules::{self, Trait};

/// The line of the waiver that covers the rule `id` at `line`: that line, or the one above.
pub fn find(source: &Source, line: usize, id: &str) -> Option<usize> {
    for at in [line, line.saturating_sub(1)] {
        let text = source.line(at);
        for column in waivers_in(text, id) {
            // A waiver after code is for that code, and not for the next line as well.
            let applies = at == line || !text[..column].contains(char::is_alphanumeric);
            if applies && is_comment(source, at, column) {
                return Some(at);
            }
        }
    }
    None
}

/// Their columns.
fn waivers_in(text: &str, id: &str) -> Vec<usize> {
    let mut columns = Vec::new();
    for (column, _) in text.match_indices("stopgate:") {
        if let Some([ids, reason]) =
            re!(r"^stopgate: *allow\(([^)]*)\)(.*)").groups(&text[column..])
            && ids.split(',').any(|waived| waived.trim() == id)
            && reason.contains(char::is_alphanumeric)
        {
            columns.push(column);
        }
    }
    for own in rules::find(id).iter().flat_map(|rule| rule.traits) {
        if let Trait::WaivedBy(comments) = own {
            columns.extend(comments.iter().filter_map(|comment| text.find(comment)));
        }
    }
    columns
}

/// In a format that has no comments, or none that are known, any text will do.
fn is_comment(source: &Source, line: usize, column: usize) -> bool {
    !source.language.knows_comments() || source.region(line, column) == Region::Comment
}
