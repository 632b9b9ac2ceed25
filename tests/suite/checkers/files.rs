//! Saving and resuming checkers with the real binary.

use crate::support::{TestDirectory, capture_stdout};

const SAMPLE_PDN: &str = include_str!("../../data/checkers.pdn");

#[test]
fn sample_pdn_round_trips_through_resume_and_save() {
    let directory = TestDirectory::with_file("game.pdn", format!("\u{feff}{}", SAMPLE_PDN.replace('\n', "\r\n")));
    let stdout =
        capture_stdout(&mut directory.create_command("--resume game.pdn"), "undo\nmoves\nredo\nsave game.pdn\n");
    assert!(stdout.contains("Legal moves: 5-9, 12-8, 12-16, 18-22, 18-23\n"), "{stdout}");
    assert_eq!(directory.read_file("game.pdn"), SAMPLE_PDN);
}

#[test]
fn save_over_collection_is_rejected() {
    let text = SAMPLE_PDN.repeat(2);
    let directory = TestDirectory::with_file("game.pdn", &text);
    let mut command = directory.create_command("checkers --resume game.pdn --game 1");
    let stdout = capture_stdout(&mut command, "save game.pdn\nsave new.pdn\n");
    assert!(stdout.contains("Could not save to game.pdn"), "{stdout}");
    assert_eq!((directory.read_file("game.pdn"), directory.read_file("new.pdn")), (text, SAMPLE_PDN.to_owned()));
}

#[test]
fn review_continues_past_unclaimed_draw() {
    let text = format!("[FEN \"B:WK32:BK1\"] {} 1-6 *", "1-5 32-28 5-1 28-32 ".repeat(2));
    let directory = TestDirectory::with_file("game.pdn", text);
    let stdout = capture_stdout(&mut directory.create_command("review game.pdn --think 1"), "");
    assert!(stdout.contains("\n9. Black 1-6 "), "{stdout}");
}
