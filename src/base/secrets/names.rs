//! Whether the text before a value says that it is a credential.

use crate::base::ascii::re;
use crate::base::text::{listed, name_parts};

/// How much of the text before a value is looked at.
const CONTEXT_BYTES: usize = 160;

const SUFFIXES: &str = "base value prod production live dev staging test b64 base64 hex";
const PASSWORDS: &str =
    "password passwd pwd pass passphrase secret apikey secretkey accesskey authtoken";
const PRIVATE: &str = "api access secret private signing encryption auth master license app client \
    account service subscription admin refresh bearer bot session jwt hmac aes oauth";
const HARMLESS: &str = "pub publishable anon site search cache primary foreign sort partition \
    row object storage idempotency dedupe dedup lookup index hash hashed encrypted sealed gpg pgp host \
    page next continuation cursor sync resume cancellation example sample dummy fake mock csrf xsrf \
    verification instrumentation websocket project issue translation existing";

pub struct Name {
    /// The name as a message shows it.
    pub shown: String,
    /// A name like this always belongs to a credential.
    pub is_certain: bool,
}

/// The name of the value that stands between `before` and `after`, on the line below `above`.
pub fn of_value(above: &str, before: &str, after: &str) -> Option<Name> {
    let certain = |shown: &str| {
        Some(Name {
            shown: shown.to_owned(),
            is_certain: true,
        })
    };
    let goes_on = starts_line(before) || before.trim_start().starts_with("value:");
    let context = format!(
        "{} {before}",
        if goes_on { without_comment(above) } else { "" }
    );
    // Escapes and Markdown's emphasis stand between a name and its value, and mean nothing.
    let context = context
        [context.floor_char_boundary(context.len().saturating_sub(CONTEXT_BYTES))..]
        .replace(['\\', '*'], "");
    if re!(r"://[^/\s:@]*:$").is_match(&context) && after.starts_with('@') {
        return certain("the password of a URL");
    }
    if re!(r"(?i)\b(?:example|sample) \w+: *$").is_match(&context) {
        return None;
    }
    if re!(r"(?i)\bbearer $").is_match(&context) {
        return certain("a bearer token");
    }
    // A share link with a token is meant to be passed on. A value before a bracket is code.
    if re!(r"://\S*[?&]token=$").is_match(&context) || after.starts_with(['(', '[']) {
        return None;
    }
    // A `data-` attribute is served to every visitor, so it holds no secret.
    if re!(r"\bdata-[\w-]+='\{").is_match(&context) {
        return None;
    }
    // In a colon-separated identifier such as an ARN, the previous part is not a name.
    if re!(r"\w:[\w-]+:$").is_match(&context) {
        return None;
    }
    let naming = re!(
        r#"(?x) (?: (?:ENV|ARG|\#\s*define)\s+(\w+)\s+ | --([\w-]+)\ + | \b((?:set|with)[A-Z]\w+)\(\s*
        | (?:name|key)[:=]\s*["']?([\w.:-]+)["']?,?\s+value[:=]\s*
        | ([A-Za-z_][\w.-]*) ["'`]? (?:\[\w*)? \]? \s*
          (?: (?: :\s*[\w&'\ ]+ | \ string )? \s* (?:=|:=|=>|\?=|\|\|=?|\?\?=?) | : | > | ["'],) \s*
          # Formatters wrap a long value in brackets, and YAML in a block.
          (?: (?:\(|[|>][+-]?) \s* )? ) [brf@]?["'`]? $"#
    );
    // Many small languages write no operator, as CMake's `set(API_KEY "...")` shows. A lower-case
    // word in the middle of a command is no name, as in `kubectl get secret "..."`.
    let without_operator =
        || re!(r#"(?:(?:^|\()\s*([A-Za-z_][\w.-]*)|\s([A-Z][A-Z\d_]*)) ["']$"#).first(before);
    let name = naming.first(&context).or_else(without_operator)?;
    Some(Name {
        is_certain: is_surely_credential(name)?,
        shown: format!("`{name}`"),
    })
}

/// Whether `before` holds no more than indentation and the opening of a string.
pub fn starts_line(before: &str) -> bool {
    re!(r#"^\s*(?:\+ *)?(?:[brf@]?["'`]+ *)?$"#).is_match(before)
}

/// The line without a comment that follows its code.
fn without_comment(line: &str) -> &str {
    let code = re!(r"^(.*?[=:(|>-]) +(?:#|//) ").first(line);
    code.unwrap_or(line).trim_end()
}

/// `Some(true)` for a credential's name, `Some(false)` for one that may be, `None` for others.
fn is_surely_credential(name: &str) -> Option<bool> {
    let mut parts: Vec<_> = name_parts(name).collect();
    let is_suffix = |part: &mut String| listed(SUFFIXES, part) || part.parse::<u32>().is_ok();
    while parts.len() > 1 && parts.pop_if(is_suffix).is_some() {}
    let last = parts.pop()?;
    let has = |list| parts.iter().any(|part| listed(list, part));
    let is_upper_case = !name.contains(char::is_lowercase);
    match last.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        _ if parts.first().is_some_and(|first| first == "test") => Some(false),
        _ if has(HARMLESS) || parts.iter().any(|part| part.ends_with("public")) => None,
        word if listed(PASSWORDS, word) => Some(true),
        "token" | "credential" | "credentials" => {
            Some(parts.is_empty() || is_upper_case || has(PRIVATE))
        }
        "key" if !parts.is_empty() => Some(is_upper_case || has(PRIVATE)),
        _ => None,
    }
}
