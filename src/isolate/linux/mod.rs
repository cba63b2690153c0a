//! The two sandboxes of Linux, as a supervisor enters them. Neither needs root.
//!
//! In both, a seccomp filter passes the command's connections to the supervisor for a decision.
//! That keeps the command from the user's sockets, and records what it was denied.

mod connections;
mod landlock;
mod overlay;
mod seccomp;
mod syscalls;

use std::io;
use std::sync::{Arc, Mutex};

use nix::sys::wait::waitpid;
use nix::unistd::{ForkResult, fork};

use self::connections::Connections;
use self::syscalls::Policy;
use super::sandbox::Sandbox;
use crate::base::threads::lock;
use crate::exec::Ending;
use crate::exec::supervisor::Supervisor;

pub fn run_confined(supervisor: &Supervisor, sandbox: &Sandbox) -> io::Result<Ending> {
    let policy = Policy {
        connections: Connections::in_shared_network(sandbox.writable.clone())?,
        writable: Some(sandbox.writable.clone()),
    };
    run_filtered(supervisor, policy)
}

/// The supervisor forks, since only a child can enter a new PID namespace. As the first
/// process there, the child takes all others with it when it ends, and the mounts go with them.
pub fn run_on_overlay(supervisor: &Supervisor, sandbox: &Sandbox) {
    // SAFETY: the supervisor has started no thread yet.
    match overlay::unshare_processes().and_then(|()| Ok(unsafe { fork() }?)) {
        Ok(ForkResult::Parent { child }) => while waitpid(child, None) == Err(nix::Error::EINTR) {},
        Ok(ForkResult::Child) => {
            supervisor.report(run_as_first_process(supervisor, sandbox));
            std::process::exit(0);
        }
        Err(error) => supervisor.report(Err(error)),
    }
}

fn run_as_first_process(supervisor: &Supervisor, sandbox: &Sandbox) -> io::Result<Ending> {
    let mut connections = Connections::in_shared_network(Vec::new())?;
    connections.move_to_own_network(overlay::enter(sandbox)?);
    let policy = Policy {
        connections,
        writable: None,
    };
    run_filtered(supervisor, policy)
}

fn run_filtered(supervisor: &Supervisor, policy: Policy) -> io::Result<Ending> {
    // Landlock and seccomp bind one thread and what it starts, so the supervisor itself stays free.
    let start = || {
        if let Some(writable) = &policy.writable {
            landlock::allow_writes_only_to(writable).map_err(io::Error::other)?;
        }
        let listener = seccomp::install(&policy.watched_calls())?;
        io::Result::Ok((listener, supervisor.start(Vec::new())))
    };
    let (listener, started) = std::thread::scope(|scope| scope.spawn(start).join())
        .map_err(|_| io::Error::other("the sandbox could not be entered"))??;
    let policy = Arc::new(Mutex::new(policy));
    let judge = Arc::clone(&policy);
    std::thread::spawn(move || listener.serve(|call| lock(&judge).decide(call)));
    let exit = supervisor.watch(started)?;
    let denials = lock(&policy).connections.denials.clone();
    Ok(Ending { exit, denials })
}
