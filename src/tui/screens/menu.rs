//! The main menu.

use super::exercise::{lessons, puzzles};
use super::form_screen::{FormScreen, open_help};
use super::{library, new_game, preferences, saved_games};
use crate::tui::compositor::{Context, Screen, ScreenMessage};
use crate::tui::effects::storage::{StorageCommand, StorageEvent};
use crate::tui::widgets::form::{Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

#[derive(Default)]
struct MainMenu {
    is_listing_games: bool,
}

/// The callback of a menu entry.
pub type MenuCommand = fn(&mut Context);

#[derive(Clone, Copy)]
enum Action {
    Run(MenuCommand),
    Resume,
}

pub fn build_main_menu() -> impl Screen {
    MainMenu::default().into_screen()
}

/// Returns the entries that require no file access, which the SSH menu includes too. `wrap` converts each command to
/// the caller's action type.
pub fn build_shared_entries<A>(wrap: fn(MenuCommand) -> A, context: &Context) -> Vec<FormRow<A>> {
    let build_entry =
        |key, label: &str, command: MenuCommand| FormRow::MenuItem(Button::new(key, label, wrap(command)));
    let animation_label = if context.env.should_animate { "Animation: on" } else { "Animation: off" };
    vec![
        build_entry('e', &lessons::format_menu_label(&context.env.settings.progress), lessons::open_lesson_menu),
        build_entry('p', "Puzzles", puzzles::open_puzzle_menu),
        build_entry('h', "How to Play", open_help),
        build_entry('q', "Quit", Context::request_quit),
        FormRow::Gap,
        build_entry('t', "Settings", preferences::open_settings_form),
        build_entry('a', animation_label, Context::toggle_animation),
    ]
}

impl FormScreen for MainMenu {
    type Action = Action;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Action> {
        let build_entry = |key, label: &str, action| FormRow::MenuItem(Button::new(key, label, action));
        let mut rows = vec![
            build_entry('s', "Start", Action::Run(new_game::open_new_game_form)),
            build_entry('r', "Resume", Action::Resume),
            build_entry('l', "Library", Action::Run(library::open_library)),
            build_entry('o', "Online", Action::Run(super::online::open_server_menu)),
        ];
        rows.extend(build_shared_entries(Action::Run, context));
        Form::new_main_menu(rows)
    }

    fn handle_action(&mut self, action: Action, _: &mut FormState, context: &mut Context) {
        match action {
            Action::Run(command) => command(context),
            Action::Resume => {
                self.is_listing_games = true;
                context.push_storage_command(StorageCommand::ListSavedGames);
            }
        }
    }

    fn handle_message(&mut self, message: &ScreenMessage, _: &mut FormState, context: &mut Context) {
        if let ScreenMessage::Storage(StorageEvent::SavedGames(games, error)) = message {
            self.is_listing_games = false;
            saved_games::resume_or_list_games(games.clone(), context);
            if let Some(error) = error {
                context.set_notice(format!("Could not read {error}"));
            }
        }
    }

    fn is_waiting(&self) -> bool {
        self.is_listing_games
    }
}
