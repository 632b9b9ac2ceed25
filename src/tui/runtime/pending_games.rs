//! Tracks the online games that have started but are not yet in the library, with an empty marker file for each.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use super::autosave::Autosave;
use super::event_sender::EventSender;
use crate::atomic_file::create_private_directory;
use crate::net::client::Profile;
use crate::net::protocol::RoomId;
use crate::record::library;
use crate::session::Session;
use crate::tui::effects::Event;
use crate::tui::effects::storage::{ChangeKind, GameId, OnlineGameId};

pub struct PendingGames {
    directory: Option<PathBuf>,
    /// The games whose marker could not be created. They are tracked only until the process exits.
    unmarked: HashSet<OnlineGameId>,
    /// The finished games whose autosave is pending, each with its record and the notice to display once it succeeds.
    archiving: HashMap<OnlineGameId, (GameId, Option<String>)>,
    sender: EventSender,
}

impl PendingGames {
    pub fn new(sender: EventSender) -> PendingGames {
        let directory = Profile::locate_default().ok().map(|profile| profile.pending_games_directory());
        PendingGames { directory, unmarked: HashSet::new(), archiving: HashMap::new(), sender }
    }

    pub fn add_game(&mut self, game: OnlineGameId) {
        // From here on the marker represents the rematch.
        self.archiving.remove(&game);
        let directory = self.directory.as_ref().filter(|directory| create_private_directory(directory).is_ok());
        if directory.is_none_or(|directory| fs::write(directory.join(format_marker_name(&game)), "").is_err()) {
            self.unmarked.insert(game);
        }
    }

    /// Submits the finished `game` to `autosave`, unless it is not pending or was already submitted.
    pub fn archive_game(
        &mut self,
        game: OnlineGameId,
        mut session: Session,
        notice: Option<String>,
        autosave: &mut Autosave,
    ) {
        if self.list_rooms(&game.server_fingerprint).contains(&game.room) && !self.archiving.contains_key(&game) {
            // A server of an older version sends no date.
            library::add_default_tags(&mut session, &library::get_user_name(), SystemTime::now());
            let id = autosave.allocate_id();
            autosave.update_record(id, session, ChangeKind::Play);
            self.archiving.insert(game, (id, notice));
        }
    }

    /// Removes the marker of each game that `autosave` has written.
    pub fn remove_archived(&mut self, autosave: &Autosave) {
        for (game, (_, notice)) in self.archiving.extract_if(|_, (id, _)| !autosave.is_pending(*id)) {
            self.unmarked.remove(&game);
            if let Some(directory) = &self.directory {
                // If this fails, the game is at worst added to the library twice.
                _ = fs::remove_file(directory.join(format_marker_name(&game)));
            }
            if let Some(notice) = notice {
                self.sender.send_event(Event::Notice(notice));
            }
        }
    }

    /// Returns the rooms with a pending game on the server with `fingerprint`.
    pub fn list_rooms(&self, fingerprint: &str) -> Vec<RoomId> {
        let prefix = format_marker_prefix(fingerprint);
        let files = self.directory.iter().flat_map(fs::read_dir).flatten().flatten();
        let marked = files.filter_map(|file| file.file_name().to_str()?.strip_prefix(&prefix)?.parse().ok());
        let unmarked = self.unmarked.iter().filter(|game| game.server_fingerprint == fingerprint).map(|game| game.room);
        marked.map(RoomId).chain(unmarked).collect()
    }
}

fn format_marker_name(game: &OnlineGameId) -> String {
    format!("{}{}", format_marker_prefix(&game.server_fingerprint), game.room)
}

/// Returns the alphanumeric characters of `fingerprint` and a hyphen. Its other characters may be invalid in a path.
fn format_marker_prefix(fingerprint: &str) -> String {
    fingerprint.chars().filter(char::is_ascii_alphanumeric).chain(['-']).collect()
}
