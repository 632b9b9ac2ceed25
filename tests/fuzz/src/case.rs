//! Fuzzes the parser of golden cases, without running them.

#[allow(dead_code)]
#[path = "../../../src/cli/golden/case.rs"]
mod format;

use std::path::{Component, Path};

use format::{GoldenCase, find_misplaced_section, normalize_output, quote_argument, split_case};

use crate::assertions::assert_plain_line;
use crate::text::decode;

pub fn fuzz_golden_case(bytes: &[u8]) {
    let text = decode(bytes).text;
    let (input, expected) = split_case(&text);
    let lines = normalize_output(expected);
    assert_eq!(normalize_output(&lines.join("\n")), lines);
    if let Some(error) = find_misplaced_section(input, expected) {
        assert_plain_line(&error.to_string());
    }
    let mut case = match GoldenCase::parse(input) {
        Ok(case) => case,
        Err(error) => return assert_plain_line(&error.to_string()),
    };
    for (name, _) in &case.files {
        let is_inside = |component| matches!(component, Component::Normal(_) | Component::CurDir);
        assert!(Path::new(name).components().all(is_inside), "{name} is outside the case's directory");
    }
    case.arguments.retain(|argument| quote_argument(argument).is_some());
    let formatted = case.format_input("A case.");
    assert_eq!(split_case(&formatted).1, "");
    let reparsed = GoldenCase::parse(&formatted).unwrap();
    assert_eq!((reparsed.arguments, reparsed.files, reparsed.stdin), (case.arguments, case.files, case.stdin));
}
