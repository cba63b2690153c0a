//! Marks warnings about something that the user asked for or that the agent has just told them,
//! since the user already knows of those.

use crate::base::ascii::re;
use crate::base::finding::{Finding, Level};
use crate::base::path;
use crate::base::text::{has_word, name_parts};
use crate::change::Conversation;
use crate::rules::{self, Trait};

/// Marks each such warning.
pub fn mark(findings: &mut [Finding], conversation: &Conversation) {
    for finding in findings {
        let texts = [&conversation.prompt, &conversation.last_message];
        finding.is_announced =
            finding.level == Level::Warn && texts.iter().any(|text| announces(text, finding));
    }
}

/// Whether `text` has a verb for what the rule found: in a paragraph that names the thing or its
/// file, or in a clause with the rule's noun.
fn announces(text: &str, finding: &Finding) -> bool {
    let traits = rules::find(&finding.rule).map_or(&[][..], |rule| rule.traits);
    let Some((verbs, noun)) = traits.iter().find_map(|own| match own {
        Trait::AnnouncedBy { verbs, noun } => Some((verbs, noun)),
        _ => None,
    }) else {
        return false;
    };
    let quoted = re!(r"`([^`]+)`").first(&finding.message);
    let names = [quoted, Some(path::stem(&finding.path))]
        .into_iter()
        .flatten();
    let names = Vec::from_iter(names.map(str::to_lowercase));
    for paragraph in text.split("\n\n") {
        let lower = paragraph.to_lowercase();
        let names_it = names.iter().any(|name| has_word(&lower, name));
        for clause in verbs
            .split(' ')
            .flat_map(|verb| clauses_from(paragraph, verb))
        {
            let has_noun = name_parts(clause).any(|word| word.trim_end_matches('s') == *noun);
            if names_it || has_noun && !noun.is_empty() {
                return true;
            }
        }
    }
    false
}

/// The rest of each clause from a word that starts with `stem`, unless a negation comes before
/// that.
fn clauses_from<'t>(paragraph: &'t str, stem: &str) -> Vec<&'t str> {
    let negation = re!(r"(?:\b(?:not|never|without|no|avoid)\b|n(?:'|’)t\b)[^.,;:\n]*$");
    let end = re!(r"[,;:\n]|\. |\b(?:and|then|so|but|because|in|from)\b");
    let items = re!(r"^(:\**(?:(?: *\n *(?:[-*]|\d+\.) [^\n]*)+|(?:[^\n.]|\.\S)*))");
    let mut clauses = Vec::new();
    // The clauses keep their capitals, which divide a name such as `TestTotal` into words.
    let lower = paragraph.to_ascii_lowercase();
    for (start, _) in lower.match_indices(stem) {
        let (before, rest) = lower.split_at(start);
        if !before.ends_with(char::is_alphanumeric) && !negation.is_match(before) {
            let ending = end.all(rest).next();
            // A verb that heads a list, as in "Removed:", applies to all of its items.
            let length = match ending {
                Some((offset, ":")) if !rest[..offset].contains(' ') => {
                    offset + items.first(&rest[offset..]).map_or(0, str::len)
                }
                Some((offset, _)) => offset,
                None => rest.len(),
            };
            clauses.push(&paragraph[start..start + length]);
        }
    }
    clauses
}
