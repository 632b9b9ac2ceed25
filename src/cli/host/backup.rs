//! The arguments of `backup`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::serve::DataDirectory;
use crate::net::server;
use crate::text::visible;

#[derive(Debug, Args)]
pub struct BackupArgs {
    /// The directory to copy into; an earlier backup there is replaced
    destination: PathBuf,
    #[command(flatten)]
    data: DataDirectory,
}

impl BackupArgs {
    /// Creates the backup and prints its path to `output`.
    pub(super) fn run(self, output: &mut impl Write) -> anyhow::Result<()> {
        server::back_up_data(&self.data.resolve_path()?, &self.destination)?;
        Ok(writeln!(output, "Backed up to {}", visible(&self.destination.to_string_lossy()))?)
    }
}
