//! The dialog that selects the level of the server's computer player.

use crate::engine::Level;
use crate::games::GameKind;
use crate::net::protocol::{Request, TimeControl};
use crate::tui::compositor::{Context, Reply};
use crate::tui::screens::prompt::build_choice_dialog;
use crate::tui::widgets::scene::Button;

pub const SHORTCUT_KEY: char = 'v';

pub fn is_available(context: &Context) -> bool {
    context.connection.server().is_some_and(|server| server.has_computer)
}

/// Opens the level dialog for `game` and `clock`. `bind_request` creates the reply that sends a request.
pub fn open_level_dialog(
    game: GameKind,
    clock: Option<TimeControl>,
    bind_request: impl Fn(Request) -> Reply,
    context: &mut Context,
) {
    let build_entry = |(key, level): (char, Level)| {
        Button::new(key, level.name(), bind_request(Request::Create { game, clock, computer: Some(level) }))
    };
    let entries = ('1'..).zip(Level::ALL).map(build_entry).collect();
    let prompt = format!("{}, at which level?", game.format_title());
    context.open_screen(build_choice_dialog("Play the computer", Some(prompt), entries));
}
