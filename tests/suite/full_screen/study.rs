//! The study board.

use super::{click_column, click_square, start_app, wait_for_checkers, wait_for_square, wait_until_absent};
use crate::support::terminal::Terminal;
use crate::support::{TestDirectory, capture_stdout};

const LEFT: &str = "\x1b[D";
const RIGHT: &str = "\x1b[C";
const DOWN: &str = "\x1b[B";
const HOME: &str = "\x1b[H";
const END: &str = "\x1b[F";

const ANNOTATED_GAME: &str = r#"[Event "A shot"]
[Date "1950.??.??"]
[Black "Ann"]
[White "Zoë"]
[Result "0-1"]
[FEN "W:W22,24,27,32:B7,10,15,20"]
1... 27-23! {A sacrifice.} (1... 22-17 {Only draws.} 2. 7-11) 2. 20x27 23-18 *
"#;

/// Opens the study at the final position of a 4x4 game that X won because O failed to block.
fn open_finished_game_study(home: &TestDirectory) -> Terminal {
    let mut terminal = start_app(home, "play 4");
    terminal.send_keys_and_wait("0011223", "Player X won!");
    terminal.send_keys_and_wait("v", "X won");
    terminal
}

fn open_empty_study(home: &TestDirectory, game_kind_keys: &str) -> Terminal {
    let mut terminal = start_app(home, "play");
    terminal.send_keys_and_wait(&format!("s{game_kind_keys}t"), "At the start");
    terminal
}

fn open_annotated_study(home: &TestDirectory) -> Terminal {
    let mut terminal = open_empty_study(home, "h");
    terminal.paste_text(ANNOTATED_GAME);
    terminal.wait_for_text("A game of Checkers");
    terminal.send_keys_and_wait("\r", "A shot");
    terminal
}

#[test]
fn move_at_earlier_ply_creates_variation_supporting_undo_promote_and_delete() {
    let home = TestDirectory::new();
    let mut terminal = open_finished_game_study(&home);
    terminal.send_keys_and_wait(&LEFT.repeat(2), "Move 3 of 4, by X");
    click_column(&mut terminal, 3);
    terminal.wait_for_text("Variation: move 3, by O");
    terminal.send_keys_and_wait("0", "Variation: move 4, by X");
    terminal.send_keys_and_wait("u", "Variation: move 3, by O");
    wait_for_checkers(&mut terminal, "OO.. XXXO");
    terminal.send_keys_and_wait(DOWN, "Move 3 of 4, by O");
    terminal.send_keys_and_wait(END, "Player X won!");
    terminal.send_keys_and_wait("s\r", "Saved to game.txt");
    let saved = home.read_file("game.txt").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(saved.ends_with("0 0 1 1 2 2 (3) 3"), "{saved}");

    terminal.click_text("O 3");
    terminal.send_keys_and_wait("+", "Move 3 of 3, by O");
    terminal.send_keys_and_wait(DOWN, "Variation: move 3, by O");
    terminal.send_keys_and_wait("z", "variation?");
    terminal.send_keys_and_wait("y", "Move 3 of 3, by X");
    wait_until_absent(&mut terminal, "O 2");
    terminal.send_keys("s\rq");
    assert!(terminal.wait_for_exit().success());
    assert!(home.read_file("game.txt").trim_end().ends_with("2 3"));
}

#[test]
fn review_finds_blunder_and_best_line_leads_to_win() {
    let home = TestDirectory::new();
    let mut terminal = open_finished_game_study(&home);
    terminal.wait_for_text("O 2??");
    terminal.send_keys_and_wait(&format!("{HOME}x"), "2: a blunder (loses in 1); better was");
    terminal.send_keys_and_wait("i", "Hint: 3 (wins in 1)");
    terminal.wait_for_text("Best 3");
    terminal.send_keys_and_wait("w", "Player X won!");
    terminal.send_keys_and_wait(&format!("{LEFT}y"), "Variation: move 3, by O");
    terminal.send_keys_and_wait("um", "How to Play");

    terminal.send_keys_and_wait("s5t", "At the start");
    terminal.send_keys_and_wait("2211", "W8");
    terminal.wait_for_text("Best 3 ");
    for side in ["X", "O"].into_iter().cycle().take(15) {
        // A space follows the side in the title only after every move's value is known.
        terminal.wait_for_text(&format!("Analysis for {side} "));
        terminal.send_keys("w");
    }
    terminal.wait_for_text("Player X won!");
    terminal.wait_for_text("10. X");
}

#[test]
fn edited_names_and_comments_are_saved_with_variations() {
    let home = TestDirectory::new();
    let mut terminal = open_annotated_study(&home);
    ["Red won, 1950", "Ann", "Zoë", "27-23!*"].iter().for_each(|text| terminal.wait_for_text(text));
    terminal.send_keys_and_wait(RIGHT, "A sacrifice.");
    terminal.send_keys_and_wait(DOWN, "Only draws.");
    terminal.send_keys_and_wait("t", "Comment on the move");
    terminal.send_keys_and_wait(" Try {this}.\x0e\x0eOr not.\r", "Or not.");
    terminal.send_keys_and_wait("on", "such as 1946");
    terminal.send_keys_and_wait("\x15Anna\r", "Anna");
    terminal.send_keys_and_wait("s\r", "Saved to game.pdn");
    let saved = home.read_file("game.pdn");
    for expected in ["[Black \"Anna\"]", "[Date \"1950.??.??\"]", "0-1", "27-23! {A sacrifice.}", "Or not.}", "7-11)"] {
        assert!(saved.contains(expected), "{expected} is not in {saved}");
    }
    assert_eq!(capture_stdout(&mut home.create_command("check game.pdn"), ""), "1 game, 0 refused\n");
}

#[test]
fn play_from_position_assigns_side_to_move_to_user() {
    let home = TestDirectory::new();
    let mut terminal = open_annotated_study(&home);
    terminal.send_keys_and_wait("p", "You play Red");
    terminal.click_text("(best)");
    terminal.wait_for_text("Player Red to move: your turn");
    terminal.send_keys_and_wait("27-23\r", "20x27");
    terminal.send_keys_and_wait("m", "At the start, Red to move");
}

#[test]
fn connect_four_editor_reports_reason_for_illegal_position() {
    let home = TestDirectory::new();
    let mut terminal = open_empty_study(&home, "4");
    terminal.send_keys_and_wait("oekx", "Not legal: the checker in column 0 is floating");
    terminal.send_keys_and_wait("\rjolololo", "Not legal: the board is already won");
    terminal.send_keys_and_wait("et", "O to move");
    terminal.wait_for_text("The position is legal.");
    terminal.send_keys_and_wait("\r", "At the start, O to move");
    wait_for_checkers(&mut terminal, "X... OOO.");
    terminal.send_keys_and_wait("op", "Copied");
    let rows: Vec<_> = terminal.screen().rows(0, 80).skip(2).take(6).map(|row| row.trim().to_owned()).collect();
    assert_eq!(rows, ["O to move", "0123", "....", "....", "X...", "OOO."]);
    // An OSC 52 clipboard sequence with the same text in Base64.
    assert!(terminal.has_received("\x1b]52;c;TyB0byBtb3ZlCjAxMjMKLi4uLgouLi4uClguLi4KT09PLgo="));
    terminal.send_keys_and_wait("\r", "At the start");
    terminal.paste_text("X to move\n0123\n....\n....\n....\n.OX.\n");
    terminal.wait_for_text("A position with X to move");
    terminal.send_keys("\r");
    wait_for_checkers(&mut terminal, ".OX.");
}

#[test]
fn checkers_position_edited_by_mouse_is_copied_as_fen() {
    let home = TestDirectory::new();
    let mut terminal = open_empty_study(&home, "h");
    terminal.send_keys_and_wait("oec", "Not legal: the board is empty.");
    click_square(&mut terminal, "A1");
    terminal.wait_for_text("a Black man on the far row would be a king");
    terminal.click_text("Black king");
    click_square(&mut terminal, "A1");
    terminal.wait_for_text("Red has no piece");
    terminal.click_text("Red man");
    click_square(&mut terminal, "D4");
    terminal.click_text("Done");
    terminal.wait_for_text("At the start, Black to move");
    wait_for_square(&mut terminal, "D4", "r");
    terminal.send_keys_and_wait("op", "B:W18:BK29");
    terminal.send_keys_and_wait("\r", "At the start");
    terminal.paste_text("W:W21:B1");
    terminal.send_keys_and_wait("\r", "At the start, Red to move");
}

#[test]
fn pasted_moves_create_variation_that_can_be_copied() {
    let home = TestDirectory::new();
    let mut terminal = open_finished_game_study(&home);
    terminal.paste_text("0 0 flip rot");
    terminal.wait_for_text("Moves from the start");
    terminal.send_keys_and_wait("\r", "Variation: move 2, by O");
    terminal.send_keys_and_wait("om", "0 0 flip rot");
    terminal.send_keys_and_wait(&format!("\r{HOME}{END}"), "Player X won!");
}
