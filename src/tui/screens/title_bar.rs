//! The title bar buttons that the game, exercise and list screens share.

use crate::tui::widgets::scene::Button;

#[derive(Clone, Copy, Debug)]
pub enum TitleAction {
    Help,
    Leave,
    Quit,
}

/// Returns the buttons. `leave_label` labels the one that closes the screen, and `wrap` converts each action to `A`.
pub fn build_buttons<A>(leave_label: &str, wrap: fn(TitleAction) -> A) -> Vec<Button<A>> {
    vec![
        Button::new('?', "Help", wrap(TitleAction::Help)),
        Button::new('m', leave_label, wrap(TitleAction::Leave)),
        Button::new('q', "Quit", wrap(TitleAction::Quit)),
    ]
}
