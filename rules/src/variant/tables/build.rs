//! Fills the move tables from a variant's layout.
//!
//! For each piece and square, every way of moving is walked on the empty board. A move that passes
//! no square becomes a leap, one that needs a screen becomes a leg, and the others are packed into
//! as few layers as possible.

use super::{Layer, Leg, Reach, Tables};
use crate::variant::way::{Landing, Mode, Shape, Step, Way, oriented};
use crate::variant::{Gates, Layout};
use crate::{Color, Grid, Piece, Role, Square, SquareSet};

/// The most bytes that a variant's tables may take.
const MAX_BYTES: usize = 128 << 20;

/// One way to reach a target without a screen.
#[derive(Clone, Copy)]
struct Route {
    to: Square,
    /// The squares on the way, which must be empty.
    passed: SquareSet,
    mode: Mode,
}

impl Route {
    /// Whether this route does the same as the other, and is open whenever that is.
    fn covers(&self, other: &Route) -> bool {
        self.to == other.to && self.passed & other.passed == self.passed && self.mode == other.mode
    }
}

fn routes(grid: &Grid, from: Square, way: &Way, course: &[Step]) -> Vec<Route> {
    let route = |Landing { to, passed }| Route { to, passed, mode: way.mode };
    way.landings(grid, from, course).into_iter().map(route).collect()
}

/// The legs of a hop or a bounce in one direction: one for each square at which it could turn or
/// find its screen.
fn legs(grid: &Grid, from: Square, way: &Way, course: &[Step], allowed: SquareSet) -> Vec<Leg> {
    let onward = course[course.len() - 1];
    let mut passed = SquareSet::EMPTY;
    let mut legs = Vec::new();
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
                targets: ray & allowed,
                rises: first > corner,
                followers: 0,
                mode: way.mode,
            });
        }
    }
    for (followers, leg) in legs.iter_mut().rev().enumerate() {
        leg.followers = followers;
    }
    legs
}

impl Tables {
    /// The tables of this layout, or None if they would be too large.
    pub fn new(layout: &Layout) -> Option<Tables> {
        let grid = &layout.grid;
        let area = grid.area();
        let slots = Color::ALL.len() * layout.pieces.len() * area;
        let mut tables = Tables {
            area,
            reaches: vec![Reach::default(); slots],
            sources: vec![SquareSet::EMPTY; slots],
            double_steps: vec![SquareSet::EMPTY; slots],
            neighbours: (0..area).map(|at| grid.neighbours(Square::at(at))).collect(),
            first_moves: vec![SquareSet::EMPTY; slots],
            files: (0..area)
                .map(|at| (at % grid.files()..area).step_by(grid.files()).map(Square::at).collect())
                .collect(),
            light_squares: grid.select(|at| (grid.file(at) + grid.rank(at)) % 2 == 1),
            ..Tables::default()
        };
        for role in (0..layout.pieces.len()).map(Role::at) {
            for color in Color::ALL {
                tables.add_piece(layout, Piece::new(color, role))?;
            }
        }
        Some(tables)
    }

    /// The size of the tables that grow with the pieces' moves.
    fn bytes(&self) -> usize {
        size_of_val(&self.behind[..]) + size_of_val(&self.ahead[..]) + size_of_val(&self.legs[..])
    }

    /// Fills in one piece on every square, or gives None once the tables are too large. White's
    /// piece must come first, since Black's shares its entries if both move alike.
    fn add_piece(&mut self, layout: &Layout, piece: Piece) -> Option<()> {
        let role = piece.role();
        let is_pawn = layout.pawns.roles.iter().any(|pawns| pawns.contains(role));
        let is_shared = piece.color() == Color::Black
            && !is_pawn
            && layout.pieces[role.index()].is_same_for_both_sides();
        for from in layout.grid.squares().iter() {
            let reach = if is_shared {
                self.reach(Piece::new(Color::White, role), from).clone()
            } else {
                self.build_reach(layout, piece, from)
            };
            if self.bytes() > MAX_BYTES {
                return None;
            }
            for to in (reach.far | reach.leaps.captures).iter() {
                let slot = self.slot(piece, to);
                self.sources[slot] |= from.into();
            }
            let slot = self.slot(piece, from);
            self.reaches[slot] = reach;
            self.double_steps[slot] = layout.double_steps(piece, from);
            if layout.gates == Gates::FirstMoves {
                self.first_moves[slot] = layout.first_targets(piece, from);
            }
        }
        Some(())
    }

    /// Appends the layers and legs of one piece on one square, and returns what refers to them.
    fn build_reach(&mut self, layout: &Layout, piece: Piece, from: Square) -> Reach {
        let grid = &layout.grid;
        let first_layer = self.layers.len();
        let first_leg = self.legs.len();
        let mut all_routes = Vec::new();
        let region = layout.pieces[piece.role().index()].region(piece.color());
        for way in layout.ways_from(piece, from) {
            let allowed = region & way.allowed_targets(piece.color(), from);
            if allowed.is_empty() {
                continue;
            }
            for course in &way.courses {
                let course = oriented(course, piece.color());
                match way.shape {
                    Shape::Bounce | Shape::Hop => {
                        self.legs.extend(legs(grid, from, &way, &course, allowed))
                    }
                    _ => {
                        let routes = routes(grid, from, &way, &course).into_iter();
                        all_routes.extend(routes.filter(|route| allowed.contains(route.to)));
                    }
                }
            }
        }

        let mut reach = Reach::default();
        // The shortest come first, since only a shorter route can make another needless.
        all_routes.sort_by_key(|route| route.passed.len());
        for (index, route) in all_routes.iter().enumerate() {
            if route.passed.is_empty() {
                reach.leaps.add(route.to.into(), route.mode);
            } else if !all_routes[..index].iter().any(|earlier| earlier.covers(route)) {
                self.add_route(first_layer, *route);
            }
        }
        for layer in &self.layers[first_layer..] {
            if layer.mode.captures {
                reach.far |= layer.targets;
            }
        }
        for leg in &self.legs[first_leg..] {
            if leg.mode.captures {
                reach.far |= leg.targets;
            }
        }
        reach.layers = first_layer as u32..self.layers.len() as u32;
        reach.legs = first_leg as u32..self.legs.len() as u32;
        reach
    }

    /// Puts a route in the first layer from `first_layer` on that lacks its target, or in a new
    /// one.
    fn add_route(&mut self, first_layer: usize, Route { to, passed, mode }: Route) {
        let fits = |layer: &Layer| layer.mode == mode && !layer.targets.contains(to);
        let index = match self.layers[first_layer..].iter().position(fits) {
            Some(index) => first_layer + index,
            None => self.add_layer(mode),
        };
        let layer = &mut self.layers[index];
        layer.targets |= to.into();
        layer.inner |= passed;
        self.ahead[layer.offset + to.index()] = passed;
        for square in passed.iter() {
            self.behind[layer.offset + square.index()] |= to.into();
        }
    }

    /// Appends an empty layer, and returns its index.
    fn add_layer(&mut self, mode: Mode) -> usize {
        let offset = self.behind.len();
        self.behind.resize(offset + self.area, SquareSet::EMPTY);
        self.ahead.resize(offset + self.area, SquareSet::EMPTY);
        self.layers.push(Layer {
            targets: SquareSet::EMPTY,
            inner: SquareSet::EMPTY,
            offset,
            mode,
        });
        self.layers.len() - 1
    }
}
