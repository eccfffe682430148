//! A plot's axes: their ranges, their ticks and the ticks' labels.

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::Ranged;

/// With more names than this, only every second or third gets a tick.
const MAX_NAMED_TICKS: usize = 40;
/// The room around the values, as a part of their range, and its least size.
const MARGIN: f64 = 0.05;
const MIN_MARGIN: f64 = 0.002;

/// Each holds its title.
#[derive(Clone, Debug)]
pub enum Axis {
    Number(String),
    /// For fractions.
    Percent(String),
    /// The values 0, 1, 2 and so on have these names.
    Names(String, Vec<String>),
}

/// A range with its ticks, at whole numbers where those have names.
pub struct Scale {
    range: RangedCoordf64,
    /// How many there are.
    names: Option<usize>,
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        self.range.map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match self.names {
            Some(count) => (0..count)
                .step_by(count.div_ceil(MAX_NAMED_TICKS).max(1))
                .map(|i| i as f64)
                .collect(),
            None => self.range.key_points(hint),
        }
    }

    fn range(&self) -> std::ops::Range<f64> {
        self.range.range()
    }
}

impl Axis {
    pub(super) fn title(&self) -> &str {
        let (Axis::Number(title) | Axis::Percent(title) | Axis::Names(title, _)) = self;
        title
    }

    /// The characters that its names take side by side, each as wide as the widest.
    pub(super) fn width_of_names(&self) -> usize {
        let Axis::Names(_, names) = self else { return 0 };
        names.len() * names.iter().map(|name| name.len() + 1).max().unwrap_or(0)
    }

    pub(super) fn label(&self, value: f64) -> String {
        // Rounding hides the error of binary fractions, and adding 0 turns -0 into 0.
        let tidy = |value: f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
        match self {
            Axis::Number(_) => tidy(value),
            Axis::Percent(_) => tidy(100.0 * value) + "%",
            Axis::Names(_, names) => names.get(value as usize).cloned().unwrap_or_default(),
        }
    }

    /// A range that holds all the values.
    pub(super) fn scale(&self, values: impl Iterator<Item = f64>) -> Scale {
        if let Axis::Names(_, names) = self {
            return Scale {
                range: (-0.5..names.len().max(1) as f64 - 0.5).into(),
                names: Some(names.len()),
            };
        }
        let finite: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        let low = finite.iter().copied().reduce(f64::min).unwrap_or(0.0);
        let high = finite.iter().copied().reduce(f64::max).unwrap_or(1.0);
        let margin = (MARGIN * (high - low)).max(MIN_MARGIN);
        let start = if low == 0.0 { low } else { low - margin };
        Scale { range: (start..high + margin).into(), names: None }
    }
}
