//! The shell command of an installed hook. None fails when the binary is missing, since some
//! clients would then deny every tool call.

use anyhow::Result;

use super::Audience;
use crate::base::ascii::re;

const IF_MISSING: &str = "echo '{\"systemMessage\":\"stopgate: this turn was not reviewed: \
    the stopgate binary is gone; install it again, or remove its hooks\"}'";

/// `call` is what follows the program. Only a stop has a way to tell the user.
pub fn for_hook(call: &str, audience: Audience, is_stop: bool) -> Result<String> {
    if audience == Audience::Team {
        return Ok(format!(
            "command -v stopgate >/dev/null || exit 0; exec stopgate {call}"
        ));
    }
    let place = super::own_place()?;
    let if_missing = if is_stop { IF_MISSING } else { "exit 0" };
    Ok(format!(
        "command -v stopgate >/dev/null && exec stopgate {call}; test -x {place} && exec {place} {call}; {if_missing}"
    ))
}

pub fn calls_stopgate(command: &str) -> bool {
    re!(r#"(?:^|[\s/\\'"])stopgate(?:\.exe)?['"]? +hook\b"#).is_match(command) || is_own(command)
}

/// Whether it does nothing but call stopgate, as the commands of any release do.
pub fn is_own(command: &str) -> bool {
    let command = command.trim_end_matches(IF_MISSING);
    let statements = statements(command);
    let is_guard = |words: &[String]| match words {
        [first, option, ..] if first == "command" => option == "-v",
        [first, option, _] if first == "test" => option == "-x",
        [first, code] => first == "exit" && code == "0",
        _ => words.is_empty(),
    };
    !programs(command).is_empty()
        && statements
            .iter()
            .all(|words| is_guard(words) || program(words).is_some())
}

/// The programs that it tries, in their order.
pub fn programs(command: &str) -> Vec<String> {
    statements(command)
        .iter()
        .filter_map(|words| program(words).cloned())
        .collect()
}

fn statements(command: &str) -> Vec<Vec<String>> {
    let words = shlex::split(&command.replace("; ", " ; ")).unwrap_or_default();
    let statements = words.split(|word| matches!(word.as_str(), ";" | "&&" | "||"));
    statements.map(<[String]>::to_vec).collect()
}

/// The program of a statement that is `stopgate hook`, with no more than its own options.
fn program(words: &[String]) -> Option<&String> {
    let words = words.strip_prefix(&["exec".to_owned()]).unwrap_or(words);
    let [program, subcommand, options @ ..] = words else {
        return None;
    };
    let is_own_option =
        |pair: &[String]| pair.len() == 2 && matches!(&*pair[0], "--agent" | "--via");
    let is_call = subcommand == "hook" && options.chunks(2).all(is_own_option);
    (is_call && crate::base::path::name(program).contains("stopgate")).then_some(program)
}
