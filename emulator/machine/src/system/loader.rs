//! The loader gives an image the memory and registers with which it starts, as under SPIM, MARS or Linux
//! (`docs/system-calls.md`). Nothing here depends on the host. The environment is empty, and `$sp` does not move with
//! the length of the arguments until they fill 8 KiB.

use std::ops::Range;

use mipskit_assembler::behaviour::{Arguments, HeapStart};
use mipskit_assembler::{Behaviour, Image, Segment};
use mipskit_isa::{Reg, Resource, ResourceSet};

use super::devices::device_page;
use super::linux::{USER_ID, words};
use super::space::{AddressSpace, NULL_BYTES};
use crate::memory::{OutOfMemory, PAGE_BYTES, Permissions};
use crate::{Config, Cpu, Memory};

const STACK_END: u32 = 0x8000_0000;
const USUAL_STACK_POINTER: u32 = 0x7fff_e000;
/// SPIM's heap starts here, unless the data goes further.
const SPIM_HEAP: u32 = 0x1002_0000;
/// MARS lets a program use this much from the start of small data, with or without `sbrk`.
const MARS_DATA_BYTES: u32 = 4 << 20;
/// A program with a handler has this much kernel data, in any dialect.
const HANDLER_DATA_BYTES: u32 = 1 << 16;
const COMPACT_KERNEL_DATA_BYTES: u32 = 0x2000;
/// This word is not an instruction. It fills the rest of the page after the code, so that running off the end is
/// noticed at once.
pub const END_OF_CODE: u32 = u32::MAX;

pub fn load(image: &Image, config: &Config) -> Result<(Cpu, Memory, AddressSpace), OutOfMemory> {
    let behaviour = config.behaviour_of(image);
    let mut memory = Memory::new(config.limits.memory);
    map_segments(image, behaviour, &mut memory)?;
    let stack = stack_of(image, config);
    let permissions = if wants_executable_stack(image) { Permissions::ALL } else { Permissions::READ_WRITE };
    memory.map(stack.start, stack.len() as u32, permissions)?;
    let space = map_heap(image, config, stack, &mut memory)?;
    map_kernel_memory(image, config, &mut memory)?;
    if let Some(display) = config.display {
        map_around_devices(image, display.range(), Permissions::READ_WRITE, &mut memory)?;
    }
    let mut cpu = Cpu::new(image.entry);
    if behaviour.sets_global_pointer {
        cpu.set(Reg::GP, image.memory.gp);
    }
    match behaviour.arguments {
        Arguments::Mars => {
            mars_arguments(image, config.arguments.get(1..).unwrap_or_default(), &space, &mut cpu, &mut memory)?
        }
        layout => unix_arguments(image, layout, config, &mut cpu, &mut memory)?,
    }
    Ok((cpu, memory, space))
}

fn stack_of(image: &Image, config: &Config) -> Range<u32> {
    if image.memory.is_compact() {
        return image.memory.heap..image.memory.stack_pointer + 4;
    }
    let bytes = config.limits.stack_bytes().clamp(4 * PAGE_BYTES, 1 << 28);
    STACK_END - bytes.next_multiple_of(PAGE_BYTES)..STACK_END
}

/// Fails, with the reason, if the bitmap display cannot lie where the configuration puts it.
pub fn check_display(image: &Image, config: &Config) -> Result<(), String> {
    let Some(display) = config.display.map(|display| display.range()) else { return Ok(()) };
    let overlaps = |other: Range<u32>| display.start < other.end && other.start < display.end;
    let is_protected = |segment: &Segment| (segment.executable || !segment.writable) && overlaps(segment.range());
    let obstacle = match () {
        () if image.segments.iter().any(is_protected) => "the program's code or constants",
        () if image.memory.is_compact() => return Ok(()),
        () if overlaps(0..NULL_BYTES) => "the addresses of null pointers",
        () if overlaps(stack_of(image, config)) => "the stack",
        () if display.start < image.memory.console && overlaps(device_page(image)) => "the devices' registers",
        () => return Ok(()),
    };
    Err(format!("the display, from {:#010x} to {:#010x}, would lie over {obstacle}", display.start, display.end - 1))
}

/// Maps `range`, except for any part in the devices' page.
fn map_around_devices(
    image: &Image,
    range: Range<u32>,
    permissions: Permissions,
    memory: &mut Memory,
) -> Result<(), OutOfMemory> {
    let page = device_page(image);
    let start = if page.contains(&range.start) { page.end.min(range.end) } else { range.start };
    memory.map(start, range.end - start, permissions)
}

fn map_kernel_memory(image: &Image, config: &Config, memory: &mut Memory) -> Result<(), OutOfMemory> {
    let (map, behaviour) = (image.memory, config.behaviour_of(image));
    let for_handler = if image.exception_handler.is_some() { HANDLER_DATA_BYTES } else { 0 };
    let data_bytes = match () {
        () if map.is_compact() => COMPACT_KERNEL_DATA_BYTES,
        () if !has_spare_memory(config) => for_handler,
        () => behaviour.kernel_data_bytes.max(for_handler),
    };
    memory.map(map.kernel_data, data_bytes, Permissions::READ_WRITE)?;
    if behaviour.maps_device_area && !map.is_compact() && has_spare_memory(config) {
        map_around_devices(image, map.console..u32::MAX, Permissions::READ_WRITE, memory)?;
    }
    Ok(())
}

/// Returns whether to map memory that a program is unlikely to use. A small limit on memory is not spent on that.
fn has_spare_memory(config: &Config) -> bool {
    config.limits.memory >= 8 * u64::from(MARS_DATA_BYTES)
}

/// Returns the registers that hold something for the program when it starts.
pub fn argument_registers(behaviour: &Behaviour) -> ResourceSet {
    // Under Linux, `$v0` is a function to call at exit, or null.
    let registers: &[Reg] =
        if behaviour.arguments == Arguments::Linux { &[Reg::V0] } else { &[Reg::A0, Reg::A1, Reg::A2] };
    registers.iter().copied().map(Resource::integer).fold(ResourceSet::EMPTY, ResourceSet::with)
}

/// gcc puts trampolines for nested functions on the stack. On MIPS, the stack is executable unless the file says
/// otherwise.
fn wants_executable_stack(image: &Image) -> bool {
    const PT_GNU_STACK: u32 = 0x6474_e551;
    const FLAGS_OFFSET: u32 = 24;
    image.program_headers.is_some_and(|headers| {
        let mut entries =
            (0..headers.count).map(|index| headers.address.wrapping_add(index.wrapping_mul(headers.entry_size)));
        let stack = entries.find(|&entry| image.word_at(entry) == Some(PT_GNU_STACK));
        stack.and_then(|entry| image.word_at(entry.wrapping_add(FLAGS_OFFSET))).is_none_or(|flags| flags & 1 != 0)
    })
}

fn map_segments(image: &Image, behaviour: &Behaviour, memory: &mut Memory) -> Result<(), OutOfMemory> {
    for segment in &image.segments {
        let permissions = Permissions { read: true, write: segment.writable, execute: segment.executable };
        let permissions = if behaviour.self_modifying { Permissions::ALL } else { permissions };
        map_around_devices(image, segment.range(), permissions, memory)?;
        let end = segment.range().end;
        if segment.executable && image.program_headers.is_none() && end % 4 == 0 {
            let rest = (end.wrapping_neg() % PAGE_BYTES / 4) as usize;
            memory.poke(end, &words(&vec![END_OF_CODE; rest])).map_err(|_| OutOfMemory)?;
        }
    }
    // The contents are written only now, since the filling after one segment may lie over the next.
    for (before, segment) in [None].into_iter().chain(image.segments.iter().map(Some)).zip(&image.segments) {
        // The devices read what the program declares in their page from the image.
        if device_page(image).contains(&segment.address) {
            let beyond = segment.bytes.get((device_page(image).end - segment.address) as usize..).unwrap_or_default();
            memory.poke(device_page(image).end, beyond).map_err(|_| OutOfMemory)?;
            continue;
        }
        if before.is_some_and(|before| before.executable) {
            let shared = segment.size.min(segment.address.wrapping_neg() % PAGE_BYTES);
            memory.poke(segment.address, &vec![0; shared as usize]).map_err(|_| OutOfMemory)?;
        }
        memory.poke(segment.address, &segment.bytes).map_err(|_| OutOfMemory)?;
    }
    Ok(())
}

fn map_heap(
    image: &Image,
    config: &Config,
    stack: Range<u32>,
    memory: &mut Memory,
) -> Result<AddressSpace, OutOfMemory> {
    let (map, behaviour) = (image.memory, config.behaviour_of(image));
    // The heap could not grow into the pages of a display.
    let display = config.display.map_or(0..0, |display| display.range());
    let past_display = |at: u32| if display.start <= at.saturating_add(PAGE_BYTES) { at.max(display.end) } else { at };
    if behaviour.heap == HeapStart::NextPage {
        let start = past_display(image.data_end).checked_next_multiple_of(PAGE_BYTES).ok_or(OutOfMemory)?;
        return Ok(AddressSpace::new(start, start, stack, config.limits.memory));
    }
    let usual = if behaviour.heap == HeapStart::Mars { map.heap } else { SPIM_HEAP };
    let start = usual.max(image.data_end.checked_next_multiple_of(8).ok_or(OutOfMemory)?);
    let first = map.small_data.min(map.data);
    let end = match () {
        () if map.is_compact() => stack.end,
        () if !behaviour.maps_spare_data || !has_spare_memory(config) => start,
        () => start.max(first + MARS_DATA_BYTES),
    };
    let permissions = if behaviour.self_modifying { Permissions::ALL } else { Permissions::READ_WRITE };
    memory.map(first, end.saturating_sub(first), permissions)?;
    Ok(AddressSpace::new(start, past_display(end), stack, config.limits.memory))
}

/// Joins the strings, each with a terminating zero, and returns the offset of each too.
fn strings(arguments: impl IntoIterator<Item = impl AsRef<[u8]>>) -> (Vec<u8>, Vec<u32>) {
    let (mut bytes, mut offsets) = (Vec::new(), Vec::new());
    for argument in arguments {
        offsets.push(bytes.len() as u32);
        bytes.extend(argument.as_ref().iter().chain(&[0]));
    }
    (bytes, offsets)
}

/// Lays out, from `$sp` upward, `argc`, `argv`, the environment and, for Linux, the auxiliary vector.
fn unix_arguments(
    image: &Image,
    layout: Arguments,
    Config { arguments, environment, .. }: &Config,
    cpu: &mut Cpu,
    memory: &mut Memory,
) -> Result<(), OutOfMemory> {
    const RANDOM_BYTES: &[u8; 16] = b"always the same\0";
    let (text, offsets) = strings(arguments.iter().map(Vec::as_slice).chain(environment.iter().map(String::as_bytes)));
    // A word of zeros at the very top lets string functions read ahead.
    let length = u32::try_from(text.len() + RANDOM_BYTES.len() + 16).map_err(|_| OutOfMemory)?;
    let random = STACK_END.checked_sub(length).ok_or(OutOfMemory)? & !15;
    let first_string = random + RANDOM_BYTES.len() as u32;
    let mut vector = vec![arguments.len() as u32];
    for list in <[&[u32]; 2]>::from(offsets.split_at(arguments.len())) {
        vector.extend(list.iter().map(|offset| first_string + offset).chain([0]));
    }
    if layout == Arguments::Linux {
        vector.extend(auxiliary_vector(image, random).as_flattened());
    }
    let stack_pointer = USUAL_STACK_POINTER.min(random.saturating_sub(4 * vector.len() as u32) & !15);
    memory.write(random, &[&RANDOM_BYTES[..], &text].concat()).map_err(|_| OutOfMemory)?;
    memory.write(stack_pointer, &words(&vector)).map_err(|_| OutOfMemory)?;
    cpu.set(Reg::SP, stack_pointer);
    if layout == Arguments::Spim {
        cpu.set(Reg::A0, vector[0]);
        cpu.set(Reg::A1, stack_pointer + 4);
        cpu.set(Reg::A2, stack_pointer + 8 + 4 * vector[0]);
    }
    Ok(())
}

/// Returns the auxiliary vector, whose entries pair an `AT_` number from `elf.h` with its value.
fn auxiliary_vector(image: &Image, random: u32) -> Vec<[u32; 2]> {
    let (headers, header_size, header_count, page_size, entry, clock_ticks, secure, random_bytes) =
        (3, 4, 5, 6, 9, 17, 23, 25);
    let mut pairs = Vec::new();
    if let Some(found) = image.program_headers {
        pairs.extend([[headers, found.address], [header_size, found.entry_size], [header_count, found.count]]);
    }
    pairs.extend([
        [page_size, PAGE_BYTES],
        [entry, image.entry],
        [clock_ticks, 100],
        [secure, 0],
        [random_bytes, random],
    ]);
    // These are the real and effective user and group, and then the entry that ends the vector.
    pairs.extend((11..=14).map(|identity| [identity, USER_ID]).chain([[0, 0]]));
    pairs
}

/// Lays out the arguments as MARS does. The first string lies highest, and with no arguments the stack stays empty.
fn mars_arguments(
    image: &Image,
    arguments: &[Vec<u8>],
    space: &AddressSpace,
    cpu: &mut Cpu,
    memory: &mut Memory,
) -> Result<(), OutOfMemory> {
    cpu.set(Reg::SP, image.memory.stack_pointer);
    if arguments.is_empty() {
        return Ok(());
    }
    let (text, offsets) = strings(arguments.iter().rev());
    let first_string = (space.stack.end - 3).checked_sub(text.len() as u32).filter(|&at| at > 8).ok_or(OutOfMemory)?;
    let mut vector = vec![arguments.len() as u32];
    vector.extend(offsets.iter().rev().map(|offset| first_string + offset).chain([0]));
    let last_word = if first_string > image.memory.stack_pointer {
        image.memory.stack_pointer
    } else {
        (first_string - 1) / 4 * 4 - 4
    };
    let stack_pointer = last_word.saturating_sub(4 * (vector.len() as u32 - 1));
    memory.write(first_string, &text).map_err(|_| OutOfMemory)?;
    memory.write(stack_pointer, &words(&vector)).map_err(|_| OutOfMemory)?;
    cpu.set(Reg::SP, stack_pointer);
    cpu.set(Reg::A0, vector[0]);
    cpu.set(Reg::A1, stack_pointer + 4);
    Ok(())
}
