//! Chaitin's allocator ("Register Allocation and Spilling via Graph Coloring", 1982).
//!
//! It coalesces every copy whose two sides do not interfere. Then it moves nodes of degree under K from the
//! interference graph to a stack. When no such node is left, it chooses one to spill and goes on. If it chose any, it
//! adds their loads and stores to the code and starts again. Otherwise it pops the stack, and each node is sure to find
//! a colour.
//!
//! ```text
//! graph, K = 2     simplify                  select
//! a --- b --- c    push a (degree 1)         pop c: $t0
//!                  push b (degree now 1)     pop b: $s0, since c has $t0
//!                  push c (degree now 0)     pop a: $t0, since b has $s0
//! ```

use super::candidates::SpillBenefit;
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
                while let Some(node) = colouring.simplify_worklist.pop() {
                    colouring.push(node);
                }
                match colouring.choose() {
                    None => break,
                    Some(rank) if rank.benefit == SpillBenefit::None => colouring.push(rank.value),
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
