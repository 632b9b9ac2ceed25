//! Board dimensions and rule variants.

use std::fmt;

/// The side length of a square board, from 1 to 2147483647.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Size(u32);

impl Size {
    /// The maximum size.
    pub const MAX: Size = Size(i32::MAX as u32);

    /// Returns the size with side `length`, or `None` if `length` is 0 or greater than [`Size::MAX`].
    pub const fn new(length: u32) -> Option<Size> {
        if length >= 1 && length <= Size::MAX.0 { Some(Size(length)) } else { None }
    }

    /// Returns the side length in cells.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The rule variant, which determines the board's dimensions and the legal move types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    /// A square board with drops, flips and rots.
    Super(Size),
    /// Seven columns and six rows, with drops only.
    Classic,
}

impl Rules {
    /// Returns the number of columns.
    pub const fn width(self) -> u32 {
        match self {
            Rules::Super(size) => size.get(),
            Rules::Classic => 7,
        }
    }

    /// Returns the number of rows.
    pub const fn height(self) -> u32 {
        match self {
            Rules::Super(size) => size.get(),
            Rules::Classic => 6,
        }
    }

    /// Returns whether `flip` and `rot` are legal move types.
    pub const fn has_flip_and_rot(self) -> bool {
        matches!(self, Rules::Super(_))
    }
}
