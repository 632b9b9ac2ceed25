//! A minimal baseline server with the same libraries and settings. Two connections with the same user name form a
//! pair, and each message is stored in a group commit, forwarded to the opponent and acknowledged.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;
use russh::server::{Auth, ChannelOpenHandle, Handle, Handler, Msg, Response, Session};
use russh::{Channel, ChannelId};
use super_connect_four::net::keys;
use super_connect_four::net::server::create_ssh_config;
use super_connect_four::net::store::DURABILITY_PRAGMAS;
use tokio::net::TcpListener;

#[derive(Clone)]
struct Player {
    game_name: String,
    connection_id: u64,
}

enum Job {
    Join(Player, Handle, ChannelId),
    Move(Player, Vec<u8>),
}

struct RelayHandler {
    player: Player,
    jobs: Sender<Job>,
}

impl Handler for RelayHandler {
    type Error = anyhow::Error;

    async fn auth_keyboard_interactive(&mut self, user: &str, _: &str, _: Option<Response<'_>>) -> Result<Auth> {
        self.player.game_name = user.to_owned();
        Ok(Auth::Accept)
    }

    async fn channel_open_session(&mut self, _: Channel<Msg>, reply: ChannelOpenHandle, _: &mut Session) -> Result<()> {
        reply.accept().await;
        Ok(())
    }

    async fn subsystem_request(&mut self, channel: ChannelId, _: &str, session: &mut Session) -> Result<()> {
        self.jobs.send(Job::Join(self.player.clone(), session.handle(), channel))?;
        Ok(session.data(channel, "{\"type\":\"welcome\",\"protocol\":1,\"name\":\"\"}\n")?)
    }

    async fn data(&mut self, _: ChannelId, line: &[u8], _: &mut Session) -> Result<()> {
        Ok(self.jobs.send(Job::Move(self.player.clone(), line.to_vec()))?)
    }
}

/// Runs the relay on a free loopback port until the process is killed.
pub fn run_relay(directory: &Path) -> Result<()> {
    let store = rusqlite::Connection::open(directory.join("relay.sqlite"))?;
    store.execute_batch(&format!("{DURABILITY_PRAGMAS}; CREATE TABLE moves (game, line)"))?;
    let runtime = tokio::runtime::Runtime::new()?;
    let (jobs, queue) = channel();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
    println!("Listening on {}\nPress Ctrl-C to stop.", listener.local_addr()?);
    runtime.spawn(accept_connections(listener, jobs));
    store_and_forward(store, &queue, runtime.handle())
}

async fn accept_connections(listener: TcpListener, jobs: Sender<Job>) -> Result<()> {
    let config = Arc::new(create_ssh_config(keys::generate_key()));
    for connection_id in 0.. {
        let (socket, _) = listener.accept().await?;
        socket.set_nodelay(true)?;
        let handler = RelayHandler { player: Player { game_name: String::new(), connection_id }, jobs: jobs.clone() };
        tokio::spawn(russh::server::run_stream(Arc::clone(&config), socket, handler));
    }
    Ok(())
}

fn store_and_forward(
    mut store: rusqlite::Connection,
    queue: &Receiver<Job>,
    runtime: &tokio::runtime::Handle,
) -> Result<()> {
    let mut players = HashMap::<String, Vec<_>>::new();
    loop {
        let first = queue.recv()?;
        let mut moves = Vec::new();
        let transaction = store.transaction()?;
        for job in std::iter::once(first).chain(queue.try_iter()) {
            match job {
                Job::Join(Player { game_name, connection_id }, handle, channel) => {
                    players.entry(game_name).or_default().push((connection_id, handle, channel))
                }
                Job::Move(Player { game_name, connection_id }, line) => {
                    transaction.prepare_cached("INSERT INTO moves VALUES (?, ?)")?.execute((&game_name, &line))?;
                    moves.push((game_name, connection_id, line));
                }
            }
        }
        transaction.commit()?;
        for (game_name, mover, line) in moves {
            for (connection_id, handle, channel) in &players[&game_name] {
                let line = if *connection_id == mover { b"{\"type\":\"ok\"}\n".to_vec() } else { line.clone() };
                _ = runtime.block_on(handle.data(*channel, line));
            }
        }
    }
}
