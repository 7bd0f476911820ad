//! The one table of instructions: MIPS32 release 2 user code with the FPU, and what exception handlers need.
//!
//! A row gives the variant of [`Op`], the mnemonic, the encoding with every operand zero, the operands in the order in
//! which they are written, the timing class, and then whatever the operands do not show. Encoding, decoding, the
//! assembler, the disassembler, the scheduler and the cycle model all read it.

use crate::Access::{Read, ReadWrite, Write};
use crate::Operand::{self, *};
use crate::{Class, Field, Flow, Reg, Resource, ResourceSet};

pub(crate) struct Row {
    pub mnemonic: &'static str,
    pub bits: u32,
    pub operands: &'static [Operand],
    pub class: Class,
    pub reads: ResourceSet,
    pub writes: ResourceSet,
    pub flow: Flow,
    pub bytes: u8,
}

macro_rules! instructions {
    ($($op:ident $mnemonic:literal $bits:literal $operands:tt $class:ident
        $(, reads $reads:ident)? $(, writes $writes:ident)? $(, flow $flow:ident)? $(, bytes $bytes:literal)?;)*) => {
        /// A machine instruction without its operands. Pseudo-instructions belong to the assembler.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Op { $($op),* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op),*];
        }

        pub(crate) static ROWS: [Row; Op::ALL.len()] = [$(Row {
            mnemonic: $mnemonic,
            bits: $bits,
            operands: &$operands,
            class: Class::$class,
            reads: [$($reads,)? ResourceSet::EMPTY][0],
            writes: [$($writes,)? ResourceSet::EMPTY][0],
            flow: [$(Flow::$flow,)? Flow::Next][0],
            bytes: [$($bytes,)? 0][0],
        }),*];
    };
}

// Operands are named after their fields: R for an integer register, F for a single and D for a double. The fields
// rd and fd are written and the others read, unless the name says otherwise.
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
    // Arithmetic and logic
    Add     "add"       0x0000_0020 [RD, RS, RT]                     Alu;
    Addu    "addu"      0x0000_0021 [RD, RS, RT]                     Alu;
    Sub     "sub"       0x0000_0022 [RD, RS, RT]                     Alu;
    Subu    "subu"      0x0000_0023 [RD, RS, RT]                     Alu;
    And     "and"       0x0000_0024 [RD, RS, RT]                     Alu;
    Or      "or"        0x0000_0025 [RD, RS, RT]                     Alu;
    Xor     "xor"       0x0000_0026 [RD, RS, RT]                     Alu;
    Nor     "nor"       0x0000_0027 [RD, RS, RT]                     Alu;
    Slt     "slt"       0x0000_002a [RD, RS, RT]                     Alu;
    Sltu    "sltu"      0x0000_002b [RD, RS, RT]                     Alu;
    Addi    "addi"      0x2000_0000 [RT_OUT, RS, Signed]             Alu;
    Addiu   "addiu"     0x2400_0000 [RT_OUT, RS, Signed]             Alu;
    Slti    "slti"      0x2800_0000 [RT_OUT, RS, Signed]             Alu;
    Sltiu   "sltiu"     0x2c00_0000 [RT_OUT, RS, Signed]             Alu;
    Andi    "andi"      0x3000_0000 [RT_OUT, RS, IMMEDIATE]          Alu;
    Ori     "ori"       0x3400_0000 [RT_OUT, RS, IMMEDIATE]          Alu;
    Xori    "xori"      0x3800_0000 [RT_OUT, RS, IMMEDIATE]          Alu;
    Lui     "lui"       0x3c00_0000 [RT_OUT, IMMEDIATE]              Alu;

    // Shifts. The first four are spellings of `sll $zero`, and come first so that decoding prefers them.
    Nop     "nop"       0x0000_0000 []                               Alu;
    Ssnop   "ssnop"     0x0000_0040 []                               Alu;
    Ehb     "ehb"       0x0000_00c0 []                               Alu;
    Pause   "pause"     0x0000_0140 []                               Alu;
    Sll     "sll"       0x0000_0000 [RD, RT, SHIFT]                  Alu;
    Srl     "srl"       0x0000_0002 [RD, RT, SHIFT]                  Alu;
    Sra     "sra"       0x0000_0003 [RD, RT, SHIFT]                  Alu;
    Rotr    "rotr"      0x0020_0002 [RD, RT, SHIFT]                  Alu;
    Sllv    "sllv"      0x0000_0004 [RD, RT, RS]                     Alu;
    Srlv    "srlv"      0x0000_0006 [RD, RT, RS]                     Alu;
    Srav    "srav"      0x0000_0007 [RD, RT, RS]                     Alu;
    Rotrv   "rotrv"     0x0000_0046 [RD, RT, RS]                     Alu;

    // Bits and bytes
    Clz     "clz"       0x7000_0020 [RD, RS]                         Alu;
    Clo     "clo"       0x7000_0021 [RD, RS]                         Alu;
    Ext     "ext"       0x7c00_0000 [RT_OUT, RS, SHIFT, ExtractSize] Alu;
    Ins     "ins"       0x7c00_0004 [RT_BOTH, RS, SHIFT, InsertSize] Alu;
    Seb     "seb"       0x7c00_0420 [RD, RT]                         Alu;
    Seh     "seh"       0x7c00_0620 [RD, RT]                         Alu;
    Wsbh    "wsbh"      0x7c00_00a0 [RD, RT]                         Alu;

    // Conditional moves
    Movz    "movz"      0x0000_000a [RD_BOTH, RS, RT]                Alu;
    Movn    "movn"      0x0000_000b [RD_BOTH, RS, RT]                Alu;
    Movf    "movf"      0x0000_0001 [RD_BOTH, RS, CC]                Alu;
    Movt    "movt"      0x0001_0001 [RD_BOTH, RS, CC]                Alu;

    // Multiply and divide
    Mult    "mult"      0x0000_0018 [RS, RT]                         Mult, writes HI_LO;
    Multu   "multu"     0x0000_0019 [RS, RT]                         Mult, writes HI_LO;
    Madd    "madd"      0x7000_0000 [RS, RT]                         Mult, reads HI_LO, writes HI_LO;
    Maddu   "maddu"     0x7000_0001 [RS, RT]                         Mult, reads HI_LO, writes HI_LO;
    Msub    "msub"      0x7000_0004 [RS, RT]                         Mult, reads HI_LO, writes HI_LO;
    Msubu   "msubu"     0x7000_0005 [RS, RT]                         Mult, reads HI_LO, writes HI_LO;
    Mul     "mul"       0x7000_0002 [RD, RS, RT]                     Mul;
    Div     "div"       0x0000_001a [RS, RT]                         Div, writes HI_LO;
    Divu    "divu"      0x0000_001b [RS, RT]                         Divu, writes HI_LO;
    Mfhi    "mfhi"      0x0000_0010 [RD]                             Mfhilo, reads HI;
    Mflo    "mflo"      0x0000_0012 [RD]                             Mfhilo, reads LO;
    Mthi    "mthi"      0x0000_0011 [RS]                             Mthilo, writes HI;
    Mtlo    "mtlo"      0x0000_0013 [RS]                             Mthilo, writes LO;

    // Branches and jumps
    Beq     "beq"       0x1000_0000 [RS, RT, Branch]                 Jump, flow Branch;
    Bne     "bne"       0x1400_0000 [RS, RT, Branch]                 Jump, flow Branch;
    Blez    "blez"      0x1800_0000 [RS, Branch]                     Jump, flow Branch;
    Bgtz    "bgtz"      0x1c00_0000 [RS, Branch]                     Jump, flow Branch;
    Bltz    "bltz"      0x0400_0000 [RS, Branch]                     Jump, flow Branch;
    Bgez    "bgez"      0x0401_0000 [RS, Branch]                     Jump, flow Branch;
    Bltzal  "bltzal"    0x0410_0000 [RS, Branch]                     Jump, writes RA, flow Branch;
    Bgezal  "bgezal"    0x0411_0000 [RS, Branch]                     Jump, writes RA, flow Branch;
    Bc1f    "bc1f"      0x4500_0000 [CC, Branch]                     Jump, flow Branch;
    Bc1t    "bc1t"      0x4501_0000 [CC, Branch]                     Jump, flow Branch;
    Beql    "beql"      0x5000_0000 [RS, RT, Branch]                 Jump, flow BranchLikely;
    Bnel    "bnel"      0x5400_0000 [RS, RT, Branch]                 Jump, flow BranchLikely;
    Blezl   "blezl"     0x5800_0000 [RS, Branch]                     Jump, flow BranchLikely;
    Bgtzl   "bgtzl"     0x5c00_0000 [RS, Branch]                     Jump, flow BranchLikely;
    Bltzl   "bltzl"     0x0402_0000 [RS, Branch]                     Jump, flow BranchLikely;
    Bgezl   "bgezl"     0x0403_0000 [RS, Branch]                     Jump, flow BranchLikely;
    Bltzall "bltzall"   0x0412_0000 [RS, Branch]                     Jump, writes RA, flow BranchLikely;
    Bgezall "bgezall"   0x0413_0000 [RS, Branch]                     Jump, writes RA, flow BranchLikely;
    Bc1fl   "bc1fl"     0x4502_0000 [CC, Branch]                     Jump, flow BranchLikely;
    Bc1tl   "bc1tl"     0x4503_0000 [CC, Branch]                     Jump, flow BranchLikely;
    J       "j"         0x0800_0000 [Jump]                           Jump, flow Jump;
    Jal     "jal"       0x0c00_0000 [Jump]                           Jump, writes RA, flow Jump;
    Jr      "jr"        0x0000_0008 [RS]                             Jump, flow JumpRegister;
    JrHb    "jr.hb"     0x0000_0408 [RS]                             Jump, flow JumpRegister;
    Jalr    "jalr"      0x0000_0009 [RD, RS]                         Jump, flow JumpRegister;
    JalrHb  "jalr.hb"   0x0000_0409 [RD, RS]                         Jump, flow JumpRegister;

    // Loads and stores
    Lb      "lb"        0x8000_0000 [RT_OUT, Memory]                 Load, bytes 1;
    Lbu     "lbu"       0x9000_0000 [RT_OUT, Memory]                 Load, bytes 1;
    Lh      "lh"        0x8400_0000 [RT_OUT, Memory]                 Load, bytes 2;
    Lhu     "lhu"       0x9400_0000 [RT_OUT, Memory]                 Load, bytes 2;
    Lw      "lw"        0x8c00_0000 [RT_OUT, Memory]                 Load, bytes 4;
    Ll      "ll"        0xc000_0000 [RT_OUT, Memory]                 Load, bytes 4;
    Lwl     "lwl"       0x8800_0000 [RT_BOTH, Memory]                Load, bytes 4;
    Lwr     "lwr"       0x9800_0000 [RT_BOTH, Memory]                Load, bytes 4;
    Sb      "sb"        0xa000_0000 [RT, Memory]                     Store, bytes 1;
    Sh      "sh"        0xa400_0000 [RT, Memory]                     Store, bytes 2;
    Sw      "sw"        0xac00_0000 [RT, Memory]                     Store, bytes 4;
    Swl     "swl"       0xa800_0000 [RT, Memory]                     Store, bytes 4;
    Swr     "swr"       0xb800_0000 [RT, Memory]                     Store, bytes 4;
    Sc      "sc"        0xe000_0000 [RT_BOTH, Memory]                Sc, bytes 4;
    Lwc1    "lwc1"      0xc400_0000 [FT_OUT, Memory]                 Load, bytes 4;
    Ldc1    "ldc1"      0xd400_0000 [DT_OUT, Memory]                 Load, bytes 8;
    Swc1    "swc1"      0xe400_0000 [FT, Memory]                     Store, bytes 4;
    Sdc1    "sdc1"      0xf400_0000 [DT, Memory]                     Store, bytes 8;
    Lwxc1   "lwxc1"     0x4c00_0000 [FD, Indexed]                    Load, bytes 4;
    Ldxc1   "ldxc1"     0x4c00_0001 [DD, Indexed]                    Load, bytes 8;
    Luxc1   "luxc1"     0x4c00_0005 [DD, Indexed]                    Load, bytes 8;
    Swxc1   "swxc1"     0x4c00_0008 [FS, Indexed]                    Store, bytes 4;
    Sdxc1   "sdxc1"     0x4c00_0009 [DS, Indexed]                    Store, bytes 8;
    Suxc1   "suxc1"     0x4c00_000d [DS, Indexed]                    Store, bytes 8;

    // Hints and barriers
    Pref    "pref"      0xcc00_0000 [HINT, Memory]                   Alu;
    Prefx   "prefx"     0x4c00_000f [INDEXED_HINT, Indexed]          Alu;
    Cache   "cache"     0xbc00_0000 [HINT, Memory]                   Alu;
    Synci   "synci"     0x041f_0000 [Memory]                         Alu;
    Sync    "sync"      0x0000_000f [SYNC_TYPE]                      Alu;

    // Traps and the system
    Syscall "syscall"   0x0000_000c [LONG_CODE]                      Alu;
    Break   "break"     0x0000_000d [BREAK_CODE, TRAP_CODE]          Alu;
    Sdbbp   "sdbbp"     0x7000_003f [LONG_CODE]                      Alu;
    Tge     "tge"       0x0000_0030 [RS, RT, TRAP_CODE]              Alu;
    Tgeu    "tgeu"      0x0000_0031 [RS, RT, TRAP_CODE]              Alu;
    Tlt     "tlt"       0x0000_0032 [RS, RT, TRAP_CODE]              Alu;
    Tltu    "tltu"      0x0000_0033 [RS, RT, TRAP_CODE]              Alu;
    Teq     "teq"       0x0000_0034 [RS, RT, TRAP_CODE]              Alu;
    Tne     "tne"       0x0000_0036 [RS, RT, TRAP_CODE]              Alu;
    Tgei    "tgei"      0x0408_0000 [RS, Signed]                     Alu;
    Tgeiu   "tgeiu"     0x0409_0000 [RS, Signed]                     Alu;
    Tlti    "tlti"      0x040a_0000 [RS, Signed]                     Alu;
    Tltiu   "tltiu"     0x040b_0000 [RS, Signed]                     Alu;
    Teqi    "teqi"      0x040c_0000 [RS, Signed]                     Alu;
    Tnei    "tnei"      0x040e_0000 [RS, Signed]                     Alu;
    Rdhwr   "rdhwr"     0x7c00_003b [RT_OUT, Control]                Alu;
    Mfc0    "mfc0"      0x4000_0000 [RT_OUT, Control, SELECT]        Alu;
    Mtc0    "mtc0"      0x4080_0000 [RT, Control, SELECT]            Alu;
    Cfc0    "cfc0"      0x4040_0000 [RT_OUT, Control]                Alu;
    Ctc0    "ctc0"      0x40c0_0000 [RT, Control]                    Alu;
    Tlbr    "tlbr"      0x4200_0001 []                               Alu;
    Tlbwi   "tlbwi"     0x4200_0002 []                               Alu;
    Tlbwr   "tlbwr"     0x4200_0006 []                               Alu;
    Tlbp    "tlbp"      0x4200_0008 []                               Alu;
    Eret    "eret"      0x4200_0018 []                               Alu;
    Rfe     "rfe"       0x4200_0010 []                               Alu;

    // Moves to and from the FPU
    Mfc1    "mfc1"      0x4400_0000 [RT_OUT, FS]                     Fmove;
    Mfhc1   "mfhc1"     0x4460_0000 [RT_OUT, HIGH]                   Fmove;
    Cfc1    "cfc1"      0x4440_0000 [RT_OUT, Control]                Fmove;
    Mtc1    "mtc1"      0x4480_0000 [RT, FS_OUT]                     Fmove;
    Mthc1   "mthc1"     0x44e0_0000 [RT, HIGH_OUT]                   Fmove;
    Ctc1    "ctc1"      0x44c0_0000 [RT, Control]                    Fmove;

    // Single precision
    AddS    "add.s"     0x4600_0000 [FD, FS, FT]                     Fadd;
    SubS    "sub.s"     0x4600_0001 [FD, FS, FT]                     Fadd;
    MulS    "mul.s"     0x4600_0002 [FD, FS, FT]                     Fadd;
    DivS    "div.s"     0x4600_0003 [FD, FS, FT]                     FdivS;
    SqrtS   "sqrt.s"    0x4600_0004 [FD, FS]                         FdivS;
    RecipS  "recip.s"   0x4600_0015 [FD, FS]                         FdivS;
    RsqrtS  "rsqrt.s"   0x4600_0016 [FD, FS]                         FdivS;
    AbsS    "abs.s"     0x4600_0005 [FD, FS]                         Fadd;
    MovS    "mov.s"     0x4600_0006 [FD, FS]                         Fadd;
    NegS    "neg.s"     0x4600_0007 [FD, FS]                         Fadd;
    MaddS   "madd.s"    0x4c00_0020 [FD, FR, FS, FT]                 Fadd;
    MsubS   "msub.s"    0x4c00_0028 [FD, FR, FS, FT]                 Fadd;
    NmaddS  "nmadd.s"   0x4c00_0030 [FD, FR, FS, FT]                 Fadd;
    NmsubS  "nmsub.s"   0x4c00_0038 [FD, FR, FS, FT]                 Fadd;
    MovfS   "movf.s"    0x4600_0011 [FD_BOTH, FS, CC]                Fadd;
    MovtS   "movt.s"    0x4601_0011 [FD_BOTH, FS, CC]                Fadd;
    MovzS   "movz.s"    0x4600_0012 [FD_BOTH, FS, RT]                Fadd;
    MovnS   "movn.s"    0x4600_0013 [FD_BOTH, FS, RT]                Fadd;
    CFS     "c.f.s"     0x4600_0030 [CC_OUT, FS, FT]                 Fcmp;
    CUnS    "c.un.s"    0x4600_0031 [CC_OUT, FS, FT]                 Fcmp;
    CEqS    "c.eq.s"    0x4600_0032 [CC_OUT, FS, FT]                 Fcmp;
    CUeqS   "c.ueq.s"   0x4600_0033 [CC_OUT, FS, FT]                 Fcmp;
    COltS   "c.olt.s"   0x4600_0034 [CC_OUT, FS, FT]                 Fcmp;
    CUltS   "c.ult.s"   0x4600_0035 [CC_OUT, FS, FT]                 Fcmp;
    COleS   "c.ole.s"   0x4600_0036 [CC_OUT, FS, FT]                 Fcmp;
    CUleS   "c.ule.s"   0x4600_0037 [CC_OUT, FS, FT]                 Fcmp;
    CSfS    "c.sf.s"    0x4600_0038 [CC_OUT, FS, FT]                 Fcmp;
    CNgleS  "c.ngle.s"  0x4600_0039 [CC_OUT, FS, FT]                 Fcmp;
    CSeqS   "c.seq.s"   0x4600_003a [CC_OUT, FS, FT]                 Fcmp;
    CNglS   "c.ngl.s"   0x4600_003b [CC_OUT, FS, FT]                 Fcmp;
    CLtS    "c.lt.s"    0x4600_003c [CC_OUT, FS, FT]                 Fcmp;
    CNgeS   "c.nge.s"   0x4600_003d [CC_OUT, FS, FT]                 Fcmp;
    CLeS    "c.le.s"    0x4600_003e [CC_OUT, FS, FT]                 Fcmp;
    CNgtS   "c.ngt.s"   0x4600_003f [CC_OUT, FS, FT]                 Fcmp;

    // Double precision
    AddD    "add.d"     0x4620_0000 [DD, DS, DT]                     Fadd;
    SubD    "sub.d"     0x4620_0001 [DD, DS, DT]                     Fadd;
    MulD    "mul.d"     0x4620_0002 [DD, DS, DT]                     FmulD;
    DivD    "div.d"     0x4620_0003 [DD, DS, DT]                     FdivD;
    SqrtD   "sqrt.d"    0x4620_0004 [DD, DS]                         FdivD;
    RecipD  "recip.d"   0x4620_0015 [DD, DS]                         FdivD;
    RsqrtD  "rsqrt.d"   0x4620_0016 [DD, DS]                         FdivD;
    AbsD    "abs.d"     0x4620_0005 [DD, DS]                         Fadd;
    MovD    "mov.d"     0x4620_0006 [DD, DS]                         Fadd;
    NegD    "neg.d"     0x4620_0007 [DD, DS]                         Fadd;
    MaddD   "madd.d"    0x4c00_0021 [DD, DR, DS, DT]                 FmulD;
    MsubD   "msub.d"    0x4c00_0029 [DD, DR, DS, DT]                 FmulD;
    NmaddD  "nmadd.d"   0x4c00_0031 [DD, DR, DS, DT]                 FmulD;
    NmsubD  "nmsub.d"   0x4c00_0039 [DD, DR, DS, DT]                 FmulD;
    MovfD   "movf.d"    0x4620_0011 [DD_BOTH, DS, CC]                Fadd;
    MovtD   "movt.d"    0x4621_0011 [DD_BOTH, DS, CC]                Fadd;
    MovzD   "movz.d"    0x4620_0012 [DD_BOTH, DS, RT]                Fadd;
    MovnD   "movn.d"    0x4620_0013 [DD_BOTH, DS, RT]                Fadd;
    CFD     "c.f.d"     0x4620_0030 [CC_OUT, DS, DT]                 Fcmp;
    CUnD    "c.un.d"    0x4620_0031 [CC_OUT, DS, DT]                 Fcmp;
    CEqD    "c.eq.d"    0x4620_0032 [CC_OUT, DS, DT]                 Fcmp;
    CUeqD   "c.ueq.d"   0x4620_0033 [CC_OUT, DS, DT]                 Fcmp;
    COltD   "c.olt.d"   0x4620_0034 [CC_OUT, DS, DT]                 Fcmp;
    CUltD   "c.ult.d"   0x4620_0035 [CC_OUT, DS, DT]                 Fcmp;
    COleD   "c.ole.d"   0x4620_0036 [CC_OUT, DS, DT]                 Fcmp;
    CUleD   "c.ule.d"   0x4620_0037 [CC_OUT, DS, DT]                 Fcmp;
    CSfD    "c.sf.d"    0x4620_0038 [CC_OUT, DS, DT]                 Fcmp;
    CNgleD  "c.ngle.d"  0x4620_0039 [CC_OUT, DS, DT]                 Fcmp;
    CSeqD   "c.seq.d"   0x4620_003a [CC_OUT, DS, DT]                 Fcmp;
    CNglD   "c.ngl.d"   0x4620_003b [CC_OUT, DS, DT]                 Fcmp;
    CLtD    "c.lt.d"    0x4620_003c [CC_OUT, DS, DT]                 Fcmp;
    CNgeD   "c.nge.d"   0x4620_003d [CC_OUT, DS, DT]                 Fcmp;
    CLeD    "c.le.d"    0x4620_003e [CC_OUT, DS, DT]                 Fcmp;
    CNgtD   "c.ngt.d"   0x4620_003f [CC_OUT, DS, DT]                 Fcmp;

    // Conversions
    CvtSD   "cvt.s.d"   0x4620_0020 [FD, DS]                         Fnarrow;
    CvtSW   "cvt.s.w"   0x4680_0020 [FD, FS]                         Fadd;
    CvtSL   "cvt.s.l"   0x46a0_0020 [FD, DS]                         Fadd;
    CvtDS   "cvt.d.s"   0x4600_0021 [DD, FS]                         Fadd;
    CvtDW   "cvt.d.w"   0x4680_0021 [DD, FS]                         Fadd;
    CvtDL   "cvt.d.l"   0x46a0_0021 [DD, DS]                         Fadd;
    CvtWS   "cvt.w.s"   0x4600_0024 [FD, FS]                         Ftoint;
    CvtWD   "cvt.w.d"   0x4620_0024 [FD, DS]                         Ftoint;
    CvtLS   "cvt.l.s"   0x4600_0025 [DD, FS]                         Ftoint;
    CvtLD   "cvt.l.d"   0x4620_0025 [DD, DS]                         Ftoint;
    RoundWS "round.w.s" 0x4600_000c [FD, FS]                         Ftoint;
    RoundWD "round.w.d" 0x4620_000c [FD, DS]                         Ftoint;
    TruncWS "trunc.w.s" 0x4600_000d [FD, FS]                         Ftoint;
    TruncWD "trunc.w.d" 0x4620_000d [FD, DS]                         Ftoint;
    CeilWS  "ceil.w.s"  0x4600_000e [FD, FS]                         Ftoint;
    CeilWD  "ceil.w.d"  0x4620_000e [FD, DS]                         Ftoint;
    FloorWS "floor.w.s" 0x4600_000f [FD, FS]                         Ftoint;
    FloorWD "floor.w.d" 0x4620_000f [FD, DS]                         Ftoint;
    RoundLS "round.l.s" 0x4600_0008 [DD, FS]                         Ftoint;
    RoundLD "round.l.d" 0x4620_0008 [DD, DS]                         Ftoint;
    TruncLS "trunc.l.s" 0x4600_0009 [DD, FS]                         Ftoint;
    TruncLD "trunc.l.d" 0x4620_0009 [DD, DS]                         Ftoint;
    CeilLS  "ceil.l.s"  0x4600_000a [DD, FS]                         Ftoint;
    CeilLD  "ceil.l.d"  0x4620_000a [DD, DS]                         Ftoint;
    FloorLS "floor.l.s" 0x4600_000b [DD, FS]                         Ftoint;
    FloorLD "floor.l.d" 0x4620_000b [DD, DS]                         Ftoint;
}
