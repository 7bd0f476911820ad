//! The one table of instructions: MIPS32 release 2 user code with the FPU, and what exception handlers need.
//!
//! A row gives the variant of [`Op`], the mnemonic, the encoding with every operand zero, the operands in the order in
//! which they are written, the timing class, and then whatever the operands do not show. The comment above a row is
//! the instruction's help, and the string before a group of rows is its heading in the manual. The assembler, the
//! disassembler, the scheduler, the cycle model, the debugger and `docs/instructions.md` all come from this table.

use crate::Access::{Read, ReadWrite, Write};
use crate::Operand::{self, *};
use crate::{Class, Field, Flow, Reg, Resource, ResourceSet};

pub(crate) struct Row {
    pub mnemonic: &'static str,
    pub help: &'static str,
    pub group: &'static str,
    pub bits: u32,
    pub operands: &'static [Operand],
    pub class: Class,
    pub reads: ResourceSet,
    pub writes: ResourceSet,
    pub flow: Flow,
    pub bytes: u8,
}

macro_rules! instructions {
    ($($group:literal: $(#[doc = $help:literal] $op:ident $mnemonic:literal $bits:literal $operands:tt $class:ident
        $(, reads $reads:ident)? $(, writes $writes:ident)? $(, flow $flow:ident)? $(, bytes $bytes:literal)?;)*)*) => {
        /// A machine instruction without its operands. Pseudo-instructions belong to the assembler.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Op { $($(#[doc = $help] $op,)*)* }

        impl Op {
            pub const ALL: &[Op] = &[$($(Op::$op,)*)*];
        }

        pub(crate) static ROWS: [Row; Op::ALL.len()] = [$($(Row {
            mnemonic: $mnemonic,
            help: $help,
            group: $group,
            bits: $bits,
            operands: &$operands,
            class: Class::$class,
            reads: [$($reads,)? ResourceSet::EMPTY][0],
            writes: [$($writes,)? ResourceSet::EMPTY][0],
            flow: [$(Flow::$flow,)? Flow::Next][0],
            bytes: [$($bytes,)? 0][0],
        },)*)*];
    };
}

// An operand is named after its field, and starts with R for an integer register, F for a single or D for a double.
// The fields rd and fd are written and the others are read, unless the name ends with _OUT (written) or _BOTH.
const RS: Operand = Integer(Field::RS, Read);
const RT: Operand = Integer(Field::RT, Read);
const RT_OUT: Operand = Integer(Field::RT, Write);
const RT_BOTH: Operand = Integer(Field::RT, ReadWrite);
const RD: Operand = Integer(Field::RD, Write);
const RD_BOTH: Operand = Integer(Field::RD, ReadWrite);
const FR: Operand = Single(Field::FR, Read);
const FS: Operand = Single(Field::FS, Read);
const FT: Operand = Single(Field::FT, Read);
const FT_OUT: Operand = Single(Field::FT, Write);
const FD: Operand = Single(Field::FD, Write);
const FD_BOTH: Operand = Single(Field::FD, ReadWrite);
const DR: Operand = Double(Field::FR, Read);
const DS: Operand = Double(Field::FS, Read);
const DT: Operand = Double(Field::FT, Read);
const DT_OUT: Operand = Double(Field::FT, Write);
const DD: Operand = Double(Field::FD, Write);
const DD_BOTH: Operand = Double(Field::FD, ReadWrite);
const FS_OUT: Operand = Single(Field::FS, Write);
const HIGH: Operand = HighHalf(Field::FS, Read);
const HIGH_OUT: Operand = HighHalf(Field::FS, Write);
const CC: Operand = Condition(Field::TESTED_CONDITION, Read);
const CC_OUT: Operand = Condition(Field::SET_CONDITION, Write);
const IMMEDIATE: Operand = Unsigned(Field::IMMEDIATE);
const SHIFT: Operand = Unsigned(Field::SHIFT);
const HINT: Operand = Unsigned(Field::RT);
const INDEXED_HINT: Operand = Unsigned(Field::RD);
const SYNC_TYPE: Operand = Code(Field::SHIFT);
const SELECT: Operand = Code(Field::new(0, 3));
const TRAP_CODE: Operand = Code(Field::TRAP_CODE);
const BREAK_CODE: Operand = Code(Field::BREAK_CODE);
const LONG_CODE: Operand = Code(Field::new(6, 20));

const HI: ResourceSet = ResourceSet::EMPTY.with(Resource::HI);
const LO: ResourceSet = ResourceSet::EMPTY.with(Resource::LO);
const HI_LO: ResourceSet = HI.with(Resource::LO);
const RA: ResourceSet = ResourceSet::EMPTY.with(Resource::integer(Reg::RA));

instructions! {
    "Arithmetic and logic":
    /// Add: `rd = rs + rt`. A signed overflow raises an exception.
    Add     "add"       0x0000_0020 [RD, RS, RT]                     Alu;
    /// Add unsigned: `rd = rs + rt`, for signed numbers too. An overflow wraps around.
    Addu    "addu"      0x0000_0021 [RD, RS, RT]                     Alu;
    /// Subtract: `rd = rs - rt`. A signed overflow raises an exception.
    Sub     "sub"       0x0000_0022 [RD, RS, RT]                     Alu;
    /// Subtract unsigned: `rd = rs - rt`, for signed numbers too. An overflow wraps around.
    Subu    "subu"      0x0000_0023 [RD, RS, RT]                     Alu;
    /// Bitwise and: `rd = rs & rt`.
    And     "and"       0x0000_0024 [RD, RS, RT]                     Alu;
    /// Bitwise or: `rd = rs | rt`.
    Or      "or"        0x0000_0025 [RD, RS, RT]                     Alu;
    /// Bitwise exclusive or: `rd = rs ^ rt`.
    Xor     "xor"       0x0000_0026 [RD, RS, RT]                     Alu;
    /// Bitwise not-or: `rd = ~(rs | rt)`.
    Nor     "nor"       0x0000_0027 [RD, RS, RT]                     Alu;
    /// Set on less than: `rd` becomes 1 if `rs < rt` as signed numbers, and otherwise 0.
    Slt     "slt"       0x0000_002a [RD, RS, RT]                     Alu;
    /// Set on less than: `rd` becomes 1 if `rs < rt` as unsigned numbers, and otherwise 0.
    Sltu    "sltu"      0x0000_002b [RD, RS, RT]                     Alu;
    /// Add immediate: `rt = rs + constant`, for a signed 16-bit constant. A signed overflow raises an exception.
    Addi    "addi"      0x2000_0000 [RT_OUT, RS, Signed]             Alu;
    /// Add immediate unsigned: `rt = rs + constant`, for a signed 16-bit constant. An overflow wraps around.
    Addiu   "addiu"     0x2400_0000 [RT_OUT, RS, Signed]             Alu;
    /// Set on less than immediate: `rt` becomes 1 if `rs < constant` as signed numbers, and otherwise 0.
    Slti    "slti"      0x2800_0000 [RT_OUT, RS, Signed]             Alu;
    /// Set on less than immediate: `rt` becomes 1 if `rs < constant` (sign-extended) as unsigned numbers, otherwise 0.
    Sltiu   "sltiu"     0x2c00_0000 [RT_OUT, RS, Signed]             Alu;
    /// And immediate: `rt = rs & constant`, for a 16-bit constant that is extended with zeros.
    Andi    "andi"      0x3000_0000 [RT_OUT, RS, IMMEDIATE]          Alu;
    /// Or immediate: `rt = rs | constant`, for a 16-bit constant that is extended with zeros.
    Ori     "ori"       0x3400_0000 [RT_OUT, RS, IMMEDIATE]          Alu;
    /// Exclusive or immediate: `rt = rs ^ constant`, for a 16-bit constant that is extended with zeros.
    Xori    "xori"      0x3800_0000 [RT_OUT, RS, IMMEDIATE]          Alu;
    /// Load upper immediate: `rt = constant << 16`. It does not read memory.
    Lui     "lui"       0x3c00_0000 [RT_OUT, IMMEDIATE]              Alu;

    // These four are encoded as `sll $zero`, and come before `sll` so that decoding prefers them.
    "Doing nothing":
    /// No operation: does nothing for one cycle.
    Nop     "nop"       0x0000_0000 []                               Alu;
    /// Superscalar no operation: does nothing, and takes a cycle of its own on any processor.
    Ssnop   "ssnop"     0x0000_0040 []                               Alu;
    /// Execution hazard barrier: waits for changes to coprocessor 0 to take effect. Here it does nothing.
    Ehb     "ehb"       0x0000_00c0 []                               Alu;
    /// Waits for a lock that `ll` found taken. With one processor it does nothing.
    Pause   "pause"     0x0000_0140 []                               Alu;

    "Shifts":
    /// Shift left logical: `rd = rt << shift`.
    Sll     "sll"       0x0000_0000 [RD, RT, SHIFT]                  Alu;
    /// Shift right logical: `rd = rt >> shift`, with zeros coming in.
    Srl     "srl"       0x0000_0002 [RD, RT, SHIFT]                  Alu;
    /// Shift right arithmetic: `rd = rt >> shift`, with copies of the sign bit coming in.
    Sra     "sra"       0x0000_0003 [RD, RT, SHIFT]                  Alu;
    /// Rotate right: `rd` is `rt` shifted right by `shift`, with the bits that leave coming in at the left.
    Rotr    "rotr"      0x0020_0002 [RD, RT, SHIFT]                  Alu;
    /// Shift left logical variable: `rd = rt << rs`, using the low five bits of `rs`.
    Sllv    "sllv"      0x0000_0004 [RD, RT, RS]                     Alu;
    /// Shift right logical variable: `rd = rt >> rs`, with zeros coming in, using the low five bits of `rs`.
    Srlv    "srlv"      0x0000_0006 [RD, RT, RS]                     Alu;
    /// Shift right arithmetic variable: `rd = rt >> rs`, keeping the sign, using the low five bits of `rs`.
    Srav    "srav"      0x0000_0007 [RD, RT, RS]                     Alu;
    /// Rotate right variable: `rd` is `rt` rotated right, by as many bits as the low five bits of `rs` say.
    Rotrv   "rotrv"     0x0000_0046 [RD, RT, RS]                     Alu;

    "Bits and bytes":
    /// Count leading zeros: `rd` becomes the number of 0 bits above the highest 1 of `rs`, or 32.
    Clz     "clz"       0x7000_0020 [RD, RS]                         Alu;
    /// Count leading ones: `rd` becomes the number of 1 bits above the highest 0 of `rs`, or 32.
    Clo     "clo"       0x7000_0021 [RD, RS]                         Alu;
    /// Extract: `rt` becomes the `size` bits of `rs` from bit `shift` upwards, extended with zeros.
    Ext     "ext"       0x7c00_0000 [RT_OUT, RS, SHIFT, ExtractSize] Alu;
    /// Insert: the low `size` bits of `rs` replace the bits of `rt` from bit `shift` upwards.
    Ins     "ins"       0x7c00_0004 [RT_BOTH, RS, SHIFT, InsertSize] Alu;
    /// Sign-extend byte: `rd` becomes the low 8 bits of `rt`, as a signed number.
    Seb     "seb"       0x7c00_0420 [RD, RT]                         Alu;
    /// Sign-extend halfword: `rd` becomes the low 16 bits of `rt`, as a signed number.
    Seh     "seh"       0x7c00_0620 [RD, RT]                         Alu;
    /// Word swap bytes within halfwords: `rd` is `rt` with the two bytes of each half exchanged.
    Wsbh    "wsbh"      0x7c00_00a0 [RD, RT]                         Alu;

    "Conditional moves":
    /// Move on zero: `rd = rs` if `rt` is zero.
    Movz    "movz"      0x0000_000a [RD_BOTH, RS, RT]                Alu;
    /// Move on not zero: `rd = rs` if `rt` is not zero.
    Movn    "movn"      0x0000_000b [RD_BOTH, RS, RT]                Alu;
    /// Move on false: `rd = rs` if the floating-point condition code is false.
    Movf    "movf"      0x0000_0001 [RD_BOTH, RS, CC]                Alu;
    /// Move on true: `rd = rs` if the floating-point condition code is true.
    Movt    "movt"      0x0001_0001 [RD_BOTH, RS, CC]                Alu;

    "Multiply and divide":
    /// Multiply: HI and LO become the high and low words of the signed product `rs * rt`.
    Mult    "mult"      0x0000_0018 [RS, RT]                         Mult, writes HI_LO;
    /// Multiply: HI and LO become the high and low words of the unsigned product `rs * rt`.
    Multu   "multu"     0x0000_0019 [RS, RT]                         Mult, writes HI_LO;
    /// Multiply and add: adds the signed product `rs * rt` to the 64 bits in HI and LO.
    Madd    "madd"      0x7000_0000 [RS, RT]                         Mult, reads HI_LO, writes HI_LO;
    /// Multiply and add: adds the unsigned product `rs * rt` to the 64 bits in HI and LO.
    Maddu   "maddu"     0x7000_0001 [RS, RT]                         Mult, reads HI_LO, writes HI_LO;
    /// Multiply and subtract: subtracts the signed product `rs * rt` from the 64 bits in HI and LO.
    Msub    "msub"      0x7000_0004 [RS, RT]                         Mult, reads HI_LO, writes HI_LO;
    /// Multiply and subtract: subtracts the unsigned product `rs * rt` from the 64 bits in HI and LO.
    Msubu   "msubu"     0x7000_0005 [RS, RT]                         Mult, reads HI_LO, writes HI_LO;
    /// Multiply: `rd` becomes the low word of `rs * rt`. HI and LO may change too.
    Mul     "mul"       0x7000_0002 [RD, RS, RT]                     Mul;
    /// Divide signed numbers: `LO = rs / rt`, rounded towards zero, and `HI = rs % rt`.
    Div     "div"       0x0000_001a [RS, RT]                         Div, writes HI_LO;
    /// Divide unsigned numbers: `LO = rs / rt` and `HI = rs % rt`.
    Divu    "divu"      0x0000_001b [RS, RT]                         Divu, writes HI_LO;
    /// Move from HI: `rd = HI`, which is a remainder or the high word of a product.
    Mfhi    "mfhi"      0x0000_0010 [RD]                             Mfhilo, reads HI;
    /// Move from LO: `rd = LO`, which is a quotient or the low word of a product.
    Mflo    "mflo"      0x0000_0012 [RD]                             Mfhilo, reads LO;
    /// Move to HI: `HI = rs`.
    Mthi    "mthi"      0x0000_0011 [RS]                             Mthilo, writes HI;
    /// Move to LO: `LO = rs`.
    Mtlo    "mtlo"      0x0000_0013 [RS]                             Mthilo, writes LO;

    "Branches and jumps":
    /// Branch on equal: goes to `label` if `rs == rt`.
    Beq     "beq"       0x1000_0000 [RS, RT, Branch]                 Jump, flow Branch;
    /// Branch on not equal: goes to `label` if `rs != rt`.
    Bne     "bne"       0x1400_0000 [RS, RT, Branch]                 Jump, flow Branch;
    /// Branch on less than or equal to zero: goes to `label` if `rs <= 0`.
    Blez    "blez"      0x1800_0000 [RS, Branch]                     Jump, flow Branch;
    /// Branch on greater than zero: goes to `label` if `rs > 0`.
    Bgtz    "bgtz"      0x1c00_0000 [RS, Branch]                     Jump, flow Branch;
    /// Branch on less than zero: goes to `label` if `rs < 0`.
    Bltz    "bltz"      0x0400_0000 [RS, Branch]                     Jump, flow Branch;
    /// Branch on greater than or equal to zero: goes to `label` if `rs >= 0`.
    Bgez    "bgez"      0x0401_0000 [RS, Branch]                     Jump, flow Branch;
    /// Branch and link: puts the return address in `$ra`, and goes to `label` if `rs < 0`.
    Bltzal  "bltzal"    0x0410_0000 [RS, Branch]                     Jump, writes RA, flow Branch;
    /// Branch and link: puts the return address in `$ra`, and goes to `label` if `rs >= 0`.
    Bgezal  "bgezal"    0x0411_0000 [RS, Branch]                     Jump, writes RA, flow Branch;
    /// Branch on false: goes to `label` if the floating-point condition code is false.
    Bc1f    "bc1f"      0x4500_0000 [CC, Branch]                     Jump, flow Branch;
    /// Branch on true: goes to `label` if the floating-point condition code is true.
    Bc1t    "bc1t"      0x4501_0000 [CC, Branch]                     Jump, flow Branch;
    /// Branch likely: like `beq`, but the delay slot runs only if the branch is taken.
    Beql    "beql"      0x5000_0000 [RS, RT, Branch]                 Jump, flow BranchLikely;
    /// Branch likely: like `bne`, but the delay slot runs only if the branch is taken.
    Bnel    "bnel"      0x5400_0000 [RS, RT, Branch]                 Jump, flow BranchLikely;
    /// Branch likely: like `blez`, but the delay slot runs only if the branch is taken.
    Blezl   "blezl"     0x5800_0000 [RS, Branch]                     Jump, flow BranchLikely;
    /// Branch likely: like `bgtz`, but the delay slot runs only if the branch is taken.
    Bgtzl   "bgtzl"     0x5c00_0000 [RS, Branch]                     Jump, flow BranchLikely;
    /// Branch likely: like `bltz`, but the delay slot runs only if the branch is taken.
    Bltzl   "bltzl"     0x0402_0000 [RS, Branch]                     Jump, flow BranchLikely;
    /// Branch likely: like `bgez`, but the delay slot runs only if the branch is taken.
    Bgezl   "bgezl"     0x0403_0000 [RS, Branch]                     Jump, flow BranchLikely;
    /// Branch likely: like `bltzal`, but the delay slot runs only if the branch is taken.
    Bltzall "bltzall"   0x0412_0000 [RS, Branch]                     Jump, writes RA, flow BranchLikely;
    /// Branch likely: like `bgezal`, but the delay slot runs only if the branch is taken.
    Bgezall "bgezall"   0x0413_0000 [RS, Branch]                     Jump, writes RA, flow BranchLikely;
    /// Branch likely: like `bc1f`, but the delay slot runs only if the branch is taken.
    Bc1fl   "bc1fl"     0x4502_0000 [CC, Branch]                     Jump, flow BranchLikely;
    /// Branch likely: like `bc1t`, but the delay slot runs only if the branch is taken.
    Bc1tl   "bc1tl"     0x4503_0000 [CC, Branch]                     Jump, flow BranchLikely;
    /// Jump: goes to `label`.
    J       "j"         0x0800_0000 [Jump]                           Jump, flow Jump;
    /// Jump and link: calls `label`, with the return address in `$ra`.
    Jal     "jal"       0x0c00_0000 [Jump]                           Jump, writes RA, flow Jump;
    /// Jump register: goes to the address in `rs`. A function returns with `jr $ra`.
    Jr      "jr"        0x0000_0008 [RS]                             Jump, flow JumpRegister;
    /// Like `jr`, and first waits for changes to code and to coprocessor 0 to take effect.
    JrHb    "jr.hb"     0x0000_0408 [RS]                             Jump, flow JumpRegister;
    /// Jump and link register: calls the address in `rs`, with the return address in `rd`, or else in `$ra`.
    Jalr    "jalr"      0x0000_0009 [RD, RS]                         Jump, flow JumpRegister;
    /// Like `jalr`, and first waits for changes to code and to coprocessor 0 to take effect.
    JalrHb  "jalr.hb"   0x0000_0409 [RD, RS]                         Jump, flow JumpRegister;

    "Loads and stores":
    /// Load byte: `rt` becomes the byte at the address, extended with its sign.
    Lb      "lb"        0x8000_0000 [RT_OUT, Memory]                 Load, bytes 1;
    /// Load byte unsigned: `rt` becomes the byte at the address, extended with zeros.
    Lbu     "lbu"       0x9000_0000 [RT_OUT, Memory]                 Load, bytes 1;
    /// Load halfword: `rt` becomes the two bytes at the address, which must be even, extended with their sign.
    Lh      "lh"        0x8400_0000 [RT_OUT, Memory]                 Load, bytes 2;
    /// Load halfword unsigned: `rt` becomes the two bytes at the address, which must be even, extended with zeros.
    Lhu     "lhu"       0x9400_0000 [RT_OUT, Memory]                 Load, bytes 2;
    /// Load word: `rt` becomes the four bytes at the address, which must be a multiple of 4.
    Lw      "lw"        0x8c00_0000 [RT_OUT, Memory]                 Load, bytes 4;
    /// Load linked: like `lw`, and begins an atomic update that `sc` ends.
    Ll      "ll"        0xc000_0000 [RT_OUT, Memory]                 Load, bytes 4;
    /// Load word left: loads the high bytes of `rt` from an unaligned word, given the address of its last byte.
    Lwl     "lwl"       0x8800_0000 [RT_BOTH, Memory]                Load, bytes 4;
    /// Load word right: loads the low bytes of `rt` from an unaligned word, given the address of its first byte.
    Lwr     "lwr"       0x9800_0000 [RT_BOTH, Memory]                Load, bytes 4;
    /// Store byte: puts the low byte of `rt` at the address.
    Sb      "sb"        0xa000_0000 [RT, Memory]                     Store, bytes 1;
    /// Store halfword: puts the low two bytes of `rt` at the address, which must be even.
    Sh      "sh"        0xa400_0000 [RT, Memory]                     Store, bytes 2;
    /// Store word: puts `rt` at the address, which must be a multiple of 4.
    Sw      "sw"        0xac00_0000 [RT, Memory]                     Store, bytes 4;
    /// Store word left: stores the high bytes of `rt` in an unaligned word, given the address of its last byte.
    Swl     "swl"       0xa800_0000 [RT, Memory]                     Store, bytes 4;
    /// Store word right: stores the low bytes of `rt` in an unaligned word, given the address of its first byte.
    Swr     "swr"       0xb800_0000 [RT, Memory]                     Store, bytes 4;
    /// Store conditional: like `sw` if the update that `ll` began is unbroken. `rt` becomes 1 if so, and otherwise 0.
    Sc      "sc"        0xe000_0000 [RT_BOTH, Memory]                Sc, bytes 4;
    /// Load word to the FPU: `ft` becomes the four bytes at the address, which must be a multiple of 4.
    Lwc1    "lwc1"      0xc400_0000 [FT_OUT, Memory]                 Load, bytes 4;
    /// Load double to the FPU: the pair `ft` becomes the eight bytes at the address.
    Ldc1    "ldc1"      0xd400_0000 [DT_OUT, Memory]                 Load, bytes 8;
    /// Store word from the FPU: puts `ft` at the address, which must be a multiple of 4.
    Swc1    "swc1"      0xe400_0000 [FT, Memory]                     Store, bytes 4;
    /// Store double from the FPU: puts the pair `ft` at the address.
    Sdc1    "sdc1"      0xf400_0000 [DT, Memory]                     Store, bytes 8;
    /// Load word indexed to the FPU: `fd` becomes the four bytes at the address `base + index`.
    Lwxc1   "lwxc1"     0x4c00_0000 [FD, Indexed]                    Load, bytes 4;
    /// Load double indexed to the FPU: the pair `fd` becomes the eight bytes at the address `base + index`.
    Ldxc1   "ldxc1"     0x4c00_0001 [DD, Indexed]                    Load, bytes 8;
    /// Like `ldxc1`, with the address rounded down to a multiple of 8.
    Luxc1   "luxc1"     0x4c00_0005 [DD, Indexed]                    Load, bytes 8;
    /// Store word indexed from the FPU: puts `fs` at the address `base + index`.
    Swxc1   "swxc1"     0x4c00_0008 [FS, Indexed]                    Store, bytes 4;
    /// Store double indexed from the FPU: puts the pair `fs` at the address `base + index`.
    Sdxc1   "sdxc1"     0x4c00_0009 [DS, Indexed]                    Store, bytes 8;
    /// Like `sdxc1`, with the address rounded down to a multiple of 8.
    Suxc1   "suxc1"     0x4c00_000d [DS, Indexed]                    Store, bytes 8;

    "Hints and barriers":
    /// Prefetch: hints that the address will be used soon. Here it does nothing.
    Pref    "pref"      0xcc00_0000 [HINT, Memory]                   Alu;
    /// Prefetch indexed: hints that the address `base + index` will be used soon. Here it does nothing.
    Prefx   "prefx"     0x4c00_000f [INDEXED_HINT, Indexed]          Alu;
    /// Asks for an operation on the cache line that holds the address. Here it does nothing.
    Cache   "cache"     0xbc00_0000 [HINT, Memory]                   Alu;
    /// Makes code that was stored at the address ready to run. Here stores into code take effect at once.
    Synci   "synci"     0x041f_0000 [Memory]                         Alu;
    /// Waits until earlier loads and stores have completed. With one processor it does nothing.
    Sync    "sync"      0x0000_000f [SYNC_TYPE]                      Alu;

    "Traps and the system":
    /// System call: asks for the service whose number is in `$v0`, such as 1 to print `$a0` or 10 to exit.
    Syscall "syscall"   0x0000_000c [LONG_CODE]                      Alu;
    /// Breakpoint: raises an exception. By convention, code 6 means an overflow and 7 a division by zero.
    Break   "break"     0x0000_000d [BREAK_CODE, TRAP_CODE]          Alu;
    /// Software debug breakpoint: raises an exception.
    Sdbbp   "sdbbp"     0x7000_003f [LONG_CODE]                      Alu;
    /// Trap: raises an exception if `rs >= rt` as signed numbers.
    Tge     "tge"       0x0000_0030 [RS, RT, TRAP_CODE]              Alu;
    /// Trap: raises an exception if `rs >= rt` as unsigned numbers.
    Tgeu    "tgeu"      0x0000_0031 [RS, RT, TRAP_CODE]              Alu;
    /// Trap: raises an exception if `rs < rt` as signed numbers.
    Tlt     "tlt"       0x0000_0032 [RS, RT, TRAP_CODE]              Alu;
    /// Trap: raises an exception if `rs < rt` as unsigned numbers.
    Tltu    "tltu"      0x0000_0033 [RS, RT, TRAP_CODE]              Alu;
    /// Trap: raises an exception if `rs == rt`.
    Teq     "teq"       0x0000_0034 [RS, RT, TRAP_CODE]              Alu;
    /// Trap: raises an exception if `rs != rt`.
    Tne     "tne"       0x0000_0036 [RS, RT, TRAP_CODE]              Alu;
    /// Trap: raises an exception if `rs >= constant` as signed numbers.
    Tgei    "tgei"      0x0408_0000 [RS, Signed]                     Alu;
    /// Trap: raises an exception if `rs >= constant` as unsigned numbers.
    Tgeiu   "tgeiu"     0x0409_0000 [RS, Signed]                     Alu;
    /// Trap: raises an exception if `rs < constant` as signed numbers.
    Tlti    "tlti"      0x040a_0000 [RS, Signed]                     Alu;
    /// Trap: raises an exception if `rs < constant` as unsigned numbers.
    Tltiu   "tltiu"     0x040b_0000 [RS, Signed]                     Alu;
    /// Trap: raises an exception if `rs == constant`.
    Teqi    "teqi"      0x040c_0000 [RS, Signed]                     Alu;
    /// Trap: raises an exception if `rs != constant`.
    Tnei    "tnei"      0x040e_0000 [RS, Signed]                     Alu;
    /// Read hardware register: `rt` becomes register `N`. Number 2 counts cycles, and 29 is the thread pointer.
    Rdhwr   "rdhwr"     0x7c00_003b [RT_OUT, Control]                Alu;
    /// Move from coprocessor 0: `rt` becomes its register `N`, such as 13 for the cause or 14 for EPC.
    Mfc0    "mfc0"      0x4000_0000 [RT_OUT, Control, SELECT]        Alu;
    /// Move to coprocessor 0: its register `N` becomes `rt`.
    Mtc0    "mtc0"      0x4080_0000 [RT, Control, SELECT]            Alu;
    /// Move control from coprocessor 0: `rt` becomes its control register `N`. Only SPIM has these.
    Cfc0    "cfc0"      0x4040_0000 [RT_OUT, Control]                Alu;
    /// Move control to coprocessor 0: its control register `N` becomes `rt`. Only SPIM has these.
    Ctc0    "ctc0"      0x40c0_0000 [RT, Control]                    Alu;
    /// Reads an entry of the TLB, which translates addresses. This machine has none.
    Tlbr    "tlbr"      0x4200_0001 []                               Alu;
    /// Writes the indexed entry of the TLB, which translates addresses. This machine has none.
    Tlbwi   "tlbwi"     0x4200_0002 []                               Alu;
    /// Writes a random entry of the TLB, which translates addresses. This machine has none.
    Tlbwr   "tlbwr"     0x4200_0006 []                               Alu;
    /// Searches the TLB, which translates addresses. This machine has none.
    Tlbp    "tlbp"      0x4200_0008 []                               Alu;
    /// Exception return: leaves the handler, and goes to the address in EPC.
    Eret    "eret"      0x4200_0018 []                               Alu;
    /// Restore from exception: leaves the handler as MIPS I did, without jumping.
    Rfe     "rfe"       0x4200_0010 []                               Alu;

    "Moves to and from the floating-point unit (FPU)":
    /// Move from the FPU: `rt` becomes the bits of `fs`, with no conversion.
    Mfc1    "mfc1"      0x4400_0000 [RT_OUT, FS]                     Fmove;
    /// Move high from the FPU: `rt` becomes the high word of the pair `fs`.
    Mfhc1   "mfhc1"     0x4460_0000 [RT_OUT, HIGH]                   Fmove;
    /// Move control from the FPU: `rt` becomes its control register `N`. Number 31 holds the rounding mode and flags.
    Cfc1    "cfc1"      0x4440_0000 [RT_OUT, Control]                Fmove;
    /// Move to the FPU: `fs` becomes the bits of `rt`, with no conversion.
    Mtc1    "mtc1"      0x4480_0000 [RT, FS_OUT]                     Fmove;
    /// Move high to the FPU: the high word of the pair `fs` becomes `rt`.
    Mthc1   "mthc1"     0x44e0_0000 [RT, HIGH_OUT]                   Fmove;
    /// Move control to the FPU: its control register `N` becomes `rt`.
    Ctc1    "ctc1"      0x44c0_0000 [RT, Control]                    Fmove;

    "Floating point in single precision":
    /// Add: `fd = fs + ft`, in single precision.
    AddS    "add.s"     0x4600_0000 [FD, FS, FT]                     Fadd;
    /// Subtract: `fd = fs - ft`, in single precision.
    SubS    "sub.s"     0x4600_0001 [FD, FS, FT]                     Fadd;
    /// Multiply: `fd = fs * ft`, in single precision.
    MulS    "mul.s"     0x4600_0002 [FD, FS, FT]                     Fadd;
    /// Divide: `fd = fs / ft`, in single precision.
    DivS    "div.s"     0x4600_0003 [FD, FS, FT]                     FdivS;
    /// Square root: `fd = sqrt(fs)`, in single precision.
    SqrtS   "sqrt.s"    0x4600_0004 [FD, FS]                         FdivS;
    /// Reciprocal: `fd = 1 / fs`, in single precision.
    RecipS  "recip.s"   0x4600_0015 [FD, FS]                         FdivS;
    /// Reciprocal square root: `fd = 1 / sqrt(fs)`, in single precision.
    RsqrtS  "rsqrt.s"   0x4600_0016 [FD, FS]                         FdivS;
    /// Absolute value: `fd` is `fs` without its sign, in single precision.
    AbsS    "abs.s"     0x4600_0005 [FD, FS]                         Fadd;
    /// Move: `fd = fs`, in single precision.
    MovS    "mov.s"     0x4600_0006 [FD, FS]                         Fadd;
    /// Negate: `fd = -fs`, in single precision.
    NegS    "neg.s"     0x4600_0007 [FD, FS]                         Fadd;
    /// Multiply and add: `fd = fs * ft + fr`, in single precision.
    MaddS   "madd.s"    0x4c00_0020 [FD, FR, FS, FT]                 Fadd;
    /// Multiply and subtract: `fd = fs * ft - fr`, in single precision.
    MsubS   "msub.s"    0x4c00_0028 [FD, FR, FS, FT]                 Fadd;
    /// Multiply, add and negate: `fd = -(fs * ft + fr)`, in single precision.
    NmaddS  "nmadd.s"   0x4c00_0030 [FD, FR, FS, FT]                 Fadd;
    /// Multiply, subtract and negate: `fd = -(fs * ft - fr)`, in single precision.
    NmsubS  "nmsub.s"   0x4c00_0038 [FD, FR, FS, FT]                 Fadd;
    /// Conditional move: `fd = fs`, in single precision, if the condition code is false.
    MovfS   "movf.s"    0x4600_0011 [FD_BOTH, FS, CC]                Fadd;
    /// Conditional move: `fd = fs`, in single precision, if the condition code is true.
    MovtS   "movt.s"    0x4601_0011 [FD_BOTH, FS, CC]                Fadd;
    /// Conditional move: `fd = fs`, in single precision, if `rt` is zero.
    MovzS   "movz.s"    0x4600_0012 [FD_BOTH, FS, RT]                Fadd;
    /// Conditional move: `fd = fs`, in single precision, if `rt` is not zero.
    MovnS   "movn.s"    0x4600_0013 [FD_BOTH, FS, RT]                Fadd;
    /// Compare singles: the condition code always becomes false.
    CFS     "c.f.s"     0x4600_0030 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether either is NaN.
    CUnS    "c.un.s"    0x4600_0031 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs == ft`.
    CEqS    "c.eq.s"    0x4600_0032 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs == ft` or either is NaN.
    CUeqS   "c.ueq.s"   0x4600_0033 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs < ft`.
    COltS   "c.olt.s"   0x4600_0034 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs < ft` or either is NaN.
    CUltS   "c.ult.s"   0x4600_0035 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs <= ft`.
    COleS   "c.ole.s"   0x4600_0036 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs <= ft` or either is NaN.
    CUleS   "c.ule.s"   0x4600_0037 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code always becomes false. A NaN is invalid.
    CSfS    "c.sf.s"    0x4600_0038 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether either is NaN. A NaN is invalid.
    CNgleS  "c.ngle.s"  0x4600_0039 [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs == ft`. A NaN is invalid.
    CSeqS   "c.seq.s"   0x4600_003a [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs == ft` or either is NaN. A NaN is invalid.
    CNglS   "c.ngl.s"   0x4600_003b [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs < ft`. A NaN is invalid.
    CLtS    "c.lt.s"    0x4600_003c [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs < ft` or either is NaN. A NaN is invalid.
    CNgeS   "c.nge.s"   0x4600_003d [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs <= ft`. A NaN is invalid.
    CLeS    "c.le.s"    0x4600_003e [CC_OUT, FS, FT]                 Fcmp;
    /// Compare singles: the condition code says whether `fs <= ft` or either is NaN. A NaN is invalid.
    CNgtS   "c.ngt.s"   0x4600_003f [CC_OUT, FS, FT]                 Fcmp;

    "Floating point in double precision":
    /// Add: `fd = fs + ft`, in double precision.
    AddD    "add.d"     0x4620_0000 [DD, DS, DT]                     Fadd;
    /// Subtract: `fd = fs - ft`, in double precision.
    SubD    "sub.d"     0x4620_0001 [DD, DS, DT]                     Fadd;
    /// Multiply: `fd = fs * ft`, in double precision.
    MulD    "mul.d"     0x4620_0002 [DD, DS, DT]                     FmulD;
    /// Divide: `fd = fs / ft`, in double precision.
    DivD    "div.d"     0x4620_0003 [DD, DS, DT]                     FdivD;
    /// Square root: `fd = sqrt(fs)`, in double precision.
    SqrtD   "sqrt.d"    0x4620_0004 [DD, DS]                         FdivD;
    /// Reciprocal: `fd = 1 / fs`, in double precision.
    RecipD  "recip.d"   0x4620_0015 [DD, DS]                         FdivD;
    /// Reciprocal square root: `fd = 1 / sqrt(fs)`, in double precision.
    RsqrtD  "rsqrt.d"   0x4620_0016 [DD, DS]                         FdivD;
    /// Absolute value: `fd` is `fs` without its sign, in double precision.
    AbsD    "abs.d"     0x4620_0005 [DD, DS]                         Fadd;
    /// Move: `fd = fs`, in double precision.
    MovD    "mov.d"     0x4620_0006 [DD, DS]                         Fadd;
    /// Negate: `fd = -fs`, in double precision.
    NegD    "neg.d"     0x4620_0007 [DD, DS]                         Fadd;
    /// Multiply and add: `fd = fs * ft + fr`, in double precision.
    MaddD   "madd.d"    0x4c00_0021 [DD, DR, DS, DT]                 FmulD;
    /// Multiply and subtract: `fd = fs * ft - fr`, in double precision.
    MsubD   "msub.d"    0x4c00_0029 [DD, DR, DS, DT]                 FmulD;
    /// Multiply, add and negate: `fd = -(fs * ft + fr)`, in double precision.
    NmaddD  "nmadd.d"   0x4c00_0031 [DD, DR, DS, DT]                 FmulD;
    /// Multiply, subtract and negate: `fd = -(fs * ft - fr)`, in double precision.
    NmsubD  "nmsub.d"   0x4c00_0039 [DD, DR, DS, DT]                 FmulD;
    /// Conditional move: `fd = fs`, in double precision, if the condition code is false.
    MovfD   "movf.d"    0x4620_0011 [DD_BOTH, DS, CC]                Fadd;
    /// Conditional move: `fd = fs`, in double precision, if the condition code is true.
    MovtD   "movt.d"    0x4621_0011 [DD_BOTH, DS, CC]                Fadd;
    /// Conditional move: `fd = fs`, in double precision, if `rt` is zero.
    MovzD   "movz.d"    0x4620_0012 [DD_BOTH, DS, RT]                Fadd;
    /// Conditional move: `fd = fs`, in double precision, if `rt` is not zero.
    MovnD   "movn.d"    0x4620_0013 [DD_BOTH, DS, RT]                Fadd;
    /// Compare doubles: the condition code always becomes false.
    CFD     "c.f.d"     0x4620_0030 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether either is NaN.
    CUnD    "c.un.d"    0x4620_0031 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs == ft`.
    CEqD    "c.eq.d"    0x4620_0032 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs == ft` or either is NaN.
    CUeqD   "c.ueq.d"   0x4620_0033 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs < ft`.
    COltD   "c.olt.d"   0x4620_0034 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs < ft` or either is NaN.
    CUltD   "c.ult.d"   0x4620_0035 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs <= ft`.
    COleD   "c.ole.d"   0x4620_0036 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs <= ft` or either is NaN.
    CUleD   "c.ule.d"   0x4620_0037 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code always becomes false. A NaN is invalid.
    CSfD    "c.sf.d"    0x4620_0038 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether either is NaN. A NaN is invalid.
    CNgleD  "c.ngle.d"  0x4620_0039 [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs == ft`. A NaN is invalid.
    CSeqD   "c.seq.d"   0x4620_003a [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs == ft` or either is NaN. A NaN is invalid.
    CNglD   "c.ngl.d"   0x4620_003b [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs < ft`. A NaN is invalid.
    CLtD    "c.lt.d"    0x4620_003c [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs < ft` or either is NaN. A NaN is invalid.
    CNgeD   "c.nge.d"   0x4620_003d [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs <= ft`. A NaN is invalid.
    CLeD    "c.le.d"    0x4620_003e [CC_OUT, DS, DT]                 Fcmp;
    /// Compare doubles: the condition code says whether `fs <= ft` or either is NaN. A NaN is invalid.
    CNgtD   "c.ngt.d"   0x4620_003f [CC_OUT, DS, DT]                 Fcmp;

    "Floating-point conversions":
    /// Convert: `fd` becomes a single, from a double in `fs`.
    CvtSD   "cvt.s.d"   0x4620_0020 [FD, DS]                         Fnarrow;
    /// Convert: `fd` becomes a single, from a 32-bit integer in `fs`.
    CvtSW   "cvt.s.w"   0x4680_0020 [FD, FS]                         Fadd;
    /// Convert: `fd` becomes a single, from a 64-bit integer in `fs`.
    CvtSL   "cvt.s.l"   0x46a0_0020 [FD, DS]                         Fadd;
    /// Convert: `fd` becomes a double, from a single in `fs`.
    CvtDS   "cvt.d.s"   0x4600_0021 [DD, FS]                         Fadd;
    /// Convert: `fd` becomes a double, from a 32-bit integer in `fs`.
    CvtDW   "cvt.d.w"   0x4680_0021 [DD, FS]                         Fadd;
    /// Convert: `fd` becomes a double, from a 64-bit integer in `fs`.
    CvtDL   "cvt.d.l"   0x46a0_0021 [DD, DS]                         Fadd;
    /// Convert: `fd` becomes a 32-bit integer, from a single in `fs`, by the current rounding mode.
    CvtWS   "cvt.w.s"   0x4600_0024 [FD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 32-bit integer, from a double in `fs`, by the current rounding mode.
    CvtWD   "cvt.w.d"   0x4620_0024 [FD, DS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a single in `fs`, by the current rounding mode.
    CvtLS   "cvt.l.s"   0x4600_0025 [DD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a double in `fs`, by the current rounding mode.
    CvtLD   "cvt.l.d"   0x4620_0025 [DD, DS]                         Ftoint;
    /// Convert: `fd` becomes a 32-bit integer, from a single in `fs` rounded to the nearest, with ties to even.
    RoundWS "round.w.s" 0x4600_000c [FD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 32-bit integer, from a double in `fs` rounded to the nearest, with ties to even.
    RoundWD "round.w.d" 0x4620_000c [FD, DS]                         Ftoint;
    /// Convert: `fd` becomes a 32-bit integer, from a single in `fs` rounded towards zero.
    TruncWS "trunc.w.s" 0x4600_000d [FD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 32-bit integer, from a double in `fs` rounded towards zero.
    TruncWD "trunc.w.d" 0x4620_000d [FD, DS]                         Ftoint;
    /// Convert: `fd` becomes a 32-bit integer, from a single in `fs` rounded up.
    CeilWS  "ceil.w.s"  0x4600_000e [FD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 32-bit integer, from a double in `fs` rounded up.
    CeilWD  "ceil.w.d"  0x4620_000e [FD, DS]                         Ftoint;
    /// Convert: `fd` becomes a 32-bit integer, from a single in `fs` rounded down.
    FloorWS "floor.w.s" 0x4600_000f [FD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 32-bit integer, from a double in `fs` rounded down.
    FloorWD "floor.w.d" 0x4620_000f [FD, DS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a single in `fs` rounded to the nearest, with ties to even.
    RoundLS "round.l.s" 0x4600_0008 [DD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a double in `fs` rounded to the nearest, with ties to even.
    RoundLD "round.l.d" 0x4620_0008 [DD, DS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a single in `fs` rounded towards zero.
    TruncLS "trunc.l.s" 0x4600_0009 [DD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a double in `fs` rounded towards zero.
    TruncLD "trunc.l.d" 0x4620_0009 [DD, DS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a single in `fs` rounded up.
    CeilLS  "ceil.l.s"  0x4600_000a [DD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a double in `fs` rounded up.
    CeilLD  "ceil.l.d"  0x4620_000a [DD, DS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a single in `fs` rounded down.
    FloorLS "floor.l.s" 0x4600_000b [DD, FS]                         Ftoint;
    /// Convert: `fd` becomes a 64-bit integer, from a double in `fs` rounded down.
    FloorLD "floor.l.d" 0x4620_000b [DD, DS]                         Ftoint;
}
