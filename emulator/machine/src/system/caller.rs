//! A [`Caller`] is the program as a system call sees it. All that a call reads and writes passes through here, so that
//! the checks can watch it without knowing one call from another.

use std::ops::Range;

use mipskit_isa::{FReg, Reg, Resource};

use super::Halt;
use crate::memory::{Access, BadAddress, PAGE_BYTES};
use crate::{Cpu, Memory};

/// An observer that is told what a system call touches, before the call takes effect.
pub trait SyscallObserver {
    /// The call depends on the bits `mask` of a register.
    fn reads_register(&mut self, _register: Resource, _mask: u32) {}
    fn writes_register(&mut self, _register: Resource) {}
    /// The call reads these bytes. If they are not text, they may include padding that was never written.
    fn reads(&mut self, _bytes: Range<u32>, _is_text: bool) {}
    fn writes(&mut self, _bytes: Range<u32>, _memory: &Memory) {}
    fn remaps(&mut self, _bytes: Range<u32>, _mapped: bool) {}

    /// Returns whether something that the observer has seen must stop the call.
    fn must_stop(&self) -> bool {
        false
    }
}

impl SyscallObserver for () {}

pub struct Caller<'a> {
    pub cpu: &'a mut Cpu,
    pub memory: &'a mut Memory,
    pub syscall_observer: &'a mut dyn SyscallObserver,
    pub cycles: u64,
}

fn refused(access: Access) -> impl Fn(BadAddress) -> Halt {
    move |BadAddress(address)| Halt::BadAddress { address, access }
}

impl Caller<'_> {
    /// A read may return fewer bytes than were asked for, and it never returns more than this.
    pub const MAX_READ_BYTES: u32 = 4096 * PAGE_BYTES;

    fn stop_if_denied(&self) -> Result<(), Halt> {
        if self.syscall_observer.must_stop() { Err(Halt::Denied) } else { Ok(()) }
    }

    fn bits(&mut self, register: Resource, mask: u32) -> Result<u32, Halt> {
        self.syscall_observer.reads_register(register, mask);
        self.stop_if_denied().map(|()| self.cpu.resource(register) & mask)
    }

    pub fn get(&mut self, register: Reg) -> Result<u32, Halt> {
        self.bits(Resource::integer(register), !0)
    }

    /// Reads a register without telling the observer, for a value that may be anything without harm.
    pub fn peek(&self, register: Reg) -> u32 {
        self.cpu.get(register)
    }

    pub fn low_byte(&mut self, register: Reg) -> Result<u8, Halt> {
        Ok(self.bits(Resource::integer(register), 0xff)? as u8)
    }

    pub fn single(&mut self, register: FReg) -> Result<f32, Halt> {
        self.bits(Resource::float(register), !0).map(f32::from_bits)
    }

    pub fn double(&mut self, register: FReg) -> Result<f64, Halt> {
        self.single(register.even())?;
        self.single(register.odd())?;
        Ok(self.cpu.double(register))
    }

    /// Returns an argument of a Linux call, counting from 0.
    pub fn argument(&mut self, position: u32) -> Result<u32, Halt> {
        match position {
            0..4 => self.get(Reg::new(Reg::A0.number() + position as u8)),
            _ => self.words(self.peek(Reg::SP).wrapping_add(4 * position)).map(|[word]| word),
        }
    }

    pub fn wide_argument(&mut self, position: u32) -> Result<u64, Halt> {
        Ok(u64::from(self.argument(position)?) | u64::from(self.argument(position + 1)?) << 32)
    }

    pub fn set(&mut self, register: Reg, value: u32) {
        self.syscall_observer.writes_register(Resource::integer(register));
        self.cpu.set(register, value);
    }

    pub fn set_single(&mut self, register: FReg, value: f32) {
        self.syscall_observer.writes_register(Resource::float(register));
        self.cpu.set_single(register, value);
    }

    pub fn set_double(&mut self, register: FReg, value: f64) {
        self.syscall_observer.writes_register(Resource::float(register.even()));
        self.syscall_observer.writes_register(Resource::float(register.odd()));
        self.cpu.set_double(register, value);
    }

    fn read(&mut self, address: u32, count: u32, is_text: bool) -> Result<Vec<u8>, Halt> {
        self.memory.check(address, count, Access::Load).map_err(refused(Access::Load))?;
        self.syscall_observer.reads(address..address.saturating_add(count), is_text);
        self.stop_if_denied()?;
        let mut bytes = vec![0; count as usize];
        self.memory.read(address, &mut bytes).map_err(refused(Access::Load))?;
        Ok(bytes)
    }

    pub fn bytes(&mut self, address: u32, count: u32) -> Result<Vec<u8>, Halt> {
        self.read(address, count, false)
    }

    pub fn text(&mut self, address: u32, count: u32) -> Result<Vec<u8>, Halt> {
        self.read(address, count, true)
    }

    pub fn words<const N: usize>(&mut self, address: u32) -> Result<[u32; N], Halt> {
        let bytes = self.bytes(address, 4 * N as u32)?;
        Ok(std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word])))
    }

    /// Reads the string whose address is in `register`, without its terminating zero.
    pub fn string_in(&mut self, register: Reg) -> Result<Vec<u8>, Halt> {
        let start = self.get(register)?;
        let mut length = 0;
        loop {
            let page = self.memory.rest_of_page(start.wrapping_add(length)).map_err(refused(Access::Load))?;
            match page.iter().position(|&byte| byte == 0) {
                Some(zero) => break length += zero as u32,
                None => length += page.len() as u32,
            }
        }
        let mut string = self.text(start, length + 1)?;
        string.pop();
        Ok(string)
    }

    /// Returns how many of the `count` bytes from `address` can be written. It fails if not even the first can.
    pub fn writable_length(&self, address: u32, count: u32) -> Result<u32, Halt> {
        let count = count.min(Self::MAX_READ_BYTES);
        match self.memory.check(address, count, Access::Store) {
            Err(BadAddress(end)) if end > address => Ok(end - address),
            checked => checked.map(|()| count).map_err(refused(Access::Store)),
        }
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Halt> {
        self.memory.check(address, bytes.len() as u32, Access::Store).map_err(refused(Access::Store))?;
        self.syscall_observer.writes(address..address.saturating_add(bytes.len() as u32), self.memory);
        self.stop_if_denied()?;
        self.memory.write(address, bytes).map_err(refused(Access::Store))
    }

    /// Writes where an argument of a Linux call points, and returns the result that means success.
    pub fn write_out(&mut self, position: u32, bytes: &[u8]) -> Result<u32, Halt> {
        let address = self.argument(position)?;
        self.write(address, bytes).map(|()| 0)
    }

    /// Is like [`Self::write_out`], but writes nothing if the argument is null.
    pub fn write_out_if_wanted(&mut self, position: u32, bytes: &[u8]) -> Result<u32, Halt> {
        if self.argument(position)? == 0 { Ok(0) } else { self.write_out(position, bytes) }
    }
}
