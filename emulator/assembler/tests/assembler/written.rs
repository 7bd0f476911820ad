//! Tests what a grader can learn about a file, and which marks it can make the assembler ignore.

use mipskit_assembler::{Dialect, Marks, Options, assemble};

use crate::{NO_FILES, Texts, image, linked};

#[test]
fn instructions_are_listed_through_macros_and_includes() {
    let files = Texts(&[("twice.inc", ".macro twice (%r)\nMUL %r, %r, 2\n.end_macro\nmflo $t1")]);
    let text = ".include \"twice.inc\"\nx: lw $t0, 0($sp)\nlw $t0, x\ntwice ($t0)\n.word 0x01090018";
    let options = Options { lists_instructions: true, ..Options::default() };
    let listed = assemble("a.s", text.as_bytes(), &options, &files).instructions;
    let listed: Vec<_> = listed.iter().map(|it| (it.mnemonic, it.is_pseudo, &*it.file, it.line)).collect();
    let expected = [
        ("mflo", false, "twice.inc", 4),
        ("lw", false, "a.s", 2),
        ("lw", true, "a.s", 3),
        ("mul", true, "a.s", 4),
        ("mult", false, "a.s", 5),
    ];
    assert_eq!(listed, expected);
}

#[test]
fn marks_can_be_distrusted() {
    let text = b"#@ unchecked\n#@ convention caller-save\n#@ heap free\nmain: sw $t0, 0($sp) #@ spill";
    let kept = |marks| {
        let object = assemble("a.s", text, &Options { marks, ..Options::default() }, &NO_FILES).object.unwrap();
        linked(&[object]).unwrap().marks().len()
    };
    assert_eq!([Marks::All, Marks::Untrusted, Marks::None].map(kept), [4, 1, 0]);
}

#[test]
fn a_label_s_data_ends_at_the_next_label_without_padding() {
    let text = ".data\nname: .space 5\n.align 3\nsame:\ntable: .word 1, 2\n.word 3\nmiddle = table + 4\n\
        last: .asciiz \"ab\"\n.text\nmain: nop";
    let image = image(Dialect::Spim, text);
    let sizes = ["name", "same", "table", "middle", "last"].map(|name| image.symbol(name).unwrap().size);
    assert_eq!(sizes, [5, 12, 12, 8, 3]);
}
