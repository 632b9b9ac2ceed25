//! Shutdown signal handling.

use std::io;

/// Registers handlers immediately, and returns a future that completes on SIGTERM, SIGINT or a terminal's SIGHUP.
#[cfg(unix)]
pub(super) fn register_shutdown_signals() -> io::Result<impl Future<Output = ()>> {
    use std::io::IsTerminal;

    use tokio::signal::unix::{SignalKind, signal};

    // With a SIGXFSZ handler, a write beyond the file size limit returns an error instead of killing the process.
    drop(signal(SignalKind::from_raw(signal_hook::consts::SIGXFSZ))?);
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    // Under `nohup`, standard error is not a terminal and SIGHUP must remain ignored.
    let mut hangup = io::stderr().is_terminal().then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            Some(()) = async { hangup.as_mut()?.recv().await } => {}
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Registers handlers immediately, and returns a future that completes on Ctrl-C or when the console closes.
#[cfg(windows)]
pub(super) fn register_shutdown_signals() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_c, ctrl_close};

    let mut close = ctrl_close()?;
    let mut interrupt = ctrl_c()?;
    Ok(async move {
        tokio::select! {
            _ = close.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
