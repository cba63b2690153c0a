//! The rows of a transcript from last to first, so that the cost of a turn does not depend on
//! how much came before it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::value::RawValue;

use crate::base::text::decode;

const CHUNK: usize = 64 << 10;
/// The largest transcript that is read whole, as one that is not JSON Lines has to be.
const WHOLE_BYTES: u64 = 256 << 20;

pub struct Rows {
    file: File,
    /// How the file starts, which tells its format.
    pub opening: String,
    /// Where `unread` starts in the file.
    start: u64,
    unread: Vec<u8>,
    /// The rows of a transcript that was read whole.
    whole: Option<Vec<String>>,
}

impl Rows {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a named pipe would wait for a writer.
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = File::open(path)?;
        let mut head = Vec::with_capacity(512);
        (&mut file).take(512).read_to_end(&mut head)?;
        let opening = decode(&head).into_owned();
        let first_line = opening
            .trim_start()
            .lines()
            .next()
            .unwrap_or_default()
            .trim_end();
        let is_json_lines =
            !head.contains(&0) && !first_line.starts_with('[') && !first_line.ends_with(['{', ','])
                || first_line.starts_with('{') && first_line.len() > 400 && !head.contains(&0);
        let mut whole = None;
        if !is_json_lines && metadata.len() < WHOLE_BYTES {
            file.read_to_end(&mut head)?;
            whole = Some(values(&decode(&head)));
        }
        Ok(Self {
            file,
            opening,
            start: metadata.len(),
            unread: Vec::new(),
            whole,
        })
    }

    /// The row before the last one returned, with a number that tells it from every other row.
    pub fn previous(&mut self) -> io::Result<Option<(u64, String)>> {
        if let Some(rows) = &mut self.whole {
            return Ok(rows.pop().map(|row| (rows.len() as u64, row)));
        }
        loop {
            let newline = memchr::memrchr(b'\n', &self.unread);
            if newline.is_some() || self.start == 0 && !self.unread.is_empty() {
                let from = newline.map_or(0, |at| at + 1);
                let row = decode(&self.unread[from..]).into_owned();
                self.unread.truncate(newline.unwrap_or(0));
                return Ok(Some((self.start + from as u64, row)));
            }
            if self.start == 0 {
                return Ok(None);
            }
            // Doubling keeps the copying linear in the length of a long row.
            let size = self.start.min(self.unread.len().max(CHUNK) as u64);
            self.start -= size;
            let mut chunk = vec![0; size as usize];
            self.file.seek(SeekFrom::Start(self.start))?;
            self.file.read_exact(&mut chunk)?;
            chunk.append(&mut self.unread);
            self.unread = chunk;
        }
    }
}

/// The values in a text, with an array's items in its place. Failing that, its lines.
fn values(text: &str) -> Vec<String> {
    let stream: Result<Vec<&RawValue>, _> = serde_json::Deserializer::from_str(text)
        .into_iter()
        .collect();
    let Ok(stream) = stream else {
        return text
            .lines()
            .map(|line| line.trim_end_matches(',').to_owned())
            .collect();
    };
    let items = stream
        .into_iter()
        .flat_map(|value| serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]));
    items.map(|item: &RawValue| item.get().to_owned()).collect()
}
