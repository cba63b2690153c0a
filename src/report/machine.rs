//! A review for programs.

use serde_json::{Value, json};

use crate::review::Review;

pub fn json(review: &Review) -> Value {
    let verdict = if review.blocks() { "block" } else { "allow" };
    json!({"verdict": verdict, "files": review.files, "findings": review.findings, "unchecked": review.unchecked})
}
