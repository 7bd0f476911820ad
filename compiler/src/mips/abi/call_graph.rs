//! Builds the call graph, and finds the functions that can be called in ways that the compiler does not see.

use mipskit_diagnostics::Diagnostic;

use crate::ids::Table;
use crate::options::{Frames, Options};
use crate::program::{DataItem, Globals, Linkage, Location, Signature, SymbolId, library};

/// What a function's code says about other functions.
#[derive(Clone, Debug)]
pub struct Summary<'a> {
    pub symbol: SymbolId,
    pub signature: &'a Signature,
    pub calls: Vec<CallSite<'a>>,
    /// The symbols that it uses other than to call them.
    pub mentions: Vec<SymbolId>,
}

#[derive(Clone, Copy, Debug)]
pub struct CallSite<'a> {
    /// This is `None` for a call through a pointer.
    pub callee: Option<SymbolId>,
    pub signature: &'a Signature,
    pub location: Location,
}

/// Functions are numbered in the order given.
pub struct CallGraph<'a> {
    pub functions: Vec<Summary<'a>>,
    number: Table<SymbolId, Option<usize>>,
    address_taken: Table<SymbolId, bool>,
    exported: Table<SymbolId, bool>,
}

/// A callee's number, and where it is called.
type Arc = (usize, Location);

impl<'a> CallGraph<'a> {
    pub fn new(functions: Vec<Summary<'a>>, globals: &Globals, options: &Options) -> Self {
        let mut number = Table::filled(None, globals.symbols.len());
        for (index, function) in functions.iter().enumerate() {
            number[function.symbol] = Some(index);
        }
        let in_data = globals.data.iter().flat_map(|data| &data.items).filter_map(|(_, item)| match item {
            DataItem::Address { symbol, .. } => Some(*symbol),
            _ => None,
        });
        let mut address_taken = Table::filled(false, globals.symbols.len());
        for symbol in functions.iter().flat_map(|function| function.mentions.iter().copied()).chain(in_data) {
            address_taken[symbol] = true;
        }
        let exported = globals.exported(&options.entry_points);
        Self { functions, number, address_taken, exported }
    }

    /// Returns the number of a function that is defined here.
    pub fn number(&self, symbol: SymbolId) -> Option<usize> {
        self.number[symbol]
    }

    /// Tells whether anything but a call in this program may lead to the function.
    pub fn escapes(&self, symbol: SymbolId) -> bool {
        self.address_taken[symbol] || self.exported[symbol]
    }

    /// Lists each function after all that it calls directly, as far as recursion allows.
    pub fn callees_first(&self) -> Vec<usize> {
        let arcs: Vec<Vec<Arc>> = self.functions.iter().map(|function| self.direct_arcs(function).collect()).collect();
        search(&arcs).0
    }

    /// A fixed record cannot serve two activations at once. A call through a pointer may reach any function of that
    /// signature whose address is taken, and outside code may call back what its caller mentions.
    pub fn refuse_recursion(&self, globals: &Globals) -> Result<(), Diagnostic> {
        let Some(cycle) = search(&self.possible_arcs()).1 else { return Ok(()) };
        let name = |function: usize| globals.symbols[self.functions[function].symbol].name();
        let steps: Vec<Arc> = cycle.into_iter().filter(|&(function, _)| function < self.functions.len()).collect();
        let names: Vec<&str> = steps.iter().chain(&steps[..1]).map(|&(function, _)| name(function)).collect();
        let message = format!("`--frames static` cannot compile this recursion: {}", names.join(" -> "));
        let mut error = Diagnostic::error(message).at(globals.excerpt(steps[0].1));
        for (pair, &(_, location)) in names.windows(2).zip(&steps).skip(1).take(8) {
            error = error.note_at(format!("`{}` may call `{}` here", pair[0], pair[1]), globals.excerpt(location));
        }
        Err(error.help("each function has one fixed record; recursion needs `--frames stack`"))
    }

    /// Finds the functions that have a fixed record. Under `--frames static` that is all of them, except those that
    /// code out of sight may enter again while they run, which no check here can rule out.
    pub fn fixed_records(&self, globals: &Globals, options: &Options) -> Table<SymbolId, bool> {
        let mut is_fixed = Table::filled(false, globals.symbols.len());
        if options.frames == Frames::Stack {
            return is_fixed;
        }
        let mut arcs = self.possible_arcs();
        // The library calls only what it is given the address of. Other parts may also call what is exported.
        let (callbacks, other_parts) = (arcs.len(), arcs.len() + 1);
        arcs.extend([Vec::new(), vec![(callbacks, Location::NONE)]]);
        let outside = if options.sight.knows_library() { callbacks } else { other_parts };
        for (number, function) in self.functions.iter().enumerate() {
            arcs[callbacks].extend(self.address_taken[function.symbol].then_some((number, Location::NONE)));
            arcs[other_parts].extend(self.exported[function.symbol].then_some((number, Location::NONE)));
            let leads_to = |call: &CallSite| {
                let Some(callee) = call.callee else { return (outside == other_parts).then_some(outside) };
                let symbol = &globals.symbols[callee];
                match library::name(symbol) {
                    _ if symbol.no_return => None,
                    Some(name) => library::behaviour(name).is_none().then_some(callbacks),
                    None => (self.number[callee].is_none() || symbol.linkage == Linkage::Weak).then_some(outside),
                }
            };
            arcs[number].extend(function.calls.iter().filter_map(|call| Some((leads_to(call)?, call.location))));
        }
        let mut reversed = vec![Vec::new(); arcs.len()];
        for (caller, arcs) in arcs.iter().enumerate() {
            arcs.iter().for_each(|&(callee, location)| reversed[callee].push((caller, location)));
        }
        let cycles = [callbacks, other_parts].map(|node| (reached(&arcs, node), reached(&reversed, node)));
        for (number, function) in self.functions.iter().enumerate() {
            is_fixed[function.symbol] = !cycles.iter().any(|(after, before)| after[number] && before[number]);
        }
        is_fixed
    }

    fn direct_arcs(&self, function: &Summary<'a>) -> impl Iterator<Item = Arc> {
        function.calls.iter().filter_map(|call| Some((self.number[call.callee?]?, call.location)))
    }

    /// After the functions comes a node for each signature, which leads to all that a pointer of that kind may hold.
    fn possible_arcs(&self) -> Vec<Vec<Arc>> {
        let mut arcs: Vec<Vec<Arc>> =
            self.functions.iter().map(|function| self.direct_arcs(function).collect()).collect();
        let mut pointers = rustc_hash::FxHashMap::default();
        for (number, function) in self.functions.iter().enumerate() {
            if self.address_taken[function.symbol] {
                let node = *pointers.entry(function.signature).or_insert(arcs.len());
                arcs.resize(arcs.len().max(node + 1), Vec::new());
                arcs[node].push((number, Location::NONE));
            }
        }
        for (function, arcs) in self.functions.iter().zip(&mut arcs) {
            let indirect = function.calls.iter().filter(|call| call.callee.is_none());
            arcs.extend(indirect.filter_map(|call| Some((*pointers.get(call.signature)?, call.location))));
            let leaves = |call: &&CallSite| call.callee.is_some_and(|callee| self.number[callee].is_none());
            if let Some(outside) = function.calls.iter().find(leaves) {
                let others = function.mentions.iter().filter(|&&symbol| symbol != function.symbol);
                arcs.extend(others.filter_map(|&symbol| Some((self.number[symbol]?, outside.location))));
            }
        }
        arcs
    }
}

fn reached(arcs: &[Vec<Arc>], start: usize) -> Vec<bool> {
    let (mut is_reached, mut work) = (vec![false; arcs.len()], vec![start]);
    while let Some(node) = work.pop() {
        if !std::mem::replace(&mut is_reached[node], true) {
            work.extend(arcs[node].iter().map(|&(next, _)| next));
        }
    }
    is_reached
}

/// Searches depth first. Returns the postorder, and the first cycle met: each caller with the place of its call.
fn search(arcs: &[Vec<Arc>]) -> (Vec<usize>, Option<Vec<Arc>>) {
    let (mut order, mut cycle) = (Vec::new(), None);
    let mut seen = vec![false; arcs.len()];
    let mut active = vec![false; arcs.len()];
    for root in 0..arcs.len() {
        let mut path = if std::mem::replace(&mut seen[root], true) { Vec::new() } else { vec![(root, 0)] };
        while let Some((node, tried)) = path.last_mut() {
            active[*node] = *tried < arcs[*node].len();
            let Some(&(callee, _)) = arcs[*node].get(*tried) else {
                order.push(*node);
                path.pop();
                continue;
            };
            *tried += 1;
            if !std::mem::replace(&mut seen[callee], true) {
                path.push((callee, 0));
            } else if active[callee] && cycle.is_none() {
                let within = path.iter().skip_while(|&&(node, _)| node != callee);
                cycle = Some(within.map(|&(node, tried)| (node, arcs[node][tried - 1].1)).collect());
            }
        }
    }
    (order, cycle)
}
