//! Where every call of a function is in sight, a parameter that always gets one constant becomes that constant, and a
//! parameter or a result that nothing uses is no longer passed.
//!
//! ```text
//! static f(x, 8, unused) { return x * n; }   =>   static f(x) { return x * 8; }
//! ```

use super::{agrees, uses_its_record};
use crate::opt::analysis::CallGraph;
use crate::opt::edit::Substitution;
use crate::program::Passing;
use crate::tac::{Call, Function, Incoming, Operand, Operation, Terminator};

#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Unseen,
    Constant(Operand),
    Varies,
}

struct Usage {
    arguments: Vec<Argument>,
    uses_result: bool,
}

/// Returns a flag for each function that changed.
pub fn run(functions: &mut [Function], graph: &CallGraph) -> Vec<bool> {
    let usages = usages(functions, graph);
    let mut changed = vec![false; functions.len()];
    let mut kept: Vec<Option<Vec<bool>>> = vec![None; functions.len()];
    for (number, usage) in usages.iter().enumerate() {
        if let Some(usage) = usage {
            kept[number] = specialise(&mut functions[number], usage);
            changed[number] = kept[number].is_some();
        }
    }
    let signatures: Vec<_> = functions.iter().map(|function| function.signature.clone()).collect();
    for (caller, function) in functions.iter_mut().enumerate() {
        for call in calls_mut(function) {
            if let Some((callee, kept)) = graph.callee(call).and_then(|callee| Some((callee, kept[callee].as_ref()?))) {
                retain(&mut call.arguments, kept);
                call.signature = signatures[callee].clone();
                changed[caller] = true;
            }
        }
    }
    changed
}

/// Finds how each function is called. The entry is `None` for a function whose signature must stay.
fn usages(functions: &[Function], graph: &CallGraph) -> Vec<Option<Usage>> {
    let start = |(number, function): (usize, &Function)| {
        let may_change = graph.is_closed(number)
            && function.signature.passing != Passing::Variadic
            && function.attributes.marks.is_empty()
            && !uses_its_record(function);
        let uses_result = function.signature.passing == Passing::Separate;
        may_change.then(|| Usage { arguments: vec![Argument::Unseen; function.parameters.len()], uses_result })
    };
    let mut usages: Vec<_> = functions.iter().enumerate().map(start).collect();
    for (caller, function) in functions.iter().enumerate() {
        let inner = function
            .instructions()
            .filter_map(|instruction| Some((instruction.operation.as_call()?, instruction.result.is_some())));
        let last = function.blocks.values().filter_map(|block| Some((block.terminator.as_call()?, true)));
        for (call, uses_result) in inner.chain(last) {
            let Some(callee) = graph.callee(call) else { continue };
            let has_result = !uses_result || call.signature.result == functions[callee].signature.result;
            usages[callee].take_if(|_| !agrees(call, &functions[callee]) || !has_result);
            let Some(usage) = &mut usages[callee] else { continue };
            usage.uses_result |= uses_result;
            for (index, (seen, &argument)) in usage.arguments.iter_mut().zip(&call.arguments).enumerate() {
                *seen = match (*seen, argument) {
                    (_, Operand::Temp(temp))
                        if caller == callee && function.parameters[index] == Incoming::Scalar(temp) =>
                    {
                        *seen
                    }
                    (_, Operand::Temp(_) | Operand::Slot(..)) => Argument::Varies,
                    (seen, _) if seen == Argument::Unseen || seen == Argument::Constant(argument) => {
                        Argument::Constant(argument)
                    }
                    _ => Argument::Varies,
                };
            }
        }
    }
    usages
}

/// Returns a flag for each parameter that is kept, if anything changed.
fn specialise(function: &mut Function, usage: &Usage) -> Option<Vec<bool>> {
    let uses = function.use_counts();
    let mut constants = Substitution::new();
    let mut keeps = |(incoming, argument): (&Incoming, &Argument)| match (*incoming, *argument) {
        (Incoming::Scalar(temp), Argument::Constant(constant)) => {
            constants.replace(temp, constant);
            false
        }
        (Incoming::Scalar(temp), _) => uses[temp] > 0,
        (Incoming::Aggregate(_), _) => true,
    };
    let kept: Vec<bool> = function.parameters.iter().zip(&usage.arguments).map(&mut keeps).collect();
    let drops_result = function.signature.result.take_if(|_| !usage.uses_result).is_some();
    for block in function.blocks.values_mut() {
        if let Terminator::Return(value) = &mut block.terminator {
            value.take_if(|_| drops_result);
        }
    }
    constants.apply(function);
    retain(&mut function.parameters, &kept);
    retain(&mut function.signature.parameters, &kept);
    (drops_result || kept.contains(&false)).then_some(kept)
}

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}

fn calls_mut(function: &mut Function) -> impl Iterator<Item = &mut Call> {
    function.blocks.values_mut().flat_map(|block| {
        let inner = block.instructions.iter_mut().filter_map(|instruction| match &mut instruction.operation {
            Operation::Call(call) => Some(&mut **call),
            _ => None,
        });
        inner.chain(if let Terminator::TailCall(call) = &mut block.terminator { Some(&mut **call) } else { None })
    })
}
