//! A position of any size on the sparse board. It generates drops only near checkers, plus one per gap.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::drop_pattern::{DropPattern, WIN_ORDERING_SCORE};
use super::moves::{CONTEMPT, collect_history_keys, create_transform_candidate, encode_move};
use super::window::{TwoPlyWindow, create_window_search};
use crate::board::{self, Board, Move};
use crate::engine::algorithms::search::root::{AlphaBetaSearch, RootSearch};
use crate::engine::primitives::position::{Candidate, LeafEvaluation, Position};
use crate::engine::primitives::value::{MAX_ESTIMATE, Value};
use crate::game::Side;

/// The maximum column distance at which a drop shares a line with a checker. A more distant drop matters only through
/// a rot, which preserves the order of columns but not their distance, so one column represents each gap.
const SEARCH_RADIUS: u32 = 3;

/// The maximum board width at which a proof searches every column.
const MAX_EXHAUSTIVE_WIDTH: u32 = 64;

/// The maximum depth of such a proof: beyond what could be searched, and shallow enough for any thread's stack.
const MAX_EXHAUSTIVE_PROOF_PLIES: u16 = 120;

/// The maximum proof depth on a wider board. Within it, neither side can build a line in an empty region.
const MAX_SELECTIVE_PROOF_PLIES: u16 = 6;

/// The drop radius of such a proof. It covers every arrangement of the remaining four drops within a gap.
const PROOF_RADIUS: u32 = SEARCH_RADIUS + 16;

/// The number of occupied columns above which isolated drops are pruned.
const MAX_UNPRUNED_STACK_COUNT: usize = 12;

/// The ordering score of a flip or a rot: below drops that threaten or block, and above the other drops.
const TRANSFORM_ORDERING_SCORE: i32 = 40;

/// A board and the side to move.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SparsePosition {
    pub(super) board: Board,
    pub(super) turn: Side,
    is_lost: bool,
    is_for_proof: bool,
    reversible_plies: u16,
}

impl SparsePosition {
    /// Creates the position with `turn` to move on `board`, which must contain no line.
    pub fn new(board: Board, turn: Side) -> SparsePosition {
        SparsePosition { board, turn, is_lost: false, is_for_proof: false, reversible_plies: 0 }
    }

    /// Returns a copy that generates all the drops that a proof must search.
    pub fn to_proof_position(&self) -> SparsePosition {
        SparsePosition { is_for_proof: true, ..self.clone() }
    }

    /// Returns the maximum proof depth in plies for which the generated drops are sufficient.
    pub(crate) fn get_max_proof_plies(&self) -> u16 {
        if self.board.rules().width() <= MAX_EXHAUSTIVE_WIDTH {
            MAX_EXHAUSTIVE_PROOF_PLIES
        } else {
            MAX_SELECTIVE_PROOF_PLIES
        }
    }

    /// Creates the search of `game`, whose position this is. It runs in a window if the checkers fit in one.
    pub(crate) fn create_search(&self, game: &board::Game) -> Box<dyn RootSearch<Move>> {
        create_window_search(game).unwrap_or_else(|| {
            let history_keys =
                collect_history_keys(game, &|board, turn| SparsePosition::new(board.clone(), turn).compute_key());
            let root = SparsePosition { reversible_plies: history_keys.len() as u16, ..self.clone() };
            Box::new(AlphaBetaSearch { root, history_keys })
        })
    }

    /// Returns whether the candidates are guaranteed to exclude every move that allows an immediate win.
    pub fn has_safe_move_filter(&self) -> bool {
        self.create_two_ply_window().is_some()
    }

    /// Calls `visit` for each non-full column within `radius` of a checker, and for the first column of each gap.
    fn for_each_drop_pattern(&self, radius: u32, mut visit: impl FnMut(DropPattern)) {
        let width = self.board.rules().width();
        let stacks: Vec<_> = self.board.iter_stacks().collect();
        // On an empty board, the drops are centered on the middle column, or on column 8 if that is lower.
        let start = stacks.is_empty().then(|| (width / 2).min(8));
        let edge = |column| (radius > SEARCH_RADIUS).then_some(column);
        let occupied = stacks.iter().map(|&(column, _)| column);
        let mut next_column = 0;
        let mut nearby = &stacks[..];
        let mut visit_column = |column: u32| {
            while nearby.first().is_some_and(|&(first, _)| first + 3 < column) {
                nearby = &nearby[1..];
            }
            DropPattern::new(self.board.rules(), self.turn, column, nearby).map(&mut visit);
        };
        for anchor in edge(0).into_iter().chain(start).chain(occupied).chain(edge(width - 1)) {
            let first_column = anchor.saturating_sub(radius).max(next_column);
            let end_column = (anchor + radius + 1).min(width);
            let gap_column = (next_column < first_column).then_some(next_column);
            gap_column.into_iter().chain(first_column..end_column).for_each(&mut visit_column);
            next_column = next_column.max(end_column);
        }
        if next_column < width {
            visit_column(next_column);
        }
    }

    /// Creates the window that filters out immediately losing moves, which eliminates most nodes of a proof.
    fn create_two_ply_window(&self) -> Option<TwoPlyWindow> {
        (self.is_for_proof && self.board.rules().width() <= MAX_EXHAUSTIVE_WIDTH)
            .then(|| TwoPlyWindow::new(&self.board, self.turn))?
    }

    fn iter_legal_transforms(&self) -> impl Iterator<Item = Move> {
        [Move::Flip, Move::Rot].into_iter().filter(|&mv| self.board.validate_move(mv).is_ok())
    }

    /// Returns the value if the game is over, or if a flip or a rot wins immediately.
    fn find_value_ignoring_drops(&self) -> Option<Value> {
        if self.is_lost {
            Some(Value::Loss(0))
        } else if self.board.is_full() {
            Some(Value::Draw)
        } else {
            (self.board.checker_count() >= 4 && self.iter_legal_transforms().any(|mv| self.apply_move(mv).is_lost))
                .then_some(Value::Win(1))
        }
    }

    fn append_drops(&self, moves: &mut Vec<Candidate<Move>>) {
        let radius = match self.board.rules().width() {
            _ if !self.is_for_proof => SEARCH_RADIUS,
            ..=MAX_EXHAUSTIVE_WIDTH => MAX_EXHAUSTIVE_WIDTH,
            _ => PROOF_RADIUS,
        };
        // With many scattered checkers the search is only tactical, and consecutive isolated drops are tactically
        // equivalent, so only the first of each run is generated.
        let should_prune = !self.is_for_proof && self.board.iter_stacks().len() > MAX_UNPRUNED_STACK_COUNT;
        let mut is_previous_isolated = false;
        self.for_each_drop_pattern(radius, |pattern| {
            let is_redundant = is_previous_isolated && pattern.is_isolated();
            is_previous_isolated = pattern.is_isolated();
            if !(is_redundant && should_prune) {
                moves.push(pattern.to_candidate());
            }
        });
    }
}

impl Position for SparsePosition {
    type Move = Move;

    const CONTEMPT: i32 = CONTEMPT;

    fn list_legal_moves(&self) -> Vec<Candidate<Move>> {
        let mut moves = Vec::new();
        self.append_drops(&mut moves);
        moves.extend(self.iter_legal_transforms().map(|mv| {
            let score = if self.apply_move(mv).is_lost { WIN_ORDERING_SCORE } else { TRANSFORM_ORDERING_SCORE };
            create_transform_candidate(mv, score)
        }));
        moves
    }

    fn list_proof_moves(&self) -> Vec<Candidate<Move>> {
        self.to_proof_position().list_legal_moves()
    }

    fn apply_move(&self, mv: Move) -> SparsePosition {
        let Ok(board) = self.board.with_move(mv, self.turn) else { return self.clone() };
        let is_lost = board.has_line_after_move(mv);
        let reversible_plies = if matches!(mv, Move::Drop(_)) { 0 } else { self.reversible_plies.saturating_add(1) };
        SparsePosition { board, turn: !self.turn, is_lost, reversible_plies, ..*self }
    }

    fn find_immediate_value(&self) -> Option<Value> {
        let mut has_winning_drop = false;
        if !self.is_lost {
            self.for_each_drop_pattern(1, |pattern| has_winning_drop |= pattern.is_winning());
        }
        if has_winning_drop { Some(Value::Win(1)) } else { self.find_value_ignoring_drops() }
    }

    fn append_candidates(&self, moves: &mut Vec<Candidate<Move>>) -> Option<Value> {
        if let Some(window) = self.create_two_ply_window() {
            return window.append_safe_moves(moves);
        }
        self.find_immediate_value().or_else(|| {
            self.append_drops(moves);
            let transforms = self.iter_legal_transforms();
            moves.extend(transforms.map(|mv| create_transform_candidate(mv, TRANSFORM_ORDERING_SCORE)));
            None
        })
    }

    fn evaluate_leaf(&self) -> LeafEvaluation {
        self.find_immediate_value().map_or_else(|| LeafEvaluation::Quiet(self.evaluate()), LeafEvaluation::Decided)
    }

    fn evaluate(&self) -> i32 {
        let mut score = 0i32;
        self.for_each_drop_pattern(SEARCH_RADIUS, |pattern| score = score.saturating_add(pattern.evaluate_column()));
        score.clamp(-MAX_ESTIMATE / 2, MAX_ESTIMATE / 2)
    }

    fn compute_key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.board, self.turn).hash(&mut hasher);
        hasher.finish()
    }

    fn count_reversible_plies(&self) -> usize {
        self.reversible_plies.into()
    }

    fn encode_move(mv: Move) -> u8 {
        encode_move(mv)
    }

    fn get_node_cost(&self) -> u64 {
        8 + 2 * self.board.iter_stacks().len() as u64 + self.board.checker_count() / 8
    }
}
