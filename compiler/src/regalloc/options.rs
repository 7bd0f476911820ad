//! What users may ask of the allocator, under the names that the command line takes.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::formula::Formula;
use super::heuristic::Heuristic;

/// The fewest registers of a class that every instruction and call can make do with.
pub const FEWEST_REGISTERS: u32 = 4;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub allocator: Allocator,
    pub spill: Spill,
    /// How many integer registers may hold values. `None` is all of them.
    pub regs: Option<u32>,
    pub float_regs: Option<u32>,
    /// How often each `#@ block N` ran, by N. [`Spill::Profile`] without counts makes the build that gathers them.
    pub profile: Option<Arc<[u64]>>,
    /// Record the steps of graph colouring.
    pub trace: bool,
}

impl Options {
    /// Refuses a pairing that makes no sense, and a number of registers that the machine cannot work with.
    pub fn validate(&self) -> Result<(), String> {
        let Self { allocator, spill, .. } = self;
        if !allocator.takes(spill) {
            return Err(format!(
                "`{allocator}` spills every value, so it has no use for the spill heuristic `{spill}`"
            ));
        }
        for (flag, count) in [("--regs", self.regs), ("--float-regs", self.float_regs)] {
            if let Some(count @ ..FEWEST_REGISTERS) = count {
                return Err(format!("`{flag} {count}` is too few: allocation needs at least {FEWEST_REGISTERS}"));
            }
        }
        Ok(())
    }

    /// Whether this build is to mark its blocks, so that a run can count them for a second build.
    pub fn wants_profile(&self) -> bool {
        matches!(self.spill, Spill::Profile) && self.profile.is_none()
    }
}

/// A register allocator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allocator {
    /// Splits live ranges around loops, calls and cold paths.
    #[default]
    Split,
    /// Graph colouring, which spills as soon as no node is sure of a colour.
    Chaitin,
    /// Optimistic graph colouring with iterated coalescing and rematerialisation.
    Briggs,
    /// One interval for each value, visited in order.
    LinearScan,
    /// Keeps every value in memory.
    SpillAll,
}

impl Allocator {
    /// Every allocator, the default first.
    pub const ALL: &[Self] = &[Self::Split, Self::Chaitin, Self::Briggs, Self::LinearScan, Self::SpillAll];

    /// What `--allocator` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Split => "split",
            Self::Chaitin => "chaitin",
            Self::Briggs => "briggs",
            Self::LinearScan => "linear-scan",
            Self::SpillAll => "spill-all",
        }
    }

    /// Whether the pairing makes sense.
    pub fn takes(self, spill: &Spill) -> bool {
        self != Self::SpillAll || matches!(spill, Spill::Default)
    }
}

impl fmt::Display for Allocator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Allocator {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().find(|allocator| allocator.name() == name);
        known.copied().ok_or_else(|| unknown("allocator", name, Self::ALL.iter().map(Self::to_string)))
    }
}

/// A way to choose the value that gives up its register.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Spill {
    /// The allocator's own.
    #[default]
    Default,
    /// The one with most neighbours.
    Degree,
    /// The one read and written in fewest places.
    FewestUses,
    /// The one read and written in most places.
    MostUses,
    /// The cheapest.
    Cost,
    /// The cheapest for each neighbour (Chaitin).
    CostDegree,
    /// The cheapest for the square of its degree.
    CostDegree2,
    /// The cheapest for the pressure that it relieves.
    Area,
    /// Allocates by three scores and keeps the cheapest result (Bernstein).
    BestOfThree,
    /// The one that waits longest for its next use (Belady).
    FurthestUse,
    /// Any, by a repeatable draw.
    Random,
    /// The allocator's own score, with block frequencies counted in a first run.
    Profile,
    /// The cheapest set of values, from an integer program.
    Optimal,
    /// The lowest by a user's formula.
    Formula(Formula),
    /// The lowest by a library user's score.
    Custom(Arc<dyn Heuristic>),
}

impl Spill {
    /// Every heuristic that has a plain name.
    pub const ALL: &[Self] = &[
        Self::Default,
        Self::Degree,
        Self::FewestUses,
        Self::MostUses,
        Self::Cost,
        Self::CostDegree,
        Self::CostDegree2,
        Self::Area,
        Self::BestOfThree,
        Self::FurthestUse,
        Self::Random,
        Self::Profile,
        Self::Optimal,
    ];

    /// Spills by `heuristic`.
    pub fn custom(heuristic: impl Heuristic + 'static) -> Self {
        Self::Custom(Arc::new(heuristic))
    }

    /// The scores to try. With none, the allocator goes by its own.
    pub(super) fn formulas(&self) -> Vec<Formula> {
        let texts: &[&str] = match self {
            Self::Degree => &["-degree"],
            Self::FewestUses => &["uses + defs"],
            Self::MostUses => &["-(uses + defs)"],
            Self::Cost => &["cost"],
            Self::CostDegree => &["cost / degree"],
            Self::CostDegree2 => &["cost / (degree * degree)"],
            Self::Area => &["cost / (area * degree)"],
            Self::BestOfThree => {
                &["cost / (degree * degree)", "cost / (area * degree)", "cost / (area * degree * degree)"]
            }
            Self::FurthestUse => &["-distance"],
            Self::Random => &["random"],
            Self::Formula(formula) => return vec![formula.clone()],
            Self::Default | Self::Profile | Self::Optimal | Self::Custom(_) => &[],
        };
        texts.iter().map(|text| text.parse().expect("the built-in formulas parse")).collect()
    }
}

impl fmt::Display for Spill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Default => "default",
            Self::Degree => "degree",
            Self::FewestUses => "fewest-uses",
            Self::MostUses => "most-uses",
            Self::Cost => "cost",
            Self::CostDegree => "cost-degree",
            Self::CostDegree2 => "cost-degree2",
            Self::Area => "area",
            Self::BestOfThree => "best-of-three",
            Self::FurthestUse => "furthest-use",
            Self::Random => "random",
            Self::Profile => "profile",
            Self::Optimal => "optimal",
            Self::Formula(formula) => formula.name(),
            Self::Custom(heuristic) => heuristic.name(),
        })
    }
}

impl FromStr for Spill {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(expression) = name.strip_prefix("formula:") {
            return expression.parse().map(Self::Formula);
        }
        let names = Self::ALL.iter().map(Self::to_string).chain(["formula:EXPR".to_owned()]);
        let known = Self::ALL.iter().find(|spill| spill.to_string() == name);
        known.cloned().ok_or_else(|| unknown("spill heuristic", name, names))
    }
}

/// Says that `name` is no `kind` that we know, with the nearest of the `choices` if one is near.
pub(super) fn unknown(kind: &str, name: &str, choices: impl Iterator<Item = String>) -> String {
    let choices: Vec<String> = choices.collect();
    let distances = choices.iter().map(|choice| (strsim::damerau_levenshtein(name, choice), choice));
    let guess = match distances.min() {
        Some((..=2, nearest)) => format!(" (did you mean `{nearest}`?)"),
        _ => String::new(),
    };
    format!("unknown {kind} `{name}`{guess}; the choices are {}", choices.join(", "))
}
