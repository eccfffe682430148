//! Plots, as SVG. A [`Chart`] holds only data until it is asked for its text, which `plotters` draws.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, Scale};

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

// Lengths are in pixels.
const WIDTH: u32 = 520;
const HEIGHT: u32 = 330;
const MARGIN: i32 = 8;
const FONT: (&str, u32) = ("sans-serif", 15);
const SMALL_FONT: (&str, u32) = ("sans-serif", 12);
const X_LABELS_HEIGHT: i32 = 40;
const TURNED_X_LABELS_HEIGHT: i32 = 90;
const Y_LABELS_WIDTH: i32 = 56;
const LEGEND_LEFT: i32 = 64;
const LEGEND_TOP: i32 = 10;
const LEGEND_ROW_HEIGHT: i32 = 16;
/// An entry of the legend takes this, and so much for each character of its name.
const LEGEND_ENTRY_WIDTH: i32 = 26;
const LEGEND_CHARACTER_WIDTH: i32 = 7;
/// From the middle of an entry's dot to its name.
const LEGEND_TEXT_OFFSET: i32 = 8;
/// From the middle of the legend's last row to the plot.
const BELOW_LEGEND: i32 = 14;
/// The characters of names that fit along the x axis in each font. More are turned on their side.
const CHARACTERS_IN_FONT: usize = 70;
const CHARACTERS_IN_SMALL_FONT: usize = 110;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Scale, Scale>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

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
struct Series {
    name: String,
    color: RGBColor,
    points: Vec<Point>,
}

/// A straight line to compare with.
#[derive(Clone, Copy, Debug)]
struct Guide {
    /// At 0.
    height: f64,
    slope: f64,
}

#[derive(Clone, Debug)]
pub struct Chart {
    pub caption: String,
    x_axis: Axis,
    y_axis: Axis,
    mark: Mark,
    series: Vec<Series>,
    guide: Option<Guide>,
}

impl Chart {
    pub fn new(caption: impl Into<String>, mark: Mark, x_axis: Axis, y_axis: Axis) -> Chart {
        Chart { caption: caption.into(), x_axis, y_axis, mark, series: Vec::new(), guide: None }
    }

    /// Adds a straight line to compare with. The y axis always reaches its height at 0.
    pub fn guide(self, height: f64, slope: f64) -> Chart {
        Chart { guide: Some(Guide { height, slope }), ..self }
    }

    /// A series with an empty name is left out of the legend.
    pub fn series(
        mut self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = Point>,
    ) -> Chart {
        let color = COLORS[self.series.len() % COLORS.len()];
        self.series.push(Series { name: name.into(), color, points: points.into_iter().collect() });
        self
    }

    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        svg
    }

    fn draw(&self, svg: &mut String) -> Drawn {
        let canvas = SVGBackend::with_string(svg, (WIDTH, HEIGHT)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let top = self.draw_legend(&canvas)?;

        let points = || self.series.iter().flat_map(|series| &series.points);
        let base_height = match self.mark {
            Mark::Bars => Some(0.0),
            _ => self.guide.map(|guide| guide.height),
        };
        let heights = points().flat_map(|point| point.interval.unwrap_or([point.y; 2]));
        let x_scale = self.x_axis.scale(points().map(|point| point.x));
        let y_scale = self.y_axis.scale(heights.chain(base_height));
        let x_range = x_scale.range();
        let labels_height =
            if self.has_turned_labels() { TURNED_X_LABELS_HEIGHT } else { X_LABELS_HEIGHT };
        let mut plot = ChartBuilder::on(&canvas)
            .margin(MARGIN)
            .margin_top(top)
            .x_label_area_size(labels_height)
            .y_label_area_size(Y_LABELS_WIDTH)
            .build_cartesian_2d(x_scale, y_scale)?;

        self.draw_axes(&mut plot)?;
        if let Some(Guide { height, slope }) = self.guide {
            let ends = [x_range.start, x_range.end].map(|x| (x, height + slope * x));
            plot.draw_series(LineSeries::new(ends, BLACK.mix(0.45)))?;
        }
        for (index, series) in self.series.iter().enumerate() {
            series.draw(&mut plot, self.mark, self.sideways_shift(index))?;
        }
        canvas.present()
    }

    /// Lists the named series in rows at the top, and returns where the plot can start below them.
    fn draw_legend(&self, canvas: &Canvas) -> Drawn<i32> {
        let mut x = LEGEND_LEFT;
        let mut y = LEGEND_TOP;
        let mut plot_top = MARGIN;
        for series in self.series.iter().filter(|series| !series.name.is_empty()) {
            let characters = series.name.chars().count() as i32;
            let width = LEGEND_ENTRY_WIDTH + LEGEND_CHARACTER_WIDTH * characters;
            if x > LEGEND_LEFT && x + width > WIDTH as i32 {
                x = LEGEND_LEFT;
                y += LEGEND_ROW_HEIGHT;
            }
            canvas.draw(&Circle::new((x, y), 4, series.color.filled()))?;
            let style = TextStyle::from(FONT).pos(Pos::new(HPos::Left, VPos::Center));
            canvas.draw(&Text::new(series.name.as_str(), (x + LEGEND_TEXT_OFFSET, y), style))?;
            x += width;
            plot_top = y + BELOW_LEGEND;
        }
        Ok(plot_top)
    }

    fn has_turned_labels(&self) -> bool {
        self.x_axis.width_of_names() > CHARACTERS_IN_SMALL_FONT
    }

    fn x_label(&self, x: f64) -> String {
        let label = self.x_axis.label(x);
        // A turned label is centred on its tick, so as many spaces push it clear of the axis.
        let spaces = if self.has_turned_labels() { label.len() } else { 0 };
        "\u{2002}".repeat(spaces) + &label
    }

    fn draw_axes(&self, plot: &mut Plot) -> Drawn {
        let is_crowded = self.x_axis.width_of_names() > CHARACTERS_IN_FONT;
        let font = if is_crowded { SMALL_FONT } else { FONT };
        let turn =
            if self.has_turned_labels() { FontTransform::Rotate90 } else { FontTransform::None };
        plot.configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(8)
            .y_labels(7)
            .label_style(FONT)
            .x_label_style(TextStyle::from(font.into_font().transform(turn)))
            .axis_desc_style(FONT)
            .x_desc(self.x_axis.title())
            .y_desc(self.y_axis.title())
            .x_label_formatter(&|&x| self.x_label(x))
            .y_label_formatter(&|&y| self.y_axis.label(y))
            .draw()
    }

    /// How far the series at this index is moved off its ticks, so that its intervals do not hide
    /// those of the others. Ticks with names are 1 apart.
    fn sideways_shift(&self, index: usize) -> f64 {
        const WIDEST_GAP: f64 = 0.12;
        let has_intervals = self.series[index].points.iter().any(|point| point.interval.is_some());
        if !has_intervals || !matches!(self.x_axis, Axis::Names(..)) {
            return 0.0;
        }
        let count = self.series.len() as f64;
        (index as f64 - (count - 1.0) / 2.0) * (0.5 / count).min(WIDEST_GAP)
    }
}

impl Series {
    fn draw(&self, plot: &mut Plot, mark: Mark, shift: f64) -> Drawn {
        let points = &self.points;
        let fill = self.color.filled();
        let stroke = self.color.stroke_width(2);
        let places = || points.iter().map(|point| (point.x + shift, point.y));
        if mark == Mark::Bars {
            let half_width = points.get(1).map_or(0.4, |second| 0.45 * (second.x - points[0].x));
            let bar = |(x, y): (f64, f64)| {
                Rectangle::new([(x - half_width, 0.0), (x + half_width, y)], fill)
            };
            plot.draw_series(places().map(bar))?;
            return Ok(());
        }
        if mark != Mark::Dots {
            plot.draw_series(LineSeries::new(places(), stroke))?;
        }
        if mark == Mark::Curve && points.len() > 1 {
            return Ok(());
        }
        let error_bar = |point: &Point| {
            let ends = point.interval?.map(|y| (point.x + shift, y));
            Some(PathElement::new(ends, stroke))
        };
        plot.draw_series(points.iter().filter_map(error_bar))?;
        plot.draw_series(places().map(|place| Circle::new(place, 3, fill)))?;
        Ok(())
    }
}
