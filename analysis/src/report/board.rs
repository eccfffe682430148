//! Board diagrams.

use andernach_rules::{Game, PieceKind};

/// The pieces as SVG symbols, which a page must hold once.
pub const PIECE_ART: &str = include_str!("pieces.svg");

/// The side of a square, in the units of the art.
const SQUARE: usize = 100;

/// The symbol for a kind of piece. `other` has room for its letter.
pub fn art_name(kind: &PieceKind) -> &'static str {
    let drawn = ["pawn", "knight", "bishop", "rook", "queen", "king"];
    drawn.into_iter().find(|&name| name == kind.name).unwrap_or("other")
}

/// The position with White at the bottom, and the last move marked. The page must hold [`PIECE_ART`].
pub fn svg(game: &Game) -> String {
    let [width, height] = size(game);
    let fen = game.fen();
    let squares = squares(game);
    format!(r#"<svg viewBox="0 0 {width} {height}" role="img" aria-label="{fen}">{squares}</svg>"#)
}

/// The same as a file of its own, with any pieces in hand named below the board.
pub fn standalone_svg(game: &Game) -> String {
    let [width, board_height] = size(game);
    let fen = game.fen();
    let hands = fen.split(['[', ']']).nth(1).filter(|hands| !hands.is_empty());
    let height = board_height + if hands.is_some() { SQUARE / 2 } else { 0 };
    let caption = hands.map_or(String::new(), |hands| {
        let y = height - 12;
        format!(r#"<text x="4" y="{y}" font-size="34" fill="gray">in hand: {hands}</text>"#)
    });
    let pixels = width * 2 / 5;
    let squares = squares(game);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{pixels}" font-family="sans-serif"><title>{fen}</title>{PIECE_ART}{squares}{caption}</svg>"#
    )
}

fn size(game: &Game) -> [usize; 2] {
    let grid = game.variant().grid();
    [SQUARE * grid.files(), SQUARE * grid.ranks()]
}

fn squares(game: &Game) -> String {
    let variant = game.variant();
    let grid = variant.grid();
    let mut svg = String::new();
    for square in grid.squares().iter() {
        let file = grid.file(square);
        let rank = grid.rank(square);
        let x = SQUARE * file;
        let y = SQUARE * (grid.ranks() - rank - 1);
        let is_marked = game.history().last().is_some_and(|mv| [mv.from, mv.to].contains(&square));
        let shades = if is_marked { ["#b5b04e", "#dcdc85"] } else { ["#b58b67", "#eedab8"] };
        let place = format!(r#"x="{x}" y="{y}" width="{SQUARE}" height="{SQUARE}""#);
        svg += &format!(r#"<rect {place} fill="{}"/>"#, shades[(file + rank) % 2]);
        let Some(piece) = game.piece_at(square) else { continue };
        let kind = variant.kind(piece.role());
        let art = art_name(kind);
        let [body, marks] = piece.color().pick(["#fff", "#1b1b1b"], ["#333", "#eee"]);
        svg += &format!(r##"<use href="#{art}" {place} fill="{body}" color="{marks}"/>"##);
        if art == "other" {
            let style = r#"text-anchor="middle" font-size="42" font-weight="bold""#;
            let middle = format!(r#"x="{}" y="{}""#, x + 50, y + 61);
            svg += &format!(r#"<text {middle} {style} fill="{marks}">{}</text>"#, kind.letter);
        }
    }
    svg
}
