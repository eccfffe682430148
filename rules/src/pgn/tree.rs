//! A game with its variations, marks and comments.
//!
//! The nodes lie in one list, so no depth of variations can exhaust the stack. They hold moves and
//! no positions: a [`Cursor`] gives the position at a node, by playing and taking back the moves
//! between that node and the last one that it was asked for.

use std::ops::{Index, IndexMut};

use crate::{Game, Move};

/// A node's place in its [`Tree`]. Nodes are numbered as they are added, so a parent comes first.
pub type NodeId = usize;

/// What is said about a move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Annotations {
    /// The comments before the move, as the first move of a variation may have.
    pub preface: Vec<String>,
    /// Numeric annotation glyphs: 1 is `!`, 2 is `?`, and 14 is `+=`.
    pub glyphs: Vec<u8>,
    /// The comments after the move. The root's are those before the game's first move.
    pub comments: Vec<String>,
}

/// A position of a [`Tree`], and the move that led to it.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// What is said about the move.
    pub annotations: Annotations,
    origin: Option<(NodeId, Move)>,
    plies: usize,
    children: Vec<NodeId>,
}

impl Node {
    /// The node's parent, and the move that leads here from there. None for the root.
    pub fn origin(&self) -> Option<(NodeId, Move)> {
        self.origin
    }

    /// The number of moves from the root to here.
    pub fn plies(&self) -> usize {
        self.plies
    }

    /// The nodes that follow. The first continues the line, and the others are its variations.
    pub fn children(&self) -> &[NodeId] {
        &self.children
    }
}

/// A game's main line and its variations. [`Entry::tree`](super::Entry::tree) reads one, and
/// [`Writer::of_tree`](super::Writer::of_tree) writes one.
///
/// ```
/// use andernach_rules::pgn::{Tree, Writer};
/// use andernach_rules::{Game, Variant};
///
/// let start = Game::new(&Variant::default());
/// let mut tree = Tree::new(&start);
/// tree.add(Tree::ROOT, start.parse_move("e4")?);
/// let other = tree.add(Tree::ROOT, start.parse_move("d4")?);
/// tree[other].annotations.comments.push("slower".into());
/// assert!(Writer::of_tree(&tree).to_string().contains("1. e4 (1. d4 {slower}) *"));
/// # Ok::<(), andernach_rules::MoveError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tree {
    /// It has no moves.
    start: Game,
    nodes: Vec<Node>,
}

impl Tree {
    /// The node of the first position.
    pub const ROOT: NodeId = 0;

    /// The tree whose only line is this game, from its first position.
    pub fn new(game: &Game) -> Tree {
        let mut start = game.clone();
        start.rewind(0);
        let mut tree = Tree { start, nodes: vec![Node::default()] };
        game.history().iter().fold(Tree::ROOT, |parent, &mv| tree.add(parent, mv));
        tree
    }

    /// The first position.
    pub fn start(&self) -> &Game {
        &self.start
    }

    /// Every node, by its [`NodeId`].
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Adds a move, which must be legal there, as the last child of `parent`.
    pub fn add(&mut self, parent: NodeId, mv: Move) -> NodeId {
        let id = self.nodes.len();
        let plies = self[parent].plies + 1;
        self.nodes.push(Node { origin: Some((parent, mv)), plies, ..Node::default() });
        self[parent].children.push(id);
        id
    }

    /// As [`Tree::add`], but the move comes before its siblings, and so continues the line.
    pub(super) fn add_first(&mut self, parent: NodeId, mv: Move) -> NodeId {
        let id = self.add(parent, mv);
        self[parent].children.rotate_right(1);
        id
    }

    /// The root, and then the node after each move of the main line.
    pub fn main_line(&self) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(Tree::ROOT), |&node| self[node].children.first().copied())
    }

    /// The game at the end of the main line.
    pub fn main_game(&self) -> Game {
        let mut cursor = Cursor::new(self);
        cursor.go_to(self, self.main_line().last().unwrap_or(Tree::ROOT));
        cursor.game
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id]
    }
}

/// A game that moves about in one [`Tree`]. It does not borrow the tree, which may grow meanwhile.
///
/// A step takes as long as the way between its two nodes. So a visit to every node, depth first or
/// in the order of a movetext, takes linear time.
#[derive(Clone, Debug)]
pub struct Cursor {
    game: Game,
    /// The nodes from the root to the game's position.
    path: Vec<NodeId>,
}

impl Cursor {
    /// A cursor at the tree's root.
    pub fn new(tree: &Tree) -> Cursor {
        Cursor { game: tree.start.clone(), path: vec![Tree::ROOT] }
    }

    /// The game at this node, with the moves that lead there as its history.
    pub fn go_to(&mut self, tree: &Tree, target: NodeId) -> &Game {
        let mut way_down = Vec::new();
        let mut shared = target;
        while self.path.get(tree[shared].plies) != Some(&shared)
            && let Some((parent, mv)) = tree[shared].origin
        {
            way_down.push((shared, mv));
            shared = parent;
        }
        self.game.rewind(tree[shared].plies);
        self.path.truncate(tree[shared].plies + 1);
        for (node, mv) in way_down.into_iter().rev() {
            self.game.play_unchecked(mv);
            self.path.push(node);
        }
        &self.game
    }

    /// Goes to this node, and gives its move in SAN. That of the root is empty.
    pub fn san(&mut self, tree: &Tree, node: NodeId) -> String {
        let Some((parent, mv)) = tree[node].origin else { return String::new() };
        self.go_to(tree, parent);
        self.path.push(node);
        self.game.play_san(mv)
    }
}
