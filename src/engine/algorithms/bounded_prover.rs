//! A depth-bounded proof search, which decides whether the *attacker* can force a win within a given ply count.
//!
//! The attacker is the player to move if that count is odd. The search finds a forced win of any length up to its
//! horizon, and proves a draw only if every variation terminates.

use crate::engine::primitives::limit::{Limit, LimitResult, SolverProgress};
use crate::engine::primitives::position::{Candidate, Position, sort_candidates};
use crate::engine::primitives::value::Value;

/// The maximum horizon. A longer distance is only a lower bound.
pub const MAX_PROOF_PLIES: u16 = 250;

/// The distance of a win that cannot be forced.
const NO_WIN_DISTANCE: u16 = 255;

/// With fewer plies remaining, searching a node again is cheaper than storing it.
const MIN_STORED_PLIES: u16 = 3;

/// With fewer plies remaining, ordering the moves by their child positions costs more than it saves.
pub const MIN_LOOKAHEAD_PLIES: u16 = 5;

/// The length of the attacker's shortest win, as determined without a search.
#[derive(Clone, Copy)]
pub enum WinDistance {
    /// The shortest win takes exactly this many plies.
    Exactly(u16),
    /// Any win takes at least this many plies.
    AtLeast(u16),
    /// The attacker cannot force a win.
    Never,
}

impl WinDistance {
    /// Converts an exact `value` for the player to move, who is the attacker if `is_attacker_turn` is true.
    pub fn from_value(value: Value, is_attacker_turn: bool) -> WinDistance {
        match value.plies() {
            Some(plies) if (plies % 2 == 1) == is_attacker_turn => WinDistance::Exactly(plies),
            _ => WinDistance::Never,
        }
    }
}

/// Bounds on the plies of the attacker's shortest win, as a transposition table payload. The default is no bounds.
///
/// ```text
/// | lower bound: 8 | upper bound: 8 |
/// ```
#[derive(Clone, Copy, Default)]
pub struct DistanceBounds(pub u16);

/// The game-specific part of the search. In each method, `plies` is the number of plies remaining at `position`.
pub trait ProofDomain<P: Position> {
    /// The key of the transposition table.
    type Key;

    /// Counts the node against the limit, and returns its statically determined win distance.
    fn visit_node(&mut self, position: &P, plies: u16) -> LimitResult<WinDistance>;

    /// Appends the moves to search, with ordering scores, to `moves`. `position` is the most recently visited node.
    fn append_moves(&mut self, position: &P, plies: u16, moves: &mut Vec<Candidate<P::Move>>) -> LimitResult<()>;

    fn compute_key(position: &P, plies: u16) -> Self::Key;

    fn probe_entry(&self, key: &Self::Key) -> DistanceBounds;

    fn store_entry(&mut self, key: Self::Key, bounds: DistanceBounds);
}

pub struct BoundedProver<'a, P: Position, D> {
    domain: &'a mut D,
    /// The candidates of every node on the current search path.
    move_stack: Vec<Candidate<P::Move>>,
}

impl<'a, P: Position, D: ProofDomain<P>> BoundedProver<'a, P, D> {
    pub fn new(domain: &'a mut D) -> Self {
        BoundedProver { domain, move_stack: Vec::new() }
    }

    /// Returns the exact value of `root` by iterative deepening, or `None` if no proof has at most `horizon` plies.
    /// `root` must have no win in one. Progress is reported to `limit`.
    pub fn find_value(&mut self, root: &P, horizon: u16, limit: &Limit) -> LimitResult<Option<Value>> {
        // The lower bounds on the distance of a loss and of a win, indexed by parity.
        let mut lower_bounds = [2, 3];
        while lower_bounds != [NO_WIN_DISTANCE; 2] {
            let plies = lower_bounds[0].min(lower_bounds[1]);
            limit.report_progress(SolverProgress::NoWinWithin(plies.min(horizon + 1) - 1));
            if plies > horizon {
                return Ok(None);
            }
            let distance = self.bound_distance(root, plies)?;
            if distance <= plies {
                return Ok(Some(Value::from_distance(distance)));
            }
            lower_bounds[usize::from(plies % 2)] = distance;
        }
        Ok(Some(Value::Draw))
    }

    /// Returns whether the attacker can force a win from `root` within `plies`.
    pub fn can_win_within(&mut self, root: &P, plies: u16) -> LimitResult<bool> {
        Ok(self.bound_distance(root, plies)? <= plies)
    }

    /// Returns a bound on the attacker's shortest win: an upper bound if it is at most `plies`, otherwise a lower one.
    fn bound_distance(&mut self, position: &P, plies: u16) -> LimitResult<u16> {
        match self.domain.visit_node(position, plies)? {
            WinDistance::Never => return Ok(NO_WIN_DISTANCE),
            WinDistance::Exactly(distance) => return Ok(distance),
            WinDistance::AtLeast(distance) if distance > plies => return Ok(distance),
            WinDistance::AtLeast(_) => {}
        }
        if plies < MIN_STORED_PLIES {
            return self.search_moves(position, plies);
        }
        let key = D::compute_key(position, plies);
        let DistanceBounds(payload) = self.domain.probe_entry(&key);
        let lower_bound = payload >> 8;
        let upper_bound = if payload == 0 { NO_WIN_DISTANCE } else { payload & 0xff };
        if upper_bound <= plies {
            return Ok(upper_bound);
        } else if lower_bound > plies {
            return Ok(lower_bound);
        }
        let distance = self.search_moves(position, plies)?;
        let payload = if distance <= plies { lower_bound << 8 | distance } else { distance << 8 | upper_bound };
        self.domain.store_entry(key, DistanceBounds(payload));
        Ok(distance)
    }

    fn search_moves(&mut self, position: &P, plies: u16) -> LimitResult<u16> {
        let is_attacker_turn = plies % 2 == 1;
        let first_index = self.move_stack.len();
        self.domain.append_moves(position, plies, &mut self.move_stack)?;
        sort_candidates(&mut self.move_stack[first_index..]);
        let mut best_distance = if is_attacker_turn { NO_WIN_DISTANCE } else { 0 };
        for index in first_index..self.move_stack.len() {
            let child = position.apply_move(self.move_stack[index].mv);
            let distance = match self.bound_distance(&child, plies - 1)? {
                NO_WIN_DISTANCE => NO_WIN_DISTANCE,
                // Subtracting two plies avoids `NO_WIN_DISTANCE`, and preserves the lower bound and its parity.
                child_distance if child_distance > MAX_PROOF_PLIES + 1 => child_distance - 1,
                child_distance => child_distance + 1,
            };
            best_distance = if is_attacker_turn { best_distance.min(distance) } else { best_distance.max(distance) };
            if (best_distance <= plies) == is_attacker_turn {
                break;
            }
        }
        self.move_stack.truncate(first_index);
        Ok(best_distance)
    }
}
