//! The mapping from a position to its table and entry index.
//!
//! Each [`Material`] has one table. A side's squares are numbered from its crowning row, so a position shares an entry
//! with its color-swapped equivalent. The index is a mixed-radix number whose four digits are ranks of square sets:
//!
//! ```text
//! | mover's men | opponent's men | mover's kings | opponent's kings |
//! ```
//!
//! Positions connected only by king moves are therefore contiguous. An entry whose sets overlap is unused.

use std::sync::OnceLock;

use crate::checkers::{Direction, Position, Square, SquareSet};
use crate::engine::primitives::cpu::iter_set_bits;
use crate::game::Side;

/// The maximum number of pieces in a tablebase position.
pub const MAX_PIECE_COUNT: usize = 5;

/// The number of squares in a row. The index of the men excludes the crowning row.
const SQUARES_PER_ROW: usize = 4;
const SQUARE_COUNT: usize = 32;

/// `BINOMIAL[k][n]` is the binomial coefficient "`n` choose `k`".
const BINOMIAL: [[u16; SQUARE_COUNT + 1]; MAX_PIECE_COUNT] = {
    let mut table = [[0; SQUARE_COUNT + 1]; MAX_PIECE_COUNT];
    table[0] = [1; SQUARE_COUNT + 1];
    let mut k = 1;
    while k < MAX_PIECE_COUNT {
        let mut n = 1;
        while n <= SQUARE_COUNT {
            table[k][n] = table[k][n - 1] + table[k - 1][n - 1];
            n += 1;
        }
        k += 1;
    }
    table
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SideMaterial {
    pub man_count: usize,
    pub king_count: usize,
}

impl SideMaterial {
    pub fn count_pieces(self) -> usize {
        self.man_count + self.king_count
    }

    fn count_man_sets(self) -> usize {
        BINOMIAL[self.man_count][SQUARE_COUNT - SQUARES_PER_ROW].into()
    }

    pub fn count_king_sets(self) -> usize {
        BINOMIAL[self.king_count][SQUARE_COUNT].into()
    }
}

/// The material of the side to move, then of the opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Material(pub [SideMaterial; 2]);

impl Material {
    /// An exclusive upper bound on [`Material::to_table_index`].
    pub const TABLE_COUNT: usize = MAX_PIECE_COUNT.pow(4);

    pub fn to_table_index(self) -> usize {
        self.0
            .iter()
            .fold(0, |index, side| (index * MAX_PIECE_COUNT + side.man_count) * MAX_PIECE_COUNT + side.king_count)
    }

    pub fn swap_sides(self) -> Material {
        Material([self.0[1], self.0[0]])
    }

    /// Returns the number of entries in the table, each of which is one byte.
    pub fn count_entries(self) -> usize {
        self.0[0].count_man_sets() * self.0[1].count_man_sets() * self.count_slice_entries()
    }

    /// Returns the number of entries that share one placement of the men.
    pub fn count_slice_entries(self) -> usize {
        self.0[0].count_king_sets() * self.0[1].count_king_sets()
    }

    /// Returns the index of the first entry whose men have the ranks `man_ranks`.
    pub fn compute_slice_offset(self, man_ranks: [usize; 2]) -> usize {
        (man_ranks[0] * self.0[1].count_man_sets() + man_ranks[1]) * self.count_slice_entries()
    }
}

/// Returns the table and entry index of `position`, which must have at most [`MAX_PIECE_COUNT`] pieces, on both sides.
#[inline]
pub(super) fn index_position(position: &Position) -> (Material, usize) {
    let rank_pieces = |side| {
        let (man_count, man_rank) =
            compute_size_and_rank(orient_squares(side, position.men(side)).to_packed() >> SQUARES_PER_ROW);
        let (king_count, king_rank) = compute_size_and_rank(orient_squares(side, position.kings(side)).to_packed());
        (SideMaterial { man_count, king_count }, man_rank, king_rank)
    };
    let (mover, mover_man_rank, mover_king_rank) = rank_pieces(position.turn());
    let (opponent, opponent_man_rank, opponent_king_rank) = rank_pieces(!position.turn());
    let material = Material([mover, opponent]);
    let slice_offset = material.compute_slice_offset([mover_man_rank, opponent_man_rank]);
    (material, slice_offset + mover_king_rank * opponent.count_king_sets() + opponent_king_rank)
}

/// Renumbers `squares` from the crowning row of `side`. The function is its own inverse.
#[inline]
pub(super) fn orient_squares(side: Side, squares: SquareSet) -> SquareSet {
    if side == Side::First { squares.rotate_180() } else { squares }
}

/// Returns the size of `set` and its rank in numeric order among sets of that size. A man's move lowers the rank.
#[inline]
fn compute_size_and_rank(set: u32) -> (usize, usize) {
    iter_set_bits(set.into())
        .fold((0, 0), |(size, rank), square| (size + 1, rank + usize::from(BINOMIAL[size + 1][square])))
}

/// Iterates in rank order over the subsets with `size` elements of the first `square_count` squares.
fn iter_combinations(size: usize, square_count: usize) -> impl Iterator<Item = u32> {
    // Gosper's hack: the next larger number with as many ones.
    let next = |&set: &u64| {
        let carried = set + set.isolate_lowest_one();
        (set != 0).then(|| carried | (set ^ carried) >> 2 >> set.trailing_zeros())
    };
    std::iter::successors(Some((1 << size) - 1), next).take(BINOMIAL[size][square_count].into()).map(|set| set as u32)
}

/// Iterates in rank order over the placements of `man_count` men, numbered from their crowning row.
pub(super) fn iter_man_sets(man_count: usize) -> impl Iterator<Item = SquareSet> {
    iter_combinations(man_count, SQUARE_COUNT - SQUARES_PER_ROW)
        .map(|set| SquareSet::from_packed(set << SQUARES_PER_ROW))
}

/// The images of a king set under the four symmetries of a board without men. Each mask has one bit per symmetry.
pub(super) struct SymmetryImages {
    /// The ranks under the identity, a 180-degree rotation, a reflection in the long diagonal, and both.
    pub ranks: [u16; 4],
    /// The symmetries that map the set to its *canonical* image, which is the one with the lowest rank.
    pub canonical_mask: u8,
    /// The first symmetry that produces each distinct image.
    pub distinct_mask: u8,
}

impl SymmetryImages {
    fn new(set: SquareSet) -> SymmetryImages {
        let transposed = set.filter_map(|square| Square::from_coordinates(square.column(), square.row()));
        let mirrored = transposed.fold(SquareSet::EMPTY, |set, square| set | square.into());
        let ranks = [set, set.rotate_180(), mirrored, mirrored.rotate_180()]
            .map(|image| compute_size_and_rank(image.to_packed()).1 as u16);
        let (mut canonical_mask, mut distinct_mask) = (0, 0);
        for (symmetry, rank) in ranks.iter().enumerate() {
            canonical_mask |= u8::from(ranks.iter().all(|other| rank <= other)) << symmetry;
            distinct_mask |= u8::from(!ranks[..symmetry].contains(rank)) << symmetry;
        }
        SymmetryImages { ranks, canonical_mask, distinct_mask }
    }
}

/// All placements of a fixed number of kings.
pub(super) struct KingSets {
    /// The sets, indexed by side and then by rank.
    squares: [Vec<SquareSet>; 2],
    /// The ranks of the sets one king move away from each set, and the offset of each set's list.
    neighbor_ranks: Vec<u16>,
    neighbor_offsets: Vec<u32>,
    images: Vec<SymmetryImages>,
}

impl KingSets {
    pub fn get_cached(king_count: usize) -> &'static KingSets {
        static CACHE: [OnceLock<KingSets>; MAX_PIECE_COUNT] = [const { OnceLock::new() }; MAX_PIECE_COUNT];
        CACHE[king_count].get_or_init(|| KingSets::new(king_count))
    }

    fn new(king_count: usize) -> KingSets {
        let iter_sets = || iter_combinations(king_count, SQUARE_COUNT).map(SquareSet::from_packed);
        let (mut neighbor_ranks, mut neighbor_offsets) = (Vec::new(), vec![0]);
        for set in iter_sets() {
            for direction in Direction::ALL {
                for target in (set.shift(direction) - set).map(SquareSet::from) {
                    let neighbor = set ^ target ^ target.shift(direction.to_opposite());
                    neighbor_ranks.push(compute_size_and_rank(neighbor.to_packed()).1 as u16);
                }
            }
            neighbor_offsets.push(neighbor_ranks.len() as u32);
        }
        let squares = Side::BOTH.map(|side| iter_sets().map(|set| orient_squares(side, set)).collect());
        KingSets { squares, neighbor_ranks, neighbor_offsets, images: iter_sets().map(SymmetryImages::new).collect() }
    }

    pub fn get_images(&self, rank: u16) -> &SymmetryImages {
        &self.images[usize::from(rank)]
    }

    pub fn get_sets(&self, side: Side) -> &[SquareSet] {
        &self.squares[side.index()]
    }

    /// Returns the ranks one king move from `rank` on an empty board. These are both successors and predecessors.
    pub fn get_neighbor_ranks(&self, rank: usize) -> &[u16] {
        &self.neighbor_ranks[self.neighbor_offsets[rank] as usize..self.neighbor_offsets[rank + 1] as usize]
    }
}
