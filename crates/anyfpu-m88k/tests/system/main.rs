//! The 88200 and the timing model.

mod cmmu;
mod coherence;
mod timing;
