//! What a file is: its language, its code, comments and strings, and what parsers find in it.

pub mod brackets;
pub mod facts;
pub mod functions;
pub mod globals;
mod language;
pub mod modules;
pub mod notebook;
pub mod orphans;
pub mod pattern;
mod regions;
pub mod role;
mod source;
pub mod tests;
pub mod tree;

pub use language::Language;
pub use regions::Region;
pub use source::{Source, decode};

/// A regular expression that is compiled at its first use. Classes are ASCII, which compiles
/// many times faster than Unicode, so the pattern is matched against bytes.
macro_rules! re {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<$crate::syntax::Ascii> =
            std::sync::LazyLock::new(|| $crate::syntax::Ascii::new($text));
        &*PATTERN
    }};
}
pub(crate) use re;

/// An ASCII regular expression over text. Matches that split a character are not returned.
pub struct Ascii(regex::bytes::Regex);

impl Ascii {
    pub fn new(pattern: &str) -> Self {
        let built = regex::bytes::RegexBuilder::new(pattern)
            .unicode(false)
            .build();
        Self(built.expect("built-in patterns are valid"))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    /// Each match with its offset: the first group that took part, or else the whole match.
    pub fn all<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
        self.0
            .captures_iter(text.as_bytes())
            .filter_map(move |groups| {
                let found = groups.iter().skip(1).flatten().next().or(groups.get(0))?;
                Some((found.start(), text.get(found.range())?))
            })
    }

    pub fn first<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.all(text).next().map(|(_, found)| found)
    }

    /// The first `N` groups of the first match; one that took no part is empty.
    pub fn groups<'t, const N: usize>(&self, text: &'t str) -> Option<[&'t str; N]> {
        let groups = self.0.captures(text.as_bytes())?;
        let group = |index: usize| text.get(groups.get(index + 1)?.range());
        Some(std::array::from_fn(|index| group(index).unwrap_or("")))
    }
}

/// Whether `text` holds one of `words`: the cheap test that comes before a pattern or a parser.
pub fn mentions(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

/// Whether a list of words, separated by white space, holds `word`.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

/// The identifiers and numbers in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}
