//! Tests of perft counts, rule edge cases that other programs get wrong, draw rules and notation.

use proptest::prelude::*;
use super_connect_four::checkers::{DrawRule, Game, MoveError, Position, Square, format_alternatives};
use super_connect_four::game::{Game as _, Outcome, Side};

use super::{create_checkers_game, generate_position, play_reversible_moves};
use crate::support::create_seeded_config;

const START_FEN: &str = "B:W21-32:B1-12";

fn format_legal_moves(fen: &str) -> String {
    format_alternatives(&create_checkers_game(fen, "").position().generate_legal_moves())
}

#[test]
fn perft_matches_published_counts() {
    let table = include_str!("../../data/checkers-perft.txt");
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (fen, counts) = line.split_once(' ').unwrap();
        let position: Position = fen.parse().unwrap();
        for (depth, expected) in (1..).zip(counts.split(' ')) {
            assert_eq!(position.perft(depth).to_string(), expected, "{fen} at depth {depth}");
        }
    }
}

#[test]
fn generate_legal_moves_applies_capture_and_crowning_rules() {
    assert_eq!(format_legal_moves("B:W14,16,22:B9,12"), "9x18x25 or 12x19");
    assert_eq!(format_legal_moves("B:W14,16:BK18,12"), "12x19 or 18x9");
    assert_eq!(format_legal_moves("B:W18:BK4"), "4-8");
    assert_eq!(format_legal_moves("B:W26,27:B22"), "22x31");
    assert_eq!(format_legal_moves("B:W14,15,22,23,32:BK10"), "10x17x26x19x10 or 10x19x26x17x10");
}

#[test]
fn play_text_with_illegal_move_returns_error_and_preserves_state() {
    for (fen, text, expected) in [
        ("B:W14,21:B9,12", "12-16", "a capture is due: 9x18"),
        ("B:W14,16,22:B9,12", "9x18", "the capture must be finished: 9x18x25"),
        ("B:W14,16,22:B9,12", "9x18x19", "a capture is due: 9x18x25 or 12x19"),
        ("B:W26,27:B22", "22x31x24", "a capture is due: 22x31"),
        ("B:W6,7,14,15:B2", "2x18", "more than one route fits: 2x9x18 or 2x11x18"),
        ("B:W32:B14", "14-9", "that piece can only play 14-17 or 14-18"),
        (START_FEN, "1-5", "the piece on 1 cannot move"),
        (START_FEN, "22-18", "Black has no piece on 22"),
        (START_FEN, "11-33", "play is on the dark squares, which are numbered 1 to 32"),
        (START_FEN, "a6-b5", "play is on the dark squares, which are numbered 1 to 32"),
        (START_FEN, "11", "a move names its squares, as in 11-15, 9x18x25 or F6-E5"),
        (START_FEN, "11-15-", "a move names its squares, as in 11-15, 9x18x25 or F6-E5"),
        ("W:W29:B22,25", "29-25", "the game is over"),
    ] {
        let mut game = create_checkers_game(fen, "");
        assert_eq!(game.play_text(text).unwrap_err().to_string(), expected, "{text} in {fen}");
        assert_eq!((game.ply_count(), *game.position()), (0, fen.parse().unwrap()));
    }
}

#[test]
fn parse_move_accepts_every_notation_variant() {
    for text in ["9x18x25", "9x25", "9-25", "09X25", "9 x 18 x 25", "9 25", "B6xD4xB2", "b6-b2", "b6d4b2", "9:b2"] {
        assert_eq!(create_checkers_game("B:W14,22:B9", "").parse_move(text).unwrap().to_string(), "9x18x25", "{text}");
    }
}

#[test]
fn format_label_matches_board_coordinates() {
    let labels = [1, 4, 5, 15, 29, 32].map(|number| Square::new(number).unwrap().format_label());
    assert_eq!(labels, ["B8", "H8", "A7", "E5", "A1", "G1"]);
}

#[test]
fn outcome_without_legal_move_is_loss_only_for_side_to_move() {
    assert_eq!(create_checkers_game("W:W29:B22,25", "").outcome(), Some(Outcome::Win(Side::First)));
    assert_eq!(create_checkers_game("B:W29:B22,25", "").outcome(), None);
    assert_eq!(create_checkers_game("W:W18:B14", "18x9").outcome(), Some(Outcome::Win(Side::Second)));
}

#[test]
fn threefold_repetition_draws_and_still_accepts_moves() {
    let mut game = create_checkers_game("B:WK32:BK1", "1-5 32-28 5-1 28-32 1-5 32-28 5-1");
    assert_eq!(game.outcome(), None);
    game.play_text("28-32").unwrap();
    assert_eq!((game.outcome(), game.find_draw_rule()), (Some(Outcome::Draw), Some(DrawRule::Repetition)));
    game.play_text("1-6").unwrap();
    assert_eq!(game.outcome(), None);
}

#[test]
fn eighty_reversible_plies_draw_and_man_move_resets_count() {
    let mut game = create_checkers_game("B:WK32,K31,21:BK1,K2,12", "");
    assert!(play_reversible_moves(&mut game, 78));
    let mut reset_game = game.clone();
    reset_game.play_text("12-16").unwrap();
    assert!(play_reversible_moves(&mut reset_game, 3) && play_reversible_moves(&mut game, 1));
    assert_eq!((reset_game.outcome(), game.outcome()), (None, None));
    assert!(play_reversible_moves(&mut game, 1));
    assert_eq!((game.outcome(), game.find_draw_rule()), (Some(Outcome::Draw), Some(DrawRule::NoProgress)));
}

#[test]
fn parse_fen_with_formatting_variations_returns_canonical_position() {
    for (text, expected) in [
        (" w : b k30, 5 : w 27,19,K13. ", "W:WK13,19,27:B5,K30"),
        ("B:W:B1-3,", "B:W:B1,2,3"),
        ("B:W1,18:B30", "B:WK1,18:BK30"),
    ] {
        assert_eq!(text.parse::<Position>().unwrap().to_string(), expected);
    }
}

#[test]
fn parse_fen_with_invalid_input_returns_specific_error() {
    for (text, expected) in [
        ("B:W33:B1", "'33' is not a square from 1 to 32"),
        ("B:W9-5:B1", "'9-5' is not a square from 1 to 32"),
        ("B:W5:BK5", "square 5 is named twice"),
        ("B:W20-32:B1", "Red has more than 12 pieces"),
        ("B:W:B", "the board is empty"),
        ("W21:B1", "a FEN reads like"),
        ("B:W21:W22", "a FEN reads like"),
    ] {
        assert!(text.parse::<Position>().unwrap_err().to_string().starts_with(expected), "{text}");
    }
}

proptest! {
    #![proptest_config(create_seeded_config(1000))]

    #[test]
    fn positions_and_moves_round_trip_through_text(position in generate_position()) {
        prop_assert_eq!(position.to_string().parse(), Ok(position));
        for mv in position.generate_legal_moves() {
            prop_assert_eq!(Game::new(position).parse_move(&mv.to_string()), Ok(mv));
            prop_assert_eq!(Game::new(position).parse_move(&mv.format_with_labels()), Ok(mv));
        }
    }

    #[test]
    fn parse_fen_with_any_text_round_trips_or_fails(
        text in "[BWé]?(:[BW](K?[0-3]?[0-9][-,,,. é]){0,4}){0,3}|\\PC{0,12}",
    ) {
        if let Ok(position) = text.parse::<Position>() {
            prop_assert!((position.pieces(Side::First) & position.pieces(Side::Second)).is_empty());
            prop_assert_eq!(position.to_string().parse(), Ok(position));
        }
    }

    #[test]
    fn parse_move_with_any_text_returns_legal_move_or_error(
        position in generate_position(),
        text in "(([a-i]|[0-3]{0,4})[0-9][-x×é ]?){0,4}|\\PC{0,8}",
    ) {
        match Game::new(position).parse_move(&text) {
            Ok(mv) => prop_assert!(position.generate_legal_moves().contains(&mv)),
            Err(MoveError::GameOver) => prop_assert!(!position.has_legal_move()),
            Err(error) => prop_assert!(!error.to_string().ends_with(' ')),
        }
    }
}
