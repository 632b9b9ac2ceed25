//! Tests of SSH service requests and of the terminal service.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use russh::ChannelMsg;
use super_connect_four::net::client::Connection;
use super_connect_four::net::limits::ServerLimits;
use super_connect_four::net::protocol::{ErrorCode, Event, Request};
use super_connect_four::net::screen::{RemoteScreen, ScreenInput, TerminalInfo};

use super::client::{TestClient, block_on, log_in};
use super::{TestServer, build_create_request};

/// The output and exit status received on a channel.
#[derive(Debug, Default)]
pub struct ChannelOutput {
    pub stdout: String,
    pub stderr: String,
    pub status: Option<u32>,
}

/// Reads until standard output contains `text`, or until the channel closes if `text` is `None`.
pub fn read_until(connection: &mut Connection, text: Option<&str>) -> ChannelOutput {
    let mut output = ChannelOutput::default();
    while !text.is_some_and(|text| output.stdout.contains(text)) {
        match block_on(connection.channel_mut().wait()) {
            Some(ChannelMsg::Data { data }) => output.stdout += &String::from_utf8_lossy(&data),
            Some(ChannelMsg::ExtendedData { data, .. }) => output.stderr += &String::from_utf8_lossy(&data),
            Some(ChannelMsg::ExitStatus { exit_status }) => output.status = Some(exit_status),
            Some(ChannelMsg::Close) | None => break,
            Some(_) => {}
        }
    }
    assert!(output.stdout.contains(text.unwrap_or("")), "{text:?} is not in {output:?}");
    output
}

/// Sends `input` to the protocol subsystem and reads all output, like `printf INPUT | ssh -s`.
pub fn pipe_input(connection: &mut Connection, input: &str) -> ChannelOutput {
    block_on(connection.start_protocol()).unwrap();
    block_on(connection.channel_mut().data_bytes(input.to_owned())).unwrap();
    block_on(connection.channel_mut().eof()).unwrap();
    read_until(connection, None)
}

/// A screen that renders its inputs as text. Key `c` creates a room, `t` requests a tick and `q` quits.
#[derive(Default)]
struct RecordingScreen {
    pending_output: String,
    keys: Vec<u8>,
}

impl RemoteScreen for RecordingScreen {
    fn handle_input(&mut self, input: ScreenInput<'_>, _: Instant) -> Vec<Request> {
        match input {
            ScreenInput::Bytes(bytes) => self.keys = bytes.to_vec(),
            ScreenInput::Resized(window) => self.pending_output += &format!("[{}x{}]", window.columns, window.rows),
            ScreenInput::Tick => {
                self.pending_output = "[tick]".into();
                self.keys.clear();
            }
            ScreenInput::Event(Event::Room(room)) => self.pending_output += &format!("[room of {}]", room.game),
            ScreenInput::Event(_) => {}
        }
        if matches!(input, ScreenInput::Bytes(b"c")) { vec![build_create_request("7")] } else { Vec::new() }
    }

    fn render_frame(&mut self, bytes: &mut Vec<u8>, _: Instant) {
        bytes.extend(std::mem::take(&mut self.pending_output).bytes());
    }

    fn compute_tick_delay(&self, _: Instant) -> Option<Duration> {
        (self.keys == b"t").then_some(Duration::from_millis(1))
    }

    fn has_quit(&self) -> bool {
        self.keys == b"q"
    }

    fn restore_terminal(&mut self, bytes: &mut Vec<u8>) {
        bytes.extend(b"[closed]");
    }
}

fn start_recording_server() -> TestServer {
    let create_screen = |TerminalInfo { window_size, term, environment }| -> Box<dyn RemoteScreen> {
        let pending_output = format!("[{term} {}x{} {environment:?}]", window_size.columns, window_size.rows);
        Box::new(RecordingScreen { pending_output, ..RecordingScreen::default() })
    };
    TestServer::new(ServerLimits::default(), Some(Arc::new(create_screen)))
}

pub fn open_shell(server: &TestServer, columns: u32, rows: u32) -> Connection {
    let mut connection = log_in(server.address, "ann", None).unwrap();
    let channel = connection.channel_mut();
    block_on(channel.request_pty(true, "xterm", columns, rows, 0, 0, &[])).unwrap();
    block_on(channel.set_env(false, "LANG", "C")).unwrap();
    block_on(channel.set_env(false, "LD_PRELOAD", "x")).unwrap();
    block_on(channel.request_shell(true)).unwrap();
    connection
}

#[test]
fn terminal_service_forwards_all_inputs_and_restores_terminal_on_quit() {
    let server = start_recording_server();
    let mut connection = open_shell(&server, 100, 30);
    read_until(&mut connection, Some(r#"[xterm 100x30 [("LANG", "C")]]"#));
    for (key, expected) in [("c", "[room of 7]"), ("t", "[tick]")] {
        block_on(connection.channel_mut().data_bytes(key)).unwrap();
        read_until(&mut connection, Some(expected));
    }
    block_on(connection.channel_mut().window_change(90, 20, 0, 0)).unwrap();
    read_until(&mut connection, Some("[90x20]"));
    block_on(connection.channel_mut().data_bytes("q")).unwrap();
    let output = read_until(&mut connection, None);
    assert_eq!(output.status, Some(0));
    assert!(output.stdout.starts_with("[closed]"), "{output:?}");
    let code = output.stdout.split_whitespace().last().unwrap();
    TestClient::connect_guest(server.address, "ann").assert_accepted(Request::Rejoin { code: code.into() });
}

#[test]
fn server_shutdown_restores_terminal_and_prints_reason() {
    let server = start_recording_server();
    let mut connection = open_shell(&server, 0, 0);
    read_until(&mut connection, Some("80x24"));
    drop(server);
    read_until(&mut connection, Some("[closed]Disconnected: the server is stopping."));
}

#[test]
fn oversized_window_is_rejected_at_login_and_clamped_on_resize() {
    let server = start_recording_server();
    let output = read_until(&mut open_shell(&server, u32::MAX, 24), None);
    assert!(output.stderr.contains("the limit is 500 columns by 200 rows") && output.status == Some(1));
    let mut connection = open_shell(&server, 500, 200);
    read_until(&mut connection, Some("500x200"));
    block_on(connection.channel_mut().window_change(65_536, 201, 0, 0)).unwrap();
    read_until(&mut connection, Some("[500x200]"));
}

#[test]
fn exec_sftp_and_shell_without_pty_fail_with_error_message() {
    let server = start_recording_server();
    let [mut exec, mut sftp, mut shell] = [(); 3].map(|()| log_in(server.address, "ann", None).unwrap());
    block_on(exec.channel_mut().exec(true, "id")).unwrap();
    block_on(sftp.channel_mut().request_subsystem(true, "sftp")).unwrap();
    block_on(shell.channel_mut().request_shell(true)).unwrap();
    for (mut connection, expected) in [(exec, "runs no commands"), (sftp, "game-v1"), (shell, "needs a terminal")] {
        let output = read_until(&mut connection, None);
        assert!(output.stderr.contains(expected) && output.stdout.is_empty() && output.status == Some(1), "{output:?}");
    }
}

#[test]
fn piped_requests_with_any_line_ending_receive_responses_in_order() {
    let server = TestServer::start();
    let script = "\u{feff}{\"type\":\"create\",\"game\":5,\"id\":1}\r\n\r\n nonsense\n{\"type\":\"fly\",\"id\":\"b\"}\n\
                  {\"type\":\"quick\",\"game\":0,\"id\":3}\n  {\"id\":4,\"type\":\"leave\"}";
    let output = pipe_input(&mut log_in(server.address, "ann", None).unwrap(), script);
    let summaries = output.stdout.lines().map(|line| {
        let event: serde_json::Value = serde_json::from_str(line).unwrap();
        format!("{} {}", event["type"].as_str().unwrap(), event["id"])
    });
    let expected = r#"welcome null, room null, ok 1, error null, error "b", error 3, left null, ok 4"#;
    assert_eq!((&*summaries.collect::<Vec<_>>().join(", "), output.status), (expected, Some(0)));
}

#[test]
fn request_that_is_not_utf8_is_rejected_as_malformed_and_the_connection_stays_open() {
    let server = TestServer::start();
    let mut client = TestClient::connect_guest(server.address, "ann");
    client.send_bytes(b"{\"type\":\"chat\",\"text\":\"\xff\"}\n");
    let error = client.receive_response().unwrap().unwrap_err();
    assert_eq!((error.code, &*error.message), (ErrorCode::Malformed, "invalid unicode code point at line 1 column 24"));
    client.assert_accepted(Request::List);
}

#[test]
fn invalid_ssh_handshake_does_not_affect_active_game() {
    let server = TestServer::start();
    let mut clients = TestClient::start_private_game(server.address, "5");
    let invalid_packet = [&b"SSH-2.0-junk\r\n"[..], &[0xff; 4000]].concat();
    for input in [&b"GET / HTTP/1.1\r\n\r\n"[..], &[0; 4000], &invalid_packet, b""] {
        let mut socket = TcpStream::connect(server.address).unwrap();
        _ = socket.write_all(input);
        _ = socket.shutdown(std::net::Shutdown::Write);
        _ = socket.read_to_end(&mut Vec::new());
    }
    TestClient::play_moves(&mut clients, "0 1");
    assert_eq!(clients[0].reconnect(server.address).room().moves.len(), 2);
}
