//! The actions of the study screen.

use super::copy::CopyFormat;
use crate::engine::Level;
use crate::games::AnyGame;
use crate::session::{NodeId, Tags};
use crate::tui::compositor::Reply;
use crate::tui::effects::storage::GameId;
use crate::tui::screens::paste::PastedContent;
use crate::tui::widgets::game_view::BoardAction;

#[derive(Clone)]
pub enum Action {
    Board(BoardAction),
    GoTo(NodeId),
    Back,
    Forward,
    /// Selects the alternative at this offset from the current move.
    CycleAlternative(isize),
    NextMistake,
    /// Plays the review's best move instead of the current move.
    PlayBetterMove,
    /// Plays this number of moves of the best line.
    PlayBestLine(usize),
    Undo,
    Promote,
    PromptDelete,
    Delete,
    PromptRevert,
    /// Restores the record as it was opened or last saved, and then exits to the target, if any.
    Revert(Option<ExitTarget>),
    EditComment,
    SetComment(String),
    EditDetails,
    SetTags(Tags),
    Hint,
    ToggleAnalysis,
    SelectOpponent,
    /// Starts a game from the current position, against the computer at this level or else between two users.
    StartGame(Option<Level>),
    EditPosition,
    /// Opens a study of the position that the position editor autosaved under this id.
    OpenPosition(GameId, AnyGame),
    Copy(CopyFormat),
    EnterText,
    Paste(String),
    OpenPasted(PastedContent),
    OpenMoreMenu,
    Help,
    /// Opens the Save dialog, and exits to the target, if any, after a successful save.
    Save(Option<ExitTarget>),
    Saved(Option<ExitTarget>),
    /// Exits, after prompting if there are changes that are not saved to the user's file.
    RequestExit(ExitTarget),
    Exit(ExitTarget),
}

#[derive(Clone)]
pub enum ExitTarget {
    /// Returns to the parent screen, and sends the reply of the selected parent button, if any.
    Close(Option<Reply>),
    Quit,
}
