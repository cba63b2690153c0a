//! The built-in regular expressions. Their classes are ASCII, which compiles many times faster
//! than Unicode, and each is compiled at its first use.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// A `&'static Ascii`, in a function or in a language's description.
macro_rules! re {
    ($text:expr) => {{
        static PATTERN: $crate::base::ascii::Ascii = $crate::base::ascii::Ascii::new($text);
        &PATTERN
    }};
}
pub(crate) use re;

/// A pattern over the bytes of a text. Matches that split a character are not returned.
pub struct Ascii {
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

impl Ascii {
    pub const fn new(pattern: &'static str) -> Self {
        Self {
            pattern,
            compiled: OnceLock::new(),
        }
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let built = RegexBuilder::new(self.pattern).unicode(false).build();
            built.expect("built-in patterns are valid")
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text.as_bytes())
    }

    /// Each match with its offset: the first group that took part, or else the whole match.
    pub fn all<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
        let matches = self.regex().captures_iter(text.as_bytes());
        matches.filter_map(move |groups| {
            let first_group = groups.iter().skip(1).flatten().next();
            let found = first_group.or(groups.get(0))?;
            Some((found.start(), text.get(found.range())?))
        })
    }

    pub fn first<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.all(text).next().map(|(_, found)| found)
    }

    /// The first `N` groups of the first match; one that took no part is empty.
    pub fn groups<'t, const N: usize>(&self, text: &'t str) -> Option<[&'t str; N]> {
        let groups = self.regex().captures(text.as_bytes())?;
        let group = |index: usize| text.get(groups.get(index + 1)?.range());
        Some(std::array::from_fn(|index| group(index).unwrap_or("")))
    }
}
