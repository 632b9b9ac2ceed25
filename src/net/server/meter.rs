//! Per-connection CPU accounting and throttling.
//!
//! All processing for a connection runs in its task or in the hub, and both are measured. The limit therefore covers
//! SSH, key input and rendering, and needs no list of expensive requests.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::ready;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep};
use tokio_util::io::{InspectReader, InspectWriter};

use super::cpu_time::measure_cpu_time;
use crate::net::system::get_uptime;

/// CPU time charged per transferred byte. At this rate, 0.1 cores correspond to 1 MB/s.
const NANOSECONDS_PER_BYTE: u64 = 100;

/// A connection's uncharged CPU time and the time of its last read.
#[derive(Debug, Default)]
pub(super) struct UsageMeter {
    uncharged_ns: AtomicU64,
    /// A [`get_uptime`] value, or 0 before the first read.
    last_read_ns: AtomicU64,
}

impl UsageMeter {
    /// Wraps `socket` so that this meter counts the bytes that are read and written.
    pub fn wrap_socket(self: &Arc<UsageMeter>, socket: TcpStream) -> impl AsyncRead + AsyncWrite + use<> {
        let read_meter = Arc::clone(self);
        let write_meter = Arc::clone(self);
        let socket = InspectReader::new(socket, move |bytes| read_meter.record_read(bytes.len()));
        InspectWriter::new(socket, move |bytes| write_meter.record_bytes(bytes.len()))
    }

    pub fn add_cpu_time(&self, cpu_time: Duration) {
        self.uncharged_ns.fetch_add(cpu_time.as_nanos() as u64, Relaxed);
    }

    pub fn record_read(&self, byte_count: usize) {
        self.record_bytes(byte_count);
        self.last_read_ns.store((get_uptime().as_nanos() as u64).max(1), Relaxed);
    }

    /// Returns the [`get_uptime`] value of the last read, or `None` before the first.
    pub fn last_read_time(&self) -> Option<Duration> {
        Some(Duration::from_nanos(self.last_read_ns.load(Relaxed))).filter(|time| !time.is_zero())
    }

    /// Returns the time since the last read.
    pub fn compute_idle_time(&self) -> Duration {
        get_uptime().saturating_sub(self.last_read_time().unwrap_or_default())
    }

    /// Waits until no input has arrived for `duration`. The future must be polled after each read.
    pub async fn wait_until_idle(&self, duration: Duration) {
        let mut last_read = self.last_read_time();
        let mut timer = pin!(sleep(duration.saturating_sub(self.compute_idle_time())));
        poll_fn(|context| {
            // Resetting the timer is cheaper than a spurious wakeup.
            if std::mem::replace(&mut last_read, self.last_read_time()) != last_read {
                timer.as_mut().reset(Instant::now() + duration);
            }
            timer.as_mut().poll(context)
        })
        .await;
    }

    fn record_bytes(&self, byte_count: usize) {
        self.uncharged_ns.fetch_add(byte_count as u64 * NANOSECONDS_PER_BYTE, Relaxed);
    }

    /// Runs `future`. `charge` receives the CPU time of each poll, and returns the delay before the next one.
    pub async fn run_throttled<F: Future>(
        &self,
        mut future: Pin<&mut F>,
        charge: impl Fn(Duration) -> Duration,
    ) -> F::Output {
        let initial_delay = charge(Duration::ZERO);
        let mut timer = pin!(sleep(initial_delay));
        let mut is_paused = !initial_delay.is_zero();
        poll_fn(|context| {
            if is_paused {
                ready!(timer.as_mut().poll(context));
            }
            let start = std::time::Instant::now();
            let result = future.as_mut().poll(context);
            self.add_cpu_time(measure_cpu_time(start));
            let delay = charge(Duration::from_nanos(self.uncharged_ns.swap(0, Relaxed)));
            is_paused = !delay.is_zero();
            if is_paused {
                timer.as_mut().reset(Instant::now() + delay);
            }
            result
        })
        .await
    }
}
