//! The most recent menu selections.

use crate::board::{Rules, Size};
use crate::engine::Level;
use crate::game::Side;
use crate::games::GameKind;

const DEFAULT_SIZE: Size = Size::new(6).unwrap();

/// The games that the Puzzles menu offers: those whose longest puzzles are generated without a noticeable delay.
pub const PUZZLE_GAMES: [GameKind; 4] = [
    GameKind::Four(Rules::Super(Size::new(5).unwrap())),
    GameKind::Four(Rules::Super(Size::new(6).unwrap())),
    GameKind::Four(Rules::Super(Size::new(7).unwrap())),
    GameKind::Four(Rules::Classic),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choices {
    pub game_kind: GameKind,
    /// The board size of Super Connect Four, retained while another game is selected.
    pub size: Size,
    pub is_against_computer: bool,
    pub level: Level,
    /// The user's side against the computer.
    pub side: Side,
    pub puzzle_game: GameKind,
    /// Whether the study board opens with the analysis visible.
    pub is_study_analysis_enabled: bool,
}

impl Default for Choices {
    fn default() -> Choices {
        Choices {
            game_kind: GameKind::Four(Rules::Super(DEFAULT_SIZE)),
            size: DEFAULT_SIZE,
            is_against_computer: true,
            level: Level::Beginner,
            side: Side::First,
            puzzle_game: GameKind::Four(Rules::Super(DEFAULT_SIZE)),
            is_study_analysis_enabled: true,
        }
    }
}
