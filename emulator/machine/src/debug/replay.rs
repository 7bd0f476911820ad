//! Going back in time, by running the program again in silence from a checkpoint.
//!
//! Checkpoints cost time, so a running program makes them only some tens of milliseconds apart. Whenever it stops far
//! from the last one, that stretch is replayed at once, to put a checkpoint just behind the stop. Steps back from there
//! are short replays, whatever the program's size.
//!
//! ```text
//! running      C---------------C---------------C----------x      C is a checkpoint, and x the stop
//! stopped      C---------------C---------------C--------C-x
//! ```

use std::ops::RangeBounds;

use super::stops::Mode;
use super::{Debugger, Goal, Pause, START};

/// A checkpoint that is made for a stop lies this many instructions before it.
pub const NEAR: u64 = 1 << 15;
/// A replay gets a checkpoint of its own only if it would otherwise be this many times as long as it need be.
const SLACK: u64 = 3;
/// A checkpoint that is closer to a stop than this leaves too little room for steps back.
const MARGIN: u64 = 1 << 10;
/// A search that finds nothing looks this many times as far back the next time, up to `MAX_SEARCH` instructions.
const SEARCH_GROWTH: u64 = 8;
const MAX_SEARCH: u64 = 1 << 23;

impl Debugger<'_> {
    /// Goes back towards the last moment that meets `goal`, a breakpoint or a watchpoint. It searches one stretch at a
    /// time, and returns [`Pause::Tick`] if there is further to go.
    pub fn backward(&mut self, goal: Option<Goal>) -> Pause {
        let end = self.end_of_past();
        let stops = self.stops();
        stops.goal = goal;
        let is_one_instruction = matches!(goal, Some(Goal { is_line: false, depth: u64::MAX }));
        let (position, pause) = if end <= START {
            (START, Pause::Start)
        } else if is_one_instruction && stops.watchpoints.is_empty() {
            (end - 1, Pause::Goal)
        } else {
            self.search_before(end)
        };
        self.go_back_to(position);
        if pause == Pause::Tick {
            self.search_length = (self.search_length * SEARCH_GROWTH).min(MAX_SEARCH);
        } else if std::mem::replace(&mut self.search_length, NEAR) > NEAR {
            self.prepare_to_go_back();
        }
        pause
    }

    /// Goes back so many instructions in one replay, and returns true. It does nothing while a watchpoint might stop it.
    pub fn leap_back(&mut self, instructions: u64) -> bool {
        let is_free = self.stops().watchpoints.is_empty();
        if is_free {
            self.go_back_to(self.end_of_past().saturating_sub(instructions));
        }
        is_free
    }

    /// The instruction that ended the program with an exit has run; one that faulted has not.
    fn end_of_past(&self) -> u64 {
        self.position() + u64::from(self.has_exited())
    }

    /// Goes to an earlier position, and forgets the edits that were made after it.
    pub fn go_back_to(&mut self, position: u64) {
        let position = position.max(START);
        self.edits.retain(|(made, edit)| *made + u64::from(edit.moves()) <= position);
        self.restore_before(position, position, NEAR);
        self.replay(Mode::Replay, position, ..=position);
    }

    /// Finds the last hit in a stretch that ends at `end`. If there is none, it returns the start of the stretch.
    fn search_before(&mut self, end: u64) -> (u64, Pause) {
        // A hit at a checkpoint's own position is seen only by a replay from an earlier one.
        self.restore_before(end - 2, end, self.search_length);
        let first_searched = self.position() + 1;
        self.replay(Mode::Search { end }, end, ..=end);
        match self.stops().last_passed.take() {
            Some((position, hit)) => (position, self.pause_for(hit)),
            None => (first_searched, if first_searched == START { Pause::Start } else { Pause::Tick }),
        }
    }

    /// Makes sure that there is a checkpoint a little before the present, and leaves the program as it is.
    pub(super) fn prepare_to_go_back(&mut self) {
        let position = self.position();
        let latest_start = position.saturating_sub(MARGIN);
        if position - self.history.latest_up_to(latest_start).position > SLACK * NEAR {
            let (known, end) = (self.session.known_violations(), position + u64::from(self.session.has_ended()));
            self.restore_before(latest_start, position, NEAR);
            self.replay(Mode::Replay, end, ..=position);
            self.session.remember_violations(known);
        }
    }

    /// Goes to a checkpoint that is not after `latest_start`. If that is far more than `distance` before `end`, it goes
    /// on to make a new one at that distance.
    fn restore_before(&mut self, latest_start: u64, end: u64, distance: u64) {
        self.restore(latest_start);
        if end - self.position() > SLACK * distance {
            self.replay(Mode::Replay, end - distance, ..end - distance);
            self.add_checkpoint();
            // A restored machine interprets at first. It then knows which pages it writes, and the next restore is quick.
            self.restore(end - distance);
        }
    }

    fn restore(&mut self, latest_start: u64) {
        let checkpoint = self.history.restore(latest_start, &mut self.session);
        let (start, landing, cpu) = (checkpoint.position, checkpoint.landing, self.session.cpu().clone());
        let stops = self.stops();
        stops.register_change(&cpu);
        (stops.position, stops.address, stops.landing, stops.hit) = (start, cpu.pc, landing, None);
        self.is_before_instruction = start >= START;
    }

    /// Runs in silence up to `end`, and repeats the edits that were made at these `positions` on the way.
    fn replay(&mut self, mode: Mode, end: u64, positions: impl RangeBounds<u64>) {
        let start = self.position();
        let edits = self.edits.iter().filter(|(made, _)| *made >= start && positions.contains(made));
        let edits: Vec<_> = edits.cloned().collect();
        (self.session.is_muted, self.stops().mode) = (true, mode);
        for (made, edit) in edits {
            self.run_to(made);
            self.apply(&edit);
        }
        self.run_to(end);
        (self.session.is_muted, self.stops().mode) = (false, Mode::Live);
    }
}
