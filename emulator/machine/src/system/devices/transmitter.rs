//! The text display has a control word, and then a word whose low byte goes to standard output. It is always ready.

use super::{Bus, Device, LOW_BYTE, Register, WANTS_INTERRUPTS, control_word};
use crate::Wanted;
use crate::system::Halt;
use crate::system::exceptions::Interrupt;

/// This many instructions run between sending a byte and the interrupt that asks for the next.
const INSTRUCTIONS_PER_BYTE: u64 = 100;
const BELL: u8 = 7;
const FORM_FEED: u8 = 12;

#[derive(Clone, Default)]
pub struct Transmitter {
    data: u32,
    wants_interrupts: bool,
    /// The count of instructions at which to interrupt.
    idle_at: Option<u64>,
}

impl Device for Transmitter {
    fn load(&mut self, register: Register, _: u32, _: &mut Bus) -> Result<u32, Wanted> {
        Ok(match register {
            Register::First => control_word(true, self.wants_interrupts),
            Register::Second => self.data,
        })
    }

    fn store(&mut self, register: Register, value: u32, lanes: u32, bus: &mut Bus) -> Result<(), Halt> {
        if lanes & LOW_BYTE == 0 {
            return Ok(());
        }
        if register == Register::First {
            self.wants_interrupts = value & WANTS_INTERRUPTS != 0;
        } else {
            self.data = value;
            // The terminal's escape sequences do what MARS's window does for these two characters.
            match value as u8 {
                FORM_FEED if bus.behaviour.display_has_cursor => bus.console.print(b"\x1b[2J\x1b[H")?,
                BELL if bus.behaviour.display_has_cursor => {
                    let (column, row) = (value >> 20, value >> 8 & 0xfff);
                    bus.console.print(format!("\x1b[{};{}H", row + 1, column + 1).as_bytes())?
                }
                byte => bus.console.print(&[byte])?,
            }
        }
        bus.coprocessor.withdraw(Interrupt::Transmitter);
        if register == Register::Second || bus.behaviour.latches_interrupts {
            self.idle_at = Some(bus.now + INSTRUCTIONS_PER_BYTE);
        }
        Ok(())
    }

    fn idle_registers(&self) -> Option<[u32; 2]> {
        Some([control_word(true, self.wants_interrupts), self.data])
    }

    fn advance(&mut self, bus: &mut Bus) -> Result<(), Wanted> {
        if self.idle_at.take_if(|time| bus.has_reached(*time)).is_some() && self.wants_interrupts {
            bus.coprocessor.request(Interrupt::Transmitter);
        }
        Ok(())
    }
}
