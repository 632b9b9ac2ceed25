//! Parses and serializes the settings as TOML.

use toml_edit::{DocumentMut, Item, TomlError, Value};

use super::{CoachMode, Palette, SquareNotation, UserSettings};
use crate::board::Size;
use crate::game::Side;
use crate::games::GameKind;
use crate::text::format_excerpt;
use crate::tui::choices::PUZZLE_GAMES;
use crate::tui::progress::{LessonTopic, MAX_SKILL};

const FILE_HEADER: &str = "# The settings of Super Connect Four.\n";

/// The key, description and accessors of one setting.
struct SettingSpec {
    key: &'static str,
    /// Describes the valid values, for the comment above the setting and for error messages.
    expected: &'static str,
    get: fn(&UserSettings) -> Value,
    set: fn(&mut UserSettings, &Value) -> Option<()>,
}

/// Builds a [`SettingSpec`]. `$format` converts the field to a TOML value, and `$parse` returns `None` if invalid.
/// The `in $variants` form parses an enum by the names that `$format` returns.
macro_rules! spec {
    ($key:literal, $expected:literal, $($field:ident).+, $format:path, in $variants:path) => {
        spec!($key, $expected, $($field).+, $format, |value| parse_name(value, &$variants, $format))
    };
    ($key:literal, $expected:literal, $($field:ident).+, $format:expr, $parse:expr) => {
        SettingSpec {
            key: $key,
            expected: $expected,
            get: |settings| $format(settings.$($field).+).into(),
            set: |settings, value| $parse(value).map(|parsed| settings.$($field).+ = parsed),
        }
    };
}

const SETTING_SPECS: &[SettingSpec] = &[
    spec!("theme", r#""standard" or "high-contrast""#, palette, Palette::name, in Palette::ALL),
    spec!("animation", "true or false", is_animation_enabled, bool::from, Value::as_bool),
    spec!("coach", r#""on", "off", or "auto" for beginner and easy"#, coach_mode, CoachMode::name, in CoachMode::ALL),
    spec!("checkers-notation", r#""numbers" or "labels""#, notation, SquareNotation::name, in SquareNotation::ALL),
    spec!("alerts", "true or false", has_alerts_enabled, bool::from, Value::as_bool),
    spec!("study-analysis", "true or false", choices.is_study_analysis_enabled, bool::from, Value::as_bool),
    spec!("game", r#"a size, "classic" or "checkers""#, choices.game_kind, format_value, parse_value),
    spec!("size", "a size of Super Connect Four, such as 6", choices.size, format_size, parse_size),
    spec!("against-computer", "true or false", choices.is_against_computer, bool::from, Value::as_bool),
    spec!("level", r#""beginner", "easy", "medium", "hard" or "best""#, choices.level, format_value, parse_value),
    spec!("side", r#""first" or "second""#, choices.side, format_side, in Side::BOTH),
    spec!("puzzle-game", r#"5, 6, 7 or "classic""#, choices.puzzle_game, format_value, parse_puzzle_game),
    spec!("puzzle-skill", "a number from 0 to 14", progress.skill, i64::from, parse_skill),
    spec!("puzzles-solved", "a count of puzzles", progress.solved_count, i64::from, parse_integer),
    spec!("daily-streak", "a count of days", progress.streak_days, i64::from, parse_integer),
    SettingSpec {
        key: "daily-solved",
        expected: r#"a day such as "2027-01-31", or """#,
        get: |settings| settings.progress.last_daily_date.map_or_else(String::new, format_value).into(),
        set: |settings, value| {
            settings.progress.last_daily_date =
                if value.as_str() == Some("") { None } else { Some(parse_value(value)?) };
            Some(())
        },
    },
    SettingSpec {
        key: "lessons-done",
        expected: "a list of lessons",
        get: |settings| settings.progress.iter_completed_lessons().map(LessonTopic::name).collect(),
        set: |settings, value| {
            let topics: Vec<_> = value.as_array()?.iter().map(parse_topic).collect();
            topics.iter().flatten().for_each(|&topic| settings.progress.complete_lesson(topic));
            topics.iter().all(Option::is_some).then_some(())
        },
    },
];

/// Returns the element of `variants` whose name equals the string `value`, ignoring case.
fn parse_name<T: Copy>(value: &Value, variants: &[T], get_name: fn(T) -> &'static str) -> Option<T> {
    let text = value.as_str()?;
    variants.iter().copied().find(|&variant| text.eq_ignore_ascii_case(get_name(variant)))
}

fn parse_topic(value: &Value) -> Option<LessonTopic> {
    parse_name(value, &LessonTopic::ALL, LessonTopic::name)
}

fn format_value(value: impl ToString) -> String {
    value.to_string()
}

/// Parses a string, or an unquoted number or date.
fn parse_value<T: std::str::FromStr>(value: &Value) -> Option<T> {
    value.as_str().map_or_else(|| format_bare_value(value), str::to_owned).parse().ok()
}

/// Parses an integer, which may be quoted.
fn parse_integer<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    value.as_integer().or_else(|| parse_value(value))?.try_into().ok()
}

fn parse_skill(value: &Value) -> Option<u8> {
    parse_integer(value).filter(|&skill| skill <= MAX_SKILL)
}

fn parse_puzzle_game(value: &Value) -> Option<GameKind> {
    parse_value(value).filter(|kind| PUZZLE_GAMES.contains(kind))
}

fn parse_size(value: &Value) -> Option<Size> {
    Size::new(parse_integer(value)?)
}

fn format_size(size: Size) -> i64 {
    size.get().into()
}

fn format_side(side: Side) -> &'static str {
    ["first", "second"][side.index()]
}

/// Formats `value` without its surrounding whitespace and comment.
fn format_bare_value(value: &Value) -> String {
    value.clone().decorated("", "").to_string()
}

/// An error in the content of the settings file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    #[error("line {0} is not valid TOML")]
    Syntax(usize),
    #[error("{}", .0.iter().map(InvalidValueError::to_string).collect::<Vec<_>>().join("; "))]
    Values(Vec<InvalidValueError>),
}

/// A setting whose value is of the wrong type or out of range.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{key} must be {expected}, not {actual}")]
pub struct InvalidValueError {
    key: &'static str,
    expected: &'static str,
    actual: String,
}

impl UserSettings {
    /// Returns the settings and the errors in `text`. A missing or invalid setting has its default, and an unknown key
    /// is ignored.
    pub fn parse(text: &str) -> (UserSettings, Option<SettingsError>) {
        let mut settings = UserSettings::default();
        let error = parse_document(text).and_then(|document| settings.apply_document(&document)).err();
        (settings, error)
    }

    /// Sets each field that has a valid value in `document`, even if others are invalid.
    fn apply_document(&mut self, document: &DocumentMut) -> Result<(), SettingsError> {
        let mut invalid_values = Vec::new();
        for &SettingSpec { key, expected, set, .. } in SETTING_SPECS {
            if let Some(item) = document.get(key)
                && item.as_value().and_then(|value| set(self, value)).is_none()
            {
                let format_actual = |value| format_excerpt(&format_bare_value(value));
                let actual = item.as_value().map_or_else(|| "a table".to_owned(), format_actual);
                invalid_values.push(InvalidValueError { key, expected, actual });
            }
        }
        if invalid_values.is_empty() { Ok(()) } else { Err(SettingsError::Values(invalid_values)) }
    }

    /// Returns the text of the file with the changes from `base` to `self` applied. The `existing` file may have been
    /// modified externally, so its progress is merged and its other content is retained.
    ///
    /// # Errors
    /// Returns [`SettingsError::Syntax`] if `existing` is not TOML.
    pub fn serialize(&self, base: &UserSettings, existing: Option<&str>) -> Result<String, SettingsError> {
        let Some(existing) = existing else {
            let mut text = FILE_HEADER.to_owned();
            for SettingSpec { key, expected, get, .. } in SETTING_SPECS {
                text += &format!("\n# {expected}\n{key} = {}\n", get(self));
            }
            return Ok(text);
        };
        let mut document = parse_document(existing)?;
        let mut stored = *base;
        // An invalid value is replaced only if its setting has changed.
        _ = stored.apply_document(&document);
        let merged = UserSettings { progress: self.progress.merge(&base.progress, &stored.progress), ..*self };
        let unchanged = UserSettings { progress: stored.progress, ..*base };
        for SettingSpec { key, get, .. } in SETTING_SPECS {
            let mut value = get(&merged);
            if format_bare_value(&value) == format_bare_value(&get(&unchanged)) {
                continue;
            }
            if let Some(old) = document.get(key).and_then(Item::as_value) {
                value.decor_mut().clone_from(old.decor());
                // A later version may have more lessons.
                if let (Value::Array(lessons), Value::Array(old_lessons)) = (&mut value, old) {
                    for lesson in old_lessons.iter().filter(|lesson| parse_topic(lesson).is_none()) {
                        lessons.push(lesson.clone());
                    }
                }
            }
            document[key] = Item::Value(value);
        }
        Ok(document.to_string())
    }
}

fn parse_document(text: &str) -> Result<DocumentMut, SettingsError> {
    text.parse().map_err(|error: TomlError| {
        let prefix = text.bytes().take(error.span().map_or(0, |span| span.start));
        SettingsError::Syntax(prefix.filter(|&byte| byte == b'\n').count() + 1)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::engine::Level;
    use crate::tui::choices::Choices;

    #[test]
    fn every_setting_round_trips_through_toml() {
        let defaults = UserSettings::default();
        let mut settings = UserSettings {
            notation: SquareNotation::Labels,
            palette: Palette::HighContrast,
            is_animation_enabled: false,
            has_alerts_enabled: false,
            coach_mode: CoachMode::Off,
            choices: Choices {
                game_kind: GameKind::Checkers,
                size: Size::MAX,
                is_against_computer: false,
                level: Level::Hard,
                side: Side::Second,
                puzzle_game: "5".parse().unwrap(),
                is_study_analysis_enabled: false,
            },
            ..defaults
        };
        settings.progress.complete_lesson(LessonTopic::Kings);
        settings.progress.record_error_free_puzzle();
        settings.progress.record_daily_puzzle(jiff::civil::date(2027, 2, 3));
        let default_text = defaults.serialize(&defaults, None).unwrap();
        assert_eq!(UserSettings::parse(&default_text), (defaults, None));
        for existing in [None, Some(""), Some(default_text.as_str())] {
            assert_eq!(UserSettings::parse(&settings.serialize(&defaults, existing).unwrap()), (settings, None));
        }
    }

    #[test]
    fn serialize_preserves_comments_and_external_changes() {
        let labels = UserSettings { notation: SquareNotation::Labels, ..UserSettings::default() };
        let existing = "# Mine\ncheckers-notation = 'numbers' # for now\nlater = 3\npuzzles-solved = 9\n";
        let actual = labels.serialize(&UserSettings::default(), Some(existing)).unwrap();
        assert_eq!(actual, existing.replace("'numbers'", "\"labels\""));
    }

    #[test]
    fn corrupt_file_is_reported_retains_valid_settings_and_is_not_overwritten() {
        let defaults = UserSettings::default();
        assert_eq!(UserSettings::parse("\n\nnot toml"), (defaults, Some(SettingsError::Syntax(3))));
        assert_eq!(defaults.serialize(&defaults, Some("not toml")), Err(SettingsError::Syntax(1)));
        let (settings, error) = UserSettings::parse("animation = 3\ngame = 9 # large\nsize = '9'\n");
        assert_eq!(settings.choices.size.get(), 9);
        assert_eq!(error.unwrap().to_string(), "animation must be true or false, not 3");
        assert_eq!((settings.is_animation_enabled, settings.choices.game_kind.to_string().as_str()), (true, "9"));
    }

    #[test]
    fn parse_reports_every_value_that_is_out_of_range() {
        let lines = [
            "game = 0",
            "size = 2147483648",
            "level = 'god'",
            "puzzle-game = 'checkers'",
            "puzzle-skill = 15",
            "puzzles-solved = -1",
            "daily-solved = '2027-02-30'",
            "lessons-done = ['castling']",
        ];
        let (settings, error) = UserSettings::parse(&lines.join("\n"));
        let Some(SettingsError::Values(values)) = error else { panic!("expected invalid values, got {error:?}") };
        assert_eq!(values.iter().map(|value| format!("{} = {}", value.key, value.actual)).collect::<Vec<_>>(), lines);
        assert_eq!(settings, UserSettings::default());
        assert_eq!(UserSettings::parse("puzzle-skill = 14\npuzzle-game = 7").1, None);
    }

    #[test]
    fn serialize_merges_progress_of_another_process_and_retains_unknown_lessons() {
        let mut settings = UserSettings::default();
        settings.progress.complete_lesson(LessonTopic::Rot);
        settings.progress.record_solved_puzzle();
        let existing = "lessons-done = [\"drop\", \"castling\"]\npuzzles-solved = 1\n";
        let expected = "lessons-done = [\"drop\", \"rot\", \"castling\"]\npuzzles-solved = 2\n";
        assert_eq!(settings.serialize(&UserSettings::default(), Some(existing)).unwrap(), expected);
    }

    /// Generates the default file with up to three ranges replaced by random fragments.
    fn generate_corrupt_file() -> impl Strategy<Value = String> {
        let fragments =
            ["", "\n", "\r\n", "#", "\"", "[", "]", "=", ".", "-1", "7", "[theme]\n", "coach.x = 1\n", "{ a = 1 }"];
        let fragment = prop_oneof![4 => select(fragments.to_vec()).prop_map(str::to_owned), 1 => "[0-9]{1,22}|.{1,3}"];
        prop::collection::vec((any::<Index>(), 0..12usize, fragment), 0..4).prop_map(|edits| {
            let mut text = UserSettings::default().serialize(&UserSettings::default(), None).unwrap();
            for (start, length, fragment) in edits {
                let start = text.floor_char_boundary(start.index(text.len()));
                text.replace_range(start..text.floor_char_boundary(start + length), &fragment);
            }
            text
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn serialize_over_corrupt_file_fails_or_retains_settings(text in generate_corrupt_file(), solved_count: u32) {
            let (base, error) = UserSettings::parse(&text);
            let mut changed = UserSettings { palette: Palette::HighContrast, coach_mode: CoachMode::Off, ..base };
            changed.progress.solved_count = solved_count;
            changed.progress.complete_lesson(LessonTopic::Rot);
            match changed.serialize(&base, Some(&text)) {
                Ok(updated_text) => prop_assert_eq!(UserSettings::parse(&updated_text).0, changed),
                Err(write_error) => prop_assert_eq!(Some(write_error), error),
            }
        }
    }
}
