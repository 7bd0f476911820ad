//! On hosts without a translator, everything stays in the interpreter.

use crate::blocks::VersionId;
use crate::{Engine, Machine, Observer, Stop, Watch};

pub(crate) struct Jit;

impl Jit {
    pub fn new(_: Engine) -> Self {
        Self
    }

    pub fn alarm(&self) -> u64 {
        u64::MAX
    }

    pub fn is_full(&self) -> bool {
        false
    }

    pub fn clear(&mut self) {}

    pub fn start_again(&mut self, _: u64) {}
}

impl Machine<'_> {
    pub(crate) fn run_version<O: Observer>(
        &mut self,
        id: VersionId,
        budget: u64,
        watch: &mut Watch<O>,
    ) -> Option<Stop> {
        self.note_fallback("translation needs x86-64 Linux");
        self.interpret(id, budget, false, watch)
    }

    pub(crate) fn gather_translated_counts(&mut self) {}
}
