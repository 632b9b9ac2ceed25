//! The chrome around a screen's content: the title bar and the status line.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Alignment, Layout, Rect};

use super::canvas::Canvas;
use super::environment::MIN_WIDE_WINDOW_WIDTH;
use super::geometry::get_row;
use super::scene::{Button, Scene};
use super::text::{elide_middle, measure_width, wrap_text};
use super::theme::Color;

/// Title width that has priority over button labels. It is larger in a narrow window, which has no side panel.
const RESERVED_TITLE_WIDTH: u16 = 15;
const NARROW_RESERVED_TITLE_WIDTH: u16 = 22;

const MAX_NOTICE_HEIGHT: usize = 5;

/// The shortcut of the button that returns to the menu.
const MENU_KEY: char = 'm';

/// Returns the area of `window` below the title bar.
pub fn get_body_area(window: Rect) -> Rect {
    let [_, body] = Layout::vertical([Length(1), Fill(1)]).areas(window);
    body
}

/// Draws `title`, `caption` and the right-aligned `buttons` on the first row of `window`.
pub fn draw_title_bar<A: Clone>(
    scene: &mut Scene<A>,
    window: Rect,
    title: &str,
    caption: Option<&str>,
    buttons: &[Button<A>],
) {
    let bar = get_row(window, 0);
    let max_width =
        if window.width < MIN_WIDE_WINDOW_WIDTH { NARROW_RESERVED_TITLE_WIDTH } else { RESERVED_TITLE_WIDTH };
    let text_width = 1 + caption.map_or(measure_width(title).min(max_width), measure_width);
    let buttons = &abbreviate_buttons(buttons, bar.width.saturating_sub(text_width));
    let width = buttons.iter().map(Button::width).sum();
    let [title_area, right] = Layout::horizontal([Fill(1), Length(width)]).areas(bar);
    scene.fill_area(bar, Color::Button);
    draw_title(scene, title_area, title, caption);
    scene.add_buttons(right, buttons, Alignment::Right, None);
}

/// Returns `buttons` with labels removed from left to right until they fit `width`. The menu button's is removed last.
fn abbreviate_buttons<A: Clone>(buttons: &[Button<A>], width: u16) -> Vec<Button<A>> {
    let mut buttons = buttons.to_vec();
    let mut indices: Vec<_> = (0..buttons.len()).filter(|&index| buttons[index].key.is_some()).collect();
    indices.sort_by_key(|&index| buttons[index].key == Some(MENU_KEY));
    for index in indices {
        if buttons.iter().map(Button::width).sum::<u16>() > width {
            buttons[index].label.clear();
        }
    }
    buttons
}

fn draw_title(canvas: &mut Canvas, area: Rect, title: &str, caption: Option<&str>) {
    let style = canvas.theme.get_style(Color::White, Color::Button);
    // `caption` has priority, because it may contain a rejoin code that must not be truncated.
    let (title, caption) = match caption {
        None => (format!(" {title}"), String::new()),
        Some(caption) if 3 + measure_width(title) + measure_width(caption) <= area.width => {
            (format!(" {title}"), format!("  {caption}"))
        }
        Some(caption) if measure_width(caption) < area.width => (String::new(), format!(" {caption}")),
        Some(caption) => (String::new(), caption.to_owned()),
    };
    let [left, right] = Layout::horizontal([Length(measure_width(&title)), Fill(1)]).areas(area);
    // Elide the middle, because a game's title ends with the board size.
    canvas.draw_clipped_text(left, &elide_middle(title, left.width.into()), style.bold());
    canvas.draw_clipped_text(right, &caption, style);
}

/// Draws `notice`, or `help` if there is none, at the bottom of `area`. Returns the area above it.
pub fn draw_status_line(canvas: &mut Canvas, area: Rect, notice: Option<&str>, help: &str) -> Rect {
    let color = if notice.is_some() { Color::Warning } else { Color::Faint };
    let lines = wrap_text(notice.unwrap_or(help), area.width.saturating_sub(2));
    let [content_area, status_area] =
        Layout::vertical([Fill(1), Length(lines.len().min(MAX_NOTICE_HEIGHT) as u16)]).areas(area);
    canvas.draw_centered_lines(status_area, canvas.theme.create_spans(lines, color));
    content_area
}
