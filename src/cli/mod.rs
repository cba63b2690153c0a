//! The command line. Each command has a file; this one maps results to exit codes.

mod check;
mod demo;
mod diff;
mod doctor;
mod init;
mod install;
mod log;
mod manual;
mod replay;
mod rules;
mod selection;
mod trust;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::base::show::printable_lines;
use crate::base::{crash, threads};
use crate::clients::payload::Client;
use crate::hook;
use crate::report::text::BAD;

const EXAMPLES: &str = "\
Examples:
  stopgate demo                 See a block and its rework, in a temporary repository
  stopgate install              Review every Claude Code turn in this repository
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
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Review the agent's previous turn, the index, the working tree or commits
    Check(check::Arguments),
    /// Print the patch that `check` would review
    Diff(diff::Arguments),
    /// Install the hooks for an agent, or for git
    Install(install::Arguments),
    /// Remove the hooks again
    Uninstall(install::Removal),
    /// Play a faulty turn and its rework, in a temporary repository
    Demo,
    /// List the rules, or explain one
    Rules(rules::Arguments),
    /// Write a commented .stopgate.yml, with checks for the tools in use
    Init,
    /// Show the config's commands and approve them
    Trust(trust::Arguments),
    /// Show what the gate would have said about past commits or turns
    Replay(replay::Arguments),
    /// Show past verdicts
    Log(log::Arguments),
    /// Show whether the gate is live, with a remedy for each fault
    #[command(after_help = "Exits with 1 when it finds a fault.")]
    Doctor,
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
    },
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// Where a command runs.
struct Here {
    folder: PathBuf,
    /// Where the user typed it, which is where relative paths in its arguments start.
    typed_in: PathBuf,
}

impl Here {
    fn enter(repo: Option<&Path>) -> Result<Self> {
        let current = || {
            std::env::current_dir()
                .and_then(dunce::canonicalize)
                .context("the current folder is gone; change to another")
        };
        let typed_in = current()?;
        if let Some(repo) = repo {
            std::env::set_current_dir(repo).with_context(|| {
                format!(
                    "cannot enter {}; check the path after --repo",
                    repo.display()
                )
            })?;
        }
        Ok(Self {
            folder: current()?,
            typed_in,
        })
    }

    /// A file that an argument names: from where it was typed or, failing that, from `--repo`.
    fn file(&self, path: &Path) -> PathBuf {
        let (typed, inside) = (self.typed_in.join(path), self.folder.join(path));
        if typed.exists() || !inside.exists() {
            typed
        } else {
            inside
        }
    }

    /// The top of the working tree, or the folder itself when it is in none.
    fn root(&self) -> &Path {
        crate::git::root_of(&self.folder).unwrap_or(&self.folder)
    }

    fn repo(&self) -> Result<std::sync::Arc<crate::git::Repo>> {
        let repo = crate::git::Repo::for_command(&self.folder).map(Into::into);
        repo.with_context(|| {
            format!(
                "{} is not in a git repository; run it in one, or name one with --repo",
                self.folder.display()
            )
        })
    }
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    threads::grow_heap_in_steps();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // A client reads exit code 2 as a block.
        Err(error) if error.use_stderr() && is_for_hook() => {
            let cause = error.to_string();
            let cause = cause
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            print(
                &(hook::failure(&format!("{cause}; run `stopgate install` again"))
                    .to_wire(Client::Other)
                    + "\n"),
            );
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    if let Command::Hook { via } = cli.command {
        // The payload says where the turn ran; the folder only serves one that does not.
        let _ = cli.repo.map(std::env::set_current_dir);
        hook::run(via).inspect(|answer| print_exactly(&format!("{answer}\n")));
        return ExitCode::SUCCESS;
    }
    crash::on_crash(crash::LastWords {
        text: "error: stopgate crashed; please report this as a bug\n",
        descriptor: 2,
        code: 2,
    });
    let result = threads::spawn(|| dispatch(cli))
        .join()
        .unwrap_or_else(|panic| Err(anyhow::Error::msg(crash::describe(&*panic))));
    result.unwrap_or_else(|error| {
        note(&format!(
            "{BAD}error:{BAD:#} {}",
            printable_lines(&crate::base::secrets::redact(&format!("{error:#}")))
        ));
        ExitCode::from(2)
    })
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
    match cli.command {
        Command::Check(arguments) => return check::run(&arguments, &here),
        Command::Diff(arguments) => diff::run(&arguments, &here)?,
        Command::Install(arguments) => install::install(&arguments, &here)?,
        Command::Uninstall(arguments) => install::uninstall(&arguments, &here)?,
        Command::Demo => demo::run()?,
        Command::Rules(arguments) => rules::run(&arguments)?,
        Command::Replay(arguments) => replay::run(&arguments, &here)?,
        Command::Init => init::run(&here)?,
        Command::Trust(arguments) => trust::run(&arguments, &here)?,
        Command::Log(arguments) => log::run(&arguments, &here)?,
        Command::Doctor => return doctor::run(&here),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man()?,
        Command::Hook { .. } => {}
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes styled text to stdout. A reader that has gone away is no error.
fn print(text: &str) {
    let _ = anstream::stdout().write_all(text.as_bytes());
}

fn print_exactly(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

fn print_json(value: &serde_json::Value) {
    print_exactly(&format!("{value:#}\n"));
}

fn note(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
