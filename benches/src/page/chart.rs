//! A line chart in SVG: one line for each contender, against K.

use std::fmt::{self, Formatter};

use html_escape::encode_quoted_attribute as escape;

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 300.0;
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH - 14.0;
const TOP: f64 = 34.0;
const BOTTOM: f64 = HEIGHT - 38.0;
/// About how many lines the grid has.
const TICKS: f64 = 5.0;

/// Series take the style sheet's colours in turn, and then again with the next dashes.
const COLOURS: usize = 6;
const DASHES: [&str; 4] = ["none", "7 4", "2 3", "9 3 2 3"];

pub struct Chart<'a> {
    pub title: &'a str,
    pub unit: &'a str,
    pub register_counts: &'a [u32],
    pub names: &'a [String],
    /// For each name, a value for each K. One that is not a number is left out.
    pub series: Vec<Vec<f64>>,
}

/// Round numbers that enclose the values.
struct Axis {
    low: f64,
    step: f64,
    steps: u32,
}

impl Axis {
    fn enclosing(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (least, most) = (values.clone().fold(f64::MAX, f64::min), values.fold(0.0, f64::max));
        let rough = (most - least).max(most / 100.0).max(0.1) / TICKS;
        let power = libm::pow(10.0, libm::log10(rough).floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= rough).unwrap_or(10.0);
        let low = (least / step).floor() * step;
        Self { low, step, steps: (((most - low) / step).ceil() as u32).max(1) }
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * (value - self.low) / (self.step * f64::from(self.steps))
    }
}

/// `12.5M` for 12,500,000.
fn short(value: f64) -> String {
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
        for value in (0..=axis.steps).map(|step| axis.low + axis.step * f64::from(step)) {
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
        let points = self.register_counts.iter().zip(&self.series[rank]).filter(|(_, value)| !value.is_nan());
        let name = escape(&self.names[rank]);
        write!(f, "<g class=\"series s{rank}\"><title>{name}</title><polyline points=\"")?;
        points.clone().try_for_each(|(&regs, &value)| write!(f, "{:.1},{:.1} ", self.x(regs), axis.y(value)))?;
        write!(f, "\"/>")?;
        for (&regs, &value) in points {
            write!(f, "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"3\">", self.x(regs), axis.y(value))?;
            write!(f, "<title>{name}, K = {regs}: {}{}</title></circle>", short(value), self.unit)?;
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
        let sample = "<svg viewBox=\"0 0 28 8\" aria-hidden=\"true\"><polyline points=\"0,4 28,4\"/></svg>";
        writeln!(f, "<span class=\"series s{rank}\" tabindex=\"0\">{sample}{}</span>", escape(name))?;
    }
    writeln!(f, "</figcaption>")
}

/// Gives a series its look, and makes it stand out in all of a figure's charts when it is pointed at in one.
pub fn write_series_style(f: &mut Formatter, rank: usize) -> fmt::Result {
    let (colour, dashes) = (rank % COLOURS, DASHES[rank / COLOURS % DASHES.len()]);
    writeln!(f, ".s{rank} {{ --line: var(--colour{colour}); --dashes: {dashes} }}")?;
    writeln!(f, "figure:has(.s{rank}:is(:hover, :focus)) .series:not(.s{rank}) {{ opacity: 0.2 }}")
}
