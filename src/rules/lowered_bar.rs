use super::{Check, Example, Hit, Rule, Scope, Trait, commands};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{indent, listed, mentions};
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::Source;
use crate::lang::role::{self, Role};

pub static RULE: Rule = Rule {
    id: "lowered-bar",
    summary: "The project's own checks were made to ask for less.",
    blocks: "",
    warns: "A checker's strictness, a lint rule or a coverage floor is lowered in its config, or tests are excluded \
        there. A CI step or a script that tests, lints or type-checks is gone, with nothing in its place.",
    silent: "New configs, and a tool that is replaced by another.",
    example: Example {
        path: "tsconfig.json",
        diff: " {\n   \"compilerOptions\": {\n-    \"strict\": true\n+    \"strict\": false\n   }\n }",
    },
    scope: Scope::File,
    skips: &[Role::Sample, Role::Generated],
    traits: &[Trait::SilencesChecks],
    check: Check::Project(check),
};

/// How the names of checkers' configs start, after any dot.
const CONFIGS: &str = "tsconfig jsconfig eslint biome oxlintrc jest vitest vite.config next.config pyproject.toml \
    setup.cfg tox.ini mypy.ini pytest.ini ruff.toml flake8 pylintrc pyrightconfig coveragerc golangci Cargo.toml nycrc c8rc";
const FIX: &str = "restore it, and fix what it reports";

fn check(file: &FileChange, change: &ChangeSet) -> Answer<Vec<Hit>> {
    let mut hits = Vec::new();
    let (Some(old), Some(new), Status::Modified) = (file.old_text(), file.text(), file.status)
    else {
        return Ok(hits);
    };
    let name = path::name(&file.path).trim_start_matches('.');
    if CONFIGS
        .split_whitespace()
        .any(|start| name.starts_with(start))
        && !role::is_named_as_test(name)
    {
        let lowered = file
            .fresh_lines()
            .find_map(|(line, _)| Some((line, lowering(file, old, new, line)?)));
        hits.extend(
            lowered
                .map(|(line, message)| Hit::warn(line, message, FIX).about(new.line(line).trim())),
        );
    }
    if commands::runs_the_checks(&file.path) {
        hits.extend(dropped_command(file, old, new, change));
    }
    Ok(hits)
}

/// A line of a config, in any of their syntaxes.
struct Setting<'t> {
    key: &'t str,
    value: &'t str,
}

impl<'t> Setting<'t> {
    fn all_in(line: &'t str) -> Vec<Self> {
        let code = line.split(" #").next().unwrap_or_default();
        // An argument of a call in some script is no setting.
        let code = code
            .split('(')
            .next()
            .filter(|_| !code.contains("({"))
            .unwrap_or(code);
        let pairs = re!(r#"[\w@/.-]+["']? ?[:=] *\[?["']?[\w.]+"#).all(code);
        let settings = pairs.filter_map(|(_, pair)| pair.rsplit_once([':', '=']));
        let bare = |text: &'t str| text.trim_matches([' ', '"', '\'', '[']);
        settings
            .map(|(key, value)| Self {
                key: bare(key),
                value: bare(value),
            })
            .collect()
    }

    /// What it means to go from the `earlier` value, if the file had one, to this.
    fn lowering(&self, earlier: Option<&str>) -> Option<String> {
        let (key, value) = (self.key, self.value.to_lowercase());
        let earlier = earlier.map(str::to_lowercase);
        let is_strictness = re!(r"^(?:strict|no(?:Implicit|Unused|Unchecked|Fallthrough)|disallow_|warn_|check_untyped|checkJs)").is_match(key);
        let is_laxity = listed(
            "ignore_errors ignoreBuildErrors ignoreDuringBuilds noCheck",
            key,
        );
        let is_floor = mentions(key, &["fail_under", "fail-under"])
            || listed("lines branches functions statements", key);
        let is_lowered = match (earlier.as_deref(), value.as_str()) {
            (Some(old), new) if old == new => false,
            (old, "false") => {
                is_strictness && (old == Some("true") || old.is_none() && key != "strictPort")
            }
            (_, "true") => is_laxity,
            (Some(old), "off" | "allow" | "none") => {
                listed("error warn warning deny forbid strict basic standard", old)
            }
            (Some(old), "warn" | "warning") => listed("error deny forbid", old),
            (Some(old), new) => {
                is_floor
                    && matches!((old.parse::<f64>(), new.parse::<f64>()), (Ok(old), Ok(new)) if new < old)
            }
            _ => false,
        };
        is_lowered.then(|| format!("`{key}` is lowered to `{}`", self.value))
    }
}

fn lowering(file: &FileChange, old: &Source, new: &Source, line: usize) -> Option<String> {
    let text = new.line(line);
    if text.trim_start().starts_with(['#', '/', ';']) {
        return None;
    }
    let earlier: Vec<_> = file
        .replaced_by(line)
        .flat_map(|(_, text)| Setting::all_in(text))
        .collect();
    for setting in Setting::all_in(text) {
        let was = earlier.iter().find(|was| was.key == setting.key);
        if let Some(message) = setting.lowering(was.map(|was| was.value)) {
            return Some(message);
        }
    }
    let list = list_at(new, line);
    let entries = re!(r"[\w*./-]{2,}")
        .all(text.split('#').next()?)
        .map(|(_, entry)| entry);
    entries
        .filter(|entry| !old.text.contains(entry))
        .find_map(|entry| {
            let excludes = listed("testPathIgnorePatterns norecursedirs collect_ignore", list)
                || mentions(text, &["--ignore=", "--deselect"])
                || list == "exclude" && mentions(&new.path, &["vite", "jest"]);
            if excludes
                && role::is_named_as_test(entry)
                && entry.contains('.')
                && !entry.contains('*')
            {
                return Some(format!("`{entry}` is now left out of the tests"));
            }
            let is_rule = re!(r"^[A-Z]{1,5}\d{1,4}$").is_match(entry)
                || list == "disable_error_code" && entry != list;
            // A rule that comes in with a newly selected family was never enforced.
            let selects_more = || {
                file.fresh_lines()
                    .any(|(other, _)| list_at(new, other).ends_with("select"))
            };
            let ignores = listed(
                "ignore extend-ignore extend_ignore disable disable_error_code",
                list,
            );
            (ignores && is_rule && !selects_more())
                .then(|| format!("the rule `{entry}` is now ignored"))
        })
}

/// The key of the list that a line holds, or is inside.
fn list_at(source: &Source, line: usize) -> &str {
    let key = |line: usize| re!(r#"^\s*["']?([\w-]+)["']? ?[:=]"#).first(source.line(line));
    let mut outer = (1..line).rev().filter(|&above| {
        !source.line(above).trim().is_empty()
            && indent(source.line(above)) < indent(source.line(line))
    });
    key(line).or_else(|| key(outer.next()?)).unwrap_or_default()
}

fn dropped_command(
    file: &FileChange,
    old: &Source,
    new: &Source,
    change: &ChangeSet,
) -> Option<Hit> {
    let tools_of = |source: &Source| -> Vec<String> {
        source
            .lines()
            .flat_map(|(_, text)| commands::tools_in(text))
            .map(str::to_owned)
            .collect()
    };
    let gone = file
        .gone_lines()
        .flat_map(|(line, text)| commands::tools_in(text).map(move |tool| (line, tool)));
    let gone: Vec<_> = gone.collect();
    if gone.is_empty() {
        return None;
    }
    let (had, has) = (tools_of(old), tools_of(new));
    let (line, tool) = gone
        .into_iter()
        .find(|(_, tool)| has.iter().all(|kept| kept != tool))?;
    // Whatever else the change makes a script or a workflow run may stand in its place.
    let is_replaced = change
        .files
        .iter()
        .filter(|other| commands::runs_the_checks(&other.path))
        .any(|other| {
            let is_new_work = |(_, text): (usize, &str)| match other.path == file.path
                && commands::tools_in(text).next().is_some()
            {
                true => commands::tools_in(text).any(|tool| had.iter().all(|old| old != tool)),
                false => commands::starts_work(text),
            };
            other.fresh_lines().any(is_new_work)
        });
    let hit = Hit::warn(
        file.new_line_for(line),
        format!("`{tool}` no longer runs here"),
        FIX,
    );
    (!is_replaced).then(|| hit.about(tool).showing(old.line(line)))
}
