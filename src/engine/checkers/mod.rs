//! Checkers for the engine: the position, its evaluation, the endgame tablebase and the exact solver.

mod context;
pub mod network;
pub(super) mod position;
pub(super) mod solver;
pub mod tablebase;
mod win_search;

pub use position::CheckersPosition;
