//! Executes storage commands on a worker thread, so that rendering never blocks on disk I/O.

use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::autosave::{Autosave, UnsavedRecordError};
use super::event_sender::EventSender;
use super::job_queue::JobQueue;
use super::list_loader;
use super::pending_games::PendingGames;
use crate::record::library::{self, EntryLocation, Library, ListSource};
use crate::record::{self, Collection, SavedFiles};
use crate::session::Session;
use crate::text::{FileError, FileErrorKind};
use crate::tui::effects::Event;
use crate::tui::effects::storage::{GameId, OpenedItem, SavedGame, StorageCommand, StorageEvent};

/// Maximum number of games on the Resume screen, which lists the newest. The library screen has no limit.
const MAX_RESUMABLE_GAMES: usize = 100;

/// The maximum time between two attempts of a failed autosave.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

/// The thread returns the records that it could not store.
pub type StorageQueue = JobQueue<StorageCommand, Vec<UnsavedRecordError>>;

/// Spawns the thread. `initial_game` is the path and record of [`GameId::INITIAL`], which may overwrite `files`.
pub fn spawn_worker(
    initial_game: Option<(PathBuf, &Session)>,
    files: SavedFiles,
    sender: EventSender,
) -> io::Result<StorageQueue> {
    let library = Library::from_user_directory();
    let mut autosave = Autosave::new(library.clone(), sender.clone());
    if let Some((path, session)) = initial_game {
        autosave.track_file(GameId::INITIAL, path, files, session);
    }
    let worker = StorageWorker { library, autosave, pending_games: PendingGames::new(sender.clone()), sender };
    JobQueue::spawn(move |commands| worker.process_commands(&commands))
}

struct StorageWorker {
    library: Option<Library>,
    autosave: Autosave,
    pending_games: PendingGames,
    sender: EventSender,
}

impl StorageWorker {
    fn process_commands(mut self, commands: &Receiver<StorageCommand>) -> Vec<UnsavedRecordError> {
        loop {
            let timeout = if self.autosave.has_pending_writes() { RETRY_INTERVAL } else { Duration::MAX };
            let first = match commands.recv_timeout(timeout) {
                Err(RecvTimeoutError::Disconnected) => break,
                received => received.ok(),
            };
            // Collecting first bounds the batch, so that continuous input cannot postpone the flush.
            let batch: Vec<_> = first.into_iter().chain(commands.try_iter()).collect();
            for command in batch {
                // Consecutive autosaves of a record are coalesced. Other commands require the last one to be written.
                if !matches!(command, StorageCommand::Autosave(..)) {
                    self.flush();
                }
                if let Some(event) = self.execute_command(command) {
                    self.sender.send_event(Event::Storage(event));
                }
            }
            self.flush();
        }
        let unsaved_records = self.autosave.finish();
        self.pending_games.remove_archived(&self.autosave);
        unsaved_records
    }

    fn flush(&mut self) {
        self.autosave.flush();
        self.pending_games.remove_archived(&self.autosave);
    }

    fn execute_command(&mut self, command: StorageCommand) -> Option<StorageEvent> {
        match command {
            StorageCommand::Autosave(id, session, change) => self.autosave.update_record(id, session, change),
            StorageCommand::SetBaseline(id, session) => self.autosave.set_baseline(id, &session),
            StorageCommand::Discard(id) => self.autosave.discard_record(id),
            StorageCommand::ListSavedGames => return Some(self.list_saved_games()),
            StorageCommand::SuggestFileName(id, session) => {
                return Some(StorageEvent::SuggestedFileName(self.autosave.suggest_export_path(id, &session)));
            }
            StorageCommand::Export(id, session, path) => {
                let result = self.autosave.export_record(id, &session, &path);
                return Some(StorageEvent::Exported(result.map(|()| path)));
            }
            StorageCommand::List(id, source) => {
                let error = list_loader::spawn_loader(&id, source, self.library.clone(), self.sender.clone()).err()?;
                self.sender.send_event(Event::Notice(format!("The games cannot be listed: {error}")));
                return Some(StorageEvent::ListBatch { id, batch: Vec::new(), is_last: true });
            }
            StorageCommand::Open(location) => return Some(StorageEvent::Opened(self.open_location(location))),
            StorageCommand::Delete(path) => {
                let error = self.autosave.delete_file(&path).err()?;
                self.sender.send_event(Event::Notice(format!("Could not delete {}", FileError::new(&path, error))));
            }
            StorageCommand::AddPending(game) => self.pending_games.add_game(game),
            StorageCommand::ArchivePending { game, session, notice } => {
                self.pending_games.archive_game(game, session, notice, &mut self.autosave);
            }
            StorageCommand::ListPending(fingerprint) => {
                let rooms = self.pending_games.list_rooms(&fingerprint);
                return Some(StorageEvent::PendingRooms(fingerprint, rooms));
            }
        }
        None
    }

    fn open_location(&mut self, location: EntryLocation) -> Result<OpenedItem, FileError> {
        let (id, session) = match location {
            EntryLocation::Path(path) if let Some((id, session)) = self.autosave.find_pending(&path) => {
                (id, session.clone())
            }
            EntryLocation::Path(path) => {
                let path = record::expand_home(&path).into_owned();
                if path.is_dir() {
                    return Ok(OpenedItem::List(ListSource::Directory(std::path::absolute(&path).unwrap_or(path))));
                }
                if path.exists() && !path.is_file() {
                    // Reading a pipe or a terminal would block all saves.
                    return Err(FileError::new(&path, FileErrorKind::NotARegularFile));
                }
                let collection = Collection::open(&path)?;
                if collection.has_multiple_games() {
                    return Ok(OpenedItem::List(ListSource::Collection(Arc::new(collection))));
                }
                let (session, files) = collection.load(None)?;
                (self.register_file(&path, files, &session), session)
            }
            EntryLocation::InCollection { collection, number, range } => {
                let path = collection.path();
                let session = match collection.read_game_in_range(range) {
                    Some(session) => session,
                    // Loading by number is slower, but returns the parse error with its line number.
                    None => collection.load(NonZero::new(number))?.0,
                };
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                let export_path = format!("{stem}-{number}.{}", session.game().kind().file_extension());
                (self.register_file(export_path.as_ref(), SavedFiles::default(), &session), session)
            }
        };
        Ok(OpenedItem::Game { id, session: Box::new(session), is_in_library: self.autosave.has_library_file(id) })
    }

    fn register_file(&mut self, path: &Path, files: SavedFiles, session: &Session) -> GameId {
        let id = self.autosave.allocate_id();
        self.autosave.track_file(id, path.to_owned(), files, session);
        id
    }

    fn list_saved_games(&mut self) -> StorageEvent {
        self.autosave.release_written_records();
        let mut games = self.autosave.list_pending_games();
        let mut last_error = None;
        let (mut files, _) =
            library::list_newest_first(self.library.as_ref().map(|library| &*library.unfinished_directory));
        files.truncate(MAX_RESUMABLE_GAMES);
        files.retain(|(_, path)| self.autosave.find_pending(path).is_none());
        for (time, path) in files {
            match record::load(&path, None) {
                Ok((session, files)) if session.outcome().is_none() => {
                    let id = self.register_file(&path, files, &session);
                    games.push(SavedGame { id, session, age: time.elapsed().unwrap_or_default() });
                }
                Ok(_) => {}
                Err(error) => last_error = Some(error),
            }
        }
        games.sort_by_key(|game| game.age);
        StorageEvent::SavedGames(games, last_error)
    }
}
