//! The shell's exact parser. It backtracks, so its time doubles with each level of brackets, and
//! what nests too deeply is not given to it.

use brush_parser::ast::Program;
use brush_parser::{ParseError, ParserOptions, Token};

use crate::base::ascii::re;
use crate::base::limits;
use crate::base::text::listed;

pub enum Failure {
    /// The code is invalid. Holds the line at which the parser stopped, or `None` if it reached the
    /// end.
    Rejected(Option<usize>),
    BeyondParser,
}

pub fn parse(code: &str) -> Result<Program, Failure> {
    let options = ParserOptions::default();
    // A here-document needs the end of its last line.
    let code = format!("{code}\n");
    let tokens = brush_parser::uncached_tokenize_str(&code, &options.tokenizer_options());
    let tokens = tokens.map_err(|_| Failure::Rejected(None))?;
    if tokens.windows(2).any(is_huge_descriptor) {
        return Err(Failure::BeyondParser);
    }
    let mut depth = 0_usize;
    for token in &tokens {
        match (token, token.to_str()) {
            (Token::Operator(..), "(") | (_, "case" | "[[") => depth += 1,
            (Token::Operator(..), ")") | (_, "esac" | "]]") => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::SHELL_NESTING {
            return Err(Failure::BeyondParser);
        }
    }
    brush_parser::parse_tokens(&tokens, &options).map_err(|error| match error {
        ParseError::ParsingNear(place) => Failure::Rejected(Some(place.line)),
        _ => Failure::Rejected(None),
    })
}

/// The lines of the `[` commands that lack their `]`. They parse, and fail whenever they run.
pub fn unclosed_tests(code: &str) -> Vec<usize> {
    let options = ParserOptions::default().tokenizer_options();
    let tokens = brush_parser::uncached_tokenize_str(&format!("{code}\n"), &options);
    let ends_command = |token: &Token| {
        matches!(token, Token::Operator(..))
            && ["&&", "||", ";", "|", "\n"].contains(&token.to_str())
    };
    let mut lines = Vec::new();
    for command in outside_double_brackets(tokens.unwrap_or_default()).split(ends_command) {
        let is_keyword =
            |token: &&Token| listed("if elif while until then else do ! {", token.to_str());
        let words: Vec<_> = command.iter().skip_while(is_keyword).collect();
        if let [first, Token::Word(..), ..] = words[..]
            && first.to_str() == "["
            && words.iter().all(|word| word.to_str() != "]")
        {
            lines.push(first.location().start.line);
        }
    }
    lines
}

/// Drops the tokens between `[[` and `]]`, where a pattern may contain any bracket or a bar.
fn outside_double_brackets(mut tokens: Vec<Token>) -> Vec<Token> {
    let mut is_inside = false;
    tokens.retain(|token| {
        is_inside = token.to_str() == "[[" || is_inside && token.to_str() != "]]";
        !is_inside
    });
    tokens
}

/// Whether `code` has a form of Bash that the parser lacks.
pub fn has_unknown_form(code: &str) -> bool {
    re!(
        r"(?xm) \bselect\ \w+(?:\ in\b|;) | \bfor\ *\(\((?:\ *;|.*;\ *;|.*;\ *\)\)) | \$\(\s*case\b
            | \bfor\b.*(?:;|\)\))\ *\{\  | (?:^|\s)\{\w+\}[<>]"
    )
    .is_match(code)
}

/// Whether two tokens are a redirection whose descriptor overflows `i32`, on which the parser
/// panics.
fn is_huge_descriptor(pair: &[Token]) -> bool {
    let (number, operator) = (pair[0].to_str(), pair[1].to_str());
    operator.starts_with(['<', '>'])
        && number.bytes().all(|byte| byte.is_ascii_digit())
        && number.parse::<i32>().is_err()
}

/// Whether a word, or a here-document, may be given to the parser. It panics on a huge number in a
/// range or after a tilde.
pub fn can_parse_word(word: &str) -> bool {
    let is_huge = |rest: &str| {
        let digits = rest
            .trim_start_matches(['+', '-'])
            .bytes()
            .take_while(u8::is_ascii_digit);
        digits.count() > i64::MAX.ilog10() as usize
    };
    !nests_too_deeply(word) && !word.split(['~', '{', '.']).skip(1).any(is_huge)
}

fn nests_too_deeply(word: &str) -> bool {
    let (mut closers, mut previous) = (Vec::new(), b' ');
    for byte in word.bytes() {
        let closer = match byte {
            b'(' => Some(b')'),
            b'{' => Some(b'}'),
            b'[' => Some(b']'),
            _ => None,
        };
        if closer.is_some() && (!closers.is_empty() || b"$@!?*+".contains(&previous)) {
            closers.extend(closer);
        } else if closers.last() == Some(&byte) {
            closers.pop();
        }
        if closers.len() > limits::SHELL_NESTING {
            return true;
        }
        previous = byte;
    }
    false
}
