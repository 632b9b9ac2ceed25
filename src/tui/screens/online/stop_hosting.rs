//! The confirmation dialog for stopping an embedded server that has guests.

use crate::tui::compositor::Context;
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;

struct StopHostingDialog {
    on_confirm: fn(&mut Context),
}

#[derive(Clone, Copy)]
enum Action {
    Stop,
    Cancel,
}

/// Disconnects, after a confirmation if that would stop a server with guests.
pub fn confirm_and_disconnect(context: &mut Context) {
    let disconnect: fn(&mut Context) = |context| context.connection.disconnect();
    if get_guest_count(context) > 0 {
        context.open_screen(StopHostingDialog { on_confirm: disconnect }.into_screen())
    } else {
        disconnect(context)
    }
}

/// Makes quitting require confirmation while guests are connected. While the dialog is open, Ctrl-C quits immediately.
pub fn update_quit_handler(context: &mut Context) {
    let is_confirming = std::mem::take(&mut context.connection.is_confirming_stop);
    let open_dialog: fn(&mut Context) =
        |context| context.open_screen(StopHostingDialog { on_confirm: Context::request_quit }.into_screen());
    context.quit_handler = (get_guest_count(context) > 0 && !is_confirming).then_some(open_dialog);
}

fn get_guest_count(context: &Context) -> usize {
    context.connection.server().map_or(0, |server| server.guest_count)
}

impl FormScreen for StopHostingDialog {
    type Action = Action;

    const IS_DIALOG: bool = true;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Action> {
        let subject = match get_guest_count(context) {
            1 => "1 guest is".to_owned(),
            count => format!("{count} guests are"),
        };
        let prompt = format!("{subject} connected to your server. Stop it? Games carry on when you next host.");
        let buttons = vec![Button::new('n', "Keep hosting", Action::Cancel), Button::new('y', "Stop", Action::Stop)];
        let rows = vec![FormRow::from_text(prompt), FormRow::Gap, FormRow::Buttons(buttons)];
        Form { width: 46, ..Form::new("Stop hosting", rows, Action::Cancel) }
    }

    fn handle_action(&mut self, action: Action, _: &mut FormState, context: &mut Context) {
        context.close_screen();
        if let Action::Stop = action {
            context.quit_handler = None;
            (self.on_confirm)(context);
        }
    }

    /// Runs before the tick of the lower screen that calls [`update_quit_handler`].
    fn handle_tick(&mut self, context: &mut Context) {
        context.connection.is_confirming_stop = true;
    }
}
