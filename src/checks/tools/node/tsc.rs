//! tsc, and vue-tsc, which takes its place where it is used.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{MANIFEST, NODE};
use crate::base::unknown::{Answer, Unknown};
use crate::base::{hash, path};
use crate::checks::detector::{self, Detector};
use crate::checks::formats::items;
use crate::checks::results::Severity;
use crate::checks::tools::{Call, Purpose, Ran, Signs, Target, Tool};

const CONFIG: &str = "tsconfig.json";

pub static TSC: Tool = Tool {
    id: "tsc",
    purpose: Purpose::Diagnostics,
    ecosystem: &NODE,
    command: "tsc --noEmit --incremental --pretty false",
    extensions: "ts tsx mts cts js jsx mjs cjs",
    signs: Signs {
        files: CONFIG,
        sections: &[],
        words: &[],
    },
    targets: |tool, detector, touched| {
        let mut targets = targets(tool, detector, touched);
        // Alone, tsc cannot read the components that those two understand.
        let others = [&VUE_TSC, &super::svelte_check::TOOL];
        targets.retain(|target| {
            others
                .iter()
                .all(|other| detector.home(other, &target.files[0]).is_none())
        });
        targets
    },
    run,
};

pub static VUE_TSC: Tool = Tool {
    id: "vue-tsc",
    purpose: Purpose::Diagnostics,
    ecosystem: &NODE,
    command: "vue-tsc --noEmit --pretty false",
    extensions: "vue ts tsx mts cts js jsx mjs cjs",
    signs: Signs {
        files: "",
        sections: &[],
        words: &["vue-tsc"],
    },
    targets,
    run,
};

struct Config {
    /// It lists no file, and only gathers its references.
    is_empty: bool,
    is_composite: bool,
    references: Vec<String>,
}

impl Config {
    fn read(file: &str, text: &str) -> Self {
        let options = jsonc_parser::ParseOptions::default();
        let value: Value = jsonc_parser::parse_to_serde_value(text, &options).unwrap_or_default();
        let mut references = Vec::new();
        for target in items(&value["references"]).filter_map(|entry| entry["path"].as_str()) {
            references.extend(path::resolve(path::folder(file), target).map(|place| {
                if place.ends_with(".json") {
                    place
                } else {
                    path::child(&place, CONFIG)
                }
            }));
        }
        let lists = [&value["files"], &value["include"]];
        Self {
            is_empty: lists.iter().any(|list| list.is_array())
                && lists.iter().all(|list| items(list).count() == 0),
            is_composite: value["compilerOptions"]["composite"] == true,
            references,
        }
    }
}

/// Each config of the project, by its path.
struct Configs<'a>(BTreeMap<&'a str, Config>);

impl<'a> Configs<'a> {
    fn of(detector: &Detector<'a>) -> Self {
        let mut files = detector.sources("json");
        files.retain(|file| is_config(file));
        Self(
            files
                .into_iter()
                .map(|file| (file, Config::read(file, &detector.text(file))))
                .collect(),
        )
    }

    /// The configs that check `file`: the nearest, or those that it gathers around the file.
    fn checking(&self, detector: &Detector, file: &str) -> Vec<String> {
        let Some(folder) = detector.nearest(file, CONFIG) else {
            return Vec::new();
        };
        let nearest = path::child(folder, CONFIG);
        let Some(config) = self.0.get(nearest.as_str()) else {
            return Vec::new();
        };
        if !config.is_empty || config.references.is_empty() {
            return vec![nearest];
        }
        let mut gathered = config.references.clone();
        gathered
            .retain(|other| path::folders_above(file).any(|above| above == path::folder(other)));
        gathered
    }

    fn add_referrers(&self, chosen: &mut BTreeSet<String>) {
        loop {
            let count = chosen.len();
            for (&file, config) in &self.0 {
                if !config.is_empty && config.references.iter().any(|other| chosen.contains(other))
                {
                    chosen.insert(file.to_owned());
                }
            }
            if chosen.len() == count {
                return;
            }
        }
    }
}

fn is_config(file: &str) -> bool {
    path::name(file).starts_with("tsconfig") && file.ends_with(".json")
}

fn targets(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut files = touched.to_vec();
    files.retain(|file| {
        detector::is_own(file)
            && (tool.reads(file) || is_config(file) || path::name(file) == MANIFEST)
    });
    if files.is_empty() {
        return Vec::new();
    }
    let configs = Configs::of(detector);
    let mut reached = files.clone();
    reached.extend(super::dependents(detector, &files));
    for changed in files.iter().filter(|file| is_config(file)) {
        let extending = configs
            .0
            .keys()
            .filter(|other| detector.text(other).contains(path::name(changed)));
        reached.extend(extending);
    }
    let mut chosen = BTreeSet::new();
    for file in reached {
        chosen.extend(configs.checking(detector, file));
    }
    configs.add_referrers(&mut chosen);
    chosen.retain(|file| detector.home(tool, file).is_some());

    // A project sees those that it references through their built declarations. So those are built
    // together, in one run.
    let has_references = |file: &String| {
        configs
            .0
            .get(file.as_str())
            .is_some_and(|config| !config.references.is_empty())
    };
    let (built, alone): (Vec<_>, Vec<_>) = chosen.into_iter().partition(has_references);
    let mut targets = Vec::new();
    for file in alone {
        targets.push(Target {
            folder: path::folder(&file).to_owned(),
            files: vec![file],
            // vue-tsc writes its global types into `node_modules`.
            builds: tool.id == VUE_TSC.id,
        });
    }
    if let Some(first) = built.first() {
        targets.push(Target {
            folder: path::folder(first).to_owned(),
            files: built,
            builds: true,
        });
    }
    targets
}

fn run(call: &Call) -> Answer<Ran> {
    let first = &call.files[0];
    let config = Config::read(first, &call.read(first));
    if config.is_empty && config.references.is_empty() {
        return Err(Unknown::because(format!(
            "checks no file under {first}; give that an `include`"
        )));
    }
    let command = if !config.references.is_empty() || call.files.len() > 1 {
        let mut command = call.bare_command()?;
        command.args(["--build", "--pretty", "false"]);
        command
    } else {
        let mut command = call.command()?;
        // A composite project remembers its last run even unasked. That stays out of the project.
        if call.arguments().any(|word| word == "--incremental") || config.is_composite {
            let name = format!("{}.tsbuildinfo", &hash(first.as_bytes())[..8]);
            command.arg("--tsBuildInfoFile").arg(call.cache_path(&name));
        }
        command.arg("--project");
        command
    };
    let mut ran = Ran::with_diagnostics(call.run_on_files(command)?);
    // With a fault in its options, tsc checks no code.
    for found in &mut ran.results.diagnostics {
        if is_config(&found.path) {
            found.severity = Severity::Fatal;
        }
    }
    Ok(ran)
}
