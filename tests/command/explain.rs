//! Tests the facts that `mipskit explain` writes into its page.

use serde_json::Value;

use crate::Folder;

const FACTORIAL: &str = "\
int fact(int n) {
  if (n < 2) return 1;
  return n * fact(n - 1);
}
int main(int count, char **words) { return fact(count + 3) != 24; }
";

fn facts(file: &str, source: &str, flags: &str) -> Value {
    let folder = Folder::with(&[(file, source)]);
    let (status, _, messages) = folder.run(format!("explain {file} -o p.html {flags}").trim_end());
    assert_eq!(status, 0, "{messages}");
    let page = folder.read("p.html");
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn items(list: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn function<'a>(facts: &'a Value, name: &Value) -> &'a Value {
    items(&facts["functions"]).find(|function| function["name"] == *name).unwrap()
}

#[test]
fn each_drawn_frame_has_the_size_that_its_prologue_takes() {
    let facts = facts("p.c", FACTORIAL, "-O0");
    let calls: Vec<_> = items(&facts["calls"]).filter(|call| call["isLibrary"] == false).collect();
    assert_eq!(calls.len(), 5);
    for record in calls.iter().flat_map(|call| items(&call["stack"]["records"])) {
        let mut texts = items(&function(&facts, &record["name"])["rows"]).map(|row| row["text"].as_str().unwrap());
        let taken =
            texts.find_map(|text| text.strip_prefix("addiu $sp, $sp, -")).map_or(0, |bytes| bytes.parse().unwrap());
        let [start, end] = ["start", "end"].map(|edge| record["bytes"][edge].as_u64().unwrap());
        assert_eq!(end - start, taken, "{record}");
    }
    let innermost = items(&calls[4]["stack"]["records"]).next_back().unwrap();
    assert!(items(&innermost["rows"]).any(|row| row[5].as_str().is_some_and(|place| place.starts_with("fact+"))));
    assert_eq!(items(&facts["reshaped"]).count(), 0);
}

#[test]
fn it_says_whose_calls_the_optimiser_may_have_removed() {
    assert!(items(&facts("p.c", FACTORIAL, "-O2")["reshaped"]).any(|name| name == "fact"));
}

#[test]
fn spills_have_names_reasons_and_the_costs_of_the_real_run() {
    let source = "volatile int v = 1;\n__attribute__((noinline)) int f(void) { return v; }\nint main(void) {\n\
        int a = v, b = v, c = v, d = v, e = v, g = v, sum = 0;\n\
        for (int i = 0; i < 9 * v; i++) sum += a * f() + b * v + c * v + d * v + e * v + g * v;\nreturn sum; }\n";
    for allocator in ["split", "chaitin"] {
        let facts = facts("p.c", source, &format!("-O1 --regs 4 --allocator {allocator}"));
        let main = function(&facts, &"main".into());
        let is_a =
            |spill: &&Value| spill["names"].as_str().is_some_and(|names| names.split(", ").any(|name| name == "a"));
        assert_eq!(items(&main["spills"]).find(is_a).unwrap()["crossesCall"], true);
        let loads: u64 = items(&main["spills"]).map(|spill| spill["loads"].as_u64().unwrap()).sum();
        let reloads = items(&main["rows"]).filter(|row| row["mark"] == "reload");
        assert!(loads >= 9 && loads == reloads.filter_map(|row| row["cost"][0].as_u64()).sum::<u64>());
        let nodes = &main["colouring"]["rounds"][0]["nodes"];
        assert!(items(nodes).any(|node| node["name"] == "sum"), "{nodes}");
    }
}

#[test]
fn a_program_without_a_loop_has_a_pipeline() {
    let facts = facts("p.s", "main: li $a0,42\n li $v0,1\n syscall\n jr $ra", "");
    assert!(facts["hotPath"]["function"] == "main" && items(&facts["hotPath"]["steps"]).count() == 4);
}

#[test]
fn a_violation_shows_its_offender_and_a_warning_of_the_compiler_is_kept() {
    let breach = facts("p.s", "main: jal f\n li $v0, 10\n syscall\nf: addiu $sp, $sp, -8\n jr $ra", "");
    let offender = items(&breach["messages"][0]["stack"]["records"]).next_back().unwrap();
    assert!(offender["name"] == "f" && items(&offender["rows"]).count() == 2, "{offender}");
    let warned = facts("p.c", "#warning look here\nint main(void) { return 0; }", "");
    assert!(warned["messages"][0]["title"].as_str().unwrap().contains("look here"));
}
