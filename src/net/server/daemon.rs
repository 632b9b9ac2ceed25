//! The standalone server process: logging, the startup message and signal handling.

use std::io::{self, Write};
use std::mem::DropGuard;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use super::{Server, ServerError, ServerSettings};
use crate::net::protocol::SUBSYSTEM;
use crate::net::screen::ScreenFactory;

/// Maximum number of queued log lines. Further lines are dropped.
const LOG_QUEUE_CAPACITY: usize = 4096;

/// Maximum time that shutdown waits for the queued log lines to be written.
const LOG_FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// The input queue of the log thread. `None` stops the thread.
struct LogQueue(SyncSender<Option<Vec<u8>>>);

impl Write for &LogQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        _ = self.0.try_send(Some(line.to_vec()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Runs a server until a shutdown signal. Prints connection instructions, and logs to standard error.
///
/// # Errors
/// Returns an error if the server cannot start or its hub thread fails.
pub fn run_server(settings: ServerSettings, screen_factory: ScreenFactory) -> Result<(), ServerError> {
    let _log_guard = start_log()?;
    let data_directory = settings.data_directory.clone();
    let server = Server::start(settings, Some(screen_factory))?;
    // A failure to write to standard output must not stop the server.
    server.run_until_signal(|server| _ = print_startup_message(server, &data_directory, &mut io::stdout()))
}

/// Starts the log thread, so that a blocked standard error cannot stall games. Dropping the result flushes the log.
fn start_log() -> io::Result<impl Sized> {
    let (queue, lines) = mpsc::sync_channel::<Option<Vec<u8>>>(LOG_QUEUE_CAPACITY);
    let (finished_sender, finished) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        while let Ok(Some(line)) = lines.recv() {
            _ = io::stderr().write_all(&line);
        }
        _ = finished_sender.send(());
    })?;
    // This fails only if a global subscriber is already installed, which then receives the log.
    _ = tracing_subscriber::fmt().with_writer(Arc::new(LogQueue(queue.clone()))).with_target(false).try_init();
    Ok(DropGuard::new(queue, move |queue| {
        _ = queue.try_send(None);
        _ = finished.recv_timeout(LOG_FLUSH_TIMEOUT);
    }))
}

fn print_startup_message(server: &Server, data_directory: &Path, output: &mut impl Write) -> io::Result<()> {
    let address = server.listen_address();
    writeln!(output, "Listening on {address}")?;
    writeln!(output, "Host key fingerprint: {}", server.fingerprint())?;
    writeln!(output, "Data: {}\n\nTo play, run either of:", data_directory.display())?;
    server.format_connect_commands().iter().try_for_each(|command| writeln!(output, "  {command}"))?;
    writeln!(output, "Programs use the SSH subsystem {SUBSYSTEM}.\n")?;
    if address.ip().is_loopback() {
        writeln!(output, "Only this computer can connect. To let others in, use --listen 0.0.0.0:{}", address.port())?;
    }
    writeln!(output, "Press Ctrl-C to stop. Games in play carry on at the next start.")
}
