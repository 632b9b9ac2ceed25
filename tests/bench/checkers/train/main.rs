//! Trains the checkers evaluation on self-play games. See `docs/engine.md`.

mod fit;
mod model;
mod sample;
mod self_play;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Parser;
use fit::FitOptions;
use model::Model;
use rand::SeedableRng;
use rand::rngs::StdRng;
use super_connect_four::checkers::Position;
use super_connect_four::engine::Limit;
use super_connect_four::engine::algorithms::search::entry::SearchTable;
use super_connect_four::engine::checkers::network::Network;
use super_connect_four::engine::checkers::tablebase::builder::TablebaseBuilder;

const DEFAULT_WEIGHTS_PATH: &str = "src/engine/checkers/network.bin";
const GAMES_PER_BATCH: u64 = 100;

/// The last `1 / VALIDATION_DIVISOR` of the last file's samples form the validation set.
const VALIDATION_DIVISOR: usize = 25;

#[derive(Parser)]
enum Command {
    /// Plays games and appends their samples to a file. It is safe to interrupt.
    Play {
        file: PathBuf,
        /// The weights file. It is reloaded for each batch of games, so newly fitted weights take effect.
        #[arg(long, default_value = DEFAULT_WEIGHTS_PATH)]
        weights: PathBuf,
        #[arg(long)]
        games: u64,
        #[arg(long, default_value_t = 5)]
        depth: u8,
        /// The random seed. Runs with the same seed play the same games.
        #[arg(long)]
        seed: u64,
    },
    /// Fits a network to the samples in the given files.
    Fit {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// The output path of the weights.
        #[arg(long, default_value = DEFAULT_WEIGHTS_PATH)]
        out: PathBuf,
        /// The initial weights file. By default the initial weights are random.
        #[arg(long)]
        from: Option<PathBuf>,
        #[command(flatten)]
        options: FitOptions,
    },
}

fn main() -> anyhow::Result<()> {
    // Cargo adds `--bench`, and passes nothing else when it runs every benchmark.
    let arguments: Vec<_> = std::env::args().filter(|argument| argument != "--bench").collect();
    if arguments.len() == 1 {
        println!("train_checkers takes a command: see --help");
        return Ok(());
    }
    match Command::parse_from(arguments) {
        Command::Play { file, weights, games, depth, seed } => generate_samples(&file, &weights, games, depth, seed),
        Command::Fit { files, out, from, options } => train_network(&files, &out, from.as_deref(), options),
    }
}

fn generate_samples(path: &Path, weights_path: &Path, game_count: u64, depth: u8, seed: u64) -> anyhow::Result<()> {
    let mut builder = TablebaseBuilder::new(usize::MAX);
    builder.build_tables(&Position::START, &Limit::default())?;
    let table = SearchTable::new(64 << 10)?;
    let rng = StdRng::seed_from_u64(seed);
    let mut generator = self_play::SampleGenerator { tablebase: builder.tablebase(), table, depth, rng };
    for played_count in (0..game_count).step_by(GAMES_PER_BATCH as usize) {
        let network = Network::from_bytes(&read_file(weights_path)?);
        let batch = (0..GAMES_PER_BATCH.min(game_count - played_count)).flat_map(|_| generator.play_game(&network));
        sample::append_samples(path, &batch.collect::<Vec<_>>())?;
    }
    Ok(())
}

fn train_network(
    sample_paths: &[PathBuf],
    output_path: &Path,
    initial_path: Option<&Path>,
    options: FitOptions,
) -> anyhow::Result<()> {
    let mut samples = Vec::new();
    let mut last_file_count = 0;
    for path in sample_paths {
        let file_samples = sample::parse_samples(&read_file(path)?);
        last_file_count = file_samples.len();
        samples.extend(file_samples);
    }
    let validation_samples = samples.split_off(samples.len() - last_file_count / VALIDATION_DIVISOR);
    let mut rng = StdRng::seed_from_u64(0);
    let initial_model = match initial_path {
        Some(path) => Model::from_bytes(&read_file(path)?),
        None => Model::new_random(&mut rng),
    };
    let old_error = fit::compute_rms_error(&Network::from_bytes(&initial_model.to_bytes()), &validation_samples);
    let bytes = fit::fit_model(initial_model, &mut samples, options, &mut rng).to_bytes();
    let network = Network::from_bytes(&bytes);
    let error = fit::compute_rms_error(&network, &samples[..validation_samples.len()]);
    let new_error = fit::compute_rms_error(&network, &validation_samples);
    let count = samples.len();
    println!("error {error:.4} on {count} positions; from {old_error:.4} to {new_error:.4} on those held out");
    Ok(fs::write(output_path, bytes)?)
}

fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
