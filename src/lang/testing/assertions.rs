//! Finds the assertions of a test, and decides whether they can fail.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::base::ascii::{Ascii, re};
use crate::base::text::{listed, words};
use crate::lang::{Feature, Source, tree};

/// The words that assertion frameworks use, as opposed to the names that a test checks.
const VOCABULARY: &str = "self this t s expect assert Assert require should Should to be is eq equal equals ok true \
    True Equal AreEqual IsTrue That Is Pass pass truthy strictEqual deepEqual deepStrictEqual isTrue isEqualTo be_truthy";

#[derive(Default)]
pub struct Assertions {
    /// The number of assertions that can fail.
    pub real: usize,
    /// The line of the first assertion that is always true.
    pub always_true: Option<usize>,
    /// Every other function that the test calls, any of which may hold assertions.
    pub calls: HashSet<String>,
}

static ASSERTION: &Ascii = re!(
    r"(?x) (?i:assert|verify|snapshot|approve)\w*(?:[!(.<]|::|\ +[^\s=,)]) | \b(?:Should|Expect)\.
            | (?:^|[^.\w]|\bt\.|chai\.)(?:[Ee]xpect(?:\b|[A-Z_])|EXPECT|should|satisfies|check|CHECK|REQUIRE|refute|raise|throw|panic|fail|flunk|ensure|bail|Ω)
            | \.\s*(?:[sS]hould|must_|wont_|raises|warns|fail|Fail|Error[f(]|Fatal|throws|rejects|Received|(?:get|find)(?:All)?By) | \.expect\(\s*\d
        | (?:[a-z]E|\.e)xpect[A-Z]\w*\( | [a-z]Expect\(
            | \brequire\.[A-Z] | \bis_expected | \bcy\. | \bt\.(?:is|not|ok|true|false|\w*[eE]qual|truthy|falsy|match|same|like|regex|pass)\b | @ts-expect-error"
);

/// Whether `code` holds something that may make a test fail.
pub fn is_assertion(code: &str) -> bool {
    ASSERTION.is_match(code)
}

/// Like [`asserts`], but a word that only starts like an assertion (`checkout`) or that names a
/// module (`panic::`) does not count.
pub fn surely_asserts(source: &Source, node: Node<'_>) -> bool {
    let code = source.code_with_quotes(node.byte_range());
    ASSERTION.all(&code).any(|(at, found)| {
        let ends_at_keyword = found.ends_with(char::is_lowercase) && words(found).count() == 1;
        !ends_at_keyword || !re!(r"^(?:[a-z]{2}|::)").is_match(&code[at + found.len()..])
    })
}

/// Whether the code of `node` holds an assertion.
pub fn asserts(source: &Source, node: Node<'_>) -> bool {
    is_assertion(&source.code_with_quotes(node.byte_range()))
}

/// The names that the code of `node` may call.
pub fn calls(source: &Source, node: Node<'_>) -> HashSet<String> {
    let code = source.code_in(node.byte_range());
    if source.language.has(Feature::BareCalls) {
        return words(&code).map(str::to_owned).collect();
    }
    let calls = re!(r"(\w+)(?:!?\(|! ?[\[{]|<\w)").all(&code);
    calls.map(|(_, name)| name.to_owned()).collect()
}

impl Assertions {
    pub fn of(source: &Source, body: Node<'_>) -> Self {
        let (mut found, mut has_inert_assertion) = (Self::default(), false);
        let Some(forms) = source.language.tests else {
            return found;
        };
        tree::walk(body, |node| {
            if (forms.cannot_fail)(source, node) {
                has_inert_assertion = true;
                return false;
            }
            if !listed(forms.assertion_nodes, node.kind()) || !node.is_named() {
                return true;
            }
            if !asserts(source, node) {
                return false;
            }
            let text = source.code_in(node.byte_range());
            if is_always_true(&text, &source.uncommented(node.byte_range())) {
                found.always_true.get_or_insert(tree::line(node));
            } else if !re!(r"^expect\.(?:assertions|hasAssertions)").is_match(&text) {
                if only_wraps_assertions(source, node) {
                    return true;
                }
                found.real += 1;
            }
            false
        });
        // Some assertions are not call nodes, such as a property in a chain or code inside a macro.
        if found.real == 0
            && found.always_true.is_none()
            && !has_inert_assertion
            && asserts(source, body)
            && !source.code_in(body.byte_range()).contains("expect.")
        {
            found.real = 1;
        }
        found.calls = calls(source, body);
        // If the assertions are known not to fail, the framework's own functions must not count as
        // helpers.
        if found.always_true.is_some() || has_inert_assertion {
            found.calls.retain(|name| !is_vocabulary(name));
        }
        found
    }
}

/// Whether this is a `try` whose handler catches a failed assertion and does nothing about it.
/// `catches` says from a handler's code whether such a failure reaches it.
pub fn drops_failure(source: &Source, node: Node<'_>, catches: fn(&str) -> bool) -> bool {
    const IGNORING_WORDS: &str = "except catch as e ex err error exc _ ignored AssertionError Exception \
        BaseException Throwable pass print console log warn";
    if node.kind() != "try_statement" {
        return false;
    }
    let mut is_dropped = false;
    for clause in tree::children(node).into_iter().skip(1) {
        let code = source.code_in(clause.byte_range());
        let is_handler = listed("except_clause catch_clause", clause.kind());
        if is_handler && catches(&code) && words(&code).all(|word| listed(IGNORING_WORDS, word)) {
            is_dropped = true;
        } else if asserts(source, clause) {
            return false;
        }
    }
    is_dropped
}

/// Like [`drops_failure`], for languages in which a failed assertion is an ordinary exception.
pub fn drops_any_failure(source: &Source, node: Node<'_>) -> bool {
    drops_failure(source, node, |_| true)
}

pub(super) fn is_vocabulary(word: &str) -> bool {
    listed(VOCABULARY, word)
        || re!(r"^(?:assert|to[A-Z]|EXPECT_|ASSERT_|debug_assert)").is_match(word)
}

/// Whether a call asserts nothing itself, and takes a function that does.
fn only_wraps_assertions(source: &Source, call: Node<'_>) -> bool {
    let text = source.code_with_quotes(call.byte_range());
    let Some((opening, _)) = text.split_once(['{', '\n']) else {
        return false;
    };
    let arguments = call.child_by_field_name("arguments");
    !is_assertion(opening) && arguments.is_some_and(|list| asserts(source, list))
}

/// Whether an assertion cannot fail. `code` is the assertion with its strings blanked, and `text`
/// keeps them.
fn is_always_true(code: &str, text: &str) -> bool {
    let passes_anyway =
        re!(r"(?:\bor True|\|\| *true)(?:[\s),;]*$|,)|^(?:Assert\.Pass|t\.pass)\(|^assert\s*$");
    passes_anyway.is_match(code)
        || !is_negated(code) && (asserts_constant(code) || compares_with_itself(code, text))
}

fn is_negated(code: &str) -> bool {
    re!(r"!=|\(\s*!|(?:\b|_|[a-z])(?:not|Not|ne|NE|[fF]ail|Fatal|Error|raise|throw|panic|Throw|[rR]aises)(?:\b|[A-Z_])")
        .is_match(code)
}

fn asserts_constant(code: &str) -> bool {
    let [only] = operands(code)[..] else {
        return false;
    };
    if re!(r"[fF]als[ey]\(|FALSE\(").is_match(code) {
        return listed("false False", only);
    }
    // A string that was blanked leaves an empty argument.
    let has_other_operand =
        code.contains("==") || re!(r"(?:expect|[eE]qual\w*|eq!?)[( ]\s*[,)]").is_match(code);
    (listed("true True", only) || only == "1" && !code.contains(',')) && !has_other_operand
}

fn compares_with_itself(code: &str, text: &str) -> bool {
    let mut calls = re!(r"(\w+)\(").all(code);
    // A matcher such as `.toBe` follows a bracket. After a name, `.toLowerCase()` gives a different
    // value.
    let converts = re!(r"[\w\]]\.to[A-Z]").is_match(code);
    let tokens = operands(text);
    let (one, other) = tokens.split_at(tokens.len() / 2);
    !matches!(one, [] | ["\""] | ["'"])
        && one == other
        && !converts
        && calls.all(|(_, name)| is_vocabulary(name))
}

/// The tokens of the values that an assertion checks, without the framework's words and
/// punctuation.
fn operands(text: &str) -> Vec<&str> {
    let tokens: Vec<_> = re!(r"\w+|[^\w\s]")
        .all(text)
        .map(|(_, token)| token)
        .collect();
    let mut found = Vec::new();
    for (at, &token) in tokens.iter().enumerate() {
        let is_in_chain = at == 0
            || tokens[at - 1] == "."
            || tokens.get(at + 1).is_some_and(|next| listed("( . !", next));
        let is_frame =
            listed("( ) . , ; ! = t be is eq", token) || is_vocabulary(token) && is_in_chain;
        if !is_frame {
            found.push(token);
        }
    }
    found
}
