//! A run must not depend on how it is cut into pieces, nor on having gone back. The plain twin is a run in one piece.

use std::io;

use mipskit_assembler::{Image, LinkOptions, Options, assemble, link};
use mipskit_diagnostics::{Diagnostic, Disk};
use mipskit_isa::{Reg, Resource};
use mipskit_machine::{
    Breakpoint, Checks, Config, Debugger, Engine, Event, Goal, Host, Output, Pause, Session, Silent, Streams, Wanted,
    Watchpoint, run,
};
use proptest::prelude::*;

fn image_of(text: &str) -> Image {
    let object = assemble("p.s", text.as_bytes(), &Options::default(), &Disk).object.unwrap();
    link(&[object], None, &LinkOptions::default(), &Disk).unwrap()
}

fn printed(outputs: Vec<Output>) -> Vec<u8> {
    outputs.into_iter().flat_map(|output| if let Output::Stdout(bytes) = output { bytes } else { Vec::new() }).collect()
}

/// Reads in every way that can wait, and prints what it gets.
const READER: &str = "
        .data
prompt: .asciiz \"number?\"
line:   .space 8
        .text
main:   li    $t9, 3
again:  la    $a0, prompt
        li    $v0, 51
        syscall
        li    $v0, 1
        syscall
        la    $a0, line
        li    $a1, 8
        li    $v0, 8
        syscall
        li    $v0, 4
        syscall
        li    $v0, 12
        syscall
        move  $a0, $v0
        li    $v0, 11
        syscall
        lw    $a0, 0xffff0004
        syscall
        addiu $t9, $t9, -1
        bnez  $t9, again
        jr    $ra
";

/// Fills a growing heap and a table for some million instructions, through calls.
const WORKER: &str = "
        .data
table:  .space 16384
marked: .word 0
        .text
main:   li    $s0, 0
        li    $s2, 0
outer:  li    $a0, 3000
        li    $v0, 9
        syscall
        move  $s1, $v0
inner:  jal   mix
        addiu $s0, $s0, 1
        andi  $t0, $s0, 0x7ff
        bnez  $t0, inner
        bne   $s0, 0x1000, on
rare:   sw    $s0, marked
        li    $s2, 5
on:     blt   $s0, 0x14000, outer
        li    $v0, 10
        syscall
mix:    andi  $t0, $s0, 0x3ffc
        lw    $t1, table($t0)
        mul   $t1, $t1, $s0
        addu  $t1, $t1, $s1
        sw    $t1, table($t0)
        sw    $t1, 2000($s1)
        jr    $ra
";

fn state(session: &Session) -> impl PartialEq + std::fmt::Debug + use<> {
    let registers: Vec<_> = Reg::all().map(|register| session.cpu().get(register)).collect();
    let mut data = vec![0; (session.heap().end - session.image().memory.data) as usize];
    session.memory().read(session.image().memory.data, &mut data).unwrap();
    let checksum = data.iter().fold(0u64, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    (session.cpu().pc, registers, session.report(), session.memory().mapped_bytes(), checksum)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_cutting_of_time_and_input_gives_the_same_run(input in "([0-9a]{0,12}\n){0,9}", slice in 1..30u64, chunk in 1..9usize) {
        let (image, config) = (image_of(READER), Config { checks: Checks::ALL, ..Config::default() });
        let mut whole = Vec::new();
        let (errors, diagnose) = (&mut io::sink(), &mut drop);
        let expected = run(&image, &config, &mut Streams { input: &mut input.as_bytes(), output: &mut whole, errors, diagnose });

        let mut session = Session::start(&image, &config, &mut Silent).unwrap();
        let mut chunks = input.as_bytes().chunks(chunk);
        while !session.has_ended() {
            let before = session.counts().instructions;
            if let Event::NeedsInput(_) = session.run_for(slice) {
                match chunks.next() {
                    Some(bytes) => session.push_input(bytes),
                    None => session.end_input(),
                }
            }
            prop_assert!(session.counts().instructions <= before + slice);
        }
        prop_assert_eq!((printed(session.take_output()), session.report()), (whole, expected.report));
    }
}

#[test]
fn a_restored_snapshot_repeats_the_run_on_every_engine() {
    let image = image_of(WORKER);
    for engine in [Engine::Interpreter, Engine::Jit] {
        let config = Config {
            engine,
            profile: true,
            cpu: mipskit_isa::CpuModel::preset("cached").unwrap(),
            ..Config::default()
        };
        let expected = run(&image, &config, &mut Silent);
        let mut session = Session::start(&image, &config, &mut Silent).unwrap();
        let mut moments = Vec::new();
        while session.run_for(100_003) != Event::Ended {
            moments.push((session.snapshot(), state(&session)));
        }
        for index in [5, 1, 7, 0, 3] {
            session.restore(&moments[index].0);
            assert_eq!(state(&session), moments[index].1, "{engine}");
            session.run_for(100_003);
            assert_eq!(state(&session), moments[index + 1].1, "{engine}");
        }
        session.run_to_end(&mut Silent);
        let finished = session.finish();
        assert_eq!((finished.report, finished.profile), (expected.report, expected.profile), "{engine}");
    }
}

struct Live;

impl Host for Live {
    fn read(&mut self, _: Wanted) -> Vec<u8> {
        panic!("a poll of a live keyboard must not wait")
    }

    fn write_stdout(&mut self, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn write_stderr(&mut self, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn diagnose(&mut self, _: Diagnostic) {}

    fn is_live(&self) -> bool {
        true
    }
}

#[test]
fn a_key_arrives_at_the_same_instruction_in_a_replay() {
    let image = image_of(
        "main: li $a0, 7\n li $v0, 32\n syscall
         poll: addiu $s0, $s0, 1\n lw $t0, 0xffff0000\n beqz $t0, poll\n lw $s1, 0xffff0004\n li $v0, 10\n syscall",
    );
    let config = Config::default();
    let mut session = Session::start(&image, &config, &mut Live).unwrap();
    let start = session.snapshot();
    assert_eq!(session.run_for(1000), Event::Sleep(std::time::Duration::from_millis(7)));
    while session.counts().instructions < 1000 {
        assert_eq!(session.run_for(77), Event::Tick);
    }
    session.push_input(b"k");
    session.run_to_end(&mut Live);
    let first = state(&session);
    assert!(session.cpu().get(Reg::S0) > 200 && session.cpu().get(Reg::S1) == u32::from(b'k'));
    session.restore(&start);
    session.run_to_end(&mut Live);
    assert_eq!(state(&session), first);
}

fn travel(debugger: &mut Debugger, is_forward: bool, goal: Option<Goal>) -> Pause {
    let mut go = || if is_forward { debugger.forward(goal) } else { debugger.backward(goal) };
    std::iter::repeat_with(&mut go).find(|pause| !pause.is_under_way()).unwrap()
}

#[test]
fn going_back_finds_each_kind_of_stop_far_behind_the_latest_snapshot() {
    let (image, config) = (image_of(WORKER), Config { checks: Checks::ALL, ..Config::default() });
    let [rare, marked, mix] = ["rare", "marked", "mix"].map(|name| image.symbol(name).unwrap().address);
    let mut debugger = Debugger::start(&image, &config, &mut Silent).unwrap();
    debugger.set_stops([rare.into()], Vec::new(), &[]);
    assert_eq!(travel(&mut debugger, true, None), Pause::Breakpoint);
    let at_rare = state(debugger.session());
    assert_eq!(travel(&mut debugger, true, None), Pause::Ended);
    let at_end = state(debugger.session());
    assert_eq!(travel(&mut debugger, false, None), Pause::Breakpoint);
    assert_eq!(state(debugger.session()), at_rare);

    let watchpoint = Watchpoint { bytes: marked..marked + 4, loads: false, stores: true };
    let condition = std::rc::Rc::new(|guest: &mipskit_machine::Guest| guest.cpu.get(Reg::S0) == 70_000);
    assert_eq!(travel(&mut debugger, true, None), Pause::Ended);
    assert_eq!(state(debugger.session()), at_end);
    let conditional = Breakpoint { address: mix, condition: Some(condition) };
    debugger.set_stops([conditional], vec![watchpoint.clone()], &[Resource::integer(Reg::S2)]);
    assert_eq!(travel(&mut debugger, false, None), Pause::Breakpoint);
    assert_eq!(debugger.session().cpu().get(Reg::S0), 70_000);
    let Pause::Register(change) = travel(&mut debugger, false, None) else { panic!("$s2 changes first") };
    assert_eq!((change.old, change.new, change.writer), (0, 5, debugger.address()));
    assert_eq!(travel(&mut debugger, false, None), Pause::Watchpoint(watchpoint));
    assert_eq!(travel(&mut debugger, false, None), Pause::Start);
}

/// A watched register makes the debugger test every instruction, so that run is the plain twin of a free one.
#[test]
fn running_freely_stops_where_watching_each_instruction_does() {
    let image =
        image_of(&WORKER.replace("mix:    andi", "mix:    lw $t0, 0xffff0008\n andi").replace("0x14000", "0x4000"));
    let [rare, outer, mix] = ["rare", "outer", "mix"].map(|name| image.symbol(name).unwrap().address);
    let stops_of = |checks, engine, registers: &[Resource]| {
        let config = Config { checks, engine, ..Config::default() };
        let mut debugger = Debugger::start(&image, &config, &mut Silent).unwrap();
        let condition = std::rc::Rc::new(|guest: &mipskit_machine::Guest| guest.cpu.get(Reg::S0) % 5000 == 7);
        let conditional = Breakpoint { address: mix + 12, condition: Some(condition) };
        debugger.set_stops([(rare + 4).into(), outer.into(), conditional], Vec::new(), registers);
        let (mut stops, finish) = (Vec::new(), Some(Goal::INSTRUCTION.within(1)));
        for (is_forward, last) in [(true, Pause::Ended), (false, Pause::Start)] {
            let mut pause = Pause::Tick;
            while pause != last {
                let goal = finish.filter(|_| debugger.session().guest().calls.depth() > 1);
                pause = travel(&mut debugger, is_forward, goal);
                stops.push((pause.clone(), debugger.position(), state(debugger.session())));
            }
        }
        stops
    };
    for checks in [Checks::OFF, Checks::ALL] {
        let expected = stops_of(checks, Engine::Interpreter, &[Resource::integer(Reg::K1)]);
        assert!(expected.len() > 30);
        for engine in [Engine::Interpreter, Engine::Jit] {
            assert_eq!(stops_of(checks, engine, &[]), expected, "{engine}");
        }
    }
}

#[test]
fn going_back_past_a_write_to_a_file_does_not_write_it_again() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let image = image_of(&format!(
        ".data\nname: .asciiz {log:?}\n.text
         main: la $a0, name\n li $a1, 9\n li $v0, 13\n syscall\n move $a0, $v0
         la $a1, name\n li $a2, 1\n li $v0, 15\n syscall\n li $v0, 16\n syscall\n jr $ra"
    ));
    let config = Config { allowed_folders: vec![folder.path().into()], ..Config::default() };
    let mut debugger = Debugger::start(&image, &config, &mut Silent).unwrap();
    for (is_forward, pause) in [(true, Pause::Ended), (false, Pause::Start), (true, Pause::Ended)] {
        assert_eq!(travel(&mut debugger, is_forward, None), pause);
        assert_eq!(std::fs::read(&log).unwrap().len(), 1);
    }
    debugger.restart();
    travel(&mut debugger, true, None);
    assert_eq!(std::fs::read(&log).unwrap().len(), 2);
}
