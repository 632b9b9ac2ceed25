//! Lowers the scheduling priority of engine threads, so that they do not delay interactive threads.
//!
//! A scheduled thread still runs until the next scheduler tick, often 4 ms later, so engine threads also yield
//! periodically. An even lower priority would reduce their CPU share on a loaded system.
//!
//! Only Linux has a per-thread priority that new threads inherit. On other systems these functions have no effect.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::engine::StopFlag;

/// The approximate maximum time for which an engine thread delays another thread.
const YIELD_INTERVAL: Duration = Duration::from_millis(1);

thread_local! {
    static NEXT_YIELD: Cell<Instant> = Cell::new(Instant::now());
}

/// Adds `niceness` to the nice value of the calling thread. Threads that it spawns inherit the value.
pub fn lower_priority(#[cfg_attr(not(target_os = "linux"), expect(unused_variables))] niceness: i32) {
    // If the system rejects this, the engine runs at the default priority.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(niceness);
}

/// Creates a stop flag that makes each engine thread that polls it yield once per [`YIELD_INTERVAL`].
pub fn create_yielding_stop_flag() -> StopFlag {
    if cfg!(target_os = "linux") { StopFlag::with_poll_callback(yield_if_due) } else { StopFlag::default() }
}

fn yield_if_due() {
    if Instant::now() >= NEXT_YIELD.get() {
        std::thread::yield_now();
        NEXT_YIELD.set(Instant::now() + YIELD_INTERVAL);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::thread;

    use super::*;
    use crate::engine::Limit;

    #[test]
    fn lower_priority_affects_only_the_calling_thread_and_its_children() {
        let get_niceness = || rustix::process::getpriority_process(None).unwrap();
        let initial = get_niceness();
        let lowered = thread::spawn(move || {
            lower_priority(1);
            [get_niceness(), thread::spawn(get_niceness).join().unwrap()]
        });
        assert_eq!(lowered.join().unwrap(), [(initial + 1).min(19); 2]);
        assert_eq!(get_niceness(), initial);
    }

    #[test]
    fn polling_yielding_stop_flag_schedules_next_yield() {
        let initial = NEXT_YIELD.get();
        Limit { stop_flag: create_yielding_stop_flag(), ..Limit::default() }.is_reached();
        assert!(NEXT_YIELD.get() > initial);
    }
}
