//! The CPU models, on programs short enough to be timed by hand.

use mipskit_isa::CpuModel;
use mipskit_machine::{Checks, Config, Report};

use crate::extremes::{agreed_report, image_of};

/// Runs `code`, which has semicolons between its lines, and `$s0` points at data.
fn report_on(cpu: &str, code: &str) -> Report {
    let cpu = CpuModel::preset(cpu).unwrap_or_else(|| CpuModel::from_toml(cpu).unwrap());
    let text = format!(
        ".data\n.align 6\ndata: .word data, data\n.space 4096\n.text\nmain: la $s0, data\n nop\n nop\n{}\n\
         li $v0, 10\n nop\n nop\n syscall",
        code.replace(';', "\n")
    );
    let report = agreed_report(&image_of(&text), &Config { cpu, checks: Checks::OFF, ..Config::default() });
    let stalls: u64 = report.stalls.by_cause().iter().map(|(_, cycles)| cycles).sum();
    assert_eq!((report.status(), report.cycles), (0, report.instructions + 4 + stalls), "{code}");
    report
}

fn assert_stalls(cpu: &str, cases: &[(&str, u64)]) {
    let beyond_instructions = |report: Report| report.cycles - report.instructions;
    let of_frame = beyond_instructions(report_on(cpu, ""));
    for &(code, stalls) in cases {
        assert_eq!(beyond_instructions(report_on(cpu, code)) - of_frame, stalls, "{code}");
    }
}

#[test]
fn a_mul_holds_the_whole_4kc() {
    assert_stalls("classic", &[("mul $t0, $t1, $t2; addu $t3, $t1, $t1", 0)]);
    assert_stalls(
        "4kc",
        &[
            ("mul $t0, $t1, $t2; addu $t3, $t1, $t1", 2),
            ("mul $t0, $t1, $t2; addu $t3, $t0, $t1", 3),
            ("mult $t1, $t2; mflo $t0; addu $t3, $t0, $t1", 2),
            ("divu $s0, $s0; mflo $t0", 33),
        ],
    );
}

#[test]
fn the_24kf_has_the_latencies_units_and_bypasses_of_gccs_description() {
    assert_stalls(
        "24kf",
        &[
            ("lw $t0, 0($s0); addu $t1, $t0, $t0", 1),
            ("lw $t0, 0($s0); lw $t1, 0($t0)", 2),
            ("lw $t0, 0($s0); sw $t0, 0($s0)", 1),
            ("addiu $t0, $s0, 4; sw $t1, 0($t0)", 1),
            ("addiu $t0, $s0, 4; lwc1 $f0, 0($t0)", 0),
            ("mul $t0, $t1, $t2; addu $t3, $t0, $t1", 4),
            ("mul $t0, $s0, $s0; mul $t1, $s0, $s0; mul $t2, $s0, $s0", 0),
            ("mul $t0, $s0, $s0; mul $t1, $s0, $s0; mul $t2, $s0, $s0; mul $t3, $s0, $s0", 2),
            ("mult $t1, $t2; madd $t1, $t2; mflo $t0; addu $t3, $t0, $t1", 4),
            ("mtlo $t1; madd $t1, $t2", 1),
            ("mul $t0, $t1, $t2; div $s0, $s0; mult $t1, $t2", 4 + 35),
            ("lwc1 $f0, 0($s0); add.s $f2, $f0, $f0", 2),
            ("mul.d $f0, $f2, $f2; mul.d $f4, $f2, $f2", 1),
            ("div.s $f0, $f2, $f2; add.s $f4, $f2, $f2", 13),
            ("div.d $f0, $f2, $f2; lwc1 $f4, 0($s0)", 28),
            ("rsqrt.d $f0, $f2; add.d $f4, $f0, $f0", 34),
            ("rsqrt.d $f0, $f2; add.d $f4, $f2, $f2", 30),
            ("c.eq.s $f0, $f0; movt.s $f2, $f4, 0", 0),
        ],
    );
}

#[test]
fn without_forwarding_a_result_waits_for_its_write_back() {
    for cpu in ["forwarding = false", "base = 'textbook'\nforwarding = false"] {
        assert_stalls(
            cpu,
            &[
                ("addu $t0, $s0, $s0; addu $t1, $t0, $t0", 2),
                ("addu $t0, $s0, $s0; nop; addu $t1, $t0, $t0", 1),
                ("lw $t0, 0($s0); addu $t1, $t0, $t0", 2),
                ("lw $t0, 0($s0); beq $t0, $zero, main", 2),
            ],
        );
    }
}

#[test]
fn each_predictor_makes_its_own_mistakes_in_a_nested_loop() {
    let code =
        "li $t0, 3; outer: li $t1, 10; inner: addiu $t1, $t1, -1; bnez $t1, inner; addiu $t0, $t0, -1; bnez $t0, outer";
    for (kind, mispredicted) in [("not-taken", 29), ("backward-taken", 4), ("one-bit", 8), ("two-bit", 6)] {
        let report = report_on(&format!("[predictor]\nkind = '{kind}'\npenalty = 3"), code);
        let branches = report.branches.unwrap();
        assert_eq!((branches.count, branches.mispredicted, report.stalls.branch), (33, mispredicted, 3 * mispredicted));
    }
}

#[test]
fn a_cache_counts_its_hits_and_misses() {
    let words = |offsets: &[u32]| offsets.iter().map(|offset| format!("lw $t0, {offset}($s0);")).collect::<String>();
    let cases = [
        ("bytes = 8\nways = 'all'", words(&[0, 4, 0, 8, 0]), (2, 3)),
        ("bytes = 8\nways = 'all'\nreplacement = 'fifo'", words(&[0, 4, 0, 8, 0]), (1, 4)),
        ("bytes = 256\nways = 1", words(&[0, 256, 0, 256]), (0, 4)),
        ("bytes = 256\nways = 'all'", words(&[0, 256, 0, 256]), (2, 2)),
        ("ways = 1", "ldc1 $f0, 0($s0); lw $t0, 4($s0)".into(), (1, 2)),
    ];
    for (keys, code, expected) in cases {
        let caches = report_on(&format!("[dcache]\nline-bytes = 4\n{keys}"), &code).caches.unwrap();
        assert_eq!((caches.icache, caches.dcache.map(|it| (it.hits, it.misses))), (None, Some(expected)), "{keys}");
    }
}
