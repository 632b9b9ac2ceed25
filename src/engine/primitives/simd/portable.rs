//! The portable implementation of [`U16x16`], in four 64-bit words.
//!
//! It needs no target features, so it omits `#[inline(always)]`, which shortens development builds.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::U16x16;

/// The lowest bit of each of a word's four lanes.
const LOW_BITS: u64 = 0x0001_0001_0001_0001;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortableU16x16([u64; 4]);

macro_rules! operator {
    ($name:ident, $method:ident, $operator:tt) => {
        impl $name for PortableU16x16 {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
                PortableU16x16([a $operator e, b $operator f, c $operator g, d $operator h])
            }
        }
    };
}

operator!(BitAnd, bitand, &);
operator!(BitOr, bitor, |);
operator!(BitXor, bitxor, ^);

impl Not for PortableU16x16 {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self ^ PortableU16x16([u64::MAX; 4])
    }
}

impl U16x16 for PortableU16x16 {
    #[inline(never)]
    fn call_outlined<R>(function: impl FnOnce() -> R) -> R {
        function()
    }

    #[inline]
    fn from_words(words: [u64; 4]) -> Self {
        PortableU16x16(words)
    }

    #[inline]
    fn to_words(self) -> [u64; 4] {
        self.0
    }

    #[inline]
    fn from_lane_mask(mask: u16) -> Self {
        // The product contains four copies of the nibble, 15 bits apart, so bit n of copy n is the low bit of lane n.
        PortableU16x16(
            [0, 4, 8, 12]
                .map(|lane_index| ((u64::from(mask >> lane_index & 15) * 0x2000_4000_8001) & LOW_BITS) * 0xffff),
        )
    }

    #[inline]
    fn to_lane_mask(self) -> u16 {
        // The product gathers the low bit of each lane into the top lane, in order.
        let gather_low_bits = |word: u64| (word.wrapping_mul(0x0001_0002_0004_0008) >> 48) as u16;
        self.clamp_to_one().0.into_iter().rev().fold(0, |mask, word| mask << 4 | gather_low_bits(word))
    }

    #[inline]
    fn clamp_to_one(self) -> Self {
        const LOW_15_BITS: u64 = LOW_BITS * 0x7fff;
        PortableU16x16(self.0.map(|word| (((word & LOW_15_BITS) + LOW_15_BITS) | word) >> 15 & LOW_BITS))
    }

    #[inline]
    fn is_zero(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    #[inline]
    fn shift_bits(self, bit_count: i32) -> Self {
        let [a, b, c, d] = self.0;
        let shift = bit_count.unsigned_abs();
        if bit_count >= 0 {
            PortableU16x16([a << shift, b << shift, c << shift, d << shift]) & Self::splat(u16::MAX << shift)
        } else {
            PortableU16x16([a >> shift, b >> shift, c >> shift, d >> shift]) & Self::splat(u16::MAX >> shift)
        }
    }

    #[inline]
    fn shift_lanes(self, neighbor: Self, lane_count: i32) -> Self {
        let [a, b, c, d] = self.0;
        if lane_count > 0 {
            let shift = 64 - 16 * lane_count;
            PortableU16x16([
                funnel_shift(neighbor.0[3], a, shift),
                funnel_shift(a, b, shift),
                funnel_shift(b, c, shift),
                funnel_shift(c, d, shift),
            ])
        } else {
            let shift = -16 * lane_count;
            PortableU16x16([
                funnel_shift(a, b, shift),
                funnel_shift(b, c, shift),
                funnel_shift(c, d, shift),
                funnel_shift(d, neighbor.0[0], shift),
            ])
        }
    }

    #[inline]
    fn add_lanes(self, other: Self) -> Self {
        PortableU16x16(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }

    fn reverse_masked_bits(self, mask: Self) -> Self {
        let mut words = [0; 4];
        for index in 0..16 {
            let reversed = self.get_lane(index).reverse_bits().unbounded_shr(mask.get_lane(index).leading_zeros());
            words[index / 4] |= u64::from(reversed) << (16 * (index % 4));
        }
        PortableU16x16(words)
    }
}

/// Returns the 64 bits at `offset` in the 128-bit concatenation of `high` and `low`.
#[inline]
fn funnel_shift(low: u64, high: u64, offset: i32) -> u64 {
    low >> offset | high << (64 - offset)
}
