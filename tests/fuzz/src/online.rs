//! Fuzzes the protocol in both directions, without a socket.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;
use super_connect_four::net::limits::ServerLimits;
use super_connect_four::net::protocol::{Event, RequestEnvelope, RoomId, SanitizedString, encode_message};
use super_connect_four::net::replica::RoomReplica;
use super_connect_four::net::rooms::{ConnectionId, Identity, Lobby, LobbyInput};
use super_connect_four::net::screen::{self, TerminalInfo, WindowSize};
use super_connect_four::tui::ssh;

use crate::assertions::{assert_plain_frame, assert_plain_line, assert_plain_lines};
use crate::records::assert_round_trips;

const CONNECTION_COUNT: usize = 4;
const MAX_LINE_COUNT: usize = 60;

/// The first byte of a line selects the connection. After it, `+` connects with a name, `-` disconnects, `>` advances
/// the clock, and anything else is a request.
pub fn fuzz_requests(bytes: &[u8]) {
    let limits = ServerLimits { max_rooms: 3, max_plies: 20, ..ServerLimits::default() };
    let mut lobby = Lobby::new(RoomId(0), limits, StdRng::seed_from_u64(0));
    let mut replicas = [const { None }; CONNECTION_COUNT];
    let mut connections = [None; CONNECTION_COUNT];
    let mut opened_count = 0;
    let start = Instant::now();
    let mut now = Duration::ZERO;
    for (&index, line) in bytes.split(|&byte| byte == b'\n').filter_map(<[u8]>::split_first) {
        let index = usize::from(index) % CONNECTION_COUNT;
        let input = match (connections[index], line) {
            (None, [b'+', name @ ..]) => {
                opened_count += 1;
                connections[index] = Some(ConnectionId(opened_count));
                replicas[index] = None;
                let name = SanitizedString::from_player_name(&String::from_utf8_lossy(name));
                let identity = Identity::with_key(&(index % 3).to_string(), name, Ipv4Addr::new(192, 0, 2, 1).into());
                Some(LobbyInput::Connected(ConnectionId(opened_count), identity))
            }
            (_, [b'>', digits @ ..]) => {
                now += Duration::from_secs(10_u64.pow(digits.len().min(6) as u32));
                None
            }
            (_, [b'-']) => connections[index].take().map(LobbyInput::Disconnected),
            (connection, _) => {
                connection.map(|connection| LobbyInput::Request(connection, RequestEnvelope::parse(line)))
            }
        };
        let deliveries = lobby.process_inputs(now, input.as_slice(), |_| Ok::<_, Infallible>(()), |_| {});
        let response_count = deliveries.iter().filter(|(_, event)| event.is_response()).count();
        assert_eq!(response_count, usize::from(matches!(input, Some(LobbyInput::Request(..)))));
        for (connection, event) in deliveries {
            assert_event_round_trips(&event);
            let Some(recipient) = connections.iter().position(|&id| id == Some(connection)) else { continue };
            RoomReplica::track_event(&mut replicas[recipient], &event, start + now).unwrap();
            if let (Event::Ended { .. }, Some(replica)) = (&*event, &replicas[recipient]) {
                assert_round_trips(replica.session());
            }
        }
    }
}

fn assert_event_round_trips(event: &Event) {
    let mut line = Vec::new();
    encode_message(event, &mut line);
    let reparsed = Event::parse(&line).unwrap();
    // A response echoes the request's `id`, which may be any JSON.
    if let Event::Error { error, .. } = &reparsed {
        assert_plain_line(&error.message);
    } else if !reparsed.is_response() {
        assert_plain_lines(str::from_utf8(&line).unwrap());
        assert_eq!(&reparsed, event);
    }
}

/// Each line is an event from the server, a new size after `=`, or else keyboard input. An empty line and the last
/// line render a frame.
pub fn fuzz_events(bytes: &[u8]) {
    let window_size = WindowSize { columns: 80, rows: 24 };
    let mut screen =
        ssh::create_app_factory()(TerminalInfo { window_size, term: "xterm".to_owned(), environment: Vec::new() });
    let mut now = Instant::now();
    let mut lines = bytes.split(|&byte| byte == b'\n').take(MAX_LINE_COUNT).peekable();
    while let Some(line) = lines.next() {
        now += Duration::from_millis(300);
        let event = Event::parse(line);
        let input = match (&event, line) {
            (Some(event), _) => screen::ScreenInput::Event(event),
            (None, &[b'=', columns, rows]) => screen::ScreenInput::Resized(WindowSize {
                columns: columns.max(1).into(),
                rows: (rows % 64 + 1).into(),
            }),
            (None, [b'{', ..]) => screen::ScreenInput::Tick,
            (None, _) => screen::ScreenInput::Bytes(line),
        };
        for request in screen.handle_input(input, now) {
            let mut sent = Vec::new();
            encode_message(&request, &mut sent);
            assert_eq!(RequestEnvelope::parse(&sent), request.into());
        }
        if screen.has_quit() {
            break;
        }
        if line.is_empty() || lines.peek().is_none() {
            let mut frame = Vec::new();
            screen.render_frame(&mut frame, now);
            assert_plain_frame(str::from_utf8(&frame).unwrap());
        }
        screen.compute_tick_delay(now);
    }
}
