//! The rows of a transcript from last to first, so that the cost of a turn does not depend on
//! how much came before it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;

use crate::base::text::decode;
use crate::base::{disk, limits};

const OPENING_BYTES: usize = 512;
const CHUNK_BYTES: usize = 64 << 10;
/// A first line this long that opens an object is no part of indented JSON.
const LONG_LINE: usize = 400;

pub struct Rows {
    pub path: PathBuf,
    /// How the file starts, which tells its format.
    pub opening: String,
    reader: Reader,
    /// Rows that start before this position are left out.
    pub floor: u64,
}

pub struct RawRow {
    /// The row's offset or index, which is unique in the file.
    pub position: u64,
    pub text: String,
    /// Nothing follows the row, so the client may still be writing it.
    pub is_open: bool,
}

enum Reader {
    Lines(Backwards),
    /// The rows of a transcript that had to be read whole.
    Whole(Vec<String>),
}

struct Backwards {
    file: File,
    size: u64,
    /// Where `unread` starts in the file.
    start: u64,
    unread: Vec<u8>,
}

impl Rows {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a named pipe would wait for a writer.
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let size = metadata.len();
        let start = disk::read_start(path, OPENING_BYTES)?;
        let reader = if is_json_lines(&start) {
            Reader::Lines(Backwards {
                file: File::open(path)?,
                size,
                start: size,
                unread: Vec::new(),
            })
        } else if size <= limits::WHOLE_TRANSCRIPT_BYTES as u64 {
            Reader::Whole(values(&decode(&std::fs::read(path)?)))
        } else {
            let limit = limits::megabytes(limits::WHOLE_TRANSCRIPT_BYTES);
            return Err(io::Error::other(format!(
                "past {limit}, it has to be JSON Lines"
            )));
        };
        Ok(Self {
            path: path.to_owned(),
            opening: decode(&start).into_owned(),
            reader,
            floor: 0,
        })
    }

    /// 0 for a transcript that had to be read whole.
    pub fn unread_bytes(&self) -> u64 {
        match &self.reader {
            Reader::Lines(lines) => lines.start + lines.unread.len() as u64,
            Reader::Whole(_) => 0,
        }
    }

    /// The row before the last one returned.
    pub fn previous(&mut self) -> io::Result<Option<RawRow>> {
        match &mut self.reader {
            Reader::Lines(lines) => Ok(lines.previous()?.filter(|row| row.position >= self.floor)),
            Reader::Whole(rows) => Ok(rows.pop().map(|text| RawRow {
                position: rows.len() as u64,
                text,
                is_open: false,
            })),
        }
    }
}

impl Backwards {
    fn previous(&mut self) -> io::Result<Option<RawRow>> {
        let mut newline = memchr::memrchr(b'\n', &self.unread);
        while newline.is_none() && self.start > 0 {
            self.read_earlier()?;
            newline = memchr::memrchr(b'\n', &self.unread);
        }
        if self.unread.is_empty() {
            return Ok(None);
        }
        let from = newline.map_or(0, |at| at + 1);
        let row = RawRow {
            position: self.start + from as u64,
            text: decode(&self.unread[from..]).into_owned(),
            is_open: self.start + self.unread.len() as u64 == self.size,
        };
        self.unread.truncate(newline.unwrap_or(0));
        Ok(Some(row))
    }

    fn read_earlier(&mut self) -> io::Result<()> {
        // Doubling keeps the copying linear in the length of a long row.
        let size = self.start.min(self.unread.len().max(CHUNK_BYTES) as u64);
        self.start -= size;
        let mut chunk = vec![0; size as usize];
        self.file.seek(SeekFrom::Start(self.start))?;
        self.file.read_exact(&mut chunk)?;
        chunk.append(&mut self.unread);
        self.unread = chunk;
        Ok(())
    }
}

/// Whether a file that starts like this has one row on each line, in UTF-8.
fn is_json_lines(start: &[u8]) -> bool {
    let text = decode(start);
    let first = text
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
        .trim_end();
    let is_long_object = first.starts_with('{') && first.len() > LONG_LINE;
    let goes_on = first.starts_with('[') || first.ends_with(['{', ',']);
    !start.contains(&0) && (is_long_object || !goes_on)
}

/// Splits a text into JSON values, and an array into its items. A text that is not JSON is split
/// into lines.
fn values(text: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let Ok(value) = value else {
            return text
                .lines()
                .map(|line| line.trim_end_matches(',').to_owned())
                .collect();
        };
        let items = serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]);
        rows.extend(items.iter().map(|item| item.get().to_owned()));
    }
    rows
}
