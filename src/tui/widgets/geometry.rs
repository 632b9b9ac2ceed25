//! Positioning of a rectangle within another. Use ratatui's `Layout` to split an area.

use ratatui_core::layout::Rect;

/// Returns row `index` of `area`, with height 0 if `index` is out of range.
pub fn get_row(area: Rect, index: u16) -> Rect {
    Rect { y: area.y.saturating_add(index), height: u16::from(index < area.height), ..area }
}

/// Returns a `width` x `height` rectangle centered in `area` and clamped to its size.
///
/// Avoids `Layout`'s constraint solver, because animations call this for every checker in every frame.
pub fn center_rect(area: Rect, width: u16, height: u16) -> Rect {
    let (width, height) = (width.min(area.width), height.min(area.height));
    Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height)
}
