//! Tests `mipskit debug`, `--trace`, `--profile` and `--folded`.

use std::io::Write;

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::Folder;

const SUM: &str = "\
        .data
total:  .word 0
        .text
main:   addiu $sp, $sp, -8
        sw    $ra, 4($sp)
again:  li    $v0, 5
        syscall
        move  $a0, $v0
        jal   add_to_total
        bnez  $a0, again
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra

add_to_total:
        lw    $t0, total
        addu  $t0, $t0, $a0
        sw    $t0, total
        jr    $ra
";

/// Runs the debugger, and checks that each command of `dialogue` prints the text that goes with it.
fn converse(files: &[(&str, &str)], arguments: &str, dialogue: &[(&str, &str)]) {
    let folder = Folder::with(files);
    let mut child = folder.command(&format!("debug {arguments}")).spawn().unwrap();
    let script: String = dialogue.iter().map(|(command, _)| format!("{command}\n")).collect();
    child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let answers: Vec<_> = output.split("(mipskit) ").skip(1).collect();
    assert_eq!(answers.len(), dialogue.len() + 1, "{output}");
    for ((command, wanted), answer) in dialogue.iter().zip(answers) {
        assert!(answer[command.len()..].contains(wanted), "`{command}` should print `{wanted}`:\n{output}");
    }
}

#[test]
fn going_back_many_instructions_lands_where_single_steps_would() {
    let dialogue = [
        ("stepi 200000", "p.s:3"),
        ("backi 150001", "p.s:2"),
        ("cycles", "49,999 instructions"),
        ("print $t0", "25000"),
        ("backi 60000", "back at the start"),
    ];
    converse(&[("p.s", "main: li $t0, 1\nloop: addiu $t0, $t0, 1\nj loop")], "p.s", &dialogue);
}

#[test]
fn going_back_keeps_the_input_and_the_users_changes() {
    let dialogue = [
        ("break add_to_total", "p.s:16"),
        ("continue", "breakpoint 1"),
        ("stack", "4($sp)  0x00400018  __start+24      saved $ra"),
        ("set $a0 = 100", "100"),
        ("continue 2", "=>   16"),
        ("print total", "120"),
        ("delete", ""),
        ("continue", "exited with status 0"),
        ("watch total", "watching 4 bytes"),
        ("rewind 2", "holds 120"),
        ("previous 2", "=>   17"),
        ("finish", "changed 0x10010000 (total) from 120 to 123"),
        ("restart", "=>    4"),
        ("continue", "from 0 to 1"),
    ];
    converse(&[("p.s", SUM), ("input", "1\n20\n3\n")], "p.s --input input", &dialogue);
}

#[test]
fn it_stops_before_a_bad_return_and_can_back_out_of_a_fault() {
    let source = "main: jal f\n li $t0, 0\n lw $t0, ($t0)\nf: li $s0, 1\n jr $ra";
    let dialogue = [
        ("continue", "stopped at the violation\nf at p.s:5"),
        ("backtrace", "#1  main at p.s:1"),
        ("continue", "cannot go on"),
        ("back", "=>    2"),
        ("rewind", "back at the start"),
    ];
    converse(&[("p.s", source)], "p.s", &dialogue);
}

#[test]
fn it_steps_by_lines_of_c_and_passes_over_the_library() {
    let source = "#include <stdio.h>\nint twice(int n) {\n  return 2 * n;\n}\nint main(void) {\n  puts(\"hi\");\n  return twice(4);\n}\n";
    let dialogue = [
        ("break 6", "main at p.c:6"),
        ("continue", "=>    6"),
        ("step", "=>    7"),
        ("step", "twice at p.c"),
        ("back", "=>    7"),
        ("continue", "exited with status 8"),
    ];
    converse(&[("p.c", source)], "p.c", &dialogue);
}

#[test]
fn it_starts_in_main_even_if_the_first_line_holds_a_call() {
    let source = "int twice(int n) { return 2 * n; }\nint main(void) { return twice(4); }\n";
    converse(&[("p.c", source)], "p.c", &[("backtrace", "#0  main at p.c:2"), ("step", "twice at p.c:1")]);
}

#[test]
fn a_backtrace_after_the_exit_says_that_no_call_is_under_way() {
    let dialogue = [("continue", "exited with status 3"), ("bt", "no call is under way"), ("back", "main at p.c")];
    converse(&[("p.c", "int main(void) {\n  return 3;\n}\n")], "p.c", &dialogue);
}

#[test]
fn it_watches_a_register_and_tests_conditions_in_both_directions() {
    let dialogue = [
        ("break add_to_total if $a0 > 5 && total == 1", "if $a0 > 5"),
        ("continue", "breakpoint 1"),
        ("print $a0", "20"),
        ("watch $v0", "2: watching $v0"),
        ("continue 2", "main at p.s:7 changed $v0 from 5 to 3"),
        ("rewind", "about to change $v0 from 5 to 3"),
        ("delete 2", ""),
        ("rewind", "breakpoint 1"),
        ("print total+0($zero)", "holds 0x00000001"),
        ("print (4($sp) - 24 == __start) + ($a0 << 1)", "41"),
        ("set $f2.d = 0.1", "0.1"),
        ("help addi", "addi $rt, $rs, constant\n    Add immediate"),
        ("help bge", "if `rs >= rt` as signed"),
    ];
    converse(&[("p.s", SUM), ("input", "1\n20\n3\n")], "p.s --input input", &dialogue);
}

#[test]
fn it_knows_the_variables_of_c_by_name_with_every_back_end() {
    let source = "\
enum colour { RED, GREEN };
struct node { int value; struct node *next; enum colour colour; signed small : 3; };
double scale = 1.5;
int sum(struct node *list, int depth) {
  if (!list) return 0;
  return list->value + sum(list->next, depth + 1);
}
int main(void) {
  struct node last = {7, 0, GREEN, -2}, first = {5, &last, RED, 1};
  char word[8] = \"hi\";
  int n = 2, later, row[n];
  row[0] = 4, row[1] = 6;
  {
    int n = 9;
    later = sum(&first, n);
  }
  return later * scale;
}
";
    let dialogue = [
        ("break sum if list && list->colour == GREEN", "sum at p.c:5"),
        ("continue", "breakpoint 1"),
        ("print *list", "{value = 7, next = NULL, colour = GREEN, small = -2}"),
        ("print depth * scale + 1", "= 16.0"),
        ("up", "#1  sum at p.c:6"),
        ("print list->next->value - list->value", "= 2"),
        ("up", "main at p.c:15"),
        ("locals", "word = \"hi\"\nn = 9\n"),
        ("print later", "(never written)"),
        ("print row", "= {4, 6}"),
        ("set last.small = 3", "= 3"),
        ("set last.value = 'A'", "= 65"),
        ("watch later", "watching later, 4 bytes"),
        ("continue", "to 70"),
        ("rewind", "about to store to later"),
        ("delete", ""),
        ("break 17", "main at p.c:17"),
        ("continue", "breakpoint 3"),
        ("print n", "n = 2"),
    ];
    for backend in ["registers", "stack"] {
        converse(&[("p.c", source)], &format!("p.c --backend {backend}"), &dialogue);
    }
}

#[test]
fn a_step_back_stops_in_each_call_of_a_function_of_one_line() {
    let source = "int down(int n) { return n ? 1 + down(n - 1) : 0; }\nint main(void) {\n  return down(3);\n}\n";
    let dialogue = [
        ("break down if n == 0", "down at p.c:1"),
        ("continue", "breakpoint 1"),
        ("back", "down at p.c:1"),
        ("print n", "n = 1"),
        ("back 2", "down at p.c:1"),
        ("print n", "n = 3"),
        ("back", "main at p.c:3"),
    ];
    converse(&[("p.c", source)], "p.c", &dialogue);
}

#[test]
fn a_trace_and_a_profile_account_for_the_whole_run() {
    let folder = Folder::with(&[("p.s", SUM)]);
    let (_, _, trace) = folder.run("run p.s --trace --report r.json");
    let report: Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    let cycles: Vec<u64> = trace.lines().filter_map(|line| line.split_whitespace().next()?.parse().ok()).collect();
    assert_eq!((&report["instructions"], &report["cycles"]), (&cycles.len().into(), &cycles[cycles.len() - 1].into()));
    assert!(trace.contains("$t0 = 0  [load-use +1]") && trace.contains("0 to 0x10010000 (total)"), "{trace}");

    let (_, folded, profile) = folder.run("run p.s --profile --folded -");
    let rows: Vec<(&str, u64)> = folded
        .lines()
        .map(|line| line.split_once(' ').map(|(chain, count)| (chain, count.parse().unwrap())).unwrap())
        .collect();
    let draining = 4;
    assert_eq!(report["cycles"], rows.iter().map(|row| row.1).sum::<u64>() + draining);
    assert_eq!(rows.last(), Some(&("__start;main;add_to_total", 8)));
    assert!(
        profile.lines().any(|row| row.trim_start().starts_with("8 ") && row.ends_with("add_to_total")),
        "{profile}"
    );
}

#[test]
fn a_backtrace_through_an_inlined_fast_path_names_the_line_of_the_call() {
    let source = "#define FOUR(x) x x x x
        volatile int seen, *nowhere;
        void put(int n) {
            if (__builtin_expect(n < 50, 1)) { seen = n; return; }
            FOUR(FOUR(FOUR(seen += n;))) *nowhere = n;
        }
        int main(void) {
            for (int i = 0; i < 99; i++) put(i);
        }";
    let (_, _, error) = Folder::with(&[("p.c", source)]).run("run p.c");
    assert!(error.contains("in put at p.c:5") && error.contains("called from main at p.c:8"), "{error}");
}
