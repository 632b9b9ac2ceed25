//! The Connect Four saved-game format, specified in `docs/saved-games.md`.

mod fields;
mod read;
mod write;

pub use fields::is_saved_game;
pub use read::read_game;
pub use write::SavedGameText;

use crate::board::get_checker_name;
use crate::game::{Outcome, Side};
use crate::session::{Conclusion, Tags};

const TITLE: &str = "# Super Connect Four saved game";
const FORMAT_VERSION: &str = "1";

/// Pairs of line key and tag name for the standard tags. Other tags are written as `tag NAME: value`.
const TAG_KEYS: [(&str, &str); 5] = [
    ("event", Tags::EVENT),
    ("site", Tags::SITE),
    ("date", Tags::DATE),
    ("player X", Tags::player(Side::First)),
    ("player O", Tags::player(Side::Second)),
];

/// Returns the value of the `ending` field for `conclusion`.
fn format_ending(conclusion: Conclusion) -> String {
    match conclusion {
        Conclusion::Resigned(side) => format!("{} resigned", get_checker_name(side)),
        Conclusion::OutOfTime(side) => format!("{} ran out of time", get_checker_name(side)),
        Conclusion::Left(side) => format!("{} left", get_checker_name(side)),
        Conclusion::Forfeited(side) => format!("{} forfeited", get_checker_name(side)),
        Conclusion::Agreed => "draw by agreement".to_owned(),
        Conclusion::Repetition => "draw by repetition".to_owned(),
        Conclusion::MoveLimit => "draw by move limit".to_owned(),
        Conclusion::Abandoned => "draw by abandonment".to_owned(),
        Conclusion::Recorded(Outcome::Win(side)) => format!("{} lost", get_checker_name(!side)),
        Conclusion::Recorded(Outcome::Draw) => "draw".to_owned(),
    }
}
