//! Lets a program wait for a key at full speed.
//!
//! Stopping the machine for each poll costs as much as hundreds of instructions, and a game whose keys have run out
//! polls until its limit. But while no key is waiting, a load from a register changes nothing. So after some polls that
//! find no key, a read-only copy of the registers is mapped at their address. The next store or key removes it.

use super::device_page;
use crate::system::System;
use crate::{Memory, Permissions, Wanted};

const POLLS_BEFORE_MIRROR: u32 = 64;

impl System<'_> {
    /// Maps or unmaps the copy, and returns the count of instructions at which to do so again.
    pub fn mirror_devices(&mut self, now: u64, memory: &mut Memory) -> Result<u64, Wanted> {
        let (mut registers, mut next_event) = (None, u64::MAX);
        if self.devices.polls >= POLLS_BEFORE_MIRROR {
            let (devices, mut bus) = self.devices_and_bus(now);
            if bus.peek_key()?.is_none() {
                registers = devices.iter().map(|device| device.idle_registers()).collect::<Option<Vec<_>>>();
            }
            next_event = bus.next_event;
            self.devices.polls = if registers.is_some() { POLLS_BEFORE_MIRROR } else { 0 };
        }
        let page = device_page(self.image);
        match (registers, self.devices.is_mirrored) {
            (Some(registers), false) if memory.permissions(page.start).is_none() => {
                let plain = page.clone().step_by(4).map(|address| self.devices.plain_word(self.image, address));
                let words = registers.as_flattened().iter().copied().chain(plain.skip(2 * registers.len()).flatten());
                let bytes: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
                // Past the limit on memory, the program just polls slowly.
                self.devices.is_mirrored =
                    memory.map(page.start, 1, Permissions::READ).is_ok() && memory.poke(page.start, &bytes).is_ok();
            }
            (None, true) => {
                memory.unmap(page.start, 1);
                self.devices.is_mirrored = false;
            }
            _ => {}
        }
        Ok(next_event)
    }
}
