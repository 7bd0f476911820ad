use mipskit_assembler::Dialect::{Gnu, Spim};
use mipskit_assembler::{Image, Library, LinkOptions, link};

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
