//! The alpha-beta search, which is generic over the game.
//!
//! Its scores are heuristic: it uses reductions and forward pruning, scores a single repetition as a draw, and does not
//! detect hash collisions. Only a [`Solver`](crate::engine::primitives::solver::Solver) proves a value.

pub mod entry;
mod node;
pub mod root;
