//! `puzzles`: positions with a forced win, one on each line.

use std::io::Write;
use std::num::NonZero;

use clap::Args;

use super::console::Console;
use super::options::parse_game;
use super::usage::UsageError;
use crate::engine::puzzle::{self, Stipulation};
use crate::engine::{Engine, Limit, Settings};
use crate::game::Game;
use crate::games::GameKind;
use crate::text::format_count;

#[derive(Debug, Args)]
pub struct PuzzlesArgs {
    /// A board size from 4 to 16, or 'classic'
    #[arg(value_parser = parse_game)]
    game: GameKind,
    /// How many of the winner's own moves the win takes, from 1 to 5
    #[arg(long, value_name = "N", default_value_t = 2)]
    wins_in: u8,
    /// How many puzzles to print
    #[arg(long, value_name = "K", default_value_t = 10)]
    count: usize,
    /// The same seed gives the same puzzles [default: a new one each time]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
#[error("found only {} of that length on this board; expected {requested} (--count)", format_count(*found, "puzzle"))]
struct TooFewPuzzlesError {
    found: usize,
    requested: usize,
}

impl PuzzlesArgs {
    pub(super) fn run(&self, console: &mut Console) -> anyhow::Result<()> {
        let stipulation = Stipulation::new(self.game, self.wins_in).map_err(UsageError::Puzzles)?;
        // The searches are too small to benefit from a second thread.
        let mut engine = Engine::new(Settings { thread_count: NonZero::new(1), ..Settings::default() })?;
        let seed = self.seed.unwrap_or_else(rand::random);
        let mut printed_count = 0;
        for puzzle in puzzle::generate_series(&mut engine, stipulation, seed, &Limit::default()).take(self.count) {
            let moves: Vec<_> = puzzle.game.iter_moves().map(|mv| mv.to_string()).collect();
            writeln!(console, "{} = {}", moves.join(" "), puzzle.key)?;
            console.flush()?;
            printed_count += 1;
        }
        if printed_count < self.count {
            return Err(TooFewPuzzlesError { found: printed_count, requested: self.count }.into());
        }
        Ok(())
    }
}
