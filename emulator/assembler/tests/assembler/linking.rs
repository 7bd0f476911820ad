use mipskit_assembler::Dialect::{Gnu, Spim};
use mipskit_assembler::{Binary, DelaySlots, Image, Library, LinkOptions, Object, Options, assemble, link};

use crate::{NO_FILES, address, linked, object, word};

#[test]
fn a_global_definition_beats_a_weak_or_common_one() {
    let first = ".globl __start\n__start: .word a, b, c\n.data\n.weak a\na: .word 1\n.comm b, 4\n.comm c, 4";
    let second = ".data\n.globl a, b\na: .word 2\nb: .word 3\n.comm c, 64";
    let image = linked(&[object(Gnu, first), object(Gnu, second)]).unwrap();
    let referred = |index: u32| image.word_at(image.entry + 4 * index).unwrap();
    assert_eq!([0, 1].map(|index| image.word_at(referred(index))), [Some(2), Some(3)]);
    assert_eq!((referred(2), image.symbol("c").unwrap().size), (address(&image, "c"), 64));
}

#[test]
fn an_undefined_weak_symbol_is_zero() {
    let image = linked(&[object(Gnu, ".weak absent\n__start: .word absent + 4")]).unwrap();
    assert_eq!(word(&image, "__start"), 4);
}

#[test]
fn two_global_definitions_are_an_error() {
    let twice = object(Spim, ".globl main\nmain: nop");
    assert_eq!(linked(&[twice.clone(), twice]).unwrap_err()[0].message, "`main` is defined twice");
}

#[test]
fn a_private_definition_in_another_file_is_pointed_out() {
    let errors = linked(&[object(Spim, "main: jal helper"), object(Spim, "helper: nop")]).unwrap_err();
    assert!(errors[0].to_string().contains("share it with `.globl helper`"));
}

#[test]
fn constructors_go_by_priority() {
    let text = "__start: nop\n.section .init_array\nlast: .word 0\n.section .init_array.200\nsecond: .word 0\n\
                .section .init_array.30\nfirst: .word 0";
    let image = linked(&[object(Gnu, text)]).unwrap();
    assert!(["first", "second", "last"].map(|name| address(&image, name)).is_sorted());
}

fn member(archive: &str, text: &str) -> Object {
    let mut member = object(Gnu, text);
    member.archive = Some(archive.into());
    member
}

/// Returns the word that the first word of `__start` points to, or 0 if it points nowhere.
fn pointed_to(objects: &[Object]) -> u32 {
    let image = linked(objects).unwrap();
    image.word_at(word(&image, "__start")).unwrap_or(0)
}

const OTHER_AND_LEVEL: &str = ".data; .globl other, level; other: .word 0; level: .word 2";

#[test]
fn a_member_that_is_taken_is_an_object_like_any_other() {
    for own in [".comm level, 4", ".data; .weak level; level: .word 1"] {
        let program = object(Gnu, &format!("__start: .word level, other\n{own}"));
        assert_eq!(pointed_to(&[program, member("a.a", OTHER_AND_LEVEL)]), 2, "{own}");
    }
    let program = object(Gnu, "__start: .word other\n.data; .globl level; level: .word 1");
    assert_eq!(linked(&[program, member("a.a", OTHER_AND_LEVEL)]).unwrap_err()[0].message, "`level` is defined twice");
}

#[test]
fn a_common_symbol_takes_the_member_that_initialises_it() {
    assert_eq!(pointed_to(&[object(Gnu, "__start: .word level\n.comm level, 4"), member("a.a", OTHER_AND_LEVEL)]), 2);
}

#[test]
fn a_weak_reference_or_definition_takes_no_member() {
    for (own, level) in [(".weak level", 0), (".data; .weak level; level: .word 1", 1)] {
        let program = object(Gnu, &format!("__start: .word level\n{own}"));
        assert_eq!(pointed_to(&[program, member("a.a", OTHER_AND_LEVEL)]), level, "{own}");
    }
}

#[test]
fn the_first_archive_after_a_reference_wins() {
    let program = object(Gnu, "__start: .word level");
    let (weak, strong) = (member("a.a", ".data; .weak level; level: .word 1"), member("b.a", OTHER_AND_LEVEL));
    assert_eq!(pointed_to(&[program.clone(), weak.clone(), strong.clone()]), 1);
    assert_eq!(pointed_to(&[weak.clone(), program.clone(), strong]), 2);
    assert_eq!(pointed_to(&[weak, program]), 1);
}

#[test]
fn commons_merge_to_the_largest_size_and_alignment() {
    let first = object(Gnu, "__start: .word pad, buffer\n.comm pad, 9, 1\n.comm buffer, 100, 1");
    let image = linked(&[first, object(Gnu, ".comm buffer, 8, 64")]).unwrap();
    let buffer = image.symbol("buffer").unwrap();
    assert_eq!((buffer.address % 64, buffer.size), (0, 100));
}

/// Returns the words between the two addresses that `__start` holds.
fn list(objects: &[Object]) -> Vec<u32> {
    let image = linked(objects).unwrap();
    let [start, end] = [0, 4].map(|offset| image.word_at(address(&image, "__start") + offset).unwrap());
    (start..end).step_by(4).map(|address| image.word_at(address).unwrap()).collect()
}

#[test]
fn sections_of_one_name_lie_between_its_start_and_stop() {
    let first = "__start: .word __start_tests, __stop_tests, x\n.section tests,\"a\"; .word 1\n.data; .word 9";
    let second = ".data; .globl x; x: .word 9\n.section tests,\"aw\"; .word 2, 3";
    assert_eq!(list(&[object(Gnu, first), object(Gnu, second)]), [1, 2, 3]);
}

#[test]
fn old_lists_of_constructors_run_backwards() {
    let first = "__start: .word __init_array_start, __init_array_end\n.section .ctors,\"aw\"; .word 5, 4\n\
                 .section .init_array.00200; .word 2";
    let second = ".section .init_array; .word 6\n.section .ctors.65434,\"aw\"; .word 1\n\
                  .section .ctors.65235,\"aw\"; .word 3";
    assert_eq!(list(&[object(Gnu, first), object(Gnu, second)]), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn parts_must_agree_on_what_they_assume() {
    let stored = |text: &str| match Binary::read("b.o", &object(Gnu, text).to_elf().unwrap()).unwrap() {
        Binary::Objects(mut objects) => objects.remove(0),
        Binary::Executable(_) => unreachable!(),
    };
    for (first, second, conflict) in [
        ("#@ assume dynamic deep", "#@ assume dynamic deep", ""),
        ("#@ assume dynamic deep", "", ""),
        ("#@ assume dynamic deep", "#@ assume dynamic shallow", "`--dynamic shallow`, but `a.s` with `--dynamic deep`"),
        ("#@ assume restores a,b", "#@ assume rebinds b", ""),
        ("#@ assume restores -", "#@ assume rebinds b", "cannot restore `b`"),
        ("nop", ".module softfloat", ""),
        ("mov.d $f0, $f12", ".module softfloat", "`-msoft-float`"),
    ] {
        let first = object(Gnu, &format!("__start: jal other\n{first}"));
        let errors = linked(&[first, stored(&format!("{second}\n.globl other\nother: nop"))]).err();
        let message = errors.map_or(String::new(), |errors| errors[0].message.clone());
        assert!(message.contains(conflict) && message.is_empty() == conflict.is_empty(), "{second}: {message}");
    }
}

#[test]
fn code_that_counts_instructions_cannot_be_padded() {
    let line_of = |text: &str| {
        let [plain, padded] = [DelaySlots::None, DelaySlots::Padded].map(|delay_slots| {
            let options = Options { dialect: Some(Spim), delay_slots, ..Options::default() };
            assemble("a.s", text.as_bytes(), &options, &NO_FILES).object.unwrap()
        });
        plain.line_broken_by_padding(&padded).map(|excerpt| excerpt.line)
    };
    for (text, line) in [
        ("la $t0, table\naddu $t0, $t0, $a0\njr $t0\ntable: j a\nb: j a\na: nop", 2),
        ("nop\nj table + 4\ntable: j a\nnop\na: nop", 2),
        ("la $a0, table\njal a\ntable: li $v0, 1\nj a\nli $v0, 2\nj a\na: nop", 3),
        ("nop\nlw $t0, a\na: j a", 2),
        ("jal a\na: addiu $t0, $ra, 12\njr $t0", 2),
        ("addiu $ra, $ra, -4\njr $ra", 1),
        ("nop\nj 0x00400030", 2),
    ] {
        assert_eq!(line_of(text), Some(line), "{text}");
    }
    for text in [
        "lw $t0, table($a0)\njr $t0\ntable: .word a, b\na: j b\nb: jr $ra",
        "la $t0, a\nmove $t1, $t0\njalr $t1\naddu $t0, $t0, $t1\na: div $t0, $t1, $t2\nbeqz $t0, a\njr $ra\nnop",
        "la $ra, back\nj a\nback: la $a0, text\naddiu $a0, $a0, 1\na: jr $ra\n.data\ntext: .asciiz \"hi\"",
    ] {
        assert_eq!(line_of(text), None, "{text}");
    }
}

const LIBRARY: &str = "
    .section .text.start; .globl __start; __start: .word main
    .section .text.print; .globl print; print: .word length, hook
    .section .text.length; .globl length; length: .word 1
    .section .text.hook; .weak hook; hook: .word 2
    .section .text.unused; .globl unused; unused: .word missing
";

fn with_library(text: &str) -> Image {
    let packed = Library::pack(&[object(Gnu, LIBRARY)]).unwrap();
    link(&[object(Gnu, text)], Some(&Library::open(&packed)), &LinkOptions::default(), &NO_FILES).unwrap()
}

#[test]
fn only_what_a_program_reaches_is_linked() {
    let image = with_library(".globl main\nmain: .word length\n.section .text.dead\ndead: .word print");
    assert_eq!(image.functions().map(|function| &*function.name).collect::<Vec<_>>(), ["main", "__start", "length"]);
    assert!(image.is_library(word(&image, "main")));
}

#[test]
fn a_program_replaces_only_weak_names_inside_the_library() {
    let image = with_library(".globl main, length, hook\nmain: .word print\nlength: .word 3\nhook: .word 4");
    let print = address(&image, "print");
    assert_eq!([print, print + 4].map(|place| image.word_at(image.word_at(place).unwrap())), [Some(1), Some(4)]);
}
