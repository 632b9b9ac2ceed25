//! The engine's configuration, and the limits that are derived from it.

use std::num::NonZero;
use std::time::Duration;

use crate::engine::primitives::limit::Limit;

/// The default time per move. It leaves a margin below the documented maximum of two seconds.
const DEFAULT_MOVE_TIME: Duration = Duration::from_millis(1800);

/// The node limit per move in a seeded game. It is low enough to be reached before the deadline.
const DETERMINISTIC_NODE_COUNT: u64 = 4_000_000;

/// The configuration of an [`Engine`](crate::engine::Engine).
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The time limit per move. The default is 1.8 seconds.
    pub move_time: Option<Duration>,
    /// The seed for random choices. If `move_time` is `None`, a seeded game is exactly reproducible.
    pub seed: Option<u64>,
    /// The number of search threads. The default is one per core.
    pub thread_count: Option<NonZero<usize>>,
    /// The memory limit for proved results. The default is 256 MB, or less if the system cannot reserve that much.
    pub memory_bytes: Option<usize>,
    /// Whether the solvers probe the opening books.
    pub is_book_enabled: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings { move_time: None, seed: None, thread_count: None, memory_bytes: None, is_book_enabled: true }
    }
}

impl Settings {
    /// Creates the limit for a move whose search starts now.
    pub fn create_move_limit(&self) -> Limit {
        let max_node_count = (self.seed.is_some() && self.move_time.is_none()).then_some(DETERMINISTIC_NODE_COUNT);
        Limit { max_node_count, ..Limit::time(self.move_time.unwrap_or(DEFAULT_MOVE_TIME)) }
    }

    /// Creates the limit for a hint whose search starts now. If `move_time` is `None`, the hint is deterministic.
    pub fn create_hint_limit(&self) -> Limit {
        Settings { seed: Some(0), ..*self }.create_move_limit()
    }
}
