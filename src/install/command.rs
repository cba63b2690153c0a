//! The shell command of an installed hook. None fails when the binary is missing, since some
//! clients would then deny every tool call.

mod dev_dependency;

use anyhow::Result;

use super::Audience;
use super::own_path::{NATIVE, involves_npm};
use crate::base::ascii::re;

/// What a personal stop hook tells the user when the binary is missing.
pub const IF_MISSING: &str = "stopgate: this turn was not reviewed: the stopgate binary is gone; \
    install it again, or remove its hooks";

/// The option of the hook that waits for late checks, and wakes the agent.
pub const WAKE: &str = "--wake";

const IF_MISSING_START: &str = "stopgate: this turn was not reviewed";

/// Where a copy of a binary that ran from a cache is kept, from the home folder. A team's hooks
/// name this path, so it is the same on every system.
pub(super) const KEPT_COPY: &str = ".local/share/stopgate/stopgate";

/// The project's root, as a hook's shell finds it.
const CLAUDE_ROOT: &str = "$CLAUDE_PROJECT_DIR";
const GIT_ROOT: &str = "$(git rev-parse --show-toplevel)";

const WINDOWS_BINARY: &str = "@stopgate/win32-x64/bin/stopgate.exe";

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
        let by_name = |name: &str| format!("command -v {name} >/dev/null && exec {name} {call}; ");
        let by_path = |path: &str| format!("test -x {path} && exec {path} {call}; ");
        let mut command = String::new();
        if self.audience == Audience::Team {
            if let Some(modules) = dev_dependency::modules_folder() {
                command += &by_path(&format!("\"{}/{modules}/.bin/{NATIVE}\"", self.root()));
            }
            let kept = by_path(&format!("~/{KEPT_COPY}"));
            return Ok(command + &by_name(NATIVE) + &by_name("stopgate") + &kept + "exit 0");
        }
        if involves_npm() {
            command += &by_name(NATIVE);
        }
        let if_missing = self
            .notice
            .map_or("exit 0".to_owned(), |notice| format!("echo '{notice}'"));
        Ok(command + &by_name("stopgate") + &by_path(&super::own_path_quoted()?) + &if_missing)
    }

    /// The command for PowerShell. It also exits with 0 under `sh`, which may run it for a
    /// teammate.
    pub fn for_powershell(&self) -> Result<String> {
        let notice = self.notice.filter(|_| self.audience == Audience::Personal);
        let mut command = notice.map_or(String::new(), |notice| format!("echo '{notice}'"));
        for program in self.powershell_programs()?.iter().rev() {
            let otherwise = match command.as_str() {
                "" => String::new(),
                rest => format!(" {rest} "),
            };
            command = format!("try {{ {program} {} }} catch {{{otherwise}}}", self.call);
        }
        Ok(command + "; exit 0")
    }

    /// PowerShell cannot run [`NATIVE`], so a binary from npm is named by its path, and comes
    /// first.
    fn powershell_programs(&self) -> Result<Vec<String>> {
        let on_path = "stopgate".to_owned();
        if self.audience == Audience::Personal {
            let place = format!("& '{}'", super::own_path()?.replace('\'', "''"));
            return Ok(match involves_npm() {
                true => vec![place, on_path],
                false => vec![on_path, place],
            });
        }
        let mut programs = Vec::new();
        if let Some(modules) = dev_dependency::modules_folder() {
            for layout in ["", "/.pnpm/node_modules"] {
                programs.push(format!(
                    "& \"{GIT_ROOT}/{modules}{layout}/{WINDOWS_BINARY}\""
                ));
            }
        }
        programs.extend([on_path, format!("& \"$HOME/{KEPT_COPY}.exe\"")]);
        Ok(programs)
    }

    /// Claude Code runs a hook wherever the agent has gone, which may be another repository. Its
    /// hooks are those that name no client.
    fn root(&self) -> &'static str {
        match self.call.contains("--agent") {
            true => GIT_ROOT,
            false => CLAUDE_ROOT,
        }
    }
}

/// The shell command by which git's hook, which runs at the project's root, finds the binary.
pub(super) fn search_for_git(audience: Audience) -> String {
    let mut programs = vec![NATIVE.to_owned(), "stopgate".to_owned()];
    if audience == Audience::Team {
        if let Some(modules) = dev_dependency::modules_folder() {
            programs.insert(0, format!("\"./{modules}/.bin/{NATIVE}\""));
        }
        programs.push(format!("~/{KEPT_COPY}"));
    }
    format!("command -v {}", programs.join(" || command -v "))
}

/// The program from npm or from a cache that the search in git's hook finds on this machine.
pub(super) fn found_by_git(hook: &str) -> Option<String> {
    let searched = re!(r#"command -v (?:"([^"]+)"|([^ )]+))"#).all(hook);
    let mut optional = searched.filter_map(|(_, written)| fallback_on_this_machine(written));
    optional.find(|program| super::resolve(program).is_some())
}

/// The programs of a command that [`HookCommand::for_powershell`] wrote.
fn programs_for_powershell(command: &str) -> Option<Vec<String>> {
    let whole = re!(
        r#"^(?:try \{ (?:stopgate|& '(?:[^']|'')+'|& "[^"]+/stopgate\.exe") hook[\w -]* \} catch \{ ?)+(?:echo '[^']*' )?\}(?: \})*; exit 0$"#
    );
    if !whole.is_match(command) || !command.contains("try { stopgate hook") {
        return None;
    }
    let program = re!(r#"try \{ (?:(stopgate)|& '((?:[^']|'')+)'|& "([^"]+)") hook"#);
    let found = program.all(command).map(|(_, it)| it.replace("''", "'"));
    Some(found.collect())
}

pub fn is_for_powershell(command: &str) -> bool {
    programs_for_powershell(command).is_some()
}

pub fn calls_stopgate(command: &str) -> bool {
    re!(r#"(?:^|[\s/\\'"])stopgate(?:\.exe)?['"]? +hook\b"#).is_match(command) || is_own(command)
}

/// Whether a command does nothing but call stopgate, as those that any release wrote do.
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
        || !written_programs(command).is_empty()
            && statements
                .iter()
                .all(|words| is_guard(words) || program(words).is_some())
}

/// The programs that a command tries, in their order. Those that only some machines have are left
/// out
/// where they are missing, so the last is the one whose absence is worth reporting.
pub fn programs(command: &str) -> Vec<String> {
    let mut programs = Vec::new();
    for written in written_programs(command) {
        match fallback_on_this_machine(&written) {
            Some(path) if super::resolve(&path).is_some() => programs.push(path),
            Some(_) => {}
            None => programs.push(written),
        }
    }
    programs
}

/// The name or path on this machine of a program that only some machines have.
fn fallback_on_this_machine(written: &str) -> Option<String> {
    let (start, rest) = written.split_once('/').unwrap_or((written, ""));
    let folder = match start {
        NATIVE => return Some(written.to_owned()),
        "~" | "$HOME" => std::env::home_dir()?,
        CLAUDE_ROOT | GIT_ROOT | "." if rest.contains("node_modules/") => {
            dev_dependency::project_root()?
        }
        _ => return None,
    };
    Some(folder.join(rest).to_string_lossy().into_owned())
}

fn written_programs(command: &str) -> Vec<String> {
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
