//! The interface between the server and the user interface that it renders for plain `ssh` clients.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::protocol::{Event, Request};
use crate::engine::{Engine, Limit};

/// The size of a terminal, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowSize {
    pub columns: u16,
    pub rows: u16,
}

/// The properties of a client's terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TerminalInfo {
    /// Both dimensions are nonzero and within the server's limit.
    pub window_size: WindowSize,
    /// The value of `TERM`.
    pub term: String,
    /// The subset of `COLORTERM`, `NO_COLOR`, `LANG`, `LC_ALL` and `LC_CTYPE` that the client sent.
    pub environment: Vec<(String, String)>,
}

/// An input to a [`RemoteScreen`].
#[derive(Clone, Copy, Debug)]
pub enum ScreenInput<'a> {
    /// Raw key and mouse input, which may be split at any byte.
    Bytes(&'a [u8]),
    Resized(WindowSize),
    /// The delay from [`RemoteScreen::compute_tick_delay`] elapsed, or a [`ScreenJob`] produced a result.
    Tick,
    /// A protocol event. The first is always `welcome`.
    Event(&'a Event),
}

/// An engine job that runs on a pool thread and must respect its `Limit`.
///
/// The job sends results to its screen directly, then calls its third argument to trigger a [`ScreenInput::Tick`].
pub type ScreenJob = Box<dyn FnOnce(&mut Engine, &Limit, &dyn Fn()) + Send>;

/// A screen's command to the engine pool. Each command cancels the screen's previous job.
pub enum EngineCommand {
    Start(ScreenJob),
    Cancel,
}

/// One client's server-rendered user interface. Its methods must not perform I/O or block.
pub trait RemoteScreen: Send {
    /// Processes `input`, and returns the resulting requests.
    fn handle_input(&mut self, input: ScreenInput<'_>, now: Instant) -> Vec<Request>;

    /// Takes the most recent engine command. Commands are executed only if the computer player is enabled.
    fn take_engine_command(&mut self) -> Option<EngineCommand> {
        None
    }

    /// Appends a frame to `bytes`, covering all input since the last call. The first call also sets up the terminal.
    fn render_frame(&mut self, bytes: &mut Vec<u8>, now: Instant);

    /// Returns the delay until the next [`ScreenInput::Tick`], if one is needed. It is called after every frame.
    fn compute_tick_delay(&self, now: Instant) -> Option<Duration>;

    /// Returns whether the user has quit.
    fn has_quit(&self) -> bool;

    /// Appends to `bytes` the escape sequences that restore the terminal. It is the last method called.
    fn restore_terminal(&mut self, bytes: &mut Vec<u8>);
}

/// Creates the screen for each terminal client.
pub type ScreenFactory = Arc<dyn Fn(TerminalInfo) -> Box<dyn RemoteScreen> + Send + Sync>;
