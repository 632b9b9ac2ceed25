//! Property tests: any input yields no panic and one response per request, and every replica matches the store.

use proptest::prelude::*;
use proptest::sample::select;
use super_connect_four::engine::Level;
use super_connect_four::game::Side;
use super_connect_four::net::limits::ServerLimits;
use super_connect_four::net::protocol::{
    EndReason, ErrorCode, Event, GameResult, LeaveReason, LineDecoder, Presence, Request, RequestEnvelope, RoomId,
    RoomState, SanitizedString, TimeControl, encode_message,
};
use super_connect_four::net::rooms::{ConnectionId, LobbyInput};
use super_connect_four::text::is_terminal_control;

use super::lobby::LobbyHarness;
use super::{RESUME_REQUEST, build_chat_request, build_join_request, build_move_request};
use crate::support::create_seeded_config;

/// A fixed request, or one that is completed from the current room state.
#[derive(Clone, Debug)]
enum RequestTemplate {
    Fixed(Request),
    Move(&'static str),
    JoinRoomOf(u64),
}

#[derive(Clone, Debug)]
enum Operation {
    Batch(Vec<(u64, RequestTemplate)>),
    Disconnect(u64),
    AdvanceTime(u64),
    SetDiskFull(bool),
    Restart,
}

fn generate_request() -> impl Strategy<Value = Request> {
    use Request::*;
    let game = select(vec!["1", "4", "2147483647", "checkers"]).prop_map(|game| game.parse().unwrap());
    let clock = select(vec![None, Some(TimeControl { seconds: 100, increment: 1 })]);
    let side = select(vec![None, Some(Side::First), Some(Side::Second)]);
    let computer = select(vec![None, Some(Level::Easy)]);
    prop_oneof![
        6 => Just(Ready),
        6 => select(vec![List, Resign, Draw, Decline, Claim, Record, Leave, RESUME_REQUEST]),
        1 => (game.clone(), clock.clone()).prop_map(|(game, clock)| Quick { game, clock }),
        1 => (game, clock, computer).prop_map(|(game, clock, computer)| Create { game, clock, computer }),
        1 => (0..5u64).prop_map(|room| Watch { room: RoomId(room) }),
        1 => (0..5u64).prop_map(|room| LastGame { room: RoomId(room) }),
        1 => (0..5u64, side).prop_map(|(room, side)| Resume { room: Some(RoomId(room)), side }),
        1 => "(?s).{0,9}".prop_map(|text| build_chat_request(&text)),
        1 => "(?s).{0,9}".prop_map(|code| Rejoin { code }),
        1 => (0..9usize, "(?s).{0,3}").prop_map(|(ply, text)| build_move_request(ply, &text)),
    ]
}

fn generate_operation() -> impl Strategy<Value = Operation> {
    let generate_connection = || select(vec![1, 2, 3, 11]);
    let template = prop_oneof![
        8 => generate_request().prop_map(RequestTemplate::Fixed),
        6 => select(vec!["0", "1", "flip", "rot", "11-15", "22-18"]).prop_map(RequestTemplate::Move),
        1 => generate_connection().prop_map(RequestTemplate::JoinRoomOf),
    ];
    prop_oneof![
        40 => prop::collection::vec((generate_connection(), template), 1..4).prop_map(Operation::Batch),
        2 => generate_connection().prop_map(Operation::Disconnect),
        3 => select(vec![1, 61, 700, 1_000_000]).prop_map(Operation::AdvanceTime),
        3 => prop::bool::weighted(0.3).prop_map(Operation::SetDiskFull),
        1 => Just(Operation::Restart),
    ]
}

fn build_input(lobby: &mut LobbyHarness, connection: u64, template: RequestTemplate) -> LobbyInput {
    if !lobby.replicas.contains_key(&connection) {
        lobby.connect(connection);
    }
    let room = |connection| lobby.replicas.get(&connection)?.as_ref().map(|replica| replica.state());
    let request = match template {
        RequestTemplate::Fixed(request) => request,
        RequestTemplate::Move(text) => build_move_request(room(connection).map_or(0, |room| room.moves.len()), text),
        RequestTemplate::JoinRoomOf(host) => {
            build_join_request(room(host).and_then(|room| room.invitation.as_deref()).unwrap_or(""))
        }
    };
    LobbyInput::Request(ConnectionId(connection), request.into())
}

/// Returns `room` with the fields that do not survive a restart reset to fixed values.
fn strip_transient_state(room: &RoomState) -> RoomState {
    let mut room = RoomState { spectators: 0, clocks: None, ..room.clone() };
    for player in room.players.iter_mut().flatten() {
        player.presence = Presence::Here;
        player.ready = false;
        player.claim_in_ms = None;
    }
    room
}

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn restart_after_any_operations_preserves_replicated_state(
        operations in prop::collection::vec(generate_operation(), 0..60),
    ) {
        let limits = ServerLimits { max_rooms: 4, max_rooms_per_player: 2, max_plies: 9, ..ServerLimits::default() };
        let mut lobby = LobbyHarness::new(limits);
        lobby.start_game([1, 2], Some(TimeControl { seconds: 100, increment: 1 }));
        for operation in operations {
            match operation {
                Operation::Batch(batch) => {
                    let inputs: Vec<_> =
                        batch.into_iter().map(|(id, template)| build_input(&mut lobby, id, template)).collect();
                    prop_assert_eq!(lobby.process_inputs(&inputs).len(), inputs.len());
                }
                Operation::Disconnect(connection) => lobby.disconnect(connection),
                Operation::AdvanceTime(seconds) => lobby.advance_time(seconds),
                Operation::SetDiskFull(is_full) => lobby.is_disk_full = is_full,
                Operation::Restart => lobby = lobby.restart(),
            }
        }
        let replicas = std::mem::take(&mut lobby.replicas);
        let mut lobby = lobby.restart();
        for (connection, replica) in replicas {
            let Some(replica) = replica else { continue };
            let RoomState { room, you, .. } = *replica.state();
            let request = you.map_or(Request::Watch { room }, |_| Request::Resume { room: Some(room), side: you });
            lobby.assert_accepted(connection, request);
            prop_assert_eq!(strip_transient_state(lobby.room(connection)), strip_transient_state(replica.state()));
        }
    }

    #[test]
    fn request_round_trips_and_corrupt_line_does_not_panic(request in generate_request(), index: usize, byte: u8) {
        let mut line = Vec::new();
        encode_message(&request, &mut line);
        let trimmed = match request {
            Request::Move { ply, text } => build_move_request(ply, text.trim()),
            request => request,
        };
        prop_assert_eq!(RequestEnvelope::parse(&line), trimmed.into());
        let index = index % line.len();
        line[index] = byte;
        for corrupt in [&line[..], &line[..index], &line[index..]] {
            let message = RequestEnvelope::parse(corrupt).request.err().map_or_default(|error| error.message);
            prop_assert!(!message.contains(is_terminal_control));
            _ = Event::parse(corrupt);
        }
    }

    #[test]
    fn line_decoder_output_is_independent_of_chunk_size(text in "[ab \r\n]{0,60}", chunk_size in 1..9usize) {
        let mut decoder = LineDecoder::new(60);
        let mut actual = Vec::new();
        for chunk in format!("{text}\n").as_bytes().chunks(chunk_size) {
            decoder.push_bytes(chunk);
            while let Some(line) = decoder.pop_line().unwrap() {
                actual.push(String::from_utf8(line.to_vec()).unwrap());
            }
        }
        prop_assert_eq!(actual, text.split('\n').map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>());
    }

    #[test]
    fn player_name_is_nonempty_bounded_and_free_of_controls(input in "(?s).{0,40}") {
        let name = SanitizedString::from_player_name(&input);
        prop_assert!((1..=20).contains(&name.chars().count()) && !name.contains(is_terminal_control));
    }
}

#[test]
fn request_parse_rejects_deeply_nested_json() {
    let parse_nested = |depth| {
        let line = format!(r#"{{"type":"list","id":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
        RequestEnvelope::parse(line.as_bytes()).request.map_err(|error| error.code)
    };
    assert_eq!(parse_nested(10), Ok(Request::List));
    assert_eq!(parse_nested(2000), Err(ErrorCode::Malformed));
}

#[test]
fn line_limit_excludes_only_line_ending_and_applies_to_incomplete_lines() {
    let is_accepted = |input: &str| {
        let mut decoder = LineDecoder::new(4);
        decoder.push_bytes(input.as_bytes());
        decoder.pop_line().is_ok()
    };
    for input in ["abcd", "abcd\r", "abcd\n", "abcd\r\n", "abcd\nabcdefgh"] {
        assert!(is_accepted(input), "{input:?}");
    }
    for input in ["abcde", "abcde\n", "abcd\r\r", "abcd \n", "     \n"] {
        assert!(!is_accepted(input), "{input:?}");
    }
}

#[test]
fn player_name_escapes_only_invisible_characters() {
    for invisible in ['\u{200b}', '\u{ad}', '\u{2800}', '\u{3164}', '\u{fe0f}', '\u{feff}', '\u{e0041}', '\u{a0}'] {
        let escaped = invisible.escape_unicode();
        assert_eq!(*SanitizedString::from_player_name(&format!("a{invisible}nn")), format!("a{escaped}nn"));
        let name = SanitizedString::from_player_name(&format!(" {invisible}"));
        assert!(*name == escaped.to_string() || &*name == "guest");
    }
    assert_eq!(&*SanitizedString::from_player_name("\u{301}"), r"\u{301}");
    for name in ["Zoe\u{308} O'Hara", "प्रिया", "日本 太郎", "🙂"] {
        assert_eq!(&*SanitizedString::from_player_name(name), name);
    }
}

#[test]
fn event_parse_tolerates_values_from_later_versions() {
    let parse = |line: &str| Event::parse(line.as_bytes());
    let room = |game| format!(r#"{{"room":1,"game":"{game}","phase":"waiting","names":[null,null],"plies":0}}"#);
    let listing = format!(r#"{{"type":"lobby","seats":[],"waiting":[{},{}],"playing":[]}}"#, room("go"), room("5"));
    let Some(Event::Lobby(listing)) = parse(&listing) else { panic!("expected a lobby event") };
    assert_eq!(listing.waiting.iter().map(|room| room.game.to_string()).collect::<Vec<_>>(), ["5"]);
    assert_eq!(parse(r#"{"type":"room","game":"go"}"#), Some(Event::Left { reason: LeaveReason::Unknown }));
    assert_eq!(parse(r#"{"type":"moved","side":"third"}"#), Some(Event::Unknown));
    let ending = GameResult { winner: None, reason: EndReason::Unknown };
    assert_eq!(parse(r#"{"type":"ended","reason":"rain"}"#), Some(Event::Ended { ending, clocks: None }));
    assert_eq!([parse("hello"), parse("{}")], [None, None]);
}
