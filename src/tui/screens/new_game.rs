//! The form that selects a game and an opponent.

use super::form_screen::FormScreen;
use super::game_picker;
use super::study::StudyScreen;
use crate::engine::Level;
use crate::game::Side;
use crate::games::GameKind;
use crate::session::{ComputerOpponent, Session};
use crate::tui::compositor::Context;
use crate::tui::widgets::form::{Field, Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

struct NewGameForm;

#[derive(Clone, Copy)]
enum Action {
    SetGame(GameKind),
    SetAgainstComputer(bool),
    SetLevel(Level),
    SetSide(Side),
    Start,
    Study,
    Back,
}

pub fn open_new_game_form(context: &mut Context) {
    let size = context.env.settings.choices.size.to_string();
    context.open_screen(NewGameForm.into_screen().with_text(Field::SIZE, &size));
}

impl FormScreen for NewGameForm {
    type Action = Action;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Action> {
        let choices = &context.env.settings.choices;
        let mut rows = game_picker::build_rows(choices, Action::SetGame);
        let opponents = [("Person at this keyboard", false), ("Computer", true)];
        let opponent_row =
            FormRow::from_options("Opponent", opponents, choices.is_against_computer, Action::SetAgainstComputer);
        rows.extend([FormRow::Gap, opponent_row]);
        if choices.is_against_computer {
            let sides = [("First", Side::First), ("Second", Side::Second)];
            let sides = sides.map(|(order, side)| (format!("{order} ({})", choices.game_kind.side_name(side)), side));
            let levels = Level::ALL.map(|level| (level.name(), level));
            rows.push(FormRow::from_options("Level", levels, choices.level, Action::SetLevel));
            rows.push(FormRow::from_options("Side", sides, choices.side, Action::SetSide));
        } else {
            rows.push(FormRow::from_read_only("Level", "for the computer only"));
            rows.push(FormRow::from_read_only("Side", "you take turns"));
        }
        rows.push(FormRow::Gap);
        rows.push(FormRow::Buttons(vec![
            Button::new('s', "Start", Action::Start),
            Button::new('t', "Study board", Action::Study),
            Button::new('b', "Back", Action::Back),
        ]));
        Form::new("New game", rows, Action::Back).with_submit_action(Action::Start)
    }

    fn handle_action(&mut self, action: Action, state: &mut FormState, context: &mut Context) {
        let choices = &mut context.env.settings.choices;
        match action {
            Action::SetGame(kind) => choices.game_kind = kind,
            Action::SetAgainstComputer(is_against_computer) => choices.is_against_computer = is_against_computer,
            Action::SetLevel(level) => choices.level = level,
            Action::SetSide(side) => choices.side = side,
            Action::Start => match game_picker::apply_selection(choices, state) {
                Ok(kind) => {
                    let mut session = Session::new(kind.start());
                    let computer = ComputerOpponent { side: !choices.side, level: choices.level };
                    session.opponent = choices.is_against_computer.then_some(computer);
                    context.close_screen();
                    super::open_local_game(session, context);
                }
                Err(error) => context.set_error_notice(error),
            },
            Action::Study => match game_picker::apply_selection(choices, state) {
                Ok(kind) => {
                    let study = StudyScreen::new(context.allocate_game_id(), Session::new(kind.start()), context);
                    context.replace_screen(study);
                }
                Err(error) => context.set_error_notice(error),
            },
            Action::Back => context.close_screen(),
        }
    }
}
