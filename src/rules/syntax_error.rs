use super::{Hit, Rule, Scope};
use crate::base::ascii::re;
use crate::base::finding::Level;
use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::change::{ChangeSet, FileChange};
use crate::lang::facts::{self, json};
use crate::lang::{Language, Region, Source, brackets, role, tree};

pub static RULE: Rule = Rule {
    id: "syntax-error",
    summary: "A file no longer parses, so nothing that loads it can run.",
    blocks: "A file that parsed before, or a new one, is rejected by an exact parser: Python, JavaScript, \
        TypeScript, Rust, JSON, YAML, TOML and notebooks. In Go, Java, C#, Ruby, C, C++ and shell, brackets \
        that balanced no longer do.",
    warns: "A tolerant parser finds a new error in Go, Java, C#, Ruby or shell. A new JSON file has comments.",
    silent: "Files that were already broken, templates, JSON with comments where its reader allows them, \
        Flow, fixtures that are meant to be invalid, and brackets split across `#if`.",
    example: (
        "package.json",
        " {\n-  \"version\": \"1.2.0\",\n+  \"version\": \"1.3.0\"\n   \"private\": true\n }",
    ),
    once: false,
    scope: Scope::File,
    check,
};

const FIX: &str = "correct the syntax; the cause may be on a line just above";

fn check(file: &FileChange, change: &ChangeSet) -> Vec<Hit> {
    let Some(new) = file.text() else {
        return Vec::new();
    };
    // A rename may change the language, and then the old text is judged as the new one is.
    let old = file
        .old_text()
        .filter(|old| !file.resolves_conflict && old.language == new.language);
    let hit = if facts::is_exact(new.language) {
        exact(old, new)
    } else {
        tolerant(old, new)
    };
    let excused = |hit: &Hit| {
        let text = new.line(hit.line);
        // Most projects do not check their declaration files that closely.
        let is_ambient = new.path.ends_with(".d.ts") && hit.message.contains("ambient");
        is_template(new, hit.line)
            || is_ambient
            || role::is_meant_to_be_invalid(&new.path)
            || new.language == Language::Rust
                && (is_first_edition(text, change) || is_nightly(text))
            || new.language == Language::JavaScript && is_flow(new, change)
    };
    // A new fixture is as likely to test a parser's errors as to be a mistake.
    let doubtful = old.is_none()
        && (role::is_fixture(&new.path)
            || !new.language.is_program() && role::is_test(path::folder(path::folder(&new.path))));
    let hit = hit.filter(|hit| !excused(hit));
    hit.map(|hit| {
        if doubtful {
            Hit {
                level: Level::Warn,
                ..hit
            }
        } else {
            hit
        }
    })
    .into_iter()
    .collect()
}

fn exact(old: Option<&Source>, new: &Source) -> Option<Hit> {
    let mut error = new.facts().error.as_ref()?;
    let old = old.filter(|old| !old.text.trim().is_empty());
    let was_broken = old.is_some_and(|old| old.facts().error.is_some() || old.was_beyond_parser());
    let with_comments;
    if new.language == Language::Json {
        if old.is_none() && (new.text.trim().is_empty() || json::is_value_a_line(new)) {
            return None;
        }
        with_comments = json::error_with_comments(new);
        let has_comments = || {
            new.lines()
                .any(|(line, _)| new.comments(line).next().is_some())
        };
        let never_has_comments = listed(
            "package.json composer.json manifest.json",
            path::name(&new.path),
        );
        match (old, &with_comments) {
            (None, None) if has_comments() && !never_has_comments => {
                let fix = "remove them, unless the file's reader allows comments";
                return Some(Hit::warn(error.line, "JSON does not allow comments", fix));
            }
            (Some(old), Some(lenient))
                if was_broken && json::error_with_comments(old).is_none() =>
            {
                error = lenient
            }
            _ if was_broken => return None,
            _ => {}
        }
    } else if was_broken {
        return None;
    }
    Some(Hit::block(
        error.line,
        format!("the file does not parse: {}", error.message),
        FIX,
    ))
}

fn tolerant(old: Option<&Source>, new: &Source) -> Option<Hit> {
    new.language.grammar()?;
    // Where brackets can be counted without a parser, a parser has only to confirm an imbalance.
    let counted = || {
        brackets::imbalance(new)
            .filter(|_| old.is_none_or(|old| brackets::imbalance(old).is_none()))
    };
    // The grammars of C and C++ reject too much valid code to be worth a warning.
    let only_brackets = new.language.family() == Language::C;
    if only_brackets {
        counted()?;
    }
    let line = tree::first_error(new.tree()?)?;
    let was_clean = old.is_none_or(|old| old.tree().is_some_and(|root| !root.has_error()));
    // In Ruby and shell the brackets come from the parser, which loses some wherever it fails. So
    // they need an old text that it understood, and a plain count that has changed too.
    let surplus = |source: &Source| {
        [['(', ')'], ['[', ']'], ['{', '}']]
            .map(|pair| pair.map(|it| source.text.matches(it).count() as i64))
            .map(|[open, close]| open - close)
    };
    let skipped = usize::from(new.language == Language::Shell && new.text.contains("esac"));
    let has_changed = |old: &Source| surplus(old)[skipped..] != surplus(new)[skipped..];
    let reliable = !matches!(new.language, Language::Ruby | Language::Shell)
        || was_clean && old.is_some_and(has_changed);
    match counted().filter(|_| reliable) {
        Some(found) => Some(Hit::block(
            found.line,
            format!("brackets no longer balance: {}", found.message),
            FIX,
        )),
        None if was_clean && old.is_some() => {
            Some(Hit::warn(line, "the file may no longer parse", FIX))
        }
        None => None,
    }
}

/// Whether the text is only valid once something has filled it in.
fn is_template(source: &Source, error_line: usize) -> bool {
    let is_data = !source.language.is_program();
    let in_templates = path::named(
        &source.path,
        "template templates tmpl tpl skeleton scaffold boilerplate",
    );
    if source.path.contains("{{") || !is_data && source.text.starts_with("---\n") {
        return true;
    }
    if in_templates && re!(r"\{\{[-#~ ]*[\w.$]|\{%|<%").is_match(&source.text) {
        // Braces are also doubled in JSX and in format strings.
        if is_data || mentions(source.line(error_line), &["{{", "{%", "<%"]) {
            return true;
        }
    }
    let tag = if is_data {
        re!(r"(?:^|[^$])(\{\{[-#~ ]*[\w.$/].*\}\})|(\{%.*%\})|(<%.*%>)")
    } else {
        re!(r"(\{%-? .* -?%\})|(<%[-=_ ].*%>)|(\{\{ ?cookiecutter\.)")
    };
    // In YAML a template's tag often parses, as a mapping, and the error shows only further down.
    let unquoted = |(line, text): (usize, &str)| {
        tag.all(text)
            .any(|(column, _)| source.region(line, column) == Region::Code)
            && (line == error_line || text.trim_start().starts_with(['{', '<']))
    };
    let variable = re!(r"\$\{\w+\}|@\w+@|[:=] *\$[A-Z_]+");
    source.lines().any(unquoted)
        || is_data
            && variable.is_match(&source.code(error_line))
            && source.language != Language::Yaml
}

fn is_flow(source: &Source, change: &ChangeSet) -> bool {
    mentions(&source.text, &["@flow", "@noflow"]) || change.project.exists(".flowconfig")
}

/// Rust 2015 has fewer keywords than the parser knows, and needs no `dyn`.
fn is_first_edition(error_line: &str, change: &ChangeSet) -> bool {
    let names_no_edition = |manifest: Source| {
        manifest.text.contains("[package]")
            && !re!(r#"edition *(?:\.|= *"20[12][^5])"#).is_match(&manifest.text)
    };
    re!(r"\b(?:async|await|dyn|try)\b|\bFn(?:Mut|Once)?\(").is_match(error_line)
        && change
            .project
            .read("Cargo.toml")
            .is_some_and(names_no_edition)
}

/// Syntax of the nightly compiler that the parser does not know, and a cargo script's manifest.
fn is_nightly(error_line: &str) -> bool {
    re!(
        r"\bconst (?:trait|impl)\b|\bimpl(?:<.*>)? const\b|~const\b|\[const\]|\bgen (?:move |fn |\{)|\bsuper let\b|^---"
    )
    .is_match(error_line)
}
