//! Tests of the checkers rules, PDN, engine and commands.

mod endings;
mod engine;
mod files;
mod model;
mod pdn;
mod rules;

use proptest::prelude::*;
use super_connect_four::checkers::{Game, Position};
use super_connect_four::engine::{Engine, Limit, Settings};
use super_connect_four::game::Game as _;

fn create_engine() -> Engine {
    Engine::new(Settings { seed: Some(1), ..Settings::default() }).unwrap()
}

fn create_node_limit(node_count: u64) -> Limit {
    Limit { max_node_count: Some(node_count), ..Limit::default() }
}

/// Creates a game from `fen` and plays the space-separated `moves`.
fn create_checkers_game(fen: &str, moves: &str) -> Game {
    let mut game = Game::new(fen.parse().unwrap());
    for mv in moves.split_whitespace() {
        game.play_text(mv).unwrap_or_else(|error| panic!("{mv}: {error}"));
    }
    game
}

/// Plays `ply_count` king steps that neither repeat a position nor allow a capture. Returns whether it found them.
fn play_reversible_moves(game: &mut Game, ply_count: usize) -> bool {
    if ply_count == 0 {
        return true;
    }
    let position = *game.position();
    position.generate_legal_moves().into_iter().filter(|&mv| position.is_reversible(mv)).any(|mv| {
        game.play(mv).unwrap();
        let next = *game.position();
        let is_new = game.iter_reversible_history().all(|previous| *previous != next);
        let is_quiet = next.find_jumpers(next.turn()).is_empty();
        (is_new && is_quiet && play_reversible_moves(game, ply_count - 1)) || game.undo_move().is_none()
    })
}

/// Generates random piece placements, which have far more multiple captures than positions from real games.
fn generate_position() -> impl Strategy<Value = Position> {
    let squares = Just((1..=32).collect::<Vec<u8>>()).prop_shuffle();
    let inputs = (squares, 1..=12usize, 1..=12usize, any::<[u32; 2]>(), "[BW]");
    inputs.prop_map(|(squares, black_count, red_count, [king_mask, king_seed], turn)| {
        // In half of the positions, the only kings are the men on a crowning row.
        let is_king = |number: u8| king_seed % 2 == 0 && king_mask >> (number - 1) & 1 == 1;
        let format_piece = |&number: &u8| format!("{}{number}", if is_king(number) { "K" } else { "" });
        let format_list = |squares: &[u8]| squares.iter().map(format_piece).collect::<Vec<_>>().join(",");
        format!("{turn}:W{}:B{}", format_list(&squares[..red_count]), format_list(&squares[red_count..][..black_count]))
            .parse()
            .unwrap()
    })
}

/// Generates a game of random legal moves from the initial position or a random one.
fn generate_game() -> impl Strategy<Value = Game> {
    let start = prop_oneof![Just(Position::START), generate_position()];
    (start, prop::collection::vec(any::<prop::sample::Index>(), 0..120)).prop_map(|(start, choices)| {
        let mut game = Game::new(start);
        for choice in choices {
            let moves = game.position().generate_legal_moves();
            if !moves.is_empty() {
                game.play(*choice.get(&moves)).unwrap();
            }
        }
        game
    })
}
