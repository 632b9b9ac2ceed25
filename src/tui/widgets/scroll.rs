//! Mouse wheel events.

use ratatui_core::layout::Position;

/// One step of the mouse wheel at `position`. Positive deltas scroll right and up.
#[derive(Clone, Copy, Debug)]
pub struct ScrollEvent {
    pub position: Position,
    pub delta_x: i8,
    pub delta_y: i8,
}
