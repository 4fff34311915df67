//! A mock of a credit bureau. The last three digits of a social security number are its score, and `000` has no file.
//!
//! | The number starts with | The bureau |
//! | --- | --- |
//! | 901 | is slow |
//! | 902 | fails on the first attempt |
//! | 903 | always fails |
//! | 904 | never answers |

use std::{future, time::Duration};

use tokio::time::sleep;

pub async fn score(ssn: &str, attempt: u32) -> Result<Option<u16>, &'static str> {
    match (ssn.get(..3), attempt) {
        (Some("901"), _) => sleep(Duration::from_millis(300)).await,
        (Some("902"), 1) | (Some("903"), _) => return Err("it is out of service"),
        (Some("904"), _) => future::pending().await,
        _ => sleep(Duration::from_millis(5)).await,
    }
    let digits = ssn.get(ssn.len().saturating_sub(3)..);
    Ok(digits.and_then(|digits| digits.parse().ok()).filter(|&score| score > 0))
}
