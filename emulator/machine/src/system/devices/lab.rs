//! MARS's Digital Lab Sim has two seven-segment digits, a keypad of sixteen keys, and a timer.
//!
//! The bytes of its first word are the right digit, the left digit, the keypad's row and the timer's switch. The second
//! word holds the code of the key that is down in that row.

use super::{Bus, Device, LOW_BYTE, Register};
use crate::Wanted;
use crate::system::Halt;
use crate::system::exceptions::Interrupt;

const DIGIT_LANES: u32 = 0xffff;
const ROW_LANE: u32 = 0xff << 16;
const TIMER_LANE: u32 = 0xff << 24;
/// The upper half of the row's byte asks for interrupts.
const KEYPAD_INTERRUPTS: u32 = 0xf0 << 16;
const ROWS: u8 = 4;
/// This many instructions run outside the handler between one interrupt of the timer and the next.
const INSTRUCTIONS_PER_TICK: u64 = 30;

#[derive(Clone, Default)]
pub struct DigitalLab {
    commands: u32,
    pub digits: Option<[u8; 2]>,
    /// The key that is down, from 0 to 15. It is released once the program has read its code.
    pressed: Option<u8>,
    code: u32,
    /// The next key waits for this many more scans of a row, so that the program sees the last key released.
    scans_until_key: u8,
    next_tick: Option<u64>,
}

impl DigitalLab {
    /// Presses `key` if it is a hexadecimal digit. Any other key is dropped, unless the program reads the keyboard too.
    fn press(&mut self, key: Option<u8>, commands: u32, bus: &mut Bus) -> Result<(), Wanted> {
        let digit = key.and_then(|key| char::from(key).to_digit(16));
        if digit.is_some() || key.is_some() && !bus.keys.has_keyboard {
            bus.take_key()?;
            self.pressed = digit.map(|digit| digit as u8);
        }
        if digit.is_some() && commands & KEYPAD_INTERRUPTS != 0 {
            bus.coprocessor.request(Interrupt::Keypad);
        }
        Ok(())
    }

    fn scan(&mut self, commands: u32, bus: &mut Bus) -> Result<(), Wanted> {
        let is_serving_key = commands & KEYPAD_INTERRUPTS != 0 && bus.coprocessor.is_handling();
        if self.pressed.is_none() && self.scans_until_key == 0 && !is_serving_key {
            let key = bus.peek_key()?;
            self.press(key, commands, bus)?;
        }
        self.scans_until_key = self.scans_until_key.saturating_sub(1);
        let row = commands >> 16 & 0xf;
        let in_row = self.pressed.filter(|key| 1 << (key / ROWS) == row);
        self.code = in_row.map_or(0, |key| 0x10 << (key % ROWS) | row);
        Ok(())
    }
}

impl Device for DigitalLab {
    fn load(&mut self, register: Register, lanes: u32, _: &mut Bus) -> Result<u32, Wanted> {
        if register == Register::First {
            return Ok(self.commands);
        }
        if lanes & LOW_BYTE != 0 && self.code != 0 {
            (self.pressed, self.scans_until_key) = (None, ROWS);
        }
        Ok(self.code)
    }

    fn store(&mut self, register: Register, value: u32, lanes: u32, bus: &mut Bus) -> Result<(), Halt> {
        if register == Register::Second {
            self.code = self.code & !lanes | value;
            return Ok(());
        }
        // MARS acts only on the byte at an access's own address, so a word stored at a digit starts no timer.
        let obeyed = [DIGIT_LANES, ROW_LANE, TIMER_LANE].into_iter().find(|part| part & lanes != 0).unwrap_or(0);
        let commands = self.commands & !(lanes & obeyed) | value & obeyed;
        match obeyed {
            DIGIT_LANES => self.digits = Some([(commands >> 8) as u8, commands as u8]),
            ROW_LANE => self.scan(commands, bus)?,
            _ => self.next_tick = None,
        }
        self.commands = commands;
        Ok(())
    }

    fn idle_registers(&self) -> Option<[u32; 2]> {
        (self.code == 0).then_some([self.commands, 0])
    }

    fn advance(&mut self, bus: &mut Bus) -> Result<(), Wanted> {
        if bus.coprocessor.is_handling() {
            self.next_tick = None;
            return Ok(());
        }
        if self.commands & KEYPAD_INTERRUPTS != 0 {
            let key = bus.peek_paced_key()?;
            self.press(key, self.commands, bus)?;
        }
        let first_tick = bus.now + INSTRUCTIONS_PER_TICK;
        if self.commands & TIMER_LANE != 0 && bus.has_reached(*self.next_tick.get_or_insert(first_tick)) {
            self.next_tick = None;
            bus.coprocessor.request(Interrupt::Timer);
        }
        Ok(())
    }
}
