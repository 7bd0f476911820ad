//! The formulas that `tune` can reach. Each is a product of powers of a value's features, perhaps times a factor that
//! applies only under some condition, such as `cost * (calls > 0 ? 0.5 : 1) / degree^2`. The textbook's heuristics are
//! all among them.

use std::fmt;

use fastrand::Rng;

/// None of these is ever 0 for a value that is worth spilling, so any power of them is a number.
const FEATURES: [&str; 8] =
    ["cost", "degree", "area", "length", "(1 + distance)", "(uses + defs)", "(1 + depth)", "(1 + calls)"];
const CONDITIONS: [&str; 7] =
    ["calls > 0", "defs > 1", "uses > 2", "depth > 0", "depth > 1", "distance > 16", "length > 64"];
const FACTORS: [f64; 6] = [0.125, 0.25, 0.5, 2.0, 4.0, 8.0];
/// Powers go in steps of a quarter, up to this many steps either way.
const MAX_QUARTERS: i8 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Genome {
    /// The power of each feature, in quarters.
    quarters: [i8; FEATURES.len()],
    /// The indices of a condition and of its factor.
    rule: Option<(u8, u8)>,
}

impl Genome {
    /// The search starts from `cost-degree`, `area`, `furthest-use`, and cost divided by the distance to the next use.
    pub const STARTING_POINTS: [Self; 4] = [
        Self { quarters: [4, -4, 0, 0, 0, 0, 0, 0], rule: None },
        Self { quarters: [4, -4, -4, 0, 0, 0, 0, 0], rule: None },
        Self { quarters: [0, 0, 0, 0, -4, 0, 0, 0], rule: None },
        Self { quarters: [4, 0, 0, 0, -4, 0, 0, 0], rule: None },
    ];

    /// Makes one random change, and then keeps making another with probability 1/2.
    pub fn mutated(mut self, random: &mut Rng) -> Self {
        loop {
            match random.u8(..10) {
                0 => self.rule = None,
                1 | 2 => self.rule = Some((random.u8(..CONDITIONS.len() as u8), random.u8(..FACTORS.len() as u8))),
                _ => {
                    let power = &mut self.quarters[usize::from(random.u8(..FEATURES.len() as u8))];
                    *power = (*power + [-4, -2, -1, 1, 2, 4][usize::from(random.u8(..6))])
                        .clamp(-MAX_QUARTERS, MAX_QUARTERS);
                }
            }
            if random.bool() {
                return self;
            }
        }
    }
}

impl fmt::Display for Genome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = |sign: i8| {
            let chosen = FEATURES.iter().zip(self.quarters).filter(move |(_, quarters)| quarters.signum() == sign);
            chosen.map(|(feature, quarters)| match quarters.abs() {
                4 => (*feature).to_owned(),
                quarters => format!("{feature}^{}", f64::from(quarters) / 4.0),
            })
        };
        let rule = self.rule.map(|(condition, factor)| {
            format!("({} ? {} : 1)", CONDITIONS[usize::from(condition)], FACTORS[usize::from(factor)])
        });
        let above: Vec<_> = terms(1).chain(rule).collect();
        f.write_str(&if above.is_empty() { "1".into() } else { above.join(" * ") })?;
        terms(-1).try_for_each(|term| write!(f, " / {term}"))
    }
}

#[cfg(test)]
mod tests {
    use mipskit_compiler::regalloc::Formula;

    use super::*;

    #[test]
    fn every_genome_is_a_formula() {
        assert_eq!(Genome::STARTING_POINTS[1].to_string(), "cost / degree / area");
        let (mut random, mut genome) = (Rng::with_seed(3), Genome::STARTING_POINTS[2]);
        for _ in 0..500 {
            assert!(genome.to_string().parse::<Formula>().is_ok(), "{genome}");
            genome = genome.mutated(&mut random);
        }
    }
}
