//! Describes the spill slots of a function as it really ran: what each holds, why, and what its stores and loads cost.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use mipskit_assembler::MarkKind;
use mipskit_compiler::mips::abi::{Content, Record, RecordBase};
use mipskit_isa::Reg;
use mipskit_machine::Profile;
use mipskit_sort::{CollectByInsertion, StableSort};
use serde::Serialize;

use super::flow::{Block, Code};
use super::sources::{Place, Sources};

/// The base register and the offset through which a slot is reached.
type Slot = (Reg, i32);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Spill {
    /// The variables that the slot holds at different times, or `None` if it holds only temporaries.
    names: Option<String>,
    slot: String,
    /// The line of its first store.
    place: Option<Place>,
    crosses_call: bool,
    stores: u64,
    loads: u64,
    cycles: u64,
}

/// Returns the spill slots of `function`, the costliest first. `blocks` are its basic blocks.
pub fn of(
    code: Code,
    function: Range<u32>,
    blocks: &[Block],
    record: Option<&Record>,
    profile: &Profile,
    sources: &mut Sources,
) -> Vec<Spill> {
    let across_calls = live_across_calls(code, function.start, blocks);
    let mut spills = BTreeMap::<Slot, Spill>::new();
    for address in function.step_by(4) {
        let Some((slot @ (base, offset), is_store)) = access(code, address) else { continue };
        let spill = spills.entry(slot).or_insert_with(|| Spill {
            names: record.and_then(|record| names_at(record, slot)),
            slot: format!("{offset}({base})"),
            crosses_call: across_calls.contains(&slot),
            ..Spill::default()
        });
        let counts = profile.at(address);
        spill.cycles += counts.cycles;
        if is_store {
            spill.stores += counts.instructions;
            spill.place = spill.place.or_else(|| sources.place_of(code.0, address));
        } else {
            spill.loads += counts.instructions;
        }
    }
    let mut spills: Vec<_> = spills.into_values().collect();
    spills.stable_sort_by_key(|spill| Reverse(spill.cycles));
    spills
}

/// Returns the slot that the instruction at `address` spills to or reloads from, and whether it spills.
fn access(code: Code, address: u32) -> Option<(Slot, bool)> {
    let mark = code.0.marks_at(address).iter().find(|mark| matches!(mark.kind, MarkKind::Spill | MarkKind::Reload))?;
    let instruction = code.at(address)?;
    Some(((instruction.rs(), instruction.signed()), mark.kind == MarkKind::Spill))
}

fn names_at(record: &Record, (base, offset): Slot) -> Option<String> {
    let field =
        record.fields.iter().find(|field| field.offset == offset && record.base == RecordBase::Register(base))?;
    if let Content::Spill(names) = &field.content { names.clone() } else { None }
}

/// Finds the slots that are live across a call, by a backward liveness analysis in which a reload is a use and a spill
/// is a definition.
fn live_across_calls(code: Code, start: u32, blocks: &[Block]) -> BTreeSet<Slot> {
    // A call takes effect after its delay slot.
    let slot_bytes = if code.0.delay_slots { 4 } else { 0 };
    let ends_call = |address: u32| code.at(address.wrapping_sub(slot_bytes)).is_some_and(|jump| jump.op.links());
    let (mut live_in, mut across) = (vec![BTreeSet::<Slot>::new(); blocks.len()], BTreeSet::new());
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (index, block) in blocks.iter().enumerate().rev() {
            let mut live: BTreeSet<Slot> =
                block.successors.iter().flat_map(|&next| &live_in[next]).copied().collect_by_insertion();
            for address in block.rows.clone().rev().map(|row| start + 4 * row as u32) {
                if ends_call(address) {
                    across.extend(live.iter().copied());
                }
                match access(code, address) {
                    Some((slot, true)) => _ = live.remove(&slot),
                    Some((slot, false)) => _ = live.insert(slot),
                    None => {}
                }
            }
            has_changed |= live != live_in[index];
            live_in[index] = live;
        }
    }
    across
}
