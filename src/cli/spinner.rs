//! A terminal progress indicator for long searches.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::engine::{Limit, SolverProgress};

/// The interval between redraws, and the delay before the first draw.
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

/// A spinner with one render thread for all searches, so that a short search incurs no thread startup cost.
#[derive(Clone)]
pub struct Spinner(Arc<Mutex<Option<SpinnerState>>>);

struct SpinnerState {
    start_time: Instant,
    progress: Option<SolverProgress>,
    /// Dropping the bar clears it from the terminal.
    bar: Option<ProgressBar>,
}

/// Hides the spinner when dropped.
pub struct SpinnerGuard<'a>(&'a Spinner);

impl Spinner {
    /// Starts the render thread, or returns `None` if standard error is not a terminal.
    pub fn start() -> io::Result<Option<Spinner>> {
        if !io::stderr().is_terminal() {
            return Ok(None);
        }
        let spinner = Spinner(Arc::default());
        let weak_state = Arc::downgrade(&spinner.0);
        thread::Builder::new().spawn(move || {
            while let Some(spinner) = weak_state.upgrade().map(Spinner) {
                spinner.lock_state().iter_mut().for_each(SpinnerState::draw);
                thread::sleep(REDRAW_INTERVAL);
            }
        })?;
        Ok(Some(spinner))
    }

    /// Sets the progress callback of `limit`, and displays its progress until the returned guard is dropped.
    pub fn track_search(&self, limit: &mut Limit) -> SpinnerGuard<'_> {
        *self.lock_state() = Some(SpinnerState { start_time: Instant::now(), progress: None, bar: None });
        let spinner = self.clone();
        limit.progress_callback = Some(Arc::new(move |progress| {
            spinner.lock_state().iter_mut().for_each(|state| state.progress = Some(progress));
        }));
        SpinnerGuard(self)
    }

    fn lock_state(&self) -> MutexGuard<'_, Option<SpinnerState>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for SpinnerGuard<'_> {
    fn drop(&mut self) {
        *self.0.lock_state() = None;
    }
}

impl SpinnerState {
    fn draw(&mut self) {
        let elapsed = self.start_time.elapsed();
        if elapsed < REDRAW_INTERVAL {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {elapsed} solving{msg} (Ctrl-C stops)");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
            ProgressBar::new_spinner().with_style(style).with_elapsed(elapsed)
        });
        bar.set_message(self.progress.map_or_default(|progress| format!(": {progress}")));
        bar.tick();
    }
}
