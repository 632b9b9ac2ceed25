//! Fits the weights of the Super Connect Four evaluation to self-play games, and prints them.
//!
//! `cargo bench --bench tune_four -- small|wide` fits the weights for sizes up to 7, or for the larger sizes.

#[path = "support/fit.rs"]
mod fit;

use fit::{Sample, compute_logistic, fit_model};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use super_connect_four::board::{Board, Rules, Size};
use super_connect_four::engine::Limit;
use super_connect_four::engine::algorithms::search::entry::SearchTable;
use super_connect_four::engine::algorithms::search::root::{
    AlphaBetaSearch, MAX_DEPTH, RootMove, RootSearch, SearchOptions,
};
use super_connect_four::engine::four::{Bitboard16x16, PackedPosition, StoredBitboard, WEIGHT_SCALE};
use super_connect_four::engine::primitives::position::{LeafEvaluation, Position};
use super_connect_four::game::Side;

const NODES_PER_MOVE: u64 = 4_000;

/// The score that corresponds to odds of e to 1.
const POINTS_PER_LOGIT: f64 = 100.0;

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("small") => tune_weights::<u64>(&[6, 7], 12_000),
        Some("wide") => tune_weights::<Bitboard16x16>(&[8, 8, 9, 10, 12], 6_000),
        _ => println!("tune_four takes 'small' or 'wide'"),
    }
}

fn tune_weights<B: StoredBitboard>(sizes: &[u32], game_count: usize) {
    let mut rng = StdRng::seed_from_u64(1);
    let mut table = SearchTable::new(1 << 18).unwrap();
    let mut samples = Vec::new();
    for &size in sizes.iter().cycle().take(game_count) {
        let (scored_positions, mut result) = play_game::<B>(size, &mut rng, &mut table);
        for (position, score) in scored_positions.into_iter().rev() {
            result = 1.0 - result;
            if matches!(position.evaluate_leaf(), LeafEvaluation::Quiet(_)) {
                // The game result alone is noisy, and the search score alone would only reproduce the current weights.
                let target = (result + compute_logistic(f64::from(score) / POINTS_PER_LOGIT)) / 2.0;
                let features =
                    position.extract_features().as_flattened().iter().map(|&feature| feature.into()).collect();
                samples.push(Sample { features, target });
            }
        }
    }
    let scale = POINTS_PER_LOGIT * f64::from(WEIGHT_SCALE);
    for row in fit_model(&samples).chunks(8) {
        println!("{:5?},", row.iter().map(|weight| (weight * scale).round() as i32).collect::<Vec<_>>());
    }
}

/// Plays one game. Returns the searched positions with their scores, and the final mover's result from 0 to 1.
fn play_game<B: StoredBitboard>(
    size: u32,
    rng: &mut StdRng,
    table: &mut SearchTable,
) -> (Vec<(PackedPosition<B>, i32)>, f64) {
    let mut root = PackedPosition::new(&Board::new(Rules::Super(Size::new(size).unwrap())), Side::First).unwrap();
    let random_plies = rng.random_range(3..14);
    let mut history_keys = Vec::new();
    let mut scored_positions = Vec::new();
    loop {
        let mut candidates = Vec::new();
        if let Some(value) = root.append_candidates(&mut candidates) {
            return (scored_positions, f64::from(value.to_score().signum() + 1) / 2.0);
        }
        if history_keys.iter().rev().skip(1).step_by(2).any(|&key| key == root.compute_key()) {
            return (scored_positions, 0.5);
        }
        let mut mv = candidates.choose(rng).unwrap().mv;
        if history_keys.len() >= random_plies {
            let add_bias = |&candidate| RootMove { bias: rng.random_range(0..8), ..RootMove::new(candidate) };
            let moves: Vec<_> = candidates.iter().map(add_bias).collect();
            let options =
                SearchOptions { max_depth: MAX_DEPTH, is_multi_pv: false, is_selective: true, thread_count: 1 };
            let limit = Limit { max_node_count: Some(NODES_PER_MOVE * B::NODE_COST), ..Limit::default() };
            let best = AlphaBetaSearch { root, history_keys: history_keys.clone() }
                .search_root(&moves, options, table, &limit)[0];
            scored_positions.extend(best.score.map(|score| (root, score)));
            mv = best.mv;
        }
        history_keys.push(root.compute_key());
        root = root.apply_move(mv);
    }
}
