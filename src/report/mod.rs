//! A review in words and formats: for a terminal, for the agent, for the user, and for programs.

pub mod history;
pub mod machine;
pub mod manual;
pub mod messages;
pub mod text;
pub mod verdicts;

use std::borrow::Cow;

/// `text` with an escape in place of each character that could move a cursor, start a line or
/// reorder what is shown.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| {
        c.is_control() && c != '\t'
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
    };
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| {
            if is_hidden(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// Like [`printable`], for a text whose line breaks are meant.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// How long ago something happened, given in milliseconds since 1970.
pub fn ago(time: i64) -> String {
    match (jiff::Timestamp::now().as_millisecond() - time) / 1000 {
        seconds @ ..120 => format!("{} s ago", seconds.max(0)),
        seconds @ ..7200 => format!("{} min ago", seconds / 60),
        seconds @ ..172_800 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} days ago", seconds / 86_400),
    }
}
