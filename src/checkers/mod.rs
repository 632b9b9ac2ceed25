//! The rules and notation of checkers (English draughts). This module performs no I/O.
//!
//! ```
//! use super_connect_four::checkers;
//! use super_connect_four::game::Game;
//!
//! let mut game = checkers::Game::new("B:W14,21,22:B9,12".parse().unwrap());
//! assert_eq!(game.play_text("12-16").unwrap_err().to_string(), "a capture is due: 9x18x25");
//! assert_eq!(game.play_text("b6xb2").unwrap().to_string(), "9x18x25");
//! assert_eq!(game.position().to_string(), "W:W21:B12,25");
//! ```

mod fen;
mod game;
mod movegen;
mod moves;
mod notation;
mod perft;
mod position;
mod square;

pub use fen::{FenError, split_fen_counters};
pub use game::{DrawRule, Game, MAX_REVERSIBLE_PLIES};
pub use moves::{Hop, Move};
pub use notation::{MOVE_SEPARATORS, MoveError, Notation, ParsedMove, format_alternatives, get_side_name};
pub use position::{PIECES_PER_SIDE, Piece, Position};
pub use square::{Direction, Square, SquareSet};
