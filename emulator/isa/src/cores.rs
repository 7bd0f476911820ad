//! Two real cores, with the timings that GCC 12 uses for them: `gcc/config/mips/4k.md`, and `24kf1_1` in `24k.md`.
//!
//! Each starts from `classic`, and changes what differs. An instruction that GCC's description does not cover is
//! treated like the nearest one that it does.

use crate::{Bypass, Class, CpuModel, Op, Stall, Timing, Unit};

impl CpuModel {
    /// The 4Kc has no floating-point unit, so floating-point instructions keep the timings of `classic`.
    pub(crate) fn mips_4kc() -> Self {
        let mut model = Self::classic();
        model.name = "4kc".into();
        for (op, timing) in model.timings_mut() {
            match op.class() {
                Class::Mul => timing.interval = 3,
                Class::Divu => (timing.latency, timing.busy) = (34, 34),
                _ => {}
            }
        }
        model
    }

    pub(crate) fn mips_24kf() -> Self {
        let mut model = Self::classic();
        (model.name, model.multiplier_lanes) = ("24kf".into(), 3);
        model.timings_mut().for_each(|(op, timing)| *timing = on_24kf(op, *timing));
        model
    }
}

fn on_24kf(op: Op, classic: Timing) -> Timing {
    use Op::*;
    let address = Some(Bypass::Address);
    let on_fpu = Timing { unit: Some(Unit::FloatDivide), busy: classic.busy.max(1), ..classic };
    let conditional_move = Timing { latency: 4, stall: Stall::Fpu, bypass_in: Some(Bypass::Condition), ..on_fpu };
    match (op.class(), op) {
        // GCC does not tell the integer conditional moves from the floating-point ones.
        (_, Movz | Movn | Movf | Movt | MovzS | MovnS | MovfS | MovtS | MovzD | MovnD | MovfD | MovtD) => {
            conditional_move
        }
        (_, Lwc1 | Ldc1 | Lwxc1 | Ldxc1 | Luxc1) => Timing { latency: 3, ..on_fpu },
        (_, Swc1 | Sdc1 | Swxc1 | Sdxc1 | Suxc1) => on_fpu,
        (_, Pref | Prefx) => Timing { bypass_in: address, ..classic },
        (_, Madd | Maddu | Msub | Msubu) => {
            Timing { latency: 1, busy: 1, bypass_in: Some(Bypass::Accumulator), ..classic }
        }
        (_, RsqrtD) => Timing { latency: 35, busy: 31, ..on_fpu },
        (Class::Alu, _) => Timing { bypass_out: address, ..classic },
        (Class::Jump, _) => classic,
        (Class::Load | Class::Store | Class::Sc, _) => Timing { bypass_out: address, bypass_in: address, ..classic },
        (Class::Mult, _) => Timing { latency: 1, busy: 1, ..classic },
        (Class::Mul, _) => Timing { latency: 5, busy: 5, bypass_out: address, ..classic },
        (Class::Div | Class::Divu, _) => Timing { latency: 36, busy: 36, takes_all_lanes: true, ..classic },
        (Class::Mfhilo, _) => Timing { latency: 5, bypass_out: address, ..classic },
        (Class::Mthilo, _) => Timing { bypass_out: Some(Bypass::Accumulator), ..classic },
        (Class::Fmove, _) => Timing { bypass_out: address, ..on_fpu },
        (Class::Fcmp, _) => Timing { bypass_out: Some(Bypass::Condition), ..on_fpu },
        (Class::FmulD, _) => Timing { busy: 2, ..on_fpu },
        (Class::Fadd | Class::Ftoint | Class::Fnarrow | Class::FdivS | Class::FdivD, _) => on_fpu,
    }
}
