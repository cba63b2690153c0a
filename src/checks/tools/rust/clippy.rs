use super::{BY_MANIFEST, RUST, affected_crates, check_dependencies, select_crates};
use crate::checks::formats;
use crate::checks::process::{Output, Trouble, TroubleKind};
use crate::checks::results::Results;
use crate::checks::tools::{Call, Purpose, Ran, Tool};

pub static TOOL: Tool = Tool {
    id: "clippy",
    purpose: Purpose::Diagnostics,
    ecosystem: &RUST,
    command: "cargo clippy --all-targets --keep-going --offline --message-format=json",
    extensions: "rs",
    signs: BY_MANIFEST,
    scopes: affected_crates,
    run,
};

fn run(call: &Call) -> Result<Ran, Trouble> {
    let output = match cargo(call, "clippy") {
        Err(trouble) if trouble.kind == TroubleKind::Missing => cargo(call, "check")?,
        output => output?,
    };
    check_dependencies(&output)?;
    Ok(Ran {
        results: Results::of(formats::diagnostics(&output.stdout)),
        output,
    })
}

fn cargo(call: &Call, subcommand: &str) -> Result<Output, Trouble> {
    let mut command = call.bare_command()?;
    command
        .arg(subcommand)
        .args(call.tool.command.split(' ').skip(2));
    select_crates(call, &mut command);
    call.run(command)
}
