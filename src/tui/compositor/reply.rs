//! The typed channel from a dialog to the screen that opened it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::tui::widgets::scene::Button;

/// A callback that a dialog invokes with its result of type `T`, which decouples it from the screen that opened it.
#[derive(Clone)]
pub struct Reply<T = ()>(Arc<dyn Fn(T) + Send + Sync>);

impl<T> Reply<T> {
    /// Queues an action for the screen that created this reply. It runs after the sender's transitions are applied.
    pub fn send(&self, value: T) {
        (self.0)(value);
    }
}

/// The actions that dialogs have sent to one screen. That screen owns the queue, and pops it in
/// [`Screen::take_reply`](super::Screen::take_reply), which makes `A` its action type.
pub struct ReplyQueue<A>(Arc<Mutex<VecDeque<A>>>);

impl<A> Default for ReplyQueue<A> {
    fn default() -> Self {
        ReplyQueue(Arc::default())
    }
}

impl<A: Clone + Send + Sync + 'static> ReplyQueue<A> {
    /// Returns a reply that queues `action`.
    pub fn bind_action(&self, action: A) -> Reply {
        self.bind_constructor(move |()| action.clone())
    }

    /// Returns a reply that queues the action that `create_action` makes from the dialog's result.
    pub fn bind_constructor<T>(&self, create_action: impl Fn(T) -> A + Send + Sync + 'static) -> Reply<T> {
        let queue = Arc::clone(&self.0);
        Reply(Arc::new(move |value| {
            queue.lock().unwrap_or_else(PoisonError::into_inner).push_back(create_action(value));
        }))
    }

    /// Replaces the action of each of `buttons` with a reply that queues it.
    pub fn bind_buttons(&self, buttons: Vec<Button<A>>) -> Vec<Button<Reply>> {
        buttons.into_iter().map(|button| button.map(|action| self.bind_action(action))).collect()
    }

    /// Removes the oldest action.
    pub fn pop(&self) -> Option<A> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop_front()
    }
}
