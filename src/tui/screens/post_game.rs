//! The transition from a finished game to its study, shared by local and online games.

use crossterm::event::KeyCode;

use super::study::StudyScreen;
use crate::session::{NodeId, Session};
use crate::tui::compositor::{Context, Reply};
use crate::tui::effects::storage::GameId;
use crate::tui::widgets::game_view::{GameView, LocalSides};
use crate::tui::widgets::scene::Button;

/// Returns the node at which `key` opens the study, or `None` if the game is in progress or `key` is unbound.
pub fn get_study_node_for_key(view: &GameView, key: KeyCode) -> Option<NodeId> {
    match key {
        _ if !view.is_over() => None,
        KeyCode::Left | KeyCode::Char('h') => Some(get_penultimate_node(view.session())),
        KeyCode::Home => Some(NodeId::ROOT),
        _ => None,
    }
}

pub fn build_study_buttons<A>(session: &Session, create_action: fn(NodeId) -> A) -> Vec<Button<A>> {
    let step = Button::new('←', "Step", create_action(get_penultimate_node(session)));
    vec![step, Button::new('v', "Study", create_action(session.end_node()))]
}

/// The record of a finished game. `on_edit` sends each edit from the study screen to the game screen.
pub struct FinishedGame {
    pub id: GameId,
    pub session: Session,
    pub on_edit: Reply<Box<Session>>,
}

/// Opens the study of `game` at `node`, unless the game in `view` is in progress. `parent_buttons` are added to the
/// title bar and send actions to the game screen.
pub fn open_study(
    view: &GameView,
    game: FinishedGame,
    node: NodeId,
    parent_buttons: Vec<Button<Reply>>,
    context: &mut Context,
) {
    if view.is_over() {
        let side = if let LocalSides::One(side) = view.local_sides() { Some(side) } else { None };
        let study = StudyScreen::new(game.id, game.session, context).with_node(node, context);
        let study = study.with_listener(game.on_edit).with_orientation(side);
        context.open_screen(parent_buttons.into_iter().fold(study, StudyScreen::with_parent_button));
    }
}

fn get_penultimate_node(session: &Session) -> NodeId {
    session.tree().parent(session.end_node()).unwrap_or(NodeId::ROOT)
}
