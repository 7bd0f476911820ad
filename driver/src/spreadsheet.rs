//! Keeps users' text as text in a CSV file. A spreadsheet would run a cell such as `=1+1`, so an apostrophe marks it as
//! text.

const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

fn needs_mark(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(FORMULA_STARTS)
}

/// Returns the cell to write for `text`.
pub fn to_cell(text: &str) -> String {
    if needs_mark(text) { format!("'{text}") } else { text.to_owned() }
}

/// Returns the text that [`to_cell`] was given.
pub fn from_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_mark(text)).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_never_a_formula_and_reads_back() {
        for text in ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", " =1", "'=1", "'quoted'", "a=b", ""] {
            let cell = to_cell(text);
            assert!(!cell.trim_start().starts_with(FORMULA_STARTS), "{cell}");
            assert_eq!(from_cell(&cell), text);
        }
        assert_eq!(to_cell("sha256"), "sha256");
    }
}
