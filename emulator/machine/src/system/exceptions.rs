//! Coprocessor 0 and the memory-mapped console, as SPIM and MARS have them: enough for a program to handle its own
//! exceptions and interrupts in `.ktext`.

use mipskit_assembler::Behaviour;
use mipskit_isa::{Field, Instruction, Op};

use super::clock::Clock;
use super::{Halt, System};
use crate::memory::Access;
use crate::{Cause, Cpu, Exception, Wanted};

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
const TRANSMITTER_LINE: u32 = 1 << 10;
const RECEIVER_LINE: u32 = 1 << 11;
const TIMER_LINE: u32 = 1 << 15;

/// How often a program that has asked for interrupts is given the chance of one.
pub const INSTRUCTIONS_PER_POLL: u64 = 200;
/// The polls from one keystroke to the next interrupt, in which the program can deal with it.
const POLLS_PER_KEY: u32 = 25;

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
}

#[derive(Clone)]
pub struct Coprocessor {
    /// `COUNT` holds its difference from the clock's ticks.
    registers: [u32; 32],
    /// Only SPIM has these. They control nothing.
    controls: [u32; 32],
    timer_is_set: bool,
    last_count: u32,
    receiver_interrupts: bool,
    transmitter_interrupts: bool,
    is_sending: bool,
    polls_until_key: u32,
    last_key: u8,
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
            receiver_interrupts: false,
            transmitter_interrupts: false,
            is_sending: false,
            polls_until_key: 0,
            last_key: 0,
        }
    }

    /// It ticks every 10 ms, as in SPIM.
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
                self.registers[CAUSE] &= !TIMER_LINE;
                (self.timer_is_set, self.last_count) = (true, self.count(cycles));
            }
            _ => self.registers[register] = value,
        }
    }

    pub fn last_exception_at(&self) -> u32 {
        self.registers[EPC]
    }

    fn is_handling(&self) -> bool {
        self.registers[STATUS] & IN_EXCEPTION != 0
    }

    pub fn expects_interrupts(&self) -> bool {
        let is_pending = self.registers[CAUSE] & INTERRUPT_LINES != 0;
        is_pending || self.timer_is_set || self.receiver_interrupts || self.transmitter_interrupts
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

/// An instruction that we have carried out in the machine's place.
pub enum Emulated {
    Done,
    /// `eret`
    Resume(u32),
}

impl System<'_> {
    /// Carries out an instruction of coprocessor 0 or an access to the console, if that is what stopped the machine.
    pub fn emulate(&mut self, exception: &Exception, cpu: &mut Cpu, cycles: u64) -> Result<Option<Emulated>, Halt> {
        let Some(instruction) = exception.instruction else { return Ok(None) };
        let (coprocessor, number) = (&mut self.coprocessor, instruction.rd().index());
        match (exception.cause, instruction.op) {
            (Cause::Unmapped { address, .. }, _) => return self.access_console(instruction, address, cpu),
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

    /// Four words: the receiver's control and data, then the transmitter's. In a control word bit 0 is "ready", and
    /// bit 1 asks for interrupts. The receiver is ready until the input ends, and the transmitter always is.
    fn access_console(
        &mut self,
        instruction: Instruction,
        address: u32,
        cpu: &mut Cpu,
    ) -> Result<Option<Emulated>, Halt> {
        let offset = address.wrapping_sub(self.image.memory.console);
        let (device, register) = (&mut self.coprocessor, instruction.rt());
        let control = |ready: bool, interrupts: bool| u8::from(ready) | u8::from(interrupts) << 1;
        match instruction.op {
            _ if offset >= 16 => return Ok(None),
            Op::Lw | Op::Lh | Op::Lhu | Op::Lb | Op::Lbu => {
                let byte = match offset {
                    0 => control(self.console.poll_byte()?.is_some(), device.receiver_interrupts),
                    4 => {
                        if self.console.poll_byte()?.is_some() {
                            device.last_key = self.console.read_byte()?.unwrap_or_default();
                        }
                        device.polls_until_key = POLLS_PER_KEY;
                        device.registers[CAUSE] &= !RECEIVER_LINE;
                        device.last_key
                    }
                    8 => control(true, device.transmitter_interrupts),
                    _ => 0,
                };
                cpu.set(register, if instruction.op == Op::Lb { byte as i8 as u32 } else { byte.into() });
            }
            Op::Sw | Op::Sh | Op::Sb => {
                let value = cpu.get(register);
                match offset {
                    0 => device.receiver_interrupts = value & 2 != 0,
                    8 => device.transmitter_interrupts = value & 2 != 0,
                    12 => self.console.print(&[value as u8])?,
                    _ => {}
                }
                device.registers[CAUSE] &= if offset < 8 { !RECEIVER_LINE } else { !TRANSMITTER_LINE };
                device.is_sending |= offset >= 8;
            }
            _ => return Ok(None),
        }
        Ok(Some(Emulated::Done))
    }

    /// Lets the devices move on, and tells whether the processor must now take an interrupt.
    pub fn poll_interrupts(&mut self, cycles: u64) -> Result<bool, Wanted> {
        let device = &mut self.coprocessor;
        let has_key = device.receiver_interrupts && device.polls_until_key <= 1 && self.console.poll_byte()?.is_some();
        let count = device.count(cycles);
        let ticks_to_compare = device.registers[COMPARE].wrapping_sub(device.last_count).wrapping_sub(1);
        if device.timer_is_set && ticks_to_compare < count.wrapping_sub(device.last_count) {
            device.registers[CAUSE] |= TIMER_LINE;
        }
        device.last_count = count;
        if std::mem::take(&mut device.is_sending) && device.transmitter_interrupts {
            device.registers[CAUSE] |= TRANSMITTER_LINE;
        }
        device.polls_until_key = device.polls_until_key.saturating_sub(1);
        if has_key {
            device.registers[CAUSE] |= RECEIVER_LINE;
        }
        let [status, cause] = [STATUS, CAUSE].map(|register| device.registers[register]);
        Ok(status & (INTERRUPTS_ENABLED | IN_EXCEPTION) == INTERRUPTS_ENABLED && status & cause & INTERRUPT_LINES != 0)
    }

    /// The exception's code, and the address to blame.
    pub fn exception_code(&self, exception: &Exception) -> (u32, Option<u32>) {
        let by_access = |access| if access == Access::Store { code::STORE_ADDRESS } else { code::LOAD_ADDRESS };
        match exception.cause {
            Cause::Unaligned { address, access: Access::Fetch }
            | Cause::Unmapped { address, access: Access::Fetch }
                if self.behaviour.has_bus_errors =>
            {
                (code::FETCH_BUS, Some(address))
            }
            Cause::Unmapped { address, .. } if self.behaviour.has_bus_errors => (code::DATA_BUS, Some(address)),
            Cause::Unaligned { address, access } | Cause::Unmapped { address, access } => {
                (by_access(access), Some(address))
            }
            Cause::Overflow => (code::OVERFLOW, None),
            Cause::Trap if exception.instruction.is_some_and(|trap| trap.op == Op::Break) => (code::BREAK, None),
            Cause::Trap => (code::TRAP, None),
            Cause::FloatingPoint => (code::FLOATING_POINT, None),
            Cause::Reserved { .. } | Cause::BranchInDelaySlot | Cause::Privileged => (code::RESERVED, None),
        }
    }

    /// What SPIM itself says of an exception, on standard error. Scripts may look for these words.
    pub fn announce_as_spim(&mut self, exception: &Exception) -> Result<(), Halt> {
        let (code, address) = self.exception_code(exception);
        let (detail, _) = spim_names(code);
        let mut text = format!("Exception occurred at PC={:#010x}\n", exception.address);
        if !detail.is_empty() {
            text += &format!("  {detail}{}\n", address.map_or(String::new(), |address| format!(": {address:#010x}")));
        }
        Ok(self.console.print_error(text.as_bytes())?)
    }

    /// What SPIM's standard handler prints before it skips the instruction.
    pub fn ignore_as_spim(&mut self, exception: &Exception) -> Result<(), Halt> {
        let (code, _) = self.exception_code(exception);
        let (_, name) = spim_names(code);
        Ok(self.console.print(format!("  Exception {code}  [{name}]  occurred and ignored\n").as_bytes())?)
    }
}

/// As SPIM and as its handler call an exception.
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
