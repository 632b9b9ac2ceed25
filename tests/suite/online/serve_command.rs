//! Tests of the `serve` command.

use std::io::Read;

use predicates::str::contains;
use super_connect_four::net::protocol::Request;
use super_connect_four::net::server::STORE_FILE;

use super::client::TestClient;
use super::server_process::ServerProcess;
use crate::support::{TEST_TIMEOUT, TestDirectory, wait_until};

pub fn assert_startup_fails(directory: &TestDirectory, arguments: &str, expected: &str) {
    let mut command = directory.create_command(&format!("serve --data . {arguments}"));
    command.timeout(TEST_TIMEOUT).assert().code(1).stdout("").stderr(contains(expected));
}

#[test]
fn serve_creates_private_data_directory_and_reuses_host_key() {
    let directory = TestDirectory::new();
    let data = directory.join("not/there");
    let server = ServerProcess::start(&data);
    let fingerprint = TestClient::connect_guest(server.address, "ann").connection.fingerprint().to_owned();
    let port = server.address.port();
    for line in [&fingerprint, &format!("ssh -p {port} NAME@127.0.0.1"), &format!("use --listen 0.0.0.0:{port}")] {
        assert!(server.startup_message.contains(line), "{}", server.startup_message);
    }
    #[cfg(unix)]
    for file in std::fs::read_dir(&data).unwrap().map(|file| file.unwrap().path()).chain([data.clone()]) {
        let mode = std::os::unix::fs::PermissionsExt::mode(&file.metadata().unwrap().permissions());
        assert_eq!(mode & 0o077, 0, "{file:?}");
    }
    drop(server);
    assert!(ServerProcess::start(&data).startup_message.contains(&fingerprint));
}

#[test]
fn serve_help_shows_actual_defaults() {
    let help = crate::support::capture_stdout(&mut crate::support::create_command("serve --help"), "");
    let limits = super::ServerLimits::default();
    for default in
        ["127.0.0.1:2323".into(), limits.max_connections.to_string(), limits.max_connections_per_address.to_string()]
    {
        assert!(help.contains(&format!("[default: {default}]")), "{help}");
    }
}

#[test]
#[cfg(unix)]
fn serve_exits_cleanly_on_sigterm_and_logs_no_chat_secret_or_escape() {
    use super_connect_four::net::protocol::ErrorCode;

    let data = TestDirectory::new();
    let log = std::fs::File::create(data.join("log")).unwrap();
    let mut server = ServerProcess::spawn(ServerProcess::build_command(&data.join("")).stderr(log));
    let mut clients = TestClient::start_private_game(server.address, "5");
    clients[0].assert_accepted(super::build_chat_request("between ourselves"));
    TestClient::connect_guest(server.address, "\x1b[2J\n\u{202e}")
        .assert_rejected(super::build_join_request("GUESS"), ErrorCode::BadCode);
    let kill = format!("kill -TERM {}", server.child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(&*clients[1].receive_response().unwrap().unwrap_err().message, "the server is stopping");
    assert!(server.child.wait().unwrap().success());

    let log = data.read_file("log");
    assert!(log.contains("connected name=\"ann\"") && log.contains("stopped"), "{log}");
    let codes = clients.iter().flat_map(|client| client.rejoin_code.iter().chain(&client.room().invitation));
    for secret in codes.map(|code| &**code).chain(["between ourselves", "GUESS", "\x1b", "\u{202e}"]) {
        assert!(!log.contains(secret), "{log}");
    }
    assert!(!data.join("games.sqlite-wal").exists(), "a clean shutdown must checkpoint and remove the WAL");
}

#[test]
#[cfg(unix)]
fn blocked_log_output_does_not_block_games() {
    use std::io::Write;

    let data = TestDirectory::new();
    let (mut log, _reader) = std::os::unix::net::UnixStream::pair().unwrap();
    log.set_nonblocking(true).unwrap();
    while log.write(&[b'.'; 100]).is_ok() {}
    log.set_nonblocking(false).unwrap();
    let server =
        ServerProcess::spawn(ServerProcess::build_command(&data.join("")).stderr(std::os::fd::OwnedFd::from(log)));
    TestClient::play_moves(&mut TestClient::start_private_game(server.address, "5"), "0 1 0 1 0 1 0");
}

#[test]
fn rejection_log_lines_are_rate_limited() {
    let data = TestDirectory::new();
    let log = std::fs::File::create(data.join("log")).unwrap();
    let server =
        ServerProcess::spawn(ServerProcess::build_command(&data.join("")).args(["--max-per-address", "2"]).stderr(log));
    let mut clients = TestClient::start_private_game(server.address, "5");
    for _ in 0..400 {
        std::net::TcpStream::connect(server.address).unwrap().read_exact(&mut [0]).unwrap();
    }
    clients[0].assert_accepted(Request::Resign);
    wait_until("the log", || data.read_file("log").contains("a game ended"));
    assert!((200..220).contains(&data.read_file("log").matches("rejected a connection").count()));
}

#[test]
fn serve_with_data_directory_or_address_in_use_fails() {
    let data = TestDirectory::new();
    let server = ServerProcess::start(&data.join(""));
    assert_startup_fails(&data, "--listen 0", "the data directory is locked by another server");
    assert_startup_fails(&TestDirectory::new(), &format!("--listen {}", server.address), "cannot listen on 127.0.0.1:");
    data.create_command("serve --listen 70000").assert().code(2).stderr(contains("HOST:PORT"));
}

#[test]
fn serve_with_unreadable_data_fails_and_leaves_it_unchanged() {
    let newer_schema = "PRAGMA application_id = 0x53434634; PRAGMA user_version = 2";
    for (sql, expected) in
        [(newer_schema, "unsupported schema version 2"), ("CREATE TABLE other (a)", "expected a game store")]
    {
        let data = TestDirectory::new();
        rusqlite::Connection::open(data.join(STORE_FILE)).unwrap().execute_batch(sql).unwrap();
        let original = std::fs::read(data.join(STORE_FILE)).unwrap();
        assert_startup_fails(&data, "--listen 0", expected);
        assert_eq!(std::fs::read(data.join(STORE_FILE)).unwrap(), original);
    }
    for (file, expected) in [(STORE_FILE, "not a database"), ("host_key", "expected an OpenSSH private key")] {
        let data = TestDirectory::with_file(file, "something else");
        assert_startup_fails(&data, "--listen 0", expected);
        assert_eq!(data.read_file(file), "something else");
    }
}
