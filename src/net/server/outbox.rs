//! A connection's queue of outgoing events.
//!
//! A client that reads more slowly than its room changes is not disconnected. Room updates are dropped until its queue
//! is empty, and are then replaced by one snapshot.

use std::sync::Arc;

use tokio::sync::mpsc::{Receiver, Sender, channel};

use crate::net::protocol::Event;

/// Queue length at which room updates start being dropped.
const MAX_BACKLOG: usize = 256;

/// Extra capacity for events that are never dropped. One request in flight per connection bounds their number.
const RESERVED_CAPACITY: usize = 16;

pub(super) struct Outbox {
    queue: Sender<Arc<Event>>,
    state: SyncState,
}

enum SyncState {
    Synchronized,
    /// Room updates have been dropped. A response is deferred, since it must follow the effects of its request.
    Lagging {
        deferred_response: Option<Arc<Event>>,
    },
}

impl Outbox {
    pub fn new() -> (Outbox, Receiver<Arc<Event>>) {
        let (queue, events) = channel(MAX_BACKLOG + RESERVED_CAPACITY);
        (Outbox { queue, state: SyncState::Synchronized }, events)
    }

    pub fn push(&mut self, event: Arc<Event>) {
        let is_full = self.queued_count() >= MAX_BACKLOG;
        match &mut self.state {
            SyncState::Synchronized if is_room_update(&event) && is_full => {
                self.state = SyncState::Lagging { deferred_response: None };
            }
            SyncState::Lagging { .. } if is_room_update(&event) => {}
            SyncState::Lagging { deferred_response } if event.is_response() => *deferred_response = Some(event),
            // This fails only if the connection has closed, in which case a `Disconnect` message follows.
            _ => _ = self.queue.try_send(event),
        }
    }

    pub fn is_lagging(&self) -> bool {
        matches!(self.state, SyncState::Lagging { .. })
    }

    /// If the client is lagging and its queue is empty, queues the snapshot and any deferred response.
    pub fn try_resync(&mut self, build_snapshot: impl FnOnce() -> Option<Event>) {
        if self.queued_count() == 0
            && let SyncState::Lagging { deferred_response } =
                std::mem::replace(&mut self.state, SyncState::Synchronized)
        {
            build_snapshot().map(Arc::new).into_iter().chain(deferred_response).for_each(|event| self.push(event));
        }
    }

    fn queued_count(&self) -> usize {
        self.queue.max_capacity() - self.queue.capacity()
    }
}

/// Returns whether a later `room` snapshot supersedes `event`.
fn is_room_update(event: &Event) -> bool {
    use Event::*;
    matches!(event, Room(_) | Players { .. } | Moved { .. } | DrawOffer { .. } | Ended { .. } | Chat(_))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outbox_over_backlog_drops_updates_then_sends_snapshot_before_response() {
        let (mut outbox, mut events) = Outbox::new();
        let mut drain_events =
            || std::iter::from_fn(|| events.try_recv().ok()).map(Arc::unwrap_or_clone).collect::<Vec<_>>();
        let update = Event::DrawOffer { by: None };
        let response = Event::Ok { id: None };
        let snapshot = Event::Unknown;
        (0..2 * MAX_BACKLOG).for_each(|_| outbox.push(update.clone().into()));
        outbox.push(response.clone().into());
        outbox.try_resync(|| Some(snapshot.clone()));
        assert_eq!(drain_events(), vec![update.clone(); MAX_BACKLOG]);
        outbox.push(update.clone().into());
        outbox.try_resync(|| Some(snapshot.clone()));
        outbox.push(update.clone().into());
        assert_eq!(drain_events(), [snapshot, response, update]);
    }
}
