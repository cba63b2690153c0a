//! The shell command of an installed hook. None fails when the binary is missing, since some
//! clients would then deny every tool call.

use anyhow::Result;

use super::Audience;
use crate::base::ascii::re;

/// What a personal stop hook tells the user then.
pub const IF_MISSING: &str = "stopgate: this turn was not reviewed: the stopgate binary is gone; \
    install it again, or remove its hooks";

/// The option of the hook that waits for late checks, and wakes the agent.
pub const WAKE: &str = "--wake";

const IF_MISSING_START: &str = "stopgate: this turn was not reviewed";

pub struct HookCommand<'a> {
    /// What follows the program.
    pub call: &'a str,
    pub audience: Audience,
    /// [`IF_MISSING`] as the client takes it. Only a stop has a way to tell the user.
    pub notice: Option<&'a str>,
}

impl HookCommand<'_> {
    pub fn for_sh(&self) -> Result<String> {
        let call = self.call;
        if self.audience == Audience::Team {
            return Ok(format!(
                "command -v stopgate >/dev/null || exit 0; exec stopgate {call}"
            ));
        }
        let place = super::own_path_quoted()?;
        let if_missing = self
            .notice
            .map_or("exit 0".to_owned(), |notice| format!("echo '{notice}'"));
        Ok(format!(
            "command -v stopgate >/dev/null && exec stopgate {call}; test -x {place} && exec {place} {call}; {if_missing}"
        ))
    }

    /// It also exits with 0 should `sh` run it, as it may for a teammate.
    pub fn for_powershell(&self) -> Result<String> {
        let call = self.call;
        if self.audience == Audience::Team {
            return Ok(format!("try {{ stopgate {call} }} catch {{}}; exit 0"));
        }
        let place = super::own_path()?.replace('\'', "''");
        let if_missing = self
            .notice
            .map_or(String::new(), |notice| format!(" echo '{notice}' "));
        Ok(format!(
            "try {{ stopgate {call} }} catch {{ try {{ & '{place}' {call} }} catch {{{if_missing}}} }}; exit 0"
        ))
    }
}

/// The programs of a command that [`HookCommand::for_powershell`] wrote.
fn programs_for_powershell(command: &str) -> Option<Vec<String>> {
    let is_shared = re!(r"^try \{ stopgate hook[\w -]* \} catch \{\}; exit 0$").is_match(command);
    let personal = re!(
        r"^try \{ stopgate hook[\w -]* \} catch \{ try \{ & '((?:[^']|'')+)' hook[\w -]* \} catch \{(?: echo '[^']*' )?\} \}; exit 0$"
    );
    let place = personal
        .first(command)
        .map(|place| place.replace("''", "'"));
    (is_shared || place.is_some())
        .then(|| ["stopgate".to_owned()].into_iter().chain(place).collect())
}

pub fn is_for_powershell(command: &str) -> bool {
    programs_for_powershell(command).is_some()
}

pub fn calls_stopgate(command: &str) -> bool {
    re!(r#"(?:^|[\s/\\'"])stopgate(?:\.exe)?['"]? +hook\b"#).is_match(command) || is_own(command)
}

/// Whether it does nothing but call stopgate, as the commands of any release do.
pub fn is_own(command: &str) -> bool {
    let statements = statements(command);
    let is_guard = |words: &[String]| match words {
        [first, option, ..] if first == "command" => option == "-v",
        [first, option, _] if first == "test" => option == "-x",
        [first, notice] if first == "echo" => notice.contains(IF_MISSING_START),
        [first, code] => first == "exit" && code == "0",
        _ => words.is_empty(),
    };
    is_for_powershell(command)
        || !programs(command).is_empty()
            && statements
                .iter()
                .all(|words| is_guard(words) || program(words).is_some())
}

/// The programs that it tries, in their order.
pub fn programs(command: &str) -> Vec<String> {
    if let Some(programs) = programs_for_powershell(command) {
        return programs;
    }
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
    let options = options.strip_suffix(&[WAKE.to_owned()]).unwrap_or(options);
    let is_own_option =
        |pair: &[String]| pair.len() == 2 && matches!(&*pair[0], "--agent" | "--via");
    let is_call = subcommand == "hook" && options.chunks(2).all(is_own_option);
    (is_call && crate::base::path::name(program).contains("stopgate")).then_some(program)
}
