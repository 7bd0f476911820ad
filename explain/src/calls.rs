//! Builds the top of the activation tree, with a picture of the stack for each call, taken while its record is
//! complete.
//!
//! The first run has found which calls there are. A second run stops in each of them wherever `$sp` moves or a call is
//! made. It keeps the stack as it is at the function's first call, or else at the point where `$sp` is lowest.

use mipskit_assembler::Image;
use mipskit_compiler::mips::abi::Record;
use mipskit_isa::{Reg, Resource};
use mipskit_machine::{Breakpoint, Checks, Config, Debugger, Pause, Profile, RecordedCall, Silent};
use serde::Serialize;

use super::flow::{Code, Exit};
use super::stack::Stack;
use super::{Budget, code};

const MAX_CALLS: usize = 400;
/// The second run is watched instruction by instruction, so it stops after this many.
const MAX_REPLAYED_INSTRUCTIONS: u64 = 60_000_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    parent: Option<usize>,
    name: String,
    is_library: bool,
    stack_pointer: u32,
    /// The values of the first parameters, if the function was compiled.
    arguments: Vec<i32>,
    cycles: u64,
    stack: Option<Stack>,
    #[serde(skip)]
    recorded: usize,
}

pub struct Replay<'a> {
    pub config: &'a Config,
    pub input: &'a [u8],
    pub records: &'a [Record],
}

/// Returns the first calls of the run, and whether there were more.
pub fn tree(image: &Image, profile: &Profile, replay: Option<Replay>, mut budget: Budget) -> (Vec<Call>, bool) {
    let mut calls: Vec<Call> = Vec::new();
    // This maps each recorded call to the nearest shown one: itself or a caller. Calls within the library are not
    // shown.
    let mut shown_as: Vec<Option<usize>> = Vec::new();
    for (recorded, call) in profile.calls.iter().enumerate() {
        let parent = call.parent.and_then(|parent| shown_as[parent]);
        let is_library = image.is_library(call.function);
        if is_library && image.is_library(call.call) {
            shown_as.push(parent);
            continue;
        }
        let name = code::name(image, call.function);
        let arguments = call
            .arguments
            .iter()
            .take(word_parameters(image, call, replay.as_ref()))
            .map(|&word| word as i32)
            .collect();
        let call = Call {
            parent,
            name,
            is_library,
            stack_pointer: call.stack_pointer,
            arguments,
            cycles: call.cycles.end - call.cycles.start,
            stack: None,
            recorded,
        };
        let Some(call) = budget.take(call).filter(|_| calls.len() < MAX_CALLS) else { break };
        shown_as.push(Some(calls.len()));
        calls.push(call);
    }
    if let Some(replay) = replay {
        replay.add_stacks(image, &profile.calls, &mut calls);
        calls.iter_mut().for_each(|call| call.stack = call.stack.take().and_then(|stack| budget.take(stack)));
    }
    // The first path stands for no call.
    let made: u64 = profile.paths.iter().skip(1).map(|path| path.calls).sum();
    (calls, made > shown_as.len() as u64)
}

/// Returns how many of the first parameters are known to arrive in `$a0` to `$a3`, in one register each.
fn word_parameters(image: &Image, call: &RecordedCall, replay: Option<&Replay>) -> usize {
    let record = replay.and_then(|replay| super::stack::record_of(image, replay.records, call.function));
    let places = record.into_iter().flat_map(|record| &record.in_registers);
    places
        .zip([Reg::A0, Reg::A1, Reg::A2, Reg::A3])
        .take_while(|((_, place), register)| *place == register.to_string())
        .count()
}

impl Replay<'_> {
    fn add_stacks(&self, image: &Image, recorded: &[RecordedCall], calls: &mut [Call]) {
        let config = Config { checks: Checks::OFF, ..self.config.clone() };
        let Ok(mut debugger) = Debugger::start(image, &config, &mut Silent) else { return };
        debugger.push_input(self.input);
        debugger.end_input();
        let Some(end) = calls.last().map(|call| recorded[call.recorded].cycles.end) else { return };

        let code = Code(image);
        let is_call = |address| code.at(address).is_some_and(|instruction| instruction.op.links());
        let moves_stack = |address| code.at(address).is_some_and(|it| it.writes().contains(Resource::integer(Reg::SP)));
        let functions = code::functions(image).into_iter();
        let called =
            functions.filter(|range| calls.iter().any(|call| range.contains(&recorded[call.recorded].function)));
        let is_moment =
            |&address: &u32| is_call(address) || moves_stack(address) || code.exit(address) == Some(Exit::Return);
        debugger.set_stops(
            called.flat_map(|range| range.step_by(4)).filter(is_moment).map(Breakpoint::from),
            Vec::new(),
            &[],
        );

        // For each call, a better picture needs `$sp` below this. It becomes 0 once the function has made a call.
        let mut lowest = vec![u32::MAX; calls.len()];
        loop {
            let pause = debugger.forward(None);
            debugger.take_output();
            let session = debugger.session();
            let (instructions, cycles) = (session.counts().instructions, session.elapsed_cycles());
            if pause == Pause::Ended || cycles > end || instructions > MAX_REPLAYED_INSTRUCTIONS {
                return;
            }
            if pause != Pause::Breakpoint {
                continue;
            }
            let activation = session.guest().calls.current();
            let started = calls.partition_point(|call| recorded[call.recorded].cycles.start <= cycles);
            let is_current = |&index: &usize| {
                let call = &recorded[calls[index].recorded];
                (call.function, call.stack_pointer) == (activation.callee, activation.stack_pointer)
                    && cycles <= call.cycles.end
            };
            let current = std::iter::successors(started.checked_sub(1), |&index| calls[index].parent).find(is_current);
            let (pc, stack_pointer) = (session.cpu().pc, session.cpu().get(Reg::SP));
            if let Some(index) =
                current.filter(|&index| stack_pointer < lowest[index] || is_call(pc) && lowest[index] != 0)
            {
                calls[index].stack = Some(Stack::of(session, self.records));
                lowest[index] = if is_call(pc) { 0 } else { stack_pointer };
            }
        }
    }
}
