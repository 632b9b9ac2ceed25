//! The form rows that select a game and its size.

use crate::board::{Rules, Size, parse_number};
use crate::games::GameKind;
use crate::tui::choices::Choices;
use crate::tui::widgets::form::{Field, FormRow, FormState};

/// Returns the game and size rows. `create_action` creates the action that sets [`Choices::game_kind`].
pub fn build_rows<A>(choices: &Choices, create_action: impl Fn(GameKind) -> A) -> Vec<FormRow<A>> {
    let kinds = GameKind::iter_all(choices.size);
    let game = FormRow::from_options("Game", kinds.map(|kind| (kind.name(), kind)), choices.game_kind, create_action);
    let size = match choices.game_kind.fixed_size_label() {
        Some(size) => FormRow::from_read_only(Field::SIZE.label, size),
        None => FormRow::Field(Field::SIZE),
    };
    vec![game, size]
}

/// The size field does not contain a valid [`Size`].
#[derive(Debug, thiserror::Error)]
#[error("invalid size; expected an integer from 1 to {}", Size::MAX)]
pub struct SizeFieldError;

/// Stores the size from `state` in `choices`, and returns the selected game.
///
/// # Errors
/// Returns [`SizeFieldError`] if the game has a variable size and the size field is invalid.
pub fn apply_selection(choices: &mut Choices, state: &FormState) -> Result<GameKind, SizeFieldError> {
    if choices.game_kind.fixed_size_label().is_none() {
        let size = parse_number(state.get_text(Field::SIZE)).and_then(Size::new);
        choices.size = size.ok_or(SizeFieldError)?;
        choices.game_kind = GameKind::Four(Rules::Super(choices.size));
    }
    Ok(choices.game_kind)
}
