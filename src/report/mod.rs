//! A review in words and formats: for a terminal, for the agent, for the user, and for programs.

pub mod history;
pub mod machine;
pub mod manual;
pub mod messages;
pub mod standards;
pub mod summary;
pub mod text;
pub mod verdicts;

/// One report in both of its formats.
pub struct Rendered {
    pub text: String,
    pub json: serde_json::Value,
}
