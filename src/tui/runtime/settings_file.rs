//! Loads and saves `settings.toml`. Errors are reported and are never fatal.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};
use std::{io, thread};

use directories::ProjectDirs;

use super::event_sender::EventSender;
use super::job_queue::JobQueue;
use crate::atomic_file::{self, FileAccess};
use crate::text::{self, FileError, MIB, visible};
use crate::tui::effects::Event;
use crate::tui::settings::{SettingsError, UserSettings};

/// Delay before a failed save is retried.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// The timeout and the retry interval of a save that conflicts with another process.
const CONFLICT_TIMEOUT: Duration = Duration::from_secs(10);
const CONFLICT_RETRY_INTERVAL: Duration = Duration::from_millis(10);

/// An error in loading or saving the settings.
#[derive(Debug, thiserror::Error)]
pub enum SettingsFileError {
    #[error("no home directory was found")]
    NoHomeDirectory,
    #[error(transparent)]
    File(#[from] FileError),
    /// The path comes last, because a notice is truncated in a small window.
    #[error("{error}, in {}", visible(&path.to_string_lossy()))]
    Content { path: PathBuf, error: SettingsError },
}

/// The queue of changed settings. Its result is the error of the final save.
pub type SettingsQueue = JobQueue<UserSettings, Result<(), SettingsFileError>>;

fn get_settings_path() -> Option<PathBuf> {
    ProjectDirs::from("", "", env!("CARGO_PKG_NAME")).map(|directories| directories.config_dir().join("settings.toml"))
}

/// Returns the settings, with defaults for those that are missing or invalid, and the error for the latter.
pub fn load_settings() -> (UserSettings, Option<SettingsFileError>) {
    let Some(path) = get_settings_path() else { return (UserSettings::default(), None) };
    // Opening a named pipe would block.
    match path.is_file().then(|| text::read_file(&path, MIB)).transpose() {
        Ok(text) => {
            let (settings, error) = UserSettings::parse(&text.unwrap_or_default());
            (settings, error.map(|error| SettingsFileError::Content { path, error }))
        }
        Err(error) => (UserSettings::default(), Some(error.into())),
    }
}

/// Spawns the thread that saves changes relative to `saved`. It retries a failed save periodically and at exit.
pub fn spawn_writer(mut saved: UserSettings, sender: EventSender) -> io::Result<SettingsQueue> {
    JobQueue::spawn(move |changes| {
        let mut latest = saved;
        let mut has_warned = false;
        loop {
            let received = changes.recv_timeout(if latest == saved { Duration::MAX } else { RETRY_INTERVAL });
            latest = received.into_iter().chain(changes.try_iter()).last().unwrap_or(latest);
            let result = if latest == saved {
                Ok(())
            } else {
                get_settings_path()
                    .ok_or(SettingsFileError::NoHomeDirectory)
                    .and_then(|path| save_settings(&path, &latest, &saved))
            };
            match result {
                _ if received == Err(RecvTimeoutError::Disconnected) => return result,
                Ok(()) => saved = latest,
                Err(_) if has_warned => {}
                Err(error) => {
                    has_warned = true;
                    sender.send_event(Event::Notice(format!("Settings and progress are not saved: {error}")));
                }
            }
        }
    })
}

/// Merges the changes from `base` to `settings` into the file at `path`, and retries after a concurrent write.
fn save_settings(path: &Path, settings: &UserSettings, base: &UserSettings) -> Result<(), SettingsFileError> {
    let deadline = Instant::now() + CONFLICT_TIMEOUT;
    loop {
        let existing = path.is_file().then(|| text::read_file_for_update(path, MIB)).transpose()?;
        let text = settings
            .serialize(base, existing.as_deref())
            .map_err(|error| SettingsFileError::Content { path: path.to_owned(), error })?;
        match write_if_unchanged(path, existing.as_deref(), &text) {
            Err(error)
                if error.kind() == io::ErrorKind::AlreadyExists && path.is_file() && Instant::now() < deadline =>
            {
                thread::sleep(CONFLICT_RETRY_INTERVAL);
            }
            result => return Ok(result.map_err(|error| FileError::new(path, error))?),
        }
    }
}

/// Returns [`io::ErrorKind::AlreadyExists`] unless the file has the `expected` text, or is absent for `None`.
fn write_if_unchanged(path: &Path, expected: Option<&str>, text: &str) -> io::Result<()> {
    let Some(expected) = expected else {
        path.parent().map_or(Ok(()), atomic_file::create_private_directory)?;
        return atomic_file::create_file(path, text.as_bytes(), FileAccess::Default);
    };
    let is_unchanged = |file: &File| Ok(text::decode(&text::read_to_end_limited(file, MIB)?).text == expected);
    atomic_file::replace_file(path, is_unchanged, text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::progress::LessonTopic;

    #[test]
    fn concurrent_saves_lose_no_progress() {
        const PUZZLES_PER_WRITER: u32 = 3;
        let directory = tempfile::tempdir().unwrap();
        let path = &directory.path().join("config/settings.toml");
        thread::scope(|scope| {
            for topic in LessonTopic::ALL {
                scope.spawn(move || {
                    let mut settings = UserSettings::default();
                    for _ in 0..PUZZLES_PER_WRITER {
                        let base = settings;
                        settings.progress.complete_lesson(topic);
                        settings.progress.record_solved_puzzle();
                        save_settings(path, &settings, &base).unwrap();
                    }
                });
            }
        });
        let progress = UserSettings::parse(&text::read_file(path, MIB).unwrap()).0.progress;
        assert!(progress.iter_completed_lessons().eq(LessonTopic::ALL));
        assert_eq!(progress.solved_count, PUZZLES_PER_WRITER * LessonTopic::ALL.len() as u32);
    }
}
