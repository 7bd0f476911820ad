//! Signals. Only the program sends them, to itself, so one is delivered at the end of the system call that sent or
//! unblocked it.
//!
//! A handler is called as any function is, with `$ra` pointing where nothing is mapped. The interrupted registers are
//! kept here, and are put back when the handler returns there.

use std::collections::BTreeMap;

use mipskit_isa::{Reg, Resource, ResourceSet};

use super::{Answer, Failure, PROCESS_ID, USER_ID, calls, require, words};
use crate::Cpu;
use crate::system::Halt;
use crate::system::caller::Caller;
use crate::system::errno::Errno;

calls! { Kill = 37, RtSigaction = 194, RtSigprocmask = 195, RtSigpending = 196, Tkill = 236, Tgkill = 266 }

/// The address that a handler returns to.
pub const SIGNAL_RETURN: u32 = 0x7000_0010;

/// Bit N - 1 stands for signal N.
type SignalSet = u128;

const SIGKILL: u32 = 9;
const SIGPIPE: u32 = 13;
const SIGSTOP: u32 = 23;
const SIGRTMIN: u32 = 32;
/// `SIGCHLD`, `SIGWINCH`, `SIGURG` and `SIGCONT`, which do nothing by default.
const HARMLESS: [u32; 4] = [18, 20, 21, 25];
const UNBLOCKABLE: SignalSet = bit(SIGKILL) | bit(SIGSTOP);

const DEFAULT_HANDLER: u32 = 0;
const IGNORING_HANDLER: u32 = 1;
const SA_NODEFER: u32 = 0x4000_0000;
const SA_RESETHAND: u32 = 0x8000_0000;

const SIGINFO_WORDS: usize = 32;
/// The registers that are set to call a handler.
const HANDLER_REGISTERS: [Reg; 6] = [Reg::A0, Reg::A1, Reg::A2, Reg::T9, Reg::RA, Reg::SP];

const fn bit(signal: u32) -> SignalSet {
    1 << (signal - 1)
}

#[derive(Clone, Copy, Default)]
struct Action {
    flags: u32,
    handler: u32,
    mask: SignalSet,
}

/// The state that a running handler has interrupted.
#[derive(Clone)]
struct Interrupted {
    cpu: Cpu,
    blocked: SignalSet,
    handler_stack_pointer: u32,
}

#[derive(Clone, Default)]
pub struct Signals {
    actions: BTreeMap<u32, Action>,
    blocked: SignalSet,
    pending: SignalSet,
    /// An entry for each handler that is running, with the outermost first.
    interrupted: Vec<Interrupted>,
}

impl Signals {
    pub(super) fn call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        match call {
            Call::Kill | Call::Tkill | Call::Tgkill => {
                let targets = if call == Call::Tgkill { 2 } else { 1 };
                for position in 0..targets {
                    require([0, PROCESS_ID].contains(&caller.argument(position)?), Errno::NO_PROCESS)?;
                }
                match caller.argument(targets)? {
                    0 => {}
                    // Real-time signals are never merged, and the queue has room for one of each.
                    signal @ SIGRTMIN..=SignalSet::BITS if self.pending & bit(signal) != 0 => {
                        return Err(Errno::AGAIN.into());
                    }
                    signal @ 1..=SignalSet::BITS => self.pending |= bit(signal),
                    _ => return Err(Errno::INVALID.into()),
                }
                Ok(0)
            }
            Call::RtSigaction => self.set_action(caller),
            Call::RtSigprocmask => self.set_mask(caller),
            Call::RtSigpending => Ok(caller.write_out(0, &self.pending.to_le_bytes())?),
        }
    }

    pub fn raise_broken_pipe(&mut self) {
        self.pending |= bit(SIGPIPE);
    }

    fn set_action(&mut self, caller: &mut Caller) -> Answer {
        let (signal, new) = (caller.get(Reg::A0)?, caller.get(Reg::A1)?);
        require((1..=SignalSet::BITS).contains(&signal), Errno::INVALID)?;
        let old = self.actions.get(&signal).copied().unwrap_or_default();
        if new != 0 {
            require(bit(signal) & UNBLOCKABLE == 0, Errno::INVALID)?;
            let [flags, handler] = caller.words(new)?;
            self.actions.insert(signal, Action { flags, handler, mask: read_set(caller, new.wrapping_add(8))? });
            if handler == IGNORING_HANDLER {
                self.pending &= !bit(signal);
            }
        }
        let record = [&words(&[old.flags, old.handler])[..], &old.mask.to_le_bytes()].concat();
        Ok(caller.write_out_if_wanted(2, &record)?)
    }

    fn set_mask(&mut self, caller: &mut Caller) -> Answer {
        const BLOCK: u32 = 1;
        const UNBLOCK: u32 = 2;
        const SET: u32 = 3;
        let (old, new) = (self.blocked, caller.get(Reg::A1)?);
        if new != 0 {
            let set = read_set(caller, new)?;
            self.blocked = match caller.get(Reg::A0)? {
                BLOCK => old | set,
                UNBLOCK => old & !set,
                SET => set,
                _ => return Err(Errno::INVALID.into()),
            };
        }
        Ok(caller.write_out_if_wanted(2, &old.to_le_bytes())?)
    }

    /// Acts on the signals that are pending and not blocked, up to the first that has a handler or ends the program.
    pub fn deliver(&mut self, caller: &mut Caller) -> Result<(), Halt> {
        while let ready @ 1.. = self.pending & !self.blocked {
            let signal = ready.trailing_zeros() + 1;
            self.pending &= !bit(signal);
            let action = self.actions.get(&signal).copied().unwrap_or_default();
            match action.handler {
                IGNORING_HANDLER => {}
                DEFAULT_HANDLER if HARMLESS.contains(&signal) => {}
                DEFAULT_HANDLER => return Err(Halt::Signal(signal)),
                handler => return self.prepare_handler(signal, action, caller).and(Err(Halt::CallHandler(handler))),
            }
        }
        Ok(())
    }

    fn prepare_handler(&mut self, signal: u32, action: Action, caller: &mut Caller) -> Result<(), Halt> {
        // Below the information lie the four words that a callee may use for its arguments.
        let information = caller.peek(Reg::SP).wrapping_sub(4 * SIGINFO_WORDS as u32) & !7;
        let stack_pointer = information.wrapping_sub(16);
        let mut record = [0; SIGINFO_WORDS];
        (record[0], record[3], record[4]) = (signal, PROCESS_ID, USER_ID);
        caller.write(information, &words(&record))?;
        // A handler that was left by `longjmp` never returns.
        self.interrupted.retain(|outer| outer.handler_stack_pointer > stack_pointer);
        let (cpu, blocked) = (caller.cpu.clone(), self.blocked);
        self.interrupted.push(Interrupted { cpu, blocked, handler_stack_pointer: stack_pointer });
        self.blocked |= action.mask | if action.flags & SA_NODEFER == 0 { bit(signal) } else { 0 };
        if action.flags & SA_RESETHAND != 0 {
            self.actions.remove(&signal);
        }
        let values = [signal, information, 0, action.handler, SIGNAL_RETURN, stack_pointer];
        HANDLER_REGISTERS.into_iter().zip(values).for_each(|(register, value)| caller.set(register, value));
        Ok(())
    }

    /// Puts back what the handler that has just returned interrupted, and gives the address at which to go on.
    pub fn finish_handler(&mut self, caller: &mut Caller) -> Option<u32> {
        self.interrupted.retain(|outer| outer.handler_stack_pointer >= caller.peek(Reg::SP));
        let Interrupted { cpu, blocked, .. } = self.interrupted.pop()?;
        for register in ResourceSet::ALL.iter() {
            let value = cpu.resource(register);
            if value != caller.cpu.resource(register) || HANDLER_REGISTERS.map(Resource::integer).contains(&register) {
                caller.syscall_observer.writes_register(register);
                caller.cpu.set_resource(register, value);
            }
        }
        self.blocked = blocked;
        Some(cpu.pc)
    }
}

fn read_set(caller: &mut Caller, address: u32) -> Result<SignalSet, Failure> {
    let parts: [u32; 4] = caller.words(address)?;
    Ok(parts.into_iter().rfold(0, |high, part| high << 32 | SignalSet::from(part)) & !UNBLOCKABLE)
}
