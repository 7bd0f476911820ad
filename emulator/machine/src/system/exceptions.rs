//! Emulates coprocessor 0 as SPIM and MARS have it. That is enough for a program to handle its own exceptions and
//! interrupts in `.ktext`.

use mipskit_assembler::Behaviour;
use mipskit_isa::{Field, Op};

use super::clock::Clock;
use super::{Halt, System};
use crate::memory::Access;
use crate::{Cause, Counts, Cpu, Exception};

const BAD_ADDRESS: usize = 8;
const COUNT: usize = 9;
const COMPARE: usize = 11;
const STATUS: usize = 12;
const CAUSE: usize = 13;
const EPC: usize = 14;

const INTERRUPTS_ENABLED: u32 = 1;
const IN_EXCEPTION: u32 = 2;
const IN_DELAY_SLOT: u32 = 1 << 31;
const CODE: Field = Field::new(2, 5);
const INTERRUPT_LINES: u32 = 0xff00;
const COMPARE_LINE: u32 = 1 << 15;
/// Digital Lab Sim interrupts even while interrupts are disabled.
const LAB_LINES: u32 = 0xc00;

/// The Count register is compared with Compare once in this many instructions.
const INSTRUCTIONS_PER_COMPARISON: u64 = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interrupt {
    Keyboard,
    Transmitter,
    /// The timer of Digital Lab Sim.
    Timer,
    Keypad,
}

/// The exception codes of the architecture.
pub mod code {
    pub const INTERRUPT: u32 = 0;
    pub const LOAD_ADDRESS: u32 = 4;
    pub const STORE_ADDRESS: u32 = 5;
    pub const FETCH_BUS: u32 = 6;
    pub const DATA_BUS: u32 = 7;
    pub const SYSCALL: u32 = 8;
    pub const BREAK: u32 = 9;
    pub const RESERVED: u32 = 10;
    pub const OVERFLOW: u32 = 12;
    pub const TRAP: u32 = 13;
    pub const FLOATING_POINT: u32 = 15;

    pub fn of_address_error(access: super::Access) -> u32 {
        if access == super::Access::Store { STORE_ADDRESS } else { LOAD_ADDRESS }
    }
}

#[derive(Clone)]
pub struct Coprocessor {
    /// The entry for `COUNT` holds the register's difference from the clock's ticks.
    registers: [u32; 32],
    /// The control registers of `cfc0` and `ctc0`. Only SPIM has these, and they control nothing.
    controls: [u32; 32],
    timer_is_set: bool,
    last_count: u32,
    /// The count of instructions at which Count is next compared.
    next_comparison: u64,
    latches_interrupts: bool,
    /// The bits of Cause for the interrupts that are waiting to enter the handler, but are not latched in that
    /// register.
    pulses: u32,
    /// The bit of the pulse that is being handled, which Cause shows until the handler ends.
    shown_pulse: u32,
}

impl Coprocessor {
    pub fn new(behaviour: &Behaviour) -> Self {
        let mut registers = [0; 32];
        registers[STATUS] = behaviour.first_status;
        Self {
            registers,
            controls: [0; 32],
            timer_is_set: false,
            last_count: 0,
            next_comparison: 0,
            latches_interrupts: behaviour.latches_interrupts,
            pulses: 0,
            shown_pulse: 0,
        }
    }

    /// Returns the Count register, which ticks every 10 ms, as in SPIM.
    fn count(&self, cycles: u64) -> u32 {
        ((Clock::processor_time(cycles).as_millis() / 10) as u32).wrapping_add(self.registers[COUNT])
    }

    fn read(&self, register: usize, cycles: u64) -> u32 {
        if register == COUNT { self.count(cycles) } else { self.registers[register] }
    }

    fn write(&mut self, register: usize, value: u32, cycles: u64) {
        match register {
            COUNT => {
                self.registers[COUNT] = self.registers[COUNT].wrapping_add(value.wrapping_sub(self.count(cycles)));
                self.last_count = value;
            }
            COMPARE => {
                self.registers[COMPARE] = value;
                self.registers[CAUSE] &= !COMPARE_LINE;
                (self.timer_is_set, self.last_count) = (true, self.count(cycles));
            }
            _ => self.registers[register] = value,
        }
    }

    pub fn last_exception_at(&self) -> u32 {
        self.registers[EPC]
    }

    pub fn is_handling(&self) -> bool {
        self.registers[STATUS] & IN_EXCEPTION != 0
    }

    /// Returns the word in which a request for `interrupt` waits, and its bit there.
    fn line(&mut self, interrupt: Interrupt) -> (&mut u32, u32) {
        match interrupt {
            Interrupt::Transmitter if self.latches_interrupts => (&mut self.registers[CAUSE], 1 << 10),
            Interrupt::Keyboard if self.latches_interrupts => (&mut self.registers[CAUSE], 1 << 11),
            Interrupt::Keyboard => (&mut self.pulses, 1 << 8),
            Interrupt::Transmitter => (&mut self.pulses, 1 << 9),
            Interrupt::Timer => (&mut self.pulses, 1 << 10),
            Interrupt::Keypad => (&mut self.pulses, 1 << 11),
        }
    }

    pub fn request(&mut self, interrupt: Interrupt) {
        let (requests, bit) = self.line(interrupt);
        *requests |= bit;
    }

    pub fn withdraw(&mut self, interrupt: Interrupt) {
        let (requests, bit) = self.line(interrupt);
        *requests &= !bit;
    }

    /// Requests an interrupt if Count has passed Compare. Returns the count of instructions at which to look again.
    pub fn advance_timer(&mut self, Counts { instructions, cycles, .. }: Counts) -> u64 {
        if !self.timer_is_set {
            return u64::MAX;
        }
        if instructions >= self.next_comparison {
            let count = self.count(cycles);
            let ticks_to_compare = self.registers[COMPARE].wrapping_sub(self.last_count).wrapping_sub(1);
            if ticks_to_compare < count.wrapping_sub(self.last_count) {
                self.registers[CAUSE] |= COMPARE_LINE;
            }
            (self.last_count, self.next_comparison) = (count, instructions + INSTRUCTIONS_PER_COMPARISON);
        }
        self.next_comparison
    }

    /// Takes an interrupt before the instruction at `address` if one is due, and returns whether it did.
    pub fn take_interrupt(&mut self, address: u32) -> bool {
        if self.is_handling() {
            return false;
        }
        self.registers[CAUSE] &= !std::mem::take(&mut self.shown_pulse);
        let [status, cause] = [STATUS, CAUSE].map(|register| self.registers[register]);
        let is_enabled = status & INTERRUPTS_ENABLED != 0;
        let pulses = if is_enabled { self.pulses } else { self.pulses & LAB_LINES };
        // A handler for MARS expects one cause at a time.
        self.shown_pulse = pulses & pulses.wrapping_neg();
        self.pulses &= !self.shown_pulse;
        self.registers[CAUSE] |= self.shown_pulse;
        let is_due = pulses != 0 || is_enabled && status & cause & INTERRUPT_LINES != 0;
        if is_due {
            self.raise(code::INTERRUPT, address, false, None);
        }
        is_due
    }

    /// Records an exception of the instruction at `address`. One in a delay slot is charged to its branch.
    pub fn raise(&mut self, code: u32, address: u32, in_delay_slot: bool, bad_address: Option<u32>) {
        if !self.is_handling() {
            self.registers[EPC] = address.wrapping_sub(if in_delay_slot { 4 } else { 0 });
            self.registers[CAUSE] =
                self.registers[CAUSE] & !IN_DELAY_SLOT | if in_delay_slot { IN_DELAY_SLOT } else { 0 };
        }
        self.registers[CAUSE] = CODE.set(self.registers[CAUSE], code);
        self.registers[STATUS] |= IN_EXCEPTION;
        self.registers[BAD_ADDRESS] = bad_address.unwrap_or(self.registers[BAD_ADDRESS]);
    }
}

/// The outcome of an instruction that the system has carried out in the machine's place.
pub enum Emulated {
    Done,
    /// The instruction was `eret`, and execution resumes at this address.
    Resume(u32),
}

impl System<'_> {
    /// Carries out an instruction of coprocessor 0 or an access to a device, if that is what stopped the machine.
    pub fn emulate(&mut self, exception: &Exception, cpu: &mut Cpu, counts: Counts) -> Result<Option<Emulated>, Halt> {
        let Counts { instructions, cycles, .. } = counts;
        let Some(instruction) = exception.instruction else { return Ok(None) };
        let (coprocessor, number) = (&mut self.coprocessor, instruction.rd().index());
        match (exception.cause, instruction.op) {
            (Cause::Unmapped { address, .. }, _) => {
                return Ok(self.access_device(instruction, address, cpu, instructions)?.then_some(Emulated::Done));
            }
            _ if !self.behaviour.open_coprocessor && self.image.exception_handler.is_none() => return Ok(None),
            (Cause::Privileged, Op::Mfc0) => cpu.set(instruction.rt(), coprocessor.read(number, cycles)),
            (Cause::Privileged, Op::Mtc0) => coprocessor.write(number, cpu.get(instruction.rt()), cycles),
            (Cause::Privileged, Op::Cfc0) => cpu.set(instruction.rt(), coprocessor.controls[number]),
            (Cause::Privileged, Op::Ctc0) => coprocessor.controls[number] = cpu.get(instruction.rt()),
            // The handlers of MIPS I leave with `rfe` and a jump of their own.
            (Cause::Privileged, Op::Rfe) => coprocessor.registers[STATUS] &= !IN_EXCEPTION,
            (Cause::Privileged, Op::Eret) => {
                coprocessor.registers[STATUS] &= !IN_EXCEPTION;
                return Ok(Some(Emulated::Resume(coprocessor.registers[EPC])));
            }
            _ => return Ok(None),
        }
        Ok(Some(Emulated::Done))
    }

    /// Returns the exception's code, and the address for the BadVAddr register.
    pub fn exception_code(&self, exception: &Exception) -> (u32, Option<u32>) {
        match exception.cause {
            Cause::Unaligned { address, access: Access::Fetch }
            | Cause::Unmapped { address, access: Access::Fetch }
                if self.behaviour.has_bus_errors =>
            {
                (code::FETCH_BUS, Some(address))
            }
            Cause::Unmapped { address, .. } if self.behaviour.has_bus_errors => (code::DATA_BUS, Some(address)),
            Cause::Unaligned { address, access } | Cause::Unmapped { address, access } => {
                (code::of_address_error(access), Some(address))
            }
            Cause::Overflow => (code::OVERFLOW, None),
            Cause::Trap if exception.instruction.is_some_and(|trap| trap.op == Op::Break) => (code::BREAK, None),
            Cause::Trap => (code::TRAP, None),
            Cause::FloatingPoint => (code::FLOATING_POINT, None),
            Cause::Reserved { .. } | Cause::BranchInDelaySlot | Cause::Privileged => (code::RESERVED, None),
        }
    }

    /// Prints what SPIM itself says about an exception, on standard error. Scripts may look for these words.
    pub fn announce_as_spim(&mut self, exception: &Exception) -> Result<(), Halt> {
        let (code, address) = self.exception_code(exception);
        let (detail, _) = spim_names(code);
        let mut text = format!("Exception occurred at PC={:#010x}\n", exception.address);
        if !detail.is_empty() {
            text += &format!("  {detail}{}\n", address.map_or(String::new(), |address| format!(": {address:#010x}")));
        }
        Ok(self.console.print_error(text.as_bytes())?)
    }

    /// Prints what SPIM's standard handler prints before it skips the instruction.
    pub fn ignore_as_spim(&mut self, exception: &Exception) -> Result<(), Halt> {
        let (code, _) = self.exception_code(exception);
        let (_, name) = spim_names(code);
        Ok(self.console.print(format!("  Exception {code}  [{name}]  occurred and ignored\n").as_bytes())?)
    }
}

/// Returns the name that SPIM gives an exception, and the name that its standard handler gives it.
fn spim_names(code: u32) -> (&'static str, &'static str) {
    match code {
        code::LOAD_ADDRESS => ("Unaligned address in inst/data fetch", "Address error in inst/data fetch"),
        code::STORE_ADDRESS => ("Unaligned address in store", "Address error in store"),
        code::FETCH_BUS => ("Bad address in text read", "Bad instruction address"),
        code::DATA_BUS => ("Bad address in data/stack read", "Bad data address"),
        code::BREAK => ("", "Breakpoint"),
        code::OVERFLOW => ("Arithmetic overflow", "Arithmetic overflow"),
        code::TRAP => ("Trap", "Trap"),
        code::FLOATING_POINT => ("Floating point", "Floating point"),
        _ => ("Reserved instruction execution", "Reserved instruction"),
    }
}
