//! Tests that no mistake on the command line, and no interruption, destroys a file.

use pretty_assertions::assert_eq;

use crate::Folder;

#[test]
fn an_interrupted_run_does_not_leave_an_earlier_success_in_its_report() {
    use std::io::Read;

    let waiting = "main: li $v0, 1\nsyscall\nli $v0, 5\nsyscall\njr $ra";
    let folder = Folder::with(&[("good.s", "main: jr $ra"), ("waiting.s", waiting)]);
    assert_eq!(folder.run("run good.s --report r.json").0, 0);
    let mut child = folder.command("run waiting.s --report r.json").spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&folder.read("r.json")).unwrap()["outcome"], "error");
}

#[test]
fn an_output_never_replaces_a_source_a_case_or_an_input() {
    let files = [
        ("a.c", "#include \"a.h\"\nint main(void) { return ZERO; }\n"),
        ("a.h", "#define ZERO 0\n"),
        ("b.c", "int main(void) { return 0; }\n"),
        ("i.c", "#include \"table\"\nint main(void) { return 0; }\n"),
        ("table", "int table[2];\n"),
        ("dir/a.s", "main: jr $ra\n"),
        ("dir/a.out", ""),
        ("dir/b.s", "main: jr $ra\n"),
        ("u.s", "helper: jr $ra\n"),
        ("c.toml", "name = \"mine\"\n"),
    ];
    let folder = Folder::with(&files);
    for line in [
        "run --report a.c b.c",
        "test --junit a.c b.c",
        "build -o a.c b.c",
        "explain -o a.c b.c",
        "test dir --json dir/a.s",
        "test dir --junit dir/a.out",
        "test dir --with u.s --json u.s",
        "run b.c --cpu c.toml --report c.toml",
        "build a.c -o a.h",
        "build i.c -o table",
        "grade dir --csv u.s b.c",
    ] {
        assert_eq!(folder.run(line).0, 2, "{line}");
        files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text, "{line}"));
    }
    for _ in 0..2 {
        assert_eq!(folder.run("run b.c --report r.json").0, 0);
    }
}

#[test]
fn results_on_standard_output_are_all_that_is_there() {
    let folder = Folder::with(&[("a.s", "main: jr $ra\n"), ("a.out", "")]);
    for (flag, start) in [("--json", "{"), ("--junit", "<?xml")] {
        let (status, output, messages) = folder.run(&format!("test a.s {flag} -"));
        assert_eq!((status, messages.as_str()), (0, "1 passed, 0 failed\n"));
        assert!(output.starts_with(start), "{output}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_mode() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("a.s", "main: jr $ra\n"), ("real.json", "")]);
    let [link, real] = ["link.json", "real.json"].map(|name| folder.0.path().join(name));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real.json", &link).unwrap();
    assert_eq!(folder.run("run a.s --report link.json").0, 0);
    assert!(link.is_symlink() && folder.read("real.json").contains("cycles"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn an_interruption_stops_the_compiler_and_removes_its_folder() {
    use std::os::unix::process::ExitStatusExt;
    use std::path::Path;
    use std::process::Command;

    // The compiler notes its process and its folder, and then interrupts mipskit.
    let script = "echo $$ $TMPDIR > started; kill -TERM $PPID; exec sleep 1000\n";
    let folder = Folder::with(&[("a.lang", ""), ("a.out", ""), ("cc.sh", script)]);
    let status = folder.command("test a.lang --compiler").arg("sh cc.sh").status().unwrap();
    assert_eq!(status.signal(), Some(15));
    let started = folder.read("started");
    let (process, scratch) = started.trim().split_once(' ').unwrap();
    assert!(!Path::new(scratch).exists());
    assert!(!Command::new("sh").args(["-c", &format!("kill -0 {process}")]).output().unwrap().status.success());
}
