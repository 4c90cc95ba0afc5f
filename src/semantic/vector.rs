//! A vector as it is stored: a byte a value for comparing it closely, and a bit a value for comparing it roughly.

pub fn to_bytes(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    vector.iter().map(|value| (value / largest * 127.0).round() as i8 as u8).collect()
}

pub fn to_signs(vector: &[f32]) -> impl Iterator<Item = u8> {
    vector.chunks(8).map(|values| values.iter().rfold(0, |bits, value| bits << 1 | u8::from(*value > 0.0)))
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
            let sum = |bits: usize| values.iter().enumerate().filter(|(n, _)| bits >> n & 1 == 1).map(|it| it.1).sum();
            std::array::from_fn(|bits| f32::round(sum(bits)) as i16)
        };
        let scaled: Vec<f32> = query.iter().map(|value| value * 8192.0).collect();
        Self(scaled.chunks(8).map(table).collect())
    }

    /// A score for each vector in `signs`; the higher, the nearer.
    pub fn scores(&self, signs: &[u8]) -> impl Iterator<Item = i32> {
        let part = |(table, &bits): (&[i16; 256], &u8)| i32::from(table[usize::from(bits)]);
        signs.chunks_exact(self.0.len()).map(move |bytes| self.0.iter().zip(bytes).map(part).sum())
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
