//! Damaged input must give an error or a program, never a panic. For a long run, set `PROPTEST_CASES`.

use std::fs;
use std::sync::LazyLock;

use mipskit_assembler::{Binary, Dialect, Image, Object, Options, assemble};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::elf::{VARIED, archive};
use crate::{NO_FILES, image, linked, object};

const FRAGMENTS: [&str; 24] = [
    "\n",
    ";",
    ",",
    ":",
    "(",
    ")",
    "\"",
    "'",
    "\\",
    "-",
    "$t0",
    "$f1",
    ".",
    "1f",
    "0x7fffffff",
    "0xfffffffc",
    "\n.data ",
    "\n.ktext ",
    "\n.align ",
    "\n.rept 3\n",
    "\n.endr\n",
    "\n.macro m\n",
    "\n.end_macro\n",
    "\n.eqv table ",
];

/// The texts to damage: `VARIED`, and the assembly cases.
static TEXTS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../conformance/cases/asm");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let cases = paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "s"));
    cases.map(|path| fs::read(path).unwrap()).chain(vec![VARIED.into(); 10]).collect()
});

/// Picks a fragment, or a line of any of the texts.
fn insertion() -> impl Strategy<Value = &'static [u8]> {
    let line = |(text, line): (Index, Index)| {
        *line.get(&text.get(&TEXTS).split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>())
    };
    prop_oneof![select(&FRAGMENTS).prop_map(str::as_bytes), any::<(Index, Index)>().prop_map(line)]
}

fn use_image(image: &Image) {
    assert!(image.functions().all(|function| function.size > 0));
    assert!(image.segments.is_sorted_by(|low, high| low.range().end <= high.address));
    image.disassemble(&NO_FILES, true);
    image.to_elf();
}

fn use_objects(objects: &[Object]) {
    objects.iter().for_each(|object| drop(object.disassemble()));
    match linked(objects) {
        Ok(image) => use_image(&image),
        Err(errors) => assert!(!errors.is_empty()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_text(
        dialect in select(&[Dialect::Spim, Dialect::Mars, Dialect::Gnu]),
        victim: Index,
        edits in prop::collection::vec((any::<Index>(), 0..6usize, insertion()), 1..4),
    ) {
        let mut text = victim.get(&TEXTS).clone();
        for (place, length, fragment) in edits {
            let start = place.index(text.len() - length);
            text.splice(start..start + length, fragment.iter().copied());
        }
        let options = Options { dialect: Some(dialect), debug: true, ..Options::default() };
        let assembled = assemble("a.s", &text, &options, &NO_FILES);
        prop_assert_eq!(assembled.object.is_none(), assembled.diagnostics.iter().any(|it| it.is_error()));
        assembled.object.into_iter().for_each(|object| use_objects(&[object]));
    }

    #[test]
    fn damaged_files(edits in prop::collection::vec((any::<Index>(), any::<u8>()), 1..6)) {
        let (executable, relocatable) = (image(Dialect::Gnu, VARIED).to_elf(), object(Dialect::Gnu, VARIED).to_elf());
        for mut file in [executable, relocatable.unwrap(), archive(&[VARIED])] {
            // Most of an executable is padding.
            let places: Vec<usize> = (1..file.len()).filter(|&at| file[at - 1] != 0 || file[at] != 0).collect();
            edits.iter().for_each(|&(place, byte)| file[*place.get(&places)] = byte);
            match Binary::read("a", &file) {
                Ok(Binary::Executable(image)) => use_image(&image),
                Ok(Binary::Objects(objects)) => use_objects(&objects),
                Err(error) => prop_assert!(error.is_error()),
            }
        }
    }
}
