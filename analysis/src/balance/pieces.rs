//! What an extra piece of each kind goes with: a logistic regression of the result on material.
//!
//! The positions of a game share its result, so errors are clustered by game (Liang and Zeger, 1986).

use andernach_arena::elo::{ELO_PER_LOGIT, Z95};
use andernach_rules::{Color, ColorRule, Game, Role, Variant};
use andernach_search::WhiteValue;
use nalgebra::{DMatrix, DVector};
use serde::Serialize;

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
        let (mut lead, mut pieces) = ([0; Role::LIMIT], 0);
        for piece in game.board().iter().flatten() {
            lead[piece.role().index()] += piece.color().pick(1, -1);
            pieces += 1;
        }
        let board = game.variant().start_fen().chars().take_while(|&c| c != ' ');
        let is_endgame = 3 * (pieces - 2) <= board.filter(char::is_ascii_alphabetic).count() - 2;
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
    pub pieces: Vec<PieceValue>,
    /// Of the pieces' `elo`, for any other comparison between them.
    pub covariance: Vec<Vec<f64>>,
}

impl PieceValues {
    /// One piece's value in terms of another's, with its interval by the delta method, if the
    /// other is clearly worth something.
    pub fn ratio(&self, piece: &str, unit: &str) -> Option<(f64, [f64; 2])> {
        let [a, b] =
            [piece, unit].map(|name| self.pieces.iter().position(|value| value.piece == name));
        let (a, b, c) = (a?, b?, &self.covariance);
        let (unit, ratio) = (self.pieces[b].elo, self.pieces[a].elo / self.pieces[b].elo);
        let reach = Z95
            * (c[a][a] - 2.0 * ratio * c[a][b] + ratio * ratio * c[b][b]).max(0.0).sqrt()
            / unit;
        (unit > 5.0 * c[b][b].sqrt()).then_some((ratio, [ratio - reach, ratio + reach]))
    }
}

/// Sampled positions, game by game. When there are too many, every other game goes, so that those
/// of the last net count as much as those of the first.
pub struct Material {
    games: Vec<Vec<Sample>>,
    room: usize,
    held: usize,
    seen: usize,
    stride: usize,
}

impl Material {
    pub fn new(room: usize) -> Material {
        Material { games: Vec::new(), room, held: 0, seen: 0, stride: 1 }
    }

    pub fn add(&mut self, game: Vec<Sample>) {
        if self.seen.is_multiple_of(self.stride) {
            self.held += game.len();
            self.games.push(game);
        }
        self.seen += 1;
        if self.held > self.room {
            self.games = std::mem::take(&mut self.games).into_iter().step_by(2).collect();
            (self.held, self.stride) = (self.games.iter().map(Vec::len).sum(), 2 * self.stride);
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
            .map(|game| game.iter().filter(|sample| belongs(sample)).collect::<Vec<_>>());
        let games: Vec<Vec<&Sample>> = games.filter(|game| !game.is_empty()).collect();
        let varies = |&role: &usize| {
            let with = |uneven: bool| {
                games
                    .iter()
                    .filter(|game| game.iter().any(|s| (s.lead[role] != 0) == uneven))
                    .count()
            };
            with(true).min(with(false)) >= LEAST_GAMES
        };
        let roles: Vec<usize> = (0..variant.pieces().len()).filter(varies).collect();
        let (weights, covariance) = regress(&games, &roles)?;

        let covariance = covariance * ELO_PER_LOGIT.powi(2);
        let value = |(i, &role): (usize, &usize)| {
            let (elo, reach) = (weights[i] * ELO_PER_LOGIT, Z95 * covariance[(i, i)].sqrt());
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
fn regress(games: &[Vec<&Sample>], roles: &[usize]) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let size = roles.len() + 2;
    let (mut weights, mut inputs) = (DVector::zeros(size), DVector::from_element(size, 1.0));
    for _ in 0..25 {
        let (mut slope, mut information, mut spread) =
            (DVector::zeros(size), DMatrix::zeros(size, size), DMatrix::zeros(size, size));
        for game in games {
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
            slope += own;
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

    /// Each game repeats one position twenty times, which must not narrow the interval.
    #[test]
    fn known_values_are_covered_although_positions_repeat() {
        let (variant, mut random) =
            (Variant::builtin("chess").unwrap(), andernach_search::seeded(&[5]));
        let (mut covered, mut ratios_covered) = (0, 0);
        for _ in 0..300 {
            let mut material = Material::new(15_000);
            for _ in 0..1000 {
                let mut lead = [0; Role::LIMIT];
                (lead[0], lead[3]) = (random.random_range(-3..=3), random.random_range(-1..=1));
                let elo = 120.0 * f64::from(lead[0]) + 320.0 * f64::from(lead[3]);
                let white_score =
                    f32::from(random.random_bool(andernach_arena::elo::to_score(elo)));
                let sample = |turn| Sample {
                    rule: ColorRule::None,
                    turn,
                    is_endgame: false,
                    lead,
                    white_score,
                };
                material
                    .add((0..20).map(|_| sample(Color::ALL[random.random_range(0..2)])).collect());
            }
            let [fit] = &material.fit(&variant)[..] else { panic!("only \"all\" has samples") };
            let [pawn, rook] = &fit.pieces[..] else { panic!("only two pieces vary") };
            let product = pawn.rooks.expect("a rook counts") * rook.pawns.expect("a pawn counts");
            assert!((product - 1.0).abs() < 1e-9, "{product}");
            let ([low, high], [least, most]) =
                (rook.elo_interval, rook.pawns_interval.expect("a pawn counts"));
            covered += u32::from((low..high).contains(&320.0));
            ratios_covered += u32::from((least..most).contains(&(320.0 / 120.0)));
        }
        assert!(
            [covered, ratios_covered].iter().all(|n| (273..=295).contains(n)),
            "{covered} {ratios_covered}"
        );
    }
}
