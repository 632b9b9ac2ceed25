//! State shared by all screens, and the queues of their effects and stack transitions.

use std::collections::HashSet;
use std::error::Error;
use std::time::{Instant, SystemTime};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::layer::{self, Layer};
use super::reply::Reply;
use super::screen::Screen;
use crate::record::library;
use crate::session::Session;
use crate::text::format_sentence;
use crate::tui::connection::ConnectionState;
use crate::tui::effects::Effect;
use crate::tui::effects::storage::{GameId, StorageCommand};
use crate::tui::widgets::environment::Environment;

/// A change to the screen stack, relative to the requesting screen.
pub enum Transition {
    Open(Box<dyn Layer>),
    /// Closes the requesting screen and all screens above it.
    Close,
    CloseAbove,
    Quit,
}

pub struct Context {
    pub env: Environment,
    /// An error or status message, cleared by the next key or click.
    pub notice: Option<String>,
    /// The connection status displayed in every title bar, while connected.
    pub caption: Option<String>,
    /// An alert from a screen that may be covered. Title bars display it instead of `caption`.
    pub banner: Option<&'static str>,
    /// Whether a server renders this interface for a remote user, who has no file access.
    pub is_remote: bool,
    /// Whether engine requests are served. A server may disable them.
    pub has_engine: bool,
    /// Overrides the default window title.
    pub window_title: Option<&'static str>,
    /// Total number of terminal bells requested.
    pub bell_count: u32,
    /// If set, the next [`Context::request_quit`] calls this instead of quitting, for example to confirm.
    pub quit_handler: Option<fn(&mut Context)>,
    /// The records whose latest state could not be autosaved.
    pub unsaved_ids: HashSet<GameId>,
    /// The user's name in the record of a game against the computer.
    pub user_name: String,
    pub connection: ConnectionState,
    /// The same moment on the monotonic and system clocks, used to convert `env.now` to a system time.
    pub epoch: (Instant, SystemTime),
    started_game_count: u64,
    effects: Vec<Effect>,
    transitions: Vec<Transition>,
}

impl Context {
    pub fn new(env: Environment) -> Context {
        Context {
            env,
            notice: None,
            caption: None,
            banner: None,
            is_remote: false,
            has_engine: true,
            window_title: None,
            bell_count: 0,
            quit_handler: None,
            unsaved_ids: HashSet::new(),
            user_name: library::DEFAULT_USER_NAME.to_owned(),
            connection: ConnectionState::default(),
            epoch: (env.now, SystemTime::UNIX_EPOCH),
            started_game_count: 0,
            effects: Vec::new(),
            transitions: Vec::new(),
        }
    }

    /// Pushes `screen` onto the stack.
    pub fn open_screen(&mut self, screen: impl Screen) {
        self.transitions.push(Transition::Open(layer::create_layer(screen)));
    }

    /// Closes the calling screen and all screens above it.
    pub fn close_screen(&mut self) {
        self.transitions.push(Transition::Close);
    }

    /// Closes the calling screen, and sends `reply`, if any.
    pub fn close_with_reply(&mut self, reply: Option<Reply>) {
        if let Some(reply) = reply {
            reply.send(());
        }
        self.close_screen();
    }

    /// Closes the calling screen, and opens `screen`.
    pub fn replace_screen(&mut self, screen: impl Screen) {
        self.close_screen();
        self.open_screen(screen);
    }

    /// Closes all screens above the calling screen.
    pub fn close_screens_above(&mut self) {
        self.transitions.push(Transition::CloseAbove);
    }

    pub fn request_quit(&mut self) {
        match self.quit_handler.take() {
            Some(handler) => handler(self),
            None => self.transitions.push(Transition::Quit),
        }
    }

    pub fn set_notice(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    /// Displays `error` as the notice.
    pub fn set_error_notice(&mut self, error: impl Error) {
        self.set_notice(format_sentence(error));
    }

    /// Displays the error of `result`, if any, as the notice.
    pub fn report_error<T>(&mut self, result: Result<T, impl Error>) {
        if let Err(error) = result {
            self.set_error_notice(error);
        }
    }

    /// Appends `notice` to the current notice, unless that already contains it.
    pub fn add_notice(&mut self, notice: String) {
        match &mut self.notice {
            Some(current) if current.contains(&notice) => {}
            Some(current) => *current = format!("{current} {notice}"),
            None => self.notice = Some(notice),
        }
    }

    pub fn push_effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn push_storage_command(&mut self, command: StorageCommand) {
        self.push_effect(Effect::Storage(command));
    }

    /// Returns the title bar's warning if the latest state of the record `id` could not be autosaved.
    pub fn get_autosave_warning(&self, id: GameId) -> Option<&'static str> {
        self.unsaved_ids.contains(&id).then_some("not saved")
    }

    /// Returns a copy of `session` with the date of `end_time` and the players' names, where it has none.
    pub fn add_default_tags(&self, session: &Session, end_time: SystemTime) -> Session {
        let mut session = session.clone();
        library::add_default_tags(&mut session, &self.user_name, end_time);
        session
    }

    /// Returns the system time of the current event.
    pub fn get_system_time(&self) -> SystemTime {
        self.epoch.1 + self.env.now.saturating_duration_since(self.epoch.0)
    }

    /// Returns the current date in UTC, which is independent of the user's time zone.
    pub fn get_utc_date(&self) -> Date {
        TimeZone::UTC.to_datetime(Timestamp::try_from(self.get_system_time()).unwrap_or_default()).date()
    }

    pub fn toggle_animation(&mut self) {
        self.env.should_animate ^= true;
        self.env.settings.is_animation_enabled = self.env.should_animate;
    }

    pub fn allocate_game_id(&mut self) -> GameId {
        self.started_game_count += 1;
        GameId::Started(self.started_game_count)
    }

    pub fn take_transitions(&mut self) -> Vec<Transition> {
        std::mem::take(&mut self.transitions)
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        self.effects.extend(self.connection.take_commands().into_iter().map(Effect::Network));
        std::mem::take(&mut self.effects)
    }
}
