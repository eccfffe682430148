//! A variant's rules in words.

use super::{Marriage, Variant, Verdict};
use crate::{Color, ColorRule};

impl Variant {
    fn describe_colors(&self) -> Option<String> {
        let options = self.options();
        let rules: Vec<String> =
            options.phases.iter().map(|rule| format!("{rule} ({})", rule.describe())).collect();
        let schedule = match &options.phases[..] {
            _ if self.color_rules() == [ColorRule::None] => return None,
            [rule] => format!("A{}.", &rule.describe()[1..]),
            _ => format!(
                "These rules take turns, {} moves each: {}.",
                options.phase_length,
                rules.join(", then ")
            ),
        };
        let rook = match options.castling_rook_flips {
            _ if self.castles().is_empty() => "",
            true => " Castling is a quiet move of the rook.",
            false => " A castling rook keeps its colour.",
        };
        Some(format!(
            "{schedule} A king never does, and the piece that has just changed colour may not attack its former king.{rook}"
        ))
    }

    fn describe_pawns(&self) -> String {
        let (pawns, mut parts) = (self.pawns(), Vec::new());
        if !pawns.double_step.is_empty() {
            let ranks: Vec<String> =
                pawns.double_step.iter().map(|rank| (rank + 1).to_string()).collect();
            let taken = if pawns.en_passant { "can" } else { "cannot" };
            parts.push(format!(
                "may double-step from its rank {}, and {taken} then be taken en passant",
                ranks.join(" or ")
            ));
        }
        for (rank, pair) in
            (2..).zip(pawns.promotions.windows(2)).filter(|(_, pair)| pair[0] != pair[1])
        {
            let letters: Vec<String> =
                pair[1].iter().flatten().map(|&role| self.kind(role).letter.into()).collect();
            let verb = if pair[1].contains(&None) { "may" } else { "must" };
            parts.push(match letters.is_empty() {
                true => format!("does not promote from its rank {rank} on"),
                false => {
                    format!("{verb} promote on its rank {rank}, to one of {}", letters.join(", "))
                }
            });
        }
        if parts.is_empty() {
            "A pawn has no double step and no promotion.".into()
        } else {
            format!("A pawn {}.", parts.join("; it "))
        }
    }

    fn describe_castling(&self) -> String {
        let white = self.castles().iter().filter(|castle| castle.color == Color::White);
        let ways =
            white.map(|castle| format!("{} with {}", self.uci(castle.king), self.uci(castle.rook)));
        match ways.collect::<Vec<_>>().join(", or ") {
            _ if self.castles().is_empty() => "There is no castling.".into(),
            ways if ways.is_empty() => "Only Black can castle.".into(),
            ways => format!("White castles by {ways}, and Black likewise."),
        }
    }

    fn describe_endings(&self) -> String {
        let options = self.options();
        let endings = [
            "Checkmate wins.",
            match options.marriage {
                Marriage::None => "",
                Marriage::Immediate => {
                    "So does marriage: a move that leaves one's king next to one's own queen."
                }
                Marriage::MustSurvive => {
                    "So does marriage, a king next to its own queen, unless a capture ends it at once."
                }
            },
            if options.stalemate == Verdict::Loss {
                "A stalemated player loses."
            } else {
                "Stalemate is a draw."
            },
            match options.repetition {
                Verdict::Loss => {
                    "No move may repeat a position, and a player with no other move loses."
                }
                Verdict::Draw => "The third occurrence of a position is a draw.",
            },
            if options.repetition_includes_phase {
                "Positions under different rules count as different."
            } else {
                ""
            },
            self.dead_material().describe(),
            &match options.no_progress_plies {
                0 => String::new(),
                plies => format!("{plies} plies without a capture or pawn move are a draw."),
            },
        ];
        endings.into_iter().filter(|sentence| !sentence.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// The rules apart from the pieces' moves, in a few paragraphs.
    pub fn describe(&self) -> Vec<String> {
        self.describe_colors()
            .into_iter()
            .chain([self.describe_pawns(), self.describe_castling(), self.describe_endings()])
            .collect()
    }
}
