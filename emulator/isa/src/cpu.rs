//! The numbers of the cycle model: a single-issue, in-order pipeline described by a scoreboard (`docs/cpu.md`).

use crate::Op;

/// A group of instructions that take the same time in the `classic` model. A CPU file sets timings by class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Alu,
    Jump,
    Load,
    Store,
    Sc,
    Mult,
    Mul,
    Div,
    Divu,
    Mfhilo,
    Mthilo,
    Fmove,
    Fcmp,
    Fadd,
    FmulD,
    Ftoint,
    Fnarrow,
    FdivS,
    FdivD,
}

/// A part of the CPU that works on one instruction at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    MultiplyDivide,
    /// In `24kf` this is the whole floating-point unit, since a division there holds all of it.
    FloatDivide,
}

/// The cause under which a report counts a stall. If two waits end in the same cycle, the later variant is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stall {
    LoadUse,
    Fpu,
    Muldiv,
}

/// Each class with its name, its latency and the cycles for which it keeps its unit busy.
const CLASSES: [(Class, &str, u32, u32); Class::COUNT] = [
    (Class::Alu, "alu", 1, 0),
    (Class::Jump, "jump", 1, 0),
    (Class::Load, "load", 2, 0),
    (Class::Store, "store", 1, 0),
    (Class::Sc, "sc", 2, 0),
    (Class::Mult, "mult", 2, 2),
    (Class::Mul, "mul", 4, 3),
    (Class::Div, "div", 34, 34),
    (Class::Divu, "divu", 33, 33),
    (Class::Mfhilo, "mfhilo", 2, 1),
    (Class::Mthilo, "mthilo", 1, 1),
    (Class::Fmove, "fmove", 2, 0),
    (Class::Fcmp, "fcmp", 2, 0),
    (Class::Fadd, "fadd", 4, 0),
    (Class::FmulD, "fmul.d", 5, 0),
    (Class::Ftoint, "ftoint", 5, 0),
    (Class::Fnarrow, "fnarrow", 6, 0),
    (Class::FdivS, "fdiv.s", 17, 14),
    (Class::FdivD, "fdiv.d", 32, 29),
];

impl Class {
    pub const COUNT: usize = 19;

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        CLASSES.iter().map(|&(class, ..)| class)
    }

    pub const fn name(self) -> &'static str {
        CLASSES[self as usize].1
    }

    /// Returns the latency in `classic`.
    pub const fn latency(self) -> u32 {
        CLASSES[self as usize].2
    }

    /// Returns the cycles for which the class keeps its unit busy in `classic`, or 0 if it needs no unit.
    pub const fn busy(self) -> u32 {
        CLASSES[self as usize].3
    }

    pub const fn unit(self) -> Option<Unit> {
        match self {
            Self::Mult | Self::Mul | Self::Div | Self::Divu | Self::Mfhilo | Self::Mthilo => Some(Unit::MultiplyDivide),
            Self::FdivS | Self::FdivD => Some(Unit::FloatDivide),
            _ => None,
        }
    }

    /// Returns the cause of a wait for a result of this class, or `None` if a CPU file cannot raise its latency.
    pub const fn stall(self) -> Option<Stall> {
        match self {
            Self::Alu | Self::Jump | Self::Store => None,
            Self::Load | Self::Sc => Some(Stall::LoadUse),
            Self::Mult | Self::Mul | Self::Div | Self::Divu | Self::Mfhilo | Self::Mthilo => Some(Stall::Muldiv),
            Self::Fmove | Self::Fcmp | Self::Fadd | Self::FmulD | Self::Ftoint | Self::Fnarrow => Some(Stall::Fpu),
            Self::FdivS | Self::FdivD => Some(Stall::Fpu),
        }
    }
}

impl Unit {
    pub const fn stall(self) -> Stall {
        match self {
            Self::MultiplyDivide => Stall::Muldiv,
            Self::FloatDivide => Stall::Fpu,
        }
    }
}

/// A forwarding path on which a result reaches the next instruction sooner or later than its latency says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bypass {
    /// The path to the address of an integer load, a store or a prefetch.
    Address,
    /// The path from `mthi` or `mtlo` to a multiplication that accumulates.
    Accumulator,
    /// The path from a floating-point comparison to a conditional move.
    Condition,
}

impl Bypass {
    pub const fn extra_cycles(self) -> i64 {
        match self {
            Self::Address | Self::Accumulator => 1,
            Self::Condition => -1,
        }
    }
}

/// How one operation goes through the pipeline. No time here exceeds [`CpuModel::MAX_LATENCY`] + 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// The cycles from the instruction's issue until its results are ready.
    pub latency: u32,
    /// The cause under which a wait for its results is counted.
    pub stall: Stall,
    /// The cycles from its issue until any other instruction may issue.
    pub interval: u32,
    pub unit: Option<Unit>,
    /// The cycles for which it keeps its unit busy, or one lane of a multiplier that has several.
    pub busy: u32,
    pub takes_all_lanes: bool,
    /// The bypass that its results can take.
    pub bypass_out: Option<Bypass>,
    /// The bypass by which its sources can arrive.
    pub bypass_in: Option<Bypass>,
}

impl Timing {
    fn classic(class: Class) -> Self {
        Self {
            latency: class.latency(),
            stall: class.stall().unwrap_or(Stall::LoadUse),
            interval: 1,
            unit: class.unit(),
            busy: class.busy(),
            takes_all_lanes: false,
            bypass_out: None,
            bypass_in: None,
        }
    }
}

/// The policy that chooses which line of a full cache set to evict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replacement {
    LeastRecentlyUsed,
    FirstInFirstOut,
    /// The choices look random, but are the same in every run.
    Random,
}

/// The shape of a cache. `bytes`, `ways` and `line_bytes` are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cache {
    pub bytes: u32,
    pub ways: u32,
    /// A line holds at least 4 bytes.
    pub line_bytes: u32,
    pub miss_cycles: u32,
    pub replacement: Replacement,
}

impl Cache {
    pub const STANDARD: Self =
        Self { bytes: 8 << 10, ways: 2, line_bytes: 32, miss_cycles: 20, replacement: Replacement::LeastRecentlyUsed };

    pub const fn sets(self) -> u32 {
        self.bytes / self.line_bytes / self.ways
    }
}

/// The method that predicts whether a conditional branch is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prediction {
    NotTaken,
    BackwardTaken,
    /// The branch is predicted to go as it did last time.
    OneBit,
    /// A saturating counter, which takes two mistakes in a row to change a firm guess.
    TwoBit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predictor {
    pub kind: Prediction,
    /// The number of entries in the branch history table, which is a power of two.
    pub entries: u32,
    /// The cycles that a wrong guess costs.
    pub penalty: u32,
}

impl Predictor {
    pub const STANDARD: Self = Self { kind: Prediction::TwoBit, entries: 256, penalty: 1 };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CpuModel {
    pub name: String,
    /// The timing of each operation, indexed by `Op as usize`.
    timings: Vec<Timing>,
    /// The number of instructions that the multiplier can work on at once, up to [`Self::MAX_MULTIPLIER_LANES`].
    pub multiplier_lanes: usize,
    /// A branch or jump needs its sources this many cycles earlier than other instructions do, up to 4.
    pub branch_lead: u32,
    pub icache: Option<Cache>,
    pub dcache: Option<Cache>,
    pub predictor: Option<Predictor>,
    /// A fixed cost for each class, indexed by `Class as usize`. If costs are given, there is no pipeline: a run takes
    /// the sum of its instructions' costs, plus any cache misses.
    pub costs: Option<[u32; Class::COUNT]>,
}

impl CpuModel {
    pub const PRESETS: [&str; 5] = ["classic", "textbook", "cached", "4kc", "24kf"];
    pub const MAX_LATENCY: u32 = 200;
    pub const MAX_MULTIPLIER_LANES: usize = 3;

    pub fn classic() -> Self {
        Self {
            name: "classic".into(),
            timings: Op::ALL.iter().map(|op| Timing::classic(op.class())).collect(),
            multiplier_lanes: 1,
            branch_lead: 0,
            icache: None,
            dcache: None,
            predictor: None,
            costs: None,
        }
    }

    pub fn textbook() -> Self {
        Self { name: "textbook".into(), branch_lead: 1, ..Self::classic() }
    }

    pub fn cached() -> Self {
        Self { name: "cached".into(), icache: Some(Cache::STANDARD), dcache: Some(Cache::STANDARD), ..Self::classic() }
    }

    pub fn preset(name: &str) -> Option<Self> {
        let makers = [Self::classic, Self::textbook, Self::cached, Self::mips_4kc, Self::mips_24kf];
        Self::PRESETS.into_iter().zip(makers).find(|&(preset, _)| preset == name).map(|(_, make)| make())
    }

    #[inline]
    pub fn timing(&self, op: Op) -> &Timing {
        &self.timings[op as usize]
    }

    pub(crate) fn timings_mut(&mut self) -> impl Iterator<Item = (Op, &mut Timing)> {
        Op::ALL.iter().copied().zip(&mut self.timings)
    }

    /// Delays each result until its write-back stage. An instruction that reads it may be decoded in that same cycle.
    pub(crate) fn remove_forwarding(&mut self) {
        for (op, timing) in self.timings_mut() {
            // The result of a load has passed the memory stage already.
            timing.latency += if matches!(op.class(), Class::Load | Class::Sc) { 1 } else { 2 };
            timing.bypass_out = None;
        }
        // Every instruction now reads its sources while it is decoded, as early as a branch with a lead of 1 does.
        self.branch_lead = self.branch_lead.saturating_sub(1);
    }
}

impl Default for CpuModel {
    fn default() -> Self {
        Self::classic()
    }
}
