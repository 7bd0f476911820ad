//! The standard headers, built into the binary.

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!("../include/", $name)))),*]
    };
}

pub(crate) const HEADERS: &[(&str, &[u8])] = headers! {
    "alloca.h" "assert.h" "ctype.h" "errno.h" "fcntl.h" "float.h" "inttypes.h" "iso646.h" "limits.h"
    "locale.h" "malloc.h" "math.h" "memory.h" "setjmp.h" "signal.h" "spim.h" "stdalign.h" "stdarg.h" "stdatomic.h"
    "stdbool.h" "stddef.h" "stdint.h" "stdio.h" "stdlib.h" "stdnoreturn.h" "string.h" "strings.h"
    "sys/time.h" "sys/types.h" "time.h" "uchar.h" "unistd.h" "wchar.h"
};

/// The text of the header that `#include <name>` asks for.
pub fn header(name: &str) -> Option<&'static [u8]> {
    HEADERS.iter().find(|(known, _)| *known == name).map(|&(_, text)| text)
}
