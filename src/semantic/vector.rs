//! A vector as it is stored: a byte a value for comparing it closely, and a bit a value for comparing it roughly.

pub fn to_bytes(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    vector.iter().map(|value| (value / largest * 127.0).round() as i8 as u8).collect()
}

/// Signs are stored and read in groups of eight bytes.
pub fn sign_bytes(dimensions: usize) -> usize {
    dimensions.div_ceil(64) * 8
}

/// The values that each byte of signs stands for.
fn octets(vector: &[f32]) -> impl Iterator<Item = &[f32]> {
    vector.chunks(8).chain(std::iter::repeat(&[][..])).take(sign_bytes(vector.len()))
}

pub fn to_signs(vector: &[f32]) -> impl Iterator<Item = u8> {
    octets(vector).map(|values| values.iter().rfold(0, |bits, value| bits << 1 | u8::from(*value > 0.0)))
}

/// The cosine between a vector of length 1 and a stored one.
pub fn similarity(vector: &[f32], stored: &[u8]) -> f32 {
    let values = stored.iter().map(|&byte| f32::from(byte as i8));
    let (dot, square) = values.zip(vector).fold((0.0, 0.0), |(dot, square), (a, b)| (dot + a * b, square + a * a));
    dot / f32::sqrt(square).max(1.0)
}

/// A query's product with every value that each byte of signs can have. Keeping the query exact halves the error
/// of comparing signs with signs.
pub struct SignTable(Vec<[i16; 256]>);

impl SignTable {
    pub fn new(query: &[f32]) -> Self {
        let table = |values: &[f32]| {
            let chosen = |bits: usize| values.iter().enumerate().filter(move |(n, _)| bits >> n & 1 == 1);
            std::array::from_fn(|bits| chosen(bits).map(|(_, value)| value * 8192.0).sum::<f32>() as i16)
        };
        Self(octets(query).map(table).collect())
    }

    /// A score for each vector in `signs`; the higher, the nearer.
    pub fn scores(&self, signs: &[u8]) -> impl Iterator<Item = i32> {
        signs.chunks_exact(self.0.len()).map(|bytes| {
            let mut score = 0;
            for (tables, bits) in self.0.as_chunks::<8>().0.iter().zip(bytes.as_chunks::<8>().0) {
                // Written out, since a build for size unrolls no loop.
                let at = |n: usize| i32::from(tables[n][usize::from(bits[n])]);
                score += at(0) + at(1) + at(2) + at(3) + at(4) + at(5) + at(6) + at(7);
            }
            score
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn unit() -> impl Strategy<Value = Vec<f32>> {
        prop::collection::vec(-1.0f32..1.0, 100).prop_map(|values| {
            let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
            values.iter().map(|value| value / length).collect()
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn stored_vectors_compare_like_whole_ones(query in unit(), other in unit()) {
            let exact: f32 = query.iter().zip(&other).map(|(a, b)| a * b).sum();
            prop_assert!((similarity(&query, &to_bytes(&other)) - exact).abs() < 0.005);
            let signs: Vec<u8> = to_signs(&query).chain(to_signs(&other)).collect();
            let scores: Vec<i32> = SignTable::new(&query).scores(&signs).collect();
            prop_assert!(scores.len() == 2 && scores[0] > scores[1]);
        }
    }
}
