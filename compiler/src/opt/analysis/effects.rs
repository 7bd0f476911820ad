//! Summarises the side effects of each function, including those of the functions that it calls.
//!
//! A static variable is *private* if its name is not exported and its address never escapes. Then only the functions
//! that name it can touch it. A summary stays true as functions are optimised, but becomes less exact.

use rustc_hash::FxHashSet;

use super::{CallGraph, Object, Place, Pointers};
use crate::graph::Cfg;
use crate::ids::Table;
use crate::options::{Options, Sight};
use crate::program::library::{self, Behaviour};
use crate::program::{AliasKind, Data, DataItem, Linkage, Parameter, SymbolId};
use crate::tac::edit::symbols_in;
use crate::tac::{Call, Function, Operand, Operation, Program, Terminator};

/// Some memory outside the function's own record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Footprint {
    /// The variables that are named. Several may share a bit.
    variables: u128,
    /// The kinds of data in the named variables that are not private.
    named_kinds: u8,
    /// The kinds of data that are reached through pointers.
    pointed_kinds: u8,
}

impl Footprint {
    const NOTHING: Self = Self { variables: 0, named_kinds: 0, pointed_kinds: 0 };
    const SHARED: Self = Self { pointed_kinds: u8::MAX, ..Self::NOTHING };
    const ERRNO: Self = Self { pointed_kinds: kind_bits(AliasKind::Int), ..Self::NOTHING };
    const EVERYTHING: Self = Self { variables: u128::MAX, ..Self::SHARED };

    fn include(&mut self, other: Self) {
        self.variables |= other.variables;
        self.named_kinds |= other.named_kinds;
        self.pointed_kinds |= other.pointed_kinds;
    }

    fn meets(&self, other: &Self) -> bool {
        self.variables & other.variables != 0
            || self.pointed_kinds & (other.pointed_kinds | other.named_kinds) != 0
            || self.named_kinds & other.pointed_kinds != 0
    }
}

const fn kind_bits(kind: AliasKind) -> u8 {
    match kind {
        AliasKind::Any | AliasKind::Byte => u8::MAX,
        AliasKind::Immutable => 1,
        _ => 1 << kind as u8,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Effect {
    pub reads: Footprint,
    pub writes: Footprint,
    /// The function may stop, run for ever, or do input or output.
    pub is_observable: bool,
    /// Even with the same arguments and memory, a second call is not like the first: it does input or output, or
    /// allocates.
    is_unique: bool,
    /// The result points where nothing else does.
    pub allocates: bool,
}

impl Effect {
    const NONE: Self = Self {
        reads: Footprint::NOTHING,
        writes: Footprint::NOTHING,
        is_observable: false,
        is_unique: false,
        allocates: false,
    };
    pub const UNKNOWN: Self = Self {
        reads: Footprint::EVERYTHING,
        writes: Footprint::EVERYTHING,
        is_observable: true,
        is_unique: true,
        allocates: false,
    };

    /// Tells whether a call is needed only for its result.
    pub fn is_removable(&self) -> bool {
        !self.is_observable && self.writes == Footprint::NOTHING
    }

    /// Tells whether a second call with the same arguments only gives the same result, if what it reads has not
    /// changed.
    pub fn is_repeatable(&self) -> bool {
        !self.is_unique && self.writes == Footprint::NOTHING
    }

    pub fn reads_memory(&self) -> bool {
        self.reads != Footprint::NOTHING
    }

    pub fn reads_what_is_written_by(&self, other: &Self) -> bool {
        self.reads.meets(&other.writes)
    }

    fn of_library(behaviour: Behaviour, is_replaced: bool, is_errno_watched: bool) -> Self {
        let shared = Self { reads: Footprint::SHARED, writes: Footprint::SHARED, ..Self::NONE };
        match behaviour {
            Behaviour::Pure => Self::NONE,
            Behaviour::AllocatesCollected => Self { is_unique: true, allocates: true, ..Self::NONE },
            _ if is_replaced => Self::UNKNOWN,
            Behaviour::Reads => Self { reads: Footprint::SHARED, ..Self::NONE },
            Behaviour::Mathematics if is_errno_watched => Self { writes: Footprint::ERRNO, ..Self::NONE },
            Behaviour::Mathematics => Self::NONE,
            Behaviour::Allocates => {
                Self { writes: Footprint::ERRNO, is_observable: true, is_unique: true, allocates: true, ..Self::NONE }
            }
            Behaviour::Copies => shared,
            Behaviour::Closed => Self { is_observable: true, is_unique: true, ..shared },
        }
    }

    fn include(&mut self, other: &Self) {
        self.reads.include(other.reads);
        self.writes.include(other.writes);
        self.is_observable |= other.is_observable;
        self.is_unique |= other.is_unique;
    }
}

#[derive(Clone, Copy, Default)]
pub struct Variable {
    pub is_private: bool,
    /// Every access to the variable is in sight. In a whole program, that can hold of an exported variable too.
    pub is_tracked: bool,
    pub is_read: bool,
    pub is_written: bool,
    pub is_volatile: bool,
    /// No other symbol names the same bytes.
    is_distinct: bool,
    bit: u8,
}

impl Variable {
    fn escape(&mut self) {
        (self.is_private, self.is_tracked) = (false, false);
    }
}

/// The effects of all functions, and the uses of all variables. The default value assumes the worst of each.
#[derive(Default)]
pub struct Effects {
    functions: Table<SymbolId, Option<Effect>>,
    variables: Table<SymbolId, Variable>,
}

impl Effects {
    pub fn of(program: &Program, graph: &CallGraph, options: &Options) -> Self {
        let Program { globals, functions } = program;
        // A read or a write that blocks lets the program's other threads run.
        let has_threads = ["pthread_create", "thrd_create"].iter().any(|name| globals.symbols.find(name).is_some());
        let is_replaced = !options.sight.knows_library()
            || has_threads
            || functions.iter().any(|function| library::is_replaced_by(&globals.symbols[function.symbol]));
        let is_errno_watched = options.sight != Sight::Whole || reads_errno(program);
        let from_library = |symbol| {
            Some(Effect::of_library(library::behaviour(library::name(symbol)?)?, is_replaced, is_errno_watched))
        };
        let mut effects = Self {
            functions: globals.symbols.iter().map(|(_, symbol)| from_library(symbol)).collect(),
            variables: variables(program, options),
        };
        let analyse = |function| {
            let cfg = Cfg::of(function);
            (Pointers::of(function, &cfg, |_| false), cfg.has_cycle())
        };
        let analyses: Vec<_> = functions.iter().map(analyse).collect();
        for object in analyses.iter().flat_map(|(pointers, _)| &pointers.escaping) {
            if let Object::Symbol(symbol) = *object {
                effects.variables[symbol].escape();
            }
        }
        for (number, (function, (pointers, loops))) in functions.iter().zip(&analyses).enumerate() {
            let mut own = effects.of_own_code(function, pointers);
            own.is_observable |= *loops || graph.is_recursive[number];
            let is_final = globals.symbols[function.symbol].linkage != Linkage::Weak;
            effects.functions[function.symbol] = is_final.then_some(own);
        }
        while effects.propagate(functions, graph) {}
        effects
    }

    fn of_own_code(&mut self, function: &Function, pointers: &Pointers) -> Effect {
        let mut effect = Effect::NONE;
        for operation in function.instructions().map(|instruction| &instruction.operation) {
            let is_volatile = matches!(operation, Operation::Load { access, .. } | Operation::Store { access, .. } if access.volatile);
            let (read, written) = pointers.places(operation);
            for (place, writes) in [(read, false), (written, true)] {
                let Some(place) = place else { continue };
                if writes { &mut effect.writes } else { &mut effect.reads }.include(self.footprint(&place));
                if let Some(Object::Symbol(symbol)) = place.object {
                    let variable = &mut self.variables[symbol];
                    *(if writes { &mut variable.is_written } else { &mut variable.is_read }) = true;
                    variable.is_volatile |= is_volatile;
                }
            }
            effect.is_observable |= is_volatile || matches!(operation, Operation::CheckBounds { .. });
            effect.is_unique |= is_volatile || *operation == Operation::FrameAddress;
            if *operation == Operation::Barrier {
                effect = Effect::UNKNOWN;
            }
        }
        let has_aggregate = |parameter: &Parameter| matches!(parameter, Parameter::Aggregate { .. });
        if function.signature.parameters.iter().any(has_aggregate) {
            effect.reads.include(Footprint::SHARED);
        }
        effect.is_unique |= !function.attributes.marks.is_empty();
        effect.is_observable |= effect.is_unique
            || function
                .blocks
                .values()
                .any(|block| matches!(block.terminator, Terminator::Trap | Terminator::Unreachable));
        effect
    }

    fn footprint(&self, place: &Place) -> Footprint {
        let kinds = kind_bits(place.alias.kind);
        match place.object {
            Some(Object::Slot(_)) => Footprint::NOTHING,
            Some(Object::Symbol(symbol)) if self.variables[symbol].is_distinct => {
                let Variable { bit, is_private, .. } = self.variables[symbol];
                Footprint { variables: 1 << bit, named_kinds: if is_private { 0 } else { kinds }, pointed_kinds: 0 }
            }
            _ => Footprint { pointed_kinds: kinds, ..Footprint::NOTHING },
        }
    }

    fn propagate(&mut self, functions: &[Function], graph: &CallGraph) -> bool {
        let mut changed = false;
        for &number in &graph.bottom_up {
            let function = &functions[number];
            if let Some(mut effect) = self.functions[function.symbol].filter(|effect| *effect != Effect::UNKNOWN) {
                function.calls().for_each(|call| effect.include(self.of_call(call)));
                changed |=
                    self.functions[function.symbol].replace(effect) != Some(effect) && graph.is_recursive[number];
            }
        }
        changed
    }

    pub fn of_call(&self, call: &Call) -> &Effect {
        call.direct().and_then(|callee| self.functions.get(callee)?.as_ref()).unwrap_or(&Effect::UNKNOWN)
    }

    pub fn variable(&self, symbol: SymbolId) -> Variable {
        self.variables.get(symbol).copied().unwrap_or_default()
    }

    pub fn is_private(&self, symbol: SymbolId) -> bool {
        self.variable(symbol).is_private
    }

    pub fn may_coincide(&self, first: SymbolId, second: SymbolId) -> bool {
        first == second || !self.variable(first).is_distinct && !self.variable(second).is_distinct
    }

    /// Tells whether the footprint may include the place. `is_shared` says whether an unknown pointer may lead to the
    /// place.
    pub fn reaches(&self, footprint: &Footprint, place: &Place, is_shared: bool) -> bool {
        let kinds = kind_bits(place.alias.kind);
        is_shared && footprint.pointed_kinds & kinds != 0
            || match place.object {
                Some(Object::Symbol(symbol)) => footprint.variables >> self.variable(symbol).bit & 1 != 0,
                Some(Object::Slot(_) | Object::Heap(_)) => false,
                Some(Object::Restricted(_)) | None => footprint.named_kinds & kinds != 0,
            }
    }
}

/// Finds what the static data alone tell about each variable.
fn variables(program: &Program, options: &Options) -> Table<SymbolId, Variable> {
    let globals = &program.globals;
    let exported = globals.exported(&options.entry_points);
    let mut variables = Table::filled(Variable::default(), globals.symbols.len());
    let mut bits = (1..128).cycle();
    for data in &globals.data {
        let bit = if data.read_only { 0 } else { bits.next().expect("it cycles") };
        let symbol = &globals.symbols[data.symbol];
        // A program may walk a section of its own from the linker's symbol for its start.
        let is_distinct = symbol.linkage != Linkage::Weak && symbol.section.is_none();
        let is_private = is_distinct && !exported[data.symbol];
        let is_tracked = is_private || is_distinct && options.sight == Sight::Whole && !symbol.is_kept;
        variables[data.symbol] = Variable { is_private, is_tracked, is_distinct, bit, ..Variable::default() };
    }
    globals.data.iter().flat_map(symbols_in).for_each(|symbol| variables[symbol].escape());
    globals
        .aliases
        .iter()
        .for_each(|&(_, old)| (variables[old].is_distinct, variables[old].is_tracked) = (false, false));
    variables
}

/// Tells whether the program does anything with `errno` but set it, by itself or through the library.
fn reads_errno(program: &Program) -> bool {
    let symbols = &program.globals.symbols;
    let location = symbols.find("__errno_location").map(|symbol| Operand::Symbol(symbol, 0));
    let reads = |function: &Function| {
        let calls =
            function.instructions().filter(|it| it.operation.as_call().is_some_and(|it| Some(it.callee) == location));
        let addresses: FxHashSet<Operand> = calls.filter_map(|call| call.result.map(Operand::from)).collect();
        let is_set = |operation: &Operation| matches!(operation, Operation::Store { address, .. } if addresses.contains(&address.base));
        let mut uses = 0;
        function.for_each_operand(|operand| uses += usize::from(addresses.contains(operand)));
        uses > function.instructions().filter(|instruction| is_set(&instruction.operation)).count()
    };
    // `printf` turns `%m` into the message for `errno`.
    let has_format = |data: &Data| {
        let has = |bytes: &[u8]| memchr::memmem::find(bytes, b"%m").is_some();
        data.items.iter().any(|(_, item)| matches!(item, DataItem::Bytes(bytes) if has(bytes)))
    };
    ["perror", "err", "verr", "warn", "vwarn"].into_iter().any(|name| symbols.find(name).is_some())
        || location.is_some() && program.functions.iter().any(reads)
        || program.globals.data.iter().any(has_format)
}
