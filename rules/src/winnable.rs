//! Whether one side still has the material to win, which decides a game that is lost on time.
//!
//! FIDE's article 6.9 draws such a game if no series of legal moves lets the opponent win. This is
//! judged from the material alone, as python-chess does for chess. In doubt, the side can win.

use crate::variant::DeadMaterial;
use crate::{Color, ColorRule, Game, Piece, Square, Variant, Verdict};

/// Whether a side can win only by giving checks, and can gain pieces only by promotion.
fn is_won_by_checks_alone(variant: &Variant) -> bool {
    let options = variant.options();
    let layout = variant.layout();
    // Under the plain Andernach rule, a bare king leaves its opponent nothing to capture.
    let keeps_sides = |rule: &ColorRule| matches!(rule, ColorRule::None | ColorRule::Andernach);
    options.checkmate == Verdict::Loss
        && options.stalemate == Verdict::Draw
        && options.repetition == Verdict::Draw
        && options.phases.iter().all(keeps_sides)
        && !variant.has_unusual_mates()
        && layout.royalty.is_usual
        && layout.reach.is_none()
        && layout.extinction.is_none()
        && layout.drops.is_none()
        && variant.kind(variant.king()).is_orthodox()
        && !layout.promotions.changes(variant.king())
}

impl Game {
    /// False if this side cannot win, whatever both sides play, for lack of material.
    ///
    /// ```
    /// use andernach_rules::{Color, Game, Variant};
    ///
    /// let game = Game::from_fen(&Variant::builtin("chess")?, "4k3/8/8/8/8/8/8/R3K3 w - - 0 1")?;
    /// assert!(game.could_win(Color::White) && !game.could_win(Color::Black));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn could_win(&self, color: Color) -> bool {
        let variant = self.variant();
        if !is_won_by_checks_alone(variant) {
            return true;
        }
        match &self.pieces_beside_king(color)[..] {
            [] => false,
            own => !self.has_harmless_minors(color, own),
        }
    }

    fn pieces_beside_king(&self, color: Color) -> Vec<(Square, Piece)> {
        let pieces = self.owned(color).iter().filter_map(|at| Some((at, self.piece_at(at)?)));
        pieces.filter(|(_, piece)| piece.role() != self.variant().king()).collect()
    }

    /// A lone knight, or bishops on one colour, can mate only a king that its own pieces hem in.
    /// That fails if any such piece could capture the checker or block the check.
    fn has_harmless_minors(&self, color: Color, own: &[(Square, Piece)]) -> bool {
        let variant = self.variant();
        let are_minors_dead = matches!(variant.dead_material(), DeadMaterial::Minors { .. });
        let options = variant.options();
        if !are_minors_dead || variant.changes_color() || options.must_capture {
            return false;
        }
        let is_one_of = |letters: &str, piece: Piece| {
            let kind = variant.kind(piece.role());
            let is_fixed = !variant.layout().promotions.changes(piece.role());
            letters.contains(kind.letter) && kind.is_orthodox() && is_fixed
        };
        let theirs = self.pieces_beside_king(!color);
        if let [(_, piece)] = *own
            && is_one_of("N", piece)
        {
            return theirs.iter().all(|&(_, piece)| is_one_of("Q", piece));
        }
        let shade = |at: Square| (variant.grid().file(at) + variant.grid().rank(at)) % 2;
        let is_like_bishop =
            |&(at, piece): &(Square, Piece)| is_one_of("B", piece) && shade(at) == shade(own[0].0);
        own.iter().all(is_like_bishop)
            && theirs.iter().all(|other| is_like_bishop(other) || is_one_of("RQ", other.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn white_could_win(variant: &str, board: &str) -> bool {
        let variant = Variant::builtin(variant).unwrap();
        Game::from_fen(&variant, &format!("{board} w - - 0 1")).unwrap().could_win(Color::White)
    }

    /// The answers are those of python-chess's `has_insufficient_material`.
    #[test]
    fn minor_pieces_can_mate_only_with_the_help_of_blockers() {
        let cases = [
            ("r3k3/8/8/8/8/8/8/4K3", false),
            ("q3k3/8/8/8/8/8/8/4K1N1", false),
            ("r3k3/8/8/8/8/8/8/4K1N1", true),
            ("4k3/p7/8/8/8/8/8/4K1N1", true),
            ("q3k3/8/8/8/8/8/8/1N2K1N1", true),
            ("r1b1k3/q7/8/8/8/8/8/3BKB2", false),
            ("r3kb2/8/8/8/8/8/8/4KB2", true),
            ("1n2k3/8/8/8/8/8/8/4KB2", true),
            ("r3k3/8/8/8/8/8/8/2B1KB2", true),
            ("r3k3/8/8/8/8/8/P7/4K3", true),
        ];
        for (board, expected) in cases {
            assert_eq!(white_could_win("chess", board), expected, "{board}");
        }
    }

    #[test]
    fn a_bare_king_can_win_where_it_needs_no_check_or_can_gain_pieces() {
        let board = "r3k3/8/8/8/8/8/8/4K3";
        for variant in ["chess960", "andernach", "3check", "atomic"] {
            assert!(!white_could_win(variant, board), "{variant}");
        }
        for variant in ["neo-andernach", "anti-andernach", "kingofthehill", "crazyhouse"] {
            assert!(white_could_win(variant, board), "{variant}");
        }
    }
}
