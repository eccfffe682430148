//! The part of a report that explains the game, for a reader who has never played it.

use andernach_rules::{Color, Game, PieceKind, Variant};

use super::{Block, Diagram, Report, board};

const LEGEND: &str = "In the diagrams a dot marks where a piece can move, a ring where it can \
    capture, and a grey square another piece that it needs as a screen.";

/// Whether a chess player knows it, by this name and with these moves.
fn is_orthodox(kind: &PieceKind, chess: &Variant) -> bool {
    let is_same =
        |usual: &PieceKind| usual.name == kind.name && usual.describe() == kind.describe();
    chess.pieces().iter().any(is_same)
}

fn unusual_pieces(variant: &Variant) -> Vec<Diagram> {
    let chess = Variant::builtin("chess").expect("chess is built in");
    let mut diagrams = Vec::new();
    for (kind, sketch) in variant.pieces().iter().zip(variant.move_diagrams()) {
        if kind.is_distinct() && !is_orthodox(kind, &chess) {
            let symbol = kind.symbol(Color::White);
            let caption =
                format!("{symbol}, the {}, {}.", kind.name, kind.describe().join("; or "));
            diagrams.push(Diagram { svg: board::sketch(variant, kind, &sketch), caption });
        }
    }
    diagrams
}

impl Report {
    /// What each rule set is that `--compare` has made, since its name cannot say it all.
    pub(crate) fn tweaks<'a>(&mut self, sets: impl Iterator<Item = &'a Variant>) {
        for set in sets.filter(|set| crate::tweak::is_made_here(set)) {
            self.text(format!("{set}: {}", set.description()));
        }
    }

    /// The rules in words, with diagrams of the start and of each piece that chess lacks.
    pub(crate) fn rules(&mut self, start: &Game) {
        let variant = start.variant();
        if !variant.description().is_empty() {
            self.text(variant.description());
        }
        for paragraph in variant.describe() {
            self.text(paragraph);
        }
        let pieces = unusual_pieces(variant);
        self.text(if pieces.is_empty() { "The pieces move as in chess." } else { LEGEND });
        let mut diagrams =
            vec![Diagram::of(start, format!("The start, with {} to move.", start.turn()))];
        diagrams.extend(pieces);
        self.add(Block::Diagrams(diagrams));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unusual_pieces_are_drawn_with_each_square_that_they_reach() {
        assert!(unusual_pieces(&Variant::default()).is_empty());
        let diagrams = unusual_pieces(&Variant::builtin("amazon").unwrap());
        assert!(diagrams.len() == 1 && diagrams[0].caption.starts_with("A, the amazon, "));
        // A queen on d4 has 27 moves and a knight 8, and each gets a dot and a ring.
        assert_eq!(diagrams[0].svg.matches("<circle").count(), 2 * 35);
    }
}
