//! Judges what the bitmap display shows at the end of a case, or blesses it (saves it as the expected picture).

use mipskit_driver::picture::to_png;
use mipskit_driver::replace_file;
use mipskit_machine::Picture;

use super::Trial;
use crate::CaseResult;

impl Trial<'_> {
    pub(super) fn has_picture(&self) -> bool {
        self.case.picture.is_some() || self.bless && self.settings.machine.display.is_some()
    }

    pub(super) fn judge_picture(&self, actual: &Picture, result: &mut CaseResult) -> Result<(), String> {
        let expected = self.case.expected_picture()?;
        if expected.as_ref() == Some(actual) {
            return Ok(());
        }
        let Some(expected) = expected.filter(|_| !self.bless) else {
            result.blessed = true;
            let path = self.case.picture.clone().unwrap_or_else(|| self.case.path.with_extension("png"));
            return replace_file(&path, &to_png(actual)).map_err(|error| error.to_string());
        };
        Err(difference(&expected, actual))
    }
}

fn difference(expected: &Picture, actual: &Picture) -> String {
    let size = |picture: &Picture| format!("{} by {}", picture.width, picture.height);
    if size(expected) != size(actual) {
        return format!(
            "the expected picture is {}, but the display is {}; see `--display`",
            size(expected),
            size(actual)
        );
    }
    let wrong: Vec<_> = (0..actual.pixels.len()).filter(|&at| expected.pixels[at] != actual.pixels[at]).collect();
    let (first, width) = (wrong[0], actual.width as usize);
    format!(
        "the display differs from the expected picture in {} of its pixels; the first, at x = {} and y = {}, \
         should be {:#08x} but is {:#08x}",
        wrong.len(),
        first % width,
        first / width,
        expected.pixels[first],
        actual.pixels[first]
    )
}
