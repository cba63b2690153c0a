//! `stopgate run`.

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::Here;
use super::output::{note, print};
use super::selection::Selection;
use crate::base::secrets;
use crate::base::show::{printable, printable_lines, suggestion};
use crate::change::{ChangeSet, Part};
use crate::checks::Check;
use crate::checks::inventory::Inventory;
use crate::config::Config;
use crate::state::Store;
use crate::trust::Trust;

const EXAMPLES: &str = "\
Exits with 0 when the check passes, 1 when it fails, and 2 when it could not run.

Examples:
  stopgate run pytest
  stopgate run pytest --before";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The check's id, as `stopgate doctor` lists it
    id: String,
    /// Run it without the previous turn or, if no agent ran here, without the uncommitted changes
    #[arg(long)]
    before: bool,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<ExitCode> {
    let (config, store) = (
        Config::on_disk(here.root())?,
        Store::from_environment().ok(),
    );
    let trust = Trust::of(store.as_ref(), here.root());
    secrets::learn_from(here.root());
    let change = match previous_change(here) {
        Err(_) if !arguments.before => ChangeSet::none(here.root()),
        change => change?,
    };
    let inventory = Inventory::around(change, &config)?;
    let mut checks = inventory.detected(&trust);
    checks.extend(
        config
            .checks
            .iter()
            .map(|own| Check::configured(own, &trust)),
    );
    let id = &arguments.id;
    if checks.iter().all(|check| check.id != id) {
        let mut ids = Vec::from_iter(checks.iter().map(|check| check.id));
        ids.dedup();
        ensure!(
            !ids.is_empty(),
            "this project has no checks; `stopgate init` lets you name one"
        );
        bail!("there is no check `{id}` here; {}", suggestion(id, ids));
    }
    let mut have_all_passed = true;
    for check in checks.iter().filter(|check| check.id == id) {
        let approval = if trust.detects(&config) || check.found().is_none() {
            "trust"
        } else {
            "install --checks"
        };
        ensure!(
            check.is_approved,
            "the check `{id}` is not approved; run `stopgate {approval}`"
        );
        note(&format!(
            "stopgate: running {}",
            printable(check.command.trim())
        ));
        let (output, has_passed) =
            match inventory.show(check, arguments.before, &trust, store.as_ref()) {
                Ok(shown) => shown,
                Err(cause) => bail!("the check `{id}` {cause}"),
            };
        print(&printable_lines(&secrets::redact_output(&format!(
            "{}{}",
            output.stdout, output.stderr
        ))));
        for address in output.denials.keys() {
            note(&format!(
                "stopgate: isolation denied a connection to {}",
                printable(address)
            ));
        }
        if let Some(breakdown) = output.breakdown() {
            bail!(
                "the check `{id}` {}",
                breakdown.explain(&output.complaint(), check.timeout)
            );
        }
        note(&format!(
            "stopgate: `{id}` {} ({})",
            if has_passed { "passed" } else { "failed" },
            output.exit
        ));
        have_all_passed &= has_passed;
    }
    Ok(ExitCode::from(u8::from(!have_all_passed)))
}

/// The part of the previous turn that is in this project.
fn previous_change(here: &Here) -> Result<ChangeSet> {
    let mut parts = Selection::default().select(here)?.parts.into_iter();
    let own = parts.find(|part: &Part| part.change.root == here.root());
    Ok(own.map_or_else(|| ChangeSet::none(here.root()), |part| part.change))
}
