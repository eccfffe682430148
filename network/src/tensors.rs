//! Named matrices and a JSON header in one checksummed safetensors file.
//!
//! Checkpoints and learner states are both such files. The header is a string in the file's
//! metadata, and holds the checksum of the whole file as it is with zeros in the checksum's place.

use std::collections::{BTreeMap, HashMap};

use half::f16;
use half::slice::HalfFloatSliceExt;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use thiserror::Error;
use xxhash_rust::xxh3::Xxh3;

/// The one metadata key. With more, their order in the file would differ from run to run.
const KEY: &str = "andernach";
const BLANK_CHECKSUM: &str = "0000000000000000";
/// What comes before the digits. The header is a JSON string within JSON, hence the backslashes.
const CHECKSUM_MARK: &[u8] = br#"\"checksum\":\""#;

#[derive(Debug, Error)]
pub enum FormatError {
    #[error("it is damaged, or is no {kind}: {fault}")]
    Damaged { kind: &'static str, fault: String },
    #[error("it {0}")]
    Newer(#[from] andernach_support::TooNew),
    #[error("it is a resnet, which needs libtorch; build andernach without --no-default-features")]
    NeedsTorch,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub columns: usize,
    /// Row after row.
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros([rows, columns]: [usize; 2]) -> Matrix {
        Matrix { columns, values: vec![0.0; rows * columns] }
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.values.len() / self.columns, self.columns]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.columns)
    }
}

pub type Matrices = BTreeMap<String, Matrix>;

/// A kind of file, and how it is written.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub kind: &'static str,
    pub version: u32,
    pub half_precision: bool,
}

/// The fields that every kind of file has, around its own header.
#[derive(Serialize, Deserialize)]
struct Envelope<H> {
    checksum: String,
    kind: String,
    format: u32,
    #[serde(flatten)]
    header: H,
}

struct Checksum {
    /// Where the digits belong in the file.
    at: usize,
    digits: String,
}

/// The XXH3 of the file with zeros in place of the checksum's digits.
fn checksum(file: &[u8]) -> Option<Checksum> {
    let mark = file.windows(CHECKSUM_MARK.len()).position(|bytes| bytes == CHECKSUM_MARK)?;
    let at = mark + CHECKSUM_MARK.len();
    let mut hash = Xxh3::new();
    for part in [&file[..at], BLANK_CHECKSUM.as_bytes(), file.get(at + BLANK_CHECKSUM.len()..)?] {
        hash.update(part);
    }
    Some(Checksum { at, digits: format!("{:016x}", hash.digest()) })
}

/// A matrix on its way into a file.
struct Outgoing<'a> {
    name: &'a str,
    matrix: &'a Matrix,
    /// Its values, if they are to be stored in half precision.
    halves: Option<Vec<f16>>,
}

impl Outgoing<'_> {
    fn view(&self) -> TensorView<'_> {
        let (dtype, bytes) = match &self.halves {
            Some(halves) => (Dtype::F16, bytemuck::cast_slice(halves)),
            None => (Dtype::F32, bytemuck::cast_slice(&self.matrix.values)),
        };
        TensorView::new(dtype, self.matrix.shape().into(), bytes).expect("the shape fits")
    }
}

fn to_halves(values: &[f32]) -> Vec<f16> {
    let mut halves = vec![f16::ZERO; values.len()];
    halves.convert_from_f32_slice(values);
    halves
}

impl Format {
    pub fn damaged(&self, fault: impl ToString) -> FormatError {
        FormatError::Damaged { kind: self.kind, fault: fault.to_string() }
    }

    pub fn encode<'a>(
        &self,
        header: &impl Serialize,
        matrices: impl IntoIterator<Item = (&'a str, &'a Matrix)>,
    ) -> Vec<u8> {
        let mut outgoing = Vec::new();
        for (name, matrix) in matrices {
            let halves = self.half_precision.then(|| to_halves(&matrix.values));
            outgoing.push(Outgoing { name, matrix, halves });
        }
        let views = outgoing.iter().map(|matrix| (matrix.name, matrix.view()));
        let envelope = Envelope {
            checksum: BLANK_CHECKSUM.into(),
            kind: self.kind.into(),
            format: self.version,
            header,
        };
        let json = serde_json::to_string(&envelope).expect("headers are plain data");
        let metadata = HashMap::from([(KEY.to_owned(), json)]);
        let mut file = safetensors::serialize(views, Some(metadata)).expect("the views are sound");
        let Checksum { at, digits } = checksum(&file).expect("the envelope has a checksum");
        file[at..at + digits.len()].copy_from_slice(digits.as_bytes());
        file
    }

    pub fn decode<H: DeserializeOwned>(&self, file: &[u8]) -> Result<(H, Matrices), FormatError> {
        let (_, metadata) = SafeTensors::read_metadata(file).map_err(|e| self.damaged(e))?;
        let json = metadata.metadata().as_ref().and_then(|entries| entries.get(KEY));
        let json = json.ok_or_else(|| self.damaged("another program wrote it"))?;
        let envelope: Envelope<serde_json::Value> =
            serde_json::from_str(json).map_err(|e| self.damaged(e))?;
        if envelope.kind != self.kind {
            return Err(self.damaged(format!("it says that it is a {:?}", envelope.kind)));
        }
        andernach_support::check_version("format", envelope.format, self.version)?;
        if checksum(file).is_none_or(|found| found.digits != envelope.checksum) {
            return Err(self.damaged("its checksum is wrong"));
        }
        let header = serde_json::from_value(envelope.header).map_err(|e| self.damaged(e))?;
        let tensors = SafeTensors::deserialize(file).map_err(|e| self.damaged(e))?.tensors();
        let mut matrices = Matrices::new();
        for (name, view) in tensors {
            let Some(matrix) = read_matrix(&view) else {
                return Err(self.damaged(format!("{name:?} is not a matrix of finite floats")));
            };
            matrices.insert(name, matrix);
        }
        Ok((header, matrices))
    }
}

fn read_matrix(view: &TensorView) -> Option<Matrix> {
    let &[_, columns @ (1..)] = view.shape() else { return None };
    let values: Vec<f32> = match view.dtype() {
        Dtype::F32 => view.data().as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect(),
        Dtype::F16 => {
            view.data().as_chunks().0.iter().map(|&b| f16::from_le_bytes(b).into()).collect()
        }
        _ => return None,
    };
    values.iter().all(|value| value.is_finite()).then_some(Matrix { columns, values })
}
