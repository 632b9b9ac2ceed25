//! The entries of a game list, with their filter and selection.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::record::library::{ListEntry, SearchQuery};

/// A filter by game status, applied in addition to the search query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StatusFilter {
    #[default]
    All,
    Finished,
    Unfinished,
}

impl StatusFilter {
    pub fn to_next(self) -> StatusFilter {
        match self {
            StatusFilter::All => StatusFilter::Finished,
            StatusFilter::Finished => StatusFilter::Unfinished,
            StatusFilter::Unfinished => StatusFilter::All,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            StatusFilter::All => "All",
            StatusFilter::Finished => "Finished",
            StatusFilter::Unfinished => "Unfinished",
        }
    }

    fn matches(self, entry: &ListEntry) -> bool {
        let is_finished = entry.summary().map(|game| game.outcome.is_some());
        self == StatusFilter::All || is_finished == Some(self == StatusFilter::Finished)
    }
}

#[derive(Clone, Copy)]
pub enum ListDirection {
    Previous,
    Next,
}

#[derive(Default)]
pub struct EntryList {
    entries: Vec<Arc<ListEntry>>,
    /// The files that changed after the list was requested. Their entries in later batches are stale.
    changed_paths: HashSet<PathBuf>,
    /// The indices into `entries` that match `query` and `filter`.
    matching_indices: Vec<usize>,
    query: SearchQuery,
    filter: StatusFilter,
    has_dates: bool,
    /// An index into `matching_indices`.
    selected_row: usize,
}

impl EntryList {
    pub fn total_count(&self) -> usize {
        self.entries.len()
    }

    pub fn iter_matching(&self) -> impl ExactSizeIterator<Item = &ListEntry> {
        self.matching_indices.iter().map(|&index| &*self.entries[index])
    }

    pub fn get(&self, row: usize) -> Option<&ListEntry> {
        Some(&self.entries[*self.matching_indices.get(row)?])
    }

    pub fn has_dates(&self) -> bool {
        self.has_dates
    }

    pub fn filter(&self) -> StatusFilter {
        self.filter
    }

    pub fn selected_row(&self) -> usize {
        self.selected_row
    }

    pub fn get_selected_entry(&self) -> Option<&ListEntry> {
        self.get(self.selected_row)
    }

    pub fn select_row(&mut self, row: usize) {
        self.selected_row = row.min(self.matching_indices.len().saturating_sub(1));
    }

    pub fn move_selection(&mut self, offset: isize) {
        self.select_row(self.selected_row.saturating_add_signed(offset));
    }

    /// Returns the row of the nearest game in `direction` from the selected row.
    pub fn find_adjacent_game(&self, direction: ListDirection) -> Option<usize> {
        let is_game = |&row: &usize| self.get(row).is_some_and(|entry| entry.summary().is_some());
        match direction {
            ListDirection::Previous => (0..self.selected_row).rfind(is_game),
            ListDirection::Next => (self.selected_row + 1..self.matching_indices.len()).find(is_game),
        }
    }

    pub fn extend(&mut self, batch: &[Arc<ListEntry>]) {
        let start_index = self.entries.len();
        let is_current = |entry: &&Arc<ListEntry>| entry.path().is_none_or(|path| !self.changed_paths.contains(path));
        self.entries.extend(batch.iter().filter(is_current).cloned());
        self.append_matches(start_index);
    }

    pub fn set_search(&mut self, text: &str, filter: StatusFilter) {
        self.query = SearchQuery::new(text);
        self.filter = filter;
        self.rebuild_matches();
        self.selected_row = 0;
    }

    /// Replaces the entry for `path`, or removes it if `entry` is `None`. A new entry is inserted first and selected.
    pub fn update_entry(&mut self, path: &Path, entry: Option<&Arc<ListEntry>>) {
        self.changed_paths.insert(path.to_owned());
        let existing_index = self.entries.iter().position(|entry| entry.path() == Some(path));
        match (existing_index, entry) {
            (Some(index), Some(entry)) => self.entries[index] = entry.clone(),
            (Some(index), None) => _ = self.entries.remove(index),
            (None, Some(entry)) => {
                self.entries.insert(0, entry.clone());
                self.selected_row = 0;
            }
            (None, None) => return,
        }
        self.rebuild_matches();
        self.select_row(self.selected_row);
    }

    fn rebuild_matches(&mut self) {
        self.matching_indices.clear();
        self.append_matches(0);
    }

    fn append_matches(&mut self, start_index: usize) {
        self.has_dates |=
            self.entries[start_index..].iter().filter_map(|entry| entry.summary()).any(|game| game.date.is_some());
        let is_match =
            |&index: &usize| self.filter.matches(&self.entries[index]) && self.query.matches(&self.entries[index]);
        self.matching_indices.extend((start_index..self.entries.len()).filter(is_match));
    }
}
