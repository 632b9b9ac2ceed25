//! The public interface: `Engine`, which dispatches each query by game, and the puzzle generator that uses it.

mod any_selector;
pub mod engine;
pub mod memory;
pub mod perft;
pub mod puzzle;
pub mod settings;
