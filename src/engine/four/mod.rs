//! Super Connect Four for the engine. Sizes up to 16 use a packed position. Larger sizes use a sparse position, which
//! is packed into a window for the search and, up to size 32, packed whole for a proof.

pub(super) mod bitboard;
pub(super) mod bitboard_pair;
pub(super) mod book;
mod drop_pattern;
mod evaluation;
pub(super) mod lines;
pub(super) mod moves;
mod ordering;
pub(super) mod packed;
pub(super) mod prover;
mod safe_moves;
pub(super) mod sparse;
pub(super) mod sparse_prover;
mod window;

pub use bitboard::StoredBitboard;
pub use bitboard::tall::Bitboard32x32;
pub use bitboard::wide::{Bitboard16x16, Bitboard32x16};
pub use book::FourBook;
pub use evaluation::{FeatureMatrix, WEIGHT_SCALE};
pub use packed::PackedPosition;
pub use prover::Prover;
pub use sparse::SparsePosition;
pub use sparse_prover::SparseProver;
