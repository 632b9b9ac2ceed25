//! A bar chart of a game's value after each move.

use ratatui_core::layout::Rect;

use super::geometry::get_row;
use super::scene::Scene;
use super::theme::Color;

/// Block characters, indexed by filled height in eighths of a cell.
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const ASCII_BLOCKS: [char; 9] = [' ', '_', '_', '-', '-', '-', '#', '#', '#'];

const MAX_BAR_WIDTH: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Bar {
    /// From 0 to 1, or `None` if unknown.
    pub height: Option<f32>,
    /// If set, this bar takes precedence over others that map to the same column.
    pub highlight_color: Option<Color>,
}

/// Draws `bars` in `area` and highlights `current_index`. Each column's click action is the index of its bar.
pub fn draw_bar_chart(scene: &mut Scene<usize>, area: Rect, bars: &[Bar], current_index: Option<usize>) {
    let blocks = if scene.theme.is_ascii { ASCII_BLOCKS } else { BLOCKS };
    let column_count = usize::from(area.width).min(bars.len() * MAX_BAR_WIDTH);
    for (column, column_area) in area.columns().take(column_count).enumerate() {
        let start = column * bars.len() / column_count;
        let indices = start..((column + 1) * bars.len() / column_count).max(start + 1);
        let find_highlighted = || indices.clone().find(|&index| bars[index].highlight_color.is_some());
        let index =
            current_index.filter(|index| indices.contains(index)).or_else(find_highlighted).unwrap_or(indices.end - 1);
        let color = if current_index == Some(index) {
            Color::Accent
        } else {
            bars[index].highlight_color.unwrap_or(Color::Faint)
        };
        if let Some(height) = bars[index].height {
            // A height of 0 maps to one eighth, so that the bar remains visible.
            let eighths = 1 + (height * f32::from(8 * area.height - 1)).round() as u16;
            for level in 0..area.height {
                let block = blocks[usize::from(eighths.saturating_sub(8 * level).min(8))];
                scene.draw_colored_text(get_row(column_area, area.height - 1 - level), block, color);
            }
        } else {
            scene.draw_colored_text(get_row(column_area, area.height / 2), "·", color);
        }
        scene.add_target(column_area, index);
    }
}
