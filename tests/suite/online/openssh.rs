//! Interoperability tests with the system's OpenSSH client.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use portable_pty::CommandBuilder;
use rand::SeedableRng;
use rand::rngs::StdRng;
use super_connect_four::net::protocol::{Event, Request, RoomPhase, encode_message};
use super_connect_four::net::replica::RoomReplica;
use super_connect_four::net::server::STORE_FILE;

use super::bot::choose_random_move;
use super::server_process::ServerProcess;
use super::{RESUME_REQUEST, ServerLimits, TestServer, build_chat_request, build_quick_request};
use crate::support::TestDirectory;
use crate::support::terminal::Terminal;

/// A directory with an isolated `known_hosts` file and an optional key.
struct SshHome(TestDirectory);

impl SshHome {
    fn new(key_type: Option<&str>) -> SshHome {
        let directory = TestDirectory::new();
        if let Some(key_type) = key_type {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-N", "", "-t", key_type, "-f"]).arg(directory.join("key"));
            assert!(keygen.status().unwrap().success());
        }
        SshHome(directory)
    }

    /// Returns the `ssh` arguments that use only this directory's files, with default settings otherwise.
    fn build_arguments(&self, server: SocketAddr) -> Vec<OsString> {
        let options = "-F none -o StrictHostKeyChecking=accept-new -o IdentityAgent=none -o LogLevel=ERROR -p";
        let mut arguments: Vec<OsString> = options.split(' ').map(Into::into).collect();
        arguments.push(server.port().to_string().into());
        for (option, file) in [("UserKnownHostsFile", "known_hosts"), ("IdentityFile", "key")] {
            arguments.push(format!("-o{option}={}", self.0.join(file).display()).into());
        }
        arguments
    }

    fn build_command(&self, server: SocketAddr, extra_arguments: &str) -> Command {
        let mut command = Command::new("ssh");
        command.args(self.build_arguments(server)).args(extra_arguments.split(' '));
        command
    }
}

/// Runs `ssh` in a pseudo-terminal as `name`, and waits for the main menu.
fn open_ssh_terminal(home: &SshHome, server: &ServerProcess, name: &str) -> Terminal {
    let mut command = CommandBuilder::new("ssh");
    command.args(home.build_arguments(server.address));
    command.arg(format!("{name}@127.0.0.1"));
    command.env("TERM", "xterm-256color");
    let mut terminal = Terminal::spawn(command, 100, 30);
    ["Start", "Resume", "How to Play", "Quit"].into_iter().for_each(|item| terminal.wait_for_text(item));
    terminal
}

/// A protocol client that runs `ssh -s`.
struct SshBot {
    ssh: Child,
    output: BufReader<ChildStdout>,
    replica: Option<RoomReplica>,
    rejoin_code: Option<String>,
}

impl SshBot {
    fn start(home: &SshHome, server: &ServerProcess, first_request: &Request) -> SshBot {
        let mut command = home.build_command(server.address, "-s bot@127.0.0.1 game-v1");
        let mut ssh = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(ssh.stdout.take().unwrap());
        let mut bot = SshBot { ssh, output, replica: None, rejoin_code: None };
        bot.assert_accepted(first_request);
        bot
    }

    fn reconnect(self, home: &SshHome, server: &ServerProcess) -> SshBot {
        let request = self.rejoin_code.clone().map_or(RESUME_REQUEST, |code| Request::Rejoin { code });
        drop(self);
        SshBot::start(home, server, &request)
    }

    fn assert_accepted(&mut self, request: &Request) {
        let mut line = Vec::new();
        encode_message(request, &mut line);
        self.ssh.stdin.as_ref().unwrap().write_all(&line).unwrap();
        for line in (&mut self.output).lines() {
            match serde_json::from_str(&line.unwrap()).unwrap() {
                Event::Ok { .. } => return,
                Event::Error { error, .. } => panic!("{error}"),
                Event::Welcome { rejoin_code, .. } => self.rejoin_code = rejoin_code.map(|code| code.to_string()),
                event => RoomReplica::track_event(&mut self.replica, &event, Instant::now()).unwrap(),
            }
        }
        panic!("ssh exited before the response");
    }

    /// Processes all pending events, and returns the replica.
    fn sync_replica(&mut self) -> &RoomReplica {
        self.assert_accepted(&Request::List);
        self.replica.as_ref().unwrap()
    }
}

impl Drop for SshBot {
    fn drop(&mut self) {
        _ = self.ssh.kill();
        _ = self.ssh.wait();
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn openssh_subsystem_completes_games_with_any_key_across_reconnect_and_restart() {
    for (game, key_types) in [("checkers", [Some("ed25519"), None]), ("6", [Some("rsa"), Some("ecdsa")])] {
        let data = TestDirectory::new();
        let homes = key_types.map(SshHome::new);
        let rng = &mut StdRng::seed_from_u64(1);
        let mut server = ServerProcess::start(&data.join(""));
        let mut bots: Vec<_> =
            homes.iter().map(|home| SshBot::start(home, &server, &build_quick_request(game))).collect();
        for (bot, key_type) in bots.iter_mut().zip(key_types) {
            assert_eq!(bot.rejoin_code.is_none(), key_type.is_some());
            [Request::Ready, build_chat_request("good luck")].iter().for_each(|request| bot.assert_accepted(request));
        }
        while let Some(index) = bots.iter_mut().position(|bot| bot.sync_replica().is_own_turn()) {
            let replica = bots[index].replica.as_ref().unwrap();
            let ply = replica.state().moves.len();
            let request = replica.build_move_request(choose_random_move(replica.session().game(), rng));
            bots[index].assert_accepted(&request);
            if ply == 4 {
                drop(server);
                server = ServerProcess::start(&data.join(""));
            }
            if ply == 2 || ply == 4 {
                bots = bots.into_iter().zip(&homes).map(|(bot, home)| bot.reconnect(home, &server)).collect();
            }
        }
        let rooms: Vec<_> = bots.iter_mut().map(|bot| bot.sync_replica().state().clone()).collect();
        assert_eq!((rooms[0].phase, &rooms[0].moves, rooms[0].chat.len()), (RoomPhase::Over, &rooms[1].moves, 2));
        assert!(rooms[0].moves.len() > 5);
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn openssh_full_screen_game_resumes_by_key_or_rejoin_code() {
    let data = TestDirectory::new();
    let key_home = SshHome::new(Some("ed25519"));
    let guest_home = SshHome::new(None);
    let mut server = ServerProcess::start(&data.join(""));
    let mut pair = [open_ssh_terminal(&key_home, &server, "ann"), open_ssh_terminal(&guest_home, &server, "bob")];
    for terminal in &mut pair {
        terminal.click_text("Start");
        terminal.send_keys("\r");
    }
    pair.iter_mut().for_each(|terminal| terminal.wait_for_text("Player X to move"));
    let first_index = usize::from(!pair[0].screen().contents().contains("your turn"));
    let contents = pair[1].screen().contents();
    let code = contents.split_once("rejoin code ").unwrap().1[.."XXXX-XXXX-XXXX-XXXX".len()].to_owned();
    pair[1].send_keys("tgood luck\r");
    pair[0].wait_for_text("good luck");

    drop(pair);
    for plies in [0..2, 2..7] {
        pair = [open_ssh_terminal(&key_home, &server, "ann"), open_ssh_terminal(&guest_home, &server, "bob")];
        pair[0].send_keys("r");
        pair[1].send_keys_and_wait("r", "Rejoin code");
        pair[1].send_keys(&format!("{code}\r"));
        pair.iter_mut().for_each(|terminal| terminal.wait_for_text("good luck"));
        for ply in plies.clone() {
            let terminal = &mut pair[(first_index + ply) % 2];
            terminal.wait_for_text(["X to move: your turn", "O to move: your turn"][ply % 2]);
            terminal.send_keys(["0", "1"][ply % 2]);
            terminal.wait_until("the move", |screen| !screen.contents().contains("your turn"));
        }
        if plies.start == 0 {
            drop(server);
            server = ServerProcess::start(&data.join(""));
            continue;
        }
        for (index, terminal) in pair.iter_mut().enumerate() {
            terminal.wait_for_text(if index == first_index { "You won!" } else { "You lost." });
            terminal.send_keys("\x03");
            assert!(terminal.wait_for_exit().success());
        }
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn openssh_exec_sftp_and_forwarding_are_rejected() {
    let data = TestDirectory::new();
    let home = SshHome::new(Some("ed25519"));
    let server = ServerProcess::start(&data.join(""));
    let stdio_forward = format!("-W {} ann@127.0.0.1", server.address);
    let remote_forward = format!("-N -o ExitOnForwardFailure=yes -R 127.0.0.1:0:{} ann@127.0.0.1", server.address);
    for (arguments, expected) in [
        ("ann@127.0.0.1 id", "runs no commands"),
        ("-s ann@127.0.0.1 sftp", "The only subsystem"),
        (&stdio_forward, "stdio forwarding failed"),
        (&remote_forward, "forwarding failed"),
    ] {
        let output = home.build_command(server.address, arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && output.stdout.is_empty() && stderr.contains(expected),
            "{arguments}: {stderr}"
        );
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn openssh_over_connection_limit_prints_rejection_reason() {
    let data = TestDirectory::new();
    let home = SshHome::new(None);
    let server = ServerProcess::spawn(ServerProcess::build_command(&data.join("")).args(["--max-per-address", "1"]));
    let _first = SshBot::start(&home, &server, &Request::List);
    let output = home.build_command(server.address, "ann@127.0.0.1").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("too many connections from your address"), "{output:?}");
}

#[test]
#[ignore = "needs OpenSSH"]
fn openssh_negotiates_documented_ciphers_and_no_weak_algorithm() {
    let data = TestDirectory::new();
    let home = SshHome::new(Some("rsa"));
    let server = ServerProcess::start(&data.join(""));
    let aead = ["chacha20-poly1305@openssh.com", "aes256-gcm@openssh.com", "aes128-gcm@openssh.com"];
    for cipher in aead.into_iter().chain(["aes256-ctr", "aes192-ctr", "aes128-ctr"]) {
        let arguments = format!("-o BatchMode=yes -c {cipher} -s ann@127.0.0.1 game-v1");
        let output = home.build_command(server.address, &arguments).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(r#""rejoin_code":null"#), "{output:?}");
        assert!(include_str!("../../../docs/hosting.md").contains(cipher));
    }
    for weak_option in ["-c aes128-cbc", "-c aes128-ctr -m hmac-sha1", "-o KexAlgorithms=diffie-hellman-group14-sha1"] {
        let output = home.build_command(server.address, &format!("-v {weak_option} ann@127.0.0.1")).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("no matching"), "{weak_option}: {output:?}");
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn openssh_with_certificate_resumes_seat_of_its_key() {
    let data = TestDirectory::new();
    let home = SshHome::new(Some("ed25519"));
    let authority = SshHome::new(Some("ed25519"));
    let server = ServerProcess::start(&data.join(""));
    drop(SshBot::start(&home, &server, &super::build_create_request("5")));
    let mut keygen = Command::new("ssh-keygen");
    keygen.args(["-q", "-I", "ann", "-s"]).arg(authority.0.join("key")).arg(home.0.join("key.pub"));
    assert!(keygen.status().unwrap().success());
    let arguments = "-o PubkeyAcceptedAlgorithms=ssh-ed25519-cert-v01@openssh.com -s ann@127.0.0.1 game-v1";
    let output = assert_cmd::Command::from_std(home.build_command(server.address, arguments))
        .write_stdin(r#"{"type":"resume"}"#)
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).ends_with("{\"type\":\"ok\"}\n"), "{output:?}");
}

#[test]
#[ignore = "needs OpenSSH, and is slow"]
fn openssh_with_slow_fingerprint_and_passphrase_prompts_logs_in() {
    let data = TestDirectory::new();
    let home = SshHome::new(Some("ed25519"));
    let mut keygen = Command::new("ssh-keygen");
    assert!(keygen.args(["-p", "-N", "secret", "-f"]).arg(home.0.join("key")).output().unwrap().status.success());
    let askpass = "#!/bin/sh\ncase $1 in *passphrase*) sleep 12; echo secret;; *) sleep 32; echo yes;; esac\n";
    home.0.write_file("ask", askpass);
    std::fs::set_permissions(home.0.join("ask"), std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let server = ServerProcess::start(&data.join(""));
    let mut command = Command::new("ssh");
    command.args(["-o", "StrictHostKeyChecking=ask"]).args(home.build_arguments(server.address));
    command.args(["-s", "ann@127.0.0.1", "game-v1"]).stdin(Stdio::null());
    let output = command.env("SSH_ASKPASS", home.0.join("ask")).env("SSH_ASKPASS_REQUIRE", "force").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(r#""rejoin_code":null"#), "{output:?}");
}

#[test]
#[ignore = "needs OpenSSH and paramiko"]
fn idle_openssh_and_paramiko_clients_stay_connected_through_keepalives() {
    let server =
        TestServer::with_limits(ServerLimits { idle_timeout: Duration::from_secs(2), ..ServerLimits::default() });
    let home = SshHome::new(Some("rsa"));
    let script = "
import sys, time, paramiko
for key in paramiko.RSAKey.from_private_key_file(sys.argv[2]), None:
    ssh = paramiko.Transport(('127.0.0.1', int(sys.argv[1])))
    ssh.start_client()
    ssh.auth_publickey('ann', key) if key else ssh.auth_interactive_dumb('ann')
    channel = ssh.open_session()
    channel.invoke_subsystem('game-v1')
    lines = channel.makefile()
    print('key' if 'null' in lines.readline() else 'guest')
    time.sleep(3)
    channel.sendall('{\"type\":\"list\"}\\n')
    print('lobby' in lines.readline())
    ssh.close()";
    let mut ssh = home.build_command(server.address, "-s ann@127.0.0.1 game-v1");
    let mut ssh = ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut python = Command::new("/usr/bin/python3");
    let output =
        python.args(["-c", script, &server.address.port().to_string()]).arg(home.0.join("key")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "key\nTrue\nguest\nTrue\n", "{output:?}");
    ssh.stdin.take().unwrap().write_all(b"{\"type\":\"list\"}\n").unwrap();
    let output = ssh.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("lobby") && output.stderr.is_empty(), "{output:?}");
}

#[test]
#[ignore = "needs OpenSSH and Python"]
fn example_bot_from_protocol_doc_completes_a_game() {
    let data = TestDirectory::new();
    let home = SshHome::new(None);
    let server = ServerProcess::start(&data.join(""));
    let bot = include_str!("../../../docs/protocol.md").split("```").find_map(|block| block.strip_prefix("python"));
    let mut python = Command::new("/usr/bin/python3");
    python.args(["-c", bot.unwrap()]).args(home.build_arguments(server.address)).arg("bot@127.0.0.1");
    let output = python.output().unwrap();
    let store = rusqlite::Connection::open(data.join(STORE_FILE)).unwrap();
    let moves: String = store.query_row("SELECT state ->> 'moves' FROM finished_games", [], |row| row.get(0)).unwrap();
    let expected = format!(" after {} moves\n", moves.split_whitespace().count());
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).ends_with(&expected), "{output:?}");
}
