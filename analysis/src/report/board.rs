//! Board diagrams, as SVG with White at the bottom.

use andernach_rules::{Color, Game, Grid, Piece, PieceKind, Sketch, Square, Variant};

/// The pieces as SVG symbols, which a page must hold once.
pub const PIECE_ART: &str = include_str!("pieces.svg");

/// The side of a square, in the units of the art.
const SQUARE: usize = 100;
/// The room for coordinates, left of the board and below it.
const MARGIN: usize = 50;
const DARK_AND_LIGHT: [&str; 2] = ["#b58b67", "#eedab8"];
const MARKED_DARK_AND_LIGHT: [&str; 2] = ["#b5b04e", "#dcdc85"];

/// The top left corner of a square.
pub(super) fn corner(grid: &Grid, square: Square) -> [usize; 2] {
    [SQUARE * grid.file(square), SQUARE * (grid.ranks() - grid.rank(square) - 1)]
}

/// A piece on the square with this corner.
fn piece_at(kind: &PieceKind, color: Color, [x, y]: [usize; 2]) -> String {
    let art = kind.art_name();
    let [body, marks] = color.pick(["#fff", "#1b1b1b"], ["#333", "#eee"]);
    let place = format!(r#"x="{x}" y="{y}" width="{SQUARE}" height="{SQUARE}""#);
    let mut svg = format!(r##"<use href="#{art}" {place} fill="{body}" color="{marks}"/>"##);
    if art == "other" {
        let style = r#"text-anchor="middle" font-size="42" font-weight="bold""#;
        let middle = format!(r#"x="{}" y="{}""#, x + 50, y + 61);
        svg += &format!(r#"<text {middle} {style} fill="{marks}">{}</text>"#, kind.letter);
    }
    svg
}

/// A piece in the top left square, from where a script can move it.
pub(super) fn piece(variant: &Variant, piece: Piece) -> String {
    piece_at(variant.kind(piece.role()), piece.color(), [0, 0])
}

pub(super) fn squares(grid: &Grid, marked: &[Square]) -> String {
    let draw = |square: Square| {
        let [x, y] = corner(grid, square);
        let shades = if marked.contains(&square) { MARKED_DARK_AND_LIGHT } else { DARK_AND_LIGHT };
        let shade = shades[(grid.file(square) + grid.rank(square)) % 2];
        format!(r#"<rect x="{x}" y="{y}" width="{SQUARE}" height="{SQUARE}" fill="{shade}"/>"#)
    };
    grid.squares().iter().map(draw).collect()
}

pub(super) fn pieces(game: &Game) -> String {
    let variant = game.variant();
    let draw = |square: Square| {
        let piece = game.piece_at(square)?;
        Some(piece_at(variant.kind(piece.role()), piece.color(), corner(variant.grid(), square)))
    };
    variant.grid().squares().iter().filter_map(draw).collect()
}

/// The board and its pieces, with the last move marked.
fn position(game: &Game) -> String {
    let marked = game.history().last().map_or(Vec::new(), |mv| vec![mv.from, mv.to]);
    squares(game.variant().grid(), &marked) + &pieces(game)
}

fn size(grid: &Grid) -> [usize; 2] {
    [SQUARE * grid.files(), SQUARE * grid.ranks()]
}

/// An `<svg>` element for a page that holds [`PIECE_ART`]: the content, with coordinates around it.
pub(super) fn framed(grid: &Grid, description: &str, content: &str) -> String {
    let [width, height] = size(grid);
    let mut coordinates = String::new();
    for (file, letter) in ('a'..).take(grid.files()).enumerate() {
        let x = SQUARE * file + SQUARE / 2;
        coordinates += &format!(r#"<text x="{x}" y="{}">{letter}</text>"#, height + 40);
    }
    for rank in 1..=grid.ranks() {
        let y = height - SQUARE * rank + 63;
        coordinates += &format!(r#"<text x="-26" y="{y}">{rank}</text>"#);
    }
    let view = format!("-{MARGIN} 0 {} {}", width + MARGIN, height + MARGIN);
    let description = html_escape::encode_double_quoted_attribute(description);
    format!(
        r#"<svg viewBox="{view}" role="img" aria-label="{description}"><g class="coordinates">{coordinates}</g>{content}</svg>"#
    )
}

pub fn svg(game: &Game) -> String {
    framed(game.variant().grid(), &game.fen(), &position(game))
}

/// The pieces in hand, as a FEN has them, if there are any.
pub(super) fn hands(game: &Game) -> Option<String> {
    game.fen().split(['[', ']']).nth(1).filter(|hands| !hands.is_empty()).map(String::from)
}

/// A position as a file of its own, with any pieces in hand named below the board.
pub fn standalone_svg(game: &Game) -> String {
    let [width, board_height] = size(game.variant().grid());
    let fen = game.fen();
    let hands = hands(game);
    let height = board_height + if hands.is_some() { SQUARE / 2 } else { 0 };
    let caption = hands.map_or(String::new(), |hands| {
        let y = height - 12;
        format!(r#"<text x="4" y="{y}" font-size="34" fill="gray">in hand: {hands}</text>"#)
    });
    let pixels = width * 2 / 5;
    let position = position(game);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{pixels}" font-family="sans-serif"><title>{fen}</title>{PIECE_ART}{position}{caption}</svg>"#
    )
}

/// How a piece moves.
pub(super) fn sketch(variant: &Variant, kind: &PieceKind, sketch: &Sketch) -> String {
    const DOT: &str = r##"r="15" fill="#0b5394""##;
    const RING: &str = r##"r="34" fill="none" stroke="#b3261e" stroke-width="9""##;
    const SCREEN: &str = r#"width="56" height="56" fill="gray""#;
    let grid = variant.grid();
    let mut svg = squares(grid, &[]);
    for square in grid.squares().iter() {
        let [x, y] = corner(grid, square);
        if square == sketch.from {
            svg += &piece_at(kind, Color::White, [x, y]);
        } else if sketch.screen.contains(square) {
            svg += &format!(r#"<rect x="{}" y="{}" {SCREEN}/>"#, x + 22, y + 22);
        } else {
            for (targets, style) in [(sketch.targets.moves, DOT), (sketch.targets.captures, RING)] {
                if targets.contains(square) {
                    svg += &format!(r#"<circle cx="{}" cy="{}" {style}/>"#, x + 50, y + 50);
                }
            }
        }
    }
    framed(grid, &format!("the moves of the {}", kind.name), &svg)
}
