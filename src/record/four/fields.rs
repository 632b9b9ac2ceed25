//! Splits a saved game into fields, tags and comments.

use super::{TAG_KEYS, TITLE};
use crate::record::{RecordError, RecordErrorKind};
use crate::session::Tags;
use crate::text::format_excerpt;

/// The field names in output order.
const FIELD_NAMES: [&str; 7] = ["format", "game", "computer", "turn", "board", "moves", "ending"];

const MAX_VALUE_WORD_COUNT: usize = 5;

/// Returns whether `text` appears to be in this format, even if it is malformed.
pub fn is_saved_game(text: &str) -> bool {
    // Field names can also occur in PDN comments and prose, but only PDN has bracketed tags.
    let has_tags = || text.lines().map(str::trim).any(|line| line.starts_with('[') && line.ends_with("\"]"));
    let is_signature_field =
        |line| split_field(line).is_some_and(|(index, _)| matches!(FIELD_NAMES[index], "format" | "moves"));
    !has_tags() && text.lines().any(|line| is_title(line) || is_signature_field(line))
}

/// A field's 1-based line number, and the text from its colon to the next field.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub line: usize,
    pub body: &'a str,
}

impl<'a> Field<'a> {
    /// Returns the numbered lines of the body, with comments and tags removed.
    pub fn iter_lines(self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        (self.line..).zip(self.body.lines().map(|line| split_comment(line).0))
    }

    /// Parses the lowercased words of the field's first line with `parse_words`. `expected` describes a valid value.
    pub fn parse<T>(self, expected: &str, parse_words: impl Fn(&[&str]) -> Option<T>) -> Result<T, RecordError> {
        if let Some((line, word)) = self.iter_words().find(|&(line, _)| line > self.line) {
            return Err(RecordError { line, kind: RecordErrorKind::TextOutsideField(format_excerpt(word)) });
        }
        let value = format_excerpt(self.iter_lines().next().map_or("", |(_, text)| text.trim()));
        let lowercase_words: Vec<_> =
            self.iter_words().take(MAX_VALUE_WORD_COUNT + 1).map(|(_, word)| word.to_ascii_lowercase()).collect();
        let words: Vec<_> = lowercase_words.iter().map(String::as_str).collect();
        parse_words(&words).ok_or_else(|| RecordError {
            line: self.line,
            kind: RecordErrorKind::InvalidValue { value, expected: expected.to_owned() },
        })
    }

    fn iter_words(self) -> impl Iterator<Item = (usize, &'a str)> {
        self.iter_lines().flat_map(|(line, text)| text.split_whitespace().map(move |word| (line, word)))
    }
}

/// Returns the fields of `text` in the order of [`FIELD_NAMES`]. Text before the first field is the title.
pub(super) fn find_fields(text: &str) -> Result<[Option<Field<'_>>; FIELD_NAMES.len()], RecordError> {
    let mut fields = [None::<Field>; FIELD_NAMES.len()];
    let mut current_index = None::<usize>;
    let mut rest = text;
    for (line, line_text) in (1..).zip(text.split_inclusive('\n')) {
        if let Some((index, value)) = split_field(line_text) {
            if fields[index].is_some() {
                return Err(RecordError { line, kind: RecordErrorKind::DuplicateField(FIELD_NAMES[index]) });
            }
            if let Some(field) = current_index.replace(index).and_then(|previous_index| fields[previous_index].as_mut())
            {
                field.body = &field.body[..field.body.len() - rest.len()];
            }
            fields[index] = Some(Field { line, body: &rest[line_text.len() - value.len()..] });
        }
        rest = &rest[line_text.len()..];
    }
    Ok(fields)
}

/// Returns the title lines of `text` and the comments of every field except `moves`.
pub(super) fn find_game_comments(text: &str) -> impl Iterator<Item = &str> {
    let mut field = None;
    let mut lines = text.lines().peekable();
    lines.next_if(|line| is_title(line));
    lines.filter_map(move |line| {
        field = split_field(line).map(|(index, _)| FIELD_NAMES[index]).or(field);
        match field {
            Some("moves") => None,
            Some(_) => split_comment(line).1,
            None if split_tag(line).is_some() || line.trim().is_empty() => None,
            None => Some(line.trim_start().strip_prefix('#').unwrap_or(line)),
        }
    })
}

/// Returns the name and value if `line` is a tag. Tags may occur anywhere, and `#` in a tag does not start a comment.
pub(super) fn split_tag(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    if let Some((_, name)) = TAG_KEYS.iter().find(|(tag_key, _)| fold_name(key).eq(fold_name(tag_key))) {
        return Some((name, value));
    }
    let (keyword, name) = key.trim().split_once(char::is_whitespace)?;
    let name = name.trim_start();
    (keyword.eq_ignore_ascii_case("tag") && Tags::is_valid_name(name)).then_some((name, value))
}

fn is_title(line: &str) -> bool {
    fold_name(line).eq(fold_name(TITLE))
}

/// Returns the characters of `name` in lower case and without whitespace, for comparison.
fn fold_name(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_lowercase())
}

/// Splits `line` into its content and its comment. A tag line has neither.
pub(super) fn split_comment(line: &str) -> (&str, Option<&str>) {
    match line.split_once('#') {
        _ if split_tag(line).is_some() => ("", None),
        Some((content, comment)) => (content, Some(comment)),
        None => (line, None),
    }
}

/// Returns the index in [`FIELD_NAMES`] and the text after the colon, if `line` starts a field.
fn split_field(line: &str) -> Option<(usize, &str)> {
    let (name, value) = line.split_once(':')?;
    Some((FIELD_NAMES.iter().position(|field| name.trim().eq_ignore_ascii_case(field))?, value))
}
