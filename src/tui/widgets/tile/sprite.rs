//! Rasterization of discs with Unicode block characters.
//!
//! Each character cell is sampled at 8 x 8 points into a `u64` mask, in row-major order from the top left.
//! The block character with the smallest Hamming distance to that mask is selected.

use ratatui_core::layout::Size;

/// The regions of a disc's tile, from outermost to innermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiscRegion {
    Background,
    Rim,
    Face,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpriteCell {
    pub symbol: char,
    pub foreground: DiscRegion,
    pub background: DiscRegion,
}

/// The sprite for height 2, at which sampling is too coarse. The top center cell is solid, to hold a letter.
/// Each entry is a block character and whether its foreground is inside the disc.
const TWO_ROW_BLOCKS: [(char, bool); 10] = [
    ('▗', true),
    ('▇', true),
    (' ', false),
    ('▇', true),
    ('▖', true),
    ('▝', true),
    ('▂', false),
    ('▁', false),
    ('▂', false),
    ('▘', true),
];

/// Disc diameter as a fraction of the tile height.
const DIAMETER_RATIO: f32 = 0.84;

/// At height 4, [`DIAMETER_RATIO`] produces a nearly square disc.
const FOUR_ROW_DIAMETER_RATIO: f32 = 0.88;

/// Face radius as a fraction of the disc radius.
const FACE_RADIUS_RATIO: f32 = 0.7;

const MIN_HEIGHT_WITH_RIM: u16 = 5;

const fn mask_bottom(eighths: u32) -> u64 {
    u64::MAX << (64 - 8 * eighths)
}

const fn mask_left(eighths: u32) -> u64 {
    0x0101_0101_0101_0101 * ((1 << eighths) - 1)
}

/// Block characters and their masks. Swapping foreground and background yields the complement of a mask.
const BLOCKS: [(char, u64); 19] = [
    (' ', 0),
    ('▄', mask_bottom(4)),
    ('▌', mask_left(4)),
    ('▁', mask_bottom(1)),
    ('▂', mask_bottom(2)),
    ('▃', mask_bottom(3)),
    ('▅', mask_bottom(5)),
    ('▆', mask_bottom(6)),
    ('▇', mask_bottom(7)),
    ('▏', mask_left(1)),
    ('▎', mask_left(2)),
    ('▍', mask_left(3)),
    ('▋', mask_left(5)),
    ('▊', mask_left(6)),
    ('▉', mask_left(7)),
    ('▖', mask_bottom(4) & mask_left(4)),
    ('▗', mask_bottom(4) & !mask_left(4)),
    ('▘', !mask_bottom(4) & mask_left(4)),
    ('▝', !mask_bottom(4) & !mask_left(4)),
];

/// Returns the sprite of a hole at height 2. It holds no letter, so it is vertically symmetric.
pub fn create_two_row_hole() -> [SpriteCell; 10] {
    let mut blocks = TWO_ROW_BLOCKS;
    blocks[1..4].copy_from_slice(&[('▆', true), ('▇', true), ('▆', true)]);
    blocks.map(|block| create_cell(block, DiscRegion::Face, DiscRegion::Background))
}

/// Returns the cells of a disc in a tile of `size`, in row-major order. Assumes a cell aspect ratio of 1:2.
pub fn rasterize_disc(size: Size) -> Vec<SpriteCell> {
    if size == Size::new(5, 2) {
        // There is no center row, so the face is the letter's row and the rim is the row below it.
        let rows = TWO_ROW_BLOCKS.chunks(5).zip([DiscRegion::Face, DiscRegion::Rim]);
        return rows
            .flat_map(|(row, region)| row.iter().map(move |&block| create_cell(block, region, DiscRegion::Background)))
            .collect();
    }
    let radius = f32::from(size.height) * if size.height == 4 { FOUR_ROW_DIAMETER_RATIO } else { DIAMETER_RATIO };
    // At an even height, shift the face upward toward the letter's row.
    let y_offset = if size.height.is_multiple_of(2) { 0.5 } else { 0.0 };
    let rasterize_cell = |(column, row)| {
        let disc_mask = sample_circle(size, column, row, radius, 0.0);
        match find_closest_block(disc_mask) {
            block if size.height < MIN_HEIGHT_WITH_RIM => create_cell(block, DiscRegion::Face, DiscRegion::Background),
            (' ', false) => {
                let face_mask = sample_circle(size, column, row, radius * FACE_RADIUS_RATIO, y_offset);
                create_cell(find_closest_block(face_mask), DiscRegion::Face, DiscRegion::Rim)
            }
            block => create_cell(block, DiscRegion::Rim, DiscRegion::Background),
        }
    };
    (0..size.height).flat_map(|row| (0..size.width).map(move |column| (column, row))).map(rasterize_cell).collect()
}

fn create_cell((symbol, is_inside_foreground): (char, bool), inside: DiscRegion, outside: DiscRegion) -> SpriteCell {
    let (foreground, background) = if is_inside_foreground { (inside, outside) } else { (outside, inside) };
    SpriteCell { symbol, foreground: if symbol == ' ' { background } else { foreground }, background }
}

/// Returns the mask of the cell at `column` and `row` for a circle centered `y_offset` above the tile's center.
fn sample_circle(size: Size, column: u16, row: u16, radius: f32, y_offset: f32) -> u64 {
    let is_inside = |&point: &u8| {
        let x = f32::from(column) + (f32::from(point % 8) + 0.5) / 8.0 - f32::from(size.width) / 2.0;
        let y = 2.0 * (f32::from(row) + (f32::from(point / 8) + 0.5) / 8.0) - f32::from(size.height) + y_offset;
        x * x + y * y <= radius * radius
    };
    (0..64).filter(is_inside).map(|point| 1 << point).sum()
}

/// Returns the block character nearest to `mask`, and whether the set bits correspond to its foreground.
fn find_closest_block(mask: u64) -> (char, bool) {
    let candidates =
        BLOCKS.into_iter().flat_map(|(symbol, shape)| [(shape, (symbol, true)), (!shape, (symbol, false))]);
    candidates.min_by_key(|(shape, _)| (shape ^ mask).count_ones()).map_or((' ', true), |(_, block)| block)
}
