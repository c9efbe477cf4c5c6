//! The fast path from one binary layout to another: a run of numbers at a time, so that sizes, orders
//! and formats are chosen outside the loops. It stops before the first number that needs judging.

use anyfpu::{Flags, Float};

use crate::layout::Order;
use crate::number::{Rounder, convert};
use crate::{Layout, with_format};

/// The most numbers in a run. Their images stay in the first-level cache.
pub const RUN: usize = 256;

/// Evaluates `$then` with the order and the size of a layout as constants.
macro_rules! with_shape {
    ($layout:expr, $order:ident, $size:ident => $then:expr) => {
        with_shape!($layout, $order, $size => $then;
            Big 2, Big 4, Big 8, Big 10, Big 12, Little 2, Little 4, Little 8, Little 10, Little 12, Words 8, Words 12)
    };
    ($layout:expr, $order:ident, $size:ident => $then:expr; $($name:ident $bytes:literal),*) => {
        match ($layout.order, $layout.size) {
            $((Order::$name, $bytes) => {
                let ($order, $size) = (Order::$name, $bytes);
                $then
            })*
            ($order, $size) => $then,
        }
    };
}

/// What a run did.
#[derive(Default)]
pub struct Progress {
    pub done: usize,
    pub rounded: u64,
    pub first_rounded: usize,
}

/// Numbers in a buffer, with 16 bytes to read at each.
pub struct Source<'a> {
    pub layout: &'a Layout,
    pub bytes: &'a [u8],
    pub stride: usize,
    /// At most [`RUN`].
    pub count: usize,
}

/// Appends numbers to `out` in the layout `to`, until one raises any of `unusual`.
pub fn convert_run(
    source: &Source,
    to: &Layout,
    unusual: Flags,
    mut env: Rounder,
    out: &mut Vec<u8>,
) -> Progress {
    let (Some(from_format), Some(to_format)) = (source.layout.format(), to.format()) else {
        return Progress::default();
    };
    let images = &mut [0; RUN][..source.count];
    with_shape!(source.layout, order, size => for (index, image) in images.iter_mut().enumerate() {
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&source.bytes[index * source.stride..][..16]);
        *image = order.load(bytes, size);
    });
    let encoding = source.layout.encoding;
    images
        .iter_mut()
        .for_each(|image| *image = encoding.bits_of(*image));

    let progress = match from_format == to_format {
        true => Progress {
            done: images.len(),
            ..Progress::default()
        },
        false => {
            with_format!(from_format, F => with_format!(to_format, D => round::<F, D>(images, unusual, &mut env)))
        }
    };

    let (images, encoding) = (&mut images[..progress.done], to.encoding);
    images
        .iter_mut()
        .for_each(|bits| *bits = encoding.image_of(*bits));
    let start = out.len();
    out.resize(start + images.len() * to.size, 0);
    with_shape!(to, order, size => for (bytes, &image) in out[start..].chunks_exact_mut(size).zip(&*images) {
        bytes.copy_from_slice(&order.store(image, size)[..size]);
    });
    progress
}

#[inline(never)]
fn round<F: Float, D: Float>(numbers: &mut [u128], unusual: Flags, env: &mut Rounder) -> Progress {
    let mut progress = Progress::default();
    for bits in numbers {
        env.flags = Flags::empty();
        match convert::<F, D>(F::from_raw(*bits), env) {
            Ok(rounded) if !env.flags.intersects(unusual) => *bits = rounded.to_raw(),
            _ => break,
        }
        progress.rounded += u64::from(env.flags.contains(Flags::INEXACT));
        progress.first_rounded += usize::from(progress.rounded == 0);
        progress.done += 1;
    }
    progress
}
