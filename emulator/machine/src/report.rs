//! How a run ended and what it cost. Serialised, a [`Report`] is the file that `--report` writes, so its fields and
//! their names are fixed: later releases only add to them.

use std::fmt;
use std::str::FromStr;

use mipskit_diagnostics::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::{BranchCounts, CacheCounts, Caches, Rates};

/// How a run ended and what it cost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the format, which is 1.
    pub version: u32,
    pub outcome: Outcome,
    /// The low byte of the program's own exit status. It is 0 unless the outcome is [`Outcome::Exit`].
    pub exit: u8,
    pub instructions: u64,
    pub cycles: u64,
    pub loads: u64,
    pub stores: u64,
    /// How far `$sp` went below its first value. It may be unknown when all checks are off.
    pub max_stack_bytes: Option<u32>,
    pub stalls: Stalls,
    /// The hits and misses of the caches, if the CPU has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caches: Option<Caches>,
    /// The counts of the branch predictor, if the CPU has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branches: Option<BranchCounts>,
    /// The same counts as rates, if the CPU has a cache or a predictor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rates: Option<Rates>,
    /// Why the program did not build or load.
    pub errors: Vec<BuildError>,
    pub fault: Option<Fault>,
    /// The violations in the order in which they were found. Each check is listed at most once for a place.
    pub violations: Vec<Violation>,
    /// The segments that are lit in the left and the right digit of Digital Lab Sim, if the program has set any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digits: Option<[u8; 2]>,
}

impl Report {
    /// Makes the report of a run that has not executed anything.
    pub(crate) fn new(outcome: Outcome) -> Self {
        Self {
            version: 1,
            outcome,
            exit: 0,
            instructions: 0,
            cycles: 0,
            loads: 0,
            stores: 0,
            max_stack_bytes: Some(0),
            stalls: Stalls::default(),
            caches: None,
            branches: None,
            rates: None,
            errors: Vec::new(),
            fault: None,
            violations: Vec::new(),
            digits: None,
        }
    }

    /// Makes the report of a program that did not build or load. Warnings among the diagnostics are left out.
    #[doc(hidden)]
    pub fn of_errors(diagnostics: &[Diagnostic]) -> Self {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(|diagnostic| {
            let (file, line, column) = place(diagnostic);
            BuildError { file, line, column, message: diagnostic.message.clone() }
        });
        Self { errors: errors.collect(), ..Self::new(Outcome::Error) }
    }

    /// Combines this report with that of a later run. The first run that did not end well gives the outcome.
    #[doc(hidden)]
    pub fn followed_by(mut self, next: Self) -> Self {
        if self.status() == 0 {
            (self.outcome, self.exit) = (next.outcome, next.exit);
        }
        let (own, other) = (&mut self.stalls, next.stalls);
        for (count, more) in [
            (&mut self.instructions, next.instructions),
            (&mut self.cycles, next.cycles),
            (&mut self.loads, next.loads),
            (&mut self.stores, next.stores),
            (&mut own.load_use, other.load_use),
            (&mut own.muldiv, other.muldiv),
            (&mut own.fpu, other.fpu),
            (&mut own.branch, other.branch),
            (&mut own.icache, other.icache),
            (&mut own.dcache, other.dcache),
        ] {
            *count += more;
        }
        self.caches = added(self.caches, next.caches, |own, other| {
            let add = |own: CacheCounts, other: CacheCounts| CacheCounts {
                hits: own.hits + other.hits,
                misses: own.misses + other.misses,
            };
            Caches { icache: added(own.icache, other.icache, add), dcache: added(own.dcache, other.dcache, add) }
        });
        self.branches = added(self.branches, next.branches, |own, other| BranchCounts {
            count: own.count + other.count,
            mispredicted: own.mispredicted + other.mispredicted,
        });
        self.rates = Rates::of(self.caches, self.branches);
        self.max_stack_bytes = self.max_stack_bytes.zip(next.max_stack_bytes).map(|(own, other)| own.max(other));
        self.fault = self.fault.or(next.fault);
        let errors: Vec<_> = next.errors.into_iter().filter(|error| !self.errors.contains(error)).collect();
        self.errors.extend(errors);
        for violation in next.violations {
            let is_same = |known: &Violation| {
                (known.kind, &known.file, known.line) == (violation.kind, &violation.file, violation.line)
            };
            if !self.violations.iter().any(is_same) {
                self.violations.push(violation);
            }
        }
        self
    }

    /// Returns the status with which `mipskit run` exits: the program's own, or 121 to 124.
    pub fn status(&self) -> u8 {
        match self.outcome {
            Outcome::Exit => self.exit,
            Outcome::Error => 121,
            Outcome::Fault => 122,
            Outcome::Violation => 123,
            Outcome::Limit => 124,
        }
    }
}

/// Adds two sets of counts, either of which is missing if its run never started.
fn added<T>(own: Option<T>, other: Option<T>, add: impl FnMut(T, T) -> T) -> Option<T> {
    [own, other].into_iter().flatten().reduce(add)
}

/// The ways in which a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// The program ended by itself, with any status.
    Exit,
    /// The program did not build or load.
    Error,
    Fault,
    /// A check failed, and violations were denied.
    Violation,
    /// The program reached the limit on instructions, memory or output.
    Limit,
}

/// Cycles lost, by cause. With the instructions and 4 cycles to drain the pipeline, they add up to the total.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Stalls {
    pub load_use: u64,
    pub muldiv: u64,
    pub fpu: u64,
    pub branch: u64,
    pub icache: u64,
    pub dcache: u64,
}

impl Stalls {
    /// Returns each count with the name that it has in a report.
    #[doc(hidden)]
    pub fn by_cause(&self) -> [(&'static str, u64); 6] {
        let Self { load_use, muldiv, fpu, branch, icache, dcache } = *self;
        [
            ("load-use", load_use),
            ("muldiv", muldiv),
            ("fpu", fpu),
            ("branch", branch),
            ("icache", icache),
            ("dcache", dcache),
        ]
    }
}

/// A reason why the program did not build or load. If the place is unknown, the file is empty and the numbers are 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BuildError {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// What stopped the program. A fault inside the C library has the place of the user's call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    pub kind: FaultKind,
    pub file: String,
    pub line: u32,
    pub message: String,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, diagnostic: &Diagnostic) -> Self {
        let (file, line, _) = place(diagnostic);
        Self { kind, file, line, message: diagnostic.message.clone() }
    }
}

/// A place where the program failed a check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    pub kind: Check,
    pub file: String,
    pub line: u32,
    pub function: String,
    pub message: String,
    /// SPIM and MARS allow this, and the run was told to allow it too. It is only a note, and fails nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tolerated: bool,
}

impl Violation {
    pub(crate) fn new(kind: Check, function: String, diagnostic: &Diagnostic) -> Self {
        let (file, line, _) = place(diagnostic);
        Self { kind, file, line, function, message: diagnostic.message.clone(), tolerated: false }
    }
}

fn place(diagnostic: &Diagnostic) -> (String, u32, u32) {
    diagnostic.excerpt.as_ref().map_or_else(Default::default, |at| (at.file.clone(), at.line, at.column))
}

/// Declares an enum whose variants have the same names in reports, flags and cases.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident, $noun:literal { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* #[serde(rename = $name)] $variant,)*
        }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }

        impl FromStr for $type {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                Self::ALL.iter().copied().find(|known| known.name() == name).ok_or_else(|| {
                    format!("unknown {0} `{name}`; the {0}s are {1}", $noun, [$($name),*].join(", "))
                })
            }
        }
    };
}

named! {
    /// What can stop a program.
    FaultKind, "fault" {
        Unaligned = "unaligned",
        Unmapped = "unmapped",
        Overflow = "overflow",
        DivideByZero = "divide-by-zero",
        StackOverflow = "stack-overflow",
        Bounds = "bounds",
        BadInstruction = "bad-instruction",
        BadSyscall = "bad-syscall",
        Trap = "trap",
    }
}

named! {
    /// A rule that the machine can watch. The first four are the group `calls`.
    Check, "check" {
        /// A function returns with `$sp` different from its value at entry.
        StackPointer = "stack-pointer",
        /// A `jr $ra` does not go back to the caller.
        ReturnAddress = "return-address",
        /// A function returns with a callee-saved register different from its value at entry.
        CalleeSaved = "callee-saved",
        /// A call is made with a misaligned `$sp`.
        StackAlignment = "stack-alignment",
        /// The program reads a caller-saved register that a call has changed.
        ClobberedRead = "clobbered-read",
        /// A value that was never written reaches a branch, an address or a system call.
        Uninitialized = "uninitialized",
        /// The program loads from the stack below `$sp`.
        BelowStack = "below-stack",
        /// A store overwrites a slot where an active caller saved a register, or lands above the arguments of
        /// `test: call`.
        FrameOverwrite = "frame-overwrite",
        /// A marked expression leaves the stack changed.
        ExpressionStack = "expression-stack",
        /// The program accesses the heap outside a live block of `malloc`, or makes a bad `free`.
        Heap = "heap",
        /// A function that is not position-independent returns with `$gp` changed.
        GlobalPointer = "global-pointer",
        /// An access lands just outside an argument of `test: call`, or a string passes the end of its label's data.
        Overrun = "overrun",
        /// A caller uses, or has not reserved, the argument words that its callee owns.
        HomeArea = "home-area",
    }
}
