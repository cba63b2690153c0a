//! Making someone else's text fit to show: short, free of secrets, and unable to steer a terminal.

use std::borrow::Cow;

use super::{limits, secrets};

/// A line of someone's text that is safe to show and to store.
pub fn excerpt(line: &str) -> String {
    // Search well past the shown part, so that a secret which starts inside it is still recognised.
    let searched = &line[..line.floor_char_boundary(16 * limits::EVIDENCE_CHARS)];
    shorten(
        secrets::redact_excerpt(searched).trim_end(),
        limits::EVIDENCE_CHARS,
    )
}

pub fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Whether a character could move a cursor, start a line or reorder what is shown.
pub fn is_hidden(character: char) -> bool {
    match character {
        '\t' => false,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control(),
    }
}

/// `text` with an escape in place of each hidden character.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_hidden(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped)
}

/// Like [`printable`], for a text whose line breaks are meant.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// `styled` without its colours.
pub fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

/// A number with its noun, as in `1 line` or `2 lines`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The words that follow the first of `total` things, when only that one is named.
pub fn and_more(total: usize) -> String {
    match total {
        0 | 1 => String::new(),
        _ => format!(" (and {} more)", total - 1),
    }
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

/// The choice that `written` is most likely a misspelling of.
pub fn closest<'a>(written: &str, choices: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const CLOSE: f64 = 0.78;
    let written = written.to_lowercase();
    let likeness = |choice: &str| strsim::jaro_winkler(&written, choice);
    let best = choices.max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
    best.filter(|choice| likeness(choice) > CLOSE)
}

/// Names the choice that is closest to `written`, or all of them when none is close.
pub fn suggestion<'a>(written: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<_> = choices.into_iter().collect();
    match closest(written, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None => format!("use one of `{}`", choices.join("`, `")),
    }
}
