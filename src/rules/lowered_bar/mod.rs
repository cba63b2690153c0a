mod dropped;

use super::{Check, Example, Hit, Rule, Scope, Trait, commands};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::base::unknown::Answer;
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::Source;
use crate::lang::role::{self, Role};

pub static RULE: Rule = Rule {
    id: "lowered-bar",
    summary: "The project's own checks were made less strict.",
    blocks: "",
    warns: "A config lowers a checker's strictness, a lint rule or a coverage floor, selects fewer \
        lint rules, or excludes a test. A CI step or a script that tests, lints or type-checks was \
        removed or now only prints a message, and nothing replaces it.",
    silent: "The config is new, or one tool was replaced by another.",
    example: Example {
        path: "tsconfig.json",
        diff: " {\n   \"compilerOptions\": {\n-    \"strict\": true\n+    \"strict\": false\n   }\n }",
    },
    scope: Scope::File,
    skips: &[Role::Sample, Role::Generated],
    traits: &[
        Trait::AnnouncedBy {
            verbs: "disabl relax lower ignor remov exclud",
            noun: "",
        },
        Trait::SilencesChecks,
    ],
    check: Check::Project(check),
};

/// The starts of the file names of checkers' configs, without a leading dot.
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
        hits.extend(dropped_strictness(file, old, new));
        hits.extend(deselected_rule(file, old, new));
    }
    if commands::runs_the_checks(&file.path) {
        hits.extend(dropped::command(file, old, new, change));
    }
    Ok(hits)
}

/// A key and its value in a config file of any syntax.
struct Setting<'t> {
    key: &'t str,
    value: &'t str,
}

impl<'t> Setting<'t> {
    fn all_in(line: &'t str) -> Vec<Self> {
        let code = without_call_arguments(line.split(" #").next().unwrap_or_default());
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

    /// Returns a message if this value is laxer than the `earlier` value on the replaced lines.
    fn lowered_from(&self, earlier: Option<&str>) -> Option<String> {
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
    if let Some(message) = lowered_setting(file, new, line) {
        return Some(message);
    }
    let list = new.list_at(line);
    for (_, entry) in re!(r"[\w*./-]{2,}").all(text.split('#').next()?) {
        if old.text.contains(entry) {
            continue;
        }
        if excludes_tests(new, list, text) && is_one_test(entry) {
            return Some(format!("`{entry}` is now left out of the tests"));
        }
        if ignores_rule(list, entry) && !selects_more(file, new) {
            return Some(format!("the rule `{entry}` is now ignored"));
        }
    }
    None
}

fn lowered_setting(file: &FileChange, new: &Source, line: usize) -> Option<String> {
    let replaced = file.replaced_by(line);
    let earlier: Vec<_> = replaced
        .flat_map(|(_, text)| Setting::all_in(text))
        .collect();
    Setting::all_in(new.line(line)).iter().find_map(|setting| {
        let was = earlier.iter().find(|was| was.key == setting.key);
        setting.lowered_from(was.map(|was| was.value))
    })
}

/// Reports a removed `strict: true`, unless the config may now inherit the setting or has it in
/// another form.
fn dropped_strictness(file: &FileChange, old: &Source, new: &Source) -> Option<Hit> {
    let is_strict =
        |setting: &Setting| setting.key == "strict" && setting.value.eq_ignore_ascii_case("true");
    let mut gone = file.gone_lines();
    let (line, _) = gone.find(|(_, text)| Setting::all_in(text).iter().any(is_strict))?;
    let hit = Hit::warn(file.new_line_for(line), "`strict` is no longer set", FIX);
    (!mentions(&new.text, &["strict", "extends"])).then(|| hit.showing(old.line(line)))
}

/// Finds a rule that a linter's `select` lists no longer cover. Stays silent if they also cover a
/// new one, which may be its replacement.
fn deselected_rule(file: &FileChange, old: &Source, new: &Source) -> Option<Hit> {
    let (before, now) = (selected_rules(old), selected_rules(new));
    let covers = |selected: &[(usize, &str)], rule: &str| {
        let mut prefixes = selected.iter();
        prefixes.any(|&(_, prefix)| prefix == "ALL" || rule.starts_with(prefix))
    };
    if now.is_empty() || now.iter().any(|(_, rule)| !covers(&before, rule)) {
        return None;
    }
    let mut dropped = before.iter().filter(|(_, rule)| !covers(&now, rule));
    let &(line, rule) = dropped.find(|(line, _)| file.is_gone(*line))?;
    let message = format!("the lint rule `{rule}` is no longer selected");
    let hit = Hit::warn(file.new_line_for(line), message, FIX);
    Some(hit.about(rule).showing(old.line(line)))
}

/// The codes in the config's `select` and `extend-select` lists, each with its line.
fn selected_rules(config: &Source) -> Vec<(usize, &str)> {
    let mut rules = Vec::new();
    if !config.text.contains("select") {
        return rules;
    }
    for (line, text) in config.lines() {
        let code = text.split('#').next().unwrap_or_default();
        let mut codes = re!(r"\b[A-Z]{1,5}\d{0,4}\b").all(code).peekable();
        if codes.peek().is_some() && config.list_at(line).ends_with("select") {
            rules.extend(codes.map(|(_, rule)| (line, rule)));
        }
    }
    rules
}

fn excludes_tests(config: &Source, list: &str, text: &str) -> bool {
    listed("testPathIgnorePatterns norecursedirs collect_ignore", list)
        || mentions(text, &["--ignore=", "--deselect"])
        || list == "exclude" && mentions(&config.path, &["vite", "jest"])
}

fn is_one_test(entry: &str) -> bool {
    role::is_named_as_test(entry) && entry.contains('.') && !entry.contains('*')
}

fn ignores_rule(list: &str, entry: &str) -> bool {
    match list {
        "disable_error_code" => entry != list,
        "ignore" | "extend-ignore" | "extend_ignore" | "disable" => {
            re!(r"^[A-Z]{1,5}\d{1,4}$").is_match(entry)
        }
        _ => false,
    }
}

/// Whether the change also selects more rules. Ignoring one of those does not lower the bar, since
/// it was never enforced.
fn selects_more(file: &FileChange, new: &Source) -> bool {
    let mut written = file.fresh_lines();
    written.any(|(line, _)| new.list_at(line).ends_with("select"))
}

/// Cuts off the arguments of a function call, which are not settings unless they are an object
/// literal.
fn without_call_arguments(code: &str) -> &str {
    match code.split_once('(') {
        Some((before, _)) if !code.contains("({") => before,
        _ => code,
    }
}
