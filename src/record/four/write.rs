//! Serializer for the Connect Four saved-game format.

use std::fmt::{self, Display};

use super::{FORMAT_VERSION, TAG_KEYS, TITLE, format_ending};
use crate::board::{self, get_checker_name};
use crate::game::Game;
use crate::record::notes::format_annotated_move;
use crate::session::{Comment, ComputerOpponent, MovetextToken, NodeId, Session};

/// The nesting depth beyond which variations get no additional indentation.
const MAX_INDENT_DEPTH: usize = 8;

/// Displays a Connect Four session in the saved-game format.
pub struct SavedGameText<'a> {
    pub session: &'a Session,
    pub game: &'a board::Game,
}

impl Display for SavedGameText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let session = self.session;
        f.write_str(TITLE)?;
        let mut writer = MovetextWriter { formatter: f, depth: 0, separator: Separator::Newline };
        writer.write_comment(&session.tree().notes(NodeId::ROOT).after)?;
        writeln!(f, "\nformat: {FORMAT_VERSION}\ngame: {}", session.game().kind())?;
        for (name, value) in session.tags.iter() {
            match TAG_KEYS.iter().find(|(_, tag_name)| name.eq_ignore_ascii_case(tag_name)) {
                Some((key, _)) => writeln!(f, "{key}: {value}")?,
                None => writeln!(f, "tag {name}: {value}")?,
            }
        }
        if let Some(ComputerOpponent { side, level }) = session.opponent {
            writeln!(f, "computer: {} {level}", get_checker_name(side))?;
        }
        let start = self.game.to_initial_state();
        writeln!(f, "turn: {}", get_checker_name(start.turn()))?;
        if start.board().checker_count() > 0 {
            write!(f, "board:\n{}", start.board())?;
        }
        f.write_str("moves:")?;
        let mut writer = MovetextWriter { formatter: f, depth: 0, separator: Separator::Newline };
        for token in session.iter_movetext() {
            writer.write_token(token)?;
        }
        match session.conclusion() {
            Some(conclusion) => writeln!(f, "\nending: {}", format_ending(conclusion)),
            None => writeln!(f),
        }
    }
}

/// Writes two main-line plies per line, and starts each variation on a new indented line.
struct MovetextWriter<'a, 'f> {
    formatter: &'a mut fmt::Formatter<'f>,
    depth: usize,
    separator: Separator,
}

/// The whitespace to write before the next word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    Empty,
    Space,
    Newline,
    /// A newline that is omitted if the next word is another `)`.
    NewlineUnlessClosing,
}

impl MovetextWriter<'_, '_> {
    fn write_token(&mut self, token: MovetextToken) -> fmt::Result {
        match token {
            MovetextToken::Move { ply, mv, notes, .. } => {
                self.write_comment(&notes.before)?;
                if self.depth == 0 && ply % 2 == 0 {
                    self.separator = Separator::Newline;
                }
                self.write_word(&format_annotated_move(mv, notes))?;
                self.write_comment(&notes.after)
            }
            MovetextToken::OpenVariation => {
                self.depth += 1;
                self.separator = Separator::Newline;
                self.write_word("(")?;
                self.separator = Separator::Empty;
                Ok(())
            }
            MovetextToken::CloseVariation => {
                if self.separator != Separator::Newline {
                    self.separator = Separator::Empty;
                }
                self.write_word(")")?;
                self.depth -= 1;
                self.separator = Separator::NewlineUnlessClosing;
                Ok(())
            }
        }
    }

    fn write_comment(&mut self, comment: &Comment) -> fmt::Result {
        for line in comment.as_str().lines() {
            self.write_word("#")?;
            if !line.is_empty() {
                self.write_word(line)?;
            }
            self.separator = Separator::Newline;
        }
        Ok(())
    }

    fn write_word(&mut self, word: &str) -> fmt::Result {
        match std::mem::replace(&mut self.separator, Separator::Space) {
            Separator::Empty => self.formatter.write_str(word),
            Separator::Space => write!(self.formatter, " {word}"),
            Separator::Newline | Separator::NewlineUnlessClosing => {
                write!(self.formatter, "\n{:1$}{word}", "", 2 * self.depth.min(MAX_INDENT_DEPTH))
            }
        }
    }
}
