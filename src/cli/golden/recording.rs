//! `--record FILE`: a game in line mode, written as a golden case.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use super::case::{GoldenCase, quote_argument};
use super::check::{CaseError, CaseRunner, CaseStatus, MAX_CASE_BYTES};
use crate::atomic_file::{self, FileAccess};
use crate::record::SavedFiles;
use crate::text::{self, FileError, format_excerpt};

const DEFAULT_DESCRIPTION: &str = "A recorded game. Say here what it shows.";

/// The options whose value is a file that the case must hold.
const EMBEDDED_OPTIONS: [&str; 2] = ["--board", "--resume"];

/// The options that the case does without.
const DROPPED_OPTIONS: [&str; 2] = ["--record", "--save"];

/// Why a recording cannot be written as requested. It is reported with the path of the file concerned.
#[derive(Debug, thiserror::Error)]
enum RecordingError {
    #[error("it exists, and a recording never replaces a file")]
    FileExists,
    #[error("its directory does not exist")]
    MissingDirectory,
    #[error("it can be read only once, so it cannot be recorded; use a plain file")]
    NotARegularFile,
    #[error("a case cannot hold an argument with both kinds of quote: {}", format_excerpt(.0))]
    UnquotableArgument(String),
    #[error("it holds the input but no output: {0}")]
    NoOutput(CaseError),
    #[error("it exists now, so the case is in {}", .0.display())]
    WrittenElsewhere(PathBuf),
}

/// A case whose input is still being typed.
pub struct Recording {
    path: PathBuf,
    case: GoldenCase,
}

impl Recording {
    /// Takes down the program's arguments and their files, which a save may change later.
    pub fn start(path: &Path) -> Result<Recording, FileError> {
        atomic_file::check_create(path).map_err(|cause| convert_create_error(path, cause))?;
        let mut case = GoldenCase::default();
        let mut arguments = env::args_os().skip(1);
        while let Some(argument) = arguments.next() {
            let argument = argument.to_string_lossy();
            let (option, attached) = match argument.split_once('=') {
                Some((option, value)) if option.starts_with("--") => (option, Some(value)),
                _ => (&*argument, None),
            };
            let mut value = || attached.map(PathBuf::from).or_else(|| arguments.next().map(PathBuf::from));
            if DROPPED_OPTIONS.contains(&option) {
                value();
            } else if EMBEDDED_OPTIONS.contains(&option) {
                let (name, content) = read_embedded_file(&value().unwrap_or_default())?;
                case.arguments.extend([option.to_owned(), name.clone()]);
                case.files.push((name, content));
            } else {
                // Each is one word on one line of the case, so an option's value stands apart from it.
                let words = [Some(option), attached].into_iter().flatten();
                case.arguments.extend(words.map(|word| word.replace(char::is_whitespace, " ")));
            }
        }
        if let Some(argument) = case.arguments.iter().find(|argument| quote_argument(argument).is_none()) {
            return Err(FileError::new(path, RecordingError::UnquotableArgument(argument.clone())));
        }
        Ok(Recording { path: path.to_owned(), case })
    }

    /// Writes the case. `seed` is the one that the computer used, if the arguments do not give it.
    ///
    /// A terminal shows more than a pipe gets, so the expected part comes from running the case.
    pub fn finish(mut self, input: String, seed: Option<u64>) -> Result<(), FileError> {
        self.case.stdin = input;
        self.case.arguments.extend(seed.into_iter().flat_map(|seed| ["--seed".to_owned(), seed.to_string()]));
        // If somebody has taken the name during play, the case goes beside it, so that neither is lost.
        let path =
            &if self.path.exists() { SavedFiles::default().find_available_path(&self.path) } else { self.path.clone() };
        atomic_file::create_file(path, self.case.format_input(DEFAULT_DESCRIPTION).as_bytes(), FileAccess::Default)
            .map_err(|cause| convert_create_error(path, cause))?;
        let program = env::current_exe().map_err(|cause| FileError::new(path, cause))?;
        match (CaseRunner { program: &program, timeout: Duration::MAX, should_update: true }).check_case(path) {
            CaseStatus::Error(error) => Err(FileError::new(path, RecordingError::NoOutput(error))),
            _ if *path == self.path => Ok(()),
            _ => Err(FileError::new(&self.path, RecordingError::WrittenElsewhere(path.clone()))),
        }
    }
}

fn convert_create_error(path: &Path, cause: io::Error) -> FileError {
    match cause.kind() {
        io::ErrorKind::AlreadyExists => FileError::new(path, RecordingError::FileExists),
        io::ErrorKind::NotFound => FileError::new(path, RecordingError::MissingDirectory),
        _ => FileError::new(path, cause),
    }
}

/// A plain name for the file, and its text.
fn read_embedded_file(path: &Path) -> Result<(String, String), FileError> {
    if path.exists() && !path.is_file() {
        return Err(FileError::new(path, RecordingError::NotARegularFile));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let plain_name = name.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
    Ok((plain_name.trim_start_matches('-').to_owned(), text::read_file(path, MAX_CASE_BYTES)?))
}
