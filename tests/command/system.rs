//! Tests the system that a program sees: Linux's calls, its allowed folders, and a host that fails.

use pretty_assertions::assert_eq;

use crate::Folder;

/// `long call(number, a, b, c, d, e, f)` makes a Linux call, and gives an error as its negative.
const CALL: &str = "\
        .globl call
        .module fp=32
        .set  noreorder
call:   addiu $v0, $a0, 4000
        move  $a0, $a1
        move  $a1, $a2
        move  $a2, $a3
        lw    $a3, 16($sp)
        lw    $t0, 20($sp)
        lw    $t1, 24($sp)
        addiu $sp, $sp, -24
        sw    $t0, 16($sp)
        sw    $t1, 20($sp)
        syscall
        negu  $t0, $v0
        movn  $v0, $t0, $a3
        jr    $ra
        addiu $sp, $sp, 24
";

const PRELUDE: &str = "\
#include <stdio.h>
long call(long number, ...);
#define SHOW(...) printf(\"%ld \", (long)(__VA_ARGS__))
enum { FORK = 2, READ, WRITE, OPEN, LINK = 9, CHDIR = 12, CHMOD = 15, LSEEK = 19, KILL = 37, RENAME, MKDIR, RMDIR,
       FCNTL = 55, SYMLINK = 83, SOCKET = 183, SIGACTION = 194, SIGPROCMASK, PWRITE = 201, GETCWD = 203, MMAP = 210,
       STAT = 213, FSTAT = 215, MADVISE = 218, GETDENTS, OPENAT = 288 };
enum { RDWR = 2, APPEND = 8, CREAT = 0x100, DIRECTORY = 0x10000, INODE = 4, SIZE = 14 };
char text[256];
unsigned one[26], other[26];
";

/// Runs `code` with only the folder `inner` allowed.
fn run(code: &str) -> (Folder, String, String) {
    let folder = Folder::with(&[("call.s", CALL), ("p.c", &[PRELUDE, code].concat()), ("secret", "hidden")]);
    std::fs::create_dir(folder.0.path().join("inner")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.0.path().join("inner/up")).unwrap();
    let (status, output, messages) = folder.run("run p.c call.s --allow-dir inner --check all --deny");
    assert_eq!(status, 0, "{output}\n{messages}");
    (folder, output.trim_end().to_owned(), messages)
}

#[test]
fn files_differ_and_their_flags_take_effect() {
    let (folder, output, _) = run(r#"int main(void) {
        int a = call(OPEN, "inner/a", RDWR | CREAT, 0600), b = call(OPEN, "inner/b", RDWR | CREAT, 0600);
        call(WRITE, a, "hello", 5), call(PWRITE, a, "J", 1, 0, 0, 0);
        call(FCNTL, a, 4, APPEND), call(LSEEK, a, 0, 0), call(WRITE, a, "!", 1);
        call(FSTAT, a, one), call(FSTAT, b, other);
        SHOW(one[INODE] == other[INODE]), SHOW(one[SIZE]);
        call(STAT, "inner/a", other);
        SHOW(one[INODE] == other[INODE]), SHOW(call(OPEN, "inner/a", DIRECTORY));
    }"#);
    assert_eq!((output.as_str(), folder.read("inner/a").as_str()), ("0 6 1 -20", "Jello!"));
}

#[test]
fn a_folder_lists_its_names_in_order() {
    let (_, output, _) = run(r#"int main(void) {
        call(MKDIR, "inner/d", 0700), call(CHDIR, "inner/d");
        call(OPEN, "z", RDWR | CREAT, 0600), call(MKDIR, "m", 0700), call(OPEN, "a", RDWR | CREAT, 0600);
        int folder = call(OPEN, ".", DIRECTORY);
        while (call(GETDENTS, folder, text, 30) > 0)
            printf("%s:%d ", text + 19, text[18]);
    }"#);
    assert_eq!(output, ".:4 ..:4 a:8 m:4 z:8");
}

#[test]
fn a_name_that_ends_in_a_dot_is_never_made_moved_or_removed() {
    let (folder, output, _) = run(r#"int main(void) {
        call(MKDIR, "inner/d", 0700);
        SHOW(call(RMDIR, "inner/d/.")), SHOW(call(RENAME, "inner/d/./", "inner/e"));
        SHOW(call(MKDIR, "inner/e/.", 0700)), SHOW(call(OPEN, "inner/e/", RDWR | CREAT, 0600));
    }"#);
    assert_eq!(output, "-22 -16 -2 -21");
    assert!(folder.0.path().join("inner/d").is_dir() && !folder.0.path().join("inner/e").exists());
}

#[test]
#[cfg(unix)]
fn no_call_leads_out_of_the_allowed_folder() {
    let (folder, output, messages) = run(r#"int main(void) {
        int inner = call(OPEN, "inner", DIRECTORY);
        SHOW(call(OPEN, "inner/../secret", 0)), SHOW(call(OPEN, "inner/up/secret", 0));
        SHOW(call(OPENAT, inner, "../secret", 0)), SHOW(call(OPEN, ".", DIRECTORY));
        SHOW(call(OPEN, "inner/up", DIRECTORY)), SHOW(call(STAT, "secret", one));
        SHOW(call(LINK, "secret", "inner/copy")), SHOW(call(RENAME, "inner/up/secret", "inner/copy"));
        SHOW(call(CHMOD, "inner/up/secret", 0)), SHOW(call(CHMOD, ".", 0)), SHOW(call(MKDIR, "new", 0700));
        SHOW(call(CHDIR, "inner/up")), SHOW(call(SYMLINK, "../secret", "inner/way")), SHOW(call(CHMOD, "inner", 02755));
    }"#);
    assert_eq!(output, "-13 ".repeat(12) + "-1 -1");
    assert!(messages.contains("`inner/../secret` is in no folder"), "{messages}");
    assert_eq!(folder.read("secret"), "hidden");
}

#[test]
fn advice_and_signal_masks_take_effect_and_other_processes_do_not_exist() {
    let (_, output, messages) = run(r#"void handler(int signal) { printf("caught %d ", signal); }
    int main(void) {
        volatile char *page = (char *)call(MMAP, 0, 4096, 3, 0x802, -1, 0);
        *page = 7;
        SHOW(call(MADVISE, page, 4096, 4)), SHOW(*page), SHOW(call(MADVISE, page, 4096, 99));
        unsigned action[6] = {0, (unsigned)handler}, set[4] = {1 << 15};
        call(SIGACTION, 16, action, 0, 16), call(SIGPROCMASK, 1, set, 0, 16), call(KILL, 0, 16);
        call(SIGPROCMASK, 1, 0, one, 16);
        SHOW(one[0] >> 15), SHOW(call(SIGPROCMASK, 2, set, 0, 16));
        SHOW(call(FORK)), SHOW(call(SOCKET, 2, 2, 0));
    }"#);
    assert_eq!(output, "0 0 -22 1 caught 16 0 -89 -89");
    assert!(messages.contains("4002 is not supported"), "{messages}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_no_limit() {
    let folder = Folder::with(&[("p.s", "main: li $v0, 1\n syscall\n jr $ra")]);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = folder.command("run p.s --report r.json").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(121));
    assert!(folder.read("r.json").contains("cannot write the program's output"));
}

#[test]
fn the_translator_says_when_it_is_not_used() {
    let folder = Folder::with(&[("p.s", "main: li $t0, 9\nagain: addiu $t0, $t0, -1\n bnez $t0, again\n jr $ra")]);
    let warns = |flags: &str| folder.run(&format!("run p.s {flags}")).2.matches("is using the interpreter").count();
    assert_eq!([warns("--engine jit --trace"), warns("--engine jit --folded -"), warns("--trace")], [1, 1, 0]);
    assert_eq!(warns("--engine jit"), usize::from(!cfg!(all(target_arch = "x86_64", target_os = "linux"))));
}
