//! The checks that need shadow state: `clobbered-read`, `uninitialized`, `below-stack`, `frame-overwrite`,
//! `expression-stack`, `heap`, `overrun` and `home-area` (`docs/checks.md`).
//!
//! [`Shadow`] is shown each instruction before it runs, each call and return, and what each system call touches. It
//! never changes the machine. What it finds waits in a list, as facts, until the machine puts it into words.
//! Translated code keeps the same state up to date by itself wherever it can (`translated`).

mod access;
mod bits;
mod calls;
mod chunks;
mod code;
mod expressions;
mod feedback;
mod finding;
mod flow;
mod frames;
mod heap;
mod home_area;
mod liveness;
mod marks;
mod overrun;
mod paged;
mod proofs;
mod registers;
mod snapshot;
mod stack;
mod taint;
#[cfg_attr(not(translator), allow(unused))]
pub(crate) mod translated;
mod words;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use mipskit_assembler::{Image, MarkKind, Symbol};
use mipskit_isa::{Flow, Instruction, Op, Reg, Resource, ResourceSet};
use rustc_hash::{FxHashMap, FxHashSet};

use self::calls::ReturnPoint;
pub use self::code::Facts;
use self::expressions::Expressions;
use self::feedback::{Feedback, Observation};
pub use self::finding::{Clobber, Finding, FindingKind, Holder, HomeUse, Origin, Sink};
use self::frames::{Frame, Frames, Rules};
use self::heap::Heap;
pub use self::heap::{Block, start_quarantine};
use self::liveness::Liveness;
use self::marks::{Action, Jump};
pub use self::overrun::{Guarded, label_at};
pub use self::paged::Room;
use self::registers::Registers;
pub use self::snapshot::SavedShadow;
use self::stack::Stack;
use self::words::Words;
use crate::calls::reading::is_return;
use crate::calls::unusual::UnusualJumps;
use crate::{Check, Checks, Config, Cpu, Guest, Memory, StackId};

/// The functions of glibc that compare whole words past the end of a string.
const GLIBC_STRING_FUNCTIONS: [&str; 20] = [
    "memchr",
    "memrchr",
    "rawmemchr",
    "stpcpy",
    "stpncpy",
    "strcasestr",
    "strcat",
    "strchr",
    "strchrnul",
    "strcmp",
    "strcpy",
    "strcspn",
    "strlen",
    "strncat",
    "strncmp",
    "strncpy",
    "strnlen",
    "strrchr",
    "strspn",
    "strstr",
];

/// The instruction at `pc` raised `$sp` by so many `bytes`, to `end`.
#[derive(Clone, Copy, Debug, Default)]
struct Pop {
    end: u32,
    bytes: u32,
    pc: u32,
}

#[derive(Clone)]
pub struct Shadow<'a> {
    image: &'a Image,
    checks: Checks,
    deny: bool,
    is_strict: bool,
    has_allocator: bool,
    tolerates_clobbered_reads: bool,
    /// The action of each of the image's marks. There are none if it has no expressions.
    actions: Rc<[Action]>,
    /// The stretches of code that came from the library, in order.
    library: Vec<Range<u32>>,
    /// The registers that a lenient run lets the program read before it has written them.
    tolerated: ResourceSet,
    unusual: Arc<UnusualJumps>,
    /// The functions in which nothing is reported, in order of address.
    unchecked: Vec<Range<u32>>,
    /// The rules of each convention, indexed by `RulesId`.
    rules: Vec<Rules>,
    /// The registers that any of them saves.
    ever_saved: ResourceSet,
    liveness: Rc<RefCell<Liveness>>,
    return_points: FxHashMap<u32, ReturnPoint>,
    registers: Registers,
    stack: Stack,
    words: Words,
    frames: Frames,
    /// The key of the latest activation to begin.
    last_key: u32,
    expressions: Expressions,
    /// The stack of activations that `frames` and `expressions` belong to.
    stack_id: StackId,
    /// The frames and expressions of the other stacks.
    suspended: FxHashMap<StackId, (Frames, Expressions)>,
    heap: Heap,
    guarded: Vec<Guarded>,
    /// The first address above the function's arguments, under `test: call`.
    callers_frame: u32,
    /// The number of the latest system call.
    system_call: u32,
    stack_pointer: u32,
    last_pop: Pop,
    /// The latest jump that may reach marks.
    last_jump: Jump,
    /// The instruction last shown.
    pc: u32,
    was_load: bool,
    /// The last writer of the register that the latest load filled, before that load.
    overwritten: u32,
    /// Nothing that the instruction at `pc` does is reported.
    exempt: bool,
    defers_stale_reads: bool,
    /// The stale reads that are reported only if their results matter, by the address of the reading instruction. An
    /// entry is emptied when it has been reported.
    deferred: FxHashMap<u32, Option<Finding>>,
    /// What has been found, by the place in the program's own code.
    found: FxHashSet<(Check, u32, Option<usize>, bool)>,
    pub findings: Vec<Finding>,
    feedback: Feedback,
    observations: FxHashMap<u32, Observation>,
    /// This grows whenever the translator could do better than before.
    feedback_changes: usize,
}

impl<'a> Shadow<'a> {
    /// Makes the shadow of a loaded program. `given` are the registers through which the program gets its arguments.
    pub fn new(image: &'a Image, config: &Config, guest: &Guest, stack: Range<u32>, given: ResourceSet) -> Self {
        let defined = [Reg::ZERO, Reg::GP, Reg::SP, Reg::RA].map(Resource::integer);
        let conventions = guest.calls.conventions.all();
        let rules: Vec<_> = conventions.map(|convention| convention.map(Rules::of).unwrap_or_default()).collect();
        let stack_pointer = guest.cpu.get(Reg::SP);
        let mut shadow = Self {
            image,
            checks: config.checks,
            deny: config.deny,
            is_strict: config.strict,
            has_allocator: image.marks().iter().any(|mark| matches!(mark.kind, MarkKind::Heap(_))),
            tolerates_clobbered_reads: config.tolerates_clobbered_reads,
            actions: marks::actions(image).into(),
            library: library_code(image),
            tolerated: ResourceSet::EMPTY,
            unusual: guest.calls.unusual.clone(),
            unchecked: unchecked_functions(image, &guest.calls.conventions.collectors),
            ever_saved: rules.iter().fold(ResourceSet::EMPTY, |all, rules| all | rules.saved),
            rules,
            liveness: Rc::default(),
            return_points: FxHashMap::default(),
            registers: Registers::new(defined.into_iter().fold(given, ResourceSet::with)),
            stack: Stack::new(stack, stack_pointer),
            words: Words::new(),
            frames: Frames::new(Frame::default()),
            last_key: 0,
            expressions: Expressions::default(),
            stack_id: guest.calls.stack_id(),
            suspended: FxHashMap::default(),
            heap: Heap::new(image),
            guarded: Vec::new(),
            callers_frame: u32::MAX,
            system_call: 0,
            stack_pointer,
            last_pop: Pop::default(),
            last_jump: Jump::NONE,
            pc: guest.cpu.pc,
            was_load: false,
            overwritten: 0,
            exempt: false,
            defers_stale_reads: image.delay_slots && !image.dialect.behaviour().is_handwritten,
            deferred: FxHashMap::default(),
            found: FxHashSet::default(),
            findings: Vec::new(),
            feedback: Feedback::new(image),
            observations: FxHashMap::default(),
            feedback_changes: 0,
        };
        shadow.frames = shadow.fresh_frames(guest);
        shadow
    }

    /// Tolerates reads of the registers that are zero when a whole program starts. SPIM's stub leaves `$v0` otherwise.
    pub fn tolerate_initial_zeros(&mut self) {
        let has_stub = self.image.own_entry.is_some();
        self.tolerated = if has_stub { ResourceSet::ALL.without(Resource::integer(Reg::V0)) } else { ResourceSet::ALL };
    }

    pub fn facts_without_marks(&self, pc: u32, instruction: Instruction) -> Facts {
        let mut facts = Facts::of(pc, instruction);
        facts.exempt = self.is_exempt(facts.pc);
        if facts.instruction.op == Op::Mul && self.image.behaviour_at(facts.pc).mul_sets_hi_lo {
            facts.writes = facts.writes.with(Resource::HI).with(Resource::LO);
        }
        facts
    }

    pub fn facts(&self, pc: u32, instruction: Instruction) -> Facts {
        let mut facts = self.with_marks(self.facts_without_marks(pc, instruction));
        (facts.may_reach_marks, facts.skipped_marks) = match instruction.target(pc) {
            Some(target) => (
                self.with_marks(Facts::of(target, instruction)).has_marks(),
                marks::skipped_marks(self.image, pc, target),
            ),
            None => (instruction.op.flow() == Flow::JumpRegister && !is_return(instruction), Jump::UNKNOWN),
        };
        facts
    }

    /// Returns the instruction that last wrote `register`, not counting a load at `reader`, which has been shown but
    /// may have faulted.
    pub fn writer(&self, register: Resource, reader: u32) -> Option<u32> {
        let writer = self.registers.writers[register.index()];
        Some(if writer == reader && self.was_load { self.overwritten } else { writer }).filter(|&writer| writer != 0)
    }

    fn is_exempt(&self, pc: u32) -> bool {
        let next = self.unchecked.partition_point(|function| function.end <= pc);
        pc >= self.image.memory.kernel_text || self.unchecked.get(next).is_some_and(|function| function.contains(&pc))
    }

    /// Is like `Image::is_library`, but quick enough for each call of the allocator.
    #[inline]
    pub fn is_library(&self, pc: u32) -> bool {
        // The program's own code mostly comes before all of the library.
        self.library.first().is_some_and(|code| pc >= code.start) && {
            let next = self.library.partition_point(|code| code.end <= pc);
            self.library.get(next).is_some_and(|code| code.contains(&pc))
        }
    }

    /// Follows an instruction that is about to run, and returns whether anything has been found.
    #[inline]
    pub fn step(&mut self, facts: &Facts, guest: &Guest) -> bool {
        self.follow_stack_pointer(&guest.cpu);
        self.check(facts, &guest.cpu, &guest.memory);
        self.note_writers(facts);
        !self.findings.is_empty()
    }

    /// Does all of `step` that can find something.
    #[inline]
    pub fn check(&mut self, facts: &Facts, cpu: &Cpu, memory: &Memory) {
        self.stand_at(facts);
        if facts.has_marks() {
            self.arrive(facts, false, cpu, memory);
        }
        if facts.may_reach_marks && facts.is_taken(cpu) {
            let target = facts.instruction.target(facts.pc).unwrap_or(cpu.get(facts.instruction.rs()));
            self.last_jump = Jump { from: facts.pc, target, skipped_marks: facts.skipped_marks };
        }
        if facts.bytes != 0 {
            self.access(facts, cpu, memory);
        } else if self.registers.suspect.intersects(facts.operands()) {
            self.follow_suspects(facts, cpu, |shadow| shadow.compute(facts, cpu));
        } else {
            self.registers.write(facts.writes);
        }
    }

    #[inline]
    pub fn stand_at(&mut self, facts: &Facts) {
        (self.pc, self.was_load, self.exempt) = (facts.pc, facts.is_load, facts.exempt || self.heap.is_busy());
    }

    #[inline]
    pub fn note_writers(&mut self, facts: &Facts) {
        self.overwritten = self.registers.writers[facts.data.index()];
        for register in facts.writes.iter() {
            self.registers.writers[register.index()] = facts.pc;
        }
    }

    /// Returns whether a violation of `check` by the current instruction would be reported.
    fn is_news(&self, check: Check) -> bool {
        !self.exempt
            && self.checks.contains(check)
            && !self.found.contains(&(check, self.own_site(self.pc), None, false))
    }

    fn find(&mut self, kind: FindingKind) {
        self.record(Finding::new(kind, self.pc));
    }

    fn record(&mut self, mut finding: Finding) {
        let check = finding.kind.check();
        finding.is_tolerated |= check == Check::ClobberedRead && self.tolerates_clobbered_reads;
        if !self.exempt
            && self.checks.contains(check)
            && self.found.insert((check, self.own_site(finding.pc), finding.mark, finding.is_tolerated))
        {
            self.findings.push(finding);
            self.feedback_changes += 1;
        }
    }

    /// Returns `pc`, or if that is in the library, the program's call that led there.
    #[inline]
    fn own_site(&self, pc: u32) -> u32 {
        if self.is_library(pc) { self.frames.calls().find(|&site| !self.is_library(site)).unwrap_or(pc) } else { pc }
    }

    /// Returns whether all that the instruction loads counts as defined. A handler must leave the registers as it found
    /// them.
    pub fn takes_all_as_defined(&self, facts: &Facts) -> bool {
        facts.exempt && facts.pc < self.image.memory.kernel_text
    }

    #[inline]
    pub fn follow_stack_pointer(&mut self, cpu: &Cpu) {
        let (old, new) = (self.stack_pointer, cpu.get(Reg::SP));
        self.stack_pointer = new;
        if new > old && self.stack.contains(old) && self.stack.contains(new) {
            self.pop(old..new);
        }
    }

    fn pop(&mut self, bytes: Range<u32>) {
        if bytes.start < self.stack.low && bytes.len() <= stack::MAX_SEARCHED_BYTES as usize {
            // Translated code can then do the next such pop by itself.
            self.stack.grow_to(bytes.start);
        }
        if self.was_load || self.unusual.replaces_stack(self.pc) {
            self.release_saves(bytes.clone());
        } else {
            self.stack.pop(bytes.clone());
        }
        if self.frames.top().next_free {
            self.stack.entry(bytes.end).save = 0;
        }
        self.last_pop = Pop { end: bytes.end, bytes: bytes.end - bytes.start, pc: self.pc };
    }

    /// A `$sp` from elsewhere may belong to another coroutine, whose stack lies inside this one. So `bytes` keep their
    /// values, and only the protection of the current activation's saves ends, as far as a frame is likely to reach.
    fn release_saves(&mut self, bytes: Range<u32>) {
        const NEAR_BYTES: u32 = 1024;
        let frame_end = self.frames.top().stack_pointer;
        let near = bytes.start.max(frame_end.saturating_sub(NEAR_BYTES))..bytes.end.min(frame_end.saturating_add(4));
        for word in (near.start.next_multiple_of(4)..near.end).step_by(4) {
            if self.frames.save_in(self.stack.get(word)).is_some_and(|save| save.is_own) {
                self.stack.entry(word).save = 0;
            }
        }
    }
}

/// Returns the library's code, with neighbouring pieces joined.
fn library_code(image: &Image) -> Vec<Range<u32>> {
    const MAX_PADDING_BYTES: u32 = 64;
    let runs = image.code.chunk_by(|one, next| {
        one.library == next.library && next.range.start.saturating_sub(one.range.end) <= MAX_PADDING_BYTES
    });
    runs.filter(|run| run[0].library).map(|run| run[0].range.start..run[run.len() - 1].range.end).collect()
}

/// Returns the functions that are marked `#@ unchecked`, the convention's collectors, and glibc's functions on strings.
fn unchecked_functions(image: &Image, collectors: &[u32]) -> Vec<Range<u32>> {
    let marks = image.marks().iter().filter(|mark| mark.kind == MarkKind::Unchecked).map(|mark| mark.address);
    let has_glibc = image.program_headers.is_some() && image.symbol("__libc_start_main").is_some();
    let is_on_strings = |symbol: &&Symbol| {
        GLIBC_STRING_FUNCTIONS.contains(&symbol.name.trim_start_matches('_'))
            && image.location(symbol.address).is_none()
    };
    let of_glibc = image.symbols.iter().take_while(|_| has_glibc).filter(is_on_strings).map(|symbol| symbol.address);
    let entries = marks.chain(collectors.iter().copied()).chain(of_glibc);
    let functions = entries.filter_map(|entry| image.function_at(entry));
    let mut ranges: Vec<_> =
        functions.map(|function| function.address..function.address.saturating_add(function.size)).collect();
    ranges.sort_by_key(|range| range.start);
    ranges
}
