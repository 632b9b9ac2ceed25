//! Immediate repolling of a future that wakes itself.
//!
//! A connection's SSH session and service share one task, so each message between them wakes the task while it is
//! running. Tokio treats such a wake as a yield: it reschedules the task and unparks another worker thread.
//! Without this module, a request on loopback takes 14 system calls instead of 10, and 30% more context switches.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};

/// Maximum number of inner polls per poll of the task. A request needs this many to get from the socket to the hub.
const MAX_CONSECUTIVE_POLLS: usize = 3;

enum PollState {
    Polling,
    Woken,
    /// Contains the task's waker.
    Waiting(Waker),
}

struct RepollWaker(Mutex<PollState>);

impl RepollWaker {
    fn lock_state(&self) -> MutexGuard<'_, PollState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Wake for RepollWaker {
    fn wake(self: Arc<RepollWaker>) {
        let previous = std::mem::replace(&mut *self.lock_state(), PollState::Woken);
        if let PollState::Waiting(task_waker) = previous {
            task_waker.wake();
        }
    }
}

/// Wraps `future` so that a wake during its poll causes an immediate repoll instead of rescheduling the task.
pub(super) fn repoll_on_wake<F: Future>(mut future: Pin<Box<F>>) -> impl Future<Output = F::Output> {
    let repoll_waker = Arc::new(RepollWaker(Mutex::new(PollState::Woken)));
    let waker = Waker::from(Arc::clone(&repoll_waker));
    poll_fn(move |context| {
        for _ in 0..MAX_CONSECUTIVE_POLLS {
            *repoll_waker.lock_state() = PollState::Polling;
            if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Poll::Ready(output);
            }
            let mut state = repoll_waker.lock_state();
            if matches!(*state, PollState::Polling) {
                *state = PollState::Waiting(context.waker().clone());
                return Poll::Pending;
            }
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};
    use std::pin::pin;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    #[derive(Default)]
    struct CountingWaker {
        wake_count: AtomicUsize,
    }

    impl Wake for CountingWaker {
        fn wake(self: Arc<CountingWaker>) {
            self.wake_count.fetch_add(1, Relaxed);
        }
    }

    #[test]
    fn repoll_handles_self_wakes_up_to_limit_and_forwards_other_wakes() {
        let poll_count = Cell::new(0);
        let self_wake_count = Cell::new(0);
        let saved_waker = RefCell::new(Waker::noop().clone());
        let mut future = pin!(repoll_on_wake(Box::pin(poll_fn(|context| {
            poll_count.set(poll_count.get() + 1);
            saved_waker.replace(context.waker().clone());
            if poll_count.get() <= self_wake_count.get() {
                context.waker().wake_by_ref();
            }
            Poll::<()>::Pending
        }))));
        let task = Arc::new(CountingWaker::default());
        let mut poll_task = |wake_count| {
            poll_count.set(0);
            self_wake_count.set(wake_count);
            assert!(future.as_mut().poll(&mut Context::from_waker(&Arc::clone(&task).into())).is_pending());
            (poll_count.get(), task.wake_count.swap(0, Relaxed))
        };
        assert_eq!([100, 0, 2].map(&mut poll_task), [(MAX_CONSECUTIVE_POLLS, 1), (1, 0), (3, 0)]);
        saved_waker.borrow().wake_by_ref();
        assert_eq!(task.wake_count.load(Relaxed), 1);
    }
}
