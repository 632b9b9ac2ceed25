//! Parser for the Connect Four saved-game format.

use super::fields::{Field, find_fields, find_game_comments, split_comment, split_tag};
use super::{FORMAT_VERSION, format_ending};
use crate::board::{self, Rules, parse_checker, parse_number};
use crate::game::{Game, Outcome, Side};
use crate::games::{AnyGame, GameKind};
use crate::record::notes::{LineCommentJoiner, is_strength_mark};
use crate::record::{RecordError, RecordErrorKind};
use crate::session::{ComputerOpponent, Conclusion, MAX_ITEM_COUNT, Session, SessionBuilder};

/// Counts tags, variations, marks and comments, and enforces [`MAX_ITEM_COUNT`].
#[derive(Default)]
struct AnnotationCounter(usize);

impl AnnotationCounter {
    fn increment(&mut self, line: usize) -> Result<(), RecordError> {
        self.0 += 1;
        if self.0 > MAX_ITEM_COUNT {
            return Err(RecordError { line, kind: RecordErrorKind::TooManyAnnotations });
        }
        Ok(())
    }
}

pub fn read_game(text: &str) -> Result<Session, RecordError> {
    let [format, game, computer, turn, board, moves, ending] = find_fields(text)?;
    let report_missing =
        |name| RecordError { line: text.lines().count().max(1), kind: RecordErrorKind::MissingField(name) };
    let expected = format!("format {FORMAT_VERSION}, the only one that this version reads");
    format
        .ok_or_else(|| report_missing("format"))?
        .parse(&expected, |words| (words == [FORMAT_VERSION]).then_some(()))?;
    let rules = game.ok_or_else(|| report_missing("game"))?.parse("a board size or 'classic'", parse_rules)?;

    let start = match board {
        Some(field) => board::Game::from_diagram(rules, field.iter_lines()).map_err(|error| RecordError {
            line: error.line_number.max(field.line),
            kind: RecordErrorKind::Diagram(error.kind),
        })?,
        None => board::Game::new(rules),
    };
    let turn = turn.map_or(Ok(Side::First), |field| field.parse("X or O", |words| parse_checker(&words.concat())))?;
    let opponent =
        computer.map(|field| field.parse("a side and a level, like 'O hard'", parse_opponent)).transpose()?;

    let moves = moves.ok_or_else(|| report_missing("moves"))?;
    let mut builder = SessionBuilder::new(AnyGame::Four(start.with_turn(turn)), moves.body);
    let mut comments = LineCommentJoiner::default();
    for line in find_game_comments(text) {
        comments.add_line(line, builder.comment_mut());
    }
    let mut annotations = AnnotationCounter::default();
    let mut session = read_moves(moves, builder, &mut annotations)?;
    session.opponent = opponent;
    if let Some(field) = ending {
        let conclusion = field.parse("'X resigned', 'O forfeited' or the like, or 'draw'", parse_conclusion)?;
        if session.outcome().is_some() {
            return Err(RecordError { line: field.line, kind: RecordErrorKind::EndingAfterGameOver });
        }
        session.set_loaded_conclusion(conclusion);
    }
    for (line, (name, value)) in (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, split_tag(text)?))) {
        annotations.increment(line)?;
        session.tags.push(name, value);
    }
    Ok(session)
}

fn read_moves(
    field: Field,
    mut builder: SessionBuilder,
    annotations: &mut AnnotationCounter,
) -> Result<Session, RecordError> {
    let mut comments = LineCommentJoiner::default();
    let mut line_start = 0;
    for (line, text) in (field.line..).zip(field.body.split_inclusive('\n')) {
        let (content, comment) = split_comment(text);
        for (column, word) in split_words(content) {
            if word.starts_with(['(', '$']) || word.ends_with(is_strength_mark) {
                annotations.increment(line)?;
            }
            let result = match word {
                "(" => builder.open_variation(line_start + column).map_err(RecordErrorKind::Nesting),
                ")" => builder.close_variation(line_start + column).map_err(RecordErrorKind::Nesting),
                _ => read_move(word, &mut builder),
            };
            result.map_err(|kind| RecordError { line, kind })?;
        }
        if let Some(comment) = comment {
            let move_comment = builder.comment_mut();
            if move_comment.is_empty() {
                annotations.increment(line)?;
            }
            comments.add_line(comment, move_comment);
        }
        line_start += text.len();
    }
    builder.finish().map_err(|(offset, error)| RecordError::from_offset(field.body, field.line, offset, error.into()))
}

/// Returns the words of `line` with their byte offsets. Each parenthesis is a separate word.
fn split_words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let offset = line.len() - rest.len();
        let length = rest.find(|c: char| c.is_whitespace() || c == '(' || c == ')').unwrap_or(rest.len());
        let (word, remainder) = rest.split_at_checked(length.max(1))?;
        rest = remainder;
        Some((offset, word))
    })
}

/// Adds `word`, which is a move, a mark or a move followed by a mark, to `builder`.
fn read_move(word: &str, builder: &mut SessionBuilder) -> Result<(), RecordErrorKind> {
    let is_numbered_mark = word.strip_prefix('$').and_then(parse_number).is_some();
    let (mv, mark) = word.split_at(if is_numbered_mark { 0 } else { word.trim_end_matches(is_strength_mark).len() });
    if let Some(game) = builder.position().filter(|_| !mv.is_empty()) {
        let number = game.ply_count() + 1;
        match game.parse_move(mv) {
            Ok(mv) => builder.play_move(mv),
            Err(error) => {
                builder.reject_move(|| RecordErrorKind::IllegalFourMove { text: word.to_owned(), number, error })?
            }
        }
    }
    if !mark.is_empty() {
        builder.add_mark(mark);
    }
    Ok(())
}

fn parse_rules(words: &[&str]) -> Option<Rules> {
    let [word] = words else { return None };
    let GameKind::Four(rules) = word.parse().ok()? else { return None };
    Some(rules)
}

fn parse_opponent(words: &[&str]) -> Option<ComputerOpponent> {
    let [side, level] = words else { return None };
    Some(ComputerOpponent { side: parse_checker(side)?, level: level.parse().ok()? })
}

fn parse_conclusion(words: &[&str]) -> Option<Conclusion> {
    let outcomes = [Outcome::Win(Side::First), Outcome::Win(Side::Second), Outcome::Draw];
    let with_reasons = outcomes.into_iter().flat_map(Conclusion::list_for_outcome);
    let text = words.join(" ");
    let mut conclusions = with_reasons.chain(outcomes.map(Conclusion::Recorded));
    conclusions.find(|&conclusion| format_ending(conclusion).eq_ignore_ascii_case(&text))
}
