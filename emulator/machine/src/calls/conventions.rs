//! Works out which convention each function follows, and what that requires of its calls and returns.

use mipskit_assembler::{Image, MarkKind};
use mipskit_isa::{Convention, Pops, Reg, Resource, StackPointer};

use crate::cpu::Slot;
use crate::{Check, Config};

pub(crate) type RulesId = u8;

pub(super) const GP: Slot = Reg::GP.number();
pub(crate) const UNCHECKED: RulesId = 0;
const LIBRARY: RulesId = 1;
const CACHE_ENTRIES: usize = 256;
/// A program that defines these symbols is taken to be COOL, since every COOL compiler must define them for the
/// runtime.
const COOL_SYMBOLS: [&str; 3] = ["class_nameTab", "Main_protObj", "Main.main"];

/// What a callee may pop from its caller's stack. It may always return with `$sp` as it was at the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Popping {
    Nothing,
    /// It may return with `$sp` anywhere higher, because nothing says how many arguments there were.
    Arguments,
    /// It may pop everything up to and including the caller's latest push of `$fp`.
    ThroughLink,
}

#[derive(Clone)]
pub(crate) struct Rules {
    /// The convention, or `None` for a function that is `#@ unchecked`.
    pub convention: Option<Convention>,
    /// The slots to compare at a return.
    pub saved: u64,
    /// The bits of `$sp` to test at a call.
    pub misalignment: u32,
    pub popping: Popping,
    /// The distance in bytes from `$sp` up to the top of the stack.
    pub top_offset: u32,
}

impl Rules {
    fn new(convention: Option<Convention>, config: &Config) -> Self {
        let mut rules =
            Self { convention: None, saved: 0, misalignment: 0, popping: Popping::Arguments, top_offset: 0 };
        let Some(convention) = convention else { return rules };
        if config.checks.contains(Check::CalleeSaved) {
            let integers = convention.saved.iter().map(|register| 1 << register.index());
            let pairs = convention.float_saved.iter().map(|pair| 3 << Resource::float(pair.even()).index());
            rules.saved = integers.chain(pairs).fold(0, |all, bits: u64| all | bits);
        }
        if config.checks.contains(Check::GlobalPointer) && convention.fixed_gp {
            rules.saved |= 1 << GP;
        }
        if config.checks.contains(Check::StackAlignment) {
            rules.misalignment = convention.alignment - 1;
        }
        rules.popping = match convention.pops {
            Pops::Caller => Popping::Nothing,
            Pops::Callee if convention.control_link => Popping::ThroughLink,
            Pops::Callee => Popping::Arguments,
        };
        rules.top_offset = if convention.stack_pointer == StackPointer::NextFree { 4 } else { 0 };
        Self { convention: Some(convention), ..rules }
    }
}

#[derive(Clone)]
pub(crate) struct Conventions<'a> {
    pub(super) image: &'a Image,
    rules: Vec<Rules>,
    /// The rules for those of the program's own functions that have no mark.
    unmarked: RulesId,
    /// The user chose the convention of the unmarked functions.
    is_given: bool,
    is_strict: bool,
    /// The entry points of that convention's garbage collector, whose functions are not checked.
    pub collectors: Vec<u32>,
    /// The entry point and the rules of each marked function, sorted by address.
    marked: Vec<(u32, RulesId)>,
    /// A direct-mapped cache of `of_function`.
    recent: [(u32, RulesId); CACHE_ENTRIES],
    /// The slots that any convention in the program saves.
    pub tracked: u64,
    pub has_links: bool,
    /// Operands or arguments are pushed, so `$sp` differs from one call of a function to its next.
    pub has_pushes: bool,
}

impl<'a> Conventions<'a> {
    pub fn new(image: &'a Image, config: &Config) -> Self {
        let mut rules = vec![Rules::new(None, config), Rules::new(Some(Convention::o32()), config)];
        let mut named = |name: &str| {
            let is_named = |rules: &Rules| rules.convention.as_ref().is_some_and(|known| known.name == name);
            let id = rules.iter().position(is_named).or_else(|| {
                let given = (name == config.convention.name).then(|| config.convention.clone());
                rules.push(Rules::new(Some(given.or_else(|| Convention::preset(name))?), config));
                Some(rules.len() - 1)
            });
            // Nothing is known of a custom convention that was not given, and a false alarm is worse than a miss.
            id.map_or(UNCHECKED, |id| id as RulesId)
        };
        let is_open = !config.is_convention_given && config.convention.is_o32();
        let is_cool = is_open && COOL_SYMBOLS.iter().all(|name| image.symbol(name).is_some());
        let own = if is_cool { &Convention::cool() } else { &config.convention };
        let unmarked = named(&own.name);
        let collectors: Vec<u32> = own.collectors.iter().filter_map(|name| Some(image.symbol(name)?.address)).collect();
        let marks = image.marks().iter().filter_map(|mark| match &mark.kind {
            MarkKind::Convention(name) => Some((mark.address, named(name))),
            MarkKind::Unchecked => Some((mark.address, UNCHECKED)),
            _ => None,
        });
        let mut marked: Vec<_> = marks.chain(collectors.iter().map(|&entry| (entry, UNCHECKED))).collect();
        marked.sort_unstable();
        marked.dedup_by_key(|(address, _)| *address);
        let tracked = rules.iter().fold(0, |all, rules| all | rules.saved);
        let has_links = rules.iter().any(|rules| rules.popping == Popping::ThroughLink);
        let has_pushes = has_links || image.marks().iter().any(|mark| mark.kind == MarkKind::End);
        Self {
            image,
            rules,
            unmarked,
            is_given: config.is_convention_given,
            is_strict: config.strict,
            collectors,
            marked,
            recent: [(u32::MAX, UNCHECKED); _],
            tracked,
            has_links,
            has_pushes,
        }
    }

    #[inline]
    pub fn rules(&self, id: RulesId) -> &Rules {
        &self.rules[usize::from(id)]
    }

    /// Returns the conventions in the order of their ids. The one for functions that are `#@ unchecked` is `None`.
    pub fn all(&self) -> impl Iterator<Item = Option<&Convention>> {
        self.rules.iter().map(|rules| rules.convention.as_ref())
    }

    #[inline]
    pub fn of_function_cached(&mut self, entry: u32) -> RulesId {
        let place = entry as usize / 4 % CACHE_ENTRIES;
        if self.recent[place].0 != entry {
            self.recent[place] = (entry, self.of_function(entry));
        }
        self.recent[place].1
    }

    pub fn of_function(&self, entry: u32) -> RulesId {
        match self.marked.binary_search_by_key(&entry, |&(address, _)| address) {
            Ok(place) => self.marked[place].1,
            Err(_) if self.image.is_library(entry) => LIBRARY,
            Err(_) => self.unmarked,
        }
    }

    /// Returns the bits of `$sp` that must be zero at a call from `address`. SPIM and MARS ask only for whole words.
    pub fn misalignment(&self, address: u32, callee: RulesId) -> u32 {
        let is_in_full =
            self.is_strict || self.is_given && callee == self.unmarked || !self.image.is_spim_style(address);
        self.rules(callee).misalignment & if is_in_full { !0 } else { 3 }
    }

    /// Returns whether the function at `entry` may leave `value` in `$gp` when it returns at `jump`.
    /// Position-independent code may leave anything there, and any code may set the value that the linker chose.
    pub fn may_set_gp(&self, entry: u32, jump: u32, value: u32) -> bool {
        [entry, jump].into_iter().any(|address| self.image.is_position_independent(address))
            || value == self.image.memory.gp
            || self.image.symbols_at(value).iter().any(|symbol| symbol.name == "_gp")
    }
}
