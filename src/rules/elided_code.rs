use super::{Check, Example, Hit, Rule, Scope};
use crate::base::show::count;
use crate::base::text::{listed, mentions, words};
use crate::change::{FileChange, lines};
use crate::lang::role::Role;
use crate::lang::{Region, Source};

pub static RULE: Rule = Rule {
    id: "elided-code",
    summary: "A comment such as \"rest unchanged\" was written in place of code, which is now lost.",
    blocks: "Such a comment stands where code was removed.",
    warns: "Such a comment was added and nothing was removed.",
    silent: "Ordinary prose, documentation comments, and sketches in documents.",
    example: Example {
        path: "cart.py",
        diff: " class Cart:\n     items = []\n-    def count(self):\n-        return len(self.items)\n+    # ... rest of the class unchanged ...",
    },
    scope: Scope::Lines,
    skips: &[Role::Document, Role::Fixture],
    traits: &[],
    check: Check::Text(check),
};

/// The cheap test: each placeholder holds one of these.
const HINTS: &[&str] = &[
    "...",
    "…",
    "unchanged",
    "same",
    "existing",
    "rest of",
    "remain",
    "omitted",
    "previous",
    "original",
    "brevity",
    "as before",
    "as is",
    "as-is",
    "no change",
    "untouched",
    "unmodified",
    "truncated",
    "other ",
];
/// Words for a piece of a file.
const PARTS: &str = "code implementation implementations logic method methods function functions class classes \
    file content contents import imports test tests case cases field fields property properties props member \
    members route routes handler handlers component components body setup config configuration setting \
    settings style styles rule rules definition definitions declaration declarations module script jsx markup \
    html template section sections step steps job jobs service services entry entries option options \
    validation helper helpers endpoint endpoints type types struct impl variants arms dependencies lines \
    block blocks everything initialization exports hooks constants interface";
/// Words that point at what was there.
const OLD: &str = "rest remainder remaining existing previous original other unchanged same prior";
/// Words that say it is still there, or is left out.
const KEPT: &str =
    "unchanged unmodified untouched omitted truncated elided same before intact brevity preserved";
/// Words that join the others without adding a thought.
const GLUE: &str = "the of a all and or is are as it its this that these your my our for in to above below here \
    goes go remain remains stay stays keep kept left else continue continues follows follow exactly was no \
    change changes needed from on with etc insert put more not shown still version";

/// A longer comment explains something.
const LONGEST_PLACEHOLDER: usize = 200;

#[derive(PartialEq)]
enum Wording {
    /// Says that code is left out.
    Placeholder,
    /// Could as well describe the code below it, so it counts only when nothing took the code's place.
    Ambiguous,
}

fn wording(comment: &str) -> Option<Wording> {
    let text = comment
        .trim_matches(|c: char| c.is_whitespace() || "/#*<!->{}".contains(c))
        .to_lowercase();
    let dotted = ["...", "…"].iter().any(|dots| {
        let bare = text.trim_matches(['(', ')', '[', ']']);
        bare.starts_with(dots) || bare.ends_with(dots)
    });
    // What follows in brackets or after a colon lists the things that are left out.
    let lead = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let lead = lead
        .split(['(', ':'])
        .next()
        .filter(|it| words(it).count() > 1)
        .unwrap_or(lead);
    let all: Vec<&str> = words(lead).collect();
    let has = |list| all.iter().any(|word| listed(list, word));
    let foreign = all
        .iter()
        .filter(|word| {
            ![PARTS, OLD, KEPT, GLUE]
                .iter()
                .any(|list| listed(list, word))
        })
        .count();
    let kept = has(KEPT) || mentions(lead, &["as is", "as-is", "no change"]);
    let points_back = all.iter().take(3).any(|word| listed(OLD, word));
    let elliptical =
        kept || has("here keep continues") || mentions(lead, &["rest of", "remainder of"]);
    match (dotted, has(PARTS)) {
        _ if all.is_empty() => dotted.then_some(Wording::Ambiguous),
        _ if all.len() > 14 || has("must should because so when if since unless but we") => None,
        _ if lead.contains("for brevity")
            && (dotted || foreign <= 1 || has("omitted truncated elided removed")) =>
        {
            Some(Wording::Placeholder)
        }
        (true, true) if (points_back || kept) && foreign <= 3 => Some(Wording::Placeholder),
        (true, false) if (points_back || kept) && foreign == 0 => Some(Wording::Placeholder),
        (true, false) if points_back && foreign <= 3 => Some(Wording::Ambiguous),
        (false, true) if points_back && elliptical && foreign == 0 && (kept || has("here")) => {
            Some(Wording::Placeholder)
        }
        (false, true) if has("unchanged omitted") && foreign == 0 => Some(Wording::Placeholder),
        (false, _) if lead.starts_with("rest") && kept && foreign <= 2 => {
            Some(Wording::Placeholder)
        }
        (false, true)
            if points_back && (elliptical || has("existing rest")) && foreign <= 2
                || kept && foreign == 0 =>
        {
            Some(Wording::Ambiguous)
        }
        (false, false) if kept && foreign == 0 => Some(Wording::Ambiguous),
        // In any language and any words, dots around a few of them stand for something.
        _ if text.starts_with(['.', '…']) && text.ends_with(['.', '…']) && all.len() <= 6 => {
            Some(Wording::Ambiguous)
        }
        _ => None,
    }
}

fn check(file: &FileChange, source: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (line, text) in file
        .fresh_lines()
        .filter(|(_, text)| text.len() < LONGEST_PLACEHOLDER)
    {
        let Some(start) = comment_start(text).filter(|_| mentions(&text.to_lowercase(), HINTS))
        else {
            continue;
        };
        let Some(wording) = wording(&text[start..]) else {
            continue;
        };
        if source.region(line, start) != Region::Comment || is_in_prose(source, line) {
            continue;
        }
        let (removed, written) = replaced(file, line);
        let stands_alone = !lines::is_significant(&text[..start])
            || text[..start].trim_end().ends_with(['{', '.']);
        // With no dots, it can as well be the heading of the code that took the old code's place.
        if removed > 0
            && written >= removed
            && !mentions(text, &["...", "…"])
            && source.has_code(line + 1)
            && file.is_fresh(line + 1)
        {
            continue;
        }
        let lost = match wording {
            Wording::Placeholder => removed > 0 && (stands_alone || written < removed),
            Wording::Ambiguous => removed > 1 && written == 0 && stands_alone,
        };
        if lost {
            let verb = if removed == 1 { "was" } else { "were" };
            let message = format!(
                "a placeholder comment stands where {} {verb} removed",
                count(removed, "line")
            );
            let fix = "restore the removed code; `stopgate diff` shows it";
            hits.push(Hit::block(line, message, fix).about("placeholder"));
        } else if wording == Wording::Placeholder && stands_alone {
            let fix = "write the code that it stands for, or delete the comment";
            hits.push(
                Hit::warn(line, "a placeholder comment stands in for code", fix)
                    .about("placeholder"),
            );
        }
    }
    hits
}

fn comment_start(text: &str) -> Option<usize> {
    ["//", "#", "/*", "<!--", "-- "]
        .iter()
        .filter_map(|mark| text.find(mark))
        .min()
}

/// Whether the line belongs to documentation, or to a sentence or an example over several lines.
fn is_in_prose(source: &Source, line: usize) -> bool {
    let is_comment_line = |line| {
        source.code(line).trim().is_empty() && source.comments(line).any(lines::is_significant)
    };
    let text = source.line(line).trim_start();
    let is_documentation = ["///", "//!", "/**", "*"]
        .iter()
        .any(|mark| text.starts_with(mark));
    let in_block = source.region(line, 0) == Region::Comment && source.line(line).starts_with(' ');
    let continues =
        |other| is_comment_line(other) && source.comments(other).all(|it| wording(it).is_none());
    // A sentence that began on the line above goes on here.
    let is_running_on = continues(line - 1)
        && !source.line(line - 1).trim_end().ends_with(['.', ':'])
        && !mentions(text, &["...", "…"]);
    is_documentation
        || in_block
        || is_running_on && text.ends_with('.')
        || continues(line - 1) && continues(line + 1)
}

/// How many lines of code were removed at `line`, and how many were written there.
fn replaced(file: &FileChange, line: usize) -> (usize, usize) {
    let (Some(old), Some(new), Some(index)) = (file.old_text(), file.text(), file.hunk_at(line))
    else {
        return (0, 0);
    };
    // A diff splits one removal wherever a blank line or a bracket happens to match.
    let joined = |upper: usize| {
        (file.hunks[upper].new.end..file.hunks[upper + 1].new.start)
            .all(|at| !lines::is_significant(new.line(at + 1)))
    };
    let first = (0..index)
        .rev()
        .take_while(|&upper| joined(upper))
        .last()
        .unwrap_or(index);
    let last = (index + 1..file.hunks.len())
        .take_while(|&lower| joined(lower - 1))
        .last()
        .unwrap_or(index);
    let is_code =
        |source: &Source, line| lines::is_significant(&source.uncommented(source.line_range(line)));
    let hunks = file.hunks[first..=last].iter();
    let removed = hunks
        .clone()
        .flat_map(|hunk| hunk.old.clone())
        .filter(|at| file.is_gone(at + 1) && is_code(old, at + 1));
    let written: Vec<_> = hunks
        .flat_map(|hunk| hunk.new.clone())
        .filter(|at| is_code(new, at + 1))
        .map(|at| new.line(at + 1))
        .collect();
    // A line that was edited is still there.
    let survives = |at: &usize| {
        written
            .iter()
            .take(50)
            .any(|text| resembles(old.line(at + 1), text))
    };
    let filler = |text: &&&str| listed("pass return ...", text.trim().trim_end_matches(';'));
    (
        removed.filter(|at| !survives(at)).count(),
        written.iter().filter(|text| !filler(text)).count(),
    )
}

fn resembles(one: &str, other: &str) -> bool {
    strsim::sorensen_dice(one.trim(), other.trim()) > 0.7
}
