//! The one observer of a session. It serves the shadow checks and a debugger, either or both.

use mipskit_isa::Instruction;

use crate::debug::Stops;
use crate::shadow::{Facts, Shadow};
use crate::system::SyscallObserver;
use crate::{Guest, Leaving, Observer};

pub struct Watcher<'a> {
    pub shadow: Option<Shadow<'a>>,
    pub stops: Option<Stops>,
}

impl Watcher<'_> {
    pub fn is_idle(&self) -> bool {
        self.shadow.is_none() && self.stops.is_none()
    }

    pub fn syscall_observer(&mut self) -> Option<&mut dyn SyscallObserver> {
        self.shadow.as_mut().map(|shadow| shadow as _)
    }
}

impl Observer for Watcher<'_> {
    type Prepared = Facts;

    fn prepare(&mut self, address: u32, instruction: Instruction) -> Facts {
        self.shadow
            .as_ref()
            .map_or_else(|| Facts::of(address, instruction), |shadow| shadow.facts(address, instruction))
    }

    #[inline]
    fn before(&mut self, guest: &Guest, _: u32, facts: &Facts) -> bool {
        let has_found = self.shadow.as_mut().is_some_and(|shadow| shadow.step(facts, guest));
        let has_hit = self.stops.as_mut().is_some_and(|stops| stops.reach(guest, facts));
        has_found || has_hit
    }

    fn called(&mut self, guest: &Guest) {
        if let Some(shadow) = &mut self.shadow {
            shadow.call(guest);
        }
    }

    fn leaving(&mut self, guest: &Guest, jump: u32, how: Leaving) {
        if let Some(shadow) = &mut self.shadow {
            shadow.leave(guest, jump, how);
        }
    }

    fn lend_shadow<T>(&mut self, work: impl FnOnce(&mut Shadow) -> T) -> Option<T> {
        self.shadow.as_mut().filter(|_| self.stops.is_none()).map(work)
    }
}
