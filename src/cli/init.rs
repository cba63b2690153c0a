//! `stopgate init`.

use std::fs::File;
use std::io::Write;

use anyhow::{Context, Result, bail};

use super::Here;
use super::output::print;
use crate::change::gate_files::CONFIG_NAMES;
use crate::checks::inventory::Inventory;
use crate::config::Config;

const TEMPLATE: &str = r#"# stopgate's config. Every key is optional; `stopgate rules` lists the rules.

# Other config files, such as your team's. This one wins over them.
# extends: [tools/stopgate.yml]

# How often one turn may be sent back before it is handed to you.
# max_reworks: 3

# How many seconds a stop waits for checks. Slower ones go on in the background.
# wait: 2

# Files that are never reviewed, in gitignore's syntax.
# exclude: ["vendor/**"]

# A rule's level: block, once, warn or off.
# rules:
#   debugger: warn
#   secret: { level: block, exclude: ["docs/examples/**"] }

# The project's own rules, by regex, by structural pattern or by path.
# criteria:
#   - id: no-any
#     paths: ["src/**/*.ts"]
#     regex: '\bas any\b'
#     in: code
#     message: Give the value a real type.
#   - id: frozen-migrations
#     paths: ["migrations/**"]
#     forbid: [modify, delete]
#     message: Add a new migration instead.

# The project's own tools. They run after `stopgate trust`. `auto` stands for those that are
# detected, and a check of your own can follow it.
checks:
  - auto
#   - id: docs
#     paths: ["docs/**"]
#     run: make docs

# A model that holds each turn to CLAUDE.md and AGENTS.md: claude or codex. It too runs after
# `stopgate trust`. It costs a model call for each stop with new edits, and sends that model the diff.
# reviewer: claude
"#;

pub fn run(here: &Here) -> Result<()> {
    let exists = |name: &&&str| here.root().join(name).symlink_metadata().is_ok();
    if let Some(name) = CONFIG_NAMES.iter().find(exists) {
        bail!("{name} exists already, and was left as it is; edit it, or delete it to start again");
    }
    let path = here.root().join(CONFIG_NAMES[0]);
    let written = File::create_new(&path).and_then(|mut file| file.write_all(TEMPLATE.as_bytes()));
    written.with_context(|| {
        format!(
            "cannot write {}; check its folder's permissions",
            path.display()
        )
    })?;
    print(&format!("Wrote {}.\n", CONFIG_NAMES[0]));
    let config = Config::default();
    let inventory = Inventory::of(here.root(), &config);
    let ids = inventory.as_ref().map(Inventory::ids).unwrap_or_default();
    if !ids.is_empty() {
        let ids = ids.join(", ");
        print(&format!(
            "Its `checks` detect {ids}. They run after `stopgate trust`.\n"
        ));
    }
    Ok(())
}
