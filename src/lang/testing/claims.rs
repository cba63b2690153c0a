//! Measures how strict an assertion on one line is.

use std::collections::HashSet;

use super::assertions::{is_assertion, is_vocabulary};
use crate::base::ascii::re;
use crate::base::text::{listed, words};

/// A tolerance that grows by this factor is much wider.
const WIDENING_FACTOR: f64 = 100.0;
const LOOSE_WORDS: &str = "not None null nil undefined or and len length isinstance is_ok is_some is_err \
    is_empty NotNil NotNull NotEmpty NotZero IsNotNull";

pub struct Claim<'t> {
    /// The names in the assertion, without the framework's own words.
    names: HashSet<&'t str>,
    strength: Strength,
}

#[derive(Clone, Copy, PartialEq)]
enum Strength {
    Exact,
    Within(f64),
    Loose,
}

impl<'t> Claim<'t> {
    /// `None` for a line that asserts nothing, or something that is neither exact nor loose.
    pub fn in_line(line: &'t str) -> Option<Self> {
        // Linters remove `== true`, and that does not weaken a test.
        if !is_assertion(line) || re!(r"==\s*(?:True|true)\b").is_match(line) {
            return None;
        }
        let loose = re!(
            r"(?x) \bor\ True\b | \|\|\ *true\s*[);] | \bis\ not\ None\s*(?:$|,) | !=\ *(?:None|null|nil|undefined)\b
            | >=?\ *0\s*(?:$|[,)]) | ^\s*assert\ (?:[\w.]+\s*$|isinstance\() | \.is_(?:ok|some)\(\)\)
            | \.(?:toBeDefined|toBeTruthy|not\.toBe(?:Null|Undefined))\(\) | \.toBeGreaterThan(?:OrEqual)?\(0\)
            | (?:[aA]ssert(?:Is)?Not(?:None|Null)|\.(?:Is)?Not(?:Nil|Null|Empty|Zero))\( | \bnot_to\ be_nil"
        );
        let exact = re!(r"==|\.(?:toBe|toHaveLength)\(|[eE]quals?\(|_eq!|\beq[ (]");
        let tolerance = re!(
            r"\b(?:abs|rel|delta|epsilon|[ar]tol|abs_tol|rel_tol) ?[=:] ?(\d[\d.]*(?:e-?\d+)?)"
        );
        let strength = match tolerance.first(line).and_then(|number| number.parse().ok()) {
            _ if loose.is_match(line) => Strength::Loose,
            Some(width) => Strength::Within(width),
            None if exact.is_match(line) => Strength::Exact,
            None => return None,
        };
        let is_name = |word: &&str| {
            !is_vocabulary(word)
                && !listed(LOOSE_WORDS, word)
                && !word.starts_with(char::is_numeric)
        };
        Some(Self {
            names: words(line).filter(is_name).collect(),
            strength,
        })
    }

    /// Whether this claim is exact, and mentions every name that `other` does.
    pub fn is_exact_about(&self, other: &Self) -> bool {
        self.strength == Strength::Exact
            && !other.names.is_empty()
            && other.names.is_subset(&self.names)
    }

    pub fn is_looser_than(&self, other: &Self) -> bool {
        match (self.strength, other.strength) {
            (Strength::Loose, Strength::Exact) => other.is_exact_about(self),
            (Strength::Within(new), Strength::Within(old)) => {
                self.names == other.names && new >= WIDENING_FACTOR * old
            }
            _ => false,
        }
    }
}
