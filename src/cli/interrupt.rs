//! Standard input that reports end of file on a termination signal, so that the game can still be saved.

use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;
use std::process;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::engine::StopFlag;
use crate::shutdown;

/// The exit code that a shell reports for a process terminated by SIGINT.
pub const INTERRUPTED_EXIT_CODE: u8 = 130;

/// A signal later than this after the first one exits immediately. A single event may send several signals.
const SIGNAL_GRACE_PERIOD: Duration = Duration::from_secs(1);

/// Standard input that is read on a background thread. An empty chunk marks the end of input.
pub struct InterruptibleStdin {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    stop_flag: StopFlag,
}

impl InterruptibleStdin {
    /// Installs a handler so that Ctrl-C, a terminal hangup or a termination request sets `stop_flag` and ends input.
    pub fn start(stop_flag: StopFlag) -> io::Result<InterruptibleStdin> {
        let (sender, chunks) = mpsc::sync_channel(1);
        let wake_sender = sender.clone();
        let handler_flag = stop_flag.clone();
        let first_request_time = OnceLock::new();
        shutdown::set_handler(move || {
            if first_request_time.get_or_init(Instant::now).elapsed() > SIGNAL_GRACE_PERIOD {
                process::exit(INTERRUPTED_EXIT_CODE.into());
            }
            handler_flag.set();
            // If the channel is full, the reader is not blocked and will observe the flag.
            _ = wake_sender.try_send(Ok(Vec::new()));
        })?;
        shutdown::spawn_stdin_reader(move |chunk| {
            sender.send(chunk).map_or(ControlFlow::Break(()), ControlFlow::Continue)
        })?;
        Ok(InterruptibleStdin { chunks, chunk: Cursor::default(), stop_flag })
    }
}

impl Read for InterruptibleStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 && !self.stop_flag.is_set() {
            self.chunk = Cursor::new(self.chunks.recv().map_err(io::Error::other)??);
        }
        self.chunk.read(buffer)
    }
}
