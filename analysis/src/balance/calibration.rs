//! How well a net's values foretell results: positions are binned by the score that it expected
//! for the mover, and each bin is compared with the score that the mover got.

use std::collections::BTreeMap;

use andernach_rules::ColorRule;
use serde::Serialize;

const BINS: usize = 10;

/// The mover's score in one position.
pub struct Forecast {
    pub phase: ColorRule,
    pub predicted: f32,
    pub actual: f32,
}

#[derive(Clone, Copy, Debug, Serialize)]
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

#[derive(Clone, Copy, Default)]
struct Sums {
    positions: u64,
    predicted: f64,
    actual: f64,
}

impl Sums {
    fn means(&self) -> Bin {
        let positions = self.positions as f64;
        Bin {
            positions: self.positions,
            predicted: self.predicted / positions,
            actual: self.actual / positions,
        }
    }
}

#[derive(Default)]
pub struct CalibrationBuilder(BTreeMap<ColorRule, [Sums; BINS]>);

impl CalibrationBuilder {
    pub fn add(&mut self, forecast: Forecast) {
        let bin = ((forecast.predicted * BINS as f32) as usize).min(BINS - 1);
        let sums = &mut self.0.entry(forecast.phase).or_default()[bin];
        sums.positions += 1;
        sums.predicted += f64::from(forecast.predicted);
        sums.actual += f64::from(forecast.actual);
    }

    /// For each phase.
    pub fn finish(self) -> Vec<Calibration> {
        let calibration = |(phase, bins): (ColorRule, [Sums; BINS])| {
            let positions: u64 = bins.iter().map(|bin| bin.positions).sum();
            let gaps: f64 = bins.iter().map(|bin| (bin.predicted - bin.actual).abs()).sum();
            let bins = bins.iter().filter(|bin| bin.positions > 0).map(Sums::means).collect();
            Calibration { phase, positions, error: gaps / positions as f64, bins }
        };
        self.0.into_iter().map(calibration).collect()
    }
}
