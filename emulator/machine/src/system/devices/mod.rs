//! The memory-mapped devices of SPIM and MARS (`docs/devices.md`).
//!
//! Their registers lie in a page that is not mapped, so on every engine an access to it stops the machine and comes
//! here. `waiting` describes the one exception.
//!
//! A device is plain data, and it measures time in instructions. So it is part of a snapshot, and behaves the same in a
//! replay. The bitmap display has no state at all, because it is only a view of memory.

mod bitmap;
mod keyboard;
mod keys;
mod lab;
mod transmitter;
mod waiting;

use std::collections::BTreeMap;
use std::ops::Range;

use mipskit_assembler::{Behaviour, Image};
use mipskit_isa::{Instruction, Op};

pub use self::bitmap::{Display, Picture};
use self::keyboard::Keyboard;
use self::keys::KeySource;
pub use self::keys::Keys;
use self::lab::DigitalLab;
use self::transmitter::Transmitter;
use super::{Console, Coprocessor, Halt, System};
use crate::memory::PAGE_BYTES;
use crate::{Config, Cpu, Wanted};

/// In a control word, this bit says that the device is ready, and the next asks for its interrupts.
const READY: u32 = 1;
const WANTS_INTERRUPTS: u32 = 2;
const LOW_BYTE: u32 = 0xff;

fn control_word(is_ready: bool, wants_interrupts: bool) -> u32 {
    (if is_ready { READY } else { 0 }) | if wants_interrupts { WANTS_INTERRUPTS } else { 0 }
}

/// Each device has two words, and the devices lie one after another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Register {
    First,
    Second,
}

const DEVICE_BYTES: u32 = 8;
const DEVICE_COUNT: usize = 3;

/// A device with two registers. `lanes` has ones in the bytes of the register that an access touches. A method that
/// finds too little input is called again later, so it must not have changed anything.
trait Device {
    fn load(&mut self, register: Register, lanes: u32, bus: &mut Bus) -> Result<u32, Wanted>;

    fn store(&mut self, register: Register, value: u32, lanes: u32, bus: &mut Bus) -> Result<(), Halt>;

    /// Returns both registers, if loading them would have no side effect until a key arrives.
    fn idle_registers(&self) -> Option<[u32; 2]>;

    /// Requests an interrupt if one is due, and tells the bus when the next may be. An extra call changes nothing.
    fn advance(&mut self, bus: &mut Bus) -> Result<(), Wanted>;
}

/// The parts of the system that a device can reach.
struct Bus<'a> {
    /// The number of instructions that have run.
    now: u64,
    /// The count at which the devices must next be advanced.
    next_event: u64,
    behaviour: &'a Behaviour,
    coprocessor: &'a mut Coprocessor,
    console: &'a mut Console,
    keys: &'a mut KeySource,
}

impl Bus<'_> {
    /// Returns whether the count of instructions has reached `time`. If it has not, the devices will be advanced when
    /// it does.
    fn has_reached(&mut self, time: u64) -> bool {
        if self.now < time {
            self.next_event = self.next_event.min(time);
        }
        self.now >= time
    }
}

#[derive(Clone)]
pub struct Devices {
    keyboard: Keyboard,
    transmitter: Transmitter,
    lab: DigitalLab,
    keys: KeySource,
    /// The words that have been stored in the rest of the page, if that is memory.
    plain_words: Option<BTreeMap<u32, u32>>,
    /// The number of loads from the keyboard since the last store to any device, and since a key was last waiting.
    polls: u32,
    /// A copy of the registers is mapped at their address.
    is_mirrored: bool,
}

/// Returns the addresses from the first register to the end of its page.
pub fn device_page(image: &Image) -> Range<u32> {
    image.memory.console..(image.memory.console | (PAGE_BYTES - 1)).saturating_add(1)
}

impl Devices {
    pub fn new(image: &Image, config: &Config) -> Self {
        let page = device_page(image);
        let is_memory = config.behaviour_of(image).maps_device_area
            || image.segments.iter().any(|segment| page.contains(&segment.address))
            || config.display.is_some_and(|display| page.contains(&display.range().start));
        Self {
            keyboard: Keyboard::default(),
            transmitter: Transmitter::default(),
            lab: DigitalLab::default(),
            keys: KeySource::new(config.keys.clone()),
            plain_words: is_memory.then(BTreeMap::new),
            polls: 0,
            is_mirrored: false,
        }
    }

    /// Returns the segments that are lit in the left and the right digit, once the program has set any.
    pub fn digits(&self) -> Option<[u8; 2]> {
        self.lab.digits
    }

    /// Returns the word that was last stored at `address` in the devices' page, if the page is memory.
    pub fn plain_word(&self, image: &Image, address: u32) -> Option<u32> {
        let stored = self.plain_words.as_ref().filter(|_| device_page(image).contains(&address))?.get(&address);
        Some(stored.copied().or(image.word_at(address)).unwrap_or(0))
    }
}

impl System<'_> {
    /// Returns the devices in order of address, and their bus.
    fn devices_and_bus(&mut self, now: u64) -> ([&mut dyn Device; DEVICE_COUNT], Bus<'_>) {
        let Self { devices, behaviour, coprocessor, console, .. } = self;
        let Devices { keyboard, transmitter, lab, keys, .. } = devices;
        ([keyboard, transmitter, lab], Bus { now, next_event: u64::MAX, behaviour, coprocessor, console, keys })
    }

    /// Carries out a load or store if `address` is in the devices' page, and returns whether it did.
    pub(super) fn access_device(
        &mut self,
        instruction: Instruction,
        address: u32,
        cpu: &mut Cpu,
        now: u64,
    ) -> Result<bool, Halt> {
        let (page, op, word_address) = (device_page(self.image), instruction.op, address & !3);
        let is_store = matches!(op, Op::Sw | Op::Sh | Op::Sb);
        if !page.contains(&address) || !is_store && !matches!(op, Op::Lw | Op::Lh | Op::Lhu | Op::Lb | Op::Lbu) {
            return Ok(false);
        }
        let (shift, unused_bits) = (address % 4 * 8, 32 - 8 * op.memory_bytes());
        let lanes = u32::MAX >> unused_bits << shift;
        let (stored, plain) =
            (cpu.get(instruction.rt()) << shift & lanes, self.devices.plain_word(self.image, word_address));
        let offset = word_address - page.start;
        let register = if offset.is_multiple_of(DEVICE_BYTES) { Register::First } else { Register::Second };
        let (devices, mut bus) = self.devices_and_bus(now);
        let loaded = match (devices.into_iter().nth((offset / DEVICE_BYTES) as usize), plain) {
            (Some(device), _) if is_store => device.store(register, stored, lanes, &mut bus).map(|()| 0)?,
            (Some(device), _) => device.load(register, lanes, &mut bus)?,
            (None, Some(word)) => word,
            (None, None) => return Ok(false),
        };
        self.devices.polls = if is_store { 0 } else { self.devices.polls + u32::from(offset < DEVICE_BYTES) };
        if !is_store {
            let top = loaded >> shift << unused_bits;
            let is_signed = matches!(op, Op::Lb | Op::Lh);
            cpu.set(instruction.rt(), if is_signed { (top as i32 >> unused_bits) as u32 } else { top >> unused_bits });
        } else if let (Some(words), Some(old)) = (&mut self.devices.plain_words, plain) {
            words.insert(word_address, old & !lanes | stored);
        }
        Ok(true)
    }

    /// Lets the devices request interrupts, and returns the count of instructions at which to do so again.
    pub fn advance_devices(&mut self, now: u64) -> Result<u64, Wanted> {
        let (devices, mut bus) = self.devices_and_bus(now);
        devices.into_iter().try_for_each(|device| device.advance(&mut bus))?;
        Ok(bus.next_event)
    }
}
