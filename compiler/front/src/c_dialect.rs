//! The flags of gcc that change what a C program means.

/// The variant of C that a file is written in. The default is gcc's `-std=gnu17`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CDialect {
    pub standard: Standard,
    /// The standard was asked for without GNU's additions, so `asm` and `typeof` are ordinary names.
    pub is_strict: bool,
    /// `asm` and `typeof` are ordinary names, whatever the standard.
    pub no_asm: bool,
    pub no_strict_aliasing: bool,
    pub unsigned_char: bool,
    /// Several files may each say `int x;` and mean one variable.
    pub common: bool,
    pub freestanding: bool,
    no_builtin: bool,
    no_builtin_names: Vec<String>,
    gnu89_inline: bool,
    /// The starts of file names that `__FILE__` replaces, each with its replacement.
    prefix_maps: Vec<(String, String)>,
    /// The flags that were taken, from which the same dialect can be made again.
    flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C94,
    C99,
    C11,
    #[default]
    C17,
    C2x,
}

impl Standard {
    fn named(year: &str) -> Option<Self> {
        Some(match year {
            "89" | "90" | "1990" => Self::C89,
            "199409" => Self::C94,
            "99" | "9x" | "1999" => Self::C99,
            "11" | "1x" | "2011" => Self::C11,
            "17" | "18" | "2017" | "2018" => Self::C17,
            "2x" => Self::C2x,
            _ => return None,
        })
    }

    /// Returns the value of `__STDC_VERSION__`, which C89 does not define.
    pub fn version(self) -> Option<u32> {
        match self {
            Self::C89 => None,
            Self::C94 => Some(199_409),
            Self::C99 => Some(199_901),
            Self::C11 => Some(201_112),
            Self::C17 => Some(201_710),
            Self::C2x => Some(202_000),
        }
    }
}

impl CDialect {
    /// Obeys one of gcc's flags, and says whether it is one that belongs here.
    pub fn set(&mut self, flag: &str) -> bool {
        match flag {
            "-ansi" => (self.standard, self.is_strict) = (Standard::C89, true),
            "-fstrict-aliasing" | "-fno-strict-aliasing" => self.no_strict_aliasing = flag == "-fno-strict-aliasing",
            "-funsigned-char" | "-fno-signed-char" => self.unsigned_char = true,
            "-fsigned-char" | "-fno-unsigned-char" => self.unsigned_char = false,
            "-fasm" | "-fno-asm" => self.no_asm = flag == "-fno-asm",
            "-fcommon" | "-fno-common" => self.common = flag == "-fcommon",
            "-fbuiltin" | "-fno-builtin" => self.no_builtin = flag == "-fno-builtin",
            "-ffreestanding" | "-fno-hosted" => (self.freestanding, self.no_builtin) = (true, true),
            "-fhosted" | "-fno-freestanding" => (self.freestanding, self.no_builtin) = (false, false),
            "-fgnu89-inline" | "-fno-gnu89-inline" => self.gnu89_inline = flag == "-fgnu89-inline",
            // Signed arithmetic always wraps and `errno` is always set, which is right under each of these.
            "-fwrapv" | "-fno-wrapv" | "-fstrict-overflow" | "-fno-strict-overflow" => {}
            "-fmath-errno" | "-fno-math-errno" => {}
            _ if let Some(name) = flag.strip_prefix("-fno-builtin-").filter(|name| is_word(name)) => {
                self.no_builtin_names.push(name.to_owned());
            }
            _ if let Some(chosen) = flag.strip_prefix("-std=").and_then(standard) => {
                (self.standard, self.is_strict) = chosen;
            }
            _ if let Some(map) =
                flag.strip_prefix("-fmacro-prefix-map=").or(flag.strip_prefix("-ffile-prefix-map=")) =>
            {
                let Some((old, new)) = map.rsplit_once('=') else { return false };
                self.prefix_maps.push((old.to_owned(), new.to_owned()));
                // Preprocessed text no longer needs it, so it is not kept among the flags.
                return true;
            }
            _ => return false,
        }
        self.flags.push(flag.to_owned());
        true
    }

    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    /// Returns the name of a file as `__FILE__` gives it.
    pub fn mapped_file_name(&self, name: &str) -> String {
        let mapped =
            self.prefix_maps.iter().rev().find_map(|(old, new)| Some(format!("{new}{}", name.strip_prefix(old)?)));
        mapped.unwrap_or_else(|| name.to_owned())
    }

    /// Returns whether the compiler may take a function of this name to do what the C standard says.
    pub fn allows_builtin(&self, name: &str) -> bool {
        !self.no_builtin && !self.no_builtin_names.iter().any(|refused| refused == name)
    }

    /// Returns whether `extern inline` gives a definition for inlining only, and plain `inline` an external one.
    pub fn has_gnu89_inline(&self) -> bool {
        self.gnu89_inline || self.standard < Standard::C99
    }
}

fn is_word(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Returns the standard that `-std=` names, and whether it is meant strictly.
fn standard(name: &str) -> Option<(Standard, bool)> {
    let year = ["gnu", "iso9899:", "c"].into_iter().find_map(|prefix| name.strip_prefix(prefix))?;
    Some((Standard::named(year)?, !name.starts_with("gnu")))
}
