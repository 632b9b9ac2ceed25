//! The cases and defects of the test plan, under the plan's identifiers.
//! `docs/test-plan.md` traces them to the requirements.
#![allow(non_snake_case)]

use predicates::str::contains;

use crate::support::{TestDirectory, capture_stdout, capture_transcript, create_command, words_to_lines};

const X_PROMPT: &str = "Player X, enter move > \n";
const O_PROMPT: &str = "Player O, enter move > \n";
const X_WIN_MESSAGE: &str = "Player X won!\n";
const INVALID_MOVE_MESSAGE: &str = " is an invalid move.
Please enter one of the following:
1. A valid column number
2. 'flip' to flip the board
3. 'rot' to rotate the board
";

/// Formats a diagram of `size` whose bottom rows are the space-separated `rows`, top first.
fn format_board(size: usize, rows: &str) -> String {
    let header: String = "0123456789".chars().cycle().take(size).collect();
    let empty = format!("{}\n", ".".repeat(size)).repeat(size - rows.split_whitespace().count());
    format!("{header}\n{empty}{}", words_to_lines(rows))
}

/// Asserts the complete stdout when `turn` plays `mv` on the board `before`: the board `after`, then `suffix`.
#[track_caller]
fn assert_move_output(size: usize, before: &str, turn: char, mv: &str, after: &str, suffix: &str) {
    let (before, after) = (format_board(size, before), format_board(size, after));
    let directory = TestDirectory::with_file("board", &before);
    let mut command = directory.create_command(&format!("{size} --board board --turn {turn}"));
    let stdout = capture_stdout(&mut command, words_to_lines(mv));
    assert_eq!(stdout, format!("{before}Player {turn}, enter move > {mv}\n{after}{suffix}"));
}

#[track_caller]
fn assert_usage_error(arguments: &str) {
    create_command(arguments).assert().code(2).stdout("").stderr(contains("Usage: super-connect-four SIZE"));
}

#[test]
fn NO_INIT_INPUT() {
    assert_usage_error("");
}

#[test]
fn NEGATIVE_INIT_INPUT() {
    assert_usage_error("-5");
}

#[test]
fn STRING_INIT_INPUT() {
    assert_usage_error("ABC");
}

#[test]
fn POS_INIT_INPUT() {
    assert_eq!(capture_transcript("5", ""), format_board(5, "") + X_PROMPT);
}

#[test]
fn MINIMUM_VALID_INTEGER() {
    assert_eq!(capture_transcript("1", ""), format!("0\n.\n{X_PROMPT}"));
}

#[test]
fn MAXIMUM_VALID_INTEGER() {
    let moves = "2147483646 2147483646 2147483645 2147483645 2147483644 2147483644 2147483643";
    assert!(
        capture_transcript("2147483647", moves).ends_with(&format!("..OOO\n{}XXXX\n{X_WIN_MESSAGE}", ".".repeat(56)))
    );
}

#[test]
fn X_STARTS() {
    assert!(capture_transcript("5", "").ends_with(X_PROMPT));
}

#[test]
fn O_FOLLOWS_X() {
    assert!(capture_transcript("5", "0").ends_with(O_PROMPT));
}

#[test]
fn X_FOLLOWS_O() {
    assert!(capture_transcript("5", "0 0").ends_with(X_PROMPT));
}

#[test]
fn COLUMN_INPUT_VALID() {
    assert_move_output(4, "", 'X', "1", ".X..", O_PROMPT);
}

#[test]
fn COLUMN_INPUT_INVALID() {
    let empty = format_board(4, "");
    assert_eq!(
        capture_transcript("4", "4"),
        format!("{empty}Player X, enter move > 4\n4{INVALID_MOVE_MESSAGE}{empty}{X_PROMPT}")
    );
}

#[test]
fn FLIP_COMMAND() {
    for flip in ["flip", "FLIP", "fLiP"] {
        assert_move_output(5, "O.... X....", 'X', flip, "X.... O....", O_PROMPT);
    }
}

#[test]
fn FULL_COLUMN_INVALID() {
    let full = format_board(5, "X.... O.... X.... O.... X....");
    assert!(
        capture_transcript("5", "0 0 0 0 0 0")
            .ends_with(&format!("{full}Player O, enter move > 0\n0{INVALID_MOVE_MESSAGE}{full}{O_PROMPT}"))
    );
}

#[test]
fn ROTATE_COMMAND() {
    assert_move_output(5, "XOXOX", 'X', "rot", "X.... O.... X.... O.... X....", O_PROMPT);
}

#[test]
fn X_PLACES_PIECE() {
    assert_move_output(5, "XO...", 'X', "0", "X.... XO...", O_PROMPT);
}

#[test]
fn O_PLACES_PIECE() {
    assert_move_output(5, "....X ....O XOXOX", 'O', "4", "....O ....X ....O XOXOX", X_PROMPT);
}

#[test]
fn FLIP_FUNCTIONALITY() {
    assert_move_output(5, "OXOXO XOXOX", 'X', "flip", "XOXOX OXOXO", O_PROMPT);
}

#[test]
fn FLIP_WIN() {
    assert_move_output(5, "..X.. X.OX. OXOOX", 'X', "flip", "..O.. O.OO. XXXXX", X_WIN_MESSAGE);
}

#[test]
fn FLIP_OTHER_PIECE_WIN() {
    assert_move_output(5, "..O.. O.XO. XOXXO", 'X', "flip", "..X.. X.XX. OOOOO", X_WIN_MESSAGE);
}

#[test]
fn ROT_NO_WIN_FALL() {
    assert_move_output(5, "....X ...OO ..XXX .XOOO XOXOX", 'O', "rot", "X.... OX... XOX.. OOXO. XOXOX", X_PROMPT);
}

#[test]
fn ROT_FALL_NO_WIN() {
    assert_move_output(5, "X.... OX... XOX.. OOXO. XOXOX", 'X', "rot", "X.... OO... XOX.. OXOO. XOXXX", O_PROMPT);
}

#[test]
fn ROT_FALL_WIN() {
    assert_move_output(5, "X.... OX... OXX.. OOX.. XOOOX", 'X', "rot", "X.... O.... OOO.. OOXO. XXXXX", X_WIN_MESSAGE);
}

#[test]
fn ROT_OTHER_PIECE_WIN() {
    assert_move_output(5, "O.... OX... XOX.. XOX.. XOXOO", 'X', "rot", "X.... O.... XXX.. OOOO. OXXXO", X_WIN_MESSAGE);
}

#[test]
fn HORZONTAL_WIN_CONDITION() {
    assert_move_output(5, "X.... OO... XXX.. XOOO.", 'X', "3", "X.... OO... XXXX. XOOO.", X_WIN_MESSAGE);
}

#[test]
fn VERTICAL_WIN_CONDITION() {
    assert_move_output(5, "X.... X..O. XOOXO", 'X', "0", "X.... X.... X..O. XOOXO", X_WIN_MESSAGE);
}

#[test]
fn DIAGONAL_WIN_CONDITION() {
    assert_move_output(5, ".OX.. .OXX. XOOOX", 'X', "1", ".X... .OX.. .OXX. XOOOX", X_WIN_MESSAGE);
}

#[test]
fn DEFECT_ROT_CASE() {
    assert_move_output(4, "OXOX", 'X', "Rot", "O... X... O... X...", O_PROMPT);
}

#[test]
fn DEFECT_RISING_DIAGONAL() {
    assert_move_output(5, ".OXX. .XOO. XOXO.", 'X', "3", "...X. .OXX. .XOO. XOXO.", X_WIN_MESSAGE);
}

#[test]
fn COL_NUM_LSD() {
    assert!(capture_transcript("25", "").starts_with("0123456789012345678901234\n"));
}

#[test]
fn NEED_FULL_COL_NUM() {
    assert_move_output(25, "", 'X', "23", ".......................X.", O_PROMPT);
}

#[test]
fn SINGLE_DIG_INPUT() {
    assert_move_output(25, "", 'X', "3", "...X.....................", O_PROMPT);
}

#[test]
fn DEFECT_UNEXPECTED_TIE() {
    assert!(capture_transcript("1", "0").ends_with(O_PROMPT));
    for moves in ["0 flip", "0 rot", "flip 0"] {
        assert!(capture_transcript("1", moves).ends_with("It's a tie\n"));
    }
}

#[test]
fn DEFECT_FULL_COLUMN_NUMBERS() {
    for size in [10, 11, 25, 101] {
        assert_eq!(capture_transcript(&size.to_string(), ""), format_board(size, "") + X_PROMPT);
    }
}
