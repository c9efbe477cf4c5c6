//! Putting the data that is named most within reach of the base registers.

use std::collections::HashMap;

use super::data::Data;
use super::resolve::{Object, Place, Places};
use super::route::{Bases, NEAR_BYTES, Route};
use super::text::Text;
use super::{Error, Order, Saving};
use crate::Profile;

/// An immediate that names data.
struct Use {
    word: u32,
    piece: usize,
    offset: u32,
    weight: f64,
}

/// Places the data again, unless the order of the inputs is as good.
pub fn improve(
    order: Order,
    objects: &[Object],
    places: &Places,
    text: &Text,
    data: &mut Data,
    bases: Bases,
) -> Result<Option<Saving>, Error> {
    let profile = match order {
        Order::Input => return Ok(None),
        Order::References => None,
        Order::Profile(profile) => Some(profile),
    };
    let uses = uses(objects, places, text, profile)?;
    let (stored, weighted) = cost(&uses, data, bases);
    let address = data.range().start;
    data.place(address, &by_density(&uses, data))?;
    let (mut new_stored, mut new_weighted) = cost(&uses, data, bases);
    if new_weighted >= weighted {
        data.place_in_input_order(address)?;
        (new_stored, new_weighted) = (stored, weighted);
    }
    let executed = profile.map(|_| (weighted - new_weighted).round() as u64);
    Ok(Some(Saving {
        stored: stored - new_stored,
        executed,
    }))
}

fn uses(
    objects: &[Object],
    places: &Places,
    text: &Text,
    profile: Option<&Profile>,
) -> Result<Vec<Use>, Error> {
    let (mut uses, mut sharing) = (Vec::new(), HashMap::<_, Vec<usize>>::new());
    for (number, index, relocation) in text.immediates(objects) {
        if let Some(symbol) = relocation.symbol
            && let Place::Data { piece, offset, .. } = places.get(number, symbol)
        {
            if profile.is_some() {
                let name = objects[number].file.symbols[symbol as usize].name;
                sharing
                    .entry((name, relocation.addend))
                    .or_default()
                    .push(uses.len());
            }
            let offset = offset.wrapping_add(relocation.addend);
            uses.push(Use {
                word: text.word(index),
                piece: piece as usize,
                offset,
                weight: 1.0,
            });
        }
    }
    if let Some(profile) = profile {
        // A profile does not tell apart the instructions that name one place.
        for ((name, addend), sharers) in sharing {
            let weight = profile.count(&Profile::key(name, addend)) as f64 / sharers.len() as f64;
            sharers
                .into_iter()
                .for_each(|sharer| uses[sharer].weight = weight);
        }
        if !profile.is_empty() && uses.iter().all(|one| one.weight == 0.0) {
            return Err(Error::ForeignProfile);
        }
    }
    Ok(uses)
}

/// The instructions that the uses need inserted: their number, and their weight.
fn cost(uses: &[Use], data: &Data, bases: Bases) -> (i64, f64) {
    uses.iter().fold((0, 0.0), |(count, weight), one| {
        let address = data.pieces[one.piece].address.wrapping_add(one.offset);
        let inserted = Route::to(address, bases).inserted(one.word);
        (
            count + i64::from(inserted),
            weight + one.weight * f64::from(inserted),
        )
    })
}

/// The pieces with the most weight per byte, as many as fit within reach; then the rest, zeros last.
fn by_density(uses: &[Use], data: &Data) -> Vec<usize> {
    let mut weights = vec![0.0; data.pieces.len()];
    uses.iter().for_each(|one| weights[one.piece] += one.weight);
    let density = |piece: usize| weights[piece] / f64::from(data.pieces[piece].size.max(1));
    let mut order: Vec<_> = (0..weights.len()).collect();
    order.sort_by(|&a, &b| density(b).total_cmp(&density(a)));
    let mut free = 0;
    let (mut near, mut rest): (Vec<_>, Vec<_>) = order.into_iter().partition(|&index| {
        let piece = &data.pieces[index];
        let end = piece.next_address(free) + u64::from(piece.size);
        let fits = weights[index] > 0.0 && end <= NEAR_BYTES.into();
        free = if fits { end } else { free };
        fits
    });
    rest.sort_by_key(|&piece| data.pieces[piece].bytes.is_none());
    near.append(&mut rest);
    near
}
