//! Standard streams that cannot block a shutdown.

use std::io::{self, IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// Maximum time that a write may block once shutdown is requested.
const WRITE_TIMEOUT: Duration = Duration::from_millis(500);

/// Delay between a background job's attempts to read its terminal.
const READ_RETRY_INTERVAL: Duration = Duration::from_millis(100);

const READ_BUFFER_SIZE: usize = 8 * 1024;

/// Passes each read of standard input to `on_read`, on a new thread, until it breaks. An empty chunk is end of file.
///
/// # Errors
/// Returns an error if the thread cannot be spawned.
pub fn spawn_stdin_reader(
    mut on_read: impl FnMut(io::Result<Vec<u8>>) -> ControlFlow<()> + Send + 'static,
) -> io::Result<()> {
    let read_chunks = move || {
        let mut buffer = [0; READ_BUFFER_SIZE];
        loop {
            let chunk = io::stdin().read(&mut buffer).map(|length| buffer[..length].to_vec());
            // Reading fails while the job is in the background. A terminal that has hung up is no longer a terminal.
            if cfg!(unix) && chunk.is_err() && io::stdin().is_terminal() {
                thread::sleep(READ_RETRY_INTERVAL);
            } else if on_read(chunk).is_break() {
                break;
            }
        }
    };
    thread::Builder::new().spawn(read_chunks).map(drop)
}

/// An unbuffered writer that discards its output if the reader has stalled and shutdown is requested.
pub struct InterruptibleWriter<W> {
    /// `None` once a write has timed out.
    stream: Option<W>,
}

impl<W> InterruptibleWriter<W> {
    pub fn new(stream: W) -> Self {
        InterruptibleWriter { stream: Some(stream) }
    }
}

impl<W: Write + Send + 'static> Write for InterruptibleWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Without a handler, a signal terminates the process even during a write.
        if let Some(stream) = self.stream.as_mut().filter(|_| !super::has_handler()) {
            return write_and_flush(stream, bytes);
        }
        let Some(mut stream) = self.stream.take() else { return Ok(bytes.len()) };
        let (sender, receiver) = mpsc::channel();
        let owned_bytes = bytes.to_vec();
        thread::Builder::new().spawn(move || {
            let result = write_and_flush(&mut stream, &owned_bytes);
            _ = sender.send((stream, result));
        })?;
        loop {
            match receiver.recv_timeout(WRITE_TIMEOUT) {
                Ok((stream, result)) => {
                    self.stream = Some(stream);
                    return result;
                }
                Err(RecvTimeoutError::Timeout) if !super::is_requested() => {}
                Err(_) => return Ok(bytes.len()),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_and_flush(stream: &mut impl Write, bytes: &[u8]) -> io::Result<usize> {
    stream.write_all(bytes)?;
    stream.flush()?;
    Ok(bytes.len())
}
