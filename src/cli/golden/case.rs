//! The golden case format: input sections for one run of the program, followed by expected output sections.

use std::collections::HashSet;
use std::fmt::Write;

use crate::text::{format_excerpt, visible};

const SECTION_PREFIX: &str = "--- ";

/// The output section headers, in order. All text before the first of them is input.
const OUTPUT_HEADERS: [&str; 3] = ["--- stdout", "--- stderr", "--- exit"];

/// The subcommands that write to or execute the paths in their arguments.
const COMMANDS_WITH_EFFECTS: [&str; 3] = ["serve", "backup", "test"];

/// A syntax error in a case, with its 1-based line number.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {kind}")]
pub struct SyntaxError {
    line: usize,
    kind: SyntaxErrorKind,
}

/// The kind of a [`SyntaxError`]. Each string is the invalid text.
#[derive(Debug, thiserror::Error)]
enum SyntaxErrorKind {
    #[error("'{}' is in no section; is '--- stdin' missing?", format_excerpt(.0))]
    TextOutsideSection(String),
    #[error("'{}' is no name of a file in the case's folder", format_excerpt(.0))]
    InvalidFileName(String),
    #[error("'{}' is no section; they are run, file NAME, stdin, stdout, stderr and exit", format_excerpt(.0))]
    UnknownSection(String),
    #[error("a second '{}' section", format_excerpt(.0))]
    DuplicateSection(String),
    #[error("'{}' must come before the expected output", format_excerpt(.0))]
    MisplacedSection(String),
    #[error("there is no '--- run' line above the expected output")]
    MissingRunLine,
    #[error("a {0} is never closed")]
    UnclosedQuote(char),
    #[error("'{}' is outside the case's folder", format_excerpt(.0))]
    PathOutsideDirectory(String),
}

/// The input of one run.
#[derive(Debug, Default)]
pub struct GoldenCase {
    pub arguments: Vec<String>,
    /// Pairs of file name and content. Each name is a relative path within the case's directory.
    pub files: Vec<(String, String)>,
    pub stdin: String,
}

#[derive(Debug)]
pub struct CaseOutput {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: i32,
}

/// Splits `text`, with any line endings, into its input sections and its output sections.
pub fn split_case(text: &str) -> (&str, &str) {
    let is_output_header = |&offset: &usize| {
        let line = text[offset..].split(['\r', '\n']).next().unwrap_or_default();
        text[..offset].ends_with(['\r', '\n']) && OUTPUT_HEADERS.contains(&line.trim_end())
    };
    let output_offset = text.match_indices(SECTION_PREFIX).map(|(offset, _)| offset).find(is_output_header);
    text.split_at(output_offset.unwrap_or(text.len()))
}

/// Returns whether `text` has a `run` header, which identifies it as a case even if it is malformed.
pub fn has_run_line(text: &str) -> bool {
    text.lines().any(|line| matches!(parse_section_header(line), Some(("run", _))))
}

/// Returns the keyword and the argument text, if `line` is a section header.
fn parse_section_header(line: &str) -> Option<(&str, &str)> {
    let name = line.strip_prefix(SECTION_PREFIX)?.trim();
    Some(name.split_once(char::is_whitespace).map_or((name, ""), |(keyword, rest)| (keyword, rest.trim_start())))
}

impl GoldenCase {
    /// Parses the input sections in `input`. The lines before the first section are a description and are ignored.
    pub fn parse(input: &str) -> Result<GoldenCase, SyntaxError> {
        let mut case = GoldenCase::default();
        let mut seen_sections = HashSet::new();
        let mut current_section = None;
        for (line, text) in (1..).zip(input.lines()) {
            let create_error = |kind| SyntaxError { line, kind };
            let Some((keyword, rest)) = parse_section_header(text)
                .filter(|(keyword, _)| current_section.is_some() || is_input_section(keyword))
            else {
                match (current_section, case.files.last_mut()) {
                    (Some("stdin"), _) => case.stdin.extend([text, "\n"]),
                    (Some("file"), Some((_, content))) => content.extend([text, "\n"]),
                    (Some(_), _) if !text.trim().is_empty() => {
                        return Err(create_error(SyntaxErrorKind::TextOutsideSection(text.to_owned())));
                    }
                    _ => {}
                }
                continue;
            };
            match (keyword, rest) {
                ("run", _) => case.arguments = parse_arguments(rest).map_err(create_error)?,
                ("stdin", "") => {}
                ("file", name) if !name.is_empty() && is_valid_file_name(name) => {
                    case.files.push((name.to_owned(), String::new()));
                }
                ("file", name) => return Err(create_error(SyntaxErrorKind::InvalidFileName(name.to_owned()))),
                _ => return Err(create_error(SyntaxErrorKind::UnknownSection(text.to_owned()))),
            }
            if !seen_sections.insert((keyword, if keyword == "file" { rest } else { "" })) {
                return Err(create_error(SyntaxErrorKind::DuplicateSection(text.trim_end().to_owned())));
            }
            current_section = Some(keyword);
        }
        if !seen_sections.contains(&("run", "")) {
            return Err(SyntaxError { line: 1, kind: SyntaxErrorKind::MissingRunLine });
        }
        Ok(case)
    }

    /// Formats `description` and the input sections. A content line that resembles a header is prefixed with a space.
    pub fn format_input(&self, description: &str) -> String {
        let mut text = format!("{description}\n{SECTION_PREFIX}run");
        for argument in self.arguments.iter().filter_map(|argument| quote_argument(argument)) {
            text.extend([" ", &argument]);
        }
        text.push('\n');
        let files = self.files.iter().map(|(name, content)| (format!("file {name}"), content));
        for (name, content) in files.chain([("stdin".to_owned(), &self.stdin)]) {
            text.extend([SECTION_PREFIX, &name, "\n"]);
            for line in content.lines() {
                text.extend([if line.starts_with(SECTION_PREFIX) { " " } else { "" }, line, "\n"]);
            }
        }
        text
    }
}

/// Quotes `argument` for the `run` line if necessary. Returns `None` if it needs quotes and contains both kinds.
pub fn quote_argument(argument: &str) -> Option<String> {
    if !argument.is_empty() && !argument.contains(char::is_whitespace) && !argument.starts_with(['"', '\'']) {
        return Some(argument.to_owned());
    }
    let quote = ['\'', '"'].into_iter().find(|&quote| !argument.contains(quote))?;
    Some(format!("{quote}{argument}{quote}"))
}

fn is_input_section(keyword: &str) -> bool {
    matches!(keyword, "run" | "file" | "stdin")
}

/// Splits `rest` at whitespace. An argument that starts with a quote ends at the matching quote. No shell is involved.
fn parse_arguments(mut rest: &str) -> Result<Vec<String>, SyntaxErrorKind> {
    let mut arguments = Vec::new();
    while let Some(first) = rest.chars().next() {
        let (argument, remainder) = match first {
            '"' | '\'' => rest[1..].split_once(first).ok_or(SyntaxErrorKind::UnclosedQuote(first))?,
            _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        arguments.push(argument.to_owned());
        rest = remainder.trim_start();
    }
    if arguments.first().is_some_and(|command| COMMANDS_WITH_EFFECTS.contains(&command.as_str()))
        && let Some(path) =
            arguments.iter().flat_map(|argument| argument.split('=')).find(|path| is_outside_directory(path))
    {
        return Err(SyntaxErrorKind::PathOutsideDirectory(path.to_owned()));
    }
    Ok(arguments)
}

/// Returns whether `path` is absolute or contains `..` on Unix or Windows, since cases are portable.
fn is_outside_directory(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    has_drive || path.starts_with(['/', '\\']) || path.split(['/', '\\']).any(|part| part.trim() == "..")
}

fn is_valid_file_name(name: &str) -> bool {
    !is_outside_directory(name) && visible(name) == name
}

/// Returns an error for the first input section within `expected`, where an update would delete it.
pub fn find_misplaced_section(input: &str, expected: &str) -> Option<SyntaxError> {
    let mut lines = (input.lines().count() + 1..).zip(expected.lines());
    let (line, text) =
        lines.find(|(_, text)| parse_section_header(text).is_some_and(|(keyword, _)| is_input_section(keyword)))?;
    Some(SyntaxError { line, kind: SyntaxErrorKind::MisplacedSection(text.trim_end().to_owned()) })
}

impl CaseOutput {
    /// Formats the output sections. Empty sections and exit code 0 are omitted.
    pub fn format_sections(&self) -> String {
        let exit_code = if self.exit_code == 0 { String::new() } else { self.exit_code.to_string() };
        let mut text = String::new();
        for (header, content) in OUTPUT_HEADERS.into_iter().zip([&self.stdout, &self.stderr, &exit_code]) {
            if !content.is_empty() {
                _ = writeln!(text, "{header}\n{}", content.trim_suffix('\n'));
            }
        }
        text
    }
}

/// Returns the lines of `output` without trailing whitespace, empty sections and exit code 0, for comparison.
pub fn normalize_output(output: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = Vec::new();
    for line in output.trim_end().lines().map(str::trim_end) {
        if OUTPUT_HEADERS.contains(&line) {
            while lines.pop_if(|last| last.is_empty() || OUTPUT_HEADERS.contains(last)).is_some() {}
        }
        lines.push(line);
    }
    if lines.ends_with(&["--- exit", "0"]) {
        lines.pop();
    }
    lines.pop_if(|last| OUTPUT_HEADERS.contains(last));
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const LINES_PATTERN: &str = "((--- (run|file|stdin|stdout|exit)?|[ '\"./]|\\PC){0,4}\n){0,6}";

    proptest! {
        #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn formatted_case_round_trips(
            mut arguments in prop::collection::vec("[ '\"=é5-]{0,4}", 0..5),
            file in LINES_PATTERN,
            stdin in LINES_PATTERN,
        ) {
            arguments.retain(|argument| quote_argument(argument).is_some());
            let case = GoldenCase { arguments, files: vec![("b".to_owned(), file)], stdin };
            let text = case.format_input("A case.");
            prop_assert_eq!(split_case(&text).1, "");
            let parsed = GoldenCase::parse(&text).unwrap();
            let trim_lines = |text: &str| text.lines().map(|line| line.trim_start().to_owned()).collect::<Vec<_>>();
            prop_assert_eq!(&parsed.arguments, &case.arguments);
            prop_assert_eq!(trim_lines(&parsed.stdin), trim_lines(&case.stdin));
            prop_assert_eq!(trim_lines(&parsed.files[0].1), trim_lines(&case.files[0].1));
        }

        #[test]
        fn parse_of_any_text_returns_relative_file_names_or_error_with_valid_line(text in LINES_PATTERN) {
            let text = format!("--- run 4\n{text}");
            match GoldenCase::parse(split_case(&text).0) {
                Ok(case) => prop_assert!(case.files.iter().all(|(name, _)| !name.starts_with('/'))),
                Err(error) => prop_assert!((2..=text.lines().count()).contains(&error.line)),
            }
        }
    }
}
