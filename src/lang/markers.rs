//! The lines that git writes around a merge conflict, in a file of any language.

/// Git repeats a marker's character exactly this often, then writes a space or nothing.
pub const LENGTH: usize = 7;

#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    Ours,
    Base,
    Split,
    Theirs,
}

impl Marker {
    pub fn on(line: &str) -> Option<Self> {
        Self::of_length(line, LENGTH)
    }

    /// Recognises a marker of the given length. The `conflict-marker-size` attribute can change it.
    pub fn of_length(line: &str, length: usize) -> Option<Self> {
        let first = line.chars().next()?;
        let marker = match first {
            '<' => Self::Ours,
            '|' => Self::Base,
            '=' => Self::Split,
            '>' => Self::Theirs,
            _ => return None,
        };
        let label = line.trim_start_matches(first);
        let fits = label.trim().is_empty() || marker != Self::Split && label.starts_with(' ');
        // A table's border and a banner repeat the character after the label.
        let is_drawing = label.contains(&line[..line.floor_char_boundary(2)])
            || label.trim_end().ends_with(['<', '>', '|']);
        (line.len() - label.len() == length && fits && !is_drawing).then_some(marker)
    }
}
