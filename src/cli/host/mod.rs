//! The server administration commands.

mod backup;
mod serve;

use std::io::Write;

use backup::BackupArgs;
use clap::Subcommand;
use serve::ServeArgs;

use super::deferred::Deferred;

#[derive(Debug, Subcommand)]
pub enum HostCommand {
    /// Host online games
    Serve(Deferred<ServeArgs>),
    /// Copy a server's games and host key, even while it runs
    Backup(Deferred<BackupArgs>),
}

impl HostCommand {
    pub(super) fn run(self, output: &mut impl Write) -> anyhow::Result<()> {
        match self {
            HostCommand::Serve(Deferred(serve)) => serve.run(),
            HostCommand::Backup(Deferred(backup)) => backup.run(output),
        }
    }
}
