//! The numbers of the cycle model: a single-issue, in-order pipeline described by a scoreboard (`docs/cpu.md`).
//!
//! The integer figures are the MIPS 4K's and the floating-point ones the 24Kf's, as GCC's machine descriptions give them.

/// Instructions that take the same time.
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

    /// The latency in every preset.
    pub const fn latency(self) -> u32 {
        CLASSES[self as usize].2
    }

    /// How long the class keeps its unit in every preset; 0 if it has none.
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

    /// The cause of a wait for a result of this class. `None` for the classes whose latency is 1 in every model.
    pub const fn stall(self) -> Option<Stall> {
        match self {
            Self::Alu | Self::Jump | Self::Store => None,
            Self::Load | Self::Sc => Some(Stall::LoadUse),
            Self::Mult | Self::Mul | Self::Div | Self::Divu | Self::Mfhilo | Self::Mthilo => Some(Stall::Muldiv),
            _ => Some(Stall::Fpu),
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

/// A cache that replaces the least recently used line of a set. The three sizes are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cache {
    pub bytes: u32,
    /// From 1 to 16.
    pub ways: u32,
    /// At least 8, so that no access spans two lines.
    pub line_bytes: u32,
    pub miss_cycles: u32,
}

impl Cache {
    pub const STANDARD: Self = Self { bytes: 8 << 10, ways: 2, line_bytes: 32, miss_cycles: 20 };

    pub const fn sets(self) -> u32 {
        self.bytes / self.line_bytes / self.ways
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CpuModel {
    pub name: String,
    /// By `Class as usize`; from 1 to [`Self::MAX_LATENCY`].
    pub latencies: [u32; Class::COUNT],
    /// By `Class as usize`; at most [`Self::MAX_LATENCY`].
    pub busy_times: [u32; Class::COUNT],
    /// How many cycles earlier than other instructions a branch or jump needs its sources; at most 4.
    pub branch_lead: u32,
    pub icache: Option<Cache>,
    pub dcache: Option<Cache>,
    /// By `Class as usize`. With these there is no pipeline: a run takes the sum of its instructions' costs, plus any
    /// cache misses.
    pub costs: Option<[u32; Class::COUNT]>,
}

impl CpuModel {
    pub const PRESETS: [&str; 3] = ["classic", "textbook", "cached"];
    pub const MAX_LATENCY: u32 = 200;

    pub fn classic() -> Self {
        Self {
            name: "classic".into(),
            latencies: CLASSES.map(|(class, ..)| class.latency()),
            busy_times: CLASSES.map(|(class, ..)| class.busy()),
            branch_lead: 0,
            icache: None,
            dcache: None,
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
        [Self::classic(), Self::textbook(), Self::cached()].into_iter().find(|model| model.name == name)
    }

    pub fn latency(&self, class: Class) -> u32 {
        self.latencies[class as usize]
    }

    pub fn busy(&self, class: Class) -> u32 {
        self.busy_times[class as usize]
    }
}

impl Default for CpuModel {
    fn default() -> Self {
        Self::classic()
    }
}
