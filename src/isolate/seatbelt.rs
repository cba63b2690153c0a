//! Confinement on macOS, by a Seatbelt profile that the system's `sandbox-exec` applies.
//!
//! A profile cannot tell whose a port is. So it allows loopback, and then denies each port that was
//! in use when the run began. Of two rules that match, the later one wins.

use std::collections::BTreeSet;

/// Paths reach the profile as the parameters `WRITABLE_0` and so on, and never as its text.
fn profile(writable_count: usize, taken_ports: &BTreeSet<u16>) -> String {
    let mut text = String::from(include_str!("seatbelt.sb"));
    for number in 0..writable_count {
        let folder = format!("(subpath (param \"WRITABLE_{number}\"))");
        text += &format!("(allow file-write* {folder})\n");
        text += &format!("(allow network-bind network-inbound (local unix-socket {folder}))\n");
        text += &format!("(allow network-outbound (remote unix-socket {folder}))\n");
    }
    for port in taken_ports {
        text += &format!("(deny network-outbound (remote ip \"localhost:{port}\"))\n");
    }
    text
}

/// The ports that wait for connections or datagrams, in the output of `netstat -an`.
fn taken_ports(table: &str) -> BTreeSet<u16> {
    let mut ports = BTreeSet::new();
    for row in table
        .lines()
        .filter(|row| row.starts_with("tcp") || row.starts_with("udp"))
    {
        if let [_, _, _, local, "*.*", ..] = Vec::from_iter(row.split_whitespace())[..] {
            ports.extend(
                local
                    .rsplit('.')
                    .next()
                    .and_then(|port| port.parse::<u16>().ok()),
            );
        }
    }
    ports
}

/// The words that go before a command to confine it.
#[cfg(target_os = "macos")]
pub fn wrapper(writable: &[std::path::PathBuf]) -> std::io::Result<Vec<String>> {
    let table = std::process::Command::new("/usr/sbin/netstat")
        .arg("-an")
        .output()?;
    if !table.status.success() {
        return Err(std::io::Error::other(
            "netstat did not list the ports in use",
        ));
    }
    let ports = taken_ports(&String::from_utf8_lossy(&table.stdout));
    let mut words = vec!["/usr/bin/sandbox-exec".to_owned()];
    for (number, folder) in writable.iter().enumerate() {
        words.push(format!("-DWRITABLE_{number}={}", folder.display()));
    }
    words.extend([
        "-p".to_owned(),
        profile(writable.len(), &ports),
        "--".to_owned(),
    ]);
    // macOS takes these variables from its own programs, so they are set again behind those.
    words.push("/usr/bin/env".to_owned());
    for (name, value) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"DYLD_") {
            words.push(format!("{}={}", name.display(), value.display()));
        }
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_waiting_sockets_take_a_port() {
        let table = "\
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.50123        127.0.0.1.5432         ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.6379               *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
udp4       0      0  *.8125                 *.*
udp4       0      0  *.*                    *.*
";
        assert_eq!(taken_ports(table), [3000, 5432, 6379, 8125].into());
    }

    #[test]
    fn each_rule_is_one_balanced_form_and_the_denied_ports_come_last() {
        let text = profile(2, &[5432].into());
        let rules: Vec<_> = text
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with(';'))
            .collect();
        assert_eq!(rules[0], "(version 1)");
        for rule in &rules[1..] {
            assert!(
                rule.starts_with("(allow ") || rule.starts_with("(deny "),
                "{rule}"
            );
            assert_eq!(
                rule.matches('(').count(),
                rule.matches(')').count(),
                "{rule}"
            );
            assert_eq!(rule.matches('"').count() % 2, 0, "{rule}");
        }
        assert!(text.contains("WRITABLE_1") && !text.contains("WRITABLE_2"));
        assert!(rules[rules.len() - 1].contains("localhost:5432"));
    }
}
