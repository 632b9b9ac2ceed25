//! The form that resumes an online game by its seat or by a guest's rejoin code.

use std::time::Instant;

use super::room_list::build_room_entries;
use super::{CODE_FIELD, WIDE_FORM_WIDTH, send_request};
use crate::net::protocol::{Request, RoomSummary};
use crate::tui::compositor::Context;
use crate::tui::connection::RequestPurpose;
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::widgets::form::{Form, FormRow, FormState};

struct ResumeForm;

#[derive(Clone)]
enum Action {
    Resume(Request),
    Rejoin,
    Back,
}

/// Requests the player's seats. The response is handled by [`resume_or_list_seats`].
pub fn request_seats(context: &mut Context) {
    if !context.connection.is_pending(&RequestPurpose::Resume) {
        context.connection.send_request(Request::List, RequestPurpose::Resume);
    }
}

/// Resumes the player's seat if there is exactly one, and otherwise opens the form.
pub fn resume_or_list_seats(context: &mut Context) {
    match get_seats(context) {
        [seat] => send_request(build_resume_request(seat), context),
        _ => context.open_screen(ResumeForm.into_screen()),
    }
}

pub fn build_resume_request(seat: &RoomSummary) -> Request {
    Request::Resume { room: Some(seat.room), side: seat.you }
}

fn get_seats(context: &Context) -> &[RoomSummary] {
    context.connection.server().map_or(&[], |server| &server.listing.seats)
}

impl FormScreen for ResumeForm {
    type Action = Action;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Action> {
        let mut rows = build_room_entries(get_seats(context), |seat| Action::Resume(build_resume_request(seat)));
        rows.push(if rows.is_empty() { FormRow::from_text("You have no game to resume here.") } else { FormRow::Gap });
        let prompt = FormRow::from_text("Rejoin code, if you played as a guest:");
        rows.extend([prompt, FormRow::Gap, FormRow::Field(CODE_FIELD)]);
        let form = Form::new("Resume", rows, Action::Back).with_buttons("Rejoin", Action::Rejoin, "Back");
        Form { width: WIDE_FORM_WIDTH, ..form }
    }

    fn handle_action(&mut self, action: Action, state: &mut FormState, context: &mut Context) {
        let code = state.get_text(CODE_FIELD).trim().to_owned();
        match action {
            Action::Resume(request) => send_request(request, context),
            Action::Rejoin if code.is_empty() => context.set_notice("Type the code first."),
            Action::Rejoin => send_request(Request::Rejoin { code }, context),
            Action::Back => context.close_screen(),
        }
    }

    fn handle_tick(&mut self, context: &mut Context) {
        context.connection.refresh_listing(context.env.now);
    }

    fn get_next_tick(&self, context: &Context) -> Option<Instant> {
        context.connection.listing_deadline()
    }
}
