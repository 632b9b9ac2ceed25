//! The app that the server runs for each plain `ssh` session: online play, study, lessons and puzzles.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use crossterm::event::{Event as TerminalEvent, KeyCode, KeyModifiers, MouseEventKind};

use super::app::App;
use super::connection::ConnectionState;
use super::effects::engine::EngineQuery;
use super::effects::network::{ConnectionAttemptId, NetworkCommand, NetworkEvent};
use super::effects::{Effect, Event};
use super::input::InputParser;
use super::record_printer::RecordPrinter;
use super::renderer::{ENTER_FULL_SCREEN, LEAVE_FULL_SCREEN, Renderer, encode_clipboard_sequence};
use super::runtime::engine::execute_query;
use super::screens::online::ssh_menu;
use super::widgets::theme::Theme;
use crate::net::client::ClientUpdate;
use crate::net::protocol::{self, Request};
use crate::net::screen::{self, EngineCommand, ScreenFactory, ScreenInput, TerminalInfo, WindowSize};

/// The rendered area is clamped to this size, because the server stores every cell for each session.
const MAX_WINDOW_SIZE: WindowSize = WindowSize { columns: 240, rows: 70 };

/// Maximum size of the paste buffer of each session.
const MAX_PASTE_BYTES: usize = 4096;

/// The stack depth in a room: the menu and the room.
const ROOM_SCREEN_COUNT: usize = 2;

/// Limits on the stack depth and on the keys, clicks and pasted bytes received above a room, which bound the memory
/// that a study board uses on the server.
const MAX_SCREEN_COUNT: usize = 12;
const MAX_INPUT_COUNT: usize = 20_000;

/// Returns the factory that creates the app for each SSH session.
pub fn create_app_factory() -> ScreenFactory {
    Arc::new(|terminal| Box::new(RemoteApp::new(&terminal)))
}

struct RemoteApp {
    app: App,
    input_parser: InputParser,
    /// `None` until the first frame.
    renderer: Option<Renderer>,
    /// Text for the clipboard, to be sent with the next frame.
    clipboard: Option<String>,
    record_printer: RecordPrinter,
    engine_command: Option<EngineCommand>,
    /// The channel that receives responses from the engine's thread.
    engine_responses: (mpsc::Sender<Event>, mpsc::Receiver<Event>),
    /// The keys, clicks and pasted bytes received since a room or the lobby was last the top screen.
    input_count: usize,
}

fn clamp_window_size(window: WindowSize) -> (u16, u16) {
    (window.columns.min(MAX_WINDOW_SIZE.columns), window.rows.min(MAX_WINDOW_SIZE.rows))
}

impl RemoteApp {
    fn new(terminal: &TerminalInfo) -> RemoteApp {
        let theme = Theme::from_variables(|name| match name {
            "TERM" => Some(terminal.term.clone()),
            _ => terminal.environment.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone()),
        });
        let app = App::with_initializer(theme, clamp_window_size(terminal.window_size), Instant::now(), |context| {
            context.is_remote = true;
            context.has_engine = false;
            context.epoch.1 = SystemTime::now();
            context.connection = ConnectionState::new_server_side();
            context.open_screen(ssh_menu::build_ssh_menu());
        });
        RemoteApp {
            app,
            input_parser: InputParser::new(MAX_PASTE_BYTES),
            renderer: None,
            clipboard: None,
            record_printer: RecordPrinter::default(),
            engine_command: None,
            engine_responses: mpsc::channel(),
            input_count: 0,
        }
    }

    fn create_engine_command(&self, query: Option<EngineQuery>) -> EngineCommand {
        let Some(query) = query else { return EngineCommand::Cancel };
        let sender = self.engine_responses.0.clone();
        EngineCommand::Start(Box::new(move |engine, limit, notify| {
            let send_response = |response| {
                // The session may have ended.
                _ = sender.send(Event::Engine(query.id, response));
                notify();
            };
            execute_query(&query, engine, limit, &send_response).into_iter().for_each(send_response);
        }))
    }

    /// Returns `event`, or a notice if it would exceed [`MAX_INPUT_COUNT`] or [`MAX_SCREEN_COUNT`].
    fn enforce_input_limits(&mut self, event: Event) -> Event {
        let input_size = match &event {
            Event::Terminal(TerminalEvent::Paste(text)) => text.len(),
            Event::Terminal(TerminalEvent::Mouse(mouse)) => usize::from(matches!(mouse.kind, MouseEventKind::Down(_))),
            Event::Terminal(TerminalEvent::Key(key)) if !key.modifiers.contains(KeyModifiers::CONTROL) => {
                usize::from(!matches!(key.code, KeyCode::Esc | KeyCode::Left | KeyCode::Right))
            }
            _ => 0,
        };
        self.input_count = if self.app.screen_count() > ROOM_SCREEN_COUNT { self.input_count + input_size } else { 0 };
        if input_size > 0 && (self.input_count > MAX_INPUT_COUNT || self.app.screen_count() > MAX_SCREEN_COUNT) {
            return Event::Notice("The server's limit for this session was reached. Press Esc to go back.".to_owned());
        }
        event
    }
}

impl screen::RemoteScreen for RemoteApp {
    fn handle_input(&mut self, input: ScreenInput<'_>, now: Instant) -> Vec<Request> {
        let bytes = if let ScreenInput::Bytes(bytes) = input { bytes } else { &[] };
        let terminal_events = self.input_parser.parse_bytes(bytes, now);
        let last_event = match input {
            ScreenInput::Bytes(_) | ScreenInput::Tick => Event::Tick,
            ScreenInput::Resized(window) => {
                let (columns, rows) = clamp_window_size(window);
                Event::Terminal(TerminalEvent::Resize(columns, rows))
            }
            ScreenInput::Event(event) => {
                Event::Network(NetworkEvent::Update(ConnectionAttemptId::default(), ClientUpdate::Event(event.clone())))
            }
        };
        if let ScreenInput::Event(protocol::Event::Welcome { computer, .. }) = input {
            self.app.update_context(|context| context.has_engine = *computer);
        }
        let responses: Vec<_> = self.engine_responses.1.try_iter().collect();
        let mut requests = Vec::new();
        let input_events = terminal_events.into_iter().map(|input| Event::from_input(input, MAX_PASTE_BYTES));
        for event in input_events.chain(responses).chain([last_event]) {
            if self.app.has_quit() {
                break;
            }
            let event = self.enforce_input_limits(event);
            for effect in self.app.handle_event(event, now) {
                match effect {
                    Effect::Network(NetworkCommand::Send(request)) => requests.push(request),
                    Effect::CopyToClipboard(text) => self.clipboard = Some(text),
                    Effect::QueryEngine(query) => self.engine_command = Some(self.create_engine_command(query)),
                    Effect::Storage(command) => self.record_printer.execute_command(&command),
                    // An SSH session has no settings file and cannot connect to other servers.
                    _ => {}
                }
            }
        }
        requests
    }

    fn take_engine_command(&mut self) -> Option<EngineCommand> {
        self.engine_command.take()
    }

    fn render_frame(&mut self, bytes: &mut Vec<u8>, _: Instant) {
        let renderer = self.renderer.get_or_insert_with(|| {
            bytes.extend_from_slice(ENTER_FULL_SCREEN.as_bytes());
            Renderer::default()
        });
        let printed_text = self.record_printer.take_output();
        if !printed_text.is_empty() {
            // Text on the main screen remains visible even if the connection is lost.
            bytes.extend_from_slice([LEAVE_FULL_SCREEN, &printed_text, ENTER_FULL_SCREEN].concat().as_bytes());
            self.app.request_repaint();
        }
        bytes.extend_from_slice(renderer.refresh(&self.app).as_bytes());
        if let Some(text) = self.clipboard.take() {
            bytes.extend_from_slice(encode_clipboard_sequence(&text).as_bytes());
        }
    }

    fn compute_tick_delay(&self, now: Instant) -> Option<Duration> {
        let next = [self.app.get_next_tick(), self.input_parser.compute_deadline()].into_iter().flatten().min();
        next.map(|time| time.saturating_duration_since(now))
    }

    fn has_quit(&self) -> bool {
        self.app.has_quit()
    }

    fn restore_terminal(&mut self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(LEAVE_FULL_SCREEN.as_bytes());
        self.record_printer.flush();
        bytes.extend_from_slice(self.record_printer.take_output().as_bytes());
    }
}
