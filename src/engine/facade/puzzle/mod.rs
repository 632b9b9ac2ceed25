//! Connect Four puzzles: positions in which exactly one first move forces a win within a given number of moves.
//!
//! All results are proved, and are independent of the clock and of the engine's cached results. A seed therefore
//! produces the same puzzle on every machine.
//!
//! ```
//! use super_connect_four::engine::puzzle::{self, Defence, Stipulation};
//! use super_connect_four::engine::{Engine, Limit, Settings};
//! use super_connect_four::game::Game;
//!
//! let mut engine = Engine::new(Settings::default())?;
//! let stipulation = Stipulation::new("6".parse()?, 2)?;
//! let puzzle = puzzle::generate(&mut engine, stipulation, 7, &Limit::default()).ok_or("no puzzle")?;
//!
//! let mut game = puzzle.game;
//! game.play(puzzle.key)?;
//! let defense = puzzle::defend(&mut engine, &game, 1, &Limit::default());
//! std::assert_matches!(defense, Some(Defence::Delays { moves_left: 1, .. }));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod defense;
mod generator;
mod stipulation;
mod win_search;

pub use defense::{Defence, defend};
pub use generator::{Puzzle, generate, generate_series};
pub use stipulation::{BOARD_SIZE_RANGE, Stipulation, StipulationError, WIN_LENGTH_RANGE};
