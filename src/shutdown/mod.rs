//! Shutdown requests from the operating system, handled so that line mode and the full screen can save before exiting.

mod stdio;
#[cfg(windows)]
mod window_close;

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub use stdio::{InterruptibleWriter, spawn_stdin_reader};

static HANDLER: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Calls `handler` on each SIGINT, SIGTERM or SIGHUP, and on Windows on Ctrl-C, Ctrl-Break or closing the window.
///
/// On Unix, the calling thread and the threads that it spawns later can then use the terminal from a background job
/// without being stopped. `kill %1` continues a suspended job in the background, and that job must run in order to save.
///
/// # Errors
/// Returns an error if a handler is already installed or the operating system rejects it.
pub fn set_handler(handler: impl Fn() + Send + Sync + 'static) -> io::Result<()> {
    HANDLER.get_or_init(|| Box::new(handler));
    ctrlc::set_handler(request_shutdown).map_err(io::Error::other)?;
    #[cfg(unix)]
    (ctrlc::Signal::SIGTTIN | ctrlc::Signal::SIGTTOU).thread_block()?;
    #[cfg(windows)]
    window_close::install_handler()?;
    Ok(())
}

/// Records a shutdown request and calls the handler.
pub fn request_shutdown() {
    IS_REQUESTED.store(true, Ordering::SeqCst);
    if let Some(handler) = HANDLER.get() {
        handler();
    }
}

fn has_handler() -> bool {
    HANDLER.get().is_some()
}

fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::SeqCst)
}
