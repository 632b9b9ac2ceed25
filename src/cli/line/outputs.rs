//! The output files of `--save` and `--record`. Each is validated before play, and written on every exit path.

use std::path::{Path, PathBuf};

use super::options::LineOptions;
use crate::cli::golden::Recording;
use crate::cli::usage::UsageError;
use crate::record::{SavedFiles, expand_home};
use crate::session::Session;
use crate::text::{FileError, visible};

#[derive(Debug, thiserror::Error)]
#[error("{error}; the game is saved as {} instead", visible(&fallback_path.to_string_lossy()))]
struct SavedElsewhereError {
    error: FileError,
    fallback_path: PathBuf,
}

/// The files to write when the game ends.
#[derive(Default)]
pub struct OutputFiles {
    save_path: Option<PathBuf>,
    recording: Option<Recording>,
}

impl OutputFiles {
    pub fn from_options(options: &LineOptions, files: &SavedFiles) -> anyhow::Result<OutputFiles> {
        if let Some(path) = &options.save {
            files.check_writable(path)?;
        }
        if let Some(path) = &options.record {
            if options.play.engine.to_settings().move_time.is_some() {
                return Err(UsageError::RecordWithThink.into());
            }
            let to_absolute = |path: &Path| std::path::absolute(path).ok();
            if options
                .save
                .as_deref()
                .is_some_and(|save_path| to_absolute(&expand_home(save_path)) == to_absolute(path))
            {
                return Err(UsageError::SameOutputFile(path.clone()).into());
            }
        }
        let recording = options.record.as_deref().map(Recording::start).transpose()?;
        Ok(OutputFiles { save_path: options.save.clone(), recording })
    }

    pub fn is_empty(&self) -> bool {
        self.save_path.is_none() && self.recording.is_none()
    }

    /// Attempts both writes, and returns the first error. `input` and `seed` are passed to [`Recording::finish`].
    pub fn write_files(
        self,
        session: &Session,
        files: &mut SavedFiles,
        input: String,
        seed: Option<u64>,
    ) -> anyhow::Result<()> {
        let save_result = self.save_path.map_or(Ok(()), |path| save_with_fallback(session, files, &path));
        let record_result = self.recording.map_or(Ok(()), |recording| recording.finish(input, seed));
        save_result.and(record_result.map_err(Into::into))
    }
}

/// Saves `session` to `path`, or to a numbered path if `path` was created or modified during play.
fn save_with_fallback(session: &Session, files: &mut SavedFiles, path: &Path) -> anyhow::Result<()> {
    let Err(error) = files.save(session, path) else { return Ok(()) };
    let fallback_path = files.find_available_path(path);
    if fallback_path != path && files.save(session, &fallback_path).is_ok() {
        return Err(SavedElsewhereError { error, fallback_path }.into());
    }
    Err(error.into())
}
