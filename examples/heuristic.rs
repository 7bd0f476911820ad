//! Races a spill heuristic of your own against two that are built in.
//!
//!     cargo run --release --example heuristic [PROGRAM...]

use mipskit::{BenchOptions, Candidate, Heuristic, Spill, bench};

/// Chaitin's score, but quicker to spill a value that lives across calls, where callee-saved registers are scarce.
struct CallsFirst;

impl Heuristic for CallsFirst {
    fn name(&self) -> &str {
        "calls-first"
    }

    fn score(&self, value: &Candidate) -> f64 {
        let eagerness = if value.calls > 0.0 { 2.0 } else { 1.0 };
        value.cost / (value.degree * eagerness)
    }
}

fn main() {
    let mut options = BenchOptions::default();
    options.spills = vec![Spill::custom(CallsFirst), Spill::CostDegree, Spill::Degree];
    options.regs = vec![6, 12];
    match bench(std::env::args_os().skip(1), &options) {
        Ok(results) => print!("{results}"),
        Err(error) => {
            eprintln!("{error}");
            std::process::exit(1);
        }
    }
}
