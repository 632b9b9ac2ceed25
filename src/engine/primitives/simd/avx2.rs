//! The AVX2 implementation of [`U16x16`].
//!
//! Safety invariant: only the `cpu` module names this type, and passes it to a kernel only after detecting AVX2. No
//! code in this module runs on a processor without AVX2.

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::U16x16;

#[derive(Clone, Copy)]
pub(in crate::engine::primitives) struct Avx2U16x16(__m256i);

/// Wraps the result of an expression of AVX2 intrinsics.
macro_rules! avx2 {
    ($register:expr) => {
        // SAFETY: AVX2 is available, by the module's invariant.
        Avx2U16x16(unsafe { $register })
    };
}

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl $name for Avx2U16x16 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                avx2!($intrinsic(self.0, other.0))
            }
        }
    };
}

operator!(BitAnd, bitand, _mm256_and_si256);
operator!(BitOr, bitor, _mm256_or_si256);
operator!(BitXor, bitxor, _mm256_xor_si256);

impl Not for Avx2U16x16 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(u16::MAX)
    }
}

impl Avx2U16x16 {
    /// Returns all ones in each lane where `self` equals `other`, and 0 elsewhere.
    #[inline(always)]
    fn compare_equal(self, other: Self) -> Self {
        avx2!(_mm256_cmpeq_epi16(self.0, other.0))
    }

    /// Returns the upper 128 bits of `self` followed by the lower 128 bits of `next`.
    #[inline(always)]
    fn concat_inner_halves(self, next: Self) -> Self {
        let ([_, _, a, b], [c, d, _, _]) = (self.to_words(), next.to_words());
        Self::from_words([a, b, c, d])
    }

    /// Replaces each byte with the byte at that index in the 16-byte `table`.
    #[inline(always)]
    fn look_up_bytes(self, table: [u64; 2]) -> Self {
        let table = Self::from_words([table[0], table[1], table[0], table[1]]);
        avx2!(_mm256_shuffle_epi8(table.0, self.0))
    }

    #[inline(always)]
    fn reverse_bits(self) -> Self {
        const REVERSED_NIBBLES: [u64; 2] = [0x0e06_0a02_0c04_0800, 0x0f07_0b03_0d05_0901];
        let nibbles = Self::splat(0x0f0f);
        let low = (self & nibbles).look_up_bytes(REVERSED_NIBBLES);
        let high = (self.shift_bits(-4) & nibbles).look_up_bytes(REVERSED_NIBBLES);
        let bytes = low.shift_bits(4) | high;
        bytes.shift_bits(8) | bytes.shift_bits(-8)
    }
}

impl U16x16 for Avx2U16x16 {
    #[inline(always)]
    fn call_outlined<R>(function: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2")]
        fn call<R>(function: impl FnOnce() -> R) -> R {
            function()
        }
        // SAFETY: AVX2 is available, by the module's invariant.
        unsafe { call(function) }
    }

    #[inline(always)]
    fn from_words(words: [u64; 4]) -> Self {
        avx2!(transmute::<[u64; 4], __m256i>(words))
    }

    #[inline(always)]
    fn to_words(self) -> [u64; 4] {
        // SAFETY: both types are 32 bytes, and every bit pattern is valid for both.
        unsafe { transmute::<__m256i, [u64; 4]>(self.0) }
    }

    #[inline(always)]
    fn get_lane(self, index: usize) -> u16 {
        // SAFETY: both types are 32 bytes, and every bit pattern is valid for both.
        let lanes = unsafe { transmute::<__m256i, [u16; 16]>(self.0) };
        lanes[index % 16]
    }

    #[inline(always)]
    fn splat(value: u16) -> Self {
        avx2!(_mm256_set1_epi16(value as i16))
    }

    #[inline(always)]
    fn from_lane_mask(mask: u16) -> Self {
        const FIRST_LANE_BITS: u64 = 0x0008_0004_0002_0001;
        let lane_bits =
            Self::from_words([FIRST_LANE_BITS, FIRST_LANE_BITS << 4, FIRST_LANE_BITS << 8, FIRST_LANE_BITS << 12]);
        (Self::splat(mask) & lane_bits).compare_equal(lane_bits)
    }

    #[inline(always)]
    fn to_lane_mask(self) -> u16 {
        let zero = self.compare_equal(Self::splat(0)).0;
        // SAFETY: AVX2 is available, by the module's invariant.
        let zero_lanes = unsafe {
            _mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(zero), _mm256_extracti128_si256::<1>(zero)))
        };
        !(zero_lanes as u16)
    }

    #[inline(always)]
    fn clamp_to_one(self) -> Self {
        let one = Self::splat(1);
        avx2!(_mm256_min_epu16(self.0, one.0))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: AVX2 is available, by the module's invariant.
        unsafe { _mm256_testz_si256(self.0, self.0) != 0 }
    }

    #[inline(always)]
    fn shift_bits(self, bit_count: i32) -> Self {
        if bit_count >= 0 {
            avx2!(_mm256_sll_epi16(self.0, _mm_cvtsi32_si128(bit_count)))
        } else {
            avx2!(_mm256_srl_epi16(self.0, _mm_cvtsi32_si128(-bit_count)))
        }
    }

    #[inline(always)]
    fn shift_lanes(self, neighbor: Self, lane_count: i32) -> Self {
        // `vpalignr` shifts within 128-bit halves, so each half is first paired with the adjacent half.
        let (low, high) = if lane_count > 0 {
            (neighbor.concat_inner_halves(self), self)
        } else {
            (self, self.concat_inner_halves(neighbor))
        };
        avx2!(match lane_count {
            -1 => _mm256_alignr_epi8::<2>(high.0, low.0),
            -2 => _mm256_alignr_epi8::<4>(high.0, low.0),
            -3 => _mm256_alignr_epi8::<6>(high.0, low.0),
            3 => _mm256_alignr_epi8::<10>(high.0, low.0),
            2 => _mm256_alignr_epi8::<12>(high.0, low.0),
            _ => _mm256_alignr_epi8::<14>(high.0, low.0),
        })
    }

    #[inline(always)]
    fn add_lanes(self, other: Self) -> Self {
        avx2!(_mm256_add_epi16(self.0, other.0))
    }

    #[inline(always)]
    fn reverse_masked_bits(self, mask: Self) -> Self {
        // AVX2 has no per-lane 16-bit shift, so this takes the high half of a product with a power of two. For a full
        // mask, the power wraps to 0 and no shift is needed.
        let reversed = self.reverse_bits();
        let power = mask.add_lanes(Self::splat(1));
        avx2!(_mm256_mulhi_epu16(reversed.0, power.0)) | (reversed & power.compare_equal(Self::splat(0)))
    }
}
