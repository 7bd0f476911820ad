//! The verifier of virtual code must pass right code, and fail it after each small change that breaks an invariant.

use mipskit_compiler::ids::Table;
use mipskit_compiler::mips::code::{Function, Operation, Register, RegisterSet, parse};
use mipskit_compiler::mips::listing::{Listing, Piece, PieceId};
use mipskit_compiler::mips::verify::{self, Checked, Contract};
use mipskit_compiler::program::Symbols;
use mipskit_isa::Reg;

const HEAD: &str = "function f
    .reserved $zero-$at $k0-$sp
    .saved $s0-$s7
    .slot [slot0], size 4, align 4, saved $ra
    .slot [slot1], size 4, align 4, saved $s0
    .slot [slot2], size 4, align 4, spill
";

const SELECTED: &str = "
    .double %3
    .table @table0, 0, 0
L0: entry $a0; move %0, $a0; li.d %3, 0.5; beq %0, $zero, L1 else L2
L1: addiu %1, %0, 4; ext %1, %1, 8, 8; j L3
L2: sll %1, %0, 31; jr %1, L3 {through @table0}
L3: sdc1 %3, 8(%1); move $v0, %1; return $v0";

const FRAMED: &str = "
L0: addiu $sp, $sp, -32; sw $ra, 28($sp) {in [slot0]}; sw $s0, 24($sp) {in [slot1]}
    move $s0, $a0; beq $a0, $zero, L1 else L2
L1: sw $a0, 16($sp) {in [slot2]}; call g($a0) -> $v0 {changes $v0-$t7 $ra}; move $t0, $v0; j L3
L2: mult $a0, $s0; mflo $t0; j L3
L3: addu $v0, $t0, $s0; lw $s0, 24($sp) {in [slot1]}; lw $ra, 28($sp) {in [slot0]}; addiu $sp, $sp, 32; return $v0";

/// Each block is a piece, and an instruction after its jump is in the delay slot.
const LISTED: &str = "
L0: addiu $sp, $sp, -32; sw $ra, 28($sp) {in [slot0]}; beq $a0, $zero, L3 else L1; move $v0, $zero
L1: call g($a1) -> $v0 {changes $v0-$t7 $ra}; move $a1, $a0
L2: addiu $v0, $v0, 1
L3: lw $ra, 28($sp) {in [slot0]}; return $v0; addiu $sp, $sp, 32";

const CONTRACT: Contract =
    Contract { arguments: RegisterSet::of(Register::integer(Reg::A0)), popped: 0, has_delay_slots: true };

fn function(body: &str) -> Function {
    let text = HEAD.to_owned() + &body.replace("; ", "\n").replace(": ", ":\n");
    parse("test", &text, &mut Symbols::default()).unwrap_or_else(|error| panic!("{error}")).remove(0)
}

fn listing(function: &Function) -> Listing {
    let mut listing = Listing { pieces: Table::new(), heads: vec![PieceId(0)], tables: Table::new() };
    for (id, block) in function.blocks.iter() {
        let end = block.instructions.iter().position(|it| it.is_call() || it.is_terminator());
        let (body, rest) = block.instructions.split_at(end.unwrap_or(block.instructions.len()));
        let returns = rest.first().is_some_and(|jump| matches!(jump.operation, Operation::Return(_)));
        listing.pieces.push(Piece {
            body: body.to_vec(),
            jump: rest.first().copied(),
            slot: rest.get(1).copied(),
            targets: block.successors.iter().take(1).map(|target| PieceId(target.0)).collect(),
            next: (!returns).then_some(PieceId(id.0 + 1)),
            ..Piece::default()
        });
    }
    listing
}

/// Each change is some text, what replaces it, and part of the message that it must cause.
fn check(right: &str, verify: impl Fn(&Function) -> Checked, changes: &[[&str; 3]]) {
    assert_eq!(verify(&function(right)), Ok(()));
    for [old, new, message] in changes {
        assert_eq!(right.matches(old).count(), 1, "{old}");
        let verdict = verify(&function(&right.replace(old, new)));
        assert!(verdict.as_ref().is_err_and(|flaw| flaw.contains(message)), "`{new}` for `{old}` gave {verdict:?}");
    }
}

#[test]
fn selected_code_is_checked() {
    let changes = [
        ["%0, 4", "%0, 32768", "`addiu` has an immediate"],
        ["%0, 31", "%0, 32", "`sll` has an immediate"],
        ["8, 8", "28, 8", "`ext` has an immediate"],
        ["sdc1 %3", "sdc1 %0", "class of registers"],
        ["addiu %1, %0, 4", "addu %1, %0", "number or class"],
        ["; j L3", "", "does not end with a terminator"],
        ["move $v0, %1", "unreachable", "not at the end"],
        ["j L3", "j L3, L2", "expected 1 successors"],
        ["j L3", "j L0", "leads to the entry"],
        ["j L3", "j L4", "or to no block"],
        ["@table0, 0, 0", "@table0, 0, 1", "jump table"],
        ["entry $a0; ", "", "begin with `entry`"],
        ["L1 else L2", "L1 else L3", "critical edge"],
        ["beq %0, $zero, L1 else L2", "j L1", "nothing leads here"],
        ["sll %1, %0, 31; jr %1", "jr %0", "%1 may be read before it is written"],
    ];
    check(SELECTED, verify::selected, &changes);
}

#[test]
fn code_with_a_frame_is_checked() {
    let changes = [
        ["move $t0, $v0", "move $t0, %7", "virtual register %7"],
        ["move $t0, $v0", "reload $t0, [slot2]", "no machine instruction"],
        ["16($sp)", "[slot2]($sp)", "no machine instruction"],
        ["move $t0, $v0", "move $t0, $a0", "reads $a0"],
        ["move $t0, $v0", "move $t1, $v0", "reads $t0"],
        ["g($a0)", "g($a0, $a1)", "reads $a1"],
        ["mflo $t0", "mul $t1, $a0, $a0; mflo $t0", "reads LO"],
        ["mflo $t0", "move $at, $a0; lw $t0, x($zero); move $t0, $at", "reads $at"],
        ["mflo $t0", "mflo $t0; movt $t0, $a0, $fcc1", "reads $fcc1"],
        ["mflo $t0", "mflo $t0; addiu $sp, $sp, -8", "not at one known offset"],
        ["; call", "; addiu $sp, $sp, -4; call", "no multiple of 8"],
        ["$sp, $sp, 32", "$sp, $sp, 24", "`$sp` is not restored"],
        ["16($sp)", "-4($sp)", "below `$sp`"],
        ["16($sp)", "24($sp)", "$s0 is not restored"],
        ["mflo $t0", "mflo $t0; mflo $s1", "$s1 is not restored"],
        ["lw $s0, 24", "lw $s0, 20", "$s0 is not restored"],
        ["lw $ra, 28($sp) {in [slot0]}; ", "", "$ra"],
        ["addiu $sp, $sp, 32; return $v0", "tail g()", "`$sp` is not restored"],
    ];
    check(FRAMED, |function| verify::framed(function, CONTRACT), &changes);
}

#[test]
fn delay_slots_are_checked() {
    let changes = [
        ["move $v0, $zero", "lw $v0, x($zero)", "delay slot holds"],
        ["move $v0, $zero", "call g()", "delay slot holds"],
        ["move $v0, $zero", "move $v0, $v1", "reads $v1"],
        ["beq $a0", "beq $v0", "reads $v0"],
        ["move $a1, $a0", "nop", "reads $a1"],
        ["addiu $v0, $v0, 1", "addu $v0, $v0, $a1", "reads $a1"],
        [
            "lw $ra, 28($sp) {in [slot0]}; return $v0; addiu $sp, $sp, 32",
            "addiu $sp, $sp, 32; lw $ra, -4($sp) {in [slot0]}; return $v0",
            "below `$sp`",
        ],
        [
            "lw $ra, 28($sp) {in [slot0]}; return $v0; addiu $sp, $sp, 32",
            "return $v0; lw $ra, 28($sp) {in [slot0]}",
            "$ra",
        ],
    ];
    check(LISTED, |function| verify::listed(&listing(function), function, CONTRACT), &changes);
}

#[test]
fn the_order_of_pieces_is_checked() {
    let function = function(LISTED);
    let flaw = |contract: Contract, change: fn(&mut Listing)| {
        let mut listing = listing(&function);
        change(&mut listing);
        verify::listed(&listing, &function, contract).unwrap_err()
    };
    assert!(flaw(Contract { has_delay_slots: false, ..CONTRACT }, |_| {}).contains("no delay slot"));
    assert!(flaw(Contract { popped: 8, ..CONTRACT }, |_| {}).contains("`$sp` is not restored"));
    assert!(flaw(CONTRACT, |it| it.pieces[PieceId(1)].next = None).contains("runs into the next piece"));
    assert!(flaw(CONTRACT, |it| it.pieces[PieceId(2)].next = None).contains("no place in memory"));
    assert!(flaw(CONTRACT, |it| it.pieces[PieceId(0)].targets.clear()).contains("expected 2 successors"));
    assert!(flaw(CONTRACT, |it| it.heads.push(PieceId(3))).contains("two places"));
}

#[test]
fn a_mistake_in_the_text_is_reported_with_its_line() {
    for (line, message) in [
        ("frob $v0", "no instruction"),
        ("move $v0, $q9", "expected a real register"),
        ("lw $v0, 4", "offset(base)"),
        ("spill $v0, [slot9]", "not declared"),
        ("addu $v0, $a0, $a0, $a0, $a0", "at most three"),
        ("move %99999999, $a0", "too large"),
        ("L7:", "expected block number 1"),
        ("lw $v0, 0($a0) {shiny}", "no fact about memory"),
    ] {
        let error = parse("test", &format!("function f\nL0:\n{line}\n"), &mut Symbols::default()).unwrap_err();
        assert!(error.message.contains(message), "{line}: {error}");
        assert_eq!(error.excerpt.unwrap().line, 3);
    }
}
