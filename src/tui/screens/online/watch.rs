//! The list of public games to spectate. The parent lobby screen refreshes the listing.

use super::room_list::build_room_entries;
use super::{WIDE_FORM_WIDTH, send_request};
use crate::net::protocol::{Request, RoomId};
use crate::tui::compositor::Context;
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Form, FormRow, FormState};

struct WatchMenu;

#[derive(Clone, Copy)]
enum Action {
    Watch(RoomId),
    Back,
}

pub fn open_watch_menu(context: &mut Context) {
    context.connection.expire_listing();
    context.open_screen(WatchMenu.into_screen());
}

impl FormScreen for WatchMenu {
    type Action = Action;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Action> {
        let rooms = context.connection.server().map_or(&[][..], |server| &server.listing.playing);
        let mut rows = build_room_entries(rooms, |room| Action::Watch(room.room));
        if rows.is_empty() {
            rows.push(FormRow::from_text("No public game is being played."));
        }
        let form = Form::new("Watch a game", rows, Action::Back).with_back_button();
        Form { width: WIDE_FORM_WIDTH, has_dynamic_rows: true, ..form }
    }

    fn handle_action(&mut self, action: Action, _: &mut FormState, context: &mut Context) {
        match action {
            Action::Watch(room) => send_request(Request::Watch { room }, context),
            Action::Back => context.close_screen(),
        }
    }
}
