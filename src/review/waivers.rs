//! Comments that waive a finding.

use crate::base::ascii::re;
use crate::lang::{Region, Source};
use crate::rules::{self, Trait};

pub struct Waiver {
    pub line: usize,
    column: usize,
    /// A waiver without a reason does not count.
    pub has_reason: bool,
}

/// The waiver for the rule `id` at `line`: on that line, or the one above. One that counts comes
/// first.
pub fn find(source: &Source, line: usize, id: &str) -> Option<Waiver> {
    let mut waivers = waivers_on(source, line, id);
    for above in waivers_on(source, line.saturating_sub(1), id) {
        // A waiver after code is for that code, and not for the next line as well.
        if !source.line(above.line)[..above.column].contains(char::is_alphanumeric) {
            waivers.push(above);
        }
    }
    waivers.retain(|waiver| is_comment(source, waiver));
    waivers.into_iter().min_by_key(|waiver| !waiver.has_reason)
}

fn waivers_on(source: &Source, line: usize, id: &str) -> Vec<Waiver> {
    let text = source.line(line);
    let mut waivers = Vec::new();
    for (column, _) in text.match_indices("stopgate:") {
        if let Some([ids, reason]) =
            re!(r"^stopgate: *allow\(([^)]*)\)(.*)").groups(&text[column..])
            && ids.split(',').any(|waived| waived.trim() == id)
        {
            waivers.push(Waiver {
                line,
                column,
                has_reason: reason.contains(char::is_alphanumeric),
            });
        }
    }
    for own in rules::find(id).iter().flat_map(|rule| rule.traits) {
        let Trait::WaivedBy(comments) = own else {
            continue;
        };
        for column in comments.iter().filter_map(|comment| text.find(comment)) {
            waivers.push(Waiver {
                line,
                column,
                has_reason: true,
            });
        }
    }
    waivers
}

/// Whether the waiver is in a comment. In a format without known comments, any text counts.
fn is_comment(source: &Source, waiver: &Waiver) -> bool {
    !source.language.knows_comments()
        || source.region(waiver.line, waiver.column) == Region::Comment
}
