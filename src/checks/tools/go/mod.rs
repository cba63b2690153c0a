//! Go: modules, and which of their packages import which.

pub mod gofmt;
pub mod golangci_lint;
pub mod test;
pub mod vet;

use std::collections::{BTreeMap, HashSet};

use super::{Call, Ecosystem, Signs, Target, Tool, with_dependents};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::unknown::{Answer, Unknown};
use crate::checks::detector::Detector;
use crate::checks::formats;
use crate::checks::results::{Diagnostic, Severity};
use crate::exec::Output;
use crate::isolate::GO_CACHES;
use crate::tree::is_document;

const MANIFEST: &str = "go.mod";

static GO: Ecosystem = Ecosystem {
    manifests: MANIFEST,
    program_folders: &["bin"],
    variables: &[("GOPROXY", "off")],
    caches: &GO_CACHES,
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
fn packages<'a>(detector: &Detector<'a>) -> BTreeMap<&'a str, Package<'a>> {
    let mut packages = BTreeMap::new();
    for file in detector.sources("go") {
        let folder = path::folder(file);
        let is_hidden = folder.split('/').any(|part| part.starts_with(['_', '.']));
        let Some(module) = detector.nearest(file, MANIFEST).filter(|_| !is_hidden) else {
            continue;
        };
        let package = packages.entry(folder).or_insert_with(|| Package {
            module,
            import_path: import_path(detector, module, folder),
            imports: HashSet::new(),
        });
        let text = detector.text(file);
        let head = text.split("\nfunc ").next().unwrap_or_default();
        let quoted = re!(r#""([^"\s]+)""#).all(head);
        package
            .imports
            .extend(quoted.map(|(_, target)| target.to_owned()));
    }
    packages
}

fn import_path(detector: &Detector, module: &str, folder: &str) -> String {
    let manifest = detector.text(&path::child(module, MANIFEST));
    let inside = folder[module.len()..].trim_start_matches('/');
    let whole = format!("{}/{inside}", module_name(&manifest));
    whole.trim_end_matches('/').to_owned()
}

/// The touched packages, and those that import one of them.
fn affected_packages(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut files = touched.to_vec();
    files.retain(|file| !is_document(file) && detector.home(tool, file).is_some());
    if files.is_empty() {
        return Vec::new();
    }
    let packages = packages(detector);
    let all: Vec<_> = packages.keys().copied().collect();
    let (mut imported, mut only_tested) = (Vec::new(), Vec::new());
    for file in files {
        let Some(module) = detector.nearest(file, MANIFEST) else {
            continue;
        };
        let own = path::folders_above(file).find_map(|folder| packages.get_key_value(folder));
        let own = own.map(|(&folder, _)| folder);
        if path::name(file) == MANIFEST || detector.is_config(tool, file) {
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
            let gone = import_path(detector, module, path::folder(file));
            imported.extend(
                all.iter()
                    .filter(|folder| packages[*folder].imports.contains(&gone)),
            );
        }
    }
    let imports = |one, other| packages[one].imports.contains(&packages[other].import_path);
    let mut folders = with_dependents(imported, &all, imports);
    folders.extend(only_tested);
    targets_by_module(&packages, folders)
}

fn targets_by_module(packages: &BTreeMap<&str, Package>, folders: Vec<&str>) -> Vec<Target> {
    let mut by_module = BTreeMap::<_, Vec<_>>::new();
    for folder in folders {
        let members = by_module.entry(packages[folder].module).or_default();
        members.push(folder.to_owned());
    }
    let mut targets = Vec::new();
    for (module, mut files) in by_module {
        files.sort();
        files.dedup();
        targets.push(Target {
            folder: module.to_owned(),
            files,
            builds: false,
        });
    }
    targets
}

/// Lists the call's packages, without those that have no file for this platform, which would fail
/// the whole command.
fn list_buildable(call: &Call) -> Answer<Output> {
    let go = Call {
        tool: Some(&vet::TOOL),
        ..*call
    };
    let mut command = go.bare_command()?;
    let template = "{{if or .GoFiles .CgoFiles .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}";
    command.args(["list", "-e", "-f", template]);
    command.args(
        call.files
            .iter()
            .map(|folder| call.checkout.root.join(folder)),
    );
    command.args(call.files.is_empty().then_some("./..."));
    call.run(command)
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
fn run_on_packages(call: &Call) -> Answer<Option<Output>> {
    let listing = list_buildable(call)?;
    if !listing.has_succeeded() {
        return Ok(Some(listing));
    }
    let packages = Vec::from_iter(listing.stdout.lines().filter(|line| !line.is_empty()));
    if packages.is_empty() {
        return Ok(None);
    }
    let mut command = call.command()?;
    command.args(packages);
    let output = call.run(command)?;
    // A dependency that is not on this machine says nothing about the code.
    if output.all().contains("GOPROXY=off") {
        return Err(Unknown::because(
            "lacks a dependency; run `go mod download`",
        ));
    }
    Ok(Some(output))
}
