//! The command line. Each command has a file; this one maps results to exit codes.

mod accept;
mod agent;
mod approval;
mod check;
mod demo;
mod diff;
mod doctor;
mod here;
mod init;
mod install;
mod log;
mod lost;
mod manual;
mod output;
mod pause;
mod replay;
mod rules;
mod run;
mod selection;
mod trust;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use self::agent::Agent;
use self::here::Here;
use self::output::{note, print_exactly};
use crate::base::show::printable_lines;
use crate::base::{crash, debug, secrets, threads};
use crate::report::text::BAD;
use crate::state::Store;
use crate::{hook, relocation};

const EXAMPLES: &str = "\
Examples:
  stopgate demo                 See a block and its rework, in a temporary repository
  stopgate install              Review every turn of Claude Code here; --agent names another
  stopgate install --checks     Also hold it to the project's own compiler, linter and tests
  stopgate install --git        Review every commit
  stopgate check                Review the agent's previous turn now
  stopgate check --range main...HEAD

Exit codes: 0 for ALLOW, 1 for BLOCK, 2 when it could not review.";

/// Reviews a coding agent's previous turn, and answers ALLOW or BLOCK with file and line evidence.
#[derive(Parser)]
#[command(name = "stopgate", version, after_help = EXAMPLES)]
struct Cli {
    /// Work in this repository, and not the one around the current folder
    #[arg(short = 'C', long, global = true, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Say on stderr why each file, command and rule was used or skipped
    #[arg(short, long, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Review the agent's previous turn, the index, the working tree or commits
    Check(check::Arguments),
    /// Print the patch that `check` would review
    Diff(diff::Arguments),
    /// Run one check as the gate does, and show all of its output
    Run(run::Arguments),
    /// Install the hooks for an agent, or for git
    Install(install::Installation),
    /// Remove the hooks again
    Uninstall(install::Removal),
    /// Play two faulty turns and their reworks, in a temporary repository
    Demo,
    /// List the rules, or explain a rule, a criterion or a check
    Rules(rules::Arguments),
    /// Write a commented .stopgate.yml, with the detected checks switched on
    Init,
    /// Show the checks' and the reviewer's commands, and approve them
    Trust(trust::Arguments),
    /// Accept the findings that were handed over to you
    Accept(accept::Arguments),
    /// Review no turn in this repository for a while
    Pause(pause::Arguments),
    /// Show what the gate would have said about past commits or turns
    Replay(replay::Arguments),
    /// Show past verdicts
    Log(log::Arguments),
    /// List the uncommitted work that an agent destroyed, or print it as a patch
    Lost(lost::Arguments),
    /// Show whether the gate is live, with a remedy for each fault
    #[command(after_help = "Exits with 1 when it finds a fault.")]
    Doctor {
        /// Also run each check once, and play a faulty turn through the installed hook
        #[arg(long)]
        run: bool,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  stopgate completions bash > ~/.local/share/bash-completion/completions/stopgate"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  stopgate man > ~/.local/share/man/man1/stopgate.1")]
    Man,
    /// Answer a hook payload on stdin; the agent's client runs this
    Hook {
        /// Names the installation, so that two of them review a turn once
        #[arg(long, value_name = "NAME", default_value = "local")]
        via: String,
        /// The client that this hook is installed for
        #[arg(long, value_parser = agent::parser(), default_value = agent::default_id())]
        agent: Agent,
        /// Wait for the checks that the stop did not wait for, and exit with 2 to wake the agent
        #[arg(long)]
        wake: bool,
    },
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    #[cfg(unix)]
    if let Some(code) = crate::isolate::run_as_helper() {
        return code;
    }
    threads::grow_heap_in_steps();
    if let Some(code) = hook::run_as_worker() {
        return code;
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // A client reads exit code 2 as a block.
        Err(error) if error.use_stderr() && is_for_hook() => {
            return answer(Some(usage_failure(&error)));
        }
        Err(error) => error.exit(),
    };
    debug::start(cli.verbose);
    if let Command::Hook { via, agent, wake } = cli.command {
        // The payload says where the turn ran; the folder only serves one that does not.
        let _ = cli.repo.map(std::env::set_current_dir);
        return match wake {
            true => wake_agent(via, agent),
            false => answer(hook::run(via, agent)),
        };
    }
    crash::on_crash(crash::CrashMessage {
        text: "error: stopgate crashed; please report this as a bug\n",
        descriptor: 2,
        code: 2,
    });
    let error = match threads::spawn(|| dispatch(cli)).join() {
        Ok(Ok(code)) => return code,
        Ok(Err(error)) => format!("{error:#}"),
        Err(panic) => crash::describe(&*panic),
    };
    note(&format!(
        "{BAD}error:{BAD:#} {}",
        printable_lines(&secrets::redact(&error))
    ));
    ExitCode::from(2)
}

fn answer(reply: Option<String>) -> ExitCode {
    if let Some(reply) = reply {
        print_exactly(&(reply + "\n"));
    }
    ExitCode::SUCCESS
}

fn wake_agent(via: String, agent: Agent) -> ExitCode {
    let Ok(Some(text)) = threads::spawn(move || hook::run_waker(via, agent)).join() else {
        return ExitCode::SUCCESS;
    };
    note(&text);
    ExitCode::from(2)
}

fn usage_failure(error: &clap::Error) -> String {
    let text = error.to_string();
    let cause = text
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches("error: ");
    hook::failure(&format!("{cause}; run `stopgate install` again")).to_json()
}

/// Whether the first word of the command line that names a command is `hook`.
fn is_for_hook() -> bool {
    std::env::args_os()
        .skip(1)
        .find(|word| word.to_str().is_some_and(Command::has_subcommand))
        .is_some_and(|word| word == "hook")
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    let here = Here::enter(cli.repo.as_deref())?;
    let store = Store::from_environment().ok();
    let follow = || {
        store
            .iter()
            .for_each(|store| relocation::follow(store, here.root()))
    };
    follow();
    let result = run_command(cli.command, &here);
    // The command may have made the project's first record.
    follow();
    result
}

fn run_command(command: Command, here: &Here) -> Result<ExitCode> {
    match command {
        Command::Check(arguments) => return check::run(&arguments, here),
        Command::Run(arguments) => return run::run(&arguments, here),
        Command::Diff(arguments) => diff::run(&arguments, here)?,
        Command::Install(arguments) => install::install(&arguments, here)?,
        Command::Uninstall(arguments) => install::uninstall(&arguments, here)?,
        Command::Demo => demo::run()?,
        Command::Rules(arguments) => rules::run(&arguments, here)?,
        Command::Replay(arguments) => replay::run(&arguments, here)?,
        Command::Init => init::run(here)?,
        Command::Trust(arguments) => trust::run(&arguments, here)?,
        Command::Accept(arguments) => accept::run(&arguments, here)?,
        Command::Pause(arguments) => pause::run(&arguments, here)?,
        Command::Log(arguments) => log::run(&arguments, here)?,
        Command::Lost(arguments) => lost::run(&arguments, here)?,
        Command::Doctor { run } => return Ok(doctor::run(here, run)),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man()?,
        Command::Hook { .. } => {}
    }
    Ok(ExitCode::SUCCESS)
}
