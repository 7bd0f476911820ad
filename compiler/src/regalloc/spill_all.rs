//! The simplest allocator, and the baseline for the others. Every value lives in memory, and is in a register only for
//! the instruction that reads or writes it.

use super::linear_scan::LinearScan;
use super::liveness::value_written;
use super::{Allocate, Job, spilling};

pub struct SpillAll;

impl Allocate for SpillAll {
    fn rematerializes(&self) -> bool {
        false
    }

    fn allocate(&self, job: &mut Job) {
        let values = job.function.instructions().filter_map(value_written);
        let values: Vec<_> = values.filter(|&value| !job.is_temporary(value)).collect();
        spilling::spill(job, values);
        // Only temporaries are left, and too few at a time for the scan to spill any.
        LinearScan.allocate(job);
    }
}
