//! Algorithms that are generic over the game.

pub(super) mod bounded_prover;
pub(super) mod level;
pub mod search;
pub(super) mod selection;
