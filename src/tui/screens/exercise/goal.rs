//! Exercise goals, and the evaluation of a move against them.

use super::Exercise;
use super::curriculum::LessonStep;
use crate::analysis::{self, ReviewedMove, format_value};
use crate::engine::puzzle::Defence;
use crate::engine::{self, Assessment, ScoredMove, Value};
use crate::game::{Game, Outcome};
use crate::games::{AnyGame, AnyMove};
use crate::session::explain_outcome;
use crate::text::format_count;
use crate::tui::compositor::Context;
use crate::tui::effects::engine::{EngineResponse, EngineTask};
use crate::tui::settings::SquareNotation;
use crate::tui::widgets::formatting::{describe_winning_move, format_move};

/// A draw goal is reached after this many plies, unless the engine then has a winning score.
const MIN_DRAW_PLIES: usize = 20;

/// The minimum estimate that counts as winning for the engine.
const MIN_WINNING_SCORE: i32 = 70;

#[derive(Clone, Copy, Debug)]
pub enum ExerciseGoal {
    /// Satisfy the criterion of a lesson step.
    LessonStep(&'static LessonStep),
    /// Win within this number of moves.
    WinIn(u8),
    /// Play a move that the review does not classify as worse than this best move.
    MatchBestMove(ScoredMove),
    /// Play against the engine until this outcome is reached.
    ReachOutcome(Outcome),
}

pub struct MoveEvaluation {
    /// The moves to display before `verdict`.
    pub replies: Vec<AnyMove>,
    pub verdict: ExerciseVerdict,
}

#[derive(Clone)]
pub enum ExerciseVerdict {
    Solved(String),
    Incorrect(String),
    /// The user moves again, with an updated goal and its solution, if known.
    Continue(ExerciseGoal, Option<AnyMove>),
}

impl ExerciseVerdict {
    pub fn with_replies(self, replies: impl IntoIterator<Item = AnyMove>) -> MoveEvaluation {
        MoveEvaluation { replies: replies.into_iter().collect(), verdict: self }
    }
}

impl ExerciseGoal {
    /// Returns the engine task whose response is required to evaluate a move.
    pub fn get_engine_task(self) -> EngineTask {
        match self {
            ExerciseGoal::WinIn(moves) => EngineTask::Defend(moves.saturating_sub(1)),
            _ => EngineTask::Hint,
        }
    }
}

/// Evaluates the last move of `game` against the criterion of `step`.
fn evaluate_lesson_move(step: &LessonStep, game: &AnyGame) -> MoveEvaluation {
    match (step.find_continuation(game), game.find_winning_move()) {
        (Some(continuation), _) => ExerciseVerdict::Solved(step.success_text.to_owned()).with_replies(continuation),
        (None, Some(winning_move)) => {
            let reason = describe_winning_move(game, winning_move, SquareNotation::Numbers);
            ExerciseVerdict::Incorrect(format!("{reason} {}", step.failure_text)).with_replies([winning_move])
        }
        (None, None) => ExerciseVerdict::Incorrect(step.failure_text.to_owned()).with_replies(None),
    }
}

impl Exercise {
    /// Evaluates the last move of `game`. Returns `None` if that requires the engine.
    pub fn evaluate_without_engine(&self, game: &AnyGame, context: &Context) -> Option<MoveEvaluation> {
        let mv = game.last_move()?;
        let verdict = match (self.goal, game.outcome()) {
            (ExerciseGoal::LessonStep(step), _) => return Some(evaluate_lesson_move(step, game)),
            (ExerciseGoal::MatchBestMove(best), _) if best.mv == mv => self.compare_with_best_move(best, best, context),
            (_, None) => return None,
            (ExerciseGoal::MatchBestMove(best), Some(outcome)) if outcome != Outcome::Win(self.side) => {
                let assessment = Assessment::Proved(engine::get_terminal_value(game)?.to_parent_value());
                self.compare_with_best_move(ScoredMove { mv, assessment }, best, context)
            }
            (_, Some(_)) => self.evaluate_finished_game(game)?,
        };
        Some(verdict.with_replies(None))
    }

    /// Evaluates the last move of `game`, given the `response` to [`ExerciseGoal::get_engine_task`].
    pub fn evaluate_with_engine(
        &self,
        response: &EngineResponse,
        game: &AnyGame,
        context: &Context,
    ) -> Option<MoveEvaluation> {
        let (verdict, reply) = match (self.goal, response) {
            (ExerciseGoal::WinIn(_), &EngineResponse::Defense(Defence::Delays { reply, moves_left, key })) => {
                (ExerciseVerdict::Continue(ExerciseGoal::WinIn(moves_left), Some(key)), reply)
            }
            (ExerciseGoal::WinIn(moves), &EngineResponse::Defense(Defence::Refutes { reply, wins_in })) => {
                (ExerciseVerdict::Incorrect(format_refutation(game, reply, wins_in, moves - 1, context)), reply)
            }
            (ExerciseGoal::MatchBestMove(best), EngineResponse::Hint(reply)) => {
                let played = ScoredMove { mv: game.last_move()?, assessment: reply.assessment.to_parent_assessment() };
                match self.compare_with_best_move(played, best, context) {
                    solved @ ExerciseVerdict::Solved(_) => return Some(solved.with_replies(None)),
                    incorrect => (incorrect, reply.mv),
                }
            }
            (ExerciseGoal::ReachOutcome(target), EngineResponse::Hint(reply)) => {
                (self.evaluate_problem_reply(target, game, *reply, context)?, reply.mv)
            }
            _ => return None,
        };
        Some(verdict.with_replies([reply]))
    }

    /// Returns the verdict for the outcome of `game`, or `None` if it has no outcome.
    fn evaluate_finished_game(&self, game: &AnyGame) -> Option<ExerciseVerdict> {
        let reason = explain_outcome(game).map_or_default(|reason| format!(" {reason}"));
        Some(match game.outcome()? {
            Outcome::Win(winner) if winner == self.side => ExerciseVerdict::Solved(format!("You won.{reason}")),
            Outcome::Win(_) => ExerciseVerdict::Incorrect(format!("You lost.{reason}")),
            Outcome::Draw if matches!(self.goal, ExerciseGoal::ReachOutcome(Outcome::Draw)) => {
                ExerciseVerdict::Solved(format!("Drawn.{reason}"))
            }
            Outcome::Draw => ExerciseVerdict::Incorrect(format!("That only draws.{reason}")),
        })
    }

    fn compare_with_best_move(&self, played: ScoredMove, best: ScoredMove, context: &Context) -> ExerciseVerdict {
        let move_text = format_move(played.mv, context.env.settings.notation);
        let summary = match played.assessment {
            Assessment::Proved(_) => format!("{move_text} {}.", format_value(played.assessment)),
            Assessment::Estimate(_) => format!("The computer rates {move_text}: {}.", played.assessment),
        };
        match (ReviewedMove { side: self.side, played, best }).compute_verdict() {
            analysis::Verdict::Best | analysis::Verdict::Good => ExerciseVerdict::Solved(summary),
            analysis::Verdict::Unclear => {
                ExerciseVerdict::Incorrect(format!("{move_text} could not be proved as good as the best move."))
            }
            analysis::Verdict::Mistake | analysis::Verdict::Blunder => {
                ExerciseVerdict::Incorrect(format!("{summary} There is better."))
            }
        }
    }

    /// Evaluates `game` after the engine's `reply`. Only a proved value fails a problem; an estimate never does.
    fn evaluate_problem_reply(
        &self,
        target: Outcome,
        game: &AnyGame,
        reply: ScoredMove,
        context: &Context,
    ) -> Option<ExerciseVerdict> {
        if let Some(verdict) = self.evaluate_finished_game(&game.with_move(reply.mv)?) {
            return Some(verdict);
        }
        let opponent = game.side_name(game.turn());
        let move_text = format_move(reply.mv, context.env.settings.notation);
        let is_draw_goal = target == Outcome::Draw;
        let is_draw_held = is_draw_goal && game.ply_count() + 1 >= MIN_DRAW_PLIES;
        Some(match reply.assessment {
            Assessment::Proved(Value::Win(_)) => {
                let value = format_value(reply.assessment);
                ExerciseVerdict::Incorrect(format!("{opponent} answers {move_text} and {value}."))
            }
            Assessment::Proved(Value::Draw) if !is_draw_goal => ExerciseVerdict::Incorrect(format!(
                "{opponent} answers {move_text} and draws. The win is gone, by this move or before."
            )),
            Assessment::Proved(_) if is_draw_held => {
                ExerciseVerdict::Solved(format!("You have held it: {opponent} cannot win."))
            }
            Assessment::Estimate(score) if is_draw_held && score < MIN_WINNING_SCORE => {
                ExerciseVerdict::Solved("You have held it: the computer finds no win.".to_owned())
            }
            _ => ExerciseVerdict::Continue(self.goal, None),
        })
    }
}

fn format_refutation(game: &AnyGame, reply: AnyMove, wins_in: Option<u8>, moves_left: u8, context: &Context) -> String {
    let opponent = game.side_name(game.turn());
    let move_text = format_move(reply, context.env.settings.notation);
    match (wins_in, moves_left) {
        (Some(1), _) => describe_winning_move(game, reply, context.env.settings.notation),
        (Some(moves), _) => format!("{opponent} answers {move_text}, and wins in {moves}."),
        (None, 0) => format!("That makes no line, and {opponent} answers {move_text}."),
        (None, _) => {
            let move_count = format_count(moves_left.into(), "move");
            format!("{opponent} answers {move_text}, and there is no win in {move_count}.")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::progress::LessonTopic;
    use crate::tui::screens::exercise::curriculum::get_steps;
    use crate::tui::widgets::text::wrap_text;

    /// The area below the board at the minimum window size.
    const TEXT_WIDTH: u16 = 40;
    const MAX_LINE_COUNT: usize = 3;

    #[test]
    fn lesson_steps_have_solution_and_text_of_at_most_three_lines() {
        for step in LessonTopic::ALL.into_iter().flat_map(get_steps) {
            let game = step.build_game().expect(step.prompt);
            assert!(step.find_solution(&game).is_some(), "{step:?}");
            let moves = game.generate_legal_moves().unwrap();
            let mut incorrect_count = 0;
            for &mv in &moves {
                let verdict = evaluate_lesson_move(step, &game.with_move(mv).unwrap()).verdict;
                let (ExerciseVerdict::Solved(message) | ExerciseVerdict::Incorrect(message)) = verdict else {
                    panic!("expected a final verdict after one move: {step:?}");
                };
                incorrect_count += usize::from(message != step.success_text);
                for text in [message.as_str(), step.prompt] {
                    assert!(wrap_text(text, TEXT_WIDTH).len() <= MAX_LINE_COUNT, "{text}");
                }
            }
            assert!(incorrect_count > 0 || moves.len() == 1, "{step:?}");
        }
    }
}
