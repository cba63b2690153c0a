//! Which of a Python file's unbound names are faults, and which come from its host.

use super::version;
use crate::base::ascii::re;
use crate::base::globs::Globs;
use crate::base::path;
use crate::base::text::{has_word, listed, mentions};
use crate::base::unknown::Answer;
use crate::lang::facts::Use;
use crate::lang::names::{Names, Revision};
use crate::lang::{Files, Source, modules, role};

/// Names that gettext, IPython and other hosts install for every file.
const INSTALLED: &str =
    "_ ngettext gettext pgettext npgettext N_ get_ipython dbutils spark snakemake";
/// Names that IPython or Spark provide. They count only in a file that mentions one of those.
const INSTALLED_IN_NOTEBOOKS: &str = "display displayHTML sc sqlContext get_config";
const FROM_PYTHON_2: &str =
    "file buffer reload cmp execfile StandardError unicode basestring long xrange raw_input unichr";
const LINTER_CONFIGS: &str =
    "pyproject.toml ruff.toml .ruff.toml setup.cfg tox.ini .flake8 .pylintrc";
/// The linters' codes for an undefined name.
const CODES: &[&str] = &["F821", "undefined-variable", "E0602"];
// Signs of a file that runs inside a program which puts its own names in the file's scope.
const HOSTED_NAMES: &str = "SConstruct SConscript wscript BUILD Tiltfile";
const HOSTED_PATHS: &[&str] = &[
    "jupyter_",
    "ipython_",
    "jupyterhub_",
    ".cfg.py",
    "split_settings",
];
const HOSTED_MARKS: &[&str] = &[
    "# Databricks notebook",
    "# %%",
    "# In[",
    "Import(\"env\")",
    "Import('env')",
];

pub struct Globals;

impl Names for Globals {
    fn lost(&self, revision: &Revision) -> Vec<Use> {
        let mut uses = unprovided(revision.new);
        uses.retain(|used| was_bound(revision, &used.name));
        uses
    }

    fn never_bound(&self, revision: &Revision) -> Vec<Use> {
        let mut uses = unprovided(revision.new);
        uses.retain(|used| !was_bound(revision, &used.name));
        let Some(old) = revision.old.filter(|_| !uses.is_empty()) else {
            return uses;
        };
        // If the file already used several unbound names, the program that runs it must provide
        // them.
        let old_uses = old.facts().first_unbound();
        let still_unbound = old_uses
            .iter()
            .filter(|used| revision.new.facts().is_unbound(&used.name));
        if still_unbound.count() > 1 {
            return Vec::new();
        }
        // If the old file used `globals()`, it may have bound any name. Only a newly written use
        // counts then.
        if old.facts().exports.is_none() && !old.text.contains("import *") {
            uses.retain(|used| {
                revision
                    .written
                    .iter()
                    .any(|line| has_word(line, &used.name))
            });
        }
        uses
    }

    fn not_provided(
        &self,
        source: &Source,
        mut uses: Vec<Use>,
        files: &dyn Files,
    ) -> Answer<Vec<Use>> {
        for config in modules::files_above(&source.path, LINTER_CONFIGS, files)? {
            uses.retain(|used| !allows(&config, source, &used.name));
        }
        drop_names_unbound_in_siblings(source, &mut uses, files)?;
        let as_builtin = |used: &Use| format!("builtins.{}", used.name);
        let texts: Vec<_> = uses.iter().map(as_builtin).collect();
        for path in files.mentioning(&texts, &["py"])? {
            if let Some(other) = files.read(&path)? {
                uses.retain(|used| !other.text.contains(&as_builtin(used)));
            }
        }
        Ok(uses)
    }

    fn may_be_provided(&self, revision: &Revision, used: &Use, files: &dyn Files) -> Answer<bool> {
        let Revision { old, new, .. } = *revision;
        if !is_caught(new, &used.name) && !listed(FROM_PYTHON_2, &used.name) {
            return Ok(false);
        }
        // A new module has no `#!` line that could say which version it is for.
        let is_new_module = old.is_none() && !new.text.starts_with("#!");
        Ok(is_new_module && version::looks_like_python_2(new)
            || version::may_be_python_2(old, new, files)?)
    }
}

/// Whether a linter's config declares the name, or has undefined ones ignored in the file.
fn allows(config: &Source, source: &Source, name: &str) -> bool {
    let declared = re!(r"builtins\s*=\s*(\[[^\]]*\]|.*(?:\n +.*)*)").all(&config.text);
    let ignores = |number: usize, line: &str| match line
        .split_once(['=', ':'])
        .map(|(key, _)| key.trim_matches([' ', '\t', '"', '\'']))
    {
        Some(key) if key.contains(['/', '*', '.']) => {
            let inside = source
                .path
                .strip_prefix(&path::child(path::folder(&config.path), ""));
            Globs::new([key]).is_ok_and(|glob| glob.matches(inside.unwrap_or_default()))
        }
        _ => !config.list_at(number).contains("select"),
    };
    declared.into_iter().any(|(_, names)| has_word(names, name))
        || config
            .lines()
            .any(|(number, line)| mentions(line, CODES) && ignores(number, line))
}

/// Drops the names that an unchanged file in the same folder also uses without binding. The program
/// that runs those files must provide them.
fn drop_names_unbound_in_siblings(
    source: &Source,
    uses: &mut Vec<Use>,
    files: &dyn Files,
) -> Answer<()> {
    let (folder, changed) = (path::folder(&source.path), files.changed());
    for name in files
        .list(folder)?
        .unwrap_or_default()
        .iter()
        .filter(|name| name.ends_with(".py"))
    {
        let path = path::child(folder, name);
        if !changed.contains(&path.as_str())
            && let Ok(Some(sibling)) = files.read(&path)
        {
            uses.retain(|used| {
                !sibling.text.contains(&used.name) || !sibling.facts().is_unbound(&used.name)
            });
        }
    }
    Ok(())
}

fn was_bound(revision: &Revision, name: &str) -> bool {
    revision
        .old
        .is_some_and(|old| old.facts().bound.contains(name))
}

fn unprovided(source: &Source) -> Vec<Use> {
    let mut uses = source.facts().first_unbound();
    if uses.is_empty() || is_hosted(source) {
        return Vec::new();
    }
    uses.retain(|used| {
        let line = source.line(used.line);
        !is_provided(source, &used.name)
            && !line.ends_with("noqa")
            && !mentions(line, CODES)
            && !line.contains("name-defined")
    });
    uses
}

fn is_hosted(source: &Source) -> bool {
    let provokes_the_error = role::is_test(&source.path) && source.text.contains("NameError");
    provokes_the_error
        || listed("ipynb pyi", path::extension(&source.path))
        || listed(HOSTED_NAMES, path::name(&source.path))
        || mentions(&source.path, HOSTED_PATHS)
        || source
            .text
            .lines()
            .any(|line| line.starts_with('#') && mentions(line, CODES))
        || mentions(&source.text, HOSTED_MARKS)
}

fn is_provided(source: &Source, name: &str) -> bool {
    let is_from_python_2 = listed(FROM_PYTHON_2, name)
        && (version::names_python_2(source)
            || mentions(
                &source.text,
                &[
                    "PY2",
                    "PY3",
                    "py2",
                    "py3",
                    "version_info",
                    "print_function",
                    "unicode_literals",
                    "six",
                ],
            ));
    let is_from_notebook = listed(INSTALLED_IN_NOTEBOOKS, name)
        && mentions(&source.text, &["spark", "dbutils", "IPython", "ipython"]);
    let is_from_sphinx = name == "tags" && source.path.ends_with("conf.py");
    listed(INSTALLED, name)
        || is_from_python_2
        || is_from_sphinx
        || is_from_notebook
        || version::names_python_2(source) && is_caught(source, name)
}

fn is_caught(source: &Source, name: &str) -> bool {
    version::caught_names(source).any(|(_, caught)| caught == name)
}
