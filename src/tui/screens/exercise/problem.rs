//! The exercise source for a problem from a file: a position and its outcome under best play.

use super::goal::ExerciseGoal;
use super::{Exercise, ExerciseSource, SourceResult};
use crate::game::{Game, Outcome};
use crate::session::{Session, Tags};
use crate::tui::compositor::{Context, Reply};

/// Returns whether `session` has a result and starts from a custom, non-terminal position.
pub fn is_problem(session: &Session) -> bool {
    build_exercise(session).is_some()
}

/// Opens `session` as an exercise if it is a problem. `on_next` is sent when the user requests the next problem.
pub fn open_problem(session: &Session, on_next: Option<Reply>, context: &mut Context) {
    let title = session.tags.get(Tags::EVENT).unwrap_or("Problem").to_owned();
    if let Some(exercise) = build_exercise(session) {
        let session = Session::new(exercise.game.clone());
        super::open_exercise_screen(ProblemSource { title, exercise: Some(exercise), on_next }, session, context);
    }
}

fn build_exercise(session: &Session) -> Option<Exercise> {
    let game = session.game().to_initial_state();
    let result = session.problem_result.or(session.outcome())?;
    if game.outcome().is_some() || game.has_same_position(&game.kind().start()) {
        return None;
    }
    let (side, heading, prompt) = match result {
        Outcome::Win(side) => (side, "Win", "Win this position against the computer's best defence."),
        Outcome::Draw => (game.turn(), "Draw", "Draw this position. Hold it for ten moves, or to the end."),
    };
    let goal = ExerciseGoal::ReachOutcome(result);
    Some(Exercise { heading: heading.into(), prompt: prompt.into(), game, side, goal, solution: None })
}

struct ProblemSource {
    title: String,
    /// `None` once the exercise has been loaded.
    exercise: Option<Exercise>,
    on_next: Option<Reply>,
}

impl ExerciseSource for ProblemSource {
    fn format_title(&self) -> String {
        self.title.clone()
    }

    fn load_next_exercise(&mut self, _: &mut Context) -> SourceResult {
        self.exercise.take().map_or_else(|| SourceResult::Close(self.on_next.take()), SourceResult::Ready)
    }
}
