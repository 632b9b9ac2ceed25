//! Formatting of assessments and verdicts.
//!
//! The `review` command counts the distance of a proved result in plies, as [`Assessment`] displays it. The full
//! screen counts the winner's own moves, as "mate in 3" does.

use std::fmt;

use super::review::Review;
use super::verdict::{ReviewedMove, Verdict};
use crate::engine::{Assessment, Value};
use crate::game::Game;
use crate::games::AnyGame;

fn count_winner_moves(ply_count: u16) -> u16 {
    ply_count.div_ceil(2)
}

/// Formats `assessment` in the winner's moves: `wins in 3`, `loses in 2`, `draws`, or an estimate such as `+0.35`.
pub fn format_value(assessment: Assessment) -> String {
    let in_moves = match assessment {
        Assessment::Proved(Value::Win(ply_count)) => Assessment::Proved(Value::Win(count_winner_moves(ply_count))),
        Assessment::Proved(Value::Loss(ply_count)) => Assessment::Proved(Value::Loss(count_winner_moves(ply_count))),
        _ => assessment,
    };
    in_moves.to_string()
}

/// Formats `assessment` in at most four columns, unless the distance exceeds 999 moves: `W3`, `L2`, `=` or `+0.4`.
pub fn format_brief_value(assessment: Assessment) -> String {
    match assessment {
        Assessment::Proved(Value::Win(ply_count)) => format!("W{}", count_winner_moves(ply_count)),
        Assessment::Proved(Value::Loss(ply_count)) => format!("L{}", count_winner_moves(ply_count)),
        Assessment::Proved(Value::Draw) => "=".to_owned(),
        Assessment::Estimate(score) => {
            // Adding zero turns a negative zero into a positive zero.
            format!("{:+.1}", (f64::from(score.clamp(-990, 990)) / 10.0).round() / 10.0 + 0.0)
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Verdict::Unclear => "unclear",
            Verdict::Best => "best",
            Verdict::Good => "good",
            Verdict::Mistake => "mistake",
            Verdict::Blunder => "blunder",
        })
    }
}

impl ReviewedMove {
    /// Formats the reason for the verdict, such as `loses in 2; better was 3 (draws)` or `+0.35 (opinion)`, with
    /// distances in plies. The text never contains both an estimate and a proved value.
    pub fn format_explanation(&self) -> String {
        let (played, best) = (self.played.assessment, self.best.assessment);
        let verdict = self.compute_verdict();
        let alternative = self.format_alternative(&self.best.mv.to_string(), &best.to_string());
        let text = match (played.is_proved(), best.is_proved()) {
            (false, true) if verdict == Verdict::Good => "every move loses".to_owned(),
            (false, true) => alternative,
            _ if verdict <= Verdict::Good => played.to_string(),
            _ => format!("{played}; {alternative}"),
        };
        if self.is_certain() || verdict == Verdict::Unclear { text } else { format!("{text} (opinion)") }
    }

    /// Formats the verdict as a sentence, with distances in the winner's moves. `played_name` and `best_name` are the
    /// two moves in the caller's notation, and `game` supplies the names of the sides.
    pub fn format_summary(&self, game: &AnyGame, played_name: &str, best_name: &str) -> String {
        let verdict = self.compute_verdict();
        let value = format_value(self.played.assessment);
        let alternative = self.format_alternative(best_name, &format_value(self.best.assessment));
        let mover = game.side_name(self.side);
        let qualifier = if self.is_certain() { "" } else { "probably " };
        match (verdict, self.played.assessment, self.best.assessment) {
            (Verdict::Best | Verdict::Good, Assessment::Proved(Value::Loss(ply_count)), _) => {
                let opponent = game.side_name(!self.side);
                let move_count = count_winner_moves(ply_count);
                format!("{played_name}: {mover} was {qualifier}lost already. {opponent} wins in {move_count}.")
            }
            (Verdict::Good, _, Assessment::Proved(Value::Loss(_))) => {
                format!("{played_name}: {mover} was lost already.")
            }
            (Verdict::Unclear, Assessment::Estimate(_), _) => format!("{played_name}: {alternative}."),
            (Verdict::Unclear, ..) => format!("{played_name} {value}."),
            (Verdict::Best | Verdict::Good, ..) => format!("{played_name}: {qualifier}{verdict} ({value})"),
            _ => format!("{played_name}: {qualifier}a {verdict} ({value}); {alternative}"),
        }
    }

    /// Formats the clause that names the best move. It omits `best_value` if only the played move is proved.
    fn format_alternative(&self, best_name: &str, best_value: &str) -> String {
        match (self.played.assessment.is_proved(), self.best.assessment.is_proved()) {
            (false, true) => format!("not proved; {best_name} {best_value}"),
            (true, false) => format!("{best_name} looks better"),
            _ => format!("better was {best_name} ({best_value})"),
        }
    }
}

impl Review {
    /// Formats the sentence that names the losing move of `game`, if there is one.
    pub fn format_losing_move(&self, game: &AnyGame) -> Option<String> {
        let index = self.losing_move_index?;
        let reviewed = self.moves.get(index)?.as_ref()?;
        let is_proved_blunder = reviewed.is_certain() && reviewed.compute_verdict() == Verdict::Blunder;
        let lost = if is_proved_blunder { "lost" } else { "probably lost" };
        let verb = if reviewed.is_certain() { "was" } else { "looks" };
        let loser = game.side_name(reviewed.side);
        let (played, best) = (reviewed.played.mv, reviewed.best.mv);
        Some(format!("Move {} ({played}) {lost} the game for {loser}; {best} {verb} better.", index + 1))
    }
}
