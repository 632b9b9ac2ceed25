//! The stack of screens, and the interface between it and each screen. It depends on no concrete screen.

mod context;
mod layer;
mod reply;
mod screen;
mod stack;

pub use context::Context;
pub use layer::LayerEvent;
pub use reply::{Reply, ReplyQueue};
pub use screen::{EventResult, Screen, ScreenEngineRequest, ScreenMessage};
pub use stack::{LayerId, ScreenStack};

pub use super::widgets::scroll::ScrollEvent;
