//! Parses the byte stream of a local or remote terminal into key, mouse and paste events.
//!
//! The stream may be split at any byte and delayed arbitrarily. No part of a sequence may be parsed as keys, because
//! digits play moves. This module finds the sequence boundaries, and `terminput` decodes each sequence.

mod control_string;

use std::time::{Duration, Instant};

use self::control_string::{ByteRole, ControlString};
use crossterm::event::{Event, KeyCode};

const ESCAPE: u8 = 0x1b;
const CSI: &[u8] = b"\x1b[";
const MOUSE_REPORT: &[u8] = b"\x1b[<";
const STRING_TERMINATOR: &[u8] = b"\x1b\\";
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

/// An escape byte with no following byte within this timeout is the Esc key.
const ESCAPE_TIMEOUT: Duration = Duration::from_millis(50);

/// An unconfirmed control string with no new byte within this timeout is replayed as keys.
const CONTROL_STRING_TIMEOUT: Duration = Duration::from_millis(500);

/// A single byte that arrives after this idle time is a typed key, and aborts any incomplete sequence.
const IDLE_TIMEOUT: Duration = Duration::from_secs(2);

/// Maximum buffered length of a sequence.
const MAX_SEQUENCE_BYTES: usize = 64;

#[derive(Debug)]
pub struct InputParser {
    /// The bytes of an incomplete sequence or character.
    pending: Vec<u8>,
    /// The number of `pending` bytes that were reported as keys after a timeout.
    reported_count: usize,
    control_string: Option<ControlString>,
    paste: Option<PasteBuffer>,
    max_paste_bytes: usize,
    last_byte_time: Option<Instant>,
}

#[derive(Debug, Default)]
struct PasteBuffer {
    bytes: Vec<u8>,
    is_truncated: bool,
}

impl InputParser {
    /// Creates a parser. A paste longer than `max_paste_bytes` is truncated, and `…` is appended to mark that.
    pub fn new(max_paste_bytes: usize) -> InputParser {
        InputParser {
            pending: Vec::new(),
            reported_count: 0,
            control_string: None,
            paste: None,
            max_paste_bytes,
            last_byte_time: None,
        }
    }

    /// Returns the events that `bytes` completes. If `bytes` is empty, only the timeouts at `now` are processed.
    pub fn parse_bytes(&mut self, bytes: &[u8], now: Instant) -> Vec<Event> {
        let mut events = Vec::new();
        if bytes.is_empty() {
            if self.compute_deadline().is_some_and(|deadline| deadline <= now) {
                self.replay_control_string(now, &mut events);
                self.report_pending(&mut events);
            }
            return events;
        }
        let is_typed = bytes.len() == 1 && self.last_byte_time.is_some_and(|time| now - time > IDLE_TIMEOUT);
        if self.control_string.as_mut().is_some_and(|string| string.begin_read(bytes, is_typed)) {
            self.replay_control_string(now, &mut events);
        }
        if !self.is_continued_by(bytes, is_typed) {
            self.clear_pending();
            self.paste = None;
        }
        self.last_byte_time = Some(now);
        for &byte in bytes {
            self.push_byte(byte, now, &mut events);
        }
        events
    }

    /// Returns the time at which the buffered bytes are reported as keys, or `None` if they cannot be keys.
    pub fn compute_deadline(&self) -> Option<Instant> {
        let timeout = match &self.control_string {
            Some(string) => string.get_replay_timeout(),
            None => self.get_pending_key().map(|_| ESCAPE_TIMEOUT),
        };
        Some(self.last_byte_time? + timeout?)
    }

    fn get_pending_key(&self) -> Option<KeyCode> {
        match (&self.pending[..], self.reported_count) {
            ([ESCAPE], 0) => Some(KeyCode::Esc),
            (CSI, 1) => Some(KeyCode::Char('[')),
            _ => None,
        }
    }

    /// Reports the pending bytes as keys. They remain buffered, because the rest of a sequence may be delayed.
    fn report_pending(&mut self, events: &mut Vec<Event>) {
        events.extend(self.get_pending_key().map(|key| Event::Key(key.into())));
        self.reported_count = self.pending.len();
    }

    /// Reports the buffered bytes as keys. The string remains open if the rest of its header may be delayed.
    fn replay_control_string(&mut self, now: Instant, events: &mut Vec<Event>) {
        let Some(mut string) = self.control_string.take() else { return };
        for byte in string.take_keys() {
            self.push_byte(byte, now, events);
        }
        if string.is_header_incomplete() {
            self.control_string = Some(string);
        }
    }

    fn is_continued_by(&self, bytes: &[u8], is_typed: bool) -> bool {
        let is_reported = self.reported_count == self.pending.len();
        match (&self.pending[..], bytes) {
            _ if self.pending.starts_with(MOUSE_REPORT) => true,
            ([ESCAPE], [b'[', ..] | [b'O', b'A'..=b'S', ..]) | (CSI, [b'<', ..] | [b'0'..=b'9', _, ..]) => true,
            ([ESCAPE], [byte, ..]) if ControlString::open(&[ESCAPE, *byte], None).is_some() => !is_typed,
            ([ESCAPE], [b'\\', ..]) => !is_typed,
            ([ESCAPE] | CSI, _) if is_reported => false,
            _ => !is_typed,
        }
    }

    fn clear_pending(&mut self) {
        self.pending.clear();
        self.reported_count = 0;
    }

    fn push_byte(&mut self, byte: u8, now: Instant, events: &mut Vec<Event>) {
        if self.paste.is_some() {
            return self.push_pasted_byte(byte, events);
        }
        if let Some(mut string) = self.control_string.take() {
            match string.push(byte, now) {
                ByteRole::Content => return self.control_string = Some(string),
                ByteRole::Terminator => return,
                ByteRole::NewSequence => self.pending.push(ESCAPE),
                ByteRole::Key => string.take_keys().into_iter().for_each(|key| self.push_byte(key, now, events)),
            }
        }
        let is_in_parameters =
            self.pending.strip_prefix(CSI).is_some_and(|parameters| parameters.iter().copied().all(is_parameter_byte));
        if byte == ESCAPE || is_in_parameters && !matches!(byte, b' '..=b'~') {
            // `byte` cannot continue the pending sequence, which is therefore complete or invalid.
            self.report_pending(events);
            self.clear_pending();
        } else if is_in_parameters && is_parameter_byte(byte) {
            if self.pending.len() < MAX_SEQUENCE_BYTES {
                self.pending.push(byte);
            }
            return;
        }
        self.pending.push(byte);
        match &self.pending[..] {
            [ESCAPE] | CSI => {}
            STRING_TERMINATOR => self.clear_pending(),
            sequence if let Some(string) = ControlString::open(sequence, (self.reported_count == 0).then_some(now)) => {
                self.clear_pending();
                self.control_string = Some(string);
            }
            PASTE_START => {
                self.clear_pending();
                self.paste = Some(PasteBuffer::default());
            }
            sequence => match terminput::Event::parse_from(sequence) {
                Ok(None) if !sequence.starts_with(MOUSE_REPORT) && sequence.len() < MAX_SEQUENCE_BYTES => {}
                result => {
                    let event = result.ok().flatten();
                    events.extend(event.and_then(|event| terminput_crossterm::to_crossterm(event).ok()));
                    self.clear_pending();
                }
            },
        }
    }

    fn push_pasted_byte(&mut self, byte: u8, events: &mut Vec<Event>) {
        let Some(paste) = &mut self.paste else { return };
        paste.bytes.push(byte);
        // The trailing bytes are always retained, so that `PASTE_END` can be detected.
        if paste.bytes.len() > self.max_paste_bytes + PASTE_END.len() {
            paste.bytes.remove(self.max_paste_bytes);
            paste.is_truncated = true;
        }
        if let Some(text) = paste.bytes.strip_suffix(PASTE_END) {
            let suffix = if paste.is_truncated { "…" } else { "" };
            events.push(Event::Paste(String::from_utf8_lossy(text).into_owned() + suffix));
            self.paste = None;
        }
    }
}

/// Returns whether `byte` is a parameter or intermediate byte of a control sequence.
fn is_parameter_byte(byte: u8) -> bool {
    matches!(byte, b' '..=b'?')
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const MAX_PASTE_BYTES: usize = 100;

    /// Parses each of `chunks`, and after each advances the clock by `gap` and processes the timeouts.
    fn parse_chunks(chunks: &[&[u8]], gap: Duration) -> Vec<Event> {
        let mut parser = InputParser::new(MAX_PASTE_BYTES);
        let mut now = Instant::now();
        let mut events = Vec::new();
        for chunk in chunks {
            events.extend(parser.parse_bytes(chunk, now));
            now += gap;
            events.extend(parser.parse_bytes(b"", now));
        }
        events
    }

    fn create_key_event(code: KeyCode) -> Event {
        Event::Key(code.into())
    }

    #[test]
    fn sequences_split_at_every_byte_yield_same_events() {
        let bytes = "é\x1b[A\x1b\x1b[<0;3;4M\x1b[200~q\x1b[201~".as_bytes();
        let expected = parse_chunks(&[bytes], Duration::ZERO);
        assert_matches!(&expected[..], [Event::Key(_), Event::Key(_), Event::Key(_), Event::Mouse(_), Event::Paste(_)]);
        assert_eq!(parse_chunks(&bytes.chunks(1).collect::<Vec<_>>(), Duration::ZERO), expected);
    }

    #[test]
    fn delayed_mouse_report_or_paste_yields_no_digit_keys() {
        for sequence in [&b"\x1b[<35;12;14M"[..], b"\x1b[200~4453\x1b[201~"] {
            let expected = parse_chunks(&[sequence], Duration::ZERO);
            let gaps = [ESCAPE_TIMEOUT, 10 * IDLE_TIMEOUT];
            for (index, gap) in (1..sequence.len() - 1).flat_map(|index| gaps.map(|gap| (index, gap))) {
                let mut events = parse_chunks(&[&sequence[..index], &sequence[index..]], gap);
                events.retain(|event| *event != create_key_event(KeyCode::Esc));
                assert_eq!(events, expected, "split at {index}");
            }
        }
        let bytewise_events = parse_chunks(&b"\x1b[<35;12;14M".chunks(1).collect::<Vec<_>>(), 10 * IDLE_TIMEOUT);
        assert_matches!(&bytewise_events[..], [_, _, Event::Mouse(_)]);
    }

    #[test]
    fn bytes_after_escape_timeout_yield_keys() {
        let expected = [KeyCode::Esc, KeyCode::Char('['), KeyCode::Char('3'), KeyCode::Esc, KeyCode::Char('4')];
        assert_eq!(parse_chunks(&[b"\x1b", b"[", b"3", b"\x1b", b"4"], ESCAPE_TIMEOUT), expected.map(create_key_event));
    }

    #[test]
    fn unknown_or_oversized_sequence_is_discarded() {
        let oversized = [CSI, &[b'1'; 1000], b"x"].concat();
        let events = parse_chunks(&[b"\x1b[>41;354;0c", &oversized, b"q"], Duration::ZERO);
        assert_eq!(events, [create_key_event(KeyCode::Char('q'))]);
    }

    const ALT_INTRODUCERS: [&[u8]; 5] = [b"\x1b]", b"\x1bP", b"\x1b_", b"\x1b^", b"\x1bX"];
    const C1_INTRODUCERS: [&[u8]; 7] = [b"\x9d", b"\x90", b"\x9f", b"\x9e", b"\x98", b"\xc2\x9d", b"\xc2\x90"];
    const INTRODUCERS: [&[&[u8]]; 2] = [&ALT_INTRODUCERS, &C1_INTRODUCERS];
    const TERMINATORS: [&[u8]; 6] = [b"\x07", b"\x1b\\", b"\x9c", b"\xc2\x9c", b"\x18", b"\x1a"];
    const RESPONSES: [&str; 5] = ["11;rgb:2020/2121/3030", "1$r0m", ">|XTerm(390)", "Gi=31;OK", "2;Ü12 ✓34\r\n5"];

    /// Parses `chunks` and then the key `q`. Omits the Esc key, which a gap after an escape byte must produce.
    fn parse_chunks_then_key(chunks: &[&[u8]], gap: Duration) -> Vec<Event> {
        let mut events = parse_chunks(&[chunks, &[b"q"]].concat(), gap);
        events.retain(|event| *event != create_key_event(KeyCode::Esc));
        events
    }

    #[test]
    fn control_string_split_once_with_any_gap_yields_no_keys() {
        let gaps = [Duration::ZERO, ESCAPE_TIMEOUT, CONTROL_STRING_TIMEOUT, 10 * IDLE_TIMEOUT];
        let endings =
            RESPONSES.map(|response| TERMINATORS.map(|terminator| [response.as_bytes(), terminator].concat()));
        for introducer in INTRODUCERS.concat() {
            for ending in endings.as_flattened() {
                let bytes = [introducer, ending].concat();
                for (index, gap) in (1..bytes.len()).flat_map(|index| gaps.map(|gap| (index, gap))) {
                    let (head, tail) = bytes.split_at(index);
                    let events = parse_chunks_then_key(&[head, tail], gap);
                    assert_eq!(events, [create_key_event(KeyCode::Char('q'))], "{} after {gap:?}", tail.escape_ascii());
                }
            }
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn control_string_with_any_content_split_anywhere_yields_no_keys(
            introducer in select(INTRODUCERS.concat()),
            content in "[0-9]{1,9}|[ -~Ü✓]{1,80}",
            terminator in select(&TERMINATORS),
            splits in prop::collection::vec(any::<Index>(), 0..40),
            gap_millis in 0..CONTROL_STRING_TIMEOUT.as_millis() as u64,
        ) {
            let bytes = [introducer, content.as_bytes(), terminator].concat();
            let mut indices: Vec<_> = splits.iter().map(|split| split.index(bytes.len())).collect();
            indices.extend([0, bytes.len()]);
            indices.sort();
            indices.dedup();
            let chunks: Vec<_> = indices.array_windows().map(|&[start, end]| &bytes[start..end]).collect();
            let events = parse_chunks_then_key(&chunks, Duration::from_millis(gap_millis));
            prop_assert_eq!(events, [create_key_event(KeyCode::Char('q'))]);
        }
    }

    #[test]
    fn control_string_ended_by_another_sequence_yields_only_that_sequence() {
        for introducer in INTRODUCERS.concat() {
            let events = parse_chunks(&[introducer, b"1234\x1b]11;22\x1b[A"], ESCAPE_TIMEOUT);
            assert_eq!(events, [create_key_event(KeyCode::Up)]);
        }
    }

    #[test]
    fn keys_after_alt_introducer_are_replayed() {
        let (three, four) = (create_key_event(KeyCode::Char('3')), create_key_event(KeyCode::Char('4')));
        for alt_key in ALT_INTRODUCERS {
            for gap in [CONTROL_STRING_TIMEOUT, 10 * IDLE_TIMEOUT] {
                let expected = [three.clone(), four.clone(), create_key_event(KeyCode::Enter)];
                assert_eq!(parse_chunks(&[alt_key, b"3", b"4", b"\r"], gap), expected);
                assert_eq!(parse_chunks(&[alt_key, b"34\r"], gap), expected);
                assert_eq!(parse_chunks(&[alt_key, b"\x1b"], gap), [create_key_event(KeyCode::Esc)]);
            }
            let events = parse_chunks(&[alt_key, b"3", b"\x1b[A"], ESCAPE_TIMEOUT);
            assert_eq!(events, [three.clone(), create_key_event(KeyCode::Up)]);
            for control_key in [b"\x03", b"\x1a"] {
                let expected = parse_chunks(&[control_key], ESCAPE_TIMEOUT);
                assert_eq!(parse_chunks(&[alt_key, control_key], ESCAPE_TIMEOUT), expected);
            }
        }
    }

    #[test]
    fn control_string_stalled_inside_its_header_yields_no_keys() {
        let remainder = b";rgb:2020/2121/3030\x1b\\";
        for chunks in [[&b"\x1b]"[..], b"11", remainder], [b"\x1b", b"]11", remainder]] {
            assert_eq!(parse_chunks_then_key(&chunks, CONTROL_STRING_TIMEOUT), [create_key_event(KeyCode::Char('q'))]);
        }
    }

    #[test]
    fn control_string_containing_control_characters_yields_no_keys() {
        assert_eq!(parse_chunks(&[b"\x1b]52;c;\x001\x0123\x07"], Duration::ZERO), []);
    }

    #[test]
    fn prose_typed_after_alt_introducer_is_replayed_whole() {
        let text = "good; wins $5 + a|b";
        let keys: Vec<_> = text.as_bytes().chunks(1).collect();
        let expected: Vec<_> = text.chars().map(KeyCode::Char).chain([KeyCode::Up]).map(create_key_event).collect();
        for alt_key in ALT_INTRODUCERS {
            assert_eq!(parse_chunks(&[&[alt_key], &keys[..], &[b"\x1b[A"]].concat(), 4 * ESCAPE_TIMEOUT), expected);
        }
    }

    #[test]
    fn introducer_typed_after_escape_key_is_a_key() {
        let expected = [KeyCode::Esc, KeyCode::Char(']'), KeyCode::Char('3')].map(create_key_event);
        assert_eq!(parse_chunks(&[b"\x1b", b"]", b"3"], CONTROL_STRING_TIMEOUT), expected);
    }

    #[test]
    fn unterminated_control_string_ends_at_key_after_idle_timeout() {
        assert_eq!(parse_chunks(&[b"\x1b]11;rgb:20", b"q"], 2 * IDLE_TIMEOUT), [create_key_event(KeyCode::Char('q'))]);
    }

    #[test]
    fn oversized_paste_is_truncated_and_unterminated_paste_ends_at_key() {
        let start = [PASTE_START, &[b'1'; 100_000]].concat();
        let expected = Event::Paste("1".repeat(MAX_PASTE_BYTES) + "…");
        assert_eq!(parse_chunks(&[&start, PASTE_END], Duration::ZERO), [expected]);
        assert_eq!(parse_chunks(&[&start, b"q"], 2 * IDLE_TIMEOUT), [create_key_event(KeyCode::Char('q'))]);
    }
}
