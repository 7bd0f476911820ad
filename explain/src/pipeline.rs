//! Finds the hottest loop. The walk starts at the straight run of code that took the most cycles, and follows the
//! likelier way at each branch until it comes back to an instruction that it has seen.

use std::ops::Range;

use mipskit_assembler::Image;
use mipskit_machine::Profile;
use serde::Serialize;

use super::code::{self, Cost};
use super::flow::{Code, Exit};
use super::sources::{Place, Sources};

const MAX_PATH_INSTRUCTIONS: usize = 2000;
const MAX_STEPS_SHOWN: usize = 160;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HotPath {
    function: String,
    /// If this is false, the path is the usual way through a function that has no hot loop.
    is_loop: bool,
    cycles: u64,
    steps: Vec<Step>,
    omitted: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    text: String,
    place: Option<Place>,
    cost: Cost,
    is_call: bool,
    /// A cycle is lost after this instruction, because it jumps in a program without delay slots.
    has_bubble: bool,
}

struct Walk<'a> {
    code: Code<'a>,
    profile: &'a Profile,
    function: Range<u32>,
}

pub fn hottest(image: &Image, profile: &Profile, sources: &mut Sources) -> Option<HotPath> {
    let runs = profile.addresses.chunk_by(|(a, first), (b, second)| {
        let is_same_function = image.function_at(*b).is_none_or(|function| function.address != *b);
        b - a == 4
            && first.instructions == second.instructions
            && is_same_function
            && image.is_library(*a) == image.is_library(*b)
    });
    let weight = |run: &&[(u32, mipskit_machine::Counts)]| {
        (!image.is_library(run[0].0), run.iter().map(|(_, counts)| counts.cycles).sum::<u64>())
    };
    let start = runs.max_by_key(weight)?[0].0;
    let function = code::functions(image).into_iter().find(|function| function.contains(&start))?;
    let walk = Walk { code: Code(image), profile, function };
    let (path, is_loop) = match walk.from(start) {
        (path, true) => (path, true),
        // Handwritten code may be entered in its middle.
        _ if walk.count(walk.function.start) == 0 => walk.from(start),
        _ => walk.from(walk.function.start),
    };
    let step = |(index, &address): (usize, &u32)| {
        let is_call = walk.code.at(address).is_some_and(|instruction| instruction.op.links());
        let is_taken = walk.code.exit(address).is_some() && path.get(index + 1) != Some(&address.wrapping_add(4));
        Step {
            text: walk.code.text(address),
            place: sources.place_of(image, address),
            cost: code::cost(profile.at(address)),
            is_call,
            has_bubble: !image.delay_slots && (is_call || is_taken),
        }
    };
    Some(HotPath {
        function: code::name(image, walk.function.start),
        is_loop,
        cycles: path.iter().map(|&address| profile.at(address).cycles).sum(),
        steps: path.iter().enumerate().take(MAX_STEPS_SHOWN).map(step).collect(),
        omitted: path.len().saturating_sub(MAX_STEPS_SHOWN),
    })
}

impl Walk<'_> {
    /// Walks from `start`. Returns the loop that the walk runs into and `true`, or else the whole walk and `false`.
    fn from(&self, start: u32) -> (Vec<u32>, bool) {
        let mut path = Vec::new();
        let mut next = Some(start);
        while let Some(address) =
            next.filter(|&it| self.function.contains(&it) && self.count(it) > 0 && path.len() < MAX_PATH_INSTRUCTIONS)
        {
            if let Some(first) = path.iter().position(|&earlier| earlier == address) {
                let mut cycle = path.split_off(first);
                let top = (0..cycle.len()).min_by_key(|&index| cycle[index]).unwrap_or(0);
                cycle.rotate_left(top);
                return (cycle, true);
            }
            path.push(address);
            next = match self.code.exit(address) {
                Some(exit) => {
                    path.extend(self.code.0.delay_slots.then(|| address.wrapping_add(4)));
                    self.likelier(address, exit)
                }
                None => Some(address.wrapping_add(4)),
            };
        }
        (path, false)
    }

    fn likelier(&self, branch: u32, exit: Exit) -> Option<u32> {
        match exit {
            Exit::Always(target) => Some(target),
            Exit::Either(target) => {
                // Either side may also be reached in other ways, so the count of the side that ran less is the better
                // evidence.
                let (taken, fallen) = (self.count(target), self.count(self.code.after(branch)));
                let is_taken =
                    if taken < fallen { 2 * taken > self.count(branch) } else { 2 * fallen <= self.count(branch) };
                Some(if is_taken { target } else { self.code.after(branch) })
            }
            Exit::Computed => {
                self.code.computed_targets(self.function.clone()).into_iter().max_by_key(|&it| self.count(it))
            }
            Exit::Return => None,
        }
    }

    fn count(&self, address: u32) -> u64 {
        self.profile.at(address).instructions
    }
}
