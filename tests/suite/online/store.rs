//! Tests of store operation: backups, corruption, external locks and the archive quota.

use std::fs;

use predicates::str::contains;
use rusqlite::Connection;
use super_connect_four::net::protocol::{ErrorCode, Request};
use super_connect_four::net::server::STORE_FILE;

use super::client::{TestClient, block_on};
use super::serve_command::assert_startup_fails;
use super::server_process::ServerProcess;
use super::{RESUME_REQUEST, ServerLimits, TestServer, build_chat_request, build_create_request, build_move_request};
use crate::support::{TestDirectory, wait_until};

#[test]
fn backup_of_running_server_is_private_repeatable_and_restorable() {
    let directory = TestDirectory::new();
    let server = ServerProcess::start(&directory.join("data"));
    let mut clients = TestClient::start_private_game(server.address, "5");
    for moves in ["0 1", "flip"] {
        TestClient::play_moves(&mut clients, moves);
        directory.create_command("backup --data data copy").assert().success().stdout("Backed up to copy\n");
    }
    TestClient::play_moves(&mut clients, "4");
    let files: Vec<_> = fs::read_dir(directory.join("copy")).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 2, "{files:?}");
    #[cfg(unix)]
    for file in files.iter().chain([&directory.join("copy")]) {
        let mode = std::os::unix::fs::PermissionsExt::mode(&file.metadata().unwrap().permissions());
        assert_eq!(mode & 0o077, 0, "{file:?}");
    }

    drop(server);
    fs::rename(directory.join("data"), directory.join("old")).unwrap();
    fs::rename(directory.join("copy"), directory.join("data")).unwrap();
    let server = ServerProcess::start(&directory.join("data"));
    let reconnected = clients[1].reconnect(server.address);
    assert_eq!(reconnected.room().moves, ["0", "1", "flip"].map(Into::into));
    assert_eq!(reconnected.connection.fingerprint(), clients[1].connection.fingerprint());
}

#[test]
fn backup_overwrites_only_earlier_backup_and_only_from_valid_store() {
    let directory = TestDirectory::new();
    drop(["one", "other"].map(|data| ServerProcess::start(&directory.join(data))));
    directory.create_command("backup --data one copy").assert().success();
    let copy = fs::read(directory.join("copy").join(STORE_FILE)).unwrap();
    let assert_backup_fails = |arguments: &str, expected: &str| {
        directory.create_command(&format!("backup --data {arguments}")).assert().code(1).stderr(contains(expected));
    };
    assert_backup_fails("copy one", "is a server's data directory");
    assert_backup_fails("copy copy", "is a server's data directory");
    assert_backup_fails("other copy", "another server's host key");
    assert_backup_fails("nowhere copy", "no store was found");
    fs::write(directory.join("one").join(STORE_FILE), "").unwrap();
    assert_backup_fails("one copy", "the store is empty");
    assert_eq!(fs::read(directory.join("copy").join(STORE_FILE)).unwrap(), copy);
}

#[test]
fn serve_with_empty_truncated_or_missing_store_fails() {
    let data = TestDirectory::new();
    let server = ServerProcess::start(&data.join(""));
    TestClient::connect_guest(server.address, "ann").assert_accepted(build_create_request("5"));
    drop(server);
    let store = data.join(STORE_FILE);
    let wal = data.join("games.sqlite-wal");
    let store_bytes = fs::read(&store).unwrap();
    let wal_bytes = fs::read(&wal).unwrap();
    fs::write(&store, "").unwrap();
    assert_startup_fails(&data, "--listen 0", "the store is empty");
    fs::remove_file(&store).unwrap();
    assert_startup_fails(&data, "--listen 0", "the store is missing");
    assert_eq!(fs::read(&wal).unwrap(), wal_bytes);
    fs::remove_file(&wal).unwrap();
    fs::write(&store, &store_bytes[..store_bytes.len() / 2]).unwrap();
    assert_startup_fails(&data, "--listen 0", "malformed");
}

#[test]
fn corrupt_rooms_are_logged_and_retained_while_valid_rooms_load() {
    let data = TestDirectory::new();
    let server = ServerProcess::start(&data.join(""));
    let mut clients = TestClient::start_private_game(server.address, "5");
    TestClient::play_moves(&mut clients, "0");
    ["damaged", "whole"].into_iter().for_each(|text| clients[0].assert_accepted(build_chat_request(text)));
    drop(server);
    let store = Connection::open(data.join(STORE_FILE)).unwrap();
    let corrupt_states = [
        "'nonsense'",
        "CAST(x'ff' AS TEXT)",
        "json_set(state, '$.game', 'chess')",
        "json_set(state, '$.moves', '9 ')",
        "json_set(state, '$.moves', '0 1 0 1 0 1 0 ')",
        "json_set(state, '$.seats[0]', NULL)",
        "json_set(state, '$.left_ms', json('[1, 1]'))",
    ];
    for state in corrupt_states {
        store.execute(&format!("INSERT INTO rooms SELECT NULL, {state} FROM rooms WHERE id = 1"), []).unwrap();
    }
    store.execute("UPDATE chat SET line = 'damaged' WHERE number = 0", []).unwrap();

    let log = fs::File::create(data.join("log")).unwrap();
    let server = ServerProcess::spawn(ServerProcess::build_command(&data.join("")).stderr(log));
    let reconnected = clients[0].reconnect(server.address);
    assert_eq!(
        (reconnected.room().room.0, reconnected.room().moves.len(), &*reconnected.room().chat[0].text),
        (1, 1, "whole")
    );
    let mut new_client = TestClient::connect_guest(server.address, "cy");
    new_client.assert_accepted(build_create_request("5"));
    assert_eq!(new_client.room().room.0, 9);
    assert_eq!(store.query_row("SELECT count(*) FROM rooms", [], |row| row.get(0)), Ok(9));
    wait_until("the log", || data.read_file("log").matches("skipped a corrupt room").count() == corrupt_states.len());
}

#[test]
fn external_lock_delays_only_requests_that_write() {
    let data = TestDirectory::new();
    let server = ServerProcess::start(&data.join(""));
    let mut clients = TestClient::start_private_game(server.address, "5");
    let lock_holder = Connection::open(data.join(STORE_FILE)).unwrap();
    lock_holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    block_on(clients[0].connection.send_request(&build_move_request(0, "3"))).unwrap();
    // If these requests blocked on the lock, the move would time out before they completed.
    (0..20).for_each(|_| {
        [Request::List, RESUME_REQUEST].into_iter().for_each(|request| clients[1].assert_accepted(request))
    });
    assert!(clients[1].room().moves.is_empty());
    lock_holder.execute_batch("COMMIT").unwrap();
    assert_eq!(clients[0].receive_response().unwrap(), Ok(()));
    clients[1].wait_until(|room| room.moves.len() == 1);
}

#[test]
#[ignore = "slow"]
fn move_after_external_lock_timeout_returns_storage_error() {
    let data = TestDirectory::new();
    let server = ServerProcess::start(&data.join(""));
    let mut clients = TestClient::start_private_game(server.address, "5");
    let lock_holder = Connection::open(data.join(STORE_FILE)).unwrap();
    lock_holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let message = clients[0].assert_rejected(build_move_request(0, "3"), ErrorCode::Storage);
    assert!(message.contains("another program has locked the store"), "{message}");
    drop(lock_holder);
    TestClient::play_moves(&mut clients, "3");
}

#[test]
fn games_over_archive_quota_are_playable_but_not_archived() {
    let server = TestServer::with_limits(ServerLimits { daily_archive_bytes: 9000, ..ServerLimits::default() });
    let store = Connection::open(server.directory.join("data").join(STORE_FILE)).unwrap();
    let mut clients = TestClient::start_private_game(server.address, "5");
    // Each game is charged about 1000 bytes, and games without moves may use only half of the quota.
    for (moves, expected_count) in [("", 5), ("0", 9)] {
        for _ in 0..8 {
            TestClient::play_moves(&mut clients, moves);
            clients[0].assert_accepted(Request::Resign);
            TestClient::start_game(&mut clients);
        }
        let query = "SELECT count(*) FROM finished_games WHERE state NOT LIKE '%127.0.0.1%'";
        assert_eq!(store.query_row(query, [], |row| row.get(0)), Ok(expected_count));
    }
}
