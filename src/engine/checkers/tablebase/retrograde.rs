//! Retrograde analysis of one slice.
//!
//! Every irreversible move leads to a solved slice, so those moves are evaluated first. Wins and losses then propagate
//! backward along the king moves, in order of increasing distance. The remaining positions are draws.

use super::layout::{SliceLayout, SlicePosition};
use super::plan::Slice;
use super::storage::{DistanceToEnd, Tablebase};
use crate::checkers::Position;
use crate::engine::primitives::cpu::prefetch;
use crate::engine::primitives::limit::{LimitResult, NodeCounter};
use crate::engine::primitives::value::Value;
use crate::game::Side;

/// The slice size above which memory latency dominates, so entries are prefetched [`PREFETCH_DISTANCE`] ahead.
const MAX_CACHED_ENTRY_COUNT: usize = 100_000;
const PREFETCH_DISTANCE: usize = 6;

/// The intermediate result for one position.
#[derive(Clone, Copy)]
struct RetrogradeEntry {
    /// The best distance among the moves evaluated so far.
    best_distance: DistanceToEnd,
    /// The number of king moves not yet known to lose. An entry whose count is 0 is never updated.
    unresolved_move_count: u8,
}

impl RetrogradeEntry {
    const UNUSED: RetrogradeEntry = RetrogradeEntry { best_distance: DistanceToEnd::DRAW, unresolved_move_count: 0 };

    /// Returns whether `best_distance` is a win, or a loss with no unresolved move.
    fn is_decided(self) -> bool {
        self.best_distance.is_win() || (self.unresolved_move_count == 0 && self.best_distance != DistanceToEnd::DRAW)
    }
}

/// The resumable analysis of one slice. Its buffers are reused across slices.
#[derive(Default)]
pub(super) struct RetrogradeSolver {
    slice: Option<Slice>,
    /// The initialized entries, indexed by the side to move.
    entries: [Vec<RetrogradeEntry>; 2],
    /// The decided positions whose predecessors are not yet updated, indexed by distance in plies.
    queues: Vec<Vec<SlicePosition>>,
    /// The number of rows stored in the tablebase for each side to move. A row is one king set of the mover.
    stored_row_counts: [usize; 2],
}

impl RetrogradeSolver {
    /// Solves `slice` into `tablebase`, which must have the slice's tables allocated and all its successors solved.
    pub fn solve_slice(
        &mut self,
        slice: &Slice,
        tablebase: &mut Tablebase,
        node_counter: &mut NodeCounter,
    ) -> LimitResult<()> {
        if self.slice.replace(*slice) != Some(*slice) {
            self.entries.iter_mut().for_each(Vec::clear);
            self.queues.clear();
            self.stored_row_counts = [0, 0];
        }
        let layout = &SliceLayout::new(slice);
        for mover in Side::BOTH {
            self.initialize_entries(slice, layout, mover, tablebase, node_counter)?;
        }
        let is_large = slice.material.count_slice_entries() > MAX_CACHED_ENTRY_COUNT;
        let mut plies = 0;
        while plies < self.queues.len() {
            while let Some(position) = self.queues[plies].pop() {
                if let Some(&upcoming) = self.queues[plies].iter().nth_back(PREFETCH_DISTANCE).filter(|_| is_large) {
                    self.prefetch_predecessors(layout, upcoming);
                }
                self.update_predecessors(layout, position, DistanceToEnd(plies as u8));
                node_counter.add_nodes(1)?;
            }
            plies += 1;
        }
        Side::BOTH.into_iter().try_for_each(|mover| self.store_half(slice, layout, mover, tablebase, node_counter))
    }

    /// Creates the entries with `mover` to move by evaluating the irreversible moves and counting the king moves.
    fn initialize_entries(
        &mut self,
        slice: &Slice,
        layout: &SliceLayout,
        mover: Side,
        tablebase: &Tablebase,
        node_counter: &mut NodeCounter,
    ) -> LimitResult<()> {
        let [own_men, opponent_men] = [mover, !mover].map(|side| slice.men[side.index()].squares);
        let [rows, columns] = [mover, !mover].map(|side| layout.get_king_sets(side));
        let initialized_count = self.entries[mover.index()].len();
        // A reallocation would copy all entries, which could overrun a short time limit.
        self.entries[mover.index()].reserve(slice.material.count_slice_entries() - initialized_count);
        let (mut row, mut column) = (initialized_count / columns.len(), initialized_count % columns.len());
        while let Some(&own_kings) = rows.get(row) {
            let position = SlicePosition { mover, king_ranks: [row as u16, column as u16] };
            let sets = layout.is_canonical(position).then(|| [own_kings, columns[column]]);
            let board = sets.and_then(|kings| Position::from_men_and_kings([own_men, opponent_men], kings, mover));
            let entry = board.map_or(RetrogradeEntry::UNUSED, |board| create_initial_entry(&board, tablebase));
            self.entries[mover.index()].push(entry);
            if entry.is_decided() {
                self.enqueue_position(position, entry.best_distance);
            }
            (row, column) = if column + 1 < columns.len() { (row, column + 1) } else { (row + 1, 0) };
            node_counter.add_nodes(sets.is_some().into())?;
        }
        Ok(())
    }

    /// Propagates `distance`: a move to a lost position wins, and a position loses once all its moves lead to wins.
    fn update_predecessors(&mut self, layout: &SliceLayout, position: SlicePosition, distance: DistanceToEnd) {
        if self.entries[position.mover.index()][layout.compute_index(position)].best_distance != distance {
            // The queue item is stale: a king move wins sooner than the irreversible move that it was queued for.
            return;
        }
        let parent_distance = DistanceToEnd(distance.0 + 1);
        layout.for_each_predecessor(position, |predecessor| {
            let entry = &mut self.entries[predecessor.mover.index()][layout.compute_index(predecessor)];
            if entry.unresolved_move_count == 0
                || (entry.best_distance.is_win() && (distance.is_win() || entry.best_distance <= parent_distance))
            {
                return;
            }
            if distance.is_win() {
                entry.best_distance = entry.best_distance.max(parent_distance);
                entry.unresolved_move_count -= 1;
            } else {
                entry.best_distance = parent_distance;
                entry.unresolved_move_count = 0;
            }
            if entry.is_decided() {
                let best_distance = entry.best_distance;
                self.enqueue_position(predecessor, best_distance);
            }
        });
    }

    fn prefetch_predecessors(&self, layout: &SliceLayout, position: SlicePosition) {
        let prefetch_entry =
            |position: SlicePosition| prefetch(&self.entries[position.mover.index()][layout.compute_index(position)]);
        prefetch_entry(position);
        layout.for_each_predecessor(position, prefetch_entry);
    }

    fn enqueue_position(&mut self, position: SlicePosition, distance: DistanceToEnd) {
        let plies = usize::from(distance.0);
        if self.queues.len() <= plies {
            self.queues.resize_with(plies + 1, Vec::new);
        }
        self.queues[plies].push(position);
    }

    fn store_half(
        &mut self,
        slice: &Slice,
        layout: &SliceLayout,
        mover: Side,
        tablebase: &mut Tablebase,
        node_counter: &mut NodeCounter,
    ) -> LimitResult<()> {
        const ENTRIES_PER_NODE: usize = 8;
        let (material, range) = slice.locate_half(mover);
        let [row_count, column_count] = [mover, !mover].map(|side| layout.get_king_sets(side).len());
        let entries = &self.entries[mover.index()];
        let stored_row_count = &mut self.stored_row_counts[mover.index()];
        for row in *stored_row_count..row_count {
            let distances = (0..column_count).map(|column| {
                let position = SlicePosition { mover, king_ranks: [row as u16, column as u16] };
                let entry = entries[layout.compute_index(layout.canonicalize_position(position))];
                if entry.is_decided() { entry.best_distance } else { DistanceToEnd::DRAW }
            });
            tablebase.store_row(material, range.start + row * column_count, distances);
            *stored_row_count += 1;
            node_counter.add_nodes(column_count.div_ceil(ENTRIES_PER_NODE) as u64)?;
        }
        Ok(())
    }
}

#[inline]
fn create_initial_entry(position: &Position, tablebase: &Tablebase) -> RetrogradeEntry {
    let mut best_value = Value::Loss(0);
    let mut unresolved_move_count = 0;
    position.for_each_move(|mv| {
        if position.is_reversible(mv) {
            unresolved_move_count += 1;
        } else {
            let reply = tablebase.probe_unchecked(&position.with_move(mv));
            debug_assert!(reply.is_some(), "{mv} in {position} leads to a slice that is not solved");
            best_value = best_value.max(reply.unwrap_or(Value::Draw).to_parent_value());
        }
    });
    RetrogradeEntry { best_distance: best_value.into(), unresolved_move_count }
}
