//! The exercise source for the mistakes of a game: each move that lost a win or a draw, in reverse order.

use super::goal::ExerciseGoal;
use super::{Exercise, ExerciseSource, SourceResult};
use crate::analysis::{ReviewedMove, Verdict};
use crate::engine::{Assessment, Value};
use crate::game::Game;
use crate::games::AnyGame;
use crate::session::Session;
use crate::text::format_count;
use crate::tui::compositor::Context;
use crate::tui::effects::engine::{AnalysisDepth, EngineResponse, EngineTask};
use crate::tui::widgets::formatting::format_move;
use crate::tui::widgets::game_view::LocalSides;

/// The number of plies per review request, so that the first mistake is available before the review completes.
const REVIEW_BATCH_PLIES: usize = 6;

/// Opens exercises for the mistakes that `user_sides` made in `session`.
pub fn open_mistakes(session: Session, user_sides: LocalSides, context: &mut Context) {
    let game = session.game().clone();
    let unreviewed_ply_count = game.ply_count();
    let source =
        MistakeSource { game, user_sides, unreviewed_ply_count, pending_mistakes: Vec::new(), presented_count: 0 };
    super::open_exercise_screen(source, session, context);
}

struct MistakeSource {
    /// The game, truncated before the most recently presented mistake.
    game: AnyGame,
    user_sides: LocalSides,
    /// The number of leading plies that are not yet reviewed.
    unreviewed_ply_count: usize,
    /// A stack of the mistakes that are not yet presented, each with its ply index.
    pending_mistakes: Vec<(usize, ReviewedMove)>,
    presented_count: usize,
}

impl MistakeSource {
    fn build_exercise(&mut self, ply: usize, mistake: ReviewedMove, context: &Context) -> Exercise {
        while self.game.ply_count() > ply {
            self.game.undo_move();
        }
        let played = format_move(mistake.played.mv, context.env.settings.notation);
        let prompt = match mistake.best.assessment {
            Assessment::Proved(Value::Win(_)) => format!("You played {played}, and let a win go. Find a winning move."),
            Assessment::Proved(_) => format!("You played {played}, which loses. Find a move that holds the draw."),
            Assessment::Estimate(_) => format!("You played {played}. The computer thinks that there was better."),
        };
        Exercise {
            heading: format!("Move {}", self.game.compute_move_number(ply).0),
            prompt,
            game: self.game.ignore_draw_rule().into_owned(),
            side: mistake.side,
            goal: ExerciseGoal::MatchBestMove(mistake.best),
            solution: Some(mistake.best.mv),
        }
    }
}

impl ExerciseSource for MistakeSource {
    fn format_title(&self) -> String {
        "Your mistakes".to_owned()
    }

    fn load_next_exercise(&mut self, context: &mut Context) -> SourceResult {
        if let Some((ply, mistake)) = self.pending_mistakes.pop() {
            self.presented_count += 1;
            return SourceResult::Ready(self.build_exercise(ply, mistake, context));
        }
        match (self.unreviewed_ply_count, self.presented_count) {
            (0, 0) => SourceResult::Finished("The review found no move that threw away a win or a draw.".to_owned()),
            (0, count) => {
                SourceResult::Finished(format!("The review found {} in this game.", format_count(count, "mistake")))
            }
            (end, _) => SourceResult::Pending(
                EngineTask::Review(AnalysisDepth::Deep, end.saturating_sub(REVIEW_BATCH_PLIES), end),
                "Looking for mistakes…",
            ),
        }
    }

    fn handle_engine_response(&mut self, response: EngineResponse, context: &mut Context) -> SourceResult {
        let EngineResponse::Review(_, start, moves) = response else { return SourceResult::Close(None) };
        self.unreviewed_ply_count = start;
        self.pending_mistakes = (start..).zip(moves).filter_map(|(ply, reviewed)| Some((ply, reviewed?))).collect();
        self.pending_mistakes.retain(|(_, reviewed)| {
            self.user_sides.contains(reviewed.side) && reviewed.compute_verdict() > Verdict::Good
        });
        self.load_next_exercise(context)
    }
}
