//! Game state: the board, the side to move, the outcome and the undo history.

use super::grid::ColumnRun;
use super::{Board, Cell, DiagramError, Move, MoveError, Rules, WinningLine, diagram, get_checker_name};
use crate::game::{self, Game as _, Outcome, Side};

/// A game of Super Connect Four or classic Connect Four.
#[derive(Clone, Debug)]
pub struct Game {
    board: Board,
    turn: Side,
    is_won: bool,
    history: Vec<UndoRecord>,
    /// The concatenated column runs of the board before each rot in `history`.
    column_runs: Vec<ColumnRun>,
}

/// A played move, with the data required to undo it.
#[derive(Clone, Copy, Debug)]
enum UndoRecord {
    Drop(u32),
    Flip,
    /// The payload is the number of entries that this rot appended to `Game::column_runs`.
    Rot(u32),
}

impl UndoRecord {
    fn to_move(self) -> Move {
        match self {
            UndoRecord::Drop(column) => Move::Drop(column),
            UndoRecord::Flip => Move::Flip,
            UndoRecord::Rot(_) => Move::Rot,
        }
    }

    /// Undoes this move on `board`. Returns `runs` without the suffix that belongs to this move.
    fn undo<'a>(self, board: &mut Board, runs: &'a [ColumnRun]) -> &'a [ColumnRun] {
        match self {
            UndoRecord::Drop(column) => board.remove_top_checker(column),
            UndoRecord::Flip => board.flip(),
            UndoRecord::Rot(run_count) => {
                let (earlier_runs, rot_runs) = runs.split_at(runs.len() - run_count as usize);
                board.undo_rotation(rot_runs);
                return earlier_runs;
            }
        }
        runs
    }
}

impl Game {
    /// Creates a game with an empty board and X to move.
    pub fn new(rules: Rules) -> Game {
        Game {
            board: Board::new(rules),
            turn: Side::First,
            is_won: false,
            history: Vec::new(),
            column_runs: Vec::new(),
        }
    }

    /// Creates a game with X to move from a board diagram. `lines` yields each line's number and text.
    ///
    /// # Errors
    /// Returns [`DiagramError`] if the diagram is malformed, has the wrong size, or contains a winning line.
    pub fn from_diagram<'a>(
        rules: Rules,
        lines: impl Iterator<Item = (usize, &'a str)> + Clone,
    ) -> Result<Game, DiagramError> {
        Ok(Game { board: diagram::parse_diagram(rules, lines)?, ..Game::new(rules) })
    }

    /// Returns a game with the same board, no history and `turn` to move. A won game is returned unchanged.
    pub fn with_turn(self, turn: Side) -> Game {
        if self.is_won { self } else { Game { turn, history: Vec::new(), column_runs: Vec::new(), ..self } }
    }

    /// Returns the current board.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Returns the cell that the last move filled, or `None` if the last move was not a drop.
    pub fn find_last_drop_cell(&self) -> Option<Cell> {
        let Move::Drop(column) = self.last_move()? else { return None };
        self.board.find_top_cell(column)
    }

    /// Returns the line that ended the game, preferring a line of the winner's checkers.
    pub fn find_winning_line(&self) -> Option<WinningLine> {
        self.is_won.then(|| self.board.find_line(!self.turn).or_else(|| self.board.find_any_line()))?
    }

    /// Returns whether the game is won and `cell` is part of a winning line.
    pub fn is_winning_cell(&self, cell: Cell) -> bool {
        self.is_won && self.board.is_in_line(cell)
    }

    /// Returns an explanation of the result if the only winning lines consist of the loser's checkers.
    pub fn describe_opponent_line_win(&self) -> Option<String> {
        let line = self.find_winning_line().filter(|line| line.side == self.turn)?;
        let owner = get_checker_name(line.side);
        let winner = get_checker_name(!line.side);
        Some(format!("The line is {owner}'s, but {winner} made it, and the mover wins."))
    }

    /// Iterates over the previous boards since the last drop, newest first. No older board can recur.
    pub fn iter_boards_since_drop(&self) -> impl Iterator<Item = Board> {
        let reversible_records = self.history.iter().rev().take_while(|record| !matches!(record, UndoRecord::Drop(_)));
        let mut runs = &self.column_runs[..];
        reversible_records.scan(None, move |board: &mut Option<Board>, record| {
            let board = board.get_or_insert_with(|| self.board.clone());
            runs = record.undo(board, runs);
            Some(board.clone())
        })
    }

    fn validate_move(&self, mv: Move) -> Result<(), MoveError> {
        if self.outcome().is_some() { Err(MoveError::GameOver) } else { self.board.validate_move(mv) }
    }
}

impl game::Game for Game {
    type Move = Move;
    type Error = MoveError;

    fn turn(&self) -> Side {
        self.turn
    }

    fn side_name(&self, side: Side) -> &'static str {
        get_checker_name(side)
    }

    fn outcome(&self) -> Option<Outcome> {
        if self.is_won {
            return Some(Outcome::Win(!self.turn));
        }
        // On size 1, a full board is not a draw until both sides have moved.
        let is_reply_pending = self.board.rules().width() == 1 && self.history.len() == 1;
        (self.board.is_full() && !is_reply_pending).then_some(Outcome::Draw)
    }

    fn can_claim_draw(&self) -> bool {
        let same_turn_boards = self.iter_boards_since_drop().skip(1).step_by(2);
        same_turn_boards.filter(|board| *board == self.board).nth(1).is_some()
    }

    fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        let mv = Move::parse(text).ok_or(MoveError::InvalidSyntax)?;
        self.validate_move(mv).map(|()| mv)
    }

    fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        self.validate_move(mv)?;
        match mv {
            Move::Drop(column) => {
                self.history.push(UndoRecord::Drop(column));
                self.board.drop_checker(column, self.turn);
            }
            Move::Flip => {
                self.history.push(UndoRecord::Flip);
                self.board.flip();
            }
            Move::Rot => {
                self.history.push(UndoRecord::Rot(self.board.append_column_runs(&mut self.column_runs)));
                self.board = self.board.to_rotated();
            }
        }
        self.is_won = self.board.has_line_after_move(mv);
        self.turn = !self.turn;
        Ok(())
    }

    fn undo_move(&mut self) -> Option<Move> {
        let record = self.history.pop()?;
        let remaining_run_count = record.undo(&mut self.board, &self.column_runs).len();
        self.column_runs.truncate(remaining_run_count);
        self.turn = !self.turn;
        self.is_won = false;
        Some(record.to_move())
    }

    fn ply_count(&self) -> usize {
        self.history.len()
    }

    fn get_move(&self, ply: usize) -> Option<Move> {
        self.history.get(ply).copied().map(UndoRecord::to_move)
    }

    fn to_initial_state(&self) -> Game {
        let drop_count = self.history.iter().filter(|record| matches!(record, UndoRecord::Drop(_))).count();
        let mut initial = Game::new(self.board.rules());
        initial.turn = if self.history.len().is_multiple_of(2) { self.turn } else { !self.turn };
        // Undoing a rot is linear in the checker count, so the history is not replayed if the initial board was empty.
        if self.board.checker_count() > drop_count as u64 {
            initial.board = self.board.clone();
            self.history.iter().rfold(&self.column_runs[..], |runs, record| record.undo(&mut initial.board, runs));
        }
        initial
    }
}
