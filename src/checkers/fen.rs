//! FEN parsing and formatting. `B:W18,K24:B1-3,12` contains the side to move, then each side's squares.

use std::fmt;
use std::str::FromStr;

use super::{Notation, PIECES_PER_SIDE, Position, Square, SquareSet, get_side_name};
use crate::game::Side;
use crate::text::format_excerpt;

/// The error for an invalid FEN.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FenError {
    /// The text does not consist of the side to move and one square list per side.
    #[error("a FEN reads like B:W21,22,K30:B1-4, with the side to move and then each side's squares")]
    InvalidSyntax,
    /// A list item is neither a square nor a range of squares.
    #[error("'{0}' is not a square from 1 to 32")]
    InvalidSquare(String),
    /// Two pieces share a square.
    #[error("square {0} is named twice")]
    DuplicateSquare(Square),
    /// A side has more than [`PIECES_PER_SIDE`] pieces.
    #[error("{} has more than {PIECES_PER_SIDE} pieces", get_side_name(*.0))]
    TooManyPieces(Side),
    /// Neither side has a piece.
    #[error("the board is empty")]
    NoPieces,
}

/// Returns the FEN letter of `side`. Red is `W`, for White.
const fn get_side_letter(side: Side) -> char {
    match side {
        Side::First => 'B',
        Side::Second => 'W',
    }
}

/// Splits `field` into the side of its first letter and the remaining text.
fn split_side(field: &str, notation: Notation) -> Result<(Side, &str), FenError> {
    let get_letter = |side: Side| get_side_letter(if notation.has_swapped_colors { !side } else { side });
    let strip_letter = |side| Some((side, field.strip_prefix(get_letter(side))?));
    Side::BOTH.into_iter().find_map(strip_letter).ok_or(FenError::InvalidSyntax)
}

/// Parses `text` as a square, such as `7`, or an ascending range, such as `1-12`.
fn parse_squares(text: &str, notation: Notation) -> Option<SquareSet> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let (first, last) = (first.trim(), last.trim());
    let is_ascending = Square::parse(first)? <= Square::parse(last)?;
    let start = notation.parse_square(first)?.number();
    let end = notation.parse_square(last)?.number();
    is_ascending.then(|| SquareSet::from_range(start.min(end), start.max(end)))
}

/// Splits `fen` into the position and the optional move counter suffix, such as `:H0:F1`.
pub fn split_fen_counters(fen: &str) -> (&str, &str) {
    let is_counter = |field: &str| {
        let digits = field.trim().strip_prefix(['H', 'F', 'h', 'f']);
        digits.is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let fen = fen.trim().trim_end_matches('.');
    let mut position = fen;
    while let Some((prefix, field)) = position.rsplit_once(':')
        && is_counter(field)
    {
        position = prefix;
    }
    fen.split_at(position.len())
}

impl FromStr for Position {
    type Err = FenError;

    fn from_str(text: &str) -> Result<Position, FenError> {
        Position::parse(text, Notation::default())
    }
}

impl Position {
    /// Parses `text` as a FEN in `notation`, either bare or as a `[FEN "..."]` tag. Letter case, whitespace around
    /// items, a trailing period and move counters are ignored.
    ///
    /// # Errors
    /// Returns [`FenError`] if `text` is malformed or the piece placement is invalid.
    pub fn parse(text: &str, notation: Notation) -> Result<Position, FenError> {
        let text = text.to_ascii_uppercase();
        let is_delimiter = |c: char| c.is_whitespace() || "[]/\"'“”".contains(c);
        let unwrapped = text.trim_matches(is_delimiter).trim_start_matches("FEN").trim_start_matches(is_delimiter);
        let fields = split_fen_counters(unwrapped).0.splitn(4, ':').map(|field| split_side(field.trim(), notation));
        let fields: Vec<_> = fields.collect::<Result<_, _>>()?;
        let (turn, lists) = match fields[..] {
            [(turn, ""), first, second] if first.0 != second.0 => (turn, [first, second]),
            _ => return Err(FenError::InvalidSyntax),
        };
        let mut pieces = [SquareSet::EMPTY; 2];
        let mut kings = SquareSet::EMPTY;
        for (side, list) in lists {
            for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
                let squares = parse_squares(item.trim_prefix('K'), notation);
                let squares = squares.ok_or_else(|| FenError::InvalidSquare(format_excerpt(item)))?;
                if let Some(square) = (squares & (pieces[0] | pieces[1])).next() {
                    return Err(FenError::DuplicateSquare(square));
                }
                pieces[side.index()] = pieces[side.index()] | squares;
                if item.starts_with('K') {
                    kings = kings | squares;
                }
            }
            if pieces[side.index()].len() > PIECES_PER_SIDE {
                return Err(FenError::TooManyPieces(side));
            }
        }
        if pieces == [SquareSet::EMPTY; 2] {
            return Err(FenError::NoPieces);
        }
        Ok(Position::from_pieces(pieces, kings, turn))
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", get_side_letter(self.turn()))?;
        for side in [Side::Second, Side::First] {
            let format_piece = |square| format!("{}{square}", if self.kings(side).contains(square) { "K" } else { "" });
            let items: Vec<_> = self.pieces(side).map(format_piece).collect();
            write!(f, ":{}{}", get_side_letter(side), items.join(","))?;
        }
        Ok(())
    }
}
