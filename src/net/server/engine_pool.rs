//! The engine thread pool, limited by an [`EngineBudget`].
//!
//! Workers run at low priority, and sleep after a job until they are within their CPU share. Addresses are served
//! round-robin. A job's time limit shrinks as the queue grows, so load reduces playing strength rather than speed.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::num::NonZero;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::ServerError;
use crate::engine::{Engine, Limit, Settings, StopFlag};
use crate::net::leaky_bucket::LeakyBucket;
use crate::net::limits::EngineBudget;
use crate::net::system::{get_thread_cpu_time, get_uptime};
use crate::thread_priority::{create_yielding_stop_flag, lower_priority};

/// Time limit of a job when the queue is otherwise empty.
const MAX_JOB_TIME: Duration = Duration::from_secs(1);

/// Lower bound on a job's time limit, at any queue length.
const MIN_JOB_TIME: Duration = Duration::from_millis(10);

/// Burst capacity of a worker's CPU bucket. It is large enough that a single player is never throttled.
const CPU_BURST: Duration = Duration::from_secs(2);

/// Engine memory other than its two solver tables: the search's transposition table, tablebases and stacks.
const FIXED_MEMORY_BYTES: usize = 64 << 20;

/// The nice value of the workers, relative to the threads that serve connections.
const NICENESS: i32 = 10;

type JobFunction = Box<dyn FnOnce(&mut Engine, &Limit) + Send>;

struct QueuedJob {
    function: JobFunction,
    stop_flag: StopFlag,
}

/// Cancels its job on drop.
pub(super) struct JobHandle(StopFlag);

impl Drop for JobHandle {
    fn drop(&mut self) {
        self.0.set();
    }
}

#[derive(Default)]
struct RoundRobinQueue {
    /// The pending jobs of each address, in scheduling order.
    address_queues: VecDeque<(IpAddr, VecDeque<QueuedJob>)>,
    is_closed: bool,
}

impl RoundRobinQueue {
    fn push(&mut self, address: IpAddr, job: QueuedJob) {
        match self.address_queues.iter_mut().find(|(queue_address, _)| *queue_address == address) {
            Some((_, jobs)) => {
                jobs.retain(|job| !job.stop_flag.is_set());
                jobs.push_back(job);
            }
            None => self.address_queues.push_back((address, VecDeque::from([job]))),
        }
    }

    fn pop(&mut self) -> Option<QueuedJob> {
        loop {
            let (address, mut jobs) = self.address_queues.pop_front()?;
            jobs.retain(|job| !job.stop_flag.is_set());
            let Some(job) = jobs.pop_front() else { continue };
            if !jobs.is_empty() {
                self.address_queues.push_back((address, jobs));
            }
            return Some(job);
        }
    }

    fn len(&self) -> usize {
        self.address_queues.iter().map(|(_, jobs)| jobs.len()).sum()
    }
}

#[derive(Default)]
struct PoolState {
    queue: Mutex<RoundRobinQueue>,
    queue_changed: Condvar,
}

impl PoolState {
    fn lock_queue(&self) -> MutexGuard<'_, RoundRobinQueue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// After the pool is dropped, each worker exits when its current job completes or is canceled.
pub(super) struct EnginePool(Arc<PoolState>);

impl EnginePool {
    pub fn start(budget: EngineBudget) -> Result<EnginePool, ServerError> {
        let core_count = f64::from(budget.cpu_percent.get()) / 100.0;
        let thread_count =
            (core_count.ceil() as usize).min(budget.memory_bytes / EngineBudget::MIN_MEMORY_BYTES).max(1);
        let share = (core_count / thread_count as f64).min(1.0);
        let table_bytes =
            (budget.memory_bytes.max(EngineBudget::MIN_MEMORY_BYTES) / thread_count - FIXED_MEMORY_BYTES) / 2;
        let settings = Settings {
            thread_count: Some(NonZero::<usize>::MIN),
            memory_bytes: Some(table_bytes),
            ..Settings::default()
        };
        let pool = EnginePool(Arc::default());
        for _ in 0..thread_count {
            let engine = Engine::new(settings)?;
            let state = Arc::clone(&pool.0);
            thread::Builder::new().name("engine".into()).spawn(move || run_worker(engine, share, &state))?;
        }
        Ok(pool)
    }

    /// Queues `function` on behalf of `address`. The function must respect its `Limit` argument.
    pub fn submit_job(
        &self,
        address: IpAddr,
        function: impl FnOnce(&mut Engine, &Limit) + Send + 'static,
    ) -> JobHandle {
        let stop_flag = create_yielding_stop_flag();
        self.0.lock_queue().push(address, QueuedJob { function: Box::new(function), stop_flag: stop_flag.clone() });
        self.0.queue_changed.notify_one();
        JobHandle(stop_flag)
    }
}

impl Drop for EnginePool {
    fn drop(&mut self) {
        self.0.lock_queue().is_closed = true;
        self.0.queue_changed.notify_all();
    }
}

fn run_worker(mut engine: Engine, share: f64, state: &PoolState) {
    lower_priority(NICENESS);
    let mut cpu_bucket = LeakyBucket::default();
    while let Some((job, queue_length)) = wait_for_job(state) {
        let time_limit = MAX_JOB_TIME.mul_f64((2.0 * share).min(1.0) / (1 + queue_length) as f64).max(MIN_JOB_TIME);
        let start_cpu_time = get_thread_cpu_time();
        (job.function)(&mut engine, &Limit { stop_flag: job.stop_flag, ..Limit::time(time_limit) });
        cpu_bucket.add_charge(get_uptime(), get_thread_cpu_time().saturating_sub(start_cpu_time).div_f64(share));
        thread::sleep(cpu_bucket.compute_level(get_uptime()).saturating_sub(CPU_BURST));
    }
}

/// Waits for a job, and returns it with the remaining queue length. Returns `None` once the pool is closed.
fn wait_for_job(state: &PoolState) -> Option<(QueuedJob, usize)> {
    let mut queue = state.lock_queue();
    while !queue.is_closed {
        if let Some(job) = queue.pop() {
            return Some((job, queue.len()));
        }
        queue = state.queue_changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn job_queue_pops_round_robin_by_address_and_skips_canceled_jobs() {
        let mut queue = RoundRobinQueue::default();
        let stop_flags: [StopFlag; 5] = Default::default();
        for (stop_flag, host) in stop_flags.iter().zip([1, 1, 1, 1, 2]) {
            queue.push(
                [192, 0, 2, host].into(),
                QueuedJob { function: Box::new(|_, _| {}), stop_flag: stop_flag.clone() },
            );
        }
        stop_flags[1].set();
        let mut order = Vec::new();
        while let Some(job) = queue.pop() {
            let previous_flags = stop_flags.each_ref().map(StopFlag::is_set);
            job.stop_flag.set();
            order.extend((0..stop_flags.len()).find(|&index| stop_flags[index].is_set() != previous_flags[index]));
        }
        assert_eq!(order, [0, 4, 2, 3]);
    }
}
