//! Writes the opening book of size 6 or 7: `cargo bench --bench four_book -- SIZE CHECKERS FILE`.
//!
//! It adds every position of up to three plies, then the positions reachable when the engine plays book moves: all
//! with at most CHECKERS checkers, and the hard ones with more. It retains the entries in FILE, so a run can resume.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, bail, ensure};
use super_connect_four::engine::four::{FourBook, PackedPosition, Prover};
use super_connect_four::engine::primitives::book::BookEntry;
use super_connect_four::engine::primitives::position::Position;
use super_connect_four::engine::primitives::solver::Solver;
use super_connect_four::engine::primitives::table::ExactTable;
use super_connect_four::engine::{Assessment, Engine, Limit, ScoredMove, Settings, Value};
use super_connect_four::game::Game;
use super_connect_four::games::GameKind;

const TABLE_BYTES: usize = 4 << 30;

/// The maximum number of moves per entry. Each additional move multiplies the number of reachable positions.
const MAX_BEST_MOVE_COUNT: usize = 2;

/// The node count above which solving a position with an empty table is *hard*: a quarter of the time for a move.
const HARD_POSITION_NODE_COUNT: u64 = 2_500_000;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let [size, max_checker_count, path] = &arguments[..] else {
        println!("four_book takes SIZE CHECKERS FILE");
        return Ok(());
    };
    let mut writer = BookWriter::open(size.parse()?, path)?;

    // The deepest positions are added first, so that an entry can derive a second best move from its children.
    for plies in (0..=FourBook::EXHAUSTIVE_PLY_COUNT).rev() {
        let mut games = (0..plies).fold(vec![String::new()], |games, _| writer.list_continuations(&games));
        games.retain(|moves| !writer.has_shorter_transposition(moves));
        games.iter().try_for_each(|moves| writer.add_entry(moves))?;
    }
    let max_checker_count = max_checker_count.parse()?;
    writer.add_reachable_positions(&mut |checker_count, _| checker_count <= max_checker_count)?;
    println!("up to {max_checker_count} checkers: {} entries", writer.entries.len());

    let mut table = ExactTable::new(TABLE_BYTES)?;
    let limit = Limit { max_node_count: Some(HARD_POSITION_NODE_COUNT), ..Limit::default() };
    let mut tested_count = 0;
    writer.add_reachable_positions(&mut |_, position| {
        table.clear();
        tested_count += 1;
        Prover::new(&table).value(position, &limit).is_err()
    })?;
    println!("with the hard ones among {tested_count} further positions: {} entries", writer.entries.len());
    Ok(())
}

struct BookWriter {
    size: u32,
    engine: Engine,
    entries: HashMap<u64, BookEntry>,
    file: File,
}

impl BookWriter {
    fn open(size: u32, path: &str) -> anyhow::Result<BookWriter> {
        let file = File::options().create(true).append(true).open(path).with_context(|| path.to_owned())?;
        let settings = Settings {
            memory_bytes: Some(TABLE_BYTES),
            thread_count: 1.try_into().ok(),
            is_book_enabled: false,
            ..Settings::default()
        };
        let mut writer = BookWriter { size, engine: Engine::new(settings)?, entries: HashMap::new(), file };
        for entry in fs::read_to_string(path)?.lines().filter_map(BookEntry::parse) {
            writer.entries.insert(writer.replay_moves(&entry.moves).compute_key(), entry);
        }
        Ok(writer)
    }

    fn replay_moves(&self, moves: &str) -> PackedPosition<u64> {
        FourBook::replay_moves(self.size, moves).expect("the size must be from 1 to 7")
    }

    /// Returns each of `games` extended by each legal move.
    fn list_continuations(&self, games: &[String]) -> Vec<String> {
        let iter_symbols =
            |moves| self.replay_moves(moves).list_legal_moves().into_iter().map(|candidate| format_move(candidate.mv));
        games.iter().flat_map(|moves| iter_symbols(moves).map(move |symbol| format!("{moves}{symbol}"))).collect()
    }

    /// Returns whether a sequence shorter than `moves` reaches the same position, which is then added at that depth.
    fn has_shorter_transposition(&self, moves: &str) -> bool {
        let key = self.replay_moves(moves).compute_key();
        let mut games = vec![String::new()];
        (0..moves.len()).any(|_| {
            let is_found = games.iter().any(|other| self.replay_moves(other).compute_key() == key);
            games = self.list_continuations(&games);
            is_found
        })
    }

    /// Traverses the positions that the engine can reach as either side by playing book moves, and adds those for which
    /// `should_add(checker_count, position)` returns true.
    fn add_reachable_positions(
        &mut self,
        should_add: &mut dyn FnMut(u32, &PackedPosition<u64>) -> bool,
    ) -> anyhow::Result<()> {
        let mut queue = VecDeque::from(self.list_continuations(&[String::new()]));
        let mut visited = HashSet::new();
        while let Some(moves) = queue.pop_front() {
            let position = self.replay_moves(&moves);
            let checker_count = self.size * self.size - position.count_empty_cells();
            let is_new_nonterminal =
                position.find_immediate_value().is_none() && visited.insert(position.compute_key());
            if is_new_nonterminal
                && (self.entries.contains_key(&position.compute_key()) || should_add(checker_count, &position))
            {
                ensure!(checker_count <= FourBook::MAX_CHECKER_COUNT, "{moves} has too many checkers for a book");
                self.add_entry(&moves)?;
                let best_moves = self.entries[&position.compute_key()].best_moves.chars();
                let games: Vec<_> = best_moves.map(|symbol| format!("{moves}{symbol}")).collect();
                queue.extend(self.list_continuations(&games));
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, moves: &str) -> anyhow::Result<()> {
        let key = self.replay_moves(moves).compute_key();
        if self.entries.contains_key(&key) {
            return Ok(());
        }
        let mut game = self.size.to_string().parse::<GameKind>()?.start();
        moves.chars().filter_map(FourBook::parse_move).try_for_each(|mv| game.play(mv.into()))?;
        let Some(ScoredMove { mv, assessment: Assessment::Proved(value) }) =
            self.engine.choose_hint(&game, &Limit::default())
        else {
            bail!("{moves} was not solved");
        };
        let mut best_moves = format_move(mv).to_string();
        let mut alternatives: Vec<_> =
            ('0'..='6').take(self.size as usize).filter(|&column| !best_moves.contains(column)).collect();
        let apply_drop = |column: char| self.replay_moves(&format!("{moves}{column}"));
        alternatives.retain(|&column| {
            let child = self.entries.get(&apply_drop(column).compute_key());
            child.is_some_and(|child| FourBook::decode_score(child.score).to_parent_value() == value)
        });
        alternatives.sort_by_key(|&column| apply_drop(column).evaluate());
        best_moves.extend(alternatives.into_iter().take(MAX_BEST_MOVE_COUNT - 1));

        let score = match value {
            Value::Win(plies) => i32::from(plies),
            Value::Loss(plies) => -i32::from(plies),
            Value::Draw => 0,
        };
        let entry = BookEntry { moves: moves.to_owned(), score, best_moves };
        self.file.write_all(format!("{entry}\n").as_bytes())?;
        self.entries.insert(key, entry);
        Ok(())
    }
}

/// Returns the one-character book symbol of `mv`.
fn format_move(mv: impl ToString) -> char {
    mv.to_string().remove(0)
}
