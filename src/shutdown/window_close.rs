//! Treats closing the console window on Windows as a shutdown request.
//!
//! Windows terminates the process as soon as the handler of that event returns, and the one in `ctrlc` returns at once.

use std::{io, thread};

use windows_sys::Win32::Foundation::{FALSE, TRUE};
use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

/// Installs a handler that never returns, which gives the process the few seconds that Windows allows to exit.
///
/// The newest handler runs first, so this must follow `ctrlc::set_handler`.
pub fn install_handler() -> io::Result<()> {
    // SAFETY: the handler is a plain function, which may run on any thread for the lifetime of the process.
    if unsafe { SetConsoleCtrlHandler(Some(handle_event), TRUE) } == FALSE {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

extern "system" fn handle_event(event: u32) -> BOOL {
    if event != CTRL_CLOSE_EVENT {
        return FALSE;
    }
    super::request_shutdown();
    loop {
        thread::park();
    }
}
