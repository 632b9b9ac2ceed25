//! Time and node limits, cancellation, and progress reporting.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// The number of nodes between two polls of the limit, which is about 50 microseconds.
const NODES_PER_POLL: u64 = 512;

/// A cancellation flag that another thread can set. Clones share the same flag.
#[derive(Clone, Debug, Default)]
pub struct StopFlag {
    flag: Arc<AtomicBool>,
    poll_callback: Option<fn()>,
}

impl StopFlag {
    /// Creates an unset flag. Each engine thread calls `callback` when it polls the flag, about every 50 microseconds.
    pub fn with_poll_callback(callback: fn()) -> StopFlag {
        StopFlag { poll_callback: Some(callback), ..StopFlag::default() }
    }

    /// Sets the flag, which cancels every query whose limit contains it.
    pub fn set(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// Returns whether the flag is set.
    pub fn is_set(&self) -> bool {
        self.flag.load(Ordering::Relaxed)
    }
}

/// The limit was reached before the result was proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the limit was reached before the result was proved")]
pub struct InterruptedError;

/// The result of a computation that stops with [`InterruptedError`] if its [`Limit`] is reached first.
pub type LimitResult<T> = Result<T, InterruptedError>;

/// A progress report from a solver. It displays as a phrase, such as `no win within 8 plies`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolverProgress {
    /// Neither side can force a win within this many plies.
    NoWinWithin(u16),
    /// The solver is building the tablebase of the reachable checkers endgames.
    Tablebase {
        /// The percentage that is complete.
        percent: u8,
    },
}

impl fmt::Display for SolverProgress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SolverProgress::NoWinWithin(plies) => write!(formatter, "no win within {plies} plies"),
            SolverProgress::Tablebase { percent } => write!(formatter, "{percent}% of the endings"),
        }
    }
}

/// The resource limits of a query. The default is unlimited.
#[derive(Clone, Default)]
pub struct Limit {
    /// The time at which the query stops.
    pub deadline: Option<Instant>,
    /// The maximum number of nodes per search. Setting it makes the search single-threaded and deterministic.
    pub max_node_count: Option<u64>,
    /// Cancels the query when set.
    pub stop_flag: StopFlag,
    /// Receives the solver's progress reports.
    pub progress_callback: Option<Arc<dyn Fn(SolverProgress) + Send + Sync>>,
}

impl Limit {
    /// Creates a limit whose deadline is `duration` from now.
    pub fn time(duration: Duration) -> Limit {
        Limit { deadline: Instant::now().checked_add(duration), ..Limit::default() }
    }

    /// Returns a copy with `percent` of the remaining time and of the node limit.
    pub(crate) fn scale_to_percent(&self, percent: u32) -> Limit {
        let now = Instant::now();
        let deadline = self.deadline.map(|deadline| now + deadline.saturating_duration_since(now) / 100 * percent);
        let max_node_count = self.max_node_count.map(|count| count / 100 * u64::from(percent));
        Limit { deadline, max_node_count, ..self.clone() }
    }

    /// Lowers the node limit to `max_node_count`, unless that is `None` or higher.
    pub(crate) fn with_node_cap(self, max_node_count: Option<u64>) -> Limit {
        Limit { max_node_count: self.max_node_count.into_iter().chain(max_node_count).min(), ..self }
    }

    /// Returns a copy with `used_node_count` fewer nodes, or an error if the limit is reached. This enforces the limit
    /// across searches that are individually too short to poll it.
    pub(crate) fn subtract_nodes(&self, used_node_count: u64) -> LimitResult<Limit> {
        if used_node_count >= NODES_PER_POLL && self.is_reached_after(used_node_count) {
            return Err(InterruptedError);
        }
        let max_node_count = self.max_node_count.map(|count| count.saturating_sub(used_node_count));
        Ok(Limit { max_node_count, ..self.clone() })
    }

    /// Returns a copy without the node limit if there is a deadline, and otherwise an unchanged copy.
    pub(crate) fn prefer_deadline(&self) -> Limit {
        if self.deadline.is_some() { self.without_node_limit() } else { self.clone() }
    }

    /// Returns whether there is no node limit and at least `duration` remains.
    pub(crate) fn has_time_for(&self, duration: Duration) -> bool {
        self.max_node_count.is_none() && self.deadline.is_none_or(|deadline| deadline >= Instant::now() + duration)
    }

    /// Returns a copy without the node limit, for a computation that always terminates with a deterministic result.
    pub(crate) fn without_node_limit(&self) -> Limit {
        Limit { max_node_count: None, ..self.clone() }
    }

    /// Returns whether the deadline has passed or the stop flag is set. It does not check the node limit.
    pub fn is_reached(&self) -> bool {
        if let Some(callback) = self.stop_flag.poll_callback {
            callback();
        }
        self.stop_flag.is_set() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn is_reached_after(&self, node_count: u64) -> bool {
        self.max_node_count.is_some_and(|max_count| node_count >= max_count) || self.is_reached()
    }

    pub(crate) fn report_progress(&self, progress: SolverProgress) {
        if let Some(callback) = &self.progress_callback {
            callback(progress);
        }
    }

    pub(crate) fn create_node_counter(&self) -> NodeCounter<'_> {
        NodeCounter { limit: self, finish_flag: None, node_count: 0, next_poll_count: NODES_PER_POLL }
    }

    /// Runs `task` on up to `thread_count` threads, and interrupts the others when one returns. Returns the results in
    /// order of the thread index, which `task` receives.
    pub(crate) fn run_until_first_finishes<T: Send>(
        &self,
        thread_count: usize,
        task: &(dyn Fn(usize, NodeCounter) -> T + Sync),
    ) -> Vec<T> {
        let finish_flag = AtomicBool::new(false);
        let run = |thread_index| {
            let node_counter = NodeCounter { finish_flag: Some(&finish_flag), ..self.create_node_counter() };
            let result = task(thread_index, node_counter);
            finish_flag.store(true, Ordering::Relaxed);
            result
        };
        let thread_count = if self.max_node_count.is_some() { 1 } else { thread_count };
        thread::scope(|scope| {
            // A failure to spawn a thread only reduces parallelism.
            let spawn = |thread_index| thread::Builder::new().spawn_scoped(scope, move || run(thread_index)).ok();
            let handles: Vec<_> = (1..thread_count).map_while(spawn).collect();
            let mut results = vec![run(0)];
            for handle in handles {
                results.push(handle.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)));
            }
            results
        })
    }
}

/// Counts the nodes of one thread, and periodically polls its [`Limit`].
pub struct NodeCounter<'a> {
    limit: &'a Limit,
    finish_flag: Option<&'a AtomicBool>,
    node_count: u64,
    next_poll_count: u64,
}

impl NodeCounter<'_> {
    /// Adds `count` nodes, in units of the cheapest node type. Fails at the limit, or once another thread has finished.
    #[inline]
    pub fn add_nodes(&mut self, count: u64) -> LimitResult<()> {
        self.node_count += count;
        if self.node_count < self.next_poll_count { Ok(()) } else { self.poll_limit() }
    }

    pub fn node_count(&self) -> u64 {
        self.node_count
    }

    #[cold]
    fn poll_limit(&mut self) -> LimitResult<()> {
        let has_other_finished = self.finish_flag.is_some_and(|finish_flag| finish_flag.load(Ordering::Relaxed));
        if has_other_finished || self.limit.is_reached_after(self.node_count) {
            return Err(InterruptedError);
        }
        self.next_poll_count = self.node_count + NODES_PER_POLL;
        Ok(())
    }
}
