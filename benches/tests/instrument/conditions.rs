//! Baselines and merges must be of like runs, and the files that the first release stored must still open.

use std::fs;

use mipskit_bench::{BenchOptions, BenchResults, bench};
use mipskit_compiler::regalloc::{Allocator, Spill};
use mipskit_driver::Options;

use super::{CROWDED, crowded, options, read, write};

fn with_flags(flags: &[&str]) -> BenchOptions {
    let mut options = options(&[Allocator::Briggs], &[Spill::Optimal], &[4]);
    options.options = Options::new().flags(flags).unwrap();
    options
}

/// What `--baseline` and `--merge` say of `now` beside `before`, whether that is stored as JSON or as CSV.
fn refusal(now: &BenchResults, before: &BenchResults) -> Option<String> {
    let stored = [before.to_json(), before.to_csv()].map(|text| read("stored", &text).unwrap());
    let [by_json, by_csv] = stored.each_ref().map(|it| now.compare(it, 0.0).err().map(|error| error.to_string()));
    assert_eq!(by_json, by_csv);
    for stored in stored {
        assert!(now.compare_unlike(&stored, 0.0).is_ok());
        assert_eq!(BenchResults::merge([now.clone(), stored]).is_err(), by_json.is_some());
    }
    by_json
}

#[test]
fn flags_count_only_if_they_can_change_a_result() {
    let (_folder, file) = crowded();
    let run = |flags: &[&str]| bench([&file], &with_flags(flags)).unwrap();
    let plain = run(&[]);
    assert_eq!(refusal(&run(&["-O2", "--cpu=classic", "--engine=interpreter", "--float-regs=all"]), &plain), None);
    assert!(refusal(&run(&["--cpu=cached"]), &plain).unwrap().contains("--cpu cached"));
    assert!(refusal(&run(&["--float-regs=6"]), &plain).unwrap().contains("--float-regs 6"));
    assert!(refusal(&plain, &run(&["-O1", "-DX=a b"])).unwrap().contains("`-DX=a b -O1` and none"));
}

#[test]
fn a_changed_header_input_or_cpu_file_is_noticed() {
    let source = format!("#include \"extra.h\"\n{CROWDED}");
    let files = [("a.c", &source[..]), ("extra.h", "int x;\n"), ("a.in", "z"), ("cpu.toml", "branch-lead = 0\n")];
    let (folder, file) = write(&files);
    let run = || bench([&file], &with_flags(&["--cpu", folder.path().join("cpu.toml").to_str().unwrap()])).unwrap();
    let before = run();
    for (position, text, cause) in [
        (1, "int x;\r\n", None),
        (3, "# My own.\nbranch-lead=0\n", None),
        (1, "int y;\n", Some("of `a` differ")),
        (2, "y", Some("of `a` differ")),
        (3, "branch-lead = 1\n", Some("the contents of the CPU")),
    ] {
        let path = folder.path().join(files[position].0);
        fs::write(&path, text).unwrap();
        let refusal = refusal(&run(), &before);
        assert!(
            cause.map_or(refusal.is_none(), |cause| refusal.as_ref().is_some_and(|it| it.contains(cause))),
            "{refusal:?}"
        );
        fs::write(&path, files[position].1).unwrap();
    }
}

#[test]
fn another_version_is_a_baseline_but_no_shard() {
    let (_folder, file) = crowded();
    let now = bench([file], &with_flags(&[])).unwrap();
    let earlier = read("earlier.json", &now.to_json().replace(env!("CARGO_PKG_VERSION"), "0.0.1")).unwrap();
    assert!(now.compare(&earlier, 0.0).is_ok());
    assert!(BenchResults::merge([now, earlier]).unwrap_err().to_string().contains("and by 0.0.1"));
}

/// Whether `new` has everything that `old` has.
fn extends(new: &serde_json::Value, old: &serde_json::Value) -> bool {
    match old {
        serde_json::Value::Object(fields) => fields.iter().all(|(name, old)| extends(&new[name], old)),
        serde_json::Value::Array(items) => items.iter().enumerate().all(|(index, old)| extends(&new[index], old)),
        _ => new == old,
    }
}

#[test]
fn results_of_the_first_release_open_whole() {
    let text = include_str!("stored/cached.json");
    let (json, csv) = (read("old.json", text).unwrap(), read("old.csv", include_str!("stored/cached.csv")).unwrap());
    assert!(extends(&serde_json::from_str(&json.to_json()).unwrap(), &serde_json::from_str(text).unwrap()));
    assert_eq!((json.rows[0].setup.cpu.as_str(), json.rows[0].setup.float_regs), ("cached", 6));
    assert_eq!(csv.rows[0].cycles, json.rows[0].cycles);

    let (_folder, file) = crowded();
    let alike = bench([&file], &with_flags(&["--float-regs=6", "--cpu=cached"])).unwrap();
    let rewritten = read("again.csv", &csv.to_csv()).unwrap();
    assert!([&json, &csv, &rewritten].iter().all(|old| alike.compare(old, 0.0).unwrap().pairs.len() == 1));
    assert_eq!(BenchResults::merge([json.clone(), json.clone()]).unwrap(), json);
    assert!(BenchResults::merge([json.clone(), alike]).unwrap_err().to_string().contains("its first release"));
    assert!(bench([&file], &with_flags(&[])).unwrap().compare(&json, 0.0).is_err());
}

#[test]
fn times_stay_out_of_what_is_repeatable() {
    let (_folder, file) = crowded();
    let mut options = with_flags(&[]);
    let untimed = bench([&file], &options).unwrap();
    options.is_timed = true;
    let timed = bench([&file], &options).unwrap();
    assert_eq!((timed.to_json(), timed.to_csv()), (untimed.to_json(), untimed.to_csv()));
    assert!(timed.times_to_csv().contains("\ncrowded,briggs,optimal,4,16,classic,"));
}
