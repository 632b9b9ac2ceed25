//! The events that the app consumes, and the effects that it returns to the runtime.

pub mod engine;
pub mod network;
pub mod storage;

use crossterm::event::Event as TerminalEvent;
use engine::{EngineQuery, EngineResponse};
use storage::{StorageCommand, StorageEvent};

use super::settings::UserSettings;

/// An input to the app.
#[derive(Debug)]
pub enum Event {
    /// A key, mouse, paste or resize event.
    Terminal(TerminalEvent),
    /// The app's timer has expired.
    Tick,
    /// A response to the [`EngineQuery`] with this ID.
    Engine(u64, EngineResponse),
    /// A message to display on any screen.
    Notice(String),
    Storage(StorageEvent),
    Network(network::NetworkEvent),
}

impl Event {
    /// Converts parsed `input`. A paste that the parser truncated at `max_paste_bytes` becomes a notice.
    pub(super) fn from_input(input: TerminalEvent, max_paste_bytes: usize) -> Event {
        match input {
            TerminalEvent::Paste(text) if text.len() > max_paste_bytes => {
                Event::Notice(format!("The paste was rejected: the limit is {max_paste_bytes} bytes."))
            }
            input => Event::Terminal(input),
        }
    }
}

/// An operation that the runtime executes, because the app performs no I/O and never blocks.
#[derive(Debug)]
pub enum Effect {
    /// Cancel the running query, and start this one, if any.
    QueryEngine(Option<EngineQuery>),
    Storage(StorageCommand),
    SaveSettings(UserSettings),
    CopyToClipboard(String),
    /// Restore the terminal and suspend the process.
    Suspend,
    Network(network::NetworkCommand),
}
