//! The cache of translated code, and the tables that lead from a host address back to the guest.

use super::alignment::Alignments;
use super::checks::Callout;
use super::deferred::Deferred;
use super::frames::FrameLayout;
use super::registers::RegisterMap;
use crate::blocks::VersionId;
use crate::memory::PAGE_BYTES;
use crate::memory::mapping::{Mapping, Protection};
use crate::shadow::translated::Unnoted;
use crate::timing::Cost;

/// When this much of the cache is used, everything is dropped.
const CAPACITY_BYTES: usize = 16 << 20;
/// The reservation also has room for the region that passes that mark.
const RESERVED_BYTES: usize = 2 * CAPACITY_BYTES;
pub(super) const ALIGNMENT: usize = 64;

/// What Rust needs to recover the guest's state from the host's, at some point in a region.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Recovery {
    pub region: u32,
    pub version: VersionId,
    pub map: RegisterMap,
    pub deferred: Deferred,
    /// What has been spent and not yet counted, up to the start or the end of the version. It may be negative.
    pub owed: Cost,
    pub twin: Option<Twin>,
    pub unnoted: Unnoted,
    /// The shadow checks have seen the instruction that is about to run.
    pub is_shown: bool,
}

/// Where the guest really is if the code has merged two ways of a branch, and the predicate is set.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Twin {
    pub version: VersionId,
    /// So many more of its instructions have completed, and so much more is owed.
    pub shift: i16,
    pub lead: Cost,
}

/// How far the guest has come when translated code is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    /// The budget is spent, and the version has not begun.
    Spent,
    /// So many of the version's instructions have completed.
    Inside(u16),
    /// This is like `Inside`, but the shadow checks have met something that a newer translation might be ready for.
    GuardFailed(u16),
    /// All of them have completed, and the version's transfer has yet to be followed.
    Completed { taken: bool },
    /// This is like `Completed`, but a newer translation might have gone on.
    Strayed { taken: bool },
    /// The version has completed with a call of code that is not translated. A callee's frame also returns to such a
    /// site.
    Calling,
    /// Its call has come back, in a state for which the region has no version.
    Returned,
}

/// Where translated code may be left, by a call of the routine that leaves or by a fault. It lasts up to the next.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub offset: u32,
    pub recovery: u32,
    pub progress: Progress,
}

/// Where a version starts in its latest translation.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub offset: u32,
    pub recovery: u32,
    /// The alignments that the code takes for granted.
    pub alignments: Alignments,
}

/// What is known of a translated region as a whole.
pub(super) struct Summary {
    pub root: VersionId,
    pub frame: FrameLayout,
    /// The slots that it may change, with those that its callees need not restore.
    pub writes: u64,
}

/// The tables of all translated code. Their offsets count from the start of the cache.
#[derive(Default)]
pub(super) struct Tables {
    pub regions: Vec<Summary>,
    pub recoveries: Vec<Recovery>,
    /// The sites are in order of offset.
    pub sites: Vec<Site>,
    /// The entries are indexed by version.
    pub entries: Vec<Option<Entry>>,
    pub callouts: Vec<Callout>,
    /// The most instructions that may run after the budget is spent.
    pub overrun: u32,
}

impl Tables {
    pub fn entry(&self, version: VersionId) -> Option<&Entry> {
        self.entries.get(version as usize)?.as_ref()
    }

    pub fn intern(&mut self, recovery: Recovery) -> u32 {
        if self.recoveries.last() != Some(&recovery) {
            self.recoveries.push(recovery);
        }
        self.recoveries.len() as u32 - 1
    }

    /// Returns the site of the call that would return to this offset.
    pub fn site_before(&self, offset: usize) -> (Progress, &Recovery) {
        let site = self.sites[self.sites.partition_point(|site| (site.offset as usize) < offset) - 1];
        (site.progress, &self.recoveries[site.recovery as usize])
    }
}

/// Pages of code are writable only while code is being added, and not executable then.
pub(super) struct CodeCache {
    mapping: Mapping,
    pub used: usize,
}

impl CodeCache {
    pub fn reserve() -> Option<Self> {
        Some(Self { mapping: Mapping::reserve(RESERVED_BYTES)?, used: 0 })
    }

    pub fn is_full(&self) -> bool {
        self.used >= CAPACITY_BYTES
    }

    pub fn address(&self, offset: usize) -> usize {
        self.mapping.at(offset).as_ptr().expose_provenance()
    }

    /// Adds code at `used`. After a failure, none of the cache may run.
    pub fn append(&mut self, code: &[u8]) -> Option<()> {
        let (page, end) = (PAGE_BYTES as usize, Some(self.used + code.len()).filter(|&end| end <= RESERVED_BYTES)?);
        let pages = self.used / page * page..end.next_multiple_of(page);
        self.mapping.protect(pages.clone(), Protection::Write)?;
        // SAFETY: the bytes lie in the mapping and are writable, and no translated code is running.
        unsafe { self.mapping.at(self.used).as_ptr().copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        self.used = end.next_multiple_of(ALIGNMENT);
        self.mapping.protect(pages, Protection::Execute)
    }
}
