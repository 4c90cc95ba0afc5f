//! A model as one safetensors file, to be mapped: 8-bit weights under our own names, the tokenizer, and a [`Spec`].

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use memmap2::Mmap;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

pub const SPEC: &str = "spec.1";
pub const CENTRE: &str = "centre";
pub const DAMAGED: &str = "the model's file is damaged, or was made by another release";

#[derive(Clone, Serialize, Deserialize)]
pub struct Spec {
    /// Vectors can be compared only if this is the same.
    pub fingerprint: String,
    pub width: usize,
    pub heads: usize,
    pub layers: usize,
    pub epsilon: f32,
    pub is_silu: bool,
    /// A text's vector is its first token's, or else the mean of all.
    pub pools_first: bool,
    /// The tokens that open and close a text.
    pub brackets: [u32; 2],
    pub most_tokens: usize,
    /// Without it, the model is a BERT.
    pub modern: Option<Modern>,
}

/// How a ModernBERT attends.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Modern {
    #[serde(alias = "global_attn_every_n_layers")]
    pub global_every: usize,
    pub global_rope_theta: f32,
    pub local_rope_theta: f32,
    /// The width of the other layers' window.
    pub local_attention: usize,
}

pub fn map(path: &Path) -> Result<Mmap> {
    // SAFETY: a model's file is only ever replaced whole, never changed in place.
    File::open(path).and_then(|file| unsafe { Mmap::map(&file) }).with_context(|| path.display().to_string())
}

/// A matrix whose every row has a scale of its own.
pub struct Quantized<'a> {
    pub values: &'a [i8],
    pub scales: Vec<f32>,
}

impl Quantized<'_> {
    pub fn columns(&self) -> usize {
        self.values.len() / self.scales.len()
    }
}

pub struct Prepared<'a>(SafeTensors<'a>);

impl<'a> Prepared<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self(SafeTensors::deserialize(bytes).context(DAMAGED)?))
    }

    pub fn bytes(&self, name: &str) -> Result<&'a [u8]> {
        Ok(self.0.tensor(name).context(DAMAGED)?.data())
    }

    /// Empty if the model has no such tensor.
    pub fn floats(&self, name: &str) -> Vec<f32> {
        self.bytes(name).map_or_else(|_| Vec::new(), bytemuck::pod_collect_to_vec)
    }

    pub fn quantized(&self, name: &str) -> Result<Quantized<'a>> {
        let (values, scales) = (bytemuck::cast_slice(self.bytes(name)?), self.floats(&format!("{name}.scales")));
        ensure!(!scales.is_empty(), DAMAGED);
        Ok(Quantized { values, scales })
    }
}

/// A prepared file in the making.
#[derive(Default)]
pub struct Draft(BTreeMap<String, Vec<u8>>);

impl Draft {
    pub fn add_bytes(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.insert(name.to_owned(), bytes);
    }

    pub fn add_floats(&mut self, name: &str, values: &[f32]) {
        self.add_bytes(name, bytemuck::cast_slice(values).to_vec());
    }

    /// Rounds each row to whole numbers of at most `limit`.
    pub fn add_quantized(&mut self, name: &str, values: &[f32], columns: usize, limit: f32) {
        let (mut rounded, mut scales) = (Vec::with_capacity(values.len()), Vec::new());
        for row in values.chunks(columns) {
            let scale = row.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / limit;
            rounded.extend(row.iter().map(|value| (value / scale).round() as i8 as u8));
            scales.push(scale);
        }
        self.add_bytes(name, rounded);
        self.add_floats(&format!("{name}.scales"), &scales);
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let views =
            self.0.iter().map(|(name, bytes)| Ok((name, TensorView::new(Dtype::U8, vec![bytes.len()], bytes)?)));
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, None)?)
    }
}
