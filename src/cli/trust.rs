//! `stopgate trust`.

use anyhow::{Context, Result, ensure};

use super::Here;
use super::approval::{self, REVIEWER_COST};
use super::output::print;
use super::selection::TrialConfig;
use crate::base::show::suggestion;
use crate::base::unknown::Answer;
use crate::checks::Check;
use crate::checks::inventory::Inventory;
use crate::config::Config;
use crate::isolate::{self, Isolation};
use crate::state::Store;
use crate::state::accepted::Acceptance;
use crate::trust::Trust;

const EXAMPLES: &str = "\
A command that changes, or a tool that is newly detected, needs trust again. In CI,
`stopgate check --trust` needs no record.

Examples:
  stopgate trust
  stopgate trust --yes
  stopgate trust --direct pytest
  stopgate trust --revoke";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Let this check run without isolation, so that it reaches your database, Docker or the network
    #[arg(
        long,
        value_name = "ID",
        value_delimiter = ',',
        conflicts_with = "revoke"
    )]
    direct: Vec<String>,
    /// Withdraw the trust in this repository's commands and detected checks
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
    #[command(flatten)]
    config: TrialConfig,
}

pub fn run(arguments: &Arguments, here: &Here) -> Result<()> {
    let store = Store::from_environment()?;
    let mut trust = Trust::of(Some(&store), here.root());
    if arguments.revoke {
        trust.revoke();
        trust.save(&store)?;
        print("No command of this repository is trusted now.\n");
        return Ok(());
    }
    let config = Config::parse(&arguments.config.chain(here.root(), here)?)?;
    let inventory = trust
        .detects(&config)
        .then(|| Inventory::of(here.root(), &config))
        .transpose()?;
    let mut checks = inventory
        .as_ref()
        .map_or(Vec::new(), |inventory| inventory.detected(&trust));
    checks.extend(
        config
            .checks
            .iter()
            .map(|own| Check::configured(own, &trust)),
    );
    let adds_direct_runs = make_direct(
        &mut checks,
        &arguments.direct,
        approval::is_run_by_agent(&store),
    )?;
    if config.tools().next().is_none() && checks.is_empty() {
        print(
            "There are no checks and no reviewer, so there is nothing to trust. `stopgate install --checks` finds the project's own.\n",
        );
        return Ok(());
    }
    let isolation = isolate::detect(here.root(), Some(&store));
    let is_trusted = show(&config, &checks, &isolation, &trust, here);
    inventory.iter().for_each(approval::show_uncovered);
    approval::explain_isolation(&checks, &isolation);
    if is_trusted && !adds_direct_runs {
        return Ok(());
    }
    if !arguments.yes {
        approval::confirm("Trust them?", "nothing was trusted")?;
    }
    for tool in config.tools().filter(|tool| tool.needs_trust) {
        trust.grant(&tool.run);
    }
    for check in checks.iter().filter(|check| check.found().is_some()) {
        trust.grant_tool(check.id);
    }
    for check in checks.iter().filter(|check| check.is_direct) {
        trust.grant_direct(check.id, &check.command, Acceptance::now());
    }
    trust.save(&store)?;
    print("\nTrusted.\n");
    if !arguments.direct.is_empty() {
        print(
            "Run `stopgate doctor --run` now. A direct check is compared with its own last run, so it needs a first one.\n",
        );
    }
    Ok(())
}

/// Marks the checks that are `named`, or that the config wants direct. Returns whether any was not direct before.
fn make_direct(checks: &mut [Check], named: &[String], is_run_by_agent: bool) -> Result<bool> {
    ensure!(
        named.is_empty() || !is_run_by_agent,
        "nothing was trusted, since only the user can approve a direct run, in a terminal of their own"
    );
    for id in named {
        let check = checks
            .iter()
            .find(|check| check.id == id)
            .with_context(|| match checks.is_empty() {
                true => {
                    "no check is switched on here; run `stopgate install --checks` first".to_owned()
                }
                false => format!(
                    "there is no check `{id}` here; {}",
                    suggestion(id, checks.iter().map(|check| check.id))
                ),
            })?;
        ensure!(
            check.isolate != Some(true),
            "the config gives `{id}` the key `isolate: true`; take that out first"
        );
    }
    let mut has_added = false;
    for check in checks
        .iter_mut()
        .filter(|check| !check.is_direct && !is_run_by_agent)
    {
        check.is_direct = check.isolate == Some(false) || named.iter().any(|id| id == check.id);
        has_added |= check.is_direct;
    }
    Ok(has_added)
}

/// Lists the commands, and returns whether all of them are trusted already.
fn show(
    config: &Config,
    checks: &[Check],
    isolation: &Answer<Isolation>,
    trust: &Trust,
    here: &Here,
) -> bool {
    print("These commands run after each change:\n\n");
    let mut are_all_trusted = true;
    let mut state = |check: Option<&Check>, is_trusted: bool| {
        are_all_trusted &= is_trusted;
        let mode = check.map_or("", |check| approval::mode_of(check, isolation));
        format!("{mode}{}", if is_trusted { " (trusted)" } else { "" })
    };
    for check in checks.iter().filter(|check| check.found().is_some()) {
        approval::show_detected(check, here.root(), &state(Some(check), check.is_approved));
    }
    for tool in config.tools() {
        let check = checks.iter().find(|check| check.id == tool.id);
        approval::show(
            &tool.id,
            &state(check, trust.allows_command(tool)),
            &tool.run,
        );
    }
    print("\n");
    if let Some(ready_made) = config.ready_made() {
        let program = ready_made.model.program();
        print(&format!(
            "The reviewer runs your `{program}`. {REVIEWER_COST}\n"
        ));
    }
    are_all_trusted
}
