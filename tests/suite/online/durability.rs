//! Durability tests: every acknowledged move is stored, and no rejected move is.

use std::sync::mpsc::{Sender, channel};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use super_connect_four::net::client::ConnectionError;
use super_connect_four::net::protocol::{Request, RoomPhase, RoomState};
use super_connect_four::net::server::STORE_FILE;

use super::bot::choose_random_move;
use super::client::TestClient;
use super::server_process::ServerProcess;
use crate::support::{TEST_TIMEOUT, TestDirectory};

/// Plays consecutive games until the connection fails, and signals `ack_sender` after each acknowledged move.
fn play_until_disconnected(
    clients: &mut [TestClient; 2],
    rng: &mut StdRng,
    ack_sender: &Sender<()>,
) -> Result<(), ConnectionError> {
    // The iteration count stays below the request burst limit.
    for _ in 0..90 {
        // A response follows all earlier events, so this synchronizes both replicas.
        clients.iter_mut().try_for_each(|client| client.send_request(Request::List).map(Result::unwrap))?;
        match clients.iter().position(|client| client.replica.as_ref().unwrap().is_own_turn()) {
            Some(index) => {
                let replica = clients[index].replica.as_ref().unwrap();
                let request = replica.build_move_request(choose_random_move(replica.session().game(), rng));
                clients[index].send_request(request)?.unwrap();
                _ = ack_sender.send(());
            }
            None => {
                clients.iter_mut().try_for_each(|client| client.send_request(Request::Ready).map(Result::unwrap))?
            }
        }
    }
    Ok(())
}

fn assert_state_preserved(acknowledged: &RoomState, restored: &RoomState) {
    if acknowledged.round == restored.round {
        assert!(restored.moves.starts_with(&acknowledged.moves), "{acknowledged:?} became {restored:?}");
        assert!(acknowledged.ending.is_none() || acknowledged.ending == restored.ending);
        assert_eq!(acknowledged.you, restored.you);
    } else {
        assert_eq!((acknowledged.round + 1, acknowledged.phase), (restored.round, RoomPhase::Over));
    }
}

fn assert_moves_survive_crashes(kill_count: u64) {
    let data = TestDirectory::new();
    let rng = &mut StdRng::seed_from_u64(0);
    // With the default per-address CPU share, an unoptimized server would throttle these clients.
    let start_server =
        || ServerProcess::spawn(ServerProcess::build_command(&data.join("")).args(["--max-per-address", "1000"]));
    let mut server = start_server();
    let kinds = ["5", "checkers", "classic", "2147483647"].repeat(3);
    let mut games: Vec<_> = kinds.iter().map(|kind| TestClient::start_private_game(server.address, kind)).collect();
    // Random play may not finish a game before a kill, so finish one deterministically.
    TestClient::play_moves(&mut games[0], "0 1 0 1 0 1 0");
    let mut finished = std::collections::BTreeMap::from([((games[0][0].room().room.0, 1), 7)]);
    for _ in 0..kill_count {
        let (ack_sender, acks) = channel();
        std::thread::scope(|scope| {
            for clients in &mut games {
                let mut rng = StdRng::from_rng(rng);
                let ack_sender = ack_sender.clone();
                scope.spawn(move || play_until_disconnected(clients, &mut rng, &ack_sender));
            }
            (0..rng.random_range(20..200)).for_each(|_| acks.recv_timeout(TEST_TIMEOUT).unwrap());
            drop(server);
        });
        server = start_server();
        for client in games.iter_mut().flatten() {
            let reconnected = client.reconnect(server.address);
            assert_state_preserved(client.room(), reconnected.room());
            if client.room().phase == RoomPhase::Over {
                finished.insert((client.room().room.0, client.room().round), client.room().moves.len());
            }
            *client = reconnected;
        }
    }
    let store = rusqlite::Connection::open(data.join(STORE_FILE)).unwrap();
    assert_eq!(store.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
    let finished_counts =
        games.iter().map(|[client, _]| client.room().round - u32::from(client.room().phase == RoomPhase::Playing));
    assert_eq!(
        store.query_row("SELECT count(*) FROM finished_games", [], |row| row.get(0)),
        Ok(finished_counts.sum::<u32>())
    );
    for (game, ply_count) in finished {
        let sql = "SELECT state ->> 'moves' FROM finished_games WHERE room = ? AND state ->> 'round' = ?";
        let moves: String = store.query_row(sql, game, |row| row.get(0)).unwrap();
        assert_eq!(moves.split_whitespace().count(), ply_count);
    }
}

#[test]
fn server_killed_5_times_retains_every_confirmed_move() {
    assert_moves_survive_crashes(5);
}

#[test]
#[ignore = "slow"]
fn server_killed_100_times_retains_every_confirmed_move() {
    assert_moves_survive_crashes(100);
}

/// Asserts that a move is rejected after `fill_disk`, and that the game continues from there after `free_disk`.
#[cfg(target_os = "linux")]
pub fn assert_moves_rejected_while_disk_full(
    server: &ServerProcess,
    fill_disk: impl FnOnce(),
    free_disk: impl FnOnce(),
) -> [TestClient; 2] {
    use super_connect_four::net::protocol::ErrorCode;

    let mut clients = TestClient::start_private_game(server.address, "5");
    TestClient::play_moves(&mut clients, "0 1");
    fill_disk();
    let rejection = (2..300).find_map(|ply| {
        Some((ply, clients[ply % 2].send_request(super::build_move_request(ply, "flip")).unwrap().err()?))
    });
    let (ply, error) = rejection.expect("no move was rejected");
    assert_eq!(error.code, ErrorCode::Storage);
    assert!(error.message.starts_with("the server could not store that"), "{error}");
    clients = clients.map(|client| client.reconnect(server.address));
    assert!(clients.iter().all(|client| client.room().moves.len() == ply));
    free_disk();
    TestClient::play_moves(&mut clients, "3");
    clients
}

#[test]
#[cfg(target_os = "linux")]
fn move_over_file_size_limit_returns_storage_error() {
    let data = TestDirectory::new();
    let server = ServerProcess::start(&data.join(""));
    let set_file_size_limit = |bytes| {
        let pid = server.child.id().try_into().unwrap();
        rlimit::prlimit(pid, rlimit::Resource::FSIZE, Some((bytes, rlimit::INFINITY)), None).unwrap();
    };
    // This limit fits only a few moves, so the server must truncate and reuse the WAL.
    set_file_size_limit(100_000);
    TestClient::play_moves(&mut TestClient::start_private_game(server.address, "5"), &"flip ".repeat(60));
    let clients = assert_moves_rejected_while_disk_full(
        &server,
        || set_file_size_limit(1),
        || set_file_size_limit(rlimit::INFINITY),
    );
    drop(server);
    let server = ServerProcess::start(&data.join(""));
    assert_eq!(clients[0].reconnect(server.address).room().moves, clients[0].room().moves);
}
