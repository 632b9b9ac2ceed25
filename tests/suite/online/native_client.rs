//! Tests of the native client, using a proxy to interrupt or redirect its connection.

use std::assert_matches;
use std::net::SocketAddr;
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use super_connect_four::net::client::{Address, Client, ClientStatus, ClientUpdate, Profile};
use super_connect_four::net::keys;
use super_connect_four::net::protocol::{ErrorCode, Event, Presence, Request, RoomPhase, RoomState};
use super_connect_four::net::replica::RoomReplica;

use super::client::TestClient;
use super::proxy::Proxy;
use super::server_process::ServerProcess;
use super::{TestServer, build_chat_request, build_move_request, build_quick_request};
use crate::support::{TEST_TIMEOUT, TestDirectory};

struct NativeUser {
    client: Client,
    updates: Receiver<ClientUpdate>,
    replica: Option<RoomReplica>,
}

impl NativeUser {
    fn connect(home: &TestDirectory, server: SocketAddr) -> NativeUser {
        let (sender, updates) = channel();
        let address = Address { name: Some("ann".into()), ..server.into() };
        let client = Client::connect(&Profile::new(home.join("")), address, move |update| _ = sender.send(update));
        NativeUser { client, updates, replica: None }
    }

    fn wait_for_update<T>(&mut self, extract: impl Fn(ClientUpdate) -> Option<T>) -> T {
        loop {
            let update = self.updates.recv_timeout(TEST_TIMEOUT).unwrap();
            if let ClientUpdate::Event(event) = &update {
                RoomReplica::track_event(&mut self.replica, event, Instant::now()).unwrap();
            }
            if let Some(value) = extract(update) {
                return value;
            }
        }
    }

    fn receive_status(&mut self) -> ClientStatus {
        self.wait_for_update(|update| if let ClientUpdate::Status(status) = update { Some(status) } else { None })
    }

    fn receive_response(&mut self) -> Result<(), ErrorCode> {
        self.wait_for_update(|update| match update {
            ClientUpdate::Event(Event::Ok { .. }) => Some(Ok(())),
            ClientUpdate::Event(Event::Error { error, .. }) => Some(Err(error.code)),
            _ => None,
        })
    }

    fn send_request(&mut self, request: Request) -> Result<(), ErrorCode> {
        self.client.send_request(request);
        self.receive_response()
    }

    fn room(&self) -> &RoomState {
        self.replica.as_ref().unwrap().state()
    }

    /// Starts a game against a new guest. The guest moves if it has the first turn, so this user is to move.
    fn start_game_with_guest(&mut self, server: SocketAddr) -> TestClient {
        let mut guest = TestClient::connect_guest(server, "bob");
        [build_quick_request("5"), Request::Ready].into_iter().for_each(|request| guest.assert_accepted(request));
        [build_quick_request("5"), Request::Ready].into_iter().for_each(|request| self.send_request(request).unwrap());
        guest.wait_until(|room| room.phase == RoomPhase::Playing);
        if guest.replica.as_ref().unwrap().is_own_turn() {
            guest.assert_accepted(build_move_request(0, "0"));
        }
        self.send_request(Request::List).unwrap();
        guest
    }
}

#[test]
fn first_connection_creates_key_pins_host_key_and_saves_address() {
    let server = TestServer::start();
    let home = TestDirectory::new();
    assert_eq!(Profile::new(home.join("")).read_last_server(), None);
    let mut user = NativeUser::connect(&home, server.address);
    let ClientStatus::Online { fingerprint, is_first_use: true } = user.receive_status() else {
        panic!("expected a first-use connection")
    };
    user.send_request(super::build_create_request("5")).unwrap();
    drop(user);
    // Add a byte order mark and CRLF line endings, as a Windows editor would.
    let content = home.read_file("known_servers").trim().replace('\n', "\r\n");
    home.write_file("known_servers", format!("\u{feff}{content}"));
    let mut user = NativeUser::connect(&home, server.address);
    assert_eq!(user.receive_status(), ClientStatus::Online { fingerprint, is_first_use: false });
    assert_eq!(user.send_request(super::RESUME_REQUEST), Ok(()));
    assert_eq!(Profile::new(home.join("")).read_last_server().unwrap().to_string(), format!("ann@{}", server.address));
}

#[test]
fn first_connection_pins_host_key_in_utf16_file() {
    let server = TestServer::start();
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let content: Vec<u8> = "\u{feff}example.org:2323 SHA256:key".encode_utf16().flat_map(to_bytes).collect();
        let home = TestDirectory::with_file("known_servers", content);
        let connect = || NativeUser::connect(&home, server.address).receive_status();
        assert_matches!(connect(), ClientStatus::Online { is_first_use: true, .. });
        assert_matches!(connect(), ClientStatus::Online { is_first_use: false, .. });
    }
}

#[test]
fn profile_from_release_0_1_loads_unchanged() {
    let server = TestServer::start();
    let home = TestDirectory::new();
    let fingerprint = TestClient::connect_guest(server.address, "bob").connection.fingerprint().to_owned();
    let key = keys::generate_key().to_openssh(Default::default()).unwrap();
    home.write_file("client_key", &key);
    home.write_file("known_servers", format!("\n{} {fingerprint}\n", server.address));
    home.write_file("last_server", "ann@games.example.org:2323\n");
    assert_eq!(Profile::new(home.join("")).read_last_server(), "ann@games.example.org".parse().ok());
    let status = NativeUser::connect(&home, server.address).receive_status();
    assert_eq!(status, ClientStatus::Online { fingerprint, is_first_use: false });
    assert_eq!(home.read_file("client_key"), *key);
}

#[test]
fn changed_host_key_fails_connect_and_reconnect() {
    let original_server = TestServer::start();
    let other_server = TestServer::start();
    let home = TestDirectory::new();
    let proxy = Proxy::start(original_server.address);
    let mut user = NativeUser::connect(&home, proxy.address);
    assert_matches!(user.receive_status(), ClientStatus::Online { .. });
    let pinned_keys = home.read_file("known_servers");
    proxy.redirect(Some(other_server.address));
    assert_matches!(user.receive_status(), ClientStatus::Reconnecting { .. });
    for mut user in [user, NativeUser::connect(&home, proxy.address)] {
        let ClientStatus::Failed { message } = user.receive_status() else { panic!("expected a failure") };
        assert!(message.contains("has changed") && message.contains("known_servers"), "{message}");
    }
    assert_eq!(home.read_file("known_servers"), pinned_keys);
}

#[test]
fn failed_first_connection_reports_error_and_pins_no_key() {
    let server = TestServer::start();
    let home = TestDirectory::new();
    let proxy = Proxy::start(server.address);
    proxy.redirect(None);
    let expected = format!("Cannot connect to {}: ", proxy.address);
    let status = NativeUser::connect(&home, proxy.address).receive_status();
    assert_matches!(status, ClientStatus::Failed { message } if message.starts_with(&expected));
    assert!(!home.join("known_servers").exists());
}

#[test]
fn client_reconnects_and_sends_pending_move() {
    let server = TestServer::start();
    let home = TestDirectory::new();
    let proxy = Proxy::start(server.address);
    let mut user = NativeUser::connect(&home, proxy.address);
    let mut guest = user.start_game_with_guest(server.address);
    let ply = user.room().moves.len();
    proxy.redirect(None);
    assert_matches!(user.receive_status(), ClientStatus::Reconnecting { .. });
    guest.wait_until(|room| room.players.iter().flatten().any(|player| player.presence == Presence::Away));
    guest.assert_accepted(build_chat_request("hello?"));
    user.client.send_request(build_move_request(ply, "4"));
    assert_eq!(user.send_request(build_chat_request("lost")), Err(ErrorCode::Offline));
    proxy.redirect(Some(server.address));
    assert_eq!(user.receive_response(), Ok(()));
    guest.wait_until(|room| room.moves.len() > ply);
    assert_eq!((&user.room().moves, &user.room().chat), (&guest.room().moves, &guest.room().chat));
    assert_eq!((&*user.room().moves[ply], user.room().chat.len()), ("4", 1));
}

#[test]
fn client_restores_guest_seat_after_server_crash() {
    let data = TestDirectory::new();
    let home = TestDirectory::new();
    let server = ServerProcess::start(&data.join(""));
    let proxy = Proxy::start(server.address);
    let mut clients = TestClient::start_private_game(server.address, "checkers");
    TestClient::play_moves(&mut clients, "11-15");
    let mut user = NativeUser::connect(&home, proxy.address);
    let code = clients.iter().find_map(|client| client.rejoin_code.as_ref()).unwrap().to_string();
    user.send_request(Request::Rejoin { code }).unwrap();
    let seat = user.room().you;
    drop(server);
    let server = ServerProcess::start(&data.join(""));
    proxy.redirect(Some(server.address));
    user.wait_for_update(|update| matches!(update, ClientUpdate::Event(Event::Room(_))).then_some(()));
    assert_eq!((user.room().you, user.room().moves.len()), (seat, 1));
}

#[test]
fn address_parse_normalizes_valid_input_and_rejects_invalid_input() {
    let normalize = |text: &str| text.parse::<Address>().map(|address| address.to_string()).ok();
    for (input, expected) in [
        (" Host \n", "host:2323"),
        ("ann@10.0.0.1:99", "ann@10.0.0.1:99"),
        ("::1", "[::1]:2323"),
        ("[0::1]", "[::1]:2323"),
        ("ssh://a@b@host:22/", "a@b@host:22"),
    ] {
        assert_eq!(normalize(input).as_deref(), Some(expected));
    }
    for input in ["", "ann@", "host:", "host:0", "host:65536", "two words", "a:b:c", "[host]", "\x1b@host"] {
        assert_eq!(normalize(input), None, "{input:?}");
    }
}
