//! The fuzz targets, in one program so that one build serves them all. `tests/fuzz/run TARGET` runs one.
//!
//! Parsers that the library keeps private are compiled here from their source files, at the same module paths.

#![no_main]
#![cfg_attr(not(feature = "link"), allow(dead_code))]

mod assertions;
#[allow(dead_code)]
#[path = "../../../src/atomic_file.rs"]
mod atomic_file;
mod board_file;
mod case;
mod line;
mod net;
mod online;
mod records;
mod screen;
mod tui;

use std::sync::LazyLock;

use super_connect_four::{board, engine, game, games, text};

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("records") => records::fuzz_records,
    Ok("repeated") => records::fuzz_repeated,
    Ok("notes") => records::fuzz_notes,
    Ok("board") => board_file::fuzz_board_file,
    Ok("case") => case::fuzz_golden_case,
    Ok("line") => line::fuzz_line_mode,
    Ok("settings") => tui::fuzz_settings,
    Ok("profile") => net::fuzz_profile,
    Ok("screen") => screen::fuzz_full_screen,
    Ok("requests") => online::fuzz_requests,
    Ok("events") => online::fuzz_events,
    other => panic!("unknown FUZZ_TARGET {other:?}; expected a name listed in tests/fuzz/src/main.rs"),
});

#[cfg(feature = "link")]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
