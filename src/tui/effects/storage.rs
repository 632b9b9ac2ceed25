//! Storage commands and their events.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::net::protocol::RoomId;
use crate::record::library::{EntryLocation, ListEntry, ListSource};
use crate::session::Session;
use crate::text::FileError;

#[derive(Debug)]
pub enum StorageCommand {
    /// Store the new state of a record. Screens send every state, and the receiver selects the file to write.
    Autosave(GameId, Session, ChangeKind),
    /// Declare the state of a record before its first edit. Unless it is in the library, that state exists elsewhere,
    /// and needs no autosave.
    SetBaseline(GameId, Session),
    /// Send [`StorageEvent::SavedGames`].
    ListSavedGames,
    /// Remove a saved game from the library.
    Discard(GameId),
    /// Send [`StorageEvent::SuggestedFileName`].
    SuggestFileName(GameId, Session),
    /// Write a game to a user-specified path.
    Export(GameId, Session, PathBuf),
    /// Send [`StorageEvent::ListBatch`] until the list is complete or its ID is dropped.
    List(ListId, ListSource),
    /// Send [`StorageEvent::Opened`].
    Open(EntryLocation),
    /// Delete a library file.
    Delete(PathBuf),
    /// Mark an online game as pending: in progress, and to be added to the library when it ends.
    AddPending(OnlineGameId),
    /// Add the finished `game` to the library if it is still pending, and then display `notice`.
    ArchivePending { game: OnlineGameId, session: Session, notice: Option<String> },
    /// Send [`StorageEvent::PendingRooms`] for the server with this fingerprint.
    ListPending(String),
}

/// The kind of change to a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// A change during play. An undo after the end retains the finished game in the library.
    Play,
    /// An edit, which always replaces the previous state.
    Study,
}

#[derive(Debug)]
pub enum StorageEvent {
    /// The records whose latest [`StorageCommand::Autosave`] is failing. It is sent whenever the set changes.
    AutosaveFailures(HashSet<GameId>),
    /// The resumable games, newest first, and the last read error, if any.
    SavedGames(Vec<SavedGame>, Option<FileError>),
    /// An available path for saving the game.
    SuggestedFileName(PathBuf),
    /// The result of [`StorageCommand::Export`].
    Exported(Result<PathBuf, FileError>),
    /// The next entries of a list.
    ListBatch { id: ListId, batch: Vec<Arc<ListEntry>>, is_last: bool },
    /// The result of [`StorageCommand::Open`].
    Opened(Result<OpenedItem, FileError>),
    /// A library file was written, or deleted if the entry is `None`.
    LibraryChanged(PathBuf, Option<Arc<ListEntry>>),
    /// A server's fingerprint, and its rooms that have a pending game.
    PendingRooms(String, Vec<RoomId>),
}

#[derive(Clone, Debug)]
pub enum OpenedItem {
    Game { id: GameId, session: Box<Session>, is_in_library: bool },
    List(ListSource),
}

/// Identifies a list. It is equal only to its clones.
#[derive(Clone, Debug, Default)]
pub struct ListId(pub Arc<()>);

impl PartialEq for ListId {
    fn eq(&self, other: &ListId) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Identifies a game for the lifetime of the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GameId {
    /// Allocated by the app for a new game.
    Started(u64),
    /// Allocated by the storage thread for a loaded game.
    Loaded(u64),
}

impl GameId {
    /// The ID of the game specified on the command line.
    pub const INITIAL: GameId = GameId::Started(0);
}

/// Identifies the latest game of a room on a server.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OnlineGameId {
    /// The host key's fingerprint, which is stable when the server's address changes.
    pub server_fingerprint: String,
    pub room: RoomId,
}

/// A game that can be resumed.
#[derive(Clone, Debug)]
pub struct SavedGame {
    pub id: GameId,
    pub session: Session,
    /// The time since the last move.
    pub age: Duration,
}
