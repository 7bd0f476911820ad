//! A profile says where a run's cycles went: by address, by path of calls, and in each of its first activations.

use std::ops::Range;

use mipskit_isa::{FReg, Reg};
use rustc_hash::FxHashMap;

use crate::Guest;
use crate::timing::Counts;

const MAX_PATHS: usize = 1 << 16;
const MAX_PATH_DEPTH: usize = 256;
const MAX_RECORDED_CALLS: usize = 2000;

/// The profile of a run. The cycles that drain the pipeline at the end belong to no address and no path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// The counts of each address that ran, sorted by address. A stall is charged to the instruction that waited, and a
    /// bubble to its branch.
    pub addresses: Vec<(u32, Counts)>,
    /// The call tree, with parents before children. Its root stands for the code that nobody called. The cycles of
    /// calls that are too deep or too many to have a path of their own go to the nearest caller that has one.
    pub paths: Vec<CallPath>,
    /// The first calls of the run, in order. They form the top of the activation tree.
    pub calls: Vec<RecordedCall>,
}

impl Profile {
    pub fn at(&self, address: u32) -> Counts {
        self.within(address..address.saturating_add(1))
    }

    pub fn within(&self, range: Range<u32>) -> Counts {
        let rest = &self.addresses[self.addresses.partition_point(|(address, _)| *address < range.start)..];
        let mut total = Counts::default();
        rest.iter().take_while(|(address, _)| *address < range.end).for_each(|&(_, counts)| total += counts);
        total
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallPath {
    /// An index into the list of paths.
    pub parent: Option<usize>,
    /// The address that was called.
    pub function: u32,
    pub calls: u64,
    /// The cycles spent in the function itself, without those of its callees.
    pub own_cycles: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedCall {
    /// An index into the list of calls.
    pub parent: Option<usize>,
    /// The address of the instruction that called.
    pub call: u32,
    pub function: u32,
    pub stack_pointer: u32,
    /// The first four words of arguments, read from where the function's convention puts them, even if it takes fewer.
    pub arguments: [u32; 4],
    /// The first integer result register and the pair at `$f0`, or `None` if the call never ended.
    pub result: Option<(u32, u64)>,
    pub cycles: Range<u64>,
}

#[derive(Clone)]
struct Level {
    path: usize,
    call: Option<usize>,
    result: Reg,
}

#[derive(Clone)]
pub(crate) struct PathRecorder {
    profile: Profile,
    children: FxHashMap<(usize, u32), usize>,
    /// The root, followed by the outermost of the activations that are under way.
    levels: Vec<Level>,
    /// The depth of the guest's call stack when it was last seen.
    depth: u64,
    charged_cycles: u64,
}

impl PathRecorder {
    pub fn new(entry: u32) -> Self {
        let root = CallPath { parent: None, function: entry, calls: 1, own_cycles: 0 };
        Self {
            profile: Profile { paths: vec![root], ..Profile::default() },
            children: FxHashMap::default(),
            levels: vec![Level { path: 0, call: None, result: Reg::V0 }],
            depth: 0,
            charged_cycles: 0,
        }
    }

    /// Records a transfer of control, which has either begun one activation or ended any number of them.
    pub fn note(&mut self, guest: &Guest, cycles: u64) {
        let depth = guest.calls.depth();
        let before = std::mem::replace(&mut self.depth, depth);
        let path = self.innermost().path;
        self.profile.paths[path].own_cycles += cycles - std::mem::replace(&mut self.charged_cycles, cycles);
        if depth > before && self.levels.len() as u64 == depth && self.levels.len() <= MAX_PATH_DEPTH {
            self.begin(guest, cycles);
        }
        for level in self.levels.drain(self.levels.len().min(depth as usize + 1)..) {
            if let Some(call) = level.call.map(|call| &mut self.profile.calls[call]) {
                call.result = Some((guest.cpu.get(level.result), guest.cpu.double(FReg::F0).to_bits()));
                call.cycles.end = cycles;
            }
        }
    }

    pub fn profile(&self, cycles: u64) -> Profile {
        let mut profile = self.profile.clone();
        profile.paths[self.innermost().path].own_cycles += cycles - self.charged_cycles;
        for call in self.levels.iter().filter_map(|level| level.call) {
            profile.calls[call].cycles.end = cycles;
        }
        profile
    }

    fn begin(&mut self, guest: &Guest, cycles: u64) {
        let activation = guest.calls.current();
        let Level { path: parent_path, call: parent, .. } = *self.innermost();
        let (paths, function) = (&mut self.profile.paths, activation.callee);
        let path = match self.children.get(&(parent_path, function)) {
            Some(&path) => path,
            None if paths.len() == MAX_PATHS => return,
            None => {
                paths.push(CallPath { parent: Some(parent_path), function, calls: 0, own_cycles: 0 });
                self.children.insert((parent_path, function), paths.len() - 1);
                paths.len() - 1
            }
        };
        paths[path].calls += 1;

        let (calls, convention) = (&mut self.profile.calls, guest.calls.convention(activation));
        let call = (calls.len() < MAX_RECORDED_CALLS).then(|| {
            let (call, stack_pointer, arguments) = (activation.call, activation.stack_pointer, arguments(guest));
            calls.push(RecordedCall {
                parent,
                call,
                function,
                stack_pointer,
                arguments,
                result: None,
                cycles: cycles..cycles,
            });
            calls.len() - 1
        });
        let result = convention.and_then(|convention| convention.results.first().copied()).unwrap_or(Reg::V0);
        self.levels.push(Level { path, call, result });
    }

    fn innermost(&self) -> &Level {
        self.levels.last().expect("the root stays")
    }
}

/// Reads the first four words of arguments of the activation that has just begun.
fn arguments(guest: &Guest) -> [u32; 4] {
    let activation = guest.calls.current();
    let rules = guest.calls.conventions.rules(activation.rules);
    let (registers, home_area) = match &rules.convention {
        Some(convention) => (&convention.arguments[..], convention.home_area),
        None => (&[Reg::A0, Reg::A1, Reg::A2, Reg::A3][..], true),
    };
    std::array::from_fn(|index| match registers.get(index) {
        Some(&register) => guest.cpu.get(register),
        None => {
            let offset = rules.top_offset + 4 * (index - if home_area { 0 } else { registers.len() }) as u32;
            guest.memory.word(activation.stack_pointer.wrapping_add(offset)).unwrap_or(0)
        }
    })
}
