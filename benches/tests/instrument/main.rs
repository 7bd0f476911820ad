//! The benchmark as its users meet it, on programs small enough to run many ways.

mod conclusions;
mod conditions;
mod outsiders;
mod programs;

use std::fs;
use std::path::PathBuf;

use mipskit_bench::{BenchOptions, BenchResults, bench};
use mipskit_compiler::regalloc::{Allocator, Candidate, Heuristic, Spill};
use mipskit_driver::{Options, Shard};
use pretty_assertions::assert_eq;
use tempfile::TempDir;

/// Keeps nine values busy in a loop, across a call that is seldom made.
const CROWDED: &str = r#"
#include <stdio.h>
int main(void) {
    unsigned a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, n = getchar();
    for (unsigned i = 0; i < n; i++) {
        a += g; b ^= a; c += b * 3; d -= c; e ^= d >> 3; f += e; g += f & i;
        if (i == 17) putchar('a' + a % 26);
    }
    putchar('a' + (a + b + c + d + e + f + g) % 26);
    return 3;
}
"#;

/// Writes files, and gives the path of the first.
fn write(files: &[(&str, &str)]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files.iter().map(|(name, text)| (folder.path().join(name), text)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let first = folder.path().join(files[0].0);
    (folder, first)
}

fn crowded() -> (TempDir, PathBuf) {
    write(&[("crowded.c", CROWDED), ("crowded.in", "z")])
}

fn options(allocators: &[Allocator], spills: &[Spill], regs: &[u32]) -> BenchOptions {
    let mut options = BenchOptions::default();
    (options.allocators, options.spills, options.regs) = (allocators.into(), spills.into(), regs.into());
    options
}

fn read(name: &str, text: &str) -> Result<BenchResults, String> {
    BenchResults::read(write(&[(name, text)]).1).map_err(|error| error.to_string())
}

#[test]
fn every_pairing_is_right_and_costs_what_run_says() {
    let (_folder, file) = crowded();
    let results = bench([&file], &options(Allocator::ALL, Spill::ALL, &[4, 25])).unwrap();
    assert_eq!(results.failures, []);
    assert_eq!(results.rows.len(), 2 * (4 * Spill::ALL.len() + 1));
    assert!(results.notes[0].contains("skipped `spill-all` with degree"));
    for row in results.rows.iter().filter(|row| row.setup.regs == 4) {
        assert!(row.spill_loads > 0 && row.spill_stores > 0 && row.spilled_values > 0, "{row:?}");
        if row.setup.spill == "default" {
            let flags = Options::new().flags(row.setup.to_string().split(' ').skip(1)).unwrap();
            let run = mipskit_driver::run(&mipskit_driver::build([&file], &flags).unwrap(), &flags, &[], b"z");
            assert_eq!((row.cycles, row.instructions), (run.report.cycles, run.report.instructions));
        }
    }
    assert_eq!(results.functions.iter().filter_map(|function| function.gap).collect::<Vec<_>>(), [0.0; 8]);
}

#[test]
fn a_formula_a_trait_and_a_name_can_say_the_same() {
    struct Cheapest;
    impl Heuristic for Cheapest {
        fn name(&self) -> &str {
            "<cheapest>"
        }

        fn score(&self, candidate: &Candidate) -> f64 {
            candidate.cost
        }
    }
    let spills = [Spill::custom(Cheapest), Spill::Cost, "formula:cost".parse().unwrap(), Spill::MostUses];
    let (_folder, file) = crowded();
    let results = bench([file], &options(&[Allocator::Briggs], &spills, &[5])).unwrap();
    let cycles: Vec<_> = results.rows.iter().map(|row| row.cycles).collect();
    assert!(cycles[0] == cycles[1] && cycles[1] == cycles[2] && cycles[2] != cycles[3], "{results}");
    let page = results.to_html(None);
    assert!(page.contains("&lt;cheapest&gt;") && !page.contains("<cheapest>"));
}

#[test]
fn a_profile_knows_which_branch_is_cold() {
    // Both arms look equally likely, and the one that never runs has more uses.
    let lopsided = "volatile int v = 1;\n\
        int main(void) {\n\
            int a = v, b = v, c = v, x = v, y = v, z = v;\n\
            for (int i = 0; i < 1000; i++)\n\
                if (v > 5) { x += y * z; y ^= x + z; z -= x * y; x ^= z >> y; y += x & z; } else { a += b; b ^= c; c += a; }\n\
            v = a + b + c + x + y + z;\n\
        }";
    let (_folder, file) = write(&[("lopsided.c", lopsided)]);
    let allocators = [Allocator::Briggs, Allocator::Chaitin];
    let results = bench([file], &options(&allocators, &[Spill::CostDegree, Spill::Profile], &[7])).unwrap();
    for pair in results.rows.chunks(2) {
        assert!(pair[1].cycles < pair[0].cycles, "{results}");
    }
}

#[test]
fn a_wrong_answer_fails() {
    let (_folder, file) = write(&[("crowded.c", CROWDED), ("crowded.in", "z"), ("crowded.out", "wrong")]);
    let error = bench([file], &BenchOptions::default()).unwrap_err().to_string();
    assert!(error.contains("the output differs from line 1"), "{error}");

    // What this prints depends on how long it has run, and so on the allocator.
    let timed = "#include <stdio.h>\n#include <time.h>\nvolatile int v;\n\
                 int main(void) { for (int i = 0; i < 50000; i++) v += i; printf(\"%ld\", (long)clock()); }";
    let (_folder, file) = write(&[("timed.c", timed)]);
    let results = bench([file], &options(&[Allocator::Split], &[], &[8])).unwrap();
    assert_eq!((results.rows.len(), results.failures.len()), (0, 1));
}

#[test]
fn shards_merge_into_the_whole() {
    let (_folder, file) = crowded();
    let mut options = options(&[Allocator::Briggs], &[Spill::Degree, Spill::Optimal], &[4, 6, 8]);
    let whole = bench([&file], &options).unwrap();
    let shards = [4, 3, 2, 1].map(|part| {
        options.shard = Shard::new(part, 4).unwrap();
        read("shard.json", &bench([&file], &options).unwrap().to_json()).unwrap()
    });
    assert_eq!(shards.each_ref().map(|shard| shard.rows.len()), [0, 2, 2, 2]);
    let some = BenchResults::merge(shards[2..].to_vec()).unwrap().to_string();
    assert!(some.contains("Shards are missing: this has only 1/4 and 2/4") && some.contains("CPU classic"), "{some}");
    assert_eq!(BenchResults::merge(shards).unwrap().to_json(), whole.to_json());

    let mut other = whole.clone();
    other.rows[0].cycles += 1;
    assert!(BenchResults::merge([whole, other]).unwrap_err().to_string().contains("two different results"));
}

#[test]
fn a_baseline_catches_one_more_cycle() {
    let (_folder, file) = crowded();
    let results =
        bench([file], &options(&[Allocator::Briggs], &["formula:min(cost,uses)".parse().unwrap()], &[4, 6])).unwrap();
    let saved_on_windows = format!("\u{feff}{}", results.to_csv().replace('\n', "\r\n"));
    let mut baseline = read("baseline.csv", &saved_on_windows).unwrap();
    assert_eq!(baseline.rows, results.rows);
    assert_eq!(results.compare(&baseline, 0.0).unwrap().regressions(), 0);

    baseline.rows[0].cycles -= 1;
    baseline.rows[1].cycles += 1;
    assert_eq!(results.compare(&baseline, 0.0).unwrap().regressions(), 1);
    assert_eq!(results.compare(&baseline, 1.0).unwrap().regressions(), 0);
    baseline.rows.clear();
    assert!(results.compare(&baseline, 0.0).unwrap_err().to_string().contains("none of these runs"));
}

#[test]
fn other_files_are_not_results() {
    for (text, problem) in [
        ("", "neither JSON nor CSV"),
        ("{\"version\": 1}", "missing field `rows`"),
        ("{\"version\": 2, \"rows\": []}", "its version is 2"),
    ] {
        let message = read("results.json", text).unwrap_err();
        assert!(message.contains(problem), "{message}");
    }
}

#[test]
fn a_name_is_never_a_formula_in_a_spreadsheet() {
    let (_folder, file) = write(&[("=1+1.c", CROWDED), ("=1+1.in", "z")]);
    let results = bench([file], &options(&[Allocator::Split], &[], &[8])).unwrap();
    assert!(results.to_csv().contains("\n'=1+1,split,"), "{}", results.to_csv());
    assert_eq!(read("results.csv", &results.to_csv()).unwrap().rows, results.rows);
}
