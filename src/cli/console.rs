//! Buffered line input and text output over any reader and writer.

use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Write};
use std::time::{Duration, Instant};

use anstream::AutoStream;
use clap::ColorChoice;

use crate::shutdown::InterruptibleWriter;
use crate::text;

/// The maximum length of a move or command at the prompt.
const MAX_PROMPT_LINE_BYTES: usize = 4096;

/// The capacity of a pipe, so that a large board needs few writes.
const OUTPUT_BUFFER_BYTES: usize = 64 * 1024;

/// The column and row counts to assume if the terminal reports no size.
const DEFAULT_TERMINAL_SIZE: (u16, u16) = (80, 24);

/// The maximum time to keep validating potentially unbounded input after the output has closed.
const VALIDATION_TIMEOUT: Duration = Duration::from_secs(3);

/// The payload of the [`io::Error`] that ends a command whose standard output has no reader, as after `| head`.
#[derive(Debug, thiserror::Error)]
pub(super) enum ClosedOutputError {
    #[error("standard output is closed")]
    NothingToValidate,
    #[error("standard output is closed, and standard input has not ended")]
    InputNotValidated,
}

/// A line of input, with surrounding whitespace trimmed.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum InputLine {
    Text(String),
    /// A line over the length limit. Contains its escaped prefix.
    TooLong(String),
}

impl InputLine {
    /// Returns the line with control characters escaped.
    pub fn to_escaped_text(&self) -> std::borrow::Cow<'_, str> {
        match self {
            InputLine::Text(line) => text::visible(line),
            InputLine::TooLong(prefix) => prefix.into(),
        }
    }
}

/// The input and output streams of a command, and their terminal properties.
pub struct Console<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    output: BufWriter<Box<dyn Write + 'a>>,
    /// If set, the terminal echoes the input, so the console does not.
    is_input_terminal: bool,
    pub(super) is_output_terminal: bool,
    pub(super) is_color_enabled: bool,
    line_count: usize,
    /// The lines read so far, if capturing is enabled.
    captured_input: Option<String>,
    /// Whether writes to a closed output succeed.
    should_ignore_closed_output: bool,
    output_close_time: Option<Instant>,
}

impl<'a> Console<'a> {
    /// Creates a non-terminal console without color over `input` and `output`.
    pub fn from_streams(input: impl Read + 'a, output: impl Write + 'a) -> Self {
        Console {
            input: BufReader::new(Box::new(input)),
            output: BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, Box::new(output)),
            is_input_terminal: false,
            is_output_terminal: false,
            is_color_enabled: false,
            line_count: 0,
            captured_input: None,
            should_ignore_closed_output: false,
            output_close_time: None,
        }
    }

    /// Creates a console over standard input and output.
    pub fn from_stdio(color: ColorChoice) -> Self {
        let stdin = io::stdin();
        let stdout = io::stdout();
        let is_output_terminal = stdout.is_terminal();
        let is_color_enabled = match color {
            ColorChoice::Auto => is_output_terminal && AutoStream::choice(&stdout) != anstream::ColorChoice::Never,
            choice => choice == ColorChoice::Always,
        };
        let output: Box<dyn Write + Send> =
            if is_color_enabled { Box::new(AutoStream::always(stdout)) } else { Box::new(stdout) };
        Console {
            is_input_terminal: stdin.is_terminal(),
            is_output_terminal,
            is_color_enabled,
            ..Console::from_streams(stdin, InterruptibleWriter::new(output))
        }
    }

    /// Replaces the input stream with `input`. Must be called before the first read.
    pub(super) fn set_input(&mut self, input: impl Read + 'a) {
        self.input = BufReader::new(Box::new(input));
    }

    /// Discards writes after the output closes, for a command whose exit code depends on all of its input.
    pub(super) fn ignore_closed_output(&mut self) {
        self.should_ignore_closed_output = true;
    }

    pub(super) fn is_output_closed(&self) -> bool {
        self.output_close_time.is_some()
    }

    /// Handles the `error` of a write, which may mean that the reader has closed the pipe.
    #[cold]
    fn handle_write_error(&mut self, error: io::Error) -> io::Result<()> {
        const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
        let is_disconnected = cfg!(windows) && error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED);
        if error.kind() != io::ErrorKind::BrokenPipe && !is_disconnected {
            return Err(error);
        }
        if !self.should_ignore_closed_output {
            return Err(io::Error::other(ClosedOutputError::NothingToValidate));
        }
        self.output = BufWriter::new(Box::new(io::sink()));
        self.output_close_time = Some(Instant::now());
        Ok(())
    }

    /// Returns the number of lines read so far.
    pub(super) fn line_count(&self) -> usize {
        self.line_count
    }

    /// Starts capturing input lines for [`Console::take_captured_input`].
    pub(super) fn capture_input(&mut self) {
        self.captured_input = Some(String::new());
    }

    /// Returns text equivalent to the captured lines, with control characters other than tabs and newlines escaped.
    pub(super) fn take_captured_input(&mut self) -> String {
        self.captured_input.take().unwrap_or_default()
    }

    /// Returns the terminal's column and row counts, or `None` if the output is not a terminal.
    pub(super) fn query_terminal_size(&self) -> Option<(u16, u16)> {
        let size = self.is_output_terminal.then(|| terminal_size::terminal_size_of(io::stdout()))?;
        Some(size.map_or(DEFAULT_TERMINAL_SIZE, |(width, height)| (width.0, height.0)))
    }

    /// Prints `prompt` and reads a line, echoing it unless the terminal does. Returns `None` at the end of input.
    pub(super) fn prompt_line(&mut self, prompt: impl std::fmt::Display) -> io::Result<Option<InputLine>> {
        write!(self, "{prompt} > ")?;
        let line = self.read_line(MAX_PROMPT_LINE_BYTES)?;
        match &line {
            None => writeln!(self)?,
            Some(line) if !self.is_input_terminal => writeln!(self, "{}", line.to_escaped_text())?,
            Some(_) => {}
        }
        Ok(line)
    }

    /// Reads a line, buffering at most `max_bytes` plus the line ending. Returns `None` at the end of input.
    pub(super) fn read_line(&mut self, max_bytes: usize) -> io::Result<Option<InputLine>> {
        // The next read may block, and the peer may be waiting for the buffered output.
        if !self.input.buffer().contains(&b'\n') {
            self.flush()?;
        }
        match self.output_close_time {
            Some(_) if self.is_input_terminal => return Ok(None),
            Some(time) if time.elapsed() > VALIDATION_TIMEOUT && !is_stdin_a_file() => {
                return Err(io::Error::other(ClosedOutputError::InputNotValidated));
            }
            _ => {}
        }
        let mut bytes = Vec::new();
        if self.input.by_ref().take((max_bytes + "\r\n".len()) as u64).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        let has_newline = bytes.pop_if(|byte| *byte == b'\n').is_some();
        bytes.pop_if(|byte| has_newline && *byte == b'\r');
        let line = String::from_utf8_lossy(&bytes);
        self.line_count += 1;
        if let Some(captured) = &mut self.captured_input {
            let line = if bytes.len() <= max_bytes { line.trim() } else { &line };
            captured.push_str(&line.split('\t').map(text::visible).collect::<Vec<_>>().join("\t"));
            captured.push('\n');
        }
        let line = line.trim_start_matches('\u{feff}').trim();
        if bytes.len() <= max_bytes {
            return Ok(Some(InputLine::Text(line.to_owned())));
        }
        if !has_newline {
            self.input.skip_until(b'\n')?;
        }
        Ok(Some(InputLine::TooLong(format!("{}...", text::format_excerpt(line).trim_end_matches("...")))))
    }
}

fn is_stdin_a_file() -> bool {
    same_file::Handle::stdin().and_then(|stdin| stdin.as_file().metadata()).is_ok_and(|metadata| metadata.is_file())
}

impl Write for Console<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.output.write_all(bytes).or_else(|error| self.handle_write_error(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush().or_else(|error| self.handle_write_error(error))
    }
}
