//! The puzzle menu and the exercise source for generated puzzles: an unbounded series and the daily puzzle.

use std::time::SystemTime;

use jiff::civil::Date;

use super::goal::ExerciseGoal;
use super::{AttemptResult, Exercise, ExerciseSource, SourceResult};
use crate::board::{Rules, Size};
use crate::engine::puzzle::Stipulation;
use crate::game::Game;
use crate::games::GameKind;
use crate::session::Session;
use crate::text::format_count;
use crate::tui::choices::PUZZLE_GAMES;
use crate::tui::compositor::Context;
use crate::tui::effects::engine::{EngineResponse, EngineTask};
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

const DAILY_PUZZLE_GAME: GameKind = GameKind::Four(Rules::Super(Size::new(6).unwrap()));

/// The length of the daily puzzle in moves, from Monday to Sunday.
const DAILY_PUZZLE_LENGTHS: [u8; 7] = [2, 2, 3, 3, 3, 4, 4];

const MAX_DAYS_PER_YEAR: i64 = 366;

pub fn open_puzzle_menu(context: &mut Context) {
    context.open_screen(PuzzleMenu.into_screen());
}

struct PuzzleMenu;

#[derive(Clone, Copy)]
enum Action {
    StartSeries,
    StartDaily,
    SetGame(GameKind),
    Back,
}

impl FormScreen for PuzzleMenu {
    type Action = Action;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Action> {
        let progress = context.env.settings.progress;
        let today = context.get_utc_date();
        let daily_label =
            if progress.last_daily_date == Some(today) { "Puzzle of the day: solved" } else { "Puzzle of the day" };
        let mut score = format!("You have solved {}.", format_count(progress.solved_count as usize, "puzzle"));
        if let streak @ 2.. = progress.get_current_streak(today) {
            score += &format!(" Your streak is {streak} days.");
        }
        let series_label = format!("Solve: a win in {}", progress.get_puzzle_length());
        let games = PUZZLE_GAMES.map(|kind| (kind.to_string(), kind));
        let mut rows = vec![
            FormRow::MenuItem(Button::new('s', series_label, Action::StartSeries)),
            FormRow::MenuItem(Button::new('d', daily_label, Action::StartDaily)),
            FormRow::Gap,
            FormRow::from_options("Game", games, context.env.settings.choices.puzzle_game, Action::SetGame),
            FormRow::Gap,
            FormRow::from_text(score),
        ];
        if !context.is_remote {
            rows.push(FormRow::from_note("For a file of problems, choose Open in the Library."));
        }
        let form = Form::new("Puzzles", rows, Action::Back).with_back_button().with_submit_action(Action::StartSeries);
        Form { width: 56, ..form }
    }

    fn handle_action(&mut self, action: Action, _: &mut FormState, context: &mut Context) {
        let (kind, date) = match action {
            Action::StartSeries => (context.env.settings.choices.puzzle_game, None),
            Action::StartDaily => (DAILY_PUZZLE_GAME, Some(context.get_utc_date())),
            Action::SetGame(kind) => return context.env.settings.choices.puzzle_game = kind,
            Action::Back => return context.close_screen(),
        };
        let source = PuzzleSource { kind, date, requested_length: None };
        super::open_exercise_screen(source, Session::new(kind.start()), context);
    }
}

struct PuzzleSource {
    kind: GameKind,
    /// The date of the daily puzzle, or `None` for the series.
    date: Option<Date>,
    /// The length in moves of the most recently requested puzzle.
    requested_length: Option<u8>,
}

impl ExerciseSource for PuzzleSource {
    fn format_title(&self) -> String {
        self.date.map_or_else(|| "Puzzles".to_owned(), |date| format!("Puzzle of {date}"))
    }

    fn load_next_exercise(&mut self, context: &mut Context) -> SourceResult {
        let (length, seed) = match self.date {
            Some(_) if self.requested_length.is_some() => return SourceResult::Close(None),
            Some(date) => {
                let seed = i64::from(date.year()) * MAX_DAYS_PER_YEAR + i64::from(date.day_of_year());
                (DAILY_PUZZLE_LENGTHS[date.weekday().to_monday_zero_offset() as usize], seed as u64)
            }
            None => {
                let time = context.get_system_time().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
                (context.env.settings.progress.get_puzzle_length(), time.as_micros() as u64)
            }
        };
        self.requested_length = Some(length);
        match Stipulation::new(self.kind, length) {
            Ok(stipulation) => SourceResult::Pending(EngineTask::Puzzle(stipulation, seed), "Making a puzzle…"),
            Err(error) => SourceResult::Finished(error.to_string()),
        }
    }

    fn handle_engine_response(&mut self, response: EngineResponse, _: &mut Context) -> SourceResult {
        let (EngineResponse::Puzzle(puzzle), Some(length)) = (response, self.requested_length) else {
            return SourceResult::Close(None);
        };
        let prompt = match length {
            1 => "Just one move wins at once. Find it.".to_owned(),
            _ => format!("Win in {length} moves against any defence. Just one first move does it."),
        };
        SourceResult::Ready(Exercise {
            heading: format!("Win in {length}"),
            prompt,
            side: puzzle.game.turn(),
            game: puzzle.game,
            goal: ExerciseGoal::WinIn(length),
            solution: Some(puzzle.key),
        })
    }

    fn record_attempt(&mut self, attempt: AttemptResult, context: &mut Context) {
        let progress = &mut context.env.settings.progress;
        match (attempt, self.date) {
            (AttemptResult::Failed, None) => progress.record_failed_puzzle(),
            (AttemptResult::Failed, Some(_)) => {}
            (AttemptResult::Solved { is_clean: true }, None) => progress.record_error_free_puzzle(),
            (AttemptResult::Solved { is_clean: false }, None) => progress.record_solved_puzzle(),
            (AttemptResult::Solved { .. }, Some(date)) => progress.record_daily_puzzle(date),
        }
    }
}
