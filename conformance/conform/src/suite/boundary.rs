//! Chooses the signatures of the calls between the compiler's code and the partner: first the ones at which a rule of
//! o32 changes, and then some at random.

use super::signatures::{Signature, Signatures};
use super::types::*;

fn integers(count: usize) -> Signature {
    Signature::new(&vec![INT; count], Some(INT))
}

fn narrow_types() -> [Type; 5] {
    [CHAR, UNSIGNED_CHAR, SHORT, UNSIGNED_SHORT, UNSIGNED]
}

/// These structures are small enough for the argument registers, or nearly so.
fn small_structures() -> Vec<Type> {
    vec![
        structure([CHAR]),
        structure([SHORT]),
        structure([CHAR, UNSIGNED_CHAR, CHAR]),
        structure([INT]),
        structure([CHAR, SHORT]),
        structure([array(CHAR, 5)]),
        structure([SHORT, UNSIGNED_SHORT, SHORT]),
        structure([CHAR, INT]),
        structure([INT, INT]),
        structure([LONG_LONG]),
        structure([INT, INT, CHAR]),
    ]
}

fn large_structures() -> Vec<Type> {
    vec![
        structure([CHAR, LONG_LONG]),
        structure([LONG_LONG, INT]),
        structure([CHAR, SHORT, CHAR, INT, CHAR]),
        structure([array(INT, 5)]),
        structure([CHAR, structure([SHORT, CHAR]), CHAR]),
        structure([CHAR, structure([CHAR, LONG_LONG]), SHORT]),
        structure([array(structure([INT, CHAR]), 2), CHAR]),
    ]
}

fn unions() -> Vec<Type> {
    vec![
        union([CHAR, INT]),
        union([array(CHAR, 5), INT]),
        union([array(CHAR, 3), SHORT]),
        union([INT, LONG_LONG]),
        structure([CHAR, union([SHORT, array(INT, 2)]), CHAR]),
    ]
}

fn float_structures() -> Vec<Type> {
    vec![
        structure([FLOAT]),
        structure([DOUBLE]),
        structure([FLOAT, FLOAT]),
        structure([DOUBLE, DOUBLE]),
        structure([CHAR, DOUBLE, FLOAT]),
        union([FLOAT, DOUBLE]),
    ]
}

/// Returns every list of one to `longest` of these types.
fn all_lists(types: &[Type], longest: usize) -> Vec<Vec<Type>> {
    let (mut all, mut latest) = (Vec::new(), vec![Vec::new()]);
    for _ in 0..longest {
        let extended = |list: &Vec<Type>| types.iter().map(|ty| [list, &[ty.clone()][..]].concat()).collect::<Vec<_>>();
        latest = latest.iter().flat_map(extended).collect();
        all.extend(latest.clone());
    }
    all
}

impl Signatures<'_> {
    fn at_random(&mut self, types: &[Type], min_count: usize, max_count: usize) -> Signature {
        let parameters: Vec<_> = (0..self.rng.between(min_count, max_count)).map(|_| self.rng.pick(types)).collect();
        Signature::new(&parameters, Some(self.rng.pick(types)))
    }

    /// Tries `count` random signatures in both directions. Every other one is also tried with its parameters passed on
    /// in reverse.
    fn random_signatures(&mut self, count: usize, types: &[Type], max_count: usize) {
        for index in 0..count {
            let signature = self.at_random(types, 3, max_count);
            self.both_ways(&signature);
            if index % 2 == 0 {
                self.relay(&signature, &(0..signature.parameters.len()).rev().collect::<Vec<_>>());
            }
        }
    }

    pub fn integer_parameters(&mut self, counts: &[usize]) {
        for &count in counts {
            (count.saturating_sub(4)..count).for_each(|position| self.pick(&vec![INT; count], position));
        }
        counts.iter().for_each(|&count| self.take(&integers(count)));
    }

    pub fn integer_arguments(&mut self, counts: &[usize]) {
        counts.iter().for_each(|&count| self.give(&integers(count)));
        self.give(&Signature { result: None, ..integers(counts[1]) });
    }

    pub fn integer_relays(&mut self, orders: &[(usize, &[usize])]) {
        orders.iter().for_each(|&(count, order)| self.relay(&integers(count), order));
    }

    /// Passes arrays of these types by address in both directions, from the stack and from static data.
    pub fn shared_arrays(&mut self, elements: &[Type], length: u32, neighbour: &Type) {
        for element in elements {
            self.inspect(element, length);
            self.lend(element, length, neighbour, false);
            self.lend(element, length, neighbour, true);
        }
    }

    pub fn narrow_integers(&mut self) {
        for ty in narrow_types() {
            self.pick(std::slice::from_ref(&ty), 0);
            self.pick(&[INT, INT, INT, INT, ty.clone(), ty.clone()], 5);
            self.both_ways(&Signature::new(&vec![ty.clone(); 6], Some(ty)));
        }
        self.random_signatures(2, &narrow_types(), 8);
    }

    pub fn wide_integers(&mut self) {
        for parameters in all_lists(&[INT, LONG_LONG], 3).into_iter().filter(|list| list.contains(&LONG_LONG)) {
            self.pick(&parameters, parameters.len() - 1);
            self.give(&Signature::new(&parameters, Some(LONG_LONG)));
        }
        for before in 3..=6 {
            let parameters = [vec![INT; before], vec![UNSIGNED_LONG_LONG, INT]].concat();
            self.pick(&parameters, before);
            self.both_ways(&Signature::new(&parameters, Some(UNSIGNED_LONG_LONG)));
        }
        self.random_signatures(4, &[CHAR, UNSIGNED_SHORT, INT, LONG_LONG, LONG_LONG], 8);
    }

    /// Checks the layout of each record. An array of two shows its size as well as its offsets.
    fn layouts(&mut self, records: &[Type]) {
        for (index, record) in records.iter().enumerate() {
            self.inspect(record, 2);
            self.lend(record, 1, &CHAR, index % 2 == 0);
        }
    }

    pub fn structure_layouts(&mut self) {
        self.layouts(&[&small_structures()[2..], &large_structures()].concat());
    }

    /// Passes each record first, and then after enough words that it is aligned, split between registers and stack, or
    /// wholly on the stack. The argument after it shows how much room it took.
    fn record_arguments(&mut self, records: &[Type]) {
        for (index, record) in records.iter().enumerate() {
            for before in [0, [1, 3, 5][index % 3]] {
                let parameters = [vec![INT; before], vec![record.clone(), INT]].concat();
                self.both_ways(&Signature::new(&parameters, None));
            }
        }
    }

    pub fn small_structure_arguments(&mut self) {
        self.record_arguments(&small_structures());
    }

    pub fn large_structure_arguments(&mut self) {
        self.record_arguments(&large_structures());
        self.both_ways(&Signature::new(&[CHAR, structure([array(INT, 18)]), INT], None));
    }

    fn record_results(&mut self, records: &[Type]) {
        let lists: [&[Type]; 4] = [&[], &[INT], &[INT, INT, INT, INT], &[LONG_LONG]];
        for (record, parameters) in records.iter().zip(lists.iter().cycle()) {
            self.both_ways(&Signature::new(parameters, Some(record.clone())));
        }
    }

    pub fn structure_results(&mut self) {
        self.record_results(&[small_structures(), large_structures()].concat());
        for record in [&small_structures()[2], &small_structures()[8], &large_structures()[0]] {
            self.pick(&[INT, record.clone()], 1);
        }
    }

    pub fn union_calls(&mut self) {
        self.layouts(&unions());
        self.record_arguments(&unions());
        self.record_results(&unions());
    }

    pub fn mixed_records(&mut self) {
        let scalars = vec![CHAR, SHORT, INT, INT, INT, LONG_LONG, LONG_LONG];
        self.random_signatures(6, &[scalars, small_structures(), large_structures()[..2].to_vec()].concat(), 5);
    }

    pub fn float_parameters(&mut self) {
        for parameters in all_lists(&[FLOAT, DOUBLE, INT], 3) {
            self.pick(&parameters, parameters.len() - 1);
        }
        for ty in [FLOAT, DOUBLE] {
            self.take(&Signature::new(&vec![ty.clone(); 7], Some(ty.clone())));
            self.take(&Signature::new(&[INT, INT, INT, INT, INT, ty.clone(), INT], Some(ty)));
        }
    }

    pub fn float_arguments(&mut self) {
        for (index, parameters) in all_lists(&[FLOAT, DOUBLE, INT], 3).into_iter().enumerate() {
            self.give(&Signature::new(&parameters, [Some(FLOAT), Some(DOUBLE), None, None][index % 4].clone()));
        }
        for ty in [FLOAT, DOUBLE] {
            self.give(&Signature::new(&vec![ty.clone(); 7], Some(ty.clone())));
            self.give(&Signature::new(&[INT, INT, INT, INT, INT, ty.clone(), INT], Some(ty)));
        }
    }

    pub fn mixed_floats(&mut self) {
        self.relay(&Signature::new(&[DOUBLE, DOUBLE], Some(DOUBLE)), &[1, 0]);
        self.relay(&Signature::new(&[FLOAT, INT, DOUBLE], Some(FLOAT)), &[1, 2, 0]);
        self.both_ways(&Signature::new(&[LONG_LONG, DOUBLE], Some(INT)));
        self.both_ways(&Signature::new(&[FLOAT, LONG_LONG, FLOAT], Some(LONG_LONG)));
        self.random_signatures(8, &[FLOAT, FLOAT, DOUBLE, DOUBLE, INT, CHAR, LONG_LONG], 9);
    }

    pub fn float_records(&mut self) {
        self.layouts(&float_structures()[3..]);
        self.record_arguments(&float_structures());
        for (record, ty) in float_structures().into_iter().zip([DOUBLE, FLOAT].iter().cycle()) {
            // The address of the result comes first, and is an integer.
            self.both_ways(&Signature::new(&[ty.clone(), ty.clone()], Some(record.clone())));
            self.pick(&[record, ty.clone()], 1);
        }
    }

    pub fn through_pointers(&mut self) {
        self.is_indirect = true;
        [0, 4, 7].into_iter().for_each(|count| self.give(&integers(count)));
        self.relay(&integers(4), &[1, 2, 3, 0]);
        self.give(&Signature::new(&[FLOAT, DOUBLE], Some(FLOAT)));
        for _ in 0..6 {
            let types = [vec![CHAR, INT, LONG_LONG, FLOAT, DOUBLE, DOUBLE], small_structures()[6..].to_vec()].concat();
            let signature = self.at_random(&types, 2, 6);
            self.give(&signature);
        }
    }

    pub fn variadic_signatures(&mut self) -> Vec<Signature> {
        let (pair, aligned) = (structure([SHORT, INT]), structure([CHAR, DOUBLE]));
        let variadic =
            |named, parameters: &[Type], result| Signature { named: Some(named), ..Signature::new(parameters, result) };
        let mut signatures = vec![
            variadic(1, &[INT], Some(INT)),
            variadic(1, &vec![INT; 7], Some(INT)),
            variadic(3, &vec![INT; 5], None),
            variadic(4, &vec![INT; 6], None),
            variadic(5, &vec![INT; 7], None),
            variadic(1, &[INT, DOUBLE, DOUBLE], Some(DOUBLE)),
            variadic(1, &[INT, INT, DOUBLE, INT, DOUBLE], None),
            variadic(1, &[INT, LONG_LONG, INT, LONG_LONG], Some(LONG_LONG)),
            variadic(3, &[INT, INT, INT, LONG_LONG], None),
            variadic(1, &[INT, CHAR, FLOAT, UNSIGNED_SHORT, FLOAT], None),
            variadic(1, &[DOUBLE, DOUBLE, INT], Some(FLOAT)),
            variadic(2, &[FLOAT, INT, DOUBLE], None),
            variadic(1, &[INT, pair.clone(), pair.clone(), INT], None),
            variadic(1, &[INT, structure([CHAR, CHAR, CHAR]), INT, aligned.clone(), INT], None),
            variadic(1, &[INT, INT, DOUBLE], Some(pair)),
        ];
        for _ in 0..3 {
            let rest = self.at_random(&[INT, UNSIGNED, LONG_LONG, DOUBLE, DOUBLE, aligned.clone()], 3, 7);
            signatures.push(variadic(1, &[vec![INT], rest.parameters].concat(), rest.result));
        }
        signatures
    }
}
