//! Interned names and scopes. Each spelling is stored once and gets a number, so a token is a small value and comparing
//! two names is comparing two numbers.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ids::{Id, define_id};

define_id!(Name, "name");

/// Declares the names that are interned before any file is read, so that the parser can match on them.
macro_rules! known_names {
    ($($constant:ident $text:literal)*) => {
        pub mod word {
            use super::Name;

            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Index { $($constant),* }

            $(pub const $constant: Name = Name(Index::$constant as u32);)*
        }

        const KNOWN: &[&str] = &[$($text),*];
    };
}

known_names! {
    NOTHING ""
    LEFT_PAREN "(" RIGHT_PAREN ")" LEFT_BRACKET "[" RIGHT_BRACKET "]" LEFT_BRACE "{" RIGHT_BRACE "}"
    DOT "." ARROW "->" INCREMENT "++" DECREMENT "--" AMPERSAND "&" STAR "*" PLUS "+" MINUS "-" TILDE "~" BANG "!"
    SLASH "/" PERCENT "%" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">="
    EQUAL "==" NOT_EQUAL "!=" CARET "^" BAR "|" AND "&&" OR "||" QUESTION "?" COLON ":" SEMICOLON ";" ELLIPSIS "..."
    ASSIGN "=" STAR_ASSIGN "*=" SLASH_ASSIGN "/=" PERCENT_ASSIGN "%=" PLUS_ASSIGN "+=" MINUS_ASSIGN "-="
    SHIFT_LEFT_ASSIGN "<<=" SHIFT_RIGHT_ASSIGN ">>=" AMPERSAND_ASSIGN "&=" CARET_ASSIGN "^=" BAR_ASSIGN "|="
    COMMA "," HASH "#" PASTE "##"

    TYPEDEF "typedef" EXTERN "extern" STATIC "static" AUTO "auto" REGISTER "register" THREAD_LOCAL "_Thread_local"
    DYNAMIC "_Dynamic" INLINE "inline" NORETURN "_Noreturn"
    ALIGNAS "_Alignas" ATTRIBUTE "__attribute__" CONST "const" VOLATILE "volatile" RESTRICT "restrict" ATOMIC "_Atomic"
    VOID "void" BOOL "_Bool" CHAR "char" SHORT "short" INT "int" LONG "long" FLOAT "float" DOUBLE "double"
    SIGNED "signed" UNSIGNED "unsigned" COMPLEX "_Complex" IMAGINARY "_Imaginary" INT128 "__int128" STRUCT "struct"
    UNION "union" ENUM "enum" TYPEOF "typeof" AUTO_TYPE "__auto_type" VA_LIST "__builtin_va_list"

    BREAK "break" CASE "case" CONTINUE "continue" DEFAULT "default" DO "do" ELSE "else" FOR "for" GOTO "goto" IF "if"
    RETURN "return" SWITCH "switch" WHILE "while" SIZEOF "sizeof" ALIGNOF "_Alignof" GENERIC "_Generic"
    STATIC_ASSERT "_Static_assert" ASM "asm" EXTENSION "__extension__" LABEL "__label__" REAL "__real__"
    IMAG "__imag__" VA_ARG "__builtin_va_arg" OFFSETOF "__builtin_offsetof"
    TYPES_COMPATIBLE "__builtin_types_compatible_p"

    DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" PRAGMA "_Pragma" MAIN "main" ZERO "0" ONE "1"
}

/// GNU C's other spellings of keywords. They are interned straight after the known names.
const ALTERNATES: &[(&str, Name)] = &[
    ("__const", word::CONST),
    ("__const__", word::CONST),
    ("__volatile", word::VOLATILE),
    ("__volatile__", word::VOLATILE),
    ("__restrict", word::RESTRICT),
    ("__restrict__", word::RESTRICT),
    ("__inline", word::INLINE),
    ("__inline__", word::INLINE),
    ("__signed", word::SIGNED),
    ("__signed__", word::SIGNED),
    ("__typeof", word::TYPEOF),
    ("__typeof__", word::TYPEOF),
    ("__alignof", word::ALIGNOF),
    ("__alignof__", word::ALIGNOF),
    ("__asm", word::ASM),
    ("__asm__", word::ASM),
    ("__attribute", word::ATTRIBUTE),
    ("__complex", word::COMPLEX),
    ("__complex__", word::COMPLEX),
    ("__real", word::REAL),
    ("__imag", word::IMAG),
    ("__thread", word::THREAD_LOCAL),
];

impl Name {
    /// Returns the standard spelling of a keyword, and any other name unchanged.
    pub fn canonical(self) -> Self {
        ALTERNATES.get(self.index().wrapping_sub(KNOWN.len())).map_or(self, |&(_, keyword)| keyword)
    }

    pub fn is_keyword(self) -> bool {
        (word::TYPEDEF..=word::TYPES_COMPATIBLE).contains(&self)
    }

    /// Returns true for a keyword that may stand among a declaration's specifiers.
    pub fn is_specifier(self) -> bool {
        (word::TYPEDEF..=word::VA_LIST).contains(&self)
    }

    /// Returns true for a keyword that may begin a type name.
    pub fn begins_type(self) -> bool {
        (word::ALIGNAS..=word::VA_LIST).contains(&self)
    }
}

pub struct Names {
    spellings: Vec<Rc<[u8]>>,
    by_spelling: FxHashMap<Rc<[u8]>, Name>,
}

impl Default for Names {
    fn default() -> Self {
        let by_spelling = FxHashMap::with_capacity_and_hasher(1500, Default::default());
        let mut names = Self { spellings: Vec::new(), by_spelling };
        for text in KNOWN.iter().chain(ALTERNATES.iter().map(|(text, _)| text)) {
            names.intern(text.as_bytes());
        }
        names
    }
}

impl Names {
    pub fn intern(&mut self, spelling: &[u8]) -> Name {
        self.find(spelling).unwrap_or_else(|| {
            let (name, spelling) = (Name::new(self.spellings.len()), Rc::<[u8]>::from(spelling));
            self.spellings.push(spelling.clone());
            self.by_spelling.insert(spelling, name);
            name
        })
    }

    /// Makes a different name with the same spelling. This turns a keyword into an ordinary identifier.
    pub fn distinct_copy(&mut self, name: Name) -> Name {
        self.spellings.push(self.spellings[name.index()].clone());
        Name::new(self.spellings.len() - 1)
    }

    pub fn find(&self, spelling: &[u8]) -> Option<Name> {
        self.by_spelling.get(spelling).copied()
    }

    pub fn bytes(&self, name: Name) -> &[u8] {
        &self.spellings[name.index()]
    }

    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }
}

/// A symbol table with nested scopes. A look-up takes one step however deep the scopes are, because each scope logs the
/// meanings that it hides, and puts them back when it ends.
pub struct Scoped<T> {
    meanings: Vec<Option<(T, usize)>>,
    hidden: Vec<(Name, Option<(T, usize)>)>,
    scope_starts: Vec<usize>,
}

impl<T> Default for Scoped<T> {
    fn default() -> Self {
        Self { meanings: Vec::new(), hidden: Vec::new(), scope_starts: Vec::new() }
    }
}

impl<T: Copy> Scoped<T> {
    pub fn enter(&mut self) {
        self.scope_starts.push(self.hidden.len());
    }

    pub fn leave(&mut self) {
        let start = self.scope_starts.pop().expect("a scope is open");
        for (name, meaning) in self.hidden.drain(start..).rev() {
            self.meanings[name.index()] = meaning;
        }
    }

    pub fn is_outermost(&self) -> bool {
        self.scope_starts.is_empty()
    }

    pub fn bind(&mut self, name: Name, meaning: T) {
        if self.meanings.len() <= name.index() {
            self.meanings.resize(name.index() + 1, None);
        }
        let hidden = self.meanings[name.index()].replace((meaning, self.scope_starts.len()));
        if !self.is_outermost() {
            self.hidden.push((name, hidden));
        }
    }

    pub fn get(&self, name: Name) -> Option<T> {
        self.entry(name).map(|(meaning, _)| meaning)
    }

    /// Returns the name's meaning only if the innermost scope itself binds it.
    pub fn get_innermost(&self, name: Name) -> Option<T> {
        self.entry(name).filter(|&(_, depth)| depth == self.scope_starts.len()).map(|(meaning, _)| meaning)
    }

    /// Lists the bindings of the innermost scope. The outermost scope keeps no such list, and gives nothing.
    pub fn innermost(&self) -> impl Iterator<Item = (Name, T)> {
        let start = self.scope_starts.last().copied().unwrap_or_default();
        self.hidden[start..].iter().filter_map(|&(name, _)| Some((name, self.get(name)?)))
    }

    pub fn visible_names(&self) -> impl Iterator<Item = Name> {
        self.meanings.iter().enumerate().filter(|(_, meaning)| meaning.is_some()).map(|(index, _)| Name::new(index))
    }

    fn entry(&self, name: Name) -> Option<(T, usize)> {
        self.meanings.get(name.index()).copied().flatten()
    }
}
