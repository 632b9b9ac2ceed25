//! Fast self-play games, labeled by TD(λ).

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use super_connect_four::checkers::{Move, Position};
use super_connect_four::engine::algorithms::search::entry::SearchTable;
use super_connect_four::engine::algorithms::search::root::{AlphaBetaSearch, RootMove, RootSearch, SearchOptions};
use super_connect_four::engine::checkers::CheckersPosition;
use super_connect_four::engine::checkers::network::{InputFeatures, Network, SCORE_PER_LOG_ODDS};
use super_connect_four::engine::checkers::tablebase::storage::Tablebase;
use super_connect_four::engine::primitives::position::Position as _;
use super_connect_four::engine::{Assessment, Limit, Value};

use crate::fit;
use crate::sample::TrainingSample;

/// The weight of the successor's return in a position's return. The remainder is its search value.
const LAMBDA: f32 = 0.9;

/// The discount factor per ply, which trains the evaluation to prefer progress.
const DISCOUNT: f32 = 0.998;

/// Exploration parameters. A search mostly evaluates positions that good play avoids, so the samples must include some.
const RANDOM_OPENING_PLIES: std::ops::Range<usize> = 2..12;
const RANDOM_MOVE_RATE: f64 = 0.015;
const ENDGAME_RANDOM_MOVE_RATE: f64 = 0.3;

/// The fraction of unbalanced openings that is played. Most random openings are decided and have little training value.
const UNBALANCED_OPENING_RATE: f64 = 0.15;
const UNBALANCED_THRESHOLD: f32 = 0.5;

/// The maximum random bias added to a root move's score.
const MAX_MOVE_BIAS: i32 = 6;

/// A game is truncated after this many reversible plies, tablebase plies, or plies with a decisive value.
const MAX_QUIET_PLIES: usize = 24;
const MAX_ENDGAME_PLIES: usize = 10;
const MAX_DECISIVE_PLIES: usize = 12;
const DECISIVE_THRESHOLD: f32 = 0.9;

/// One position of a self-play game.
struct PlyRecord {
    position: Position,
    /// The search value, or `None` if the move was a forced capture.
    search_value: Option<f32>,
    /// Whether the best move was played, so that the successor's return applies to this position.
    is_best_move: bool,
}

pub struct SampleGenerator<'a> {
    pub tablebase: &'a Tablebase,
    pub table: SearchTable,
    pub depth: u8,
    pub rng: StdRng,
}

impl SampleGenerator<'_> {
    /// Plays one game with `network`, and returns a sample for each quiet position.
    pub fn play_game(&mut self, network: &Network) -> Vec<TrainingSample> {
        let mut position = Position::START;
        for _ in 0..self.rng.random_range(RANDOM_OPENING_PLIES) {
            position =
                position.generate_legal_moves().choose(&mut self.rng).map_or(position, |&mv| position.with_move(mv));
        }
        let mut plies = Vec::new();
        let mut history_keys = Vec::new();
        let mut node = CheckersPosition::new(position).with_tablebase(self.tablebase).with_network(network);
        let (mut endgame_plies, mut decisive_plies) = (0, 0);
        while let Some((best, search_value)) = self.search_position(node, &history_keys) {
            let is_unbalanced_opening =
                plies.is_empty() && search_value.is_none_or(|value| value.abs() > UNBALANCED_THRESHOLD);
            if is_unbalanced_opening && !self.rng.random_bool(UNBALANCED_OPENING_RATE) {
                return Vec::new();
            }
            let is_endgame = Tablebase::can_contain(&position);
            let is_random = self.rng.random_bool(if is_endgame { ENDGAME_RANDOM_MOVE_RATE } else { RANDOM_MOVE_RATE });
            let mv = if is_random { *position.generate_legal_moves().choose(&mut self.rng).unwrap() } else { best };
            plies.push(PlyRecord { position, search_value, is_best_move: mv == best && !is_endgame });
            endgame_plies += usize::from(is_endgame);
            decisive_plies += usize::from(search_value.is_some_and(|value| value.abs() > DECISIVE_THRESHOLD));
            let is_drawn =
                history_keys.contains(&node.compute_key()) || node.count_reversible_plies() >= MAX_QUIET_PLIES;
            if is_drawn || endgame_plies >= MAX_ENDGAME_PLIES || decisive_plies >= MAX_DECISIVE_PLIES {
                return label_samples(&plies, is_drawn.then_some(0.0));
            }
            history_keys.push(node.compute_key());
            (position, node) = (position.with_move(mv), node.apply_move(mv));
        }
        label_samples(&plies, Some(-1.0))
    }

    /// Returns the best move and the value of `root`, or `None` if there is no move. A forced capture is not searched.
    fn search_position(&mut self, root: CheckersPosition, history_keys: &[u64]) -> Option<(Move, Option<f32>)> {
        let mut moves: Vec<_> = root.list_legal_moves().into_iter().map(RootMove::new).collect();
        if let [only_move] = moves[..]
            && only_move.mv.is_capture()
        {
            return Some((only_move.mv, None));
        }
        moves.shuffle(&mut self.rng);
        moves.iter_mut().for_each(|root_move| root_move.bias = self.rng.random_range(0..=MAX_MOVE_BIAS));
        let options = SearchOptions { max_depth: self.depth, is_multi_pv: false, is_selective: true, thread_count: 1 };
        let search = AlphaBetaSearch { root, history_keys: history_keys.to_vec() };
        let best = *search.search_root(&moves, options, &mut self.table, &Limit::default()).first()?;
        Some((best.mv, best.score.map(convert_score_to_value)))
    }
}

/// Converts a search `score` to a value from -1 to 1.
fn convert_score_to_value(score: i32) -> f32 {
    if Assessment::from_search_score(score).to_score() == score {
        return fit::convert_log_odds_to_value(score as f32 / SCORE_PER_LOG_ODDS as f32);
    }
    score.signum() as f32 * DISCOUNT.powi(Value::Win(0).to_score() - score.abs())
}

/// Computes the returns of `plies` in reverse. `next_return` is the value after the last ply, if known.
fn label_samples(plies: &[PlyRecord], mut next_return: Option<f32>) -> Vec<TrainingSample> {
    let mut samples = Vec::new();
    for &PlyRecord { position, search_value, is_best_move } in plies.iter().rev() {
        let discounted_return = next_return.filter(|_| is_best_move).map(|value| -DISCOUNT * value);
        next_return = match (search_value, discounted_return) {
            (Some(search_value), Some(discounted_return)) => {
                Some((1.0 - LAMBDA) * search_value + LAMBDA * discounted_return)
            }
            _ => search_value.or(discounted_return),
        };
        if let (Some(search_value), Some(lambda_return)) = (search_value, next_return)
            && position.find_jumpers(position.turn()).is_empty()
        {
            let inputs = InputFeatures::from_position(&position);
            samples.push(TrainingSample { inputs, search_value, lambda_return });
        }
    }
    samples
}
