//! Generates random programs that keep within a level and have no undefined behaviour, and reduces the ones that fail.

mod evaluate;
mod expressions;
mod generate;
mod print;
mod reduce;
mod syntax;

use crate::level::Level;

/// A random program. The same level and seed always give the same program.
pub struct RandomProgram(syntax::Tree);

impl RandomProgram {
    pub fn new(level: Level, seed: u64) -> Self {
        Self(generate::tree(level, seed))
    }

    /// Returns the program as C for the oracle.
    pub fn source(&self) -> String {
        print::source(&self.0)
    }

    /// Returns a smaller program whose source still `fails`.
    pub fn reduced(self, fails: &mut dyn FnMut(&str) -> bool) -> Self {
        Self(reduce::reduce(self.0, fails))
    }
}

#[cfg(test)]
mod tests {
    use super::evaluate::{Evaluator, Value};
    use super::*;
    use crate::number::Number;
    use crate::oracle;
    use crate::program::{Call, Check, Datum, observer};

    /// The two share no code, so this tests our front end as well as the evaluator.
    #[test]
    fn the_evaluator_agrees_with_the_interpreter_of_three_address_code() {
        for (level, seed) in Level::ALL.into_iter().flat_map(|level| (0..12).map(move |seed| (level, seed))) {
            let random = RandomProgram::new(level, seed);
            let mut evaluator = Evaluator::new(&random.0);
            let Some(Value::Number(result)) = evaluator.run() else { panic!("undefined:\n{}", random.source()) };
            let mut expected = Check::of_numbers("", "", &[], result);
            for &(tag, value) in &evaluator.observations {
                expected.add_callback(Call::of_numbers(&observer(value.ty), &[Number::int(tag), value], Some(value)));
            }
            let found = oracle::program(random.source()).unwrap().checks.remove(0);
            assert_eq!(found.call.result, Some(Datum::Number(result)), "{}", random.source());
            assert_eq!(found.callbacks.len(), expected.callbacks.len(), "{}", random.source());
            assert!(found.callbacks.iter().all(|call| expected.callbacks.contains(call)), "{}", random.source());
        }
    }
}
