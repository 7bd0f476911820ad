//! Finds the marked expressions that cannot fail the `expression-stack` check, so that their marks need not be run.
//!
//! A stack machine has a pair of marks around every operand, and most enclose straight code that pops what it pushes
//! and stores nowhere else. One pass over the image proves that of them.
//!
//! ```text
//! #@ expr
//! sw    $a0, 0($sp)
//! addiu $sp, $sp, -4      no store above the first $sp, and the steps add up to 0,
//! addiu $sp, $sp, 4       so neither mark is run
//! #@ end
//! ```

use mipskit_assembler::{Image, MarkKind};
use mipskit_isa::{Class, Instruction, Op, Reg, Resource};
use rustc_hash::FxHashMap;

use super::liveness::labels_in_data;
use crate::calls::reading::Code;

/// An expression whose `#@ end` has not yet been read. Places in the stack count from an arbitrary `$sp`.
struct Open {
    mark: usize,
    stack_pointer: i64,
    /// The end of the highest store in it so far.
    highest_store: i64,
    /// Its mark is `#@ expr writes`, and no expression around it has temporaries that it could overwrite.
    may_store_anywhere: bool,
}

#[derive(Default)]
struct Reader {
    open: Vec<Open>,
    /// This many of the open expressions, the outermost, can no longer be proved.
    unproved: usize,
    stack_pointer: i64,
}

/// Returns whether each of the image's marks belongs to such an expression.
pub fn needless_marks(image: &Image) -> Vec<bool> {
    let (code, landings) = (Code(image), landings(image));
    let (mut needless, mut reader, mut next_mark) = (vec![false; image.marks().len()], Reader::default(), 0);
    for address in image.code.iter().flat_map(|code| code.range.clone().step_by(4)) {
        next_mark += image.marks()[next_mark..].iter().take_while(|mark| mark.address < address).count();
        let marks = image.marks_at(address);
        for place in 0..=marks.len() {
            if landings.get(&address).is_some_and(|&(first, last)| (first..=last).contains(&place)) {
                reader.give_up();
            }
            match marks.get(place).map(|mark| &mark.kind) {
                Some(&MarkKind::Expr { writes }) => reader.open(next_mark + place, writes),
                Some(MarkKind::End) => {
                    if let Some(opening) = reader.close() {
                        (needless[opening], needless[next_mark + place]) = (true, true);
                    }
                }
                _ => {}
            }
        }
        match code.at(address).filter(|_| code.with_its_jump(address) == address) {
            Some(instruction) => reader.read(instruction),
            None => reader.give_up(),
        }
    }
    needless
}

/// Returns each address that a jump may lead to, with the least and the greatest number of its marks that one skips.
fn landings(image: &Image) -> FxHashMap<u32, (usize, usize)> {
    const UNKNOWN_JUMP: u32 = 1;
    let addresses = image.code.iter().flat_map(|code| code.range.clone().step_by(4));
    let direct = addresses.filter_map(|jump| Some((jump, Code(image).at(jump)?.target(jump)?)));
    let labels = image.symbols.iter().map(|symbol| symbol.address).chain(labels_in_data(image));
    let mut landings = FxHashMap::default();
    for (jump, target) in direct.chain(labels.map(|label| (UNKNOWN_JUMP, label))) {
        let skipped = image.marks_at(target).len() - image.marks_after_jump(jump, target).len();
        let (least, most) = landings.entry(target).or_insert((skipped, skipped));
        (*least, *most) = (skipped.min(*least), skipped.max(*most));
    }
    landings
}

impl Reader {
    fn give_up(&mut self) {
        self.unproved = self.open.len();
    }

    fn open(&mut self, mark: usize, writes: bool) {
        let may_store_anywhere = writes && self.open.is_empty();
        self.open.push(Open { mark, stack_pointer: self.stack_pointer, highest_store: i64::MIN, may_store_anywhere });
    }

    /// Ends an expression, and returns its opening mark if it has been proved.
    fn close(&mut self) -> Option<usize> {
        let open = self.open.pop()?;
        // The word at `$sp` is left out of the check.
        let is_harmless = open.may_store_anywhere || open.highest_store <= open.stack_pointer + 4;
        if self.unproved > self.open.len() || !is_harmless || open.stack_pointer != self.stack_pointer {
            self.give_up();
            return None;
        }
        self.note_store(open.highest_store);
        Some(open.mark)
    }

    fn note_store(&mut self, end: i64) {
        if let Some(open) = self.open.last_mut() {
            open.highest_store = open.highest_store.max(end);
        }
    }

    fn read(&mut self, instruction: Instruction) {
        let (op, offset) = (instruction.op, i64::from(instruction.signed()));
        if matches!(op, Op::Addi | Op::Addiu) && (instruction.rs(), instruction.rt()) == (Reg::SP, Reg::SP) {
            self.stack_pointer += offset;
        } else if op.has_delay_slot() || op == Op::Syscall || instruction.writes().contains(Resource::integer(Reg::SP))
        {
            self.give_up();
        } else if matches!(op.class(), Class::Store | Class::Sc) {
            let is_push = instruction.rs() == Reg::SP && matches!(op, Op::Sb | Op::Sh | Op::Sw | Op::Swc1 | Op::Sdc1);
            self.note_store(if is_push {
                self.stack_pointer + offset + i64::from(op.memory_bytes())
            } else {
                i64::MAX
            });
        }
    }
}
