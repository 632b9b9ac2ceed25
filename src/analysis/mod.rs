//! Interpretation of engine results: game reviews, move verdicts and their text.

pub mod review;
mod text;
mod verdict;

pub use text::{format_brief_value, format_value};
pub use verdict::{ReviewedMove, Verdict};
