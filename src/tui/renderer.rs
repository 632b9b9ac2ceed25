//! Encodes the difference between consecutive frames as escape sequences, for a local or remote terminal.

use std::fmt::Write;

use anstyle::{Ansi256Color, Effects, RgbColor};
use crossterm::Command;
use crossterm::clipboard::CopyToClipboard;
use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Position;
use ratatui_core::style::{Color, Modifier};

use super::app::App;
use super::compositor::Context;
use super::widgets::paint::paint_canvas;
use super::widgets::text::measure_width;

/// Saves the title, enables the alternate screen, mouse tracking and bracketed paste, and disables line wrap.
pub const ENTER_FULL_SCREEN: &str =
    "\x1b[22;2t\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1000h\x1b[?1002h\x1b[?1003h\x1b[?1006h\x1b[?2004h";

/// Reverts [`ENTER_FULL_SCREEN`].
pub const LEAVE_FULL_SCREEN: &str =
    "\x1b[23;2t\x1b[0m\x1b[?2004l\x1b[?1006l\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?7h\x1b[?1049l\x1b[?25h";

/// Pops the title that [`ENTER_FULL_SCREEN`] pushed, and pushes it again.
const RESTORE_TITLE: &str = "\x1b[23;2t\x1b[22;2t";
const PROGRAM_TITLE: &str = "Super Connect Four";
const BELL: char = '\x07';

const RESET_STYLE: &str = "\x1b[0m";
const CLEAR_SCREEN: &str = "\x1b[0m\x1b[2J";
const BEGIN_SYNCHRONIZED_UPDATE: &str = "\x1b[?2026h";
const END_SYNCHRONIZED_UPDATE: &str = "\x1b[?2026l";
const HIDE_CURSOR: &str = "\x1b[?25l";
const SHOW_CURSOR: &str = "\x1b[?25h";

/// Stores the previous frame, and encodes only the cells that change.
///
/// Ratatui's backend is unsuitable: it reads the size and `NO_COLOR` from this process, which is wrong for an SSH
/// session, and it encodes the 16 ANSI colors in the 256-color format.
#[derive(Debug, Default)]
pub struct Renderer {
    previous_frame: Buffer,
    caret: Option<Position>,
    /// The app's repaint count when the screen was last cleared.
    repaint_count: u32,
    title: Option<&'static str>,
    /// The app's bell count at the previous frame.
    bell_count: u32,
}

impl Renderer {
    /// Returns the output that updates the terminal to the current state of `app`. It is empty if nothing changed.
    pub fn refresh(&mut self, app: &App) -> String {
        let canvas = app.draw_canvas();
        let mut frame = Buffer::empty(app.context().env.area);
        paint_canvas(&canvas, &mut frame);
        let mut output = String::new();
        if self.previous_frame.area != frame.area || self.repaint_count != app.repaint_count() {
            self.previous_frame = Buffer::empty(frame.area);
            self.repaint_count = app.repaint_count();
            output.push_str(CLEAR_SCREEN);
            // Suspending restores the original title, so invalidate the cached one.
            self.title = self.title.map(|_| "");
        }
        write_changes(&mut output, &self.previous_frame, &frame);
        if !output.is_empty() || self.caret != canvas.caret {
            if self.caret.is_some() {
                output.insert_str(0, HIDE_CURSOR);
            }
            if let Some(caret) = canvas.caret {
                write_cursor_move(&mut output, caret);
                output.push_str(SHOW_CURSOR);
            }
        }
        self.previous_frame = frame;
        self.caret = canvas.caret;
        self.write_alerts(&mut output, app.context());
        if output.is_empty() { output } else { [BEGIN_SYNCHRONIZED_UPDATE, &output, END_SYNCHRONIZED_UPDATE].concat() }
    }

    /// Writes the title and the bell. A title is terminated by ST, so that every BEL in `output` is an alert.
    fn write_alerts(&mut self, output: &mut String, context: &Context) {
        let has_alerts_enabled = context.env.settings.has_alerts_enabled;
        let title = context.window_title.filter(|_| has_alerts_enabled);
        if std::mem::replace(&mut self.title, title) != title {
            _ = match title {
                Some(title) => write!(output, "\x1b]2;{title} - {PROGRAM_TITLE}\x1b\\"),
                // Set a neutral title first, for terminals that have no title stack.
                None => write!(output, "\x1b]2;{PROGRAM_TITLE}\x1b\\{RESTORE_TITLE}"),
            };
        }
        if std::mem::replace(&mut self.bell_count, context.bell_count) != context.bell_count && has_alerts_enabled {
            output.push(BELL);
        }
    }
}

/// Returns the OSC 52 sequence that copies `text` to the clipboard.
pub fn encode_clipboard_sequence(text: &str) -> String {
    let mut sequence = String::new();
    // Writing to a string cannot fail.
    _ = CopyToClipboard::to_clipboard_from(text).write_ansi(&mut sequence);
    sequence
}

fn write_changes(output: &mut String, previous_frame: &Buffer, frame: &Buffer) {
    let mut style = CellStyle::DEFAULT;
    let mut cursor = None;
    for (x, y, cell) in previous_frame.diff_iter(frame) {
        if cursor != Some(Position { x, y }) {
            write_cursor_move(output, Position { x, y });
        }
        // The foreground color of a space is invisible, so a row of empty cells needs no style change.
        let is_blank = cell.symbol() == " " && cell.modifier.is_empty() && style.modifier.is_empty();
        let fg = if is_blank { style.fg } else { cell.fg };
        style.write_transition(CellStyle { fg, bg: cell.bg, modifier: cell.modifier }, output);
        // The width of emoji varies by terminal, so the cursor is repositioned after any symbol that may be wide.
        let is_narrow = cell.symbol().len() == 1 || matches!(cell.symbol().parse(), Ok('─'..='▟' | '●'));
        output.push_str(if is_narrow { cell.symbol() } else { truncate_joined_emoji(cell.symbol()) });
        cursor = is_narrow.then_some(Position { x: x + 1, y });
    }
    style.write_transition(CellStyle::DEFAULT, output);
}

/// Returns the first character of `symbol` if a terminal without emoji joining would overflow the cell.
fn truncate_joined_emoji(symbol: &str) -> &str {
    let mut parts = symbol.split_inclusive(|_| true);
    let unjoined_width: u16 = parts.clone().map(measure_width).sum();
    if unjoined_width > measure_width(symbol) { parts.next().unwrap_or(symbol) } else { symbol }
}

fn write_cursor_move(output: &mut String, Position { x, y }: Position) {
    _ = write!(output, "\x1b[{};{}H", y + 1, x + 1);
}

/// The terminal's SGR state.
#[derive(Clone, Copy, PartialEq, Eq)]
struct CellStyle {
    fg: Color,
    bg: Color,
    modifier: Modifier,
}

impl CellStyle {
    const DEFAULT: CellStyle = CellStyle { fg: Color::Reset, bg: Color::Reset, modifier: Modifier::empty() };

    /// Writes the SGR codes that change `self` to `target`. Clearing an effect or a color requires a full reset.
    fn write_transition(&mut self, target: CellStyle, output: &mut String) {
        if *self == target {
            return;
        }
        let is_color_cleared = |old: Color, new: Color| old != Color::Reset && new == Color::Reset;
        if !target.modifier.contains(self.modifier)
            || is_color_cleared(self.fg, target.fg)
            || is_color_cleared(self.bg, target.bg)
        {
            output.push_str(RESET_STYLE);
            *self = CellStyle::DEFAULT;
        }
        let added = target.modifier - self.modifier;
        let effects = Effects::new()
            .set(Effects::BOLD, added.contains(Modifier::BOLD))
            .set(Effects::DIMMED, added.contains(Modifier::DIM))
            .set(Effects::UNDERLINE, added.contains(Modifier::UNDERLINED))
            .set(Effects::INVERT, added.contains(Modifier::REVERSED));
        let to_changed_color = |old: Color, new: Color| to_ansi_color(new).filter(|_| old != new);
        let style = anstyle::Style::new()
            .fg_color(to_changed_color(self.fg, target.fg))
            .bg_color(to_changed_color(self.bg, target.bg));
        _ = write!(output, "{}", style.effects(effects));
        *self = target;
    }
}

fn to_ansi_color(color: Color) -> Option<anstyle::Color> {
    match color {
        Color::Indexed(index) => Some(Ansi256Color(index).into_ansi().map_or(Ansi256Color(index).into(), Into::into)),
        Color::Rgb(red, green, blue) => Some(RgbColor(red, green, blue).into()),
        _ => None,
    }
}
