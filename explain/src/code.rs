//! Lists each function's instructions, with what they cost and where they came from.

use std::cmp::Reverse;
use std::ops::Range;

use mipskit_assembler::{Image, MarkKind};
use mipskit_compiler::mips::abi::Record;
use mipskit_compiler::mips::text::BODY_SUFFIX;
use mipskit_machine::{Counts, Profile};
use mipskit_sort::StableSort;
use serde::Serialize;

use super::Budget;
use super::flow::{Block, Code};
use super::sources::{Place, Sources};
use super::spills::{self, Spill};
use super::stack::record_of;

/// In a longer function, only the part around the hottest instruction is shown.
const MAX_INSTRUCTIONS: u32 = 4000;
const MAX_NAME_CHARACTERS: usize = 120;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    name: String,
    is_library: bool,
    is_compiled: bool,
    is_cut: bool,
    cycles: u64,
    rows: Vec<Row>,
    blocks: Vec<Block>,
    spills: Vec<Spill>,
    #[serde(skip)]
    pub source_name: Option<String>,
}

#[derive(Serialize)]
struct Row {
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    address: u32,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
    place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<&'static str>,
}

/// The executions, the cycles, and the stalls of each cause in the order of the report.
pub type Cost = (u64, u64, [u64; 6]);

pub fn cost(Counts { instructions, cycles, stalls, .. }: Counts) -> Cost {
    (instructions, cycles, [stalls.load_use, stalls.muldiv, stalls.fpu, stalls.branch, stalls.icache, stalls.dcache])
}

/// Returns the compiler's name for the function that contains `address`. An entry stub has none.
pub fn source_name(image: &Image, address: u32) -> Option<&str> {
    let name = &image.function_at(address).filter(|_| !image.is_library(address))?.name;
    name.strip_suffix(BODY_SUFFIX).or_else(|| image.symbol(&format!("{name}{BODY_SUFFIX}")).is_none().then_some(name))
}

pub fn name(image: &Image, address: u32) -> String {
    image.describe(address).chars().take(MAX_NAME_CHARACTERS).collect()
}

/// Splits the code into ranges, wherever a function starts.
pub fn functions(image: &Image) -> Vec<Range<u32>> {
    let mut ranges = Vec::new();
    let mut starts = image.functions().map(|function| function.address).peekable();
    for Range { mut start, end } in image.code.iter().map(|code| code.range.clone()) {
        while let Some(next) = starts.next_if(|&next| next < end) {
            if next > start {
                ranges.push(std::mem::replace(&mut start, next)..next);
            }
        }
        ranges.push(start..end);
    }
    ranges
}

/// Returns the listings, the hottest first, and the number that there was no room for. A function of the library is
/// listed only if it ran.
pub fn listings(
    image: &Image,
    records: &[Record],
    profile: &Profile,
    sources: &mut Sources,
    mut budget: Budget,
) -> (Vec<Listing>, usize) {
    let mut weighed: Vec<_> =
        functions(image).into_iter().map(|range| (profile.within(range.clone()).cycles, range)).collect();
    weighed.retain(|(cycles, range)| *cycles > 0 || !image.is_library(range.start));
    weighed.stable_sort_by_key(|(cycles, _)| Reverse(*cycles));
    let total = weighed.len();
    let list = |(cycles, range)| budget.take(listing(image, records, profile, range, cycles, sources));
    let listings: Vec<_> = weighed.into_iter().map_while(list).collect();
    let omitted = total - listings.len();
    (listings, omitted)
}

fn listing(
    image: &Image,
    records: &[Record],
    profile: &Profile,
    whole: Range<u32>,
    cycles: u64,
    sources: &mut Sources,
) -> Listing {
    let mut shown = whole.clone();
    if whole.len() as u32 > 4 * MAX_INSTRUCTIONS {
        let within = profile.addresses.iter().filter(|(address, _)| whole.contains(address));
        let hottest =
            within.min_by_key(|(_, counts)| Reverse(counts.cycles)).map_or(whole.start, |(address, _)| *address);
        shown.start = hottest.saturating_sub(2 * MAX_INSTRUCTIONS).clamp(whole.start, whole.end - 4 * MAX_INSTRUCTIONS);
        shown.end = shown.start + 4 * MAX_INSTRUCTIONS;
    }
    let row = |address| Row {
        label: (!image.symbols_at(address).is_empty()).then(|| name(image, address)),
        address,
        text: Code(image).text(address),
        target: Code(image).at(address).and_then(|instruction| instruction.target(address)),
        place: sources.place_of(image, address),
        cost: Some(cost(profile.at(address))).filter(|(executions, ..)| *executions > 0),
        mark: image.marks_at(address).iter().find_map(|mark| match mark.kind {
            MarkKind::Spill => Some("spill"),
            MarkKind::Reload => Some("reload"),
            _ => None,
        }),
    };
    let rows = shown.clone().step_by(4).map(row).collect();
    let (blocks, record) = (Code(image).blocks(shown.clone()), record_of(image, records, whole.start));
    Listing {
        name: name(image, whole.start),
        is_library: image.is_library(whole.start),
        is_compiled: record.is_some(),
        is_cut: shown != whole,
        cycles,
        rows,
        spills: spills::of(Code(image), shown, &blocks, record, profile, sources),
        blocks,
        source_name: source_name(image, whole.start).map(str::to_owned),
    }
}
