//! Switches the local terminal to full-screen mode, and restores it on every exit path.

use std::io::{self, Stdout, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::{execute, terminal};

#[cfg(windows)]
use super::legacy_console::LegacyConsole;
#[cfg(unix)]
use super::unix::is_in_background;
use crate::shutdown::InterruptibleWriter;
use crate::tui::renderer::{ENTER_FULL_SCREEN, LEAVE_FULL_SCREEN};
use crate::tui::widgets::theme::Theme;

/// The exit code of a Rust program that panics.
const PANIC_EXIT_CODE: i32 = 101;

/// The size that is assumed for each dimension that the terminal reports as 0.
const DEFAULT_COLUMNS: u16 = 80;
const DEFAULT_ROWS: u16 = 24;

type Output = InterruptibleWriter<Stdout>;

/// `Some` while the terminal is set up for the full screen.
static OUTPUT: Mutex<Option<Output>> = Mutex::new(None);

/// Holds the terminal in raw mode, on the alternate screen and with mouse tracking, until it is dropped.
///
/// A panic on any thread restores the terminal before its message is printed, and terminates the process.
#[derive(Debug)]
pub struct TerminalGuard(());

impl TerminalGuard {
    /// Installs the panic hook and acquires the terminal.
    pub fn enter() -> io::Result<TerminalGuard> {
        let previous_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic_info| {
            // Holding the lock prevents another thread from reacquiring the terminal.
            let mut output = lock_output();
            let was_acquired = output.is_some();
            restore_terminal(&mut output);
            previous_hook(panic_info);
            if was_acquired {
                std::process::exit(PANIC_EXIT_CODE);
            }
        }));
        let guard = TerminalGuard(());
        guard.acquire()?;
        Ok(guard)
    }

    /// Enters full-screen mode from any terminal state. In a background job it only releases the terminal.
    pub fn acquire(&self) -> io::Result<()> {
        let mut output = lock_output();
        restore_terminal(&mut output);
        if is_in_background() {
            return Ok(());
        }
        // Crossterm still assumes raw mode if the terminal was released in the background.
        #[cfg(unix)]
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        let output = output.insert(InterruptibleWriter::new(io::stdout()));
        // The Windows console requires API calls to enable escape sequences and mouse capture.
        #[cfg(windows)]
        crossterm::ansi_support::supports_ansi();
        if cfg!(windows) {
            execute!(io::stdout(), EnableMouseCapture)?;
        }
        write_text(output, ENTER_FULL_SCREEN)
    }

    /// Restores the terminal until the next [`TerminalGuard::acquire`].
    pub fn release(&self) {
        restore_terminal(&mut lock_output());
    }

    /// Returns whether the terminal is released.
    pub fn is_released(&self) -> bool {
        lock_output().is_none()
    }

    /// Writes `frame`, or discards it if the terminal is released.
    pub fn write_frame(&self, frame: &str) -> io::Result<()> {
        lock_output().as_mut().map_or(Ok(()), |output| write_text(output, frame))
    }
}

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        self.release();
    }
}

/// Returns the terminal's columns and rows.
pub fn get_size() -> (u16, u16) {
    let (columns, rows) = terminal::size().unwrap_or_default();
    (if columns == 0 { DEFAULT_COLUMNS } else { columns }, if rows == 0 { DEFAULT_ROWS } else { rows })
}

/// Returns `theme`, restricted to 16 colors and ASCII on a legacy Windows console.
pub fn restrict_theme(theme: Theme) -> Theme {
    #[cfg(windows)]
    if LegacyConsole::get().is_some() {
        let color_depth = if theme.has_color() { crate::tui::ColorDepth::Ansi16 } else { theme.color_depth };
        return Theme::new(color_depth, crate::tui::Charset::Ascii);
    }
    theme
}

/// Windows has no job control.
#[cfg(windows)]
fn is_in_background() -> bool {
    false
}

fn lock_output() -> MutexGuard<'static, Option<Output>> {
    OUTPUT.lock().unwrap_or_else(PoisonError::into_inner)
}

fn write_text(output: &mut Output, text: &str) -> io::Result<()> {
    #[cfg(windows)]
    if let Some(console) = LegacyConsole::get() {
        console.write_text(text);
        return Ok(());
    }
    output.write_all(text.as_bytes())
}

/// Leaves full-screen mode. Errors are ignored, because they indicate that the terminal was closed.
fn restore_terminal(output: &mut Option<Output>) {
    let Some(mut output) = output.take() else { return };
    if cfg!(windows) {
        _ = execute!(io::stdout(), DisableMouseCapture);
    }
    _ = write_text(&mut output, LEAVE_FULL_SCREEN);
    // The terminal's mode belongs to the foreground job.
    if !is_in_background() {
        _ = terminal::disable_raw_mode();
    }
}
