//! Allocation of the engine's tables within the system's address space limit.

use std::io;

use memmap2::MmapMut;

use crate::engine::algorithms::search::entry::SearchTable;
use crate::engine::primitives::table::ExactTable;

const DEFAULT_TABLE_BYTES: usize = 256 << 20;

/// The default size is halved until it can be reserved, down to this minimum.
const MIN_DEFAULT_TABLE_BYTES: usize = 1 << 20;

/// A larger table would not improve a search of a few seconds, and would add cache misses.
const SEARCH_TABLE_BYTES: usize = 32 << 20;

/// The address space that must remain for thread stacks, the checkers tablebase and the rest of the program.
const HEADROOM_BYTES: usize = 32 << 20;

/// The error returned when the address space for the engine's tables cannot be reserved.
#[derive(Debug, thiserror::Error)]
#[error("cannot reserve {} MB of memory for the computer player: {error}", bytes >> 20)]
pub struct AllocationError {
    bytes: usize,
    error: io::Error,
}

pub(super) struct EngineTables {
    pub search_table: SearchTable,
    pub exact_table: ExactTable,
    /// The size of `exact_table`, which is also the heap limit of the sparse prover.
    pub exact_table_bytes: usize,
}

impl EngineTables {
    /// Reserves an exact table of `requested_bytes`, or, for `None`, of the largest default size that is available.
    pub fn try_new(requested_bytes: Option<usize>) -> Result<EngineTables, AllocationError> {
        let exact_table_bytes = requested_bytes.unwrap_or_else(find_default_table_bytes);
        let search_bytes =
            if requested_bytes.is_some() { SEARCH_TABLE_BYTES } else { SEARCH_TABLE_BYTES.min(exact_table_bytes) };
        let to_error = |error| AllocationError { bytes: exact_table_bytes, error };
        let search_table = SearchTable::new(search_bytes).map_err(to_error)?;
        let exact_table = ExactTable::new(exact_table_bytes).map_err(to_error)?;
        Ok(EngineTables { search_table, exact_table, exact_table_bytes })
    }
}

fn find_default_table_bytes() -> usize {
    // A failed heap allocation aborts the process, so the sparse prover's heap limit must also be available.
    let can_reserve =
        |bytes: usize| MmapMut::map_anon(2 * bytes + SEARCH_TABLE_BYTES.min(bytes) + HEADROOM_BYTES).is_ok();
    let mut bytes = DEFAULT_TABLE_BYTES;
    while bytes > MIN_DEFAULT_TABLE_BYTES && !can_reserve(bytes) {
        bytes /= 2;
    }
    bytes
}
