//! Which of a Python file's unbound names are faults, and which come from its host.

use crate::base::path;
use crate::base::text::{has_word, listed, mentions};
use crate::base::unknown::Answer;
use crate::lang::facts::Use;
use crate::lang::names::{Names, Revision};
use crate::lang::{Files, Source, role};

/// Names that gettext, IPython and other hosts install for every file.
const INSTALLED: &str = "_ ngettext gettext pgettext npgettext N_ get_ipython display dbutils spark \
    sc snakemake get_config execfile StandardError";
// Signs of a file that runs inside a program which puts its own names in the file's scope.
const HOSTED_NAMES: &str = "SConstruct SConscript wscript BUILD Tiltfile";
const HOSTED_PATHS: &[&str] = &[
    "jupyter_",
    "ipython_",
    "jupyterhub_",
    ".cfg.py",
    "split_settings",
    "snippets/",
    "templates/",
];
const HOSTED_MARKS: &[&str] = &[
    "# Databricks notebook",
    "# %%",
    "# In[",
    "F821",
    "undefined-variable",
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
        // A file that got by with several unbound names has a host that provides them.
        let old_uses = old.facts().first_unbound();
        let still_unbound = old_uses
            .iter()
            .filter(|used| revision.new.facts().is_unbound(&used.name));
        if still_unbound.count() > 1 {
            return Vec::new();
        }
        // One that bound names through `globals()` may have had any, so only a new use counts.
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

    fn not_provided(&self, _: &Source, mut uses: Vec<Use>, files: &dyn Files) -> Answer<Vec<Use>> {
        let as_builtin = |used: &Use| format!("builtins.{}", used.name);
        let texts: Vec<_> = uses.iter().map(as_builtin).collect();
        for path in files.mentioning(&texts, &["py"])? {
            if let Some(other) = files.read(&path)? {
                uses.retain(|used| !other.text.contains(&as_builtin(used)));
            }
        }
        Ok(uses)
    }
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
        !is_provided(source, &used.name) && !source.line(used.line).ends_with("noqa")
    });
    uses
}

fn is_hosted(source: &Source) -> bool {
    let provokes_the_error = role::is_test(&source.path) && source.text.contains("NameError");
    provokes_the_error
        || listed("ipynb pyi", path::extension(&source.path))
        || listed(HOSTED_NAMES, path::name(&source.path))
        || mentions(&source.path, HOSTED_PATHS)
        || mentions(&source.text, HOSTED_MARKS)
}

fn is_provided(source: &Source, name: &str) -> bool {
    let is_from_python_2 = listed("file buffer reload cmp", name)
        && mentions(&source.text, &["PY2", "PY3", "version_info"]);
    let is_from_sphinx = name == "tags" && source.path.ends_with("conf.py");
    listed(INSTALLED, name) || is_from_python_2 || is_from_sphinx
}
