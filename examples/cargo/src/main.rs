include!(concat!(env!("OUT_DIR"), "/pricing.rs"));

fn main() {
    let prices = [250, 700, 50];
    // SAFETY: the pointer and the length are those of `prices`.
    let due = unsafe { with_tax(total(prices.as_ptr(), prices.len() as i32)) };
    println!("{due}");
}
