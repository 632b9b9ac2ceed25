//! Subcommand arguments that are built only if the subcommand is used.

use clap::{ArgMatches, Args, Command, Error, FromArgMatches};

/// Defers building the arguments of `T`. Building those of every subcommand takes a tenth of a short game's time.
///
/// Clap's `defer` attribute would let the doc comment of `T` replace the subcommand's description in its help.
#[derive(Debug)]
pub struct Deferred<T>(pub T);

impl<T: Args> Args for Deferred<T> {
    fn augment_args(command: Command) -> Command {
        command.defer(|command| {
            let description = command.get_about().cloned().unwrap_or_default();
            T::augment_args(command).about(description)
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::augment_args_for_update(command)
    }
}

impl<T: FromArgMatches> FromArgMatches for Deferred<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        T::from_arg_matches(matches).map(Deferred)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        self.0.update_from_arg_matches(matches)
    }
}
