//! Rendering of the exercise screen.

use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::Layout;

use super::{Action, ExercisePhase, ExerciseScreen};
use crate::game::{Game, Side};
use crate::tui::compositor::Context;
use crate::tui::screens::title_bar::{self, TitleAction};
use crate::tui::widgets::game_view::Footer;
use crate::tui::widgets::game_view::players::{PlayerLabel, PlayersPanel};
use crate::tui::widgets::game_view::regions::GameRegions;
use crate::tui::widgets::page;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text::wrap_text;
use crate::tui::widgets::theme::Color;

pub fn draw_screen(screen: &ExerciseScreen, scene: &mut Scene<Action>, context: &Context) {
    let view = &screen.view;
    let env = &context.env;
    let regions = GameRegions::from_env(env);
    let buttons = title_bar::build_buttons("Back", Action::Title);
    page::draw_title_bar(scene, env.area, &screen.source.format_title(), context.caption.as_deref(), &buttons);
    scene.draw_nested(Action::Board, |scene| view.draw_board(scene, env));

    let (status, color, message) = format_feedback(screen);
    let format_name = |side| match screen.get_exercise() {
        Some(exercise) if exercise.side == side => "You".to_owned(),
        Some(_) => "Computer".to_owned(),
        None => view.session().format_player_name(side),
    };
    let labels = Side::BOTH.map(|side| PlayerLabel { name: format_name(side), ..PlayerLabel::default() });
    let players = PlayersPanel { kind: view.game().kind(), labels, side_to_move: view.get_active_side() };
    let panel = players.draw(scene, regions.panel, "Players");
    let lines = wrap_text(message, panel.width.saturating_sub(4));
    let [message_area, moves_area] = Layout::vertical([Length(lines.len() as u16 + 2), Fill(1)]).areas(panel);
    let inner_area = scene.draw_frame(message_area, "", color);
    scene.draw_lines(inner_area, lines);
    // The move list has no click targets, because a click could reveal the solution.
    view.draw_moves(&mut Scene::new(scene), moves_area, env);

    // If the side panel is hidden, the message is displayed below the board.
    let detail = match view.format_priority_detail(env) {
        None if regions.panel.is_empty() => (Color::Plain, message.to_owned()),
        _ if view.get_active_side().is_none() => (Color::Plain, String::new()),
        _ => view.format_detail(None, env),
    };
    let (buttons, focus_index) = build_footer_buttons(screen, context);
    Footer { status, detail, notice: context.notice.as_deref(), buttons, focus_index }.draw(scene, regions);
}

/// Returns the status line, the color of the message, and the message for the current phase.
fn format_feedback(screen: &ExerciseScreen) -> (String, Color, &str) {
    let (heading, prompt) = screen.get_exercise().map_or(("", ""), |exercise| (&exercise.heading, &exercise.prompt));
    let side = screen.view.game().side_name(screen.view.game().turn());
    match &screen.phase {
        ExercisePhase::Loading(_, message) => ("One moment".to_owned(), Color::Faint, message),
        ExercisePhase::Solving => (format!("{side} to move. {heading}"), Color::Accent, prompt),
        ExercisePhase::Evaluating | ExercisePhase::Replying(..) => (format!("{side} replies…"), Color::Faint, prompt),
        ExercisePhase::Incorrect(reason) => ("Not that one".to_owned(), Color::Danger, reason),
        ExercisePhase::Solved(message) => ("Right!".to_owned(), Color::Success, message),
        ExercisePhase::Finished(message) => ("That is all".to_owned(), Color::Accent, message),
    }
}

fn build_footer_buttons(screen: &ExerciseScreen, context: &Context) -> (Vec<Button<Action>>, Option<usize>) {
    let hint = Button::new('i', "Hint", Action::Hint);
    let next = Button::new('n', "Next", Action::Next);
    let has_progress =
        screen.exercise.as_ref().is_some_and(|[initial, current]| initial.game.ply_count() < current.game.ply_count());
    let restart = has_progress.then(|| Button::new('u', "Restart", Action::Restart));
    match screen.phase {
        ExercisePhase::Solving => {
            let (mut buttons, focus_index) = screen.view.create_buttons(Action::Board, &context.env);
            buttons.extend(restart.into_iter().chain([hint, next]));
            (buttons, focus_index)
        }
        ExercisePhase::Incorrect(_) => {
            let retry = Button::new('t', "Try again", Action::Retry);
            ([retry].into_iter().chain(restart).chain([hint, next]).collect(), Some(0))
        }
        ExercisePhase::Solved(_) => (vec![next, Button::new('v', "Study", Action::Study)], Some(0)),
        ExercisePhase::Finished(_) => (vec![Button::without_key("Back", Action::Title(TitleAction::Leave))], Some(0)),
        ExercisePhase::Loading(..) | ExercisePhase::Evaluating | ExercisePhase::Replying(..) => (Vec::new(), None),
    }
}
