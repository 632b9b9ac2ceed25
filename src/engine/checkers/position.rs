//! A checkers position for the search and the solver.

use super::network::Network;
use super::tablebase::storage::Tablebase;
use crate::checkers::{self, MAX_REVERSIBLE_PLIES, Move, SquareSet};
use crate::engine::algorithms::level::Level;
use crate::engine::primitives::cpu::Cpu;
use crate::engine::primitives::position::{Candidate, LeafEvaluation, MoveKind, Position};
use crate::engine::primitives::table::mix_bits;
use crate::engine::primitives::value::Value;

/// The additional noise at the `medium` and `hard` levels, which are too strong in checkers without it.
const EXTRA_NOISE: i32 = 50;

/// The noise on the first move of the `best` level, sufficient to vary among the sound openings.
const FIRST_MOVE_NOISE: i32 = 15;

/// A position and the part of its history that the draw rules require.
#[derive(Clone, Copy)]
pub struct CheckersPosition<'a> {
    pub(super) position: checkers::Position,
    /// The plies since the last capture or man move, or [`MAX_REVERSIBLE_PLIES`] if either draw rule applies.
    reversible_plies: u8,
    /// The positions that have occurred twice in the game, so that another occurrence is a draw.
    repeated_positions: &'a [checkers::Position],
    /// The tablebase that the search probes for cutoffs. Its values ignore the draw rules.
    tablebase: Option<&'a Tablebase>,
    network: &'a Network,
}

impl<'a> CheckersPosition<'a> {
    /// Creates a position with no history.
    pub fn new(position: checkers::Position) -> Self {
        let network = Network::get_built_in();
        CheckersPosition { position, reversible_plies: 0, repeated_positions: &[], tablebase: None, network }
    }

    /// Returns this position after `reversible_plies`, in a game where each of `repeated_positions` occurred twice.
    pub(super) fn with_history(self, reversible_plies: u8, repeated_positions: &'a [checkers::Position]) -> Self {
        CheckersPosition { reversible_plies, repeated_positions, ..self }
    }

    /// Returns this position with search cutoffs from `tablebase` enabled.
    pub fn with_tablebase(self, tablebase: &'a Tablebase) -> Self {
        CheckersPosition { tablebase: Some(tablebase), ..self }
    }

    /// Returns this position with `network` in place of the built-in network.
    pub fn with_network(self, network: &'a Network) -> Self {
        CheckersPosition { network, ..self }
    }

    /// Returns the maximum random bias of a move at `level`, whose default in the other games is `default_noise`.
    pub(crate) fn adjust_noise(&self, level: Level, default_noise: i32) -> i32 {
        match level {
            Level::Medium | Level::Hard => default_noise + EXTRA_NOISE,
            // Any noise measurably weakens this level, so only each side's first move is randomized.
            Level::Best if self.is_first_move() => FIRST_MOVE_NOISE,
            Level::Best => 0,
            Level::Beginner | Level::Easy => default_noise,
        }
    }

    /// Returns whether all of the mover's men are on their initial squares.
    fn is_first_move(&self) -> bool {
        let mover = self.position.turn();
        self.position.men(mover) == checkers::Position::START.men(mover)
    }

    fn is_drawn(&self) -> bool {
        self.count_reversible_plies() >= MAX_REVERSIBLE_PLIES
    }

    /// Returns the value if the game is over.
    #[inline]
    pub(super) fn find_terminal_value(&self) -> Option<Value> {
        if self.position.has_legal_move() { self.is_drawn().then_some(Value::Draw) } else { Some(Value::Loss(0)) }
    }

    /// Returns whether a win that `tablebase` reports in `plies` is guaranteed to end before either draw rule applies.
    pub(super) fn can_win_before_draw_rules(&self, plies: u16, tablebase: &Tablebase) -> bool {
        // Each optimal move reduces the distance, so only a position with a shorter or unknown distance can recur.
        let is_shorter = |earlier: Value| earlier.plies().is_some_and(|other| other < plies);
        let may_repeat = self.repeated_positions.iter().any(|earlier| tablebase.probe(earlier).is_none_or(is_shorter));
        self.count_reversible_plies() + usize::from(plies) <= MAX_REVERSIBLE_PLIES && !may_repeat
    }

    /// Returns the value from a draw rule or the tablebase, if either applies.
    #[inline(always)]
    fn find_cutoff_value(&self) -> Option<Value> {
        if self.is_drawn() { self.find_terminal_value() } else { self.tablebase?.probe(&self.position) }
    }

    #[inline(always)]
    pub(super) fn append_moves(&self, moves: &mut Vec<Candidate<Move>>) {
        self.position.for_each_move(|mv| moves.push(self.create_candidate(mv)));
    }

    /// Scores `mv` so that larger captures and crownings are ordered first, and moves that allow a capture last.
    #[inline(always)]
    fn create_candidate(&self, mv: Move) -> Candidate<Move> {
        let side = self.position.turn();
        let child = self.position.with_move(mv);
        let is_crowning =
            !self.position.kings(side).contains(mv.from()) && SquareSet::get_crowning_row(side).contains(mv.to());
        if mv.is_capture() {
            let kings = mv.captured() & self.position.kings(!side);
            let ordering_score = 200 * mv.captured().len() + 100 * (kings.len() + u32::from(is_crowning));
            return Candidate { mv, ordering_score: ordering_score as i32, kind: MoveKind::Forcing };
        }
        let allows_capture = !child.find_jumpers(!side).is_empty();
        let ordering_score = 30 * i32::from(is_crowning) - 20 * i32::from(allows_capture);
        Candidate { mv, ordering_score, kind: if is_crowning { MoveKind::Forcing } else { MoveKind::Quiet } }
    }
}

impl Position for CheckersPosition<'_> {
    type Move = Move;

    const IS_PROBCUT_ENABLED: bool = true;

    fn list_legal_moves(&self) -> Vec<Candidate<Move>> {
        self.position.generate_legal_moves().into_iter().map(|mv| self.create_candidate(mv)).collect()
    }

    #[inline]
    fn apply_move(&self, mv: Move) -> Self {
        let position = self.position.with_move(mv);
        if !self.position.is_reversible(mv) {
            return CheckersPosition { position, reversible_plies: 0, repeated_positions: &[], ..*self };
        }
        let reversible_plies = if self.repeated_positions.contains(&position) {
            MAX_REVERSIBLE_PLIES as u8
        } else {
            self.reversible_plies + 1
        };
        CheckersPosition { position, reversible_plies, ..*self }
    }

    fn find_immediate_value(&self) -> Option<Value> {
        self.find_terminal_value().or_else(|| {
            let mut has_winning_move = false;
            self.position.for_each_move(|mv| has_winning_move |= !self.position.with_move(mv).has_legal_move());
            has_winning_move.then_some(Value::Win(1))
        })
    }

    fn append_candidates(&self, moves: &mut Vec<Candidate<Move>>) -> Option<Value> {
        if let Some(value) = self.find_cutoff_value() {
            return Some(value);
        }
        let initial_length = moves.len();
        self.append_moves(moves);
        (moves.len() == initial_length).then_some(Value::Loss(0))
    }

    fn evaluate_leaf(&self) -> LeafEvaluation {
        if !self.position.find_jumpers(self.position.turn()).is_empty() {
            return LeafEvaluation::NotQuiet;
        }
        let value = if self.position.has_legal_move() { self.find_cutoff_value() } else { Some(Value::Loss(0)) };
        value.map_or_else(|| LeafEvaluation::Quiet(self.evaluate()), LeafEvaluation::Decided)
    }

    fn evaluate(&self) -> i32 {
        self.network.evaluate_position(&self.position, Cpu::detect_best())
    }

    fn compute_key(&self) -> u64 {
        hash_position(&self.position)
    }

    fn count_reversible_plies(&self) -> usize {
        self.reversible_plies.into()
    }

    /// Encodes the destination square modulo 32 in the high five bits, and the origin modulo 8 in the low three.
    fn encode_move(mv: Move) -> u8 {
        mv.to().number().wrapping_mul(8).wrapping_add(mv.from().number() % 8)
    }
}

pub(super) fn hash_position(position: &checkers::Position) -> u64 {
    let side = position.turn();
    let kings = position.kings(side) | position.kings(!side);
    let sets = [position.pieces(side), position.pieces(!side), kings];
    sets.into_iter().fold(side.index() as u64, |key, set| mix_bits(key ^ set.bits() << 1))
}
