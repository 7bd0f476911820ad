//! The page of `mipskit explain`: one HTML file that holds the facts, the views and their style.

use std::io::Read;

use crate::{Subject, facts};

/// The ES modules of the page. Each comes after those that it imports from.
const MODULES: [&str; 12] = [
    include_str!("../views/facts.js"),
    include_str!("../views/elements.js"),
    include_str!("../views/code.js"),
    include_str!("../views/layers.js"),
    include_str!("../views/flow.js"),
    include_str!("../views/spills.js"),
    include_str!("../views/colouring.js"),
    include_str!("../views/stack.js"),
    include_str!("../views/pipeline.js"),
    include_str!("../views/caches.js"),
    include_str!("../views/explanation.js"),
    include_str!("../views/page.js"),
];

/// Runs the program, and returns the page.
pub fn page(subject: &Subject, input: &mut dyn Read) -> String {
    let template: Vec<_> = include_str!("../views/page.html").split("{}").collect();
    let [start, after_style, after_facts, end] = template[..] else { unreachable!("the template has three gaps") };
    let style = include_str!("../views/style.css");
    [start, style, after_style, &facts(subject, input), after_facts, &script(), end].concat()
}

/// Joins the modules into one, which a page can hold. Each import stands on a line of its own, and is dropped.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}
