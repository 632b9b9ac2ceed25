//! Property tests of the bitboard move generator against a reference implementation on rows and columns.

use proptest::prelude::*;
use super_connect_four::checkers::{Move, Piece, Position, Square};
use super_connect_four::game::Side;

use super::generate_position;
use crate::support::create_seeded_config;

fn find_neighbor(square: Square, (row_step, column_step): (i8, i8)) -> Option<Square> {
    Square::from_coordinates(
        square.row().checked_add_signed(row_step)?,
        square.column().checked_add_signed(column_step)?,
    )
}

fn iter_directions(piece: Piece) -> impl Iterator<Item = (i8, i8)> {
    let forward = if piece.side == Side::First { 1 } else { -1 };
    [(-1, -1), (-1, 1), (1, -1), (1, 1)].into_iter().filter(move |direction| piece.is_king || direction.0 == forward)
}

/// The squares of the route, and the squares of the captured pieces.
type ReferenceMove = (Vec<Square>, Vec<Square>);

fn complete_captures(position: &Position, piece: Piece, (route, captured): ReferenceMove) -> Vec<ReferenceMove> {
    let try_jump = |direction| {
        let jumped = find_neighbor(*route.last()?, direction)?;
        let landing = find_neighbor(jumped, direction)?;
        let is_capturable = position.get_piece(jumped)?.side != piece.side && !captured.contains(&jumped);
        let is_empty = position.get_piece(landing).is_none() || landing == route[0];
        (is_capturable && is_empty).then(|| ([&route[..], &[landing]].concat(), [&captured[..], &[jumped]].concat()))
    };
    let completions: Vec<_> =
        iter_directions(piece).filter_map(try_jump).flat_map(|next| complete_captures(position, piece, next)).collect();
    if completions.is_empty() && !captured.is_empty() { vec![(route, captured)] } else { completions }
}

fn generate_reference_moves(position: &Position) -> Vec<ReferenceMove> {
    let iter_own_pieces =
        || position.pieces(position.turn()).map(|square| (square, position.get_piece(square).unwrap()));
    let jumps: Vec<_> =
        iter_own_pieces().flat_map(|(from, piece)| complete_captures(position, piece, (vec![from], vec![]))).collect();
    let steps = iter_own_pieces().flat_map(|(from, piece)| {
        iter_directions(piece).filter_map(move |direction| Some((from, find_neighbor(from, direction)?)))
    });
    let steps = steps.filter(|&(_, to)| position.get_piece(to).is_none()).map(|(from, to)| (vec![from, to], vec![]));
    if jumps.is_empty() { steps.collect() } else { jumps }
}

proptest! {
    #![proptest_config(create_seeded_config(3000))]

    #[test]
    fn move_generation_and_perft_match_reference_rules(position in generate_position()) {
        let moves = position.generate_legal_moves();
        let list_captured = |mv: &Move| mv.iter_hops().filter_map(|hop| hop.captured).collect();
        let routes = moves.iter().map(|mv| (mv.iter_route().collect(), list_captured(mv)));
        prop_assert_eq!(routes.collect::<Vec<ReferenceMove>>(), generate_reference_moves(&position));
        prop_assert_eq!(position.has_legal_move(), !moves.is_empty());
        prop_assert_eq!(position.perft(1), moves.len() as u64);
        let replies = moves.iter().flat_map(|&mv| generate_reference_moves(&position.with_move(mv)));
        prop_assert_eq!(position.perft(2), replies.count() as u64);
    }

    #[test]
    fn with_move_changes_only_route_and_captured_squares(position in generate_position()) {
        for mv in position.generate_legal_moves() {
            let mut moved = position.get_piece(mv.from()).unwrap();
            moved.is_king |= mv.to().row() == if moved.side == Side::First { 7 } else { 0 };
            for square in (1..=32).filter_map(Square::new) {
                let is_vacated = square == mv.from() || mv.captured().contains(square);
                let remaining = position.get_piece(square).filter(|_| !is_vacated);
                let expected = if square == mv.to() { Some(moved) } else { remaining };
                prop_assert_eq!(position.with_move(mv).get_piece(square), expected);
            }
        }
    }
}
