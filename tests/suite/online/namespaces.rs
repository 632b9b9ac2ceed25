//! Tests that require root: a virtual network and a full file system.
//!
//! Each test re-executes itself in new network and mount namespaces, which have no external connectivity and are
//! destroyed when the process exits.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use super_connect_four::net::discovery;

use super::client::TestClient;
use super::durability::assert_moves_rejected_while_disk_full;
use super::server_process::ServerProcess;
use crate::support::{BINARY_PATH, TestDirectory, wait_until};

const ISOLATION_VARIABLE: &str = "SUPER_CONNECT_FOUR_TEST_IS_ISOLATED";

fn run_shell_script(script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).status().unwrap().success(), "{script}");
}

/// Runs `body` on host 192.0.2.1, linked by a veth pair to host 192.0.2.2 in the namespace `other`.
pub fn run_isolated(body: impl FnOnce()) {
    if std::env::var_os(ISOLATION_VARIABLE).is_none() {
        let mut command = Command::new("unshare");
        command.args(["--net", "--mount"]).arg(std::env::current_exe().unwrap()).env(ISOLATION_VARIABLE, "1");
        let output = command.args(["--ignored", "--exact", std::thread::current().name().unwrap()]).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        return assert!(report.contains("ok. 1 passed"), "{report}");
    }
    run_shell_script(
        "mount -t tmpfs tmpfs /run
         ip netns add other
         ip link add near type veth peer name far netns other
         ip address add 192.0.2.1/24 dev near; ip link set near up; ip link set lo up
         ip -n other address add 192.0.2.2/24 dev far; ip -n other link set far up; ip -n other link set lo up",
    );
    body();
}

fn start_remote_server(data: &TestDirectory, arguments: &[&str]) -> ServerProcess {
    let mut command = Command::new("ip");
    ServerProcess::spawn(
        command.args(["netns", "exec", "other", BINARY_PATH, "serve", "--data"]).arg(data.join("")).args(arguments),
    )
}

#[test]
#[ignore = "needs root"]
fn server_is_discoverable_and_reachable_unless_bound_to_loopback() {
    run_isolated(|| {
        let directories = [(); 3].map(|()| TestDirectory::new());
        let private = start_remote_server(&directories[0], &[]);
        assert_eq!(private.address.to_string(), "127.0.0.1:2323");
        assert!(TcpStream::connect("192.0.2.2:2323").is_err());
        let public = [("0.0.0.0:2400", &directories[1]), ("192.0.2.2:2401", &directories[2])]
            .map(|(listen_address, data)| start_remote_server(data, &["--listen", listen_address]));
        assert!(public[0].startup_message.contains("ssh -p 2400 NAME@192.0.2.2"), "{}", public[0].startup_message);

        let mut servers = Vec::new();
        wait_until("discovery of both servers", || {
            servers = discovery::discover_servers(Duration::from_secs(2)).unwrap();
            servers.len() >= 2
        });
        let mut addresses: Vec<_> = servers.iter().map(|server| server.address.to_string()).collect();
        addresses.sort();
        assert_eq!(addresses, ["192.0.2.2:2400", "192.0.2.2:2401"]);
        let mut clients = TestClient::start_private_game(addresses[0].parse().unwrap(), "checkers");
        TestClient::play_moves(&mut clients, "11-15 22-18 15x22");
    });
}

#[test]
#[ignore = "needs root"]
fn move_on_full_file_system_is_rejected_and_error_is_logged() {
    run_isolated(|| {
        run_shell_script("mkdir /run/disk; mount -t tmpfs -o size=512k tmpfs /run/disk");
        let mut server =
            ServerProcess::spawn(ServerProcess::build_command("/run/disk/data".as_ref()).stderr(Stdio::piped()));
        // The WAL writes of these moves total several times the file system's size, while the database also grows.
        for _ in 0..8 {
            let mut clients = TestClient::start_private_game(server.address, "5");
            clients[0].assert_accepted(super::build_chat_request(&"🙂".repeat(300)));
            TestClient::play_moves(&mut clients, &"flip ".repeat(60));
        }
        let fill_disk = || run_shell_script("cat /dev/zero >/run/disk/filler 2>/dev/null || true");
        assert_moves_rejected_while_disk_full(&server, fill_disk, || run_shell_script("rm /run/disk/filler"));
        let log = BufReader::new(server.child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let mut lines_before_recovery = log.take_while(|line| !line.contains("is writable again"));
        assert!(lines_before_recovery.any(|line| line.contains("database or disk is full")));
    });
}
