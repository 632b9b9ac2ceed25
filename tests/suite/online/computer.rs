//! Tests of the server's computer player.

use std::assert_matches;

use rand::SeedableRng;
use rand::rngs::StdRng;
use super_connect_four::engine::Level;
use super_connect_four::game::Side;
use super_connect_four::net::limits::ServerLimits;
use super_connect_four::net::protocol::{
    EndReason, ErrorCode, Event, Presence, Request, RoomId, RoomPhase, TimeControl,
};
use super_connect_four::net::rooms::{ComputerDecision, ComputerTask, LobbyInput};

use super::bot::choose_random_move;
use super::client::TestClient;
use super::lobby::LobbyHarness;
use super::server_process::ServerProcess;
use super::{RESUME_REQUEST, TestServer, build_join_request, build_move_request};
use crate::support::{TestDirectory, create_game};

fn build_computer_game_request(level: Level, game: &str) -> Request {
    let clock = Some(TimeControl { seconds: 300, increment: 0 });
    Request::Create { game: game.parse().unwrap(), clock, computer: Some(level) }
}

/// Waits until `client` is to move or the game ends, and returns whether the game is still active.
fn wait_for_turn(client: &mut TestClient) -> bool {
    client.wait_until(|room| room.phase == RoomPhase::Over || room.you == Some(Side::BOTH[room.moves.len() % 2]));
    client.room().phase == RoomPhase::Playing && client.replica.as_ref().unwrap().session().outcome().is_none()
}

/// Returns a lobby in which connection 1 has started a game and the computer is to move.
fn create_lobby_with_computer_to_move() -> LobbyHarness {
    let mut lobby = LobbyHarness::new(ServerLimits::default());
    lobby.assert_all_accepted([(1, build_computer_game_request(Level::Hard, "5")), (1, Request::Ready)]);
    if lobby.replica(1).is_own_turn() {
        lobby.assert_accepted(1, build_move_request(0, "0"));
    }
    lobby
}

#[test]
fn computer_finishes_game_across_reconnect_and_crash_and_accepts_rematch() {
    let data = TestDirectory::new();
    let rng = &mut StdRng::seed_from_u64(1);
    let mut server = ServerProcess::start(&data.join(""));
    for (game, level) in [("6", Level::Hard), ("classic", Level::Medium), ("checkers", Level::Easy)] {
        let mut client = TestClient::connect_guest(server.address, "ann");
        client.assert_accepted(build_computer_game_request(level, game));
        client.assert_accepted(Request::Ready);
        let mut move_count = 0;
        while wait_for_turn(&mut client) {
            let replica = client.replica.as_ref().unwrap();
            client.assert_accepted(replica.build_move_request(choose_random_move(replica.session().game(), rng)));
            move_count += 1;
            if move_count == 2 {
                drop(server);
                server = ServerProcess::start(&data.join(""));
            }
            if move_count <= 2 {
                client = client.reconnect(server.address);
            }
        }
        client.wait_until(|room| room.phase == RoomPhase::Over);
        let room = client.room();
        assert_eq!(room.ending.unwrap().reason, EndReason::Rules);
        assert_eq!(client.replica.as_ref().unwrap().session().get_computer_level(!room.you.unwrap()), Some(level));
        client.assert_accepted(Request::Ready);
        assert!(wait_for_turn(&mut client) && client.room().round == 2);
    }
}

#[test]
fn computer_room_rejects_join_and_computer_accepts_draw_in_drawn_position() {
    let server = TestServer::start();
    let mut client = TestClient::connect_guest(server.address, "ann");
    assert_matches!(client.events[0], Event::Welcome { computer: true, .. });
    client.assert_accepted(build_computer_game_request(Level::Easy, "3"));
    TestClient::connect_guest(server.address, "bob")
        .assert_rejected(build_join_request(client.room().invitation.as_ref().unwrap()), ErrorCode::Full);
    client.assert_accepted(Request::Ready);
    assert!(wait_for_turn(&mut client));
    // A 3x3 board has no line of four.
    client.assert_accepted(Request::Draw);
    client.wait_until(|room| room.draw_offer.is_none());
    assert_eq!(client.room().ending.map(|ending| ending.reason), Some(EndReason::Agreement));
}

#[test]
fn computer_query_requires_connected_player_uses_no_clock_and_ignores_stale_decision() {
    let mut lobby = create_lobby_with_computer_to_move();
    let turn = lobby.lobby.build_computer_query(RoomId(1)).unwrap().turn;
    let ply_count = lobby.room(1).moves.len();
    assert_eq!(turn.task, ComputerTask::Move(Level::Hard));
    lobby.disconnect(1);
    assert!(lobby.lobby.build_computer_query(RoomId(1)).is_none());
    lobby.advance_time(1000);
    lobby.assert_accepted(1, RESUME_REQUEST);
    let mv = choose_random_move(&create_game("5", ""), &mut StdRng::seed_from_u64(0));
    let input = LobbyInput::ComputerDecision(turn, ComputerDecision::Move(mv));
    lobby.process_inputs(&[input.clone(), input]);
    assert_eq!((lobby.room(1).moves.len(), lobby.get_clock_seconds(1)), (ply_count + 1, [300; 2]));
    lobby.assert_all_accepted([(1, Request::Resign), (1, Request::Leave)]);
    assert_eq!(lobby.restart().send_request(1, RESUME_REQUEST), Err(ErrorCode::NotFound));
}

#[test]
fn disabled_computer_rejects_new_games_and_is_absent_from_restored_games() {
    let data = TestDirectory::new();
    let server = ServerProcess::spawn(ServerProcess::build_command(&data.join("")).args(["--thinking", "0"]));
    let mut client = TestClient::connect_guest(server.address, "ann");
    assert_matches!(client.events[0], Event::Welcome { computer: false, .. });
    client.assert_rejected(build_computer_game_request(Level::Easy, "5"), ErrorCode::NotAllowed);

    let mut lobby = create_lobby_with_computer_to_move();
    lobby.limits.engine_budget = None;
    let mut lobby = lobby.restart();
    lobby.assert_accepted(1, RESUME_REQUEST);
    assert_eq!(lobby.replica(1).player(!lobby.room(1).you.unwrap()).unwrap().presence, Presence::Away);
    lobby.advance_time(600);
    lobby.assert_accepted(1, Request::Claim);
}
