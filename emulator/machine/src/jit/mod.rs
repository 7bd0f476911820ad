//! The translator to the host's code (`docs/engine.md`). This file decides what to translate, and when.
//!
//! Translated code handles the common case of everything. For the rest it is *left*: the tables say how far the guest
//! has come, and the scoreboard or the interpreter goes on from there. Any version in a region can be entered from
//! Rust.
//!
//! A region is translated when the time that it has cost without a translation would have paid for one.

#![allow(unsafe_code)]

mod alignment;
mod bursts;
mod checks;
mod code;
mod context;
mod copies;
mod deferred;
mod frames;
mod hammocks;
#[path = "x86_64/mod.rs"]
mod host;
mod order;
mod pins;
mod quarantine;
mod region;
mod registers;
mod review;
mod run;
mod usage;

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::blocks::VersionId;
use crate::cpu::GP;
use crate::shadow::Shadow;
use crate::timing::Side;
use crate::{Engine, Machine, Observer, Stop, Watch};
use region::Region;
use review::Review;
use run::Translator;

/// The interpreter goes on for this long when translated code cannot run for the moment.
const RESPITE_INSTRUCTIONS: u64 = 1 << 12;
/// Translated code rests once it has lost this much time. It can save up as much against later losses.
const MAX_BALANCE: i64 = 1 << 13;

/// The interpreter takes this many times as long when it runs the shadow checks.
const SHADOW_SLOWDOWN: u64 = 4;

/// The prices that decide when to translate. Their unit is the time that the interpreter takes for one instruction.
#[derive(Clone, Copy)]
struct Policy {
    /// The price of setting the translator up.
    start: u64,
    /// The price of translating a region, and of each instruction in it.
    region: u64,
    instruction: u64,
    /// The price of leaving translated code and coming back.
    departure: u64,
    /// A version's region is first considered after this many runs of the version.
    alarm: u64,
    /// Translated code goes unused for this long once it has lost time by being left too often, as for system calls.
    rest: u64,
    /// The number of instructions in a sample, and the number that at first lie between two samples.
    sample: u64,
    spacing: u64,
}

const WHEN_IT_PAYS: Policy = Policy {
    start: 100_000,
    region: 2000,
    instruction: 60,
    departure: 100,
    alarm: 64,
    rest: 1 << 16,
    sample: 1 << 11,
    spacing: 1 << 20,
};
const AT_ONCE: Policy =
    Policy { start: 0, region: 0, instruction: 0, departure: 100, alarm: 0, rest: 0, sample: 0, spacing: 1 << 4 };

/// What is known of a version as the root of a region.
#[derive(Default)]
struct Root {
    /// The number of times, since it was last translated, that code was left for want of a new translation of it.
    departures: u64,
    /// The links of that translation, and what the checks had learnt by then. Without more, another would be the same.
    knowledge: Option<(usize, usize)>,
}

pub(crate) struct Jit {
    /// This is `None` if nothing is to be translated, by choice or because the system has refused something.
    policy: Option<Policy>,
    translator: Option<Box<Translator>>,
    roots: FxHashMap<VersionId, Root>,
    /// The count of instructions up to which only the interpreter runs.
    idle_until: u64,
    /// The instructions that translated code has lately run, less the price of leaving it.
    balance: i64,
    review: Review,
    /// The value of `CallStack::unrestored` that all translations were made for.
    unrestored: u32,
    /// The value that all translations take `$gp` to have. Most programs set it once.
    global_pointer: Option<u32>,
    /// The program has been seen to change `$gp`, so no value is assumed again.
    moves_global_pointer: bool,
}

impl Jit {
    pub fn new(engine: Engine) -> Self {
        let policy = match engine {
            Engine::Auto => Some(WHEN_IT_PAYS),
            Engine::Jit => Some(AT_ONCE),
            Engine::Interpreter | Engine::Scoreboard => None,
        };
        Self {
            policy,
            translator: None,
            roots: FxHashMap::default(),
            idle_until: policy.map_or(0, |policy| policy.start),
            balance: 0,
            unrestored: 0,
            global_pointer: None,
            moves_global_pointer: false,
            review: Review::new(policy.map_or(u64::MAX, |policy| policy.spacing)),
        }
    }

    /// Returns the alarm that new versions get.
    pub fn alarm(&self) -> u64 {
        self.policy.map_or(u64::MAX, |policy| policy.alarm)
    }

    pub fn is_full(&self) -> bool {
        self.translator.as_ref().is_some_and(|translator| translator.is_full())
    }

    /// Drops all translations.
    pub fn clear(&mut self) {
        self.roots.clear();
        if let Some(translator) = &mut self.translator {
            translator.clear();
        }
    }

    /// Drops all translations, since the count of instructions has gone back to `now`.
    pub fn start_again(&mut self, now: u64) {
        self.clear();
        if let Some(policy) = self.policy {
            (self.idle_until, self.balance) = (now + policy.start, 0);
            self.review.start_again(now);
        }
    }

    /// Drops any translations that take `$gp` for a constant.
    fn free_global_pointer(&mut self) {
        self.moves_global_pointer = true;
        if self.global_pointer.take().is_some() {
            self.clear();
        }
    }

    fn drop_pins(&mut self) {
        self.review.note_waste();
        self.clear();
    }

    /// Books the instructions that `ran`, for which the interpreter would have taken `slowdown` times its usual time.
    fn account(&mut self, ran: Range<u64>, slowdown: u64, policy: Policy) {
        self.balance =
            (self.balance + ((ran.end - ran.start) * slowdown) as i64 - policy.departure as i64).min(MAX_BALANCE);
        if self.balance < -MAX_BALANCE {
            (self.idle_until, self.balance) = (ran.end + policy.rest, 0);
        } else if self.review.takes_sample(ran.end) {
            self.idle_until = ran.end + policy.sample;
        }
    }

    fn has_translated(&self, version: VersionId) -> bool {
        self.translator.as_ref().is_some_and(|translator| translator.has_translated(version))
    }
}

/// Gives `work` the shadow checks, if the observer has any. It must have nothing else.
fn with_shadow<O: Observer, T>(watch: &mut Watch<O>, work: impl FnOnce(Option<&mut Shadow>) -> T) -> T {
    if !O::WATCHES {
        return work(None);
    }
    watch.observer.lend_shadow(|shadow| work(Some(shadow))).expect("other observers stay in the interpreter")
}

impl Machine<'_> {
    /// Runs from the start of a version that fits within `budget` instructions, by the best engine for it.
    pub(crate) fn run_version<O: Observer>(
        &mut self,
        id: VersionId,
        budget: u64,
        watch: &mut Watch<O>,
    ) -> Option<Stop> {
        let is_translatable = !O::WATCHES || watch.observer.lend_shadow(|_| ()).is_some();
        let Some(policy) = self.jit.policy.filter(|_| is_translatable && self.paths.is_none()) else {
            if self.paths.is_some() {
                self.note_fallback("each call is being recorded");
            }
            return self.interpret(id, budget, false, watch);
        };
        let (version, now) = (&self.graph.versions[id as usize], self.meter.totals.instructions);
        if let Some(wait @ 1..) = self.jit.idle_until.checked_sub(now) {
            return self.interpret(id, budget.min(wait + u64::from(version.shape.length)), false, watch);
        }
        let unrestored = self.guest.calls.unrestored();
        if self.jit.review.falls_due(now) || self.jit.unrestored != unrestored {
            self.jit.unrestored = unrestored;
            self.jit.clear();
        }
        if self.jit.global_pointer.is_some_and(|assumed| assumed != self.guest.cpu[GP]) {
            self.jit.free_global_pointer();
        }
        let icache = self.meter.caches[Side::Instruction as usize].as_ref();
        if self.jit.translator.as_mut().zip(icache).is_some_and(|(translator, cache)| !translator.pins.hold_in(cache)) {
            self.jit.drop_pins();
        }
        if version.runs() >= version.alarm && !self.jit.has_translated(id) {
            with_shadow(watch, |shadow| self.consider(id, policy, shadow.as_deref()));
        }
        let Some(translator) = self.jit.translator.as_mut().filter(|translator| translator.admits(id, &self.guest.cpu))
        else {
            // As the root of a region of its own, the version would take nothing for granted.
            if self.jit.has_translated(id) {
                self.note_departure(id, policy, watch);
            }
            return self.interpret(id, budget, true, watch);
        };
        if !translator.holds(&self.guest.memory) {
            self.stop_translating();
            return None;
        }
        let Self { guest, graph, meter, .. } = self;
        let Some(departure) = with_shadow(watch, |shadow| translator.run(id, budget, guest, graph, meter, shadow))
        else {
            if self.guest.cpu.float_status.traps_or_flushes() {
                self.note_fallback("the program has enabled floating-point traps or flush-to-zero");
            }
            return self.interpret(id, budget.min(RESPITE_INSTRUCTIONS), false, watch);
        };
        self.effort += self.meter.totals.instructions - now;
        self.jit.account(now..self.meter.totals.instructions, if O::WATCHES { SHADOW_SLOWDOWN } else { 1 }, policy);
        let (stop, wanted) = self.take_over(departure, &mut watch.observer);
        if let Some(root) = wanted {
            self.note_departure(root, policy, watch);
        }
        stop
    }

    /// Translated code could not go on for want of a translation of `root`, or of a fuller one.
    fn note_departure<O: Observer>(&mut self, root: VersionId, policy: Policy, watch: &mut Watch<O>) {
        // All translations are about to be dropped, and a new one would not fit with the old.
        if self.jit.unrestored != self.guest.calls.unrestored() {
            return;
        }
        let departures = &mut self.jit.roots.entry(root).or_default().departures;
        *departures += 1;
        if departures.is_power_of_two() && *departures * policy.departure >= policy.region {
            with_shadow(watch, |shadow| self.consider(root, policy, shadow.as_deref()));
        }
    }

    /// Translates the region around `root` if that pays.
    fn consider(&mut self, root: VersionId, policy: Policy, shadow: Option<&Shadow>) {
        let mut region = Region::around(root, &self.graph);
        let members = || region.nodes.iter().map(|node| node.version);
        let untranslated: Vec<_> = members().filter(|&id| !self.jit.has_translated(id)).collect();
        let versions = &mut self.graph.versions;
        let interpreted = untranslated.iter().map(|&id| &versions[id as usize]);
        let interpreted: u64 = interpreted.map(|version| version.runs() * u64::from(version.shape.length)).sum();

        let known = self.jit.roots.entry(root).or_default();
        let knowledge =
            Some((region.links, self.guest.calls.violation_count() + shadow.map_or(0, Shadow::feedback_changes)));
        let size = region.instructions as u64;
        let price = policy.region + policy.instruction * size;
        let pays = interpreted + known.departures * policy.departure >= price;
        // Even at once, a large region waits for many departures, or growing it would take quadratic time.
        let is_due =
            known.knowledge.is_none() || known.knowledge != knowledge && known.departures * policy.departure >= size;
        if !pays || !is_due {
            for id in untranslated {
                let version = &mut versions[id as usize];
                version.alarm = version.alarm.max(version.runs() * 3 / 2);
            }
            return;
        }
        *known = Root { departures: 0, knowledge };
        self.jit.review.note_translation(price);
        members().for_each(|id| versions[id as usize].alarm = 0);
        if members().any(|id| versions[id as usize].shape.writes >> GP & 1 != 0) {
            self.jit.free_global_pointer();
        }
        self.jit.global_pointer = (!self.jit.moves_global_pointer).then(|| self.guest.cpu[GP]);
        region.sort();
        if self.jit.translator.is_none() {
            self.jit.translator = Translator::start(&mut self.guest.memory, shadow.is_some());
        }
        let may_pin = self.jit.review.may_speculate(self.meter.totals.instructions);
        if let (Some(translator), Some(cache)) =
            (&mut self.jit.translator, &self.meter.caches[Side::Instruction as usize])
            && !translator.pins.claim(&region, &self.graph, cache, may_pin)
        {
            return self.jit.drop_pins();
        }
        let Self { guest, graph, meter, jit: Jit { translator, global_pointer, .. }, .. } = self;
        if translator
            .as_mut()
            .and_then(|it| it.translate(&region, guest, graph, meter, shadow, *global_pointer))
            .is_none()
        {
            self.stop_translating();
        }
    }

    fn stop_translating(&mut self) {
        self.note_fallback(
            "the system refuses the executable memory, address space or mappings that translation needs",
        );
        self.gather_translated_counts();
        self.jit = Jit::new(Engine::Interpreter);
    }

    /// Moves what translated code has counted for a profile to where the interpreter keeps the same.
    pub(crate) fn gather_translated_counts(&mut self) {
        if let Some(translator) = self.jit.translator.as_mut().filter(|_| self.meter.by_address.is_some()) {
            translator.gather_counts(&mut self.graph, &mut self.meter);
        }
    }
}
