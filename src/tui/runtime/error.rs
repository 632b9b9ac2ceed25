//! The errors that are reported on the restored terminal.

use std::io;

use super::autosave::UnsavedRecordError;
use super::settings_file::SettingsFileError;

/// An error that prevents a clean exit from the full screen.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// A terminal operation or a thread spawn failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The last attempt to write the user's data failed.
    #[error("{}", format_unsaved(settings.as_ref(), records))]
    Unsaved {
        /// The error of saving the settings and the lesson progress, if any.
        settings: Option<SettingsFileError>,
        /// The games and studies that have no stored copy.
        records: Vec<UnsavedRecordError>,
    },
}

fn format_unsaved(settings: Option<&SettingsFileError>, records: &[UnsavedRecordError]) -> String {
    let settings = settings.map(|error| format!("the settings and lesson progress could not be saved: {error}"));
    settings.into_iter().chain(records.iter().map(ToString::to_string)).collect::<Vec<_>>().join("\nerror: ")
}
