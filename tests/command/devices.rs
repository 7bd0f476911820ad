//! Tests the bitmap display and the keyboard, from the command line.

use std::fs;

use mipskit_driver::picture::from_png;
use mipskit_machine::Picture;
use pretty_assertions::assert_eq;

use crate::Folder;

/// This program paints the second unit of the display at `$t0` with the first key, and the third unit red. It never
/// ends.
const PAINTER: &str = "
        li $t1, 0xffff0000
        sw $t1, 8($t0)
poll:   lw $t2, 0($t1)
        beqz $t2, poll
        lw $t2, 4($t1)
        sw $t2, 4($t0)
idle:   j idle
";

fn painter(address: &str) -> Folder {
    Folder::with(&[("p.s", &format!("main: li $t0, {address}{PAINTER}"))])
}

fn picture(folder: &Folder) -> Picture {
    from_png(&fs::read(folder.0.path().join("p.png")).unwrap()).unwrap()
}

#[test]
fn the_screen_is_saved_at_a_limit_on_every_engine() {
    let (key, red) = (u32::from(b'k'), 0xff_0000);
    let rows = [[0, 0, key, key], [0, 0, key, key], [red, red, 0, 0], [red, red, 0, 0]];
    for command in ["run --engine jit", "run --engine interpreter", "run --engine scoreboard", "spim", "mars"] {
        for address in ["0x10008000", "0x10040000", "0x20000000", "0xffff0ffc"] {
            let folder = painter(address);
            let flags = format!("--display 4x4:2@{address} --screen p.png --keys 900:k --max-instructions 1000");
            let (_, _, errors) = folder.run(&format!("{command} {flags} p.s"));
            assert_eq!(picture(&folder), Picture { width: 4, height: 4, pixels: rows.concat() }, "{command}: {errors}");
        }
    }
}

#[test]
fn the_usual_display_shows_the_data_and_keys_come_from_the_input() {
    let folder = painter("0x10010000");
    assert_eq!(folder.run("run p.s --screen p.png --max-instructions 1000").0, 124);
    let Picture { width, height, pixels } = picture(&folder);
    assert_eq!((width, height, &pixels[..4]), (512, 256, &[0, u32::from(b'A'), 0xff_0000, 0][..]));
}

#[cfg(unix)]
#[test]
fn the_screen_is_saved_when_a_signal_ends_a_wait_for_input() {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};

    let text = "main: li $a0, 7\nsw $a0, 0($gp)\nli $v0, 1\nsyscall\nli $v0, 5\nsyscall\nsw $v0, 0($gp)\njr $ra";
    let folder = Folder::with(&[("p.s", text)]);
    let mut child = folder.command("run p.s --display 1x1@0x10008000 --screen p.png").spawn().unwrap();
    let _open_input = child.stdin.take();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    assert_eq!(picture(&folder).pixels, [7]);
}

#[test]
fn the_digits_are_in_the_report() {
    let folder = Folder::with(&[("p.s", "main: li $t0, 0x5b\nsb $t0, 0xffff0011\njr $ra")]);
    assert_eq!(folder.run("run p.s --report r.json"), (0, String::new(), String::new()));
    let report: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
    assert_eq!(report["digits"], serde_json::json!([0x5b, 0]));
}

#[test]
fn a_wrong_display_or_script_is_named_before_anything_runs() {
    let folder = Folder::with(&[("p.s", "main: li $v0, 1\nsyscall\njr $ra")]);
    for (flags, status, cause) in [
        ("--display 512", 2, "not a width and a height"),
        ("--display 0x4", 2, "the width must be from 1"),
        ("--display 64x99999", 2, "the height must be from 1"),
        ("--display 64x64:5", 2, "does not divide"),
        ("--display 64x64@0x10008001", 2, "not a multiple of 4"),
        ("--display 64x64@gp", 2, "not an address"),
        ("--display 512x512@0xffff0000", 2, "past the end of memory"),
        ("--display 64x64@0x400000", 121, "over the program's code"),
        ("--display 64x64@0", 121, "null pointers"),
        ("--display 64x64@0x7fff0000", 121, "the stack"),
        ("--keys abc", 2, "not N:TEXT"),
        ("--keys 5:a,b", 2, "a comma in a text"),
        ("--keys soon:a", 2, "not a count"),
        ("--keys 5:", 2, "no text"),
        ("--keys 5:\\q", 2, "a backslash must start"),
        ("--screen p.s", 2, "is an input"),
        ("--screen missing/p.png", 2, "cannot write `missing/p.png`"),
        ("--screen .", 2, "is a directory"),
    ] {
        let (actual, output, errors) = folder.run(&format!("run p.s {flags}"));
        assert!(actual == status && output.is_empty() && errors.contains(cause), "{flags}: {actual} {errors}");
    }
}
