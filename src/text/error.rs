//! Errors of file operations.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::{MIB, visible};

/// An error that concerns one file. Its message is a single line: the path, then the message of the kind.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", visible(&path.to_string_lossy()), visible(&kind.to_string()))]
pub struct FileError {
    path: PathBuf,
    #[source]
    kind: FileErrorKind,
}

/// The category of a [`FileError`].
#[derive(Debug, thiserror::Error)]
pub enum FileErrorKind {
    /// An operation on the file failed.
    #[error(transparent)]
    Io(io::Error),
    /// The path is a pipe, a device or another special file, on which a read could block.
    #[error("unsupported file type; expected a regular file")]
    NotARegularFile,
    /// The file exceeds a size limit.
    #[error("larger than the limit of {} MiB", limit / MIB)]
    TooLarge {
        /// The limit in bytes.
        limit: u64,
    },
    /// The file is not overwritten, because it may have been decoded incorrectly.
    #[error(
        "its encoding was guessed to be {}, so it is not overwritten; {}",
        encoding.name(),
        free_path.as_ref().map_or("save it as UTF-8".to_owned(), |path| format!("save to {} instead", path.display()))
    )]
    GuessedEncoding {
        /// The guessed encoding.
        encoding: &'static Encoding,
        /// An unused path, if the content may be saved elsewhere.
        free_path: Option<PathBuf>,
    },
    /// The file is not overwritten, because the game was not loaded from it or it has changed since.
    #[error("it exists, and is not this game as last saved")]
    NotOwned,
    /// The content is invalid. The error can be downcast to the type that the failed function documents.
    #[error(transparent)]
    Content(Box<dyn Error + Send + Sync>),
}

impl From<io::Error> for FileErrorKind {
    /// Unwraps a kind that was returned inside `error`.
    fn from(error: io::Error) -> FileErrorKind {
        error.downcast().unwrap_or_else(FileErrorKind::Io)
    }
}

impl FileError {
    /// Returns an error of this `kind` for the file at `path`.
    pub fn new(path: &Path, kind: impl Into<FileErrorKind>) -> FileError {
        FileError { path: path.to_owned(), kind: kind.into() }
    }

    /// Returns an error of kind [`FileErrorKind::Content`] for the file at `path`.
    pub fn from_content(path: &Path, error: impl Error + Send + Sync + 'static) -> FileError {
        FileError::new(path, FileErrorKind::Content(Box::new(error)))
    }

    /// Returns the path of the file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the category of the error.
    pub fn kind(&self) -> &FileErrorKind {
        &self.kind
    }
}
