//! Low-overhead CPU time measurement of short intervals.
//!
//! Reading the thread CPU time is a system call, unlike reading the monotonic clock. Intervals are therefore measured
//! in wall time and periodically capped by the CPU time, so that time spent preempted is not charged.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::net::system::get_thread_cpu_time;

/// Maximum wall time that is accumulated between two samples of the thread CPU time.
const CPU_SAMPLE_INTERVAL: Duration = Duration::from_micros(250);

thread_local! {
    /// The thread CPU time at the last sample, and the wall time accumulated since.
    static LAST_SAMPLE: Cell<(Duration, Duration)> = const { Cell::new((Duration::ZERO, Duration::ZERO)) };
}

/// Returns the CPU time that this thread has used since `start`. Intervals on one thread must not overlap.
pub(super) fn measure_cpu_time(start: Instant) -> Duration {
    let elapsed = start.elapsed();
    let (sampled, accumulated) = LAST_SAMPLE.get();
    if accumulated + elapsed < CPU_SAMPLE_INTERVAL {
        LAST_SAMPLE.set((sampled, accumulated + elapsed));
        return elapsed;
    }
    let cpu_time = get_thread_cpu_time();
    LAST_SAMPLE.set((cpu_time, Duration::ZERO));
    elapsed.min(cpu_time.saturating_sub(sampled + accumulated))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn measure_cpu_time_includes_computation_and_excludes_sleep() {
        let start = Instant::now();
        let start_cpu_time = get_thread_cpu_time();
        while get_thread_cpu_time() < start_cpu_time + Duration::from_millis(5) {}
        assert!(measure_cpu_time(start) >= Duration::from_millis(4));
        let start = Instant::now();
        std::thread::sleep(Duration::from_millis(50));
        assert!(measure_cpu_time(start) < Duration::from_millis(25));
    }
}
