//! Function multiversioning: compiles a kernel once per instruction set, and dispatches at run time.

use std::sync::LazyLock;

use super::simd::U16x16;
use super::simd::portable::PortableU16x16;

/// A computation that benefits from instruction set extensions.
pub trait Kernel {
    type Output;

    /// Whether to compile an AVX-512 variant. Enable it only if the speedup over AVX2 justifies the build time.
    const HAS_AVX512_VARIANT: bool = false;

    /// Runs with vector type `V`. This method and its callees must be `#[inline(always)]` to get the target features.
    fn run<V: U16x16>(self) -> Self::Output;
}

/// An instruction set that has been detected on this processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(InstructionSet);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Cpu {
    /// Returns the fastest supported instruction set.
    pub fn detect_best() -> Cpu {
        static BEST: LazyLock<Cpu> =
            LazyLock::new(|| Cpu::iter_available().last().unwrap_or(Cpu(InstructionSet::Portable)));
        *BEST
    }

    /// Iterates over the supported instruction sets, slowest first.
    pub fn iter_available() -> impl Iterator<Item = Cpu> {
        let instruction_sets = [
            (InstructionSet::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx512, x86::has_avx512()),
        ];
        instruction_sets
            .into_iter()
            .filter_map(|(instruction_set, is_supported)| is_supported.then_some(Cpu(instruction_set)))
    }

    /// Runs the variant of `kernel` for this instruction set.
    #[inline(always)]
    pub fn run_kernel<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            InstructionSet::Portable => run_portable(kernel),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: only `iter_available` constructs this variant, after detecting its features.
            InstructionSet::Avx2 => unsafe { x86::run_avx2(kernel) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: likewise, and the AVX-512 features include all the AVX2 features.
            InstructionSet::Avx512 => unsafe {
                if const { K::HAS_AVX512_VARIANT } { x86::run_avx512(kernel) } else { x86::run_avx2(kernel) }
            },
        }
    }
}

#[inline(never)]
fn run_portable<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<PortableU16x16>()
}

/// Returns `0..8` with an opaque bound. With a constant bound, LLVM unrolls the loop and then fails to vectorize it.
#[inline(always)]
pub fn iter_lanes() -> std::ops::Range<usize> {
    0..std::hint::black_box(8).min(8)
}

/// Iterates over the indices of the set bits of `word`, lowest first.
#[inline(always)]
pub fn iter_set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || pop_lowest_bit(&mut word))
}

/// Clears the lowest set bit of `word`, and returns its index.
#[inline(always)]
pub fn pop_lowest_bit(word: &mut u64) -> Option<usize> {
    let index = word.lowest_one().map(|index| index as usize);
    *word &= word.wrapping_sub(1);
    index
}

/// Prefetches the cache line that contains `item`. It has no effect on architectures other than x86-64.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch has no observable side effects.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::Kernel;
    use crate::engine::primitives::simd::avx2::Avx2U16x16;

    /// Defines a variant and its feature detector from a single feature list, so that they are always consistent.
    macro_rules! define_variant {
        ($name:ident, $detector:ident, $($feature:tt),+) => {
            pub fn $detector() -> bool {
                $(is_x86_feature_detected!($feature))&&+
            }

            $(#[target_feature(enable = $feature)])+
            pub fn $name<K: Kernel>(kernel: K) -> K::Output {
                kernel.run::<Avx2U16x16>()
            }
        };
    }

    define_variant!(run_avx2, has_avx2, "avx2", "bmi1", "bmi2", "lzcnt", "popcnt");
    define_variant!(
        run_avx512,
        has_avx512,
        "avx2",
        "bmi1",
        "bmi2",
        "lzcnt",
        "popcnt",
        "gfni",
        "avx512f",
        "avx512vl",
        "avx512bw",
        "avx512dq",
        "avx512vpopcntdq"
    );
}
