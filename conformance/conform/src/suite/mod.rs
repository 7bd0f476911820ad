//! The cases of the suite. The ones that are written by hand are in `cases/`. The rest are generated here, and are the
//! same on every run.
//!
//! A case uses only the C of its level and of the levels before it, which `tests/conform/levels.rs` proves. Within a
//! level, the cases whose failures say the most come first.

mod boundary;
mod operators;
mod pressure;
mod signatures;
mod types;

use self::operators::Use;
use self::signatures::Signatures;
use self::types::{CHAR, DOUBLE, FLOAT, INT, LONG_LONG, SHORT, UNSIGNED_CHAR, UNSIGNED_SHORT};
use crate::level::Level::{self, *};
use crate::number::Scalar::{self, *};
use crate::number::{Binary, Unary};
use crate::oracle;
use crate::program::Program;

const ALL_UNARY: &[Unary] = &[Unary::Negate, Unary::Not, Unary::Complement];

pub struct Case {
    pub level: Level,
    name: &'static str,
    recipe: Recipe,
}

enum Recipe {
    /// C with the comments that the oracle reads.
    Written(&'static str),
    /// Generated C with the comments that the oracle reads.
    Text(fn() -> String),
    Operators(fn(&mut Program)),
    Boundary(fn(&mut Signatures)),
    /// Works like `Boundary`, for variadic functions, which not every convention covers.
    Variadic(fn(&mut Signatures)),
}

impl Case {
    /// Returns the path of the case's files within the suite, without an extension.
    pub fn stem(&self) -> String {
        format!("{}-{}/{}", self.level.number(), self.level.name(), self.name)
    }

    pub fn has_variadic_calls(&self) -> bool {
        matches!(self.recipe, Recipe::Variadic(_))
    }

    pub fn program(&self) -> Result<Program, String> {
        let mut program = Program::default();
        match self.recipe {
            Recipe::Written(source) => return oracle::program(source.to_owned()),
            Recipe::Text(source) => return oracle::program(source()),
            Recipe::Operators(write) => write(&mut program),
            Recipe::Boundary(write) | Recipe::Variadic(write) => {
                let seed = self.name.bytes().map(u64::from).sum();
                write(&mut Signatures::new(&mut program, seed));
            }
        }
        Ok(program)
    }
}

macro_rules! written {
    ($level:ident, $folder:literal, $name:literal) => {
        case($level, $name, Recipe::Written(include_str!(concat!("../../cases/", $folder, "/", $name, ".c"))))
    };
}

const fn case(level: Level, name: &'static str, recipe: Recipe) -> Case {
    Case { level, name, recipe }
}

const fn operators(level: Level, name: &'static str, write: fn(&mut Program)) -> Case {
    case(level, name, Recipe::Operators(write))
}

const fn boundary(level: Level, name: &'static str, write: fn(&mut Signatures)) -> Case {
    case(level, name, Recipe::Boundary(write))
}

const fn text(level: Level, name: &'static str, source: fn() -> String) -> Case {
    case(level, name, Recipe::Text(source))
}

fn comparisons(program: &mut Program, ty: Scalar) {
    program.on_parameters(Binary::COMPARISONS, ty);
    program.branches(Binary::COMPARISONS, ty);
    program.branches(Binary::LOGICAL, ty);
}

fn arithmetic_and_bits(program: &mut Program, ty: Scalar) {
    program.on_parameters(&[Binary::ARITHMETIC, Binary::BITWISE, Binary::SHIFTS].concat(), ty);
    program.unary(ALL_UNARY, ty);
}

fn float_arithmetic(program: &mut Program, ty: Scalar) {
    program.on_parameters(&[Binary::ARITHMETIC, &[Binary::Divide]].concat(), ty);
    program.unary(&[Unary::Negate, Unary::Not], ty);
}

pub static CASES: &[Case] = &[
    operators(Integers, "constants", Program::return_constants),
    operators(Integers, "arithmetic", |it| it.on_locals(Binary::ARITHMETIC, Use::Value)),
    operators(Integers, "division", |it| it.on_locals(Binary::DIVISIONS, Use::Value)),
    operators(Integers, "comparisons", |it| it.on_locals(Binary::COMPARISONS, Use::Value)),
    written!(Integers, "1-integers", "unary"),
    written!(Integers, "1-integers", "precedence"),
    written!(Integers, "1-integers", "locals"),
    written!(Control, "2-control", "if_else"),
    operators(Control, "conditions", |it| it.on_locals(Binary::COMPARISONS, Use::Condition)),
    operators(Control, "logic", |it| {
        it.on_locals(Binary::LOGICAL, Use::Value);
        it.on_locals(Binary::LOGICAL, Use::Condition);
    }),
    written!(Control, "2-control", "short_circuit"),
    written!(Control, "2-control", "loops"),
    boundary(Calls, "parameters", |it| it.integer_parameters(&[1, 2, 3, 4])),
    boundary(Calls, "arguments", |it| it.integer_arguments(&[0, 1, 2, 3, 4])),
    boundary(Calls, "passing_on", |it| {
        it.integer_relays(&[(2, &[1, 0]), (3, &[2, 0, 1]), (4, &[1, 2, 3, 0]), (4, &[3, 2, 1, 0]), (2, &[1, 1, 0, 0])]);
    }),
    written!(Calls, "3-calls", "live_across_calls"),
    written!(Calls, "3-calls", "functions"),
    written!(Calls, "3-calls", "recursion"),
    written!(Calls, "3-calls", "control_and_calls"),
    operators(Calls, "arithmetic", |it| {
        it.on_parameters(Binary::ARITHMETIC, Int);
        it.unary(&[Unary::Negate, Unary::Not], Int);
    }),
    operators(Calls, "division", |it| it.on_parameters(Binary::DIVISIONS, Int)),
    operators(Calls, "comparisons", |it| comparisons(it, Int)),
    boundary(Stack, "parameters", |it| it.integer_parameters(&[5, 6, 7, 8, 9, 13, 26])),
    boundary(Stack, "arguments", |it| it.integer_arguments(&[5, 6, 7, 8, 9, 13, 26])),
    boundary(Stack, "passing_on", |it| {
        it.integer_relays(&[(5, &[4, 3, 2, 1, 0]), (6, &[0, 1, 2, 3, 5, 4]), (8, &[1, 2, 3, 4, 5, 6, 7, 0])]);
        it.integer_relays(&[(2, &[0, 1, 0, 1, 1, 0]), (5, &[4, 4, 3, 2, 1, 0, 4]), (9, &[8, 4])]);
    }),
    text(Stack, "registers", || pressure::source(&[Int], &[5, 9, 14, 20, 40])),
    text(Stack, "deep_expressions", || pressure::nested_source(Int, &[9, 12, 28])),
    written!(Stack, "4-stack", "nested_calls"),
    written!(Stack, "4-stack", "frames"),
    written!(Stack, "4-stack", "deep_recursion"),
    boundary(Memory, "shared_arrays", |it| {
        it.shared_arrays(&[INT], 1, &INT);
        it.shared_arrays(&[INT], 5, &INT);
    }),
    written!(Memory, "5-memory", "globals"),
    written!(Memory, "5-memory", "arrays"),
    written!(Memory, "5-memory", "pointers"),
    written!(Memory, "5-memory", "loops"),
    written!(Memory, "5-memory", "assignments"),
    written!(Memory, "5-memory", "expressions"),
    operators(Memory, "bits", |it| {
        it.on_parameters(&[Binary::BITWISE, Binary::SHIFTS].concat(), Int);
        it.unary(&[Unary::Complement], Int);
    }),
    written!(Memory, "5-memory", "large_frames"),
    written!(Memory, "5-memory", "large_data"),
    boundary(Types, "narrow_calls", |it| it.narrow_integers()),
    boundary(Types, "long_long_calls", |it| it.wide_integers()),
    boundary(Types, "shared_arrays", |it| {
        it.shared_arrays(&[CHAR, UNSIGNED_CHAR, SHORT, UNSIGNED_SHORT, INT, LONG_LONG], 3, &CHAR);
    }),
    operators(Types, "conversions", |it| it.conversions(Scalar::INTEGERS, Scalar::INTEGERS)),
    written!(Types, "6-types", "narrow"),
    operators(Types, "unsigned_arithmetic", |it| {
        arithmetic_and_bits(it, Unsigned);
        it.on_parameters(Binary::DIVISIONS, Unsigned);
    }),
    operators(Types, "unsigned_comparisons", |it| comparisons(it, Unsigned)),
    operators(Types, "long_long_arithmetic", |it| {
        arithmetic_and_bits(it, LongLong);
        it.on_parameters(&[Binary::ARITHMETIC, Binary::SHIFTS].concat(), UnsignedLongLong);
    }),
    operators(Types, "long_long_comparisons", |it| {
        comparisons(it, LongLong);
        it.on_parameters(&Binary::COMPARISONS[..4], UnsignedLongLong);
        it.branches(&Binary::COMPARISONS[..4], UnsignedLongLong);
    }),
    operators(Types, "long_long_division", |it| {
        it.on_parameters(Binary::DIVISIONS, LongLong);
        it.on_parameters(Binary::DIVISIONS, UnsignedLongLong);
    }),
    operators(Types, "mixed_types", |it| {
        it.mixed(&[(Char, UnsignedChar), (UnsignedShort, Int), (Short, Unsigned), (Int, Unsigned)]);
        it.mixed(&[(Int, LongLong), (Unsigned, LongLong), (Int, UnsignedLongLong)]);
    }),
    written!(Types, "6-types", "wide"),
    text(Types, "long_long_registers", || pressure::source(&[LongLong], &[4, 16])),
    written!(Types, "6-types", "strings"),
    written!(Types, "6-types", "switch"),
    boundary(Structures, "layout", |it| it.structure_layouts()),
    boundary(Structures, "small_arguments", |it| it.small_structure_arguments()),
    boundary(Structures, "large_arguments", |it| it.large_structure_arguments()),
    boundary(Structures, "results", |it| it.structure_results()),
    boundary(Structures, "unions", |it| it.union_calls()),
    boundary(Structures, "mixed_calls", |it| it.mixed_records()),
    written!(Structures, "7-structures", "members"),
    written!(Structures, "7-structures", "copies"),
    boundary(Floats, "parameters", |it| it.float_parameters()),
    boundary(Floats, "arguments", |it| it.float_arguments()),
    boundary(Floats, "mixed_calls", |it| it.mixed_floats()),
    boundary(Floats, "structures", |it| it.float_records()),
    boundary(Floats, "shared_arrays", |it| it.shared_arrays(&[FLOAT, DOUBLE], 3, &CHAR)),
    operators(Floats, "arithmetic", |it| [Float, Double].into_iter().for_each(|ty| float_arithmetic(it, ty))),
    operators(Floats, "comparisons", |it| [Float, Double].into_iter().for_each(|ty| comparisons(it, ty))),
    operators(Floats, "conversions", |it| {
        it.conversions(&Scalar::ALL, &[Float, Double]);
        it.conversions(&[Float, Double], Scalar::INTEGERS);
        it.mixed(&[(Int, Float), (Unsigned, Double), (Float, Double)]);
    }),
    written!(Floats, "8-floats", "rounding"),
    text(Floats, "float_registers", || pressure::source(&[Float], &[6, 36])),
    text(Floats, "double_registers", || pressure::source(&[Double], &[3, 8, 24])),
    text(Floats, "mixed_registers", || pressure::source(&[Double, Int, Float], &[36])),
    text(Floats, "deep_expressions", || pressure::nested_source(Double, &[18])),
    boundary(Indirect, "calls_through_pointers", |it| it.through_pointers()),
    written!(Indirect, "9-indirect", "function_pointers"),
    case(
        Indirect,
        "variadic_parameters",
        Recipe::Variadic(|it| it.variadic_signatures().iter().for_each(|each| it.take(each))),
    ),
    case(
        Indirect,
        "variadic_arguments",
        Recipe::Variadic(|it| it.variadic_signatures().iter().for_each(|each| it.give(each))),
    ),
    written!(Indirect, "9-indirect", "variadic_functions"),
];
