//! The move tree of a game, with annotations. It does not validate moves.

use std::collections::BTreeMap;
use std::num::NonZero;

use super::Notes;
use crate::games::AnyMove;

/// Identifies a position in a [`Tree`] and the move that leads to it. A node's ID is greater than its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(NonZero<u32>);

impl NodeId {
    /// The node of the initial position.
    pub const ROOT: NodeId = NodeId(NonZero::<u32>::MIN);

    fn from_index(index: usize) -> NodeId {
        NodeId(NonZero::<u32>::MIN.saturating_add(index as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Debug)]
struct Node {
    /// `None` only for the root.
    mv: Option<AnyMove>,
    parent: Option<NodeId>,
    first_child: Option<NodeId>,
    last_child: Option<NodeId>,
    next_sibling: Option<NodeId>,
}

impl Node {
    fn new(parent: Option<NodeId>, mv: Option<AnyMove>) -> Node {
        Node { mv, parent, first_child: None, last_child: None, next_sibling: None }
    }
}

/// A tree of moves. A node's first child continues its line, and each other child starts a variation.
///
/// Nodes are stored in an arena, so that cloning and dropping need no recursion at any depth.
#[derive(Clone, Debug)]
pub struct Tree {
    nodes: Vec<Node>,
    notes: BTreeMap<NodeId, Notes>,
    /// The greatest ID of a node that was loaded from a saved game.
    last_loaded_node: NodeId,
}

/// The state that [`Tree::roll_back`] restores.
#[derive(Clone, Copy, Debug)]
pub(super) struct TreeCheckpoint {
    node_count: usize,
    parent: NodeId,
    last_child: Option<NodeId>,
}

impl Default for Tree {
    fn default() -> Tree {
        Tree { nodes: vec![Node::new(None, None)], notes: BTreeMap::new(), last_loaded_node: NodeId::ROOT }
    }
}

impl Tree {
    /// Returns the move that leads to `node`, or `None` for the root.
    pub fn get_move(&self, node: NodeId) -> Option<AnyMove> {
        self.nodes.get(node.index())?.mv
    }

    /// Returns the parent of `node`, or `None` for the root or a removed node.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.nodes.get(node.index())?.parent
    }

    /// Iterates over the children of `node`, starting with the one that continues its line.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let first_child = self.nodes.get(node.index()).and_then(|node| node.first_child);
        std::iter::successors(first_child, |&child| self.next_sibling(child))
    }

    pub(super) fn next_sibling(&self, node: NodeId) -> Option<NodeId> {
        self.nodes.get(node.index())?.next_sibling
    }

    /// Iterates over `node` and its ancestors, ending with the root.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// Returns the leaf that is reached from `node` by following first children.
    pub fn find_line_end(&self, mut node: NodeId) -> NodeId {
        while let Some(child) = self.children(node).next() {
            node = child;
        }
        node
    }

    /// Returns the annotations of `node`.
    pub fn notes(&self, node: NodeId) -> &Notes {
        self.notes.get(&node).unwrap_or(Notes::EMPTY)
    }

    pub(super) fn notes_mut(&mut self, node: NodeId) -> &mut Notes {
        self.notes.entry(node).or_default()
    }

    /// Adds a node for `mv` as the last child of `parent`.
    pub(super) fn add_child(&mut self, parent: NodeId, mv: AnyMove) -> NodeId {
        let node = NodeId::from_index(self.nodes.len());
        self.nodes.push(Node::new(Some(parent), Some(mv)));
        match self.node_mut(parent).last_child.replace(node) {
            Some(sibling) => self.node_mut(sibling).next_sibling = Some(node),
            None => self.node_mut(parent).first_child = Some(node),
        }
        node
    }

    pub(super) fn find_or_add_child(&mut self, parent: NodeId, mv: AnyMove) -> NodeId {
        let existing_child = self.children(parent).find(|&child| self.get_move(child) == Some(mv));
        existing_child.unwrap_or_else(|| self.add_child(parent, mv))
    }

    pub(super) fn promote_to_first_child(&mut self, node: NodeId) {
        let Some(parent) = self.parent(node) else { return };
        self.unlink_child(parent, node);
        self.node_mut(node).next_sibling = self.node_mut(parent).first_child.replace(node);
        self.node_mut(parent).last_child.get_or_insert(node);
    }

    pub(super) fn remove_subtree(&mut self, node: NodeId) {
        let Some(parent) = self.parent(node) else { return };
        self.unlink_child(parent, node);
        self.node_mut(node).parent = None;
    }

    pub(super) fn mark_loaded(&mut self) {
        self.last_loaded_node = NodeId::from_index(self.nodes.len() - 1);
    }

    /// If the last variation of the leaf `end` repeats its move, moves the rest of that variation below `end`.
    ///
    /// This is the inverse of how the moves after the end of the main line are written.
    pub(super) fn merge_continuation(&mut self, end: NodeId) {
        let Some(duplicate) = self.parent(end).and_then(|parent| self.children(parent).last()) else { return };
        let children: Vec<_> = self.children(duplicate).collect();
        let is_same_move = self.get_move(duplicate) == self.get_move(end);
        if duplicate > end && is_same_move && self.notes(duplicate).is_empty() && !children.is_empty() {
            self.remove_subtree(duplicate);
            self.node_mut(end).first_child = self.node_mut(duplicate).first_child.take();
            self.node_mut(end).last_child = self.node_mut(duplicate).last_child.take();
            for child in children {
                self.node_mut(child).parent = Some(end);
            }
        }
    }

    /// Removes `node` if it is a leaf without notes that was not loaded from a saved game. Its ID may be reused.
    pub(super) fn remove_if_unannotated_leaf(&mut self, node: NodeId) {
        if node > self.last_loaded_node && self.children(node).next().is_none() && self.notes(node).is_empty() {
            self.remove_subtree(node);
            if node.index() + 1 == self.nodes.len() {
                self.nodes.pop();
            }
        }
    }

    pub(super) fn create_checkpoint(&self, parent: NodeId) -> TreeCheckpoint {
        TreeCheckpoint { node_count: self.nodes.len(), parent, last_child: self.nodes[parent.index()].last_child }
    }

    /// Removes the nodes added since the checkpoint. All of them must be descendants of its `parent`.
    pub(super) fn roll_back(&mut self, TreeCheckpoint { node_count, parent, last_child }: TreeCheckpoint) {
        self.nodes.truncate(node_count);
        self.notes.split_off(&NodeId::from_index(node_count));
        self.node_mut(parent).last_child = last_child;
        match last_child {
            Some(child) => self.node_mut(child).next_sibling = None,
            None => self.node_mut(parent).first_child = None,
        }
    }

    fn unlink_child(&mut self, parent: NodeId, node: NodeId) {
        let previous = self.children(parent).take_while(|&child| child != node).last();
        let next = self.node_mut(node).next_sibling.take();
        match previous {
            Some(previous) => self.node_mut(previous).next_sibling = next,
            None => self.node_mut(parent).first_child = next,
        }
        if next.is_none() {
            self.node_mut(parent).last_child = previous;
        }
    }

    fn node_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.index()]
    }
}
