//! Tests of the documented server limits. Room limits are in `rooms.rs`, and the window limit is in `services.rs`.

use std::assert_matches;
use std::io::Read;
use std::net::TcpStream;
use std::time::Duration;

use super_connect_four::net::limits::{CpuShares, RateLimit, ServerLimits};
use super_connect_four::net::protocol::{
    EndReason, ErrorCode, Event, GameResult, MAX_CHAT_LENGTH, MAX_REQUEST_BYTES, Presence, Request, encode_message,
};

use super::client::{TestClient, block_on, log_in};
use super::proxy::Proxy;
use super::{
    RESUME_REQUEST, TestServer, build_chat_request, build_create_request, build_join_request, build_move_request,
};
use crate::support::{TEST_TIMEOUT, wait_until};

/// Returns a rate limit that allows `burst` operations and does not refill during a test.
const fn limit_to_burst(burst: u32) -> RateLimit {
    RateLimit { burst, period: Duration::from_hours(1) }
}

const UNLIMITED_RATE: RateLimit = RateLimit { burst: 1_000_000, period: Duration::from_micros(1) };

/// Disables CPU throttling, which an unoptimized build would trigger in tests of other limits.
pub const UNLIMITED_CPU: CpuShares =
    CpuShares { per_connection: 9.0, min_per_connection: 9.0, per_address: 9.0, per_core: 9.0 };

fn create_relaxed_limits() -> ServerLimits {
    ServerLimits {
        request_rate: UNLIMITED_RATE,
        chat_rate: UNLIMITED_RATE,
        cpu_shares: UNLIMITED_CPU,
        ..ServerLimits::default()
    }
}

#[test]
fn oversized_request_closes_connection_before_line_ends() {
    let server = TestServer::start();
    let mut client = TestClient::connect_guest(server.address, "ann");
    client.send_bytes(format!("{:MAX_REQUEST_BYTES$}\r\n", r#"{"type":"list"}"#));
    assert_eq!(client.receive_response().unwrap(), Ok(()));
    client.send_bytes(vec![b'['; MAX_REQUEST_BYTES + 1]);
    let Event::Closing(error) = client.receive_event().unwrap() else { panic!("expected a closing event") };
    assert_eq!((error.code, &*error.message), (ErrorCode::TooLong, "a message is at most 4096 bytes"));
    assert!(client.receive_event().is_err());
}

#[test]
fn chat_over_length_or_rate_limit_is_rejected() {
    let server = TestServer::with_limits(ServerLimits { chat_rate: limit_to_burst(3), ..ServerLimits::default() });
    let mut clients = TestClient::start_private_game(server.address, "5");
    clients[0].assert_accepted(build_chat_request(&"🙂".repeat(MAX_CHAT_LENGTH)));
    clients[0].assert_rejected(build_chat_request(&"a".repeat(MAX_CHAT_LENGTH + 1)), ErrorCode::TooLong);
    clients[0].assert_accepted(build_chat_request("three"));
    clients[0].assert_rejected(build_chat_request("four"), ErrorCode::TooFast);
    clients[1].assert_accepted(build_chat_request("mine is separate"));
    TestClient::play_moves(&mut clients, "0");
    assert_eq!(clients[1].room().chat.len(), 3);
}

#[test]
fn requests_over_rate_limit_are_rejected_then_disconnected() {
    let server = TestServer::with_limits(ServerLimits { request_rate: limit_to_burst(5), ..ServerLimits::default() });
    let mut client = TestClient::connect_guest(server.address, "ann");
    client.send_bytes("{\"type\":\"list\"}\n".repeat(200));
    let responses =
        std::iter::from_fn(|| client.receive_response().ok()).map(|response| response.map_err(|error| error.code));
    // The server rejects 100 consecutive requests, and disconnects at the next.
    assert_eq!(responses.collect::<Vec<_>>(), [vec![Ok(()); 5], vec![Err(ErrorCode::TooFast); 101]].concat());
    assert_matches!(client.events.last(), Some(Event::Closing(_)));
}

#[test]
fn address_over_invalid_code_limit_is_rejected_even_with_valid_code() {
    let server =
        TestServer::with_limits(ServerLimits { invalid_code_rate: limit_to_burst(4), ..ServerLimits::default() });
    let clients = TestClient::start_private_game(server.address, "5");
    for _ in 0..2 {
        let mut client = TestClient::connect_guest(server.address, "cy");
        client.assert_rejected(build_join_request("AAAA-AAAA-AAAA"), ErrorCode::BadCode);
        client.assert_rejected(Request::Rejoin { code: "x".into() }, ErrorCode::BadCode);
    }
    let valid_code = clients[0].room().invitation.as_ref().unwrap();
    let message = TestClient::connect_guest(server.address, "cy")
        .assert_rejected(build_join_request(valid_code), ErrorCode::TooFast);
    assert!(message.starts_with("too many wrong codes: try again in"));
}

#[test]
fn connection_over_server_or_address_limit_is_rejected() {
    let server_limited = ServerLimits { max_connections: 2, ..ServerLimits::default() };
    let address_limited = ServerLimits { max_connections_per_address: 2, ..ServerLimits::default() };
    for (limits, expected) in
        [(server_limited, "the server is full"), (address_limited, "too many connections from your address")]
    {
        let server = TestServer::with_limits(limits);
        let [mut remaining, leaving] = TestClient::start_private_game(server.address, "5");
        let message = log_in(server.address, "cy", None).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
        drop(leaving);
        remaining.wait_until(|room| room.players[1].as_ref().unwrap().presence == Presence::Away);
        wait_until("the closed connection's permit to be released", || log_in(server.address, "cy", None).is_ok());
    }
}

#[test]
fn login_timeout_closes_connection() {
    let server =
        TestServer::with_limits(ServerLimits { login_timeout: Duration::from_millis(100), ..ServerLimits::default() });
    for prefix in ["", "SSH-2.0-slow\r\n"] {
        let mut socket = TcpStream::connect(server.address).unwrap();
        socket.set_read_timeout(Some(TEST_TIMEOUT / 3)).unwrap();
        std::io::Write::write_all(&mut socket, prefix.as_bytes()).unwrap();
        let result = socket.read_to_end(&mut Vec::new()).map_err(|error| error.kind());
        assert_matches!(result, Ok(_) | Err(std::io::ErrorKind::ConnectionReset));
    }
}

#[test]
fn game_on_largest_board_is_drawn_at_ply_limit() {
    let server = TestServer::with_limits(ServerLimits { max_plies: 200, ..create_relaxed_limits() });
    let mut clients = TestClient::start_private_game(server.address, "2147483647");
    clients[0].assert_rejected(build_move_request(0, "2147483647"), ErrorCode::IllegalMove);
    let drops: Vec<_> = (0..100).map(|index| (2_147_483_646 - index * 20_000_000).to_string()).collect();
    TestClient::play_moves(&mut clients, &(drops.join(" ") + &" rot flip".repeat(50)));
    clients[0].assert_rejected(build_move_request(200, "0"), ErrorCode::NotAllowed);
    assert_eq!(clients[0].room().ending, Some(GameResult { winner: None, reason: EndReason::MoveLimit }));
}

#[test]
fn write_timeout_disconnects_only_the_blocked_client() {
    let limits = ServerLimits { write_timeout: Duration::from_secs(2), ..create_relaxed_limits() };
    let server = TestServer::with_limits(limits);
    let mut others = TestClient::start_private_game(server.address, "5");
    let [mut blocked, mut opponent] = TestClient::start_private_game(server.address, "5");
    (0..50).for_each(|_| blocked.assert_accepted(build_chat_request(&"🙂".repeat(MAX_CHAT_LENGTH))));
    // Each response includes a full snapshot, so these requests exhaust the client's SSH window.
    let mut requests = Vec::new();
    (0..100).for_each(|_| encode_message(&RESUME_REQUEST, &mut requests));
    blocked.send_bytes(requests);
    TestClient::play_moves(&mut others, "0 1 2");
    opponent.wait_until(|room| room.players[0].as_ref().unwrap().presence == Presence::Away);
    while block_on(blocked.connection.receive_event()).is_ok() {}
    TestClient::connect_guest(server.address, "cy").assert_accepted(build_create_request("5"));
}

#[test]
#[ignore = "slow"]
fn lagging_client_receives_snapshot_before_response() {
    let server = TestServer::with_limits(ServerLimits { write_timeout: TEST_TIMEOUT, ..create_relaxed_limits() });
    let [mut slow, mut sender] = TestClient::start_private_game(server.address, "5");
    // This exceeds the combined capacity of the client's SSH window and outbox.
    let line_count = 2500;
    (0..line_count)
        .for_each(|line| sender.assert_accepted(build_chat_request(&format!("{line} {}", "🙂".repeat(290)))));
    slow.events.clear();
    slow.assert_accepted(build_move_request(0, "3"));
    assert_eq!((&slow.room().chat, &slow.room().moves[..]), (&sender.room().chat, &["3".into()][..]));
    assert!(slow.events.len() < line_count && slow.events.iter().any(|event| matches!(event, Event::Room(_))));
}

#[test]
fn login_at_connection_limit_evicts_half_open_connections() {
    for limits in [
        ServerLimits { max_connections: 2, ..create_relaxed_limits() },
        ServerLimits { max_connections_per_address: 2, ..create_relaxed_limits() },
    ] {
        let server = TestServer::with_limits(limits);
        let half_open = [(); 3].map(|()| TcpStream::connect(server.address).unwrap());
        TestClient::play_moves(&mut TestClient::start_private_game(server.address, "5"), "0 1");
        for mut socket in half_open {
            socket.set_read_timeout(Some(TEST_TIMEOUT)).unwrap();
            socket.read_to_end(&mut Vec::new()).unwrap();
        }
    }
}

#[test]
fn idle_timeout_disconnects_only_client_that_misses_keepalives() {
    let server =
        TestServer::with_limits(ServerLimits { idle_timeout: Duration::from_secs(2), ..ServerLimits::default() });
    let proxy = Proxy::start(server.address);
    let mut idle = TestClient::connect_guest(server.address, "ann");
    idle.assert_accepted(build_create_request("5"));
    let mut unreachable = TestClient::connect_guest(proxy.address, "bob");
    unreachable.assert_accepted(build_join_request(idle.room().invitation.as_ref().unwrap()));
    proxy.pause();
    idle.wait_until(|room| room.players[1].as_ref().is_some_and(|player| player.presence == Presence::Away));
    idle.assert_accepted(Request::List);
}
