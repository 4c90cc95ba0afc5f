//! The network: texts to tokens, tokens through the layers, and each text's tokens to one vector.

use std::ops::Range;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Gelu, Silu};

use crate::layers::{Linear, Norm, Rotation, attend};
use crate::prepared::{CENTRE, Prepared, Quantized, SPEC, Spec};
use crate::tokenizer::Tokenizer;

/// Enough to make up for reading the weights, and few enough to stay in a core's cache.
const BATCH_TOKENS: usize = 128;

struct Layer {
    qkv: Linear,
    mix: Linear,
    up: Linear,
    down: Linear,
    attention_norm: Norm,
    feed_norm: Norm,
}

impl Layer {
    fn load(model: &Prepared, number: usize, epsilon: f32) -> Result<Self> {
        let linear = |name| Linear::load(model, &format!("{number}.{name}"));
        let norm = |name| Norm::load(model, &format!("{number}.{name}"), epsilon);
        Ok(Self {
            qkv: linear("qkv")?,
            mix: linear("mix")?,
            up: linear("up")?,
            down: linear("down")?,
            attention_norm: norm("attention_norm"),
            feed_norm: norm("feed_norm"),
        })
    }
}

pub struct Encoder<'a> {
    pub spec: Spec,
    tokenizer: Tokenizer<'a>,
    words: Quantized<'a>,
    /// A BERT's.
    positions: Vec<f32>,
    /// A ModernBERT's, for its global and its local layers.
    rotations: Option<[Rotation; 2]>,
    first_norm: Norm,
    layers: Vec<Layer>,
    last_norm: Norm,
    centre: Vec<f32>,
}

impl<'a> Encoder<'a> {
    pub fn load(model: &Prepared<'a>) -> Result<Self> {
        let spec: Spec = serde_json::from_slice(model.bytes(SPEC)?)?;
        let (tokenizer, layers) = rayon::join(
            || Tokenizer::load(model),
            || (0..spec.layers).into_par_iter().map(|n| Layer::load(model, n, spec.epsilon)).collect::<Result<_>>(),
        );
        let rotation = |theta| Rotation::new(theta, spec.width / spec.heads, spec.most_tokens);
        Ok(Self {
            tokenizer: tokenizer?,
            words: model.quantized("words")?,
            positions: model.floats("positions"),
            rotations: spec.modern.map(|modern| [modern.global_rope_theta, modern.local_rope_theta].map(rotation)),
            first_norm: Norm::load(model, "first_norm", spec.epsilon),
            layers: layers?,
            last_norm: Norm::load(model, "last_norm", spec.epsilon),
            centre: model.floats(CENTRE),
            spec,
        })
    }

    /// One vector of length 1 a text, end to end. What lies beyond the model's limit of tokens is ignored.
    pub fn embed(&self, texts: &[String]) -> Result<Vec<f32>> {
        self.embed_tokens(self.tokenizer.encode(texts)?)
    }

    /// The mean vector of meaningless texts. All of a model's vectors share a large part, which makes any two texts
    /// look alike. With this taken out, unrelated texts score near 0, and the signs of a vector tell it from others.
    pub fn centre_of_noise(&self) -> Result<Vec<f32>> {
        const TEXTS: usize = 96;
        // A vocabulary starts with signs and reserved tokens, and ends with rare words.
        let common = self.words.scales.len().min(30_000);
        let token = |n: usize| (common - 1 - n * 7919 % (common - common / 30)) as u32;
        let texts = (0..TEXTS).map(|text| (0..[3, 8, 20][text % 3]).map(|n| token(text * 20 + n)).collect());
        Ok(mean(&self.embed_tokens(texts.collect())?, self.spec.width))
    }

    fn embed_tokens(&self, texts: Vec<Vec<u32>>) -> Result<Vec<f32>> {
        let [open, close] = self.spec.brackets;
        let mut batches: Vec<(Vec<u32>, Vec<Range<usize>>)> = Vec::new();
        for text in texts {
            let (mut tokens, mut spans) = batches.pop_if(|(tokens, _)| tokens.len() < BATCH_TOKENS).unwrap_or_default();
            let start = tokens.len();
            tokens.extend([open].into_iter().chain(text).take(self.spec.most_tokens - 1).chain([close]));
            spans.push(start..tokens.len());
            batches.push((tokens, spans));
        }
        let vectors = batches.par_iter().with_max_len(1).map(|(tokens, spans)| self.embed_batch(tokens, spans));
        Ok(vectors.collect::<Result<Vec<_>>>()?.concat())
    }

    fn embed_batch(&self, tokens: &[u32], texts: &[Range<usize>]) -> Result<Vec<f32>> {
        let mut state = self.first_norm.apply(self.look_up(tokens, texts)?);
        for (number, layer) in self.layers.iter().enumerate() {
            let Layer { attention_norm, feed_norm, .. } = layer;
            if self.spec.modern.is_some() {
                state = sum(self.attention(number, &attention_norm.apply(state.clone()), texts)?, &state);
                state = sum(self.feed_forward(layer, &feed_norm.apply(state.clone()))?, &state);
            } else {
                state = attention_norm.apply(sum(self.attention(number, &state, texts)?, &state));
                state = feed_norm.apply(sum(self.feed_forward(layer, &state)?, &state));
            }
        }
        let (state, width) = (self.last_norm.apply(state), self.spec.width);
        let vector = |text: &Range<usize>| {
            let end = if self.spec.pools_first { text.start + 1 } else { text.end };
            let mut vector = unit(mean(&state[text.start * width..end * width], width));
            vector.iter_mut().zip(&self.centre).for_each(|(value, centre)| *value -= centre);
            unit(vector)
        };
        Ok(texts.iter().flat_map(vector).collect())
    }

    fn look_up(&self, tokens: &[u32], texts: &[Range<usize>]) -> Result<Vec<f32>> {
        let width = self.spec.width;
        let mut rows = Vec::with_capacity(tokens.len() * width);
        for token in tokens.iter().map(|&token| token as usize) {
            let scale = self.words.scales.get(token).context("the tokenizer does not belong to the model")?;
            rows.extend(self.words.values[token * width..][..width].iter().map(|&value| f32::from(value) * scale));
        }
        for text in texts {
            let values = rows[text.start * width..text.end * width].iter_mut();
            values.zip(&self.positions).for_each(|(value, position)| *value += position);
        }
        Ok(rows)
    }

    fn attention(&self, number: usize, input: &[f32], texts: &[Range<usize>]) -> Result<Vec<f32>> {
        let (layer, Spec { width, heads, most_tokens, modern, .. }) = (&self.layers[number], &self.spec);
        let window = modern.filter(|it| !number.is_multiple_of(it.global_every)).map(|it| it.local_attention / 2);
        let (mut qkv, mut mixed) = (layer.qkv.apply(input)?, vec![0.0; input.len()]);
        for text in texts {
            let qkv = &mut qkv[text.start * 3 * width..text.end * 3 * width];
            if let Some(rotations) = &self.rotations {
                rotations[usize::from(window.is_some())].apply(qkv, *width);
            }
            let mixed = &mut mixed[text.start * width..text.end * width];
            attend(qkv, mixed, *width, *heads, window.unwrap_or(*most_tokens))?;
        }
        layer.mix.apply(&mixed)
    }

    fn feed_forward(&self, layer: &Layer, input: &[f32]) -> Result<Vec<f32>> {
        let activate = |values: &mut [f32]| match self.spec.is_silu {
            true => Silu {}.map_mut(values),
            false => Gelu {}.map_mut(values),
        };
        let mut wide = layer.up.apply(input)?;
        if self.spec.modern.is_none() {
            activate(&mut wide);
            return layer.down.apply(&wide);
        }
        let mut gated = Vec::with_capacity(wide.len() / 2);
        for row in wide.chunks_mut(layer.up.outputs()) {
            let (values, gates) = row.split_at_mut(row.len() / 2);
            activate(values);
            gated.extend(values.iter().zip(gates).map(|(value, gate)| value * *gate));
        }
        layer.down.apply(&gated)
    }
}

fn sum(mut values: Vec<f32>, others: &[f32]) -> Vec<f32> {
    values.iter_mut().zip(others).for_each(|(value, other)| *value += other);
    values
}

fn mean(rows: &[f32], width: usize) -> Vec<f32> {
    rows.chunks(width).fold(vec![0.0; width], sum).iter().map(|total| total / (rows.len() / width) as f32).collect()
}

fn unit(vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.iter().map(|value| value / length).collect()
}
