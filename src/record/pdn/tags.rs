//! Conversion between session state and the PDN tags that describe it.

use super::tokens::{QUOTES, parse_result};
use crate::checkers::get_side_name;
use crate::game::{Game as _, Outcome, Side};
use crate::games::AnyGame;
use crate::session::{ComputerOpponent, Conclusion, Session, Tags};

pub(super) const FEN_TAG: &str = "FEN";
pub(super) const GAME_TYPE_TAG: &str = "GameType";
pub(super) const VARIANT_TAG: &str = "Variant";
pub(super) const PLY_COUNT_TAG: &str = "PlyCount";

/// A custom tag with the computer's side and level, such as `Red hard`.
pub(super) const COMPUTER_TAG: &str = "Computer";

/// A custom tag with a problem's published result, written once play has started.
pub(super) const PROBLEM_RESULT_TAG: &str = "ProblemResult";

/// Returns the text of a tag's `value`, in which `\"` is a quote.
///
/// PDN 3.0 has no other escape, but PGN and this program up to 0.2 double each backslash. So `\\` is one backslash
/// unless `value` also has a backslash that escapes nothing.
pub(super) fn unescape_value(value: &str) -> String {
    if !value.contains('\\') {
        return value.to_owned();
    }
    let has_lone_backslash =
        value.split(r"\\").any(|part| part.split('\\').skip(1).any(|rest| !rest.starts_with(QUOTES)));
    let is_escapable = |c: &char| QUOTES.contains(c) || (*c == '\\' && !has_lone_backslash);
    let mut unescaped = String::new();
    let mut characters = value.chars().peekable();
    while let Some(c) = characters.next() {
        unescaped.push(characters.next_if(|next| c == '\\' && is_escapable(next)).unwrap_or(c));
    }
    unescaped
}

/// Returns `value` as it is written in a tag. Backslashes are doubled only if they would otherwise be read as escapes.
pub(super) fn escape_value(value: &str) -> String {
    let literal = escape_quotes(value);
    let has_backslash_before_quote = value.split('\\').skip(1).any(|rest| rest.starts_with(QUOTES));
    if has_backslash_before_quote || unescape_value(&literal) != value {
        escape_quotes(&value.replace('\\', r"\\"))
    } else if value.ends_with('\\') {
        // Without the space, the backslash would escape the closing quote.
        literal + " "
    } else {
        literal
    }
}

/// Escapes the quotes in `value`. Other programs lack curly quote escapes, so only one before `]` is escaped.
fn escape_quotes(value: &str) -> String {
    let mut escaped = String::new();
    for (offset, c) in value.char_indices() {
        let closes_tag = || QUOTES.contains(&c) && value[offset + c.len_utf8()..].trim_start().starts_with(']');
        if c == '"' || closes_tag() {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Swaps a `White` or `Black` prefix of the tag `name`, so that `WhiteRating` becomes `BlackRating`.
pub(super) fn swap_color_prefix(name: &str) -> String {
    match (name.strip_prefix("White"), name.strip_prefix("Black")) {
        (Some(rest), _) => format!("Black{rest}"),
        (_, Some(rest)) => format!("White{rest}"),
        _ => name.to_owned(),
    }
}

pub(super) fn format_result(outcome: Option<Outcome>) -> &'static str {
    match outcome {
        Some(Outcome::Win(Side::First)) => "1-0",
        Some(Outcome::Win(Side::Second)) => "0-1",
        Some(Outcome::Draw) => "1/2-1/2",
        None => "*",
    }
}

/// Returns the value of the `Termination` tag for `conclusion`, or `None` if the reason is unknown.
pub(super) fn format_termination(conclusion: Conclusion) -> Option<&'static str> {
    Some(match conclusion {
        Conclusion::Resigned(_) => "resignation",
        Conclusion::OutOfTime(_) => "time forfeit",
        Conclusion::Left(_) | Conclusion::Abandoned => "abandoned",
        Conclusion::Forfeited(_) => "forfeit",
        Conclusion::Agreed => "agreement",
        Conclusion::Repetition => "repetition",
        Conclusion::MoveLimit => "move limit",
        Conclusion::Recorded(_) => return None,
    })
}

pub(super) fn format_opponent(ComputerOpponent { side, level }: ComputerOpponent) -> String {
    format!("{} {level}", get_side_name(side))
}

/// Sets the opponent and the ending of `session` from its tags. `terminator` is the game's final result or `*`.
pub(super) fn apply_tags(session: &mut Session, terminator: Option<&str>) {
    session.opponent = session.tags.get(COMPUTER_TAG).and_then(parse_opponent);
    if session.opponent.is_some() {
        session.tags.remove(COMPUTER_TAG);
    }
    if let Some(terminator) = terminator.filter(|&text| text != "*") {
        match session.tags.get(Tags::RESULT).filter(|&text| text != "*") {
            None => session.tags.set(Tags::RESULT, terminator),
            Some(result) if parse_result(result) == parse_result(terminator) => {}
            // The tag takes precedence, and the conflicting terminator is preserved as a comment.
            Some(_) => session.comment_mut().add_paragraph(terminator),
        }
    }
    session.problem_result = session.tags.get(PROBLEM_RESULT_TAG).and_then(parse_result);
    if let Some(result) = session.tags.get(Tags::RESULT).and_then(parse_result) {
        apply_result(session, result);
    }
}

fn apply_result(session: &mut Session, result: Outcome) {
    let game = session.game();
    let termination = session.tags.get(Tags::TERMINATION);
    let is_won_on_board = matches!(game, AnyGame::Checkers(game) if !game.position().has_legal_move());
    if is_won_on_board || game.outcome() == Some(result) {
        return;
    }
    // The result of a problem is its solution, so the game remains unfinished.
    if termination.is_none() && session.problem_result.map_or(game.ply_count() == 0, |published| published == result) {
        session.problem_result = Some(result);
        return;
    }
    let matches_termination = |conclusion: &Conclusion| {
        let expected = format_termination(*conclusion);
        termination.zip(expected).is_some_and(|(actual, expected)| actual.eq_ignore_ascii_case(expected))
    };
    let conclusion = Conclusion::list_for_outcome(result).into_iter().find(matches_termination);
    session.set_loaded_conclusion(conclusion.unwrap_or(Conclusion::Recorded(result)));
}

/// Parses a side and a level, such as `Red hard`.
fn parse_opponent(text: &str) -> Option<ComputerOpponent> {
    let (name, level) = text.split_once(' ')?;
    let side = Side::BOTH.into_iter().find(|&side| name.eq_ignore_ascii_case(get_side_name(side)))?;
    Some(ComputerOpponent { side, level: level.trim().parse().ok()? })
}
