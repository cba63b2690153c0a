//! stopgate reviews a coding agent's previous turn. The command line is its interface;
//! `docs/architecture.md` maps the code.

mod agent;
mod change;
mod cli;
mod config;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gate;
mod git;
mod guard;
mod hook;
mod install;
mod limits;
mod report;
mod review;
mod rules;
mod secrets;
mod shell;
mod state;
mod syntax;
mod tools;

pub use cli::run;
