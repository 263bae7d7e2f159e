fn main() {
    println!("{}", shop::amount_due(&[250, 700, 50]));
}
