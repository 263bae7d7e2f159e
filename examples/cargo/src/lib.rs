mod pricing {
    include!(concat!(env!("OUT_DIR"), "/pricing.rs"));
}

/// The sum of `prices` with tax, in cents.
pub fn amount_due(prices: &[i32]) -> i32 {
    let len = prices.len().try_into().expect("too many prices");
    // SAFETY: the pointer and the length are those of `prices`.
    unsafe { pricing::with_tax(pricing::total(prices.as_ptr(), len)) }
}
