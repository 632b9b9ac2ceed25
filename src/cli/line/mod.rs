//! Line mode: a loop that prints the board, prompts, and executes one line of input.

mod checkers;
mod command;
mod computer;
mod four;
mod options;
mod outputs;
mod view;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use command::PromptCommand;
use computer::ComputerPlayer;
pub use options::LineOptions;
use outputs::OutputFiles;
use view::LineView;

use super::console::{Console, InputLine};
use super::interrupt::{INTERRUPTED_EXIT_CODE, InterruptibleStdin};
use crate::engine::{Level, StopFlag};
use crate::game::{Game, Side};
use crate::record::SavedFiles;
use crate::session::{Conclusion, DrawRequestResult, Session, SessionError};
use crate::text::visible;

/// The reason that an input line was rejected as a move.
#[derive(Debug, thiserror::Error)]
enum InputError {
    #[error("the line is too long")]
    TooLong,
    #[error(transparent)]
    Move(SessionError),
}

/// The invalid move that ends a game with `--strict`.
#[derive(Debug, thiserror::Error)]
#[error("line {line_number}: '{input}' is an invalid move: {error}")]
struct StrictError {
    line_number: usize,
    input: String,
    error: InputError,
}

/// A game being played over a [`Console`].
pub struct LineGame<'a> {
    console: Console<'a>,
    session: Session,
    files: SavedFiles,
    outputs: OutputFiles,
    view: LineView,
    computer: ComputerPlayer,
    /// The random seed generated for a recording, which must be added to the case's arguments.
    generated_seed: Option<u64>,
    is_strict: bool,
    has_quit: bool,
    stop_flag: StopFlag,
}

impl LineGame<'static> {
    /// Creates the game that `options` specify, on standard input and output.
    ///
    /// # Errors
    /// Fails as [`LineGame::start`] does, or if the signal handler cannot be installed.
    pub fn from_stdio(options: &LineOptions) -> anyhow::Result<Self> {
        let mut game = LineGame::start(options, Console::from_stdio(options.color))?;
        if !game.outputs.is_empty() {
            game.console.set_input(InterruptibleStdin::start(game.stop_flag.clone())?);
        }
        Ok(game)
    }
}

impl<'a> LineGame<'a> {
    /// Creates the game that `options` specify, on `console`.
    ///
    /// # Errors
    /// Fails if `options` conflict, a file that they name is unusable, or the engine cannot allocate memory.
    pub fn start(options: &LineOptions, mut console: Console<'a>) -> anyhow::Result<Self> {
        let (session, files) = options.play.create_session(options.game)?;
        let outputs = OutputFiles::from_options(options, &files)?;
        let mut settings = options.play.engine.to_settings();
        let mut generated_seed = None;
        if options.record.is_some() {
            console.capture_input();
            generated_seed = settings.seed.is_none().then(|| rand::random::<u32>().into());
            settings.seed = settings.seed.or(generated_seed);
        }
        let stop_flag = StopFlag::default();
        let mut computer = ComputerPlayer::new(settings, stop_flag.clone());
        if session.opponent.is_some() {
            computer.get_or_start_engine()?;
        }
        if options.strict {
            console.ignore_closed_output();
        }
        if console.is_output_terminal {
            writeln!(console, "Type 'help' for the rules and commands.")?;
        }
        let mut view = LineView::default();
        view.scroll_to_last_move(session.game(), &console);

        Ok(LineGame {
            console,
            session,
            files,
            outputs,
            view,
            computer,
            generated_seed,
            is_strict: options.strict,
            has_quit: false,
            stop_flag,
        })
    }

    /// Returns the side to move, or `None` after the game has ended, been quit or been interrupted.
    pub fn player_to_move(&self) -> Option<Side> {
        self.session.to_move().filter(|_| !self.has_quit && !self.stop_flag.is_set())
    }

    /// Prints the board, and executes one input line or one computer move for `player`.
    ///
    /// # Errors
    /// Returns an I/O, engine or `--strict` error, which ends the game, after writing the requested output files.
    pub fn take_turn(&mut self, player: Side) -> anyhow::Result<()> {
        let result = self.play_turn(player);
        // The signal that interrupts the game may also close its output. `finish` writes the files.
        if self.stop_flag.is_set() {
            return Ok(());
        }
        if result.is_err() {
            // Buffered output must precede the error message.
            _ = self.console.flush();
            self.write_outputs()?;
        }
        result
    }

    /// Prints the outcome, if any, writes the requested output files, and returns the exit code.
    ///
    /// # Errors
    /// Fails if the console or an output file cannot be written.
    pub fn finish(mut self) -> anyhow::Result<ExitCode> {
        let print_result = self.print_ending();
        self.write_outputs()?;
        if self.stop_flag.is_set() {
            return Ok(INTERRUPTED_EXIT_CODE.into());
        }
        print_result?;
        Ok(ExitCode::SUCCESS)
    }

    fn play_turn(&mut self, player: Side) -> anyhow::Result<()> {
        self.print_board()?;
        if let Some(level) = self.session.get_computer_level(player) {
            return self.play_computer_move(player, level);
        }
        match view::prompt_for_move(self.session.game(), &mut self.console)? {
            Some(InputLine::Text(line)) => self.execute_command(player, PromptCommand::parse(&line))?,
            Some(InputLine::TooLong(prefix)) => self.reject_move(&prefix, InputError::TooLong)?,
            None => self.has_quit = true,
        }
        Ok(())
    }

    fn print_ending(&mut self) -> io::Result<()> {
        if let Some(outcome) = self.session.outcome() {
            self.print_board()?;
            if self.session.conclusion().is_none()
                && let Some(rule) = view::find_draw_rule(self.session.game())
            {
                writeln!(self.console, "{rule}")?;
            }
            writeln!(self.console, "{}", self.session.game().format_outcome(outcome))?;
        }
        self.console.flush()
    }

    fn write_outputs(&mut self) -> anyhow::Result<()> {
        let input = self.console.take_captured_input();
        let seed = self.generated_seed.filter(|_| self.computer.has_started());
        std::mem::take(&mut self.outputs).write_files(&self.session, &mut self.files, input, seed)
    }

    fn execute_command(&mut self, player: Side, command: PromptCommand) -> anyhow::Result<()> {
        let game = self.session.game();
        match command {
            PromptCommand::Help => writeln!(self.console, "{}", view::format_help(game))?,
            PromptCommand::Moves => writeln!(self.console, "Legal moves: {}", view::format_legal_moves(game))?,
            PromptCommand::View(arguments) => self.view.execute_view_command(arguments, game, &mut self.console)?,
            PromptCommand::Hint => {
                self.console.flush()?;
                self.computer.print_hint(game, &mut self.console)?;
            }
            PromptCommand::Save(path) => self.save_game(path)?,
            PromptCommand::Undo => self.step_history(Session::undo, "There is no move to undo.")?,
            PromptCommand::Redo => self.step_history(Session::redo, "There is no move to redo.")?,
            PromptCommand::Draw => self.request_draw(player)?,
            PromptCommand::Resign => {
                self.session.conclude(Conclusion::Resigned(player))?;
                writeln!(self.console, "Player {} resigns.", self.get_side_name(player))?;
            }
            PromptCommand::Quit => self.has_quit = true,
            PromptCommand::Move(text) => match self.session.play_text(text) {
                Ok(_) => self.scroll_to_last_move(),
                Err(error) => self.reject_move(&visible(text), InputError::Move(error))?,
            },
        }
        Ok(())
    }

    fn play_computer_move(&mut self, player: Side, level: Level) -> anyhow::Result<()> {
        self.console.flush()?;
        let Some(mv) = self.computer.choose_move(self.session.game(), level)? else { return Ok(()) };
        self.session.play(mv)?;
        self.scroll_to_last_move();
        Ok(writeln!(self.console, "Player {} (computer) plays {mv}", self.get_side_name(player))?)
    }

    fn save_game(&mut self, path: &str) -> io::Result<()> {
        if path.is_empty() {
            return writeln!(self.console, "Use save FILE, with a name for the file.");
        }
        match self.files.save(&self.session, Path::new(path)) {
            Ok(()) => writeln!(self.console, "Saved to {}", visible(path)),
            Err(error) => writeln!(self.console, "Could not save to {error}"),
        }
    }

    fn step_history(&mut self, step: fn(&mut Session) -> bool, failure_message: &str) -> io::Result<()> {
        if !step(&mut self.session) {
            return writeln!(self.console, "{failure_message}");
        }
        self.scroll_to_last_move();
        Ok(())
    }

    fn request_draw(&mut self, player: Side) -> anyhow::Result<()> {
        if self.session.request_draw(player)? != DrawRequestResult::Offered {
            return Ok(writeln!(self.console, "Player {} claims a draw by repetition.", self.get_side_name(player))?);
        }
        let opponent_name = self.get_side_name(!player);
        let is_accepted = if self.session.get_computer_level(!player).is_some() {
            self.computer.should_accept_draw(self.session.game())?
        } else {
            let Some(response) =
                self.console.prompt_line(format_args!("Player {opponent_name}, accept a draw? (y/n)"))?
            else {
                self.has_quit = true;
                return Ok(());
            };
            matches!(response, InputLine::Text(text) if ["y", "yes"].contains(&text.to_ascii_lowercase().as_str()))
        };
        let verb = if is_accepted {
            self.session.accept_draw_offer();
            "accepts"
        } else {
            self.session.decline_draw_offer();
            "declines"
        };
        Ok(writeln!(self.console, "Player {opponent_name} {verb} the draw.")?)
    }

    fn get_side_name(&self, side: Side) -> &'static str {
        self.session.game().side_name(side)
    }

    fn scroll_to_last_move(&mut self) {
        self.view.scroll_to_last_move(self.session.game(), &self.console);
    }

    fn reject_move(&mut self, escaped_input: &str, error: InputError) -> anyhow::Result<()> {
        if self.is_strict {
            return Err(
                StrictError { line_number: self.console.line_count(), input: escaped_input.to_owned(), error }.into()
            );
        }
        Ok(view::print_invalid_move(self.session.game(), escaped_input, error, &mut self.console)?)
    }

    fn print_board(&mut self) -> io::Result<()> {
        self.view.print_board(self.session.game(), &mut self.console)
    }
}
