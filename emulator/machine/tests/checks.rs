//! The checks that need more than a case file can say: guarded arguments, lenient runs, and what messages name.

use mipskit_assembler::{Image, LinkOptions, Options, assemble, link};
use mipskit_diagnostics::Disk;
use mipskit_isa::{Reg, Resource};
use mipskit_machine::{CallSetup, Check, Checks, Config, Engine, Outcome, Report, Session, Silent, run};

fn image(source: &str) -> Image {
    let object = assemble("p.s", source.as_bytes(), &Options::default(), &Disk).object.unwrap();
    link(&[object], None, &LinkOptions::default(), &Disk).unwrap()
}

fn config() -> Config {
    let mut config = Config { checks: Checks::ALL, deny: true, ..Config::default() };
    config.limits.instructions = Some(1_000_000);
    config
}

/// Calls `f` with the arguments that `prepare` gives. Returns the report, and what is said of a missing return.
fn call(source: &str, prepare: impl FnOnce(&mut CallSetup, &Image) -> Vec<u32>) -> (Report, Option<String>) {
    let (image, config) = (image(source), config());
    let mut setup =
        CallSetup { function: image.symbol("f").unwrap().address, stack: vec![0; 16], ..Default::default() };
    let arguments = prepare(&mut setup, &image);
    setup.registers = [Reg::A0, Reg::A1].map(Resource::integer).into_iter().zip(arguments).collect();
    let mut session = Session::start_call(&image, &config, &mut Silent, &setup).unwrap();
    session.run_to_end(&mut Silent);
    (session.report(), session.missing_return().map(|diagnostic| diagnostic.message))
}

fn messages(report: &Report) -> Vec<&str> {
    report.violations.iter().map(|violation| &*violation.message).collect()
}

#[test]
fn every_byte_of_a_placed_argument_is_open_and_none_around_it() {
    for size in 0..9 {
        for offset in -9..size + 9 {
            let (report, _) = call("f: addu $a0, $a0, $a1\n lb $v0, 0($a0)\n jr $ra", |setup, _| {
                setup.place("argument 0", &[0; 3]);
                vec![setup.place("argument 1", &vec![0; size as usize]), offset as u32]
            });
            let is_outside = !(0..size).contains(&offset);
            assert_eq!(report.violations.len(), is_outside.into(), "offset {offset} of {size}");
            assert!(report.violations.iter().all(|it| it.kind == Check::Overrun && it.message.contains("argument 1")));
        }
    }
}

#[test]
fn a_guarded_label_closes_only_the_neighbours_that_the_function_cannot_know() {
    let overruns = |more_data: &str, code: &str| {
        let data = ".data\nbefore: .word 0, 0, 0\ntable: .word 1, 2, 3\nafter: .word 4, 5, 6";
        let source = format!("{data}\n{more_data}\n.text\nmain: lw $t0, after\n jr $ra\nf: {code}\n jr $ra");
        let (report, _) = call(&source, |setup, image| {
            setup.guard_label("table");
            vec![image.symbol("table").unwrap().address]
        });
        messages(&report).concat()
    };
    assert_eq!(
        overruns("", "lw $v0, 12($a0)"),
        "`f` reads 4 bytes at offset 12, past the end of `table`, which has 12 bytes"
    );
    assert!(overruns("", "ldc1 $f0, 12($a0)").contains("reads 8 bytes at offset 12, past the end"));
    assert!(overruns("", "sw $zero, -4($a0)").contains("writes 4 bytes at offset -4, before the start"));
    assert_eq!(overruns("", "lw $v0, 0($a0)\n lw $v0, 8($a0)"), "");
    assert_eq!(overruns("", "lw $v0, after\n la $t0, before\n lw $v0, 8($t0)"), "");
    assert_eq!(overruns("", "li $t0, 4\n lw $v0, after($t0)"), "");
    assert_eq!(overruns("pointer: .word after", "lw $t0, pointer\n lw $v0, 0($t0)"), "");
}

#[test]
fn a_function_without_its_return_is_told_so() {
    let told = |source: &str| call(source, |_, _| vec![3]).1.unwrap_or_default();
    assert_eq!(told("f: li $v0, 1"), "`f` has no `jr $ra` at its end, so it runs on past the last instruction");
    assert!(told("f: li $v0, 1\nmain: li $v0, 10\n syscall").ends_with("runs on into `main`"));
    assert!(
        told("f: beqz $a0, out\n b loop\nout: jr $ra\nloop: addi $a0, $a0, -1\n bnez $a0, loop").starts_with("`f`")
    );
    assert!(told("f: move $t9, $ra\n jal g\n jr $t9\ng: nop\nmain: jr $ra").starts_with("`g` has no"));
    assert_eq!(told("f: li $v0, 1\n jr $ra\nmain: nop"), "");
    assert_eq!(told("f: li $v0, 10\n syscall\nmain: jr $ra"), "");
    assert_eq!(told("f: bnez $a0, bad\n jr $ra\nbad: jal quit\nquit: li $v0, 10\n syscall"), "");
}

#[test]
fn a_lenient_run_tolerates_only_what_spim_guarantees() {
    let verdicts = |source: &str| {
        let report = run(&image(source), &Config { lenient: true, ..config() }, &mut Silent).report;
        (report.outcome, report.violations.iter().map(|it| (it.kind, it.tolerated)).collect::<Vec<_>>())
    };
    let both = vec![(Check::Uninitialized, true), (Check::CalleeSaved, true)];
    assert_eq!(
        verdicts("main: addiu $s0, $t0, 1\n move $a0, $s0\n li $v0, 1\n syscall\n jr $ra"),
        (Outcome::Exit, both)
    );
    let fails = |check| (Outcome::Violation, vec![(check, false)]);
    assert_eq!(verdicts("main: jal f\n break\nf: li $s0, 1\n jr $ra"), fails(Check::CalleeSaved));
    assert_eq!(verdicts("main: addiu $sp, $sp, -4\n lw $t0, 0($sp)\n beqz $t0, main"), fails(Check::Uninitialized));
    assert_eq!(verdicts("main: beqz $v0, main"), fails(Check::Uninitialized));
}

#[test]
fn a_case_sets_and_reads_registers_and_memory_around_main() {
    let image = image(".data\nx: .word 0\n.text\nmain: lw $t0, x\n addu $v0, $t0, $a0\n beq $v0, $t1, main\n jr $ra");
    for engine in Engine::ALL {
        let config = Config { engine, ..config() };
        let mut session = Session::start(&image, &config, &mut Silent).unwrap();
        session.run_to_main();
        session.set_register(Resource::integer(Reg::A0), 40);
        session.set_register(Resource::integer(Reg::T1), 0);
        assert!(session.set_memory(image.symbol("x").unwrap().address, &2u32.to_le_bytes()));
        assert!(!session.set_memory(0, &[0]));
        session.run_to_end(&mut Silent);
        assert_eq!(session.report().outcome, Outcome::Exit);
        assert_eq!(session.final_register(Resource::integer(Reg::V0)), 42);
    }
}

#[test]
fn a_function_that_is_called_only_through_a_register_has_its_own_name() {
    let source = "main: jal first\n la $t0, second\n jalr $t0\n break\nfirst: jr $ra\nsecond: li $s0, 4\n jr $ra";
    let report = run(&image(source), &config(), &mut Silent).report;
    assert_eq!(messages(&report), ["`second` returns without restoring $s0"]);
    assert_eq!(report.violations[0].function, "second");
}

#[test]
fn the_engines_agree_on_unusual_jumps() {
    let sources = [
        include_str!("../../../conformance/cases/check/ok_call_by_jump.s"),
        include_str!("../../../conformance/cases/check/ok_coroutines.s"),
        include_str!("../../../conformance/cases/check/ok_unwinder.s"),
        include_str!("../../../conformance/cases/check/saved_in_coroutine.s"),
    ];
    for (image, checks) in sources.map(image).iter().flat_map(|image| [(image, Checks::CALLS), (image, Checks::ALL)]) {
        let reports = Engine::ALL
            .map(|engine| run(image, &Config { engine, checks, deny: false, ..config() }, &mut Silent).report);
        assert_eq!(reports[0].outcome, Outcome::Exit);
        assert!(reports.iter().all(|report| *report == reports[0]), "{reports:#?}");
    }
}
