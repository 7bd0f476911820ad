//! Finds the registers that a program may read after a call has returned. Only these can be found stale, so only these
//! are compared across the call; in most compiled code there are none.
//!
//! This is the usual backward analysis of live variables, run on demand over the code that can follow. It looks into
//! callees, which may read what their caller left stale. A return ends a path, since it also ends all staleness. It
//! reads the image and not memory, so its answers are the same for every engine.

use std::cell::OnceCell;

use mipskit_assembler::Image;
use mipskit_isa::{FReg, Flow, Instruction, Op, Reg, Resource, ResourceSet};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::Facts;
use crate::calls::reading::{Code, Source, is_return};
use crate::calls::unusual::{Unusual, UnusualJumps};
use crate::system::FIRST_LINUX_CALL;

/// A stretch ends at multiples of this, so that those which overlap are not long.
const STRETCH_BYTES: u32 = 256;
const A0: ResourceSet = ResourceSet::EMPTY.with(Resource::integer(Reg::A0));
const INTEGER_ARGUMENTS: ResourceSet = ResourceSet(15 << Reg::A0.number());
/// `$a0` to `$a3`, and `$f12` to `$f15`.
const ARGUMENTS: ResourceSet = ResourceSet(INTEGER_ARGUMENTS.0 | 15 << Resource::float(FReg::F12).index());

/// Straight code, up to and including a jump and its delay slot.
#[derive(Default)]
struct Stretch {
    /// The registers that it may read before it writes them.
    reads: ResourceSet,
    writes: ResourceSet,
    successors: SmallVec<[u32; 2]>,
}

impl Stretch {
    fn read(&mut self, registers: ResourceSet) {
        self.reads = self.reads | (registers - self.writes);
    }

    fn add(&mut self, address: u32, instruction: Instruction, is_certain: bool) {
        let facts = Facts::of(address, instruction);
        self.read(facts.reads);
        if is_certain {
            self.writes = self.writes | facts.writes;
        }
    }
}

#[derive(Default)]
pub struct Liveness {
    /// The live registers at the start of each stretch, by its address.
    live: FxHashMap<u32, ResourceSet>,
    /// The addresses of code that occur in the program's data, in order.
    labels: OnceCell<Vec<u32>>,
}

impl Liveness {
    pub fn at(&mut self, address: u32, image: &Image, unusual: &UnusualJumps) -> ResourceSet {
        if image.code_at(address).is_none() {
            return ResourceSet::ALL;
        }
        let (mut stretches, mut work) = (FxHashMap::default(), vec![address]);
        let (mut predecessors, mut order) = (FxHashMap::<u32, SmallVec<[u32; 2]>>::default(), Vec::new());
        while let Some(start) = work.pop() {
            if self.live.contains_key(&start) {
                continue;
            }
            let stretch = self.stretch_at(start, Code(image), unusual);
            stretch.successors.iter().for_each(|&next| predecessors.entry(next).or_default().push(start));
            work.extend(&stretch.successors);
            self.live.insert(start, stretch.reads);
            stretches.insert(start, stretch.writes);
            order.extend(stretch.successors);
        }
        while let Some(next) = order.pop() {
            for &start in predecessors.get(&next).into_iter().flatten() {
                let live = self.live[&start] | (self.live[&next] - stretches[&start]);
                if self.live.insert(start, live) != Some(live) {
                    order.push(start);
                }
            }
        }
        self.live[&address]
    }

    fn stretch_at(&self, mut address: u32, code: Code, unusual: &UnusualJumps) -> Stretch {
        let mut stretch = Stretch::default();
        while let Some(instruction) = code.at(address) {
            stretch.add(address, instruction, true);
            if instruction.op == Op::Syscall {
                stretch.read(read_by_system_call(code, address));
            }
            let onward = code.onward(address, instruction);
            if instruction.op.has_delay_slot() {
                if let Some(slot) = code.at(address.wrapping_add(4)).filter(|_| code.0.delay_slots) {
                    stretch.add(address + 4, slot, instruction.op.flow() != Flow::BranchLikely);
                }
                stretch.successors.extend(instruction.target(address).into_iter().chain(onward));
                if let Some(Unusual::Call { return_point }) = unusual.at(address) {
                    stretch.successors.push(return_point);
                }
                if instruction.op.flow() == Flow::JumpRegister && !is_return(instruction) {
                    self.follow_register(address, instruction, code, &mut stretch);
                }
                break;
            }
            match onward {
                Some(next) if !next.is_multiple_of(STRETCH_BYTES) => address = next,
                _ => {
                    stretch.successors.extend(onward);
                    break;
                }
            }
        }
        stretch
    }

    /// Compiled code jumps through a register to a function, which reads only its arguments, or by a table to one of
    /// its own labels. Any other code may go anywhere.
    fn follow_register(&self, address: u32, jump: Instruction, code: Code, stretch: &mut Stretch) {
        let image = code.0;
        let labels = self.labels.get_or_init(|| labels_in_data(image));
        let own = image.function_at(address).filter(|_| !jump.op.links()).map_or(&[][..], |function| {
            let place = |end: u32| labels.partition_point(|&label| label < end);
            &labels[place(function.address + 1)..place(function.address.saturating_add(function.size))]
        });
        let is_known = !image.is_spim_style(address) && (jump.op.links() || jump.rs() == Reg::T9 || !own.is_empty());
        stretch.read(if is_known { ARGUMENTS } else { ResourceSet::ALL });
        stretch.successors.extend_from_slice(own);
    }
}

/// The commonest calls of SPIM and MARS have one argument or none. No call of Linux takes a float, and only those
/// are made by a number that our library is handed.
fn read_by_system_call(code: Code, address: u32) -> ResourceSet {
    let arguments = match code.source(Reg::V0, address) {
        Source::Constant(5 | 10 | 12) => ResourceSet::EMPTY,
        Source::Constant(1 | 4 | 9 | 11 | 17) => A0,
        Source::Constant(FIRST_LINUX_CALL..) => INTEGER_ARGUMENTS,
        Source::Constant(_) => ARGUMENTS,
        _ if code.0.code_at(address).is_some_and(|code| code.library) => INTEGER_ARGUMENTS,
        _ => ARGUMENTS,
    };
    arguments.with(Resource::integer(Reg::V0))
}

/// Returns the addresses of code that occur in the data, in order.
pub(super) fn labels_in_data(image: &Image) -> Vec<u32> {
    let span =
        image.code.first().zip(image.code.last()).map_or(0..0, |(first, last)| first.range.start..last.range.end);
    let words = image.segments.iter().flat_map(|segment| (segment.range().step_by(4)).zip(segment.bytes.as_chunks().0));
    let words = words.map(|(address, &word)| (address, u32::from_le_bytes(word)));
    let labels =
        words.filter(|&(address, word)| span.contains(&word) && word % 4 == 0 && image.code_at(address).is_none());
    let mut labels: Vec<u32> = labels.map(|(_, word)| word).collect();
    labels.sort_unstable();
    labels.dedup();
    labels
}
