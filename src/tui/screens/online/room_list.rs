//! Form entries for room summaries.

use crate::net::protocol::{RoomPhase, RoomSummary, TimeControl};
use crate::tui::widgets::form::FormRow;
use crate::tui::widgets::scene::Button;

pub fn build_room_entries<A>(rooms: &[RoomSummary], create_action: impl Fn(&RoomSummary) -> A) -> Vec<FormRow<A>> {
    rooms.iter().map(|room| FormRow::MenuItem(Button::without_key(describe_room(room), create_action(room)))).collect()
}

fn describe_room(room: &RoomSummary) -> String {
    let clock = room.clock.map_or_default(|clock| format!(" {}", format_time_control(clock)));
    let progress = match room.phase {
        RoomPhase::Waiting => String::new(),
        RoomPhase::Playing => format!(", move {}", room.plies / 2 + 1),
        RoomPhase::Over => ", finished".to_owned(),
    };
    let names: Vec<&str> = room.names.iter().flatten().map(|name| &**name).collect();
    format!("{}{clock}{progress}: {}", room.game.format_title(), names.join(" vs "))
}

/// Formats a time control as minutes and increment seconds (`5+3`), or as `90s+3` for a fractional minute.
pub fn format_time_control(TimeControl { seconds, increment }: TimeControl) -> String {
    if seconds % 60 == 0 { format!("{}+{increment}", seconds / 60) } else { format!("{seconds}s+{increment}") }
}
