//! "Did you mean".

/// A longer name is not worth comparing.
const LONGEST_CANDIDATE: usize = 64;

/// Asks whether the candidate nearest to `name` was meant, if one is near enough to be a slip.
pub fn suggestion(name: &str, candidates: impl Iterator<Item = String>) -> Option<String> {
    let tolerance = (name.len() / 3).clamp(1, 3);
    let lowercase = name.to_ascii_lowercase();
    let distance = |candidate: &str| {
        // Generated names share long prefixes, which add nothing to the distance but much to its cost.
        let candidate = candidate.to_ascii_lowercase();
        let shared = lowercase.bytes().zip(candidate.bytes()).take_while(|(a, b)| a == b).count();
        strsim::osa_distance(&lowercase[shared..], &candidate[shared..])
    };
    let (distance, nearest) = candidates
        .filter(|candidate| candidate.len() <= LONGEST_CANDIDATE && candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (distance(&candidate), candidate))
        .min_by_key(|(distance, _)| *distance)?;
    (distance <= tolerance && distance < name.len()).then(|| format!("did you mean `{nearest}`?"))
}
