//! How games go: their endings, their lengths, and how well the net foresaw their results.

use std::collections::BTreeMap;

use andernach_rules::pgn::GameResult;
use andernach_rules::{ColorRule, Game, Variant};
use andernach_search::{Evaluator, WhiteValue};
use serde::Serialize;

use super::pieces::{Material, PieceValues, Sample};
use crate::Counts;

const BINS: usize = 10;
/// Every so-manyth position goes into the fit of piece values. It is odd, so both sides get turns.
const STRIDE: usize = 7;
/// The fit keeps its positions in memory, so it uses at most so many.
const MOST_SAMPLES: usize = 2_000_000;

#[derive(Clone, Debug, Serialize)]
pub struct Ending {
    /// The rule under which the last move was made.
    pub phase: ColorRule,
    pub reason: &'static str,
    #[serde(flatten)]
    pub counts: Counts,
    /// The shortest such game.
    #[serde(skip)]
    pub example: Game,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Bin {
    pub positions: u64,
    /// The mean score that the net expected for the mover.
    pub predicted: f64,
    /// The mean score that the mover got.
    pub actual: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Calibration {
    pub phase: ColorRule,
    pub positions: u64,
    /// The mean gap between `predicted` and `actual` over the bins, by their positions.
    pub error: f64,
    pub bins: Vec<Bin>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Anatomy {
    pub endings: Vec<Ending>,
    /// How many games had each length in plies.
    pub lengths: BTreeMap<usize, u64>,
    /// In all the games.
    pub captures: u64,
    pub games_without_capture: u64,
    pub calibration: Vec<Calibration>,
    pub piece_values: Vec<PieceValues>,
}

impl Anatomy {
    /// The length that this part of the games does not exceed.
    pub fn length_quantile(&self, part: f64) -> usize {
        let mut left = part * self.lengths.values().sum::<u64>() as f64;
        let reaches = |&(_, &games): &(&usize, &u64)| {
            left -= games as f64;
            left <= 0.0
        };
        self.lengths.iter().find(reaches).map_or(0, |(&length, _)| length)
    }
}

/// What one game adds.
pub struct Observation {
    game: Game,
    plies: usize,
    captures: u64,
    last_rule: ColorRule,
    /// For each position: its rule, and the mover's expected and actual scores.
    forecasts: Vec<(ColorRule, f32, f32)>,
    samples: Vec<Sample>,
}

impl Observation {
    /// Of the game from this ply of its history on.
    pub fn of(game: &Game, first: usize, mut evaluator: Option<&mut dyn Evaluator>) -> Observation {
        let (mut cursor, moves) = (game.clone(), &game.history()[first..]);
        let (mut forecasts, mut samples, mut last_rule) =
            (Vec::new(), Vec::new(), game.phase().rule);
        let result = game.outcome().map(WhiteValue::of);
        cursor.rewind(first);
        let mut captures = 0;
        // The hash picks the sampled plies, so that no point of the cycle is favoured.
        let offset = game.key() as usize % STRIDE;
        for (ply, &mv) in moves.iter().enumerate() {
            last_rule = cursor.phase().rule;
            if let Some(result) = result {
                if let Some(evaluator) = &mut evaluator {
                    let expected = evaluator.value(&cursor, &cursor.survey());
                    forecasts.push((
                        last_rule,
                        expected.score(),
                        result.for_mover(cursor.turn()).score(),
                    ));
                }
                samples.extend((ply % STRIDE == offset).then(|| Sample::of(&cursor, result)));
            }
            captures += u64::from(cursor.victim(mv).is_some());
            cursor.play_unchecked(mv);
        }
        Observation { game: cursor, plies: moves.len(), captures, last_rule, forecasts, samples }
    }
}

/// Sums up observations.
pub struct Dissection {
    variant: Variant,
    endings: BTreeMap<(ColorRule, &'static str), (Counts, Game)>,
    lengths: BTreeMap<usize, u64>,
    captures: u64,
    games_without_capture: u64,
    /// With sums in place of means.
    bins: BTreeMap<ColorRule, [Bin; BINS]>,
    material: Material,
}

impl Dissection {
    pub fn new(start: &Game) -> Dissection {
        let (variant, material) = (start.variant().clone(), Material::new(MOST_SAMPLES));
        Dissection {
            variant,
            endings: BTreeMap::new(),
            lengths: BTreeMap::new(),
            captures: 0,
            games_without_capture: 0,
            bins: BTreeMap::new(),
            material,
        }
    }

    pub fn add(&mut self, run: Option<u64>, observation: Observation) {
        let Observation { game, plies, captures, last_rule, forecasts, samples } = observation;
        self.captures += captures;
        self.games_without_capture += u64::from(captures == 0);
        let outcome = game.outcome();
        let key = (last_rule, outcome.map_or("unfinished", |outcome| outcome.reason.name()));
        let (counts, example) =
            self.endings.entry(key).or_insert_with(|| (Counts::default(), game.clone()));
        counts.add(GameResult::of(outcome));
        if game.ply() < example.ply() {
            *example = game;
        }
        *self.lengths.entry(plies).or_default() += 1;
        for (rule, predicted, actual) in forecasts {
            let bin = &mut self.bins.entry(rule).or_default()
                [((predicted * BINS as f32) as usize).min(BINS - 1)];
            bin.positions += 1;
            bin.predicted += f64::from(predicted);
            bin.actual += f64::from(actual);
        }
        self.material.add(run, samples);
    }

    pub fn finish(self) -> Anatomy {
        let calibration = |(phase, sums): (ColorRule, [Bin; BINS])| {
            let positions: u64 = sums.iter().map(|bin| bin.positions).sum();
            let error = sums.iter().map(|bin| (bin.predicted - bin.actual).abs()).sum::<f64>()
                / positions as f64;
            let mean = |Bin { positions, predicted, actual }: Bin| {
                (positions > 0).then(|| Bin {
                    positions,
                    predicted: predicted / positions as f64,
                    actual: actual / positions as f64,
                })
            };
            Calibration {
                phase,
                positions,
                error,
                bins: sums.into_iter().filter_map(mean).collect(),
            }
        };
        let ending =
            |((phase, reason), (counts, example))| Ending { phase, reason, counts, example };
        Anatomy {
            endings: self.endings.into_iter().map(ending).collect(),
            lengths: self.lengths,
            captures: self.captures,
            games_without_capture: self.games_without_capture,
            calibration: self.bins.into_iter().map(calibration).collect(),
            piece_values: self.material.fit(&self.variant),
        }
    }
}
