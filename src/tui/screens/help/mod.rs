//! The help screen. Its example boards are computed by the game rules, so they cannot contradict them.

mod keys;

use crossterm::event::{KeyCode, KeyEvent};
pub use keys::KeyContext;
use keys::KeyHelpRow;
use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Alignment, Layout, Rect};
use ratatui_core::style::Stylize;
use ratatui_core::text::Line;

use crate::board::Size;
use crate::games::{GameKind, HelpTopic};
use crate::tui::compositor::{Context, EventResult, Screen, ScrollEvent};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::cycle::cycle_index;
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::geometry::center_rect;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text::wrap_text;
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::{before_after, page};

const KEY_COLUMN_WIDTH: usize = 20;
const MAX_WIDTH: u16 = 96;
const MAX_HEIGHT: u16 = 34;
const MAX_TEXT_WIDTH: u16 = 76;

/// The minimum window height at which a blank row follows the title bar.
const MIN_HEIGHT_FOR_TOP_MARGIN: u16 = 22;

/// Displays one page per topic, followed by the pages of key bindings.
pub struct HelpScreen {
    topics: Vec<&'static HelpTopic>,
    key_rows: Vec<KeyHelpRow>,
    page_index: usize,
}

#[derive(Clone, Copy)]
pub enum Action {
    ShowPage(usize),
    Close,
}

impl HelpScreen {
    /// Creates the help for `game`, or for all games if it is `None`.
    pub fn new(game: Option<GameKind>, key_context: KeyContext) -> HelpScreen {
        let topics = match game {
            Some(game) => game.get_help_topics().iter().collect(),
            // The rules are the same at every size.
            None => GameKind::iter_all(Size::MAX).flat_map(GameKind::get_help_topics).collect(),
        };
        HelpScreen { topics, key_rows: key_context.list_keys(game), page_index: 0 }
    }

    /// Creates the help for `game`, opened at the first page of key bindings.
    pub fn with_keys_page(game: GameKind, key_context: KeyContext) -> HelpScreen {
        HelpScreen { page_index: game.get_help_topics().len(), ..HelpScreen::new(Some(game), key_context) }
    }

    /// Splits the key bindings into pages that fit the window.
    fn paginate_keys(&self, env: &Environment) -> Vec<Vec<Line<'static>>> {
        let text_area = compute_layout(env).text;
        let format_binding = |&(keys, description): &KeyHelpRow| -> Vec<Line<'static>> {
            if !env.is_narrow() {
                return vec![Line::from_iter([format!("{keys:KEY_COLUMN_WIDTH$}").bold(), description.into()])];
            }
            let description =
                wrap_text(description, text_area.width - 2).into_iter().map(|line| format!("  {line}").into());
            std::iter::once(keys.bold().into()).chain(description).collect()
        };
        let mut pages = vec![Vec::new()];
        for rows in self.key_rows.iter().map(format_binding) {
            match pages.last_mut() {
                Some(page) if page.len() + rows.len() <= text_area.height.into() => page.extend(rows),
                _ => pages.push(rows),
            }
        }
        pages
    }

    /// Returns the action that displays the page at `offset` from the current one, wrapping around.
    fn build_page_action(&self, offset: isize, env: &Environment) -> Action {
        let page_count = self.topics.len() + self.paginate_keys(env).len();
        Action::ShowPage(cycle_index(self.page_index.min(page_count - 1), offset, page_count))
    }
}

struct HelpLayout {
    tabs: Rect,
    body: Rect,
    /// The part of `body` that contains text.
    text: Rect,
    footer: Rect,
}

fn compute_layout(env: &Environment) -> HelpLayout {
    let has_top_margin = env.area.height >= MIN_HEIGHT_FOR_TOP_MARGIN;
    let [_, area] = Layout::vertical([Length(1 + u16::from(has_top_margin)), Fill(1)]).areas(env.area);
    let area = center_rect(area, MAX_WIDTH, MAX_HEIGHT);
    // In a narrow window the title bar displays the page name instead of the tabs.
    let tabs_height = if env.is_narrow() { 0 } else { 2 };
    let [tabs, body, footer] = Layout::vertical([Length(tabs_height), Fill(1), Length(1)]).areas(area);
    HelpLayout { tabs, body, text: center_rect(body, MAX_TEXT_WIDTH.min(body.width - 2), body.height), footer }
}

impl Screen for HelpScreen {
    type Action = Action;

    // As an overlay, it leaves the engine request of the parent screen running.
    const IS_OVERLAY: bool = true;

    fn draw(&self, scene: &mut Scene<Action>, context: &Context) {
        let env = &context.env;
        let tab_index = self.page_index.min(self.topics.len());
        let HelpLayout { tabs, body, text, footer } = compute_layout(env);
        let names: Vec<_> = self.topics.iter().map(|topic| topic.title).chain(["Keys"]).collect();
        let title = if env.is_narrow() { &format!("How to Play: {}", names[tab_index]) } else { "How to Play" };
        scene.fill_area(env.area, Color::Plain);
        page::draw_title_bar(scene, env.area, title, context.caption.as_deref().filter(|_| !env.is_narrow()), &[]);

        let tab_buttons: Vec<_> =
            (0..).zip(names).map(|(index, name)| Button::without_key(name, Action::ShowPage(index))).collect();
        scene.add_buttons(tabs, &tab_buttons, Alignment::Center, Some(tab_index));
        let buttons = [
            Button::new('←', "Previous", self.build_page_action(-1, env)),
            Button::new('→', "Next", self.build_page_action(1, env)),
            Button::without_key("Esc Close", Action::Close),
        ];
        scene.add_buttons(footer, &buttons, Alignment::Center, None);

        if let Some(topic) = self.topics.get(self.page_index) {
            draw_topic(scene, body, text, topic);
        } else {
            // The page count may have decreased after a resize.
            let page = self.paginate_keys(env).into_iter().take(self.page_index - tab_index + 1).next_back();
            scene.draw_lines(text, page.unwrap_or_default());
        }
    }

    fn handle_action(&mut self, action: Action, context: &mut Context) {
        match action {
            Action::ShowPage(index) => self.page_index = index,
            Action::Close => context.close_screen(),
        }
    }

    fn handle_scroll(&mut self, _: ScrollEvent, _: &mut Context) {}

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        let action = match key.code {
            KeyCode::Left | KeyCode::Up | KeyCode::BackTab | KeyCode::PageUp | KeyCode::Char('h') => {
                self.build_page_action(-1, &context.env)
            }
            KeyCode::Right | KeyCode::Down | KeyCode::Tab | KeyCode::PageDown | KeyCode::Char('l' | ' ') => {
                self.build_page_action(1, &context.env)
            }
            KeyCode::Esc | KeyCode::Enter | KeyCode::Char('?' | 'q') => Action::Close,
            _ => return EventResult::Ignored,
        };
        self.handle_action(action, context);
        EventResult::Consumed
    }
}

fn draw_topic(canvas: &mut Canvas, body: Rect, text_area: Rect, topic: &HelpTopic) {
    let lines = wrap_text(topic.text, text_area.width);
    let [_, boards_area] = Layout::vertical([Length(lines.len() as u16 + 1), Fill(1)]).areas(body);
    canvas.draw_lines(text_area, lines);
    if let Some(boards) = topic.build_example() {
        before_after::draw_boards(canvas, boards_area, &boards, topic.caption);
    }
}
