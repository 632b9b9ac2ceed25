//! End-to-end tests of complete games between real clients and the real server.

use rand::SeedableRng;
use rand::rngs::StdRng;
use super_connect_four::game::{Game, Outcome, Side};
use super_connect_four::net::protocol::{
    EndReason, ErrorCode, Event, GameResult, LeaveReason, Presence, Request, RoomPhase, TimeControl,
};
use super_connect_four::net::replica::RoomLogEntry;
use super_connect_four::record;

use super::bot::choose_random_move;
use super::client::{TestClient, generate_client_key};
use super::server_process::ServerProcess;
use super::{
    RESUME_REQUEST, TestServer, build_chat_request, build_create_request, build_join_request, build_move_request,
    build_quick_request,
};
use crate::support::TestDirectory;

fn assert_game_survives_reconnect_and_restart(kind: &str) {
    let data = TestDirectory::new();
    let rng = &mut StdRng::seed_from_u64(1);
    let mut server = ServerProcess::start(&data.join(""));
    let mut clients = TestClient::start_private_game(server.address, kind);
    let mut game = crate::support::create_game(kind, "");
    while game.outcome().is_none() {
        let mv = choose_random_move(&game, rng);
        game.play(mv).unwrap();
        TestClient::play_moves(&mut clients, &mv.to_string());
        if game.ply_count() == 2 {
            let [mut first, second] = clients;
            let name = second.name.clone();
            let key = second.key.clone();
            let code = second.rejoin_code.clone();
            drop(second);
            first.wait_until(|room| room.players[1].as_ref().unwrap().presence == Presence::Away);
            first.assert_accepted(build_chat_request("are you there?"));
            let mut second = TestClient::connect(server.address, &name, key);
            second.assert_accepted(code.map_or(RESUME_REQUEST, |code| Request::Rejoin { code: code.to_lowercase() }));
            second.assert_accepted(build_chat_request("back"));
            clients = [first, second];
        } else if game.ply_count() == 5 {
            drop(server);
            server = ServerProcess::start(&data.join(""));
            clients = clients.map(|client| client.reconnect(server.address));
        }
    }
    assert!(game.ply_count() > 5);
    for client in &mut clients {
        client.wait_until(|room| room.phase == RoomPhase::Over);
        let replica = client.replica.as_ref().unwrap();
        assert!(replica.session().game().iter_moves().eq(game.iter_moves()));
        assert_eq!(replica.session().outcome(), game.outcome());
        let describe_entry = |entry| if let RoomLogEntry::Chat(line) = entry { &*line.text } else { "a move" };
        let log: Vec<_> = replica.iter_log().map(describe_entry).take(5).collect();
        assert_eq!(log, ["a move", "a move", "are you there?", "back", "a move"]);
    }
    clients[0].assert_accepted(Request::Record);
    let text = clients[0].find_last_record();
    assert!(record::read(text).next().unwrap().unwrap().game().iter_moves().eq(game.iter_moves()));
}

#[test]
fn checkers_game_completes_across_reconnect_and_restart() {
    assert_game_survives_reconnect_and_restart("checkers");
}

#[test]
fn super_connect_four_game_completes_across_reconnect_and_restart() {
    assert_game_survives_reconnect_and_restart("6");
}

#[test]
fn classic_game_completes_across_reconnect_and_restart() {
    assert_game_survives_reconnect_and_restart("classic");
}

#[test]
fn game_starts_from_initial_position_when_both_players_are_ready() {
    let server = TestServer::start();
    let mut clients = ["ann", "bob"].map(|name| TestClient::connect_guest(server.address, name));
    clients.iter_mut().for_each(|client| client.assert_accepted(build_quick_request("checkers")));
    clients[0].assert_accepted(Request::Ready);
    assert_eq!(clients[0].room().phase, RoomPhase::Waiting);
    clients[0].assert_rejected(build_move_request(0, "11-15"), ErrorCode::NotAllowed);
    TestClient::start_game(&mut clients);
    assert_eq!(clients.each_ref().map(|client| client.room().you), Side::BOTH.map(Some));
    assert!(clients.iter().all(|client| client.room().moves.is_empty()));
}

#[test]
fn rematch_starts_from_initial_position_when_both_players_are_ready() {
    let server = TestServer::start();
    let mut clients = TestClient::start_private_game(server.address, "5");
    TestClient::play_moves(&mut clients, "0 1 0 1 0 1 0");
    clients[1].assert_accepted(Request::Ready);
    assert_eq!(clients[1].room().phase, RoomPhase::Over);
    assert_eq!(clients[1].room().ending, Some(GameResult { winner: Some(Side::First), reason: EndReason::Rules }));
    clients[1].assert_rejected(build_move_request(7, "1"), ErrorCode::NotAllowed);
    clients.reverse();
    TestClient::start_game(&mut clients);
    assert_eq!((clients[0].room().round, clients[0].room().moves.len(), clients[0].room().ending), (2, 0, None));
}

#[test]
fn concurrent_games_have_independent_moves() {
    let server = TestServer::start();
    let mut games: Vec<_> = (0..10).map(|_| TestClient::start_private_game(server.address, "12")).collect();
    for _ in 0..3 {
        games.iter_mut().zip(0..).for_each(|(clients, column)| TestClient::play_moves(clients, &format!("{column}")));
    }
    for (clients, column) in games.iter().zip(0..) {
        assert_eq!(clients[1].room().moves, vec![format!("{column}").into(); 3]);
    }
}

#[test]
fn move_with_wrong_turn_or_ply_or_against_rules_is_rejected() {
    let server = TestServer::start();
    let mut clients = TestClient::start_private_game(server.address, "checkers");
    clients[1].assert_rejected(build_move_request(0, "22-18"), ErrorCode::NotYourTurn);
    TestClient::play_moves(&mut clients, "11-15 22-18");
    let message = clients[0].assert_rejected(build_move_request(2, "9-13"), ErrorCode::IllegalMove);
    assert!(message.contains("a capture is due: 15x22"), "{message}");
    clients[0].assert_rejected(build_move_request(4, "15x22"), ErrorCode::WrongPly);
    clients[0].assert_rejected(build_move_request(usize::MAX, "15x22"), ErrorCode::WrongPly);
    assert_eq!(clients[0].reconnect(server.address).room().moves.len(), 2);
}

#[test]
fn duplicate_move_request_is_applied_once() {
    let server = TestServer::start();
    let mut clients = TestClient::start_private_game(server.address, "5");
    TestClient::play_moves(&mut clients, "FLIP");
    clients[0].assert_accepted(build_move_request(0, "flip"));
    TestClient::play_moves(&mut clients, "3");
    clients[0].assert_accepted(build_move_request(0, "Flip"));
    clients[0].assert_rejected(build_move_request(0, "2"), ErrorCode::WrongPly);
    assert_eq!(clients[1].reconnect(server.address).room().moves, ["flip".into(), "3".into()]);
}

#[test]
fn resume_authorizes_by_key_or_rejoin_code_and_ignores_name() {
    let server = TestServer::start();
    let clients = TestClient::start_private_game(server.address, "5");
    let room = clients[0].room();
    let code = room.invitation.as_ref().unwrap();
    for (name, key) in [("ann", generate_client_key()), ("ann", None), ("bob", None)] {
        let mut other = TestClient::connect(server.address, name, key);
        other.assert_rejected(RESUME_REQUEST, ErrorCode::NotFound);
        other.assert_rejected(Request::Resume { room: Some(room.room), side: Some(Side::First) }, ErrorCode::NotFound);
        other.assert_rejected(Request::Watch { room: room.room }, ErrorCode::NotFound);
        other.assert_rejected(build_join_request(code), ErrorCode::Full);
        other.assert_rejected(Request::Rejoin { code: code.to_string() }, ErrorCode::BadCode);
    }
    let key_holder = clients.iter().find(|client| client.key.is_some()).unwrap();
    let mut renamed = TestClient::connect(server.address, "someone else", key_holder.key.clone());
    renamed.assert_accepted(RESUME_REQUEST);
    assert_eq!(renamed.room().you, key_holder.room().you);
}

#[test]
fn resume_from_new_connection_replaces_old_connection() {
    let server = TestServer::start();
    let [mut old_client, mut opponent] = TestClient::start_private_game(server.address, "5");
    let mut new_client = old_client.reconnect(server.address);
    old_client.assert_rejected(build_move_request(0, "1"), ErrorCode::NotAllowed);
    assert!(old_client.events.contains(&Event::Left { reason: LeaveReason::Replaced }));
    drop(old_client);
    new_client.assert_accepted(build_move_request(0, "2"));
    opponent.wait_until(|room| !room.moves.is_empty());
    assert_eq!(opponent.room().players[0].as_ref().unwrap().presence, Presence::Here);
}

#[test]
fn spectator_of_public_game_receives_moves_but_cannot_move_or_chat() {
    let server = TestServer::start();
    let mut clients = ["ann", "bob"].map(|name| TestClient::connect_guest(server.address, name));
    clients.iter_mut().for_each(|client| client.assert_accepted(build_quick_request("classic")));
    TestClient::start_game(&mut clients);
    let _private = TestClient::start_private_game(server.address, "classic");
    let mut spectator = TestClient::connect_guest(server.address, "cy");
    spectator.assert_accepted(Request::List);
    let [.., Event::Lobby(listing), _] = &spectator.events[..] else { panic!("expected a lobby event") };
    let [ref public] = listing.playing[..] else { panic!("{listing:?}") };
    spectator.assert_accepted(Request::Watch { room: public.room });
    let actions = [Request::Resign, Request::Draw, Request::Ready, Request::Claim];
    for request in [build_move_request(0, "3"), build_chat_request("play 3!")].into_iter().chain(actions) {
        spectator.assert_rejected(request, ErrorCode::NotAllowed);
    }
    TestClient::play_moves(&mut clients, "3 4");
    clients[0].assert_accepted(Request::Resign);
    spectator.assert_accepted(build_chat_request("bad luck"));
    assert_eq!(spectator.replica.as_ref().unwrap().session().outcome(), Some(Outcome::Win(Side::Second)));
    clients[1].wait_until(|room| !room.chat.is_empty());
    assert!(clients[1].room().chat[0].spectator && &*clients[1].room().chat[0].text == "bad luck");
}

#[test]
fn expired_clock_ends_game_without_request() {
    let server = TestServer::start();
    let mut clients = ["ann", "bob"].map(|name| TestClient::connect_guest(server.address, name));
    let request = Request::Quick { game: "5".parse().unwrap(), clock: Some(TimeControl { seconds: 1, increment: 0 }) };
    clients.iter_mut().for_each(|client| client.assert_accepted(request.clone()));
    TestClient::start_game(&mut clients);
    clients[1].wait_until(|room| room.phase == RoomPhase::Over);
    assert_eq!(clients[1].room().ending, Some(GameResult { winner: Some(Side::Second), reason: EndReason::Time }));
}

#[test]
fn control_characters_in_names_and_chat_are_escaped() {
    let server = TestServer::start();
    let mut sender = TestClient::connect_guest(server.address, "\u{202e}m\x1b[2J");
    sender.assert_accepted(build_create_request("5"));
    sender.assert_accepted(build_chat_request("\x1b]0;title\x07\u{9b}2J\r\n\u{2066}日本e\u{301}"));
    // Read the raw JSON, since deserializing to `SanitizedString` would escape the text again.
    let mut connection = super::client::log_in(server.address, "reader", None).unwrap();
    let request = format!(r#"{{"type":"join","code":"{}"}}"#, sender.room().invitation.as_ref().unwrap());
    let output = super::services::pipe_input(&mut connection, &request).stdout;
    let room: serde_json::Value = serde_json::from_str(output.lines().nth(1).unwrap()).unwrap();
    assert_eq!(room["players"][0]["name"], r"\u{202e}m\u{1b}[2J");
    assert_eq!(room["chat"][0]["text"], "\\u{1b}]0;title\\u{7}\\u{9b}2J\\r\\n\\u{2066}日本e\u{301}");
}
