//! Decides from the words of a comment whether it says that code was left out.

use crate::base::text::{listed, mentions, words};

/// Words for a part of a file.
const PARTS: &str = "code implementation implementations logic method methods function functions class classes \
    file content contents import imports test tests case cases field fields property properties props member \
    members route routes handler handlers component components body setup config configuration setting \
    settings style styles rule rules definition definitions declaration declarations module script jsx markup \
    html template section sections step steps job jobs service services entry entries option options \
    validation helper helpers endpoint endpoints type types struct impl variants arms dependencies lines \
    block blocks everything initialization exports hooks constants interface";
/// Words that refer to the earlier content.
const OLD: &str = "rest remainder remaining existing previous original other unchanged same prior";
/// Words which say that the earlier content is kept or left out.
const KEPT: &str =
    "unchanged unmodified untouched omitted truncated elided same intact brevity preserved";
/// Filler words, which carry no meaning of their own.
const FILLER: &str = "the of a all and or is are as it its this that these your my our for in to above below here \
    goes go remain remains stay stays keep kept left else continue continues follows follow exactly was no \
    change changes needed from on with etc insert put more not shown still version before";

/// Words that give a reason or a condition. Placeholders do not use them.
const REASONING: &str = "must should because so when if since unless but we";
const MOST_WORDS: usize = 14;

#[derive(PartialEq)]
pub enum CommentKind {
    /// The comment says that code was left out.
    Placeholder,
    /// The comment could also describe the code below it. It counts only if no code replaced the
    /// removed code.
    Ambiguous,
}

struct Phrase<'t> {
    /// The comment without its marks, in lower case.
    text: &'t str,
    /// `text` up to a bracket or a colon, which may start a list of the omitted things.
    lead: &'t str,
    words: Vec<&'t str>,
    /// How many of the words are in none of the lists above.
    other_words: usize,
}

pub fn comment_kind(comment: &str) -> Option<CommentKind> {
    let is_mark = |letter: char| letter.is_whitespace() || "/#*<!->{}".contains(letter);
    let text = comment.trim_matches(is_mark).to_lowercase();
    let phrase = Phrase::of(&text);
    if phrase.words.is_empty() {
        phrase.has_dots().then_some(CommentKind::Ambiguous)
    } else if phrase.explains() {
        None
    } else if phrase.is_placeholder() {
        Some(CommentKind::Placeholder)
    } else {
        phrase.is_ambiguous().then_some(CommentKind::Ambiguous)
    }
}

impl<'t> Phrase<'t> {
    fn of(text: &'t str) -> Self {
        let whole = text.trim_start_matches(|letter: char| !letter.is_alphanumeric());
        let before_list = whole.split(['(', ':']).next();
        let lead = before_list
            .filter(|lead| words(lead).count() > 1)
            .unwrap_or(whole);
        let is_other = |word: &&str| {
            [PARTS, OLD, KEPT, FILLER]
                .iter()
                .all(|list| !listed(list, word))
        };
        Self {
            text,
            lead,
            words: words(lead).collect(),
            other_words: words(lead).filter(is_other).count(),
        }
    }

    fn has(&self, list: &str) -> bool {
        self.words.iter().any(|word| listed(list, word))
    }

    fn has_dots(&self) -> bool {
        let bare = self.text.trim_matches(['(', ')', '[', ']']);
        ["...", "…"]
            .iter()
            .any(|dots| bare.starts_with(dots) || bare.ends_with(dots))
    }

    fn says_kept(&self) -> bool {
        // With an object, as in "before the stop", the word does not mean the earlier version.
        let means_earlier = self.words.last() == Some(&"before") || self.lead.contains("as before");
        self.has(KEPT) || means_earlier || mentions(self.lead, &["as is", "as-is", "no change"])
    }

    fn points_back(&self) -> bool {
        self.words.iter().take(3).any(|word| listed(OLD, word))
    }

    /// Whether the comment gives an explanation, as in "Validation omitted: the caller does it".
    fn explains(&self) -> bool {
        let (_, rest) = self.text.split_once(": ").unwrap_or_default();
        let goes_on = words(rest).count() > 3 && !rest.contains(',') && !self.has_dots();
        goes_on || self.words.len() > MOST_WORDS || self.has(REASONING)
    }

    fn is_placeholder(&self) -> bool {
        let (is_kept, points_back) = (self.says_kept(), self.points_back());
        if self.lead.contains("for brevity")
            && (self.has_dots()
                || self.other_words <= 1
                || self.has("omitted truncated elided removed"))
        {
            return true;
        }
        if self.has_dots() {
            // "... existing auth methods ...", or with no word for code, "... same as before".
            let most_others = if self.has(PARTS) { 3 } else { 0 };
            return (points_back || is_kept) && self.other_words <= most_others;
        }
        // "existing code here", "imports unchanged", or "rest stays the same".
        let says_it = points_back && (is_kept || self.has("here")) || self.has("unchanged omitted");
        self.has(PARTS) && says_it && self.other_words == 0
            || self.lead.starts_with("rest") && is_kept && self.other_words <= 2
    }

    fn is_ambiguous(&self) -> bool {
        let (is_kept, points_back) = (self.says_kept(), self.points_back());
        if self.has_dots() {
            // A few words between two ellipses are a placeholder in any language.
            let is_framed = self.text.starts_with(['.', '…']) && self.text.ends_with(['.', '…']);
            return points_back && self.other_words <= 3 || is_framed && self.words.len() <= 6;
        }
        // "existing validation logic", or "same as before".
        let hints = is_kept
            || self.has("here keep continues existing rest")
            || self.lead.contains("remainder of");
        self.has(PARTS) && points_back && hints && self.other_words <= 2
            || is_kept && self.other_words == 0
    }
}
