//! Tablebase storage and probing.

use memmap2::MmapMut;

use super::index::{MAX_PIECE_COUNT, Material, index_position};
use super::plan::Slice;
use crate::checkers::Position;
use crate::engine::primitives::value::Value;
use crate::game::Side;

/// The number of plies to the end of the game, at most 159. The side to move wins if it is odd, and loses if even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DistanceToEnd(pub u8);

impl DistanceToEnd {
    /// The code for a draw. It is even and exceeds every loss, so `max` prefers it to any loss.
    pub const DRAW: DistanceToEnd = DistanceToEnd(254);

    pub fn is_win(self) -> bool {
        self.0 % 2 == 1
    }
}

impl From<Value> for DistanceToEnd {
    fn from(value: Value) -> DistanceToEnd {
        value.plies().map_or(DistanceToEnd::DRAW, |plies| DistanceToEnd(plies as u8))
    }
}

impl From<DistanceToEnd> for Value {
    fn from(distance: DistanceToEnd) -> Value {
        if distance == DistanceToEnd::DRAW { Value::Draw } else { Value::from_distance(distance.0.into()) }
    }
}

/// The solved endgames. It uses no memory until a `TablebaseBuilder` allocates a table.
#[derive(Debug, Default)]
pub struct Tablebase {
    /// The tables, indexed by [`Material::to_table_index`]. An entry is a [`DistanceToEnd`] plus 1, or 0 if unsolved.
    tables: Vec<Option<MmapMut>>,
    stored_row_count: u64,
}

impl Tablebase {
    /// Returns whether `position` has at most five pieces.
    #[inline]
    pub fn can_contain(position: &Position) -> bool {
        (!position.empty_squares()).len() as usize <= MAX_PIECE_COUNT
    }

    /// Returns the value of `position` if it is solved, ignoring the draw rules, which can only delay or prevent a win.
    #[inline(always)]
    pub fn probe(&self, position: &Position) -> Option<Value> {
        let has_opponent = !position.pieces(!position.turn()).is_empty();
        if Tablebase::can_contain(position) && has_opponent { self.probe_unchecked(position) } else { None }
    }

    /// Returns the number of rows stored, which increases monotonically during generation.
    pub fn stored_row_count(&self) -> u64 {
        self.stored_row_count
    }

    /// Probes `position`, which must satisfy [`Tablebase::can_contain`] and have an opponent piece.
    #[inline]
    pub(super) fn probe_unchecked(&self, position: &Position) -> Option<Value> {
        if position.pieces(position.turn()).is_empty() {
            return Some(Value::Loss(0));
        }
        let (material, index) = index_position(position);
        Some(DistanceToEnd(self.get_table(material)?[index].checked_sub(1)?).into())
    }

    #[inline]
    pub(super) fn get_table(&self, material: Material) -> Option<&[u8]> {
        self.tables.get(material.to_table_index())?.as_deref()
    }

    /// Returns whether `slice` is fully stored. Each half is stored in order, so only its last entry is tested.
    pub(super) fn has_solved(&self, slice: &Slice) -> bool {
        let mut halves = Side::BOTH.into_iter().map(|mover| slice.locate_half(mover));
        halves.all(|(material, range)| self.get_table(material).is_some_and(|table| table[range.end - 1] != 0))
    }

    /// Reserves address space for the table of `material`. Pages are committed only when written.
    pub(super) fn allocate_table(&mut self, material: Material) -> std::io::Result<()> {
        self.tables.resize_with(Material::TABLE_COUNT, || None);
        self.tables[material.to_table_index()] = Some(MmapMut::map_anon(material.count_entries())?);
        Ok(())
    }

    pub(super) fn store_row(
        &mut self,
        material: Material,
        start_index: usize,
        distances: impl Iterator<Item = DistanceToEnd>,
    ) {
        self.stored_row_count += 1;
        if let Some(table) = &mut self.tables[material.to_table_index()] {
            table[start_index..].iter_mut().zip(distances).for_each(|(entry, distance)| *entry = distance.0 + 1);
        }
    }
}
