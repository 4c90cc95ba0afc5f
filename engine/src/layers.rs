//! The parts of a transformer, on RTen's kernels. A matrix is a slice that holds one row a token.

use anyhow::Result;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, GemmUninitOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::prepared::Prepared;

/// Added to a small number, it leaves that number, rounded, in the lowest bits. Unlike `round`, this vectorises.
const ROUNDER: f32 = (1 << 23) as f32;

/// A matrix product in 8 bits. Every token has a scale of its own, so a text's vector does not depend on its batch.
pub struct Linear {
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn load(model: &Prepared, name: &str) -> Result<Self> {
        let matrix = model.quantized(name)?;
        let view = NdTensorView::try_from_data([matrix.scales.len(), matrix.columns()], matrix.values)?;
        let mut bias = model.floats(&format!("{name}.bias"));
        bias.resize(matrix.scales.len(), 0.0);
        Ok(Self {
            weights: GemmExecutor::<u8, i8, i32>::new().prepack_b(view.transposed()),
            scales: matrix.scales,
            bias,
        })
    }

    pub fn outputs(&self) -> usize {
        self.scales.len()
    }

    pub fn apply(&self, input: &[f32]) -> Result<Vec<f32>> {
        let inputs = self.weights.rows();
        let (mut rounded, mut steps, mut zeros) = (Vec::with_capacity(input.len()), Vec::new(), Vec::new());
        for row in input.chunks(inputs) {
            let (least, most) = MinMax::new(row).dispatch();
            // One step is spare, so that rounding twice cannot pass 255.
            let step = (most.max(0.0) - least.min(0.0)).max(f32::EPSILON) / 254.0;
            let zero = (-least / step).ceil() as u8;
            let (scale, shift) = (step.recip(), f32::from(zero) + ROUNDER);
            rounded.extend(row.iter().map(|value| (value * scale + shift).to_bits() as u8));
            steps.push(step);
            zeros.push(zero);
        }

        let mut sums = Vec::with_capacity(steps.len() * self.outputs());
        let sums = GemmExecutor::<u8, i8, i32>::new().gemm_uninit(
            &mut sums.spare_capacity_mut()[..steps.len() * self.outputs()],
            GemmInputA::Unpacked(NdTensorView::try_from_data([steps.len(), inputs], &rounded[..])?),
            GemmInputB::Packed(&self.weights),
            GemmUninitOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..Default::default() },
        )?;
        let mut output = Vec::with_capacity(sums.len());
        for (row, step) in sums.chunks(self.outputs()).zip(steps) {
            let columns = row.iter().zip(&self.scales).zip(&self.bias);
            output.extend(columns.map(|((&sum, scale), bias)| sum as f32 * step * scale + bias));
        }
        Ok(output)
    }
}

/// Layer normalization; it does nothing where the model has none.
pub struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn load(model: &Prepared, name: &str, epsilon: f32) -> Self {
        Self { scale: model.floats(name), bias: model.floats(&format!("{name}.bias")), epsilon }
    }

    pub fn apply(&self, mut rows: Vec<f32>) -> Vec<f32> {
        let width = self.scale.len();
        for row in rows.chunks_mut(width.max(1)).take_while(|_| width > 0) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias[..]).filter(|bias| !bias.is_empty()),
                ..Default::default()
            };
            Normalize::new_mut(row, options).dispatch();
        }
        rows
    }
}

/// Rotary position embedding: the sine and cosine for each position and each pair of a head's values.
pub struct Rotation {
    turns: Vec<(f32, f32)>,
    pairs: usize,
}

impl Rotation {
    pub fn new(theta: f32, head_width: usize, positions: usize) -> Self {
        let pairs = head_width / 2;
        let angle = |at: usize| (at / pairs) as f32 / theta.powf((at % pairs) as f32 / pairs as f32);
        Self { turns: (0..positions * pairs).map(|at| angle(at).sin_cos()).collect(), pairs }
    }

    /// Turns the queries and keys of one text, whose rows are `[query, key, value]`.
    pub fn apply(&self, qkv: &mut [f32], width: usize) {
        for (row, turns) in qkv.chunks_mut(3 * width).zip(self.turns.chunks(self.pairs)) {
            for head in row[..2 * width].chunks_mut(2 * self.pairs) {
                let (firsts, seconds) = head.split_at_mut(self.pairs);
                for ((x, y), (sin, cos)) in firsts.iter_mut().zip(seconds).zip(turns) {
                    (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
                }
            }
        }
    }
}

/// Self-attention within one text, whose rows are `[query, key, value]`. A token sees those at most `reach` away.
pub fn attend(qkv: &[f32], output: &mut [f32], width: usize, heads: usize, reach: usize) -> Result<()> {
    let (tokens, head_width) = (output.len() / width, width / heads);
    let qkv = NdTensorView::try_from_data([tokens, 3, heads, head_width], qkv)?;
    let gemm: GemmExecutor = GemmExecutor::new();
    let multiply = |product: &mut [f32], a: Matrix, b: Matrix, alpha| {
        gemm.gemm(
            product,
            GemmInputA::Unpacked(a),
            GemmInputB::Unpacked(b),
            GemmOptions { alpha, ..Default::default() },
        )
    };
    let (mut shares, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * head_width]);
    for head in 0..heads {
        let [queries, keys, values]: [Matrix; 3] = [0, 1, 2].map(|part| qkv.slice((.., part, head)));
        multiply(&mut shares, queries, keys.transposed(), (head_width as f32).sqrt().recip())?;
        for (token, row) in shares.chunks_mut(tokens).enumerate() {
            let seen = token.saturating_sub(reach)..tokens.min(token + reach + 1);
            row[..seen.start].fill(0.0);
            row[seen.end..].fill(0.0);
            Softmax::new_mut(&mut row[seen]).dispatch();
        }
        multiply(&mut mixed, NdTensorView::try_from_data([tokens, tokens], &shares[..])?, values, 1.0)?;
        for (row, mixed) in output.chunks_mut(width).zip(mixed.chunks(head_width)) {
            row[head * head_width..][..head_width].copy_from_slice(mixed);
        }
    }
    Ok(())
}
