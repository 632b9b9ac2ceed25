//! Decides where each record is stored, and when a library file may be replaced or removed.
//!
//! Screens only report each new state of a record. That state is then in the library, or identical to a copy outside
//! it, or pending. A pending write is retried by each [`Autosave::flush`], and reported by [`Autosave::finish`].

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io, mem};

use super::event_sender::EventSender;
use crate::record::library::{self, EntryContent, EntryLocation, GameSummary, Library, ListEntry};
use crate::record::{self, SavedFiles};
use crate::session::Session;
use crate::text::FileError;
use crate::tui::effects::Event;
use crate::tui::effects::storage::{ChangeKind, GameId, SavedGame, StorageEvent};

/// An error in writing a record to the library.
#[derive(Debug, thiserror::Error)]
pub enum AutosaveError {
    /// The library's location is unknown.
    #[error("no home directory was found")]
    NoHomeDirectory,
    /// The file or its directory could not be written.
    #[error(transparent)]
    File(#[from] FileError),
}

/// A record that was still unwritten at exit.
#[derive(Debug, thiserror::Error)]
#[error("a game could not be saved: {error}\nTo recover it, copy this text into a file:\n\n{text}")]
pub struct UnsavedRecordError {
    /// The error of the last attempt.
    pub error: AutosaveError,
    /// The record in the saved game format.
    pub text: String,
}

/// A record's file in the library.
struct LibraryFile {
    path: PathBuf,
    files: SavedFiles,
    text: String,
    is_finished: bool,
    /// Whether it exists only to hold changes to [`TrackedRecord::external_text`].
    is_working_copy: bool,
}

impl LibraryFile {
    fn new(path: PathBuf, files: SavedFiles, session: &Session) -> LibraryFile {
        let is_finished = session.outcome().is_some();
        LibraryFile { path, files, text: record::write(session), is_finished, is_working_copy: false }
    }
}

struct PendingWrite {
    session: Session,
    change: ChangeKind,
    time: SystemTime,
}

/// The state of one library entry: its file, and its pending write.
#[derive(Default)]
struct EntryState {
    file: Option<LibraryFile>,
    pending: Option<PendingWrite>,
}

impl EntryState {
    fn is_finished(&self) -> bool {
        match &self.pending {
            Some(pending) => pending.session.outcome().is_some(),
            None => self.file.as_ref().is_some_and(|file| file.is_finished),
        }
    }

    fn matches(&self, session: &Session) -> bool {
        match &self.pending {
            Some(pending) => record::write(&pending.session) == record::write(session),
            None => self.file.as_ref().is_some_and(|file| file.text == record::write(session)),
        }
    }

    fn has_path(&self, path: &Path) -> bool {
        self.file.as_ref().is_some_and(|file| file.path == path)
    }
}

#[derive(Default)]
struct TrackedRecord {
    entry: EntryState,
    /// The record's text as it exists outside the library: in the user's file, on a server or as an exercise.
    external_text: Option<String>,
    /// The file outside the library that it was last loaded from or saved to.
    export_path: Option<PathBuf>,
    export_files: SavedFiles,
    /// The finished game that this one was split from by an undo.
    finished_id: Option<GameId>,
}

pub struct Autosave {
    library: Option<Library>,
    records: HashMap<GameId, TrackedRecord>,
    allocated_id_count: u64,
    /// The records whose last write failed.
    failed_ids: HashSet<GameId>,
    sender: EventSender,
}

impl Autosave {
    pub fn new(library: Option<Library>, sender: EventSender) -> Autosave {
        Autosave { library, records: HashMap::new(), allocated_id_count: 0, failed_ids: HashSet::new(), sender }
    }

    pub fn allocate_id(&mut self) -> GameId {
        self.allocated_id_count += 1;
        GameId::Loaded(self.allocated_id_count)
    }

    /// Associates `id` with the file at `path`, which is overwritten by autosaves only if it is in the library.
    pub fn track_file(&mut self, id: GameId, path: PathBuf, files: SavedFiles, session: &Session) {
        let record = self.records.entry(id).or_default();
        match self.library.as_ref().and_then(|library| library.resolve_path(&path)) {
            Some(path) => record.entry.file = Some(LibraryFile::new(path, files, session)),
            None => (record.export_path, record.export_files) = (Some(path), files),
        }
    }

    pub fn has_library_file(&self, id: GameId) -> bool {
        self.records.get(&id).is_some_and(|record| record.entry.file.is_some())
    }

    pub fn is_pending(&self, id: GameId) -> bool {
        self.records.get(&id).is_some_and(|record| record.entry.pending.is_some())
    }

    pub fn has_pending_writes(&self) -> bool {
        self.iter_pending().next().is_some()
    }

    fn iter_pending(&self) -> impl Iterator<Item = (GameId, &PendingWrite)> {
        self.records.iter().filter_map(|(&id, record)| Some((id, record.entry.pending.as_ref()?)))
    }

    /// Returns the unwritten state that supersedes the library file at `path`, if any.
    pub fn find_pending(&self, path: &Path) -> Option<(GameId, &Session)> {
        let (id, pending) = self.iter_pending().find(|(id, _)| self.records[id].entry.has_path(path))?;
        Some((id, &pending.session))
    }

    /// Returns the unfinished games among the pending writes.
    pub fn list_pending_games(&self) -> Vec<SavedGame> {
        let unfinished = self.iter_pending().filter(|(_, pending)| pending.session.outcome().is_none());
        let to_saved_game = |(id, pending): (GameId, &PendingWrite)| SavedGame {
            id,
            session: pending.session.clone(),
            age: pending.time.elapsed().unwrap_or_default(),
        };
        unfinished.map(to_saved_game).collect()
    }

    /// Stops tracking the records that have no pending write. No screen may have one open.
    pub fn release_written_records(&mut self) {
        self.records.retain(|_, record| record.entry.pending.is_some());
    }

    /// See [`StorageCommand::SetBaseline`](crate::tui::StorageCommand::SetBaseline).
    pub fn set_baseline(&mut self, id: GameId, session: &Session) {
        let record = self.records.entry(id).or_default();
        if record.entry.file.is_none() && record.entry.pending.is_none() {
            record.external_text = Some(record::write(session));
        }
    }

    /// Makes `session` the pending state of the record `id`.
    pub fn update_record(&mut self, id: GameId, session: Session, change: ChangeKind) {
        let mut record = self.records.remove(&id).unwrap_or_default();
        if change == ChangeKind::Play && session.outcome().is_none() && record.entry.is_finished() {
            // An undo after the end: the finished game retains its entry, and play continues in a new one.
            let finished_id = *record.finished_id.insert(self.allocate_id());
            self.records.entry(finished_id).or_default().entry = mem::take(&mut record.entry);
        } else if session.outcome().is_some()
            && let Some(finished) = record.finished_id.and_then(|finished_id| self.records.get_mut(&finished_id))
            && finished.entry.matches(&session)
        {
            // A redo of the same ending must not count the game twice.
            let superseded = mem::replace(&mut record.entry, mem::take(&mut finished.entry));
            self.remove_owned_file(superseded.file);
        }
        record.entry.pending = Some(PendingWrite { session, change, time: SystemTime::now() });
        self.records.insert(id, record);
    }

    /// Attempts every pending write, and notifies the app if the set of failed records changes.
    pub fn flush(&mut self) {
        let errors = self.write_pending();
        if let Some((_, error)) = errors.first().filter(|_| self.failed_ids.is_empty()) {
            let notice = format!("Games cannot be saved for now, but you can continue: {error}");
            self.sender.send_event(Event::Notice(notice));
        }
        let failed_ids: HashSet<_> = errors.into_iter().map(|(id, _)| id).collect();
        if failed_ids != self.failed_ids {
            self.failed_ids.clone_from(&failed_ids);
            self.sender.send_event(Event::Storage(StorageEvent::AutosaveFailures(failed_ids)));
        }
    }

    /// Attempts every pending write a final time, and returns the records that have no stored copy.
    pub fn finish(&mut self) -> Vec<UnsavedRecordError> {
        let errors = self.write_pending();
        let to_unsaved = |(id, error)| {
            let record: &TrackedRecord = self.records.get(&id)?;
            let text = record::write(&record.entry.pending.as_ref()?.session);
            (record.external_text.as_ref() != Some(&text)).then_some(UnsavedRecordError { error, text })
        };
        errors.into_iter().filter_map(to_unsaved).collect()
    }

    /// Writes the oldest first, so that a game is in the library before its study searches for it there.
    fn write_pending(&mut self) -> Vec<(GameId, AutosaveError)> {
        let mut queue: Vec<_> = self.iter_pending().map(|(id, pending)| (pending.time, id)).collect();
        queue.sort_by_key(|&(time, _)| time);
        let mut errors = Vec::new();
        for (_, id) in queue {
            let mut record = self.records.remove(&id).unwrap_or_default();
            match self.write_record(&mut record) {
                Ok(()) => record.entry.pending = None,
                Err(error) => errors.push((id, error)),
            }
            self.records.insert(id, record);
        }
        errors
    }

    fn write_record(&self, record: &mut TrackedRecord) -> Result<(), AutosaveError> {
        let EntryState { file, pending: Some(pending) } = &mut record.entry else { return Ok(()) };
        let external_text = record.external_text.as_ref().filter(|_| pending.change == ChangeKind::Study);
        let is_unchanged = external_text.is_some_and(|text| *text == record::write(&pending.session));
        if library::is_blank(&pending.session) || is_unchanged && file.as_ref().is_none_or(|file| file.is_working_copy)
        {
            self.remove_owned_file(file.take());
            return Ok(());
        }
        let library = self.library.as_ref().ok_or(AutosaveError::NoHomeDirectory)?;
        if file.is_none() {
            let found = external_text.and_then(|text| library.find_finished_game(text));
            *file = found.map(|(path, session, files)| LibraryFile::new(path, files, &session));
        }
        let is_working_copy = external_text.is_some() && file.as_ref().is_none_or(|file| file.is_working_copy);
        let mut session = pending.session.clone();
        if is_working_copy && session.outcome().is_some() && session.opponent.is_some() {
            // The game was not played in this library, so it must not count in the score.
            library::add_default_tags(&mut session, &library::get_user_name(), pending.time);
            session.opponent = None;
        }
        if file.as_ref().is_some_and(|file| file.text == record::write(&session) && file.files.owns_file(&file.path)) {
            return Ok(());
        }
        // A new file is needed if the game has ended or restarted, or another process has changed the old file.
        let reusable = file.as_ref().filter(|file| file.is_finished == session.outcome().is_some());
        let mut files = reusable.map_or_default(|file| file.files.clone());
        let (path, superseded) = match reusable.filter(|file| files.save(&session, &file.path).is_ok()) {
            Some(file) => (file.path.clone(), None),
            None => (library.add_game(&session, &mut files)?, file.take()),
        };
        *file = Some(LibraryFile { is_working_copy, ..LibraryFile::new(path.clone(), files, &session) });
        self.notify_library_changed(path, Some(&session));
        self.remove_owned_file(superseded);
        Ok(())
    }

    /// Returns a path that [`Autosave::export_record`] can write the record `id` to.
    pub fn suggest_export_path(&mut self, id: GameId, session: &Session) -> PathBuf {
        let record = self.records.entry(id).or_default();
        let default_path = Path::new("game").with_extension(session.game().kind().file_extension());
        record.export_files.find_available_path(record.export_path.as_deref().unwrap_or(&default_path))
    }

    /// Saves the record `id` to the user's file at `path`, which makes any working copy redundant.
    ///
    /// # Errors
    /// Returns the error of [`SavedFiles::save`].
    pub fn export_record(&mut self, id: GameId, session: &Session, path: &Path) -> Result<(), FileError> {
        let record = self.records.entry(id).or_default();
        record.export_files.save(session, path)?;
        record.export_path = Some(path.to_owned());
        record.external_text = Some(record::write(session));
        let working_copy = record.entry.file.take_if(|file| file.is_working_copy);
        self.remove_owned_file(working_copy);
        self.notify_library_changed(path.to_owned(), Some(session));
        Ok(())
    }

    /// Removes the record `id` from the library at the user's request.
    pub fn discard_record(&mut self, id: GameId) {
        let file = self.records.remove(&id).and_then(|record| record.entry.file);
        self.remove_owned_file(file);
    }

    /// Removes the file at `path` at the user's request, and cancels any pending write to it.
    ///
    /// # Errors
    /// Returns the error of [`fs::remove_file`].
    pub fn delete_file(&mut self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)?;
        self.records.retain(|_, record| !record.entry.has_path(path));
        self.notify_library_changed(path.to_owned(), None);
        Ok(())
    }

    /// Removes `file` unless another process has changed it. A failure leaves a redundant entry, and is ignored.
    fn remove_owned_file(&self, file: Option<LibraryFile>) {
        if let Some(LibraryFile { path, files, .. }) = file
            && files.owns_file(&path)
            && fs::remove_file(&path).is_ok()
        {
            self.notify_library_changed(path, None);
        }
    }

    fn notify_library_changed(&self, path: PathBuf, session: Option<&Session>) {
        if self.library.as_ref().is_some_and(|library| library.contains_path(&path)) {
            let content =
                session.map(|session| EntryContent::Game(GameSummary::from_session(session, Some(SystemTime::now()))));
            let entry = content.map(|content| Arc::new(ListEntry::new(EntryLocation::Path(path.clone()), content)));
            self.sender.send_event(Event::Storage(StorageEvent::LibraryChanged(path, entry)));
        }
    }
}
