//! Tests programs of several parts: objects, archives, and assembly for a simulator beside C.

use std::fs;
use std::path::Path;

use pretty_assertions::assert_eq;

use crate::Folder;

const UNUSED: (&str, &str) = ("unused.c", "int unused(void) { return 0; }");

const JUMP_TABLE: &str = "\
main:   la    $t0, table
        addiu $t0, $t0, 4
        jr    $t0
table:  j     first
        j     second
        j     first
first:  li    $a0, 1
        j     done
second: li    $a0, 2
done:   li    $v0, 17
        syscall
";

impl Folder {
    /// Runs commands that must succeed and print nothing.
    pub fn prepare(&self, lines: &[&str]) {
        lines.iter().for_each(|line| assert_eq!(self.run(line), (0, String::new(), String::new()), "{line}"));
    }

    /// Checks the status of a command, and that its messages hold `words`.
    pub fn refuses(&self, line: &str, status: i32, words: &str) {
        let (actual, _, errors) = self.run(line);
        assert!(actual == status && errors.contains(words), "{line} gave {actual}: {errors}");
    }

    /// Makes an archive without an index, as `ar qS` would.
    pub fn archive(&self, name: &str, members: &[&str]) {
        let mut archive = b"!<arch>\n".to_vec();
        for member in members {
            let bytes = fs::read(self.0.path().join(member)).unwrap();
            let header =
                format!("{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", format!("{member}/"), 0, 0, 0, 644, bytes.len());
            archive.extend([header.as_bytes(), &bytes].concat());
            archive.resize(archive.len().next_multiple_of(2), b'\n');
        }
        fs::write(self.0.path().join(name), archive).unwrap();
    }
}

#[test]
fn the_files_of_the_first_release_still_link_and_run() {
    let folder = Folder::with(&[]);
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/stored")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), folder.0.path().join(file.file_name())).unwrap();
    }
    folder.archive("rest.a", &["counter.o", "twice.o"]);
    for files in ["mixed", "caller.o counter.o twice.o", "caller.c rest.a --dynamic deep", "rest.a caller.o"] {
        assert_eq!(folder.run(&format!("run {files}")), (42, "stored\n".into(), String::new()), "{files}");
    }
    assert_eq!(folder.run("run alone").0, 8);
}

#[test]
fn an_object_means_what_its_source_means() {
    let main =
        "double log(double); int error(void); volatile double x = -1; int main(void) { log(x); return error(); }";
    let folder = Folder::with(&[
        ("main.c", &format!("#include <math.h>\n{main}")),
        ("error.c", "#include <errno.h>\nint error(void) { return errno; }"),
        ("show.c", "_Dynamic int base = 10; int show(void) { return base; }"),
        (
            "bind.c",
            "extern _Dynamic int base; int show(void); int main(void) { _Dynamic int base = 2; return show(); }",
        ),
        ("even.c", "int odd(int); int even(int n) { volatile int k = n; return n ? odd(n - 1) + k : 0; }"),
        (
            "odd.c",
            "int even(int); int odd(int n) { volatile int k = n; return even(n - 1) + k; } int main() { return even(6); }",
        ),
    ]);
    folder.prepare(&["build -c error.c show.c even.c"]);
    assert_eq!([folder.run("run main.c error.o").0, folder.run("run bind.c show.o").0], [33, 2]);
    folder.refuses("run bind.c show.o --dynamic deep", 121, "`--dynamic shallow`");
    let (status, _, errors) = folder.run("run odd.c even.o --frames static");
    assert!(status == 21 || status == 122 && errors.contains("recursion"), "{status}: {errors}");
}

#[test]
fn the_small_data_of_many_objects_fits() {
    let numbers = |count| (0..count).map(|number: u32| number.to_string());
    let variables: String = numbers(100).map(|n| format!("static volatile int v{n} = 1;")).collect();
    let sum = numbers(100).map(|n| format!("v{n}")).collect::<Vec<_>>().join("+");
    let part = format!(
        "{variables} extern int total; __attribute__((constructor)) static void add(void) {{ total += {sum}; }}"
    );
    let folder = Folder::with(&[("part.c", &part), ("main.c", "int total; int main(void) { return total != 30000; }")]);
    folder.prepare(&["build -c part.c", &format!("run main.c{}", " part.o".repeat(300))]);
}

#[test]
fn code_that_counts_instructions_is_never_padded() {
    let folder = Folder::with(&[("table.s", JUMP_TABLE), UNUSED]);
    folder.prepare(&["build -c table.s"]);
    for files in ["table.s", "table.o", "table.s unused.c --target spim"] {
        assert_eq!(folder.run(&format!("run {files}")).0, 2, "{files}");
    }
    folder.refuses("run table.s unused.c", 121, "table.s:2");
    let calls = Folder::with(&[("table.s", &format!(".globl main\n{JUMP_TABLE}")), UNUSED]);
    calls.prepare(&["build -c table.s"]);
    calls.refuses("run table.o unused.c", 121, "`table.o` has no delay slots");
}

#[test]
fn a_file_for_a_simulator_means_the_same_beside_c() {
    let program = "\
        .data
first:  .word 7
half:   .double 2.5
        .text
        .globl main
main:   l.d     $f12, half
        li      $v0, 3
        syscall
        li.s    $f0, 2.7
        cvt.w.s $f0, $f0
        mfc1    $a0, $f0
        lui     $t0, 0x1001
        lw      $t0, 0($t0)
        mul     $t1, $a0, $t0
        mflo    $a0
        li      $v0, 17
        syscall
";
    let other = "char table[50000] = {1}; __attribute__((constructor)) void touch(void) { table[1]++; }";
    let folder = Folder::with(&[("a.s", program), ("other.c", other)]);
    for dialect in ["spim", "mars"] {
        let alone = folder.run(&format!("run a.s --dialect {dialect}"));
        assert_eq!(alone.0, 14);
        folder.prepare(&[&format!("build -c a.s --dialect {dialect}"), "build other.c a.o -o linked"]);
        for files in [&format!("other.c a.s --dialect {dialect}"), "a.o", "linked"] {
            assert_eq!(folder.run(&format!("run {files}")), alone, "{files}");
        }
    }
}

#[test]
fn comments_in_a_preprocessed_file_are_not_taken_for_directives() {
    let comments = "# if it's zero\nmain: li $a0, 1 # start \\\n# define the answer\n li $a0, ANSWER\n# else\n\
                    #error handling\n li $v0, 17\n syscall\n";
    let directives = "#ifdef ANSWER\n# define N 4\n#endif\nmain: li $a0, N\n li $v0, 17\n syscall\n";
    let both = format!("{directives}# if it's zero\n");
    let folder = Folder::with(&[("comments.S", comments), ("directives.S", directives), ("both.S", &both)]);
    assert_eq!(folder.run("run comments.S -DANSWER=3"), (3, String::new(), String::new()));
    assert_eq!(folder.run("run directives.S -DANSWER=3").0, 4);
    folder.refuses("run both.S -DANSWER=3", 121, "goes through C's preprocessor");
}

#[test]
fn with_a_dialect_a_file_of_any_name_is_assembly() {
    let folder = Folder::with(&[("hw.txt", JUMP_TABLE)]);
    assert_eq!(folder.run("run hw.txt --dialect mars").0, 2);
    folder.refuses("run hw.txt", 121, "with `--dialect`, any other is assembly");
}

#[test]
fn flags_that_could_have_no_effect_are_refused() {
    let folder = Folder::with(&[UNUSED]);
    for (flags, words) in [
        ("--backend stack --allocator briggs", "`--allocator` needs"),
        ("--spill degree --backend accumulator", "`--spill` needs"),
        ("--backend stack:2 --regs 8", "`--regs` needs"),
        ("--regs 26", "only 25"),
        ("--float-regs 17", "only 16"),
    ] {
        folder.refuses(&format!("build -c unused.c {flags}"), 2, words);
    }
    folder.prepare(&["build -c unused.c --regs 25 --float-regs all"]);
}
