//! Whole programs that reach the engines' own limits, or go wrong long after they became hot.

use mipskit_assembler::{Image, LinkOptions, Options, assemble, link};
use mipskit_diagnostics::Disk;
use mipskit_isa::CpuModel;
use mipskit_machine::{Check, Config, Engine, FaultKind, Outcome, Report, Silent, run};
use pretty_assertions::assert_eq;

const EXIT: &str = "li $v0, 17\n syscall\n";

pub fn image_of(text: &str) -> Image {
    let assembled = assemble("case.s", text.as_bytes(), &Options::default(), &Disk);
    link(
        &[assembled.object.unwrap_or_else(|| panic!("{:?}", assembled.diagnostics))],
        None,
        &LinkOptions::default(),
        &Disk,
    )
    .unwrap()
}

/// Returns the report, which must be the same from every engine, as must the profile.
pub fn agreed_report(image: &Image, config: &Config) -> Report {
    let [first, others @ ..] = Engine::ALL.map(|engine| {
        let host = &mut Silent;
        run(image, &Config { engine, profile: true, ..config.clone() }, host)
    });
    for other in others {
        assert_eq!(first.report, other.report);
        assert!(first.profile == other.profile);
    }
    first.report
}

fn report_of(text: &str) -> Report {
    agreed_report(&image_of(text), &Config::default())
}

#[test]
fn recursion_deeper_than_the_activations_that_are_kept_comes_back() {
    let report = report_of(&format!(
        "main: li $a0, 400000\n jal down\n li $a0, 400000\n jal down\n li $a0, 7\n {EXIT}
         down: beqz $a0, out\n addiu $sp, $sp, -8\n sw $ra, 0($sp)\n addiu $a0, $a0, -1\n jal down
               lw $ra, 0($sp)\n addiu $sp, $sp, 8
         out:  jr $ra"
    ));
    assert_eq!((report.exit, report.violations.len(), report.max_stack_bytes), (7, 0, Some(3_200_000)));
}

#[test]
fn endless_recursion_overflows_the_guests_stack() {
    let report = report_of("main: addiu $sp, $sp, -16\n sw $ra, 0($sp)\n jal main");
    assert_eq!(report.fault.map(|fault| (fault.kind, fault.line)), Some((FaultKind::StackOverflow, 2)));
}

#[test]
fn jal_as_a_goto_runs_to_the_limit() {
    let mut config = Config::default();
    config.limits.instructions = Some(1_000_001);
    let report = agreed_report(&image_of("main: addiu $t0, $t0, 1\n jal main"), &config);
    assert_eq!((report.outcome, report.instructions), (Outcome::Limit, 1_000_001));
}

#[test]
fn a_function_that_went_hot_long_ago_is_still_checked() {
    let report = report_of(&format!(
        "main:  li $s1, 100000
         again: jal outer\n addiu $s1, $s1, -1\n bnez $s1, again\n li $a0, 0\n {EXIT}
         outer: addiu $sp, $sp, -8\n sw $ra, 0($sp)\n jal inner\n lw $ra, 0($sp)\n addiu $sp, $sp, 8\n jr $ra
         inner: sltiu $t0, $s1, 10\n addu $s0, $s0, $t0\n jr $ra"
    ));
    let violations: Vec<_> = report.violations.iter().map(|it| (it.kind, it.function.as_str())).collect();
    assert_eq!(violations, [(Check::CalleeSaved, "inner")]);
}

#[test]
fn a_hot_loop_faults_at_either_end_of_the_address_space() {
    for (address, offset) in [(0, -0x8000), (-4, 0x7ffc)] {
        let report = report_of(&format!(
            "main: li $t0, 100000\n li $t1, {address}\n move $t2, $sp\n addiu $t2, $t2, -0x7ffc
             loop: addiu $t0, $t0, -1\n movz $t2, $t1, $t0\n sw $t0, {offset}($t2)\n j loop"
        ));
        assert_eq!(report.fault.map(|fault| (fault.kind, fault.line)), Some((FaultKind::Unmapped, 7)));
    }
}

#[test]
fn a_program_may_outgrow_the_cache_of_translations() {
    let mut words = vec![0x2409_0002]; // li $t1, 2
    words.extend(vec![0x8ba8_0001; 200_000]); // lwl $t0, 1($sp)
    // addiu $t1, $t1, -1; beqz $t1, +3; nop; j second word; nop; li $v0, 4001; syscall
    words.extend([0x2529_ffff, 0x1120_0003, 0, 0x0810_0001, 0, 0x2402_0fa1, 0x0000_000c]);
    let report = agreed_report(&Image::from_words(&words), &Config { cpu: CpuModel::cached(), ..Config::default() });
    assert_eq!((report.outcome, report.loads), (Outcome::Exit, 400_000));
}

/// Every other page of a large mapping is made read-only, which is more than the host is asked to mirror.
#[test]
fn memory_may_be_protected_page_by_page() {
    let report = report_of(&format!(
        "main:  li $a0, 0\n li $a1, 0x1000000\n li $a2, 3\n li $a3, 0x802\n li $v0, 4210\n syscall
                move $s0, $v0\n move $s1, $v0\n li $s2, 2048
         page:  li $t0, 100
         spin:  sw $s2, 0($s1)\n addiu $t0, $t0, -1\n bnez $t0, spin
                move $a0, $s1\n li $a1, 4096\n li $a2, 1\n li $v0, 4125\n syscall
                addiu $s1, $s1, 8192\n addiu $s2, $s2, -1\n bnez $s2, page
                lw $a0, 8192($s0)\n {EXIT}"
    ));
    assert_eq!((report.outcome, report.exit), (Outcome::Exit, (2047 % 256) as u8));
}
