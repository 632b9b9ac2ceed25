//! Rendering of the room screen.

use std::time::{Duration, Instant};

use super::{Action, RoomScreen, chat, is_sending_move, text};
use crate::game::Side;
use crate::net::protocol::{Presence, Request, RoomPhase};
use crate::net::replica::RoomReplica;
use crate::tui::compositor::Context;
use crate::tui::screens::online::computer;
use crate::tui::screens::{post_game, title_bar};
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::game_view::Footer;
use crate::tui::widgets::game_view::players::PlayersPanel;
use crate::tui::widgets::game_view::regions::GameRegions;
use crate::tui::widgets::page;
use crate::tui::widgets::scene::{Button, Scene};

pub fn draw_screen(screen: &RoomScreen, room: &RoomReplica, scene: &mut Scene<Action>, context: &Context) {
    let view = &screen.view;
    let env = &context.env;
    let regions = GameRegions::from_env(env);
    let kind = view.game().kind();
    let status_override = get_status_override(screen, room, context);
    let buttons = title_bar::build_buttons("Menu", Action::Title);
    page::draw_title_bar(scene, env.area, &kind.format_title(), context.caption.as_deref(), &buttons);
    scene.draw_nested(Action::Board, |scene| view.draw_board(scene, env));

    let side_to_move = view.session().to_move().filter(|_| status_override.is_none());
    let labels = Side::BOTH.map(|side| text::build_player_label(room, side, env));
    let players = PlayersPanel { kind, labels, side_to_move };
    let [panel, chat_area] = chat::split_panel(env);
    let moves_area = players.draw(scene, panel, "Players");
    scene.draw_nested(Action::Study, |scene| view.draw_moves(scene, moves_area, env));
    screen.chat.draw(scene, context);
    scene.add_target(chat_area, Action::FocusChat);

    let status = status_override.map_or_else(|| view.format_status(), str::to_owned);
    let detail = view.format_detail(format_detail(screen, room, env.now), env);
    let (buttons, focus_index) = build_footer_buttons(screen, room, context);
    let footer = Footer { status, detail, notice: context.notice.as_deref(), buttons, focus_index };
    // A long message may cover the move list and the chat, but not the clocks.
    footer.draw_with_players(scene, GameRegions { panel: moves_area.union(chat_area), ..regions }, &players);
}

/// Returns the text that replaces the turn status, if any.
fn get_status_override<'a>(screen: &RoomScreen, room: &RoomReplica, context: &'a Context) -> Option<&'a str> {
    let state = room.state();
    match state.phase {
        _ if let Some(outage) = &context.connection.server()?.outage_message => Some(outage),
        RoomPhase::Waiting if state.players.iter().all(Option::is_some) => {
            Some("Waiting for both players to be ready…")
        }
        RoomPhase::Waiting => Some("Waiting for an opponent…"),
        RoomPhase::Playing if is_sending_move(context) && screen.view.is_over() => Some("Sending your move…"),
        _ => None,
    }
}

/// Returns the text for the line below the status, if any.
fn format_detail(screen: &RoomScreen, room: &RoomReplica, now: Instant) -> Option<String> {
    let state = room.state();
    let message = text::format_status_message(room, now);
    if state.phase == RoomPhase::Over {
        let parts = screen.view.explain_outcome().into_iter().chain(message);
        return parts.reduce(|explanation, message| format!("{explanation} {message}"));
    }
    let chat_help = screen.chat.has_focus.then(|| "Enter sends. Esc returns to the board.".to_owned());
    message.or(chat_help).or_else(|| state.you.is_none().then(|| "You are watching.".to_owned()))
}

fn build_footer_buttons(
    screen: &RoomScreen,
    room: &RoomReplica,
    context: &Context,
) -> (Vec<Button<Action>>, Option<usize>) {
    let view = &screen.view;
    let state = room.state();
    let (mut buttons, focus_index) = if view.is_over() {
        (post_game::build_study_buttons(view.session(), Action::Study), None)
    } else {
        view.create_buttons(Action::Board, &context.env)
    };
    buttons.extend(build_player_buttons(room, &context.env));
    if state.phase == RoomPhase::Over && state.you.is_some() && context.has_engine {
        buttons.push(Button::new('x', "Mistakes", Action::OpenMistakes));
    }
    if state.phase == RoomPhase::Over {
        buttons.push(Button::new('s', "Save", Action::Save));
    }
    let is_awaiting_quick_match =
        state.phase == RoomPhase::Waiting && state.you.is_some() && state.invitation.is_none();
    if is_awaiting_quick_match && computer::is_available(context) {
        buttons.push(Button::new(computer::SHORTCUT_KEY, "Play the computer instead", Action::PlayComputer));
    }
    let chat_label = match screen.chat.unread_count {
        0 => "Chat".to_owned(),
        count => format!("Chat: {count} new"),
    };
    buttons.push(Button::new('t', chat_label, Action::FocusChat));
    (buttons, focus_index)
}

/// Returns the buttons for the requests that the local player can currently send. A spectator has none.
pub fn build_player_buttons(room: &RoomReplica, env: &Environment) -> Vec<Button<Action>> {
    let Some(own_side) = room.state().you else { return Vec::new() };
    let build_button = |key, label: &str, request| Button::new(key, label, Action::Send(request));
    let is_ready = room.player(own_side).is_some_and(|player| player.ready);
    let resign = Button::new('z', "Resign", Action::PromptResign);
    match room.state().phase {
        RoomPhase::Waiting | RoomPhase::Over if is_ready => Vec::new(),
        RoomPhase::Over if room.player(!own_side).is_none_or(|opponent| opponent.presence == Presence::Gone) => {
            Vec::new()
        }
        RoomPhase::Waiting => vec![build_button('n', "Ready", Request::Ready)],
        RoomPhase::Over => vec![build_button('n', "Rematch", Request::Ready)],
        RoomPhase::Playing if room.compute_claim_delay(!own_side, env.now) == Some(Duration::ZERO) => {
            vec![build_button('w', "Claim the win", Request::Claim), resign]
        }
        RoomPhase::Playing if room.state().draw_offer == Some(!own_side) => {
            // In a narrow window the longer label would displace the row of the clocks.
            let accept_label = if env.is_narrow() { "Accept" } else { "Accept draw" };
            vec![build_button('y', accept_label, Request::Draw), build_button('n', "Decline", Request::Decline), resign]
        }
        RoomPhase::Playing => vec![build_button('o', "Draw", Request::Draw), resign],
    }
}
