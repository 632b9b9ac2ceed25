//! The `super-connect-four` program.

use std::process::ExitCode;

use super_connect_four::cli::{self, Invocation, LineGame};

fn main() -> ExitCode {
    run_program().unwrap_or_else(|error| cli::report_error(&error))
}

fn run_program() -> anyhow::Result<ExitCode> {
    match Invocation::from_env()? {
        Invocation::Line(options) => {
            let mut game = LineGame::from_stdio(&options)?;
            while let Some(player) = game.player_to_move() {
                game.take_turn(player)?;
            }
            game.finish()
        }
        Invocation::Command(command) => command.run(),
    }
}
