//! What an extra piece of each kind goes with: a logistic regression of the result on material.
//!
//! [`Material`] collects sampled positions, and fits them for each stage of the game (`regression`).
//! A weight in logits becomes Elo, and the ratio of two weights gives a piece's worth in pawns.

use std::collections::BTreeSet;

use andernach_arena::elo::ELO_PER_LOGIT;
use andernach_rules::{Color, ColorRule, Game, Piece, Role, Variant};
use andernach_search::WhiteValue;
use serde::Serialize;

use super::regression::{self, Cluster, Fit};
use crate::estimate::quantile;

/// A piece gets a value only if it is unevenly held in so many games.
const MIN_GAMES: usize = 30;
/// A piece can be the unit of others if its value is so many half-widths of its interval above 0.
const MIN_UNIT_MARGIN: f64 = 2.5;
const KINGS: usize = 2;

/// One position, with the result of its game.
#[derive(Clone, Debug)]
pub struct Sample {
    rule: ColorRule,
    pub turn: Color,
    /// Whether a third or fewer of the starting pieces are left.
    is_endgame: bool,
    /// By role, White's pieces less Black's.
    pub lead: [i8; Role::LIMIT],
    pub white_score: f32,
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
        let is_endgame = 3 * pieces.saturating_sub(KINGS) <= at_start.saturating_sub(KINGS);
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
    /// Only if a rook is. A strong piece is measured more closely against a rook than against a pawn.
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

/// The standard errors from the middle of a 95% interval to its end.
fn critical_value(runs: usize) -> f64 {
    quantile(if runs > 1 { runs as f64 - 1.0 } else { f64::INFINITY }, 0.975)
}

/// One piece's value in terms of another's.
struct Ratio {
    value: f64,
    interval: [f64; 2],
}

impl PieceValues {
    pub fn value_of(&self, piece: &str) -> Option<&PieceValue> {
        self.pieces.iter().find(|value| value.piece == piece)
    }

    /// The value of the piece at this index in terms of the one called `unit`, if that is clearly
    /// worth something. The interval is by the delta method.
    fn ratio(&self, piece: usize, unit: &str) -> Option<Ratio> {
        let unit = self.pieces.iter().position(|value| value.piece == unit)?;
        let covariance = &self.covariance;
        let unit_elo = self.pieces[unit].elo;
        let value = self.pieces[piece].elo / unit_elo;
        let variance = covariance[piece][piece] - 2.0 * value * covariance[piece][unit]
            + value * value * covariance[unit][unit];
        let critical = critical_value(self.runs);
        let reach = critical * variance.max(0.0).sqrt() / unit_elo;
        let is_clear = unit_elo > MIN_UNIT_MARGIN * critical * covariance[unit][unit].sqrt();
        is_clear.then_some(Ratio { value, interval: [value - reach, value + reach] })
    }

    /// Fills in each piece's worth in pawns and in rooks.
    fn add_ratios(&mut self, pawn: &str) {
        for index in 0..self.pieces.len() {
            if let Some(Ratio { value, interval }) = self.ratio(index, pawn) {
                self.pieces[index].pawns = Some(value);
                self.pieces[index].pawns_interval = Some(interval);
            }
            if let Some(Ratio { value, interval }) = self.ratio(index, "rook") {
                self.pieces[index].rooks = Some(value);
                self.pieces[index].rooks_interval = Some(interval);
            }
        }
    }
}

struct SampledGame {
    /// That of the net which played it.
    run: Option<u64>,
    samples: Vec<Sample>,
}

/// Sampled positions, game by game. When there are too many, every other game goes, so that those
/// of the last net count as much as those of the first.
pub struct Material {
    games: Vec<SampledGame>,
    max_samples: usize,
    /// In `games`.
    samples: usize,
    games_offered: usize,
    /// One game in so many is kept.
    stride: usize,
}

/// Whether enough games have a position in which one side has more of this role, and enough have
/// one in which neither has.
fn varies(games: &[Cluster], role: usize) -> bool {
    let games_with = |is_uneven: bool| {
        let fits = |sample: &&Sample| (sample.lead[role] != 0) == is_uneven;
        games.iter().filter(|game| game.samples.iter().any(fits)).count()
    };
    games_with(true).min(games_with(false)) >= MIN_GAMES
}

impl Material {
    pub fn new(max_samples: usize) -> Material {
        Material { games: Vec::new(), max_samples, samples: 0, games_offered: 0, stride: 1 }
    }

    /// Offers the positions of one game.
    pub fn add(&mut self, run: Option<u64>, samples: Vec<Sample>) {
        if self.games_offered.is_multiple_of(self.stride) {
            self.samples += samples.len();
            self.games.push(SampledGame { run, samples });
        }
        self.games_offered += 1;
        if self.samples > self.max_samples {
            self.games = std::mem::take(&mut self.games).into_iter().step_by(2).collect();
            self.samples = self.games.iter().map(|game| game.samples.len()).sum();
            self.stride *= 2;
        }
    }

    /// For each phase if there are several, for the whole game and for the endgame. A stage that
    /// cannot be fitted is left out.
    pub fn fit(&self, variant: &Variant) -> Vec<PieceValues> {
        let mut fits = Vec::new();
        let rules = variant.color_rules();
        if rules.len() > 1 {
            for &rule in rules.iter() {
                fits.extend(self.fit_stage(variant, rule.name(), |sample| sample.rule == rule));
            }
        }
        fits.extend(self.fit_stage(variant, "all", |_| true));
        fits.extend(self.fit_stage(variant, "endgame", |sample| sample.is_endgame));
        fits
    }

    /// The games that have positions of one stage, with only those.
    fn games_in_stage(&self, belongs: impl Fn(&Sample) -> bool) -> Vec<Cluster<'_>> {
        let mut games = Vec::new();
        for game in &self.games {
            let samples: Vec<_> = game.samples.iter().filter(|sample| belongs(sample)).collect();
            if !samples.is_empty() {
                games.push(Cluster { run: game.run, samples });
            }
        }
        games
    }

    fn fit_stage(
        &self,
        variant: &Variant,
        stage: &str,
        belongs: impl Fn(&Sample) -> bool,
    ) -> Option<PieceValues> {
        let games = self.games_in_stage(belongs);
        let runs = games.iter().map(|game| game.run).collect::<BTreeSet<_>>().len();
        let kinds = variant.pieces();
        let roles: Vec<usize> = (0..kinds.len()).filter(|&role| varies(&games, role)).collect();
        if roles.is_empty() {
            return None;
        }
        let Fit { weights, covariance } = regression::fit(&games, runs, &roles)?;

        let covariance = covariance * ELO_PER_LOGIT.powi(2);
        let value = |(index, &role): (usize, &usize)| {
            let elo = weights[index] * ELO_PER_LOGIT;
            let reach = critical_value(runs) * covariance[(index, index)].sqrt();
            PieceValue {
                piece: kinds[role].name.clone(),
                elo,
                elo_interval: [elo - reach, elo + reach],
                pawns: None,
                pawns_interval: None,
                rooks: None,
                rooks_interval: None,
            }
        };
        let row = |row| (0..roles.len()).map(|column| covariance[(row, column)]).collect();
        let mut values = PieceValues {
            stage: stage.into(),
            games: games.len(),
            runs,
            pieces: roles.iter().enumerate().map(value).collect(),
            covariance: (0..roles.len()).map(row).collect(),
        };
        values.add_ratios(&kinds[0].name);
        Some(values)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    /// How often in 300 fits a rook's Elo, and its worth in pawns, is covered. Each game repeats one
    /// position, and each run's rook strays by up to so much; neither may narrow the intervals.
    fn coverage(runs: u64, repeats: usize, stray: f64) -> [u32; 2] {
        let variant = Variant::builtin("chess").unwrap();
        let mut random = andernach_search::seeded(&[5]);
        let mut covered = 0;
        let mut ratios_covered = 0;
        for _ in 0..300 {
            let mut material = Material::new(15_000);
            for run in 0..runs {
                let rook = 320.0 + stray * random.random_range(-1.0..1.0);
                for _ in 0..1000 {
                    let mut lead = [0; Role::LIMIT];
                    lead[0] = random.random_range(-3..=3);
                    lead[3] = random.random_range(-1..=1);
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
            let [low, high] = rook.elo_interval;
            let [least, most] = rook.pawns_interval.expect("a pawn counts");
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
