//! The real binary, driven in temporary repositories with a throwaway home.

mod checks;
mod commands;
mod commits;
mod config;
mod copies;
mod detection;
mod docs;
mod failures;
mod files;
mod install;
mod interleaving;
mod layers;
mod lost;
#[cfg(feature = "real-tools")]
mod real_tools;
mod repositories;
mod reviewer;
mod rework;
mod rules;
mod shell;
mod state;
mod support;
mod transcripts;
mod turns;
mod upgrade;
