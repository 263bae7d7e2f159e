//! Opcodes that Si source does not reach on this target.

use crate::{each, run_ir};

#[test]
fn high_products_are_exact() {
    let edges = [0, 1, u64::MAX, 1 << 63, (1 << 63) - 1, 0xFFFF_FFFF, 1 << 32, 0x9E37_79B9_7F4A_7C15];
    let (mut body, mut expected) = (String::new(), String::new());
    for (at, (a, b)) in edges.iter().flat_map(|&a| edges.map(|b| (a, b))).enumerate() {
        body += &format!("%a{at} = const_ulong {a}\n%b{at} = const_ulong {b}\ncall both(%a{at}, %b{at})\n");
        let signed = i128::from(a as i64) * i128::from(b as i64);
        expected += &format!("{}\n{}\n", (u128::from(a) * u128::from(b)) >> 64, signed >> 64);
    }
    let text = format!(
        "fn both(a: ulong, b: ulong) {{
            %a = param a
            %b = param b
            %unsigned = mul_high %a, %b
            call out(%unsigned)
            %x = convert long %a
            %y = convert long %b
            %signed = mul_high %x, %y
            tail_call out(%signed)
        }}
        fn main(): int {{\n{body}%zero = const_int 0\nreturn %zero\n}}\n"
    );
    assert_eq!(run_ir(&text).expect_success().stdout_text(), expected);
}

#[test]
fn parameter_keeps_its_first_value_after_a_store() {
    let text = "fn f(x: int) {
            %first = param x
            %loaded = load x
            %nine = const_int 9
            store %nine, x
            call out(%first)
            call out(%loaded)
            %now = load x
            tail_call out(%now)
        }
        fn main(): int {
            %zero = const_int 0
            call f(%zero)
            return %zero
        }\n";
    assert_eq!(run_ir(text).expect_success().stdout_text(), "0\n0\n9\n");
}

#[test]
fn copy_moves_exactly_its_bytes() {
    let text = each(200, |i| char::from(b'!' + i as u8 % 90).to_string().replace(['"', '\\'], "-"));
    for (size, to) in [1, 7, 13, 64, 65, 99].into_iter().flat_map(|size| [(size, 0), (size, 1)]) {
        let program = format!(
            "struct All {{ bytes: [byte; 200] }}
            struct Part {{ bytes: [byte; {size}] }}
            fn copy(all: &All, to: int) {{
                %all = load all
                %at = load to
                %to = element %all, %at, {size}
                copy %to, %all, Part
                return
            }}
            fn main(): int {{
                %local = array_address 16, 200
                %text = string_address \"{text}\"
                copy %local, %text, All
                copy %local, %local, Part
                %to = const_int {to}
                call copy(%local, %to)
                %length = const_int 200
                call print(%local, %length)
                return %to
            }}\n"
        );
        let expected = [&text[..to * size], &text[..size], &text[(to + 1) * size..]].concat();
        assert_eq!(run_ir(&program).stdout_text(), expected);
    }
}

#[test]
fn zero_clears_exactly_its_bytes() {
    let fill = each(160, |i| format!("%i{i} = const_int {i}\nstore_element %base, %i{i}, %dot\n"));
    for count in [0, 1, 7, 13, 128, 131] {
        let text = format!(
            "fn main(): int {{\n%base = array_address 16, 160\n%dot = const_byte 46\n{fill}%from = element %base, %i3, 1\n\
             %count = const_ulong {count}\nzero %from, %count\ncall print(%base, %i159)\nreturn %i0\n}}\n"
        );
        assert_eq!(run_ir(&text).stdout_text(), format!("...{}{}", "\0".repeat(count), ".".repeat(156 - count)));
    }
}
