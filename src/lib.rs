//! stopgate reviews a coding agent's previous turn. The command line is its interface;
//! `docs/architecture.md` maps the code.

mod base;
mod change;
mod checks;
mod cli;
mod clients;
mod config;
mod exec;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gate;
mod git;
mod hook;
mod install;
mod isolate;
mod lang;
mod project;
mod relocation;
mod report;
mod review;
mod reviewer;
mod rules;
mod shell;
mod state;
mod tree;
mod trust;
mod turn;

pub use cli::run;
