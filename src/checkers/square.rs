//! The 32 dark squares, and sets of them.
//!
//! A set stores each square in the bit shown on the right. Bits 8, 17 and 26 are padding, so a diagonal step is the
//! same shift for every square, and a step off the board yields a bit that is masked out.
//!
//! ```text
//!    A  B  C  D  E  F  G  H
//! 8     1     2     3     4         0     1     2     3
//! 7  5     6     7     8         4     5     6     7
//! 6     9    10    11    12         9    10    11    12
//! 5 13    14    15    16        13    14    15    16
//! 4    17    18    19    20        18    19    20    21
//! 3 21    22    23    24        22    23    24    25
//! 2    25    26    27    28        27    28    29    30
//! 1 29    30    31    32        31    32    33    34
//! ```

use std::fmt;
use std::ops::{BitAnd, BitOr, BitXor, Not, Sub};

use crate::game::Side;

/// A diagonal direction, with Black at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Toward A8.
    UpLeft,
    /// Toward H8.
    UpRight,
    /// Toward A1.
    DownLeft,
    /// Toward H1.
    DownRight,
}

impl Direction {
    /// All directions, in ascending order of the destination square's number.
    pub const ALL: [Direction; 4] = [Direction::UpLeft, Direction::UpRight, Direction::DownLeft, Direction::DownRight];

    /// Returns the opposite direction.
    pub const fn to_opposite(self) -> Direction {
        Direction::ALL[3 - self as usize]
    }

    /// Returns the two directions in which the men of `side` move.
    pub const fn get_forward_pair(side: Side) -> [Direction; 2] {
        match side {
            Side::First => [Direction::DownLeft, Direction::DownRight],
            Side::Second => [Direction::UpLeft, Direction::UpRight],
        }
    }

    pub(super) const fn is_forward_for(self, side: Side) -> bool {
        matches!(self, Direction::DownLeft | Direction::DownRight) == matches!(side, Side::First)
    }

    const fn bit_offset(self) -> i8 {
        [-5, -4, 4, 5][self as usize]
    }
}

/// A dark square. It displays as its number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    bit_index: u8,
}

impl Square {
    /// Returns the square with `number`, or `None` if `number` is not in `1..=32`.
    pub const fn new(number: u8) -> Option<Square> {
        if matches!(number, 1..=32) { Some(Square { bit_index: number - 1 + (number - 1) / 8 }) } else { None }
    }

    /// Returns the square at `row` and `column`, or `None` if it is a light square or out of range.
    pub const fn from_coordinates(row: u8, column: u8) -> Option<Square> {
        if row < 8 && column < 8 && (row + column) % 2 == 1 { Square::new(row * 4 + column / 2 + 1) } else { None }
    }

    /// Returns the square number, from 1 to 32.
    pub const fn number(self) -> u8 {
        self.bit_index - self.bit_index / 9 + 1
    }

    /// Returns the row index, from 0 for Black's back row (label 8) to 7 for Red's.
    pub const fn row(self) -> u8 {
        (self.number() - 1) / 4
    }

    /// Returns the column index, from 0 for column A to 7 for column H.
    pub const fn column(self) -> u8 {
        (self.number() - 1) % 4 * 2 + (self.row() + 1) % 2
    }

    /// Returns the letter that labels `column`.
    pub const fn get_column_label(column: u8) -> char {
        (b'A' + column % 8) as char
    }

    /// Returns the digit that labels `row`.
    pub const fn get_row_label(row: u8) -> char {
        (b'8' - row % 8) as char
    }

    /// Formats the algebraic label, such as `B8` for square 1.
    pub fn format_label(self) -> String {
        [Square::get_column_label(self.column()), Square::get_row_label(self.row())].into_iter().collect()
    }

    /// Returns the adjacent square in `direction`, which must be on the board.
    pub(super) const fn shift(self, direction: Direction) -> Square {
        Square { bit_index: self.bit_index.wrapping_add_signed(direction.bit_offset()) }
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A bitboard of squares. It iterates in ascending order of square number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SquareSet(u64);

impl SquareSet {
    /// The empty set.
    pub const EMPTY: SquareSet = SquareSet(0);
    /// The set of all 32 squares.
    pub const ALL: SquareSet = SquareSet::from_range(1, 32);

    /// Returns the squares numbered `first..=last`. Numbers outside `1..=32` are ignored.
    pub const fn from_range(first: u8, mut last: u8) -> SquareSet {
        let mut bits = 0;
        while last >= first && last > 0 {
            if let Some(square) = Square::new(last) {
                bits |= 1 << square.bit_index;
            }
            last -= 1;
        }
        SquareSet(bits)
    }

    /// Returns the row on which the men of `side` are crowned.
    pub const fn get_crowning_row(side: Side) -> SquareSet {
        match side {
            Side::First => const { SquareSet::from_range(29, 32) },
            Side::Second => const { SquareSet::from_range(1, 4) },
        }
    }

    /// Returns whether the set contains `square`.
    pub const fn contains(self, square: Square) -> bool {
        self.0 >> square.bit_index & 1 == 1
    }

    /// Returns whether the set is empty.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns the number of squares in the set.
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// Shifts every square one step in `direction`, discarding those that leave the board.
    pub const fn shift(self, direction: Direction) -> SquareSet {
        SquareSet(self.0.rotate_left(direction.bit_offset() as u32) & SquareSet::ALL.0)
    }

    /// Returns the set rotated by 180 degrees, which maps square 1 to square 32.
    pub const fn rotate_180(self) -> SquareSet {
        SquareSet(self.0.reverse_bits() >> SquareSet::ALL.0.leading_zeros())
    }

    /// Returns the padded bitboard, which is less than 2^35.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Returns the bitboard without padding: square 1 is bit 0, and square 32 is bit 31.
    pub const fn to_packed(self) -> u32 {
        (self.0 & 0xff | self.0 >> 1 & 0xff00 | self.0 >> 2 & 0xff_0000 | self.0 >> 3 & 0xff00_0000) as u32
    }

    /// Creates a set from `packed`, the result of [`SquareSet::to_packed`].
    pub const fn from_packed(packed: u32) -> SquareSet {
        let bits = packed as u64;
        SquareSet(bits & 0xff | (bits & 0xff00) << 1 | (bits & 0xff_0000) << 2 | (bits & 0xff00_0000) << 3)
    }
}

impl From<Square> for SquareSet {
    fn from(square: Square) -> SquareSet {
        SquareSet(1 << square.bit_index)
    }
}

macro_rules! impl_set_operator {
    ($trait:ident, $method:ident, |$left:ident, $right:ident| $bits:expr) => {
        impl $trait for SquareSet {
            type Output = SquareSet;

            fn $method(self, other: SquareSet) -> SquareSet {
                let ($left, $right) = (self.0, other.0);
                SquareSet($bits)
            }
        }
    };
}

impl_set_operator!(BitAnd, bitand, |left, right| left & right);
impl_set_operator!(BitOr, bitor, |left, right| left | right);
impl_set_operator!(BitXor, bitxor, |left, right| left ^ right);
impl_set_operator!(Sub, sub, |left, right| left & !right);

impl Not for SquareSet {
    type Output = SquareSet;

    fn not(self) -> SquareSet {
        SquareSet::ALL - self
    }
}

impl Iterator for SquareSet {
    type Item = Square;

    fn next(&mut self) -> Option<Square> {
        let lowest_bit = self.0.lowest_one()?;
        self.0 &= self.0 - 1;
        Some(Square { bit_index: lowest_bit as u8 })
    }
}
