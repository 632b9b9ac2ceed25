//! Formatting of moves and squares, and the colors and marks of values and verdicts.

use super::theme::Color;
use crate::analysis::Verdict;
use crate::board::{Move, get_checker_name};
use crate::checkers::Square;
use crate::engine::{Assessment, Value};
use crate::game::{Game, Side};
use crate::games::{AnyGame, AnyMove};
use crate::tui::settings::SquareNotation;

pub fn format_move(mv: AnyMove, notation: SquareNotation) -> String {
    match (mv, notation) {
        (AnyMove::Checkers(mv), SquareNotation::Labels) => mv.format_with_labels(),
        _ => mv.to_string(),
    }
}

/// Formats `mv` for use in isolation. A Connect Four move is prefixed with `side` (`X 3`), since a bare column
/// resembles a move number.
pub fn format_move_with_side(mv: AnyMove, side: Side, notation: SquareNotation) -> String {
    match mv {
        AnyMove::Four(mv) => format!("{} {mv}", get_checker_name(side)),
        AnyMove::Checkers(_) => format_move(mv, notation),
    }
}

pub fn format_square(square: Square, notation: SquareNotation) -> String {
    match notation {
        SquareNotation::Numbers => square.to_string(),
        SquareNotation::Labels => square.format_label(),
    }
}

/// Describes the immediate win by `mv` for the side to move, as in `O then wins by rot.`
pub fn describe_winning_move(game: &AnyGame, mv: AnyMove, notation: SquareNotation) -> String {
    let preposition = if let AnyMove::Four(Move::Drop(_)) = mv { "in column" } else { "by" };
    format!("{} then wins {preposition} {}.", game.side_name(game.turn()), format_move(mv, notation))
}

pub fn get_value_color(assessment: Assessment) -> Color {
    match assessment {
        Assessment::Proved(Value::Win(_)) => Color::Success,
        Assessment::Proved(Value::Loss(_)) => Color::Danger,
        Assessment::Proved(Value::Draw) => Color::Plain,
        Assessment::Estimate(_) => Color::Faint,
    }
}

/// Returns the annotation mark and color of `verdict`, if it is a mistake or a blunder.
pub fn get_verdict_mark(verdict: Verdict) -> Option<(&'static str, Color)> {
    match verdict {
        Verdict::Blunder => Some(("??", Color::Danger)),
        Verdict::Mistake => Some(("?", Color::Warning)),
        Verdict::Best | Verdict::Good | Verdict::Unclear => None,
    }
}
