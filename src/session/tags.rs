//! Game metadata as name-value pairs, such as the players, the event and the date.

use crate::game::Side;
use crate::text::{format_excerpt, visible};

/// The tag for the player of the red pieces. Its side depends on the other player tags.
const RED_TAG: &str = "Red";

/// A tag name is empty, or has a character other than a letter, a digit or `_`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid tag name '{}'; expected letters, digits and '_'", format_excerpt(.name))]
pub struct TagNameError {
    /// The rejected name.
    pub name: String,
}

/// An ordered list of name-value pairs. All games use PDN tag names.
///
/// Names are case-insensitive and may repeat. Values contain no control characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tags(Vec<(String, String)>);

impl Tags {
    /// The name of the tournament, match or problem.
    pub const EVENT: &str = "Event";
    /// The location of the game.
    pub const SITE: &str = "Site";
    /// The start date, such as `2027.01.04`.
    pub const DATE: &str = "Date";
    /// The result text of a loaded file. A session removes it when its conclusion changes.
    pub const RESULT: &str = "Result";
    /// The termination reason of a loaded file. A session removes it when its conclusion changes.
    pub const TERMINATION: &str = "Termination";

    /// Returns the name of the tag that identifies the player of `side`.
    pub const fn player(side: Side) -> &'static str {
        match side {
            Side::First => "Black",
            Side::Second => "White",
        }
    }

    /// Returns the last value of `name`, skipping placeholders such as `?` and `????.??.??`.
    pub fn get(&self, name: &str) -> Option<&str> {
        let is_known = |value: &&str| value.contains(|c| !matches!(c, '?' | '.'));
        self.iter_values(name).rfind(is_known)
    }

    /// Returns the player name of `side`. Falls back to the `Red`, `P1` and `P2` tags that some sites write.
    pub fn find_player_name(&self, side: Side) -> Option<&str> {
        self.get(self.find_player_tag(side))
    }

    /// Returns the name of the tag that holds the player name of `side`, or else [`Tags::player`].
    pub fn find_player_tag(&self, side: Side) -> &'static str {
        let red_tag = (self.find_red_side() == Some(side)).then_some(RED_TAG);
        let candidates = [Some(Tags::player(side)), red_tag, Some(["P1", "P2"][side.index()])];
        candidates.into_iter().flatten().find(|tag| self.get(tag).is_some()).unwrap_or(Tags::player(side))
    }

    /// Returns the side that the `Red` tag identifies: the second if it is paired with `Black`, and otherwise the
    /// first.
    pub(crate) fn find_red_side(&self) -> Option<Side> {
        self.get(RED_TAG)?;
        // Precedence: a known name, then a placeholder such as `?`, then a missing tag.
        let [black, white] = Side::BOTH.map(Tags::player).map(|tag| (self.get(tag).is_some(), self.contains(tag)));
        Some(if black > white { Side::Second } else { Side::First })
    }

    /// Returns whether a tag with `name` exists, even if its value is a placeholder.
    pub(crate) fn contains(&self, name: &str) -> bool {
        self.iter_values(name).next().is_some()
    }

    /// Iterates over all values of `name` in insertion order, including placeholders.
    pub fn iter_values(&self, name: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.iter().filter(move |(tag_name, _)| tag_name.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Iterates over all name-value pairs in insertion order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Appends a tag with `name` and `value`.
    ///
    /// # Errors
    /// Returns [`TagNameError`] if `name` cannot be written in a saved game.
    pub fn add(&mut self, name: &str, value: &str) -> Result<(), TagNameError> {
        if !Tags::is_valid_name(name) {
            return Err(TagNameError { name: name.to_owned() });
        }
        self.push(name, value);
        Ok(())
    }

    /// Replaces all values of `name` with `value`. Does nothing if [`Tags::add`] would reject `name`.
    pub fn set(&mut self, name: &str, value: &str) {
        if Tags::is_valid_name(name) {
            self.remove(name);
            self.push(name, value);
        }
    }

    /// Appends a tag without validating `name`.
    pub(crate) fn push(&mut self, name: &str, value: &str) {
        self.0.push((name.to_owned(), visible(value.trim()).into_owned()));
    }

    /// Removes all values of `name`.
    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(tag_name, _)| !tag_name.eq_ignore_ascii_case(name));
    }

    pub(crate) fn is_valid_name(name: &str) -> bool {
        !name.is_empty() && name.chars().all(Tags::is_name_character)
    }

    pub(crate) fn is_name_character(c: char) -> bool {
        c.is_alphanumeric() || c == '_'
    }
}
