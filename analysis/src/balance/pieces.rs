//! What an extra piece of each kind goes with: a logistic regression of the result on material.
//!
//! The positions of a game share its result, so errors are clustered by game (Liang and Zeger, 1986).
//! The games of a training run share its net, so several runs are the clusters, with Student's t.

use std::collections::{BTreeMap, BTreeSet};

use andernach_arena::elo::ELO_PER_LOGIT;
use andernach_rules::{Color, ColorRule, Game, Piece, Role, Variant};
use andernach_search::WhiteValue;
use nalgebra::{DMatrix, DVector};
use serde::Serialize;

use crate::estimate::quantile;

/// A piece gets a value only if it is unevenly held in so many games.
const LEAST_GAMES: usize = 30;

#[derive(Clone, Debug)]
pub struct Sample {
    rule: ColorRule,
    turn: Color,
    /// Whether a third or fewer of the starting pieces are left.
    is_endgame: bool,
    /// By role, White's pieces less Black's.
    lead: [i8; Role::LIMIT],
    white_score: f32,
}

impl Sample {
    pub fn of(game: &Game, result: WhiteValue) -> Sample {
        let variant = game.variant();
        let all = variant.roles().flat_map(|role| Color::ALL.map(|color| Piece::new(color, role)));
        let held = all.flat_map(|piece| std::iter::repeat_n(piece, game.in_hand(piece)));
        let mut lead = [0i8; Role::LIMIT];
        let mut pieces = 0usize;
        for piece in game.board().iter().flatten().copied().chain(held) {
            // A promoted piece counts with the others of its kind.
            let role = variant.role(variant.letter(piece)).unwrap_or(piece.role());
            lead[role.index()] = lead[role.index()].saturating_add(piece.color().pick(1, -1));
            pieces += 1;
        }
        let board = variant.start_fen().chars().take_while(|&c| c != ' ');
        let at_start = board.filter(char::is_ascii_alphabetic).count();
        let is_endgame = 3 * pieces.saturating_sub(2) <= at_start.saturating_sub(2);
        let white_score = result.for_mover(Color::White).score();
        Sample { rule: game.phase().rule, turn: game.turn(), is_endgame, lead, white_score }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct PieceValue {
    pub piece: String,
    /// The lead in Elo that goes with having one more of it.
    pub elo: f64,
    pub elo_interval: [f64; 2],
    /// Only if a pawn is clearly worth something.
    pub pawns: Option<f64>,
    pub pawns_interval: Option<[f64; 2]>,
    /// Likewise. A strong piece is measured more closely against a rook than against a pawn.
    pub rooks: Option<f64>,
    pub rooks_interval: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PieceValues {
    /// A phase's rule, `all` or `endgame`.
    pub stage: String,
    pub games: usize,
    /// The independently trained nets that played them.
    pub runs: usize,
    pub pieces: Vec<PieceValue>,
    /// Of the pieces' `elo`, for any other comparison between them.
    pub covariance: Vec<Vec<f64>>,
}

/// The standard errors in half a 95% interval.
fn errors_in_reach(runs: usize) -> f64 {
    quantile(if runs > 1 { runs as f64 - 1.0 } else { f64::INFINITY }, 0.975)
}

impl PieceValues {
    pub fn value_of(&self, piece: &str) -> Option<&PieceValue> {
        self.pieces.iter().find(|value| value.piece == piece)
    }

    /// One piece's value in terms of another's, with its interval by the delta method, if the
    /// other is clearly worth something.
    pub fn ratio(&self, piece: &str, unit: &str) -> Option<(f64, [f64; 2])> {
        let [a, b] =
            [piece, unit].map(|name| self.pieces.iter().position(|value| value.piece == name));
        let (a, b, c) = (a?, b?, &self.covariance);
        let (unit, ratio) = (self.pieces[b].elo, self.pieces[a].elo / self.pieces[b].elo);
        let errors = errors_in_reach(self.runs);
        let reach = errors
            * (c[a][a] - 2.0 * ratio * c[a][b] + ratio * ratio * c[b][b]).max(0.0).sqrt()
            / unit;
        (unit > 2.5 * errors * c[b][b].sqrt()).then_some((ratio, [ratio - reach, ratio + reach]))
    }
}

/// A game's positions, and the run whose net played it.
type Sampled<S> = (Option<u64>, Vec<S>);

/// Sampled positions, game by game. When there are too many, every other game goes, so that those
/// of the last net count as much as those of the first.
pub struct Material {
    games: Vec<Sampled<Sample>>,
    room: usize,
    held: usize,
    seen: usize,
    stride: usize,
}

impl Material {
    pub fn new(room: usize) -> Material {
        Material { games: Vec::new(), room, held: 0, seen: 0, stride: 1 }
    }

    pub fn add(&mut self, run: Option<u64>, game: Vec<Sample>) {
        if self.seen.is_multiple_of(self.stride) {
            self.held += game.len();
            self.games.push((run, game));
        }
        self.seen += 1;
        if self.held > self.room {
            self.games = std::mem::take(&mut self.games).into_iter().step_by(2).collect();
            (self.held, self.stride) =
                (self.games.iter().map(|(_, game)| game.len()).sum(), 2 * self.stride);
        }
    }

    pub fn fit(&self, variant: &Variant) -> Vec<PieceValues> {
        let rules = variant.color_rules();
        let phases = rules.iter().filter(|_| rules.len() > 1);
        let mut fits: Vec<_> =
            phases.map(|&rule| self.fit_stage(variant, rule.name(), |s| s.rule == rule)).collect();
        fits.push(self.fit_stage(variant, "all", |_| true));
        fits.push(self.fit_stage(variant, "endgame", |sample| sample.is_endgame));
        fits.into_iter().flatten().collect()
    }

    fn fit_stage(
        &self,
        variant: &Variant,
        stage: &str,
        belongs: impl Fn(&Sample) -> bool,
    ) -> Option<PieceValues> {
        let games = self
            .games
            .iter()
            .map(|(run, game)| (*run, game.iter().filter(|s| belongs(s)).collect::<Vec<_>>()));
        let games: Vec<Sampled<&Sample>> = games.filter(|(_, game)| !game.is_empty()).collect();
        let runs = games.iter().map(|(run, _)| run).collect::<BTreeSet<_>>().len();
        let varies = |&role: &usize| {
            let with = |uneven: bool| {
                games
                    .iter()
                    .filter(|(_, game)| game.iter().any(|s| (s.lead[role] != 0) == uneven))
                    .count()
            };
            with(true).min(with(false)) >= LEAST_GAMES
        };
        let roles: Vec<usize> = (0..variant.pieces().len()).filter(varies).collect();
        let (weights, covariance) = regress(&games, runs, &roles)?;

        let covariance = covariance * ELO_PER_LOGIT.powi(2);
        let value = |(i, &role): (usize, &usize)| {
            let (elo, reach) =
                (weights[i] * ELO_PER_LOGIT, errors_in_reach(runs) * covariance[(i, i)].sqrt());
            let piece = variant.pieces()[role].name.clone();
            PieceValue {
                piece,
                elo,
                elo_interval: [elo - reach, elo + reach],
                pawns: None,
                pawns_interval: None,
                rooks: None,
                rooks_interval: None,
            }
        };
        let mut values = PieceValues {
            stage: stage.into(),
            games: games.len(),
            runs,
            pieces: roles.iter().enumerate().map(value).collect(),
            covariance: (0..roles.len())
                .map(|i| (0..roles.len()).map(|j| covariance[(i, j)]).collect())
                .collect(),
        };
        for index in 0..roles.len() {
            let [pawns, rooks] = [&*variant.pieces()[0].name, "rook"]
                .map(|unit| values.ratio(&values.pieces[index].piece, unit));
            let value = &mut values.pieces[index];
            (value.pawns, value.pawns_interval) = pawns.unzip();
            (value.rooks, value.rooks_interval) = rooks.unzip();
        }
        (!roles.is_empty()).then_some(values)
    }
}

/// The weights of these roles, of being White and of having the move, with their covariance. None
/// if the games do not settle them, as when more material always won.
fn regress(
    games: &[Sampled<&Sample>],
    runs: usize,
    roles: &[usize],
) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let size = roles.len() + 2;
    let (mut weights, mut inputs) = (DVector::zeros(size), DVector::from_element(size, 1.0));
    for _ in 0..25 {
        let (mut slope, mut information, mut spread) =
            (DVector::zeros(size), DMatrix::zeros(size, size), DMatrix::zeros(size, size));
        let mut by_run = BTreeMap::new();
        for (run, game) in games {
            let mut own = DVector::zeros(size);
            for sample in game {
                roles
                    .iter()
                    .enumerate()
                    .for_each(|(i, &role)| inputs[i] = sample.lead[role].into());
                inputs[size - 1] = sample.turn.pick(1.0, -1.0);
                let expected = 1.0 / (1.0 + f64::exp(-weights.dot(&inputs)));
                own.axpy(f64::from(sample.white_score) - expected, &inputs, 1.0);
                information.ger(expected * (1.0 - expected), &inputs, &inputs, 1.0);
            }
            spread.ger(1.0, &own, &own, 1.0);
            *by_run.entry(run).or_insert_with(|| DVector::zeros(size)) += &own;
            slope += own;
        }
        if runs > 1 {
            let runs = runs as f64;
            spread.fill(0.0);
            by_run.values().for_each(|own| spread.ger(runs / (runs - 1.0), own, own, 1.0));
        }
        let inverse = information.cholesky()?.inverse();
        let step = &inverse * slope;
        weights += &step;
        if step.amax() < 1e-6 {
            return Some((weights, &inverse * spread * &inverse));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    /// How often in 300 fits a rook's Elo, and its worth in pawns, is covered. Each game repeats one
    /// position, and each run's rook strays by up to so much; neither may narrow the intervals.
    fn coverage(runs: u64, repeats: usize, stray: f64) -> [u32; 2] {
        let (variant, mut random) =
            (Variant::builtin("chess").unwrap(), andernach_search::seeded(&[5]));
        let (mut covered, mut ratios_covered) = (0, 0);
        for _ in 0..300 {
            let mut material = Material::new(15_000);
            for run in 0..runs {
                let rook = 320.0 + stray * random.random_range(-1.0..1.0);
                for _ in 0..1000 {
                    let mut lead = [0; Role::LIMIT];
                    (lead[0], lead[3]) = (random.random_range(-3..=3), random.random_range(-1..=1));
                    let elo = 120.0 * f64::from(lead[0]) + rook * f64::from(lead[3]);
                    let white_score =
                        f32::from(random.random_bool(andernach_arena::elo::to_score(elo)));
                    let sample = |_| Sample {
                        rule: ColorRule::None,
                        turn: Color::ALL[random.random_range(0..2)],
                        is_endgame: false,
                        lead,
                        white_score,
                    };
                    material.add(Some(run), (0..repeats).map(sample).collect());
                }
            }
            let [fit] = &material.fit(&variant)[..] else { panic!("only \"all\" has samples") };
            let [pawn, rook] = &fit.pieces[..] else { panic!("only two pieces vary") };
            if let Some(product) = pawn.rooks.zip(rook.pawns).map(|(a, b)| a * b) {
                assert!((product - 1.0).abs() < 1e-9, "{product}");
            } else {
                assert!(stray > 0.0, "a rook counts");
            }
            let ([low, high], [least, most]) =
                (rook.elo_interval, rook.pawns_interval.expect("a pawn counts"));
            covered += u32::from((low..high).contains(&320.0));
            ratios_covered += u32::from((least..most).contains(&(320.0 / 120.0)));
        }
        [covered, ratios_covered]
    }

    #[test]
    fn known_values_are_covered_although_positions_repeat_or_runs_differ() {
        for covered in [coverage(1, 20, 0.0), coverage(6, 1, 100.0)] {
            assert!(covered.iter().all(|n| (273..=295).contains(n)), "{covered:?}");
        }
    }
}
