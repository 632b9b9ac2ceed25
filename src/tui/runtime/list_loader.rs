//! Loads a game list in batches on a dedicated thread, so that the first rows appear early and saves are not blocked.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::event_sender::EventSender;
use crate::record::library::{Library, ListSource};
use crate::tui::effects::Event;
use crate::tui::effects::storage::{ListId, StorageEvent};

/// Equals the maximum window height, so that the first batch fills the window.
const FIRST_BATCH_SIZE: usize = 400;

/// Maximum time spent on one batch.
const BATCH_INTERVAL: Duration = Duration::from_millis(100);

/// Spawns the thread, which exits early once every clone of `id` is dropped.
pub fn spawn_loader(id: &ListId, source: ListSource, library: Option<Library>, sender: EventSender) -> io::Result<()> {
    let id = Arc::downgrade(&id.0);
    thread::Builder::new().spawn(move || send_batches(&id, &source, library.as_ref(), &sender)).map(drop)
}

fn send_batches(id: &Weak<()>, source: &ListSource, library: Option<&Library>, sender: &EventSender) {
    let mut entries = source.read_entries(library).map(Arc::new).peekable();
    let mut max_batch_size = FIRST_BATCH_SIZE;
    loop {
        let start_time = Instant::now();
        let mut batch = Vec::new();
        while batch.len() < max_batch_size
            && start_time.elapsed() < BATCH_INTERVAL
            && let Some(entry) = entries.next()
        {
            batch.push(entry);
        }
        let Some(id) = id.upgrade().map(ListId) else { return };
        let is_last = entries.peek().is_none();
        sender.send_event(Event::Storage(StorageEvent::ListBatch { id, batch, is_last }));
        if is_last {
            return;
        }
        max_batch_size = usize::MAX;
    }
}
