//! The Settings screen.

use super::form_screen::FormScreen;
use crate::tui::compositor::Context;
use crate::tui::settings::{CoachMode, Palette, SquareNotation};
use crate::tui::widgets::form::{Form, FormRow, FormState};

struct SettingsForm;

#[derive(Clone, Copy)]
enum Action {
    SetPalette(Palette),
    SetNotation(SquareNotation),
    SetCoach(CoachMode),
    Back,
}

pub fn open_settings_form(context: &mut Context) {
    context.open_screen(SettingsForm.into_screen());
}

impl FormScreen for SettingsForm {
    type Action = Action;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Action> {
        let settings = &context.env.settings;
        let palettes = Palette::ALL.map(|palette| (palette.name(), palette));
        let notations = SquareNotation::ALL.map(|notation| (notation.name(), notation));
        let mut rows = vec![
            FormRow::from_options("Theme", palettes, settings.palette, Action::SetPalette),
            FormRow::from_options("Squares", notations, settings.notation, Action::SetNotation),
        ];
        if !context.is_remote {
            let modes = CoachMode::ALL.map(|mode| (mode.name(), mode));
            let note = "The coach warns of a move that loses at once. On auto it helps against beginner and easy.";
            rows.push(FormRow::from_options("Coach", modes, settings.coach_mode, Action::SetCoach));
            rows.extend([FormRow::Gap, FormRow::from_note(note)]);
        }
        let form = Form::new("Settings", rows, Action::Back).with_back_button().with_submit_action(Action::Back);
        Form { width: 56, ..form }
    }

    fn handle_action(&mut self, action: Action, _: &mut FormState, context: &mut Context) {
        match action {
            Action::SetPalette(palette) => context.env.settings.palette = palette,
            Action::SetNotation(notation) => context.env.settings.notation = notation,
            Action::SetCoach(mode) => context.env.settings.coach_mode = mode,
            Action::Back => context.close_screen(),
        }
    }
}
