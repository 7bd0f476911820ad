//! Tests which dialect a program is taken for, and how it is then started.

use mipskit_assembler::Dialect::{Mars, Spim};
use mipskit_assembler::Entry::{Stub, Usual};
use mipskit_assembler::{Options, assemble, guess_dialect};

use crate::{Texts, image, word};

const EXIT: &str = "\nli $v0, 10\nsyscall\n";

#[test]
fn a_program_is_mars_s_only_if_no_other_could_assemble_it() {
    let files = Texts(&[("macros.asm", ".eqv N 1"), ("shared.inc", ".eqv N 1")]);
    for (text, dialect, entry) in [
        ("main: nop # .eqv and .macro", Spim, Stub),
        ("main: subi $t0, $t0, 1", Mars, Usual),
        ("main: li t0, 1", Mars, Usual),
        ("main: ADD $t0, $t0, $t0", Mars, Usual),
        ("main: ADD $t0, $t0, $t0\njr $ra", Spim, Stub),
        ("nop", Mars, Usual),
        (".include \"macros.asm\"\nmain: nop", Mars, Usual),
        (".include \"shared.inc\"\nmain: nop", Spim, Stub),
        (".eqv N 1\nmain: li.s $f0, 1.0", Spim, Stub),
        (".eqv N 1\nmain: begin", Spim, Stub),
        (".eqv N 1\nmain: jr $ra", Mars, Stub),
        (".eqv N 1\nf: jr $ra\nmain: jal f", Mars, Stub),
        (".eqv N 1\nj main\nf: jr $ra\nmain: jal f", Mars, Usual),
        (".eqv N 1\nnop\njal main\nli $v0, 10\nsyscall\nmain: jr $ra", Mars, Usual),
        (".data\nx: 1, 2\n.text\nmain: nop", Mars, Usual),
        (".data\nmain: nop", Spim, Stub),
    ] {
        let source = [text, EXIT].concat();
        let options = Options { alone: true, ..Options::default() };
        let guess = guess_dialect(&options, |options| vec![assemble("a.s", source.as_bytes(), options, &files)]);
        assert_eq!((guess.dialect, guess.entry), (dialect, entry), "{text}");
    }
}

#[test]
fn mars_takes_an_eqv_out_of_its_macro_and_skips_words_after_an_address() {
    let text = ".macro unused\n.eqv N 4\n.end_macro\n.data 0x10010008 here\nx: .word N\n.text\nnop";
    assert_eq!(word(&image(Mars, text), "x"), 4);
}

#[test]
fn a_broken_directive_that_mars_skips_is_a_warning_only_in_its_dialect() {
    for (dialect, is_taken) in [(Mars, true), (Spim, false)] {
        let options = Options { dialect: Some(dialect), is_dialect_given: true, ..Options::default() };
        let assembled = assemble("a.s", b".ent\n.file 1\n.set pop\nnop", &options, &Texts(&[]));
        assert_eq!((assembled.object.is_some(), assembled.diagnostics.len()), (is_taken, 3));
    }
}
