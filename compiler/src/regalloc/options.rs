//! What users may ask of the allocator, under the names that the command line takes.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::formula::Formula;
use super::heuristic::Heuristic;
use super::outside::Outsider;
use super::palette::{MOST_FLOAT_REGISTERS, MOST_REGISTERS};

/// The fewest registers of a class that every instruction and call can make do with.
pub const FEWEST_REGISTERS: u32 = 4;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub allocator: Allocator,
    /// The program that [`Allocator::Exec`] asks.
    pub outsider: Option<Arc<dyn Outsider>>,
    pub spill: Spill,
    /// How many integer registers may hold values. `None` is all of them.
    pub regs: Option<u32>,
    pub float_regs: Option<u32>,
    /// How often each `#@ block N` ran, by N. Options that use counts and have none make the build that gathers them.
    pub profile: Option<Arc<[u64]>>,
    /// Record the steps of graph colouring.
    pub trace: bool,
    /// Work out the least number of spill loads and stores that the profiled run could execute.
    pub bound: bool,
    /// Measure how long each function takes to allocate.
    pub is_timed: bool,
}

impl Options {
    /// Refuses a pairing that makes no sense, and a number of registers that the machine cannot work with.
    pub fn validate(&self) -> Result<(), String> {
        let Self { allocator, spill, .. } = self;
        if *allocator == Allocator::Exec && self.outsider.is_none() {
            return Err("the allocator `exec` needs a command, as in `exec:python3 allocator.py`".into());
        }
        if !allocator.takes(spill) {
            let reason = match allocator {
                Allocator::SpillAll => "spills every value",
                Allocator::Exact => "searches for the least spill code",
                _ => "makes its own choices",
            };
            let name = self.allocator_name();
            return Err(format!("`{name}` {reason}, so it has no use for the spill heuristic `{spill}`"));
        }
        let counts = [("--regs", self.regs, MOST_REGISTERS), ("--float-regs", self.float_regs, MOST_FLOAT_REGISTERS)];
        for (flag, count, most) in counts.into_iter().filter_map(|(flag, count, most)| Some((flag, count?, most))) {
            if count < FEWEST_REGISTERS {
                return Err(format!("`{flag} {count}` is too few: allocation needs at least {FEWEST_REGISTERS}"));
            } else if count > most {
                return Err(format!("`{flag} {count}` is too many: MIPS has {most} that can hold values"));
            }
        }
        Ok(())
    }

    /// What `--allocator` was given.
    pub fn allocator_name(&self) -> &str {
        let outsider = self.outsider.as_ref().filter(|_| self.allocator == Allocator::Exec);
        outsider.map_or(self.allocator.name(), |outsider| outsider.name())
    }

    /// Whether the aim is the fewest reloads. Even one that fills an idle delay slot must then not run in vain.
    pub fn counts_every_reload(&self) -> bool {
        self.allocator == Allocator::Exact
    }

    pub(super) fn uses_profile(&self) -> bool {
        matches!(self.spill, Spill::Profile) || self.allocator == Allocator::Exact || self.bound
    }

    /// Whether this build is to mark its blocks, so that a run can count them for a second build.
    pub fn wants_profile(&self) -> bool {
        self.uses_profile() && self.profile.is_none()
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
    /// Searches for the fewest executed spill loads and stores, with block frequencies counted in a first run.
    Exact,
    /// Another program, which the flag `--allocator exec:COMMAND` names.
    #[doc(hidden)]
    Exec,
}

impl Allocator {
    /// Every allocator that needs only the code, the default first. [`Self::Exact`] needs a run as well.
    pub const ALL: &[Self] = &[Self::Split, Self::Chaitin, Self::Briggs, Self::LinearScan, Self::SpillAll];

    /// What `--allocator` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Split => "split",
            Self::Chaitin => "chaitin",
            Self::Briggs => "briggs",
            Self::LinearScan => "linear-scan",
            Self::SpillAll => "spill-all",
            Self::Exact => "exact",
            Self::Exec => "exec",
        }
    }

    /// Whether the pairing makes sense.
    pub fn takes(self, spill: &Spill) -> bool {
        match self {
            Self::SpillAll | Self::Exact => matches!(spill, Spill::Default),
            Self::Exec => matches!(spill, Spill::Default | Spill::Profile),
            Self::Split | Self::Chaitin | Self::Briggs | Self::LinearScan => true,
        }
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
        let all = Self::ALL.iter().copied().chain([Self::Exact]);
        let names = all.clone().map(|allocator| allocator.to_string()).chain(["exec:COMMAND".to_owned()]);
        all.into_iter().find(|allocator| allocator.name() == name).ok_or_else(|| unknown("allocator", name, names))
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
    /// The set of values that is cheapest to spill everywhere, by the estimated frequencies, from an integer program.
    Optimal,
    /// The lowest by a user's formula.
    Formula(Formula),
    /// The lowest by a library user's score.
    Custom(Arc<dyn Heuristic>),
    /// The choice of another program, which the flag `--spill exec:COMMAND` names.
    #[doc(hidden)]
    Exec(Arc<dyn Outsider>),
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
            Self::Default | Self::Profile | Self::Optimal | Self::Custom(_) | Self::Exec(_) => &[],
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
            Self::Exec(policy) => policy.name(),
        })
    }
}

impl FromStr for Spill {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(expression) = name.strip_prefix("formula:") {
            return expression.parse().map(Self::Formula);
        }
        let names = Self::ALL.iter().map(Self::to_string).chain(["formula:EXPR", "exec:COMMAND"].map(String::from));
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
