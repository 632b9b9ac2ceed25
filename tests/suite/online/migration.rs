//! Tests that stores written by earlier releases open without data loss.

use rusqlite::Connection;
use super_connect_four::engine::Level;
use super_connect_four::game::Side;
use super_connect_four::net::protocol::{Request, RoomId, RoomPhase, SanitizedString};
use super_connect_four::net::server::STORE_FILE;
use super_connect_four::net::store::Store;

use super::client::TestClient;
use super::server_process::ServerProcess;
use crate::support::{TEST_TIMEOUT, TestDirectory};

const STORE_0_1: &str = include_str!("../../data/store-schema-1.sql");
const STORE_0_2: &str = include_str!("../../data/store-schema-1-computer.sql");
const REJOIN_CODE_0_1: &str = "C6QK-Z2KQ-RPNC-PZ3G";

fn create_data_directory(sql: &str) -> TestDirectory {
    let data = TestDirectory::new();
    Connection::open(data.join(STORE_FILE)).unwrap().execute_batch(sql).unwrap();
    data
}

fn read_room_states(data: &TestDirectory) -> Vec<String> {
    let database = Connection::open(data.join(STORE_FILE)).unwrap();
    let mut statement = database.prepare("SELECT state FROM rooms ORDER BY id").unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Returns `states` as the migration must store them.
fn add_addresses(states: &[String]) -> Vec<String> {
    let migrated_seat = r#""given_up":false,"address":"0.0.0.0"}"#;
    states.iter().map(|state| state.replace(r#""given_up":false}"#, migrated_seat)).collect()
}

fn rejoin_as_guest(server: &ServerProcess, code: &str) -> TestClient {
    let mut client = TestClient::connect_guest(server.address, "anyone");
    client.assert_accepted(Request::Rejoin { code: code.into() });
    client
}

fn assert_serves_store_0_1(server: &ServerProcess) {
    let mut client = rejoin_as_guest(server, REJOIN_CODE_0_1);
    let room = client.room();
    assert_eq!((room.round, room.you, room.draw_offer), (2, Some(Side::Second), Some(Side::Second)));
    assert_eq!(room.moves, ["11-15", "22-18"].map(SanitizedString::from));
    assert_eq!((&*room.chat[0].text, room.clock.map(|clock| clock.seconds)), ("good luck", Some(300)));
    client.assert_accepted(Request::Resign);
    client.assert_accepted(super::build_create_request("5"));
    assert_eq!(client.room().room, RoomId(2));
}

#[test]
fn server_with_store_0_1_resumes_its_game_and_stores_the_result() {
    let data = create_data_directory(STORE_0_1);
    assert_serves_store_0_1(&ServerProcess::start(&data.join("")));
    let database = Connection::open(data.join(STORE_FILE)).unwrap();
    assert_eq!(database.query_row("SELECT count(*) FROM finished_games", [], |row| row.get(0)), Ok(2));
}

#[test]
fn backup_of_store_0_1_leaves_it_unchanged_and_can_be_served() {
    let data = create_data_directory(STORE_0_1);
    let states = read_room_states(&data);
    let host_key = super_connect_four::net::keys::generate_key().to_openssh(Default::default()).unwrap();
    data.write_file("host_key", &*host_key);
    data.create_command("backup --data . copy").assert().success();
    assert_eq!(read_room_states(&data), states);
    assert_serves_store_0_1(&ServerProcess::start(&data.join("copy")));
}

#[test]
fn server_with_store_0_2_changes_no_room_and_resumes_a_game_against_the_computer() {
    let data = create_data_directory(STORE_0_2);
    let states = read_room_states(&data);
    let server = ServerProcess::start(&data.join(""));
    assert_eq!(read_room_states(&data), states);
    let client = rejoin_as_guest(&server, "XGH5-7CV5-CBVX-HFD6");
    let room = client.room();
    assert_eq!((room.date.as_deref(), room.moves.len(), room.phase), (Some("2027-01-04"), 5, RoomPhase::Over));
    assert_eq!(room.players[0].as_ref().unwrap().computer, Some(Level::Best));
}

#[test]
fn migration_adds_only_the_index_and_the_missing_addresses() {
    let other_rooms = "INSERT INTO rooms SELECT NULL, json_set(state, '$.seats[1]', NULL) FROM rooms;
                       INSERT INTO rooms SELECT NULL, json_set(state, '$.seats[0].address', '::1') FROM rooms;
                       INSERT INTO rooms VALUES (NULL, 'not JSON')";
    let data = create_data_directory(&format!("{STORE_0_1}{other_rooms}"));
    let states = read_room_states(&data);
    let store = Store::open(&data.join(STORE_FILE)).unwrap();
    assert_ne!(read_room_states(&data), states);
    assert_eq!(read_room_states(&data), add_addresses(&states));
    assert!(store.load_last_game(RoomId(1)).unwrap().is_some());
    let database = Connection::open(data.join(STORE_FILE)).unwrap();
    let index_query = "SELECT name FROM pragma_index_list('finished_games')";
    assert_eq!(database.query_row(index_query, [], |row| row.get(0)), Ok("finished_games_by_room".to_owned()));
}

#[test]
fn migrated_store_opens_while_another_program_holds_the_write_lock() {
    let data = create_data_directory(STORE_0_1);
    drop(Store::open(&data.join(STORE_FILE)).unwrap());
    let lock_holder = Connection::open(data.join(STORE_FILE)).unwrap();
    lock_holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(Store::open(&data.join(STORE_FILE)).unwrap().load_rooms().unwrap().len(), 1);
}

#[test]
#[cfg(unix)]
fn crash_during_migration_loses_nothing_and_the_next_start_migrates() {
    use std::os::unix::process::ExitStatusExt;

    let add_games = "INSERT INTO finished_games SELECT NULL, 0, '', '' FROM finished_games;".repeat(15);
    let data = create_data_directory(&format!("{STORE_0_1}{add_games}"));
    let states = read_room_states(&data);
    // The index of 32,768 games exceeds the file size limit, which kills the server during the migration's commit.
    let script = r#"ulimit -c 0; ulimit -f 200; exec "$0" serve --listen 127.0.0.1:0 --data ."#;
    let mut command = assert_cmd::Command::new("sh");
    command.args(["-c", script, crate::support::BINARY_PATH]).current_dir(data.join("")).timeout(TEST_TIMEOUT);
    assert_eq!(command.output().unwrap().status.signal(), Some(signal_hook::consts::SIGXFSZ));
    assert!(data.join("games.sqlite-wal").metadata().unwrap().len() > 0);
    assert_eq!(read_room_states(&data), states);

    let server = ServerProcess::start(&data.join(""));
    assert_eq!(read_room_states(&data), add_addresses(&states));
    assert_serves_store_0_1(&server);
}
