//! `solve classic --pons`: the format of Pascal Pons's test sets, which Connect Four solvers share.

use super::usage::UsageError;
use crate::board::DigitError;
use crate::engine::classic::Classic;
use crate::engine::{Engine, Limit, Value};
use crate::game::Game;
use crate::games::AnyGame;

/// Returns `start` as the classic solver's position, or a usage error if it is another game.
pub fn convert_start(start: &AnyGame) -> Result<Classic, UsageError> {
    match start {
        AnyGame::Four(game) if let Some(start) = Classic::new(game.board(), game.turn()) => Ok(start),
        _ => Err(UsageError::PonsWithoutClassic(start.kind())),
    }
}

/// An input line such as `4453`, whose result is a line such as `4453 -2`.
pub struct PonsLine {
    moves: String,
    pub position: Classic,
}

impl PonsLine {
    pub fn parse(start: Classic, line: &str) -> Result<PonsLine, DigitError> {
        let moves = extract_moves(line);
        Ok(PonsLine { position: start.apply_digits(&moves)?, moves })
    }

    /// Returns the moves and the score of the position.
    pub fn solve(&self, engine: &mut Engine, limit: &Limit) -> String {
        format!("{} {}", self.moves, self.format_score(engine.solve_classic(self.position, limit)))
    }

    /// Returns the moves and the score of each column.
    pub fn solve_each(&self, engine: &mut Engine, limit: &Limit) -> String {
        let scores = ["1", "2", "3", "4", "5", "6", "7"].map(|column| match self.position.apply_digits(column) {
            Ok(child) => self.format_score(engine.solve_classic(child, limit).map(Value::to_parent_value)),
            Err(_) => "-".to_owned(),
        });
        format!("{} {}", self.moves, scores.join(" "))
    }

    fn format_score(&self, value: Option<Value>) -> String {
        value.map_or("unknown".to_owned(), |value| self.position.encode_score(value).to_string())
    }
}

/// Returns the moves in `line`: its first word, or the words before any score if it starts with three single digits.
fn extract_moves(line: &str) -> String {
    let is_digit = |word: &&str| matches!(word.as_bytes(), [b'0'..=b'9']);
    if line.split_whitespace().take_while(is_digit).count() < 3 {
        return line.split_whitespace().next().unwrap_or_default().to_owned();
    }
    line.split_whitespace().take_while(|word| !word.starts_with(['-', '#'])).collect()
}
