//! Decides which calling convention each function, and so each call, follows.
//!
//! The program's own functions follow the chosen one. Everything else follows o32: the library, what is variadic or
//! weak, and whatever is called through a pointer. So a function that can be reached from there has two labels: its
//! name is that of an o32 entry stub, which calls its body.

use mipskit_isa::Convention;

use super::{Argument, CallGraph, Placement};
use crate::ids::Table;
use crate::program::{Globals, Linkage, Parameter, Passing, Signature, SymbolId};

pub struct Conventions<'a> {
    own: Convention,
    o32: Convention,
    functions: Table<SymbolId, Option<Follower<'a>>>,
    widen_private: bool,
}

/// A function that follows the chosen convention.
#[derive(Clone, Copy)]
struct Follower<'a> {
    signature: &'a Signature,
    /// Every call to it is direct, and agrees with its definition.
    private: bool,
}

impl<'a> Conventions<'a> {
    pub fn new(own: Convention, graph: &CallGraph<'a>, globals: &Globals) -> Self {
        let mut functions = Table::filled(None, globals.symbols.len());
        for function in &graph.functions {
            let (symbol, signature) = (function.symbol, function.signature);
            if signature.passing != Passing::Variadic && globals.symbols[symbol].linkage != Linkage::Weak {
                functions[symbol] = Some(Follower { signature, private: !graph.escapes(symbol) });
            }
        }
        let mut conventions = Self { own, o32: Convention::o32(), functions, widen_private: false };
        for caller in &graph.functions {
            for (callee, signature) in caller.calls.iter().filter_map(|call| Some((call.callee?, call.signature))) {
                let reaches_body = conventions.reaches_body(caller.symbol, callee, signature);
                if let Some(follower) = &mut conventions.functions[callee] {
                    follower.private &= reaches_body;
                }
            }
        }
        conventions
    }

    /// Lets a private function take in registers what a preset convention would pass in a slower way.
    pub fn widen_private(self, enabled: bool) -> Self {
        Self { widen_private: enabled && Convention::PRESETS.contains(&self.own.name.as_str()), ..self }
    }

    pub fn own(&self) -> &Convention {
        &self.own
    }

    /// Returns the convention of the function's body.
    pub fn of_function(&self, function: SymbolId) -> &Convention {
        if self.functions[function].is_some() { &self.own } else { &self.o32 }
    }

    pub fn has_stub(&self, function: SymbolId) -> bool {
        let needs = |follower: Follower| !follower.private && follower.signature.passing == Passing::Standard;
        !self.own.is_o32() && self.functions[function].is_some_and(needs)
    }

    /// Tells whether a direct call goes to the body of `callee`, by the chosen convention. If not, it goes to the plain
    /// name.
    pub fn reaches_body(&self, caller: SymbolId, callee: SymbolId, signature: &Signature) -> bool {
        let aligned = self.of_function(caller).alignment >= self.own.alignment;
        aligned && self.functions[callee].is_some_and(|follower| follower.signature == signature)
    }

    /// `callee` is `None` for a call through a pointer.
    pub fn of_call(&self, caller: SymbolId, callee: Option<SymbolId>, signature: &Signature) -> &Convention {
        let own = callee.is_some_and(|callee| self.reaches_body(caller, callee, signature));
        if own || signature.passing == Passing::Separate { &self.own } else { &self.o32 }
    }

    /// Returns where the function's body finds its arguments.
    pub fn at_entry(&self, function: SymbolId, signature: &Signature) -> Placement {
        let usual = Placement::of(signature, self.of_function(function));
        let is_slow = |(parameter, argument): (&Parameter, &Argument)| {
            let is_float = matches!(parameter, Parameter::Scalar(ty) if ty.is_float());
            argument.uses_stack() || is_float && matches!(argument, Argument::Words { .. })
        };
        let widen = self.widen_private
            && self.functions[function].is_some_and(|follower| follower.private)
            && signature.parameters.iter().all(|parameter| matches!(parameter, Parameter::Scalar(_)))
            && signature.parameters.iter().zip(&usual.parameters).any(is_slow);
        if !widen {
            return usual;
        }
        let mut wide = Placement::in_registers(signature, &self.own);
        // The home area stays, since the function may end by jumping to one that counts on it.
        wide.stack_bytes = wide.stack_bytes.max(super::HOME_BYTES);
        wide
    }

    /// Returns where a call puts its arguments.
    pub fn at_call(&self, caller: SymbolId, callee: Option<SymbolId>, signature: &Signature) -> Placement {
        match callee.filter(|&callee| self.reaches_body(caller, callee, signature)) {
            Some(callee) => self.at_entry(callee, signature),
            None => Placement::of(signature, self.of_call(caller, callee, signature)),
        }
    }
}
