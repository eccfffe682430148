//! Lists of a table's rows, in the form that libtorch's `embedding_bag` takes.
//!
//! A bag is the rows that one sample selects. All of a batch's bags together are a sparse matrix of
//! ones in compressed-row form, and the backward pass needs that matrix transposed.

#[derive(Debug, Default)]
pub struct Bags {
    /// The entries of each bag in turn.
    pub indices: Vec<i32>,
    /// Where each bag starts in `indices`, and where the last one ends.
    pub offsets: Vec<i32>,
}

impl Bags {
    /// Divides the entries, which come in slices of any size, into bags of these lengths.
    pub fn new<'a>(
        entries: impl Iterator<Item = &'a [u16]>,
        lengths: impl Iterator<Item = usize>,
    ) -> Bags {
        let mut indices = Vec::new();
        for slice in entries {
            indices.extend(slice.iter().map(|&index| i32::from(index)));
        }
        let mut offsets = vec![0];
        let mut end = 0;
        for length in lengths {
            end += length as i32;
            offsets.push(end);
        }
        Bags { indices, offsets }
    }

    /// For each entry, the bag that it is in.
    pub fn owners(&self) -> Vec<i32> {
        let mut owners = Vec::with_capacity(self.indices.len());
        for (bag, &end) in self.offsets[1..].iter().enumerate() {
            owners.resize(end as usize, bag as i32);
        }
        owners
    }

    /// For each of `columns` indices, the bags that hold it. `moved` is called with each entry's
    /// old place and its new one.
    pub fn transpose(&self, columns: usize, mut moved: impl FnMut(usize, usize)) -> Bags {
        // A counting sort. The counts go two places late, so that after summing `offsets[i + 1]` is
        // where new bag `i` starts. It then serves as that bag's cursor, and stops at the bag's
        // end.
        let mut offsets = vec![0; columns + 2];
        for &index in &self.indices {
            offsets[index as usize + 2] += 1;
        }
        for i in 2..offsets.len() {
            offsets[i] += offsets[i - 1];
        }
        let mut indices = vec![0; self.indices.len()];
        for (bag, range) in self.offsets.windows(2).enumerate() {
            for entry in range[0] as usize..range[1] as usize {
                let next = &mut offsets[self.indices[entry] as usize + 1];
                indices[*next as usize] = bag as i32;
                moved(entry, *next as usize);
                *next += 1;
            }
        }
        offsets.pop();
        Bags { indices, offsets }
    }
}
