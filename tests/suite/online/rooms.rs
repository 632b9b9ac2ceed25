//! Tests of the lobby state machine with a simulated clock.

use super_connect_four::game::Side::{self, First, Second};
use super_connect_four::net::limits::ServerLimits;
use super_connect_four::net::protocol::ErrorCode::{Full, Malformed, NotAllowed, NotFound, Storage};
use super_connect_four::net::protocol::{
    EndReason, GameResult, MAX_CHAT_LINES, Presence, Request, RoomId, RoomPhase, TimeControl,
};
use super_connect_four::net::rooms::{ConnectionId, LobbyInput};
use super_connect_four::record;
use super_connect_four::session::{Conclusion, Tags};

use super::lobby::LobbyHarness;
use super::{
    RESUME_REQUEST, build_chat_request, build_create_request, build_join_request, build_move_request,
    build_quick_request,
};

const CLOCK: Option<TimeControl> = Some(TimeControl { seconds: 300, increment: 5 });

fn create_lobby_with_game(clock: Option<TimeControl>) -> (LobbyHarness, [u64; 2]) {
    let mut lobby = LobbyHarness::new(ServerLimits::default());
    let pair = lobby.start_game([1, 2], clock);
    (lobby, pair)
}

fn build_result(winner: impl Into<Option<Side>>, reason: EndReason) -> Option<GameResult> {
    Some(GameResult { winner: winner.into(), reason })
}

#[test]
fn game_start_assigns_sides_randomly() {
    let (mut lobby, _) = create_lobby_with_game(None);
    let first_side_rounds = (0..200).filter(|_| {
        lobby.assert_all_accepted([(1, Request::Resign), (1, Request::Ready), (2, Request::Ready)]);
        lobby.room(1).you == Some(First)
    });
    assert!((70..130).contains(&first_side_rounds.count()));
}

#[test]
fn quick_match_pairs_connected_players_with_same_game_and_clock() {
    let mut lobby = LobbyHarness::new(ServerLimits::default());
    lobby.assert_accepted(1, build_quick_request("5"));
    lobby.disconnect(1);
    lobby.assert_accepted(2, build_quick_request("6"));
    lobby.assert_accepted(3, Request::Quick { game: "5".parse().unwrap(), clock: CLOCK });
    lobby.assert_accepted(4, build_create_request("5"));
    (5..=7).for_each(|connection| lobby.assert_accepted(connection, build_quick_request("5")));
    assert_eq!((2..=7).map(|connection| lobby.room(connection).room.0).collect::<Vec<_>>(), [2, 3, 4, 5, 5, 6]);
}

#[test]
fn join_normalizes_code_and_allows_one_key_in_both_seats() {
    let mut lobby = LobbyHarness::new(ServerLimits::default());
    lobby.assert_accepted(1, build_create_request("5"));
    let code = format!(" {} ", lobby.room(1).invitation.as_ref().unwrap().to_lowercase().replace('-', " "));
    lobby.disconnect(1);
    for (connection, seat) in [(11, First), (11, First), (21, Second)] {
        lobby.assert_accepted(connection, build_join_request(&code.replace('0', "o").replace('1', "l")));
        assert_eq!(lobby.room(connection).you, Some(seat));
    }
    lobby.disconnect(11);
    lobby.assert_accepted(31, RESUME_REQUEST);
    assert_eq!([lobby.room(31).you, lobby.room(21).you], [Some(First), Some(Second)]);
}

#[test]
fn leave_frees_seat_and_clears_chat_only_before_first_game() {
    let mut lobby = LobbyHarness::new(ServerLimits::default());
    lobby.assert_all_accepted([(1, build_quick_request("5")), (2, build_quick_request("5"))]);
    lobby.assert_all_accepted([(2, build_chat_request("private")), (2, Request::Leave)]);
    let mut lobby = lobby.restart();
    lobby.assert_all_accepted([
        (1, RESUME_REQUEST),
        (3, build_quick_request("5")),
        (1, Request::Ready),
        (3, Request::Ready),
    ]);
    assert_eq!((lobby.room(3).room.0, lobby.room(3).chat.len()), (1, 0));
    lobby.assert_all_accepted([(3, Request::Resign), (3, Request::Leave), (4, build_quick_request("5"))]);
    assert!(lobby.room(1).players.iter().flatten().any(|player| player.presence == Presence::Gone));
    assert_eq!(lobby.send_request(1, Request::Ready), Err(NotAllowed));
    assert_eq!(lobby.send_request(3, RESUME_REQUEST), Err(NotFound));
    assert_eq!(lobby.room(4).room.0, 2);
}

#[test]
fn draw_is_offered_once_per_ply_and_can_be_declined_accepted_or_claimed() {
    let (mut lobby, [first, second]) = create_lobby_with_game(None);
    lobby.assert_accepted(first, Request::Draw);
    assert_eq!(lobby.send_request(first, Request::Decline), Err(NotAllowed));
    lobby.assert_accepted(second, Request::Decline);
    assert_eq!(lobby.send_request(first, Request::Draw), Err(NotAllowed));
    lobby.assert_accepted(first, build_move_request(0, "0"));
    lobby.assert_accepted(first, Request::Draw);
    lobby.assert_accepted(second, build_move_request(1, "0"));
    assert_eq!(lobby.room(first).draw_offer, None);
    lobby.assert_all_accepted([(first, Request::Draw), (second, Request::Draw)]);
    assert_eq!(lobby.room(first).ending, build_result(None, EndReason::Agreement));

    let pair = lobby.start_game([3, 4], None);
    (0..4).for_each(|ply| lobby.assert_accepted(pair[ply % 2], build_move_request(ply, "flip")));
    lobby.assert_accepted(pair[0], Request::Draw);
    assert_eq!(lobby.room(3).ending, build_result(None, EndReason::Repetition));
}

#[test]
fn clock_adds_increment_runs_during_disconnect_and_ends_game_at_zero() {
    let (mut lobby, [first, second]) = create_lobby_with_game(CLOCK);
    lobby.advance_time(20);
    lobby.assert_accepted(first, build_move_request(0, "0"));
    lobby.disconnect(second);
    lobby.advance_time(30);
    lobby.assert_accepted(second, RESUME_REQUEST);
    assert_eq!([lobby.get_clock_seconds(first), lobby.get_clock_seconds(second)], [[285, 270]; 2]);
    lobby.advance_time(269);
    assert_eq!(lobby.room(first).phase, RoomPhase::Playing);
    lobby.advance_time(1);
    assert_eq!(lobby.room(first).ending, build_result(First, EndReason::Time));
    assert_eq!(lobby.get_clock_seconds(first), [285, 0]);
    for seconds in [0, TimeControl::MAX_SECONDS + 1] {
        let clock = Some(TimeControl { seconds, increment: 0 });
        let request = Request::Create { game: "5".parse().unwrap(), clock, computer: None };
        assert_eq!(lobby.send_request(3, request), Err(Malformed));
    }
}

#[test]
fn claim_succeeds_only_after_absence_timeout() {
    let (mut lobby, [first, second]) = create_lobby_with_game(None);
    assert_eq!(lobby.send_request(first, Request::Claim), Err(NotAllowed));
    lobby.disconnect(second);
    lobby.advance_time(59);
    assert_eq!((lobby.get_claim_seconds(first), lobby.send_request(first, Request::Claim)), (Some(1), Err(NotAllowed)));
    lobby.assert_accepted(second, RESUME_REQUEST);
    assert_eq!(lobby.get_claim_seconds(first), None);
    lobby.assert_accepted(second, Request::Leave);
    lobby.advance_time(60);
    lobby.assert_accepted(first, Request::Claim);
    lobby.assert_accepted(first, Request::Leave);
    lobby.advance_time(24 * 60 * 60);
    lobby.assert_accepted(second, RESUME_REQUEST);
    assert_eq!(lobby.room(second).ending, build_result(First, EndReason::Absence));
}

#[test]
fn restart_pauses_clock_and_extends_absence_timeout() {
    let (mut lobby, [first, second]) = create_lobby_with_game(CLOCK);
    lobby.advance_time(20);
    lobby.assert_accepted(first, build_move_request(0, "0"));
    lobby.advance_time(100);
    let mut lobby = lobby.restart();
    lobby.advance_time(5000);
    lobby.assert_accepted(first, RESUME_REQUEST);
    lobby.advance_time(599);
    assert_eq!((lobby.get_claim_seconds(first), lobby.send_request(first, Request::Claim)), (Some(1), Err(NotAllowed)));
    lobby.assert_accepted(second, RESUME_REQUEST);
    assert_eq!(lobby.get_clock_seconds(second), [285, 300]);
    lobby.advance_time(10);
    assert_eq!(lobby.get_clock_seconds(first), [285, 290]);
}

#[test]
fn full_disk_rejects_only_writes_and_pauses_clock() {
    let (mut lobby, [first, second]) = create_lobby_with_game(CLOCK);
    lobby.advance_time(100);
    lobby.is_disk_full = true;
    let requests = [
        (second, Request::List),
        (first, build_move_request(0, "0")),
        (second, RESUME_REQUEST),
        (second, build_chat_request("hi")),
    ];
    let inputs = requests.map(|(connection, request)| LobbyInput::Request(ConnectionId(connection), request.into()));
    assert_eq!(lobby.process_inputs(&inputs), [Ok(()), Err(Storage), Ok(()), Err(Storage)]);
    // The opponent's reconnection must not restart the clock.
    lobby.assert_accepted(second, Request::Leave);
    lobby.assert_accepted(second, RESUME_REQUEST);
    lobby.advance_time(1000);
    lobby.is_disk_full = false;
    lobby.assert_accepted(first, build_move_request(0, "1"));
    assert_eq!((&lobby.room(second).moves[..], lobby.get_clock_seconds(second)), (&["1".into()][..], [305, 300]));
}

#[test]
fn batched_moves_share_one_commit() {
    let (mut lobby, [one, _]) = create_lobby_with_game(None);
    let [other, _] = lobby.start_game([3, 4], None);
    let previous_count = lobby.commit_count;
    let inputs = [one, other].map(|id| LobbyInput::Request(ConnectionId(id), build_move_request(0, "0").into()));
    assert_eq!(lobby.process_inputs(&inputs), [Ok(()); 2]);
    assert_eq!(lobby.commit_count, previous_count + 1);
}

#[test]
fn room_retains_latest_chat_and_closes_after_seat_timeout() {
    let (mut lobby, _) = create_lobby_with_game(None);
    (0..MAX_CHAT_LINES + 5).for_each(|line| lobby.assert_accepted(1, build_chat_request(&line.to_string())));
    let expected = lobby.room(2).chat.clone();
    let mut lobby = lobby.restart();
    lobby.assert_accepted(2, RESUME_REQUEST);
    assert_eq!((&lobby.room(2).chat, expected.len(), &*expected[0].text), (&expected, MAX_CHAT_LINES, "5"));
    lobby.disconnect(2);
    lobby.advance_time(ServerLimits::default().seat_timeout.as_secs());
    let mut lobby = lobby.restart();
    assert_eq!(lobby.send_request(1, RESUME_REQUEST), Err(NotFound));
    lobby.assert_accepted(1, build_create_request("5"));
    assert_eq!(lobby.room(1).room.0, 2);
}

/// Starts `game_count` games between connections above `base_id`, plays `ply_count` moves in each, and disconnects.
fn create_unattended_games(lobby: &mut LobbyHarness, base_id: u64, game_count: u64, ply_count: usize) {
    for pair in (0..game_count).map(|index| [1, 2].map(|offset| base_id + 10 * index + offset)) {
        let players = lobby.start_game(pair, None);
        (0..ply_count).for_each(|ply| lobby.assert_accepted(players[ply % 2], build_move_request(ply, "0")));
        pair.into_iter().for_each(|connection| lobby.disconnect(connection));
    }
}

fn build_resume_request(room: u64) -> Request {
    Request::Resume { room: Some(RoomId(room)), side: None }
}

#[test]
fn create_at_any_room_limit_fails_unless_finished_room_can_be_evicted() {
    let defaults = ServerLimits::default();
    for (limits, room_limit, requester) in [
        (defaults, 8, 901),
        (ServerLimits { max_connections_per_address: 1, max_rooms_per_player: 99, ..defaults }, 16, 3),
        (ServerLimits { max_rooms: 9, max_rooms_per_player: 99, ..defaults }, 9, 3),
    ] {
        let mut lobby = LobbyHarness::new(limits);
        create_unattended_games(&mut lobby, 0, room_limit, 1);
        let mut lobby = lobby.restart();
        assert_eq!(lobby.send_request(requester, build_create_request("5")), Err(Full));
        lobby.assert_all_accepted([(1, build_resume_request(1)), (1, Request::Resign)]);
        assert_eq!(lobby.send_request(requester, build_quick_request("5")), Err(Full));
        lobby.disconnect(1);
        lobby.assert_accepted(requester, build_create_request("5"));
        assert_eq!(lobby.send_request(2, build_resume_request(1)), Err(NotFound));
    }
}

#[test]
fn full_server_evicts_only_unplayed_room_of_address_with_most() {
    let mut lobby =
        LobbyHarness::new(ServerLimits { max_rooms: 12, max_rooms_per_player: 99, ..ServerLimits::default() });
    lobby.assert_accepted(3, build_create_request("5"));
    lobby.disconnect(3);
    create_unattended_games(&mut lobby, 1000, 1, 1);
    create_unattended_games(&mut lobby, 1000, 10, 0);
    let mut lobby = lobby.restart();
    lobby.assert_accepted(2004, build_create_request("5"));
    lobby.assert_accepted(3, build_resume_request(1));
    lobby.assert_accepted(1, build_resume_request(2));
    assert_eq!(lobby.send_request(1, build_resume_request(3)), Err(NotFound));
}

#[test]
fn full_server_gives_reserve_room_to_new_address() {
    let mut lobby =
        LobbyHarness::new(ServerLimits { max_rooms: 9, max_rooms_per_player: 99, ..ServerLimits::default() });
    create_unattended_games(&mut lobby, 0, 9, 1);
    assert_eq!(lobby.send_request(3, build_create_request("5")), Err(Full));
    lobby.assert_accepted(1003, build_create_request("5"));
    (1..=9).for_each(|room| lobby.assert_accepted(1, build_resume_request(room)));
}

#[test]
fn ready_timeout_pairs_ready_players_from_different_rooms() {
    for idle_players in [&[8][..], &[8, 9]] {
        let mut lobby = LobbyHarness::new(ServerLimits::default());
        for (index, connection) in [1, 2].into_iter().enumerate() {
            if let Some(&idle_player) = idle_players.get(index) {
                lobby.assert_accepted(idle_player, build_quick_request("5"));
            }
            let requests = [build_quick_request("5"), Request::Ready, build_chat_request("hello?")];
            lobby.assert_all_accepted(requests.map(|request| (connection, request)));
        }
        lobby.advance_time(9);
        assert_ne!(lobby.room(1).room, lobby.room(2).room);
        lobby.advance_time(1);
        assert_eq!((lobby.room(1).room, lobby.room(2).phase), (lobby.room(2).room, RoomPhase::Playing));
        for &idle_player in idle_players {
            assert_eq!((lobby.room(idle_player).phase, lobby.room(idle_player).chat.len()), (RoomPhase::Waiting, 0));
        }

        // An overdue player is paired as soon as another player is ready.
        lobby.assert_all_accepted([(7, build_quick_request("6")), (3, build_quick_request("6")), (3, Request::Ready)]);
        lobby.advance_time(100);
        lobby.assert_all_accepted([(4, build_quick_request("6")), (4, Request::Ready)]);
        assert_eq!((lobby.room(3).room, lobby.room(4).phase), (lobby.room(4).room, RoomPhase::Playing));
    }
}

#[test]
fn spectator_updates_and_chat_are_rate_limited_per_room() {
    let (mut lobby, [first, _]) = create_lobby_with_game(None);
    (100..200).for_each(|connection| lobby.assert_accepted(connection, Request::Watch { room: RoomId(1) }));
    assert_eq!(lobby.room(first).spectators, 5);
    lobby.advance_time(1);
    assert_eq!(lobby.room(first).spectators, 100);
    lobby.assert_accepted(first, Request::Resign);
    assert_eq!(
        (100..200).filter(|&connection| lobby.send_request(connection, build_chat_request("ha")).is_ok()).count(),
        20
    );
}

#[test]
fn record_contains_players_date_and_end_reason() {
    type Scenario = fn(&mut LobbyHarness, [u64; 2]);
    let scenarios: [(Scenario, Conclusion); 6] = [
        (|lobby, [first, _]| lobby.assert_accepted(first, Request::Resign), Conclusion::Resigned(First)),
        (|lobby, _| lobby.advance_time(300), Conclusion::OutOfTime(First)),
        (
            |lobby, pair| lobby.assert_all_accepted(pair.map(|connection| (connection, Request::Draw))),
            Conclusion::Agreed,
        ),
        (
            |lobby, pair| (0..6).for_each(|ply| lobby.assert_accepted(pair[ply % 2], build_move_request(ply, "flip"))),
            Conclusion::MoveLimit,
        ),
        (
            |lobby, pair| {
                (0..4).for_each(|ply| lobby.assert_accepted(pair[ply % 2], build_move_request(ply, "flip")));
                lobby.assert_accepted(pair[0], Request::Draw);
            },
            Conclusion::Repetition,
        ),
        (
            |lobby, [first, second]| {
                lobby.disconnect(second);
                lobby.advance_time(60);
                lobby.assert_accepted(first, Request::Claim);
            },
            Conclusion::Left(Second),
        ),
    ];
    for (run_scenario, conclusion) in scenarios {
        let mut lobby = LobbyHarness::new(ServerLimits { max_plies: 6, ..ServerLimits::default() });
        let pair = lobby.start_game([1, 2], CLOCK);
        run_scenario(&mut lobby, pair);
        let replica_record = record::write(lobby.replica(pair[0]).session());
        let mut lobby = lobby.restart();
        lobby.assert_all_accepted([(pair[0], RESUME_REQUEST), (pair[0], Request::Record)]);
        assert_eq!([&lobby.last_record, &record::write(lobby.replica(pair[0]).session())], [&replica_record; 2]);
        let saved = record::read(&replica_record).next().unwrap().unwrap();
        assert_eq!((saved.conclusion(), saved.tags.get(Tags::DATE)), (Some(conclusion), Some("2027.01.04")));
        assert_eq!(
            Side::BOTH.map(|side| saved.format_player_name(side)),
            pair.map(|connection| format!("player {connection}"))
        );
    }
}

#[test]
fn game_with_both_players_disconnected_ends_as_abandoned() {
    let (mut lobby, pair) = create_lobby_with_game(None);
    lobby.assert_accepted(3, Request::Watch { room: RoomId(1) });
    pair.into_iter().for_each(|connection| lobby.disconnect(connection));
    lobby.advance_time(ServerLimits::default().seat_timeout.as_secs());
    let saved = record::read(&lobby.last_finished_record).next().unwrap().unwrap();
    assert_eq!(saved.conclusion(), Some(Conclusion::Abandoned));
}

#[test]
fn last_game_returns_finished_game_to_its_players_even_after_room_closes() {
    let (mut lobby, pair) = create_lobby_with_game(CLOCK);
    let build_request = || Request::LastGame { room: RoomId(1) };
    lobby.assert_all_accepted([(pair[0], Request::Resign), (pair[0], Request::Ready), (pair[1], Request::Ready)]);
    lobby.assert_accepted(1, Request::Leave);
    assert_eq!(lobby.send_request(1, build_request()), Err(NotAllowed));
    lobby.advance_time(300);
    assert!(lobby.last_finished_record.contains("time"), "{}", lobby.last_finished_record);
    for is_open in [true, false] {
        assert_eq!(lobby.send_request(4, Request::Watch { room: RoomId(1) }).is_ok(), is_open);
        assert_eq!([1, 3].map(|connection| lobby.send_request(connection, build_request())), [Ok(()), Err(NotFound)]);
        assert_eq!(std::mem::take(&mut lobby.last_record), lobby.last_finished_record);
        lobby.disconnect(2);
        lobby.advance_time(ServerLimits::default().seat_timeout.as_secs());
    }
}

#[test]
fn watch_over_spectator_limit_returns_full_error() {
    let mut lobby = LobbyHarness::new(ServerLimits { max_spectators: 1, ..ServerLimits::default() });
    lobby.start_game([1, 2], None);
    lobby.assert_accepted(3, Request::Watch { room: RoomId(1) });
    assert_eq!((lobby.room(1).spectators, lobby.send_request(4, Request::Watch { room: RoomId(1) })), (1, Err(Full)));
}
