//! Tests `mipskit spim` and `mipskit mars` against what the real tools print.

use pretty_assertions::assert_eq;

use crate::Folder;

const FAULTY: &str = "
        .data
words:  .word 1, 2, 0x41424344
        .text
main:   li    $t0, 100000
        li    $a0, 7
        li    $v0, 1
        syscall
        lw    $t1, 1($zero)
        li    $v0, 17
        syscall
";

#[test]
fn spim_prints_a_banner_and_skips_an_exception() {
    let (status, output, errors) = Folder::with(&[("p", FAULTY)]).run("spim -file p");
    let lines: Vec<_> = output.lines().collect();
    assert!(lines[0].starts_with("SPIM Version") && lines[4].starts_with("Loaded: "), "{output}");
    assert_eq!(lines[5..], ["7  Exception 4  [Address error in inst/data fetch]  occurred and ignored"]);
    assert!(status == 7 && errors.starts_with("Exception occurred at PC=0x00400038\n"), "{errors}");
}

#[test]
fn the_environment_replaces_the_banner() {
    let folder = Folder::with(&[("p.s", "main: jr $ra")]);
    for (banner, printed) in [("", ""), ("Loaded: x", "Loaded: x\n")] {
        let output = folder.command("spim p.s").env("MIPSKIT_BANNER", banner).output().unwrap();
        assert_eq!(output.stdout, printed.as_bytes());
    }
}

#[test]
fn our_flags_end_where_the_programs_arguments_begin() {
    let source = "main: lw $a0, 4($a1)\n li $v0, 4\n syscall\n li $s0, 1\n jr $ra";
    let (status, output, errors) =
        Folder::with(&[("p.s", source)]).run("spim --check calls -quiet --deny -file p.s --stats");
    assert!(status == 123 && output.ends_with("\n--stats") && !errors.contains("cycles"), "{output}{errors}");
}

#[test]
fn mars_shows_the_count_registers_and_memory_after_an_error() {
    let (status, output, _) =
        Folder::with(&[("p.asm", FAULTY)]).run("mars nc se3 p.asm ic t0 $f2 0x10010000-0x10010010");
    let (error, rest) = output.split_once('\n').unwrap();
    assert!(status == 3 && error.starts_with("7Error in p.asm line 9: Runtime exception at 0x00400014: "), "{error}");
    let shown = "\nProcessing terminated due to errors.\n\n6\n\n$t0\t0x000186a0\n$f2\t0x00000000\t0x0000000000000000\n\
        Mem[0x10010000]\t0x00000001\t0x00000002\t0x41424344\t0x00000000\t\nMem[0x10010010]\t0x00000000\t\n";
    assert_eq!(rest, shown);
}

#[test]
fn mars_has_a_status_only_where_it_is_asked_for() {
    let folder = Folder::with(&[("bad.s", "frob $t0"), ("loop.s", "top: nop\n j top"), ("fault.s", FAULTY)]);
    for (line, status) in [("bad.s", 0), ("ae4 se5 bad.s", 4), ("fault.s", 0), ("se5 100 loop.s", 0), ("missing.s", 2)]
    {
        assert_eq!(folder.run(&format!("mars {line}")).0, status, "{line}");
    }
    assert_eq!(folder.run("mars nc 100 loop.s").1, "\nProgram terminated when maximum step limit 100 reached.\n\n");
    assert_eq!(folder.run("mars nc me 100 loop.s").1, "");
}

#[test]
fn mars_dumps_for_hardware_labs() {
    let folder = Folder::with(&[("p.s", ".data\nx: .word 5\n.text\nlw $t0, x\nend: j end")]);
    let dumps = "dump .text HexText code dump .text HEX intel dump .data BinaryText data";
    assert_eq!(folder.run(&format!("mars nc a mc CompactDataAtZero {dumps} p.s")), (0, String::new(), String::new()));
    assert_eq!(folder.read("code"), "8c080000\n08000c01\n");
    assert_eq!(folder.read("intel"), ":040000008C08000068\n:0400040008000C01E3\n:00000001FF\n");
    assert_eq!((&folder.read("data")[26..33], folder.read("data").lines().count()), ("000101\n", 1024));
}

#[test]
fn a_mars_project_takes_the_files_beside_the_first() {
    let main = "jal greet\n li $v0, 10\n syscall";
    let greet = ".globl greet\ngreet: lw $a0, ($a1)\n li $v0, 4\n syscall\n jr $ra";
    assert_eq!(Folder::with(&[("z.asm", main), ("a.s", greet)]).run("mars nc p z.asm pa nc").1, "nc\n");
}

#[test]
fn the_first_run_of_the_profile_heuristic_changes_no_file() {
    let folder =
        Folder::with(&[("p.c", "#include <stdio.h>\nint main(void) { fputs(\"once\", fopen(\"log\", \"a\")); }")]);
    assert_eq!(folder.run("run p.c --allow-dir . --spill profile").0, 0);
    assert_eq!(folder.read("log"), "once");
}

#[test]
fn files_open_only_in_allowed_folders() {
    let source = "lw $a0, ($a1)\n li $a1, 0\n li $v0, 13\n syscall\n move $a0, $v0\n li $v0, 1\n syscall";
    let folder = Folder::with(&[("p.s", source), ("outside", "")]);
    let inner = folder.0.path().join("inner");
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(inner.join("file"), "").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside", inner.join("link")).unwrap();
    let open = |flags: &str, name: &str| folder.run(&format!("run p.s --dialect mars{flags} -- {name}")).1;
    assert_eq!(open("", "inner/file"), "-1");
    assert_eq!(
        ["inner/file", "outside", "inner/../outside", "inner/link"].map(|name| open(" --allow-dir inner", name)),
        ["3", "-1", "-1", "-1"]
    );
    assert_eq!(folder.run("mars nc p.s pa outside").1, "3\n");
}
