fn main() {
    sic::Build::new().file("price.si").file("total.si").compile("pricing");
}
