//! Chaitin's allocator ("Register Allocation and Spilling via Graph Coloring", 1982).
//!
//! Coalesce every copy whose sides do not interfere. Then remove nodes of degree under K onto a stack; when none is
//! left, choose one to spill and go on. If any was chosen, rewrite the code with its loads and stores and start again.
//! Otherwise pop the stack, and each node finds a colour.

use super::candidates::Relief;
use super::colouring::Colouring;
use super::trace::Step;
use super::{Allocate, Job, copies, spilling};

pub struct Chaitin;

impl Allocate for Chaitin {
    fn rematerializes(&self) -> bool {
        false
    }

    fn allocate(&self, job: &mut Job) {
        copies::coalesce(job);
        loop {
            let mut colouring = Colouring::new(job);
            let mut spilled = Vec::new();
            loop {
                while let Some(node) = colouring.low.pop() {
                    colouring.push(node);
                }
                match colouring.choose() {
                    None => break,
                    Some(rank) if rank.relief == Relief::None => colouring.push(rank.value),
                    Some(rank) => {
                        colouring.job.record(Step::Spill { node: rank.value });
                        colouring.remove(rank.value);
                        spilled.push(rank.value);
                    }
                }
            }
            if spilled.is_empty() {
                while let Some(node) = colouring.stack.pop() {
                    colouring.assign(node, colouring.free_colours(node));
                }
                let registers = colouring.finish();
                return job.assign(&registers);
            }
            spilling::spill(job, spilled);
        }
    }
}
