//! The improvements that the back end makes, each of which can be turned off by name.

use crate::options::{Level, Options};

macro_rules! passes {
    ($($pass:ident $name:literal $level:ident $summary:literal;)*) => {
        #[derive(Clone, Copy)]
        pub enum Pass { $($pass),* }

        /// The name of each pass that can be turned off, and what it does.
        pub const PASSES: &[(&str, &str)] = &[$(($name, $summary)),*];
        const LEVELS: &[Level] = &[$(Level::$level),*];
    };
}

passes! {
    Combine           "combine"            O1 "makes one instruction of several operations";
    Constants         "constants"          O1 "makes constants once, outside loops";
    GlobalPointer     "gp"                 O1 "reaches static data through $gp";
    JumpTables        "jump-tables"        O1 "turns dense switches into tables and bit masks";
    RegisterArguments "register-arguments" O2 "passes all of a private function's arguments in registers";
    SiblingCalls      "sibling-calls"      O2 "jumps to a function whose result is returned at once";
    CalleeRegisters   "callee-registers"   O2 "keeps values in the registers that a callee leaves alone";
    Accumulate        "accumulate"         O2 "gathers sums of products with madd";
    EarlySchedule     "early-schedule"     O2 "hides stalls before registers are allocated";
    Speculate         "speculate"          O2 "fills a block's stalls from its successors before registers are allocated";
    Copies            "copies"             O2 "drops a copy or a constant whose register already has that value";
    Literals          "literals"           O2 "loads a large integer instead of making it in two instructions";
    ShrinkWrap        "shrink-wrap"        O1 "makes the activation record only on the paths that need it";
    Layout            "layout"             O1 "orders blocks so that few jumps are run";
    CrossJumping      "cross-jumping"      O2 "lets blocks that seldom run share the instructions that they end with";
    TailDuplication   "tail-duplication"   O2 "replaces a jump by a copy of the short code that it leads to";
    Schedule          "schedule"           O1 "hides stalls in the finished code";
    DelaySlots        "delay-slots"        O1 "fills delay slots";
}

impl Pass {
    pub fn runs(self, options: &Options) -> bool {
        options.runs(PASSES[self as usize].0, LEVELS[self as usize])
    }
}
