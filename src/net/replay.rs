//! Conversions between a [`Session`] and its representation in the protocol and the store.

use super::protocol::{EndReason, GameResult, SanitizedString};
use crate::engine::Level;
use crate::game::{Outcome, Side};
use crate::games::GameKind;
use crate::session::{ComputerOpponent, Conclusion, Session, Tags};

/// A game's moves, draw offer or result violate the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the server sent an illegal game")]
pub struct IllegalGameError;

/// Returns the side that moves at index `ply`. Online games always start from the initial position.
pub(super) fn get_side_to_move(ply: usize) -> Side {
    Side::BOTH[ply % 2]
}

/// Reconstructs a session by applying `moves`, `draw_offer` and `result` to the initial position of `game`.
pub(super) fn replay_game<'a>(
    game: GameKind,
    moves: impl Iterator<Item = &'a str>,
    draw_offer: Option<Side>,
    result: Option<GameResult>,
) -> Result<Session, IllegalGameError> {
    let mut session = Session::new(game.start());
    for text in moves {
        session.play_text(text).map_err(|_| IllegalGameError)?;
    }
    if let Some(side) = draw_offer {
        session.record_draw_offer(side).map_err(|_| IllegalGameError)?;
    }
    match result {
        Some(result) => result.apply_to_session(&mut session)?,
        None if session.outcome().is_some() => return Err(IllegalGameError),
        None => {}
    }
    Ok(session)
}

/// Sets the date and player tags of `session`. `get_player` returns a side's name and, for the computer, its level.
pub(super) fn set_game_tags<'a>(
    session: &mut Session,
    get_player: impl Fn(Side) -> Option<(&'a SanitizedString, Option<Level>)>,
    date: Option<&SanitizedString>,
) {
    if let Some(date) = date {
        session.tags.set(Tags::DATE, &date.replace('-', "."));
    }
    for side in Side::BOTH {
        let Some((name, computer)) = get_player(side) else { continue };
        session.tags.set(Tags::player(side), name);
        if let Some(level) = computer {
            session.opponent = Some(ComputerOpponent { side, level });
        }
    }
}

impl GameResult {
    /// Returns the result of `session`, or `None` if its game has not ended.
    pub(super) fn from_session(session: &Session) -> Option<GameResult> {
        let winner = match session.outcome()? {
            Outcome::Win(winner) => Some(winner),
            Outcome::Draw => None,
        };
        Some(GameResult { winner, reason: session.conclusion().map_or(EndReason::Rules, to_end_reason) })
    }

    /// Concludes `session` with this result. For [`EndReason::Rules`], only verifies the outcome of its position.
    pub(super) fn apply_to_session(self, session: &mut Session) -> Result<(), IllegalGameError> {
        let outcome = self.winner.map_or(Outcome::Draw, Outcome::Win);
        if self.reason == EndReason::Rules {
            return if session.outcome() == Some(outcome) { Ok(()) } else { Err(IllegalGameError) };
        }
        let mut candidates = Conclusion::list_for_outcome(outcome).into_iter();
        let conclusion = candidates
            .find(|&conclusion| self.reason != EndReason::Unknown && to_end_reason(conclusion) == self.reason);
        session.conclude(conclusion.unwrap_or(Conclusion::Recorded(outcome))).map_err(|_| IllegalGameError)
    }
}

fn to_end_reason(conclusion: Conclusion) -> EndReason {
    match conclusion {
        Conclusion::Resigned(_) => EndReason::Resignation,
        Conclusion::OutOfTime(_) => EndReason::Time,
        Conclusion::Left(_) | Conclusion::Abandoned => EndReason::Absence,
        Conclusion::Agreed => EndReason::Agreement,
        Conclusion::Repetition => EndReason::Repetition,
        Conclusion::MoveLimit => EndReason::MoveLimit,
        Conclusion::Forfeited(_) | Conclusion::Recorded(_) => EndReason::Unknown,
    }
}
