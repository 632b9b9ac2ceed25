//! The load generator: pairs of players that move at a constant rate for a fixed duration.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use super_connect_four::game::{Game, Side};
use super_connect_four::games::{AnyGame, AnyMove, GameKind};
use super_connect_four::net::client::Connection;
use super_connect_four::net::protocol::{Event, Request, RoomId, RoomPhase, RoomState, TimeControl};
use tokio::net::TcpSocket;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::bot::choose_random_move;
use crate::report::{LoadReport, ResourceUsage};
use crate::run_with_timeout;
use crate::server_process::ServerProcess;

const MAX_CONNECTING_PAIRS: usize = 16;

/// Added to the planned duration to obtain the timeout of a run.
const TIMEOUT_MARGIN: Duration = Duration::from_mins(5);

#[derive(Clone, Copy)]
pub struct LoadPlan {
    pub game_count: u32,
    /// The time between two moves of one game.
    pub move_interval: Duration,
    pub duration: Duration,
}

/// Two connected players in a game.
pub trait PlayerPair: Send + Sized + 'static {
    /// Plays one move, and returns its latency to the opponent.
    fn play_next_move(&mut self, rng: &mut StdRng) -> impl Future<Output = Result<Duration>> + Send;
}

/// Connects every pair with `connect`, executes `plan`, and stops `server`.
pub fn measure_load<P: PlayerPair, F>(
    server: ServerProcess,
    plan: LoadPlan,
    connect: impl Fn(SocketAddr, u32) -> F,
) -> Result<LoadReport>
where
    F: Future<Output = Result<P>> + Send + 'static,
{
    run_with_timeout(plan.duration + TIMEOUT_MARGIN, async {
        let mut connecting = JoinSet::new();
        let mut pairs = Vec::new();
        for index in 0..plan.game_count {
            connecting.spawn(connect(server.address, index));
            while connecting.len() >= MAX_CONNECTING_PAIRS.min((plan.game_count - index) as usize) {
                pairs.push(connecting.join_next().await.context("no pair is connecting")???);
            }
        }
        let initial_usage = ResourceUsage::from_process(server.child.id())?;
        let start_time = Instant::now() + Duration::from_millis(100);
        let games = pairs.into_iter().zip(0..).map(|(pair, seed)| play_until_deadline(pair, seed, start_time, plan));
        // Each task returns its pair, so that no pair disconnects while others are still playing.
        let results = games.collect::<JoinSet<_>>().join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
        let elapsed = start_time.elapsed();
        let usage = [initial_usage, ResourceUsage::from_process(server.child.id())?];
        drop(server);
        let latencies = results.into_iter().flat_map(|(_, latencies)| latencies).collect();
        Ok(LoadReport { latencies, elapsed, connection_count: 2 * plan.game_count, usage })
    })
}

pub async fn play_until_deadline<P: PlayerPair>(
    mut pair: P,
    seed: u64,
    start_time: Instant,
    plan: LoadPlan,
) -> Result<(P, Vec<Duration>)> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut offset = plan.move_interval.mul_f64(rng.random());
    let mut latencies = Vec::new();
    while offset < plan.duration {
        sleep_until(start_time + offset).await;
        latencies.push(pair.play_next_move(&mut rng).await?);
        offset += plan.move_interval;
    }
    Ok((pair, latencies))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Server,
    Relay,
}

/// Measures `target` with protocol clients. The relay receives only the move requests.
pub fn measure_bots(server: ServerProcess, target: Target, plan: LoadPlan) -> Result<LoadReport> {
    measure_load(server, plan, |address, index| BotPair::connect(address, index, target))
}

/// Two protocol clients.
pub struct BotPair {
    target: Target,
    /// In turn order.
    pub connections: [Connection; 2],
    game: AnyGame,
}

impl BotPair {
    async fn connect(address: SocketAddr, index: u32, target: Target) -> Result<BotPair> {
        let kind = ["checkers", "5", "classic", "8"][index as usize % 4].parse()?;
        let connections = [connect_guest(address, index).await?.0, connect_guest(address, index).await?.0];
        let mut bots = BotPair { target, connections, game: GameKind::start(kind) };
        if target == Target::Server {
            bots.start_private_game().await?;
        }
        Ok(bots)
    }

    /// Creates a pair from `connections` that have not yet entered a room.
    pub fn new(connections: [Connection; 2], kind: GameKind) -> BotPair {
        BotPair { target: Target::Server, connections, game: kind.start() }
    }

    /// Starts a game in a new private room.
    pub async fn start_private_game(&mut self) -> Result<()> {
        let clock = Some(TimeControl { seconds: 3600, increment: 1 });
        let request = Request::Create { game: self.game.kind(), clock, computer: None };
        let room = enter_room(&mut self.connections[0], request).await?;
        let code = room.invitation.context("the room has no invitation code")?.to_string();
        enter_room(&mut self.connections[1], Request::Join { code }).await?;
        self.start_game().await
    }

    /// Starts a game in a new public room, and returns the room's ID.
    pub async fn start_public_game(&mut self) -> Result<RoomId> {
        let request = Request::Quick { game: self.game.kind(), clock: None };
        enter_room(&mut self.connections[0], request.clone()).await?;
        let room = enter_room(&mut self.connections[1], request).await?.room;
        self.start_game().await?;
        Ok(room)
    }

    pub async fn start_game(&mut self) -> Result<()> {
        self.game = self.game.kind().start();
        if self.target == Target::Relay {
            return Ok(());
        }
        for connection in &self.connections {
            connection.send_request(&Request::Ready).await?;
        }
        let match_side = |event| {
            if let Event::Room(room) = event { room.you.filter(|_| room.phase == RoomPhase::Playing) } else { None }
        };
        wait_for_event(&mut self.connections[0], match_side).await?;
        if wait_for_event(&mut self.connections[1], match_side).await? == Side::First {
            self.connections.reverse();
        }
        Ok(())
    }

    /// Plays `mv`, and returns its latency to the opponent.
    pub async fn make_move(&mut self, mv: AnyMove) -> Result<Duration> {
        let mover = self.game.turn();
        let ply = self.game.ply_count();
        let send_time = Instant::now();
        self.connections[mover.index()].send_request(&Request::Move { ply, text: mv.to_string() }).await?;
        let match_move = |event| match event {
            Event::Moved { ply: moved_ply, .. } => (moved_ply == ply).then_some(()),
            // The relay forwards the request unchanged, which parses as an unknown event.
            Event::Unknown => Some(()),
            _ => None,
        };
        wait_for_event(&mut self.connections[(!mover).index()], match_move).await?;
        let latency = send_time.elapsed();
        self.game.play(mv)?;
        if self.game.outcome().is_some() {
            self.start_game().await?;
        }
        Ok(latency)
    }
}

impl PlayerPair for BotPair {
    async fn play_next_move(&mut self, rng: &mut StdRng) -> Result<Duration> {
        self.make_move(choose_random_move(&self.game, rng)).await
    }
}

/// Returns a new guest connection and its rejoin code.
pub async fn connect_guest(address: SocketAddr, index: u32) -> Result<(Connection, String)> {
    start_protocol(log_in(address, 1, index).await?).await
}

/// Logs in from 127.0.0.`host_octet`, which the server treats as a distinct address.
pub async fn log_in(address: SocketAddr, host_octet: u8, index: u32) -> Result<Connection> {
    let socket = TcpSocket::new_v4()?;
    if host_octet != 1 {
        socket.bind(([127, 0, 0, host_octet], 0).into())?;
    }
    Ok(Connection::log_in(socket.connect(address).await?, &index.to_string(), None, None).await?)
}

pub async fn start_protocol(mut connection: Connection) -> Result<(Connection, String)> {
    connection.start_protocol().await?;
    let Event::Welcome { rejoin_code, .. } = connection.receive_event().await? else {
        bail!("expected a welcome event")
    };
    Ok((connection, rejoin_code.unwrap_or_default().to_string()))
}

/// Sends `request`, and returns the state of the room that it enters.
pub async fn enter_room(connection: &mut Connection, request: Request) -> Result<Box<RoomState>> {
    connection.send_request(&request).await?;
    wait_for_event(connection, |event| if let Event::Room(room) = event { Some(room) } else { None }).await
}

pub async fn wait_for_event<T>(connection: &mut Connection, select: impl Fn(Event) -> Option<T>) -> Result<T> {
    loop {
        match connection.receive_event().await? {
            Event::Error { error, .. } | Event::Closing(error) => bail!(error),
            event => {
                if let Some(value) = select(event) {
                    return Ok(value);
                }
            }
        }
    }
}
