//! A vector of sixteen 16-bit lanes, with portable and AVX2 implementations.

#[cfg(target_arch = "x86_64")]
pub(super) mod avx2;
pub mod portable;

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Sixteen 16-bit lanes. No operation carries a bit from one lane into another.
pub trait U16x16:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// Calls `function` from a function that is never inlined, and that is compiled for this vector's instruction set.
    fn call_outlined<R>(function: impl FnOnce() -> R) -> R;

    /// Creates a vector from `words`, each of which holds four lanes, with the first in its low bits.
    fn from_words(words: [u64; 4]) -> Self;

    /// Returns the lanes in the format of [`from_words`](U16x16::from_words).
    fn to_words(self) -> [u64; 4];

    /// Creates a vector with all ones in each lane whose bit is set in `mask`.
    fn from_lane_mask(mask: u16) -> Self;

    /// Returns a mask with one bit set for each nonzero lane.
    fn to_lane_mask(self) -> u16;

    /// Replaces each nonzero lane with 1.
    fn clamp_to_one(self) -> Self;

    /// Returns whether every lane is 0.
    fn is_zero(self) -> bool;

    /// Shifts each lane left by `bit_count`, or right if `bit_count` is negative.
    fn shift_bits(self, bit_count: i32) -> Self;

    /// Shifts the lanes up by `lane_count` (1 to 3), or down if it is negative (-1 to -3). The vacated lanes are filled
    /// from `neighbor`, the adjacent lower or higher vector.
    fn shift_lanes(self, neighbor: Self, lane_count: i32) -> Self;

    /// Adds `other` lane-wise. No sum may overflow.
    fn add_lanes(self, other: Self) -> Self;

    /// Reverses the bits under `mask` in each lane. `mask` must be contiguous low bits, and cover all set bits.
    fn reverse_masked_bits(self, mask: Self) -> Self;

    /// Creates a vector with `value` in every lane.
    #[inline(always)]
    fn splat(value: u16) -> Self {
        Self::from_words([u64::from(value) * 0x0001_0001_0001_0001; 4])
    }

    /// Returns the lane at `index`.
    #[inline(always)]
    fn get_lane(self, index: usize) -> u16 {
        (self.to_words()[index / 4 % 4] >> (16 * (index % 4))) as u16
    }
}
