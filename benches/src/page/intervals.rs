//! A chart in SVG of how far each contender is behind the best, as a dot on a bar that spans its 95% interval.

use std::fmt::{self, Formatter};

use html_escape::encode_quoted_attribute as escape;

use super::chart::Axis;
use crate::ranking::Ranking;

const WIDTH: f64 = 720.0;
const LEFT: f64 = 250.0;
const RIGHT: f64 = WIDTH - 24.0;
const TOP: f64 = 24.0;
const LINE_HEIGHT: f64 = 17.0;
/// A longer name is cut short. Pointing at its line shows all of it.
const MAX_NAME_CHARACTERS: usize = 36;

pub fn write(f: &mut Formatter, ranking: &Ranking) -> fmt::Result {
    let entries = ranking.contenders.iter().map(|contender| &contender.entry);
    let axis = Axis::enclosing(entries.flat_map(|entry| [entry.low, entry.high]));
    let x = |value: f64| LEFT + (RIGHT - LEFT) * axis.share(value);
    let bottom = TOP + LINE_HEIGHT * ranking.contenders.len() as f64;
    let label = "Cycles behind the best, with 95% intervals";
    writeln!(
        f,
        "<svg class=\"intervals\" viewBox=\"0 0 {WIDTH} {}\" role=\"img\" aria-label=\"{label}\">",
        bottom + 4.0
    )?;
    for tick in axis.ticks() {
        write!(f, "<path class=\"grid\" d=\"M{:.1} {TOP}V{bottom}\"/>", x(tick))?;
        writeln!(
            f,
            "<text class=\"x\" x=\"{:.1}\" y=\"{}\">{}%</text>",
            x(tick),
            TOP - 8.0,
            super::chart::short(tick)
        )?;
    }
    for (line, contender) in ranking.contenders.iter().enumerate() {
        let (entry, name, y) = (&contender.entry, ranking.name(contender), TOP + LINE_HEIGHT * (line as f64 + 0.5));
        if entry.rank == line + 1 && line > 0 {
            writeln!(f, "<path class=\"grid\" d=\"M0 {:.1}H{RIGHT}\"/>", y - LINE_HEIGHT / 2.0)?;
        }
        let shown = format!("{}. {name:.MAX_NAME_CHARACTERS$}", entry.rank);
        write!(f, "<g class=\"{}\"><title>{}</title>", if entry.rank == 1 { "first" } else { "later" }, escape(&name))?;
        write!(f, "<text class=\"name\" x=\"0\" y=\"{y:.1}\">{}</text>", escape(&shown))?;
        write!(f, "<polyline points=\"{:.1},{y:.1} {:.1},{y:.1}\"/>", x(entry.low), x(entry.high))?;
        writeln!(f, "<circle cx=\"{:.1}\" cy=\"{y:.1}\" r=\"3.5\"/></g>", x(entry.behind))?;
    }
    writeln!(f, "</svg>")
}
