//! Measures the time to join and to rejoin a game from a new connection.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use super_connect_four::game::Side;
use super_connect_four::net::protocol::{Event, Request, RoomPhase};

use crate::generator::{connect_guest, enter_room, wait_for_event};

const SAMPLE_COUNT: usize = 21;

/// Prints the median join and rejoin times for a game of `move_count` moves.
pub async fn measure_join_latency(address: SocketAddr, move_count: usize) -> Result<()> {
    let (mut join_times, mut rejoin_times) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLE_COUNT {
        let (mut host, _) = connect_guest(address, 0).await?;
        let room =
            enter_room(&mut host, Request::Create { game: "2147483647".parse()?, clock: None, computer: None }).await?;
        let start_time = Instant::now();
        let (mut guest, code) = connect_guest(address, 1).await?;
        enter_room(
            &mut guest,
            Request::Join { code: room.invitation.context("the room has no invitation code")?.to_string() },
        )
        .await?;
        join_times.push(start_time.elapsed());

        host.send_request(&Request::Ready).await?;
        let is_first = enter_room(&mut guest, Request::Ready).await?.you == Some(Side::First);
        let mut connections = [host, guest];
        for ply in 0..move_count {
            let mover = (ply + usize::from(is_first)) % 2;
            connections[mover].send_request(&Request::Move { ply, text: (2 * ply).to_string() }).await?;
            let match_move =
                |event| matches!(event, Event::Moved { ply: moved_ply, .. } if moved_ply == ply).then_some(());
            wait_for_event(&mut connections[1 - mover], match_move).await?;
        }
        drop(connections);
        let start_time = Instant::now();
        let room = enter_room(&mut connect_guest(address, 1).await?.0, Request::Rejoin { code }).await?;
        rejoin_times.push(start_time.elapsed());
        assert_eq!((room.phase, room.moves.len()), (RoomPhase::Playing, move_count));
    }
    let [join_time, rejoin_time] = [join_times, rejoin_times].map(compute_median);
    println!("join {join_time:.1?}, rejoin after {move_count} moves {rejoin_time:.1?}");
    Ok(())
}

fn compute_median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
