//! Sums with no rounding and no overflow, so that what was added can be taken out again.

use smallvec::SmallVec;

/// A sum of integers, in 192 bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Whole {
    low: u128,
    high: i64,
}

impl Whole {
    pub fn add(&mut self, magnitude: u128, negative: bool) {
        let (low, carried) =
            if negative { self.low.overflowing_sub(magnitude) } else { self.low.overflowing_add(magnitude) };
        self.low = low;
        self.high += i64::from(carried) * if negative { -1 } else { 1 };
    }

    pub fn value<T: TryFrom<u128> + TryFrom<i128>>(self) -> Option<T> {
        match self.high {
            0 => T::try_from(self.low).ok(),
            -1 if self.low.cast_signed() < 0 => T::try_from(self.low.cast_signed()).ok(),
            _ => None,
        }
    }
}

const DIGIT_BITS: u32 = 32;
/// The smallest float is 2 to the power of minus this.
const SCALE: i32 = 1074;

/// A sum of floats, as a multiple of the smallest one, in sparse digits that need not carry.
/// Values of like size share a digit or two, which keeps a small group small.
#[derive(Clone, Default)]
pub(super) struct Exact {
    /// Each digit's position and value, lowest first.
    digits: SmallVec<[(u8, i128); 2]>,
    nans: u32,
    infinities: [u32; 2],
}

impl Exact {
    pub fn add(&mut self, value: f64, sign: i32) {
        if !value.is_finite() {
            let count = if value.is_nan() { &mut self.nans } else { &mut self.infinities[usize::from(value < 0.0)] };
            *count = count.wrapping_add_signed(sign);
            return;
        }
        let (fraction, exponent) = (value.to_bits() & ((1 << 52) - 1), (value.to_bits() >> 52) as u32 & 0x7FF);
        let (mantissa, shift) = if exponent == 0 { (fraction, 0) } else { (fraction | 1 << 52, exponent - 1) };
        let position = (shift / DIGIT_BITS) as u8;
        let amount =
            (i128::from(mantissa) << (shift % DIGIT_BITS)) * i128::from(if value < 0.0 { -sign } else { sign });
        match self.digits.binary_search_by_key(&position, |digit| digit.0) {
            Ok(at) if self.digits[at].1 == -amount => drop(self.digits.remove(at)),
            Ok(at) => self.digits[at].1 += amount,
            Err(at) if amount != 0 => self.digits.insert(at, (position, amount)),
            Err(_) => {}
        }
    }

    /// The sum, rounded once by `round`, which converts an integer to the float type in use.
    pub fn value(&self, round: impl FnOnce(i128) -> f64) -> f64 {
        match (self.nans, self.infinities) {
            (0, [0, 0]) => {}
            (0, [_, 0]) => return f64::INFINITY,
            (0, [0, _]) => return f64::NEG_INFINITY,
            _ => return f64::NAN,
        }
        let Some(&(mut position, mut top)) = self.digits.first() else { return 0.0 };
        // Carry upwards, leaving plain digits below a signed top.
        let mut below = SmallVec::<[u32; 8]>::new();
        for &(next, amount) in &self.digits[1..] {
            while position < next {
                below.push(top as u32);
                top >>= DIGIT_BITS;
                position += 1;
            }
            top += amount;
        }
        while top.unsigned_abs() < 1 << 90
            && let Some(digit) = below.pop()
        {
            top = top << DIGIT_BITS | i128::from(digit);
            position -= 1;
        }
        // What is left lies far below the last bit of a float, and only breaks ties.
        top |= i128::from(below.iter().any(|&digit| digit != 0));
        let exponent = i32::from(position) * DIGIT_BITS as i32 - SCALE;
        round(top) * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2)
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(u64::from((exponent + 1023).cast_unsigned()) << 52)
}
