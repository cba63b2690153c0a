//! Finding a quoted sentence in prose, whatever its wrapping, emphasis and punctuation.

use std::ops::Range;

use crate::base::text::offset_in;

/// A single word that is shorter is a heading, and no rule. Scripts without spaces have longer ones.
const SHORTEST_SENTENCE_BYTES: usize = 18;

struct Word {
    text: String,
    range: Range<usize>,
    starts_sentence: bool,
}

/// The whole sentences of `prose` that `quote` repeats. A part of one could say its opposite.
pub fn find<'p>(prose: &'p str, quote: &str) -> Option<&'p str> {
    let (all, quoted) = (words(prose), words(quote));
    if quoted.len() < 2 && quoted.first()?.text.len() < SHORTEST_SENTENCE_BYTES {
        return None;
    }
    for (index, run) in all.windows(quoted.len()).enumerate() {
        let next = all.get(index + run.len());
        let is_whole = run[0].starts_sentence && next.is_none_or(|word| word.starts_sentence);
        if is_whole
            && run
                .iter()
                .zip(&quoted)
                .all(|(own, other)| own.text == other.text)
        {
            return Some(with_its_marks(
                prose,
                run[0].range.start..run.last()?.range.end,
            ));
        }
    }
    None
}

fn words(text: &str) -> Vec<Word> {
    let mut found: Vec<Word> = Vec::new();
    for word in text.split(|letter: char| !letter.is_alphanumeric()) {
        let start = offset_in(text, word);
        if !word.is_empty() {
            let gap = found.last().map(|last| &text[last.range.end..start]);
            found.push(Word {
                text: word.to_lowercase(),
                range: start..start + word.len(),
                starts_sentence: gap.is_none_or(|gap| parts_sentences(gap, word)),
            });
        }
    }
    found
}

/// A line that goes on in lower case, with no mark of a list, only wraps.
fn parts_sentences(gap: &str, next: &str) -> bool {
    let has_end = gap.contains(['.', '!', '?', ':', ';', '|']) && gap.contains(char::is_whitespace);
    let starts_afresh = gap.split_once('\n').is_some_and(|(_, lead)| {
        lead.contains(['\n', '-', '*', '+', '#']) || !next.starts_with(char::is_lowercase)
    });
    has_end || starts_afresh || gap.contains(['。', '！', '？', '；', '：'])
}

/// `range` with the punctuation that clings to its ends.
fn with_its_marks(prose: &str, range: Range<usize>) -> &str {
    let is_mark = |letter: char| letter.is_ascii_punctuation();
    let start = prose[..range.start].trim_end_matches(is_mark).len();
    let end = prose.len() - prose[range.end..].trim_start_matches(is_mark).len();
    &prose[start..end]
}

#[cfg(test)]
mod tests {
    use super::find;

    const PROSE: &str = "# Money\n\nIt is **never** counted\nin floats. Round last.\n\n- No `any`\n- use tabs\n\n金額は整数で数える。浮動小数は使わない。";

    #[test]
    fn a_sentence_is_found_however_it_is_wrapped_and_marked() {
        let found = find(PROSE, "it is never counted in floats");
        assert_eq!(found, Some("It is **never** counted\nin floats."));
        assert_eq!(find(PROSE, "- No any."), Some("No `any`"));
        assert_eq!(find(PROSE, "Use tabs"), Some("use tabs"));
        assert!(find(PROSE, "浮動小数は使わない。").is_some());
    }

    #[test]
    fn a_part_a_heading_or_an_invention_is_not() {
        for quote in [
            "counted in floats.",
            "It is never counted",
            "Money",
            "",
            "Round first.",
        ] {
            assert_eq!(find(PROSE, quote), None, "{quote}");
        }
    }
}
