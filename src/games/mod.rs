//! The supported games: their identifiers, their metadata, and [`AnyGame`], which dispatches to their rules.

mod any;
mod help;
mod kind;
mod tactics;

pub use any::{AnyGame, AnyMove, AnyMoveError};
pub use help::HelpTopic;
pub use kind::{GameKind, ParseGameKindError};
