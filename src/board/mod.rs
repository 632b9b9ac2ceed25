//! The rules and notation of Super Connect Four and classic Connect Four. This module performs no I/O.
//!
//! A [`Board`] stores the checkers and applies a [`Move`]. A [`Game`] adds the side to move, the history and the
//! outcome. The side whose move produces a [`WinningLine`] wins, even if the line consists of the opponent's checkers.
//!
//! ```
//! use super_connect_four::board::{self, Rules, Size};
//! use super_connect_four::game::{Game, Side};
//!
//! let mut game = board::Game::new(Rules::Super(Size::new(5).unwrap()));
//! for mv in ["0", "1", "2", "rot"] {
//!     game.play_text(mv).unwrap();
//! }
//! assert_eq!(game.board().to_string(), "01234\n.....\n.....\nX....\nO....\nX....\n");
//! assert_eq!((game.turn(), game.outcome()), (Side::First, None));
//! ```

mod diagram;
mod digits;
mod game;
mod grid;
mod lines;
mod notation;
mod rules;
mod stack;
mod viewport;

pub use diagram::{DiagramError, DiagramErrorKind};
pub use digits::{DigitError, DigitErrorKind};
pub(crate) use digits::{parse_column_digit, play_digits};
pub use game::Game;
pub use grid::{Board, Cell};
pub use lines::WinningLine;
pub use notation::{Move, MoveError, get_checker_name, parse_checker, parse_number};
pub use rules::{Rules, Size};
pub use stack::ColumnStack;
pub use viewport::{Viewport, ViewportSize};
