//! Proves that each case keeps to the C of its level, with a scan of its tokens that shares no code with the suite.

use std::collections::HashSet;
use std::fs;

use mipskit_conform::{Level, Selection};
use mipskit_driver::Options;

/// The keywords and punctuators that each level adds. No others are allowed at any level.
const TOKENS: [&str; 9] = [
    "int return ( ) { } ; + - * / % ! < <= > >= == != =",
    "if else while && ||",
    "void ,",
    "",
    "for break continue [ ] ? : & | ^ ~ << >> ++ -- += -= *= /= %= &= |= ^= <<= >>=",
    "char short unsigned long switch case default",
    "struct union . ->",
    "float double",
    "... __builtin_va_list __builtin_va_start __builtin_va_arg __builtin_va_copy __builtin_va_end",
];
const OTHER_KEYWORDS: &str =
    "auto const do enum extern goto inline register restrict signed sizeof static typedef volatile";
const TYPE_WORDS: [&str; 8] = ["int", "void", "char", "short", "unsigned", "long", "float", "double"];
const NEVER: usize = 10;

fn listed_level(token: &str) -> Option<usize> {
    TOKENS.iter().position(|list| list.split(' ').any(|listed| listed == token)).map(|index| index + 1)
}

fn tokens(source: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
    while let Some(first) = rest.chars().next() {
        let bytes = rest.as_bytes();
        let run = |goes_on: &dyn Fn(usize) -> bool| (1..rest.len()).find(|&at| !goes_on(at)).unwrap_or(rest.len());
        let is_word = |at: usize| bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_';
        let length = match first {
            '/' if rest.starts_with("//") => run(&|at| bytes[at] != b'\n'),
            '/' if rest.starts_with("/*") => 2,
            '"' => {
                run(&|at| bytes[at] != b'"' || rest[..at].chars().rev().take_while(|&it| it == '\\').count() % 2 == 1)
                    + 1
            }
            '0'..='9' => run(&|at| is_word(at) || bytes[at] == b'.' || bytes[at] == b'-' && bytes[at - 1] == b'e'),
            _ if is_word(0) => run(&is_word),
            _ => [3, 2].into_iter().find(|&length| rest.get(..length).and_then(listed_level).is_some()).unwrap_or(1),
        };
        tokens.extend(Some(&rest[..length]).filter(|token| !token.starts_with("//")));
        rest = rest[length..].trim_start();
    }
    tokens
}

fn is_name(token: &str) -> bool {
    let is_keyword = listed_level(token).is_some() || OTHER_KEYWORDS.split(' ').any(|keyword| keyword == token);
    token.starts_with(|first: char| first.is_ascii_alphabetic()) && !is_keyword
}

fn token_level(token: &str) -> usize {
    let digits = token.trim_end_matches(['u', 'U', 'L']);
    match listed_level(token) {
        Some(level) => level,
        None if is_name(token) && token.len() <= 31 => 1,
        None if token.starts_with('"') => 6,
        None if digits.parse::<u64>().is_ok() && (digits == "0" || !digits.starts_with('0')) => {
            if token.parse::<i32>().is_ok() { 1 } else { 6 }
        }
        None if token.contains(['.', 'e']) && token.trim_end_matches('f').parse::<f64>().is_ok() => 8,
        None => NEVER,
    }
}

/// Returns the lowest level that has everything that `source` uses, with the tokens that need that level.
fn level_of(source: &str) -> (usize, String) {
    let tokens = tokens(source);
    let mut highest = (1, String::new());
    // Each open parenthesis records whether it belongs to a call or a list of parameters, and counts its commas so far.
    let (mut brackets, mut braces): (Vec<(bool, usize)>, usize) = (Vec::new(), 0);
    let (mut globals, mut locals, mut is_in_body) = (HashSet::new(), HashSet::new(), false);
    let mut is_in_initialiser = false;
    for (at, &token) in tokens.iter().enumerate() {
        let near = |offset: isize| at.checked_add_signed(offset).and_then(|at| tokens.get(at)).copied().unwrap_or("");
        let mut need = |level: usize| {
            if level > highest.0 {
                highest = (level, tokens[at.saturating_sub(3)..tokens.len().min(at + 3)].join(" "));
            }
        };
        need(token_level(token));
        is_in_initialiser = is_in_initialiser && token != ";" || token == "{" && near(-1) == "=";
        let follows_operand =
            is_name(near(-1)) || matches!(near(-1), ")" | "]" | "++" | "--") || near(-1).starts_with(char::is_numeric);
        match token {
            "(" => {
                let is_list = is_name(near(-1))
                    || near(-1).starts_with("__")
                    || matches!(near(-1), ")" | "]") && near(-2) != "int";
                let is_cast = TYPE_WORDS.contains(&near(1)) && braces > 0;
                let is_after_cast = near(-1) == ")" && (TYPE_WORDS.contains(&near(-2)) || near(-2) == "*");
                let is_indirect = near(-1) == "]" || near(-1) == ")" && near(-3) == "*" && near(-4) == "(";
                need(if is_indirect {
                    9
                } else if is_cast {
                    6
                } else {
                    1
                });
                if is_name(near(-1)) && (braces > 0 || near(1) != ")") {
                    need(if brackets.iter().any(|&(is_list, _)| is_list) { 4 } else { 3 });
                }
                brackets.push((is_list && !is_after_cast, 0));
            }
            ")" => drop(brackets.pop()),
            "," => match brackets.last_mut() {
                Some((true, commas)) => {
                    *commas += 1;
                    need(if *commas >= 4 { 4 } else { 3 });
                }
                // Anywhere but in an initialiser, this is the comma operator or a list of declarators.
                _ => need(if is_in_initialiser { 5 } else { NEVER }),
            },
            "{" => {
                need(if braces > 0 { 2 } else { 1 });
                is_in_body |= near(-1) == ")";
                braces += 1;
            }
            "}" => braces -= 1,
            ";" if braces == 0 => need(if near(-1) == ")" { 3 } else { 5 }),
            "*" if !follows_operand => need(5),
            "+" if !follows_operand => need(NEVER),
            _ if is_name(token)
                && (TYPE_WORDS.contains(&near(-1)) || near(-1) == "*" && TYPE_WORDS.contains(&near(-2))) =>
            {
                if braces == 0 && brackets.is_empty() {
                    globals.insert(token);
                } else if brackets.len() == usize::from(braces == 0) && (is_in_body || braces == 0) {
                    need(if !locals.insert(token) || globals.contains(token) && is_in_body { NEVER } else { 1 });
                    need(if locals.len() > 8 { 4 } else { 1 });
                }
            }
            _ => {}
        }
        if braces == 0 && matches!(token, "}" | ";") {
            is_in_body = false;
            locals.clear();
        }
    }
    highest
}

#[test]
fn each_case_uses_only_the_c_of_its_level() {
    let folder = tempfile::tempdir().unwrap();
    let export = |selection| mipskit_conform::export(&selection, &Options::new(), folder.path()).unwrap();
    let mut exported = export(Selection::default());
    for level in Level::ALL {
        exported += export(Selection { level, random: 8, only: vec!["random/".into()], ..Selection::default() });
    }
    let mut reached = HashSet::new();
    let files = fs::read_dir(folder.path()).unwrap().flat_map(|level| fs::read_dir(level.unwrap().path()).unwrap());
    let sources: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "c").collect();
    for path in &sources {
        let name = path.strip_prefix(folder.path()).unwrap().display().to_string();
        let level = name.chars().find_map(|character| character.to_digit(10)).unwrap() as usize;
        let source = fs::read_to_string(path).unwrap();
        let (needed, tokens) = level_of(&source);
        assert!(needed <= level && source.is_ascii(), "{name} needs level {needed} for `{tokens}`");
        reached.insert((needed, name.starts_with("random")));
    }
    assert_eq!(sources.len(), exported);
    assert_eq!(reached.len(), 18, "both the suite and the generator make use of every level");
}

#[test]
fn the_reading_sees_what_is_beyond_a_level() {
    let bodies = [
        ("int x = 1; return -x * (2 + !x);", 1),
        ("{ return 1; }", 2),
        ("return g();", 3),
        ("return g(h(1));", 4),
        ("return g(1, 2, 3, 4, 5);", 4),
        ("int *p; return 0;", 5),
        ("return 1 + *p;", 5),
        ("return (int)1;", 6),
        ("return 2147483648;", 6),
        ("return x.y;", 7),
        ("return 1e3;", 8),
        ("return (*p)(1);", 9),
        ("int x; { int x; }", NEVER),
        ("int x, y;", NEVER),
        ("return (1, 2);", NEVER),
        ("return 0x10;", NEVER),
        ("return 010;", NEVER),
        ("return 'a';", NEVER),
        ("return sizeof x;", NEVER),
        ("/* */", NEVER),
    ];
    for (body, level) in bodies {
        assert_eq!(level_of(&format!("int f() {{ {body} }}")).0, level, "{body}");
    }
    for (source, level) in
        [("int f(void) {}", 3), ("int f(int x) {}", 3), ("int f();", 3), ("int x;", 5), ("#if 1", NEVER)]
    {
        assert_eq!(level_of(source).0, level, "{source}");
    }
}
