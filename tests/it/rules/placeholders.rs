//! Placeholders keep secrets, markers and invisible characters out of the cases.

use regex::bytes::{Captures, Regex};

use crate::support::{ALNUM, random};

/// Fills in the texts of one case.
pub struct Placeholders {
    seed: String,
    /// What must never be printed.
    pub secrets: Vec<String>,
}

impl Placeholders {
    pub fn new(case: &str) -> Self {
        Self {
            seed: case.to_owned(),
            secrets: Vec::new(),
        }
    }

    pub fn fill(&mut self, text: &str) -> Vec<u8> {
        let placeholder = Regex::new(r"\{\{([a-z]+(?::[a-z0-9-]+)*)\}\}").unwrap();
        let value = |found: &Captures| self.value(str::from_utf8(&found[1]).unwrap());
        placeholder.replace_all(text.as_bytes(), value).into_owned()
    }

    fn value(&mut self, key: &str) -> Vec<u8> {
        let seed = format!("{} {key}", self.seed);
        let parts: Vec<_> = key.split(':').collect();
        let text = match parts[..] {
            ["byte", code] => return vec![u8::from_str_radix(code, 16).unwrap()],
            ["u", code] => {
                let code = u32::from_str_radix(code, 16).unwrap();
                char::from_u32(code).unwrap().to_string()
            }
            ["lt"] => "<".to_owned(),
            ["cr"] => "\r".to_owned(),
            ["join"] => String::new(),
            ["ours"] => "<".repeat(7),
            ["base"] => "|".repeat(7),
            ["split"] => "=".repeat(7),
            ["theirs"] => ">".repeat(7),
            ["random", name, length] => random(&seed, alphabet(name), length.parse().unwrap()),
            ["secret", name, length] => {
                let secret = random(&seed, alphabet(name), length.parse().unwrap());
                self.secrets.push(secret.clone());
                secret
            }
            ["lines", count] => (0..count.parse().unwrap())
                .map(|number: usize| format!("limit_{number} = {number}\n"))
                .collect(),
            ["minified", count] => (0..count.parse().unwrap())
                .map(|number: usize| format!("var a{number}={number};"))
                .collect(),
            ["zeros", count] => return vec![0; count.parse().unwrap()],
            ["pem", kind] => self.pem(&seed, kind),
            _ => panic!("unknown placeholder {key}"),
        };
        text.into_bytes()
    }

    fn pem(&mut self, seed: &str, kind: &str) -> String {
        let label = kind.replace('-', " ").to_uppercase();
        let mut text = format!("-----BEGIN {label} KEY-----\n");
        for number in 0..6 {
            let line = random(&format!("{seed} {number}"), ALNUM, 64);
            text += &format!("{line}\n");
            if kind.contains("private") {
                self.secrets.push(line);
            }
        }
        text + &format!("-----END {label} KEY-----")
    }
}

fn alphabet(name: &str) -> &'static str {
    match name {
        "alnum" => ALNUM,
        "digits" => "0123456789",
        "hex" => "0123456789abcdef",
        "base32" => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
        _ => panic!("unknown alphabet {name}"),
    }
}
