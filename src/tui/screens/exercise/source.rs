//! The exercise type and the trait for its sources.

use super::goal::ExerciseGoal;
use crate::game::Side;
use crate::games::{AnyGame, AnyMove};
use crate::tui::compositor::{Context, Reply};
use crate::tui::effects::engine::{EngineResponse, EngineTask};

#[derive(Clone)]
pub struct Exercise {
    /// A short title for the status line.
    pub heading: String,
    /// The instruction for the user.
    pub prompt: String,
    pub game: AnyGame,
    /// The user's side, which may differ from the side to move.
    pub side: Side,
    pub goal: ExerciseGoal,
    /// A correct move, if known.
    pub solution: Option<AnyMove>,
}

/// The result of requesting an exercise from an [`ExerciseSource`].
pub enum SourceResult {
    Ready(Exercise),
    /// The source requires this engine task to run on the screen's source session. The text is displayed meanwhile.
    Pending(EngineTask, &'static str),
    /// The source is exhausted. Contains the final message.
    Finished(String),
    /// Closes the screen and sends the reply, if any.
    Close(Option<Reply>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptResult {
    /// The user made the first incorrect move or requested the first hint.
    Failed,
    Solved {
        is_clean: bool,
    },
}

/// Provides exercises and records their results.
pub trait ExerciseSource: Send {
    fn format_title(&self) -> String;

    fn load_next_exercise(&mut self, context: &mut Context) -> SourceResult;

    /// Handles the response to the task of [`SourceResult::Pending`].
    fn handle_engine_response(&mut self, _: EngineResponse, context: &mut Context) -> SourceResult {
        self.load_next_exercise(context)
    }

    fn record_attempt(&mut self, _: AttemptResult, _: &mut Context) {}
}
