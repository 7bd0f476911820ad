//! Describes the stack at one moment, activation record by activation record, and the map of memory.

use std::collections::BTreeMap;
use std::ops::Range;

use mipskit_assembler::{Image, Segment};
use mipskit_compiler::mips::abi::{Content, Record, RecordBase};
use mipskit_compiler::program::Role;
use mipskit_isa::{Class, Op, Reg, StackPointer};
use mipskit_machine::{Activation, Outcome, Session};
use mipskit_sort::StableSort;
use serde::Serialize;

use super::code;
use super::flow::Code;

const MAX_INNER_RECORDS: usize = 7;
const MAX_ROWS: usize = 20;
/// The search for a function's saves reads this many instructions.
const PROLOGUE_INSTRUCTIONS: usize = 40;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stack {
    cycle: u64,
    stack_pointer: u32,
    /// The activation records, starting with the outermost.
    records: Vec<RecordView>,
    /// The number of records that are left out between the first and the second.
    omitted: u64,
    /// The name, start and end of each part of memory.
    map: Vec<(&'static str, u32, u32)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RecordView {
    name: String,
    /// The value that `$sp` had at the call.
    stack_pointer: u32,
    has_returned: bool,
    bytes: Range<u32>,
    /// The contents of the record, from the highest address down.
    rows: Vec<Row>,
}

/// One row of a record, which the page gets as an array. It has the address, the size in bytes, what it holds, the kind
/// of link if it is one, its first word, and the place in the code that the word points at, if any.
#[derive(Serialize)]
struct Row(u32, u32, String, &'static str, Option<u32>, Option<String>);

impl Row {
    fn new(address: u32, size: u32, content: String, link: &'static str) -> Self {
        Self(address, size, content, link, None, None)
    }
}

pub fn record_of<'a>(image: &Image, records: &'a [Record], address: u32) -> Option<&'a Record> {
    let name = code::source_name(image, address)?;
    records.iter().find(|record| record.name == name)
}

impl Stack {
    pub fn of(session: &Session, records: &[Record]) -> Self {
        let (calls, cpu) = (&session.guest().calls, session.cpu());
        // A return is judged after it has run, when its activation has gone already.
        let returned = session.returned_offender();
        let activations = returned.into_iter().chain(calls.activations().rev().copied());
        let mut live: Vec<_> = activations.take(MAX_INNER_RECORDS + 1).collect();
        let outermost = calls.activations().next().copied();
        if live.is_empty() {
            live.push(*calls.current());
        }
        let omitted = (calls.depth() + u64::from(returned.is_some())).saturating_sub(live.len() as u64);

        let top_offset = |activation| {
            let is_next_free =
                calls.convention(activation).is_some_and(|it| it.stack_pointer == StackPointer::NextFree);
            if is_next_free { 4 } else { 0 }
        };
        let mut drawn = Vec::new();
        // After an exit, the next address may already belong to another function.
        let has_exited = session.has_ended() && session.report().outcome == Outcome::Exit;
        let here = cpu.pc.wrapping_sub(if has_exited { 4 } else { 0 });
        let (mut pc, mut bottom) =
            (returned.and(session.culprit()).unwrap_or(here), cpu.get(Reg::SP).saturating_add(top_offset(&live[0])));
        for (index, activation) in live.iter().enumerate() {
            let mut activation = *activation;
            if let Some((outermost, second)) =
                outermost.zip(calls.activations().nth(1)).filter(|_| omitted > 0 && index == MAX_INNER_RECORDS)
            {
                (activation, pc, bottom) = (outermost, second.call, second.stack_pointer);
            }
            let fields = fields(session, records, &activation, pc);
            let top = activation.stack_pointer.saturating_add(top_offset(&live[index]));
            // What the caller pushed for this call alone is part of the callee's record.
            let pushed = fields
                .iter()
                .map(|(address, row)| address.saturating_add(row.1))
                .max()
                .filter(|_| top > activation.stack_pointer);
            let bytes = bottom..top.max(pushed.unwrap_or(0)).max(bottom);
            let name =
                code::name(session.image(), session.image().function_at(pc).map_or(activation.callee, |it| it.address));
            (pc, bottom) = (activation.call, bytes.end);
            let (stack_pointer, has_returned) = (activation.stack_pointer, index == 0 && returned.is_some());
            drawn.push(RecordView {
                name,
                stack_pointer,
                has_returned,
                rows: rows(session, fields, &bytes, &activation),
                bytes,
            });
        }
        drawn.reverse();
        Self {
            cycle: session.counts().cycles,
            stack_pointer: cpu.get(Reg::SP),
            records: drawn,
            omitted,
            map: map(session),
        }
    }
}

/// Returns the fields of a record as the compiler describes them, or else as the start of the function saves them.
fn fields(session: &Session, records: &[Record], activation: &Activation, pc: u32) -> BTreeMap<u32, Row> {
    let (image, entry) = (session.image(), activation.stack_pointer);
    let Some(record) = record_of(image, records, pc).filter(|record| matches!(record.base, RecordBase::Register(_)))
    else {
        let mut fields = saves(Code(image), activation);
        if let Some(&link) = session.control_links().iter().rfind(|&&link| link > entry) {
            let arguments = (entry + 4..link).step_by(4).take(MAX_ROWS);
            fields.extend(arguments.map(|address| (address, Row::new(address, 4, "argument".into(), ""))));
            fields.insert(link, Row::new(link, 4, Content::ControlLink.to_string(), "control"));
        }
        return fields;
    };
    let field = |field: &mipskit_compiler::mips::abi::Field| {
        let start = entry.wrapping_add_signed(field.offset.wrapping_sub(record.entry_offset));
        let address = start.wrapping_add(field.align - 1) & field.align.wrapping_neg();
        let link = match &field.content {
            Content::ControlLink => "control",
            Content::Variable(variable) if variable.role == Role::StaticLink => "static",
            _ => "",
        };
        (
            address,
            Row::new(
                address,
                field.size - address.wrapping_sub(start),
                field.content.to_string().chars().take(60).collect(),
                link,
            ),
        )
    };
    record.fields.iter().filter(|field| field.size > 0).map(field).collect()
}

fn saves(code: Code, activation: &Activation) -> BTreeMap<u32, Row> {
    let mut rows = BTreeMap::new();
    let mut stack_pointer = activation.stack_pointer;
    let mut written = mipskit_isa::ResourceSet::EMPTY;
    let addresses = (0..PROLOGUE_INSTRUCTIONS as u32).map(|index| activation.callee.wrapping_add(4 * index));
    for instruction in addresses.map_while(|address| code.at(address)).take_while(|instruction| !instruction.op.links())
    {
        let sum = stack_pointer.wrapping_add_signed(instruction.signed());
        match (instruction.op, instruction.rs(), instruction.rt()) {
            (Op::Addi | Op::Addiu, Reg::SP, Reg::SP) => stack_pointer = sum,
            (Op::Sw, Reg::SP, register) if !written.contains(mipskit_isa::Resource::integer(register)) => {
                let (name, link) = match register {
                    Reg::RA => (Content::ReturnAddress, ""),
                    Reg::FP => (Content::ControlLink, "control"),
                    _ => (Content::Saved(register.to_string()), ""),
                };
                rows.entry(sum).or_insert(Row::new(sum, 4, name.to_string(), link));
            }
            (op, Reg::RA, _) if op.class() == Class::Jump => break,
            _ => written = written | instruction.writes(),
        }
    }
    rows
}

/// Returns a row for each field within `bytes`. A gap between fields gets a row for each word, or one row if it is
/// long.
fn rows(session: &Session, mut fields: BTreeMap<u32, Row>, bytes: &Range<u32>, activation: &Activation) -> Vec<Row> {
    fields.retain(|address, _| bytes.contains(address));
    let mut rows = Vec::new();
    let mut next = bytes.start;
    let end = Row::new(bytes.end, 0, String::new(), "");
    for field in fields.into_values().chain([end]) {
        let gap = field.0.saturating_sub(next);
        let step = if gap <= 32 { 4 } else { gap };
        rows.extend(
            (next..field.0)
                .step_by(step as usize)
                .map(|start| Row::new(start, step.min(field.0 - start), String::new(), "")),
        );
        next = next.max(field.0.saturating_add(field.1));
        rows.extend((field.1 > 0).then_some(field));
    }
    if rows.len() > MAX_ROWS {
        let (start, end) = (rows[MAX_ROWS / 2].0, rows[rows.len() - MAX_ROWS / 2].0);
        rows.splice(MAX_ROWS / 2..rows.len() - MAX_ROWS / 2, [Row::new(start, end - start, "…".into(), "")]);
    }
    for Row(address, size, name, _, value, meaning) in &mut rows {
        *value = session.memory().word(*address).ok().filter(|_| *size == 4);
        *meaning = value.and_then(|word| place_in_code(session.image(), word));
        if name.is_empty() && *value == Some(activation.return_point) {
            *name = Content::ReturnAddress.to_string();
        }
    }
    rows.reverse();
    rows
}

/// Describes an address in the code, such as `fact+52, line 3`. Only a return address gets a line, which is that of its
/// call.
fn place_in_code(image: &Image, address: u32) -> Option<String> {
    image.code_at(address)?;
    let before = address.wrapping_sub(if image.delay_slots { 8 } else { 4 });
    let is_return = Code(image).at(before).is_some_and(|jump| jump.op.links()) && !image.is_library(before);
    let line =
        image.location(before).filter(|_| is_return).map_or(String::new(), |call| format!(", line {}", call.line));
    Some(code::name(image, address) + &line)
}

fn map(session: &Session) -> Vec<(&'static str, u32, u32)> {
    let segments = session.image().segments.iter().filter(|segment| segment.size > 0);
    let name = |segment: &Segment| match (segment.executable, segment.writable) {
        (true, _) => "code",
        (false, true) => "static data",
        (false, false) => "read-only data",
    };
    let mut map: Vec<_> = segments.map(|segment| (name(segment), segment.address, segment.range().end)).collect();
    map.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0 && later.1 - earlier.2 <= 1 << 16;
        if is_same {
            earlier.2 = later.2;
        }
        is_same
    });
    map.truncate(6);
    let (heap, stack) = (session.heap(), session.stack());
    map.extend([("heap", heap.start, heap.end), ("stack", session.cpu().get(Reg::SP).min(stack.end), stack.end)]);
    map.stable_sort_by_key(|(_, start, _)| *start);
    map
}
