//! Tests of `App` without a terminal, with a simulated clock.

use std::time::{Duration, Instant, SystemTime};

use crossterm::event::{
    Event as Input, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use proptest::prelude::*;
use super_connect_four::board::Move;
use super_connect_four::engine::puzzle::Stipulation;
use super_connect_four::engine::{Assessment, Level, ScoredMove};
use super_connect_four::game::{Game, Side};
use super_connect_four::session::{ComputerOpponent, Session};
use super_connect_four::tui::{
    AnalysisDepth, App, ChangeKind, Charset, ColorDepth, Effect, EngineResponse, EngineTask, Event, InitialScreen,
    Renderer, StorageCommand, Theme,
};

use crate::support::{create_game, create_seeded_config};

pub const THEME: Theme = Theme::new(ColorDepth::TrueColor, Charset::Unicode);

pub fn create_app(session: Session, now: Instant) -> App {
    let mut app = App::new(THEME, (80, 24), now);
    app.open_start_screen(InitialScreen::Game(Box::new(session)));
    app
}

pub fn press_key(app: &mut App, key: char, now: Instant) -> Vec<Effect> {
    app.handle_event(Event::Terminal(Input::Key(KeyCode::Char(key).into())), now)
}

/// Returns the ply count of the session in the first `ChangeKind::Play` autosave in `effects`.
pub fn find_autosaved_ply_count(effects: &[Effect]) -> Option<usize> {
    effects.iter().find_map(|effect| match effect {
        Effect::Storage(StorageCommand::Autosave(_, session, ChangeKind::Play)) => Some(session.game().ply_count()),
        _ => None,
    })
}

#[test]
fn key_release_plays_no_move() {
    let now = Instant::now();
    let mut app = create_app(Session::new(create_game("5", "")), now);
    assert_eq!(find_autosaved_ply_count(&press_key(&mut app, '2', now)), Some(1));
    let release = KeyEvent::new_with_kind(KeyCode::Char('2'), KeyModifiers::NONE, KeyEventKind::Release);
    assert_eq!(find_autosaved_ply_count(&app.handle_event(Event::Terminal(Input::Key(release)), now)), None);
}

#[test]
fn ticks_are_requested_only_during_animation() {
    for (kind, keys) in [("6", "3"), ("6", "12f"), ("6", "12r"), ("checkers", "b6a5")] {
        let mut now = Instant::now();
        let mut app = create_app(Session::new(create_game(kind, "")), now);
        let mut renderer = Renderer::default();
        assert_eq!(app.get_next_tick(), None);
        keys.chars().for_each(|key| drop(press_key(&mut app, key, now)));
        let start_time = now;
        let mut frame_count = 0;
        while let Some(tick) = app.get_next_tick() {
            now = tick;
            app.handle_event(Event::Tick, now);
            frame_count += usize::from(!renderer.refresh(&app).is_empty());
            assert!(now - start_time < Duration::from_millis(600), "{keys} is animated for too long");
        }
        assert!(frame_count > 3, "{keys} is not animated");
        app.set_animation_enabled(false);
        assert!(find_autosaved_ply_count(&press_key(&mut app, 'u', now)).is_some());
        assert!(find_autosaved_ply_count(&press_key(&mut app, 'y', now)).is_some());
        assert_eq!(app.get_next_tick(), None);
    }
}

#[test]
fn computer_move_is_delayed_and_stale_response_is_discarded() {
    let now = Instant::now();
    let mut session = Session::new(create_game("5", ""));
    session.opponent = Some(ComputerOpponent { side: Side::Second, level: Level::Easy });
    let reply = session.game().parse_move("0").unwrap();
    let mut app = create_app(session, now);
    app.set_animation_enabled(false);
    let create_response = |effects: Vec<Effect>| {
        let get_id = |effect| if let Effect::QueryEngine(request) = effect { Some(request?.id) } else { None };
        Event::Engine(effects.into_iter().find_map(get_id).unwrap(), EngineResponse::Move(reply))
    };
    let stale = create_response(press_key(&mut app, '1', now));
    press_key(&mut app, 'u', now);
    let fresh = create_response(press_key(&mut app, '2', now));
    app.handle_event(stale, now);
    assert_eq!(app.get_next_tick(), None);
    assert_eq!(find_autosaved_ply_count(&app.handle_event(fresh, now)), None);
    let deadline = app.get_next_tick().unwrap();
    assert!(deadline - now >= Duration::from_millis(400));
    assert_eq!(find_autosaved_ply_count(&app.handle_event(Event::Tick, deadline)), Some(2));
}

#[test]
fn new_estimate_updates_hint_without_restarting_deep_analysis() {
    let now = Instant::now();
    let mut app = create_app(Session::new(create_game("9", "")), now);
    let score_drop =
        |column, score| ScoredMove { mv: Move::Drop(column).into(), assessment: Assessment::Estimate(score) };
    let find_request = |effects: Vec<Effect>| {
        effects.into_iter().find_map(|effect| match effect {
            Effect::QueryEngine(request) => Some(request),
            _ => None,
        })
    };
    let hint = find_request(press_key(&mut app, 'i', now)).flatten().unwrap();
    app.handle_event(Event::Engine(hint.id, EngineResponse::Hint(score_drop(1, 30))), now);
    let shallow = find_request(press_key(&mut app, 'v', now)).flatten().unwrap();
    let scores = EngineResponse::MoveScores(vec![score_drop(1, 10), score_drop(4, 20)]);
    app.handle_event(Event::Engine(shallow.id, scores), now);
    let finished = EngineResponse::AnalysisFinished(AnalysisDepth::Shallow);
    let line = find_request(app.handle_event(Event::Engine(shallow.id, finished), now)).flatten().unwrap();
    assert_eq!(line.task, EngineTask::PrincipalVariation(score_drop(4, 20)));
    let line_response = EngineResponse::PrincipalVariation(vec![score_drop(4, 20)]);
    let deep = find_request(app.handle_event(Event::Engine(line.id, line_response), now)).flatten().unwrap();
    let updated_scores = EngineResponse::MoveScores(vec![score_drop(4, 20), score_drop(7, 50)]);
    assert!(find_request(app.handle_event(Event::Engine(deep.id, updated_scores), now)).is_none());

    let mut terminal = create_emulator();
    terminal.process(Renderer::default().refresh(&app).as_bytes());
    let screen = terminal.screen().contents();
    assert!(["Hint: 7", "7 +0.50", "Best 7"].iter().all(|text| screen.contains(text)), "{screen}");
}

#[test]
fn daily_puzzle_changes_at_utc_midnight_and_is_shorter_on_monday() {
    let sunday_midnight = SystemTime::UNIX_EPOCH + Duration::from_secs(1_798_934_400);
    let request_puzzle = |seconds| {
        let start_time = Instant::now();
        let mut app = App::new(THEME, (80, 24), start_time);
        app.set_time(start_time, sunday_midnight);
        let now = start_time + Duration::from_secs(seconds);
        let effects: Vec<_> = ['p', 'd'].into_iter().flat_map(|key| press_key(&mut app, key, now)).collect();
        let [Effect::QueryEngine(Some(request))] = &effects[..] else { panic!("expected one request: {effects:?}") };
        let mut terminal = create_emulator();
        terminal.process(Renderer::default().refresh(&app).as_bytes());
        (terminal.screen().contents(), request.task)
    };
    let [(early, sunday), (late, late_sunday), (next, monday)] = [0, 86_399, 86_400].map(request_puzzle);
    assert!(early.contains("Puzzle of 2027-01-03") && late == early && next.contains("Puzzle of 2027-01-04"));
    assert_eq!(sunday, late_sunday);
    let (EngineTask::Puzzle(long, seed), EngineTask::Puzzle(short, next_seed)) = (sunday, monday) else {
        panic!("expected two puzzle tasks")
    };
    let create_stipulation = |moves| Stipulation::new("6".parse().unwrap(), moves).unwrap();
    assert_eq!((long, short), (create_stipulation(4), create_stipulation(2)));
    assert_ne!(seed, next_seed);
}

fn create_emulator() -> vt100::Parser {
    vt100::Parser::new(40.try_into().unwrap(), 120.try_into().unwrap(), 0)
}

/// Returns the visible attributes of a cell, omitting the foreground of a blank.
fn get_cell_appearance(terminal: &vt100::Parser, row: u16, column: u16) -> impl PartialEq + std::fmt::Debug {
    let cell = terminal.screen().cell(row, column).unwrap();
    let foreground = (cell.contents().trim(), cell.fgcolor(), cell.bold(), cell.inverse());
    let background = (!cell.is_wide_continuation()).then(|| cell.bgcolor());
    (background, (!foreground.0.is_empty() || cell.inverse()).then_some(foreground))
}

/// Generates key, mouse, paste and resize events.
fn generate_input() -> impl Strategy<Value = Input> {
    use KeyCode::*;
    use MouseEventKind as Mouse;
    let special_keys = vec![Enter, Esc, Tab, BackTab, Left, Right, Up, Down, Home, End, PageUp, PageDown, Backspace];
    let character_keys: Vec<_> = "0011223345669abcdefhijklmnooprrstuvwxyz?<>-+#=".chars().map(Char).collect();
    let kinds =
        vec![Mouse::Down(MouseButton::Left), Mouse::Moved, Mouse::ScrollUp, Mouse::ScrollDown, Mouse::ScrollRight];
    let create_mouse_event =
        |(kind, column, row)| Input::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE });
    prop_oneof![
        10 => prop::sample::select([special_keys, character_keys].concat()).prop_map(|code| Input::Key(code.into())),
        6 => (prop::sample::select(kinds), 0..90u16, 0..30u16).prop_map(create_mouse_event),
        1 => (36..110u16, 18..36u16).prop_map(|(columns, rows)| Input::Resize(columns, rows)),
        1 => "[0-9a\u{1b}界\u{301}]{0,12}".prop_map(Input::Paste),
    ]
}

proptest! {
    #![proptest_config(create_seeded_config(64))]

    #[test]
    fn incremental_frames_after_random_input_equal_full_redraw(
        kind in prop::sample::select(vec!["1", "4", "7", "11", "40", "2147483647", "classic", "checkers"]),
        color_depth in prop::sample::select(vec![ColorDepth::Monochrome, ColorDepth::Ansi16, ColorDepth::TrueColor]),
        charset in prop::sample::select(vec![Charset::Unicode, Charset::Ascii]),
        // No keys, or a resignation followed by opening the study, its menu or its position editor.
        initial_keys in prop::sample::select(vec!["", "", "zyv", "zyvo", "zyvoe"]),
        inputs in prop::collection::vec(generate_input(), 80),
    ) {
        let mut now = Instant::now();
        let mut app = App::new(Theme::new(color_depth, charset), (80, 24), now);
        app.open_start_screen(InitialScreen::Game(Box::new(Session::new(create_game(kind, "")))));
        let mut renderer = Renderer::default();
        let mut terminal = create_emulator();
        for input in initial_keys.chars().map(|key| Input::Key(KeyCode::Char(key).into())).chain(inputs) {
            now += Duration::from_millis(70);
            app.handle_event(Event::Terminal(input), now);
            terminal.process(renderer.refresh(&app).as_bytes());
        }
        let mut expected = create_emulator();
        expected.process(Renderer::default().refresh(&app).as_bytes());
        for (row, column) in (0..40).flat_map(|row| (0..120).map(move |column| (row, column))) {
            let actual = get_cell_appearance(&terminal, row, column);
            prop_assert_eq!(actual, get_cell_appearance(&expected, row, column), "at {}, {}", column, row);
        }
    }
}

#[test]
fn extreme_window_sizes_render_and_display_menu_from_minimum_width() {
    for kind in ["1", "2147483647", "checkers"] {
        let now = Instant::now();
        let mut app = create_app(Session::new(create_game(kind, "")), now);
        for (columns, rows) in [(0, 0), (1, 1), (10, 3), (39, 20), (40, 20), (72, 200), (467, 20), (u16::MAX, u16::MAX)]
        {
            app.handle_event(Event::Terminal(Input::Resize(columns, rows)), now);
            let frame = Renderer::default().refresh(&app);
            assert_eq!(frame.contains("Menu"), columns >= 40, "{kind} at {columns}x{rows}");
        }
    }
}

#[test]
fn empty_board_renders_with_fewer_escape_sequences_than_holes() {
    let now = Instant::now();
    let mut app = create_app(Session::new(create_game("1000", "")), now);
    app.handle_event(Event::Terminal(Input::Resize(200, 60)), now);
    let frame = Renderer::default().refresh(&app);
    let (hole_count, sequence_count) = (frame.matches('●').count(), frame.matches('\x1b').count());
    assert!(hole_count > 2000 && sequence_count < hole_count / 2, "{sequence_count} sequences for {hole_count} holes");
}
