//! Help topics that describe each game's rules, with one example move per topic.

use super::{AnyGame, GameKind};
use crate::checkers;
use crate::game::Game;

/// One page of a game's help.
#[derive(Debug)]
pub struct HelpTopic {
    /// The page title.
    pub title: &'static str,
    /// The description of the rule.
    pub text: &'static str,
    /// A short label for the example move.
    pub caption: &'static str,
    /// The initial position of the example: a [`GameKind`] or a checkers FEN.
    example_start: &'static str,
    /// Space-separated moves from `example_start`. The last one is the example move.
    example_moves: &'static str,
}

impl HelpTopic {
    /// Returns the game before and after the example move, or `None` if the example is invalid.
    pub fn build_example(&self) -> Option<[AnyGame; 2]> {
        let mut after = match self.example_start.parse::<GameKind>() {
            Ok(kind) => kind.start(),
            Err(_) => AnyGame::Checkers(checkers::Game::new(self.example_start.parse().ok()?)),
        };
        for mv in self.example_moves.split(' ') {
            after.play_text(mv).ok()?;
        }
        let mut before = after.clone();
        before.undo_move();
        Some([before, after])
    }
}

pub(super) const SUPER_TOPICS: &[HelpTopic] = &[
    HelpTopic {
        title: "Rules",
        text: "Super Connect Four: X and O take turns, X first. A turn is one of three moves: drop a checker into a \
            column, flip the board upside down, or rot it a quarter turn. Four alike in a line, across, up or \
            diagonal, ends the game, and the mover wins. A full board with no line is a tie.",
        example_start: "4",
        example_moves: "0 0 1 1 2 2 3",
        caption: "X drops",
    },
    HelpTopic {
        title: "Flip",
        text: "Flip turns the board upside down, and the checkers fall again: each column is reversed where it \
            stands. It uses your turn. In a game, point at Flip, or press Tab, to see the board that it would leave.",
        example_start: "4",
        example_moves: "0 0 1 3 1 1 flip",
        caption: "flip",
    },
    HelpTopic {
        title: "Rot",
        text: "Rot turns the board a quarter clockwise, and the checkers fall again: the bottom row becomes the left \
            column, with its right end lowest and its gaps closed. It uses your turn. In a game, point at Rot, or \
            press Tab twice, to see the board that it would leave.",
        example_start: "4",
        example_moves: "0 0 1 3 rot",
        caption: "rot",
    },
    HelpTopic {
        title: "Mover wins",
        text: "The mover wins: whoever makes the move that leaves four in a line has won, whatever the colour of the \
            line. Here X flips, O's checkers land in a line, and X wins. So look at what a flip or a rot would do \
            before you leave one to your opponent.",
        example_start: "4",
        example_moves: "0 0 1 1 2 3 2 2 flip",
        caption: "X flips",
    },
];

pub(super) const CLASSIC_TOPICS: &[HelpTopic] = &[HelpTopic {
    title: "Classic",
    text: "Classic Connect Four has seven columns of six. X and O take turns, X first, to drop a checker into a \
            column that has room. The first with four in a line, across, up or diagonal, wins. A full board with \
            no line is a tie.",
    example_start: "classic",
    example_moves: "3 4 4 5 5 6 5 6 6 2 6",
    caption: "X drops",
}];

pub(super) const CHECKERS_TOPICS: &[HelpTopic] = &[
    HelpTopic {
        title: "Checkers",
        text: "Checkers: Black moves first. A man steps one dark square diagonally forward, or captures by jumping \
            over the other side's piece to the empty square behind it. If you can capture you must, and the piece \
            jumps on while it can; you may choose among captures. Whoever has no move left loses.",
        example_start: "B:W14,22,28,30:B3,9,12",
        example_moves: "9x18x25",
        caption: "jumps",
    },
    HelpTopic {
        title: "Kings",
        text: "A man that reaches the far row is crowned, which ends the move. A king, marked with crowns and a \
            capital, steps and jumps backwards too. A game is drawn by agreement, when a position stands a third \
            time, or after 40 moves each with no capture and no man moved.",
        example_start: "B:W20,K10:B3,26",
        example_moves: "26-31",
        caption: "crowns",
    },
];

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;
    use crate::game::{Outcome, Side};

    fn play_example(title: &str) -> AnyGame {
        let mut topics = [SUPER_TOPICS, CLASSIC_TOPICS, CHECKERS_TOPICS].into_iter().flatten();
        let [_, after] = topics.find(|topic| topic.title == title).unwrap().build_example().unwrap();
        after
    }

    #[test]
    fn build_example_reaches_the_position_that_each_topic_describes() {
        for title in ["Rules", "Mover wins", "Classic"] {
            assert_eq!(play_example(title).outcome(), Some(Outcome::Win(Side::First)), "{title}");
        }
        for title in ["Flip", "Rot", "Checkers", "Kings"] {
            assert_eq!(play_example(title).outcome(), None, "{title}");
        }
        assert_matches!(play_example("Mover wins"), AnyGame::Four(game) if game.describe_opponent_line_win().is_some());
        let crowned = play_example("Kings");
        assert_matches!(crowned, AnyGame::Checkers(game) if game.position().kings(Side::First).len() == 1);
    }
}
