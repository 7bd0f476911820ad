//! The keyboard has a control word, and then a word that holds the key.
//!
//! A key waits until the program has read it, so none is lost however early it was typed. In MARS both words are plain
//! memory too, and games mark a key as dealt with by storing 0 in either.

use super::{Bus, Device, LOW_BYTE, Register, WANTS_INTERRUPTS, control_word};
use crate::Wanted;
use crate::system::Halt;
use crate::system::exceptions::Interrupt;

#[derive(Clone, Default)]
pub struct Keyboard {
    data: u32,
    wants_interrupts: bool,
    /// The program has asked whether there is a key, so it may read the same one twice.
    uses_control: bool,
    /// The program has been told of the next key, by the ready bit or by an interrupt.
    is_announced: bool,
    has_interrupted: bool,
    /// The program has cleared the ready bit, and may still read that key from `data`.
    is_dismissed: bool,
}

impl Keyboard {
    fn receive(&mut self, key: Option<u8>, bus: &mut Bus) -> Result<(), Wanted> {
        if let Some(key) = key {
            bus.take_key()?;
            (self.data, self.is_announced, self.has_interrupted) = (key.into(), false, false);
            bus.coprocessor.withdraw(Interrupt::Keyboard);
        }
        Ok(())
    }
}

impl Device for Keyboard {
    fn load(&mut self, register: Register, lanes: u32, bus: &mut Bus) -> Result<u32, Wanted> {
        bus.keys.has_keyboard = true;
        if register == Register::First {
            let is_ready = bus.peek_key()?.is_some();
            (self.uses_control, self.is_announced) = (true, is_ready);
            self.is_dismissed &= !is_ready;
            return Ok(control_word(is_ready, self.wants_interrupts));
        }
        if lanes & LOW_BYTE != 0 && !std::mem::take(&mut self.is_dismissed) {
            let key = if self.is_announced || !self.uses_control { bus.peek_key() } else { bus.peek_paced_key() };
            self.receive(key?, bus)?;
        }
        Ok(self.data)
    }

    fn store(&mut self, register: Register, value: u32, lanes: u32, bus: &mut Bus) -> Result<(), Halt> {
        if register == Register::Second {
            self.data = self.data & !lanes | value;
        } else if lanes & LOW_BYTE != 0 {
            // A handler may turn interrupts off and leave the key for later.
            if value == 0 && self.is_announced && !self.wants_interrupts {
                let key = bus.peek_key()?;
                self.receive(key, bus)?;
                self.is_dismissed = true;
            }
            self.wants_interrupts = value & WANTS_INTERRUPTS != 0;
            if !self.wants_interrupts {
                self.has_interrupted = false;
                bus.coprocessor.withdraw(Interrupt::Keyboard);
            }
        }
        Ok(())
    }

    fn idle_registers(&self) -> Option<[u32; 2]> {
        Some([control_word(false, self.wants_interrupts), self.data])
    }

    fn advance(&mut self, bus: &mut Bus) -> Result<(), Wanted> {
        bus.keys.has_keyboard |= self.wants_interrupts;
        if self.wants_interrupts && !self.has_interrupted && bus.peek_paced_key()?.is_some() {
            (self.uses_control, self.is_announced, self.has_interrupted, self.is_dismissed) = (true, true, true, false);
            bus.coprocessor.request(Interrupt::Keyboard);
        }
        Ok(())
    }
}
