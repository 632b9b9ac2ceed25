//! Fuzzes the full screen with keys, clicks, pastes and resizes. Effects are not executed: no file, engine or network.

use std::time::{Duration, Instant};

use crossterm::event::{Event as Input, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use super_connect_four::engine::{Assessment, ScoredMove};
use super_connect_four::game::Game;
use super_connect_four::games::{AnyGame, GameKind};
use super_connect_four::record;
use super_connect_four::session::Session;
use super_connect_four::tui::{
    App, Charset, ColorDepth, Effect, EngineError, EngineQuery, EngineResponse, EngineTask, Event, InitialScreen,
    Renderer, StorageCommand, Theme,
};

use crate::assertions::{assert_plain_frame, assert_plain_lines};
use crate::records::assert_round_trips;
use crate::tui::input::InputParser;

/// Bytes that are invalid in UTF-8 encode the other events. `RESIZE` and `CLICK` take two argument bytes.
const RESIZE: u8 = 0xff;
const CLICK: u8 = 0xfe;
const WAIT: u8 = 0xfd;

const MAX_EVENT_COUNT: usize = 200;

/// The text before the first `|` is the name of a game to play or a saved game to study; otherwise the menu opens.
pub fn fuzz_full_screen(bytes: &[u8]) {
    let Some(end) = bytes.iter().position(|&byte| byte == b'|') else { return };
    let header = String::from_utf8_lossy(&bytes[..end]);
    let mut rest = &bytes[end + 1..];
    let mut now = Instant::now();
    let charset = if header.ends_with(' ') { Charset::Ascii } else { Charset::Unicode };
    let mut app = App::new(Theme::new(ColorDepth::Ansi16, charset), (80, 24), now);
    if let Ok(kind) = header.trim().parse::<GameKind>() {
        app.open_start_screen(InitialScreen::Game(Box::new(Session::new(kind.start()))));
    } else if let Some(Ok(session)) = record::read(&header).next() {
        app.open_start_screen(InitialScreen::Study(Box::new(session)));
    }
    let mut parser = InputParser::new(bytes.len());
    let mut renderer = Renderer::default();
    let mut query = None;
    let mut remaining_event_count = MAX_EVENT_COUNT;
    while !rest.is_empty() && !app.has_quit() && remaining_event_count > 0 {
        let (inputs, extra_event, length) = match *rest {
            [RESIZE, columns, rows, ..] => (vec![Input::Resize(columns.into(), (rows % 64).into())], None, 3),
            [CLICK, column, row, ..] => (vec![create_click(column, row % 64)], None, 3),
            [WAIT, ..] => {
                now += Duration::from_millis(170);
                (parser.parse_bytes(&[], now), Some(query.take().and_then(build_response).unwrap_or(Event::Tick)), 1)
            }
            _ => (parser.parse_bytes(&rest[..1], now), None, 1),
        };
        let is_pause = rest[0] == WAIT;
        rest = &rest[length..];
        for event in inputs.into_iter().map(Event::Terminal).chain(extra_event) {
            remaining_event_count = remaining_event_count.saturating_sub(1);
            for effect in app.handle_event(event, now) {
                match effect {
                    Effect::QueryEngine(new_query) => query = new_query,
                    Effect::CopyToClipboard(text) => assert_plain_lines(&text),
                    Effect::Storage(command) => assert_saved_record_round_trips(command),
                    _ => {}
                }
            }
        }
        // Rendering dominates the run time, and a shorter input renders the frames that this one skips.
        if is_pause || rest.is_empty() {
            assert_plain_frame(&renderer.refresh(&app));
        }
    }
}

fn create_click(column: u8, row: u8) -> Input {
    let kind = MouseEventKind::Down(MouseButton::Left);
    Input::Mouse(MouseEvent { kind, column: column.into(), row: row.into(), modifiers: KeyModifiers::NONE })
}

fn assert_saved_record_round_trips(command: StorageCommand) {
    if let StorageCommand::Autosave(_, session, _) | StorageCommand::Export(_, session, _) = command {
        assert_round_trips(&session);
    }
}

/// Returns a stub response with a legal move, because the engine's search would dominate the coverage.
fn build_response(query: EngineQuery) -> Option<Event> {
    let mv = match &query.position {
        AnyGame::Checkers(game) => (*game.position().generate_legal_moves().first()?).into(),
        game => ["0", "1", "2", "flip"].into_iter().find_map(|mv| game.parse_move(mv).ok())?,
    };
    let scored_move = ScoredMove { mv, assessment: Assessment::Estimate(-150) };
    let response = match query.task {
        EngineTask::Move(_) => EngineResponse::Move(mv),
        EngineTask::EvaluateDrawOffer => EngineResponse::DrawDecision(true),
        EngineTask::Hint => EngineResponse::Hint(scored_move),
        EngineTask::Analysis(_) => EngineResponse::MoveScores(vec![scored_move]),
        _ => EngineResponse::Failed(EngineError::Timeout),
    };
    Some(Event::Engine(query.id, response))
}
