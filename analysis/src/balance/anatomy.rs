//! How games go, apart from who wins them: their endings, lengths, captures and material.
//!
//! A worker's thread replays each game into an [`Observation`], which is the slow part. One
//! [`AnatomyBuilder`] then sums those up in order, and hands on what its neighbours in this
//! folder keep count of.

use std::collections::BTreeMap;

use andernach_rules::pgn::GameResult;
use andernach_rules::{Color, ColorRule, Game, Variant};
use andernach_search::{Evaluator, WhiteValue};
use serde::Serialize;

use super::calibration::{Calibration, CalibrationBuilder, Forecast};
use super::drama::{Course, Drama, DramaBuilder};
use super::pieces::{Material, PieceValues, Sample};
use super::short_wins::{ShortWins, ShortWinsBuilder};
use crate::Counts;

/// Every so-manyth position goes into the fit of piece values. It is odd, so both sides get turns.
const STRIDE: usize = 7;
/// The fit keeps its positions in memory, so it uses at most so many.
const MAX_SAMPLES: usize = 2_000_000;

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
    pub short_wins: ShortWins,
    #[serde(flatten)]
    pub drama: Drama,
    /// The first game of the median length.
    #[serde(skip)]
    pub typical: Option<Game>,
}

/// The length that this part of the games does not exceed.
fn quantile(lengths: &BTreeMap<usize, u64>, part: f64) -> usize {
    let wanted = part * lengths.values().sum::<u64>() as f64;
    let mut games_so_far = 0;
    for (&length, &games) in lengths {
        games_so_far += games;
        if games_so_far as f64 >= wanted {
            return length;
        }
    }
    0
}

impl Anatomy {
    /// The length in plies that this part of the games does not exceed.
    pub fn length_quantile(&self, part: f64) -> usize {
        quantile(&self.lengths, part)
    }

    pub fn shortest_win(&self) -> Option<&Game> {
        let examples = self.endings.iter().map(|ending| &ending.example);
        let wins = examples.filter(|game| game.outcome().is_some_and(|end| end.winner.is_some()));
        wins.min_by_key(|game| game.ply())
    }
}

/// What one game adds.
pub struct Observation {
    game: Game,
    first_ply: usize,
    captures: u64,
    last_rule: ColorRule,
    /// The number of legal moves at each ply.
    choices: Vec<u32>,
    forecasts: Vec<Forecast>,
    course: Option<Course>,
    samples: Vec<Sample>,
}

impl Observation {
    /// Of the game from this ply of its history on. Without a net it has no forecasts or course.
    pub fn of(game: &Game, first_ply: usize, mut net: Option<&mut dyn Evaluator>) -> Observation {
        let mut seen = Observation {
            game: game.clone(),
            first_ply,
            captures: 0,
            last_rule: game.phase().rule,
            choices: Vec::new(),
            forecasts: Vec::new(),
            course: None,
            samples: Vec::new(),
        };
        let result = game.outcome().map(WhiteValue::of);
        // The hash picks the sampled plies, so that no point of the cycle is favoured.
        let sampled = game.key() as usize % STRIDE;
        let mut white_scores = Vec::new();
        let mut cursor = game.clone();
        cursor.rewind(first_ply);
        for (ply, &mv) in game.history()[first_ply..].iter().enumerate() {
            let survey = cursor.survey();
            let mover = cursor.turn();
            seen.choices.push(survey.moves);
            seen.last_rule = cursor.phase().rule;
            seen.captures += u64::from(cursor.victim(mv).is_some());
            if let Some(result) = result {
                if let Some(net) = &mut net {
                    let value = net.value(&cursor, &survey);
                    white_scores.push(value.for_white(mover).for_mover(Color::White).score());
                    seen.forecasts.push(Forecast {
                        phase: seen.last_rule,
                        predicted: value.score(),
                        actual: result.for_mover(mover).score(),
                    });
                }
                if ply % STRIDE == sampled {
                    seen.samples.push(Sample::of(&cursor, result));
                }
            }
            cursor.play_unchecked(mv);
        }
        seen.course = Course::of(&white_scores, game.outcome().and_then(|end| end.winner));
        seen
    }
}

pub struct AnatomyBuilder {
    variant: Variant,
    endings: BTreeMap<(ColorRule, &'static str), Ending>,
    lengths: BTreeMap<usize, u64>,
    /// The first game of each length, since the median is known only at the end.
    first_by_length: BTreeMap<usize, Game>,
    captures: u64,
    games_without_capture: u64,
    calibration: CalibrationBuilder,
    material: Material,
    short_wins: ShortWinsBuilder,
    drama: DramaBuilder,
}

impl AnatomyBuilder {
    pub fn new(start: &Game) -> AnatomyBuilder {
        AnatomyBuilder {
            variant: start.variant().clone(),
            endings: BTreeMap::new(),
            lengths: BTreeMap::new(),
            first_by_length: BTreeMap::new(),
            captures: 0,
            games_without_capture: 0,
            calibration: CalibrationBuilder::default(),
            material: Material::new(MAX_SAMPLES),
            short_wins: ShortWinsBuilder::new(start),
            drama: DramaBuilder::default(),
        }
    }

    fn add_ending(&mut self, game: &Game, phase: ColorRule) {
        let outcome = game.outcome();
        let reason = outcome.map_or("unfinished", |outcome| outcome.reason.name());
        let first = || Ending { phase, reason, counts: Counts::default(), example: game.clone() };
        let ending = self.endings.entry((phase, reason)).or_insert_with(first);
        ending.counts.add(GameResult::of(outcome));
        if game.ply() < ending.example.ply() {
            ending.example = game.clone();
        }
    }

    /// `run` is that of the net which played the game.
    pub fn add(&mut self, run: Option<u64>, seen: Observation) {
        self.add_ending(&seen.game, seen.last_rule);
        self.captures += seen.captures;
        self.games_without_capture += u64::from(seen.captures == 0);
        for forecast in seen.forecasts {
            self.calibration.add(forecast);
        }
        self.material.add(run, seen.samples);
        self.short_wins.add(&seen.game, seen.first_ply);
        self.drama.add(&seen.game, &seen.choices, seen.course);
        let plies = seen.game.history().len() - seen.first_ply;
        *self.lengths.entry(plies).or_default() += 1;
        self.first_by_length.entry(plies).or_insert(seen.game);
    }

    pub fn finish(mut self) -> Anatomy {
        Anatomy {
            typical: self.first_by_length.remove(&quantile(&self.lengths, 0.5)),
            endings: self.endings.into_values().collect(),
            lengths: self.lengths,
            captures: self.captures,
            games_without_capture: self.games_without_capture,
            calibration: self.calibration.finish(),
            piece_values: self.material.fit(&self.variant),
            short_wins: self.short_wins.finish(),
            drama: self.drama.finish(),
        }
    }
}
