//! Tests `mipskit cc`, and gcc's flags in the other commands.

use pretty_assertions::assert_eq;

use crate::Folder;

const MAIN: (&str, &str) = ("main.c", "#include \"twice.h\"\nint main(void) { return twice(21); }\n");
const HEADER: (&str, &str) = ("twice.h", "int twice(int);\n");
const TWICE: (&str, &str) = ("twice.c", "#include \"twice.h\"\nint twice(int n) { return 2 * n; }\n");

impl Folder {
    fn cycles(&self, program: &str) -> u64 {
        self.run(&format!("run {program} --report report.json"));
        serde_json::from_str::<serde_json::Value>(&self.read("report.json")).unwrap()["cycles"].as_u64().unwrap()
    }
}

#[test]
fn each_step_writes_the_file_that_gcc_would() {
    let folder = Folder::with(&[MAIN, HEADER, TWICE]);
    folder.prepare(&["cc -c main.c twice.c", "cc -S twice.c", "cc -E twice.c -o twice.i", "cc -fsyntax-only main.c"]);
    folder.archive("libtwice.a", &["twice.o"]);
    for inputs in
        ["main.c twice.c", "main.o twice.s", "main.o twice.i", "-L. main.o -ltwice -lm -static", "main.c -l twice -L ."]
    {
        folder.prepare(&[&format!("cc {inputs}")]);
        assert_eq!(folder.run("run a.out").0, 42, "{inputs}");
    }
    assert_eq!(folder.run("run main.c -L. -ltwice -lm").0, 42);
    folder.refuses("cc main.o -ltwice", 1, "cannot find `-ltwice`");
    folder.refuses("cc main.o", 1, "undefined symbol `twice`");
    folder.refuses("cc -c main.c twice.c -o both.o", 2, "`-o` names one file");
    folder.refuses("cc -o main.c twice.c", 2, "is not written over");
    folder.refuses("cc -O2", 2, "no input files");
}

#[test]
fn rules_for_make_name_the_headers() {
    let folder = Folder::with(&[MAIN, HEADER]);
    assert_eq!(folder.run("cc -MM main.c").1, "main.o: main.c \\\n twice.h\n");
    folder.prepare(&["cc -MMD -MP -c main.c -o out.o", "cc -MD -MF other.d -MQ $a -MT $b -c main.c"]);
    assert_eq!(folder.read("out.d"), "out.o: main.c \\\n twice.h\ntwice.h:\n");
    assert_eq!(folder.read("other.d"), "$$a $b: main.c \\\n twice.h\n");
}

#[test]
fn flags_that_change_the_meaning_are_obeyed() {
    let program =
        "int main(void) { return ((char)-1 > 0) + 2 * (__STDC_VERSION__ == 199901) + 4 * !__STDC_HOSTED__ + MORE; }";
    let folder = Folder::with(&[("p.c", program), ("more.h", "#define MORE 8"), ("p.txt", program)]);
    std::fs::write(folder.0.path().join("flags"), "'-DMORE=(8 + 8)'\r\n-funsigned-char @rest").unwrap();
    std::fs::write(folder.0.path().join("rest"), "-x c p.txt").unwrap();
    for (flags, status) in [
        ("-D MORE=0 -funsigned-char -fwrapv -fno-strict-aliasing -O", 1),
        ("-include more.h -std=c99 -O3 -g3 -fPIC -march=mips32r2 -pipe -pedantic", 10),
        ("-isystem . -includemore.h -ffreestanding -Os -Wall -Wshadow", 12),
    ] {
        folder.prepare(&[&format!("cc {flags} p.c -o p")]);
        assert_eq!([folder.run("run p").0, folder.run(&format!("run p.c {flags}")).0], [status; 2], "{flags}");
    }
    folder.prepare(&["cc @flags -Wl,--as-needed,-rpath -Wl,/lib -o p"]);
    assert_eq!(folder.run("run p").0, 17);
}

#[test]
fn other_flags_are_refused_by_name() {
    let folder = Folder::with(&[TWICE, HEADER, ("self", "@self")]);
    for flag in ["-shared", "-fshort-enums", "-ftrapv", "-m64", "-msoft-float", "-std=c++17", "-pg", "-Wl,-T", "-EB"] {
        folder.refuses(&format!("cc -c twice.c {flag}"), 2, &format!("`{flag}` is not supported"));
    }
    folder.refuses("run twice.c -fsanitize=address", 2, "`-fsanitize=address` is not supported");
    folder.refuses("cc twice.c -o", 2, "`-o` needs a value");
    folder.refuses("cc @self", 2, "names itself");
}

#[test]
fn warnings_follow_their_flags() {
    let folder = Folder::with(&[("w.c", "int f(int n) { if (n) return 1; }\nint *g(void) { return 5; }\n")]);
    for (flags, status, warnings) in [
        ("", 0, 1),
        ("-Wall", 0, 2),
        ("-Wall -Wno-return-type", 0, 1),
        ("-w -Werror", 0, 0),
        ("-Werror -Wno-int-conversion", 0, 0),
        ("-Werror -Wno-error=int-conversion", 0, 1),
        ("-Werror=return-type", 1, 1),
        ("-Werror", 1, 0),
    ] {
        let (actual, _, errors) = folder.run(format!("cc -c w.c {flags}").trim_end());
        assert_eq!((actual, errors.matches("warning:").count()), (status, warnings), "{flags}: {errors}");
    }
    folder.refuses("run w.c -Werror", 121, "-Werror=return-type");
}

#[test]
fn build_systems_can_ask_what_they_ask_of_gcc() {
    let implicit = "int f(void) { return g(); }";
    let sign = "unsigned *f(int *p) { return p; }";
    let quiet = "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wint-conversion\"\nint *p = 1;\n\
                 #pragma GCC diagnostic pop\n";
    let after_pop = format!("{quiet}int *q = 1;");
    let macros =
        "_Static_assert(__OPTIMIZE__ && __INT_FAST16_MAX__ == __INT_MAX__ && __UINT64_C(1) << 40, \"\"); _Float32 x;";
    for (source, flags, status) in [
        (quiet, "-Werror", 0),
        (after_pop.as_str(), "-Werror", 1),
        ("#pragma GCC diagnostic error \"-Wreturn-type\"\nint f(int n) { if (n) return 1; }", "-O0", 1),
        ("#pragma GCC diagnostic error \"-Wint-conversion\"\nint *p = 1;", "-Wno-int-conversion", 1),
        ("#pragma GCC diagnostic error \"-Wint-conversion\"\nint *p = 1;", "-w", 0),
        ("#pragma GCC diagnostic warning \"-Wint-conversion\"\nint *p = 1;", "-Werror", 0),
        (implicit, "-Werror-implicit-function-declaration", 1),
        (implicit, "-Werror=implicit", 1),
        (implicit, "-Werror=all", 1),
        (implicit, "-pedantic-errors", 1),
        (implicit, "-Werror -Wno-implicit", 0),
        (implicit, "-Werror -std=c89", 0),
        (implicit, "-Werror -std=c89 -Wall", 1),
        ("int g(int); void f(void) { int x; if (0 && (x = g(0))) g(x); }", "-Werror -Wall", 0),
        (sign, "-Werror", 0),
        (sign, "-Werror -Wall", 1),
        ("int asm, typeof;", "-fno-asm", 0),
        ("_Static_assert(sizeof __FILE__ == sizeof \"long.c\", \"\");", "-fmacro-prefix-map=w=long", 0),
        (macros, "-O2", 0),
        (macros, "-O0", 1),
        ("int is_threaded = _REENTRANT;", "-pthread", 0),
    ] {
        let (actual, _, errors) = Folder::with(&[("w.c", source)]).run(&format!("cc -c w.c {flags}"));
        assert_eq!(actual, status, "{source} with {flags}: {errors}");
    }
}

#[test]
fn objects_are_optimised_together_at_link_time() {
    let other = ("other.c", "static int own = 1; int twice(int n) { return (char)255 > 0 ? n * 2 * own : 0; }");
    let folder = Folder::with(&[MAIN, HEADER, TWICE, other]);
    folder.prepare(&["cc -O2 -flto -c main.c twice.c", "cc -O2 -flto -funsigned-char -c other.c"]);
    folder.archive("libtwice.a", &["other.o", "twice.o"]);
    folder.prepare(&[
        "cc -O2 main.c twice.c -o whole",
        "cc main.o libtwice.a -o joined",
        "cc -fno-lto main.o twice.o -o apart",
    ]);
    assert_eq!([folder.run("run joined").0, folder.run("run apart").0], [42, 42]);
    assert_eq!([folder.cycles("joined"), folder.cycles("main.c twice.o")], [folder.cycles("whole"); 2]);
    assert!(folder.cycles("joined") < folder.cycles("apart"));
    folder.refuses("cc main.o twice.o other.o", 1, "`twice` is defined twice");
}

#[test]
fn an_archive_can_be_linked_whole() {
    let hook = "extern int seen; __attribute__((constructor)) void hook(void) { seen = 7; }";
    let folder = Folder::with(&[("main.c", "int seen; int main(void) { return seen; }"), ("hook.c", hook)]);
    folder.prepare(&["cc -c hook.c"]);
    folder.archive("libhook.a", &["hook.o"]);
    for (flags, status) in
        [("-lhook", 0), ("-u hook -lhook", 7), ("-Wl,--whole-archive -lhook -Wl,--no-whole-archive", 7)]
    {
        folder.prepare(&[&format!("cc main.c -L. {flags}")]);
        assert_eq!(folder.run("run a.out").0, status, "{flags}");
    }
}

#[test]
fn a_named_shared_library_becomes_an_archive() {
    let hook = ("hook.c", "int puts(const char *); __attribute__((constructor)) void hook(void) { puts(\"once\"); }");
    let folder = Folder::with(&[MAIN, HEADER, TWICE, hook]);
    folder.prepare(&["cc -fPIC -c hook.c", "cc -shared -Wl,-soname,libtwice.so twice.c hook.o -o libtwice.so"]);
    folder.prepare(&["cc main.c -L. -ltwice libtwice.so"]);
    assert_eq!(folder.run("run a.out"), (42, "once\n".into(), String::new()));
    folder.prepare(&["cc -shared twice.c -o libplain.so", "cc main.c -L. -lplain"]);
    folder.refuses("cc -shared twice.c -o plugin.so", 2, "`-shared` is not supported");
}

#[test]
fn scanf_brings_the_heap_only_if_a_format_may_allocate() {
    for (statement, is_linked) in
        [("scanf(\"%d\", &count);", false), ("scanf(\"%ms\", words);", true), ("scanf(words[0], words);", true)]
    {
        let program = format!("#include <stdio.h>\nvoid scan(int count, char **words) {{ {statement} }}");
        let main = "#include <stdio.h>\nvoid scan(int, char **);\n\
                    int main(int count, char **words) { scanf(\"%d\", &count); scan(count, words); }";
        let folder = Folder::with(&[("p.c", &program), ("main.c", main), TWICE, HEADER]);
        folder.prepare(&["cc -c p.c main.c twice.c", "cc p.c main.c -o whole", "cc p.o main.o twice.o -o apart"]);
        for executable in ["whole", "apart"] {
            let bytes = std::fs::read(folder.0.path().join(executable)).unwrap();
            assert_eq!(bytes.windows(7).any(|name| name == b"realloc"), is_linked, "{statement} in {executable}");
        }
    }
}

#[test]
fn the_environment_holds_only_what_is_given() {
    let program = "#include <stdio.h>\nint main(int count, char **words, char **next) { while (*next) puts(*next++); }";
    let folder = Folder::with(&[("p.c", program)]);
    assert_eq!(folder.run("run p.c").1, "");
    assert_eq!(folder.run("run p.c --env B=1 --env A= --env B=2=3 -- word").1, "A=\nB=2=3\n");
    folder.refuses("run p.c --env PATH", 2, "NAME=VALUE");
}

#[test]
fn run_serves_as_an_emulator() {
    let folder =
        Folder::with(&[("p.c", "int main(int count, char **words) { return 100 * count + words[1][1] - 'a'; }")]);
    folder.prepare(&["cc p.c -o p"]);
    for (line, status) in [("run p ab", 201), ("run --check all -- p -c", 202), ("run p ad --check all", 203)] {
        assert_eq!(folder.run(line), (status, String::new(), String::new()), "{line}");
    }
}

#[test]
fn build_systems_get_their_questions_answered() {
    let folder = Folder::with(&[]);
    assert!(folder.run("cc --version").1.contains(env!("CARGO_PKG_VERSION")));
    assert!(folder.run("cc -v").2.contains("Target: mipsel-linux-gnu"));
    assert_eq!(folder.run("cc -dumpversion").1.split('.').count(), 3);
    assert_eq!(folder.run("cc -E -P -DA=text -").1.trim(), "text");
}

#[test]
fn the_library_works_with_folders_and_links() {
    let folder = Folder::with(&[("files.c", include_str!("files.c"))]);
    let listed = ". .. b two.c a/two.c short/one.c a/b/ 6\n";
    assert_eq!(folder.run("run files.c --allow-dir . --check all"), (0, listed.into(), String::new()));
}
