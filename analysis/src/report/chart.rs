//! Plots, as SVG.

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// Okabe and Ito's colours, which the colour-blind can tell apart.
const COLORS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
];
const SIZE: (u32, u32) = (520, 330);
const FONT: (&str, u32) = ("sans-serif", 15);

#[derive(Clone, Debug)]
pub enum Axis {
    Number(String),
    /// For fractions.
    Percent(String),
    /// The values 0, 1, 2 and so on have these names.
    Names(String, Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Dots,
    /// Dots that are joined.
    Lines,
    /// A line through points that are too many for dots.
    Curve,
    Bars,
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<[f64; 2]>,
}

impl Point {
    pub fn at(x: f64, y: f64) -> Point {
        Point { x, y, interval: None }
    }
}

#[derive(Clone, Debug)]
pub struct Chart {
    pub caption: String,
    axes: [Axis; 2],
    mark: Mark,
    series: Vec<(String, Vec<Point>)>,
    /// A line to compare with: its height at 0, and its slope.
    guide: Option<(f64, f64)>,
}

/// A range with its ticks, at whole numbers where those have names.
struct Scale {
    range: RangedCoordf64,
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
            Some(count) => {
                (0..count).step_by(count.div_ceil(40).max(1)).map(|i| i as f64).collect()
            }
            None => self.range.key_points(hint),
        }
    }

    fn range(&self) -> std::ops::Range<f64> {
        self.range.range()
    }
}

impl Axis {
    fn title(&self) -> &str {
        let (Axis::Number(title) | Axis::Percent(title) | Axis::Names(title, _)) = self;
        title
    }

    /// The characters that its names take side by side, each as wide as the widest.
    fn room(&self) -> usize {
        let Axis::Names(_, names) = self else { return 0 };
        names.len() * names.iter().map(|name| name.len() + 1).max().unwrap_or(0)
    }

    fn label(&self, value: f64) -> String {
        let tidy = |value: f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
        match self {
            Axis::Number(_) => tidy(value),
            Axis::Percent(_) => tidy(100.0 * value) + "%",
            Axis::Names(_, names) => names.get(value as usize).cloned().unwrap_or_default(),
        }
    }

    fn scale(&self, values: impl Iterator<Item = f64>) -> Scale {
        if let Axis::Names(_, names) = self {
            return Scale {
                range: (-0.5..names.len().max(1) as f64 - 0.5).into(),
                names: Some(names.len()),
            };
        }
        let bounds = values.filter(|value| value.is_finite()).map(|value| (value, value));
        let (low, high) = bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let margin = (0.05 * (high - low)).max(0.002);
        Scale {
            range: (if low == 0.0 { low } else { low - margin }..high + margin).into(),
            names: None,
        }
    }
}

impl Chart {
    pub fn new(caption: impl Into<String>, mark: Mark, x: Axis, y: Axis) -> Chart {
        Chart { caption: caption.into(), axes: [x, y], mark, series: Vec::new(), guide: None }
    }

    pub fn guide(self, height: f64, slope: f64) -> Chart {
        Chart { guide: Some((height, slope)), ..self }
    }

    /// A series with an empty name is left out of the legend.
    pub fn series(
        mut self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = Point>,
    ) -> Chart {
        self.series.push((name.into(), points.into_iter().collect()));
        self
    }

    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        svg
    }

    /// Each named series' colour and the place of its entry, in rows above the plot.
    fn legend(&self) -> Vec<(&str, RGBColor, (i32, i32))> {
        let (mut x, mut y, mut entries) = (64, 10, Vec::new());
        for ((name, _), &color) in
            self.series.iter().zip(COLORS.iter().cycle()).filter(|(s, _)| !s.0.is_empty())
        {
            let width = 26 + 7 * name.chars().count() as i32;
            if x > 64 && x + width > SIZE.0 as i32 {
                (x, y) = (64, y + 16);
            }
            entries.push((name.as_str(), color, (x, y)));
            x += width;
        }
        entries
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error + '_>> {
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        area.fill(&WHITE)?;
        let legend = self.legend();
        for &(name, color, (x, y)) in &legend {
            area.draw(&Circle::new((x, y), 4, color.filled()))?;
            let style = TextStyle::from(FONT).pos(Pos::new(HPos::Left, VPos::Center));
            area.draw(&Text::new(name, (x + 8, y), style))?;
        }

        let (points, [x_axis, y_axis]) =
            (|| self.series.iter().flat_map(|(_, points)| points), &self.axes);
        let anchor =
            if self.mark == Mark::Bars { Some(0.0) } else { self.guide.map(|(height, _)| height) };
        let heights =
            points().flat_map(|point| point.interval.unwrap_or([point.y; 2])).chain(anchor);
        let (x_scale, y_scale) =
            (x_axis.scale(points().map(|point| point.x)), y_axis.scale(heights));
        let (across, is_named) = (x_scale.range(), x_scale.names.is_some());
        let room = x_axis.room();
        let mut chart = ChartBuilder::on(&area)
            .margin(8)
            .margin_top(legend.last().map_or(8, |&(_, _, (_, y))| y + 14))
            .x_label_area_size(if room > 110 { 90 } else { 40 })
            .y_label_area_size(56)
            .build_cartesian_2d(x_scale, y_scale)?;
        let font = (FONT.0, if room > 70 { 12 } else { FONT.1 }).into_font();
        let font = TextStyle::from(font.transform(if room > 110 {
            FontTransform::Rotate90
        } else {
            FontTransform::None
        }));
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(8)
            .y_labels(7)
            .label_style(FONT)
            .x_label_style(font)
            .axis_desc_style(FONT)
            .x_desc(x_axis.title())
            .y_desc(y_axis.title())
            // A turned label is centred on its tick, so as many spaces push it clear of the axis.
            .x_label_formatter(&|&x| {
                let label = x_axis.label(x);
                "\u{2002}".repeat(if room > 110 { label.len() } else { 0 }) + &label
            })
            .y_label_formatter(&|&y| y_axis.label(y))
            .draw()?;
        if let Some((height, slope)) = self.guide {
            let ends = [across.start, across.end].map(|x| (x, height + slope * x));
            chart.draw_series(LineSeries::new(ends, BLACK.mix(0.45)))?;
        }

        for (index, ((_, points), color)) in
            self.series.iter().zip(COLORS.iter().cycle()).enumerate()
        {
            // Side by side, so that intervals do not hide each other.
            let count = self.series.len() as f64;
            let has_intervals = points.iter().any(|point| point.interval.is_some());
            let shift = if is_named && has_intervals {
                (index as f64 - (count - 1.0) / 2.0) * (0.5 / count).min(0.12)
            } else {
                0.0
            };
            let places = || points.iter().map(|point| (point.x + shift, point.y));
            if self.mark == Mark::Bars {
                let half = points.get(1).map_or(0.4, |second| 0.45 * (second.x - points[0].x));
                chart.draw_series(places().map(|(x, y)| {
                    Rectangle::new([(x - half, 0.0), (x + half, y)], color.filled())
                }))?;
                continue;
            }
            if self.mark != Mark::Dots {
                chart.draw_series(LineSeries::new(places(), color.stroke_width(2)))?;
            }
            if self.mark == Mark::Curve && points.len() > 1 {
                continue;
            }
            let bar = |point: &Point| {
                let [low, high] = point.interval?;
                Some(PathElement::new(
                    [(point.x + shift, low), (point.x + shift, high)],
                    color.stroke_width(2),
                ))
            };
            chart.draw_series(points.iter().filter_map(bar))?;
            chart.draw_series(places().map(|place| Circle::new(place, 3, color.filled())))?;
        }
        Ok(area.present()?)
    }
}
