//! Compares the output of one case with its expected output, or updates the case.

use std::fmt::Write;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use similar::TextDiff;

use super::case::{self, GoldenCase, SyntaxError};
use super::run::{MAX_OUTPUT_BYTES, RunError, run_case};
use crate::atomic_file;
use crate::text::{self, MIB, visible};

/// Sufficient for the maximum output plus the largest saved game.
pub const MAX_CASE_BYTES: u64 = 2 * MAX_OUTPUT_BYTES;

/// The time after which the diff algorithm returns a non-minimal result.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// The approximate size at which a diff is truncated, since all diffs are retained in memory for the report.
const MAX_DIFF_BYTES: usize = MIB as usize;

#[derive(Debug)]
pub enum CaseStatus {
    Passed,
    Updated,
    /// The output differs from the expected output. Contains a unified diff.
    Mismatch(String),
    Error(CaseError),
}

/// An error in finding, reading, running or updating a case.
#[derive(Debug, thiserror::Error)]
pub enum CaseError {
    #[error("{}", describe_search_error(.0))]
    Search(Arc<walkdir::Error>),
    #[error(transparent)]
    Read(io::Error),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("it cannot be updated until it is saved as UTF-8")]
    NotUtf8,
    #[error("it cannot be updated: {0}")]
    Update(io::Error),
}

/// Formats `error` without its path, which the report already prints.
fn describe_search_error(error: &walkdir::Error) -> String {
    error.io_error().map_or_else(|| error.to_string(), io::Error::to_string)
}

impl CaseStatus {
    pub fn is_failure(&self) -> bool {
        matches!(self, CaseStatus::Mismatch(_) | CaseStatus::Error(_))
    }
}

pub struct CaseRunner<'a> {
    pub program: &'a Path,
    pub timeout: Duration,
    /// Whether a mismatch rewrites the case instead of failing it.
    pub should_update: bool,
}

impl CaseRunner<'_> {
    pub fn check_case(&self, path: &Path) -> CaseStatus {
        self.try_check_case(path).unwrap_or_else(CaseStatus::Error)
    }

    fn try_check_case(&self, path: &Path) -> Result<CaseStatus, CaseError> {
        let bytes = text::read_bytes(path, MAX_CASE_BYTES).map_err(CaseError::Read)?;
        let text = text::decode(&bytes).text;
        let (input, expected) = case::split_case(&text);
        let actual = run_case(self.program, &GoldenCase::parse(input)?, self.timeout)?.format_sections();
        let expected_lines = case::normalize_output(expected);
        let actual_lines = case::normalize_output(&actual);
        if expected_lines == actual_lines {
            return Ok(CaseStatus::Passed);
        }
        if let Some(error) = case::find_misplaced_section(input, expected) {
            return Err(error.into());
        }
        if !self.should_update {
            return Ok(CaseStatus::Mismatch(format_diff(path, input, &expected_lines, &actual_lines)));
        }
        let is_unchanged = |file: &File| Ok(text::read_to_end_limited(file, MAX_CASE_BYTES)? == bytes);
        atomic_file::replace_file(path, is_unchanged, replace_expected_output(&bytes, &actual)?.as_bytes())
            .map_err(CaseError::Update)?;
        Ok(CaseStatus::Updated)
    }
}

/// Returns the input sections of `bytes` unchanged, followed by `expected` with the same line endings.
fn replace_expected_output(bytes: &[u8], expected: &str) -> Result<String, CaseError> {
    let text = str::from_utf8(bytes).map_err(|_| CaseError::NotUtf8)?;
    let (input, _) = case::split_case(text);
    let line_ending = ["\r\n", "\n", "\r"].into_iter().find(|end| input.contains(end)).unwrap_or("\n");
    let separator = if input.ends_with(['\r', '\n']) { "" } else { line_ending };
    Ok([input, separator, &expected.replace('\n', line_ending)].concat())
}

/// Returns a unified diff. Both sides start with `input`, so that the line numbers match the file at `path`.
fn format_diff(path: &Path, input: &str, expected: &[&str], actual: &[&str]) -> String {
    let [expected, actual] =
        [expected, actual].map(|part| input.lines().chain(part.iter().copied()).collect::<Vec<_>>());
    let name = visible(&path.to_string_lossy()).into_owned();
    let mut text = format!("--- {name} (expected)\n+++ {name} (actual)\n");
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(&expected, &actual);
    for hunk in diff.unified_diff().iter_hunks() {
        _ = writeln!(text, "{}", hunk.header());
        for change in hunk.iter_changes() {
            if text.len() > MAX_DIFF_BYTES {
                return text + "The rest of the differences is left out.\n";
            }
            _ = writeln!(text, "{}{}", change.tag(), visible(change.value()));
        }
    }
    text
}
