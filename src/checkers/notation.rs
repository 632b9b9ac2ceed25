//! Move parsing, and resolution of a parsed move to a legal move.

use std::str::FromStr;

use smallvec::SmallVec;

use super::{Move, Position, Square};
use crate::game::Side;

/// The characters accepted between the squares of a move.
pub const MOVE_SEPARATORS: [char; 6] = ['-', 'x', 'X', ':', '×', '–'];

/// Returns the display name of `side`: `Black` or `Red`.
pub const fn get_side_name(side: Side) -> &'static str {
    match side {
        Side::First => "Black",
        Side::Second => "Red",
    }
}

/// Formats `moves` as a list of alternatives, such as `9x18, 10x17 or 10x19`.
pub fn format_alternatives(moves: &[Move]) -> String {
    let move_texts: Vec<_> = moves.iter().map(Move::to_string).collect();
    match move_texts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => move_texts.concat(),
    }
}

/// The error for a malformed or illegal move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    /// The text is not a sequence of two or more squares.
    #[error("a move names its squares, as in 11-15, 9x18x25 or F6-E5")]
    InvalidSyntax,
    /// A number or label does not identify a dark square.
    #[error("play is on the dark squares, which are numbered 1 to 32")]
    InvalidSquare,
    /// The origin square has no piece of the side to move.
    #[error("{} has no piece on {square}", get_side_name(*side))]
    NoPiece {
        /// The side to move.
        side: Side,
        /// The origin square.
        square: Square,
    },
    /// Capturing is mandatory. The payload lists the legal captures.
    #[error("a capture is due: {}", format_alternatives(.0))]
    CaptureRequired(Vec<Move>),
    /// The route ends before the capture is complete. The payload lists the completions.
    #[error("the capture must be finished: {}", format_alternatives(.0))]
    IncompleteCapture(Vec<Move>),
    /// The route matches several captures, which the payload lists.
    #[error("more than one route fits: {}", format_alternatives(.0))]
    Ambiguous(Vec<Move>),
    /// The piece on the given square has no legal move.
    #[error("the piece on {0} cannot move")]
    Blocked(Square),
    /// The piece cannot reach the destination. The payload lists its legal moves.
    #[error("that piece can only play {}", format_alternatives(.0))]
    UnreachableSquare(Vec<Move>),
    /// The side to move has lost.
    #[error("the game is over")]
    GameOver,
}

impl Square {
    /// Parses `text` as a number from 1 to 32, or as the label of a dark square, ignoring letter case.
    pub fn parse(text: &str) -> Option<Square> {
        match *text.as_bytes() {
            [letter @ (b'a'..=b'h' | b'A'..=b'H'), digit @ b'1'..=b'8'] => {
                Square::from_coordinates(b'8' - digit, letter.to_ascii_uppercase() - b'A')
            }
            [b'0'..=b'9', ..] => Square::new(text.parse().ok()?),
            _ => None,
        }
    }
}

/// The convention that a file uses for squares and sides. The default is the one that this crate writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Notation {
    /// The side that moves first starts on rows 1 to 3, so that `c3-d4` is `11-15`.
    pub has_rotated_labels: bool,
    /// The side that moves first starts on squares 21 to 32, so that `22-18` is `11-15`.
    pub has_rotated_numbers: bool,
    /// The side that moves first is called White.
    pub has_swapped_colors: bool,
}

impl Notation {
    pub(super) fn parse_square(self, text: &str) -> Option<Square> {
        let square = Square::parse(text)?;
        let is_number = text.starts_with(|c: char| c.is_ascii_digit());
        let is_rotated = if is_number { self.has_rotated_numbers } else { self.has_rotated_labels };
        if is_rotated { Square::new(33 - square.number()) } else { Some(square) }
    }
}

/// A parsed sequence of two or more squares, not yet validated against a position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParsedMove(SmallVec<Square, 16>);

impl FromStr for ParsedMove {
    type Err = MoveError;

    fn from_str(text: &str) -> Result<ParsedMove, MoveError> {
        ParsedMove::parse(text, Notation::default())
    }
}

impl From<Move> for ParsedMove {
    fn from(mv: Move) -> ParsedMove {
        ParsedMove(mv.iter_route().collect())
    }
}

impl ParsedMove {
    /// Parses `text` in `notation`. Separators are interchangeable, since records mix them, and optional between
    /// labels.
    ///
    /// # Errors
    /// Returns [`MoveError::InvalidSyntax`] or [`MoveError::InvalidSquare`].
    pub fn parse(text: &str, notation: Notation) -> Result<ParsedMove, MoveError> {
        let is_separator = |c: char| MOVE_SEPARATORS.contains(&c) || c.is_whitespace();
        let mut squares = SmallVec::new();
        let mut token_count = 0;
        let mut rest = text.trim();
        loop {
            let digits = rest.strip_prefix(|c: char| c.is_ascii_alphabetic() && !is_separator(c)).unwrap_or(rest);
            let suffix = digits.trim_start_matches(|c: char| c.is_ascii_digit());
            if suffix.len() == digits.len() {
                return Err(MoveError::InvalidSyntax);
            }
            token_count += 1;
            if let Some(square) = notation.parse_square(&rest[..rest.len() - suffix.len()]) {
                squares.push(square);
            }
            if suffix.is_empty() {
                break;
            }
            rest = suffix.trim_start_matches(is_separator);
        }
        match token_count {
            1 => Err(MoveError::InvalidSyntax),
            _ if squares.len() < token_count => Err(MoveError::InvalidSquare),
            _ => Ok(ParsedMove(squares)),
        }
    }

    /// Returns whether each pair of consecutive squares is two rows apart.
    pub fn is_jump_sequence(&self) -> bool {
        self.0.array_windows().all(|[from, to]| from.row().abs_diff(to.row()) == 2)
    }

    /// Appends `hop` if it is a jump sequence that starts on this move's last square. Returns whether it was appended.
    ///
    /// Such a `hop` cannot be the opponent's move, because its origin holds the piece that just moved.
    pub fn try_append_jump(&mut self, hop: &ParsedMove) -> bool {
        let is_continuation = self.0.last() == hop.0.first() && hop.is_jump_sequence();
        if is_continuation {
            self.0.extend(&hop.0[1..]);
        }
        is_continuation
    }

    /// Returns whether `mv` has the same origin and its route contains the remaining squares in order.
    fn is_subsequence_of(&self, mv: Move) -> bool {
        let mut route = mv.iter_route();
        self.0[0] == mv.from() && self.0.iter().all(|&square| route.any(|route_square| route_square == square))
    }
}

impl Position {
    /// Returns the unique legal move that matches `parsed`, which may omit intermediate squares of a capture.
    ///
    /// # Errors
    /// Returns [`MoveError::Ambiguous`] if several moves match, or the reason why none matches.
    pub fn resolve_move(&self, parsed: &ParsedMove) -> Result<Move, MoveError> {
        let squares = &parsed.0;
        let endpoints = (squares[0], squares[squares.len() - 1]);
        let mut candidates = SmallVec::<Move, 2>::new();
        self.for_each_move(|mv| {
            if (mv.from(), mv.to()) == endpoints && (squares.len() == 2 || parsed.is_subsequence_of(mv)) {
                candidates.push(mv);
            }
        });
        match candidates[..] {
            [] => Err(self.diagnose_illegal_move(parsed)),
            [mv] => Ok(mv),
            _ if let Some(&mv) = candidates.iter().find(|mv| mv.iter_route().eq(squares.iter().copied())) => Ok(mv),
            _ => {
                candidates.sort_by(|left, right| left.iter_route().cmp(right.iter_route()));
                Err(MoveError::Ambiguous(candidates.to_vec()))
            }
        }
    }

    /// Returns the error for a `parsed` move that matches no legal move.
    pub(super) fn diagnose_illegal_move(&self, parsed: &ParsedMove) -> MoveError {
        let legal_moves = self.generate_legal_moves();
        let from = parsed.0[0];
        let completions: Vec<_> = legal_moves.iter().copied().filter(|&mv| parsed.is_subsequence_of(mv)).collect();
        let piece_moves: Vec<_> = legal_moves.iter().copied().filter(|mv| mv.from() == from).collect();
        match legal_moves.first() {
            None => MoveError::GameOver,
            _ if !self.pieces(self.turn()).contains(from) => MoveError::NoPiece { side: self.turn(), square: from },
            _ if !completions.is_empty() => MoveError::IncompleteCapture(completions),
            Some(mv) if mv.is_capture() => MoveError::CaptureRequired(legal_moves),
            _ if piece_moves.is_empty() => MoveError::Blocked(from),
            _ => MoveError::UnreachableSquare(piece_moves),
        }
    }
}
