//! The game library, and the game lists of collections and directories.

use super::{
    create_command, get_data_directory, read_finished_games, spawn_app, start_app, wait_for_checkers,
    wait_until_absent, write_data_file,
};
use crate::support::{TestDirectory, capture_stdout};

const COLLECTION: &str = "\
[Event \"Spring open\"] [Black \"Zoë\"] [White \"Müller\"] 1. 11-15 23-19 1-0
[Event \"Misprint\"] 1. 11-18 *
[Event \"Autumn open\"] [Black \"Müller\"] [White \"Ann\"] 1. 9-13 1/2-1/2
";

#[test]
fn finished_game_is_stored_with_names_date_and_result() {
    let home = TestDirectory::with_file("board", ".....\n.....\n.....\n.....\nXXX..\n");
    let mut command = create_command(&home, "play 5 --board board --vs easy");
    command.env("USER", "zoe");
    let mut terminal = spawn_app(command);
    terminal.send_keys_and_wait("3ml", "zoe - Computer (easy)");
    terminal.wait_for_text("Won-drawn-lost: easy 1-0-0");
    let [game] = &read_finished_games(&home)[..] else { panic!("expected exactly one finished game") };
    assert!(game.contains("\ndate: 20") && game.contains("player X: zoe\nplayer O: Computer (easy)\n"), "{game}");
    home.write_file("copy", game);
    assert!(capture_stdout(&mut home.create_command("--resume copy"), "").ends_with("Player X won!\n"));

    terminal.send_keys_and_wait("dy", "Every game that you play is kept here.");
    assert_eq!(read_finished_games(&home), Vec::<String>::new());
}

#[test]
fn library_lists_all_autosaves_and_reports_corrupt_file_without_deleting_it() {
    let home = TestDirectory::new();
    for number in 0..120 {
        write_data_file(&home, &format!("autosave/5-{number}.txt"), "format: 1\ngame: 5\nmoves: 0 1");
    }
    write_data_file(&home, "autosave/4-only.txt", "format: 1\ngame: 4\nmoves: 0 1 0 1 0");
    write_data_file(&home, "library/damaged.txt", "format: 1\ngame: 5\nmoves: 7");
    write_data_file(&home, "library/checkers-1.pdn", "[Computer \"Red hard\"] 11-15 0-1");
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("l", "123 games ");
    terminal.wait_for_text("hard 0-0-1");
    terminal.send_keys_and_wait("f", "1 of 123");
    terminal.send_keys_and_wait("f", "121 of 123");
    terminal.send_keys_and_wait("f/invalid\r", "damaged.txt: line 3: move 1, '7'");
    terminal.send_keys("dy\r");

    terminal.send_keys_and_wait("/\x154x4\r\r", "Player O to move");
    wait_for_checkers(&mut terminal, "X... XO.. XO..");
    terminal.send_keys_and_wait("20m", "1-0");
    terminal.wait_for_text("1 of 123");
    assert!(get_data_directory(&home).join("library/damaged.txt").exists());
    assert!(!get_data_directory(&home).join("autosave/4-only.txt").exists());
}

#[test]
fn collection_supports_search_and_navigation_from_study_board() {
    let home = TestDirectory::with_file("club.pdn", COLLECTION);
    let mut terminal = start_app(&home, "play club.pdn");
    terminal.wait_for_text("3 games ");
    terminal.wait_for_text("Invalid: line 2: cannot play 11-18");
    terminal.send_keys_and_wait("/MÜLLER draw", "1 of 3");
    wait_until_absent(&mut terminal, "Spring open");
    terminal.send_keys_and_wait("\x15#1\r", "Spring open");
    terminal.send_keys_and_wait("/\x15\r\r", "23-19");
    terminal.send_keys_and_wait("]", "Autumn open");
    terminal.wait_for_text("9-13");
    terminal.send_keys_and_wait("s\r", "Saved to club-3.pdn");
    terminal.send_keys_and_wait("[", "23-19");
    assert_eq!(home.read_file("club.pdn"), COLLECTION);
    assert!(home.read_file("club-3.pdn").contains("Autumn open"));

    start_app(&home, "play club.pdn --game 3").wait_for_text("9-13");
    start_app(&home, "play --resume club.pdn").wait_for_text("3 games ");
    home.create_command("play club.pdn --game 2")
        .assert()
        .code(1)
        .stderr(predicates::str::contains("line 2: cannot play"));
}

#[test]
fn open_dialog_loads_file_or_directory() {
    let home = TestDirectory::with_file("club.pdn", COLLECTION);
    home.write_file("one.txt", "format: 1\ngame: 5\nplayer X: Zoë\nmoves: 2 # The middle.");
    let mut terminal = start_app(&home, "play");
    terminal.send_keys_and_wait("lomissing.txt\r", "Could not open missing.txt");
    terminal.send_keys_and_wait("\x15\r", "club.pdn (several games)");
    terminal.wait_for_text("Zoë - Player O");
    terminal.send_keys_and_wait("\r", "Spring open");
    terminal.send_keys_and_wait("o~/one.txt\r\x1b[C", "The middle.");
}
