//! Rendering of list entries: a table in a wide window, or two lines per entry in a narrow one.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Rect};
use ratatui_core::style::Style;
use ratatui_core::text::Line;

use super::list::EntryList;
use crate::record::library::{EntryContent, EntryLocation, GameSummary, ListEntry};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::geometry::get_row;
use crate::tui::widgets::scene::Scene;
use crate::tui::widgets::text::measure_width;
use crate::tui::widgets::theme::Color;

const MIN_TABLE_WIDTH: u16 = 70;
const MIN_NUMBER_WIDTH: usize = 3;

/// The width of the date column and of the result column.
const VALUE_WIDTH: u16 = 10;
const MOVES_WIDTH: u16 = 7;
const MAX_DESCRIPTION_LENGTH: usize = 1000;

const COLUMN_HEADINGS: [&str; 6] = ["No.", "Players", "Event or game", "Date", "Result", "  Moves"];

/// Returns the number of entries that fit in `area`.
pub fn compute_page_size(area: Rect) -> usize {
    let row_count = if area.width >= MIN_TABLE_WIDTH { area.height.saturating_sub(1) } else { area.height / 2 };
    usize::from(row_count.max(1))
}

/// Draws the entries of `list`, starting at `first_row`. The click action of an entry is its row index.
pub fn draw_rows(scene: &mut Scene<usize>, area: Rect, list: &EntryList, first_row: usize) {
    let is_table = area.width >= MIN_TABLE_WIDTH;
    let is_numbered = list.get(first_row).is_some_and(|entry| entry.path().is_none());
    let number_width = if is_numbered { list.total_count().to_string().len().max(MIN_NUMBER_WIDTH) as u16 } else { 0 };
    // If no entry has a date, the width of that column is used for the players and the event.
    let date_width = if list.has_dates() { VALUE_WIDTH } else { 0 };
    let widths = [Length(number_width), Fill(1), Fill(1), Length(date_width), Length(VALUE_WIDTH), Length(MOVES_WIDTH)];
    let columns: [Rect; 6] =
        Layout::horizontal(widths).spacing(1).areas(Rect { x: area.x + 1, width: area.width - 1, ..area });
    if is_table {
        for (column, heading) in columns.into_iter().zip(COLUMN_HEADINGS) {
            scene.draw_colored_text(column, heading, Color::Faint);
        }
    }
    let (first_line, height) = if is_table { (1, 1) } else { (0, 2) };
    for (offset, index) in (0..).zip(first_row..first_row + compute_page_size(area)) {
        let Some(entry) = list.get(index) else { break };
        let row_area = Rect { height, ..get_row(area, first_line + offset * height) }.intersection(area);
        let style = get_row_style(scene, entry, index == list.selected_row(), row_area);
        for line in row_area.rows() {
            scene.draw_text(line, Line::styled(" ".repeat(line.width.into()), style));
        }
        if index == list.selected_row() {
            scene.draw_text(Rect { width: 1, ..row_area }, Line::styled(">", style));
        }
        if is_table {
            draw_table_row(scene, columns.map(|column| Rect { y: row_area.y, ..column }), entry, style);
        } else {
            draw_two_line_row(scene, Rect { x: row_area.x + 1, width: row_area.width - 1, ..row_area }, entry, style);
        }
        scene.add_target(row_area, index);
    }
}

fn get_row_style(canvas: &Canvas, entry: &ListEntry, is_selected: bool, row_area: Rect) -> Style {
    match entry.content {
        _ if is_selected => canvas.theme.get_highlight_style(Color::Dark, Color::Gold),
        _ if canvas.hovered_area == Some(row_area) => canvas.theme.get_style(Color::White, Color::Button),
        EntryContent::Invalid(_) => canvas.theme.get_text_style(Color::Warning),
        EntryContent::Collection | EntryContent::Directory => canvas.theme.get_text_style(Color::Accent),
        EntryContent::Game(_) => canvas.theme.get_text_style(Color::Plain),
    }
}

fn draw_table_row(canvas: &mut Canvas, [number_area, rest @ ..]: [Rect; 6], entry: &ListEntry, style: Style) {
    if let EntryLocation::InCollection { number, .. } = entry.location {
        canvas.draw_text(number_area, Line::styled(number.to_string(), style).right_aligned());
    }
    let Some(game) = entry.summary() else {
        return canvas.draw_clipped_text(rest[0].union(rest[4]), &describe_non_game_entry(entry), style);
    };
    let date = game.date.clone().unwrap_or_default();
    let moves = if game.problem_result.is_some() { "problem".to_owned() } else { format!("{:>7}", game.move_count) };
    let texts = [format_players(game), format_title(game), date, game.format_result().to_owned(), moves];
    for (column, text) in rest.into_iter().zip(texts) {
        canvas.draw_clipped_text(column, &text, style);
    }
}

fn draw_two_line_row(canvas: &mut Canvas, area: Rect, entry: &ListEntry, style: Style) {
    let number = match entry.location {
        EntryLocation::InCollection { number, .. } => format!("{number}. "),
        EntryLocation::Path(_) => String::new(),
    };
    let Some(game) = entry.summary() else {
        return canvas.draw_clipped_text(area, &format!("{number}{}", describe_non_game_entry(entry)), style);
    };
    let lines = [
        (format!("{number}{}", format_players(game)), game.format_result()),
        (format!("  {}", format_title(game)), game.date.as_deref().unwrap_or_default()),
    ];
    for (line, (left, right)) in area.rows().zip(lines) {
        let right_width = measure_width(right).min(VALUE_WIDTH);
        canvas.draw_clipped_text(Rect { width: line.width.saturating_sub(right_width + 1), ..line }, &left, style);
        let right_area = Rect { x: line.right().saturating_sub(right_width), width: right_width, ..line };
        canvas.draw_clipped_text(right_area, right, style);
    }
}

fn format_players(game: &GameSummary) -> String {
    game.players.join(" - ")
}

fn format_title(game: &GameSummary) -> String {
    game.event.clone().unwrap_or_else(|| game.kind.format_title())
}

fn describe_non_game_entry(entry: &ListEntry) -> String {
    match (&entry.content, &entry.location) {
        (EntryContent::Invalid(error), EntryLocation::InCollection { .. }) => format!("Invalid: {error}"),
        (EntryContent::Invalid(error), EntryLocation::Path(_)) => format!("{}: {error}", entry.format_name()),
        (EntryContent::Directory, _) => format!("{}/", entry.format_name()),
        _ => format!("{} (several games)", entry.format_name()),
    }
}

/// Returns the description of `entry` for the status line, because its row may be truncated.
pub fn describe_entry(entry: &ListEntry) -> String {
    let description = match entry.summary() {
        Some(game) => {
            let parts =
                [Some(format_players(game)), game.event.clone(), Some(game.kind.format_title()), game.date.clone()];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
        }
        None => describe_non_game_entry(entry),
    };
    description.chars().take(MAX_DESCRIPTION_LENGTH).collect()
}
