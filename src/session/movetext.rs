//! Traversal of a move tree in serialization order: each variation follows the move that it replaces.

use super::{NodeId, Notes, Tree};
use crate::games::AnyMove;

/// One token of a serialized move tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MovetextToken<'a> {
    /// A move.
    Move {
        /// The node that the move leads to.
        node: NodeId,
        /// The zero-based index of the move in its line, counted from the initial position.
        ply: usize,
        /// The move.
        mv: AnyMove,
        /// The annotations of the move.
        notes: &'a Notes,
    },
    /// The start of a variation.
    OpenVariation,
    /// The end of the innermost open variation.
    CloseVariation,
}

/// An entry of the explicit traversal stack. The payload is a node and the ply of its move.
enum Visit {
    /// Emits the move, its sibling variations and its descendants.
    Line(NodeId, usize),
    /// Emits the variations that start at the node and at its later siblings.
    Variations(NodeId, usize),
    /// Emits the move and its descendants, after the opening token.
    VariationBody(NodeId, usize),
    Descendants(NodeId, usize),
    /// Emits the last move of the main line again, followed by its descendants.
    Continuation(NodeId, usize),
    CloseVariation,
}

/// Iterates over the tokens of `tree`, whose main line ends at `end_node`.
///
/// A serialized variation replaces a move, so one that continues from `end_node` starts by repeating that move.
pub(super) fn iter_movetext(tree: &Tree, end_node: NodeId) -> impl Iterator<Item = MovetextToken<'_>> {
    let get_first_child = move |node| tree.children(node).next();
    let visit_first_child = move |node, ply| get_first_child(node).map(|child| Visit::Line(child, ply + 1));
    let first_visit = if end_node == NodeId::ROOT { Visit::Variations } else { Visit::Line };
    let mut stack: Vec<_> = get_first_child(NodeId::ROOT).map(|node| first_visit(node, 0)).into_iter().collect();
    let create_token = move |node, ply, notes| Some(MovetextToken::Move { node, ply, mv: tree.get_move(node)?, notes });
    std::iter::from_fn(move || {
        loop {
            match stack.pop()? {
                Visit::Line(node, ply) => {
                    stack.push(Visit::Descendants(node, ply));
                    stack.extend(tree.next_sibling(node).map(|next| Visit::Variations(next, ply)));
                    return create_token(node, ply, tree.notes(node));
                }
                Visit::Variations(node, ply) => {
                    stack.extend(tree.next_sibling(node).map(|next| Visit::Variations(next, ply)));
                    stack.extend([Visit::CloseVariation, Visit::VariationBody(node, ply)]);
                    return Some(MovetextToken::OpenVariation);
                }
                Visit::VariationBody(node, ply) => {
                    stack.push(Visit::Descendants(node, ply));
                    return create_token(node, ply, tree.notes(node));
                }
                Visit::Descendants(node, ply) if node == end_node && get_first_child(node).is_some() => {
                    stack.extend([Visit::CloseVariation, Visit::Continuation(node, ply)]);
                    return Some(MovetextToken::OpenVariation);
                }
                Visit::Descendants(node, ply) => stack.extend(visit_first_child(node, ply)),
                Visit::Continuation(node, ply) => {
                    stack.extend(visit_first_child(node, ply));
                    return create_token(node, ply, Notes::EMPTY);
                }
                Visit::CloseVariation => return Some(MovetextToken::CloseVariation),
            }
        }
    })
}
