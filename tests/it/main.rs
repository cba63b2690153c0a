//! The real binary, driven in temporary repositories with a throwaway home.

#![cfg_attr(windows, allow(dead_code, unused_imports))]

mod layers;
mod platforms;
mod support;

// These script their cases in `sh`.
#[cfg(unix)]
mod accepting;
#[cfg(target_os = "linux")]
mod background;
#[cfg(unix)]
mod checks;
#[cfg(unix)]
mod clients;
#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod commits;
#[cfg(unix)]
mod config;
#[cfg(unix)]
mod detection;
#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod failures;
#[cfg(unix)]
mod files;
#[cfg(unix)]
mod install;
#[cfg(unix)]
mod interleaving;
#[cfg(unix)]
mod isolation;
#[cfg(unix)]
mod lost;
#[cfg(all(unix, feature = "real-tools"))]
mod real_tools;
#[cfg(unix)]
mod repositories;
#[cfg(unix)]
mod reviewer;
#[cfg(unix)]
mod rework;
#[cfg(unix)]
mod rules;
#[cfg(unix)]
mod shell;
#[cfg(unix)]
mod state;
#[cfg(unix)]
mod transcripts;
#[cfg(unix)]
mod turns;
#[cfg(unix)]
mod upgrade;
