//! A game to step through, or an opening tree to click through.
//!
//! Both are a list of positions joined by moves, which goes into the page as JSON. `viewer.js`
//! knows no rules: it draws the position that the reader has come to, and lists its moves.

use andernach_rules::{Game, Move, Piece};
use html_escape::encode_safe as escape;
use serde::Serialize;
use serde_json::json;

use super::{board, line, numbered};

/// In a position's text, the first of [`Viewer::pieces`] is this character, and the others follow.
const FIRST_PIECE: u8 = b'A';
const EMPTY_SQUARE: char = '.';

#[derive(Clone, Debug, Serialize)]
struct Edge {
    /// As in `1... e5`.
    label: String,
    /// The cells of its row, in a tree.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    figures: Vec<String>,
    /// The corners of the squares that it leaves and reaches.
    marks: [[usize; 2]; 2],
    /// The position that it leads to, if that is listed.
    to: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
struct ViewerNode {
    /// A character for each square.
    board: String,
    /// What the board does not show.
    note: String,
    moves: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub struct Viewer {
    pub caption: String,
    /// A game's moves, for a reader who has no script. A tree has none.
    pub line: Option<String>,
    start: Game,
    /// The headings of the moves' figures.
    columns: Vec<String>,
    /// Each piece that any position has.
    pieces: Vec<Piece>,
    positions: Vec<ViewerNode>,
}

fn note(game: &Game) -> String {
    let mut parts = Vec::new();
    match game.outcome() {
        Some(outcome) => parts.push(outcome.to_string()),
        None => {
            parts.push(format!("{} to move", game.turn()));
            if game.variant().color_rules().len() > 1 {
                parts.push(format!("{} phase", game.phase().rule));
            }
        }
    }
    parts.extend(board::hands(game).map(|hands| format!("in hand: {hands}")));
    parts.join(", ")
}

impl Viewer {
    /// With no positions yet. The first that is added must be `start`.
    pub fn tree(caption: String, start: &Game, columns: &[&str]) -> Viewer {
        Viewer {
            caption,
            line: None,
            start: start.clone(),
            columns: columns.iter().map(ToString::to_string).collect(),
            pieces: Vec::new(),
            positions: Vec::new(),
        }
    }

    /// The game from this ply of its history on.
    pub fn game(caption: String, game: &Game, first_ply: usize) -> Viewer {
        let mut cursor = game.clone();
        cursor.rewind(first_ply);
        let mut viewer = Viewer::tree(caption, &cursor, &[]);
        viewer.line = Some(line(game, first_ply));
        for (next, &mv) in (1..).zip(&game.history()[first_ply..]) {
            viewer.add_position(&cursor);
            viewer.add_move(&cursor, mv, Vec::new(), Some(next));
            cursor.play_unchecked(mv);
        }
        viewer.add_position(&cursor);
        viewer
    }

    fn character(&mut self, piece: Piece) -> char {
        let known = self.pieces.iter().position(|&other| other == piece);
        let index = known.unwrap_or_else(|| {
            self.pieces.push(piece);
            self.pieces.len() - 1
        });
        char::from(FIRST_PIECE + index as u8)
    }

    pub fn add_position(&mut self, game: &Game) {
        let squares = game.variant().grid().squares().iter();
        let board = squares
            .map(|square| game.piece_at(square).map_or(EMPTY_SQUARE, |piece| self.character(piece)))
            .collect();
        self.positions.push(ViewerNode { board, note: note(game), moves: Vec::new() });
    }

    /// Adds a move to the last position that was added, which is `game`.
    pub fn add_move(&mut self, game: &Game, mv: Move, figures: Vec<String>, to: Option<usize>) {
        let marks = [mv.from, mv.to].map(|square| board::corner(game.variant().grid(), square));
        let position = self.positions.last_mut().expect("a position comes before its moves");
        position.moves.push(Edge { label: numbered(game, mv), figures, marks, to });
    }

    fn json(&self) -> String {
        let variant = self.start.variant();
        let grid = variant.grid();
        let corners: Vec<_> = grid.squares().iter().map(|at| board::corner(grid, at)).collect();
        let art = |(character, &piece): (u8, &Piece)| {
            (char::from(character).to_string(), json!(board::piece(variant, piece)))
        };
        let art: serde_json::Map<_, _> = (FIRST_PIECE..).zip(&self.pieces).map(art).collect();
        let data = json!({
            "corners": corners,
            "art": art,
            "columns": self.columns,
            "positions": self.positions,
        });
        // Nothing in it can then end its script element.
        data.to_string().replace('<', "\\u003c")
    }

    pub(super) fn html(&self) -> String {
        let grid = self.start.variant().grid();
        let squares = board::squares(grid, &[]);
        let pieces = board::pieces(&self.start);
        let content = format!(r#"{squares}<g class="pieces">{pieces}</g>"#);
        let svg = board::framed(grid, &self.caption, &content);
        let caption = escape(&self.caption);
        let moves = escape(self.line.as_deref().unwrap_or("The tree needs JavaScript."));
        let data = self.json();
        format!(
            "<figure class=viewer><figcaption>{caption}</figcaption>{svg}\
             <div class=panel><p>{moves}</p></div>\
             <script type=application/json>{data}</script></figure>\n"
        )
    }
}
