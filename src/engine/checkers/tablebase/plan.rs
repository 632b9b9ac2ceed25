//! The slices reachable from a position, in dependency order: each slice follows all of its successors.
//!
//! A capture reduces the piece count, a crowning reduces the man count, and any other move of a man lowers a rank.

use super::index::{MAX_PIECE_COUNT, Material, SideMaterial, iter_man_sets, orient_squares};
use crate::checkers::{Direction, Position, SquareSet};
use crate::game::Side;

/// The positions with the given `material` and `men`, with either side to move. Index 0 of each pair is Black.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slice {
    pub material: Material,
    pub men: [ManSet; 2],
}

/// A placement of one side's men, and its rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ManSet {
    pub squares: SquareSet,
    rank: usize,
}

impl Slice {
    /// Returns the table and the entry range of the positions with `mover` to move.
    pub fn locate_half(&self, mover: Side) -> (Material, std::ops::Range<usize>) {
        let material = if mover == Side::First { self.material } else { self.material.swap_sides() };
        let start = material.compute_slice_offset([mover, !mover].map(|side| self.men[side.index()].rank));
        (material, start..start + material.count_slice_entries())
    }
}

/// The inputs that determine a plan: each side's men and piece count.
type PlanKey = [(SquareSet, usize); 2];

/// The slices to solve, and a cursor over them.
pub(super) struct BuildPlan {
    key: PlanKey,
    /// The reachable placements of men, indexed by side and then by man count.
    man_sets: [Vec<Vec<ManSet>>; 2],
    materials: Vec<Material>,
    /// The current slice, as an index into `materials` and an index into each side's list of man sets.
    cursor: (usize, [usize; 2]),
    completed_entry_count: usize,
}

impl BuildPlan {
    pub fn new(root: &Position) -> BuildPlan {
        let key = compute_plan_key(root);
        let [black, red] = key.map(|(men, piece_count)| list_reachable_materials(men.len() as usize, piece_count));
        let pairs = black.iter().flat_map(|&black| red.iter().map(move |&red| Material([black, red])));
        let mut materials: Vec<_> = pairs.filter(|material| count_total_pieces(material) <= MAX_PIECE_COUNT).collect();
        materials
            .sort_by_key(|material| (count_total_pieces(material), material.0[0].man_count + material.0[1].man_count));
        let man_sets = Side::BOTH.map(|side| list_reachable_man_sets(side, root.men(side)));
        BuildPlan { key, man_sets, materials, cursor: (0, [0, 0]), completed_entry_count: 0 }
    }

    /// Returns whether `root` has the same plan.
    pub fn is_valid_for(&self, root: &Position) -> bool {
        self.key == compute_plan_key(root)
    }

    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// Returns the slice at the cursor, or `None` if the plan is complete.
    pub fn get_current_slice(&self) -> Option<Slice> {
        let (material_index, [black, red]) = self.cursor;
        let material = *self.materials.get(material_index)?;
        let man_sets = self.get_man_sets(material);
        Some(Slice { material, men: [man_sets[0][black], man_sets[1][red]] })
    }

    pub fn advance(&mut self) {
        let (material_index, [black, red]) = self.cursor;
        let man_sets = self.get_man_sets(self.materials[material_index]);
        self.cursor = if red + 1 < man_sets[1].len() {
            (material_index, [black, red + 1])
        } else if black + 1 < man_sets[0].len() {
            (material_index, [black + 1, 0])
        } else {
            (material_index + 1, [0, 0])
        };
        self.completed_entry_count += 2 * self.materials[material_index].count_slice_entries();
    }

    /// Returns the total number of entries in all slices, solved or not.
    pub fn count_entries(&self) -> usize {
        let count_slices = |material| self.get_man_sets(material).iter().map(|sets| sets.len()).product::<usize>();
        self.materials.iter().map(|&material| 2 * count_slices(material) * material.count_slice_entries()).sum()
    }

    pub fn completed_entry_count(&self) -> usize {
        self.completed_entry_count
    }

    fn get_man_sets(&self, material: Material) -> [&[ManSet]; 2] {
        [0, 1].map(|side| self.man_sets[side][material.0[side].man_count].as_slice())
    }
}

fn compute_plan_key(root: &Position) -> PlanKey {
    Side::BOTH.map(|side| (root.men(side), root.pieces(side).len() as usize))
}

fn count_total_pieces(material: &Material) -> usize {
    material.0[0].count_pieces() + material.0[1].count_pieces()
}

/// Lists the nonempty materials that captures and crownings can produce from the given men and pieces.
fn list_reachable_materials(max_man_count: usize, max_piece_count: usize) -> Vec<SideMaterial> {
    let mut materials = Vec::new();
    for piece_count in 1..=max_piece_count.min(MAX_PIECE_COUNT - 1) {
        for man_count in 0..=max_man_count.min(piece_count) {
            materials.push(SideMaterial { man_count, king_count: piece_count - man_count });
        }
    }
    materials
}

/// Lists the placements that subsets of `men` can reach, indexed by man count.
fn list_reachable_man_sets(side: Side, men: SquareSet) -> Vec<Vec<ManSet>> {
    let reachable_sets: Vec<_> = men.map(|square| find_reachable_squares(side, square.into())).collect();
    let list_sets = |size| {
        let man_sets =
            iter_man_sets(size).enumerate().map(|(rank, set)| ManSet { squares: orient_squares(side, set), rank });
        man_sets.filter(|men| can_assign_men(men.squares, &reachable_sets, 0)).collect()
    };
    (0..=reachable_sets.len().min(MAX_PIECE_COUNT - 1)).map(list_sets).collect()
}

/// Returns `squares` and all squares that a man of `side` can reach from them.
fn find_reachable_squares(side: Side, mut squares: SquareSet) -> SquareSet {
    let [left, right] = Direction::get_forward_pair(side);
    for _ in 0..7 {
        squares = squares | squares.shift(left) | squares.shift(right);
    }
    squares
}

/// Returns whether each of `squares` can be matched to a distinct element of `reachable_sets` not in `assigned_mask`.
fn can_assign_men(mut squares: SquareSet, reachable_sets: &[SquareSet], assigned_mask: u32) -> bool {
    let Some(square) = squares.next() else { return true };
    let mut eligible_men = (0..reachable_sets.len())
        .filter(|&man_index| assigned_mask >> man_index & 1 == 0 && reachable_sets[man_index].contains(square));
    eligible_men.any(|man_index| can_assign_men(squares, reachable_sets, assigned_mask | 1 << man_index))
}
