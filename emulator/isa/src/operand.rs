//! The kinds of operand, and where each sits in an instruction word.

/// A run of bits in an instruction word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub shift: u8,
    pub width: u8,
}

impl Field {
    pub const RS: Self = Self::new(21, 5);
    pub const RT: Self = Self::new(16, 5);
    pub const RD: Self = Self::new(11, 5);
    pub const SHIFT: Self = Self::new(6, 5);
    pub const FR: Self = Self::RS;
    pub const FT: Self = Self::RT;
    pub const FS: Self = Self::RD;
    pub const FD: Self = Self::SHIFT;
    pub const IMMEDIATE: Self = Self::new(0, 16);
    pub const TARGET: Self = Self::new(0, 26);
    pub const TESTED_CONDITION: Self = Self::new(18, 3);
    pub const SET_CONDITION: Self = Self::new(8, 3);
    pub const TRAP_CODE: Self = Self::new(6, 10);
    pub const BREAK_CODE: Self = Self::new(16, 10);

    pub const fn new(shift: u8, width: u8) -> Self {
        Self { shift, width }
    }

    /// Returns the largest value that fits in the field.
    pub const fn max(self) -> u32 {
        (1 << self.width) - 1
    }

    pub const fn mask(self) -> u32 {
        self.max() << self.shift
    }

    pub const fn get(self, word: u32) -> u32 {
        word >> self.shift & self.max()
    }

    /// Returns `word` with the low bits of `value` in this field.
    pub const fn set(self, word: u32, value: u32) -> u32 {
        word & !self.mask() | (value & self.max()) << self.shift
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

impl Access {
    pub const fn reads(self) -> bool {
        !matches!(self, Self::Write)
    }

    pub const fn writes(self) -> bool {
        !matches!(self, Self::Read)
    }
}

/// One operand, as it is written between commas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Integer(Field, Access),
    /// One floating-point register, which holds a single (format S) or a 32-bit integer (W).
    Single(Field, Access),
    /// An even register and the next one, which hold a double (format D) or a 64-bit integer (L).
    Double(Field, Access),
    /// The odd register of the pair that the operand names.
    HighHalf(Field, Access),
    /// A condition code, written `$fccN`. Comparisons and branches may leave out `$fcc0`.
    Condition(Field, Access),
    /// `$N` in field rd: a register of coprocessor 0, an FPU control register or a hardware register.
    Control,
    /// A 16-bit constant that is sign-extended.
    Signed,
    Unsigned(Field),
    /// A number that may be left out when it is zero.
    Code(Field),
    /// The width for `ext`, which field rd holds as the width minus one.
    ExtractSize,
    /// The width for `ins`, which field rd holds as the position of the top bit.
    InsertSize,
    /// `offset(base)`, which reads the base in field rs.
    Memory,
    /// `index(base)`, which reads the index in field rt and the base in field rs.
    Indexed,
    /// A label, stored as a count of words from the delay slot.
    Branch,
    /// A label, stored as a word number within the delay slot's 256 MiB region.
    Jump,
}

impl Operand {
    /// Returns the bits of the word that this operand fills.
    pub const fn mask(self) -> u32 {
        match self {
            Self::Integer(field, _)
            | Self::Single(field, _)
            | Self::Double(field, _)
            | Self::HighHalf(field, _)
            | Self::Condition(field, _)
            | Self::Unsigned(field)
            | Self::Code(field) => field.mask(),
            Self::Control | Self::ExtractSize | Self::InsertSize => Field::RD.mask(),
            Self::Signed | Self::Branch => Field::IMMEDIATE.mask(),
            Self::Memory => Field::RS.mask() | Field::IMMEDIATE.mask(),
            Self::Indexed => Field::RS.mask() | Field::RT.mask(),
            Self::Jump => Field::TARGET.mask(),
        }
    }

    /// Returns the operand's name in the help. Square brackets mean that it may be left out.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Integer(Field::RS, _) => "$rs",
            Self::Integer(Field::RT, _) => "$rt",
            Self::Integer(..) => "$rd",
            Self::Single(field, _) | Self::Double(field, _) | Self::HighHalf(field, _) => match field {
                Field::FR => "$fr",
                Field::FS => "$fs",
                Field::FT => "$ft",
                _ => "$fd",
            },
            Self::Condition(..) => "[$fccN]",
            Self::Control => "$N",
            Self::Unsigned(Field::SHIFT) => "shift",
            Self::Signed | Self::Unsigned(_) => "constant",
            Self::Code(_) => "[code]",
            Self::ExtractSize | Self::InsertSize => "size",
            Self::Memory => "offset($base)",
            Self::Indexed => "$index($base)",
            Self::Branch | Self::Jump => "label",
        }
    }

    /// Returns how the instruction uses the registers that the operand names, if it names any.
    pub const fn access(self) -> Option<Access> {
        match self {
            Self::Integer(_, access)
            | Self::Single(_, access)
            | Self::Double(_, access)
            | Self::HighHalf(_, access)
            | Self::Condition(_, access) => Some(access),
            Self::Memory | Self::Indexed => Some(Access::Read),
            _ => None,
        }
    }
}
