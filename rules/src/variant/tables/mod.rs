//! For each piece on each square, where it can go and what can stop it.

use std::ops::Range;

use crate::variant::Layout;
use crate::variant::way::{Mode, Shape, Step, Way};
use crate::{Color, Grid, Move, Piece, Role, Square, SquareSet};

/// The most bytes that a variant's tables may take.
const LARGEST: usize = 128 << 20;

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
    /// These must be empty.
    pub approach: SquareSet,
    pub ray: SquareSet,
    pub screen: SquareSet,
    /// The squares of the ray on which the piece may land.
    targets: SquareSet,
    /// Whether the ray runs to higher squares.
    rises: bool,
    /// So many legs after this one need its approach too.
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

#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Where it captures, and where it moves, whatever else is on the board.
    pub leaps: Targets,
    /// Where it could capture by a layer or a leg.
    pub far: SquareSet,
    layers: Range<u32>,
    legs: Range<u32>,
}

/// Whoever stands there.
#[derive(Clone, Copy, Debug, Default)]
pub struct Targets {
    pub captures: SquareSet,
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
    pub neighbours: Vec<SquareSet>,
}

impl std::fmt::Debug for Tables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tables").finish_non_exhaustive()
    }
}

/// A target, the squares on the way to it, and what the piece may do there.
type Route = (Square, SquareSet, Mode);

fn routes(grid: &Grid, from: Square, way: &Way, course: &[Step]) -> Vec<Route> {
    let route = |(to, passed): (Square, SquareSet)| (to, passed, way.mode);
    way.landings(grid, from, course).into_iter().map(route).collect()
}

fn legs(grid: &Grid, from: Square, way: &Way, course: &[Step]) -> Vec<Leg> {
    let (onward, mut passed, mut legs) = (course[course.len() - 1], SquareSet::EMPTY, Vec::new());
    for corner in grid.path(from, &course[..1], usize::MAX) {
        let (approach, screen) = match way.shape {
            Shape::Hop => (passed, Some(corner)),
            _ => (passed | corner.into(), grid.step(corner, (-onward.0, -onward.1))),
        };
        passed |= corner.into();
        let ray: SquareSet = grid.path(corner, &[onward], way.range).collect();
        if let (Some(screen), Some(first)) = (screen, ray.first()) {
            legs.push(Leg {
                approach,
                ray,
                screen: screen.into(),
                targets: ray,
                rises: first > corner,
                followers: 0,
                mode: way.mode,
            });
        }
    }
    legs.iter_mut().rev().enumerate().for_each(|(followers, leg)| leg.followers = followers);
    legs
}

impl Tables {
    /// None if they would be too large.
    pub fn new(layout: &Layout) -> Option<Tables> {
        let (grid, area) = (&layout.grid, layout.grid.area());
        let slots = 2 * layout.pieces.len() * area;
        let mut tables = Tables {
            area,
            reaches: vec![Reach::default(); slots],
            sources: vec![SquareSet::EMPTY; slots],
            double_steps: vec![SquareSet::EMPTY; slots],
            neighbours: (0..area).map(|at| grid.neighbours(Square::at(at))).collect(),
            ..Tables::default()
        };
        for (role, color) in
            (0..layout.pieces.len()).flat_map(|role| Color::ALL.map(|color| (role, color)))
        {
            let piece = Piece::new(color, Role::at(role));
            let is_pawn = layout.pawns.roles.iter().any(|pawns| pawns.contains(piece.role()));
            let is_shared = color == Color::Black && !is_pawn && layout.pieces[role].turns_alike();
            for from in grid.squares().iter() {
                let reach = match is_shared {
                    true => tables.reach(Piece::new(Color::White, piece.role()), from).clone(),
                    false => tables.build(layout, piece, from),
                };
                for to in (reach.far | reach.leaps.captures).iter() {
                    tables.sources[piece.index() * area + to.index()] |= from.into();
                }
                tables.reaches[piece.index() * area + from.index()] = reach;
                if 2 * size_of_val(&tables.behind[..]) + size_of_val(&tables.legs[..]) > LARGEST {
                    return None;
                }
                tables.double_steps[piece.index() * area + from.index()] =
                    layout.double_steps(piece, from);
            }
        }
        Some(tables)
    }

    fn build(&mut self, layout: &Layout, piece: Piece, from: Square) -> Reach {
        let (grid, sign) = (&layout.grid, piece.color().pick(1, -1));
        let (first_layer, first_leg, mut all) = (self.layers.len(), self.legs.len(), Vec::new());
        for way in layout.ways_from(piece, from) {
            for course in &way.courses {
                // Black sits across the board, so its left is White's right.
                let course: Vec<Step> = course.iter().map(|&(x, y)| (sign * x, sign * y)).collect();
                match way.shape {
                    Shape::Bounce | Shape::Hop => self.legs.extend(legs(grid, from, &way, &course)),
                    _ => all.extend(routes(grid, from, &way, &course)),
                }
            }
        }
        let region = layout.pieces[piece.role().index()].region(piece.color());
        all.retain(|route| region.contains(route.0));
        self.legs[first_leg..].iter_mut().for_each(|leg| leg.targets = leg.ray & region);

        let (mut reach, mut kept) = (Reach::default(), Vec::<Route>::new());
        all.sort_by_key(|route| route.1.len());
        for route @ (to, passed, mode) in all {
            let is_open_too =
                |other: &Route| other.0 == to && other.1 & passed == other.1 && other.2 == mode;
            if passed.is_empty() {
                reach.leaps.add(to.into(), mode);
            } else if !kept.iter().any(is_open_too) {
                self.add_route(first_layer, route);
            }
            kept.push(route);
        }
        let layers = self.layers[first_layer..].iter().map(|layer| (layer.targets, layer.mode));
        let far = layers.chain(self.legs[first_leg..].iter().map(|leg| (leg.targets, leg.mode)));
        reach.far = far
            .filter(|(_, mode)| mode.captures)
            .fold(SquareSet::EMPTY, |all, (targets, _)| all | targets);
        Reach {
            layers: first_layer as u32..self.layers.len() as u32,
            legs: first_leg as u32..self.legs.len() as u32,
            ..reach
        }
    }

    fn add_route(&mut self, first_layer: usize, (to, passed, mode): Route) {
        let fits = |layer: &Layer| layer.mode == mode && !layer.targets.contains(to);
        let index = self.layers[first_layer..]
            .iter()
            .position(fits)
            .map_or(self.layers.len(), |index| first_layer + index);
        if index == self.layers.len() {
            let offset = self.behind.len();
            self.layers.push(Layer {
                targets: SquareSet::EMPTY,
                inner: SquareSet::EMPTY,
                offset,
                mode,
            });
            self.behind.resize(offset + self.area, SquareSet::EMPTY);
            self.ahead.resize(offset + self.area, SquareSet::EMPTY);
        }
        let layer = &mut self.layers[index];
        layer.targets |= to.into();
        layer.inner |= passed;
        self.ahead[layer.offset + to.index()] = passed;
        passed.iter().for_each(|square| self.behind[layer.offset + square.index()] |= to.into());
    }

    #[inline]
    pub fn reach(&self, piece: Piece, from: Square) -> &Reach {
        &self.reaches[piece.index() * self.area + from.index()]
    }

    #[inline]
    pub fn sources(&self, piece: Piece, target: Square) -> SquareSet {
        self.sources[piece.index() * self.area + target.index()]
    }

    #[inline]
    pub fn is_double_step(&self, piece: Piece, mv: Move) -> bool {
        self.double_steps[piece.index() * self.area + mv.from.index()].contains(mv.to)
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
            (layer.inner & occupied)
                .for_each(|blocker| cut_off |= self.behind[layer.offset + blocker.index()]);
            targets.add(layer.targets & !cut_off, layer.mode);
        }
        targets
    }

    #[inline(always)]
    pub fn targets(&self, reach: &Reach, occupied: SquareSet) -> Targets {
        let mut targets = self.plain_targets(reach, occupied);
        if !reach.legs.is_empty() {
            self.add_screened(reach, occupied, &mut targets);
        }
        targets
    }

    fn add_screened(&self, reach: &Reach, occupied: SquareSet, targets: &mut Targets) {
        let (legs, mut next) = (self.legs(reach), 0);
        while let Some(leg) = legs.get(next) {
            next += 1;
            if !(leg.approach & occupied).is_empty() {
                next += leg.followers;
            } else if !(leg.screen & occupied).is_empty() {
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
        for layer in self
            .layers(reach)
            .iter()
            .filter(|layer| layer.mode.captures && layer.targets.contains(target))
        {
            found(self.ahead[layer.offset + target.index()], SquareSet::EMPTY);
        }
        let target = SquareSet::from(target);
        for leg in self
            .legs(reach)
            .iter()
            .filter(|leg| !(leg.targets & target).is_empty() && leg.mode.captures)
        {
            found(leg.approach | leg.until(target) & !target, leg.screen);
        }
    }
}
