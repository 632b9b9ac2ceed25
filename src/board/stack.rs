//! A bit-packed column of checkers.

use smallvec::SmallVec;

use crate::game::Side;

/// The checkers of one column. Bit *r* is set if row *r* holds an O. Bits at or above the height are clear.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct ColumnStack {
    height: u32,
    words: SmallVec<u64, 2>,
}

// The derived `Clone` copies word by word, and cloning boards is on the search's hot path.
impl Clone for ColumnStack {
    fn clone(&self) -> Self {
        ColumnStack { height: self.height, words: SmallVec::from(self.words.as_slice()) }
    }
}

impl ColumnStack {
    /// Returns the number of checkers in the column.
    pub fn height(&self) -> u32 {
        self.height
    }

    pub(super) fn get(&self, row: u32) -> Option<Side> {
        (row < self.height).then(|| self.read_side(row))
    }

    /// Iterates over the checkers from the bottom row to the top.
    pub(super) fn iter(&self) -> impl Iterator<Item = Side> {
        (0..self.height).map(|row| self.read_side(row))
    }

    pub(super) fn push(&mut self, side: Side) {
        let (word_index, bit_index) = locate_bit(self.height);
        if bit_index == 0 {
            self.words.push(0);
        }
        self.words[word_index] |= (side.index() as u64) << bit_index;
        self.height += 1;
    }

    pub(super) fn pop(&mut self) -> Option<Side> {
        self.height = self.height.checked_sub(1)?;
        let side = self.read_side(self.height);
        let (word_index, bit_index) = locate_bit(self.height);
        self.words[word_index] &= !(1 << bit_index);
        self.words.truncate(self.height.div_ceil(u64::BITS) as usize);
        Some(side)
    }

    pub(super) fn reverse(&mut self) {
        let reversed_words = (0..self.height).step_by(u64::BITS as usize).map(|offset| {
            let bit_count = (self.height - offset).min(u64::BITS);
            self.extract_bits(self.height - offset - bit_count).reverse_bits() >> (u64::BITS - bit_count)
        });
        self.words = reversed_words.collect();
    }

    /// Returns one mask per side. Bit *r* is set if that side has a checker in row `first_row + r`.
    pub fn extract_row_masks(&self, first_row: u32) -> [u64; 2] {
        let occupied_mask = !u64::MAX.unbounded_shl(self.height.saturating_sub(first_row));
        let second_side_mask = self.extract_bits(first_row);
        [occupied_mask & !second_side_mask, second_side_mask]
    }

    fn read_side(&self, row: u32) -> Side {
        let (word_index, bit_index) = locate_bit(row);
        Side::BOTH[(self.words[word_index] >> bit_index & 1) as usize]
    }

    fn extract_bits(&self, first_row: u32) -> u64 {
        let get_word = |index: usize| self.words.get(index).copied().unwrap_or(0);
        let (word_index, bit_index) = locate_bit(first_row);
        get_word(word_index) >> bit_index | get_word(word_index + 1).unbounded_shl(u64::BITS - bit_index)
    }
}

/// Returns the word index and the bit index of `row`.
fn locate_bit(row: u32) -> (usize, u32) {
    ((row / u64::BITS) as usize, row % u64::BITS)
}
