//! Plain `ssh` clients, whose screens the server renders.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use rand::rngs::StdRng;
use russh::ChannelMsg;
use super_connect_four::net::client::Connection;
use tokio::net::TcpStream;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::generator::PlayerPair;

/// A sequence of columns that fills the 6 x 6 board without completing a line.
pub const DROPS: &[u8] = b"010123234545101032325454010123234545";

const COLUMNS: u16 = 100;
const ROWS: u16 = 30;

struct SshTerminal {
    connection: Connection,
    emulator: vt100::Parser,
}

impl SshTerminal {
    /// Logs in, opens a shell and requests a quick match.
    async fn join_quick_match(address: SocketAddr) -> Result<SshTerminal> {
        let mut connection = Connection::log_in(TcpStream::connect(address).await?, "visitor", None, None).await?;
        connection.channel_mut().request_pty(false, "xterm-256color", COLUMNS.into(), ROWS.into(), 0, 0, &[]).await?;
        connection.channel_mut().request_shell(false).await?;
        let mut terminal =
            SshTerminal { connection, emulator: vt100::Parser::new(ROWS.try_into()?, COLUMNS.try_into()?, 0) };
        terminal.wait_for_text("How to Play").await?;
        terminal.connection.channel_mut().data_bytes("s\r").await?;
        Ok(terminal)
    }

    fn contains_text(&self, text: &str) -> bool {
        self.emulator.screen().contents().contains(text)
    }

    async fn wait_for_text(&mut self, text: &str) -> Result<()> {
        while !self.contains_text(text) {
            let message = self.connection.channel_mut().wait().await.context("the server closed the channel")?;
            if let ChannelMsg::Data { data } = message {
                self.emulator.process(&data);
            }
        }
        Ok(())
    }
}

pub struct TerminalPair {
    /// In turn order.
    terminals: [SshTerminal; 2],
    ply_count: usize,
}

impl TerminalPair {
    pub async fn connect(address: SocketAddr) -> Result<TerminalPair> {
        // Pairs connect one at a time, so that both terminals enter the same quick match.
        static MATCHMAKING_LOCK: Mutex<()> = Mutex::const_new(());
        let _guard = MATCHMAKING_LOCK.lock().await;
        let mut terminals =
            [SshTerminal::join_quick_match(address).await?, SshTerminal::join_quick_match(address).await?];
        for terminal in &mut terminals {
            terminal.wait_for_text("Player X to move").await?;
        }
        terminals.sort_by_key(|terminal| !terminal.contains_text("your turn"));
        Ok(TerminalPair { terminals, ply_count: 0 })
    }
}

impl PlayerPair for TerminalPair {
    async fn play_next_move(&mut self, _: &mut StdRng) -> Result<Duration> {
        let mover = self.ply_count % 2;
        let next_status = ["Player O to move", "Player X to move"][mover];
        let send_time = Instant::now();
        self.terminals[mover].connection.channel_mut().data_bytes(vec![DROPS[self.ply_count]]).await?;
        self.terminals[1 - mover].wait_for_text(next_status).await?;
        let latency = send_time.elapsed();
        self.terminals[mover].wait_for_text(next_status).await?;
        self.ply_count += 1;
        Ok(latency)
    }
}
