//! Measures the strength of the levels. Each level plays the next lower one, and the lowest plays a random player that
//! takes wins in one. A drop-only player then plays the lower levels.
//!
//! `cargo bench --bench levels -- [GAME...]`

#[path = "../suite/support/drop_only_player.rs"]
mod drop_only_player;

use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use super_connect_four::engine::{Assessment, Engine, Level, Limit, Settings, Value};
use super_connect_four::game::{Game, Outcome, Side};
use super_connect_four::games::{AnyGame, AnyMove, GameKind};

const GAME_COUNT: u64 = 60;

/// Games of the drop-only player against the lower levels are fast, so these matches are longer.
const DROP_ONLY_GAME_COUNT: u64 = 1000;

const MOVE_TIME: Duration = Duration::from_millis(20);

/// A game that reaches this length is scored as a draw.
const MAX_PLIES: usize = 300;

/// The drop-only player enumerates every column, which limits the board width.
const MAX_DROP_ONLY_WIDTH: u32 = 100;

#[derive(Clone, Copy)]
enum Player {
    Random,
    DropOnly,
    Computer(Level),
}

fn main() {
    let requested_kinds: Vec<GameKind> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let default_kinds = ["5", "6", "7", "10", "2147483647", "classic", "checkers"].map(|name| name.parse().unwrap());
    for &kind in if requested_kinds.is_empty() { &default_kinds[..] } else { &requested_kinds } {
        let mut opponent = Player::Random;
        print!("{:>10}", kind.to_string());
        for level in Level::ALL {
            let (percent, max_move_time) = play_match(kind, Player::Computer(level), opponent, GAME_COUNT);
            print!("  {level} {percent:3.0}% ({max_move_time:.1?})");
            opponent = Player::Computer(level);
        }
        if matches!(kind, GameKind::Four(rules) if rules.width() <= MAX_DROP_ONLY_WIDTH) {
            print!("\n{:>10}  the ordinary player against", "");
            for level in [Level::Beginner, Level::Easy, Level::Medium] {
                let (percent, _) = play_match(kind, Player::DropOnly, Player::Computer(level), DROP_ONLY_GAME_COUNT);
                print!("  {level} {percent:.0}%");
            }
        }
        println!();
    }
}

/// Plays `game_count` games, and returns the percentage of the points and the maximum move time of `player`.
fn play_match(kind: GameKind, player: Player, opponent: Player, game_count: u64) -> (f64, Duration) {
    let mut points = 0.0;
    let mut max_move_time = Duration::ZERO;
    let mut engine =
        Engine::new(Settings { seed: Some(1), thread_count: 1.try_into().ok(), ..Settings::default() }).unwrap();
    for game_index in 0..game_count {
        let mut game = kind.start();
        let side = Side::BOTH[game_index as usize % 2];
        let mut rng = StdRng::seed_from_u64(game_index);
        while game.outcome().is_none() && !game.can_claim_draw() && game.ply_count() < MAX_PLIES {
            let start_time = Instant::now();
            let mv = match (if game.turn() == side { player } else { opponent }, &game) {
                (Player::Computer(level), _) => engine.choose(&game, level, &Limit::time(MOVE_TIME)).unwrap().mv,
                (Player::DropOnly, AnyGame::Four(game)) => drop_only_player::choose_move(game, &mut rng).into(),
                _ => choose_random_move(&mut engine, &game, &mut rng),
            };
            if game.turn() == side {
                max_move_time = max_move_time.max(start_time.elapsed());
            }
            game.play(mv).unwrap();
        }
        points += match game.outcome() {
            Some(Outcome::Win(winner)) => f64::from(winner == side),
            _ => 0.5,
        };
    }
    (100.0 * points / game_count as f64, max_move_time)
}

fn choose_random_move(engine: &mut Engine, game: &AnyGame, rng: &mut StdRng) -> AnyMove {
    let moves = engine.analyze_moves(game, &Limit::time(MOVE_TIME / 2), |_| {});
    let winning_move = moves.iter().find(|scored_move| scored_move.assessment == Assessment::Proved(Value::Win(1)));
    winning_move.or_else(|| moves.choose(rng)).unwrap().mv
}
