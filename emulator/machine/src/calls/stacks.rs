//! Keeps a stack of activations for each coroutine. One stack runs, and the others are *suspended*, each inside the
//! call that switched away from it. Those calls are judged like any other when they return.

use std::collections::BTreeMap;
use std::mem::replace;

use super::{Activation, CallStack, Frame};
use crate::Cpu;
use crate::cpu::Slot;

/// When the suspended stacks hold more activations than this, the older half of them is forgotten.
const MAX_SUSPENDED_FRAMES: usize = 1 << 18;
/// A search for an address looks at this many suspended stacks below it, because stacks may lie inside each other's
/// frames.
const MAX_STACKS_SEARCHED: usize = 16;

/// The number of a stack. The program starts on stack 0.
pub type StackId = u64;

/// The `$sp` and the return point of a suspended stack's innermost call.
pub(super) type Key = (u32, u32);

/// The fields of a [`CallStack`] that belong to one stack.
#[derive(Clone)]
struct Stack {
    id: StackId,
    frames: Vec<Frame>,
    records: Vec<(Slot, u32)>,
    links: Vec<u32>,
    forgotten: Option<(u64, Vec<Activation>)>,
}

#[derive(Clone, Default)]
pub(super) struct Suspended {
    /// Each stack is paired with the value that `switches` had when it was suspended.
    stacks: BTreeMap<Key, (u64, Stack)>,
    frames: usize,
    switches: u64,
    pub has_forgotten: bool,
}

impl Suspended {
    /// Finds the activation that `choose` picks from the frames of a stack that `stack_pointer` may point into.
    pub fn find(&self, stack_pointer: u32, choose: impl Fn(&[Frame]) -> Option<usize>) -> Option<(Key, usize)> {
        let mut below = self.stacks.range(..=(stack_pointer, u32::MAX)).rev().take(MAX_STACKS_SEARCHED);
        below.find_map(|(&key, (_, stack))| Some((key, choose(&stack.frames)?)))
    }

    fn add(&mut self, stack: Stack) {
        let innermost = stack.frames.last().expect("the first frame stays").activation;
        self.frames += stack.frames.len();
        // A stack with the same key has ended, and its memory has been used again.
        let ended = self.stacks.insert((innermost.stack_pointer, innermost.return_point), (self.switches, stack));
        self.frames -= ended.map_or(0, |(_, stack)| stack.frames.len());
        if self.frames > MAX_SUSPENDED_FRAMES {
            let mut ages: Vec<u64> = self.stacks.values().map(|&(age, _)| age).collect();
            ages.sort_unstable();
            self.stacks.retain(|_, (age, _)| *age >= ages[ages.len() / 2]);
            self.frames = self.stacks.values().map(|(_, stack)| stack.frames.len()).sum();
            self.has_forgotten = true;
        }
    }
}

impl CallStack<'_> {
    /// Returns the stack that is running. It changes only just before an observer is told that an activation begins or
    /// ends.
    pub fn stack_id(&self) -> StackId {
        self.stack_id
    }

    pub(crate) fn suspended_stacks(&self) -> impl ExactSizeIterator<Item = StackId> {
        self.suspended.stacks.values().map(|(_, stack)| stack.id)
    }

    /// Suspends the running stack, and resumes the one under `key`.
    pub(super) fn resume(&mut self, key: Key, cpu: &Cpu) {
        let (_, stack) = self.suspended.stacks.remove(&key).expect("the key has just been found");
        self.suspended.frames -= stack.frames.len();
        self.switch_to(stack, cpu);
    }

    /// Suspends the running stack, and starts an empty one.
    pub(super) fn begin_stack(&mut self, cpu: &Cpu) {
        let (id, frames) = (self.suspended.switches + 1, vec![Frame::outermost(cpu)]);
        self.switch_to(Stack { id, frames, records: Vec::new(), links: Vec::new(), forgotten: None }, cpu);
    }

    fn switch_to(&mut self, stack: Stack, cpu: &Cpu) {
        // Other coroutines may change any register, so the innermost activation records them all before it is
        // suspended.
        self.note_writes(!0, cpu);
        self.suspended.switches += 1;
        self.suspended.add(Stack {
            id: replace(&mut self.stack_id, stack.id),
            frames: replace(&mut self.frames, stack.frames),
            records: replace(&mut self.records, stack.records),
            links: replace(&mut self.links, stack.links),
            forgotten: replace(&mut self.forgotten, stack.forgotten),
        });
    }
}
