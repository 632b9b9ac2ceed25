//! Game endings and their explanations.

use crate::checkers::DrawRule;
use crate::game::{Game, Outcome, Side};
use crate::games::AnyGame;

/// An ending that was decided by the players or an arbiter instead of by the position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// The given side resigned.
    Resigned(Side),
    /// The given side exceeded its time limit.
    OutOfTime(Side),
    /// The given side disconnected and did not reconnect.
    Left(Side),
    /// The given side forfeited for an unspecified reason.
    Forfeited(Side),
    /// A draw was agreed.
    Agreed,
    /// A draw was claimed by threefold repetition.
    Repetition,
    /// The game was drawn at the server's maximum move count.
    MoveLimit,
    /// The game was drawn because both sides disconnected.
    Abandoned,
    /// A saved game specifies this outcome without a recognized reason.
    Recorded(Outcome),
}

impl Conclusion {
    /// Returns every conclusion with `outcome`, except [`Conclusion::Recorded`].
    pub fn list_for_outcome(outcome: Outcome) -> [Conclusion; 4] {
        match outcome {
            Outcome::Win(winner) => {
                [Self::Resigned, Self::OutOfTime, Self::Left, Self::Forfeited].map(|variant| variant(!winner))
            }
            Outcome::Draw => [Self::Agreed, Self::Repetition, Self::MoveLimit, Self::Abandoned],
        }
    }

    /// Returns the outcome that this conclusion implies.
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Resigned(loser) | Self::OutOfTime(loser) | Self::Left(loser) | Self::Forfeited(loser) => {
                Outcome::Win(!loser)
            }
            Self::Agreed | Self::Repetition | Self::MoveLimit | Self::Abandoned => Outcome::Draw,
            Self::Recorded(outcome) => outcome,
        }
    }

    /// Formats the reason as a sentence, if it is known. `format_name` returns a side's player name.
    pub(super) fn format_explanation(self, format_name: impl Fn(Side) -> String) -> Option<String> {
        Some(match self {
            Self::Resigned(side) => format!("{} resigned.", format_name(side)),
            Self::OutOfTime(side) => format!("{} ran out of time.", format_name(side)),
            Self::Left(side) => format!("{} left the game.", format_name(side)),
            Self::Forfeited(side) => format!("{} forfeited.", format_name(side)),
            Self::Agreed => "A draw was agreed.".to_owned(),
            Self::Repetition => DrawRule::Repetition.to_string(),
            Self::MoveLimit => "The game reached the limit on moves.".to_owned(),
            Self::Abandoned => "Both players left the game.".to_owned(),
            Self::Recorded(_) => return None,
        })
    }
}

/// Returns the rule that ended `game` as a sentence, or `None` if it is in progress or won by the winner's own line.
pub fn explain_outcome(game: &AnyGame) -> Option<String> {
    match (game, game.outcome()?) {
        (AnyGame::Four(_), Outcome::Draw) => Some("The board is full.".to_owned()),
        (AnyGame::Four(game), Outcome::Win(_)) => game.describe_opponent_line_win(),
        (AnyGame::Checkers(game), Outcome::Draw) => game.find_draw_rule().map(|rule| rule.to_string()),
        (AnyGame::Checkers(_), Outcome::Win(side)) => Some(format!("{} has no move left.", game.side_name(!side))),
    }
}
