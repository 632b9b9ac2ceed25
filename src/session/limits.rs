//! The size limits of the saved game parsers, checked on a session before it is serialized.

use super::{MovetextToken, Session};
use crate::games::AnyGame;

pub(crate) const MAX_VARIATION_DEPTH: usize = 256;

/// Maximum number of items in one game. It bounds the memory that reading takes.
///
/// In PDN, an item is a tag, a move, a move number or a bracket. In Connect Four it is a tag, a variation, a mark or a
/// comment on a move.
pub(crate) const MAX_ITEM_COUNT: usize = 1_000_000;

/// Upper bound on the items that the PDN writer adds to a record: the default and derived tags, and the terminator.
const MAX_GENERATED_PDN_ITEMS: usize = 11;

/// A record exceeds a limit of its file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    /// Variations are nested too deeply.
    #[error("variations would be nested deeper than the limit of {MAX_VARIATION_DEPTH}")]
    VariationDepth,
    /// A game of checkers has too many PDN tokens.
    #[error("the game would have more than the limit of {MAX_ITEM_COUNT} tags, moves, numbers and brackets")]
    TokenCount,
    /// A game of Connect Four has too many annotations.
    #[error("the game would have more than the limit of {MAX_ITEM_COUNT} tags, variations and notes")]
    AnnotationCount,
}

/// The quantities that are limited in a written record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RecordSize {
    variation_depth: usize,
    item_count: usize,
    is_pdn: bool,
}

impl RecordSize {
    pub fn measure(session: &Session) -> RecordSize {
        let is_pdn = matches!(session.game(), AnyGame::Checkers(_));
        let mut item_count = session.tags.iter().count() + if is_pdn { MAX_GENERATED_PDN_ITEMS } else { 0 };
        let mut depth = 0;
        let mut variation_depth = 0;
        for (move_number, token) in session.iter_numbered_movetext() {
            item_count += match token {
                _ if is_pdn => 1 + usize::from(move_number.is_some()),
                MovetextToken::Move { notes, .. } => {
                    notes.iter_marks().count()
                        + usize::from(!notes.before.is_empty())
                        + usize::from(!notes.after.is_empty())
                }
                MovetextToken::OpenVariation => 1,
                MovetextToken::CloseVariation => 0,
            };
            match token {
                MovetextToken::Move { .. } => {}
                MovetextToken::OpenVariation => depth += 1,
                MovetextToken::CloseVariation => depth -= 1,
            }
            variation_depth = variation_depth.max(depth);
        }
        RecordSize { variation_depth, item_count, is_pdn }
    }

    /// Checks both quantities against their limits.
    ///
    /// # Errors
    /// Returns the limit that this size exceeds.
    pub fn check_limits(self) -> Result<(), LimitError> {
        if self.variation_depth > MAX_VARIATION_DEPTH {
            Err(LimitError::VariationDepth)
        } else if self.item_count > MAX_ITEM_COUNT {
            Err(if self.is_pdn { LimitError::TokenCount } else { LimitError::AnnotationCount })
        } else {
            Ok(())
        }
    }

    /// Returns whether neither quantity is greater than in `other`.
    pub fn fits_within(self, other: RecordSize) -> bool {
        self.variation_depth <= other.variation_depth && self.item_count <= other.item_count
    }

    /// Returns the number of items that can be added before [`MAX_ITEM_COUNT`] is exceeded.
    pub fn count_spare_items(self) -> usize {
        MAX_ITEM_COUNT.saturating_sub(self.item_count)
    }
}
