//! The `check` command, which validates saved games.

use std::io::{self, Write};
use std::path::PathBuf;

use super::console::Console;
use crate::record::{Collection, RecordError};
use crate::text::{FileError, format_count};

#[derive(Debug, thiserror::Error)]
#[error("game {number}, {error}")]
struct InvalidGameError {
    number: usize,
    error: RecordError,
}

/// Reports each invalid game and unreadable file in `paths`, and returns whether there were none.
pub fn check_files(paths: &[PathBuf], console: &mut Console) -> io::Result<bool> {
    console.ignore_closed_output();
    let mut game_count = 0;
    let mut invalid_count = 0;
    let mut unreadable_count = 0;
    for path in paths {
        match Collection::open(path) {
            Ok(collection) => {
                for (number, (_, game)) in (1..).zip(collection.read_games()) {
                    game_count += 1;
                    if let Err(error) = game {
                        invalid_count += 1;
                        writeln!(console, "{}", FileError::from_content(path, InvalidGameError { number, error }))?;
                    }
                }
            }
            Err(error) => {
                unreadable_count += 1;
                console.flush()?;
                // The exit code reports the failure even if standard error is closed.
                _ = writeln!(io::stderr(), "error: {error}");
            }
        }
    }
    if unreadable_count < paths.len() {
        writeln!(console, "{}, {invalid_count} refused", format_count(game_count, "game"))?;
    }
    Ok(invalid_count == 0 && unreadable_count == 0)
}
