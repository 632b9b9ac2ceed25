//! Routes events to the screen stack, and synchronizes the engine's query with the visible screen.

use std::collections::VecDeque;
use std::time::{Instant, SystemTime};

use crossterm::event::{
    Event as TerminalEvent, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui_core::layout::{Position, Rect, Size};

use super::compositor::{Context, LayerEvent, LayerId, ScreenMessage, ScreenStack, ScrollEvent};
use super::effects::engine::{EngineQuery, EngineResponse, EngineTask};
use super::effects::storage::StorageEvent;
use super::effects::{Effect, Event};
use super::settings::UserSettings;
use super::widgets::canvas::Canvas;
use super::widgets::environment::Environment;
use super::widgets::geometry::center_rect;
use super::widgets::text::wrap_text;
use super::widgets::theme::Theme;
use crate::text::format_sentence;

const MIN_WINDOW_SIZE: Size = Size::new(40, 20);

/// The rendered area is clamped to this size, regardless of the size that the terminal reports.
const MAX_WINDOW_SIZE: Size = Size::new(1000, 400);

/// Capacity of the input queue. Further input is discarded.
const MAX_QUEUED_INPUTS: usize = 4096;

/// The state of the user interface.
pub struct App {
    context: Context,
    stack: ScreenStack,
    /// Input that is deferred while the top screen is waiting.
    input_queue: VecDeque<TerminalEvent>,
    /// The layer, task and revision of the request that the engine is processing.
    active_request: Option<(LayerId, EngineTask, u64)>,
    query_id: u64,
    /// Incremented whenever the terminal's contents may have been lost.
    repaint_count: u32,
}

impl App {
    /// Creates an app with a window of `columns` by `rows`. `initialize` opens its first screens.
    pub(super) fn with_initializer(
        theme: Theme,
        (columns, rows): (u16, u16),
        now: Instant,
        initialize: impl FnOnce(&mut Context),
    ) -> App {
        let context = Context::new(Environment {
            area: clamp_window_area(columns, rows),
            now,
            theme,
            should_animate: true,
            settings: UserSettings::default(),
            is_panel_expanded: false,
        });
        let mut app = App {
            context,
            stack: ScreenStack::default(),
            input_queue: VecDeque::new(),
            active_request: None,
            query_id: 0,
            repaint_count: 0,
        };
        app.update_context(initialize);
        app
    }

    /// Calls `update` on the context, and applies the screen transitions that it requests.
    pub(super) fn update_context(&mut self, update: impl FnOnce(&mut Context)) {
        update(&mut self.context);
        self.context.env.theme.palette = self.context.env.settings.palette;
        self.stack.apply_transitions(0, &mut self.context);
    }

    pub(super) fn context(&self) -> &Context {
        &self.context
    }

    /// Sets the wall-clock `time` that corresponds to the instant `now`. Puzzles depend on it.
    pub fn set_time(&mut self, now: Instant, time: SystemTime) {
        self.context.epoch = (now, time);
    }

    /// Enables or disables animation.
    pub fn set_animation_enabled(&mut self, is_enabled: bool) {
        self.context.env.should_animate = is_enabled;
    }

    /// Handles `event`, which occurred at `now`, and returns the effects to execute.
    pub fn handle_event(&mut self, event: Event, now: Instant) -> Vec<Effect> {
        self.context.env.now = now;
        let settings = self.context.env.settings;
        match event {
            Event::Terminal(input) => self.enqueue_input(input),
            Event::Tick => {}
            Event::Engine(query_id, response) => self.handle_engine_response(query_id, response),
            Event::Notice(notice) => self.context.add_notice(notice),
            Event::Storage(StorageEvent::AutosaveFailures(ids)) => self.context.unsaved_ids = ids,
            Event::Storage(event) => self.stack.broadcast_message(&ScreenMessage::Storage(event), &mut self.context),
            Event::Network(event) => {
                if let Some(message) = self.context.connection.handle_event(event, now) {
                    self.stack.broadcast_message(&ScreenMessage::Server(message), &mut self.context);
                }
            }
        }
        while !self.stack.is_waiting()
            && let Some(input) = self.input_queue.pop_front()
        {
            self.route_input(input);
        }
        self.stack.broadcast_tick(&mut self.context);
        self.sync_engine_query();
        if self.context.env.settings != settings {
            self.context.env.theme.palette = self.context.env.settings.palette;
            self.context.push_effect(Effect::SaveSettings(self.context.env.settings));
        }
        self.context.take_effects()
    }

    /// Returns the time of the next required [`Event::Tick`], or `None` if the app is idle.
    pub fn get_next_tick(&self) -> Option<Instant> {
        self.stack.get_next_tick(&self.context)
    }

    /// Returns whether the user has quit.
    pub fn has_quit(&self) -> bool {
        self.stack.depth() == 0
    }

    pub(super) fn screen_count(&self) -> usize {
        self.stack.depth()
    }

    /// Forces the next frame to redraw every cell.
    pub(super) fn request_repaint(&mut self) {
        self.repaint_count += 1;
    }

    pub(super) fn repaint_count(&self) -> u32 {
        self.repaint_count
    }

    pub(super) fn draw_canvas(&self) -> Canvas {
        let mut canvas = Canvas::new(self.context.env.theme);
        if self.is_window_large_enough() {
            self.stack.draw(&mut canvas, &self.context);
        } else {
            draw_size_warning(&mut canvas, self.context.env.area);
        }
        canvas
    }

    fn is_window_large_enough(&self) -> bool {
        let area = self.context.env.area;
        area.width >= MIN_WINDOW_SIZE.width && area.height >= MIN_WINDOW_SIZE.height
    }

    /// Handles resizes and global keys immediately, and queues other `input` for the top screen.
    fn enqueue_input(&mut self, input: TerminalEvent) {
        match input {
            TerminalEvent::Resize(columns, rows) => {
                self.context.env.area = clamp_window_area(columns, rows);
                self.request_repaint();
                if self.is_window_large_enough() {
                    self.stack.broadcast_message(&ScreenMessage::Resized, &mut self.context);
                }
            }
            // Windows also reports key releases, which would duplicate each move.
            TerminalEvent::Key(key) if key.kind == KeyEventKind::Release => {}
            TerminalEvent::Key(key) if get_control_letter(key) == Some('c') => {
                self.update_context(Context::request_quit)
            }
            TerminalEvent::Key(key) if get_control_letter(key) == Some('l') => self.request_repaint(),
            TerminalEvent::Key(key) if get_control_letter(key) == Some('z') => {
                self.context.push_effect(Effect::Suspend)
            }
            TerminalEvent::Key(key) if key.code == KeyCode::Char('q') && !self.is_window_large_enough() => {
                self.update_context(Context::request_quit)
            }
            _ if self.input_queue.len() < MAX_QUEUED_INPUTS => self.input_queue.push_back(input),
            _ => {}
        }
    }

    fn route_input(&mut self, input: TerminalEvent) {
        match input {
            _ if !self.is_window_large_enough() => {}
            TerminalEvent::Key(key) => self.handle_key(key),
            TerminalEvent::Mouse(mouse) => self.handle_mouse(mouse),
            TerminalEvent::Paste(text) => self.stack.dispatch_to_top(LayerEvent::Paste(&text), &mut self.context),
            _ => {}
        }
    }

    fn handle_key(&mut self, key: KeyEvent) {
        let key = match get_control_letter(key) {
            // The bytes LF, CR and BS are parsed as Ctrl-J, Ctrl-M and Ctrl-H.
            Some('j' | 'm') => KeyCode::Enter.into(),
            Some('h') => KeyCode::Backspace.into(),
            // Esc immediately followed by a key is parsed as Alt plus that key. Only text fields have bindings with Alt.
            _ if is_alt_character(key) && self.draw_canvas().caret.is_none() => {
                self.handle_key(KeyCode::Esc.into());
                key.code.into()
            }
            _ => key,
        };
        self.context.notice = None;
        self.stack.dispatch_to_top(LayerEvent::Key(key), &mut self.context);
    }

    fn handle_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let scroll = |delta_x, delta_y| LayerEvent::Scroll(ScrollEvent { position, delta_x, delta_y });
        let is_horizontal = mouse.modifiers.contains(KeyModifiers::SHIFT);
        let event = match mouse.kind {
            MouseEventKind::Moved | MouseEventKind::Drag(_) => LayerEvent::Hover(position),
            MouseEventKind::Down(MouseButton::Left) => {
                self.context.notice = None;
                LayerEvent::Click(position)
            }
            MouseEventKind::ScrollUp if is_horizontal => scroll(-1, 0),
            MouseEventKind::ScrollDown if is_horizontal => scroll(1, 0),
            MouseEventKind::ScrollUp => scroll(0, 1),
            MouseEventKind::ScrollDown => scroll(0, -1),
            MouseEventKind::ScrollLeft => scroll(-1, 0),
            MouseEventKind::ScrollRight => scroll(1, 0),
            _ => return,
        };
        self.stack.dispatch_to_top(event, &mut self.context);
    }

    fn handle_engine_response(&mut self, query_id: u64, response: EngineResponse) {
        let Some((id, ..)) = self.active_request.filter(|_| query_id == self.query_id) else { return };
        if let EngineResponse::Failed(error) = &response {
            self.context.set_notice(format_sentence(error));
        }
        self.stack.dispatch_event(id, LayerEvent::EngineResponse(response), &mut self.context);
    }

    fn sync_engine_query(&mut self) {
        let request = self.stack.find_base_layer().and_then(|(id, layer)| Some((id, layer.get_engine_request()?)));
        let request_key = request.as_ref().map(|(id, request)| (*id, request.task, request.revision));
        if request_key == self.active_request {
            return;
        }
        self.active_request = request_key;
        self.query_id += 1;
        let query = request.map(|(_, request)| EngineQuery {
            id: self.query_id,
            task: request.task,
            session: request.session.clone(),
            position: request.position.clone(),
        });
        self.context.push_effect(Effect::QueryEngine(query));
    }
}

fn clamp_window_area(columns: u16, rows: u16) -> Rect {
    Rect::new(0, 0, columns.min(MAX_WINDOW_SIZE.width), rows.min(MAX_WINDOW_SIZE.height))
}

/// Returns the character of `key` if Ctrl is pressed. Ctrl with Alt is AltGr, which produces text, so it is excluded.
fn get_control_letter(key: KeyEvent) -> Option<char> {
    let is_control = key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
    key.code.as_char().filter(|_| is_control)
}

fn is_alt_character(key: KeyEvent) -> bool {
    key.code.as_char().is_some() && key.modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT
}

fn draw_size_warning(canvas: &mut Canvas, area: Rect) {
    let message = format!(
        "Too small\nThe window is {}x{}. Enlarge it to {}x{}, or press q to quit.",
        area.width, area.height, MIN_WINDOW_SIZE.width, MIN_WINDOW_SIZE.height
    );
    let lines = wrap_text(&message, area.width);
    canvas.draw_centered_lines(center_rect(area, area.width, lines.len() as u16), lines);
}
