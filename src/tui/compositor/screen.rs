//! The `Screen` trait and the messages that screens receive.

use std::time::Instant;

use crossterm::event::{KeyCode, KeyEvent};

use super::context::Context;
use crate::games::AnyGame;
use crate::session::Session;
use crate::tui::connection::ServerMessage;
use crate::tui::effects::engine::{EngineResponse, EngineTask};
use crate::tui::effects::storage::StorageEvent;
use crate::tui::widgets::scene::Scene;
use crate::tui::widgets::scroll::ScrollEvent;

/// One layer of the interface. Implementations perform no I/O and read no clock.
///
/// Only the top screen receives input. Every screen receives each [`ScreenMessage`] and each tick.
pub trait Screen: Send + 'static {
    /// The action type of the screen's buttons, click targets and shortcut keys.
    type Action: Clone + 'static;

    /// Whether the screen below remains visible and continues to use the engine.
    const IS_OVERLAY: bool = false;

    fn draw(&self, scene: &mut Scene<Self::Action>, context: &Context);

    fn handle_action(&mut self, action: Self::Action, context: &mut Context);

    /// Handles `key`. An ignored key is then matched against the shortcuts registered in [`Screen::draw`].
    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult;

    /// Called on each click, before the action of its target, if it has one.
    fn handle_click(&mut self) {}

    /// Called when the target under the mouse changes, with the new target's action, if any.
    fn handle_hover(&mut self, _: Option<&Self::Action>) {}

    /// Handles a mouse wheel `event`. The default implementation maps it to the Up and Down keys.
    fn handle_scroll(&mut self, event: ScrollEvent, context: &mut Context) {
        if event.delta_y != 0 {
            self.handle_key(if event.delta_y > 0 { KeyCode::Up } else { KeyCode::Down }.into(), context);
        }
    }

    fn handle_paste(&mut self, _: &str, _: &mut Context) {}

    /// Pops the screen's [`ReplyQueue`](super::ReplyQueue). A screen that has one must implement this.
    fn take_reply(&mut self) -> Option<Self::Action> {
        None
    }

    /// Executes the oldest action that a dialog has sent, and returns whether there was one.
    fn handle_reply(&mut self, context: &mut Context) -> bool {
        self.take_reply().map(|action| self.handle_action(action, context)).is_some()
    }

    fn handle_message(&mut self, _: &ScreenMessage, _: &mut Context) {}

    /// Called after every event.
    fn handle_tick(&mut self, _: &mut Context) {}

    /// Returns the time at which the screen requires a tick even if no event occurs.
    fn get_next_tick(&self, _: &Context) -> Option<Instant> {
        None
    }

    /// Returns whether a file operation is pending. Keys are queued until it completes, so type-ahead is safe.
    fn is_waiting(&self) -> bool {
        false
    }

    /// Returns the task for the engine to run while this screen is visible.
    fn get_engine_request(&self) -> Option<ScreenEngineRequest<'_>> {
        None
    }

    /// Handles a response to the current engine request.
    fn handle_engine_response(&mut self, _: EngineResponse, _: &mut Context) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventResult {
    Consumed,
    Ignored,
}

/// A message that is broadcast to every screen on the stack.
#[derive(Debug)]
pub enum ScreenMessage {
    /// The window was resized, and is at least the minimum size.
    Resized,
    Storage(StorageEvent),
    Server(ServerMessage),
}

/// A screen's engine request. The engine is restarted whenever `task` or `revision` changes.
pub struct ScreenEngineRequest<'a> {
    pub task: EngineTask,
    pub revision: u64,
    pub session: &'a Session,
    /// The position to analyze.
    pub position: &'a AnyGame,
}
