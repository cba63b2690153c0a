//! The commands that only run other tasks or scripts, such as `npm run lint` and `make -C api
//! test`.

use super::programs::program_name;
use crate::base::path;
use crate::checks::builtin;
use crate::checks::tasks::{ProjectFiles, Runner, Task, Tasks};

pub enum Callee<'t> {
    /// Other tasks, with the number of the command's last words that they get as arguments.
    Tasks(Vec<&'t Task>, usize),
    /// Pieces of shell text.
    Texts(Vec<String>),
    /// A shell script of the project, with how many of the command's last words are its arguments.
    File(String, usize),
}

/// The place from which a command calls.
pub struct Caller<'t> {
    pub tasks: &'t Tasks,
    pub files: &'t ProjectFiles<'t>,
    pub folder: String,
}

/// A command's words, sorted into options with their values and the other words.
struct Arguments<'w> {
    options: Vec<(&'w str, &'w str)>,
    names: Vec<&'w str>,
}

impl<'w> Arguments<'w> {
    /// Reads up to `--`. The options in `valued` take the next word.
    fn of(words: &[&'w str], valued: &[&str]) -> Self {
        let (mut options, mut names) = (Vec::new(), Vec::new());
        let mut words = words.iter().copied().take_while(|word| *word != "--");
        while let Some(word) = words.next() {
            match word.split_once('=') {
                _ if !word.starts_with('-') => names.push(word),
                Some(pair) => options.push(pair),
                None if valued.contains(&word) => {
                    options.push((word, words.next().unwrap_or_default()))
                }
                None => options.push((word, "")),
            }
        }
        Self { options, names }
    }

    fn values(&self, names: &[&str]) -> Vec<&'w str> {
        let given = self.options.iter().filter(|(name, _)| names.contains(name));
        given.map(|(_, value)| *value).collect()
    }
}

fn after_separator(words: &[&str]) -> usize {
    words
        .iter()
        .position(|word| *word == "--")
        .map_or(0, |index| words.len() - index - 1)
}

/// Whether a name fits a glob, or one of pnpm's patterns between slashes.
fn matches(pattern: &str, name: &str) -> bool {
    if let Some(regex) = pattern
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'))
    {
        return regex::Regex::new(regex).is_ok_and(|regex| regex.is_match(name));
    }
    if let Some((start, rest)) = pattern.split_once('{')
        && let Some((choices, end)) = rest.split_once('}')
    {
        return choices
            .split(',')
            .any(|choice| matches(&format!("{start}{choice}{end}"), name));
    }
    pattern == name
        || glob::Pattern::new(&pattern.replace("**", "*")).is_ok_and(|glob| glob.matches(name))
}

impl<'t> Caller<'t> {
    pub fn callee_of(&self, words: &[&str]) -> Option<Callee<'t>> {
        let (first, rest) = words.split_first()?;
        let plain = Arguments::of(rest, &[]);
        let named = |runner, names: &[&str], passed| {
            let tasks = self.named(runner, &self.folder, names);
            (!tasks.is_empty()).then_some(Callee::Tasks(tasks, passed))
        };
        match (program_name(first), rest) {
            (manager @ ("npm" | "pnpm" | "yarn" | "bun"), _) => self.package_script(manager, rest),
            ("node", ["--run", name, ..]) => named(Runner::Package, &[name], after_separator(rest)),
            ("run-s" | "run-p" | "npm-run-all" | "npm-run-all2", _) => {
                named(Runner::Package, &plain.names, 0)
            }
            ("concurrently", _) => {
                let texts = Arguments::of(
                    rest,
                    &["-n", "--names", "-c", "--prefix-colors", "-m", "-p"],
                )
                .names;
                let spelled = |text: &&str| match text.split_once(':') {
                    Some(("npm" | "pnpm" | "yarn" | "bun", name)) => {
                        format!("run-s '{}'", name.split('(').next().unwrap_or(name))
                    }
                    _ => (*text).to_owned(),
                };
                Some(Callee::Texts(texts.iter().map(spelled).collect()))
            }
            ("turbo" | "lerna" | "nx", _) => self.workspace_tasks(rest),
            ("make" | "gmake", _) => self.make(rest),
            ("just", _) if plain.options.is_empty() => named(Runner::Just, rest, 0),
            ("task", _) if !plain.names.is_empty() => named(Runner::Taskfile, &plain.names, 0)
                .or_else(|| named(Runner::Pyproject, &plain.names, 0)),
            ("mise", ["run" | "r", name] | [name]) => named(Runner::Mise, &[name], 0),
            ("poe", [name, more @ ..]) | ("pdm" | "hatch", ["run", name, more @ ..]) => {
                named(Runner::Pyproject, &[name.rsplit(':').next()?], more.len())
            }
            ("composer", _) => match plain.names[..] {
                ["run" | "run-script", name, ..] | [name, ..] => {
                    named(Runner::Composer, &[name], after_separator(rest))
                }
                [] => None,
            },
            ("tox", _) => {
                Some(self.environments(Runner::Tox, Arguments::of(rest, &["-e"]).values(&["-e"])))
            }
            ("nox", _) => {
                let options = ["-s", "-e", "--session", "--sessions"];
                Some(self.environments(Runner::Nox, Arguments::of(rest, &options).values(&options)))
            }
            ("pre-commit" | "prek" | "lefthook", ["run", ..]) | ("lint-staged", _) => Some(
                Callee::Tasks(self.tasks.of_runner(Runner::Hook, &self.folder), 0),
            ),
            ("sh" | "bash", ["-c" | "-ec", text]) => Some(Callee::Texts(vec![(*text).to_owned()])),
            ("sh" | "bash", _) => {
                let index = rest.iter().position(|word| !word.starts_with('-'))?;
                Some(Callee::File(
                    self.file(rest[index])?,
                    rest.len() - index - 1,
                ))
            }
            // A build tool's wrapper, such as `gradlew`, is a script that only starts the tool.
            (name, _) if builtin::ALL.iter().any(|tool| tool.is_build_tool(name)) => None,
            _ => {
                let file = self.file(first).filter(|_| first.contains('/'))?;
                let text = self.files.text(&file);
                let shebang = text.lines().next().filter(|line| line.starts_with("#!"));
                let is_shell = shebang.map_or(file.ends_with(".sh"), |line| {
                    line.split([' ', '/'])
                        .any(|word| matches!(word.trim(), "sh" | "bash"))
                });
                is_shell.then_some(Callee::File(file, rest.len()))
            }
        }
    }

    /// `text`, followed by the scripts of every task that it may call, directly or through others.
    pub fn text_with_callees(&self, text: &str) -> String {
        let (mut texts, mut next) = (vec![text.to_owned()], 0);
        while let Some(current) = texts.get(next).cloned() {
            next += 1;
            for line in current.split(['\n', ';', '&', '|']) {
                let words = Vec::from_iter(line.split_whitespace());
                // A keyword or a wrapper may stand before the call.
                let callee = (0..words.len()).find_map(|start| self.callee_of(&words[start..]));
                let Some(Callee::Tasks(tasks, _)) = callee else {
                    continue;
                };
                for script in tasks.iter().map(|task| self.tasks.text_of_all(task)) {
                    if !texts.contains(&script) {
                        texts.push(script);
                    }
                }
            }
        }
        texts.join("\n")
    }

    fn file(&self, name: &str) -> Option<String> {
        path::resolve(&self.folder, name).filter(|file| self.files.tree.get(file).is_some())
    }

    fn named(&self, runner: Runner, folder: &str, names: &[&str]) -> Vec<&'t Task> {
        let tasks = self.tasks.of_runner(runner, folder);
        let mut found = Vec::new();
        for name in names {
            let fits = |task: &&&Task| {
                task.name == *name || name.contains(['*', '/']) && matches(name, &task.name)
            };
            found.extend(tasks.iter().filter(fits));
        }
        found
    }

    fn package_script(&self, manager: &str, words: &[&str]) -> Option<Callee<'t>> {
        let mut filters = vec!["--filter", "-F", "--workspace"];
        filters.extend((manager == "npm").then_some("-w"));
        let folders = ["--prefix", "-C", "--dir", "--cwd"];
        let arguments = Arguments::of(
            words,
            &[
                &filters[..],
                &folders,
                &["--reporter", "--loglevel", "--workspace-concurrency"],
            ]
            .concat(),
        );
        let mut wanted = arguments.values(&filters);
        let mut is_recursive = !arguments
            .values(&[
                "-r",
                "--recursive",
                "--parallel",
                "--workspaces",
                "-ws",
                "--ws",
            ])
            .is_empty();
        let mut names = &arguments.names[..];
        match names {
            ["workspace", package, rest @ ..] => (wanted, names) = (vec![*package], rest),
            ["workspaces", "foreach", rest @ ..] | ["workspaces", rest @ ..] => {
                (is_recursive, names) = (true, rest)
            }
            _ => {}
        }
        let (name, is_explicit) = match names {
            ["run" | "run-script", name, ..] => (*name, true),
            ["t"] => ("test", false),
            [name, ..] if manager != "npm" || *name == "test" => (*name, false),
            _ => return None,
        };
        let moved = path::resolve(
            &self.folder,
            arguments.values(&folders).first().unwrap_or(&""),
        )?;
        let folder = self.files.nearest(&moved, &["package.json"])?;
        let tasks = if is_recursive || !wanted.is_empty() {
            self.in_workspace(&folder, &[name], &wanted)
        } else {
            self.named(Runner::Package, &folder, &[name])
        };
        // npm passes on only what follows `--`, and the others all that follows the name.
        let passed = match words.iter().rposition(|word| *word == name) {
            Some(index) if manager != "npm" && !words.contains(&"--") => words.len() - index - 1,
            _ => after_separator(words),
        };
        (!tasks.is_empty() || is_explicit && manager == "npm")
            .then_some(Callee::Tasks(tasks, passed))
    }

    /// The scripts of these names in the packages below `root`, or in those that `filters` name.
    fn in_workspace(&self, root: &str, names: &[&str], filters: &[&str]) -> Vec<&'t Task> {
        let fits = |task: &Task, filter: &str| {
            let filter = filter
                .trim_start_matches("...")
                .trim_end_matches("...")
                .trim_matches('^');
            let filter = filter
                .strip_prefix('{')
                .and_then(|rest| rest.strip_suffix('}'))
                .unwrap_or(filter);
            let manifest = self.files.json(&task.origin.file);
            let name = manifest["name"].as_str().unwrap_or_default();
            let place = path::resolve(root, filter).unwrap_or_default();
            matches(filter, name)
                || path::name(name) == filter
                || matches(&place, &task.folder)
                || matches(&place, &format!("{}/", task.folder))
        };
        let (unwanted, wanted): (Vec<&str>, Vec<_>) =
            filters.iter().partition(|filter| filter.starts_with('!'));
        let is_called = |task: &&Task| {
            task.runner == Runner::Package
                && names.iter().any(|name| matches(name, &task.name))
                && task.folder != root
                && path::is_within(&task.folder, root)
                && (wanted.is_empty() || wanted.iter().any(|filter| fits(task, filter)))
                && !unwanted.iter().any(|filter| fits(task, &filter[1..]))
        };
        self.tasks.all.iter().filter(is_called).collect()
    }

    fn workspace_tasks(&self, words: &[&str]) -> Option<Callee<'t>> {
        let (filters, targets) = (
            ["--filter", "-F", "--scope"],
            ["-t", "--target", "--targets"],
        );
        let arguments = Arguments::of(words, &[filters, targets].concat());
        let mut names = arguments.names.clone();
        names.extend(
            arguments
                .values(&targets)
                .iter()
                .flat_map(|list| list.split(',')),
        );
        let tasks = self.in_workspace(&self.folder, &names, &arguments.values(&filters));
        (!tasks.is_empty()).then_some(Callee::Tasks(tasks, after_separator(words)))
    }

    fn make(&self, words: &[&str]) -> Option<Callee<'t>> {
        let arguments = Arguments::of(words, &["-C", "-f"]);
        // With other variables or another file, only make can tell what runs.
        if arguments.names.iter().any(|name| name.contains(['=', '$']))
            || !arguments.values(&["-f"]).is_empty()
        {
            return None;
        }
        let folder = path::resolve(
            &self.folder,
            arguments.values(&["-C"]).first().unwrap_or(&""),
        )?;
        let mut tasks = self.named(Runner::Make, &folder, &arguments.names);
        if arguments.names.is_empty() {
            let all = self.tasks.of_runner(Runner::Make, &folder).into_iter();
            tasks.extend(
                all.filter(|task| !task.name.starts_with('.'))
                    .min_by_key(|task| task.origin.line),
            );
        }
        (!tasks.is_empty()).then_some(Callee::Tasks(tasks, 0))
    }

    /// A name that has no task of its own, such as `py311`, runs the tests.
    fn environments(&self, runner: Runner, lists: Vec<&str>) -> Callee<'t> {
        let names = Vec::from_iter(lists.iter().flat_map(|list| list.split(',')));
        let mut tasks = self.named(runner, &self.folder, &names);
        if tasks.is_empty() {
            tasks = self.named(runner, &self.folder, &["test", "tests"]);
        }
        Callee::Tasks(tasks, 0)
    }
}
