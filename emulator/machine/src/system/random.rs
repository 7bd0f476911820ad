//! The linear congruential generator of `java.util.Random`, whose documentation fixes its algorithm. MARS programs that
//! seed a stream expect exactly these numbers.

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const MASK: u64 = (1 << 48) - 1;

#[derive(Clone)]
pub struct JavaRandom {
    state: u64,
}

impl JavaRandom {
    pub fn new(seed: i64) -> Self {
        Self { state: (seed as u64 ^ MULTIPLIER) & MASK }
    }

    fn bits(&mut self, count: u32) -> u32 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(11) & MASK;
        (self.state >> (48 - count)) as u32
    }

    pub fn int(&mut self) -> u32 {
        self.bits(32)
    }

    /// Returns a number from 0 to `bound - 1`. The bound must be positive.
    pub fn below(&mut self, bound: u32) -> u32 {
        if bound.is_power_of_two() {
            return ((u64::from(bound) * u64::from(self.bits(31))) >> 31) as u32;
        }
        // A draw from the last, incomplete run of `bound` numbers would favour small results.
        loop {
            let draw = self.bits(31);
            if draw - draw % bound + (bound - 1) <= i32::MAX as u32 {
                return draw % bound;
            }
        }
    }

    pub fn float(&mut self) -> f32 {
        self.bits(24) as f32 / (1 << 24) as f32
    }

    pub fn double(&mut self) -> f64 {
        let high = u64::from(self.bits(26)) << 27;
        (high + u64::from(self.bits(27))) as f64 / (1u64 << 53) as f64
    }
}
