//! Writes the classic opening book: `cargo bench --bench classic_book -- FILE`.
//!
//! Existing entries in FILE are retained, so an interrupted run can be resumed.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::Write;

use anyhow::Context;
use super_connect_four::board::Move;
use super_connect_four::engine::Limit;
use super_connect_four::engine::classic::{Cache, Classic, ClassicBook, ClassicSolver};
use super_connect_four::engine::primitives::book::BookEntry;
use super_connect_four::engine::primitives::position::Position;
use super_connect_four::engine::primitives::solver::Solver;
use super_connect_four::engine::primitives::table::ExactTable;

/// The book contains every position up to this ply count, and deeper positions only if the engine can reach them.
const EXHAUSTIVE_PLY_COUNT: usize = 4;

const TABLE_BYTES: usize = 2 << 30;

const ALL_COLUMNS: &str = "1234567";

/// Maps the key of each position that needs a search to one move sequence that reaches it.
type Frontier = BTreeMap<u64, String>;

fn main() -> anyhow::Result<()> {
    let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        println!("classic_book: name the file to write");
        return Ok(());
    };
    let mut file = File::options().create(true).append(true).open(&path).with_context(|| path.clone())?;
    let existing_text = fs::read_to_string(&path)?;
    let mut best_moves: HashMap<_, _> =
        existing_text.lines().filter_map(BookEntry::parse).map(|entry| (entry.moves, entry.best_moves)).collect();
    let (table, mut cache) = (ExactTable::new(TABLE_BYTES)?, Cache::default());
    let mut solver = ClassicSolver::new(&table, &mut cache);

    let mut exhaustive = collect_frontier([String::new()]);
    // The positions that the engine can reach with optimal moves, as the first player and as the second.
    let mut reachable = [exhaustive.clone(), collect_frontier(list_continuations("", ALL_COLUMNS))];
    for ply in 0..=ClassicBook::MAX_PLIES {
        let mut required_lines: Vec<_> =
            if ply <= EXHAUSTIVE_PLY_COUNT { &exhaustive } else { &reachable[ply % 2] }.values().cloned().collect();
        // Positions that are adjacent in this order share many table entries.
        required_lines.sort();
        for moves in &required_lines {
            if !best_moves.contains_key(moves) {
                let entry = solve_entry(&mut solver, moves)?;
                file.write_all(format!("{entry}\n").as_bytes())?;
                best_moves.insert(entry.moves, entry.best_moves);
            }
        }
        println!("ply {ply}: {} positions, {} nodes so far", required_lines.len(), solver.node_count);
        let get_stored_line = |(key, moves)| if ply <= EXHAUSTIVE_PLY_COUNT { &exhaustive[key] } else { moves };
        let lines = reachable[ply % 2].iter().map(get_stored_line);
        let lines = lines.flat_map(|moves| list_continuations(moves, &best_moves[moves]));
        reachable[ply % 2] = collect_frontier(lines.flat_map(|moves| list_continuations(&moves, ALL_COLUMNS)));
        if ply < EXHAUSTIVE_PLY_COUNT {
            exhaustive = collect_frontier(exhaustive.values().flat_map(|moves| list_continuations(moves, ALL_COLUMNS)));
        }
    }
    Ok(())
}

fn list_continuations(moves: &str, columns: &str) -> Vec<String> {
    columns.chars().map(|column| format!("{moves}{column}")).collect()
}

fn collect_frontier(lines: impl IntoIterator<Item = String>) -> Frontier {
    let parse_unsolved =
        |moves: &str| Classic::from_digits(moves).ok().filter(|position| position.find_immediate_value().is_none());
    lines.into_iter().filter_map(|moves| Some((parse_unsolved(&moves)?.compute_symmetric_key(), moves))).collect()
}

fn solve_entry(solver: &mut ClassicSolver, moves: &str) -> anyhow::Result<BookEntry> {
    let position = Classic::from_digits(moves)?;
    let limit = Limit::default();
    let value = solver.value(&position, &limit)?;
    let mut best_moves = String::new();
    for candidate in position.list_legal_moves() {
        let is_worse = solver.is_value_greater(&position.apply_move(candidate.mv), value.to_child_value(), &limit)?;
        if !is_worse && let Move::Drop(column) = candidate.mv {
            best_moves += &(column + 1).to_string();
        }
    }
    Ok(BookEntry { moves: moves.to_owned(), score: position.encode_score(value), best_moves })
}
