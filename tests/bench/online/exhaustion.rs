//! Clients that try to exhaust the quick matches, the rooms or the disk without exceeding any limit.

use std::fs::File;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use super_connect_four::board::Move;
use super_connect_four::net::limits::ServerLimits;
use super_connect_four::net::protocol::{Event, Request, RoomPhase};
use super_connect_four::net::server::STORE_FILE;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::generator::{BotPair, LoadPlan, connect_guest, enter_room, log_in, start_protocol, wait_for_event};
use crate::server_process::ServerProcess;
use crate::{create_data_directory, run_with_timeout};

pub fn measure_exhaustion(_: LoadPlan) -> Result<()> {
    run_with_timeout(Duration::from_mins(10), async {
        println!();
        measure_unready_clients().await?;
        measure_unplayed_rooms().await?;
        measure_rematch_storage().await
    })
}

/// Measures the time to pair two ready clients that were each matched with a client that never sends `ready`.
async fn measure_unready_clients() -> Result<()> {
    let directory = create_data_directory()?;
    let server = ServerProcess::start(directory.path());
    let mut clients = Vec::new();
    for index in 0..4 {
        let (mut connection, _) = connect_guest(server.address, index).await?;
        enter_room(&mut connection, Request::Quick { game: "5".parse()?, clock: None }).await?;
        if index % 2 == 1 {
            connection.send_request(&Request::Ready).await?;
        }
        clients.push(connection);
    }
    let start_time = Instant::now();
    let match_start = |event| matches!(event, Event::Room(room) if room.phase == RoomPhase::Playing).then_some(());
    wait_for_event(&mut clients[1], match_start).await?;
    println!("Two ready clients, each matched with an unready one: paired after {:.1?}", start_time.elapsed());
    Ok(())
}

/// Exceeds the server's room capacity with abandoned games from 20 addresses, and measures a join after a restart.
async fn measure_unplayed_rooms() -> Result<()> {
    let directory = create_data_directory()?;
    let limits = ServerLimits::default();
    let server = ServerProcess::start(directory.path());
    let address = server.address;
    connect_pair(address, 1).await?.make_move(Move::Drop(0).into()).await?;
    let occupy_rooms = |host_octet| async move {
        for _ in 0..limits.compute_max_rooms_per_address() / limits.max_rooms_per_player {
            let mut bots = connect_pair(address, host_octet).await?;
            for _ in 1..limits.max_rooms_per_player {
                bots.start_private_game().await?;
            }
        }
        anyhow::Ok(())
    };
    (2..22).map(occupy_rooms).collect::<JoinSet<_>>().join_all().await.into_iter().collect::<Result<()>>()?;
    drop(server);

    let server = ServerProcess::start(directory.path());
    let room_count = count_rows(directory.path(), "rooms")?;
    let start_time = Instant::now();
    connect_pair(server.address, 22).await?;
    let elapsed = start_time.elapsed();
    let played_room_count = count_rows(directory.path(), "rooms WHERE state ->> 'moves' != ''")?;
    ensure!(played_room_count == 1, "expected 1 stored room with a move, found {played_room_count}");
    println!("{room_count} rooms after a restart: a new game starts in {elapsed:.1?}; the played game is retained");
    Ok(())
}

/// Measures disk usage while 64 connections from one address resign and restart, first at ply 0 and then at ply 1.
async fn measure_rematch_storage() -> Result<()> {
    const PHASE_DURATION: Duration = Duration::from_secs(20);
    let directory = create_data_directory()?;
    let log_path = directory.path().join("log");
    let server = ServerProcess::spawn(ServerProcess::build_command(directory.path()).stderr(File::create(&log_path)?));
    let mut pairs = Vec::new();
    for _ in 0..32 {
        pairs.push(connect_pair(server.address, 1).await?);
    }
    let mut total_game_count = 0;
    for should_move in [false, true, true] {
        let deadline = Instant::now() + PHASE_DURATION;
        let play = |mut bots: BotPair| async move {
            let mut game_count = 0;
            while Instant::now() < deadline {
                if should_move {
                    bots.make_move(Move::Drop(0).into()).await?;
                }
                bots.connections[0].send_request(&Request::Resign).await?;
                wait_for_event(&mut bots.connections[1], |event| matches!(event, Event::Ended { .. }).then_some(()))
                    .await?;
                bots.start_game().await?;
                game_count += 1;
                // The delay holds each connection just below the request rate limit.
                sleep(Duration::from_millis(if should_move { 55 } else { 40 })).await;
            }
            anyhow::Ok((bots, game_count))
        };
        for result in std::mem::take(&mut pairs).into_iter().map(play).collect::<JoinSet<_>>().join_all().await {
            let (bots, game_count) = result?;
            pairs.push(bots);
            total_game_count += game_count;
        }
        let stored_count = count_rows(directory.path(), "finished_games")?;
        let store_bytes =
            query_integer(directory.path(), "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")?;
        let store_mb = store_bytes as f64 / 1e6;
        let log_mb = log_path.metadata()?.len() as f64 / 1e6;
        println!("{total_game_count} resignations: {stored_count} stored, store {store_mb:.1} MB, log {log_mb:.1} MB");
    }
    Ok(())
}

/// Connects two guests from 127.0.0.`host_octet`, and starts a private game between them.
async fn connect_pair(address: SocketAddr, host_octet: u8) -> Result<BotPair> {
    let connect = async |index| anyhow::Ok(start_protocol(log_in(address, host_octet, index).await?).await?.0);
    let mut bots = BotPair::new([connect(0).await?, connect(1).await?], "5".parse()?);
    bots.start_private_game().await?;
    Ok(bots)
}

fn count_rows(directory: &Path, from_clause: &str) -> Result<u64> {
    query_integer(directory, &format!("SELECT count(*) FROM {from_clause}"))
}

fn query_integer(directory: &Path, sql: &str) -> Result<u64> {
    Ok(rusqlite::Connection::open(directory.join(STORE_FILE))?.query_row(sql, [], |row| row.get(0))?)
}
