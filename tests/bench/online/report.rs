//! The measurements of one run, and their output.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::generator::LoadPlan;

/// The cumulative resource usage of a process.
#[derive(Clone, Copy)]
pub struct ResourceUsage {
    pub peak_bytes: u64,
    pub cpu_time: Duration,
}

impl ResourceUsage {
    pub fn from_process(pid: u32) -> Result<ResourceUsage> {
        let read = |file| std::fs::read_to_string(format!("/proc/{pid}/{file}"));
        let (status, stat) = (read("status")?, read("stat")?);
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
        // User and system time, in hundredths of a second, are the 12th and 13th fields after the name.
        let times = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(2);
        Ok(ResourceUsage {
            peak_bytes: peak.context("no VmHWM")?.parse::<u64>()? * 1024,
            cpu_time: Duration::from_millis(10 * times.map(str::parse::<u64>).sum::<Result<u64, _>>()?),
        })
    }
}

/// Sorts `times`, and returns the median, the 99th percentile and the maximum in milliseconds.
pub fn compute_percentiles_ms(times: &mut [Duration]) -> [f64; 3] {
    times.sort();
    [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3)
}

pub struct LoadReport {
    /// The time from sending each move until the opponent received it.
    pub latencies: Vec<Duration>,
    pub elapsed: Duration,
    pub connection_count: u32,
    /// The server's usage before the first move and after the last.
    pub usage: [ResourceUsage; 2],
}

impl LoadReport {
    pub fn print_header(LoadPlan { game_count, move_interval, duration }: LoadPlan) {
        println!("\n{game_count} games, each with a move every {move_interval:?} for {duration:?}");
        println!("                 connections  moves/s  median ms  p99 ms  worst ms  cores  peak KB a connection");
    }

    /// Prints a row labeled `name`, and returns the 99th percentile latency.
    pub fn print_row(mut self, name: &str) -> Duration {
        let [median, p99, max] = compute_percentiles_ms(&mut self.latencies);
        let LoadReport { usage: [before, after], connection_count, .. } = self;
        let move_rate = self.latencies.len() as f64 / self.elapsed.as_secs_f64();
        let core_count = (after.cpu_time - before.cpu_time).div_duration_f64(self.elapsed);
        let kb_per_connection = after.peak_bytes as f64 / 1e3 / f64::from(connection_count);
        print!("{name:16} {connection_count:11} {move_rate:8.0} {median:10.2} {p99:7.2} {max:9.1}");
        println!(" {core_count:6.2} {kb_per_connection:21.1}");
        Duration::from_secs_f64(p99 / 1e3)
    }
}
