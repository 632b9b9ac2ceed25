//! The channel from the worker threads to the event loop.

use std::sync::mpsc::{self, Receiver, Sender};

use crate::tui::effects::Event;

pub enum RuntimeMessage {
    Event(Event),
    /// A chunk of terminal input, which may end at any byte.
    #[cfg(unix)]
    InputBytes(Vec<u8>),
    /// SIGTSTP was received.
    #[cfg(unix)]
    Suspend,
    /// SIGCONT was received. The terminal's state is unknown.
    #[cfg(unix)]
    Continue,
    /// A termination signal was received, or the terminal was closed.
    Stop,
}

/// Sends messages to the event loop from any thread. They are discarded after the loop has exited.
#[derive(Clone)]
pub struct EventSender(Sender<RuntimeMessage>);

impl EventSender {
    pub fn new() -> (EventSender, Receiver<RuntimeMessage>) {
        let (sender, receiver) = mpsc::channel();
        (EventSender(sender), receiver)
    }

    pub fn send_event(&self, event: Event) {
        self.send_message(RuntimeMessage::Event(event));
    }

    pub fn send_message(&self, message: RuntimeMessage) {
        _ = self.0.send(message);
    }
}
