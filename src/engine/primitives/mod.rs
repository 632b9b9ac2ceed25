//! The types, traits and data structures that the algorithms and the games share.

pub(super) mod abdada;
pub mod book;
pub mod cpu;
pub(super) mod limit;
pub mod position;
pub mod simd;
pub mod solver;
pub mod table;
pub mod value;
