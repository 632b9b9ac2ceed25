//! Tests the beginner level, mainly against a player that only drops.

use rand::SeedableRng;
use rand::rngs::StdRng;
use super_connect_four::board::Move;
use super_connect_four::engine::{Engine, Level, Limit, Settings};
use super_connect_four::game::{Game, Outcome, Side};
use super_connect_four::games::{AnyGame, AnyMove};

use crate::support::{capture_transcript, create_game, drop_only_player};

const GAME_COUNT: u64 = 400;

#[test]
fn beginner_against_drop_only_player_scores_20_to_40_percent_and_wins_by_flip_and_rot() {
    for size in ["5", "6", "7"] {
        let mut engine = Engine::new(Settings { seed: Some(1), ..Settings::default() }).unwrap();
        let mut points = 0.0;
        let mut beginner_winning_moves = Vec::new();
        for game_index in 0..GAME_COUNT {
            let side = Side::BOTH[game_index as usize % 2];
            let rng = &mut StdRng::seed_from_u64(game_index);
            let mut game = create_game(size, "");
            while game.outcome().is_none() {
                let mv = match &game {
                    AnyGame::Four(game) if game.turn() == side => drop_only_player::choose_move(game, rng).into(),
                    _ => engine.choose(&game, Level::Beginner, &Limit::default()).unwrap().mv,
                };
                game.play(mv).unwrap();
            }
            match game.outcome() {
                Some(Outcome::Win(winner)) if winner == side => points += 1.0,
                Some(Outcome::Win(_)) => beginner_winning_moves.extend(game.last_move()),
                _ => points += 0.5,
            }
        }
        let point_ratio = points / GAME_COUNT as f64;
        assert!((0.6..=0.8).contains(&point_ratio), "size {size}: {point_ratio}");
        assert!(
            [Move::Flip, Move::Rot].iter().all(|&mv| beginner_winning_moves.contains(&AnyMove::Four(mv))),
            "size {size}"
        );
    }
}

#[test]
fn beginner_in_every_game_kind_plays_a_move() {
    for kind in ["1", "3", "40", "2147483647", "classic", "checkers"] {
        let transcript = capture_transcript(&format!("{kind} --vs beginner --side second"), "");
        assert!(transcript.contains("(computer) plays"), "{transcript}");
    }
}
