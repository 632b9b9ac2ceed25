//! The server's SQLite store. A commit returns only after it is durable across a power failure.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, Transaction, TransactionBehavior};
use serde::de::DeserializeOwned;
use serde_json::to_string;
use tempfile::{NamedTempFile, TempPath};
use tracing::warn;

use super::protocol::RoomId;
use super::rooms::{FinishedGame, SavedRoom, StoreWrite, StoredRoom};
use super::system;

/// The schema version, which also covers the JSON in the columns. Optional fields may be added within a version.
const SCHEMA_VERSION: u32 = 1;

/// The SQLite application ID: "SCF4" in ASCII.
const APPLICATION_ID: u32 = 0x5343_4634;

/// In WAL mode, only `synchronous = FULL` syncs every commit, and on macOS only `fullfsync` flushes the drive cache.
/// Checkpoints are infrequent: each one delays a commit, and its cost grows slowly because room rows are overwritten.
pub const DURABILITY_PRAGMAS: &str =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 4000";

/// Size to which the WAL is truncated after a long external read transaction has made it grow.
const WAL_SIZE_LIMIT_BYTES: u64 = 32 << 20;

/// Free space reserved for the next commit, in addition to what a checkpoint requires.
const RESERVED_BYTES: u64 = 1 << 20;

/// While the surplus free space exceeds this, it is checked once per [`SPACE_CHECK_INTERVAL`] instead of per commit.
const LOW_SPACE_THRESHOLD_BYTES: u64 = 256 << 20;

const SPACE_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// `finished_games` is read one row at a time, so its size affects only disk usage.
const SCHEMA: &str = "
    CREATE TABLE rooms (id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL) STRICT;
    CREATE TABLE chat (
        room INTEGER NOT NULL, number INTEGER NOT NULL, line TEXT NOT NULL, PRIMARY KEY (room, number)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE finished_games (
        id INTEGER PRIMARY KEY, room INTEGER NOT NULL, ended_at TEXT NOT NULL, state TEXT NOT NULL
    ) STRICT;";

/// Stores of release 0.1 lack this index.
const CREATE_INDEX_SQL: &str = "CREATE INDEX IF NOT EXISTS finished_games_by_room ON finished_games (room)";

/// An error in opening, reading or writing the store.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// SQLite returned an error, such as a full disk.
    #[error("{0}")]
    Sqlite(rusqlite::Error),
    /// A file system operation failed.
    #[error(transparent)]
    File(#[from] io::Error),
    /// Serializing a value or deserializing a column failed.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// Another process holds a lock on the file.
    #[error("another program has locked the store")]
    Locked,
    /// The integrity check failed, or a column has the wrong type.
    #[error("the store is corrupt: {0}")]
    Corrupt(String),
    /// The file has no tables. This program never creates such a file.
    #[error("the store is empty; restore a backup, or delete the file to start with no games")]
    Empty,
    /// The WAL file exists, but the database file does not.
    #[error(
        "the store is missing but its -wal file exists; restore a backup, or delete that file to start with no games"
    )]
    Missing,
    /// The file has a different application ID.
    #[error("unknown application ID; expected a game store")]
    WrongApplication,
    /// The file has this schema version instead of the supported one.
    #[error("unsupported schema version {0}; expected version {SCHEMA_VERSION}")]
    UnsupportedVersion(u32),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> StoreError {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => StoreError::Locked,
            _ => StoreError::Sqlite(error),
        }
    }
}

/// The database of open rooms, chat lines and finished games.
#[derive(Debug)]
pub struct Store {
    database: Connection,
    /// `None` for an in-memory store.
    wal_path: Option<PathBuf>,
    next_space_check: Instant,
}

impl Store {
    /// Opens and migrates the store at `path`, creating it if neither it nor its WAL file exists.
    ///
    /// # Errors
    /// Returns an error if the file is inaccessible, corrupt, or not a store of the supported version.
    pub fn open(path: &Path) -> Result<Store, StoreError> {
        let mut wal_path = path.to_owned();
        wal_path.as_mut_os_string().push("-wal");
        if !path.try_exists()? {
            if wal_path.try_exists()? {
                return Err(StoreError::Missing);
            }
            create_store(path)?;
        }
        let mut database = open_database(path)?;
        database.execute_batch(DURABILITY_PRAGMAS)?;
        database.pragma_update(None, "journal_size_limit", WAL_SIZE_LIMIT_BYTES)?;
        migrate_store(&mut database)?;
        // The single hub thread serves every client, so it must never block on an external lock.
        database.busy_timeout(Duration::ZERO)?;
        Ok(Store { database, wal_path: Some(wal_path), next_space_check: Instant::now() })
    }

    /// Creates an empty in-memory store.
    ///
    /// # Errors
    /// Returns `Sqlite` if the schema cannot be created.
    pub fn open_in_memory() -> Result<Store, StoreError> {
        let database = Connection::open_in_memory()?;
        database.execute_batch(SCHEMA)?;
        database.execute_batch(CREATE_INDEX_SQL)?;
        Ok(Store { database, wal_path: None, next_space_check: Instant::now() })
    }

    /// Loads all open rooms with their chat. An unparsable row is logged, skipped and left in the database.
    ///
    /// # Errors
    /// Returns an error if a query fails.
    pub fn load_rooms(&self) -> Result<Vec<StoredRoom>, StoreError> {
        let mut rooms = Vec::new();
        let mut statement = self.database.prepare("SELECT id, state FROM rooms WHERE id > 0 ORDER BY id")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let id = RoomId(row.get(0)?);
            match read_json(row, 1) {
                Ok(saved) => rooms.push(StoredRoom { id, saved, chat: Vec::new() }),
                Err(error) => warn!(room = %id, error = error.to_string(), "skipped a corrupt room"),
            }
        }
        let query = "SELECT room, number, line FROM chat WHERE room > 0 AND number >= 0 ORDER BY room, number";
        let mut statement = self.database.prepare(query)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let Ok(index) = rooms.binary_search_by_key(&RoomId(row.get(0)?), |room| room.id) else { continue };
            let room = &mut rooms[index];
            match read_json(row, 2) {
                Ok(line) => room.chat.push((row.get(1)?, line)),
                // The error could contain chat text, which must never be logged.
                Err(_) => warn!(room = %room.id, "skipped a corrupt chat message"),
            }
        }
        Ok(rooms)
    }

    /// Returns the highest room ID ever stored, or 0 for a new store.
    ///
    /// # Errors
    /// Returns an error if the query fails.
    pub fn load_last_room_id(&self) -> Result<RoomId, StoreError> {
        let query = "SELECT seq FROM sqlite_sequence WHERE name = 'rooms' UNION SELECT max(id) FROM rooms
                     ORDER BY 1 DESC";
        let last_id: Option<Option<u64>> = self.database.query_row(query, [], |row| row.get(0)).optional()?;
        Ok(RoomId(last_id.flatten().unwrap_or(0)))
    }

    /// Returns the most recently archived game of the given room.
    ///
    /// # Errors
    /// Returns an error if the query fails or the row cannot be parsed.
    pub fn load_last_game(&self, RoomId(id): RoomId) -> Result<Option<SavedRoom>, StoreError> {
        let query = "SELECT state FROM finished_games WHERE room = ? ORDER BY id DESC LIMIT 1";
        self.database.prepare_cached(query)?.query([id])?.next()?.map(|row| read_json(row, 0)).transpose()
    }

    /// Commits `writes` in one durable transaction.
    ///
    /// # Errors
    /// Returns `Locked` if another process holds the write lock, or `Sqlite` if the write fails. Nothing is stored.
    pub fn commit<'a>(&mut self, writes: impl Iterator<Item = &'a StoreWrite> + Clone) -> Result<(), StoreError> {
        match self.run_transaction(writes.clone()) {
            // The WAL may have filled the disk, so truncate it and retry.
            Err(StoreError::Sqlite(_)) if self.try_truncate_wal() => self.run_transaction(writes)?,
            result => result?,
        }
        if self.is_low_on_space() {
            self.try_truncate_wal();
        }
        Ok(())
    }

    fn run_transaction<'a>(&mut self, mut writes: impl Iterator<Item = &'a StoreWrite>) -> Result<(), StoreError> {
        let transaction = self.database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        writes.try_for_each(|write| apply_write(&transaction, write))?;
        Ok(transaction.commit()?)
    }

    /// Returns whether to checkpoint now. A checkpoint may need as much space as the WAL, so a full disk blocks it.
    fn is_low_on_space(&mut self) -> bool {
        let now = Instant::now();
        let Some(wal_path) = self.wal_path.as_ref().filter(|_| now >= self.next_space_check) else { return false };
        let required_bytes = wal_path.metadata().map_or_default(|metadata| metadata.len()) + RESERVED_BYTES;
        let free_bytes = system::get_free_bytes(wal_path).unwrap_or(u64::MAX);
        if free_bytes > required_bytes + LOW_SPACE_THRESHOLD_BYTES {
            self.next_space_check = now + SPACE_CHECK_INTERVAL;
        }
        free_bytes < required_bytes
    }

    /// Checkpoints and truncates the WAL, and returns whether that succeeded.
    fn try_truncate_wal(&self) -> bool {
        let is_blocked = self.database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        is_blocked == Ok(false)
    }
}

/// Copies the store at `source`, which may be in use, to `destination` with owner-only permissions.
///
/// An existing file at `destination` is replaced atomically, after the copy has passed an integrity check.
pub(super) fn back_up_store(source: &Path, destination: &Path) -> Result<(), StoreError> {
    let database = open_database(source)?;
    let temporary_path = create_temporary_sibling(destination)?;
    let mut copy = Connection::open(&temporary_path)?;
    // Copying all pages in one step yields a consistent snapshot without blocking writers.
    if !matches!(Backup::new(&database, &mut copy)?.step(-1)?, StepResult::Done) {
        return Err(StoreError::Locked);
    }
    // Outside WAL mode, reading the copy creates no auxiliary files.
    copy.pragma_update(None, "journal_mode", "DELETE")?;
    let integrity_report: String = copy.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if integrity_report != "ok" {
        return Err(StoreError::Corrupt(integrity_report));
    }
    drop(copy);
    temporary_path.persist(destination).map_err(io::Error::from)?;
    Ok(sync_parent_directory(destination)?)
}

/// Creates the store in a temporary file and renames it to `path`, so that a crash leaves no partial store.
fn create_store(path: &Path) -> Result<(), StoreError> {
    let temporary_path = create_temporary_sibling(path)?;
    let header_pragmas = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION}");
    Connection::open(&temporary_path)?.execute_batch(&format!("BEGIN; {SCHEMA} {header_pragmas}; COMMIT"))?;
    temporary_path.persist_noclobber(path).map_err(io::Error::from)?;
    Ok(sync_parent_directory(path)?)
}

/// Creates an empty owner-only file next to `path`. SQLite gives its auxiliary files the same permissions.
fn create_temporary_sibling(path: &Path) -> io::Result<TempPath> {
    Ok(NamedTempFile::new_in(get_parent_directory(path))?.into_temp_path())
}

/// Makes the directory entry of `path` durable. Only Unix can open a directory as a file.
fn sync_parent_directory(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(get_parent_directory(path))?.sync_all() } else { Ok(()) }
}

fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn open_database(path: &Path) -> Result<Connection, StoreError> {
    // SQLite would treat a zero-length file as a new database and delete its WAL.
    if path.metadata()?.len() == 0 {
        return Err(StoreError::Empty);
    }
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let read_pragma = |pragma| database.pragma_query_value(None, pragma, |row| row.get::<_, u32>(0));
    match (read_pragma("application_id")?, read_pragma("user_version")?, read_pragma("schema_version")?) {
        (APPLICATION_ID, SCHEMA_VERSION, _) => {}
        (APPLICATION_ID, version, _) => return Err(StoreError::UnsupportedVersion(version)),
        (0, 0, 0) => return Err(StoreError::Empty),
        _ => return Err(StoreError::WrongApplication),
    }
    // The other tables are fully read at startup. For this one, verify at least the last page, where rows are appended.
    database.query_row("SELECT max(id) FROM finished_games", [], |_| Ok(()))?;
    Ok(database)
}

/// Migrates a release 0.1 store: adds [`CREATE_INDEX_SQL`], and the address 0.0.0.0 to each client seat without one.
///
/// Runs in one transaction, which takes no write lock if nothing is missing. Rows that are not JSON are unchanged.
fn migrate_store(database: &mut Connection) -> Result<(), StoreError> {
    const LACKS_ADDRESS: &str = "iif(json_valid(state), state ->> (?1 || '.player') != 'computer'
                                     AND state ->> (?1 || '.address') IS NULL, FALSE)";
    let transaction = database.transaction()?;
    transaction.execute_batch(CREATE_INDEX_SQL)?;
    for seat_path in ["$.seats[0]", "$.seats[1]"] {
        if transaction.prepare(&format!("SELECT 1 FROM rooms WHERE {LACKS_ADDRESS}"))?.exists([seat_path])? {
            let update = "UPDATE rooms SET state = json_set(state, ?1 || '.address', '0.0.0.0')";
            transaction.execute(&format!("{update} WHERE {LACKS_ADDRESS}"), [seat_path])?;
        }
    }
    Ok(transaction.commit()?)
}

fn read_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T, StoreError> {
    let bytes = row.get_ref(column)?.as_bytes().map_err(|error| StoreError::Corrupt(error.to_string()))?;
    Ok(serde_json::from_slice(bytes)?)
}

fn apply_write(transaction: &Transaction<'_>, write: &StoreWrite) -> Result<(), StoreError> {
    let prepare = |statement| transaction.prepare_cached(statement);
    match write {
        StoreWrite::SaveRoom(RoomId(id), saved) => {
            prepare("INSERT INTO rooms VALUES (?1, ?2) ON CONFLICT DO UPDATE SET state = ?2")?
                .execute((id, to_string(saved)?))?
        }
        StoreWrite::SaveChatLine(RoomId(id), number, line) => {
            prepare("INSERT OR REPLACE INTO chat VALUES (?, ?, ?)")?.execute((id, number, to_string(line)?))?
        }
        StoreWrite::DeleteChatBefore(RoomId(id), first_number) => {
            prepare("DELETE FROM chat WHERE room = ? AND number < ?")?.execute((id, first_number))?
        }
        StoreWrite::DeleteRoom(RoomId(id)) => {
            prepare("DELETE FROM chat WHERE room = ?")?.execute([id])?;
            prepare("DELETE FROM rooms WHERE id = ?")?.execute([id])?
        }
        StoreWrite::ArchiveGame(FinishedGame { room: RoomId(id), saved, .. }) => {
            prepare("INSERT INTO finished_games VALUES (NULL, ?, datetime(), ?)")?.execute((id, to_string(saved)?))?
        }
    };
    Ok(())
}
