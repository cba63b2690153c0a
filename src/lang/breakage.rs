//! Ways to decide whether a change broke a file's syntax. Each language picks the one that suits
//! its parsers.

use super::brackets::{self, CURLY, Lexicon, ROUND, SQUARE};
use super::facts::ParseError;
use super::{Files, Region, Source, tree};
use crate::base::ascii::Ascii;
use crate::base::unknown::Answer;

/// Takes the old text, if there is one to compare with, and the new.
pub type FindBreakage = fn(Option<&Source>, &Source, &dyn Files) -> Answer<Option<Breakage>>;

const FIX: &str = "correct the syntax; the cause may be on a line just above";

pub struct Breakage {
    pub line: usize,
    pub is_proven: bool,
    pub message: String,
    pub fix: &'static str,
}

impl Breakage {
    pub(super) fn rejected(error: &ParseError) -> Self {
        let message = format!("the file does not parse: {}", error.message);
        Self {
            line: error.line,
            is_proven: true,
            message,
            fix: FIX,
        }
    }

    fn unbalanced(error: &ParseError) -> Self {
        let message = format!("brackets no longer balance: {}", error.message);
        Self {
            line: error.line,
            is_proven: true,
            message,
            fix: FIX,
        }
    }

    fn misquoted(line: usize) -> Self {
        Self {
            line,
            is_proven: true,
            message: "the code contains a curly quote".to_owned(),
            fix: "use a straight quote",
        }
    }

    fn suspected(line: usize) -> Self {
        let message = "the file may no longer parse".to_owned();
        Self {
            line,
            is_proven: false,
            message,
            fix: FIX,
        }
    }
}

/// The exact parser's error, unless the file had one before.
pub(super) fn new_error<'s>(old: Option<&Source>, new: &'s Source) -> Option<&'s ParseError> {
    let error = new.facts().error.as_ref()?;
    let was_sound = old.is_none_or(|old| old.text.trim().is_empty() || old.parses());
    was_sound.then_some(error)
}

/// Reports the exact parser's new error. For languages whose exact parser accepts every valid file.
pub(super) fn by_exact_parser(
    old: Option<&Source>,
    new: &Source,
    _: &dyn Files,
) -> Answer<Option<Breakage>> {
    Ok(new_error(old, new).map(Breakage::rejected))
}

/// Brackets that no longer balance, as the lexer and the tolerant parser agree.
pub(super) fn by_brackets(
    old: Option<&Source>,
    new: &Source,
    lexicon: &Lexicon,
) -> Option<Breakage> {
    let imbalance = brackets::lexed_imbalance(new, lexicon);
    let Some(imbalance) = imbalance else {
        return by_stray_quote(old, new, lexicon);
    };
    let was_balanced = old.is_none_or(|old| brackets::lexed_imbalance(old, lexicon).is_none());
    (was_balanced && new.tree()?.has_error()).then(|| Breakage::unbalanced(&imbalance))
}

/// Like [`by_brackets`], for languages without a parser. A plain count of the brackets confirms the
/// lexer instead.
pub(super) fn by_lexer_alone(
    old: Option<&Source>,
    new: &Source,
    lexicon: &Lexicon,
) -> Option<Breakage> {
    let Some(imbalance) = brackets::lexed_imbalance(new, lexicon) else {
        return by_stray_quote(old, new, lexicon);
    };
    let count_changed = [ROUND, SQUARE, CURLY]
        .into_iter()
        .any(|pair| surplus(new, pair) != old.map_or(0, |old| surplus(old, pair)));
    let was_balanced = old.is_none_or(|old| brackets::lexed_imbalance(old, lexicon).is_none());
    (count_changed && was_balanced).then(|| Breakage::unbalanced(&imbalance))
}

fn by_stray_quote(old: Option<&Source>, new: &Source, lexicon: &Lexicon) -> Option<Breakage> {
    let line = brackets::curly_quote(new, lexicon)?;
    old.is_none_or(|old| brackets::curly_quote(old, lexicon).is_none())
        .then(|| Breakage::misquoted(line))
}

/// Reports a new curly quote at a position that the pattern `place` matches.
pub(super) fn by_curly_quotes(
    old: Option<&Source>,
    new: &Source,
    place: &Ascii,
) -> Option<Breakage> {
    let first = |source: &Source| {
        let mut lines = source
            .lines()
            .filter(|(_, text)| text.contains(brackets::CURLY_QUOTES));
        lines.find_map(|(line, text)| {
            place
                .all(text)
                .any(|(at, _)| source.region(line, at) == Region::Code)
                .then_some(line)
        })
    };
    first(new)
        .filter(|_| old.and_then(first).is_none())
        .map(Breakage::misquoted)
}

/// [`by_brackets`], or else the tolerant parser's new error, which is only a suspicion.
pub(super) fn by_brackets_or_grammar(
    old: Option<&Source>,
    new: &Source,
    lexicon: &Lexicon,
) -> Option<Breakage> {
    let line = tree::first_error(new.tree()?)?;
    by_brackets(old, new, lexicon)
        .or_else(|| has_clean_tree(old?).then(|| Breakage::suspected(line)))
}

/// For languages whose brackets only the tolerant parser can find. That parser loses brackets
/// wherever it fails, so proof also needs an old text that parsed cleanly and a changed count of
/// `pairs`.
pub(super) fn by_parsed_brackets(
    old: Option<&Source>,
    new: &Source,
    pairs: &[[u8; 2]],
) -> Option<Breakage> {
    let line = tree::first_error(new.tree()?)?;
    let old = old.filter(|old| has_clean_tree(old))?;
    let count_changed = pairs
        .iter()
        .any(|&pair| surplus(old, pair) != surplus(new, pair));
    let was_balanced = || brackets::parsed_imbalance(old, pairs).is_none();
    match brackets::parsed_imbalance(new, pairs) {
        Some(imbalance) if count_changed && was_balanced() => {
            Some(Breakage::unbalanced(&imbalance))
        }
        _ => Some(Breakage::suspected(line)),
    }
}

fn has_clean_tree(source: &Source) -> bool {
    source.tree().is_some_and(|root| !root.has_error())
}

/// The number of opening brackets minus the number of closing ones, including those in strings and
/// comments.
fn surplus(source: &Source, [opening, closing]: [u8; 2]) -> isize {
    let number = |byte| memchr::memchr_iter(byte, source.text.as_bytes()).count() as isize;
    number(opening) - number(closing)
}
