//! Runs the app on the local terminal, and executes its effects on worker threads.

mod autosave;
#[cfg(any(windows, test))]
mod console;
pub mod engine;
mod error;
mod event_sender;
mod job_queue;
#[cfg(windows)]
mod legacy_console;
mod list_loader;
mod network;
mod pending_games;
mod settings_file;
mod storage;
pub mod terminal;
#[cfg(unix)]
mod unix;

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

pub use autosave::{AutosaveError, UnsavedRecordError};
use engine::EngineThread;
pub use error::RunError;
use event_sender::{EventSender, RuntimeMessage};
use job_queue::JobQueue;
use storage::StorageQueue;
use terminal::TerminalGuard;

use super::app::App;
use super::effects::network::NetworkCommand;
use super::effects::storage::{ChangeKind, GameId, StorageCommand};
use super::effects::{Effect, Event};
#[cfg(unix)]
use super::input::InputParser;
use super::renderer::{Renderer, encode_clipboard_sequence};
use super::screens::InitialScreen;
use super::widgets::theme::Theme;
use crate::games::GameKind;
use crate::record::{SavedFiles, library};
use crate::shutdown;

/// Maximum time spent handling queued messages before a frame is rendered.
const MAX_BATCH_DURATION: Duration = Duration::from_millis(15);

/// Large enough for any realistic game record.
#[cfg(unix)]
const MAX_PASTE_BYTES: usize = 1 << 20;

/// The options of [`run_full_screen`].
pub struct RunOptions {
    pub start: InitialScreen,
    /// The file that the initial game was loaded from.
    pub path: Option<PathBuf>,
    /// The files that saving the initial game may overwrite.
    pub files: SavedFiles,
    pub theme: Theme,
    pub is_animation_enabled: bool,
    pub engine: crate::engine::Settings,
}

/// Returns the game that was last selected in the menu.
pub fn load_last_game_kind() -> GameKind {
    settings_file::load_settings().0.choices.game_kind
}

/// Runs the full screen until the user quits.
///
/// # Errors
/// Returns [`RunError`] if the terminal fails or anything is left unsaved. The terminal is restored by then.
pub fn run_full_screen(options: RunOptions) -> Result<(), RunError> {
    #[cfg(windows)]
    console::require_console()?;
    let mut app = App::new(terminal::restrict_theme(options.theme), terminal::get_size(), Instant::now());
    app.update_context(|context| network::load_profile(&mut context.connection));
    let (settings, load_error) = settings_file::load_settings();
    app.set_animation_enabled(options.is_animation_enabled && settings.is_animation_enabled);
    app.update_context(|context| {
        context.env.settings = settings;
        context.user_name = library::get_user_name();
        context.notice = load_error.map(|error| format!("Some settings were not read. {error}"));
    });

    let (sender, receiver) = EventSender::new();
    let shutdown_sender = sender.clone();
    shutdown::set_handler(move || shutdown_sender.send_message(RuntimeMessage::Stop))?;
    #[cfg(unix)]
    unix::spawn_signal_listener(sender.clone())?;
    let session = options.start.get_session();
    // A position or moves from the command line are in no file yet.
    let new_record = session.filter(|session| options.path.is_none() && session.outcome().is_none());
    let storage = storage::spawn_worker(options.path.zip(session), options.files, sender.clone())?;
    if let Some(session) = new_record {
        storage.push(StorageCommand::Autosave(GameId::INITIAL, session.clone(), ChangeKind::Play));
    }
    app.open_start_screen(options.start);
    let engine_sender = sender.clone();
    let mut runtime = Runtime {
        app,
        engine: EngineThread::spawn(options.engine, move |event| engine_sender.send_event(event))?,
        storage,
        settings: settings_file::spawn_writer(settings, sender.clone())?,
        network: network::spawn_worker(sender.clone())?,
        #[cfg(unix)]
        input_parser: InputParser::new(MAX_PASTE_BYTES),
        terminal: TerminalGuard::enter()?,
    };
    #[cfg(unix)]
    unix::spawn_input_reader(sender)?;
    #[cfg(windows)]
    console::spawn_input_reader(sender)?;
    let result = runtime.run_event_loop(&receiver);
    runtime.terminal.release();
    let records = runtime.storage.join().unwrap_or_default();
    let settings = runtime.settings.join().and_then(Result::err);
    if records.is_empty() && settings.is_none() { Ok(result?) } else { Err(RunError::Unsaved { settings, records }) }
}

struct Runtime {
    // Dropped first, so that the terminal is restored before the workers are joined.
    terminal: TerminalGuard,
    app: App,
    #[cfg(unix)]
    input_parser: InputParser,
    engine: EngineThread,
    storage: StorageQueue,
    settings: settings_file::SettingsQueue,
    network: JobQueue<NetworkCommand>,
}

impl Runtime {
    fn run_event_loop(&mut self, receiver: &Receiver<RuntimeMessage>) -> io::Result<()> {
        let mut renderer = Renderer::default();
        let mut message = RuntimeMessage::Event(Event::Tick);
        let mut batch_start_time = Instant::now();
        loop {
            match message {
                RuntimeMessage::Stop => return Ok(()),
                RuntimeMessage::Event(event) => self.handle_event(event)?,
                #[cfg(unix)]
                RuntimeMessage::InputBytes(bytes) => self.handle_input_bytes(&bytes)?,
                #[cfg(unix)]
                RuntimeMessage::Suspend => self.suspend()?,
                #[cfg(unix)]
                RuntimeMessage::Continue => self.resume()?,
            }
            if self.app.has_quit() {
                return Ok(());
            }
            if batch_start_time.elapsed() < MAX_BATCH_DURATION
                && let Ok(next_message) = receiver.try_recv()
            {
                message = next_message;
                continue;
            }
            #[cfg(unix)]
            if self.is_waiting_for_foreground() {
                self.resume()?;
            }
            self.terminal.write_frame(&renderer.refresh(&self.app))?;
            message = self.wait_for_message(receiver);
            batch_start_time = Instant::now();
        }
    }

    fn wait_for_message(&self, receiver: &Receiver<RuntimeMessage>) -> RuntimeMessage {
        let timers = [
            self.app.get_next_tick().map(|deadline| (deadline, RuntimeMessage::Event(Event::Tick))),
            #[cfg(unix)]
            self.input_parser.compute_deadline().map(|deadline| (deadline, RuntimeMessage::InputBytes(Vec::new()))),
            #[cfg(unix)]
            self.is_waiting_for_foreground()
                .then(|| (Instant::now() + unix::FOREGROUND_POLL_INTERVAL, RuntimeMessage::Event(Event::Tick))),
        ];
        let Some((deadline, timeout_message)) = timers.into_iter().flatten().min_by_key(|&(deadline, _)| deadline)
        else {
            return receiver.recv().unwrap_or(RuntimeMessage::Stop);
        };
        match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => timeout_message,
            Err(RecvTimeoutError::Disconnected) => RuntimeMessage::Stop,
        }
    }

    fn handle_event(&mut self, event: Event) -> io::Result<()> {
        let now = Instant::now();
        // `Instant` may not advance during system sleep, so the date cannot be derived from the start time.
        self.app.set_time(now, SystemTime::now());
        // A terminal error must not prevent the remaining effects, which may store the user's work.
        let mut result = Ok(());
        for effect in self.app.handle_event(event, now) {
            match effect {
                Effect::QueryEngine(query) => self.engine.set_query(query),
                Effect::Storage(command) => self.storage.push(command),
                Effect::SaveSettings(settings) => self.settings.push(settings),
                Effect::CopyToClipboard(text) => {
                    result = result.and(self.terminal.write_frame(&encode_clipboard_sequence(&text)))
                }
                #[cfg(unix)]
                Effect::Suspend => result = result.and(self.suspend()),
                // Windows has no job control.
                #[cfg(windows)]
                Effect::Suspend => {}
                Effect::Network(command) => self.network.push(command),
            }
        }
        result
    }
}

#[cfg(unix)]
impl Runtime {
    fn handle_input_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.terminal.is_released() && !bytes.is_empty() {
            return self.resume();
        }
        let events = self.input_parser.parse_bytes(bytes, Instant::now());
        events.into_iter().try_for_each(|input| self.handle_event(Event::from_input(input, MAX_PASTE_BYTES)))
    }

    fn suspend(&mut self) -> io::Result<()> {
        self.terminal.release();
        unix::suspend_process().or_else(|error| {
            self.resume()?;
            self.handle_event(Event::Notice(format!("Could not suspend: {error}")))
        })
    }

    fn is_waiting_for_foreground(&self) -> bool {
        self.terminal.is_released() && unix::has_job_control()
    }

    /// Reacquires the terminal, unless the job is in the background, and reads its size again.
    fn resume(&mut self) -> io::Result<()> {
        self.terminal.acquire()?;
        self.handle_event(unix::create_resize_event())
    }
}
