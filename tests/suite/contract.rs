//! Tests the contract of the `Game` trait for every game, using random play.

use proptest::prelude::*;
use proptest::sample::Index;
use super_connect_four::board::Move;
use super_connect_four::game::{Game, Outcome};
use super_connect_four::games::{AnyGame, AnyMove, GameKind};
use super_connect_four::record;
use super_connect_four::session::Session;

use crate::support::create_seeded_config;

/// Returns a mix of legal and illegal moves for `game`, independently of the `Game` trait.
fn list_trial_moves(game: &AnyGame) -> Vec<AnyMove> {
    let four_moves = (0..10).map(Move::Drop).chain([Move::Flip, Move::Rot]).map(AnyMove::from);
    let AnyGame::Checkers(game) = game else { return four_moves.collect() };
    let earlier_position = game.get_position(game.ply_count().saturating_sub(2));
    let checkers_moves =
        [game.position(), earlier_position].into_iter().flat_map(|position| position.generate_legal_moves());
    checkers_moves.map(AnyMove::from).chain(four_moves.take(1)).collect()
}

/// Formats the observable state of `game`.
fn format_state(game: &AnyGame) -> String {
    let board = match game {
        AnyGame::Four(game) => game.board().to_string(),
        AnyGame::Checkers(game) => game.position().to_string(),
    };
    format!("{board} {:?}", (game.turn(), game.outcome(), game.can_claim_draw(), game.ply_count(), game.last_move()))
}

fn check_contract(kind: GameKind, choices: &[Index]) -> Result<(), TestCaseError> {
    let mut game = kind.start();
    let mut states = Vec::new();
    for choice in choices {
        let previous_state = format_state(&game);
        let mover = game.turn();
        let mv = *choice.get(&list_trial_moves(&game));
        let parsed = game.parse_move(&mv.to_string().to_uppercase());
        if game.play(mv).is_err() {
            prop_assert_ne!(parsed, Ok(mv));
            prop_assert_eq!(format_state(&game), previous_state, "a rejected move must not change the state");
            continue;
        }
        states.push(previous_state);
        prop_assert_eq!((parsed.ok(), game.turn(), game.ply_count()), (game.last_move(), !mover, states.len()));
        if let Some(Outcome::Win(winner)) = game.outcome() {
            prop_assert_eq!(winner, mover);
            let has_legal_move = list_trial_moves(&game).into_iter().any(|mv| game.clone().play(mv).is_ok());
            prop_assert!(!has_legal_move, "no move may be legal after a win");
        }
        if game.outcome().is_some() {
            break;
        }
    }
    let loaded = record::read(&record::write(&Session::new(game.clone()))).next().unwrap().unwrap();
    prop_assert_eq!((loaded.game().kind(), format_state(loaded.game())), (kind, format_state(&game)));
    prop_assert_eq!(format_state(&game.to_initial_state()), format_state(&kind.start()));
    let mut history: Vec<_> = game.iter_moves().collect();
    while let Some(previous_state) = states.pop() {
        prop_assert_eq!((game.undo_move(), format_state(&game)), (history.pop(), previous_state));
    }
    prop_assert_eq!(game.undo_move(), None);
    Ok(())
}

proptest! {
    #![proptest_config(create_seeded_config(40))]

    #[test]
    fn every_game_kind_under_random_play_satisfies_game_contract(
        size in 1..10u32,
        choices in prop::collection::vec(any::<Index>(), 0..300),
    ) {
        for &kind in GameKind::NAMED.iter().chain(&[size.to_string().parse().unwrap()]) {
            check_contract(kind, &choices)?;
        }
    }
}
