//! The summary that `--stats` shows.

use mipskit_machine::Report;

use crate::terminal::grouped;

pub fn summary(report: &Report) -> String {
    let causes = report.stalls.by_cause();
    let ratio = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
    let share = |cycles| format!("{:5.1}% of cycles", 100.0 * ratio(cycles, report.cycles));
    let stalled = causes.iter().map(|(_, cycles)| cycles).sum();

    let mut text = row("instructions", report.instructions, "");
    text +=
        &row("cycles", report.cycles, &format!("{:5.2} per instruction", ratio(report.cycles, report.instructions)));
    text += &row("stalls", stalled, &share(stalled));
    for (cause, cycles) in causes {
        text += &row(&format!("  {cause}"), cycles, &if cycles > 0 { share(cycles) } else { String::new() });
    }
    text += &row("loads", report.loads, "");
    text += &row("stores", report.stores, "");
    let of = |part, whole, noun| format!("{:5.1}% of {noun}", 100.0 * ratio(part, whole));
    let caches = report.caches.into_iter().flat_map(|caches| [("icache", caches.icache), ("dcache", caches.dcache)]);
    for (name, counts) in caches.filter_map(|(name, counts)| Some((name, counts?))) {
        let accesses = counts.hits + counts.misses;
        text += &row(&format!("{name} hits"), counts.hits, &of(counts.hits, accesses, "accesses"));
        text += &row(&format!("{name} misses"), counts.misses, &of(counts.misses, accesses, "accesses"));
    }
    if let Some(branches) = report.branches {
        text += &row("branches", branches.count, "");
        text += &row("  mispredicted", branches.mispredicted, &of(branches.mispredicted, branches.count, "branches"));
    }
    text.extend(report.max_stack_bytes.map(|bytes| row("stack depth", bytes.into(), "bytes")));
    text
}

fn row(name: &str, count: u64, remark: &str) -> String {
    format!("{name:<14}{:>15}  {remark}", grouped(count)).trim_end().to_owned() + "\n"
}
