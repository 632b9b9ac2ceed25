//! The exact solver for packed positions.
//!
//! Each search determines whether the *attacker* can force a win within a given number of plies. The attacker is the
//! side to move if that number is odd. A draw is proved when neither side can force a win at any depth.

mod bounds;
mod key;
mod node;
mod picker;
mod search;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use bounds::{ProofResult, WinBounds};
use key::ProofBitboard;
use search::ProofSearch;

use super::bitboard::tall::Bitboard32x32;
use super::book::FourBook;
use super::packed::PackedPosition;
use super::sparse::SparsePosition;
use crate::board::Move;
use crate::engine::primitives::abdada::solve_in_parallel;
use crate::engine::primitives::limit::{InterruptedError, Limit, LimitResult, SolverProgress};
use crate::engine::primitives::position::Position;
use crate::engine::primitives::solver::Solver;
use crate::engine::primitives::table::{ExactKey, ExactTable};
use crate::engine::primitives::value::{Player, Value, WinDrawLoss};

/// The initial depth in plies of an unbounded proof, which is sufficient for nearly all positions.
const DEFAULT_INITIAL_HORIZON: u16 = 120;

/// The maximum depth in plies, at which the score of a [`Value`] is still distinguishable from an estimate.
const MAX_HORIZON: u16 = 16_000;

/// An upper bound on the stack usage of one search ply, in any build profile.
const STACK_BYTES_PER_PLY: usize = 8 << 10;

/// The maximum number of empty cells at which a position is solved in milliseconds.
const MAX_ENDGAME_EMPTY_COUNT: u32 = 25;

/// The maximum size at which most positions outside the book are solved within [`TYPICAL_PROOF_DURATION`].
const MAX_SOLVABLE_SIZE: u32 = 7;
const TYPICAL_PROOF_DURATION: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Precision {
    /// The result and the exact distance.
    ExactDistance,
    /// The result and an upper bound on the distance.
    ResultOnly,
}

/// Solves Super Connect Four up to size 32.
pub struct Prover<'a> {
    table: &'a ExactTable,
    /// The number of search threads.
    pub thread_count: usize,
    /// The opening book to probe before searching.
    pub book: Option<&'a FourBook>,
    /// The initial depth in plies of an unbounded proof. It affects the node count, but never a value.
    pub initial_horizon: u16,
    /// The total number of nodes visited.
    pub node_count: u64,
}

impl<'a> Prover<'a> {
    /// Creates a single-threaded solver with no book. `table` must contain no entries of another game or size.
    pub fn new(table: &'a ExactTable) -> Self {
        Prover { table, thread_count: 1, book: None, initial_horizon: DEFAULT_INITIAL_HORIZON, node_count: 0 }
    }

    /// Returns whether the table contains a proof that the side to move in `position` cannot force a win.
    pub fn has_stored_no_win<B: ProofBitboard>(&self, position: &PackedPosition<B>) -> bool {
        let is_attacker_turn = true;
        let payload = B::compute_exact_key(&position.board, is_attacker_turn).probe_entry(self.table);
        WinBounds::from_payload(payload, is_attacker_turn).is_no_win()
    }

    /// Returns bounds that determine whether the attacker wins from `root` within `plies`.
    fn prove_bounded<B: ProofBitboard>(&mut self, root: &PackedPosition<B>, plies: u16, limit: &Limit) -> ProofResult {
        let node_count = AtomicU64::new(0);
        let run = |thread_count| {
            solve_in_parallel(thread_count, limit, &|busy_table, node_counter| {
                let mut search = ProofSearch::new(root.geometry, self.table, busy_table, node_counter);
                let bounds = search.prove_position(&root.board, root.count_empty_cells(), plies);
                node_count.fetch_add(search.node_counter.node_count(), Relaxed);
                bounds
            })
        };
        let bounds = if plies <= DEFAULT_INITIAL_HORIZON + 1 {
            run(self.thread_count)
        } else {
            run_with_large_stack(plies, &|| run(1))
        };
        self.node_count += node_count.into_inner();
        bounds
    }

    /// Returns bounds that determine whether `player` can force a win from `root` at any depth.
    fn prove_unbounded<B: ProofBitboard>(
        &mut self,
        root: &PackedPosition<B>,
        player: Player,
        limit: &Limit,
    ) -> ProofResult {
        let mut horizon = self.initial_horizon;
        let initial_node_count = self.node_count;
        while horizon <= MAX_HORIZON {
            let plies = horizon / 2 * 2 + u16::from(player == Player::Mover);
            let bounds =
                self.prove_bounded(root, plies, &limit.subtract_nodes(self.node_count - initial_node_count)?)?;
            if bounds.is_win() || bounds.is_no_win() {
                return Ok(bounds);
            }
            horizon *= 2;
        }
        Err(InterruptedError)
    }

    /// Returns the value of `root` to the given `precision`, from the book or by iterative deepening.
    fn solve_iteratively<B: ProofBitboard>(
        &mut self,
        root: &PackedPosition<B>,
        precision: Precision,
        limit: &Limit,
    ) -> LimitResult<Value> {
        if let Some((value, _)) = self.probe_book(root) {
            return Ok(value);
        }
        let empty_count = root.count_empty_cells();
        let initial_node_count = self.node_count;
        // Indexed by the parity of `plies`: the opponent as attacker, then the mover as attacker.
        let mut bounds = [WinBounds::UNKNOWN; 2];
        for plies in 2..=MAX_HORIZON {
            let (side, other) = (usize::from(plies % 2), usize::from(1 - plies % 2));
            let player = if side == 1 { Player::Mover } else { Player::Opponent };
            if bounds[other].is_win() {
                continue;
            }
            let is_deepening_done = self.node_count - initial_node_count > compute_deepening_budget::<B>(empty_count)
                || u32::from(plies) + 12 >= empty_count;
            // The mover's proof runs first: it refutes every move, so it often contains the opponent's proof.
            let is_next_unbounded_side = player == Player::Mover || bounds[other].is_no_win();
            let is_unresolved = !bounds[side].is_win() && bounds[side].is_win_within(plies).is_none();
            if is_deepening_done && is_next_unbounded_side && is_unresolved {
                let limit = limit.subtract_nodes(self.node_count - initial_node_count)?;
                bounds[side] = bounds[side].intersect_with(self.prove_unbounded(root, player, &limit)?);
            }
            if precision == Precision::ResultOnly
                && let Some(max_plies) = bounds[side].get_upper_bound()
            {
                return Ok(Value::from_distance(max_plies));
            }
            if bounds[side].is_win_within(plies).is_none() {
                let limit = limit.subtract_nodes(self.node_count - initial_node_count)?;
                bounds[side] = bounds[side].intersect_with(self.prove_bounded(root, plies, &limit)?);
            }
            if bounds[side].is_win_within(plies) == Some(true) {
                return Ok(Value::from_distance(plies));
            }
            if bounds.iter().all(|bounds| bounds.is_no_win()) {
                return Ok(Value::Draw);
            }
            limit.report_progress(SolverProgress::NoWinWithin(plies));
        }
        Err(InterruptedError)
    }
}

/// A position that [`Prover`] can solve.
pub trait Packable: Position<Move = Move> {
    /// The bitboard type that holds the whole board.
    type Bitboard: ProofBitboard;

    /// Returns the packed position, or `None` if the board is too large for the bitboard.
    fn to_packed(&self) -> Option<PackedPosition<Self::Bitboard>>;
}

impl<B: ProofBitboard> Packable for PackedPosition<B> {
    type Bitboard = B;

    fn to_packed(&self) -> Option<PackedPosition<B>> {
        Some(*self)
    }
}

impl Packable for SparsePosition {
    type Bitboard = Bitboard32x32;

    fn to_packed(&self) -> Option<PackedPosition<Bitboard32x32>> {
        PackedPosition::new(&self.board, self.turn)
    }
}

impl<P: Packable> Solver<P> for Prover<'_> {
    fn is_likely_solvable(&self, position: &P, limit: &Limit) -> bool {
        position.to_packed().is_some_and(|root| {
            root.count_empty_cells() <= MAX_ENDGAME_EMPTY_COUNT
                || (root.width() <= MAX_SOLVABLE_SIZE && limit.has_time_for(TYPICAL_PROOF_DURATION))
        })
    }

    fn is_deeper_than_search(&self, position: &P) -> bool {
        self.is_likely_solvable(position, &Limit::default())
    }

    fn probe_book(&self, position: &P) -> Option<(Value, Vec<Move>)> {
        let book = self.book?;
        position.to_packed().and_then(|root| book.probe_position(root.compute_key(), root.count_empty_cells()))
    }

    fn value(&mut self, position: &P, limit: &Limit) -> LimitResult<Value> {
        self.solve_iteratively(&position.to_packed().ok_or(InterruptedError)?, Precision::ExactDistance, limit)
    }

    fn solve_weakly(&mut self, position: &P, limit: &Limit) -> LimitResult<WinDrawLoss> {
        let root = position.to_packed().ok_or(InterruptedError)?;
        self.solve_iteratively(&root, Precision::ResultOnly, limit).map(WinDrawLoss::from)
    }

    fn can_win_within(&mut self, position: &P, plies: u16, limit: &Limit) -> LimitResult<bool> {
        if let Some((value, _)) = self.probe_book(position) {
            return Ok(value.plies().is_some_and(|distance| distance <= plies && distance % 2 == plies % 2));
        }
        let root = position.to_packed().ok_or(InterruptedError)?;
        Ok(self.prove_bounded(&root, plies, limit)?.is_win_within(plies) == Some(true))
    }

    fn can_force_win(&mut self, position: &P, player: Player, limit: &Limit) -> LimitResult<bool> {
        if let Some((value, _)) = self.probe_book(position) {
            return Ok(value.get_winner() == Some(player));
        }
        self.prove_unbounded(&position.to_packed().ok_or(InterruptedError)?, player, limit).map(WinBounds::is_win)
    }
}

/// Returns the node budget of iterative deepening, which finds short wins fastest, before an unbounded proof, which
/// proves draws fastest. It is a few milliseconds, or for a large `empty_count` a few percent of that proof's cost.
fn compute_deepening_budget<B: ProofBitboard>(empty_count: u32) -> u64 {
    let exponent = (empty_count / 2 + 1).min(19).max((empty_count / 2).saturating_sub(3));
    B::NODE_COST << exponent.min(60)
}

/// Runs `search` on a new thread whose stack is sized for a depth of `plies`.
fn run_with_large_stack(plies: u16, search: &(dyn Fn() -> ProofResult + Sync)) -> ProofResult {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(usize::from(plies) * STACK_BYTES_PER_PLY);
        let thread = builder.spawn_scoped(scope, search).map_err(|_| InterruptedError)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
