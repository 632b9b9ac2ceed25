//! Dispatches line mode output and prompts to the module for the current game.

use std::fmt::Display;
use std::io::{self, Write};

use super::command::suggest_word;
use super::{checkers, four};
use crate::cli::console::{Console, InputLine};
use crate::game::Game;
use crate::games::AnyGame;

const COMMANDS_HELP: &str = "\
Commands:
  moves              list the legal moves
  hint               suggest a move; 'wins in 3' counts both players' moves
  undo, redo         take back a move, or make it again
  save FILE          save the game, to carry on later with --resume FILE
  resign             give up the game
  help, quit         show this text; leave
  draw               offer a draw";

/// Additional help for Super Connect Four, the only game with draw claims and scrollable boards.
const SUPER_COMMANDS_HELP: &str = ", or claim one at a position's third occurrence
  view COLUMN [ROW]  move the window over a large board";

/// The display state of line mode.
#[derive(Default)]
pub struct LineView {
    scroll_position: four::ScrollPosition,
}

impl LineView {
    pub fn print_board(&self, game: &AnyGame, console: &mut Console) -> io::Result<()> {
        match game {
            AnyGame::Four(game) => self.scroll_position.print_board(game, console),
            AnyGame::Checkers(game) => checkers::print_board(game, console),
        }
    }

    pub fn scroll_to_last_move(&mut self, game: &AnyGame, console: &Console) {
        if let AnyGame::Four(game) = game {
            self.scroll_position.scroll_to_last_move(game, console);
        }
    }

    /// Executes `view COLUMN [ROW]`, where `arguments` is the text after `view`.
    pub fn execute_view_command(&mut self, arguments: &str, game: &AnyGame, console: &mut Console) -> io::Result<()> {
        match game {
            AnyGame::Four(game) => self.scroll_position.execute_view_command(arguments, game, console),
            AnyGame::Checkers(_) => writeln!(console, "{}", four::WHOLE_BOARD_MESSAGE),
        }
    }
}

pub fn format_help(game: &AnyGame) -> String {
    let (rules, is_super) = match game {
        AnyGame::Four(game) => (four::get_rules_help(game), game.board().rules().has_flip_and_rot()),
        AnyGame::Checkers(_) => (checkers::RULES_HELP, false),
    };
    format!("{rules}\n{COMMANDS_HELP}{}", if is_super { SUPER_COMMANDS_HELP } else { "" })
}

pub fn format_legal_moves(game: &AnyGame) -> String {
    match game {
        AnyGame::Four(game) => four::format_legal_moves(game),
        AnyGame::Checkers(game) => checkers::format_legal_moves(game),
    }
}

/// Prompts the side to move for a line. Returns `None` at the end of input.
pub fn prompt_for_move(game: &AnyGame, console: &mut Console) -> io::Result<Option<InputLine>> {
    let line = console.prompt_line(format_args!("Player {}, enter move", game.side_name(game.turn())))?;
    match game {
        AnyGame::Four(_) => Ok(line),
        AnyGame::Checkers(game) => checkers::prompt_for_route(game, line, console),
    }
}

/// Returns the rule by which a checkers `game` is drawn, if any.
pub fn find_draw_rule(game: &AnyGame) -> Option<impl Display> {
    match game {
        AnyGame::Four(_) => None,
        AnyGame::Checkers(game) => game.find_draw_rule(),
    }
}

/// Reports that the escaped `input` is an invalid move. Suggestions and Connect Four's `error` go only to a terminal.
pub fn print_invalid_move(game: &AnyGame, input: &str, error: impl Display, console: &mut Console) -> io::Result<()> {
    writeln!(console, "{input} is an invalid move.")?;
    let suggestion = suggest_word(input, |word| game.parse_move(word).is_ok()).filter(|_| console.is_output_terminal);
    if let Some(word) = suggestion {
        writeln!(console, "Did you mean '{word}'?")?;
    }
    match game {
        AnyGame::Four(game) => {
            if console.is_output_terminal && suggestion.is_none() {
                writeln!(console, "{}", crate::text::format_sentence(error))?;
            }
            writeln!(console, "{}", four::get_invalid_move_help(game))
        }
        AnyGame::Checkers(_) => writeln!(console, "Reason: {error}"),
    }
}
