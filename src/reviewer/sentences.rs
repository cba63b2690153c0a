//! Finding a quoted rule in Markdown, whatever its wrapping, emphasis and punctuation.

use std::ops::Range;

use crate::base::ascii::re;
use crate::base::text::offset_in;

/// What stands before a word.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Boundary {
    None,
    Clause,
    Sentence,
}

struct ProseWord {
    text: String,
    range: Range<usize>,
    boundary: Boundary,
}

/// The sentences of `prose` of which `quote` repeats whole clauses. A clause alone could say the
/// opposite, so they are given in full, with the line that leads into their list.
pub fn find(prose: &str, quote: &str) -> Option<String> {
    let source = re!(r"^\W*[\w./-]+\.md\W*:")
        .first(quote)
        .unwrap_or_default();
    let (all, quoted) = (words(prose), words(&quote[source.len()..]));
    let boundary_at = |index: usize| {
        all.get(index)
            .map_or(Boundary::Sentence, |word| word.boundary)
    };
    for (first, run) in all.windows(quoted.len().max(1)).enumerate() {
        let end = first + run.len();
        let is_same = run
            .iter()
            .map(|word| &word.text)
            .eq(quoted.iter().map(|word| &word.text));
        let text = &prose[run[0].range.start..all[end - 1].range.end];
        // One word or one path is a name. Scripts without spaces are not ASCII.
        let is_statement = text.contains(char::is_whitespace) || !text.is_ascii();
        if is_same
            && is_statement
            && boundary_at(first) > Boundary::None
            && boundary_at(end) > Boundary::None
        {
            let first = (0..=first).rfind(|&index| boundary_at(index) == Boundary::Sentence)?;
            let end = (end..).find(|&index| boundary_at(index) == Boundary::Sentence)?;
            let range = all[first].range.start..all[end - 1].range.end;
            let lead = lead_in(prose, range.start).map_or(String::new(), |lead| format!("{lead} "));
            return Some(lead + with_its_marks(prose, range));
        }
    }
    None
}

/// The words of a Markdown text, without headings, comments, struck-out text and link addresses.
fn words(text: &str) -> Vec<ProseWord> {
    let no_rules = re!(r"(?m)^#{1,6} .*|(?s:<!--.*?-->)|~~.*?~~|\](\([^)\s]*\))").all(text);
    let skipped: Vec<_> = no_rules.map(|(at, part)| at..at + part.len()).collect();
    let mut found: Vec<ProseWord> = Vec::new();
    for word in text.split(|letter: char| !letter.is_alphanumeric()) {
        let start = offset_in(text, word);
        if !word.is_empty() && !skipped.iter().any(|range| range.contains(&start)) {
            let gap = found.last().map(|last| &text[last.range.end..start]);
            found.push(ProseWord {
                text: word.to_lowercase(),
                range: start..start + word.len(),
                boundary: gap.map_or(Boundary::Sentence, |gap| boundary(gap, word)),
            });
        }
    }
    found
}

fn boundary(gap: &str, next: &str) -> Boundary {
    // A line that goes on in lower case, with no mark of a list, only wraps.
    let starts_afresh = gap.split_once('\n').is_some_and(|(_, lead)| {
        lead.contains(['\n', '-', '*', '+', '#']) || !next.starts_with(char::is_lowercase)
    });
    if starts_afresh || re!(r"[.!?][^\w\s]*\s").is_match(gap) || gap.contains(['。', '！', '？'])
    {
        Boundary::Sentence
    } else if re!(r"[:;|]\S*\s|\s[-(]").is_match(gap) || gap.contains(['—', '–', '；', '：'])
    {
        Boundary::Clause
    } else {
        Boundary::None
    }
}

/// The line that ends in a colon above the list in which `at` is.
fn lead_in(prose: &str, at: usize) -> Option<&str> {
    let is_item = |line: &&str| re!(r"^\s*(?:[-*+]|\d+\.)\s").is_match(line);
    let mut lines = prose[..at].rsplit('\n');
    lines.next().filter(is_item)?;
    let above = lines.find(|line| !line.trim().is_empty() && !is_item(line))?;
    above
        .trim_end()
        .trim_end_matches('*')
        .ends_with(':')
        .then(|| above.trim())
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

    const PROSE: &str = "# Code style\n\nMoney is **never** counted\nin floats. Round last - after tax.\n\n\
        Do not:\n- use `any`\n- skip the [linter](docs/lint.md) (ever)\n- docs/a.md\n\n\
        Never do this: use tabs. <!-- Be brief. -->\n\n金額は整数で数える。浮動小数は使わない。";

    #[test]
    fn a_rule_is_found_however_it_is_quoted_and_is_given_in_full() {
        for (quote, rule) in [
            (
                "money is never counted in floats",
                "Money is **never** counted\nin floats.",
            ),
            ("CLAUDE.md: \"Round last\"", "Round last - after tax."),
            ("- Use any.", "Do not: use `any`"),
            (
                "skip the linter",
                "Do not: skip the [linter](docs/lint.md) (ever)",
            ),
            ("use tabs", "Never do this: use tabs."),
            ("浮動小数は使わない。", "浮動小数は使わない"),
        ] {
            assert_eq!(find(PROSE, quote).as_deref(), Some(rule));
        }
    }

    #[test]
    fn a_fragment_a_heading_a_comment_or_an_invention_is_not() {
        for quote in [
            "counted in floats.",
            "Code style",
            "Be brief.",
            "docs/a.md",
            "",
            "Round first.",
        ] {
            assert_eq!(find(PROSE, quote), None, "{quote}");
        }
    }
}
