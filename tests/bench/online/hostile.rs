//! Measures one pair's move latency while other clients try to stall the server without exceeding any limit.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use rand::SeedableRng;
use rand::rngs::StdRng;
use super_connect_four::board::Move;
use super_connect_four::engine::Level;
use super_connect_four::net::client::Connection;
use super_connect_four::net::protocol::{Request, RoomId, RoomPhase};
use super_connect_four::net::replica::RoomReplica;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep};

use crate::bot::choose_random_move;
use crate::generator::{BotPair, LoadPlan, connect_guest, enter_room, log_in, play_until_deadline, start_protocol};
use crate::report::{ResourceUsage, compute_percentiles_ms};
use crate::server_process::ServerProcess;
use crate::{create_data_directory, run_with_timeout};

/// Just below the server's request rate limit.
const REQUEST_INTERVAL: Duration = Duration::from_micros(1_000_000 / 45);

/// The last octet of the hostile clients' loopback address, used if they exceed the pair's per-address limit.
const HOSTILE_HOST_OCTET: u8 = 2;

#[derive(Clone, Copy)]
enum HostileLoad {
    Idle,
    /// 16 terminals at the pair's address send `1` as fast as the server reads it.
    KeyFlood,
    /// 64 spectators of a very long game request its record.
    Record,
    /// 64 spectators of the measured game repeat these requests. One player uses a throttled connection.
    Spectators(fn(RoomId) -> Vec<Request>),
    /// 64 clients play against the computer at its highest level.
    Computer,
}

pub fn measure_hostile_loads(plan: LoadPlan) -> Result<()> {
    let plan = LoadPlan { game_count: 1, move_interval: Duration::from_millis(25), duration: plan.duration };
    println!("\nOne game, with a move every {:?} for {:?}", plan.move_interval, plan.duration);
    println!("beside                      median ms  p99 ms  worst ms  cores  peak MB");
    for (name, load) in [
        ("nothing", HostileLoad::Idle),
        ("floods of keys", HostileLoad::KeyFlood),
        ("requests for a record", HostileLoad::Record),
        ("the computer", HostileLoad::Computer),
        ("nothing, slow link", HostileLoad::Spectators(|_| Vec::new())),
        ("watch, slow link", HostileLoad::Spectators(|room| vec![Request::Watch { room }])),
        ("watch and leave, slow link", HostileLoad::Spectators(|room| vec![Request::Watch { room }, Request::Leave])),
    ] {
        // A disconnected player is reported as a result.
        let row = measure_latency(load, plan).unwrap_or_else(|error| format!("failed: {error}"));
        println!("{name:27} {row}");
    }
    Ok(())
}

fn measure_latency(load: HostileLoad, plan: LoadPlan) -> Result<String> {
    let directory = create_data_directory()?;
    let server = ServerProcess::start(directory.path());
    let address = server.address;
    let pid = server.child.id();
    // A separate runtime prevents the hostile clients from delaying the measured pair in this process.
    let hostile_runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    run_with_timeout(plan.duration + Duration::from_mins(1), async {
        let second_address =
            if let HostileLoad::Spectators(_) = load { spawn_throttled_proxy(address).await? } else { address };
        let mut pair =
            BotPair::new([connect_guest(address, 0).await?.0, connect_guest(second_address, 1).await?.0], "8".parse()?);
        let room = pair.start_public_game().await?;
        hostile_runtime.spawn(start_load(load, address, room)).await??;
        let before = ResourceUsage::from_process(pid)?;
        let start_time = Instant::now();
        let (_pair, mut latencies) = play_until_deadline(pair, 0, start_time, plan).await?;
        let after = ResourceUsage::from_process(pid)?;
        let [median, p99, max] = compute_percentiles_ms(&mut latencies);
        let core_count = (after.cpu_time - before.cpu_time).div_duration_f64(start_time.elapsed());
        Ok(format!("{median:9.2} {p99:7.2} {max:9.1} {core_count:6.2} {:8.0}", after.peak_bytes as f64 / 1e6))
    })
}

/// Logs in every hostile client, and then spawns them. They run until their runtime is dropped.
async fn start_load(load: HostileLoad, address: SocketAddr, measured_room: RoomId) -> Result<()> {
    let (client_count, host_octet) = match load {
        HostileLoad::Idle => return Ok(()),
        HostileLoad::KeyFlood => (16, 1),
        _ => (64, HOSTILE_HOST_OCTET),
    };
    let room = if let HostileLoad::Record = load { play_long_game(address).await? } else { measured_room };
    let mut connections = Vec::new();
    for index in 0..client_count {
        connections.push(log_in(address, host_octet, index).await?);
    }
    for (seed, connection) in (0..).zip(connections) {
        tokio::spawn(async move {
            let result = match load {
                HostileLoad::Idle => Ok(()),
                HostileLoad::KeyFlood => flood_with_keys(connection).await,
                HostileLoad::Record => repeat_requests(connection, Some(room), vec![Request::Record]).await,
                HostileLoad::Spectators(create_requests) => {
                    repeat_requests(connection, None, create_requests(room)).await
                }
                HostileLoad::Computer => play_against_computer(connection, seed).await,
            };
            result.inspect_err(|error| eprintln!("a hostile client stopped: {error}"))
        });
    }
    Ok(())
}

/// Plays 500 drops and 498 rots in a public room, disconnects, and returns the room's ID.
async fn play_long_game(address: SocketAddr) -> Result<RoomId> {
    let mut players =
        BotPair::new([connect_guest(address, 2).await?.0, connect_guest(address, 3).await?.0], "2147483647".parse()?);
    let room = players.start_public_game().await?;
    for mv in (0..500).map(|ply| Move::Drop(2 * ply)).chain([Move::Rot; 498]) {
        players.make_move(mv.into()).await?;
        sleep(REQUEST_INTERVAL / 3).await;
    }
    Ok(room)
}

async fn flood_with_keys(mut connection: Connection) -> Result<()> {
    let channel = connection.channel_mut();
    channel.request_pty(false, "xterm-256color", 100, 30, 0, 0, &[]).await?;
    channel.request_shell(false).await?;
    let mut writer = channel.make_writer();
    loop {
        tokio::select! {
            written = writer.write_all(&[b'1'; 4096]) => written?,
            output = channel.wait() => drop(output.context("the server closed the channel")?),
        }
    }
}

/// Cycles through `requests` at the maximum rate without awaiting responses, and discards all output.
async fn repeat_requests(connection: Connection, watched_room: Option<RoomId>, requests: Vec<Request>) -> Result<()> {
    let (mut connection, _) = start_protocol(connection).await?;
    if let Some(room) = watched_room {
        enter_room(&mut connection, Request::Watch { room }).await?;
    }
    let mut requests = requests.iter().cycle();
    let mut ticks = interval(REQUEST_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        tokio::select! {
            _ = ticks.tick() => if let Some(request) = requests.next() {
                connection.send_request(request).await?;
            },
            output = connection.channel_mut().wait() => drop(output.context("the server closed the channel")?),
        }
    }
}

async fn play_against_computer(connection: Connection, seed: u64) -> Result<()> {
    let (mut connection, _) = start_protocol(connection).await?;
    let game = ["checkers", "6", "classic", "12"][seed as usize % 4].parse()?;
    connection.send_request(&Request::Create { game, clock: None, computer: Some(Level::Best) }).await?;
    let mut room = None;
    let mut rng = StdRng::seed_from_u64(seed);
    let mut last_handled_state = None;
    loop {
        RoomReplica::track_event(&mut room, &connection.receive_event().await?, std::time::Instant::now())?;
        let Some(replica) = &room else { continue };
        let request = match replica.state().phase {
            RoomPhase::Playing if replica.is_own_turn() => {
                replica.build_move_request(choose_random_move(replica.session().game(), &mut rng))
            }
            RoomPhase::Playing => continue,
            RoomPhase::Waiting | RoomPhase::Over => Request::Ready,
        };
        let state_key = Some((replica.state().round, replica.state().moves.len()));
        if std::mem::replace(&mut last_handled_state, state_key) != state_key {
            connection.send_request(&request).await?;
        }
    }
}

/// Proxies one connection to `server`, with the downstream limited to 1 Mbit/s. Returns the proxy's address.
async fn spawn_throttled_proxy(server: SocketAddr) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(async move {
        let (client_stream, _) = listener.accept().await?;
        let server_stream = TcpStream::connect(server).await?;
        client_stream.set_nodelay(true)?;
        server_stream.set_nodelay(true)?;
        let (mut client_reader, mut client_writer) = client_stream.into_split();
        let (mut server_reader, mut server_writer) = server_stream.into_split();
        tokio::spawn(async move { tokio::io::copy(&mut client_reader, &mut server_writer).await });
        let mut packet = [0; 1460];
        while let byte_count @ 1.. = server_reader.read(&mut packet).await? {
            sleep(Duration::from_micros(8 * byte_count as u64)).await;
            client_writer.write_all(&packet[..byte_count]).await?;
        }
        anyhow::Ok(())
    });
    Ok(address)
}
