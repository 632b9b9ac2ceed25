//! The exercise screen, in which the user must find a move. Lessons, puzzles, problems and mistakes share it, and
//! differ only in their [`ExerciseSource`] and [`ExerciseGoal`].

mod curriculum;
mod draw;
mod goal;
pub mod lessons;
pub mod mistakes;
pub mod problem;
pub mod puzzles;
mod source;

use std::collections::VecDeque;
use std::time::Instant;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use goal::{ExerciseGoal, ExerciseVerdict, MoveEvaluation};
use source::{AttemptResult, Exercise, ExerciseSource, SourceResult};

use super::game_view_screen::GameViewScreen;
use super::help::{HelpScreen, KeyContext};
use super::study::StudyScreen;
use super::title_bar::TitleAction;
use crate::game::Game;
use crate::games::AnyMove;
use crate::session::Session;
use crate::text::format_sentence;
use crate::tui::compositor::{Context, EventResult, ScreenEngineRequest};
use crate::tui::effects::engine::{EngineResponse, EngineTask};
use crate::tui::widgets::game_view::{BoardAction, COMPUTER_MOVE_DELAY, GameView, LocalSides};
use crate::tui::widgets::scene::Scene;

enum ExercisePhase {
    Loading(EngineTask, &'static str),
    Solving,
    /// The engine is computing its reply.
    Evaluating,
    /// Queued replies are being played before the verdict. The `Instant` is the deadline of the next reply.
    Replying(VecDeque<AnyMove>, ExerciseVerdict, Instant),
    Incorrect(String),
    Solved(String),
    Finished(String),
}

struct ExerciseScreen {
    source: Box<dyn ExerciseSource>,
    /// The session to which the engine tasks of `source` refer.
    source_session: Session,
    /// The initial exercise, and its state before the user's last move.
    exercise: Option<[Exercise; 2]>,
    view: GameView,
    phase: ExercisePhase,
    /// Whether the user has had no incorrect move and no hint in this exercise.
    is_clean: bool,
    /// Incremented on each phase change, so that an identical engine task is requested again.
    revision: u64,
}

#[derive(Clone)]
enum Action {
    Title(TitleAction),
    Board(BoardAction),
    Hint,
    Retry,
    Restart,
    Next,
    Study,
}

fn open_exercise_screen(source: impl ExerciseSource + 'static, source_session: Session, context: &mut Context) {
    let mut screen = ExerciseScreen {
        source: Box::new(source),
        view: GameView::new(Session::new(source_session.game().clone()), LocalSides::Neither, &context.env),
        source_session,
        exercise: None,
        phase: ExercisePhase::Finished(String::new()),
        is_clean: true,
        revision: 0,
    };
    screen.handle_action(Action::Next, context);
    context.open_screen(screen);
}

impl ExerciseScreen {
    fn get_exercise(&self) -> Option<&Exercise> {
        self.exercise.as_ref().map(|[_, current]| current)
    }

    fn set_phase(&mut self, phase: ExercisePhase) {
        let local_sides = match (&phase, self.get_exercise()) {
            (ExercisePhase::Solving, Some(exercise)) => LocalSides::One(exercise.side),
            _ => LocalSides::Neither,
        };
        self.view.set_local_sides(local_sides);
        self.phase = phase;
        self.revision += 1;
    }

    fn apply_source_result(&mut self, result: SourceResult, context: &mut Context) {
        match result {
            SourceResult::Ready(exercise) => {
                self.exercise = Some([exercise.clone(), exercise]);
                self.is_clean = true;
                self.reset_position(context);
            }
            SourceResult::Pending(..) if !context.has_engine => {
                self.set_phase(ExercisePhase::Finished("This server has switched its computer player off.".to_owned()));
            }
            SourceResult::Pending(task, message) => self.set_phase(ExercisePhase::Loading(task, message)),
            SourceResult::Finished(message) => self.set_phase(ExercisePhase::Finished(message)),
            SourceResult::Close(reply) => context.close_with_reply(reply),
        }
    }

    /// Resets the view to the position of the current exercise.
    fn reset_position(&mut self, context: &Context) {
        let Some(Exercise { game, side, .. }) = self.get_exercise().cloned() else { return };
        let phase = if game.turn() == side { ExercisePhase::Solving } else { ExercisePhase::Evaluating };
        self.view = GameView::new(Session::new(game), LocalSides::One(side), &context.env);
        self.set_phase(phase);
    }

    fn apply_evaluation(&mut self, MoveEvaluation { replies, verdict }: MoveEvaluation, context: &mut Context) {
        // The attempt is recorded before the replies, so that closing the screen during them does not discard it.
        match verdict {
            ExerciseVerdict::Incorrect(_) => self.record_failure(context),
            ExerciseVerdict::Solved(_) => {
                self.source.record_attempt(AttemptResult::Solved { is_clean: self.is_clean }, context)
            }
            ExerciseVerdict::Continue(..) => {}
        }
        if replies.is_empty() {
            self.apply_verdict(verdict);
        } else {
            self.set_phase(ExercisePhase::Replying(replies.into(), verdict, context.env.now + COMPUTER_MOVE_DELAY));
        }
    }

    fn apply_verdict(&mut self, verdict: ExerciseVerdict) {
        let phase = match verdict {
            ExerciseVerdict::Solved(message) => ExercisePhase::Solved(message),
            ExerciseVerdict::Incorrect(message) => ExercisePhase::Incorrect(message),
            ExerciseVerdict::Continue(goal, solution) => {
                if let Some([_, current]) = &mut self.exercise {
                    current.game = self.view.game().clone();
                    current.goal = goal;
                    current.solution = solution;
                    if let ExerciseGoal::WinIn(moves) = goal {
                        current.heading = format!("Win in {moves}");
                        current.prompt = "Good. Keep up the pace.".to_owned();
                    }
                }
                ExercisePhase::Solving
            }
        };
        self.set_phase(phase);
    }

    fn record_failure(&mut self, context: &mut Context) {
        if std::mem::take(&mut self.is_clean) {
            self.source.record_attempt(AttemptResult::Failed, context);
        }
    }

    fn show_hint(&mut self, context: &mut Context) {
        if matches!(self.phase, ExercisePhase::Incorrect(_)) {
            self.reset_position(context);
        }
        self.record_failure(context);
        self.view.analysis.is_hint_requested = true;
        if let Some(solution) = self.get_exercise().and_then(|exercise| exercise.solution) {
            self.view.analysis.set_hint(solution);
        }
    }

    /// Returns the action of the Enter key in the phases that accept no move.
    fn get_default_action(&self) -> Option<Action> {
        match self.phase {
            ExercisePhase::Incorrect(_) => Some(Action::Retry),
            ExercisePhase::Solved(_) => Some(Action::Next),
            ExercisePhase::Finished(_) => Some(Action::Title(TitleAction::Leave)),
            _ => None,
        }
    }
}

impl GameViewScreen for ExerciseScreen {
    type Action = Action;
    type Record = Session;

    fn view(&self) -> &GameView {
        &self.view
    }

    fn view_mut(&mut self) -> &mut GameView {
        &mut self.view
    }

    fn as_board_action(action: &Action) -> Option<BoardAction> {
        if let Action::Board(action) = action { Some(*action) } else { None }
    }

    fn handle_move(&mut self, mv: AnyMove, context: &mut Context) {
        if let Err(error) = self.view.update_record(&context.env, |session| session.play(mv)) {
            context.set_error_notice(error);
        } else if let Some(exercise) = self.get_exercise()
            && let Some(evaluation) = exercise.evaluate_without_engine(self.view.game(), context)
        {
            self.apply_evaluation(evaluation, context);
        } else {
            self.set_phase(ExercisePhase::Evaluating);
        }
    }

    fn draw(&self, scene: &mut Scene<Action>, context: &Context) {
        draw::draw_screen(self, scene, context);
    }

    fn handle_action(&mut self, action: Action, context: &mut Context) {
        match action {
            Action::Title(TitleAction::Help) => {
                context.open_screen(HelpScreen::new(Some(self.view.game().kind()), KeyContext::Exercise))
            }
            Action::Title(TitleAction::Leave) => context.close_screen(),
            Action::Title(TitleAction::Quit) => context.request_quit(),
            Action::Board(action) => self.handle_board_action(action, context),
            Action::Hint => self.show_hint(context),
            Action::Retry => self.reset_position(context),
            Action::Restart => {
                if let Some([initial, current]) = &mut self.exercise {
                    current.clone_from(initial);
                }
                self.reset_position(context);
            }
            Action::Next => {
                let result = self.source.load_next_exercise(context);
                self.apply_source_result(result, context);
            }
            Action::Study => {
                let session = self.view.session().clone();
                let end_node = session.end_node();
                let side = self.get_exercise().map(|exercise| exercise.side);
                let study = StudyScreen::new(context.allocate_game_id(), session, context);
                context.open_screen(study.with_node(end_node, context).with_orientation(side));
            }
        }
    }

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            return EventResult::Ignored;
        }
        // The failure text may name the correct key, so a key that starts a move also retries.
        let is_move_key = matches!(key.code, KeyCode::Char('0'..='9' | 'a'..='h' | 'r'));
        if is_move_key && matches!(self.phase, ExercisePhase::Incorrect(_)) {
            self.reset_position(context);
        }
        match (key.code, self.get_default_action()) {
            (KeyCode::Enter | KeyCode::Char(' '), Some(action)) => self.handle_action(action, context),
            (KeyCode::Esc, _) if !self.view.is_entering_move() => context.close_screen(),
            (code, _) if matches!(self.phase, ExercisePhase::Solving) => return self.handle_board_key(code, context),
            _ => return EventResult::Ignored,
        }
        EventResult::Consumed
    }

    fn handle_tick(&mut self, context: &mut Context) {
        let ExercisePhase::Replying(replies, verdict, deadline) = &mut self.phase else { return };
        if context.env.now >= *deadline {
            *deadline = context.env.now + 2 * COMPUTER_MOVE_DELAY;
            if let Some(mv) = replies.pop_front() {
                let result = self.view.update_record(&context.env, |session| session.play(mv));
                debug_assert!(result.is_ok(), "`MoveEvaluation::replies` must contain only legal moves");
            }
            if replies.is_empty() {
                let verdict = verdict.clone();
                self.apply_verdict(verdict);
            }
        }
    }

    fn get_next_tick(&self, _: &Context) -> Option<Instant> {
        if let ExercisePhase::Replying(.., deadline) = self.phase { Some(deadline) } else { None }
    }

    fn get_engine_request(&self) -> Option<ScreenEngineRequest<'_>> {
        let (task, session) = match self.phase {
            ExercisePhase::Loading(task, _) => (task, &self.source_session),
            ExercisePhase::Evaluating => (self.get_exercise()?.goal.get_engine_task(), self.view.session()),
            ExercisePhase::Solving => (self.view.analysis.get_foreground_task(self.view.game())?, self.view.session()),
            _ => return None,
        };
        Some(ScreenEngineRequest { task, revision: self.revision, session, position: session.game() })
    }

    fn handle_engine_response(&mut self, response: EngineResponse, context: &mut Context) {
        let is_user_turn = self.get_exercise().is_some_and(|exercise| exercise.game.turn() == exercise.side);
        match (&self.phase, response) {
            (ExercisePhase::Solving, response) => self.view.analysis.handle_response(response),
            // An engine failure is not a failed attempt, so the user can repeat the move.
            (ExercisePhase::Evaluating, EngineResponse::Failed(_)) if is_user_turn => self.reset_position(context),
            (_, EngineResponse::Failed(error)) => self.set_phase(ExercisePhase::Finished(format_sentence(error))),
            (ExercisePhase::Loading(..), response) => {
                let result = self.source.handle_engine_response(response, context);
                self.apply_source_result(result, context);
            }
            (ExercisePhase::Evaluating, response) => {
                if let Some(exercise) = self.get_exercise()
                    && let Some(evaluation) = exercise.evaluate_with_engine(&response, self.view.game(), context)
                {
                    self.apply_evaluation(evaluation, context);
                }
            }
            _ => {}
        }
    }
}
