//! Which connections an isolated command may make: those to servers that it started itself.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::net::SocketAddr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use nix::errno::Errno;

use crate::exec::Denials;

/// The C library asks these for users' and hosts' names, and logs to them.
const SYSTEM_SOCKETS: [&str; 7] = [
    "/run/nscd",
    "/run/systemd/userdb",
    "/run/systemd/resolve",
    "/run/systemd/journal",
    "/run/avahi-daemon",
    "/var/lib/sss/pipes",
    "/dev/log",
];
/// A file's time comes from a clock that lags by up to this much.
const CLOCK_LAG: Duration = Duration::from_millis(20);
/// How many different addresses are recorded.
const RECORDED: usize = 100;

pub enum Address {
    Internet(SocketAddr),
    File(PathBuf),
    /// The name of a socket that has no file.
    Abstract(Vec<u8>),
}

pub struct Connections {
    /// The kernel's tables of TCP and UDP sockets. They stay those of the user's network.
    tables: Vec<File>,
    has_own_network: bool,
    started: SystemTime,
    /// The folders in which the command can make a socket.
    own_folders: Vec<PathBuf>,
    own_inodes: HashSet<u64>,
    own_ports: HashSet<u16>,
    own_names: HashSet<Vec<u8>>,
    pub denials: Denials,
}

impl Connections {
    pub fn in_shared_network(own_folders: Vec<PathBuf>) -> io::Result<Self> {
        let open = |name: &str| File::open(Path::new("/proc/net").join(name));
        let mut tables = vec![open("tcp")?, open("udp")?];
        tables.extend(["tcp6", "udp6"].into_iter().flat_map(open));
        Ok(Self {
            tables,
            has_own_network: false,
            started: SystemTime::now() - CLOCK_LAG,
            own_folders,
            own_inodes: HashSet::new(),
            own_ports: HashSet::new(),
            own_names: HashSet::new(),
            denials: Denials::new(),
        })
    }

    pub fn move_to_own_network(&mut self, own_folders: Vec<PathBuf>) {
        self.has_own_network = true;
        self.own_folders = own_folders;
    }

    /// `socket` is the entry in `/proc` of a descriptor of the command's.
    pub fn note_socket(&mut self, socket: &Path) {
        self.own_inodes
            .extend(socket.metadata().map(|metadata| metadata.ino()));
    }

    pub fn note_bound(&mut self, address: Address) {
        match address {
            // In a shared network, binding fails when the port is the user's.
            Address::Internet(address) if self.has_own_network => {
                self.own_ports.insert(address.port());
            }
            Address::Abstract(name) => {
                self.own_names.insert(name);
            }
            _ => {}
        }
    }

    pub fn admit(&mut self, address: Address) -> Result<(), Errno> {
        match address {
            Address::Internet(address) => self.admit_internet(address),
            Address::File(file) if self.is_foreign_socket(&file) => {
                self.deny(file.display().to_string(), Errno::ECONNREFUSED)
            }
            Address::Abstract(name) if !self.has_own_network && !self.own_names.contains(&name) => {
                Err(Errno::ECONNREFUSED)
            }
            _ => Ok(()),
        }
    }

    fn admit_internet(&mut self, address: SocketAddr) -> Result<(), Errno> {
        let host = address.ip().to_canonical();
        if !host.is_loopback() && !host.is_unspecified() {
            return self.deny(address.to_string(), Errno::ENETUNREACH);
        }
        if self.own_ports.contains(&address.port()) {
            return Ok(());
        }
        let servers = self.servers_at(address.port()).map_err(|_| Errno::EIO)?;
        if servers.iter().all(|inode| self.own_inodes.contains(inode)) {
            // With no server at all, the kernel refuses, as it would without isolation.
            self.own_ports
                .extend(servers.first().map(|_| address.port()));
            return Ok(());
        }
        let refusal = self.deny(address.to_string(), Errno::ECONNREFUSED);
        // The kernel may have given the command's own server the same port, in its own network.
        if self.has_own_network {
            Ok(())
        } else {
            refusal
        }
    }

    /// The inodes of the sockets that wait at `port`, in the user's network.
    fn servers_at(&self, port: u16) -> io::Result<Vec<u64>> {
        let local_end = format!(":{port:04X}");
        let mut inodes = Vec::new();
        for mut table in &self.tables {
            table.rewind()?;
            for row in BufReader::new(table).lines() {
                let row = row?;
                if let [_, local, remote, _, _, _, _, _, _, inode, ..] =
                    Vec::from_iter(row.split_whitespace())[..]
                    && local.ends_with(&local_end)
                    && remote.ends_with(":0000")
                {
                    inodes.extend(inode.parse::<u64>());
                }
            }
        }
        Ok(inodes)
    }

    fn is_foreign_socket(&self, file: &Path) -> bool {
        let Ok(made) = file.metadata().and_then(|metadata| metadata.modified()) else {
            return false;
        };
        let is_own =
            made >= self.started && self.own_folders.iter().any(|own| file.starts_with(own));
        !is_own && !SYSTEM_SOCKETS.iter().any(|system| file.starts_with(system))
    }

    fn deny(&mut self, address: String, error: Errno) -> Result<(), Errno> {
        if self.denials.len() < RECORDED || self.denials.contains_key(&address) {
            *self.denials.entry(address).or_default() += 1;
        }
        Err(error)
    }
}
