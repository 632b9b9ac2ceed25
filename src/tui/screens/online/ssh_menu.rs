//! The main menu of a plain `ssh` session, in which Start and Resume refer to online games.

use super::router::MessageRouter;
use super::{lobby, seats};
use crate::tui::compositor::{Context, Screen, ScreenMessage};
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::screens::menu::{MenuCommand, build_shared_entries};
use crate::tui::widgets::form::{Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

#[derive(Default)]
struct SshMenu {
    router: MessageRouter,
}

pub fn build_ssh_menu() -> impl Screen {
    SshMenu::default().into_screen()
}

impl FormScreen for SshMenu {
    type Action = MenuCommand;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<MenuCommand> {
        let build_entry = |key, label: &str, command: MenuCommand| FormRow::MenuItem(Button::new(key, label, command));
        let mut rows =
            vec![build_entry('s', "Start", lobby::open_lobby), build_entry('r', "Resume", seats::request_seats)];
        rows.extend(build_shared_entries(|command| command, context));
        Form::new_main_menu(rows)
    }

    fn handle_action(&mut self, command: MenuCommand, _: &mut FormState, context: &mut Context) {
        command(context);
    }

    fn handle_message(&mut self, message: &ScreenMessage, _: &mut FormState, context: &mut Context) {
        if let ScreenMessage::Server(message) = message {
            self.router.handle_message(message, context);
        }
    }

    fn handle_tick(&mut self, context: &mut Context) {
        if self.router.poll_room_exit(context) {
            context.close_screens_above();
        }
        self.router.update_status(context);
    }
}
