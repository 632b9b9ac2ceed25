//! An endgame tablebase: the distance to the end of the game in every position with up to five pieces.
//!
//! It is generated on demand, one *slice* at a time. A slice contains the positions with the same material and the
//! same placement of men. Only the slices reachable from the current position are solved.

pub mod builder;
mod index;
mod layout;
mod plan;
mod retrograde;
pub mod storage;
