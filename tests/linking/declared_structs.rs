//! Structs, nested arrays and narrow integers in the C header and the Rust declarations.

use crate::common::Status;
use crate::project::{Project, require_all};

const COMPILERS: [&str; 5] =
    ["gcc -std=c99", "gcc -std=gnu2x", "clang -std=c99", "g++ -std=gnu++20 -xc++", "clang -std=c++11 -xc++"];
const STRICT: &str = "-Wall -Wextra -Wundef -pedantic -Werror";

const TREES: &str = "
struct Tree { nodes: [Node; 2], grid: [[sbyte; 3]; 2], live: bool }
struct Node { feature: short, threshold: double, kids: [ushort; 2] }
struct Point { x: float, y: float, z: float }
struct Hidden { a: int }
extern fn unused(hidden: Hidden);
fn private(hidden: Hidden) {}
pub fn plant(node: Node, low: sbyte): Tree { return Tree { nodes: [node, node], grid: [[0, 0, 0], [0, 0, low]] }; }
pub fn grow(node: &Node, by: &const Point) { node.threshold *= by.z as double; }
pub fn flip(p: Point): Point { return Point { x: p.z, y: p.y, z: p.x }; }
pub fn last_kid(nodes: [const Node]): ushort { return nodes[len(nodes) - 1].kids[1]; }
pub fn fill(rows: [[[short; 3]; 2]], from: [const [double; 40]; 2]) { rows[0][1][2] = from[1][1] as short; }";

/// Names that C, C++ or Rust reserve or declare, and names that clash with each other.
const AWKWARD: &str = "
struct class { class: int, int8_t: sbyte, self: byte, type: int, _: int, si_class_: int, M_PI: int, u8: byte }
struct u8 { class: class, si_class_: class, u8: byte }
struct self { u8: u8, point: point }
struct point { point: int }
struct tm { time: time, FILE: int }
struct time { errno: int }
struct match { main: main, Option: Option, _: _ }
struct main { M_E: M_E }
struct M_E { defined: int }
struct Option { None: int }
struct _ { std: std }
struct std { a: int }
pub fn point(self: self): point { return point { point: self.u8.class.type + self.point.point }; }
pub fn class(tm: &const tm, match: [match]): int { return tm.time.errno; }";

fn expect_output(project: &Project, objects: &str, output: &str) {
    for compiler in COMPILERS {
        project.run(&format!("{compiler} {STRICT} host.c -xnone {objects} -o host"));
        assert_eq!(project.run("./host"), output, "{compiler}");
    }
}

#[test]
fn c_and_cpp_pass_structs() {
    let host = r#"
        #include <stdio.h>
        #include "trees.h"
        #include "trees.h"
        static const double FROM[2][40] = {{0}, {0, -300}};
        int main(void) {
            Node node = {-3, 1.5, {1, 65535}};
            struct Point point = {4, 5, 6};
            int16_t rows[1][2][3];
            struct Tree tree = plant(node, -7);
            point = flip(point);
            grow(&tree.nodes[1], &point);
            fill(rows, 1, FROM);
            printf("%d %g %d ", tree.nodes[0].feature, tree.nodes[1].threshold, tree.grid[1][2]);
            printf("%d %d", last_kid(tree.nodes, 2), rows[0][1][2]);
            return 0;
        }
"#;
    if require_all(&["gcc", "g++", "clang"]) {
        let project = Project::new(&[("trees.si", TREES), ("host.c", host)]);
        project.run("sic --emit=obj,header trees.si");
        assert!(!String::from_utf8(project.read("trees.h")).unwrap().contains("Hidden"));
        expect_output(&project, "trees.o", "-3 6 -7 65535 -300");
    }
}

#[test]
fn any_name_serves_in_c_and_cpp() {
    let host = r#"
        #include <errno.h>
        #include <math.h>
        #include <stdio.h>
        #include <time.h>
        #include "awkward.h"
        #include "awkward.h"
        int main(void) {
            static self both;
            si_tm_ when = {{9}, 0};
            struct point sum;
            both.u8.si_class__.type = 1;
            both.point.point = 2;
            sum = point(both);
            printf("%d %d", sum.point, si_class__(&when, 0, 0) + when.time.si_errno_);
            return 0;
        }
"#;
    if require_all(&["gcc", "g++", "clang"]) {
        let project = Project::new(&[("awkward.si", AWKWARD), ("host.c", host)]);
        project.run("sic --emit=obj,header awkward.si");
        expect_output(&project, "awkward.o", "3 18");
    }
}

#[test]
fn headers_share_a_struct_only_if_it_is_the_same() {
    let shared = "struct pair { a: Cell, b: int } struct Cell { n: int }";
    let maker = format!("{shared} pub fn pair(n: int): pair {{ return pair {{ a: Cell {{ n: n }}, b: 2 }}; }}");
    let user =
        format!("struct First {{ x: int }} {shared} pub fn sum(p: pair, f: &First): int {{ return p.a.n + p.b; }}");
    let other = "struct pair { a: Cell, b: int } struct Cell { n: uint } pub fn other(p: pair) {}";
    if !require_all(&["gcc", "g++", "clang"]) {
        return;
    }
    let project = Project::new(&[("maker.si", &maker), ("user.si", &user), ("other.si", other)]);
    ["maker", "user", "other"].iter().for_each(|name| _ = project.run(&format!("sic --emit=obj,header {name}.si")));
    let write_host = |first: &str, second: &str, call: &str| {
        let host = format!("#include \"{first}.h\"\n#include \"{second}.h\"\nint main(void) {{ return {call}; }}\n");
        std::fs::write(project.path("host.c"), host).unwrap();
    };
    // Whichever comes first has the name `pair`: the function, or the `typedef`.
    for (first, second, maker) in [("maker", "user", "pair"), ("user", "maker", "si_pair__")] {
        write_host(first, second, &format!("sum({maker}(-2), 0)"));
        expect_output(&project, "maker.o user.o", "");
    }
    write_host("user", "other", "0");
    for compiler in COMPILERS {
        let outcome = project.attempt(&format!("{compiler} -fsyntax-only host.c"));
        assert!(outcome.status == Status::Exit(1) && outcome.stderr_text().contains("redefinition"), "{outcome:?}");
    }
}

#[test]
fn rust_passes_structs_of_any_name() {
    let host = r#"
        //! A host.
        #![deny(missing_docs, unused, nonstandard_style, rust_2018_idioms)]
        /// Its items are public.
        pub mod shown { include!("library.rs"); }
        include!("library.rs");
        fn main() {
            let (mut rows, mut from) = ([[[0; 3]; 2]], [[0.0; 40]; 2]);
            from[1][1] = -300.0;
            unsafe {
                let mut tree = plant(Node { feature: -3, threshold: 1.5, kids: [1, 65535] }, -7);
                grow(&mut tree.nodes[1], &flip(Point { x: 4.0, y: 5.0, z: 6.0 }));
                fill(rows.as_mut_ptr(), 1, from.as_ptr());
                print!("{:?} {} {} {}", tree.nodes[1], tree.grid[1][2], last_kid(tree.nodes.as_ptr(), 2), rows[0][1][2]);
                let mut both: si_self_ = std::mem::zeroed();
                (both.u8.class.r#type, both.u8.class.si_self_, both.point.point) = (1, 0u8, 2);
                print!(" {:?}", point(both));
            }
        }"#;
    if !require_all(&["rustc", "cc"]) {
        return;
    }
    let library = format!("{TREES}{AWKWARD}");
    let project = Project::new(&[("library.si", &library), ("host.rs", host)]);
    project.run("sic --emit=staticlib library.si -o libmodel.a");
    let mut compiler = sic::Compiler::new(sic::Options::default()).unwrap();
    let declarations = compiler.compile(sic::Source::new("library.si", library), sic::Emit::RustDeclarations);
    std::fs::write(project.path("library.rs"), declarations.unwrap()).unwrap();
    project.run("rustc --edition=2024 -Dwarnings host.rs -L. -lstatic=model");
    let node = "Node { feature: -3, threshold: 6.0, kids: [1, 65535] }";
    assert_eq!(project.run("./host"), format!("{node} -7 65535 -300 point {{ point: 3 }}"));
}
