//! The data source of a game view: a game in progress or a study.

use crate::game::{Game, Side};
use crate::games::AnyGame;
use crate::session::{NodeId, Session, Study};

pub trait PositionSource {
    fn session(&self) -> &Session;

    /// Returns the displayed node.
    fn node(&self) -> NodeId;

    /// Returns the displayed position.
    fn position(&self) -> &AnyGame;

    /// Returns the side to move in the displayed position, or `None` if no move can be played.
    fn get_side_to_move(&self) -> Option<Side>;
}

impl PositionSource for Session {
    fn session(&self) -> &Session {
        self
    }

    fn node(&self) -> NodeId {
        self.end_node()
    }

    fn position(&self) -> &AnyGame {
        self.game()
    }

    fn get_side_to_move(&self) -> Option<Side> {
        Session::to_move(self)
    }
}

impl PositionSource for Study {
    fn session(&self) -> &Session {
        Study::session(self)
    }

    fn node(&self) -> NodeId {
        Study::node(self)
    }

    fn position(&self) -> &AnyGame {
        Study::position(self)
    }

    /// A study permits moves after a resignation or a claimable draw.
    fn get_side_to_move(&self) -> Option<Side> {
        let position = Study::position(self);
        position.ignore_draw_rule().outcome().is_none().then(|| position.turn())
    }
}
