//! Splitting a command that a user gives as one string, such as that of `--compiler`, into its words.

/// Splits `command` at spaces, with quotes as in a Unix shell. Returns `None` if a quotation is not closed.
///
/// On Windows a backslash separates folders, so there it is an ordinary character and escapes nothing.
pub fn split_command(command: &str) -> Option<Vec<String>> {
    if cfg!(windows) { split_keeping_backslashes(command) } else { shlex::split(command) }
}

fn split_keeping_backslashes(command: &str) -> Option<Vec<String>> {
    // No argument can hold a zero byte, so that byte can stand for each backslash while shlex reads the quotes.
    let words = shlex::split(&command.replace('\\', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_command_keeps_its_backslashes() {
        let command = r#"cmd /c .\build.bat "C:\Program Files\my cc\" '\\server\share' -o {output}"#;
        let expected = ["cmd", "/c", r".\build.bat", r"C:\Program Files\my cc\", r"\\server\share", "-o", "{output}"];
        assert_eq!(split_keeping_backslashes(command).unwrap(), expected);
        assert_eq!(split_keeping_backslashes(r#""C:\my cc"#), None);
    }

    #[test]
    #[cfg(unix)]
    fn a_backslash_escapes_a_space_on_unix() {
        assert_eq!(split_command(r"./my\ cc -S").unwrap(), ["./my cc", "-S"]);
    }
}
