//! A line chart in SVG, with one line for each contender against K.

use std::fmt::{self, Formatter};

use html_escape::encode_quoted_attribute as escape;

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 300.0;
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH - 14.0;
const TOP: f64 = 34.0;
const BOTTOM: f64 = HEIGHT - 38.0;
/// The grid has about this many lines.
const TICKS: f64 = 5.0;

/// A chart has at most this many lines, so that each can have a colour, dashes and a mark that no other has.
pub const MAX_SERIES: usize = 6;
const DASHES: [&str; MAX_SERIES] = ["none", "7 4", "2 3", "9 3 2 3", "12 3", "4 2"];
/// SVG paths around a point: a disc, a square, a triangle, a diamond, a triangle on its tip and a cross.
const MARKS: [&str; MAX_SERIES] = [
    "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
    "m-3-3h6v6h-6z",
    "m0-4l4 7h-8z",
    "m0-4l4 4-4 4-4-4z",
    "m0 4l4-7h-8z",
    "m-4-1h3v-3h2v3h3v2h-3v3h-2v-3h-3z",
];

pub struct Chart<'a> {
    pub title: &'a str,
    pub unit: &'a str,
    pub register_counts: &'a [u32],
    pub names: &'a [String],
    /// For each name, a value for each K. A NaN is left out.
    pub series: Vec<Vec<f64>>,
    /// For each K, the value of the winner among all contenders, which gets a ring if it is in this chart.
    pub winning: Vec<f64>,
}

/// An axis of round numbers that enclose the values.
pub struct Axis {
    low: f64,
    step: f64,
    steps: u32,
}

impl Axis {
    pub fn enclosing(values: impl Iterator<Item = f64> + Clone) -> Self {
        let most = values.clone().fold(0.0, f64::max);
        let least = values.fold(most, f64::min);
        let rough = (most - least).max(most / 100.0).max(0.1) / TICKS;
        let power = libm::pow(10.0, libm::log10(rough).floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= rough).unwrap_or(10.0);
        let low = (least / step).floor() * step;
        Self { low, step, steps: (((most - low) / step).ceil() as u32).max(1) }
    }

    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=self.steps).map(|step| self.low + self.step * f64::from(step))
    }

    /// Returns how far along the axis the value is, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.step * f64::from(self.steps))
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * self.share(value)
    }
}

/// Formats a number briefly, so 12,500,000 becomes `12.5M`.
pub fn short(value: f64) -> String {
    let (scale, prefix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|it| value >= it.0).unwrap_or((1.0, ""));
    format!("{}{prefix}", (value / scale * 1000.0).round() / 1000.0)
}

impl Chart<'_> {
    fn x(&self, regs: u32) -> f64 {
        let (first, last) = (self.register_counts[0], self.register_counts[self.register_counts.len() - 1]);
        let share = if first == last { 0.5 } else { f64::from(regs - first) / f64::from(last - first) };
        LEFT + 10.0 + (RIGHT - LEFT - 20.0) * share
    }

    fn write_axes(&self, f: &mut Formatter, axis: &Axis) -> fmt::Result {
        for value in axis.ticks() {
            let (y, label) = (axis.y(value), short(value) + self.unit);
            write!(f, "<path class=\"grid\" d=\"M{LEFT} {y:.1}H{RIGHT}\"/>")?;
            writeln!(f, "<text class=\"y\" x=\"{}\" y=\"{y:.1}\">{label}</text>", LEFT - 5.0)?;
        }
        for &regs in self.register_counts {
            writeln!(f, "<text class=\"x\" x=\"{:.1}\" y=\"{}\">{regs}</text>", self.x(regs), BOTTOM + 16.0)?;
        }
        writeln!(f, "<text class=\"x\" x=\"{}\" y=\"{}\">registers, K</text>", (LEFT + RIGHT) / 2.0, HEIGHT - 5.0)
    }

    fn write_series(&self, f: &mut Formatter, axis: &Axis, rank: usize) -> fmt::Result {
        let points = self.register_counts.iter().zip(&self.series[rank]).zip(&self.winning);
        let points = points.filter(|((_, value), _)| !value.is_nan());
        let name = escape(&self.names[rank]);
        write!(f, "<g class=\"series s{rank}\"><title>{name}</title><polyline points=\"")?;
        points.clone().try_for_each(|((&regs, &value), _)| write!(f, "{:.1},{:.1} ", self.x(regs), axis.y(value)))?;
        write!(f, "\"/>")?;
        for ((&regs, &value), &winning) in points {
            let (x, y) = (self.x(regs), axis.y(value));
            if value == winning {
                write!(f, "<circle class=\"winner\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"7\"/>")?;
            }
            write!(f, "<path class=\"mark\" d=\"M{x:.1} {y:.1}{}\">", MARKS[rank])?;
            write!(f, "<title>{name}, K = {regs}: {}{}</title></path>", short(value), self.unit)?;
        }
        writeln!(f, "</g>")
    }
}

impl fmt::Display for Chart<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let axis = Axis::enclosing(self.series.iter().flatten().copied());
        writeln!(f, "<svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"{} against K\">", self.title)?;
        writeln!(f, "<text class=\"title\" x=\"{LEFT}\" y=\"16\">{}</text>", self.title)?;
        self.write_axes(f, &axis)?;
        // The best is drawn last, on top.
        (0..self.series.len()).rev().try_for_each(|rank| self.write_series(f, &axis, rank))?;
        writeln!(f, "</svg>")
    }
}

pub fn write_legend(f: &mut Formatter, names: &[String]) -> fmt::Result {
    writeln!(f, "<figcaption>")?;
    for (rank, name) in names.iter().enumerate() {
        let line = format!("<polyline points=\"0,4 36,4\"/><path class=\"mark\" d=\"M18 4{}\"/>", MARKS[rank]);
        let sample = format!("<svg viewBox=\"0 0 36 8\" aria-hidden=\"true\">{line}</svg>");
        writeln!(f, "<span class=\"series s{rank}\" tabindex=\"0\">{sample}{}</span>", escape(name))?;
    }
    writeln!(f, "</figcaption>")
}

/// Writes the style of a series. Pointing at it in one chart makes it stand out in all the charts of the figure.
pub fn write_series_style(f: &mut Formatter, rank: usize) -> fmt::Result {
    writeln!(f, ".s{rank} {{ --line: var(--colour{rank}); --dashes: {} }}", DASHES[rank])?;
    writeln!(f, "figure:has(.s{rank}:is(:hover, :focus)) .series:not(.s{rank}) {{ opacity: 0.2 }}")
}
