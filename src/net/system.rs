//! Operating system queries: uptime, thread CPU time and free disk space.

use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// Returns the time since the first call to this function.
pub(super) fn get_uptime() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// Returns this thread's CPU time on Unix, and wall time elsewhere. Only differences are meaningful.
pub(super) fn get_thread_cpu_time() -> Duration {
    cfg_select! {
        unix => rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default(),
        _ => get_uptime(),
    }
}

/// Returns the number of free bytes on the file system that contains `path`, or `None` on error or outside Unix.
#[cfg_attr(not(unix), expect(unused_variables))]
pub(super) fn get_free_bytes(path: &Path) -> Option<u64> {
    cfg_select! {
        unix => rustix::fs::statvfs(path).ok().map(|stats| stats.f_bavail.saturating_mul(stats.f_frsize)),
        _ => None,
    }
}
