//! Board diagrams.

use andernach_rules::{Game, PieceKind};

/// The pieces as SVG symbols, which a page must hold once.
pub const PIECE_ART: &str = include_str!("pieces.svg");

/// The symbol for a kind of piece. `other` has room for its letter.
pub fn art_name(kind: &PieceKind) -> &'static str {
    let drawn = ["pawn", "knight", "bishop", "rook", "queen", "king"];
    drawn.into_iter().find(|&name| name == kind.name).unwrap_or("other")
}

/// The position with White at the bottom, and the last move marked.
pub fn svg(game: &Game) -> String {
    let (variant, grid) = (game.variant(), game.variant().grid());
    let (width, height) = (100 * grid.files(), 100 * grid.ranks());
    let mut svg =
        format!("<svg viewBox=\"0 0 {width} {height}\" role=img aria-label=\"{}\">", game.fen());
    for square in grid.squares().iter() {
        let (file, rank) = (grid.file(square), grid.rank(square));
        let (x, y) = (100 * file, height - 100 * (rank + 1));
        let is_marked = game.history().last().is_some_and(|mv| [mv.from, mv.to].contains(&square));
        let shades = if is_marked { ["#b5b04e", "#dcdc85"] } else { ["#b58b67", "#eedab8"] };
        let place = format!("x={x} y={y} width=100 height=100");
        svg += &format!("<rect {place} fill=\"{}\"/>", shades[(file + rank) % 2]);
        if let Some(piece) = game.piece_at(square) {
            let (kind, (body, marks)) = (
                variant.kind(piece.role()),
                piece.color().pick(("#fff", "#1b1b1b"), ("#333", "#eee")),
            );
            svg += &format!(
                "<use href=\"#{}\" {place} fill=\"{body}\" color=\"{marks}\"/>",
                art_name(kind)
            );
            if art_name(kind) == "other" {
                let (x, y, letter) = (x + 50, y + 61, kind.letter);
                svg += &format!(
                    "<text x={x} y={y} text-anchor=middle font-size=42 font-weight=bold fill=\"{marks}\">{letter}</text>"
                );
            }
        }
    }
    svg + "</svg>"
}
