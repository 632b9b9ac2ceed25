//! Lists the games of the library, a directory or a collection.

use std::cmp::Reverse;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{EntryContent, EntryLocation, GameSummary, Library, ListEntry};
use crate::record::Collection;
use crate::text::{FileError, FileErrorKind, visible};

/// The data source of a game list.
#[derive(Clone, Debug)]
pub enum ListSource {
    /// The games of the user's [`Library`], newest first.
    Library,
    /// The subdirectories and game files of a directory, sorted by name.
    Directory(PathBuf),
    /// The games of a file, in file order.
    Collection(Arc<Collection>),
}

impl ListSource {
    /// Returns a lazy iterator over the entries. An unreadable item yields an [`EntryContent::Invalid`] entry.
    pub fn read_entries<'a>(&'a self, library: Option<&Library>) -> Box<dyn Iterator<Item = ListEntry> + 'a> {
        match self {
            ListSource::Library => {
                let (files, errors) = list_newest_first(library.into_iter().flat_map(Library::directories));
                let errors = errors.into_iter().map(|(path, error)| create_invalid_entry(path, &error.to_string()));
                Box::new(errors.chain(files.into_iter().map(|(time, path)| read_file_entry(path, Some(time)))))
            }
            ListSource::Directory(directory) => match list_by_name(directory) {
                Ok(paths) => Box::new(paths.into_iter().map(|path| read_file_entry(path, None))),
                Err(error) => Box::new(std::iter::once(create_invalid_entry(directory.clone(), &error.to_string()))),
            },
            ListSource::Collection(collection) => {
                Box::new((1..).zip(collection.read_games()).map(|(number, (range, game))| {
                    let content = match game {
                        Ok(session) => EntryContent::Game(GameSummary::from_session(&session, None)),
                        Err(error) => EntryContent::Invalid(visible(&error.to_string()).into_owned()),
                    };
                    let location = EntryLocation::InCollection { collection: collection.clone(), number, range };
                    ListEntry::new(location, content)
                }))
            }
        }
    }
}

type TimestampedPath = (SystemTime, PathBuf);

/// Returns the game files in `directories`, newest first, and an error for each existing directory that is unreadable.
pub fn list_newest_first<'a>(
    directories: impl IntoIterator<Item = &'a Path>,
) -> (Vec<TimestampedPath>, Vec<(PathBuf, io::Error)>) {
    let mut files = Vec::new();
    let mut errors = Vec::new();
    for directory in directories {
        match list_visible_paths(directory) {
            Ok(paths) => {
                let game_paths = paths.filter(|path| has_game_extension(path));
                files.extend(game_paths.map(|path| (get_modification_time(&path), path)));
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => errors.push((directory.to_owned(), error)),
        }
    }
    files.sort_by_key(|(time, _)| Reverse(*time));
    (files, errors)
}

fn list_by_name(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> =
        list_visible_paths(directory)?.filter(|path| has_game_extension(path) || path.is_dir()).collect();
    paths.sort_by_cached_key(|path| (!path.is_dir(), path.to_string_lossy().to_lowercase()));
    Ok(paths)
}

fn list_visible_paths(directory: &Path) -> io::Result<impl Iterator<Item = PathBuf> + use<>> {
    let is_visible = |entry: &DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    Ok(fs::read_dir(directory)?.flatten().filter(is_visible).map(|entry| entry.path()))
}

fn has_game_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt") || extension.eq_ignore_ascii_case("pdn"))
}

/// Returns the modification time of `path`, or the Unix epoch, which sorts last, if it is unavailable.
fn get_modification_time(path: &Path) -> SystemTime {
    path.metadata().and_then(|metadata| metadata.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

fn read_file_entry(path: PathBuf, modification_time: Option<SystemTime>) -> ListEntry {
    match read_content(&path, modification_time) {
        Ok(content) => ListEntry::new(EntryLocation::Path(path), content),
        Err(error) => create_invalid_entry(path, &error.kind().to_string()),
    }
}

fn read_content(path: &Path, modification_time: Option<SystemTime>) -> Result<EntryContent, FileError> {
    let metadata = path.metadata().map_err(|error| FileError::new(path, error))?;
    if metadata.is_dir() {
        return Ok(EntryContent::Directory);
    }
    if !metadata.is_file() {
        // Reading a FIFO could block indefinitely.
        return Err(FileError::new(path, FileErrorKind::NotARegularFile));
    }
    let collection = Collection::open(path)?;
    if collection.has_multiple_games() {
        return Ok(EntryContent::Collection);
    }
    Ok(EntryContent::Game(GameSummary::from_session(&collection.load(None)?.0, modification_time)))
}

fn create_invalid_entry(path: PathBuf, message: &str) -> ListEntry {
    ListEntry::new(EntryLocation::Path(path), EntryContent::Invalid(visible(message).into_owned()))
}
