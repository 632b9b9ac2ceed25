//! The `GameType` tag, such as `21` or `21,B,8,8,N1,0`, which specifies the game and its square notation.

use super::GAME_TYPE;
use crate::checkers::Notation;
use crate::record::RecordErrorKind;
use crate::text::format_excerpt;

const OTHER_GAME_TYPES: [(u32, &str); 15] = [
    (0, "chess"),
    (1, "Chinese chess"),
    (20, "international draughts"),
    (22, "Italian draughts"),
    (23, "American pool checkers"),
    (24, "Spanish draughts"),
    (25, "Russian draughts"),
    (26, "Brazilian draughts"),
    (27, "Canadian draughts"),
    (28, "Portuguese draughts"),
    (29, "Czech draughts"),
    (30, "Turkish draughts"),
    (31, "Thai draughts"),
    (40, "Frisian draughts"),
    (41, "Spantsiretti draughts"),
];

/// The words allowed in a `Variant` tag of English draughts: names of the game and of opening selection methods.
const ENGLISH_VARIANT_WORDS: &str = "english american british anglo us usa checkers chequers draughts straight standard \
    normal classic default none 8x8 8 x 21 from position gayp go as you please freestyle ballot opening restriction \
    2 two 3 three move mover movers 11 eleven man";

/// Checks the `value` of a `Variant` tag, which some sites write instead of `GameType`.
///
/// # Errors
/// Returns [`RecordErrorKind::OtherVariant`] if `value` names any game but English draughts.
pub(super) fn check_variant(value: &str) -> Result<(), RecordErrorKind> {
    let is_english =
        |word: &str| ENGLISH_VARIANT_WORDS.split(' ').any(|english_word| word.eq_ignore_ascii_case(english_word));
    let mut words = value.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    if words.all(is_english) { Ok(()) } else { Err(RecordErrorKind::OtherVariant(format_excerpt(value))) }
}

/// A parsed `GameType` tag of English draughts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GameType {
    pub notation: Notation,
    /// Whether the tag specifies the orientation of algebraic labels.
    pub has_label_orientation: bool,
}

impl GameType {
    /// Parses `value`: the game number, optionally followed by the starting color, width, height and notation.
    pub fn parse(value: &str) -> Result<GameType, RecordErrorKind> {
        let fields: Vec<_> = value.splitn(6, ',').map(|field| field.trim().to_ascii_uppercase()).collect();
        let number = fields[0].parse().ok();
        if number != Some(GAME_TYPE) {
            let other = OTHER_GAME_TYPES.into_iter().find(|&(other, _)| Some(other) == number);
            let name = other.map_or_else(|| format_excerpt(value), |(number, name)| format!("{number} ({name})"));
            return Err(RecordErrorKind::OtherGameType(name));
        }
        let [_, starting_color, width, height, square_notation] =
            std::array::from_fn(|index| fields.get(index).map_or_default(String::as_str));
        if [width, height].iter().any(|length| length.parse().is_ok_and(|length: u64| length != 8)) {
            let board_size = format_excerpt(&format!("{width}x{height}"));
            return Err(RecordErrorKind::OtherGameType(format!("{} (a board of {board_size})", format_excerpt(value))));
        }
        // The digit is the corner of the first square from the starting player's view; 0 and 1 are the near corners.
        let notation = Notation {
            has_rotated_labels: matches!(square_notation, "A0" | "A1"),
            has_rotated_numbers: matches!(square_notation, "N2" | "N3"),
            has_swapped_colors: starting_color == "W",
        };
        Ok(GameType { notation, has_label_orientation: matches!(square_notation, "A0" | "A1" | "A2" | "A3") })
    }
}
