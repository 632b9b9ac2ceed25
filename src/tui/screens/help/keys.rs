//! The key bindings that the help screen lists.

use crate::board::Rules;
use crate::games::GameKind;

/// The key names and the description of their effect.
pub type KeyHelpRow = (&'static str, &'static str);

/// The screen whose key bindings are listed in addition to those of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyContext {
    Local,
    Online,
    Study,
    Exercise,
}

const DROP_KEYS: KeyHelpRow = ("← → h l, Enter", "choose a column and drop; or click the column");

const SUPER_KEYS: &[KeyHelpRow] = &[
    DROP_KEYS,
    ("0-9", "drop at once; above size 10, a number and Enter"),
    ("f, r, Tab", "flip, rot, preview either one"),
    ("< > PgUp PgDn", "scroll a large board; Home and End go to its edges"),
];

const CLASSIC_KEYS: &[KeyHelpRow] = &[DROP_KEYS, ("0-6", "drop at once")];

const CHECKERS_KEYS: &[KeyHelpRow] = &[
    ("arrows, Tab, Enter", "checkers: choose a piece, then each square; or click"),
    ("b6 a5, 9-13 Enter", "checkers: type squares by label, or a move in numbers"),
    ("Esc, r, #", "checkers: put down, turn the board, numbers or labels"),
];

const LOCAL_KEYS: &[KeyHelpRow] = &[
    ("t, w, x", "coach on or off; after a game: why, your mistakes"),
    ("u, y", "undo, redo"),
    ("i, v", "hint, analysis; 'wins in 3' counts the winner's moves"),
];

const ONLINE_KEYS: &[KeyHelpRow] = &[("t", "chat: Enter sends, Esc returns to the board")];

const COMMON_GAME_KEYS: &[KeyHelpRow] = &[
    ("o, z", "offer or claim a draw, resign"),
    ("← →, n", "after a game: study it, rematch"),
    ("?, m, q", "this help, back to the menu, quit"),
];

const EXERCISE_KEYS: &[KeyHelpRow] = &[
    ("i, u, n", "show a right move, start again, go on to the next"),
    ("Enter, v", "try again or go on, study what was solved"),
    ("?, m, q", "this help, go back, quit"),
];

const NARROW_WINDOW_KEYS: KeyHelpRow = ("=", "in a narrow window: swap the board and the side panel");

const STUDY_KEYS: &[KeyHelpRow] = &[
    ("← → h l, Home End", "step through the line in view; or click a move"),
    ("↑ ↓ k j", "go to another move here, into or out of a variation"),
    ("a move", "try it, as in a game; a new one starts a variation"),
    ("u, +, z", "undo the move in view, promote a variation, delete"),
    ("v, i", "analysis, hint; 'wins in 3' counts the winner's moves"),
    ("w", "play the next move of the best line"),
    ("x, y", "go to the next mistake, show the better move"),
    ("t", "read or edit the comment; * marks a move that has one"),
    ("p", "play on from here, as the side to move"),
    ("o", "more: names, set up a position, copy, paste"),
    ("[, ], !", "from a list: previous game, next game, solve it"),
    ("n, m", "after a game: rematch, menu"),
    ("s, Esc, q", "save with all variations and comments, go back, quit"),
];

impl KeyContext {
    /// Returns the key bindings for `game`, or for all games if it is `None`.
    pub(super) fn list_keys(self, game: Option<GameKind>) -> Vec<KeyHelpRow> {
        let board_keys = match game {
            Some(GameKind::Four(Rules::Super(_))) => SUPER_KEYS.to_vec(),
            Some(GameKind::Four(Rules::Classic)) => CLASSIC_KEYS.to_vec(),
            Some(GameKind::Checkers) => CHECKERS_KEYS.to_vec(),
            None => [SUPER_KEYS, CHECKERS_KEYS].concat(),
        };
        let mut rows = match self {
            KeyContext::Exercise => [&board_keys, EXERCISE_KEYS].concat(),
            KeyContext::Local => [&board_keys, LOCAL_KEYS, COMMON_GAME_KEYS].concat(),
            KeyContext::Online => [&board_keys, ONLINE_KEYS, COMMON_GAME_KEYS].concat(),
            KeyContext::Study => STUDY_KEYS.to_vec(),
        };
        rows.push(NARROW_WINDOW_KEYS);
        rows
    }
}
