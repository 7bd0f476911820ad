//! Confidence intervals for comparisons. A run is exactly repeatable, so the only chance lies in which programs were
//! picked.
//!
//! The *bootstrap* (Efron, 1979) draws many other suites from ours, with repeats, and sees how much the comparison
//! moves. From the programs A, B and C it might draw A A C, then B C C, and so on. The middle 95% of the results are
//! the interval. The bootstrap is paired: both sides of a comparison get the same programs in every draw.

/// The number of suites that are drawn.
const DRAWS: usize = 10_000;
/// The draws are the same every time, so that the same runs give the same intervals.
const SEED: u64 = 1;
/// The share of the draws that lies beyond each end of a 95% interval.
const TAIL: f64 = 0.025;

/// How many per cent more cycles one side takes than the other, in the geometric mean over programs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Difference {
    /// Compares two sides. Each has the logarithm of its cycles for every program, and there must be at least one
    /// program.
    pub fn between(side: &[f64], reference: &[f64]) -> Self {
        let gaps: Vec<f64> = side.iter().zip(reference).map(|(own, other)| own - other).collect();
        let mut random = fastrand::Rng::with_seed(SEED);
        let mut draw = || mean(gaps.iter().map(|_| gaps[random.u32(..gaps.len() as u32) as usize]));
        let mut means: Vec<f64> = (0..DRAWS).map(|_| draw()).collect();
        let beyond = (TAIL * DRAWS as f64) as usize;
        let mut percentile = |position: usize| per_cent(*means.select_nth_unstable_by(position, f64::total_cmp).1);
        let mean = per_cent(mean(gaps.iter().copied()));
        Self { mean, low: percentile(beyond).min(mean), high: percentile(DRAWS - 1 - beyond).max(mean) }
    }

    /// Returns true if the interval leaves out 0, so that the difference is significant.
    pub fn is_clear(self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }

    /// Formats the interval, as in `+0.50% to +1.25%`.
    pub fn interval(self) -> String {
        format!("{:+.2}% to {:+.2}%", self.low, self.high)
    }
}

fn per_cent(logarithm: f64) -> f64 {
    100.0 * libm::expm1(logarithm)
}

/// Returns the arithmetic mean, or NaN if there are no values.
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// We use `libm` because the host's own logarithms differ in their last bit from one system to the next.
pub fn log_cycles(cycles: u64) -> f64 {
    libm::log(cycles.max(1) as f64)
}

pub fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    libm::exp(mean(values.map(libm::log)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairing_finds_a_small_steady_difference_among_large_ones_between_programs() {
        let reference = [10.0, 14.0, 12.0, 19.0, 11.0];
        let difference = Difference::between(&reference.map(|it| it + libm::log(1.01)), &reference);
        assert!(difference.is_clear() && (difference.low - 1.0).abs() < 1e-9 && (difference.high - 1.0).abs() < 1e-9);
        assert!(!Difference::between(&reference, &reference).is_clear());
    }

    #[test]
    fn about_one_interval_in_twenty_misses_the_truth() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut noise = || [(); 30].map(|()| (random.f64() - 0.5) / 10.0);
        let misses = (0..100).filter(|_| Difference::between(&noise(), &[0.0; 30]).is_clear()).count();
        assert!((1..=12).contains(&misses), "{misses}");
    }
}
