use super::{BY_MANIFEST, RUST, affected_crates, check_dependencies, select_crates};
use crate::base::unknown::Answer;
use crate::checks::formats;
use crate::checks::results::Results;
use crate::checks::tools::{Call, Purpose, Ran, Tool};
use crate::exec::{Breakdown, Output};

pub static TOOL: Tool = Tool {
    id: "clippy",
    purpose: Purpose::Diagnostics,
    ecosystem: &RUST,
    command: "cargo clippy --all-targets --keep-going --offline --message-format=json",
    extensions: "rs",
    signs: BY_MANIFEST,
    targets: affected_crates,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let mut output = cargo(call, "clippy")?;
    if output.breakdown() == Some(Breakdown::MissingProgram) {
        output = cargo(call, "check")?;
    }
    check_dependencies(&output)?;
    Ok(Ran::new(
        Results::of(formats::diagnostics(&output.stdout)),
        output,
    ))
}

fn cargo(call: &Call, subcommand: &str) -> Answer<Output> {
    let mut command = call.bare_command()?;
    command.arg(subcommand).args(call.arguments().skip(1));
    select_crates(call, &mut command);
    call.run(command)
}
