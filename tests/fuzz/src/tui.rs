//! Fuzzes the parser and writer of `settings.toml`.

#![allow(dead_code, unused_imports)]

#[path = "../../../src/tui/choices.rs"]
mod choices;
#[path = "../../../src/tui/input/mod.rs"]
pub mod input;
#[path = "../../../src/tui/progress.rs"]
mod progress;
#[path = "../../../src/tui/settings/mod.rs"]
mod settings;

use progress::LessonTopic;
use settings::{CoachMode, UserSettings};

use crate::text::decode;

pub fn fuzz_settings(bytes: &[u8]) {
    let text = decode(bytes).text;
    let (original, parse_error) = UserSettings::parse(&text);
    assert_eq!(UserSettings::parse(&original.serialize(&original, None).unwrap()), (original, None));

    let mut changed =
        UserSettings { is_animation_enabled: !original.is_animation_enabled, coach_mode: CoachMode::Off, ..original };
    changed.progress.complete_lesson(LessonTopic::Rot);
    changed.progress.record_daily_puzzle(jiff::civil::date(2027, 1, 4));
    match changed.serialize(&original, Some(&text)) {
        Ok(serialized) => assert_eq!(UserSettings::parse(&serialized).0, changed, "{serialized}"),
        Err(error) => assert_eq!(Some(error), parse_error),
    }
}
