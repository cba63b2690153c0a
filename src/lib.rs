//! stopgate reviews a coding agent's previous turn. The command line is its interface;
//! `docs/architecture.md` maps the code.

mod base;
mod change;
mod checks;
mod cli;
mod clients;
mod config;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gate;
mod git;
mod hook;
mod install;
mod lang;
mod project;
mod report;
mod review;
mod rules;
mod shell;
mod state;
mod turn;

pub use cli::run;
