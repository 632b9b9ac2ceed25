//! Reads input from the Windows console, which provides key events instead of bytes and has no paste event.
//!
//! A paste arrives as key events with no delay between them, and those are coalesced into one paste event.

use std::io;
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

/// Two characters that arrive within this interval start a paste.
const MIN_TYPING_INTERVAL: Duration = Duration::from_millis(8);

/// A paste ends after this idle time. A console delivers a long paste in chunks.
const PASTE_TIMEOUT: Duration = Duration::from_millis(150);

/// Returns an error if stdin is not a console. Some terminals provide pipes instead, which deliver no key events.
#[cfg(windows)]
pub fn require_console() -> io::Result<()> {
    use crossterm_winapi::{ConsoleMode, Handle};

    const ERROR_MESSAGE: &str =
        "this terminal has no Windows console; use Windows Terminal, or put 'winpty' before the command";
    ConsoleMode::from(Handle::input_handle()?).mode().map(drop).map_err(|_| io::Error::other(ERROR_MESSAGE))
}

#[cfg(windows)]
pub fn spawn_input_reader(sender: super::event_sender::EventSender) -> io::Result<()> {
    use crossterm::event::{poll, read};

    use super::event_sender::RuntimeMessage;

    let read_event = || read().map(|event| normalize_event(event, super::terminal::get_size));
    let poll_event = move |timeout| poll(timeout)?.then(read_event).transpose();
    let forward_input = move || {
        while let Ok(events) = read_event().and_then(|first| coalesce_paste(first, poll_event)) {
            for event in events {
                sender.send_event(crate::tui::effects::Event::Terminal(event));
            }
        }
        sender.send_message(RuntimeMessage::Stop);
    };
    std::thread::Builder::new().spawn(forward_input).map(drop)
}

/// Converts `event` to the equivalent event of a Unix terminal.
fn normalize_event(event: Event, get_window_size: impl Fn() -> (u16, u16)) -> Event {
    const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);
    let needs_alt_gr = |code: KeyCode| code.as_char().is_some_and(|character| !character.is_ascii_alphanumeric());
    match event {
        // Crossterm reports the size of the console buffer, plus one in each dimension.
        Event::Resize(..) => {
            let (columns, rows) = get_window_size();
            Event::Resize(columns, rows)
        }
        // Many keyboard layouts require AltGr for `#`, `@` or `[`.
        Event::Key(key) if key.modifiers.contains(ALT_GR) && needs_alt_gr(key.code) => {
            Event::Key(KeyEvent { modifiers: key.modifiers - ALT_GR, ..key })
        }
        _ => event,
    }
}

/// Returns `first` and the events that immediately follow it, with pasted keys merged. `poll_event` takes a timeout.
fn coalesce_paste(
    first: Event,
    mut poll_event: impl FnMut(Duration) -> io::Result<Option<Event>>,
) -> io::Result<Vec<Event>> {
    let Some(character) = to_pasted_character(&first) else { return Ok(vec![first]) };
    let mut text = String::from(character);
    let mut is_paste = false;
    let mut events = Vec::new();
    while let Some(event) = poll_event(if is_paste { PASTE_TIMEOUT } else { MIN_TYPING_INTERVAL })? {
        match to_pasted_character(&event) {
            Some(character) => {
                text.push(character);
                is_paste = true;
            }
            None if matches!(event, Event::Key(key) if key.kind == KeyEventKind::Release) => {}
            None => events.push(event),
        }
    }
    events.insert(0, if is_paste { Event::Paste(text) } else { first });
    Ok(events)
}

/// Returns the character that the key press `event` represents in pasted text.
fn to_pasted_character(event: &Event) -> Option<char> {
    let key = event.as_key_press_event()?;
    match key.code {
        KeyCode::Enter => Some('\n'),
        KeyCode::Tab => Some('\t'),
        _ if key.modifiers.contains(KeyModifiers::CONTROL) => None,
        code => code.as_char(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_key_press(key: char) -> Event {
        Event::Key(KeyCode::Char(key).into())
    }

    /// Coalesces the key `4` and `keys`, each given with its delay in milliseconds after the previous key release.
    fn coalesce_after_digit(keys: &[(u64, char)]) -> Vec<Event> {
        let release =
            Event::Key(KeyEvent::new_with_kind(KeyCode::Char('4'), KeyModifiers::NONE, KeyEventKind::Release));
        let mut events =
            keys.iter().flat_map(|&(delay_ms, key)| [(0, release.clone()), (delay_ms, create_key_press(key))]);
        let poll_event = |timeout| {
            Ok(events.next().filter(|&(delay_ms, _)| Duration::from_millis(delay_ms) < timeout).map(|(_, event)| event))
        };
        coalesce_paste(create_key_press('4'), poll_event).unwrap()
    }

    #[test]
    fn normalize_event_uses_window_size_and_strips_alt_gr() {
        let normalize = |event| normalize_event(event, || (80, 24));
        let create_alt_gr_key =
            |key| Event::Key(KeyEvent::new(KeyCode::Char(key), KeyModifiers::CONTROL | KeyModifiers::ALT));
        assert_eq!(normalize(Event::Resize(81, 9002)), Event::Resize(80, 24));
        assert_eq!(normalize(create_alt_gr_key('#')), create_key_press('#'));
        assert_eq!(normalize(create_alt_gr_key('q')), create_alt_gr_key('q'));
    }

    #[test]
    fn coalesce_paste_merges_simultaneous_keys_but_not_fast_typing() {
        assert_eq!(coalesce_after_digit(&[(0, '4'), (60, '5'), (0, '3')]), [Event::Paste("4453".to_owned())]);
        assert_eq!(coalesce_after_digit(&[(30, '4')]), [create_key_press('4')]);
    }
}
