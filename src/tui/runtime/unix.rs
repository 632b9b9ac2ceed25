//! Terminal input, signals and job control on Unix.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::thread;
use std::time::Duration;

use crossterm::event::Event as TerminalEvent;
use rustix::process::{Signal, getpgrp, getpid, getsid, kill_current_process_group, kill_process};
use signal_hook::consts::{SIGCONT, SIGQUIT, SIGTSTP, SIGWINCH};
use signal_hook::iterator::Signals;

use super::event_sender::{EventSender, RuntimeMessage};
use super::terminal;
use crate::shutdown::{self, InterruptibleWriter};
use crate::tui::effects::Event;

/// Interval at which a background job polls for the foreground. `fg` sends no signal to a running job.
pub const FOREGROUND_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Forwards the signals that [`shutdown::set_handler`] does not handle.
pub fn spawn_signal_listener(sender: EventSender) -> io::Result<()> {
    let mut signals = Signals::new([SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH])?;
    let forward_signals = move || {
        for signal in signals.forever() {
            match signal {
                SIGTSTP => sender.send_message(RuntimeMessage::Suspend),
                SIGCONT => sender.send_message(RuntimeMessage::Continue),
                SIGWINCH => sender.send_event(create_resize_event()),
                _ => shutdown::request_shutdown(),
            }
        }
    };
    thread::Builder::new().spawn(forward_signals).map(drop)
}

/// Returns an event with the terminal's current size. It causes a full repaint.
pub fn create_resize_event() -> Event {
    let (columns, rows) = terminal::get_size();
    Event::Terminal(TerminalEvent::Resize(columns, rows))
}

pub fn spawn_input_reader(sender: EventSender) -> io::Result<()> {
    shutdown::spawn_stdin_reader(move |chunk| match chunk {
        Ok(bytes) if !bytes.is_empty() => {
            sender.send_message(RuntimeMessage::InputBytes(bytes));
            ControlFlow::Continue(())
        }
        _ => {
            shutdown::request_shutdown();
            ControlFlow::Break(())
        }
    })
}

/// Returns whether a shell runs this process as a job. A terminal emulator or `ssh` can also run it directly.
pub fn has_job_control() -> bool {
    getsid(None).is_ok_and(|session| session != getpgrp())
}

/// Returns whether another process group owns the terminal.
pub fn is_in_background() -> bool {
    rustix::termios::tcgetpgrp(io::stdin()).is_ok_and(|group| group != getpgrp())
}

/// Stops the job and returns once it is continued. It uses SIGSTOP, because SIGTSTP is caught.
///
/// Without job control it only prompts for Enter: nothing would continue a stopped process, even to deliver SIGTERM.
pub fn suspend_process() -> io::Result<()> {
    if !has_job_control() {
        InterruptibleWriter::new(io::stdout()).write_all(b"Suspended. Press Enter to go on.\n")
    } else if is_in_background() {
        Ok(kill_process(getpid(), Signal::STOP)?)
    } else {
        // The shell may be waiting for a parent process in the same group.
        Ok(kill_current_process_group(Signal::STOP)?)
    }
}
