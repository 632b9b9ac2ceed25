//! Parsing of bare move lists from the command line or the clipboard.

use crate::board::{self, DigitError, Move, MoveError, Rules};
use crate::game::Game;
use crate::games::{AnyGame, AnyMove, GameKind};
use crate::session::{Session, SessionError};
use crate::text::format_move_error;

/// An invalid move list. The message identifies the move and the reason.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveListError {
    /// A move is malformed or illegal.
    #[error("{}", format_move_error(*number, text, error))]
    Illegal {
        /// The 1-based number of the move in the list.
        number: usize,
        /// The input text of the move.
        text: String,
        /// The reason that the move was rejected.
        error: SessionError,
    },
    /// A digit is not a legal move.
    #[error(transparent)]
    Digit(#[from] DigitError),
    /// Digits were given for a game other than classic.
    #[error("columns counted from 1 are only for 'classic'")]
    NotClassic,
}

/// Plays `moves`, separated by whitespace or commas, in `session`. Move numbers such as `1.` are skipped.
///
/// # Errors
/// Returns [`MoveListError::Illegal`] for the first invalid move. The moves before it remain played.
pub fn play_moves(session: &mut Session, moves: &str) -> Result<(), MoveListError> {
    for_each_move(moves, |word| session.play_text(word))
}

/// Returns `game` after `moves`, in the syntax of [`play_moves`]. Moves may continue past a draw by rule.
///
/// # Errors
/// Returns [`MoveListError::Illegal`] for the first invalid move.
pub fn apply_moves(mut game: AnyGame, moves: &str) -> Result<AnyGame, MoveListError> {
    for_each_move(moves, |word| game.play_text(word))?;
    Ok(game)
}

fn for_each_move<E: Into<SessionError>>(
    moves: &str,
    mut play: impl FnMut(&str) -> Result<AnyMove, E>,
) -> Result<(), MoveListError> {
    let words = moves.split(|c: char| c.is_whitespace() || c == ',').map(strip_move_number);
    for (number, word) in (1..).zip(words.filter(|word| !word.is_empty())) {
        play(word).map_err(|error| MoveListError::Illegal { number, text: word.to_owned(), error: error.into() })?;
    }
    Ok(())
}

fn strip_move_number(word: &str) -> &str {
    let suffix = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if suffix.len() < word.len() && suffix.starts_with('.') { suffix.trim_start_matches('.') } else { word }
}

/// Plays the 1-based column digits in `text`, such as `44532` or a URL with `?pos=44532`, in `session`.
///
/// # Errors
/// Returns [`MoveListError`] if the game is not classic or a digit is not a legal move.
pub fn play_digits(session: &mut Session, text: &str) -> Result<(), MoveListError> {
    if session.game().kind() != GameKind::Four(Rules::Classic) {
        return Err(MoveListError::NotClassic);
    }
    let url_digits = text.split(['?', '&', '#']).skip(1).find_map(|parameter| parameter.strip_prefix("pos="));
    let digits = url_digits.unwrap_or(text).chars().filter(|c| !c.is_whitespace());
    let play_drop = |column| match session.play(Move::Drop(column).into()) {
        Ok(()) => Ok(()),
        Err(SessionError::GameOver) => Err(MoveError::GameOver),
        Err(SessionError::IllegalMove(_)) => Err(MoveError::ColumnFull(column)),
    };
    Ok(board::play_digits(digits, play_drop)?)
}
