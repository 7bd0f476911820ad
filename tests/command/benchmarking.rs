//! Tests the lists and ranges of `bench`, and the files of `tune`.

use serde_json::Value;

use super::Folder;

const SUM: &str = "volatile int v = 1;\nint main(void) { int sum = 0; while (sum < 50) sum += v; return sum; }\n";

#[test]
fn ranges_and_lists_multiply() {
    let folder = Folder::with(&[("sum.c", SUM)]);
    let flags = "--allocator split,exact --regs 4-5,all --float-regs 15-all --cpu classic,cached --bound";
    let (status, json, _) = folder.run(&format!("bench sum.c {flags} --json -"));
    let results: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((status, results["rows"].as_array().unwrap().len()), (0, 2 * 3 * 2 * 2));
    assert_eq!(results["rows"][0]["spill_bound"], 0);
    assert_eq!(results["ranking"][1]["rank"], 1);
    for (range, cause) in [("8-4", "runs backwards"), ("2-6", "at least 4"), ("4-26", "only 25"), ("4-", "a number")] {
        let (status, _, errors) = folder.run(&format!("bench sum.c --regs {range}"));
        assert!(status == 2 && errors.contains(cause), "{errors}");
    }
}

#[test]
fn a_tuned_formula_is_ready_to_use() {
    let folder = Folder::with(&[("sum.c", SUM)]);
    assert_eq!(folder.run("tune sum.c --budget 5 --regs 4 --json best.json").0, 0);
    let best: Value = serde_json::from_str(&folder.read("best.json")).unwrap();
    let formula = best["formula"].as_str().unwrap().replace(' ', "");
    assert_eq!(folder.run(&format!("run sum.c --regs 4 --spill formula:{formula}")).0, 50);
}
