//! What a command's words say that it does: which tool it is, what wraps it, and whether it checks.

use std::ops::Range;

use super::names::{self, Purpose};
use super::statements::{Word, split_assignments, values, words_of};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::has_word;
use crate::checks::builtin::{self, Role, Tool};

/// Programs that start the command which follows them.
const WRAPPERS: [&str; 35] = [
    "php",
    "composer exec",
    "bundle exec",
    "npx",
    "bunx",
    "npm exec",
    "pnpm exec",
    "pipx run",
    "yarn exec",
    "yarn run",
    "bun run",
    "bun x",
    "pnpm",
    "yarn",
    "bun",
    "node",
    "cross-env",
    "dotenv",
    "dotenvx run",
    "env-cmd",
    "env",
    "time",
    "exec",
    "xvfb-run",
    "c8",
    "nyc",
    "uv run",
    "uvx",
    "poetry run",
    "pipenv run",
    "pdm run",
    "coverage run",
    "python",
    "python3",
    "go tool",
];
/// The wrappers that, given no option, only find the project's own program.
const LOCATORS: [&str; 11] = [
    "composer exec",
    "npx",
    "bunx",
    "npm exec",
    "pnpm exec",
    "yarn exec",
    "yarn run",
    "pnpm",
    "yarn",
    "uv run",
    "poetry run",
];
/// The wrappers' options that take the next word as their value.
const VALUED: [&str; 26] = [
    "-c",
    "-d",
    "-e",
    "-f",
    "-p",
    "-r",
    "-u",
    "-v",
    "-W",
    "-X",
    "--env-file",
    "--exclude",
    "--extra",
    "--from",
    "--group",
    "--import",
    "--include",
    "--loader",
    "--omit",
    "--only-group",
    "--package",
    "--project",
    "--python",
    "--require",
    "--source",
    "--with",
];
/// Checking programs whose output has no reader of its own, and whose names do not say what they
/// do.
const CHECKERS: [(&str, Option<Role>); 16] = [
    ("psalm", Some(Role::Types)),
    ("brakeman", None),
    ("ava", Some(Role::Test)),
    ("tap", Some(Role::Test)),
    ("uvu", Some(Role::Test)),
    ("gotestsum", Some(Role::Test)),
    ("bats", Some(Role::Test)),
    ("xo", Some(Role::Lint)),
    ("standard", Some(Role::Lint)),
    ("staticcheck", Some(Role::Lint)),
    ("tsd", None),
    ("knip", None),
    ("typos", None),
    ("codespell", None),
    ("cspell", None),
    ("bandit", None),
];

/// What a command is, if it is neither a known tool nor a call of another task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommandKind {
    Check(Option<Role>),
    /// A check that is not run. The reason is worded to follow the command.
    Excluded(&'static str),
    Build,
    /// The command copies, moves or removes files.
    FileOperation,
    /// The command's name says that it serves, publishes, updates or fixes.
    Unwanted,
    /// The command installs or only prints, so it is left out.
    Irrelevant,
    Unknown,
}

/// The name of a program, however the command spells its path.
pub fn program_name(word: &str) -> &str {
    let name = path::name(word.rsplit('}').next().unwrap_or(word));
    let name = name.split('@').next().unwrap_or(name);
    match name.strip_suffix(".js") {
        Some(stem) if word.contains("node_modules/") => stem,
        _ if re!(r"^python3\.\d+$").is_match(name) => "python",
        _ if re!(r"^clang-format-\d+$").is_match(name) => "clang-format",
        _ => name.trim_end_matches(".phar"),
    }
}

/// How many words `phrase`, such as `cargo test`, takes up at the start of a command.
pub fn phrase_length(phrase: &str, words: &[&str]) -> Option<usize> {
    let (program, subcommand) = phrase.split_once(' ').unwrap_or((phrase, ""));
    if program_name(words.first()?) != program {
        return None;
    }
    // A toolchain or a global option may stand before the subcommand.
    let skipped = words[1..]
        .iter()
        .take_while(|word| word.starts_with(['+', '-']))
        .count();
    match subcommand {
        "" => Some(1),
        _ => (*words.get(skipped + 1)? == subcommand).then_some(skipped + 2),
    }
}

/// The tool that a command starts, and how many words name it. One that runs tests comes first,
/// since `gradle spotlessCheck test` does the other's work on its way.
pub fn tool_of(words: &[&str]) -> Option<(&'static Tool, usize)> {
    let mut found = Vec::new();
    for tool in builtin::ALL.iter() {
        let mut phrases = tool.commands.iter();
        let length = phrases.find_map(|phrase| phrase_length(phrase, words));
        if let Some(length) = length.filter(|&length| tool.is_selected_by(&words[length..])) {
            found.push((tool, length));
        }
    }
    found.into_iter().min_by_key(|(tool, _)| !tool.runs_tests())
}

/// The tool of a command line that has nothing else but variables and wrappers, and to which that
/// tool's reporting options can be added.
pub fn sole_tool(line: &str) -> Option<&'static Tool> {
    if line.trim().contains([';', '&', '|', '<', '>', '#', '\n']) {
        return None;
    }
    let words = words_of(line);
    let words = values(split_assignments(&words).1);
    let (tool, program) = wrapped_tool(&words)?;
    let arguments = &words[program.end..];
    let has_own_way = tool.drops.are_among(arguments) || arguments.contains(&"--");
    // npm takes the options for its own, unless `--` stands before them.
    (!has_own_way && !line.contains("npm exec")).then_some(tool)
}

/// The tool behind a command's wrappers, and the words that name it.
pub fn wrapped_tool(words: &[&str]) -> Option<(&'static Tool, Range<usize>)> {
    let mut start = 0;
    loop {
        if let Some((tool, length)) = tool_of(&words[start..]) {
            return Some((tool, start..start + length));
        }
        start += wrapper_length(&words[start..])?;
    }
}

/// The command that checks what this one would fix.
pub fn alias_of(words: &[&str]) -> Option<&'static str> {
    let mut aliases = builtin::ALL.iter().flat_map(|tool| &tool.aliases);
    let (_, checking) = aliases.find(|(phrase, _)| phrase_length(phrase, words).is_some())?;
    Some(checking)
}

/// The tools that a text names.
pub fn tools_in(text: &str) -> Vec<&'static Tool> {
    let is_named = |phrase: &String| {
        phrase
            .split([' ', '-', '.'])
            .all(|word| has_word(text, word))
    };
    let words = Vec::from_iter(text.split_whitespace());
    builtin::ALL
        .iter()
        .filter(|tool| tool.commands.iter().any(is_named) && tool.is_selected_by(&words))
        .collect()
}

/// How many words a wrapper and its options take up, if a command follows them.
pub fn wrapper_length(words: &[&str]) -> Option<usize> {
    let mut length = WRAPPERS
        .iter()
        .find_map(|phrase| phrase_length(phrase, words))?;
    loop {
        let word = *words.get(length)?;
        if word == "--" {
            return words.get(length + 1).map(|_| length + 1);
        } else if word.starts_with('-') {
            length += 1 + usize::from(VALUED.contains(&word));
        } else if re!(r"^\w+=|^\$\{?\w+\}?$").is_match(word) && length + 1 < words.len() {
            length += 1;
        } else {
            // With one of these options, the command runs in other folders.
            let moves = re!(r"^(?:-r|--recursive|--filter|-F|-C|--dir|--directory|--cwd)(?:=|$)");
            let is_node = program_name(words[0]) == "node";
            return (is_node || !words[..length].iter().any(|word| moves.is_match(word)))
                .then_some(length);
        }
    }
}

/// How many words at the start of a command only find the project's own program.
pub fn locator_length(words: &[&str]) -> Option<usize> {
    let length = wrapper_length(words)?;
    let is_harmless =
        |word: &&str| re!(r"^--(?:no|no-install|frozen|locked|no-sync|silent)?$").is_match(word);
    let phrase = Vec::from_iter(
        words[..length]
            .iter()
            .copied()
            .filter(|word| !is_harmless(word)),
    );
    LOCATORS
        .contains(&phrase.join(" ").as_str())
        .then_some(length)
}

/// Returns the `wrappers` of a call that the called task's commands need. A wrapper that only finds
/// the task's
/// runner, as `npx` and `python -m` do, adds nothing to them.
pub fn wrappers_for_callee<'w>(wrappers: &'w [Word], call: &[Word]) -> &'w [Word] {
    let command = [wrappers, call].concat();
    let needed = wrappers
        .get(locator_length(&values(&command)).unwrap_or(0)..)
        .unwrap_or_default();
    // tox and nox make an environment of their own for each command.
    let has_own_environments = matches!(values(call).first(), Some(&("tox" | "nox")));
    match needed {
        [first, ..] if has_own_environments && first.value == "uv" => &[],
        [first, ..] if matches!(first.value.as_str(), "pipx" | "uvx") => &[],
        [before @ .., _, option] if option.value == "-m" => before,
        _ => needed,
    }
}

/// How many words at the start of a command only measure the coverage of a Python module.
pub fn coverage_length(words: &[&str]) -> Option<usize> {
    phrase_length("coverage run", words)?;
    wrapper_length(words).filter(|length| words[length - 1] == "-m")
}

/// Why a command, or a script with it, is never run as a check.
pub fn exclusion(text: &str) -> Option<&'static str> {
    let reasons = [
        (
            re!(
                r"\bgit (?:--no-pager )?(?:diff|status)|\bcommitlint\b|\bchangeset\b|\bdiff-cover\b"
            ),
            "compares the project with its commits",
        ),
        (
            re!(r"\b(?:docker|podman|docker-compose|kubectl|cross) "),
            "needs containers",
        ),
        (
            re!(r"\b(?:nix-shell|nix develop|devbox) "),
            "runs in an environment that it downloads",
        ),
        (
            re!(r"\b(?:playwright|cypress|wdio|karma|test-storybook|test:system)\b"),
            "needs a browser",
        ),
        (
            re!(
                r"\b(?:audit|govulncheck|snyk|sonar|lychee|linkcheck|semver-checks|cargo deny|dlx)\b"
            ),
            "needs the network",
        ),
        (
            re!(r"\bcoverage report|\btwine check"),
            "reads what an earlier step wrote",
        ),
        (
            re!(r"\bcargo (?:\+\S+ )?(?:miri|fuzz|bench|mutants|hack|llvm-cov|tarpaulin)\b"),
            "is too slow to run after every change",
        ),
        (
            re!(
                r"(?m)\b(?:deploy|publish|runserver|aws|gcloud|gsutil|watchexec)\b|--watch\b(?:$|[^=])|^(?:cargo )?watch\b"
            ),
            "watches, serves, deploys or publishes",
        ),
    ];
    let (_, reason) = reasons
        .into_iter()
        .find(|(pattern, _)| pattern.is_match(text))?;
    Some(reason)
}

/// Whether a program only runs tasks.
pub fn is_task_runner(word: &str) -> bool {
    matches!(
        program_name(word),
        "make" | "just" | "task" | "mise" | "turbo" | "nx" | "hatch"
    )
}

/// Whether a text installs or downloads something.
pub fn installs(text: &str) -> bool {
    re!(r"(?x) \b(?:install|sudo|apt|apt-get|brew|curl|wget|rustup|corepack|virtualenv)(?:\s|$) | (?:-m|uv)\ venv\b
        | \b(?:npm|pnpm|yarn|bun|uv|poetry|pdm|pipenv|cargo|go|go\ mod)\ (?:ci|i|add|get|sync|fetch|download|lock|config)(?:\s|$)
        | \b(?:composer\ (?:bin\ \S+\ )?(?:require|update|remove)|(?:terraform|tofu)\ (?:-\S+\ )?init|tflint\ --init|dotnet\ (?:tool\ )?restore)\b
        | ^yarn(?:\ -|$)")
    .is_match(text)
}

fn only_prints(words: &[&str]) -> bool {
    let quiet = re!(
        r"(?x) ^(?: echo|printf|true|:|exit|set|wait|sleep|ls|cat|pwd|which|command|type|date
            |env|printenv|gh|codecov|coveralls|coverage|open|git|sha256sum )$"
    );
    let asks = |word: &&str| matches!(*word, "--version" | "version" | "--help");
    quiet.is_match(program_name(words[0])) && !words[0].contains('/')
        || words.iter().take(3).any(asks)
}

/// `words` start at the program, after any wrappers. `text` is the whole command.
pub fn kind_of(words: &[&str], text: &str) -> CommandKind {
    let Some(program) = words.first().map(|word| program_name(word)) else {
        return CommandKind::Irrelevant;
    };
    // The program and its first two operands say what it does, and so do these flags.
    let operands = words[1..]
        .iter()
        .take_while(|word| !word.starts_with('-'))
        .take(2);
    let flags = words
        .iter()
        .filter(|word| matches!(**word, "--check" | "--check-only" | "--test"));
    let mut subject = vec![program];
    subject.extend(operands.filter(|word| !word.contains('/')).chain(flags));
    let purpose = names::purpose_of(&subject.join(" "));
    if matches!(words[0], "test" | "[") {
        return CommandKind::Unknown;
    }
    let checker = CHECKERS.iter().find(|(name, _)| *name == program);
    // What is printed into a file is there for a later command to read.
    if only_prints(words) && re!(r#">\s*["']?[\w.]"#).is_match(text) && !installs(text) {
        return CommandKind::FileOperation;
    }
    if installs(text) || program != "git" && program != "coverage" && only_prints(words) {
        return CommandKind::Irrelevant;
    }
    match (exclusion(text), purpose, checker) {
        (Some(_), Purpose::Never | Purpose::Build, _) => CommandKind::Irrelevant,
        (Some(reason), ..) => CommandKind::Excluded(reason),
        _ if only_prints(words) => CommandKind::Irrelevant,
        _ if re!(r"^(?:rm|rimraf|mkdir|cp|mv|ln|touch|chmod|tar|shx)$").is_match(program) => {
            CommandKind::FileOperation
        }
        // CMake's configure step makes the files that its build reads.
        _ if program == "cmake" => CommandKind::Build,
        (_, _, Some((_, role))) => CommandKind::Check(*role),
        (_, Purpose::Check(role), _) => CommandKind::Check(role),
        (_, Purpose::Build, _) => CommandKind::Build,
        (_, Purpose::Never | Purpose::Fix, _) => CommandKind::Unwanted,
        _ if program.contains("lint") => CommandKind::Check(None),
        _ => CommandKind::Unknown,
    }
}

/// The kind of a pipeline, a loop or a conditional, whose programs are not told apart.
pub fn kind_of_text(text: &str) -> CommandKind {
    match (exclusion(text), tools_in(text).first()) {
        _ if installs(text) || text.contains("GITHUB_") => CommandKind::Irrelevant,
        (Some(reason), _) => CommandKind::Excluded(reason),
        (_, Some(tool)) if tool.fix.is_some() && re!(r" (?:-i|-w|--write)\b").is_match(text) => {
            CommandKind::Excluded("rewrites files, and does not fail by itself")
        }
        (_, Some(tool)) => CommandKind::Check(Some(tool.roles[0])),
        // A search that must find nothing is a check.
        _ if text.starts_with('!') => CommandKind::Check(None),
        _ => CommandKind::Unknown,
    }
}
