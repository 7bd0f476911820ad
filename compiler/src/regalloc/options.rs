//! The options of register allocation, under the names that the command line uses.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::external::ExternalProgram;
use super::formula::Formula;
use super::heuristic::Heuristic;
use super::palette::{MAX_FLOAT_REGISTERS, MAX_REGISTERS};

/// Every instruction and call can be allocated with this many registers of each class, and some cannot with fewer.
pub const MIN_REGISTERS: u32 = 4;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub allocator: Allocator,
    /// The external program that [`Allocator::Exec`] consults.
    pub external: Option<Arc<dyn ExternalProgram>>,
    pub spill: Spill,
    /// The number of integer registers that may hold values. `None` means all of them.
    pub regs: Option<u32>,
    pub float_regs: Option<u32>,
    /// How often each `#@ block N` ran, indexed by N. If the options need counts and this is `None`, the build is the
    /// one that gathers them.
    pub block_counts: Option<Arc<[u64]>>,
    /// Records the steps of graph colouring.
    pub trace: bool,
    /// Computes a lower bound on the spill loads and stores that the profiled run could execute.
    pub bound: bool,
    /// Measures how long each function takes to allocate.
    pub is_timed: bool,
}

impl Options {
    /// Refuses a heuristic that the allocator cannot use, and a number of registers that is out of range.
    pub fn validate(&self) -> Result<(), String> {
        let Self { allocator, spill, .. } = self;
        if *allocator == Allocator::Exec && self.external.is_none() {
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
        let counts = [("--regs", self.regs, MAX_REGISTERS), ("--float-regs", self.float_regs, MAX_FLOAT_REGISTERS)];
        for (flag, count, most) in counts.into_iter().filter_map(|(flag, count, most)| Some((flag, count?, most))) {
            if count < MIN_REGISTERS {
                return Err(format!("`{flag} {count}` is too few: allocation needs at least {MIN_REGISTERS}"));
            } else if count > most {
                return Err(format!("`{flag} {count}` is too many: MIPS has {most} that can hold values"));
            }
        }
        Ok(())
    }

    /// Returns the allocator's name as it was given to `--allocator`.
    pub fn allocator_name(&self) -> &str {
        let external = self.external.as_ref().filter(|_| self.allocator == Allocator::Exec);
        external.map_or(self.allocator.name(), |external| external.name())
    }

    /// Returns true if the goal is the fewest executed reloads. The scheduler must then not run a reload speculatively,
    /// even in an idle delay slot.
    pub fn counts_every_reload(&self) -> bool {
        self.allocator == Allocator::Exact
    }

    pub(super) fn uses_block_counts(&self) -> bool {
        self.allocator == Allocator::Exact || self.bound
    }

    /// Returns true if this build must mark its blocks, so that a run can count them for a second build.
    pub fn wants_block_counts(&self) -> bool {
        self.uses_block_counts() && self.block_counts.is_none()
    }
}

/// A register allocator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allocator {
    /// Splits live ranges around loops, calls and cold paths.
    #[default]
    Split,
    /// Colours the interference graph, and spills as soon as no node is sure of a colour.
    Chaitin,
    /// Colours the graph optimistically, with iterated coalescing and rematerialisation.
    Briggs,
    /// Gives each value one interval, and visits the intervals in order of their starts.
    LinearScan,
    /// Keeps every value in memory.
    SpillAll,
    /// Searches for the fewest executed spill loads and stores, with block frequencies counted in a first run.
    Exact,
    /// Asks the external program that the flag `--allocator exec:COMMAND` names.
    #[doc(hidden)]
    Exec,
}

impl Allocator {
    /// Every allocator that needs only the code, the default first. [`Self::Exact`] needs a run as well.
    pub const ALL: &[Self] = &[Self::Split, Self::Chaitin, Self::Briggs, Self::LinearScan, Self::SpillAll];

    /// Returns the name that `--allocator` uses for this allocator.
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

    /// Returns true if this allocator can use the given spill heuristic.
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
    /// Uses the allocator's own heuristic.
    #[default]
    Default,
    /// Spills the value with the most neighbours in the interference graph.
    Degree,
    /// Spills the value that is read and written in the fewest places.
    FewestUses,
    /// Spills the value that is read and written in the most places.
    MostUses,
    /// Spills the value with the least spill cost.
    Cost,
    /// Spills the value with the least cost divided by degree (Chaitin).
    CostDegree,
    /// Spills the value with the least cost divided by the square of its degree.
    CostDegree2,
    /// Spills the value with the least cost for the register pressure that spilling it relieves.
    Area,
    /// Allocates by three scores and keeps the cheapest result (Bernstein).
    BestOfThree,
    /// Spills the value whose next use is furthest away (Belady).
    FurthestUse,
    /// Spills a pseudo-random value, which is the same in every run.
    Random,
    /// Uses the allocator's own score, with block frequencies counted in a first run.
    Profile,
    /// Solves an integer program for the set of values that is cheapest to spill everywhere at the estimated
    /// frequencies.
    Optimal,
    /// Spills the value with the lowest score by a user's formula.
    Formula(Formula),
    /// Spills the value with the lowest score by a library user's [`Heuristic`].
    Custom(Arc<dyn Heuristic>),
    /// Asks the external program that the flag `--spill exec:COMMAND` names.
    #[doc(hidden)]
    Exec(Arc<dyn ExternalProgram>),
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

    /// Wraps a heuristic of your own.
    pub fn custom(heuristic: impl Heuristic + 'static) -> Self {
        Self::Custom(Arc::new(heuristic))
    }

    /// Returns the score formulas to try. If there are none, the allocator uses its own score.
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

/// Builds the message for an unknown `name`. It lists the `choices`, and suggests the nearest if one is near.
pub(super) fn unknown(kind: &str, name: &str, choices: impl Iterator<Item = String>) -> String {
    let choices: Vec<String> = choices.collect();
    let distances = choices.iter().map(|choice| (strsim::damerau_levenshtein(name, choice), choice));
    let guess = match distances.min() {
        Some((..=2, nearest)) => format!(" (did you mean `{nearest}`?)"),
        _ => String::new(),
    };
    format!("unknown {kind} `{name}`{guess}; the choices are {}", choices.join(", "))
}
