//! Load benchmarks of the server on loopback: `cargo bench --bench online [-- PART... games=N seconds=N]`.
//!
//! The parts are `load`, `history`, `drawn`, `joining`, `hostile` and `hoarding`.
//! It reads memory usage and CPU time from `/proc`, so it requires Linux.

#[path = "../../suite/online/bot.rs"]
mod bot;
mod exhaustion;
mod generator;
mod hostile;
mod join_latency;
mod relay;
mod report;
#[expect(dead_code, reason = "the tests use more of it")]
#[path = "../../suite/online/server_process.rs"]
mod server_process;
mod server_rendered;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use generator::{LoadPlan, Target};
use report::LoadReport;
use server_process::ServerProcess;
use super_connect_four::net::server::STORE_FILE;
use tempfile::TempDir;

type BenchmarkPart = fn(LoadPlan) -> Result<()>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [role, directory] = &arguments[..]
        && role == "relay"
    {
        return relay::run_relay(directory.as_ref());
    }
    let parse_option = |name, default| {
        arguments.iter().find_map(|argument| argument.strip_prefix(name)).map_or(Ok(default), str::parse)
    };
    let game_count = parse_option("games=", 5000)?;
    let seconds = parse_option("seconds=", 20)?;
    ensure!((10..=9000).contains(&game_count), "games must be from 10 to 9000, not {game_count}");
    ensure!((1..=600).contains(&seconds), "seconds must be from 1 to 600, not {seconds}");
    let file_count = 2 * u64::from(game_count) + 200;
    let file_limit = rlimit::increase_nofile_limit(file_count)?;
    ensure!(file_limit >= file_count, "{game_count} games require an open file limit of {file_count}");
    let plan =
        LoadPlan { game_count, move_interval: Duration::from_secs(2), duration: Duration::from_secs(seconds.into()) };

    let parts: [(_, BenchmarkPart); _] = [
        ("load", measure_against_relay),
        ("history", measure_history),
        ("drawn", measure_rendering),
        ("joining", measure_joins),
        ("hostile", hostile::measure_hostile_loads),
        ("hoarding", exhaustion::measure_exhaustion),
    ];
    let is_selected = |name: &str| arguments.iter().any(|argument| argument == name);
    let should_run_all = !parts.iter().any(|(name, _)| is_selected(name));
    parts.iter().filter(|(name, _)| should_run_all || is_selected(name)).try_for_each(|(_, part)| part(plan))
}

/// Runs `future` on a single thread, which leaves the other cores to the server.
fn run_with_timeout<T>(timeout: Duration, future: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { tokio::time::timeout(timeout, future).await? })
}

/// Creates a directory under `target`. The system's temporary directory may be a tmpfs, where fsync is free.
fn create_data_directory() -> Result<TempDir> {
    Ok(TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?)
}

fn start_server(directory: &Path) -> ServerProcess {
    let limit_options = ["--max-connections", "19000", "--max-per-address", "19000"];
    ServerProcess::spawn(ServerProcess::build_command(directory).args(limit_options))
}

/// Measures the relay and the server under the same load.
fn measure_against_relay(plan: LoadPlan) -> Result<()> {
    LoadReport::print_header(plan);
    let directory = create_data_directory()?;
    let relay = ServerProcess::spawn(Command::new(std::env::current_exe()?).arg("relay").arg(directory.path()));
    let relay_p99 = generator::measure_bots(relay, Target::Relay, plan)?.print_row("bare relay");
    let server_p99 = generator::measure_bots(start_server(directory.path()), Target::Server, plan)?.print_row("server");
    println!("The server's 99th percentile is {:.2} times the relay's.", server_p99.div_duration_f64(relay_p99));
    Ok(())
}

/// Measures the same move rate in a tenth of the games, with 50,000 and with 500,000 finished games in the store.
fn measure_history(plan: LoadPlan) -> Result<()> {
    let plan = LoadPlan {
        game_count: plan.game_count / 10,
        move_interval: plan.move_interval / 10,
        duration: plan.duration / 2,
    };
    LoadReport::print_header(plan);
    for finished_count in [50_000, 500_000] {
        let directory = create_data_directory()?;
        let seeding_plan = LoadPlan { duration: plan.move_interval * 15, ..plan };
        generator::measure_bots(start_server(directory.path()), Target::Server, seeding_plan)?;
        copy_finished_games(&directory.path().join(STORE_FILE), finished_count)?;
        let measure_startup = |_| {
            let start_time = Instant::now();
            let _server = start_server(directory.path());
            start_time.elapsed()
        };
        let min_startup_time = (0..5).map(measure_startup).min().unwrap_or_default();
        generator::measure_bots(start_server(directory.path()), Target::Server, plan)?
            .print_row(&format!("{finished_count} finished"));
        println!("  start-up with {} open rooms: {min_startup_time:.1?}", plan.game_count);
    }
    Ok(())
}

/// Measures a twentieth of the games, between plain `ssh` clients.
fn measure_rendering(plan: LoadPlan) -> Result<()> {
    let max_duration = plan.move_interval * (server_rendered::DROPS.len() as u32 - 1);
    let plan = LoadPlan { game_count: plan.game_count.div_ceil(20), duration: plan.duration.min(max_duration), ..plan };
    LoadReport::print_header(plan);
    let directory = create_data_directory()?;
    let connect = |address, _| server_rendered::TerminalPair::connect(address);
    generator::measure_load(start_server(directory.path()), plan, connect)?.print_row("server-drawn");
    Ok(())
}

/// Duplicates the finished games in the store at `path` until there are `expected_count`.
fn copy_finished_games(path: &Path, expected_count: u32) -> Result<()> {
    let store = rusqlite::Connection::open(path)?;
    let copy = "INSERT INTO finished_games SELECT NULL, room, ended_at, state FROM finished_games
                LIMIT ? - (SELECT count(*) FROM finished_games)";
    while store.execute(copy, [expected_count])? > 0 {}
    let actual_count: u32 = store.query_row("SELECT count(*) FROM finished_games", [], |row| row.get(0))?;
    ensure!(actual_count == expected_count, "no game finished, so there is none to copy");
    Ok(())
}

/// Measures joining games of a typical length and of ten times that length.
fn measure_joins(_: LoadPlan) -> Result<()> {
    let directory = create_data_directory()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let server = start_server(directory.path());
    runtime.block_on(join_latency::measure_join_latency(server.address, 30))?;
    runtime.block_on(join_latency::measure_join_latency(server.address, 300))
}
