//! The lesson menu and the exercise source for lessons.

use super::goal::ExerciseGoal;
use super::{AttemptResult, Exercise, ExerciseSource, SourceResult, curriculum};
use crate::game::Game;
use crate::session::Session;
use crate::tui::compositor::Context;
use crate::tui::progress::{LessonTopic, TrainingProgress};
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

/// Returns the label of the main menu entry, which includes `progress` until all lessons are complete.
pub fn format_menu_label(progress: &TrainingProgress) -> String {
    match progress.iter_completed_lessons().count() {
        0 => "Lessons: start here".to_owned(),
        count if count < LessonTopic::ALL.len() => format!("Lessons: {count} of {} done", LessonTopic::ALL.len()),
        _ => "Lessons".to_owned(),
    }
}

pub fn open_lesson_menu(context: &mut Context) {
    let progress = context.env.settings.progress;
    let first_incomplete = LessonTopic::ALL.iter().position(|&topic| !progress.has_completed(topic));
    context.open_screen(LessonMenu.into_screen().with_focus(first_incomplete.unwrap_or(0)));
}

struct LessonMenu;

impl FormScreen for LessonMenu {
    /// `None` closes the menu.
    type Action = Option<LessonTopic>;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Option<LessonTopic>> {
        let build_entry = |(key, topic)| {
            let status = if context.env.settings.progress.has_completed(topic) { "done" } else { "" };
            FormRow::MenuItem(Button::new(key, format!("{:22}{status}", curriculum::get_title(topic)), Some(topic)))
        };
        let mut rows = vec![FormRow::from_note("Five minutes in all."), FormRow::Gap];
        rows.extend(('1'..).zip(LessonTopic::ALL).map(build_entry));
        Form { width: 38, ..Form::new("Lessons", rows, None).with_back_button() }
    }

    fn handle_action(&mut self, topic: Option<LessonTopic>, _: &mut FormState, context: &mut Context) {
        match topic.and_then(|topic| Some((topic, curriculum::get_steps(topic).first()?.build_game()?))) {
            Some((topic, game)) => {
                let source = LessonSource { topic, presented_count: 0, solved_count: 0 };
                super::open_exercise_screen(source, Session::new(game), context);
            }
            None => context.close_screen(),
        }
    }
}

/// Yields the steps of `topic`, and then those of each later topic.
struct LessonSource {
    topic: LessonTopic,
    /// The number of steps of `topic` that have been presented.
    presented_count: usize,
    solved_count: usize,
}

impl ExerciseSource for LessonSource {
    fn format_title(&self) -> String {
        curriculum::get_title(self.topic).to_owned()
    }

    fn load_next_exercise(&mut self, _: &mut Context) -> SourceResult {
        if self.presented_count == curriculum::get_steps(self.topic).len() {
            let Some(topic) = LessonTopic::ALL.into_iter().skip_while(|&topic| topic != self.topic).nth(1) else {
                let message = "That was the last lesson. Now try a puzzle, or play the beginner.";
                return SourceResult::Finished(message.to_owned());
            };
            *self = LessonSource { topic, presented_count: 0, solved_count: 0 };
        }
        let steps = curriculum::get_steps(self.topic);
        let step = &steps[self.presented_count];
        self.presented_count += 1;
        let Some(game) = step.build_game() else { return SourceResult::Close(None) };
        SourceResult::Ready(Exercise {
            heading: format!("Task {} of {}", self.presented_count, steps.len()),
            prompt: step.prompt.to_owned(),
            side: game.turn(),
            goal: ExerciseGoal::LessonStep(step),
            solution: step.find_solution(&game),
            game,
        })
    }

    fn record_attempt(&mut self, attempt: AttemptResult, context: &mut Context) {
        self.solved_count += usize::from(attempt != AttemptResult::Failed);
        if self.solved_count == curriculum::get_steps(self.topic).len() {
            context.env.settings.progress.complete_lesson(self.topic);
        }
    }
}
