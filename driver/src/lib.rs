//! Internal to mipskit: files and options to an image, an image to a report.
