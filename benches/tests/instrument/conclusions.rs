//! Ranks, bounds and tuned formulas.

use mipskit_bench::{BenchOptions, TuneOptions, bench, tune};
use mipskit_compiler::regalloc::{Allocator, Spill};

use super::{CROWDED, crowded, options, read, write};

#[test]
fn contenders_that_cannot_be_told_apart_share_a_rank() {
    let mut csv =
        "program,allocator,spill,regs,cycles,instructions,spill_loads,spill_stores,spilled_values,moves,code_bytes\n"
            .to_owned();
    for program in 1..=12 {
        let noise = if program % 2 == 0 { 1040 } else { 965 };
        for (spill, cycles) in [("best", 1000), ("same", 1000), ("noisy", noise), ("steady", 1020)] {
            csv += &format!("p{program},briggs,{spill},8,{},1,0,0,0,0,0\n", cycles * program * program);
        }
    }
    let results = read("results.csv", &csv).unwrap();
    let ranking = results.ranking();
    let lines: Vec<_> = ranking.iter().map(|it| (it.spill.as_str(), it.rank, it.wins, it.ties, it.losses)).collect();
    assert_eq!(lines, [("best", 1, 0, 12, 0), ("same", 1, 0, 12, 0), ("noisy", 1, 6, 0, 6), ("steady", 4, 0, 0, 12)]);
    assert!(ranking[2].low < -1.0 && ranking[2].high > 1.0 && (ranking[3].low - 2.0).abs() < 1e-6, "{ranking:?}");
    assert!(results.to_string().contains("but same and noisy cannot be told apart"), "{results}");
    assert!(results.to_json().contains("\"ranking\"") && results.to_html(None).contains("<td class=\"winner\">"));
}

#[test]
fn with_no_flags_both_split_and_briggs_are_answered_for() {
    let (_folder, file) = crowded();
    let text = bench([file], &options(&[], &[], &[5])).unwrap().to_string();
    assert!(text.contains("For split, the") && text.contains("For briggs, the"), "{text}");
}

#[test]
fn a_score_that_is_not_a_number_is_an_error() {
    let (_folder, file) = crowded();
    let spills = ["formula:sqrt(-cost)", "formula:0/0 < 1 ? 1 : 2"].map(|text| text.parse().unwrap());
    let results = bench([file], &options(&Allocator::ALL[..4], &spills, &[4])).unwrap();
    assert_eq!((results.rows.len(), results.failures.len()), (0, 8));
    assert!(results.failures.iter().all(|it| it.message.contains("`main`") && it.message.contains("not a number")));
}

#[test]
fn no_run_goes_below_the_bound() {
    // It tests before it needs a frame, calls a function that spares registers, and leaves by `exit` in mid-block.
    let awkward = "#include <stdlib.h>\nvolatile int v = 3;\n\
        __attribute__((noinline)) static int leaf(int x) { if (x == 40) exit(v); return x * v; }\n\
        int walk(int n, int a, int b, int c) {\n\
            if (n < 2) return n;\n\
            int d = v, e = v, r = walk(n - 1, b, c, a) + walk(n - 2, c, a, b);\n\
            return r + a * d + b * e + c;\n\
        }\n\
        int main(void) {\n\
            int a = v, b = v, c = v, d = v, e = walk(9, a, b, c);\n\
            for (int i = 0;; i++) { a += leaf(i); b ^= a; c += b; d -= c; e += d; v = 3 + (e & 1); }\n\
        }";
    let (folder, _) = write(&[("awkward.c", awkward), ("crowded.c", CROWDED), ("crowded.in", "z")]);
    let mut options =
        options(&[Allocator::ALL, &[Allocator::Exact]].concat(), &[Spill::Default, Spill::Profile], &[4, 6, 25]);
    options.bound = true;
    let results = bench([folder.path()], &options).unwrap();
    assert_eq!(results.failures, []);
    for row in &results.rows {
        let bound = row.spill_bound.unwrap();
        assert!(bound <= row.spill_traffic() && (bound > 0 || row.setup.regs == 25), "{row:?}");
        if (&*row.setup.program, &*row.setup.allocator, row.setup.regs) == ("crowded", "exact", 6) {
            assert!(10 * row.spill_traffic() <= 11 * bound, "{row:?}");
        }
    }
}

#[test]
fn tuning_is_repeatable_and_reports_the_true_gain_on_programs_left_out() {
    let sources = [("a.c", "b * 3"), ("b.c", "b * f + a"), ("c.c", "e - g")]
        .map(|(name, it)| (name, CROWDED.replace("b * 3", it)));
    let mut files: Vec<_> = sources.iter().map(|(name, text)| (*name, text.as_str())).collect();
    files.extend(["a.in", "b.in", "c.in"].map(|name| (name, "z")));
    let (folder, _) = write(&files);
    let bench_options: BenchOptions = options(&[], &[], &[5]);
    let asked = TuneOptions { bench: bench_options, allocator: Allocator::Briggs, budget: 10, seed: 5 };
    let [tuned, again] = [(); 2].map(|()| tune(&[folder.path().into()], &asked, &|| ()).unwrap());
    assert_eq!(tuned.to_json(), again.to_json());
    let held_out = tuned.held_out.unwrap();
    assert!(tuned.training.gain >= 0.0 && !tuned.training.programs.contains(&held_out.programs[0]));

    let spills = [Spill::Default, format!("formula:{}", tuned.formula).parse().unwrap()];
    let file = folder.path().join(&held_out.programs[0]).with_extension("c");
    let rows = bench([file], &options(&[Allocator::Briggs], &spills, &[5])).unwrap().rows;
    assert!((100.0 * (1.0 - rows[1].cycles as f64 / rows[0].cycles as f64) - held_out.gain).abs() < 1e-9);
}
