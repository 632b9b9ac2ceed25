//! Game identifiers and per-game metadata.

use std::fmt;
use std::str::FromStr;

use super::{AnyGame, HelpTopic, help};
use crate::board::{self, Rules, Size};
use crate::checkers;
use crate::game::Side;

/// Above this size, a title contains `N` instead of `NxN`, to limit its width.
const MAX_SIZE_IN_SQUARE_TITLE: u32 = 9999;

/// Identifies a game and its board size. It parses from and displays as the `GAME` command-line argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GameKind {
    /// Super Connect Four at some size, or classic Connect Four.
    Four(Rules),
    /// English draughts.
    Checkers,
}

impl GameKind {
    /// The kinds that are identified by a name instead of a size.
    pub const NAMED: &[GameKind] = &[GameKind::Four(Rules::Classic), GameKind::Checkers];

    /// Returns a game of this kind in its initial position.
    pub fn start(self) -> AnyGame {
        match self {
            GameKind::Four(rules) => AnyGame::Four(board::Game::new(rules)),
            GameKind::Checkers => AnyGame::Checkers(checkers::Game::default()),
        }
    }

    /// Iterates over all kinds, using `size` for Super Connect Four.
    pub fn iter_all(size: Size) -> impl Iterator<Item = GameKind> {
        std::iter::once(GameKind::Four(Rules::Super(size))).chain(GameKind::NAMED.iter().copied())
    }

    /// Returns the short display name, for menus.
    pub fn name(self) -> &'static str {
        match self {
            GameKind::Four(Rules::Super(_)) => "Super Connect Four",
            GameKind::Four(Rules::Classic) => "Classic",
            GameKind::Checkers => "Checkers",
        }
    }

    /// Formats the full display name, such as `Super Connect Four 7x7`.
    pub fn format_title(self) -> String {
        match self {
            GameKind::Four(Rules::Super(size)) if size.get() > MAX_SIZE_IN_SQUARE_TITLE => {
                format!("Super Connect Four {size}")
            }
            GameKind::Four(Rules::Super(size)) => format!("Super Connect Four {size}x{size}"),
            GameKind::Four(Rules::Classic) => "Classic Connect Four".to_owned(),
            GameKind::Checkers => "Checkers".to_owned(),
        }
    }

    /// Returns a description of the board, or `None` if its size is configurable.
    pub fn fixed_size_label(self) -> Option<&'static str> {
        match self {
            GameKind::Four(Rules::Super(_)) => None,
            GameKind::Four(Rules::Classic) => Some("7x6, with drops only"),
            GameKind::Checkers => Some("8x8"),
        }
    }

    /// Returns the file extension of saved games, without the dot.
    pub fn file_extension(self) -> &'static str {
        match self {
            GameKind::Four(_) => "txt",
            GameKind::Checkers => "pdn",
        }
    }

    /// Returns the display name of `side`, such as `X`.
    pub fn side_name(self, side: Side) -> &'static str {
        match self {
            GameKind::Four(_) => board::get_checker_name(side),
            GameKind::Checkers => checkers::get_side_name(side),
        }
    }

    /// Returns the help topics that describe the rules.
    pub fn get_help_topics(self) -> &'static [HelpTopic] {
        match self {
            GameKind::Four(Rules::Super(_)) => help::SUPER_TOPICS,
            GameKind::Four(Rules::Classic) => help::CLASSIC_TOPICS,
            GameKind::Checkers => help::CHECKERS_TOPICS,
        }
    }
}

impl fmt::Display for GameKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            GameKind::Four(Rules::Super(size)) => size.fmt(f),
            GameKind::Four(Rules::Classic) => f.write_str("classic"),
            GameKind::Checkers => f.write_str("checkers"),
        }
    }
}

/// The error for text that is neither a valid board size nor the name of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a game is a whole number from 1 to {}, 'classic' or 'checkers'", Size::MAX)]
pub struct ParseGameKindError;

impl FromStr for GameKind {
    type Err = ParseGameKindError;

    fn from_str(text: &str) -> Result<Self, ParseGameKindError> {
        if let Some(size) = board::parse_number(text).and_then(Size::new) {
            return Ok(GameKind::Four(Rules::Super(size)));
        }
        let mut named_kinds = GameKind::NAMED.iter().copied();
        named_kinds.find(|kind| text.eq_ignore_ascii_case(&kind.to_string())).ok_or(ParseGameKindError)
    }
}
