//! The full-screen interface.
//!
//! An [`App`] is a stack of screens that consumes [`Event`]s and returns [`Effect`]s. It performs no I/O and reads no
//! clock, so it serves both the local terminal, where [`run_full_screen`] executes its effects, and SSH sessions.
//! A [`Renderer`] encodes its frames as terminal output.
//!
//! ```
//! use std::time::Instant;
//! use super_connect_four::tui::{App, Charset, ColorDepth, Renderer, Theme};
//!
//! let app = App::new(Theme::new(ColorDepth::Monochrome, Charset::Ascii), (80, 24), Instant::now());
//! assert!(Renderer::default().refresh(&app).contains("Resume"));
//! ```

mod app;
mod choices;
mod compositor;
mod connection;
mod effects;
mod input;
mod progress;
mod record_printer;
mod renderer;
mod runtime;
mod screens;
mod settings;
pub mod ssh;
mod widgets;

use std::time::Instant;

pub use app::App;
pub use effects::engine::{AnalysisDepth, EngineError, EngineQuery, EngineResponse, EngineTask};
pub use effects::storage::{ChangeKind, StorageCommand, StorageEvent};
pub use effects::{Effect, Event};
pub use renderer::Renderer;
pub use runtime::engine::EngineThread;
pub use runtime::terminal::TerminalGuard;
pub use runtime::{AutosaveError, RunError, RunOptions, UnsavedRecordError, load_last_game_kind, run_full_screen};
pub use screens::InitialScreen;
pub use widgets::theme::{Charset, ColorDepth, Theme};

impl App {
    /// Creates an app that displays the main menu. `size` is the window's columns and rows.
    pub fn new(theme: Theme, size: (u16, u16), now: Instant) -> App {
        App::with_initializer(theme, size, now, |context| context.open_screen(screens::menu::build_main_menu()))
    }

    /// Opens the `screen` that the command line selects.
    pub fn open_start_screen(&mut self, screen: InitialScreen) {
        self.update_context(|context| screen.open(context));
    }
}
