//! The reference is true to the assembler, and `docs/instructions.md` is true to the reference.

use std::mem::discriminant;
use std::{env, fs};

use mipskit_assembler::{Dialect, ReferenceEntry, ReferenceKind, reference};

use super::object;

const INTRODUCTION: &str = "\
# Instructions, directives and system calls

<!-- This page is generated. CONTRIBUTING.md says how to write it again. -->

This page lists the [instructions](#instructions), [pseudo-instructions](#pseudo-instructions),
[directives](#directives) and [system calls](#system-calls) that a program can use. In the debugger, `help NAME` shows
one entry. [Assembly](assembly.md) describes the syntax, and the [glossary](glossary.md) explains the terms.

| In a form | Stands for |
|---|---|
| `$rd`, `$rs`, `$rt`, `$base`, `$index` | any integer register, such as `$t0` |
| `$fd`, `$fs`, `$ft`, `$fr`, `$fN` | a floating-point register, such as `$f4`; a double takes an even register and the next one |
| `$fccN` | a floating-point condition code, from `$fcc0`, which is the default, to `$fcc7` |
| `$N` | a control register, by its number |
| `offset($base)` | the address that is the register plus a constant, such as `8($sp)` |
| `address` | `offset($base)`, `label` or `label($base)` |
| `[...]` | an operand that may be left out |
";

/// Returns the title and the opening paragraph of the part of the page that lists entries of this kind.
fn part(kind: ReferenceKind) -> (&'static str, &'static str) {
    match kind {
        ReferenceKind::Instruction(_) => (
            "Instructions",
            "The first form of an instruction is one machine word. The assembler expands the other forms, and constants\n\
             that do not fit, into as many words as they need. An exception ends the run, unless the program has a\n\
             [handler](system-calls.md#exceptions). \"A NaN is invalid\" means that any NaN operand sets the floating-point\n\
             unit's invalid-operation flag.",
        ),
        ReferenceKind::PseudoInstruction => (
            "Pseudo-instructions",
            "The assembler replaces a pseudo-instruction with one or more machine instructions, which may change `$at`.\n\
             `mipskit disasm` shows what each has become.",
        ),
        ReferenceKind::Directive => {
            ("Directives", "A directive tells the assembler what to put where. It is obeyed before the program runs.")
        }
        ReferenceKind::SystemCall(_) => (
            "System calls",
            "Put the call's number in `$v0` and its arguments in the registers shown, then run `syscall`.\n\
             [System calls](system-calls.md) says where SPIM and MARS differ, and lists the calls of Linux.",
        ),
    }
}

fn code_list(items: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    items.into_iter().map(|item| format!("`{}`", item.as_ref())).collect::<Vec<_>>().join(separator)
}

/// Writes one row for entries that have the same meaning.
fn row(synonyms: &[ReferenceEntry]) -> String {
    let first = &synonyms[0];
    let written = match first.kind {
        ReferenceKind::SystemCall(call) => format!("{} | `{}`", call.number(), first.name),
        _ => code_list(&first.forms, "<br>"),
    };
    let others = code_list(synonyms[1..].iter().map(|entry| entry.name), ", ");
    let others = if others.is_empty() { others } else { format!(" The same goes for {others}.") };
    format!("| {written} | {}{others} |\n", first.meaning.replace('|', "\\|"))
}

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for entries in reference().chunk_by(|a, b| discriminant(&a.kind) == discriminant(&b.kind)) {
        let (title, opening) = part(entries[0].kind);
        page += &format!("\n## {title}\n\n{opening}\n");
        let header = match entries[0].kind {
            ReferenceKind::SystemCall(_) => "| `$v0` | Name | Meaning |\n|---|---|---|",
            _ => "| Form | Meaning |\n|---|---|",
        };
        for group in entries.chunk_by(|a, b| a.group == b.group) {
            page += &format!("\n### {}\n\n{header}\n", group[0].group);
            page.extend(group.chunk_by(|a, b| a.meaning == b.meaning).map(row));
        }
    }
    page
}

#[test]
fn the_manual_lists_the_reference() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/instructions.md");
    if env::var_os("BLESS").is_some() {
        fs::write(path, page()).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().lines().eq(page().lines()),
        "docs/instructions.md is out of date: run `BLESS=1 cargo test -p mipskit-assembler reference`"
    );
}

#[test]
fn every_form_of_an_instruction_assembles() {
    let examples = [
        ("[$fccN]", "$fcc1"),
        ("[code]", "1"),
        ("$base", "$t3"),
        ("$index", "$t4"),
        ("$rd", "$t0"),
        ("$rs", "$t1"),
        ("$rt", "$t2"),
        ("$fd", "$f0"),
        ("$fs", "$f2"),
        ("$ft", "$f4"),
        ("$fr", "$f6"),
        ("$fN", "$f8"),
        ("$N", "$12"),
        ("constant", "3"),
        ("number", "1.5"),
        ("shift", "4"),
        ("size", "5"),
        ("offset", "8"),
        ("address", "label"),
    ];
    for entry in reference().iter().filter(|entry| entry.kind != ReferenceKind::Directive) {
        for form in &entry.forms {
            let statement = examples.iter().fold(form.clone(), |text, (name, example)| text.replace(name, example));
            object(Dialect::Spim, &format!("label: {statement}\n"));
        }
    }
}
