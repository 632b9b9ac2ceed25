//! The screens. Each defines its state, actions, event handling and rendering.
//!
//! To add a screen:
//!
//! 1. Copy the most similar screen, and declare its module here. `preferences` is a full-page form, `prompt` is a
//!    dialog that sends a reply to its parent screen, and `clipboard` has custom rendering.
//! 2. Add an entry in `menu`. If the screen requires no file access, add it to the shared entries, so that the SSH
//!    menu includes it.
//! 3. Add its steps to `tests/suite/full_screen/small_window.rs`, which checks it at the minimum window size.

mod clipboard;
mod coach;
mod exercise;
mod form_screen;
mod game;
mod game_picker;
mod game_view_screen;
mod help;
mod library;
pub mod menu;
mod new_game;
pub mod online;
mod paste;
mod position_editor;
mod post_game;
mod preferences;
mod prompt;
mod save;
mod saved_games;
mod study;
mod text_editor;
mod title_bar;

use std::num::NonZero;

use game::GameScreen;
use study::StudyScreen;

use super::compositor::Context;
use super::effects::storage::GameId;
use crate::net::client::Address;
use crate::record::library::ListSource;
use crate::session::Session;

/// Opens a game screen for `session`. `game` imports `study`, so `study` calls this to avoid an import cycle.
fn open_local_game(session: Session, context: &mut Context) {
    let game = GameScreen::new(context.allocate_game_id(), session, context);
    context.open_screen(game);
}

/// The screen that the command line requests above the main menu.
pub enum InitialScreen {
    Menu,
    Game(Box<Session>),
    Study(Box<Session>),
    /// A game list, and the one-based number of a game to open from it.
    List(ListSource, Option<NonZero<usize>>),
    /// The lobby of a server, or the server menu if there is no address.
    Join(Option<Address>),
}

impl InitialScreen {
    /// Returns the record that is opened as [`GameId::INITIAL`], if any.
    pub(super) fn get_session(&self) -> Option<&Session> {
        if let InitialScreen::Game(session) | InitialScreen::Study(session) = self { Some(session) } else { None }
    }

    pub(super) fn open(self, context: &mut Context) {
        match self {
            InitialScreen::Menu => {}
            InitialScreen::Game(session) => context.open_screen(GameScreen::new(GameId::INITIAL, *session, context)),
            InitialScreen::Study(session) => {
                context.open_screen(StudyScreen::new(GameId::INITIAL, (*session).clone(), context).with_save_prompt());
                if session.problem_result.is_some() {
                    exercise::problem::open_problem(&session, None, context);
                }
            }
            InitialScreen::List(source, number) => library::open_list(source, number.map(NonZero::get), context),
            InitialScreen::Join(address) => online::join_server(address, context),
        }
    }
}
