//! The code that all regions share. It lies at the start of the cache.

use dynasmrt::DynasmApi;

use super::float::{float_environment, note_float_flags};
use super::operands::home;
use super::{Assembler, MAPPED, PERMANENT};
use crate::cpu::SP;
use crate::jit::checks::{self, Shortcut};
use crate::jit::code::ALIGNMENT;
use crate::jit::context::{State, field};
use crate::jit::registers::Assignment;
use crate::semantics::{Kind, MicroOp, execute_fallback};
use crate::shadow::translated::{CHUNK_BYTES, Cell, offset};
use crate::timing::Side;
use crate::timing::cache::CacheState;

/// The offset of each routine in the cache.
pub(in crate::jit) struct Routines {
    /// Rust calls this, with the host address of guest address 0.
    pub(super) enter: usize,
    /// A site calls this, and it returns from `enter`.
    pub leave: usize,
    /// Runs the micro-operation in `rax` on the context's registers. Keeps all but `rax`; zero is failure.
    pub(super) execute: usize,
    /// Drops the control links below `eax`, and leaves the end of their list in `rcx`.
    pub(super) drop_links: usize,
    /// The routine for each `Side` uses the line whose number is in `eax`, and sets the carry if it missed.
    pub(super) use_line: [usize; 2],
    /// Does the callout whose number is in `eax`. Keeps `rdx` and the guest's registers, but not the copies of
    /// floating-point ones; zero means that the code must be left.
    pub(super) call_out: usize,
    /// This does the same for a light callout.
    pub(super) call_out_lightly: usize,
    /// The routine for each `Shortcut` tries it on the pointer in `eax`, and keeps what a callout does. Zero means that
    /// it does not apply.
    pub(super) shortcuts: [usize; 3],
    /// Pops the open chunks from the address in `ecx` up to `$sp`, whose cells exist. Keeps all but `rax`, `rcx` and `xmm0`.
    pub(super) pop_chunks: usize,
    pub is_checking: bool,
    pub end: usize,
    pub(super) common: Assignment,
}

struct Generator {
    code: Assembler,
    is_checking: bool,
}

impl Routines {
    pub fn generate(is_checking: bool) -> (Self, Vec<u8>) {
        let mut generator = Generator { code: Assembler::new(0), is_checking };
        let routines = Self {
            enter: generator.routine(Generator::enter),
            leave: generator.routine(Generator::leave),
            execute: generator.routine(Generator::execute),
            drop_links: generator.routine(Generator::drop_links),
            use_line: Side::BOTH.map(|side| generator.routine(|it| it.use_line(side))),
            call_out: generator.routine(|it| it.call_out(call_out, false)),
            call_out_lightly: generator.routine(|it| it.call_out(call_out, true)),
            shortcuts: [free, may_free, finish].map(|function| generator.routine(|it| it.call_out(function, true))),
            pop_chunks: generator.routine(Generator::pop_chunks),
            is_checking,
            end: generator.routine(|_| {}),
            common: Assignment::common(PERMANENT[usize::from(is_checking)]),
        };
        (routines, generator.code.finalize().expect("every label is defined"))
    }
}

impl Generator {
    fn routine(&mut self, body: impl FnOnce(&mut Self)) -> usize {
        self.code.align(ALIGNMENT, 0xcc);
        let start = self.code.offset().0;
        body(self);
        start
    }

    fn enter(&mut self) {
        asm!(self; push rbx; push rbp; push r12; push r13; push r14; push r15
            ; mov rbx, rdi
            ; mov [rbx + field!(state.outer_stack_pointer)], rsp
            ; mov rsp, [rbx + field!(state.stack_pointer)]
            ; mov r15d, [rbx + field!(state.budget)]
            ; pxor xmm14, xmm14
            ; pxor xmm15, xmm15
            ; stmxcsr [rbx + field!(state.outer_float_environment)]
            ; ldmxcsr [rbx + field!(state.float_environment)]);
        self.load_registers();
        asm!(self; jmp QWORD [rbx + field!(state.resume)]);
    }

    fn load_registers(&mut self) {
        for (host, place) in MAPPED.into_iter().zip((field!(state.registers)..).step_by(4)) {
            asm!(self; mov Rd(host), [rbx + place]);
        }
        if self.is_checking {
            asm!(self; mov r13, [rbx + field!(state.views.shadow)]
                ; mov r14d, [r13 + offset::SUSPECT]
                ; movups xmm13, [r13 + offset::WRITTEN]);
        }
    }

    fn store_registers(&mut self) {
        if self.is_checking {
            asm!(self; mov [r13 + offset::SUSPECT], r14d; movups [r13 + offset::WRITTEN], xmm13);
        }
        for (host, place) in MAPPED.into_iter().zip((field!(state.registers)..).step_by(4)) {
            asm!(self; mov [rbx + place], Rd(host));
        }
        asm!(self; mov [rbx + field!(state.operand)], edx
            ; movups [rbx + field!(state.tallies)], xmm14
            ; movups [rbx + field!(state.tallies) + 16], xmm15);
    }

    fn call_out(&mut self, function: extern "sysv64" fn(&mut State, u32) -> bool, is_light: bool) {
        // Rust keeps the other host registers. `rbp` is among them, but holds the host's stack pointer meanwhile.
        let places = || {
            MAPPED.into_iter().zip((field!(state.registers)..).step_by(4)).filter(|(host, _)| (5..12).contains(host))
        };
        places().for_each(|(host, place)| asm!(self; mov [rbx + place], Rd(host)));
        match is_light {
            true => asm!(self; movups [rbx + field!(state.written)], xmm13),
            false => asm!(self; mov [r13 + offset::SUSPECT], r14d; movups [r13 + offset::WRITTEN], xmm13),
        }
        asm!(self; mov [rbx + field!(state.operand)], edx
            ; movups [rbx + field!(state.tallies)], xmm14
            ; movups [rbx + field!(state.tallies) + 16], xmm15
            ; mov [rbx + home(SP)], ebp
            ; mov rbp, rsp
            ; and rsp, -16
            ; lea rdi, [rbx + field!(state)]
            ; mov esi, eax
            ; mov rax, QWORD function as *const () as i64
            ; call rax
            ; mov rsp, rbp);
        places().for_each(|(host, place)| asm!(self; mov Rd(host), [rbx + place]));
        match is_light {
            true => asm!(self; movups xmm13, [rbx + field!(state.written)]),
            // Rust has written the set in two halves, and a load of both at once would have to wait for them.
            false => asm!(self; mov r14d, [r13 + offset::SUSPECT]
                ; movq xmm13, QWORD [r13 + offset::WRITTEN]
                ; movhps xmm13, QWORD [r13 + offset::WRITTEN + 8]),
        }
        asm!(self; mov edx, [rbx + field!(state.operand)]
            ; movups xmm14, [rbx + field!(state.tallies)]
            ; movups xmm15, [rbx + field!(state.tallies) + 16]
            ; test al, al
            ; ret);
    }

    fn leave(&mut self) {
        self.store_registers();
        asm!(self; mov [rbx + field!(state.budget)], r15d
            ; stmxcsr [rbx + field!(state.float_environment)]
            ; ldmxcsr [rbx + field!(state.outer_float_environment)]
            ; mov [rbx + field!(state.stack_pointer)], rsp
            ; mov rsp, [rbx + field!(state.outer_stack_pointer)]
            ; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
            ; ret);
    }

    /// Emits `body` where it may call Rust: every register but `rax` is kept, and the stack is aligned.
    fn keeping_registers(&mut self, body: impl FnOnce(&mut Self)) {
        let (integers, vectors) = ([1u8, 2, 5, 6, 7, 8, 9, 10, 11], (1..16u8).zip((0..).step_by(16)));
        for host in integers {
            asm!(self; push Rq(host));
        }
        asm!(self; mov rbp, rsp; and rsp, -16; sub rsp, 15 * 16);
        for (vector, place) in vectors.clone() {
            asm!(self; movaps [rsp + place], Rx(vector));
        }
        body(self);
        for (vector, place) in vectors {
            asm!(self; movaps Rx(vector), [rsp + place]);
        }
        asm!(self; mov rsp, rbp);
        for host in integers.into_iter().rev() {
            asm!(self; pop Rq(host));
        }
    }

    fn execute(&mut self) {
        self.keeping_registers(|it| {
            asm!(it; stmxcsr [rbx + field!(state.float_environment)]
                ; ldmxcsr [rbx + field!(state.outer_float_environment)]
                ; lea rdi, [rbx + field!(state)]
                ; mov rsi, rax
                ; mov rax, QWORD execute as *const () as i64
                ; call rax
                ; ldmxcsr [rbx + field!(state.float_environment)]);
        });
        asm!(self; test al, al; ret);
    }

    fn drop_links(&mut self) {
        let (start, end) = (field!(state.links), field!(state.links) + 8);
        asm!(self; mov rcx, [rbx + end]
            ; next:
            ; cmp rcx, [rbx + start]
            ; je >done
            ; cmp [rcx - 4], eax
            ; jae >done
            ; sub rcx, 4
            ; jmp <next
            ; done:
            ; mov [rbx + end], rcx
            ; ret);
    }

    /// Emits the equivalent of `Stack::pop_open_chunks`, except that no chunk grows older.
    fn pop_chunks(&mut self) {
        const CELL: i32 = size_of::<Cell>() as i32;
        const CHUNK: i32 = CHUNK_BYTES as i32;
        const _: () = assert!(CELL == 16 && Cell::FRESH.taint.undefined == !0 && Cell::FRESH.taint.packed_origin == 0);
        let first_chunk = field!(state.views.first_chunk);
        // `esi` and `edi` are the start and the end of what is left, counted from the first chunk.
        asm!(self; push rsi; push rdi
            ; mov eax, -1
            ; movd xmm0, eax
            ; mov esi, ecx
            ; sub esi, [rbx + first_chunk]
            ; mov edi, ebp
            ; sub edi, [rbx + first_chunk]
            ; search:
            ; mov ecx, esi
            ; shr ecx, (64 * CHUNK).ilog2() as i8
            ; mov rax, [rbx + field!(state.views.open_chunks)]
            ; mov rax, [rax + rcx * 8]
            ; mov ecx, esi
            ; shr ecx, CHUNK.ilog2() as i8
            ; shr rax, cl
            ; test al, 1
            ; jz >closed
            ; dec DWORD [rbx + field!(state.views.pop_allowance)]
            ; mov ecx, [rbx + first_chunk]
            ; add ecx, esi
            ; shl rcx, 2
            ; add rcx, [rbx + field!(state.views.cells)]
            ; mov eax, esi
            ; or esi, CHUNK - 1
            ; inc esi
            ; cmp esi, edi
            ; cmova esi, edi
            ; sub eax, esi
            ; neg eax);
        // `eax` has the number of bytes to pop in this chunk. Each of its bits stands for a run of cells.
        for run in [16, 8, 4, 2, 1] {
            asm!(self; test al, 4 * run as i8; jz >shorter);
            (0..run).for_each(|cell| asm!(self; movaps [rcx + cell * CELL], xmm0));
            match run {
                16 => asm!(self; jmp >next; shorter:),
                _ => asm!(self; add rcx, run * CELL; shorter:),
            }
        }
        asm!(self; next:
            ; cmp esi, edi
            ; jb <search
            ; pop rdi; pop rsi
            ; ret
            ; closed:
            ; test rax, rax
            ; jz >none
            ; bsf rax, rax
            ; add ecx, eax
            ; shl ecx, CHUNK.ilog2() as i8
            ; mov esi, ecx
            ; jmp <next
            ; none:
            ; or esi, 64 * CHUNK - 1
            ; inc esi
            ; jmp <next);
    }

    fn use_line(&mut self, side: Side) {
        self.keeping_registers(|it| {
            asm!(it; mov rdi, [rbx + field!(state.caches) + 8 * side as i32]
                ; mov esi, eax
                ; mov rax, QWORD use_line as *const () as i64
                ; call rax);
        });
        asm!(self; cmp al, 1; ret);
    }
}

extern "sysv64" fn call_out(state: &mut State, number: u32) -> bool {
    checks::call_out(state, number as usize)
}

extern "sysv64" fn free(state: &mut State, pointer: u32) -> bool {
    checks::take_shortcut(state, Shortcut::Free, pointer)
}

extern "sysv64" fn may_free(state: &mut State, pointer: u32) -> bool {
    checks::take_shortcut(state, Shortcut::MayFree, pointer)
}

extern "sysv64" fn finish(state: &mut State, pointer: u32) -> bool {
    checks::take_shortcut(state, Shortcut::Finish, pointer)
}

extern "sysv64" fn use_line(cache: &mut CacheState, line: u32) -> bool {
    cache.use_line(line)
}

/// Returns whether the operation completed. If not, it has changed nothing.
extern "sysv64" fn execute(state: &mut State, op: MicroOp) -> bool {
    let cpu = &mut state.cpu;
    note_float_flags(state.float_environment, &mut cpu.float_status);
    let before = (op.kind == Kind::Ctc1).then(|| cpu.fcsr());
    let mut completed = execute_fallback(&op, cpu).is_ok();
    if let Some(before) = before.filter(|_| cpu.float_status.traps_or_flushes()) {
        cpu.set_fcsr(before);
        completed = false;
    }
    state.float_environment = float_environment(&cpu.float_status);
    completed
}
