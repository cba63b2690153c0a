//! Go: modules, and which of their packages import which.

pub mod gofmt;
pub mod golangci_lint;
pub mod test;
pub mod vet;

use std::collections::{BTreeMap, HashSet};

use super::{Call, Ecosystem, Scope, Signs, Tool, with_dependents};
use crate::base::ascii::re;
use crate::base::path;
use crate::checks::formats;
use crate::checks::process::{Output, Trouble};
use crate::checks::results::{Diagnostic, Severity};
use crate::checks::survey::Survey;
use crate::checks::tree::is_document;

const MANIFEST: &str = "go.mod";

static GO: Ecosystem = Ecosystem {
    manifests: MANIFEST,
    program_folders: &["bin"],
    variables: &[("GOPROXY", "off")],
    remedy: "put it on the PATH",
};

/// Go's own tools need only the manifest.
const BY_MANIFEST: Signs = Signs {
    files: MANIFEST,
    sections: &[],
    words: &[],
};

fn module_name(manifest: &str) -> &str {
    re!(r#"(?m)^module\s+"?([^\s"]+)"#)
        .first(manifest)
        .unwrap_or_default()
}

struct Package<'a> {
    module: &'a str,
    import_path: String,
    imports: HashSet<String>,
}

/// By their folders.
fn packages<'a>(survey: &Survey<'a>) -> BTreeMap<&'a str, Package<'a>> {
    let mut packages = BTreeMap::new();
    for file in survey.sources("go") {
        let folder = path::folder(file);
        let is_hidden = folder.split('/').any(|part| part.starts_with(['_', '.']));
        let Some(module) = survey.nearest(file, MANIFEST).filter(|_| !is_hidden) else {
            continue;
        };
        let package = packages.entry(folder).or_insert_with(|| Package {
            module,
            import_path: import_path(survey, module, folder),
            imports: HashSet::new(),
        });
        let text = survey.text(file);
        let head = text.split("\nfunc ").next().unwrap_or_default();
        let quoted = re!(r#""([^"\s]+)""#).all(head);
        package
            .imports
            .extend(quoted.map(|(_, target)| target.to_owned()));
    }
    packages
}

fn import_path(survey: &Survey, module: &str, folder: &str) -> String {
    let manifest = survey.text(&path::child(module, MANIFEST));
    let inside = folder[module.len()..].trim_start_matches('/');
    let whole = format!("{}/{inside}", module_name(&manifest));
    whole.trim_end_matches('/').to_owned()
}

/// The touched packages, and those that import one of them.
fn affected_packages(tool: &Tool, survey: &Survey, touched: &[&str]) -> Vec<Scope> {
    let mut files = touched.to_vec();
    files.retain(|file| !is_document(file) && survey.home(tool, file).is_some());
    if files.is_empty() {
        return Vec::new();
    }
    let packages = packages(survey);
    let all: Vec<_> = packages.keys().copied().collect();
    let (mut imported, mut only_tested) = (Vec::new(), Vec::new());
    for file in files {
        let Some(module) = survey.nearest(file, MANIFEST) else {
            continue;
        };
        let own = path::folders_above(file).find_map(|folder| packages.get_key_value(folder));
        let own = own.map(|(&folder, _)| folder);
        if path::name(file) == MANIFEST || survey.is_config(tool, file) {
            imported.extend(
                all.iter()
                    .filter(|folder| packages[*folder].module == module),
            );
        } else if file.ends_with("_test.go") || !tool.reads(file) {
            only_tested.extend(own.filter(|_| tool.reads(file) || tool.runs_tests()));
        } else if own == Some(path::folder(file)) {
            imported.extend(own);
        } else {
            // Its package is gone, and with it what others may import.
            let gone = import_path(survey, module, path::folder(file));
            imported.extend(
                all.iter()
                    .filter(|folder| packages[*folder].imports.contains(&gone)),
            );
        }
    }
    let imports = |one, other| packages[one].imports.contains(&packages[other].import_path);
    let mut folders = with_dependents(imported, &all, imports);
    folders.extend(only_tested);
    scopes_by_module(&packages, folders)
}

fn scopes_by_module(packages: &BTreeMap<&str, Package>, folders: Vec<&str>) -> Vec<Scope> {
    let mut by_module = BTreeMap::<_, Vec<_>>::new();
    for folder in folders {
        let members = by_module.entry(packages[folder].module).or_default();
        members.push(folder.to_owned());
    }
    let mut scopes = Vec::new();
    for (module, mut files) in by_module {
        files.sort();
        files.dedup();
        scopes.push(Scope {
            folder: module.to_owned(),
            files,
            needs_copy: false,
        });
    }
    scopes
}

/// The call's packages as arguments, without those that have no file for this platform, which would
/// fail the whole command.
fn buildable(call: &Call) -> Result<Vec<String>, Trouble> {
    let go = Call {
        tool: &vet::TOOL,
        ..*call
    };
    let mut command = go.bare_command()?;
    let template = "{{if or .GoFiles .CgoFiles .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}";
    command.args(["list", "-e", "-f", template]);
    command.args(call.files.iter().map(|folder| call.site.root.join(folder)));
    let output = call.run(command)?;
    if output.code != 0 {
        return Err(output.breakdown());
    }
    Ok(output
        .stdout
        .lines()
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect())
}

/// What the compiler says of a package that it cannot build.
fn build_errors(text: &str) -> Vec<Diagnostic> {
    let mut found = formats::diagnostics(text);
    for error in &mut found {
        error.severity = Severity::Fatal;
    }
    found
}

/// `None` when none of the call's packages can be built here.
fn run_on_packages(call: &Call) -> Result<Option<Output>, Trouble> {
    let packages = buildable(call)?;
    if packages.is_empty() {
        return Ok(None);
    }
    let mut command = call.command()?;
    command.args(packages);
    let output = call.run(command)?;
    // A dependency that is not on this machine says nothing about the code.
    if output.all().contains("GOPROXY=off") {
        return Err(Trouble::new("lacks a dependency; run `go mod download`"));
    }
    Ok(Some(output))
}
