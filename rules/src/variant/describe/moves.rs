//! The rules about moves, in words.

use super::{by_side, only_if, paragraph};
use crate::piece::RoleSet;
use crate::variant::{Mark, Sides, Variant, region};
use crate::{ByColor, Color, ColorRule, Piece, Role};

impl Variant {
    pub(super) fn describe_colors(&self) -> String {
        let options = self.options();
        let phase = |(index, rule): (usize, &ColorRule)| {
            let length = format!("{} moves of ", options.moves_in_phase(index));
            format!(
                "{}{rule} ({})",
                only_if(!options.phase_lengths.is_empty(), length),
                rule.describe()
            )
        };
        let phases =
            options.phases.iter().enumerate().map(phase).collect::<Vec<_>>().join(", then ");
        let schedule = match &options.phases[..] {
            _ if !self.changes_color() => return String::new(),
            [rule] => format!("A{}.", &rule.describe()[1..]),
            _ if !options.phase_lengths.is_empty() => format!("These rules take turns: {phases}."),
            _ => format!("These rules take turns, {} moves each: {phases}.", options.phase_length),
        };
        let unflipping: RoleSet = self.roles().filter(|&role| !self.kind(role).flips).collect();
        let royalty = &self.layout().royalty;
        paragraph([
            schedule,
            only_if(
                royalty.has_any(),
                "A king never does, and the piece that has just changed colour may not attack \
                 its former king.",
            ),
            only_if(
                !unflipping.is_empty(),
                format!("A {} keeps its colour.", self.name_roles(unflipping)),
            ),
            only_if(options.flipping_sides == Sides::White, "Only White's pieces change."),
            only_if(options.flipping_sides == Sides::Black, "Only Black's pieces change."),
            only_if(
                !options.like_captures_flip,
                "A piece that captures its own kind keeps its colour.",
            ),
            match options.castling_rook_flips {
                _ if self.castles().is_empty() => String::new(),
                true => "Castling is a quiet move of the rook.".into(),
                false => "A castling rook keeps its colour.".into(),
            },
        ])
    }

    pub(super) fn describe_royalty(&self) -> String {
        let royalty = &self.layout().royalty;
        if royalty.is_usual {
            return String::new();
        }
        if !royalty.has_any() {
            return "No piece is royal, so there is no check.".into();
        }
        let royals = |color: Color| {
            let every = format!("every {}", self.name_roles(royalty.always[color]));
            let last = match royalty.last_count {
                1 => format!("a side's last {}", self.name_roles(royalty.last[color])),
                most => format!(
                    "a {} of which a side has at most {most}",
                    self.name_roles(royalty.last[color])
                ),
            };
            match (royalty.always[color].is_empty(), royalty.last[color].is_empty()) {
                (true, true) => "no piece".into(),
                (true, false) => last,
                (false, true) => every,
                (false, false) => format!("{every} and {last}"),
            }
        };
        paragraph([
            format!("A royal piece may not be left attacked. That is {}.", by_side(royals)),
            only_if(
                royalty.duple_check,
                "A side that has more of them may leave some attacked, but not all at once.",
            ),
        ])
    }

    fn describe_zones(&self, color: Color) -> String {
        let Some(pawn) = self.pawns().roles[color].iter().next() else { return String::new() };
        let rules = self.layout().promotions.of(Piece::new(color, pawn));
        let zones = rules.zones.iter().chain(&rules.standing).map(|zone| {
            let place = region::describe(self.grid(), zone.squares);
            let letters: Vec<String> =
                zone.choices.iter().map(|role| self.kind(role).letter.into()).collect();
            let verb = if zone.is_optional { "may" } else { "must" };
            if zone.is_standing {
                format!("may promote from {place}, to one of {}", letters.join(", "))
            } else if letters.is_empty() {
                format!("may not stay a pawn on {place}")
            } else {
                format!("{verb} promote on {place}, to one of {}", letters.join(", "))
            }
        });
        let zones: Vec<String> = zones.collect();
        only_if(!zones.is_empty(), format!("{color}'s pawn {}.", zones.join("; it ")))
    }

    pub(super) fn describe_pawns(&self) -> String {
        let pawns = self.pawns();
        let all = pawns.roles[Color::White].union(pawns.roles[Color::Black]);
        if all.iter().all(|role| !self.kind(role).appears) {
            return String::new();
        }
        let has_step = pawns.double_step.iter().any(|squares| !squares.is_empty())
            && all.iter().any(|role| !self.kind(role).has_first_move());
        let can_be_passed = has_step || self.pieces().iter().any(|kind| kind.has_first_move());
        let en_passant = match pawns.en_passant {
            _ if !can_be_passed => String::new(),
            squares if squares.iter().all(|squares| squares.is_empty()) => {
                "There is no en passant.".into()
            }
            squares => format!(
                "A piece that has just skipped a square on a first move can be taken en passant \
                 by a {}{}.",
                by_side(|color| self.name_roles(pawns.en_passant_roles[color])),
                only_if(
                    squares.iter().any(|&squares| squares != self.grid().squares()),
                    format!(", on {}", self.name_regions(squares))
                )
            ),
        };
        let names = by_side(|color| self.name_roles(pawns.roles[color]));
        let zones = paragraph(Color::ALL.map(|color| self.describe_zones(color)));
        paragraph([
            only_if(all != Role::at(0).into(), format!("What counts as a pawn is a {names}.")),
            only_if(
                has_step,
                format!("A pawn may double-step from {}.", self.name_regions(pawns.double_step)),
            ),
            only_if(!can_be_passed, "A pawn has no double step."),
            en_passant,
            if zones.is_empty() { "It has no choice of promotions.".into() } else { zones },
            only_if(
                self.layout().promotions.has_standing,
                "That is a move of its own, which a side's last pawn may make from anywhere. The new \
                 piece stays on the square or moves once to an empty one, and may neither attack a \
                 piece nor give check. A king and pawn with no other move are stalemated.",
            ),
        ])
    }

    /// Regions, first moves, and the promotions of `[promotion]`.
    pub(super) fn describe_pieces(&self) -> String {
        let promotions = &self.layout().promotions;
        let mut sentences = Vec::new();
        let mut upgrades = Vec::new();
        let mut zone = ByColor::default();
        for role in self.roles().filter(|&role| self.kind(role).mark != Mark::FromPawn) {
            let kind = self.kind(role);
            let name = &self.kind(role).name;
            let piece = |color: Color| Piece::new(color, role);
            if let Some(regions) = kind.regions {
                sentences.push(format!("A {name} may go only to {}.", self.name_regions(regions)));
            }
            if kind.has_first_move() {
                let squares =
                    ByColor::from_fn(|color| self.pawns().first_squares[piece(color).index()]);
                sentences.push(format!(
                    "A {name} has its first move from {}.",
                    self.name_regions(squares)
                ));
            }
            let upgrade = |color: Color| promotions.of(piece(color)).upgrade.as_ref();
            if let (Some(white), Some(black)) = (upgrade(Color::White), upgrade(Color::Black))
                && kind.mark == Mark::None
            {
                let verb = if white.is_forced { "must" } else { "may" };
                upgrades.push(format!("a {name} {verb} become a {}", self.kind(white.role).name));
                zone = ByColor::new(white.squares, black.squares);
            }
        }
        if !upgrades.is_empty() {
            let occasion = if promotions.needs_capture { "capture" } else { "move" };
            let zone = self.name_regions(zone);
            sentences.push(format!("On a {occasion} from or to {zone}, {}.", upgrades.join(", ")));
            sentences
                .push(only_if(promotions.demotes, "A promoted piece turns back in the same way."));
        }
        let limit = |role: Role| {
            Some(format!("{} {}", promotions.limits[role.index()]?, self.kind(role).letter))
        };
        let mut limits: Vec<String> = self.roles().filter_map(limit).collect();
        limits.sort();
        limits.dedup();
        let limits_rule = format!("No promotion may leave a side more than {}.", limits.join(", "));
        sentences.push(only_if(!limits.is_empty(), limits_rule));
        let dead_ends = "No piece may be put where it could never move again, unless it promotes.";
        sentences.push(only_if(!promotions.allows_dead_ends, dead_ends));
        paragraph(sentences)
    }

    pub(super) fn describe_castling(&self) -> String {
        let castles = &self.layout().castles;
        let white = castles.iter().filter(|castle| castle.color == Color::White);
        let ways =
            white.map(|castle| format!("{} with {}", self.uci(castle.king), self.uci(castle.rook)));
        let black = only_if(
            castles.iter().any(|castle| castle.color == Color::Black),
            ", and Black likewise",
        );
        let shuffle = self.options().shuffle;
        paragraph([
            only_if(
                shuffle,
                "Each game starts with the first rank shuffled, alike for both sides, and with \
                 as many bishops on each colour as here.",
            ),
            match ways.collect::<Vec<_>>().join(", or ") {
                _ if castles.is_empty() => "There is no castling.".into(),
                ways if ways.is_empty() => "Only Black can castle.".into(),
                ways => format!("White castles by {ways}{black}."),
            },
            only_if(
                self.options().opposite_castling,
                "Once one player has castled, the other may do so only on the other side.",
            ),
            only_if(
                shuffle && !castles.is_empty(),
                "Each rook starts on its side of the king, and castling ends on those squares \
                 wherever it begins.",
            ),
        ])
    }

    pub(super) fn describe_captures(&self) -> String {
        let options = self.options();
        let proof = self.layout().blast_proof;
        let survivors = only_if(!proof.is_empty(), format!(" but a {}", self.name_roles(proof)));
        let has_royals = self.layout().royalty.at_start.iter().any(|&has| has);
        paragraph([
            only_if(options.must_capture, "A player who can capture must do so."),
            only_if(!options.may_check, "No move may give check."),
            only_if(
                options.explosions,
                format!(
                    "A capture blows up the capturer, and every piece beside its target{survivors}."
                ),
            ),
            only_if(
                options.explosions && has_royals,
                "No move may blow up one's own king, so kings that touch are safe. Blowing up \
                 the other's wins, even from check.",
            ),
        ])
    }

    pub(super) fn describe_drops(&self) -> String {
        let Some(drops) = &self.layout().drops else { return String::new() };
        let mut sentences = vec![
            only_if(
                !drops.droppable.is_empty(),
                "In place of a move, a player may drop a piece from the hand on an empty square.",
            ),
            only_if(
                drops.captures && drops.demotes,
                "A captured piece goes to its capturer's hand, as what it was before any \
                 promotion.",
            ),
            only_if(
                drops.captures && !drops.demotes,
                "A captured piece goes to its capturer's hand, and stays promoted.",
            ),
            only_if(!drops.may_check, "No drop may give check."),
        ];
        for role in self.roles().filter(|&role| self.can_be_held(role)) {
            let name = &self.kind(role).name;
            let squares = ByColor::from_fn(|color| drops.squares[Piece::new(color, role).index()]);
            if squares.iter().any(|&squares| squares != self.grid().squares()) {
                let squares = self.name_regions(squares);
                sentences.push(format!("A {name} may be dropped on {squares}."));
            }
            if let Some(most) = drops.per_file[role.index()] {
                sentences.push(format!(
                    "No {name} may be dropped on a file where its side has {most} or more."
                ));
            }
        }
        paragraph(sentences)
    }
}
