//! For each piece on each square, where it can go and what can stop it.
//!
//! The general engine plays by these tables, which `build` fills once for a variant. A piece's
//! [`Reach`] from a square has three parts. Leaps cannot be blocked. A [`Layer`] holds moves that
//! can, and knows which targets a blocker on each square cuts off. A [`Leg`] is a slide that needs
//! a screen, which is a piece to hop over or bounce off.

mod build;

use std::ops::Range;

use super::way::Mode;
use crate::{Move, Piece, Square, SquareSet};

/// Some targets, each with one route. A piece with two routes to a square has two layers.
#[derive(Clone, Debug)]
pub struct Layer {
    pub targets: SquareSet,
    /// The squares that any of the routes pass.
    inner: SquareSet,
    /// Where its part of [`Tables::behind`] and [`Tables::ahead`] starts.
    offset: usize,
    pub mode: Mode,
}

/// A slide that is open only past a screen.
#[derive(Clone, Debug)]
pub struct Leg {
    /// The squares on the way to the screen, which must be empty.
    pub approach: SquareSet,
    /// The squares of the slide itself.
    pub ray: SquareSet,
    /// The square that must be occupied.
    pub screen: SquareSet,
    /// The squares of the ray on which the piece may land.
    targets: SquareSet,
    /// Whether the ray runs to higher squares.
    rises: bool,
    /// How many of the next legs share this one's approach, and so are blocked whenever it is.
    followers: usize,
    pub mode: Mode,
}

impl Leg {
    /// The ray up to and with its first square that is one of these.
    #[inline]
    pub fn until(&self, stops: SquareSet) -> SquareSet {
        let hit = (self.ray & stops).0;
        let open = if self.rises { hit ^ hit.wrapping_sub(1) } else { !0 << (hit | 1).ilog2() };
        self.ray & SquareSet(open)
    }
}

/// The moves of one piece from one square.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Where it captures, and where it moves, whatever else is on the board.
    pub leaps: Targets,
    /// Where it could capture by a layer or a leg.
    pub far: SquareSet,
    layers: Range<u32>,
    legs: Range<u32>,
}

/// The squares that a piece reaches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Targets {
    /// Where it could capture, if an enemy stood there.
    pub captures: SquareSet,
    /// Where it could move, if nothing stood there.
    pub moves: SquareSet,
}

impl Targets {
    #[inline]
    fn add(&mut self, squares: SquareSet, mode: Mode) {
        self.captures |= if mode.captures { squares } else { SquareSet::EMPTY };
        self.moves |= if mode.moves { squares } else { SquareSet::EMPTY };
    }
}

#[derive(Default)]
pub struct Tables {
    area: usize,
    /// By piece and square.
    reaches: Vec<Reach>,
    /// By piece and target, the squares from which it might ever capture there.
    sources: Vec<SquareSet>,
    layers: Vec<Layer>,
    legs: Vec<Leg>,
    /// By layer and square, the targets that a piece there cuts off.
    behind: Vec<SquareSet>,
    /// By layer and target, the squares on the way there.
    ahead: Vec<SquareSet>,
    /// By piece and square, the targets of its double steps.
    double_steps: Vec<SquareSet>,
    /// By square, the squares that touch it.
    pub neighbours: Vec<SquareSet>,
    /// By piece and square, the targets of its first moves, in games where it can lose them.
    first_moves: Vec<SquareSet>,
    /// By square, its file, missing squares included.
    pub files: Vec<SquareSet>,
    light_squares: SquareSet,
}

impl std::fmt::Debug for Tables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tables").finish_non_exhaustive()
    }
}

impl Tables {
    /// Where the tables that go by piece and square have this pair.
    #[inline]
    fn slot(&self, piece: Piece, square: Square) -> usize {
        piece.index() * self.area + square.index()
    }

    #[inline]
    pub fn reach(&self, piece: Piece, from: Square) -> &Reach {
        &self.reaches[self.slot(piece, from)]
    }

    /// The squares from which this piece might ever capture on the target.
    #[inline]
    pub fn sources(&self, piece: Piece, target: Square) -> SquareSet {
        self.sources[self.slot(piece, target)]
    }

    #[inline]
    pub fn is_double_step(&self, piece: Piece, mv: Move) -> bool {
        self.double_steps[self.slot(piece, mv.from)].contains(mv.to)
    }

    #[inline]
    pub fn is_first_move(&self, piece: Piece, mv: Move) -> bool {
        self.first_moves[self.slot(piece, mv.from)].contains(mv.to)
    }

    /// The squares that are as light or as dark as this one.
    pub fn squares_of_color(&self, square: Square) -> SquareSet {
        if self.light_squares.contains(square) { self.light_squares } else { !self.light_squares }
    }

    /// Whether the piece could take this move back on an empty board.
    pub fn can_return(&self, piece: Piece, mv: Move) -> bool {
        self.targets(self.reach(piece, mv.to), SquareSet::EMPTY).moves.contains(mv.from)
    }

    #[inline]
    fn layers(&self, reach: &Reach) -> &[Layer] {
        &self.layers[reach.layers.start as usize..reach.layers.end as usize]
    }

    #[inline]
    pub fn legs(&self, reach: &Reach) -> &[Leg] {
        &self.legs[reach.legs.start as usize..reach.legs.end as usize]
    }

    /// The targets that need no screen.
    #[inline(always)]
    pub fn plain_targets(&self, reach: &Reach, occupied: SquareSet) -> Targets {
        let mut targets = reach.leaps;
        for layer in self.layers(reach) {
            let mut cut_off = SquareSet::EMPTY;
            let blockers = layer.inner & occupied;
            blockers.for_each(|blocker| cut_off |= self.behind[layer.offset + blocker.index()]);
            targets.add(layer.targets & !cut_off, layer.mode);
        }
        targets
    }

    #[inline(always)]
    pub fn targets(&self, reach: &Reach, occupied: SquareSet) -> Targets {
        self.targets_over(reach, occupied, occupied)
    }

    /// The targets if only some of the occupied squares can serve as screens.
    #[inline(always)]
    pub fn targets_over(&self, reach: &Reach, occupied: SquareSet, screens: SquareSet) -> Targets {
        let mut targets = self.plain_targets(reach, occupied);
        if !reach.legs.is_empty() {
            self.add_screened(reach, occupied, screens, &mut targets);
        }
        targets
    }

    fn add_screened(
        &self,
        reach: &Reach,
        occupied: SquareSet,
        screens: SquareSet,
        targets: &mut Targets,
    ) {
        let legs = self.legs(reach);
        let mut next = 0;
        while let Some(leg) = legs.get(next) {
            next += 1;
            if !(leg.approach & occupied).is_empty() {
                next += leg.followers;
            } else if !(leg.screen & screens).is_empty() {
                targets.add(leg.until(occupied) & leg.targets, leg.mode);
            }
        }
    }

    /// For each way in which it might capture on the target, the squares that must be empty, and
    /// any that must hold a screen.
    #[inline]
    pub fn for_each_route(
        &self,
        reach: &Reach,
        target: Square,
        mut found: impl FnMut(SquareSet, SquareSet),
    ) {
        if reach.leaps.captures.contains(target) {
            found(SquareSet::EMPTY, SquareSet::EMPTY);
        }
        if !reach.far.contains(target) {
            return;
        }
        for layer in self.layers(reach) {
            if layer.mode.captures && layer.targets.contains(target) {
                found(self.ahead[layer.offset + target.index()], SquareSet::EMPTY);
            }
        }
        let target = SquareSet::from(target);
        for leg in self.legs(reach) {
            if !(leg.targets & target).is_empty() && leg.mode.captures {
                found(leg.approach | leg.until(target) & !target, leg.screen);
            }
        }
    }
}
