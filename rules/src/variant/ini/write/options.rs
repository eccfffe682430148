//! Writes each family of rules as the options that come nearest to it.
//!
//! Nothing here need be exact: a section that gives another game is refused when it is read back.

use std::collections::BTreeSet;

use super::Lines;
use super::pieces::Types;
use crate::piece::RoleSet;
use crate::variant::{self, Arrival, Castle, Gates, Mark, Variant, choice};
use crate::{Color, Facing, Grid, Loser, Passing, Piece, Role, SquareSet, Tiebreak, Verdict};

/// A count of pseudo-royal pieces that no side exceeds, so that all of them are royal.
const ANY_NUMBER: usize = 64;

pub fn region(grid: &Grid, squares: SquareSet) -> String {
    if squares == grid.squares() {
        (1..=grid.ranks()).map(|rank| format!("*{rank}")).collect::<Vec<_>>().join(" ")
    } else {
        variant::region::write(grid, squares)
    }
}

struct Writer<'a> {
    variant: &'a Variant,
    types: &'a Types<'a>,
    lines: &'a mut Lines,
}

pub fn write(variant: &Variant, types: &Types, lines: &mut Lines) -> Result<(), String> {
    let mut writer = Writer { variant, types, lines };
    writer.lines.set("startFen", variant.start_fen());
    writer.pawns();
    writer.promotions();
    writer.castling();
    writer.hands();
    writer.reach()?;
    writer.extinction()?;
    writer.endings();
    writer.other_rules();
    Ok(())
}

impl Writer<'_> {
    fn letter(&self, role: Role) -> char {
        self.variant.kind(role).letter.to_ascii_lowercase()
    }

    fn in_play(&self) -> impl Iterator<Item = Role> {
        self.variant.roles().filter(|&role| self.variant.kind(role).appears)
    }

    fn letters(&self, roles: RoleSet) -> String {
        let letters = self.in_play().filter(|&it| roles.contains(it)).map(|it| self.letter(it));
        letters.collect::<BTreeSet<char>>().into_iter().collect()
    }

    fn letters_or_any(&self, roles: RoleSet) -> String {
        if roles == RoleSet::ALL { "*".into() } else { self.letters(roles) }
    }

    fn set_regions(&mut self, key: &str, squares: impl Fn(Color) -> SquareSet) {
        for color in Color::ALL {
            self.lines.set(format!("{key}{color}"), region(self.variant.grid(), squares(color)));
        }
    }

    /// Sets an option once if the sides agree, and else for each.
    fn set_sided(&mut self, key: &str, [white, black]: [String; 2]) {
        if white == black {
            self.lines.set(key, white);
        } else {
            self.lines.set(format!("{key}White"), white);
            self.lines.set(format!("{key}Black"), black);
        }
    }

    fn set_letters(&mut self, key: &str, roles: impl Fn(Color) -> RoleSet) {
        self.set_sided(key, Color::ALL.map(|color| self.letters(roles(color))));
    }

    fn pawns(&mut self) {
        let variant = self.variant;
        let pawns = variant.pawns();
        let has_plain_pawn = self.types.role("pawn").is_some();
        let first_squares = |color: Color| {
            let own = variant.roles().map(|it| pawns.first_squares[Piece::new(color, it).index()]);
            let own = own.filter(|_| variant.layout().gates != Gates::FirstMoves);
            let own = own.fold(SquareSet::EMPTY, |all, some| all | some);
            if has_plain_pawn || own.is_empty() { own | pawns.double_step[color] } else { own }
        };
        self.lines.set("doubleStep", Color::ALL.iter().any(|&it| !first_squares(it).is_empty()));
        self.set_regions("doubleStepRegion", first_squares);
        let grid = variant.grid();
        self.set_sided("enPassantRegion", Color::ALL.map(|it| region(grid, pawns.en_passant[it])));
        self.set_letters("enPassantTypes", |color| pawns.en_passant_roles[color]);
        self.set_letters("promotionPawnTypes", |color| pawns.roles[color]);
        self.set_letters("nMoveRuleTypes", |color| pawns.clock_roles.unwrap_or(pawns.roles)[color]);
    }

    fn promotions(&mut self) {
        let variant = self.variant;
        let promotions = &variant.layout().promotions;
        let roles: Vec<Role> = self.in_play().collect();
        let rules = |color| roles.iter().map(move |&role| promotions.of(Piece::new(color, role)));
        let zones = |color| rules(color).flat_map(|it| it.zones.iter().chain(&it.standing));
        let upgrades = |color| rules(color).filter_map(|it| it.upgrade.as_ref());
        self.set_regions("promotionRegion", |color| {
            let squares =
                zones(color).map(|it| it.squares).chain(upgrades(color).map(|it| it.squares));
            squares.fold(SquareSet::EMPTY, |all, some| all | some)
        });
        self.set_letters("promotionPieceTypes", |color| {
            zones(color).fold(RoleSet::EMPTY, |all, zone| all.union(zone.choices))
        });
        let has_zone = |is_optional| {
            Color::ALL.into_iter().flat_map(zones).any(|it| it.is_optional == is_optional)
        };
        // A promotion that is forced only at the end of the zone is one at a dead end.
        let bars_dead_ends = !promotions.allows_dead_ends || has_zone(true) && has_zone(false);
        let pawn_must = has_zone(false) && !has_zone(true)
            || !has_zone(true)
                && self.types.role("pawn").is_none_or(|pawn| {
                    promotions
                        .of(Piece::new(Color::White, pawn))
                        .upgrade
                        .iter()
                        .any(|it| it.is_forced)
                });
        self.lines.set("mandatoryPawnPromotion", pawn_must);
        self.lines.set("sittuyinPromotion", promotions.has_standing);

        let pair = |role: &Role| match variant.kind(*role).mark {
            Mark::Promoted(origin) => {
                Some(format!("{origin}:{}", self.letter(*role)).to_lowercase())
            }
            _ => None,
        };
        let limit = |role: &Role| {
            Some(format!("{}:{}", self.letter(*role), promotions.limits[role.index()]?))
        };
        let pairs: BTreeSet<String> = roles.iter().filter_map(pair).collect();
        let limits: BTreeSet<String> = roles.iter().filter_map(limit).collect();
        for (key, entries) in [("promotedPieceType", pairs), ("promotionLimit", limits)] {
            if !entries.is_empty() {
                self.lines.set(key, Vec::from_iter(entries).join(" "));
            }
        }
        self.lines.set("mandatoryPiecePromotion", upgrades(Color::White).any(|it| it.is_forced));
        self.lines.set("pieceDemotion", promotions.demotes);
        self.lines.set("piecePromotionOnCapture", promotions.needs_capture);
        self.lines.set("immobilityIllegal", bars_dead_ends);
    }

    fn castling(&mut self) {
        let grid = self.variant.grid();
        let castles = &self.variant.layout().castles;
        self.lines.set("castling", !castles.is_empty());
        let Some(first) = castles.first() else { return };
        self.lines.set("castlingKingPiece", 'k');
        self.lines.set("castlingKingFile", grid.file(first.king.from) + 1);
        self.lines.set("castlingRank", grid.relative_rank(first.color, first.king.from) + 1);
        let rooks: RoleSet = castles.iter().map(|castle| castle.rook_role).collect();
        self.set_letters("castlingRookPieces", |_| rooks);
        for (side, is_kingside) in [("Kingside", true), ("Queenside", false)] {
            if let Some(Castle { king, rook, .. }) =
                castles.iter().find(|it| it.is_kingside() == is_kingside)
            {
                self.lines.set(format!("castling{side}File"), grid.file(king.to) + 1);
                self.lines.set(format!("castlingRook{side}File"), grid.file(rook.from) + 1);
            }
        }
    }

    fn hands(&mut self) {
        let variant = self.variant;
        let layout = variant.layout();
        self.lines.set("gating", layout.gates != Gates::None);
        self.lines.set("seirawanGating", layout.gates == Gates::Entry);
        self.lines.set("cambodianMoves", layout.gates == Gates::FirstMoves);
        let Some(drops) = &layout.drops else { return };
        self.lines.set("pieceDrops", !drops.droppable.is_empty());
        self.lines.set("capturesToHand", drops.captures);
        self.lines.set("dropLoop", drops.captures && !drops.demotes);
        self.lines.set("dropChecks", drops.may_check);
        self.lines.set("dropPromoted", variant.roles().any(|it| variant.role_in_hand(it) != it));
        let squares = |color, role| drops.squares[Piece::new(color, role).index()];
        let held: Vec<Role> = variant.roles().filter(|&role| variant.can_be_held(role)).collect();
        let anywhere =
            |color| held.iter().fold(SquareSet::EMPTY, |all, &it| all | squares(color, it));
        self.set_regions("dropRegion", anywhere);
        let first_rank = layout.grid.whole_rank(Color::White, 0);
        if let Some(pawn) = self.types.role("pawn") {
            let zone = layout.promotions.pawn_zone(Piece::new(Color::White, pawn));
            let meets = |other: SquareSet| !(squares(Color::White, pawn) & other).is_empty();
            self.lines.set("firstRankPawnDrops", meets(first_rank));
            self.lines.set("promotionZonePawnDrops", meets(zone));
        }
        let rook = self.types.role("rook").map(|rook| squares(Color::White, rook));
        self.lines.set(
            "sittuyinRookDrop",
            rook == Some(first_rank) && rook != Some(anywhere(Color::White)),
        );
        if let Some((role, most)) =
            held.iter().find_map(|&it| Some((it, drops.per_file[it.index()]?)))
        {
            self.lines.set("dropNoDoubled", self.letter(role));
            self.lines.set("dropNoDoubledCount", most);
        }
        let forced = self.letters(drops.forced[Color::White]);
        self.lines.set("mustDrop", !forced.is_empty());
        self.lines.set("mustDropType", if forced.len() == 1 { &forced } else { "*" });
        self.lines.set("shogiPawnDropMateIllegal", !drops.may_not_mate[Color::White].is_empty());
        self.lines.set("dropOppositeColoredBishop", !drops.both_colors[Color::White].is_empty());
        self.lines.set("castlingDroppedPiece", drops.gives_castling);
    }

    fn reach(&mut self) -> Result<(), String> {
        let Some(goal) = &self.variant.layout().reach else { return Ok(()) };
        let pieces = Color::ALL.map(|color| match self.letters_or_any(goal.roles[color]) {
            _ if goal.squares[color].is_empty() => "*".into(),
            letters => letters,
        });
        if pieces.iter().any(|letters| letters.len() != 1) {
            return Err("it lacks a goal for several kinds of piece, short of all".into());
        }
        self.set_sided("flagPiece", pieces);
        self.set_regions("flagRegion", |color| goal.squares[color]);
        self.lines.set("flagPieceCount", goal.count);
        self.lines.set("flagPieceBlockedWin", goal.or_full);
        self.lines.set("flagMove", !matches!(goal.arrival, Arrival::AtOnce | Arrival::Unattacked));
        let is_safe = matches!(goal.arrival, Arrival::Unattacked | Arrival::UnattackedOrSurvived);
        self.lines.set("flagPieceSafe", is_safe);
        Ok(())
    }

    /// The same options give extinction, and every royal piece that is not the type `king`.
    fn extinction(&mut self) -> Result<(), String> {
        let layout = self.variant.layout();
        let royalty = &layout.royalty;
        let king = self.types.role("king");
        let always = royalty.always.iter().flat_map(|roles| roles.iter());
        let always = self.letters(always.filter(|&role| Some(role) != king).collect());
        let last = self.letters(royalty.last[Color::White].union(royalty.last[Color::Black]));
        let kinds = layout.extinction.as_ref().map(|goal| {
            Color::ALL.map(|color| {
                goal.kinds[color].iter().map(|&it| self.letters_or_any(it)).collect::<String>()
            })
        });
        let royals = format!("{always}{last}");
        if !always.is_empty() && !last.is_empty() {
            return Err(
                "it lacks pieces that are always royal beside others that are so at last".into()
            );
        } else if kinds.as_ref().is_some_and(|[white, black]| white != black) {
            return Err("it lacks an extinction that differs between the sides".into());
        } else if kinds.as_ref().is_some_and(|[kinds, _]| !royals.is_empty() && *kinds != royals) {
            return Err("it lacks an extinction beside royal pieces other than one king".into());
        }
        if !royals.is_empty() {
            let count = match () {
                _ if !last.is_empty() => royalty.last_count - 1,
                _ if royalty.is_usual => 0,
                _ => ANY_NUMBER,
            };
            self.lines.set("extinctionValue", "loss");
            self.lines.set("extinctionPieceTypes", royals);
            self.lines.set("extinctionPieceCount", count);
            self.lines.set("extinctionPseudoRoyal", true);
            self.lines.set("dupleCheck", royalty.duple_check);
        } else if let Some((goal, [kinds, _])) = layout.extinction.as_ref().zip(kinds) {
            self.lines.set("extinctionValue", choice::name_of(&goal.result));
            self.lines.set("extinctionPieceTypes", kinds);
            self.lines.set("extinctionPieceCount", goal.left);
            self.lines.set("extinctionOpponentPieceCount", goal.opponent_needs);
            self.lines.set("extinctionClaim", goal.reply);
        }
        Ok(())
    }

    fn endings(&mut self) {
        let options = self.variant.options();
        let by_count = options.stalemate == Verdict::FewerPieces;
        let stalemate = if by_count { Verdict::Win } else { options.stalemate };
        self.lines.set("checkmateValue", choice::name_of(&options.checkmate));
        self.lines.set("stalemateValue", choice::name_of(&stalemate));
        self.lines.set("stalematePieceCount", by_count);
        self.lines.set("checkCounting", options.checks_to_win != 0);
        self.lines.set("nMoveRule", options.no_progress_plies / 2);
        self.lines.set("nFoldRule", options.repetition_count);
        // This is the result for the side to move, or with the next option for White.
        let repetition = match options.repetition_loser {
            Loser::Nobody if options.repetition == Verdict::Win => "loss",
            Loser::Nobody => "draw",
            Loser::White => "loss",
            Loser::Mover | Loser::Black => "win",
        };
        self.lines.set("nFoldValue", repetition);
        let is_absolute = matches!(options.repetition_loser, Loser::White | Loser::Black);
        self.lines.set("nFoldValueAbsolute", is_absolute);
        self.lines.set("perpetualCheckIllegal", options.perpetual_check_loses);
        self.lines.set("moveRepetitionIllegal", options.shuttling_loses);
        self.lines
            .set("chasingRule", if self.variant.layout().chase.is_some() { "axf" } else { "none" });
        self.lines.set("countingRule", choice::name_of(&options.counting));
        let tiebreak = match options.tiebreak {
            Tiebreak::None => "none",
            Tiebreak::White => "whitedrawodds",
            Tiebreak::Black => "blackdrawodds",
            Tiebreak::Pieces => "unweighted",
            Tiebreak::Points => "janggi",
        };
        self.lines.set("materialCounting", tiebreak);
    }

    fn other_rules(&mut self) {
        let options = self.variant.options();
        self.lines.set("mustCapture", options.must_capture);
        self.lines.set("checking", options.may_check);
        self.lines.set("blastOnCapture", options.explosions);
        self.lines.set("chess960", options.shuffle);
        self.lines.set("flyingGeneral", options.facing_kings == Facing::Illegal);
        self.lines.set("bikjangRule", options.facing_kings == Facing::Bikjang);
        self.lines.set("makpongRule", !options.king_may_flee);
        self.lines.set("oppositeCastling", options.opposite_castling);
        self.lines.set("castlingWins", &options.castling_wins);
        self.lines.set("pass", options.passing == Passing::Always);
        self.lines.set("passOnStalemate", options.passing == Passing::WhenStuck);
    }
}
