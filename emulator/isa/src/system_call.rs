//! The one table of the system calls of SPIM (1 to 17) and of those that MARS adds (30 to 59).
//!
//! A row gives the variant of [`SystemCall`], the number that a program puts in `$v0`, and the call's name. The comment
//! above a row is the call's help. The emulator carries the calls out, and Linux's calls are known only there.

macro_rules! system_calls {
    ($($group:literal: $(#[doc = $help:literal] $call:ident $number:literal $name:literal;)*)*) => {
        /// A service that a program asks for with the `syscall` instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum SystemCall { $($(#[doc = $help] $call = $number,)*)* }

        impl SystemCall {
            pub const ALL: &[Self] = &[$($(Self::$call,)*)*];

            /// Returns the call that `number` in `$v0` asks for.
            pub const fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($($number => Some(Self::$call),)*)*
                    _ => None,
                }
            }

            pub const fn name(self) -> &'static str {
                match self { $($(Self::$call => $name,)*)* }
            }

            /// Says what the call does, with code between backticks.
            pub const fn help(self) -> &'static str {
                match self { $($(Self::$call => $help.trim_ascii_start(),)*)* }
            }

            /// Returns the heading under which the manual lists the call.
            pub const fn group(self) -> &'static str {
                match self { $($(Self::$call => $group,)*)* }
            }
        }
    };
}

impl SystemCall {
    pub const fn number(self) -> u32 {
        self as u32
    }
}

system_calls! {
    "Calls of SPIM and MARS":
    /// Prints the signed integer in `$a0`.
    PrintInt            1  "print_int";
    /// Prints the float in `$f12`.
    PrintFloat          2  "print_float";
    /// Prints the double in `$f12`.
    PrintDouble         3  "print_double";
    /// Prints the string whose address is in `$a0`, up to its zero byte.
    PrintString         4  "print_string";
    /// Reads a line of input, and puts the integer on it in `$v0`.
    ReadInt             5  "read_int";
    /// Reads a line of input, and puts the float on it in `$f0`.
    ReadFloat           6  "read_float";
    /// Reads a line of input, and puts the double on it in `$f0`.
    ReadDouble          7  "read_double";
    /// Reads a line into the buffer at `$a0`, which has room for `$a1` bytes including the final zero.
    ReadString          8  "read_string";
    /// Allocates `$a0` bytes on the heap, rounded up to a multiple of 4, and puts their address in `$v0`.
    Sbrk                9  "sbrk";
    /// Ends the program with exit status 0.
    Exit                10 "exit";
    /// Prints the character in the low byte of `$a0`.
    PrintChar           11 "print_char";
    /// Reads one character, and puts it in `$v0`.
    ReadChar            12 "read_char";
    /// Opens the file named at `$a0` to read (`$a1` is 0), write (1) or append (9); `$v0` gets a descriptor, or -1.
    Open                13 "open";
    /// Reads at most `$a2` bytes from descriptor `$a0` into the buffer at `$a1`; `$v0` gets the count, or -1.
    Read                14 "read";
    /// Writes `$a2` bytes from the buffer at `$a1` to descriptor `$a0`; `$v0` gets the count, or -1.
    Write               15 "write";
    /// Closes the file whose descriptor is in `$a0`.
    Close               16 "close";
    /// Ends the program, with the low byte of `$a0` as its exit status.
    Exit2               17 "exit2";

    "Calls that MARS adds":
    /// Puts the simulated clock's milliseconds since 1970 in `$a0` (the low word) and `$a1` (the high word).
    Time                30 "time";
    /// Plays a note in MARS, and does nothing here.
    MidiOut             31 "midi_out";
    /// Sleeps for `$a0` milliseconds.
    Sleep               32 "sleep";
    /// Plays a note to its end in MARS, and does nothing here.
    MidiOutSync         33 "midi_out_sync";
    /// Prints `$a0` as `0x` and eight hexadecimal digits.
    PrintHex            34 "print_hex";
    /// Prints `$a0` as 32 binary digits.
    PrintBinary         35 "print_binary";
    /// Prints `$a0` as an unsigned integer.
    PrintUnsigned       36 "print_unsigned";
    /// Gives the seed in `$a1` to the random number generator whose number is in `$a0`.
    SetSeed             40 "set_seed";
    /// Puts a random integer from generator `$a0` in `$a0`.
    RandomInt           41 "random_int";
    /// Puts a random integer from generator `$a0` in `$a0`; it is at least 0 and less than `$a1`.
    RandomIntRange      42 "random_int_range";
    /// Puts a random float from generator `$a0` in `$f0`; it is at least 0 and less than 1.
    RandomFloat         43 "random_float";
    /// Puts a random double from generator `$a0` in `$f0`; it is at least 0 and less than 1.
    RandomDouble        44 "random_double";
    /// Asks the question at `$a0`; `$a0` gets 0 if the answer starts with `y`, 1 for any other answer, and 2 for none.
    ConfirmDialog       50 "confirm_dialog";
    /// Shows the prompt at `$a0` and reads an integer into `$a0`; `$a1` gets 0, or a negative error code.
    InputDialogInt      51 "input_dialog_int";
    /// Shows the prompt at `$a0` and reads a float into `$f0`; `$a1` gets 0, or a negative error code.
    InputDialogFloat    52 "input_dialog_float";
    /// Shows the prompt at `$a0` and reads a double into `$f0`; `$a1` gets 0, or a negative error code.
    InputDialogDouble   53 "input_dialog_double";
    /// Shows the prompt at `$a0` and reads a line into the `$a2` bytes at `$a1`; `$a1` gets 0, or a negative code.
    InputDialogString   54 "input_dialog_string";
    /// Shows the string at `$a0` on a line of its own.
    MessageDialog       55 "message_dialog";
    /// Shows the string at `$a0`, followed by the integer in `$a1`.
    MessageDialogInt    56 "message_dialog_int";
    /// Shows the string at `$a0`, followed by the float in `$f12`.
    MessageDialogFloat  57 "message_dialog_float";
    /// Shows the string at `$a0`, followed by the double in `$f12`.
    MessageDialogDouble 58 "message_dialog_double";
    /// Shows the string at `$a0`, followed by the string at `$a1`.
    MessageDialogString 59 "message_dialog_string";
}
