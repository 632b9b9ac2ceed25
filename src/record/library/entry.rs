//! Entries of a game list, and text search over them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::format_date;
use crate::game::{Game, Outcome, Side};
use crate::games::GameKind;
use crate::record::Collection;
use crate::session::{ComputerOpponent, Session, Tags, format_computer_name};
use crate::text::visible;

/// One row of a game list: a game, a collection, a directory or an error.
#[derive(Debug)]
pub struct ListEntry {
    pub location: EntryLocation,
    pub content: EntryContent,
    /// The lowercase text that a [`SearchQuery`] is matched against.
    search_text: String,
}

#[derive(Clone, Debug)]
pub enum EntryLocation {
    /// A whole file or directory.
    Path(PathBuf),
    /// One game of a collection.
    InCollection {
        collection: Arc<Collection>,
        /// The 1-based game number.
        number: usize,
        /// The byte range to pass to [`Collection::read_game_in_range`].
        range: Range<usize>,
    },
}

#[derive(Debug)]
pub enum EntryContent {
    Game(GameSummary),
    /// The error message for a game or file that cannot be read.
    Invalid(String),
    /// A file with multiple games.
    Collection,
    Directory,
}

/// The fields of a game that a list displays.
#[derive(Clone, Debug)]
pub struct GameSummary {
    pub kind: GameKind,
    /// The names of the first and the second player.
    pub players: [String; 2],
    /// The value of the `Event` tag.
    pub event: Option<String>,
    /// The value of the `Date` tag, or else the file's modification date.
    pub date: Option<String>,
    /// `None` if the game is unfinished.
    pub outcome: Option<Outcome>,
    /// The published result with optimal play, if the game is a problem.
    pub problem_result: Option<Outcome>,
    pub opponent: Option<ComputerOpponent>,
    /// The number of the last full move (one ply by each side), or 0 if there are no moves.
    pub move_count: usize,
}

impl GameSummary {
    /// Summarizes `session`. `modification_time` supplies the date if there is no `Date` tag.
    pub fn from_session(session: &Session, modification_time: Option<SystemTime>) -> GameSummary {
        let format_name = |side: Side| match (session.tags.find_player_name(side), session.opponent) {
            (None, Some(computer)) if computer.side == side => format_computer_name(computer.level),
            (None, Some(_)) => "You".to_owned(),
            _ => session.format_player_name(side),
        };
        GameSummary {
            kind: session.game().kind(),
            players: Side::BOTH.map(format_name),
            event: session.tags.get(Tags::EVENT).map(str::to_owned),
            date: session.tags.get(Tags::DATE).map(str::to_owned).or_else(|| modification_time.and_then(format_date)),
            outcome: session.outcome(),
            problem_result: session.problem_result,
            opponent: session.opponent,
            move_count: session.game().compute_last_move_number(),
        }
    }

    /// Returns `won` or `lost` for a decided game against the computer, and otherwise the score or `unfinished`.
    pub fn format_result(&self) -> &'static str {
        match (self.outcome, self.opponent) {
            (Some(Outcome::Win(winner)), Some(computer)) if winner == computer.side => "lost",
            (Some(Outcome::Win(_)), Some(_)) => "won",
            (Some(outcome), _) => format_score(outcome),
            (None, _) => self.problem_result.map_or("unfinished", format_score),
        }
    }

    fn format_search_text(&self) -> String {
        let score = match self.outcome.or(self.problem_result) {
            Some(Outcome::Draw) => "1/2-1/2",
            outcome => outcome.map_or_default(format_score),
        };
        let [first_player, second_player] = &self.players;
        let event = self.event.as_deref().unwrap_or_default();
        let date = self.date.as_deref().unwrap_or_default();
        [first_player, second_player, event, date, self.format_result(), score, &self.kind.format_title()].join("\n")
    }
}

fn format_score(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Win(Side::First) => "1-0",
        Outcome::Win(Side::Second) => "0-1",
        Outcome::Draw => "draw",
    }
}

impl ListEntry {
    pub fn new(location: EntryLocation, content: EntryContent) -> ListEntry {
        let mut entry = ListEntry { location, content, search_text: String::new() };
        let search_text = match &entry.content {
            EntryContent::Game(summary) => summary.format_search_text(),
            EntryContent::Invalid(message) => format!("invalid\n{}\n{message}", entry.format_name()),
            EntryContent::Collection | EntryContent::Directory => entry.format_name(),
        };
        entry.search_text = search_text.to_lowercase();
        entry
    }

    pub fn summary(&self) -> Option<&GameSummary> {
        match &self.content {
            EntryContent::Game(summary) => Some(summary),
            _ => None,
        }
    }

    /// Returns the entry's path, or `None` for a game in a collection.
    pub fn path(&self) -> Option<&Path> {
        match &self.location {
            EntryLocation::Path(path) => Some(path),
            EntryLocation::InCollection { .. } => None,
        }
    }

    /// Returns the file name, or a label such as `Game 12` for a game in a collection.
    pub fn format_name(&self) -> String {
        match &self.location {
            EntryLocation::Path(path) => {
                visible(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()).into_owned()
            }
            EntryLocation::InCollection { number, .. } => format!("Game {number}"),
        }
    }
}

/// Lowercase search terms, all of which must match an entry, in any order.
#[derive(Clone, Debug, Default)]
pub struct SearchQuery(Vec<String>);

impl SearchQuery {
    pub fn new(text: &str) -> SearchQuery {
        SearchQuery(text.split_whitespace().map(str::to_lowercase).collect())
    }

    /// Returns whether each term is a substring of the search text of `entry`, or is `#` followed by its game number.
    pub fn matches(&self, entry: &ListEntry) -> bool {
        let is_game_number = |term: &str| match (&entry.location, term.strip_prefix('#')) {
            (EntryLocation::InCollection { number, .. }, Some(digits)) => digits.parse() == Ok(*number),
            _ => false,
        };
        self.0.iter().all(|term| entry.search_text.contains(term) || is_game_number(term))
    }
}
