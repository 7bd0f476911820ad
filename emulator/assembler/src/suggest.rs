//! Suggests the name that a misspelt name was probably meant to be.

/// Returns the candidate with the smallest edit distance from `name`, if it is close enough to be a typing mistake. A
/// tie goes to the longest common prefix, and then to the first candidate.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_NAME_BYTES: usize = 64;
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let allowed = (name.len() / 3).clamp(1, 3);
    let lower_case = name.to_ascii_lowercase();
    let shared_start = |other: &str| other.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
    candidates
        .into_iter()
        .filter(|&other| other != name && other.len().abs_diff(name.len()) <= allowed)
        .map(|other| (strsim::osa_distance(&lower_case, &other.to_ascii_lowercase()), other))
        .filter(|&(distance, _)| distance <= allowed && distance < name.len())
        .min_by_key(|&(distance, other)| (distance, std::cmp::Reverse(shared_start(other))))
        .map(|(_, other)| other)
}

pub(crate) fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, candidates).map(|meant| format!("did you mean `{meant}`?"))
}
