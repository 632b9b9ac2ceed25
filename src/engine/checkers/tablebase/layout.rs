//! The positions of one slice, and the king moves between them.
//!
//! A board without men has four symmetries, so only positions whose black kings are canonical are solved. Three kings
//! against two is then solved within the search time of a few moves, well before the 80-ply rule applies.

use super::index::{KingSets, SymmetryImages};
use super::plan::Slice;
use crate::checkers::SquareSet;
use crate::engine::primitives::cpu::iter_set_bits;
use crate::game::Side;

/// A position in a slice: the side to move, and the ranks of the mover's and the opponent's king sets.
#[derive(Clone, Copy)]
pub(super) struct SlicePosition {
    pub mover: Side,
    pub king_ranks: [u16; 2],
}

pub(super) struct SliceLayout {
    king_sets: [&'static KingSets; 2],
    is_symmetric: bool,
}

impl SliceLayout {
    pub fn new(slice: &Slice) -> SliceLayout {
        let sides = slice.material.0;
        let is_symmetric = sides.iter().all(|side| side.man_count == 0);
        SliceLayout { king_sets: sides.map(|side| KingSets::get_cached(side.king_count)), is_symmetric }
    }

    /// Returns the king sets of `side`, indexed by rank.
    #[inline(always)]
    pub fn get_king_sets(&self, side: Side) -> &'static [SquareSet] {
        self.king_sets[side.index()].get_sets(side)
    }

    /// Returns the index of `position` in its half of the slice.
    #[inline(always)]
    pub fn compute_index(&self, position: SlicePosition) -> usize {
        usize::from(position.king_ranks[0]) * self.get_king_sets(!position.mover).len()
            + usize::from(position.king_ranks[1])
    }

    #[inline(always)]
    pub fn is_canonical(&self, position: SlicePosition) -> bool {
        !self.is_symmetric || self.get_black_images(position).canonical_mask & 1 == 1
    }

    /// Returns the canonical image of `position`, which has the same value.
    #[inline(always)]
    pub fn canonicalize_position(&self, position: SlicePosition) -> SlicePosition {
        if self.is_symmetric {
            self.apply_symmetry(position, self.get_black_images(position).canonical_mask.trailing_zeros() as usize)
        } else {
            position
        }
    }

    /// Calls `visit` with each canonical predecessor, once per king move that leads to `position` or to a noncanonical
    /// image of it. Moves that another piece blocks are not filtered out.
    #[inline(always)]
    pub fn for_each_predecessor(&self, position: SlicePosition, mut visit: impl FnMut(SlicePosition)) {
        let mover = !position.mover;
        let [own_rank, opponent_rank] = position.king_ranks;
        let neighbor_ranks = self.king_sets[mover.index()].get_neighbor_ranks(opponent_rank.into());
        let predecessors = neighbor_ranks.iter().map(|&rank| SlicePosition { mover, king_ranks: [rank, own_rank] });
        if !self.is_symmetric || mover == Side::Second {
            return predecessors.for_each(visit);
        }
        // A symmetry that fixes the black kings gives another canonical position, which is processed separately.
        let distinct_mask = self.get_black_images(position).distinct_mask;
        for predecessor in predecessors {
            for symmetry in iter_set_bits((self.get_black_images(predecessor).canonical_mask & distinct_mask).into()) {
                visit(self.apply_symmetry(predecessor, symmetry));
            }
        }
    }

    #[inline(always)]
    fn get_black_images(&self, position: SlicePosition) -> &SymmetryImages {
        self.king_sets[0].get_images(position.king_ranks[position.mover.index()])
    }

    #[inline(always)]
    fn apply_symmetry(&self, position: SlicePosition, symmetry: usize) -> SlicePosition {
        let SlicePosition { mover, king_ranks: [own, opponent] } = position;
        let image = |side: Side, rank| self.king_sets[side.index()].get_images(rank).ranks[symmetry % 4];
        SlicePosition { mover, king_ranks: [image(mover, own), image(!mover, opponent)] }
    }
}
