//! The lobby screen, which creates games and lists joinable rooms.

use std::time::Instant;

use super::room_list::{build_room_entries, format_time_control};
use super::{WIDE_FORM_WIDTH, computer, invitation, seats, send_request, stop_hosting, watch};
use crate::games::GameKind;
use crate::net::protocol::{Request, TimeControl};
use crate::tui::compositor::{Context, ReplyQueue};
use crate::tui::connection::ServerState;
use crate::tui::screens::form_screen::FormScreen;
use crate::tui::screens::game_picker;
use crate::tui::widgets::form::{Field, Form, FormRow, FormState};
use crate::tui::widgets::scene::Button;
use crate::tui::widgets::theme::Color;

/// The selectable time controls, as initial minutes and increment seconds per move.
const TIME_CONTROLS: [(u32, u32); 5] = [(1, 0), (3, 2), (5, 3), (10, 5), (30, 20)];

#[derive(Default)]
struct LobbyScreen {
    replies: ReplyQueue<Action>,
}

#[derive(Clone)]
enum Action {
    SetGame(GameKind),
    SetClock(Option<TimeControl>),
    QuickMatch,
    PlayComputer,
    CreateRoom,
    ToggleAlerts,
    Send(Request),
    Open(fn(&mut Context)),
    Leave,
}

pub fn open_lobby(context: &mut Context) {
    context.connection.expire_listing();
    context.connection.refresh_listing(context.env.now);
    let size = context.env.settings.choices.size.to_string();
    context.open_screen(LobbyScreen::default().into_screen().with_text(Field::SIZE, &size));
}

impl FormScreen for LobbyScreen {
    type Action = Action;

    fn build_form(&self, _: &FormState, context: &Context) -> Form<Action> {
        let server = context.connection.server();
        let clocks = TIME_CONTROLS.map(|(minutes, increment)| Some(TimeControl { seconds: 60 * minutes, increment }));
        let clocks =
            [None].into_iter().chain(clocks).map(|clock| (clock.map_or("none".to_owned(), format_time_control), clock));
        let leave_label = match server {
            _ if context.is_remote => "Back",
            Some(server) if !server.join_commands.is_empty() => "Stop hosting",
            _ => "Disconnect",
        };
        let mut play_buttons = vec![
            Button::new('s', "Quick match", Action::QuickMatch),
            Button::new('p', "Private room", Action::CreateRoom),
            Button::new('c', "Join by code", Action::Open(invitation::open_invitation_form)),
        ];
        if computer::is_available(context) {
            play_buttons.insert(1, Button::new(computer::SHORTCUT_KEY, "Computer", Action::PlayComputer));
        }
        let alerts_label = if context.env.settings.has_alerts_enabled { "Alerts: on" } else { "Alerts: off" };
        let mut rows = game_picker::build_rows(&context.env.settings.choices, Action::SetGame);
        rows.extend([
            FormRow::from_options("Clock", clocks, context.connection.time_control, Action::SetClock),
            FormRow::from_caption("minutes + seconds for each move"),
            FormRow::Gap,
            FormRow::Buttons(play_buttons),
            FormRow::Gap,
            FormRow::Buttons(vec![
                Button::new('r', "Resume", Action::Open(seats::request_seats)),
                Button::new('w', "Watch", Action::Open(watch::open_watch_menu)),
                Button::new('a', alerts_label, Action::ToggleAlerts),
                Button::new('b', leave_label, Action::Leave),
            ]),
        ]);
        rows.extend(server.into_iter().flat_map(build_dynamic_sections));
        let title = match server.and_then(|server| server.address.as_ref()) {
            Some(address) => format!("Lobby of {}", address.format_host_port()),
            None => "Lobby".to_owned(),
        };
        let form = Form::new(title, rows, Action::Leave).with_submit_action(Action::QuickMatch);
        Form { width: WIDE_FORM_WIDTH, has_dynamic_rows: true, ..form }
    }

    fn take_reply(&mut self) -> Option<Action> {
        self.replies.pop()
    }

    fn handle_action(&mut self, action: Action, state: &mut FormState, context: &mut Context) {
        let clock = context.connection.time_control;
        match action {
            Action::QuickMatch | Action::PlayComputer | Action::CreateRoom => {
                match (game_picker::apply_selection(&mut context.env.settings.choices, state), action) {
                    (Err(error), _) => context.set_error_notice(error),
                    (Ok(game), Action::QuickMatch) => send_request(Request::Quick { game, clock }, context),
                    (Ok(game), Action::PlayComputer) => {
                        let bind_request = |request| self.replies.bind_action(Action::Send(request));
                        computer::open_level_dialog(game, clock, bind_request, context);
                    }
                    (Ok(game), _) => send_request(Request::Create { game, clock, computer: None }, context),
                }
            }
            Action::ToggleAlerts => context.env.settings.has_alerts_enabled ^= true,
            Action::SetGame(kind) => context.env.settings.choices.game_kind = kind,
            Action::SetClock(clock) => context.connection.time_control = clock,
            Action::Send(request) => send_request(request, context),
            Action::Open(command) => command(context),
            Action::Leave if context.is_remote => context.close_screen(),
            Action::Leave => stop_hosting::confirm_and_disconnect(context),
        }
    }

    fn handle_tick(&mut self, context: &mut Context) {
        context.connection.refresh_listing(context.env.now);
    }

    fn get_next_tick(&self, context: &Context) -> Option<Instant> {
        context.connection.listing_deadline()
    }
}

/// Returns the sections that depend on the state of `server`, omitting empty ones.
fn build_dynamic_sections(server: &ServerState) -> Vec<FormRow<Action>> {
    let join_commands = server.join_commands.iter().map(|line| FormRow::from_text(format!("  {line}")));
    let should_display_key = server.is_newly_pinned && server.join_commands.is_empty();
    let new_key = server.fingerprint.iter().filter(|_| should_display_key).map(FormRow::from_note);
    let own_rooms = build_room_entries(&server.listing.seats, |room| Action::Send(seats::build_resume_request(room)));
    let waiting_rooms = build_room_entries(&server.listing.waiting, |room| {
        Action::Send(Request::Quick { game: room.game, clock: room.clock })
    });
    let mut rows = Vec::new();
    if let Some(message) = &server.outage_message {
        rows.extend([FormRow::Gap, FormRow::Text(message.clone(), Color::Warning)]);
    }
    for (heading, content) in [
        ("Others join with either of:", join_commands.collect()),
        ("This server is new to you. Its key is now pinned:", new_key.collect()),
        ("Your games:", own_rooms),
        ("Waiting for an opponent:", waiting_rooms),
    ] {
        if !content.is_empty() {
            rows.extend([FormRow::Gap, FormRow::from_text(heading)]);
            rows.extend(content);
        }
    }
    rows
}
