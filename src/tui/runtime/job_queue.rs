//! A worker thread that processes jobs in FIFO order, and drains its queue before the process exits.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

/// `Output` is the return value of the thread's function.
pub struct JobQueue<Job, Output = ()> {
    worker: Option<(Sender<Job>, JoinHandle<Output>)>,
}

impl<Job: Send + 'static, Output: Send + 'static> JobQueue<Job, Output> {
    pub fn spawn(run_worker: impl FnOnce(Receiver<Job>) -> Output + Send + 'static) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        Ok(JobQueue { worker: Some((sender, thread::Builder::new().spawn(move || run_worker(receiver))?)) })
    }
}

impl<Job, Output> JobQueue<Job, Output> {
    pub fn push(&self, job: Job) {
        // The thread exits early only by a panic, which terminates the process.
        if let Some((sender, _)) = &self.worker {
            _ = sender.send(job);
        }
    }

    /// Closes the queue and waits for the thread. Returns `None` if it panicked or was already joined.
    pub fn join(&mut self) -> Option<Output> {
        let (sender, thread) = self.worker.take()?;
        drop(sender);
        thread.join().ok()
    }
}

impl<Job, Output> Drop for JobQueue<Job, Output> {
    fn drop(&mut self) {
        self.join();
    }
}
