//! The cache of translated code, and the tables that lead from a host address back to the guest.

use super::alignment::Alignments;
use super::checks::Callout;
use super::frames::FrameLayout;
use super::registers::RegisterMap;
use crate::blocks::VersionId;
use crate::memory::PAGE_BYTES;
use crate::memory::mapping::{Mapping, Protection};
use crate::shadow::translated::Unnoted;
use crate::timing::Cost;

/// When this much is used, everything is dropped.
const CAPACITY_BYTES: usize = 16 << 20;
/// With room for the region that passes the mark.
const RESERVED_BYTES: usize = 2 * CAPACITY_BYTES;
pub(super) const ALIGNMENT: usize = 64;

/// How the host's registers stand to the guest's at some point in a region.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Standing {
    pub region: u32,
    pub version: VersionId,
    pub map: RegisterMap,
    /// What has been spent and not yet counted, up to the start or the end of the version. It may be negative.
    pub owed: Cost,
    pub unnoted: Unnoted,
    /// The shadow checks have seen the instruction that is about to run.
    pub is_shown: bool,
}

/// How far the guest has come when translated code is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    /// So many of the version's instructions have completed.
    Inside(u16),
    /// The same, where the shadow checks have met something that a newer translation might be ready for.
    Doubted(u16),
    /// All have, and its transfer has yet to be followed.
    Completed { taken: bool },
    /// The same, where a newer translation might have gone on.
    Strayed { taken: bool },
    /// The same, in a call of code that is not translated. Also the place to which a callee's frame returns.
    Calling,
    /// Its call has come back, in a state for which the region has no version.
    Returned,
}

/// Where translated code may be left, by a call of the routine that leaves or by a fault. It lasts up to the next.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub offset: u32,
    pub standing: u32,
    pub progress: Progress,
}

/// Where a version starts in its latest translation.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub offset: u32,
    pub standing: u32,
    /// What the code takes for granted.
    pub alignments: Alignments,
}

/// What is known of a translated region as a whole.
pub(super) struct Summary {
    pub root: VersionId,
    pub frame: FrameLayout,
    /// The slots that it may change, with those that its callees need not restore.
    pub writes: u64,
}

/// Offsets count from the start of the cache.
#[derive(Default)]
pub(super) struct Tables {
    pub regions: Vec<Summary>,
    pub standings: Vec<Standing>,
    /// In order of offset.
    pub sites: Vec<Site>,
    /// By version.
    pub entries: Vec<Option<Entry>>,
    pub callouts: Vec<Callout>,
    /// The most instructions that may run after the budget is spent.
    pub overrun: u32,
}

impl Tables {
    pub fn entry(&self, version: VersionId) -> Option<&Entry> {
        self.entries.get(version as usize)?.as_ref()
    }

    pub fn intern(&mut self, standing: Standing) -> u32 {
        if self.standings.last() != Some(&standing) {
            self.standings.push(standing);
        }
        self.standings.len() as u32 - 1
    }

    /// The site of the call that would return to this offset.
    pub fn site_before(&self, offset: usize) -> (Progress, &Standing) {
        let site = self.sites[self.sites.partition_point(|site| (site.offset as usize) < offset) - 1];
        (site.progress, &self.standings[site.standing as usize])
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
