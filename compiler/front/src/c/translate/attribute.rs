//! GNU attributes. One that would change a program's meaning is obeyed or refused, and one that only advises is
//! ignored.

use super::Translator;
use crate::c::ast::{Attribute, Expr, ExprKind};
use crate::c::limits::MAX_ALIGNMENT;
use crate::c::names::Name;
use crate::c::source::{Checked, Span};
use crate::program::{Hook, Inline};

const OBEYED: &str = "alias aligned always_inline cleanup constructor destructor format gnu_inline may_alias mipskit_mark \
    mipskit_replaceable mode noinline noipa noreturn optimize packed returns_twice section used vector_size weak";
const ADVISORY: &str = "access alloc_align alloc_size artificial assume_aligned cdecl cold common const deprecated \
    designated_init error externally_visible fallthrough fastcall flatten format_arg gcc_struct hot leaf malloc no_icf \
    no_instrument_function no_sanitize no_sanitize_address no_sanitize_thread no_sanitize_undefined no_split_stack \
    no_stack_protector noclone nocommon nomips16 nonnull nonstring \
    nothrow pure regparm returns_nonnull sentinel stdcall tls_model unused visibility warn_unused_result \
    warning";
const REFUSED: &str = "ext_vector_type ifunc interrupt ms_struct naked scalar_storage_order transparent_union weakref";

#[derive(Clone, Default)]
pub struct Attributes {
    pub align: Option<u32>,
    pub packed: bool,
    pub may_alias: bool,
    /// The size in bytes that `mode` gives an integer or floating type.
    pub mode: Option<u32>,
    pub vector_size: Option<i128>,
    pub cleanup: Option<(Name, Span)>,
    pub weak: bool,
    pub used: bool,
    pub section: Option<String>,
    pub alias: Option<(String, Span)>,
    pub no_return: bool,
    pub returns_twice: bool,
    pub inline: Inline,
    pub gnu_inline: bool,
    /// This is set by `optimize("no-strict-aliasing")`, the only option of that attribute that changes what a function
    /// means.
    pub lax_aliasing: bool,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub format: Option<Format>,
    pub marks: Vec<String>,
    /// The library's headers declare this name although the standard does not, so a program may declare it differently.
    pub replaceable: bool,
}

/// Describes a function that works like `printf` or `scanf`. The argument positions count from 1.
#[derive(Clone, Copy)]
pub struct Format {
    pub scans: bool,
    pub string: usize,
    pub first_argument: usize,
}

impl Attributes {
    /// Adds the attributes of a later declaration of the same function or variable.
    pub fn merge(&mut self, later: Self) {
        self.align = self.align.max(later.align);
        self.weak |= later.weak;
        self.used |= later.used;
        self.no_return |= later.no_return;
        self.returns_twice |= later.returns_twice;
        self.gnu_inline |= later.gnu_inline;
        self.lax_aliasing |= later.lax_aliasing;
        self.replaceable &= later.replaceable;
        self.alias = later.alias.or(self.alias.take());
        self.section = later.section.or(self.section.take());
        self.constructor = later.constructor.or(self.constructor);
        self.destructor = later.destructor.or(self.destructor);
        self.format = later.format.or(self.format);
        self.marks.extend(later.marks);
        if later.inline != Inline::Auto {
            self.inline = later.inline;
        }
    }
}

fn plain(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

fn is_section_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|character| character.is_ascii_alphanumeric() || "_.$-".contains(character))
}

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

pub fn is_known_attribute(name: &str) -> bool {
    lists(OBEYED, plain(name)) || lists(ADVISORY, plain(name))
}

impl Translator<'_> {
    pub(super) fn attributes(&mut self, written: &[Attribute], mut all: Attributes) -> Checked<Attributes> {
        for Attribute { name, span, arguments } in written {
            let text = self.text(*name);
            match (plain(&text), &arguments[..]) {
                ("aligned", []) => all.align = all.align.max(Some(super::operand::STACK_ALIGN)),
                ("aligned", [align]) => all.align = all.align.max(self.written_alignment(align)?),
                ("packed", []) => all.packed = true,
                ("may_alias", []) => all.may_alias = true,
                ("mode", [mode]) => all.mode = Some(self.mode_size(mode)?),
                ("cleanup", &[Expr { kind: ExprKind::Name(function), span }]) => all.cleanup = Some((function, span)),
                ("vector_size", [size]) => all.vector_size = Some(self.integer_constant(size, "a vector's size")?.0),
                ("weak", []) => all.weak = true,
                ("used", []) => all.used = true,
                ("alias", [target]) if let Some(target) = string_text(target) => all.alias = Some((target, *span)),
                ("section", [name]) if let Some(name) = string_text(name).filter(|name| is_section_name(name)) => {
                    all.section = Some(name);
                }
                ("noreturn", []) => all.no_return = true,
                ("returns_twice", []) => all.returns_twice = true,
                ("always_inline", []) => all.inline = Inline::Always,
                ("noinline" | "noipa", []) => all.inline = Inline::Never,
                ("gnu_inline", []) => all.gnu_inline = true,
                ("optimize", choices) => {
                    all.lax_aliasing |=
                        choices.iter().filter_map(string_text).any(|it| it.contains("no-strict-aliasing"));
                }
                ("constructor", [] | [_]) => all.constructor = Some(self.priority(arguments.first())?),
                ("destructor", [] | [_]) => all.destructor = Some(self.priority(arguments.first())?),
                ("format", [kind, string, first]) => all.format = self.format_attribute(kind, string, first)?,
                ("mipskit_mark", [mark]) if let Some(mark) = string_text(mark) => all.marks.push(mark),
                ("mipskit_replaceable", []) => all.replaceable = true,
                (name, _) if lists(ADVISORY, name) => {}
                (name, _) if lists(OBEYED, name) => {
                    return Err(self.error(*span, format!("attribute `{name}` has the wrong arguments")));
                }
                (name, _) if lists(REFUSED, name) => {
                    return Err(self.error(*span, format!("attribute `{name}` is not supported")));
                }
                (name, _) => self.warn_as("attributes", *span, format!("unknown attribute `{name}` is ignored")),
            }
        }
        Ok(all)
    }

    /// Evaluates an alignment. A value of 0 asks for nothing, and gives `None`.
    pub(super) fn written_alignment(&mut self, expr: &Expr) -> Checked<Option<u32>> {
        match u32::try_from(self.integer_constant(expr, "an alignment")?.0) {
            Ok(0) => Ok(None),
            Ok(align) if align.is_power_of_two() && align <= MAX_ALIGNMENT => Ok(Some(align)),
            _ => Err(self.error(expr.span, format!("an alignment must be a power of 2, at most {MAX_ALIGNMENT}"))),
        }
    }

    fn word(&self, expr: &Expr) -> String {
        if let ExprKind::Name(name) = expr.kind { plain(&self.text(name)).to_owned() } else { String::new() }
    }

    fn mode_size(&self, mode: &Expr) -> Checked<u32> {
        match &*self.word(mode) {
            "QI" | "byte" => Ok(1),
            "HI" => Ok(2),
            "SI" | "SF" | "word" | "pointer" => Ok(4),
            "DI" | "DF" => Ok(8),
            other => Err(self.error(mode.span, format!("mode `{other}` is not supported"))),
        }
    }

    fn priority(&mut self, written: Option<&Expr>) -> Checked<u16> {
        let Some(written) = written else { return Ok(Hook::DEFAULT_PRIORITY) };
        let priority = self.integer_constant(written, "a priority")?.0;
        u16::try_from(priority).map_err(|_| self.error(written.span, "a priority must be from 0 to 65535"))
    }

    fn format_attribute(&mut self, kind: &Expr, string: &Expr, first: &Expr) -> Checked<Option<Format>> {
        let string = self.integer_constant(string, "an argument's position")?.0 as usize;
        let first_argument = self.integer_constant(first, "an argument's position")?.0 as usize;
        let kind = self.word(kind);
        let checkable = (1..first_argument).contains(&string) && matches!(&*kind, "printf" | "scanf");
        Ok(checkable.then_some(Format { scans: kind == "scanf", string, first_argument }))
    }
}

/// Returns the text of a string literal. It may go into assembly, so it must have no line break or other control
/// character.
fn string_text(expr: &Expr) -> Option<String> {
    let ExprKind::String(literal) = &expr.kind else { return None };
    String::from_utf8(literal.bytes.clone()).ok().filter(|text| !text.contains(char::is_control))
}
