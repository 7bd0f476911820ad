//! The checks that need shadow state: `clobbered-read`, `uninitialized`, `below-stack`, `frame-overwrite`,
//! `expression-stack`, `heap`, `overrun` and `home-area` (`docs/checks.md`).
//!
//! [`Shadow`] is shown each instruction before it runs, each call and return, and what each system call touches. It
//! never changes the machine. What it finds waits in a list, as facts, until the machine puts it into words.

mod access;
mod bits;
mod code;
mod expressions;
mod finding;
mod flow;
mod frames;
mod heap;
mod home_area;
mod overrun;
mod paged;
mod state;

use std::mem::{replace, take};
use std::ops::Range;
use std::sync::Arc;

use mipskit_assembler::{HeapEntry, Image, MarkKind, Symbol};
use mipskit_isa::{Op, Reg, Resource, ResourceSet};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::code::Facts;
use self::expressions::Expressions;
pub use self::finding::{Clobber, Finding, Harm, Holder, HomeUse, Origin, Sink};
use self::frames::Frames;
pub use self::heap::{Block, start_quarantine};
use self::heap::{Heap, Request};
use self::home_area::crosses_files;
pub use self::overrun::{Guarded, label_at};
use self::state::{Cells, Registers, Shade};
use crate::calls::unusual::UnusualJumps;
use crate::{Check, Checks, Config, Cpu, Guest, Leaving, Memory, StackId};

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

#[derive(Clone)]
pub struct Shadow<'a> {
    image: &'a Image,
    checks: Checks,
    deny: bool,
    is_strict: bool,
    /// The registers that a lenient run lets the program read before it has written them.
    tolerated: ResourceSet,
    unusual: Arc<UnusualJumps>,
    /// In order.
    unchecked: Vec<Range<u32>>,
    registers: Registers,
    cells: Cells,
    frames: Frames,
    expressions: Expressions,
    /// The stack of activations that `frames` and `expressions` belong to.
    stack_id: StackId,
    /// Those of the other stacks.
    suspended: FxHashMap<StackId, (Frames, Expressions)>,
    heap: Heap,
    guarded: Vec<Guarded>,
    /// Under `test: call`, the first address above the function's arguments.
    callers_frame: u32,
    /// The number of the latest system call.
    system_call: u32,
    stack: Range<u32>,
    stack_pointer: u32,
    /// The bytes that `$sp` last rose past, and the instruction that raised it.
    last_pop: Option<(Range<u32>, u32)>,
    /// The latest branch, jump or call, if it was taken and was not a return.
    last_jump: Option<u32>,
    /// The instruction last shown.
    pc: u32,
    was_load: bool,
    /// The last writer of the register that the latest load filled, before that load.
    overwritten: u32,
    /// Nothing that it does is reported.
    exempt: bool,
    defers_stale_reads: bool,
    /// By the address of the reading instruction.
    deferred: FxHashMap<u32, Finding>,
    /// What has been found, by the place in the program's own code.
    found: FxHashSet<(Check, u32, Option<usize>, bool)>,
    pub findings: Vec<Finding>,
}

impl<'a> Shadow<'a> {
    /// `given` are the registers through which the program gets its arguments.
    pub fn new(image: &'a Image, config: &Config, guest: &Guest, stack: Range<u32>, given: ResourceSet) -> Self {
        let defined = [Reg::ZERO, Reg::GP, Reg::SP, Reg::RA].map(Resource::integer);
        let mut registers = Registers::new(defined.into_iter().fold(given, ResourceSet::with));
        let stack_pointer = guest.cpu.get(Reg::SP);
        Self {
            image,
            checks: config.checks,
            deny: config.deny,
            is_strict: config.strict,
            tolerated: ResourceSet::EMPTY,
            unusual: guest.calls.unusual.clone(),
            unchecked: unchecked_functions(image, &guest.calls.conventions.collectors),
            frames: Frames::new(guest, &mut registers),
            registers,
            cells: Cells::new(stack.start..stack_pointer),
            expressions: Expressions::default(),
            stack_id: guest.calls.stack_id(),
            suspended: FxHashMap::default(),
            heap: Heap::new(),
            guarded: Vec::new(),
            callers_frame: u32::MAX,
            system_call: 0,
            stack,
            stack_pointer,
            last_pop: None,
            last_jump: None,
            pc: guest.cpu.pc,
            was_load: false,
            overwritten: 0,
            exempt: false,
            defers_stale_reads: image.delay_slots && !image.dialect.behaviour().is_handwritten,
            deferred: FxHashMap::default(),
            found: FxHashSet::default(),
            findings: Vec::new(),
        }
    }

    /// Roughly the room that the shadow of memory takes, and so what a snapshot of it costs.
    pub fn table_bytes(&self) -> usize {
        self.cells.bytes() + self.heap.bytes()
    }

    /// Tolerates reads of the registers that are zero when a whole program starts. SPIM's stub leaves `$v0` otherwise.
    pub fn tolerate_initial_zeros(&mut self) {
        let has_stub = self.image.own_entry.is_some();
        self.tolerated = if has_stub { ResourceSet::ALL.without(Resource::integer(Reg::V0)) } else { ResourceSet::ALL };
    }

    pub fn add_marks(&self, mut facts: Facts) -> Facts {
        facts.exempt = self.is_exempt(facts.pc);
        if facts.instruction.op == Op::Mul && self.image.behaviour_at(facts.pc).mul_sets_hi_lo {
            facts.writes = facts.writes.with(Resource::HI).with(Resource::LO);
        }
        for mark in self.image.marks_at(facts.pc) {
            match mark.kind {
                MarkKind::Expr { .. } | MarkKind::End => facts.has_expression_marks = true,
                MarkKind::Heap(entry) => facts.heap_entry = Some(entry),
                _ => {}
            }
        }
        facts
    }

    /// The instruction that last wrote `register`, not counting a load at `reader`, which has been shown but may have
    /// faulted.
    pub fn writer(&self, register: Resource, reader: u32) -> Option<u32> {
        let writer = self.registers.writers[register.index()];
        Some(if writer == reader && self.was_load { self.overwritten } else { writer }).filter(|&writer| writer != 0)
    }

    fn is_exempt(&self, pc: u32) -> bool {
        let next = self.unchecked.partition_point(|function| function.end <= pc);
        pc >= self.image.memory.kernel_text || self.unchecked.get(next).is_some_and(|function| function.contains(&pc))
    }

    /// Follows an instruction that is about to run, and tells whether anything has been found.
    #[inline]
    pub fn step(&mut self, facts: &Facts, guest: &Guest) -> bool {
        let cpu = &guest.cpu;
        self.follow_stack_pointer(cpu);
        if let Some(request) = self.heap.request.filter(|request| request.return_address == facts.pc) {
            self.leave_allocator(request, cpu);
        }
        let previous = replace(&mut self.pc, facts.pc);
        (self.was_load, self.exempt) = (facts.is_load, facts.exempt || self.heap.request.is_some());
        if facts.has_expression_marks || facts.heap_entry.is_some() {
            self.arrive(facts, previous, guest);
        }
        if facts.is_jump {
            self.last_jump = facts.is_taken(cpu).then_some(facts.pc);
        }
        if facts.bytes != 0 {
            self.access(facts, cpu, &guest.memory);
        } else if facts.keeps_destination || self.registers.any_suspect(facts.reads) {
            self.compute(facts, cpu);
        } else {
            self.registers.write(facts.writes, facts.pc);
        }
        !self.findings.is_empty()
    }

    /// Runs the marks of an instruction that has come after the one at `previous`.
    fn arrive(&mut self, facts: &Facts, previous: u32, guest: &Guest) {
        let jump = self.last_jump.filter(|jump| previous == jump + if self.image.delay_slots { 4 } else { 0 });
        if facts.has_expression_marks {
            self.run_marks(jump, &guest.memory);
        }
        if let Some(entry) = facts.heap_entry.filter(|_| self.heap.request.is_none()) {
            self.enter_allocator(entry, jump, &guest.cpu);
        }
    }

    /// A call has begun the innermost activation.
    pub fn call(&mut self, guest: &Guest) {
        self.follow_stack_pointer(&guest.cpu);
        self.follow_stack(guest);
        if self.frames.is_full() {
            (self.frames, self.expressions) = (Frames::new(guest, &mut self.registers), Expressions::default());
        }
        // What SPIM's stub leaves in $v0 would hide a result that the program forgets to set.
        if self.frames.depth() == 0 && self.stack_id == 0 && self.image.own_entry == Some(guest.calls.current().callee)
        {
            let result = Resource::integer(Reg::V0);
            self.registers.darken(result, Shade::all(Origin::Register(result)));
        }
        let (activation, watches_home_area) = (guest.calls.current(), self.checks.contains(Check::HomeArea));
        let is_far =
            (self.is_strict || watches_home_area) && crosses_files(self.image, activation.call, activation.callee);
        let home_area = if is_far && watches_home_area { self.hand_over_home_area(guest) } else { 0..0 };
        self.frames.call(guest, &mut self.registers, is_far && self.is_strict, home_area);
    }

    /// The innermost activation is about to end.
    pub fn leave(&mut self, guest: &Guest, how: Leaving) {
        self.follow_stack_pointer(&guest.cpu);
        self.follow_stack(guest);
        self.last_jump = None;
        if how == Leaving::Returned {
            let (call, home_area) = self.frames.home_area();
            self.spoil(home_area, Origin::HomeArea(call));
        }
        while self.expressions.close(self.frames.depth(), &guest.memory).is_some() {}
        self.frames.leave(how, &guest.cpu, &mut self.registers, self.is_strict);
    }

    #[inline]
    fn follow_stack(&mut self, guest: &Guest) {
        if guest.calls.stack_id() != self.stack_id {
            self.switch_stacks(guest);
        }
    }

    /// Another coroutine runs now.
    #[cold]
    fn switch_stacks(&mut self, guest: &Guest) {
        let id = guest.calls.stack_id();
        let fresh = || (Frames::new(guest, &mut self.registers), Expressions::default());
        let (frames, expressions) = self.suspended.remove(&id).unwrap_or_else(fresh);
        let left = (replace(&mut self.frames, frames), replace(&mut self.expressions, expressions));
        self.suspended.insert(replace(&mut self.stack_id, id), left);
        if self.suspended.len() > 2 * guest.calls.suspended_stacks().len() {
            let mut all = take(&mut self.suspended);
            self.suspended = guest.calls.suspended_stacks().filter_map(|id| all.remove_entry(&id)).collect();
        }
    }

    fn find(&mut self, harm: Harm) {
        self.record(Finding::new(harm, self.pc));
    }

    fn record(&mut self, finding: Finding) {
        let check = finding.harm.check();
        if !self.exempt
            && self.checks.contains(check)
            && self.found.insert((check, self.own_site(finding.pc), finding.mark, finding.is_tolerated))
        {
            self.findings.push(finding);
        }
    }

    /// The instruction at `pc`, or if that is in the library, the program's call that led there.
    fn own_site(&self, pc: u32) -> u32 {
        [pc].into_iter().chain(self.frames.calls()).find(|&site| !self.image.is_library(site)).unwrap_or(pc)
    }

    fn in_handler(&self) -> bool {
        self.pc >= self.image.memory.kernel_text
    }

    #[inline]
    fn follow_stack_pointer(&mut self, cpu: &Cpu) {
        let (old, new) = (self.stack_pointer, cpu.get(Reg::SP));
        self.stack_pointer = new;
        if new > old && self.stack.contains(&old) && self.stack.contains(&new) {
            self.pop(old..new);
        }
    }

    fn pop(&mut self, bytes: Range<u32>) {
        if self.was_load || self.unusual.replaces_stack(self.pc) {
            // A `$sp` from elsewhere may belong to another coroutine, whose stack lies inside this one.
            self.frames.release_saves(bytes.clone(), &mut self.cells);
        } else {
            self.cells.pop(bytes.clone());
        }
        if self.frames.rules().next_free {
            self.cells.entry(bytes.end).save = 0;
        }
        self.last_pop = Some((bytes, self.pc));
    }

    fn run_marks(&mut self, jump: Option<u32>, memory: &Memory) {
        let all = self.image.marks();
        let marks =
            jump.map_or_else(|| self.image.marks_at(self.pc), |jump| self.image.marks_after_jump(jump, self.pc));
        let end = all.partition_point(|mark| mark.address <= self.pc);
        for (index, mark) in (end - marks.len()..).zip(marks) {
            match mark.kind {
                MarkKind::Expr { writes } => {
                    let (depth, next_free) = (self.frames.depth(), self.frames.rules().next_free);
                    self.expressions.open(index, writes, depth, self.stack_pointer, next_free, memory);
                }
                MarkKind::End => self.end_expression(index, memory),
                _ => {}
            }
        }
    }

    fn end_expression(&mut self, mark: usize, memory: &Memory) {
        let Some(closed) = self.expressions.close(self.frames.depth(), memory) else { return };
        let (opened, writes) = (closed.mark, closed.writes);
        let harm = if closed.stack_pointer != self.stack_pointer {
            self.expressions.excuse(self.frames.depth(), self.stack_pointer.wrapping_sub(closed.stack_pointer));
            Some(Harm::ExpressionMovedStack { opened, before: closed.stack_pointer, after: self.stack_pointer })
        } else {
            closed.changes.into_iter().find_map(|[address, before, after]| {
                let writer = self.cells.get(address).writer;
                let harm = Harm::ExpressionChangedStack { opened, address, before, after, writer, writes };
                // A collector may move what the stack points to.
                (!self.is_exempt(writer)).then_some(harm)
            })
        };
        if let Some(harm) = harm {
            self.record(Finding { mark: Some(mark), ..Finding::new(harm, self.pc) });
        }
    }

    fn enter_allocator(&mut self, entry: HeapEntry, jump: Option<u32>, cpu: &Cpu) {
        // What is wrong with the arguments is the fault of the call or jump.
        let entry_pc = self.pc;
        self.pc = jump.unwrap_or(entry_pc);
        let site = self.own_site(self.pc);
        let arguments = [cpu.get(Reg::A0), cpu.get(Reg::A1)];
        let count = if matches!(entry, HeapEntry::Malloc | HeapEntry::Free) { 1 } else { 2 };
        for register in &[Reg::A0, Reg::A1][..count] {
            self.depend_on(ResourceSet::EMPTY.with(Resource::integer(*register)), Sink::Allocator);
        }
        let request =
            Request { entry, arguments, site, return_address: cpu.get(Reg::RA), stack_pointer: self.stack_pointer };
        if let Some(pointer) = self.heap.begin(request) {
            self.find(Harm::BadFree { pointer, nearest: self.heap.nearest(pointer) });
        }
        (self.pc, self.exempt) = (entry_pc, true);
    }

    fn leave_allocator(&mut self, request: Request, cpu: &Cpu) {
        if self.stack_pointer >= request.stack_pointer {
            self.cells.define(self.heap.finish(request, cpu.get(Reg::V0)));
            self.registers.forgive(Resource::integer(Reg::V0));
        }
    }
}

/// Those that are marked, the convention's collectors, and glibc's functions on strings.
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
