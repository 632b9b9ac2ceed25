//! Dispatch from a game to the move selector of its position type.

use crate::board;
use crate::engine::algorithms::selection::{MoveSelector, SearchResources};
use crate::engine::checkers::position::CheckersPosition;
use crate::engine::classic::position::Classic;
use crate::engine::four::bitboard::StoredBitboard;
use crate::engine::four::bitboard::tall::Bitboard32x32;
use crate::engine::four::bitboard::wide::Bitboard16x16;
use crate::engine::four::packed::PackedPosition;
use crate::engine::four::prover::Prover;
use crate::engine::four::sparse::SparsePosition;
use crate::engine::four::sparse_prover::SparseProver;
use crate::engine::primitives::solver::Solver;
use crate::game::Game;

/// A move selector for any position type.
pub(super) enum AnySelector<'a> {
    Small(MoveSelector<'a, PackedPosition<u64>>),
    Wide(MoveSelector<'a, PackedPosition<Bitboard16x16>>),
    Sparse(MoveSelector<'a, SparsePosition>),
    Classic(MoveSelector<'a, Classic>),
    Checkers(MoveSelector<'a, CheckersPosition<'a>>),
}

/// Evaluates `$body` with `$selector` bound to the selector inside the [`AnySelector`] `$any`.
macro_rules! with_selector {
    ($any:expr, $selector:ident => $body:expr) => {
        match &mut $any {
            AnySelector::Small($selector) => $body,
            AnySelector::Wide($selector) => $body,
            AnySelector::Sparse($selector) => $body,
            AnySelector::Classic($selector) => $body,
            AnySelector::Checkers($selector) => $body,
        }
    };
}
pub(super) use with_selector;

impl<'a> AnySelector<'a> {
    /// Selects the smallest position type that can represent a Super Connect Four `game`. A board that is too large for
    /// `prover` uses a [`SparseProver`] limited to `max_bytes`.
    pub fn from_four(
        game: &board::Game,
        prover: Prover<'a>,
        max_bytes: usize,
        resources: &'a mut SearchResources,
    ) -> Self {
        if let Some(search) = PackedPosition::create_search(game, &PackedPosition::new) {
            return AnySelector::Small(MoveSelector::new(search.root, Box::new(search), Box::new(prover), resources));
        }
        if let Some(search) = PackedPosition::create_search(game, &PackedPosition::new) {
            return AnySelector::Wide(MoveSelector::new(search.root, Box::new(search), Box::new(prover), resources));
        }
        let root = SparsePosition::new(game.board().clone(), game.turn());
        let search = root.create_search(game);
        let solver: Box<dyn Solver<SparsePosition>> = if game.board().rules().width() <= Bitboard32x32::COLUMN_COUNT {
            Box::new(prover)
        } else {
            Box::new(SparseProver::new(root.get_max_proof_plies(), max_bytes))
        };
        AnySelector::Sparse(MoveSelector::new(root, search, solver, resources))
    }
}
