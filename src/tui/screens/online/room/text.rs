//! The text of the room screen: player labels, clocks and status messages.

use std::time::{Duration, Instant};

use crate::game::Side;
use crate::net::protocol::{Presence, RoomPhase};
use crate::net::replica::RoomReplica;
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::game_view::players::PlayerLabel;
use crate::tui::widgets::theme::Color;

/// A clock below this value is displayed in [`Color::Danger`].
const LOW_TIME_THRESHOLD: Duration = Duration::from_secs(20);

pub fn build_player_label(room: &RoomReplica, side: Side, env: &Environment) -> PlayerLabel {
    let Some(player) = room.player(side) else {
        return PlayerLabel { name: "(empty seat)".to_owned(), ..PlayerLabel::default() };
    };
    let suffix = match player.presence {
        _ if room.state().you == Some(side) => " (you)",
        Presence::Away => " (away)",
        Presence::Gone => " (left)",
        Presence::Here => "",
    };
    let clock = room.compute_remaining_time(side, env.now).map(|remaining| {
        let color = if remaining < LOW_TIME_THRESHOLD { Color::Danger } else { Color::Plain };
        env.theme.create_span(format_clock(remaining), color)
    });
    PlayerLabel { name: player.name.to_string(), suffix, badge: clock.unwrap_or_default() }
}

/// Returns the message for the invitation code, an absent player, a draw offer or a rematch, if any.
pub fn format_status_message(room: &RoomReplica, now: Instant) -> Option<String> {
    let state = room.state();
    let get_name = |side: Side| room.player(side).map_or("", |player| &*player.name);
    let absence = Side::BOTH.into_iter().find_map(|side| Some((side, room.compute_claim_delay(side, now)?)));
    match (state.phase, absence.filter(|_| state.you.is_some()), state.draw_offer) {
        (RoomPhase::Waiting, ..) if state.players.iter().all(Option::is_some) => None,
        (RoomPhase::Waiting, ..) => state.invitation.as_ref().map(|code| format!("Invitation code: {code}")),
        (RoomPhase::Over, ..) => format_rematch_status(room),
        (_, Some((absent, Duration::ZERO)), _) => {
            Some(format!("{} has gone. You may claim the win.", get_name(absent)))
        }
        (_, Some((absent, remaining)), _) => {
            Some(format!("{} is away. You may claim the win in {}.", get_name(absent), format_clock(remaining)))
        }
        (.., Some(side)) if state.you == Some(side) => Some("You have offered a draw.".to_owned()),
        (.., Some(side)) => Some(format!("{} offers a draw.", get_name(side))),
        (.., None) => None,
    }
}

fn format_rematch_status(room: &RoomReplica) -> Option<String> {
    let own_side = room.state().you?;
    let opponent = room.player(!own_side)?;
    match opponent.presence {
        Presence::Gone => Some(format!("{} has left.", opponent.name)),
        _ if opponent.ready => Some(format!("{} wants a rematch.", opponent.name)),
        _ => room.player(own_side)?.ready.then(|| format!("Waiting for {}.", opponent.name)),
    }
}

/// Formats `time` as minutes and seconds, such as `4:07`. Rounds up, so that only zero is formatted as `0:00`.
fn format_clock(time: Duration) -> String {
    let seconds = time.as_nanos().div_ceil(Duration::from_secs(1).as_nanos());
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// Returns the time at which the displayed value of a running clock or claim countdown next changes.
pub fn compute_next_clock_update(room: &RoomReplica, now: Instant) -> Option<Instant> {
    let clock = room.state().clocks.and_then(|clocks| room.compute_remaining_time(clocks.running?, now));
    let timers = Side::BOTH.map(|side| room.compute_claim_delay(side, now)).into_iter().chain([clock]).flatten();
    let compute_delay = |remaining: Duration| match remaining.subsec_nanos() {
        0 => Duration::from_secs(1),
        nanos => Duration::from_nanos(nanos.into()),
    };
    timers.filter(|remaining| !remaining.is_zero()).map(|remaining| now + compute_delay(remaining)).min()
}
