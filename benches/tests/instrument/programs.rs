//! Folders, training inputs and several machines.

use mipskit_bench::bench;
use mipskit_compiler::regalloc::{Allocator, Spill};

use super::{CROWDED, crowded, options, write};

const MAIN: &str = "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\", twice(getchar())); }";
const TWICE: &str = "int twice(int x) { return 2 * x; }";

#[test]
fn a_folder_with_one_main_is_one_program() {
    let files = [("alone.c", CROWDED), ("alone.in", "z"), ("pair/main.c", MAIN), ("pair/a.c", TWICE)];
    let (folder, _) = write(&[&files[..], &[("pair/pair.in", "A"), ("pair/main.out", "130")]].concat());
    let mut options = options(&[Allocator::Split], &[], &[8]);
    let names = |paths: &[&str], options: &_| -> Vec<_> {
        let results = bench(paths.iter().map(|path| folder.path().join(path)), options).unwrap();
        results.rows.into_iter().map(|row| row.setup.program).collect()
    };
    assert_eq!(names(&["pair"], &options), ["pair"]);
    assert_eq!(names(&[""], &options), ["alone", "pair"]);

    // With `main` elsewhere, each file is a program unless the folder is said to be one.
    options.with = vec![folder.path().join("pair/main.c")];
    assert_eq!(names(&["pair"], &options), ["a"]);
    options.whole_folders = vec![folder.path().join("pair")];
    assert_eq!(names(&[], &options), ["pair"]);
}

#[test]
fn a_profile_trained_on_the_wrong_input_is_worse() {
    let two_ways = "#include <stdio.h>\nvolatile int v = 1, way;\n\
        int main(void) {\n\
            int a = v, b = v, c = v, x = v, y = v, z = v;\n\
            way = getchar();\n\
            for (int i = 0; i < 1000; i++)\n\
                if (way == 'x') { x += y * z; y ^= x + z; z -= x * y; } else { a += b * c; b ^= a + c; c -= a * b; }\n\
            v = a + b + c + x + y + z;\n\
        }";
    let [right, wrong] = ["x", "a"].map(|training| {
        let (_folder, file) = write(&[("p.c", two_ways), ("p.in", "x"), ("p.train.in", training)]);
        let spills = [Spill::Default, Spill::Profile];
        let rows = bench([file], &options(&[Allocator::Exact, Allocator::Split], &spills, &[7])).unwrap().rows;
        [&rows[0], &rows[2]].map(|row| row.spill_traffic())
    });
    assert_eq!(right[0], wrong[0], "`exact` counts the measured run");
    assert!(right[1] < wrong[1], "{right:?} {wrong:?}");
}

#[test]
fn every_machine_gets_its_own_rows() {
    let (_folder, file) = crowded();
    let mut options = options(&[Allocator::Split], &[], &[4, 5]);
    (options.cpus, options.float_regs) = (vec!["classic".into(), "cached".into()], vec![4, 16]);
    let results = bench([&file], &options).unwrap();
    assert_eq!(results.rows.len(), 8);
    assert!(results.to_string().contains("K=5 F=4 cached") && results.to_html(None).contains("<h4>F=16 classic"));
    for row in &results.rows {
        let flags = mipskit_driver::Options::new().flags(row.setup.to_string().split(' ').skip(1)).unwrap();
        let run = mipskit_driver::run(&mipskit_driver::build([&file], &flags).unwrap(), &flags, &[], b"z");
        assert_eq!(row.cycles, run.report.cycles, "{}", row.setup);
    }
}
