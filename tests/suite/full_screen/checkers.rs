//! Checkers in the full-screen interface.

use super_connect_four::game::Game;
use super_connect_four::games::{AnyGame, GameKind};

use super::{click_square, find_square, get_board_rows, start_app, wait_for_square};
use crate::support::TestDirectory;

/// Returns the route of each move of a complete game as square labels, and the text of its outcome.
pub fn generate_complete_game() -> (Vec<Vec<String>>, String) {
    let AnyGame::Checkers(mut game) = GameKind::Checkers.start() else { unreachable!() };
    let mut routes = Vec::new();
    while game.outcome().is_none() {
        let moves = game.position().generate_legal_moves();
        let mv = moves[game.ply_count() * 7 % moves.len()];
        routes.push(mv.iter_route().map(|square| square.format_label()).collect());
        game.play(mv).unwrap();
    }
    (routes, game.format_outcome(game.outcome().unwrap()))
}

#[test]
fn game_played_by_mouse_reaches_its_outcome() {
    let home = TestDirectory::new();
    let (routes, outcome_text) = generate_complete_game();
    let mut terminal = start_app(&home, "play checkers");
    terminal.wait_for_text("Player Black to move");
    let positions: Vec<_> =
        routes.concat().iter().map(|label| find_square(terminal.screen(), label).unwrap()).collect();
    positions.into_iter().for_each(|position| terminal.click_cell(position));
    terminal.wait_for_text(&outcome_text);
}

#[test]
fn game_played_by_keyboard_reaches_its_outcome() {
    let home = TestDirectory::new();
    let (routes, outcome_text) = generate_complete_game();
    start_app(&home, "play checkers").send_keys_and_wait(&routes.concat().concat(), &outcome_text);
}

#[test]
fn initial_board_has_labels_and_24_pieces_on_dark_squares() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play checkers");
    terminal.wait_for_text("Resign");
    terminal.wait_for_text("A    B    C    D    E    F    G    H");
    let board = get_board_rows(terminal.screen()).concat();
    assert_eq!((board.matches('b').count(), board.matches('r').count()), (12, 12));
    for (label, piece) in [("B8", "b"), ("H6", "b"), ("A1", "r"), ("G3", "r"), ("A8", ""), ("B4", "")] {
        wait_for_square(&mut terminal, label, piece);
    }
    let get_background =
        |label| find_square(terminal.screen(), label).map(|(x, y)| terminal.screen().cell(y, x).unwrap().bgcolor());
    assert!(get_background("A4") != get_background("B4") && get_background("A4") == get_background("B5"));
}

#[test]
fn click_on_piece_toggles_or_moves_selection() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play checkers");
    for (clicked_label, marks) in
        [("B6", ["{b}", "●", "●", ""]), ("B6", ["b", "", "", ""]), ("B6", ["{b}", "●", "●", ""])]
    {
        click_square(&mut terminal, clicked_label);
        ["B6", "A5", "C5", "E5"]
            .into_iter()
            .zip(marks)
            .for_each(|(label, mark)| wait_for_square(&mut terminal, label, mark));
    }
    click_square(&mut terminal, "D6");
    for (label, marks) in [("B6", "b"), ("D6", "{b}"), ("A5", ""), ("C5", "●"), ("E5", "●")] {
        wait_for_square(&mut terminal, label, marks);
    }
    click_square(&mut terminal, "E5");
    wait_for_square(&mut terminal, "E5", "[b]");
    terminal.wait_for_text("1. 10-15");
}

#[test]
fn forced_capture_entered_hop_by_hop_moves_pieces_to_tray() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play checkers --fen B:W14,16,22,29,30,31,32,28,21,20,24,K4:B9,K1");
    wait_for_square(&mut terminal, "B6", "!b!");
    assert!(!terminal.screen().contents().contains('●'), "the trays must be empty");
    click_square(&mut terminal, "B8");
    wait_for_square(&mut terminal, "B8", "♛B♛");
    terminal.wait_for_text("A capture is due: jump with 9.");
    ["B6", "D4"].iter().for_each(|label| click_square(&mut terminal, label));
    terminal.wait_for_text("Jump on from 18 to 25.");
    wait_for_square(&mut terminal, "C5", "");
    click_square(&mut terminal, "B8");
    terminal.wait_for_text("The same piece must jump again.");
    click_square(&mut terminal, "B2");
    terminal.wait_for_text("9x18x25");
    wait_for_square(&mut terminal, "C3", "");
    terminal.wait_until("two red pieces in the tray", |screen| screen.contents().matches("●r").count() == 2);
}

#[test]
fn arrow_tab_and_digit_keys_play_moves_and_crown_man() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play checkers --fen B:W20:B26");
    terminal.send_keys_and_wait("\r", "26 can go to 30 or 31.");
    terminal.send_keys_and_wait("\x1b[B\x1b[C\r", "26-31");
    wait_for_square(&mut terminal, "E1", "[♛B♛]");
    terminal.send_keys_and_wait("\r\t\r", "20-16");
    terminal.send_keys_and_wait("31-27\r", "2. 31-27");
}

#[test]
fn window_too_narrow_for_trays_displays_square_numbers() {
    let home = TestDirectory::new();
    let mut terminal = start_app(&home, "play checkers");
    terminal.resize(50, 25);
    terminal.wait_for_text("Panel");
    terminal.wait_for_text("32");
}

#[test]
fn game_against_computer_displays_user_side_at_bottom() {
    for (side, bottom_label, top_label) in [("first", "B8", "A1"), ("second", "A1", "B8")] {
        let home = TestDirectory::new();
        let mut terminal = start_app(&home, &format!("play checkers --vs easy --side {side}"));
        terminal.wait_for_text("your turn");
        assert!(
            find_square(terminal.screen(), bottom_label).unwrap().1
                > find_square(terminal.screen(), top_label).unwrap().1
        );
    }
}
