//! Formatting and parsing of board diagrams: an optional title, an optional column header, and one line per row.

use std::fmt;

use super::{Board, ColumnStack, Rules, Viewport, get_checker_name};
use crate::game::Side;
use crate::text::{format_count, visible};

/// The error for an invalid board diagram.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line_number}: {kind}")]
pub struct DiagramError {
    /// The one-based number of the invalid line.
    pub line_number: usize,
    /// The category of the error.
    pub kind: DiagramErrorKind,
}

/// The category of a [`DiagramError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DiagramErrorKind {
    #[error("'{}' is not X, O or '.'", visible(&.0.to_string()))]
    InvalidCell(char),
    #[error("wrong size: {} where the board has {expected}", format_count(*.found, "column"))]
    WidthMismatch { found: usize, expected: u32 },
    #[error("wrong size: {} where the board has {expected}", format_count(*.found, "row"))]
    HeightMismatch { found: usize, expected: u32 },
    #[error("the checker in column {column} is floating above an empty cell")]
    FloatingChecker { column: u32 },
    #[error("the board is already won: {} has four in a line", get_checker_name(*.0))]
    AlreadyWon(Side),
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let viewport = Viewport::from_rules(self.rules());
        writeln!(f, "{}", viewport.format_header())?;
        viewport.for_each_row(self, |_, line| f.write_str(&String::from_utf8_lossy(line)))
    }
}

/// Parses numbered `lines` as a board that has no floating checker and no winning line.
pub(super) fn parse_diagram<'a>(
    rules: Rules,
    lines: impl Iterator<Item = (usize, &'a str)> + Clone,
) -> Result<Board, DiagramError> {
    let rows = find_rows(rules, lines)?;
    let mut stacks = vec![ColumnStack::default(); rules.width() as usize];
    for (row, &(line_number, text)) in (0..).zip(rows.iter().rev()) {
        for ((column, stack), symbol) in (0..).zip(&mut stacks).zip(iter_symbols(text)) {
            let Ok(Some(side)) = parse_cell(symbol) else { continue };
            if stack.height() != row {
                return Err(DiagramError { line_number, kind: DiagramErrorKind::FloatingChecker { column } });
            }
            stack.push(side);
        }
    }
    let board = Board::from_stacks(rules, stacks);
    if let Some(winning_line) = board.find_any_line() {
        let (line_number, _) = rows[rows.len() - 1 - winning_line.start.row as usize];
        return Err(DiagramError { line_number, kind: DiagramErrorKind::AlreadyWon(winning_line.side) });
    }
    Ok(board)
}

/// Returns the `lines` that are board rows, top row first, after validating their symbols, width and count.
fn find_rows<'a>(
    rules: Rules,
    lines: impl Iterator<Item = (usize, &'a str)> + Clone,
) -> Result<Vec<(usize, &'a str)>, DiagramError> {
    let height = rules.height() as usize;
    let lines = lines.filter(|(_, text)| !text.trim().is_empty());
    let surplus_line_count = lines.clone().count().saturating_sub(height);
    let mut rows = Vec::new();
    let mut row_count = 0;
    let mut last_line_number = 1;
    let mut is_in_preamble = true;
    for (index, (line_number, text)) in lines.enumerate() {
        last_line_number = line_number;
        let to_error = |kind| DiagramError { line_number, kind };
        if is_in_preamble && is_header(text) {
            validate_width(text, rules.width()).map_err(to_error)?;
            is_in_preamble = false;
        } else if !(is_in_preamble && is_title(text, rules.width(), index < surplus_line_count)) {
            is_in_preamble = false;
            iter_symbols(text).try_for_each(|symbol| parse_cell(symbol).map(drop)).map_err(to_error)?;
            validate_width(text, rules.width()).map_err(to_error)?;
            row_count += 1;
            if row_count <= height {
                rows.push((line_number, text));
            }
        }
    }
    if row_count != height {
        let kind = DiagramErrorKind::HeightMismatch { found: row_count, expected: rules.height() };
        return Err(DiagramError { line_number: last_line_number, kind });
    }
    Ok(rows)
}

fn validate_width(text: &str, expected: u32) -> Result<(), DiagramErrorKind> {
    let found = iter_symbols(text).count();
    if found == expected as usize { Ok(()) } else { Err(DiagramErrorKind::WidthMismatch { found, expected }) }
}

fn iter_symbols(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !character.is_whitespace())
}

fn parse_cell(symbol: char) -> Result<Option<Side>, DiagramErrorKind> {
    match symbol {
        '.' => Ok(None),
        'X' | 'x' => Ok(Some(Side::First)),
        'O' | 'o' => Ok(Some(Side::Second)),
        _ => Err(DiagramErrorKind::InvalidCell(symbol)),
    }
}

fn is_header(text: &str) -> bool {
    iter_symbols(text).zip(('0'..='9').cycle()).all(|(symbol, digit)| symbol == digit)
}

/// Returns whether `text` is a title, as opposed to a top row with a typo.
///
/// It is a row if no surplus line remains, it has `width` symbols, and at least half of them are valid.
fn is_title(text: &str, width: u32, is_surplus: bool) -> bool {
    let symbol_count = iter_symbols(text).count();
    let invalid_count = iter_symbols(text).filter(|&symbol| parse_cell(symbol).is_err()).count();
    invalid_count > 0 && (is_surplus || symbol_count != width as usize || 2 * invalid_count > symbol_count)
}
