//! Super Connect Four: Connect Four on an N x N board, where a turn may also flip or rotate it.
//!
//! The library plays, solves, reads and writes this game, classic Connect Four and checkers.
//!
//! | To | See |
//! |---|---|
//! | Play by the rules | [`game::Game`], which [`board::Game`], [`checkers::Game`] and [`games::AnyGame`] implement |
//! | Choose a move, or solve a position | [`engine::Engine`] |
//! | Store names, variations, comments and the result | [`session::Session`] and [`session::Study`] |
//! | Read and write saved games | [`record`] |
//! | Review the moves of a game | [`analysis::review`] |
//!
//! ```
//! use super_connect_four::engine::{Engine, Limit, Settings, Value};
//! use super_connect_four::games::GameKind;
//! use super_connect_four::record;
//! use super_connect_four::session::Session;
//!
//! let mut session = Session::new("5".parse::<GameKind>()?.start());
//! record::play_moves(&mut session, "1 1 2 2")?;
//!
//! let mut engine = Engine::new(Settings::default())?;
//! assert_eq!(engine.solve(session.game(), &Limit::default()), Some(Value::Win(15)));
//!
//! let text = record::write(&session);
//! assert!(text.ends_with("moves:\n1 1\n2 2\n"));
//! assert_eq!(record::read(&text).next().unwrap()?.to_move(), session.to_move());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod analysis;
mod atomic_file;
pub mod board;
pub mod checkers;
pub mod engine;
pub mod game;
pub mod games;
pub mod record;
pub mod session;
mod shutdown;
pub mod text;
#[cfg(feature = "full-screen")]
mod thread_priority;

// Application modules, public only for the binary, the tests and the benchmarks.
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "online")]
#[doc(hidden)]
pub mod net;
#[cfg(feature = "full-screen")]
#[doc(hidden)]
pub mod tui;
