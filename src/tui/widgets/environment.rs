//! Global state that every widget can read.

use std::time::Instant;

use ratatui_core::layout::Rect;

use super::theme::Theme;
use crate::tui::settings::UserSettings;

/// Minimum window width at which the side panel fits beside the board.
pub const MIN_WIDE_WINDOW_WIDTH: u16 = 72;

#[derive(Clone, Copy, Debug)]
pub struct Environment {
    /// The area of the entire window.
    pub area: Rect,
    pub now: Instant,
    pub theme: Theme,
    /// Whether moves are animated. A command-line option can disable this without changing `settings`.
    pub should_animate: bool,
    pub settings: UserSettings,
    /// Whether a narrow window displays the side panel instead of the board.
    pub is_panel_expanded: bool,
}

impl Environment {
    pub fn is_narrow(&self) -> bool {
        self.area.width < MIN_WIDE_WINDOW_WIDTH
    }
}
