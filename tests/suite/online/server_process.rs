//! A server child process, shared with the load generator.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub struct ServerProcess {
    pub child: Child,
    pub address: SocketAddr,
    /// The standard output before the final line of the startup message.
    pub startup_message: String,
}

impl ServerProcess {
    /// Returns a `serve` command for `data_directory` that listens on a free loopback port and discards its log.
    pub fn build_command(data_directory: &Path) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_super-connect-four"));
        command.args(["serve", "--listen", "127.0.0.1:0", "--data"]).arg(data_directory).stderr(Stdio::null());
        command
    }

    pub fn start(data_directory: &Path) -> ServerProcess {
        ServerProcess::spawn(&mut ServerProcess::build_command(data_directory))
    }

    /// Spawns `command`, and waits for the startup message.
    pub fn spawn(command: &mut Command) -> ServerProcess {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let lines: Vec<_> = lines.take_while(|line| !line.starts_with("Press Ctrl-C")).collect();
        let address = lines.iter().find_map(|line| line.strip_prefix("Listening on ")?.parse().ok());
        ServerProcess { child, address: address.expect("the server did not start"), startup_message: lines.join("\n") }
    }
}

/// Sends SIGKILL, so every restart in a test is a crash recovery.
impl Drop for ServerProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
