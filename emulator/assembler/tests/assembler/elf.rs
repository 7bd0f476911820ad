use mipskit_assembler::{Binary, Dialect, Image, Object};
use pretty_assertions::assert_eq;

use crate::{image, linked, object, word};

/// This source has each kind of section, symbol and reference, and a `%hi` with no `%lo`.
pub const VARIED: &str = r#"
        .file 1 "a.c"
        .globl __start
__start:
        #@ convention o32
        .loc 1 7 3
        la $t0, table + 0x8004
        lui $t1, %hi(shared + 0x7ffc)
        lw $t2, %gp_rel(small)($gp)  #@ reload
        lw $t3, %got(table)($gp)
        addiu $t3, $t3, %lo(table)
        jal 1f + 4
        b 1f
        .section .text.other
1:      nop
        jr $ra
        .sdata
small:  .word table - 4, absent
        .section .rodata
table:  .word 1b
        .weak absent
        .comm shared, 40000
"#;

fn objects_in(bytes: &[u8]) -> Vec<Object> {
    match Binary::read("a.o", bytes).unwrap() {
        Binary::Objects(objects) => objects,
        Binary::Executable(_) => panic!("it is an executable"),
    }
}

fn image_in(bytes: &[u8]) -> Image {
    match Binary::read("a.out", bytes).unwrap() {
        Binary::Executable(image) => *image,
        Binary::Objects(_) => panic!("it is an object"),
    }
}

#[test]
fn a_program_is_the_same_through_an_object_file_or_an_executable() {
    for dialect in [Dialect::Gnu, Dialect::Spim, Dialect::Mars] {
        let direct = image(dialect, VARIED);
        assert_eq!(image_in(&direct.to_elf()), direct);
        assert_eq!(linked(&objects_in(&object(dialect, VARIED).to_elf().unwrap())).unwrap(), direct);
    }
}

/// Users keep executables and objects. If this fails, give our sections a new version, and go on reading this one.
#[test]
fn our_sections_keep_their_format() {
    let text = "main: nop #@ block 5";
    let has = |file: Vec<u8>, section: &[u8]| file.windows(section.len()).any(|bytes| bytes == section);
    assert!(has(image(Dialect::Mars, text).to_elf(), IMAGE_SECTION));
    assert!(has(object(Dialect::Mars, text).to_elf().unwrap(), OBJECT_SECTION));
}

const IMAGE_SECTION: &[u8] = b"\
    \x01\x01\0\0\0\x80\x80\x80\x02\x80\x80\x80\x80\x01\x80\x80\x82\x80\x01\x80\x80\x84\x80\x01\x80\x80\
    \x90\x80\x01\xfc\xdf\xff\xff\x07\x80\x80\x80\x80\x08\x80\x83\x80\x80\x08\x80\x80\x80\x80\x09\x80\x80\xfc\
    \xff\x0f\x80\x80\x84\x80\x01\x01\x80\x80\x80\x02\x84\x80\x80\x02\x01\0\x01\x03\x61\x2e\x73\x02\x80\x80\
    \x80\x02\0\x01\x07\x84\x80\x80\x02\0\0\0\0\x01\x80\x80\x80\x02\x08\x05\0\x01\x07\0\0";
const OBJECT_SECTION: &[u8] = b"\
    \x01\x01\0\x01\x03\x61\x2e\x73\x01\x05\x2e\x74\x65\x78\x74\x04\0\0\x01\0\0\x01\x07\0\x01\0\
    \x08\x05\0\x01\x07\0\0\0\x01\x04\x6d\x61\x69\x6e\0\x01\x01";

pub fn archive(members: &[&str]) -> Vec<u8> {
    let mut archive = b"!<arch>\n".to_vec();
    for (number, text) in members.iter().enumerate() {
        let contents = object(Dialect::Gnu, text).to_elf().unwrap();
        let (name, size) = (format!("{number}.o/"), contents.len());
        archive.extend(format!("{name:16}{:<12}{:<6}{:<6}{:<8}{size:<10}`\n", 0, 0, 0, 644).bytes().chain(contents));
    }
    archive
}

#[test]
fn an_archive_gives_only_the_members_that_are_needed() {
    let mut objects = objects_in(&archive(&[".globl used\nused: .word 5", ".globl unused\nunused: .word missing"]));
    objects.push(object(Dialect::Gnu, "__start: .word used"));
    let image = linked(&objects).unwrap();
    assert_eq!((word(&image, "used"), image.symbol("unused")), (5, None));
}

#[test]
fn a_file_for_another_machine_is_refused_with_the_reason() {
    let changes: [(usize, &[u8], &str); 7] = [
        (4, &[2], "64-bit"),
        (5, &[2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 8], "big-endian"),
        (16, &[3], "dynamically linked"),
        (18, &[40], "for ARM"),
        (36, &[0x21], "n32"),
        (39, &[0x90], "release 6"),
        (24, &[0, 0, 0, 0], "where it has no code"),
    ];
    for (offset, bytes, reason) in changes {
        let mut file = image(Dialect::Gnu, "__start: nop").to_elf();
        file[offset..][..bytes.len()].copy_from_slice(bytes);
        let error = Binary::read("a.out", &file).err().expect(reason);
        assert!(error.message.contains(reason), "{error}");
    }
}
