//! A Super Connect Four position packed into two bitboards.

use super::bitboard::StoredBitboard;
use super::bitboard_pair::BitboardPair;
use super::evaluation::{EvaluationKernel, FeatureMatrix};
use super::lines::find_threats;
use super::moves::{CONTEMPT, collect_history_keys, create_candidate, create_transform_candidate, encode_move};
use super::ordering::{DropScores, DropScoringKernel, TRANSFORM_ORDERING_SCORE};
use super::safe_moves::{FLIP_INDEX, MoveFilter, ROT_INDEX, SafeMoveKernel, SafeMoves, decode_move_index};
use crate::board::{self, Board, Move, Rules};
use crate::engine::algorithms::search::root::AlphaBetaSearch;
use crate::engine::primitives::cpu::{Cpu, Kernel, iter_set_bits};
use crate::engine::primitives::position::{Candidate, LeafEvaluation, Position};
use crate::engine::primitives::simd::U16x16;
use crate::engine::primitives::value::Value;
use crate::game::{Game, Side};

/// A position from the perspective of the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedPosition<B> {
    pub(super) board: BitboardPair<B>,
    pub(super) geometry: BoardGeometry<B>,
    reversible_plies: u16,
}

/// The data shared by all positions of one search: the board's cell mask and width, and the instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct BoardGeometry<B> {
    pub cells: B,
    width: u8,
    cpu: Cpu,
}

impl<B: StoredBitboard> BoardGeometry<B> {
    #[inline]
    pub fn find_safe_moves(&self, board: &BitboardPair<B>, filter: MoveFilter) -> SafeMoves<B> {
        self.cpu.run_kernel(SafeMoveKernel { board, cells: &self.cells, filter })
    }

    /// Returns this geometry for another bitboard type, with `convert` applied to the cell mask.
    pub fn map<V>(&self, convert: impl Fn(B) -> V) -> BoardGeometry<V> {
        BoardGeometry { cells: convert(self.cells), width: self.width, cpu: self.cpu }
    }

    #[inline]
    pub fn evaluate_board(&self, board: &BitboardPair<B>, safe_moves: &SafeMoves<B>) -> i32 {
        let features = &mut FeatureMatrix::default();
        self.cpu.run_kernel(EvaluationKernel { board, cells: &self.cells, safe_moves, features })
    }

    #[inline]
    pub fn score_drops(&self, board: &BitboardPair<B>) -> DropScores<B> {
        self.cpu.run_kernel(DropScoringKernel { board, cells: &self.cells })
    }

    /// Returns the ordering score of `move_index`. A drop within three columns of an edge loses 2 to 6 points.
    #[inline]
    pub fn compute_ordering_score(&self, scores: &DropScores<B>, move_index: usize) -> i32 {
        if move_index >= ROT_INDEX {
            return TRANSFORM_ORDERING_SCORE;
        }
        let edge_distance = move_index.min(usize::from(self.width) - 1 - move_index);
        scores.get_score(move_index) + 2 * edge_distance.min(3) as i32 - 6
    }
}

impl<B: StoredBitboard> PackedPosition<B> {
    /// Packs `board` with `turn` to move. Returns `None` unless it is a Super Connect Four board that fits in `B`.
    pub fn new(board: &Board, turn: Side) -> Option<Self> {
        let Rules::Super(size) = board.rules() else { return None };
        let size = Some(size.get()).filter(|&size| size <= B::ROW_COUNT)?;
        let bitboards = BitboardPair::from_board(board, turn, |column| Some(column as usize))?;
        Some(PackedPosition::from_bitboards(bitboards, size, size))
    }

    pub(super) fn from_bitboards(board: BitboardPair<B>, width: u32, height: u32) -> Self {
        let column = |index| B::from_column(index, u32::MAX >> (u32::BITS - height));
        let cells = (0..width as usize).fold(B::from_repeated_column(0), |cells, index| cells | column(index));
        let geometry = BoardGeometry { cells, width: width as u8, cpu: Cpu::detect_best() };
        PackedPosition { board, geometry, reversible_plies: 0 }
    }

    /// Returns this position with its kernels dispatched to the instruction set `cpu`.
    pub fn with_cpu(self, cpu: Cpu) -> Self {
        PackedPosition { geometry: BoardGeometry { cpu, ..self.geometry }, ..self }
    }

    /// Creates the search of `game`, or returns `None` if `pack` fails for its current position.
    pub(crate) fn create_search(
        game: &board::Game,
        pack: &dyn Fn(&Board, Side) -> Option<Self>,
    ) -> Option<AlphaBetaSearch<Self>> {
        let root = pack(game.board(), game.turn())?;
        let history_keys =
            collect_history_keys(game, &|board, turn| pack(board, turn).map_or(0, |position| position.compute_key()));
        let root = PackedPosition { reversible_plies: history_keys.len() as u16, ..root };
        Some(AlphaBetaSearch { root, history_keys })
    }

    /// Returns the feature values of the evaluation.
    pub fn extract_features(&self) -> FeatureMatrix {
        let mut features = FeatureMatrix::default();
        let safe_moves = &self.find_safe_moves();
        let kernel =
            EvaluationKernel { board: &self.board, cells: &self.geometry.cells, safe_moves, features: &mut features };
        self.geometry.cpu.run_kernel(kernel);
        features
    }

    /// Returns the number of empty cells.
    pub fn count_empty_cells(&self) -> u32 {
        (self.geometry.cells & !self.board.occupied).count_cells()
    }

    pub(super) fn width(&self) -> u32 {
        self.geometry.width.into()
    }

    fn find_safe_moves(&self) -> SafeMoves<B> {
        self.geometry.find_safe_moves(&self.board, MoveFilter::All)
    }

    fn append_candidates_from_mask(&self, move_mask: u64, moves: &mut Vec<Candidate<Move>>) {
        let scores = self.geometry.score_drops(&self.board);
        moves.extend(iter_set_bits(move_mask).map(|move_index| {
            let score = self.geometry.compute_ordering_score(&scores, move_index);
            create_candidate(decode_move_index(move_index), score, scores.is_forcing(move_index))
        }));
    }

    /// Returns a draw if the board is full, a loss in two plies if `safe_moves` is empty, and otherwise `None`.
    fn find_forced_value(&self, safe_moves: &SafeMoves<B>) -> Option<Value> {
        if self.board.occupied == self.geometry.cells {
            Some(Value::Draw)
        } else {
            (safe_moves.mask == 0).then_some(Value::Loss(2))
        }
    }

    /// Not specialized by instruction set, because only the root of a search tests for lines.
    #[inline(never)]
    fn has_line(&self) -> bool {
        self.board.has_line()
    }
}

impl<B: StoredBitboard> Position for PackedPosition<B> {
    type Move = Move;

    const CONTEMPT: i32 = CONTEMPT;

    fn list_legal_moves(&self) -> Vec<Candidate<Move>> {
        let mut moves = Vec::new();
        let drop_mask = (self.board.occupied.find_landing_cells() & self.geometry.cells).find_occupied_columns();
        self.append_candidates_from_mask(u64::from(drop_mask) | 1 << FLIP_INDEX, &mut moves);
        moves.push(create_transform_candidate(Move::Rot, TRANSFORM_ORDERING_SCORE));
        moves
    }

    #[inline]
    fn apply_move(&self, mv: Move) -> Self {
        match mv {
            Move::Drop(column) => {
                PackedPosition { board: self.board.apply_drop(column as usize), reversible_plies: 0, ..*self }
            }
            Move::Flip | Move::Rot => PackedPosition {
                board: self.geometry.cpu.run_kernel(TransformKernel(&self.board, mv)).swap_sides(),
                reversible_plies: self.reversible_plies.saturating_add(1),
                ..*self
            },
        }
    }

    fn find_immediate_value(&self) -> Option<Value> {
        if self.has_line() {
            Some(Value::Loss(0))
        } else if self.board.occupied == self.geometry.cells {
            Some(Value::Draw)
        } else {
            let landing = self.board.occupied.find_landing_cells() & self.geometry.cells;
            let has_winning_drop = !(find_threats(self.board.own) & landing).is_empty();
            (has_winning_drop || self.apply_move(Move::Flip).has_line() || self.apply_move(Move::Rot).has_line())
                .then_some(Value::Win(1))
        }
    }

    #[inline]
    fn append_candidates(&self, moves: &mut Vec<Candidate<Move>>) -> Option<Value> {
        let safe_moves = self.find_safe_moves();
        let value = self.find_forced_value(&safe_moves);
        if value.is_none() {
            self.append_candidates_from_mask(safe_moves.mask, moves);
        }
        value
    }

    #[inline]
    fn evaluate_leaf(&self) -> LeafEvaluation {
        let safe_moves = self.find_safe_moves();
        match self.find_forced_value(&safe_moves) {
            Some(value) => LeafEvaluation::Decided(value),
            None if safe_moves.mask.is_power_of_two() => LeafEvaluation::NotQuiet,
            None => LeafEvaluation::Quiet(self.geometry.evaluate_board(&self.board, &safe_moves)),
        }
    }

    fn evaluate(&self) -> i32 {
        self.geometry.evaluate_board(&self.board, &self.find_safe_moves())
    }

    #[inline]
    fn compute_key(&self) -> u64 {
        self.board.encode_with_sentinels().hash_cells()
    }

    fn count_reversible_plies(&self) -> usize {
        self.reversible_plies.into()
    }

    fn encode_move(mv: Move) -> u8 {
        encode_move(mv)
    }

    fn get_node_cost(&self) -> u64 {
        B::NODE_COST
    }
}

/// Applies a flip or a rot to a board, without swapping sides.
struct TransformKernel<'a, B>(&'a BitboardPair<B>, Move);

impl<B: StoredBitboard> Kernel for TransformKernel<'_, B> {
    type Output = BitboardPair<B>;

    #[inline(always)]
    fn run<V: U16x16>(self) -> BitboardPair<B> {
        let board = self.0.load_vectors::<V>();
        BitboardPair::store_vectors::<V>(if self.1 == Move::Flip { board.apply_flip() } else { board.apply_rot() })
    }
}
