//! Output to a Windows console without escape sequence support, such as the legacy console or Wine's.
//!
//! The renderer's sequences are translated to console API calls on a separate screen buffer.

use std::io;
use std::sync::LazyLock;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};
use crossterm::terminal::{Clear, ClearType, DisableLineWrap};
use crossterm::{Command, cursor};
use crossterm_winapi::{Console, ConsoleMode, ScreenBuffer};

const ENABLE_VIRTUAL_TERMINAL_PROCESSING: u32 = 4;

/// The console's color codes, indexed by ANSI color.
const CONSOLE_COLORS: [u16; 8] = [0, 4, 2, 6, 1, 5, 3, 7];
const BRIGHT: u16 = 8;
const LIGHT_GRAY: u16 = 7;
const GRAY: u16 = 8;
const WHITE: u16 = 15;

pub struct LegacyConsole {
    main: ScreenBuffer,
    alternate: ScreenBuffer,
}

impl LegacyConsole {
    /// Returns the console, or `None` if it supports escape sequences.
    pub fn get() -> Option<&'static LegacyConsole> {
        static CONSOLE: LazyLock<Option<LegacyConsole>> = LazyLock::new(|| {
            let (main, alternate) = (ScreenBuffer::current().ok()?, ScreenBuffer::create().ok()?);
            try_escape_sequence(&alternate).is_err().then_some(LegacyConsole { main, alternate })
        });
        CONSOLE.as_ref()
    }

    /// Writes `text`. Errors are ignored: they occur if the window has shrunk, and a resize triggers another frame.
    pub fn write_text(&self, text: &str) {
        let mut interpreter = Interpreter { buffers: self, style: CellStyle::default(), text: String::new() };
        let mut parser = Parser::<DefaultCharAccumulator>::new();
        text.bytes().for_each(|byte| parser.advance(&mut interpreter, byte));
        _ = interpreter.flush();
    }
}

/// Fails if writing a sequence moves the cursor. Wine accepts the mode flag but prints sequences as text.
fn try_escape_sequence(hidden_buffer: &ScreenBuffer) -> io::Result<()> {
    let mode = ConsoleMode::from(hidden_buffer.handle().clone());
    mode.set_mode(mode.mode()? | ENABLE_VIRTUAL_TERMINAL_PROCESSING)?;
    let initial_position = hidden_buffer.info()?.cursor_pos();
    Console::from(hidden_buffer.handle().clone()).write_char_buffer(b"\x1b[0m")?;
    if hidden_buffer.info()?.cursor_pos() == initial_position { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) }
}

/// Interprets one frame. Each frame starts and ends in the default style, so no state persists between frames.
struct Interpreter<'a> {
    buffers: &'a LegacyConsole,
    style: CellStyle,
    /// The buffered text to write at the cursor.
    text: String,
}

impl Interpreter<'_> {
    fn flush(&mut self) -> io::Result<()> {
        let text = std::mem::take(&mut self.text);
        if !text.is_empty() {
            self.prepare_console()?.write_char_buffer(text.as_bytes())?;
        }
        Ok(())
    }

    /// Returns the alternate buffer's console, with its text attribute set to `style`.
    fn prepare_console(&self) -> io::Result<Console> {
        let console = Console::from(self.buffers.alternate.handle().clone());
        console.set_text_attribute(self.style.to_attribute())?;
        Ok(console)
    }

    fn execute_command(&mut self, action: u8, arguments: &[u16]) -> io::Result<()> {
        match (action, arguments) {
            (b'H', &[row, column]) => cursor::MoveTo(column.saturating_sub(1), row.saturating_sub(1)).execute_winapi(),
            (b'J', [2]) => self.prepare_console().and_then(|_| Clear(ClearType::All).execute_winapi()),
            (b'h', [25]) => cursor::Show.execute_winapi(),
            (b'l', [25]) => cursor::Hide.execute_winapi(),
            (b'l', [7]) => DisableLineWrap.execute_winapi(),
            (b'h', [1049]) => self.buffers.alternate.show(),
            (b'l', [1049]) => self.buffers.main.show(),
            (b'm', &[code]) => {
                self.style.apply_sgr_code(code);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

impl Perform for Interpreter<'_> {
    fn print(&mut self, character: char) {
        self.text.push(character);
    }

    /// The renderer's only control character is the bell.
    fn execute(&mut self, control: u8) {
        self.text.push(control.into());
    }

    fn csi_dispatch(&mut self, parameters: &Params, _: &[u8], _: bool, action: u8) {
        let arguments: Vec<u16> = parameters.iter().flatten().copied().collect();
        _ = self.flush();
        _ = self.execute_command(action, &arguments);
    }
}

/// The subset of the SGR state that a 16-color console supports.
#[derive(Default)]
struct CellStyle {
    foreground: Option<u16>,
    background: u16,
    is_dim: bool,
    is_reversed: bool,
}

impl CellStyle {
    fn apply_sgr_code(&mut self, code: u16) {
        let color = || CONSOLE_COLORS[usize::from(code % 10)] | if code >= 90 { BRIGHT } else { 0 };
        match code {
            0 => *self = CellStyle::default(),
            2 => self.is_dim = true,
            7 => self.is_reversed = true,
            30..=37 | 90..=97 => self.foreground = Some(color()),
            40..=47 | 100..=107 => self.background = color(),
            _ => {}
        }
    }

    /// Returns the text attribute: the foreground color in bits 0 to 3, and the background color in bits 4 to 7.
    fn to_attribute(&self) -> u16 {
        let foreground = match self.foreground {
            None if self.is_dim => GRAY,
            // Wine ignores the background color of light gray text.
            None | Some(LIGHT_GRAY) => WHITE,
            Some(color) => color,
        };
        if self.is_reversed { foreground << 4 | self.background } else { self.background << 4 | foreground }
    }
}
