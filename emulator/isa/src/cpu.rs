//! The numbers of the cycle model: a single-issue, in-order pipeline described by a scoreboard (`docs/cpu.md`).

use crate::Op;

/// Instructions that take the same time in `classic`. A CPU file names them together.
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

/// What a wait for a result is put down to. When two waits end together, the greater takes the blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stall {
    LoadUse,
    Fpu,
    Muldiv,
}

/// Each class with its name, latency and the time for which it keeps its unit busy.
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

    /// The latency in `classic`.
    pub const fn latency(self) -> u32 {
        CLASSES[self as usize].2
    }

    /// How long the class keeps its unit in `classic`; 0 if it has none.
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

    /// The cause of a wait for a result of this class. `None` for the classes whose latency a CPU file cannot raise.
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

/// A path from one instruction to another that is longer or shorter than the first one's latency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bypass {
    /// To the address of an integer load, a store or a prefetch.
    Address,
    /// From `mthi` or `mtlo` to a multiplication that accumulates.
    Accumulator,
    /// From a floating-point comparison to a conditional move.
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

/// How one operation goes through the pipeline. No time is above [`CpuModel::MAX_LATENCY`] by more than two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// How many cycles after it issues its results are ready.
    pub latency: u32,
    /// What a wait for it is put down to.
    pub stall: Stall,
    /// How many cycles after it the next instruction may issue, whatever that is.
    pub interval: u32,
    pub unit: Option<Unit>,
    /// How long it keeps its unit, or one lane of a multiplier that has several.
    pub busy: u32,
    pub takes_all_lanes: bool,
    /// The bypass that its results can take, and the one by which its sources can come.
    pub bypass_out: Option<Bypass>,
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

/// Which line of a full set makes room for a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replacement {
    LeastRecentlyUsed,
    FirstInFirstOut,
    /// The choices look random, but are the same in every run.
    Random,
}

/// The three sizes are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cache {
    pub bytes: u32,
    pub ways: u32,
    /// At least 4.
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

/// How the way of a conditional branch is guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prediction {
    NotTaken,
    BackwardTaken,
    /// The branch goes as it did last time.
    OneBit,
    /// A saturating counter, which takes two mistakes in a row to change a firm guess.
    TwoBit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predictor {
    pub kind: Prediction,
    /// The size of the table of histories: a power of two.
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
    /// By `Op as usize`.
    timings: Vec<Timing>,
    /// How many instructions the multiplier can work on at once; at most [`Self::MAX_MULTIPLIER_LANES`].
    pub multiplier_lanes: usize,
    /// How many cycles earlier than other instructions a branch or jump needs its sources; at most 4.
    pub branch_lead: u32,
    pub icache: Option<Cache>,
    pub dcache: Option<Cache>,
    pub predictor: Option<Predictor>,
    /// By `Class as usize`. With these there is no pipeline: a run takes the sum of its instructions' costs, plus any
    /// cache misses.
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

    /// Makes each result wait for its write-back, which is in the cycle in which the next reader may be decoded.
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
