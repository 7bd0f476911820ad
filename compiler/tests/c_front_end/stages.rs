//! Tests what `--emit ast` and `--emit layout` print.

use mipskit_compiler::Stage;
use pretty_assertions::assert_eq;

fn shown(stage: Stage, source: &str) -> String {
    super::show(stage, &[("a.c", source.as_bytes())]).0.unwrap()
}

#[test]
fn the_outline_shows_precedence_and_leaves_out_headers() {
    let expected = "\
function f
  type int
  function of
    parameter a
      array of
      pointer to
      type const char
  block
    return
      +
        1
        *
          dereference
            index
              a
              0
          2
";
    assert_eq!(shown(Stage::Ast, "#include <stdio.h>\nint f(const char *a[]) { return 1 + *a[0] * 2; }"), expected);
}

#[test]
fn the_layout_shows_padding_and_bits() {
    let expected = "\
item: size 24, align 8
        offset    size  member
             0       1  char tag
             1     0:3  unsigned int low : 3
           1:3     6:5  (padding)
             8       8  double real
            16       4  int (*call)(void)
            20       4  (padding)
";
    let text =
        shown(Stage::Layout, "typedef struct { char tag; unsigned low : 3; double real; int (*call)(void); } item;");
    assert_eq!(&text[..expected.len()], expected);
}
