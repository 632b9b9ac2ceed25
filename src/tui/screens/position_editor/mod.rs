//! The position editor. It accepts any placement, and displays the validation error of an illegal position.

mod checkers;
mod error;
mod four;

use checkers::CheckersEditor;
use crossterm::event::{KeyCode, KeyEvent};
use error::{BoardSizeError, LightSquareError, PositionError};
use four::FourEditor;
use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Layout, Rect};

use crate::board::Cell;
use crate::game::{Game, Side};
use crate::games::{AnyGame, GameKind};
use crate::session::Session;
use crate::text::format_sentence;
use crate::tui::compositor::{Context, EventResult, Reply, Screen, ScrollEvent};
use crate::tui::effects::storage::{ChangeKind, GameId, StorageCommand};
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::game_view::Footer;
use crate::tui::widgets::game_view::regions::GameRegions;
use crate::tui::widgets::page;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::text::wrap_text;
use crate::tui::widgets::theme::Color;

/// The maximum board width that is converted to a full diagram.
pub const MAX_DIAGRAM_SIZE: u32 = 1000;

const HELP_TEXT: &str =
    "Click a place, or use the arrows and Space. A piece's key also places it. The same again removes it.";

/// The editable board of one game. Pieces are identified by letter, and row 0 is at the bottom of the screen.
trait BoardEditor: Send {
    /// Returns the letter and the name of each piece type.
    fn get_piece_types(&self) -> &'static [(char, &'static str)];
    /// Returns the top-right cell.
    fn get_last_cell(&self) -> Cell;
    fn get_piece(&self, cell: Cell) -> Option<char>;
    fn set_piece(&mut self, cell: Cell, piece: Option<char>) -> Result<(), LightSquareError>;
    /// Validates the position, and returns the game that starts from it with `turn` to move.
    fn build_game(&self, turn: Side) -> Result<AnyGame, PositionError>;
    /// Scrolls a board that exceeds `area` so that `cell` is visible.
    fn scroll_to_cell(&mut self, cell: Cell, area: Rect);
    fn draw(&self, scene: &mut Scene<Cell>, area: Rect, cursor: Cell, env: &Environment);
    fn clear(&mut self);
}

pub struct PositionEditorScreen {
    /// The record under which each legal position is autosaved.
    id: GameId,
    kind: GameKind,
    board: Box<dyn BoardEditor>,
    turn: Side,
    cursor: Cell,
    /// The piece that a click places. `None` erases.
    selected_piece: Option<char>,
    position: Result<AnyGame, PositionError>,
    reply: Reply<AnyGame>,
}

#[derive(Clone, Copy)]
pub enum Action {
    PlacePiece(Cell),
    SelectPiece(Option<char>),
    ToggleTurn,
    Clear,
    Reset,
    Confirm,
    Cancel,
}

impl PositionEditorScreen {
    /// Creates an editor for the position of `game`. `reply` receives the confirmed position.
    ///
    /// # Errors
    /// Returns [`BoardSizeError`] if the board is wider than [`MAX_DIAGRAM_SIZE`].
    pub fn new(id: GameId, game: &AnyGame, reply: Reply<AnyGame>) -> Result<PositionEditorScreen, BoardSizeError> {
        if matches!(game.kind(), GameKind::Four(rules) if rules.width() > MAX_DIAGRAM_SIZE) {
            return Err(BoardSizeError { max_size: MAX_DIAGRAM_SIZE });
        }
        let kind = game.kind();
        let turn = game.turn();
        let board = create_board_editor(game);
        let selected_piece = board.get_piece_types().first().map(|&(letter, _)| letter);
        let position = board.build_game(turn);
        Ok(PositionEditorScreen { id, kind, board, turn, cursor: Cell::default(), selected_piece, position, reply })
    }

    fn move_cursor(&mut self, column_delta: i32, row_delta: i32) {
        let last_cell = self.board.get_last_cell();
        self.cursor.column = self.cursor.column.saturating_add_signed(column_delta).min(last_cell.column);
        self.cursor.row = self.cursor.row.saturating_add_signed(row_delta).min(last_cell.row);
    }

    /// Returns the piece letter that equals `key`, or else one that equals it ignoring case.
    fn find_piece_for_key(&self, key: char) -> Option<char> {
        let iter_letters = || self.board.get_piece_types().iter().map(|&(letter, _)| letter);
        iter_letters()
            .find(|&letter| letter == key)
            .or_else(|| iter_letters().find(|letter| letter.eq_ignore_ascii_case(&key)))
    }

    fn place_piece_at_cursor(&mut self, piece: Option<char>, context: &mut Context) {
        self.selected_piece = piece;
        self.handle_action(Action::PlacePiece(self.cursor), context);
    }
}

fn create_board_editor(game: &AnyGame) -> Box<dyn BoardEditor> {
    match game {
        AnyGame::Four(game) => Box::new(FourEditor::new(game.board())),
        AnyGame::Checkers(game) => Box::new(CheckersEditor::new(game.position())),
    }
}

impl Screen for PositionEditorScreen {
    type Action = Action;

    fn draw(&self, scene: &mut Scene<Action>, context: &Context) {
        let regions = GameRegions::from_env(&context.env);
        page::draw_title_bar(scene, context.env.area, "Set up a position", None, &[]);
        if regions.is_board_visible() {
            scene.draw_nested(Action::PlacePiece, |scene| {
                self.board.draw(scene, regions.board, self.cursor, &context.env)
            });
        }

        let pieces = self.board.get_piece_types().iter().map(|&(letter, name)| (letter, name, Some(letter)));
        let tools: Vec<_> = pieces.chain([('e', "Empty", None)]).collect();
        let inner_area = scene.draw_frame(regions.panel, "Place", Color::Faint);
        let [list_area, help_area] =
            Layout::vertical([Length(tools.len() as u16), Fill(1)]).spacing(1).areas(inner_area);
        for (row, (key, name, piece)) in list_area.rows().zip(tools) {
            scene.add_focusable_button(
                row,
                &Button::new(key, name, Action::SelectPiece(piece)),
                piece == self.selected_piece,
            );
        }
        let help_lines = context.env.theme.create_spans(wrap_text(HELP_TEXT, help_area.width), Color::Faint);
        scene.draw_lines(help_area, help_lines);

        let detail = match &self.position {
            Ok(_) => (Color::Success, "The position is legal.".to_owned()),
            Err(error) => (Color::Danger, format_sentence(format!("Not legal: {error}"))),
        };
        let buttons = vec![
            Button::new('t', "Side to move", Action::ToggleTurn),
            Button::new('c', "Clear", Action::Clear),
            Button::new('n', "New game", Action::Reset),
            Button::without_key("Enter Done", Action::Confirm),
            Button::without_key("Esc Cancel", Action::Cancel),
        ];
        let status = format!("{} to move", self.kind.side_name(self.turn));
        Footer { status, detail, notice: context.notice.as_deref(), buttons, focus_index: None }.draw(scene, regions);
    }

    fn handle_action(&mut self, action: Action, context: &mut Context) {
        match action {
            Action::PlacePiece(cell) => {
                self.cursor = cell;
                let piece = self.selected_piece.filter(|&piece| self.board.get_piece(cell) != Some(piece));
                context.report_error(self.board.set_piece(cell, piece));
            }
            Action::SelectPiece(piece) => self.selected_piece = piece,
            Action::ToggleTurn => self.turn = !self.turn,
            Action::Clear => self.board.clear(),
            Action::Reset => {
                self.board = create_board_editor(&self.kind.start());
                self.turn = Side::First;
            }
            Action::Confirm => {
                if let Ok(game) = &self.position {
                    self.reply.send(game.clone());
                    context.close_screen();
                }
                return;
            }
            Action::Cancel => {
                context.push_storage_command(StorageCommand::Discard(self.id));
                return context.close_screen();
            }
        }
        if !matches!(action, Action::ToggleTurn | Action::SelectPiece(_))
            && let Ok(AnyGame::Four(game)) = self.board.build_game(self.turn)
        {
            self.turn = game.board().infer_turn().unwrap_or(self.turn);
        }
        self.position = self.board.build_game(self.turn);
        if let Ok(game) = &self.position {
            let session = Session::new(game.clone());
            context.push_storage_command(StorageCommand::Autosave(self.id, session, ChangeKind::Study));
        }
    }

    fn handle_scroll(&mut self, _: ScrollEvent, _: &mut Context) {}

    fn handle_key(&mut self, key: KeyEvent, context: &mut Context) -> EventResult {
        match key.code {
            KeyCode::Left | KeyCode::Char('h') => self.move_cursor(-1, 0),
            KeyCode::Right | KeyCode::Char('l') => self.move_cursor(1, 0),
            KeyCode::Up | KeyCode::Char('k') => self.move_cursor(0, 1),
            KeyCode::Down | KeyCode::Char('j') => self.move_cursor(0, -1),
            KeyCode::Char(' ') => self.place_piece_at_cursor(self.selected_piece, context),
            KeyCode::Char('e') | KeyCode::Backspace | KeyCode::Delete => self.place_piece_at_cursor(None, context),
            KeyCode::Char(letter) if let Some(piece) = self.find_piece_for_key(letter) => {
                self.place_piece_at_cursor(Some(piece), context)
            }
            KeyCode::Enter => self.handle_action(Action::Confirm, context),
            KeyCode::Esc => self.handle_action(Action::Cancel, context),
            _ => return EventResult::Ignored,
        }
        self.board.scroll_to_cell(self.cursor, GameRegions::from_env(&context.env).board);
        EventResult::Consumed
    }
}
