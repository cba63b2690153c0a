//! Warnings of what the user asked for, or what the agent has just told them. Those are no news.

use crate::base::ascii::re;
use crate::base::finding::{Finding, Level};
use crate::base::path;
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

/// Whether one paragraph of `text` has a verb for what the rule found, and names the thing or its file.
fn announces(text: &str, finding: &Finding) -> bool {
    let traits = rules::find(&finding.rule).map_or(&[][..], |rule| rule.traits);
    let Some((verbs, noun)) = traits.iter().find_map(|own| match own {
        Trait::AnnouncedBy { verbs, noun } => Some((verbs, noun)),
        _ => None,
    }) else {
        return false;
    };
    let quoted = re!(r"`([^`]+)`").first(&finding.message);
    let names = [quoted, Some(path::stem(&finding.path)), Some(noun)];
    let names = Vec::from_iter(names.into_iter().flatten().map(str::to_lowercase));
    text.to_lowercase().split("\n\n").any(|paragraph| {
        let names_it = |name: &String| !name.is_empty() && paragraph.contains(name);
        names.iter().any(names_it) && verbs.split(' ').any(|verb| affirms(paragraph, verb))
    })
}

/// Whether a word starts with `stem`, and no negation comes before it in its clause.
fn affirms(paragraph: &str, stem: &str) -> bool {
    let negation = re!(r"(?:\b(?:not|never|without|no|avoid)\b|n(?:'|’)t\b)[^.,;:\n]*$");
    paragraph.match_indices(stem).any(|(start, _)| {
        let before = &paragraph[..start];
        !before.ends_with(char::is_alphanumeric) && !negation.is_match(before)
    })
}
