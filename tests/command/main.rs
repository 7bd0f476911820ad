//! Tests the command as scripts see it: its statuses, streams and files.

mod benchmarking;
mod cc;
mod devices;
mod explain;
mod grading;
mod linking;
mod outputs;
mod peers;
mod system;
mod watching;

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use pretty_assertions::assert_eq;
use serde_json::Value;
use tempfile::TempDir;

const HELLO: &str =
    "#include <stdio.h>\nint main(int argc, char **argv) { printf(\"%s %d\\n\", argv[1], getchar()); return 3; }\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files.iter().map(|(name, text)| (folder.path().join(name), text)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mipskit"));
        command.args(line.split(' ')).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs a command with `A` as its input, and returns its status, output and messages.
    fn run(&self, line: &str) -> (i32, String, String) {
        let mut child = self.command(line).spawn().unwrap();
        // A command that reads nothing may already have ended.
        let _ = child.stdin.take().unwrap().write_all(b"A");
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn a_program_runs_alike_from_each_form() {
    let folder = Folder::with(&[("p.c", HELLO)]);
    for line in ["build p.c -o p", "build -c p.c", "build -S p.c -o p.s", "build --emit tac p.c -o p.tac"] {
        assert_eq!(folder.run(line), (0, String::new(), String::new()), "{line}");
    }
    for form in ["p.c", "p", "p.o", "p.s", "p.tac", "p.c --spill profile"] {
        assert_eq!(folder.run(&format!("run {form} -- hi")), (3, "hi 65\n".into(), String::new()), "{form}");
    }
}

#[test]
fn each_ending_has_its_status_its_report_and_its_line() {
    for (file, source, status, outcome) in [
        ("a.c", "int main(void) {\n  return 1 +;\n}", 121, "error"),
        ("a.c", "struct s { int x; } s;\nint main(void) { return s * 2; }", 121, "error"),
        ("a.c", "int f(void);\nint main(void) { return f(); }", 121, "error"),
        ("a.c", "int *p;\nint main(void) { return *p; }", 122, "fault"),
        ("a.c", "int zero;\nint main(void) { return 7 / zero; }", 122, "fault"),
        (
            "a.c",
            "int n;\nint f(int x) { int y = f(x + 1); n += y; return n; }\nint main(void) { return f(0); }",
            122,
            "fault",
        ),
        ("a.s", "main: li $s0, 1\n jr $ra", 123, "violation"),
        ("a.s", "main: nop\nloop: j loop", 124, "limit"),
    ] {
        let folder = Folder::with(&[(file, source)]);
        let (actual, output, errors) =
            folder.run(&format!("run {file} --deny --max-instructions 99999999 --report r.json"));
        assert_eq!((actual, output.as_str()), (status, ""), "{source}");
        assert!(errors.contains(&format!("{file}:2")) && errors.contains(source.lines().nth(1).unwrap()), "{errors}");
        assert_eq!(serde_json::from_str::<Value>(&folder.read("r.json")).unwrap()["outcome"], outcome);
    }
}

#[test]
fn wrong_arguments_give_2_and_name_the_cause() {
    let folder = Folder::with(&[("p.c", HELLO), ("cpu.toml", "speed = 3\n")]);
    for (line, cause) in [
        ("run p.c --regs 3", "at least 4"),
        ("run p.c --allocator spill-all --spill degree", "no use for"),
        ("run p.c --cpu cpu.toml", "speed"),
        ("run p.c --check stack", "stack-pointer"),
        ("test . --shard 3/2", "K counts"),
        ("build p.c -o p.c", "is an input"),
    ] {
        let (status, _, errors) = folder.run(line);
        assert!(status == 2 && errors.contains(cause), "{line}: {status} {errors}");
    }
    assert_eq!(folder.read("p.c"), HELLO);
}

#[test]
fn the_last_of_a_repeated_flag_wins() {
    let folder = Folder::with(&[("p.c", "int main(void) { return N; }")]);
    assert_eq!(folder.run("run p.c -O0 -O2 --regs 3 --regs 8 -DN=1 -UN -DN=2"), (2, String::new(), String::new()));
}

#[test]
fn a_failed_build_leaves_the_old_output() {
    let folder = Folder::with(&[("p.c", "int main("), ("p", "old")]);
    assert_eq!((folder.run("build p.c -o p").0, folder.read("p").as_str()), (1, "old"));
}

#[test]
fn every_stage_of_c_shows_the_program() {
    let folder = Folder::with(&[("p.c", "int total;\nint add(int a) { return total += a; }\n")]);
    for (stage, _) in mipskit_compiler::Stage::NAMED.iter().filter(|(stage, _)| *stage != "closures") {
        let (status, text, errors) = folder.run(&format!("build p.c --emit {stage}"));
        assert!(
            status == 0 && text.contains(if *stage == "layout" { "total" } else { "add" }),
            "{stage}: {errors}{text}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let endless = "#include <stdio.h>\nint main(void) { for (;;) puts(\"y\"); }";
    let folder = Folder::with(&[("p.c", endless)]);
    for line in ["run p.c", "build p.c -S", "disasm p.c --library", "completions bash", "man"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let errors = folder.command(line).stdout(writer).output().unwrap().stderr;
        assert!(!String::from_utf8_lossy(&errors).contains("panic"), "{line}");
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(folder.command("run p.c --trace").stderr(writer).output().unwrap().status.code(), Some(141));
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let folder = Folder::with(&[("p.c", "int main(")]);
    let is_coloured = |variables: &[&str]| {
        let mut command = folder.command("run p.c");
        command
            .env_remove("NO_COLOR")
            .envs(variables.iter().map(|name| (name, "1")))
            .output()
            .unwrap()
            .stderr
            .contains(&0x1b)
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured), [false, true, false]);
}

#[test]
fn three_address_code_keeps_sections() {
    let source = r#"__attribute__((used, section("pairs"))) static int first = 3, second = 4;
        extern int __start_pairs[], __stop_pairs[];
        int main(void) { return __stop_pairs - __start_pairs; }"#;
    let folder = Folder::with(&[("p.c", source)]);
    assert_eq!(folder.run("build --emit tac p.c -o p.tac").0, 0);
    assert_eq!([folder.run("run p.c").0, folder.run("run p.tac").0], [2, 2]);
}
