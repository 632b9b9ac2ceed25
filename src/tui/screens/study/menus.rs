//! The menus of the study screen.

use super::copy::CopyFormat;
use super::{Action, ExitTarget};
use crate::board::Rules;
use crate::engine::Level;
use crate::game::Game;
use crate::games::{AnyGame, GameKind};
use crate::tui::compositor::{Context, ReplyQueue, Screen};
use crate::tui::screens::prompt::build_choice_dialog;
use crate::tui::widgets::game_view::BoardAction;
use crate::tui::widgets::scene::Button;

/// Returns the entries of the More menu whose keys are also shortcuts on the study screen.
pub fn build_shortcut_entries(kind: GameKind, context: &Context) -> Vec<Button<Action>> {
    let mut entries = vec![
        Button::new('u', "Undo the move in view", Action::Undo),
        Button::new('+', "Promote this variation", Action::Promote),
        Button::new('z', "Delete from this move on", Action::PromptDelete),
    ];
    if context.has_engine {
        entries.push(Button::new('i', "Hint", Action::Hint));
        entries.push(Button::new('v', "Analysis on or off", Action::ToggleAnalysis));
    }
    if kind == GameKind::Checkers {
        let label = format!("Name squares by {}", context.env.settings.notation.to_alternate().name());
        entries.push(Button::new('#', label, Action::Board(BoardAction::ToggleNotation)));
    }
    entries
}

pub fn build_more_menu(kind: GameKind, replies: &ReplyQueue<Action>, context: &Context) -> impl Screen + use<> {
    let mut entries = build_shortcut_entries(kind, context);
    entries.extend([
        Button::new('n', "Names, event and date", Action::EditDetails),
        Button::new('r', "Discard my changes", Action::PromptRevert),
        Button::new('e', "Set up a position", Action::EditPosition),
        Button::new('t', "Type or paste moves or a position", Action::EnterText),
        Button::new('p', "Copy the position", Action::Copy(CopyFormat::Position)),
        Button::new('m', "Copy the moves to here", Action::Copy(CopyFormat::Moves)),
        Button::new('g', "Copy the whole game", Action::Copy(CopyFormat::Game)),
    ]);
    if kind == GameKind::Four(Rules::Classic) {
        entries.push(Button::new('d', "Copy the moves as solvers' digits", Action::Copy(CopyFormat::Digits)));
    }
    build_choice_dialog("More", None, replies.bind_buttons(entries))
}

pub fn build_opponent_menu(position: &AnyGame, replies: &ReplyQueue<Action>) -> impl Screen + use<> {
    let build_entry =
        |(key, level)| Button::new(key, format!("The computer ({level})"), Action::StartGame(Some(level)));
    let mut entries: Vec<_> = ('1'..).zip(Level::ALL).map(build_entry).collect();
    entries.push(Button::new('p', "A person at this keyboard", Action::StartGame(None)));
    let prompt = format!("You play {}, against:", position.side_name(position.turn()));
    build_choice_dialog("Play from here", Some(prompt), replies.bind_buttons(entries))
}

pub fn build_unsaved_changes_dialog(target: ExitTarget, replies: &ReplyQueue<Action>) -> impl Screen + use<> {
    let entries = vec![
        Button::new('s', "Save them to a file", Action::Save(Some(target.clone()))),
        Button::new('l', "Leave them in the library", Action::Exit(target.clone())),
        Button::new('d', "Discard them", Action::Revert(Some(target))),
    ];
    let prompt = "Your changes are not in the file that you opened.".to_owned();
    build_choice_dialog("Unsaved changes", Some(prompt), replies.bind_buttons(entries))
}
