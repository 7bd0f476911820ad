//! A debugger that goes back must find the program as it was. The plain twin is a list of every state on the way
//! forward.

use mipskit_assembler::{DelaySlots, LinkOptions, Options, assemble, link};
use mipskit_diagnostics::Disk;
use mipskit_isa::Reg;
use mipskit_machine::{Checks, Config, Debugger, Goal, Pause, Silent};
use proptest::prelude::*;

/// Recursion, input, and an exception with its handler.
const PROGRAM: &[u8] = b"
main:   addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        li    $v0, 5
        syscall
        addu  $s1, $s1, $v0
        beqz  $v0, bottom
        nop
        jal   main
        nop
bottom: lw    $t0, 1($sp)
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra
        nop

        .ktext 0x80000180
        mfc0  $k0, $14
        addiu $k0, $k0, 4
        mtc0  $k0, $14
        eret
";

fn state(debugger: &Debugger) -> (u32, Vec<u32>, u64, usize) {
    let session = debugger.session();
    let registers = Reg::all().map(|register| session.cpu().get(register)).collect();
    (session.cpu().pc, registers, session.counts().cycles, debugger.frames().count())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_walk_meets_the_same_states(has_delay_slots: bool, moves in prop::collection::vec(any::<bool>(), 40), start in 0..60usize) {
        let delay_slots = if has_delay_slots { DelaySlots::Filled } else { DelaySlots::None };
        let object = assemble("p.s", PROGRAM, &Options { delay_slots, ..Options::default() }, &Disk).object.unwrap();
        let image = link(&[object], None, &LinkOptions::default(), &Disk).unwrap();
        let config = Config { checks: Checks::OFF, ..Config::default() };
        let mut debugger = Debugger::start(&image, &config, &mut Silent).unwrap();
        debugger.push_input(b"3\n2\n1\n");
        debugger.end_input();

        let mut states = vec![state(&debugger)];
        while debugger.forward(Some(Goal::INSTRUCTION)) != Pause::Ended {
            states.push(state(&debugger));
        }
        let mut index = states.len();
        for is_forward in std::iter::repeat_n(false, start + 1).chain(moves) {
            if is_forward && index + 1 < states.len() {
                debugger.forward(Some(Goal::INSTRUCTION));
                index += 1;
            } else {
                debugger.backward(Some(Goal::INSTRUCTION));
                index = index.saturating_sub(1);
            }
            prop_assert_eq!(&state(&debugger), &states[index]);
        }
    }
}
