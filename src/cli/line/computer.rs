//! Engine moves, hints and draw decisions in line mode.

use std::io::{self, Write};

use crate::board::Rules;
use crate::cli::console::Console;
use crate::engine::{AllocationError, Assessment, Engine, Level, Limit, Settings, StopFlag};
use crate::games::{AnyGame, AnyMove, GameKind};

#[derive(Debug, thiserror::Error)]
#[error("the computer found no move in an unfinished game")]
struct NoMoveError;

/// A lazily initialized engine, so that a game without the computer has no engine startup cost.
pub struct ComputerPlayer {
    settings: Settings,
    stop_flag: StopFlag,
    engine: Option<Engine>,
}

impl ComputerPlayer {
    pub fn new(settings: Settings, stop_flag: StopFlag) -> ComputerPlayer {
        ComputerPlayer { settings, stop_flag, engine: None }
    }

    pub fn get_or_start_engine(&mut self) -> Result<&mut Engine, AllocationError> {
        let engine = match self.engine.take() {
            Some(engine) => engine,
            None => Engine::new(self.settings)?,
        };
        Ok(self.engine.insert(engine))
    }

    pub fn has_started(&self) -> bool {
        self.engine.is_some()
    }

    /// Returns the move for `game` at `level`, or `None` if the stop flag was set.
    pub fn choose_move(&mut self, game: &AnyGame, level: Level) -> anyhow::Result<Option<AnyMove>> {
        let limit = self.attach_stop_flag(self.settings.create_move_limit());
        let scored_move = self.get_or_start_engine()?.choose(game, level, &limit);
        if self.stop_flag.is_set() {
            return Ok(None);
        }
        Ok(Some(scored_move.ok_or(NoMoveError)?.mv))
    }

    pub fn should_accept_draw(&mut self, game: &AnyGame) -> Result<bool, AllocationError> {
        let limit = self.attach_stop_flag(self.settings.create_hint_limit());
        Ok(self.get_or_start_engine()?.should_accept_draw(game, &limit) && !self.stop_flag.is_set())
    }

    pub fn print_hint(&mut self, game: &AnyGame, console: &mut Console) -> io::Result<()> {
        let limit = self.attach_stop_flag(self.settings.create_hint_limit());
        let engine = match self.get_or_start_engine() {
            Ok(engine) => engine,
            Err(error) => return writeln!(console, "No hint: {error}."),
        };
        match engine.choose_hint(game, &limit) {
            Some(scored_move) if scored_move.assessment.is_proved() => {
                writeln!(console, "Hint: {} ({})", scored_move.mv, scored_move.assessment)?;
            }
            Some(scored_move) => writeln!(console, "Hint: {}", scored_move.mv)?,
            None => writeln!(console, "No hint: there is no move.")?,
        }
        if game.kind() == GameKind::Four(Rules::Classic) {
            // Prints the exact value of each move that can be solved within the remaining time of `limit`.
            console.flush()?;
            for (mv, value) in engine.solve_each_move(game, &limit) {
                match value {
                    Some(value) => writeln!(console, "  {mv}: {}", Assessment::Proved(value))?,
                    None => writeln!(console, "  {mv}: not solved in time")?,
                }
            }
        }
        Ok(())
    }

    fn attach_stop_flag(&self, limit: Limit) -> Limit {
        Limit { stop_flag: self.stop_flag.clone(), ..limit }
    }
}
