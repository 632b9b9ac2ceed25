//! Rendering of the library screen, except for its rows.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Alignment, Layout, Margin, Rect};

use super::{Action, LibraryScreen, OpenMode, rows};
use crate::record::library::{EntryContent, ListSource};
use crate::text::{format_count, visible};
use crate::tui::compositor::Context;
use crate::tui::screens::title_bar;
use crate::tui::widgets::geometry::center_rect;
use crate::tui::widgets::page;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text::{measure_width, wrap_text};
use crate::tui::widgets::theme::Color;

/// The maximum list width, which limits the distance between the players and the result.
const MAX_LIST_WIDTH: u16 = 130;

/// The minimum width at which the search bar uses its long labels.
const MIN_WIDE_SEARCH_BAR_WIDTH: u16 = 60;

const MAX_SCORE_HEIGHT: usize = 3;

struct LibraryLayout {
    search: Rect,
    rows: Rect,
    score: Rect,
    buttons: Rect,
    status_line: Rect,
}

fn compute_layout(screen: &LibraryScreen, context: &Context) -> LibraryLayout {
    let body = page::get_body_area(context.env.area);
    let area = body.inner(Margin::new(body.width.saturating_sub(MAX_LIST_WIDTH) / 2, 0));
    let score_height =
        screen.score_text.as_ref().map_or(0, |score| wrap_text(score, area.width).len().min(MAX_SCORE_HEIGHT) as u16);
    let heights = [Length(1), Fill(1), Length(score_height), Length(1), Length(2)];
    let [search, rows, score, buttons, status_line] = Layout::vertical(heights).areas(area);
    LibraryLayout { search, rows, score, buttons, status_line }
}

/// Returns the number of entries that are visible at once.
pub fn compute_page_size(screen: &LibraryScreen, context: &Context) -> usize {
    rows::compute_page_size(compute_layout(screen, context).rows)
}

pub fn draw_screen(screen: &LibraryScreen, scene: &mut Scene<Action>, context: &Context) {
    let layout = compute_layout(screen, context);
    let title_buttons = title_bar::build_buttons("Back", Action::Title);
    page::draw_title_bar(scene, context.env.area, &format_title(screen), None, &title_buttons);
    draw_search_bar(screen, scene, layout.search);
    if screen.list.get_selected_entry().is_some() {
        scene.draw_nested(Action::ClickRow, |scene| {
            rows::draw_rows(scene, layout.rows, &screen.list, screen.scroll_offset)
        });
    } else {
        let center = center_rect(layout.rows, layout.rows.width, 1);
        scene.draw_centered_text(center, context.env.theme.create_span(get_empty_message(screen), Color::Faint));
    }
    if let Some(score) = &screen.score_text {
        let lines = context.env.theme.create_spans(wrap_text(score, layout.score.width), Color::Accent);
        scene.draw_centered_lines(layout.score, lines);
    }
    scene.add_buttons(layout.buttons, &build_buttons(screen), Alignment::Center, None);
    let help_text = match screen.list.get_selected_entry() {
        _ if screen.is_searching => "Type words to look for. Enter keeps the search, and Esc drops it.".to_owned(),
        Some(entry) => rows::describe_entry(entry),
        None => "Esc goes back.".to_owned(),
    };
    page::draw_status_line(scene, layout.status_line, context.notice.as_deref(), &help_text);
}

fn format_title(screen: &LibraryScreen) -> String {
    let path = match &screen.source {
        ListSource::Library => return "Library".to_owned(),
        ListSource::Directory(directory) => directory,
        ListSource::Collection(collection) => collection.path(),
    };
    visible(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()).into_owned()
}

fn build_buttons(screen: &LibraryScreen) -> Vec<Button<Action>> {
    let mut buttons = Vec::new();
    match screen.list.get_selected_entry().map(|entry| &entry.content) {
        Some(EntryContent::Game(_)) => {
            match screen.get_default_mode() {
                OpenMode::Resume => buttons.push(Button::new('r', "Resume", Action::Open(OpenMode::Resume))),
                OpenMode::Solve => buttons.push(Button::new('p', "Solve", Action::Open(OpenMode::Solve))),
                OpenMode::Study => {}
            }
            buttons.push(Button::new('s', "Study", Action::Open(OpenMode::Study)));
            if screen.is_library() {
                buttons.push(Button::new('d', "Delete", Action::PromptDelete));
            }
        }
        Some(EntryContent::Collection | EntryContent::Directory) => {
            buttons.push(Button::without_key("Enter List its games", Action::Open(OpenMode::Study)));
        }
        Some(EntryContent::Invalid(_)) | None => {}
    }
    buttons.push(Button::new('o', "Open…", Action::PromptOpenFile));
    buttons
}

fn draw_search_bar(screen: &LibraryScreen, scene: &mut Scene<Action>, area: Rect) {
    let is_narrow = area.width < MIN_WIDE_SEARCH_BAR_WIDTH;
    let match_count = screen.list.iter_matching().len();
    let total = screen.list.total_count();
    let noun = if matches!(screen.source, ListSource::Directory(_)) { "item" } else { "game" };
    let count = if match_count == total { format_count(total, noun) } else { format!("{match_count} of {total}") };
    let count = format!(" {count}{} ", if screen.is_complete { "" } else { "…" });
    let search = Button::new('/', if is_narrow { "" } else { "Search" }, Action::FocusSearch);
    let filter = Button::new('f', screen.list.filter().label(), Action::NextFilter);
    let filter_width = if screen.is_library() { filter.width() } else { 0 };
    let widths = [Length(search.width()), Length(1), Fill(1), Length(measure_width(&count)), Length(filter_width)];
    let [search_area, _, field_area, count_area, filter_area] = Layout::horizontal(widths).areas(area);
    scene.add_button(search_area, &search);
    scene.add_target(field_area, Action::FocusSearch);
    if screen.search_field.text().is_empty() && !screen.is_searching {
        let placeholder = if is_narrow { "name or event" } else { "name, event, date or result" };
        scene.draw_colored_text(field_area, placeholder, Color::Faint);
    }
    let style = scene.theme.get_text_style(Color::Plain).bold();
    screen.search_field.draw(scene, field_area, style, screen.is_searching);
    scene.draw_colored_text(count_area, count, Color::Faint);
    if screen.is_library() {
        scene.add_button(filter_area, &filter);
    }
}

fn get_empty_message(screen: &LibraryScreen) -> &'static str {
    match &screen.source {
        _ if !screen.is_complete => "Reading…",
        _ if screen.list.total_count() > 0 => "Nothing matches.",
        ListSource::Library => "Every game that you play is kept here.",
        _ => "There are no games here.",
    }
}
