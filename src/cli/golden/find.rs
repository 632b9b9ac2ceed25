//! Discovery of cases in files and directories.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::case;
use super::check::MAX_CASE_BYTES;
use crate::text;

/// A case to run, or the error for a path that could not be searched.
pub type CaseSearchResult = Result<PathBuf, Arc<walkdir::Error>>;

/// Returns the cases under `paths` without duplicates, in the order of `paths` and then by file name.
pub fn find_cases(paths: &[PathBuf]) -> Vec<CaseSearchResult> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let walk = |path| WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible);
    let mut seen_paths = HashSet::new();
    let mut cases = Vec::new();
    for entry in paths.iter().flat_map(walk) {
        match entry {
            Ok(entry) if is_case(&entry) => {
                if seen_paths.insert(entry.path().canonicalize().unwrap_or_else(|_| entry.path().to_owned())) {
                    cases.push(Ok(entry.into_path()));
                }
            }
            Ok(_) => {}
            Err(error) => cases.push(Err(Arc::new(error))),
        }
    }
    cases
}

/// Returns whether `entry` is a case. A directory may also contain a README, a report or an editor's backup file.
fn is_case(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
    if entry.depth() == 0 || !entry.file_type().is_file() {
        return entry.depth() == 0 && !entry.file_type().is_dir();
    }
    let has_run_line = || text::read_file(entry.path(), MAX_CASE_BYTES).map_or(true, |text| case::has_run_line(&text));
    name.ends_with(".txt") || (!name.ends_with('~') && !name.ends_with(".md") && has_run_line())
}
