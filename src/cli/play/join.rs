//! The arguments of `join`.

use clap::Args;

use super::AppearanceOptions;
use crate::net::client::Address;
use crate::tui::{self, InitialScreen};

#[derive(Debug, Args)]
pub struct JoinArgs {
    /// HOST, HOST:PORT or NAME@HOST:PORT; without it, choose from a menu
    address: Option<Address>,
    #[command(flatten)]
    appearance: AppearanceOptions,
}

impl JoinArgs {
    pub(in crate::cli) fn run(self) -> anyhow::Result<()> {
        Ok(tui::run_full_screen(self.appearance.build_tui_options("join", InitialScreen::Join(self.address))?)?)
    }
}
