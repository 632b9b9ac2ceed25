//! Tests the app that the server runs for an SSH session, mostly without the SSH transport.

use std::assert_matches;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use super_connect_four::net::protocol::{Event, Request, RoomPhase, TimeControl};
use super_connect_four::net::screen::{self, ScreenInput, WindowSize};
use super_connect_four::tui::ssh::create_app_factory;

use super::client::{TestClient, block_on};
use super::services::{open_shell, read_until};
use super::{RESUME_REQUEST, ServerLimits, TestServer, build_chat_request, build_join_request, build_quick_request};
use crate::support::create_seeded_config;

struct RemoteSession {
    screen: Box<dyn screen::RemoteScreen>,
    emulator: vt100::Parser,
    /// Added to the current time for each input.
    clock_offset: Duration,
    /// All output that was sent to the terminal.
    output: String,
}

impl RemoteSession {
    fn new() -> RemoteSession {
        RemoteSession::with_window_size(WindowSize { columns: 80, rows: 24 })
    }

    fn with_window_size(window_size: WindowSize) -> RemoteSession {
        let terminal = screen::TerminalInfo { window_size, term: "xterm".into(), environment: Vec::new() };
        let screen = create_app_factory()(terminal);
        let emulator =
            vt100::Parser::new(window_size.rows.try_into().unwrap(), window_size.columns.try_into().unwrap(), 0);
        RemoteSession { screen, emulator, clock_offset: Duration::ZERO, output: String::new() }
    }

    fn send_input(&mut self, input: ScreenInput) -> Vec<Request> {
        let requests = self.screen.handle_input(input, Instant::now() + self.clock_offset);
        let mut bytes = Vec::new();
        self.screen.render_frame(&mut bytes, Instant::now());
        self.emulator.process(&bytes);
        self.output += &String::from_utf8_lossy(&bytes);
        requests
    }

    /// Sends the events that `client` has received since the last call.
    fn forward_events(&mut self, client: &mut TestClient) {
        client.assert_accepted(Request::List);
        self.send_events(&std::mem::take(&mut client.events));
    }

    /// Returns the bell count and the latest title.
    fn get_alerts(&self) -> (usize, Option<&str>) {
        let title = self.output.rsplit_once("\x1b]2;").and_then(|(_, rest)| rest.split(" - ").next());
        (self.output.matches('\x07').count(), title)
    }

    /// Returns the bytes that restore the terminal.
    fn close(&mut self) -> String {
        let mut bytes = Vec::new();
        self.screen.restore_terminal(&mut bytes);
        String::from_utf8(bytes).unwrap()
    }

    fn contains_text(&self, text: &str) -> bool {
        self.emulator.screen().contents().contains(text)
    }

    fn send_events(&mut self, events: &[Event]) {
        events.iter().for_each(|event| drop(self.send_input(ScreenInput::Event(event))));
    }
}

/// Returns the first player's events in a finished game whose chat has wide, combining and control characters.
fn record_finished_game() -> Vec<Event> {
    let server = TestServer::start();
    let mut clients = TestClient::start_private_game(server.address, "5");
    for text in ["界".repeat(40), "e\u{301}".repeat(40), "👨‍👩‍👧".repeat(9), "\x1b[2J\u{202e}".to_owned()]
    {
        clients[1].assert_accepted(build_chat_request(&text));
    }
    TestClient::play_moves(&mut clients, "0 0 1 1 2 2 3");
    clients[0].wait_until(|room| room.phase == RoomPhase::Over);
    let is_response = |event: &Event| matches!(event, Event::Ok { .. });
    std::mem::take(&mut clients[0].events).into_iter().filter(|event| !is_response(event)).collect()
}

#[test]
fn remote_app_offers_only_online_play_and_prints_saved_game() {
    let mut session = RemoteSession::new();
    session.send_input(ScreenInput::Tick);
    let menu = session.emulator.screen().contents();
    assert!(
        ["Start", "Resume", "How to Play", "Quit"].iter().all(|entry| menu.contains(entry)) && !menu.contains("Online")
    );
    assert_eq!(session.send_input(ScreenInput::Bytes(b"s5\r")), [Request::List, build_quick_request("5")]);
    session.send_events(&record_finished_game());
    let screen = session.emulator.screen();
    assert!(screen.contents().contains("You won!") && screen.contents().contains(r"\u{1b}[2J"));
    assert!((12..17).all(|row| screen.cell(row, 79).unwrap().contents() == "│"), "{}", screen.contents());
    session.send_input(ScreenInput::Bytes(b"s"));
    assert!(session.contains_text("moves:\n0 0\n1 1\n2 2\n3") && session.emulator.screen().alternate_screen());
    // Simulate a lost connection, after which the user leaves the alternate screen manually.
    session.emulator.process(b"\x1b[?1049l");
    assert!(session.contains_text("moves:\n0 0\n1 1\n2 2\n3"));
}

#[test]
fn unsaved_study_is_printed_when_session_ends() {
    let mut session = RemoteSession::new();
    session.send_events(&record_finished_game());
    session.send_input(ScreenInput::Bytes(b"vtUnconfirmed\x03"));
    assert!(session.screen.has_quit() && session.close().contains("3 # Unconfirmed"));
}

#[test]
fn spectator_notes_on_earlier_round_do_not_replace_rematch_record() {
    let server = TestServer::start();
    let mut clients = ["ann", "bob"].map(|name| TestClient::connect_guest(server.address, name));
    clients.iter_mut().for_each(|client| client.assert_accepted(build_quick_request("5")));
    TestClient::start_game(&mut clients);
    let mut spectator = TestClient::connect_guest(server.address, "eve");
    let mut session = RemoteSession::new();
    spectator.assert_accepted(Request::Watch { room: clients[0].room().room });
    TestClient::play_moves(&mut clients, "0 0 1 1 2 2 3");
    session.forward_events(&mut spectator);
    session.send_input(ScreenInput::Bytes(b"v"));
    TestClient::start_game(&mut clients);
    TestClient::play_moves(&mut clients, "4 4 3 3 2 2 1");
    session.forward_events(&mut spectator);
    session.send_input(ScreenInput::Bytes(b"tOld round\r\x1bs"));
    assert!(
        session.contains_text("moves:\n4 4") && !session.contains_text("Old round"),
        "{}",
        session.emulator.screen().contents()
    );
}

#[test]
fn paste_over_the_server_limit_is_rejected_with_a_message() {
    let mut session = RemoteSession::new();
    session.send_events(&record_finished_game());
    session.send_input(ScreenInput::Bytes(format!("vt\x1b[200~{}\x1b[201~", "words ".repeat(700)).as_bytes()));
    assert!(session.contains_text("the limit is 4096 bytes") && !session.contains_text("words"));
}

#[test]
fn each_saved_game_is_printed_once() {
    let server = TestServer::start();
    let mut clients = TestClient::start_private_game(server.address, "5");
    let mut session = RemoteSession::new();
    let name = clients[0].name.clone();
    for moves in ["0 0 1 1 2 2 3", "4 4 3 3 2 2 1"] {
        TestClient::play_moves(&mut clients, moves);
        session.forward_events(clients.iter_mut().find(|client| client.name == name).unwrap());
        session.send_input(ScreenInput::Bytes(b"s\r"));
        TestClient::start_game(&mut clients);
    }
    let printed: Vec<_> = session.output.split("\r\n# Super Connect Four saved game").skip(1).collect();
    assert_matches!(printed[..], [first, second] if first.contains("\n0 0") && second.contains("\n4 4"));
    assert!(!session.close().contains("saved game"));
}

#[test]
fn room_in_minimum_window_displays_rejoin_code_clocks_and_chat_indicator() {
    let server = TestServer::start();
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| TestClient::connect_guest(server.address, name));
    let clock = Some(TimeControl { seconds: 300, increment: 0 });
    ann.assert_accepted(Request::Create { game: "6".parse().unwrap(), clock, computer: None });
    bob.assert_accepted(build_join_request(ann.room().invitation.as_ref().unwrap()));
    [&mut ann, &mut bob].into_iter().for_each(|client| client.assert_accepted(Request::Ready));
    bob.assert_accepted(build_chat_request("good luck"));
    let mut session = RemoteSession::with_window_size(WindowSize { columns: 40, rows: 20 });
    session.forward_events(&mut ann);
    for text in [&**ann.rejoin_code.as_ref().unwrap(), "ann (you)", "bob", "5:00", "Chat: 1 new"] {
        assert!(session.contains_text(text), "{text} is not on {}", session.emulator.screen().contents());
    }
    let assert_text_and_clocks = |session: &RemoteSession, text: &str| {
        let screen = session.emulator.screen().contents();
        let clock_count = screen.matches(" 5:00").count() + screen.matches(" 4:").count();
        assert!(clock_count == 2 && screen.contains(text), "{text} and two clocks are not on {screen}");
    };
    bob.assert_accepted(Request::Draw);
    session.forward_events(&mut ann);
    assert_text_and_clocks(&session, "bob offers a draw.");
    bob.assert_accepted(Request::Leave);
    session.forward_events(&mut ann);
    assert_text_and_clocks(&session, "bob is away. You may claim the win in");
    session.send_input(ScreenInput::Bytes(b"\x1b[200~2\x1b[201~"));
    assert_text_and_clocks(&session, "press t first.");
    session.send_input(ScreenInput::Bytes(b"="));
    assert_text_and_clocks(&session, "bob: good luck");
    assert!(!session.contains_text("1 new"));
}

#[test]
fn remote_app_with_arbitrary_input_continues_rendering() {
    let events = record_finished_game();
    let fragments =
        ["\x1b", "\x1b[", "\x1b[<0;", "\x1b[M", "\x1b[200~", "\x1b[201~", "0;0M", "70;20M", "\r", "\t", "界"];
    let fragment = prop_oneof![
        prop::sample::select(fragments.to_vec()).prop_map(|fragment| fragment.as_bytes().to_vec()),
        "[0-9;a-pr-z?~]{1,4}".prop_map(String::into_bytes),
        prop::collection::vec(4u8.., 1..4),
    ];
    let input = prop::collection::vec(fragment, 60);
    proptest!(create_seeded_config(24), |(event_count in 0..=events.len(), chunks in input)| {
        let mut session = RemoteSession::new();
        session.send_events(&events[..event_count]);
        chunks.iter().for_each(|chunk| drop(session.send_input(ScreenInput::Bytes(chunk))));
        session.send_events(&events[event_count..]);
        prop_assert!(session.emulator.screen().alternate_screen() && !session.emulator.screen().contents().is_empty());
    });
}

#[test]
fn alerts_signal_game_start_delayed_turn_and_offers_unless_disabled() {
    let server = TestServer::start();
    let mut clients = TestClient::start_private_game(server.address, "5");
    let (mut session, mut muted_session) = (RemoteSession::new(), RemoteSession::new());
    muted_session.send_input(ScreenInput::Bytes(b"sa"));
    muted_session.send_events(&clients[0].events);
    session.forward_events(&mut clients[0]);
    assert_eq!((session.get_alerts(), muted_session.get_alerts()), ((1, Some("Your turn")), (0, None)));
    for (seconds, bell_count) in [(0, 1), (60, 2)] {
        TestClient::play_moves(&mut clients, "0");
        session.forward_events(&mut clients[0]);
        assert_eq!(session.get_alerts(), (1, Some("Opponent's turn")));
        session.clock_offset += Duration::from_secs(seconds);
        TestClient::play_moves(&mut clients, "1");
        session.forward_events(&mut clients[0]);
        assert_eq!(session.get_alerts(), (bell_count, Some("Your turn")));
    }
    clients[1].assert_accepted(Request::Draw);
    session.forward_events(&mut clients[0]);
    assert_eq!(session.get_alerts(), (3, Some("Draw offered")));

    clients[0].assert_accepted(Request::Draw);
    session.forward_events(&mut clients[0]);
    session.send_input(ScreenInput::Bytes(b"\x1b[D"));
    for _ in 0..2 {
        clients[1] = clients[1].reconnect(server.address);
        [RESUME_REQUEST, Request::Ready].into_iter().for_each(|request| clients[1].assert_accepted(request));
        session.forward_events(&mut clients[0]);
        assert_eq!(session.get_alerts(), (4, Some("Rematch offered")));
    }
    assert!(session.contains_text("Move 2 of 2") && session.contains_text("wants a rematch"));
    session.send_input(ScreenInput::Bytes(b"\x1b[D"));
    assert!(session.contains_text("rematch offered"), "{}", session.emulator.screen().contents());
}

#[test]
fn remote_study_rejects_input_over_limit() {
    let mut session = RemoteSession::new();
    session.send_events(&record_finished_game());
    session.send_input(ScreenInput::Bytes(b"vt"));
    let paste = format!("\x1b[200~{}\x1b[201~", "words ".repeat(600));
    for paste_count in 1..=6 {
        session.send_input(ScreenInput::Bytes(paste.as_bytes()));
        assert_eq!(session.contains_text("limit for this session"), paste_count == 6);
    }
}

/// Connects a shell of `columns` by `rows`, and for each of `steps` sends the keys and waits for the text.
fn run_shell_steps(columns: u32, rows: u32, steps: &[(&'static str, &str)]) {
    let limits = ServerLimits { cpu_shares: super::limits::UNLIMITED_CPU, ..ServerLimits::default() };
    let server = TestServer::new(limits, Some(create_app_factory()));
    let mut connection = open_shell(&server, columns, rows);
    for &(keys, text) in steps {
        block_on(connection.channel_mut().data_bytes(keys)).unwrap();
        read_until(&mut connection, Some(text));
    }
}

#[test]
fn remote_study_displays_analysis_from_server_engine() {
    run_shell_steps(100, 30, &[("", "Resume"), ("s4v1", "turn"), ("zy", "resigned"), ("v", "draw")]);
}

#[test]
fn remote_lessons_and_puzzles_in_minimum_window_use_server_engine() {
    // A flip never solves the daily puzzle.
    run_shell_steps(40, 20, &[("", "Resume"), ("e13", "Right!"), ("mbpd", "against"), ("f", "again")]);
}
