//! Training samples and their file format.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super_connect_four::engine::checkers::network::InputFeatures;

/// A quiet position and its values for the side to move, from -1 for a loss to 1 for a win.
///
/// ```text
/// little-endian:  | inputs: 16 bytes | search_value: 2 bytes | lambda_return: 2 bytes |
/// ```
#[derive(Clone, Copy)]
pub struct TrainingSample {
    pub inputs: InputFeatures,
    /// The value from a search of this position.
    pub search_value: f32,
    /// The TD(λ) return over the remainder of the game.
    pub lambda_return: f32,
}

const SAMPLE_BYTES: usize = 20;
const VALUE_SCALE: f32 = i16::MAX as f32;

impl TrainingSample {
    fn to_bytes(self) -> Vec<u8> {
        let values = [self.search_value, self.lambda_return].map(|value| ((value * VALUE_SCALE) as i16).to_le_bytes());
        [self.inputs.0.map(u64::to_le_bytes).as_flattened(), values.as_flattened()].concat()
    }

    fn from_bytes(bytes: &[u8; SAMPLE_BYTES]) -> TrainingSample {
        let (words, values) = bytes.as_chunks::<8>();
        let value = |index: usize| f32::from(i16::from_le_bytes(values.as_chunks().0[index])) / VALUE_SCALE;
        let inputs = InputFeatures([words[0], words[1]].map(u64::from_le_bytes));
        TrainingSample { inputs, search_value: value(0), lambda_return: value(1) }
    }
}

/// Appends `samples` to the file at `path` in a single write, so that the program is safe to interrupt.
pub fn append_samples(path: &Path, samples: &[TrainingSample]) -> io::Result<()> {
    let bytes: Vec<_> = samples.iter().flat_map(|sample| sample.to_bytes()).collect();
    File::options().create(true).append(true).open(path)?.write_all(&bytes)
}

pub fn parse_samples(bytes: &[u8]) -> Vec<TrainingSample> {
    bytes.as_chunks().0.iter().map(TrainingSample::from_bytes).collect()
}
