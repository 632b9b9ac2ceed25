//! Times tablebase generation, and verifies that random entries equal the minimax of their children.
//!
//! `cargo bench --bench checkers_endings`

use std::time::Instant;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use super_connect_four::checkers::Position;
use super_connect_four::engine::checkers::tablebase::builder::TablebaseBuilder;
use super_connect_four::engine::{Limit, Value};

/// The roots with the most reachable entries for their material: men on their back row can reach nearly every square.
const WORST_CASE_POSITIONS: [&str; 5] =
    ["B:W30,31:B2,3", "B:W30:B1,2,3", "B:WK31,K32:BK1,K2,K3", "B:W30:B1,2,3,4", "B:W30,31:B1,2,3"];

const SAMPLE_COUNT: usize = 2_000_000;

fn main() {
    let mut builder = TablebaseBuilder::new(0);
    for fen in WORST_CASE_POSITIONS {
        let root = fen.parse().unwrap();
        let start_time = Instant::now();
        builder = TablebaseBuilder::new(usize::MAX);
        builder.build_tables(&root, &Limit::default()).unwrap();
        let entry_count = builder.count_reachable_positions(&root).unwrap();
        println!("{fen:>22}  {entry_count:>9} cells  {:.2?}", start_time.elapsed());
    }
    builder.build_tables(&Position::START, &Limit::default()).unwrap();
    let tablebase = builder.tablebase();
    let mut rng = StdRng::seed_from_u64(1);
    let mut longest = (0, Position::START);
    for _ in 0..SAMPLE_COUNT {
        let position = generate_random_endgame(&mut rng);
        let value = tablebase.probe(&position).unwrap();
        let replies =
            position.generate_legal_moves().into_iter().map(|mv| tablebase.probe(&position.with_move(mv)).unwrap());
        assert_eq!(value, replies.min().map_or(Value::Loss(0), Value::to_parent_value), "{position}");
        longest = std::cmp::max_by_key(longest, (value.plies().unwrap_or(0), position), |&(plies, _)| plies);
    }
    let (plies, position) = longest;
    println!("{SAMPLE_COUNT} positions agree with their moves; the longest of them, {position}, takes {plies} plies");
}

fn generate_random_endgame(rng: &mut StdRng) -> Position {
    let mut squares: Vec<_> = (1..=32).collect();
    let piece_count = rng.random_range(4..=5);
    let (selected, _) = squares.partial_shuffle(rng, piece_count);
    let pieces: Vec<_> =
        selected.iter().map(|square| format!("{}{square}", if rng.random() { "K" } else { "" })).collect();
    let (black, red) = pieces.split_at(rng.random_range(1..piece_count));
    format!("{}:B{}:W{}", if rng.random() { 'B' } else { 'W' }, black.join(","), red.join(",")).parse().unwrap()
}
