//! Opening and backing up a server's data directory.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use russh::keys::PrivateKey;
use tracing::{info, warn};

use crate::atomic_file::{self, FileAccess};
use crate::net::keys;
use crate::net::limits::ServerLimits;
use crate::net::protocol::SanitizedString;
use crate::net::rooms::Lobby;
use crate::net::store::{self, Store, StoreError};
use crate::text::{self, FileError, MIB};

/// The file name of the store in the data directory.
pub const STORE_FILE: &str = "games.sqlite";

const HOST_KEY_FILE: &str = "host_key";
const LOCK_FILE: &str = "lock";

/// An error in opening or backing up a data directory.
#[derive(Debug, thiserror::Error)]
pub enum DataError {
    /// A file or directory cannot be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The store at this path cannot be opened.
    #[error("{}: {}", escape_text(.0.display()), escape_text(.1))]
    Store(PathBuf, StoreError),
    /// Another process holds the lock on this directory.
    #[error("{}: the data directory is locked by another server", escape_text(.0.display()))]
    Locked(PathBuf),
    /// The source directory of a backup contains no store.
    #[error("{}: no store was found; expected a server's data directory in --data", escape_text(.0.display()))]
    NoStore(PathBuf),
    /// The destination of a backup is a server's data directory.
    #[error("{}: the destination is a server's data directory; expected a new directory or an earlier backup", escape_text(.0.display()))]
    DestinationInUse(PathBuf),
    /// The destination of a backup contains a different host key.
    #[error("{}: the destination has another server's host key; expected a backup of this server", escape_text(.0.display()))]
    HostKeyMismatch(PathBuf),
    /// The destination of a backup contains this store but no host key.
    #[error("{}: the backup would overwrite an unknown store; expected a backup of this server", escape_text(.0.display()))]
    UnknownStore(PathBuf),
    /// Copying the store at the first path to the directory at the second failed.
    #[error("{}: cannot copy to {}: {}", escape_text(.0.display()), escape_text(.1.display()), escape_text(.2))]
    Copy(PathBuf, PathBuf, StoreError),
}

/// Escapes the control characters in `value`, since error messages are printed to a terminal.
fn escape_text(value: impl ToString) -> SanitizedString {
    value.to_string().into()
}

/// The loaded contents of a data directory.
pub(super) struct ServerData {
    /// An exclusive lock on the directory. The operating system releases it when the process exits.
    pub lock: File,
    pub host_key: PrivateKey,
    pub store: Store,
    pub lobby: Lobby,
}

impl ServerData {
    /// Opens and locks `directory`, and creates any missing file.
    pub fn open(directory: &Path, limits: ServerLimits) -> Result<ServerData, DataError> {
        atomic_file::create_private_directory(directory).map_err(|error| FileError::new(directory, error))?;
        let lock = keys::open_private_file(&directory.join(LOCK_FILE))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => DataError::Locked(directory.into()),
            TryLockError::Error(error) => FileError::new(directory, error).into(),
        })?;
        let host_key = keys::load_or_create_key(&directory.join(HOST_KEY_FILE))?;
        let path = directory.join(STORE_FILE);
        let (store, lobby) = load_rooms(&path, limits).map_err(|error| DataError::Store(path, error))?;
        Ok(ServerData { lock, host_key, store, lobby })
    }
}

fn load_rooms(path: &Path, limits: ServerLimits) -> Result<(Store, Lobby), StoreError> {
    let store = Store::open(path)?;
    let mut lobby = Lobby::new(store.load_last_room_id()?, limits, rand::make_rng());
    let mut room_count = 0;
    for room in store.load_rooms()? {
        let id = room.id;
        match lobby.restore_room(room) {
            Ok(()) => room_count += 1,
            Err(error) => warn!(room = %id, %error, "skipped a corrupt room"),
        }
    }
    info!(rooms = room_count, "opened the store");
    Ok((store, lobby))
}

/// Copies the store and host key from `source`, which may be in use, to the data directory `destination`.
/// An earlier backup of the same server is replaced.
///
/// # Errors
/// Returns an error if `source` has no valid store, if `destination` contains any other store, or if a write fails.
pub fn back_up_data(source: &Path, destination: &Path) -> Result<(), DataError> {
    let store = source.join(STORE_FILE);
    let store_copy = destination.join(STORE_FILE);
    if !store.try_exists().map_err(|error| FileError::new(&store, error))? {
        return Err(DataError::NoStore(source.into()));
    }
    if destination.join(LOCK_FILE).exists() || destination.canonicalize().ok() == source.canonicalize().ok() {
        return Err(DataError::DestinationInUse(destination.into()));
    }
    let key = text::read_file(&source.join(HOST_KEY_FILE), MIB)?;
    let key_copy = destination.join(HOST_KEY_FILE);
    if key_copy.exists() {
        if text::read_file(&key_copy, MIB)? != key {
            return Err(DataError::HostKeyMismatch(destination.into()));
        }
    } else if store_copy.exists() {
        return Err(DataError::UnknownStore(store_copy));
    } else {
        atomic_file::create_private_directory(destination).map_err(|error| FileError::new(destination, error))?;
        atomic_file::create_file(&key_copy, key.as_bytes(), FileAccess::OwnerOnly)
            .map_err(|error| FileError::new(&key_copy, error))?;
    }
    store::back_up_store(&store, &store_copy).map_err(|error| DataError::Copy(store, destination.into(), error))
}
