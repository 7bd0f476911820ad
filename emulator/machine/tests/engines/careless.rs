//! Random assembly that gives the shadow checks work: it reads what it never wrote, trusts registers across calls,
//! strays in its stack and its heap, and carries marks. Each mistake sits in a loop, so it is made on many trips.

use std::fmt::Write;

use crate::generator::Random;

const INTEGERS: [&str; 12] = ["$v0", "$v1", "$a0", "$a1", "$a2", "$t0", "$t1", "$t2", "$t8", "$s0", "$s1", "$s2"];
const FLOATS: [&str; 4] = ["$f0", "$f4", "$f12", "$f20"];
const FUNCTIONS: u32 = 6;

/// `malloc` hands out 16 slots of `SLOT` bytes in turn, and touches their headers. `realloc` mostly resizes in place.
const ALLOCATOR: &str = "
.globl malloc, realloc, free, blocks, table
#@ heap malloc
malloc: lw $v1, arena
        bnez $v1, ready;
        li $a0, 16 * SLOT
        li $v0, 9
        syscall
        move $v1, $v0
        sw $v1, arena
ready:  lw $v0, turn
        addiu $v0, $v0, 1
        andi $v0, $v0, 15
        sw $v0, turn
        li $a0, SLOT
        mul $v0, $v0, $a0
        addu $v0, $v0, $v1
        sw $v1, 0($v0)
        addiu $v0, $v0, 8
        jr $ra;
#@ heap realloc
realloc: move $v0, $a0
        andi $v1, $a1, 3
        beqz $v1, malloc;
        jr $ra;
#@ heap free
free:   sw $zero, -8($a0)
        jr $ra;
.data
.align 3
table:  .space 256
blocks: .word table+64, table+64, table+64, table+64
arena:  .word 0
turn:   .word 0
";

struct Writer<'a> {
    random: &'a mut Random,
    text: String,
    labels: u32,
    /// The odds against each mistake that would derail the program.
    care: u32,
    has_marks: bool,
    /// The blocks of the heap are this many times as large as usual.
    scale: u32,
    /// The size of the current function's frame.
    frame: u32,
}

/// Returns the two files of a program that runs for ever. A semicolon stands for an empty delay slot.
pub fn program(random: &mut Random, delay_slots: bool) -> [String; 2] {
    let (care, has_marks) = (random.pick(&[60, 600, u32::MAX]), random.one_in(3));
    let scale = random.pick(&[1, 1, 1, 16, 1024]);
    let mut writer = Writer { random, text: String::new(), labels: 0, care, has_marks, scale, frame: 0 };
    let mut files = [0, 1].map(|_| String::from(if delay_slots { ".set noreorder\n.text\n" } else { ".text\n" }));
    files[0] += if delay_slots { ".globl __start\n__start:" } else { ".globl main\nmain:" };
    files[0] += "li $k1, 1\n addiu $sp, $sp, -2048\n srl $sp, $sp, 3\n sll $sp, $sp, 3
        move $gp, $sp\n again: move $sp, $gp\n jal f0;\n jal f1;\n j again;\n";
    for number in 0..FUNCTIONS {
        writer.function(number);
        files[number as usize % 2] += &std::mem::take(&mut writer.text);
    }
    files[1] += &ALLOCATOR.replace("16 * SLOT", &(1024 * scale).to_string()).replace("SLOT", &(64 * scale).to_string());
    files.map(|file| file.replace(";\n%", "\n").replace(';', if delay_slots { "\n nop" } else { "" }))
}

macro_rules! emit {
    ($writer:expr, $($text:tt)*) => { writeln!($writer.text, $($text)*).unwrap() };
}

impl Writer<'_> {
    fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    fn integers<const N: usize>(&mut self) -> [&'static str; N] {
        [(); N].map(|()| self.random.pick(&INTEGERS))
    }

    /// Leaves in `$k0` some bits of a number that keeps changing.
    fn tick(&mut self, mask: u32) {
        emit!(self, "addiu $k1, $k1, 0x1357\n srl $k0, $k1, 5\n andi $k0, $k0, {mask}");
    }

    fn function(&mut self, number: u32) {
        let mark = self.random.pick(&[
            "",
            "",
            "",
            "",
            "",
            "#@ unchecked",
            "#@ convention caller-save",
            "#@ convention accumulator",
        ]);
        self.frame = self.random.pick(&[48, 48, 64, 256, 1400]);
        let (frame, base) = (self.frame, self.random.pick(&[0, 0, 16, 16, 16]));
        emit!(self, ".globl f{number}\n{mark}\nf{number}: addiu $sp, $sp, -{frame}");
        let saves = [("w", "$s0"), ("w", "$s1"), ("w", "$s2"), ("w", "$fp"), ("dc1", "$f20")];
        let saves = || saves.into_iter().zip((base..).step_by(4));
        saves().for_each(|((width, register), offset)| emit!(self, "s{width} {register}, {offset}($sp)"));
        emit!(self, "sw $ra, {}($sp)\n move $fp, $sp", frame - 4);
        self.statements(0, number);
        for ((width, register), offset) in saves() {
            if !self.random.one_in(self.care) {
                emit!(self, "l{width} {register}, {offset}($sp)");
            }
        }
        // The first function may pop too little, which only the main loop survives.
        let leak = if number == 0 && self.random.one_in(4) { 8 } else { 0 };
        emit!(self, "lw $ra, {}($sp)\n addiu $sp, $sp, {}", frame - 4, frame - leak);
        match self.random.below(8) {
            0 if number + 1 < FUNCTIONS => emit!(self, "j f{};", number + 1),
            _ => emit!(self, "jr $ra;"),
        }
    }

    fn statements(&mut self, depth: u32, function: u32) {
        for _ in 0..(if depth == 0 { 5 } else { 1 }) + self.random.below(8 - 2 * depth) {
            let (label, [left, right]) = (self.label(), self.integers());
            match self.random.below(if depth < 3 { 18 } else { 11 }) {
                0..4 => self.computation(),
                4..8 => self.access(),
                8 => emit!(self, "li {left}, {}", self.random.below(9)),
                9 if self.random.one_in(2) => {
                    let size = self.random.below(40 * self.scale);
                    emit!(self, "li $a0, {size}\n jal malloc;\n sw $v0, blocks+{}", 4 * self.random.below(4));
                }
                9 if self.random.one_in(2) => {
                    let (block, size) = (4 * self.random.below(4), self.random.below(56 * self.scale));
                    emit!(self, "lw $a0, blocks+{block}\n li $a1, {size}\n jal realloc;\n sw $v0, blocks+{block}");
                }
                9 => emit!(self, "lw $a0, blocks+{}\n jal free;", 4 * self.random.below(4)),
                10 if self.random.one_in(4) => emit!(self, "li $v0, 11\n syscall"),
                10 if self.random.one_in(8) => {
                    // A return into the function itself, as when `$ra` was not saved, makes a loop.
                    emit!(self, "jal {label}_leaf;\n j {label};\n {label}_leaf: jr $ra;\n {label}: jal {label}_leaf;");
                    self.tick(7);
                    emit!(self, "beqz $k0, {label}_end;\n jr $ra;\n {label}_end:");
                }
                10 => emit!(self, "slt {left}, {right}, $t0"),
                11 | 12 => {
                    let test = self.random.pick(&[
                        "beq {}, $zero,",
                        "bne {}, $t1,",
                        "blez {},",
                        "bltz {},",
                        "bnel {}, $zero,",
                        "bc1t",
                    ]);
                    emit!(self, "{} {label};\n%addu {right}, {right}, {left}", test.replace("{}", left));
                    self.statements(depth + 1, function);
                    self.mark("#@ expr\n#@ end", "");
                    emit!(self, "{label}:");
                }
                13 => {
                    emit!(self, "{label}:");
                    self.statements(depth + 1, function);
                    self.tick(3);
                    emit!(self, "bnez $k0, {label};");
                }
                14 => {
                    let opening = self.random.pick(&["#@ expr", "#@ expr writes"]);
                    self.mark(opening, "");
                    emit!(self, "sw {left}, -4($sp)\n addiu $sp, $sp, -8");
                    self.frame += 8;
                    self.statements(depth + 1, function);
                    self.frame -= 8;
                    let pop = self.random.pick(&[
                        "lw $t0, 4($sp)\n addiu $sp, $sp, 8",
                        "addi $sp, $sp, 8\n lw $t0, -4($sp)",
                        "li $k0, 8\n addu $sp, $sp, $k0",
                    ]);
                    self.mark("#@ end", pop);
                }
                _ if function + 1 < FUNCTIONS => self.call(function),
                _ => self.access(),
            }
        }
    }

    fn mark(&mut self, mark: &str, before: &str) {
        emit!(self, "{before}\n{}", if self.has_marks { mark } else { "" });
    }

    fn call(&mut self, caller: u32) {
        let [first, second] = [(); 2].map(|()| caller + 1 + self.random.below(FUNCTIONS - caller - 1));
        match self.random.below(6) {
            0 => {
                self.tick(1);
                emit!(self, "la $t9, f{first}\n la $at, f{second}\n movn $t9, $at, $k0\n jalr $t9;");
            }
            1 => emit!(self, "addiu $a1, $sp, {}\n jal f{first};", 4 * self.random.below(8)),
            _ => emit!(self, "jal f{first};"),
        }
    }

    fn computation(&mut self) {
        let ([d, s, t], [f, g]) = (self.integers(), [(); 2].map(|()| self.random.pick(&FLOATS)));
        let three = self
            .random
            .pick(&["addu", "addu", "subu", "and", "or", "nor", "xor", "sltu", "mul", "sllv", "srav", "movn", "movz"]);
        let (two, small) = (
            self.random.pick(&["addiu", "andi", "ori", "xori", "slti", "sltiu", "sll", "srl", "sra", "rotr"]),
            self.random.below(32),
        );
        match self.random.below(15) {
            0..4 => emit!(self, "{three} {d}, {s}, {t}"),
            4..7 => emit!(self, "{two} {d}, {s}, {small}"),
            7 => emit!(self, "addiu {d}, {d}, 1"),
            8 => emit!(self, "move {d}, {s}"),
            9 => emit!(self, "{} {s}, {t}", self.random.pick(&["mult", "madd"])),
            10 => emit!(self, "{} {d}", self.random.pick(&["mfhi", "mflo", "mtlo"])),
            11 => emit!(self, "{} {d}, {f}", self.random.pick(&["mtc1", "mfc1", "mthc1"])),
            12 => emit!(self, "{} {f}, {g}", self.random.pick(&["mov.d", "neg.s", "c.eq.d", "cvt.d.w"])),
            13 => emit!(self, "{} {d}, {s}", self.random.pick(&["seb", "seh"])),
            _ => emit!(self, "{} {d}, {s}, {}, 8", self.random.pick(&["ins", "ext"]), small % 24),
        }
    }

    fn access(&mut self) {
        let kinds =
            [("w", 4), ("w", 4), ("w", 4), ("w", 4), ("b", 1), ("h", 2), ("wl", 1), ("wr", 1), ("wc1", 4), ("dc1", 8)];
        let ((width, size), way) = (self.random.pick(&kinds), self.random.pick(&["l", "s"]));
        let is_unsigned = way == "l" && ["b", "h"].contains(&width) && self.random.one_in(2);
        let sign = if is_unsigned { "u" } else { "" };
        let data = self.random.pick(if width.ends_with("c1") { &FLOATS[..] } else { &INTEGERS[..] });
        let near = self.random.below(48);
        let (base, offset) = match self.random.below(10) {
            0 => ("$sp", -8 - (near / 3) as i32),
            // This may reach the saves of the callers, but seldom their return addresses.
            1 if self.random.one_in(2) => ("$sp", (self.frame + near % 32) as i32),
            1 | 2 => ("$sp", self.random.below(self.frame - 8).min(if self.frame > 256 { 1200 } else { 32 }) as i32),
            3 | 4 => (self.random.pick(&["$sp", "$fp"]), (near % 32) as i32),
            5 | 6 => {
                emit!(self, "lw $k0, blocks+{}", 4 * self.random.below(4));
                ("$k0", (self.random.below(30 * self.scale) / 64 * 64 + near) as i32 - 4)
            }
            7 => {
                self.tick(8);
                emit!(self, "la $at, table\n movn $at, $sp, $k0");
                ("$at", (near % 32) as i32)
            }
            8 if way == "l" && self.random.one_in(3) => {
                let [index] = self.integers();
                emit!(self, "andi $k0, {index}, 0x18\n la $at, table\n addu $k0, $k0, $at");
                ("$k0", 0)
            }
            _ => {
                emit!(self, "la $k0, table");
                ("$k0", near as i32)
            }
        };
        let size = if self.random.one_in(self.care) { 1 } else { size };
        emit!(self, "{way}{width}{sign} {data}, {}({base})", offset & -size);
    }
}
