use mipskit_assembler::{Options, assemble};
use mipskit_diagnostics::Diagnostic;

use crate::{Texts, linked};

fn diagnostics(text: &[u8]) -> Vec<Diagnostic> {
    let files = Texts(&[("one.inc", ".include \"two.inc\""), ("two.inc", ".include \"one.inc\"")]);
    let assembled = assemble("a.s", text, &Options { alone: true, ..Options::default() }, &files);
    let from_linker = assembled.object.and_then(|object| linked(&[object]).err());
    assembled.diagnostics.into_iter().chain(from_linker.unwrap_or_default()).collect()
}

/// Each entry is a source, and the words that its first message must contain.
const MISTAKES: &[(&str, &[&str])] = &[
    ("addd $t0, $t1, $t2", &["unknown instruction `addd`", "did you mean `add`?"]),
    ("sycall", &["did you mean `syscall`?"]),
    (".asciz \"a\"\n.wrod 1", &["did you mean `.word`?"]),
    (".data\nx: word 1", &["a directive starts with a dot: `.word`"]),
    ("loop\nnop", &["a label ends with a colon"]),
    ("nop ; wait here", &["comments start with `#`"]),
    ("nop // wait", &["comments start with `#`"]),
    ("li $to, 1", &["unknown register `$to`", "did you mean `$t0`?"]),
    ("li T0, 1", &["did you mean `$t0`?"]),
    ("add $t0, $t0, s1\n.data\ns1: .word 1", &["error", "found `s1`"]),
    ("li $s9, 1", &["there are only `$s0` to `$s7`"]),
    ("lw $t0, 4($SP)", &["did you mean `$sp`?"]),
    ("addi $t0, $t1, $t2", &["expected a constant, found `$t2`", "`add` takes a register"]),
    ("move $t0, 5", &["`li` loads a constant"]),
    ("lw $t0, $t1", &["`0($t1)`"]),
    ("lw $t0", &["needs more operands", "`lw $rt, offset($base)`"]),
    ("sll $t0, $t0, 32", &["from 0 to 31"]),
    ("add.d $f1, $f2, $f4", &["an even register"]),
    ("loop: j lopo", &["undefined symbol `lopo`", "did you mean `loop`?"]),
    ("b 1f", &["there is no `1:` after this"]),
    ("x: nop\nx: nop", &["`x` is defined twice", "the first definition is here"]),
    (".data\nmain: li $v0, 10", &["put `.text` before it"]),
    (".data\nx: .word 0\n.text\nj x", &["`x` is in a data segment"]),
    ("b far\n.space 200000\nfar: nop", &["too far away for a branch"]),
    (".data\n.asciiz \"open", &["no closing quote"]),
    (".data\n.word \"text\"", &["a string goes in `.ascii`"]),
    ("li $t0, \u{2013}1", &["an en dash", "replace it with `-`"]),
    (".data\n.asciiz \u{201c}a\u{201d}", &["a curly quote", "replace it with `\"`"]),
    ("li\u{a0}$t0, 1", &["a no-break space"]),
    ("li $t0, 1 / 0", &["division by zero"]),
    ("/* open", &["no closing `*/`"]),
    (".macro m\nnop", &["the file ends inside this body"]),
    (".macro m (%a)\nli %a, $t0\n.end_macro\nm ($t1)", &["in the macro used here"]),
    (".macro m (%a)\n.end_macro\nm", &["takes 1 argument, not 0"]),
    (".set noreorder\njr $ra\nli $v0, 1", &["warning", "`.set noreorder` is ignored"]),
    (".data\n.byte 300", &["warning", "300 is cut to 8 bits"]),
    (".data\n.word 3-4", &["warning", "this sign starts the next value"]),
    (".data:", &["warning", "takes no colon"]),
    (".data\n.ascii \"a\nb\"", &["warning", "goes on in the next line"]),
    (".data\n.ascii \"a\nb\"\n.text\naddd", &["warning", "a.s:2"]),
    ("li $t0, 1 << 4 - 1", &["warning", "not as in C or mipsy"]),
    (".eqv A A+1\nli $t0, A", &["holds the name itself"]),
    ("count: .word 3\nmain: lw $t0, count", &["warning", "`count` is data", "put `.data` before"]),
    (".data\n.word 1\n.text\nmain: la $a0, hi\nhi: .asciiz \"hi\"", &["warning", "`hi` is data"]),
    ("f: jr $ra\nMain: jal f", &["warning", "`Main` is not `main`"]),
    ("move $zero, $t0", &["warning", "`$zero` is always 0"]),
    ("lw $0, 4($sp)", &["warning", "`$zero` is always 0"]),
    ("li $zero, 100000", &["warning", "`$zero` is always 0"]),
    ("main: j f\nli $v0, 10\nsyscall\nf: li $v0, 1\njr $ra", &["warning", "a call is written `jal f`"]),
    ("j handler\n.ktext\nhandler: eret", &["warning", "no jump reaches"]),
    (".data\n.word 1", &["the program has no instructions"]),
    (".text 0x400000\nnop\n.text 0x400000\nnop", &["overlaps"]),
    (".module fp=32\n.text 1", &["subsection"]),
    (".include \"none.inc\"", &["cannot include `none.inc`"]),
    // Each of these would otherwise take all the time or memory that there is.
    (".include \"one.inc\"", &["`one.inc` includes itself"]),
    (".macro m\nm\n.endm\nm", &["nest more than 100 deep"]),
    (".rept 100000\n.rept 100000\nnop\n.endr\n.endr", &["expand to more than"]),
    (".macro m x\nm \\x\\x\n.endm\nm 1", &["expand to more than"]),
    (".data\n.space 2000000000", &["larger than the limit of 1 GiB"]),
    (".data\n.word 1:100000000", &["past the limit of 256 MiB"]),
    ("start: .space 1 + end - start\nend:", &["do not settle"]),
];

#[test]
fn each_mistake_is_named() {
    let unnamed = MISTAKES.iter().filter_map(|(text, wanted)| {
        let shown = diagnostics(text.as_bytes()).first().map(Diagnostic::to_string).unwrap_or_default();
        (!wanted.iter().all(|words| shown.contains(words))).then(|| format!("{text}\nwanted {wanted:?} in\n{shown}\n"))
    });
    let unnamed: String = unnamed.collect();
    assert!(unnamed.is_empty(), "{unnamed}");
}

/// Each of these sources is correct, but close to a mistake that gets a warning.
const RIGHT: &[&str] = &[
    ".set noreorder\nnop\n.set reorder\njr $ra\nli $v0, 1",
    ".set noreorder\njr $ra\nnop",
    "main: sll $0, $0, 0\nsll $0, $0, 3\nadd $0, $0, $0\nsw $0, 0($sp)\ndiv $0, $t0, $t1\nmtc1 $0, $f0\njalr $0, $ra",
    "main: lw $t0, table\njr $t0\ntable: .word main",
    "main: .word 0x03e00008",
    "main: jal Main\nMain: jr $ra",
    "main: j f\nf: li $v0, 1\njr $ra",
    "main: la $ra, back\nj f\nback: li $v0, 10\nsyscall\nf: li $v0, 1\njr $ra",
    "main: j done\nli $v0, 0\njr $ra\ndone: lw $ra, 0($sp)\naddiu $sp, $sp, 8\njr $ra",
    "main: j done\nli $v0, 0\nsyscall\ndone: li $v0, 10\nsyscall\nf: jr $ra",
    "li $t0, (1 << 4) - 1\nli $t0, 1 << 4 | 2 * 3 << 1\n.data\n.word 10-2*3, (3-4)\n.space 10-2",
];

#[test]
fn right_code_gets_no_warning() {
    for text in RIGHT {
        assert_eq!(diagnostics(text.as_bytes()), [], "{text}");
    }
}

#[test]
fn a_misspelt_label_is_reported_with_the_other_errors() {
    let lines: Vec<u32> =
        diagnostics(b"loop: addd\nj lopo\nli $t0").iter().map(|it| it.excerpt.as_ref().unwrap().line).collect();
    assert_eq!(lines, [1, 2, 3]);
}

#[test]
fn a_comment_may_hold_any_byte() {
    assert_eq!(diagnostics(b"nop # \0 \xff\n"), []);
}

#[test]
fn a_file_that_is_not_text_is_named() {
    for text in [&b"n\0o\0p\0"[..], b"#\0 \0a\0"] {
        assert!(diagnostics(text)[0].message.contains("zero byte"));
    }
}
