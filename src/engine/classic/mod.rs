//! Engine support for classic Connect Four: the position type, an exact solver and an opening book.
//!
//! ```
//! use super_connect_four::engine::classic::{Cache, Classic, ClassicSolver};
//! use super_connect_four::engine::primitives::solver::Solver;
//! use super_connect_four::engine::primitives::table::ExactTable;
//! use super_connect_four::engine::{Limit, Value};
//!
//! let (table, mut cache) = (ExactTable::new(1 << 20).unwrap(), Cache::default());
//! let position = Classic::from_digits("4455").unwrap();
//! assert_eq!(ClassicSolver::new(&table, &mut cache).value(&position, &Limit::default()), Ok(Value::Win(3)));
//! ```

mod bitboard;
pub(super) mod book;
pub(super) mod cache;
mod digits;
mod key;
mod ordering;
mod pairing;
pub(super) mod position;
mod score;
mod search;
pub(super) mod solver;
#[cfg(test)]
mod tests;

pub use book::ClassicBook;
pub use cache::Cache;
pub use ordering::{DEFAULT_WEIGHTS, FEATURE_COUNT, OrderingWeights};
pub use position::Classic;
pub use solver::ClassicSolver;
