//! Proves that the convention suite catches mistakes. The compiler's assembly is damaged in each of a list of ways, and
//! the suite has to name each.

use std::fs;
use std::path::Path;

use mipskit_conformance::{TestOptions, test};
use mipskit_driver::{Build, Options, Source};
use walkdir::WalkDir;

const WRONG_RESULT: &str = "but it returned";

/// The lines of each case's assembly, which follow its `test:` comments.
struct Compiled(Vec<Vec<String>>);

impl Compiled {
    fn with(flags: &[&str]) -> Self {
        let options = Options::new().flags(flags).unwrap();
        let files = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/convention")).sort_by_file_name();
        let compile = |file: walkdir::DirEntry| {
            let sources = [Source::read(file.path()).unwrap()];
            let text = Build::new(&sources, options.settings()).assembly().unwrap();
            let source = String::from_utf8_lossy(&sources[0].bytes);
            let comments =
                source.lines().filter_map(|line| line.strip_prefix("// test:")).map(|rest| format!("# test:{rest}"));
            comments.chain(text.lines().map(|line| line.trim().replace('\t', " "))).collect()
        };
        let compiled =
            Self(files.into_iter().flatten().filter(|file| file.file_type().is_file()).map(compile).collect());
        assert_eq!(compiled.failures(|_| ()), [""; 0], "undamaged code passes");
        compiled
    }

    fn failures(&self, damage: impl Fn(&mut Vec<String>)) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (number, mut lines) in self.0.iter().cloned().enumerate() {
            damage(&mut lines);
            fs::write(folder.path().join(format!("{number}.s")), lines.join("\n")).unwrap();
        }
        let mut asked = TestOptions::default();
        asked.options = Options::new().flags(["--max-instructions=20000000"]).unwrap();
        let cases = test([folder.path()], &asked).unwrap().cases;
        let failed = cases.iter().filter(|case| !case.passed);
        failed.map(|case| case.message.lines().next().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn names(&self, expected: &str, damage: impl Fn(&mut Vec<String>)) {
        let failures = self.failures(damage);
        assert!(failures.iter().any(|failure| failure.contains(expected)), "no `{expected}` among {failures:#?}");
    }
}

fn rewrite(change: impl Fn(&str) -> Option<String>) -> impl Fn(&mut Vec<String>) {
    move |lines| lines.iter_mut().for_each(|line| *line = change(line).unwrap_or_else(|| line.clone()))
}

fn drop_lines(start: &str) -> impl Fn(&mut Vec<String>) {
    rewrite(move |line| line.starts_with(start).then(|| "nop".into()))
}

fn swap(first: &str, second: &str) -> impl Fn(&mut Vec<String>) {
    rewrite(move |line| {
        Some(line.split(first).map(|part| part.replace(second, first)).collect::<Vec<_>>().join(second))
    })
}

fn move_stack_pointer(change: impl Fn(i32) -> i32) -> impl Fn(&mut Vec<String>) {
    rewrite(move |line| {
        Some(format!("addiu $sp, $sp, {}", change(line.strip_prefix("addiu $sp, $sp, ")?.parse().ok()?)))
    })
}

#[test]
fn damage_to_o32_code_is_named() {
    // A call that is inlined tests no convention.
    let code = Compiled::with(&["-O1", "--disable-pass=inline"]);
    code.names("callee-saved", drop_lines("lw $s0,"));
    code.names("callee-saved", drop_lines("ldc1 $f20,"));
    code.names("callee-saved", rewrite(|line| Some(line.replace("$t0", "$s7"))));
    code.names("return-address", drop_lines("lw $ra,"));
    code.names("clobbered-read", |lines| {
        drop_lines("sw $s0,")(lines);
        drop_lines("lw $s0,")(lines);
        rewrite(|line| Some(line.replace("$s0", "$t9")))(lines);
    });
    code.names("stack-pointer", move_stack_pointer(|bytes| if bytes > 0 { bytes - 8 } else { bytes }));
    code.names("stack-alignment", move_stack_pointer(|bytes| bytes + 4 * bytes.signum()));
    code.names("frame-overwrite", move_stack_pointer(|bytes| 8 * bytes.signum()));
    code.names(WRONG_RESULT, swap("$a1", "$a2"));
    code.names(WRONG_RESULT, swap("$f12", "$f14"));
    code.names(WRONG_RESULT, swap("$v0", "$v1"));
    // This reads the first stack argument from the home slot of the last register argument.
    code.names(WRONG_RESULT, rewrite(|line| line.starts_with("lw").then(|| line.replace(" 16($sp)", " 12($sp)"))));
}

#[test]
fn damage_to_the_accumulator_machine_is_named() {
    let code = Compiled::with(&["--backend=accumulator"]);
    code.names("expression-stack", drop_lines("addiu $sp, $sp, 4"));
    code.names(WRONG_RESULT, keep_left_operand_in_t1);
}

/// Applies the classic wrong shortcut, which works until the right operand has operands of its own.
fn keep_left_operand_in_t1(lines: &mut Vec<String>) {
    lines.retain(|line| !line.starts_with(".loc"));
    let (mut open, mut last_closed) = (Vec::new(), 0);
    for at in 0..lines.len() {
        match lines[at].as_str() {
            "#@ expr" | "#@ expr writes" => open.push(at),
            "#@ end" => last_closed = open.pop().unwrap(),
            "lw $t1, 4($sp)" if lines[at - 1] == "#@ end" && lines[at + 2] == "addiu $sp, $sp, 4" => {
                assert_eq!(lines[last_closed - 2..last_closed], ["sw $a0, 0($sp)", "addiu $sp, $sp, -4"]);
                lines[last_closed - 2] = "move $t1, $a0".into();
                [last_closed - 1, at, at + 2].into_iter().for_each(|unneeded| lines[unneeded].clear());
            }
            _ => {}
        }
    }
}
