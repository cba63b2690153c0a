//! What a test checks.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::base::ascii::re;
use crate::base::text::{listed, words};
use crate::lang::{Source, tree};

/// The words of an assertion that are not what it is about.
const VOCABULARY: &str = "self this t s expect assert Assert require should Should to be is eq equal equals ok true \
    True Equal AreEqual IsTrue That Is Pass pass truthy strictEqual deepEqual deepStrictEqual isTrue isEqualTo be_truthy";

#[derive(Default)]
pub struct Assertions {
    /// How many can fail.
    pub real: usize,
    /// The line of the first that cannot.
    pub always_true: Option<usize>,
    /// Every other function that the test calls, any of which may hold assertions.
    pub calls: HashSet<String>,
}

/// Whether `code` holds something that makes a test fail.
pub fn is_assertion(code: &str) -> bool {
    let pattern = re!(
        r"(?x) (?i:assert|verify|snapshot|approve)\w*(?:[!(.<]|::|\ +[^\s=,)]) | \b(?:Should|Expect)\.
            | (?:^|[^.\w]|\bt\.|chai\.)(?:[Ee]xpect(?:\b|[A-Z_])|EXPECT|should|satisfies|check|CHECK|REQUIRE|refute|raise|throw|panic|fail|flunk|ensure|bail|Ω)
            | \.(?:[sS]hould|must_|wont_|raises|warns|fail|Fail|Error[f(]|Fatal|throws|rejects|Received|(?:get|find)(?:All)?By) | \.expect\(\s*\d
            | \brequire\.[A-Z] | \bis_expected | \bcy\. | \bt\.(?:is|not|ok|true|false|\w*[eE]qual|truthy|falsy|match|same|like|regex|pass)\b | @ts-expect-error"
    );
    pattern.is_match(code)
}

impl Assertions {
    pub fn of(source: &Source, body: Node<'_>) -> Self {
        let (mut found, mut has_idle) = (Self::default(), false);
        let Some(forms) = source.language.tests else {
            return found;
        };
        tree::walk(body, |node| {
            if (forms.is_idle)(source, node) {
                has_idle = true;
                return false;
            }
            if !listed(forms.checks, node.kind()) || !node.is_named() {
                return true;
            }
            let text = source.code_in(node.byte_range());
            if !is_assertion(&text) {
                return false;
            }
            if is_always_true(&text, &source.uncommented(node.byte_range())) {
                found.always_true.get_or_insert(tree::line(node));
            } else if !re!(r"^expect\.(?:assertions|hasAssertions)").is_match(&text) {
                // A call that only wraps assertions, in a function that it takes, is looked into.
                let opening = text.split(['{', '\n']).next().unwrap_or_default();
                if text.contains(['{', '\n'])
                    && !is_assertion(opening)
                    && node
                        .child_by_field_name("arguments")
                        .is_some_and(|it| is_assertion(&source.code_in(it.byte_range())))
                {
                    return true;
                }
                found.real += 1;
            }
            false
        });
        let text = source.code_in(body.byte_range());
        // Some assertions are no calls: a property in a chain, or a macro's inside.
        if found.real == 0
            && found.always_true.is_none()
            && !has_idle
            && is_assertion(&text)
            && !text.contains("expect.")
        {
            found.real = 1;
        }
        let calls = re!(r"(\w+)!?(?:\(|<\w)").all(&text).map(|(_, name)| name);
        found.calls = calls
            .filter(|name| found.always_true.is_none() && !has_idle || !is_vocabulary(name))
            .map(str::to_owned)
            .collect();
        found
    }
}

/// Whether this is a `try` whose handler catches a failed assertion and does nothing about it.
/// `catches` says from a handler's code whether such a failure reaches it.
pub fn drops_failure(source: &Source, node: Node<'_>, catches: fn(&str) -> bool) -> bool {
    const IDLE: &str = "except catch as e ex err error exc _ ignored AssertionError Exception \
        BaseException Throwable pass print console log warn";
    if node.kind() != "try_statement" {
        return false;
    }
    let mut is_dropped = false;
    for clause in tree::children(node).into_iter().skip(1) {
        let code = source.code_in(clause.byte_range());
        let is_handler = listed("except_clause catch_clause", clause.kind());
        if is_handler && catches(&code) && words(&code).all(|word| listed(IDLE, word)) {
            is_dropped = true;
        } else if is_assertion(&code) {
            return false;
        }
    }
    is_dropped
}

/// The same, where a failed assertion is an exception like any other.
pub fn drops_any_failure(source: &Source, node: Node<'_>) -> bool {
    drops_failure(source, node, |_| true)
}

pub(super) fn is_vocabulary(word: &str) -> bool {
    listed(VOCABULARY, word)
        || re!(r"^(?:assert|to[A-Z]|EXPECT_|ASSERT_|debug_assert)").is_match(word)
}

/// `code` has its strings blanked, and `text` has them.
fn is_always_true(code: &str, text: &str) -> bool {
    let subject = |text: &str| {
        let tokens: Vec<_> = re!(r"\w+|[^\w\s]")
            .all(text)
            .map(|(_, token)| token)
            .collect();
        let is_frame = |at: usize| {
            let in_chain = at == 0
                || tokens[at - 1] == "."
                || tokens.get(at + 1).is_some_and(|next| listed("( . !", next));
            listed("( ) . , ; ! =", tokens[at])
                || is_vocabulary(tokens[at]) && in_chain
                || listed("t be is eq", tokens[at])
        };
        (0..tokens.len())
            .filter(|&at| !is_frame(at))
            .map(|at| tokens[at].to_owned())
            .collect::<Vec<_>>()
    };
    if re!(r"(?:\bor True|\|\| *true)(?:[\s),;]*$|,)|^(?:Assert\.Pass|t\.pass)\(").is_match(code) {
        return true;
    }
    if re!(
        r"!=|\(\s*!|(?:\b|_|[a-z])(?:not|Not|ne|NE|[fF]ail|Fatal|Error|raise|throw|panic|Throw|[rR]aises)(?:\b|[A-Z_])"
    )
    .is_match(code)
    {
        return false;
    }
    let expects_false = re!(r"[fF]als[ey]\(|FALSE\(").is_match(code);
    let calls_something = re!(r"(\w+)\(")
        .all(code)
        .any(|(_, name)| !is_vocabulary(name));
    let is_constant = match &subject(code)[..] {
        [only] if expects_false => listed("false False", only),
        [only] => {
            (listed("true True", only) || only == "1" && !code.contains(','))
                && !code.contains("==")
                && !re!(r"(?:expect|[eE]qual\w*|eq!?)\(\s*[,)]").is_match(code)
        }
        _ => false,
    };
    let operands = subject(text);
    let (one, other) = operands.split_at(operands.len() / 2);
    is_constant
        || !one.is_empty() && one == other && one != ["\""] && one != ["'"] && !calls_something
}
