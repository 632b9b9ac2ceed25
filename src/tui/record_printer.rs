//! Storage for SSH sessions, which have no files: records are printed to the terminal's main screen.

use super::effects::storage::{GameId, StorageCommand};
use crate::record::{self, library};
use crate::session::Session;

/// Maximum total size of the buffered records, excluding the newest. Above it, the oldest are printed early.
const MAX_BUFFERED_BYTES: usize = 20_000;

struct BufferedRecord {
    id: GameId,
    text: String,
    /// The text that the user already has: the baseline, or the last printed text.
    delivered_text: Option<String>,
}

/// Prints a record when the user saves it, and every record with unsaved changes when the session ends.
#[derive(Default)]
pub struct RecordPrinter {
    /// Ordered by the time of the last change.
    records: Vec<BufferedRecord>,
    output: String,
}

impl RecordPrinter {
    pub fn execute_command(&mut self, command: &StorageCommand) {
        match command {
            StorageCommand::Autosave(id, session, _) if !library::is_blank(session) => {
                let record = self.take_record(*id, session);
                self.records.push(record);
            }
            StorageCommand::Autosave(id, ..) | StorageCommand::Discard(id) => {
                self.records.retain(|record| record.id != *id);
            }
            StorageCommand::SetBaseline(id, session) if self.records.iter().all(|record| record.id != *id) => {
                let record = self.take_record(*id, session);
                self.records.push(BufferedRecord { delivered_text: Some(record.text.clone()), ..record });
            }
            StorageCommand::Export(id, session, _) => {
                let record = self.take_record(*id, session);
                self.output.extend(["\n", &record.text]);
                self.records.push(BufferedRecord { delivered_text: Some(record.text.clone()), ..record });
            }
            _ => {}
        }
        while self.records.iter().rev().skip(1).map(|record| record.text.len()).sum::<usize>() > MAX_BUFFERED_BYTES {
            self.print_oldest();
        }
    }

    /// Removes the record `id` from the buffer, and returns it with the text of `session`.
    fn take_record(&mut self, id: GameId, session: &Session) -> BufferedRecord {
        let previous = self.records.extract_if(.., |record| record.id == id).next();
        BufferedRecord {
            id,
            text: record::write(session),
            delivered_text: previous.and_then(|record| record.delivered_text),
        }
    }

    fn print_oldest(&mut self) {
        let record = self.records.remove(0);
        if record.delivered_text.as_ref() != Some(&record.text) {
            self.output.extend(["\n", &record.text]);
        }
    }

    /// Prints every record that has unsaved changes.
    pub fn flush(&mut self) {
        while !self.records.is_empty() {
            self.print_oldest();
        }
    }

    /// Returns the text that was printed since the last call, with the line endings of a raw terminal.
    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.output).replace('\n', "\r\n")
    }
}
