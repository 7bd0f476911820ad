//! Statements that load and store.

use super::Generator;
use super::arithmetic::WIDES;

pub const SMALL: &str = "local small[16]; clear small, 16 align 8";
const OWN: &str = "local own[512]; clear own, 512 align 8";

/// Types that C would not let share memory: each with its width, its fact, and its conversions from and to a word.
const TYPES: [(&str, &str, &str, &str); 5] = [
    ("i32", "int", "", ""),
    ("i32", "pointer", "", ""),
    ("i16", "short", "", ""),
    ("f32", "float", "to_f32", "bits_to_i32"),
    ("i64", "long", "to_i64", "high"),
];

impl Generator {
    /// Names an array of 512 bytes. `p` points at the start of any of them, which may be the caller's.
    pub(super) fn array(&mut self) -> &'static str {
        if self.dice.one_in(12) {
            self.require(OWN);
            return "own";
        }
        self.pick(&["first", "second", "p", "p"])
    }

    /// Leaves in `t` the offset of an element whose size is 2 to the power `shift`.
    pub(super) fn index(&mut self, shift: u32) {
        match self.counter().filter(|_| !self.dice.one_in(4)) {
            Some(counter) => line!(self, "t = {counter} + {}", 4 + self.dice.below(3)),
            None if self.dice.one_in(2) => line!(self, "t = {}", self.dice.below(3)),
            None => line!(self, "t = {} & 15", self.variable()),
        }
        if let Some(other) = self.counter().filter(|_| shift < 3 && self.dice.one_in(5)) {
            line!(self, "t = t + {other}; t = t + 4");
        }
        line!(self, "t = t << {shift}");
    }

    pub(super) fn access(&mut self) {
        let (width, shift) = self.pick(&[("i32", 2), ("i32", 2), ("u8", 0), ("i8", 0), ("i16", 1)]);
        let (array, word) = (self.array(), self.variable());
        self.index(shift);
        match self.dice.below(5) {
            0 | 1 => line!(self, "v = {width} {array}[t]; {word} = {} + v", self.variable()),
            2 => line!(self, "v = {width} {array}[t]; v = v + {word}; {width} {array}[t] = v"),
            _ => line!(self, "{width} {array}[t] = {word}"),
        }
    }

    pub(super) fn checked_access(&mut self) {
        let index = self.counter().unwrap_or("n".into());
        line!(self, "t = {index} + 4; v = n + {}; check t, v", self.pick(&[30, 60, 60, 60]));
        line!(self, "t = t << 2; {} = {}[t]", self.variable(), self.array());
    }

    pub(super) fn small_array(&mut self) {
        self.require(SMALL);
        let (width, size) = self.pick(&[("i32", 4), ("i32", 4), ("u16", 2), ("i8", 1), ("i64", 8)]);
        if size == 8 {
            self.require(WIDES);
        }
        let (offset, value) = (size * self.dice.below(16 / size), if size == 8 { "x" } else { self.variable() });
        match self.dice.below(8) {
            0 => line!(self, "copy small, {}, {} align 4", self.array(), self.pick(&[4, 8, 16])),
            1 => line!(self, "copy {}, small, {} align 4", self.array(), self.pick(&[6, 12, 16])),
            2 => line!(self, "call memcpy(small, {}, {})", self.array(), self.pick(&[3, 8, 13])),
            3 => line!(self, "call memset({}, {}, {})", self.array(), self.pick(&[0, 0, 9]), self.pick(&[5, 30, 200])),
            _ => line!(self, "{width} small[{offset}] = {value}"),
        }
        line!(self, "v = small[{}]; {word} = {word} ^ v", 4 * self.dice.below(4), word = self.variable());
    }

    /// Reaches a member of one of two structures, by name or through a pointer that may lead to either.
    pub(super) fn member(&mut self) {
        let record = self.pick(&["left", "right", "q", "q"]);
        if record == "q" {
            line!(self, "t = {}; q = t ? left : right", self.condition());
        }
        let offset = 4 * self.dice.below(4);
        let (width, kind) = if offset == 12 { ("u8", "byte") } else { ("i32", "int") };
        let member = format!("{width} {record}[{offset}]");
        let fact = format!("{{{kind} field 1:{offset}}}");
        match self.dice.below(5) {
            0 => line!(self, "copy {record}, {}, 16 align 4", self.pick(&["left", "right"])),
            1 | 2 => line!(self, "v = {member} {fact}; {word} = {word} + v", word = self.variable()),
            _ => line!(self, "{member} {fact} = {}", self.word()),
        }
    }

    /// Reads members through a pointer that may be null, after a test that it is not.
    pub(super) fn guarded_member(&mut self) {
        let ([done], word) = (self.labels(), self.variable());
        line!(self, "t = {}; q = t ? left : 0; if q == 0 goto {done}", self.condition());
        line!(self, "v = q[4] {{int field 1:4}}; if v < {word} goto {done}");
        line!(self, "v = q[8] {{int field 1:8}}; {word} = {word} - v; {done}:");
    }

    /// Writes a loop that loads what its neighbouring trips load or store.
    pub(super) fn stencil(&mut self) {
        let ([outer, top], step) = (self.labels(), self.pick(&[1, 1, 2]));
        let (width, shift) = self.pick(&[("i32", 2), ("i32", 2), ("u8", 0), ("i16", 1)]);
        let (from, to) = (self.array(), self.array());
        line!(self, "m = n; {outer}:; z = 1; {top}:; w = {}", self.word());
        for _ in 0..3 {
            line!(self, "t = z + {}; t = t << {shift}; v = {width} {from}[t]; w = w + v", self.dice.below(3));
        }
        line!(self, "t = z + {}; t = t << {shift}; {width} {to}[t] = w", self.dice.below(4));
        line!(self, "z = z + {step}; if z < {} goto {top}; m = m - 2; if m >= 0 goto {outer}", self.pick(&[19, 22]));
        line!(self, "v = {to}[8]; {word} = {word} + v", word = self.variable());
    }

    /// Writes a loop that stalls on its way from a load to a store. The two may be at any small distance.
    pub(super) fn stream(&mut self) {
        let [outer, top] = self.labels();
        let (start, step, test) = self.pick(&[("4", 1, "< y2"), ("4", 2, "< 28"), ("y2", -1, "> 4")]);
        let (width, shift) = self.pick(&[("i32", 2), ("i32", 2), ("u8", 0), ("i16", 1)]);
        let (from, to) = (self.array(), self.array());
        line!(self, "t = {} & 7; t = t << {shift}; q2 = {to} + t; y2 = {} & 15; y2 = y2 + 5", self.word(), self.word());
        line!(self, "m = n; {outer}:; z = {start}; {top}:");
        line!(self, "t = z + {}; t = t << {shift}; v = {width} {from}[t]; v = v * a; v = v + 1", self.dice.below(8));
        line!(self, "t = z << {shift}; {width} q2[t] = v");
        if self.dice.one_in(3) {
            line!(self, "t = z + {}; t = t << {shift}; v = {width} {from}[t]; e = e + v", self.dice.below(8));
        }
        line!(self, "z = z + {step}; if z {test} goto {top}; m = m - 2; if m >= 0 goto {outer}");
        line!(self, "call dump({to}, 128)");
    }

    /// Writes a loop that stalls, and whose accesses have steps of their own: none, a constant or a variable. They may
    /// meet in any trip. Values pass from trip to trip, and the loop may end by what it loads.
    pub(super) fn strided(&mut self) {
        let [outer, top] = self.labels();
        let (width, shift) = self.pick(&[("i32", 2), ("i32", 2), ("u8", 0), ("i16", 1)]);
        let (start, step, test) =
            self.pick(&[("0", 1, "< y2"), ("0", 1, "< 12"), ("y2", -1, "> 0"), ("0", 3, "!= 21")]);
        let arrays = [self.array(), self.array()];
        line!(self, "y2 = {} & 15; y2 = y2 + 1; s2 = {} % 3", self.word(), self.word());
        let pointers = ["q1", "q2", "q3"].map(|pointer| {
            let (array, stride) = (self.pick(&arrays), self.pick(&["0", "0", "1", "1", "1", "-1", "2", "3", "s2"]));
            line!(self, "t = {} & 15; t = t + 44; t = t << {shift}; {pointer} = {array} + t", self.word());
            format!("t = z * {stride}; t = t << {shift}; t = t + {pointer}")
        });
        line!(self, "m = n; {outer}:; z = {start}; w = {}; {top}:", self.word());
        for _ in 0..2 + self.dice.below(4) {
            let (address, offset) = (self.pick(&pointers), self.dice.below(2) << shift);
            match self.dice.below(6) {
                0 => line!(self, "{address}; v = {width} t[{offset}]; w = v * w; w = w + 1"),
                1 => line!(self, "{address}; v = {width} t[{offset}]; v = v * a; w = v * b"),
                2 => line!(self, "{address}; v = {width} t[{offset}]; v = v + w; {width} t[{offset}] = v"),
                3 => line!(self, "{address}; {width} t[{offset}] = w"),
                4 => line!(self, "f = e; e = d ^ z; d = w * {}", self.word()),
                _ => line!(self, "{address}; v = {width} t[{offset}]; v = v * v; v = v / 7; c = c + v"),
            }
        }
        line!(self, "z = z + {step}; v = z {test}");
        if self.dice.one_in(4) {
            line!(self, "{}; t = {width} t[0]; t = t != 2; v = v & t", self.pick(&pointers));
        }
        line!(self, "if v != 0 goto {top}; e = e + w; m = m - 2; if m >= 0 goto {outer}");
        arrays.iter().for_each(|array| line!(self, "call dump({array}, 512)"));
    }

    /// Allocated memory has the type of the last store (C11 6.5p6). Each load here has that type, or reads a byte.
    pub(super) fn retyped_memory(&mut self) {
        let offset = self.pick(&[0, 0, 8]);
        for _ in 0..2 {
            let (width, fact, from_word, to_word) = self.pick(&TYPES);
            // The second pointer is the first, but no optimiser can tell.
            self.add("o = block; j = nothing[0] {volatile}; j = j + o");
            let [written, read] = [(); 2].map(|()| self.pick(&["o", "j"]));
            line!(
                self,
                "v{width} = {from_word} {}; {width} {written}[{offset}] {{{fact}}} = v{width}",
                self.variable()
            );
            if self.dice.one_in(3) {
                self.arithmetic();
            }
            match self.dice.below(4) {
                0 => continue,
                1 => line!(self, "v = u8 {read}[{offset}]"),
                _ => line!(self, "v{width} = {width} {read}[{offset}] {{{fact}}}; v = {to_word} v{width}"),
            }
            line!(self, "{word} = {word} + v", word = self.variable());
        }
    }

    pub(super) fn word_by_bytes(&mut self) {
        let (word, stores) = (self.variable(), self.dice.one_in(2));
        let shifts = self.pick(&[[0, 8, 16, 24], [24, 16, 8, 0], [0, 8, 16, 24], [0, 16, 8, 24]]);
        self.index(0);
        line!(self, "w = {} + t; z = 0", self.array());
        for (offset, shift) in shifts.into_iter().enumerate() {
            if stores {
                line!(self, "v = {word} >>u {shift}; u8 w[{offset}] = v");
            } else {
                line!(self, "v = u8 w[{offset}]; v = v << {shift}; z = z | v");
            }
            if self.dice.one_in(8) {
                self.access();
            }
        }
        line!(self, "{word} = {word} + z");
    }

    /// Writes a loop that fills bytes or copies them, perhaps within one array.
    pub(super) fn byte_loop(&mut self) {
        let [top, done] = self.labels();
        let (start, step, test) = self.pick(&[("0", 1, "< m"), ("m", -1, "> 0")]);
        line!(self, "m = {} & 63; z = {start}; {top}:; ifFalse z {test} goto {done}", self.word());
        if self.dice.one_in(2) {
            line!(self, "v = {}", self.word());
        } else {
            line!(self, "t = z + {}; v = u8 {}[t]", self.dice.below(3), self.array());
        }
        line!(self, "t = z + {}; u8 {}[t] = v", self.dice.below(3), self.array());
        line!(self, "z = z + {step}; goto {top}; {done}:");
    }
}
