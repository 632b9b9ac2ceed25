//! The computer player and the solvers. The caller supplies the limit, seed and progress callback; there is no I/O.
//!
//! This example solves a position, then requests the best move and the principal variation:
//!
//! ```
//! use std::time::Duration;
//!
//! use super_connect_four::engine::{Assessment, Engine, Level, Limit, Settings, Value};
//! use super_connect_four::game::Game;
//! use super_connect_four::games::GameKind;
//!
//! let mut engine = Engine::new(Settings::default())?;
//! let mut game = "5".parse::<GameKind>()?.start();
//! for mv in ["1", "1", "2", "2", "0", "4"] {
//!     game.play_text(mv)?;
//! }
//! assert_eq!(engine.solve(&game, &Limit::default()), Some(Value::Win(1)));
//!
//! let best = engine.choose(&game, Level::Best, &Limit::time(Duration::from_secs(1))).ok_or("the game is over")?;
//! assert_eq!((best.mv.to_string().as_str(), best.assessment), ("3", Assessment::Proved(Value::Win(1))));
//! assert_eq!(engine.best_line(&game, 10, &Limit::default()), [best]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The layers, each of which imports only from those before it: `primitives`, `algorithms`, the three games, `facade`.
// The hidden modules are public only for the tests and the benchmarks, and may change in any release.
#[doc(hidden)]
pub mod algorithms;
#[doc(hidden)]
pub mod checkers;
#[doc(hidden)]
pub mod classic;
mod facade;
#[doc(hidden)]
pub mod four;
#[doc(hidden)]
pub mod primitives;

pub use algorithms::level::{Level, ParseLevelError};
pub use facade::engine::{Engine, get_terminal_value};
pub use facade::memory::AllocationError;
pub use facade::perft::perft;
pub use facade::puzzle;
pub use facade::settings::Settings;
#[doc(hidden)]
pub use primitives::limit::InterruptedError;
pub use primitives::limit::{Limit, SolverProgress, StopFlag};
pub use primitives::value::{Assessment, ScoredMove, Value, WinDrawLoss};
