//! The layout of the game view.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Rect};

use crate::tui::widgets::environment::Environment;

const FOOTER_HEIGHT: u16 = 3;
const NARROW_FOOTER_HEIGHT: u16 = 5;

/// Minimum window height at which a blank row separates the board from the title bar and from the footer.
const MIN_PADDED_HEIGHT: u16 = 32;

/// Minimum side panel width, unless that would leave less than [`RESERVED_BOARD_WIDTH`] for the board.
const MIN_PANEL_WIDTH: u16 = 28;
const MAX_PANEL_WIDTH: u16 = 46;
const RESERVED_BOARD_WIDTH: u16 = 52;

#[derive(Clone, Copy, Debug)]
pub struct GameRegions {
    pub board: Rect,
    pub panel: Rect,
    pub footer: Rect,
    pub arrangement: Arrangement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    SideBySide,
    /// The window is narrow and the panel is collapsed: its area is empty.
    BoardOnly,
    /// The window is narrow and the panel is expanded: it occupies the board's area.
    PanelOnly,
}

impl GameRegions {
    pub fn from_env(env: &Environment) -> GameRegions {
        let window = env.area;
        let padding = u16::from(window.height >= MIN_PADDED_HEIGHT);
        let footer_height = if env.is_narrow() { NARROW_FOOTER_HEIGHT } else { FOOTER_HEIGHT };
        let [_, body, footer] =
            Layout::vertical([Length(1), Fill(1), Length(footer_height)]).spacing(padding).areas(window);
        if env.is_narrow() && env.is_panel_expanded {
            return GameRegions { board: body, panel: body, footer, arrangement: Arrangement::PanelOnly };
        } else if env.is_narrow() {
            return GameRegions { board: body, panel: Rect::ZERO, footer, arrangement: Arrangement::BoardOnly };
        }
        let min_width = window.width.saturating_sub(RESERVED_BOARD_WIDTH).min(MIN_PANEL_WIDTH);
        let panel_width = (window.width / 4).clamp(min_width, MAX_PANEL_WIDTH);
        let [board, panel] = Layout::horizontal([Fill(1), Length(panel_width)]).spacing(1).areas(body);
        GameRegions { board, panel, footer, arrangement: Arrangement::SideBySide }
    }

    pub fn is_board_visible(&self) -> bool {
        self.arrangement != Arrangement::PanelOnly
    }
}
