//! `Sic.cmake`, in the example and in projects made from its files.

use std::fs;

use crate::Example;
use crate::common::{Outcome, Status, require, run};

const GENERATORS: [&str; 2] = ["Unix Makefiles", "Ninja"];
const BUILD: &[&str] = &["cmake", "--build", "build", "-j4"];

fn has_tools() -> bool {
    ["cmake", "make", "ninja", "cc", "c++"].into_iter().all(require)
}

/// The example's sources, with another `CMakeLists.txt`.
fn project(languages: &str, commands: &str) -> Example {
    let example = Example::copy("cmake");
    let start = format!("cmake_minimum_required(VERSION 3.21)\nproject(shop {languages})");
    example.write("CMakeLists.txt", &format!("{start}\ninclude(../../cmake/Sic.cmake)\n{commands}\n"));
    example
}

fn configure(example: &Example, generator: &str) -> Outcome {
    run(&mut example.command(&["cmake", "-B", "build", "-G", generator]))
}

#[test]
fn example() {
    if !has_tools() {
        return;
    }
    for (generator, build_type, executable) in [
        ("Unix Makefiles", "", "build/shop"),
        ("Ninja", "Release", "build/shop"),
        ("Ninja Multi-Config", "", "build/Debug/shop"),
    ] {
        let example = Example::copy("cmake");
        let build_type = format!("-DCMAKE_BUILD_TYPE={build_type}");
        run(&mut example.command(&["cmake", "-B", "build", "-G", generator, &build_type])).expect_success();
        example.check_rebuilds(BUILD, executable, &["main.c.o"]);
    }
}

#[test]
fn a_deleted_header_is_made_again() {
    if !has_tools() {
        return;
    }
    for generator in GENERATORS {
        let example = Example::copy("cmake");
        configure(&example, generator).expect_success();
        example.written_by(BUILD);
        fs::remove_file(example.folder.join("build/pricing.sic/price.h")).unwrap();
        assert_eq!(example.written_by(BUILD), ["main.c.o", "shop"], "{generator}");
    }
}

#[test]
fn a_library_of_only_si_makes_its_header() {
    if !has_tools() {
        return;
    }
    for generator in GENERATORS {
        let commands = "add_library(pricing STATIC)\nsic_target_sources(pricing price.si)\nenable_language(C)";
        let example = project("NONE", commands);
        configure(&example, generator).expect_success();
        example.written_by(BUILD);
        let header = fs::read_to_string(example.folder.join("build/pricing.sic/price.h")).unwrap();
        assert!(header.contains("with_tax"), "{generator}");
    }
}

#[test]
fn cxx_settings_do_not_meet_a_c_file() {
    if !has_tools() {
        return;
    }
    let commands = "add_subdirectory(in_c)
        add_compile_options(-Werror -fno-rtti)
        set(CMAKE_UNITY_BUILD ON)
        add_library(pricing SHARED)
        sic_target_sources(pricing price.si)
        add_executable(shop main.cpp)
        sic_target_sources(shop total.si)
        target_precompile_headers(shop PRIVATE <vector>)
        target_link_libraries(shop pricing)
        add_library(thrower STATIC thrower.cpp)
        add_executable(only_si)
        sic_target_sources(only_si only.si)
        target_link_libraries(only_si thrower)";
    for (languages, generator) in ["CXX", "C CXX"].into_iter().zip(GENERATORS) {
        let example = project(languages, commands);
        fs::rename(example.folder.join("main.c"), example.folder.join("main.cpp")).unwrap();
        example.write("in_c/CMakeLists.txt", "project(in_c C)");
        example.write("only.si", "extern fn caught(): int; fn main(): int { out(caught()); return 0; }");
        example.write("thrower.cpp", "extern \"C\" int caught() { try { throw 7; } catch (int n) { return n; } }");
        configure(&example, generator).expect_success();
        example.written_by(BUILD);
        assert_eq!(example.output_of("build/shop") + &example.output_of("build/only_si"), "1200\n7\n", "{languages}");
    }
}

#[test]
fn generated_sources_and_imports_are_made_first() {
    if !has_tools() {
        return;
    }
    // The rules come last, and the import's is slow, so that a compile which does not wait for it fails.
    let commands = r#"add_executable(shop main.c)
        sic_target_sources(shop price.si IMPORT_DIRS "${CMAKE_CURRENT_BINARY_DIR}")
        sic_target_sources(shop made/total.si beside.si)
        sic_target_sources(shop "${CMAKE_CURRENT_BINARY_DIR}/for$<CONFIG>/each.si")
        target_sources(shop PRIVATE rates.si)
        file(GENERATE OUTPUT "for$<CONFIG>/each.si" CONTENT "")
        set(here "${CMAKE_CURRENT_SOURCE_DIR}")
        add_custom_command(OUTPUT rates.si DEPENDS rates.in COMMAND sleep 0.3 COMMAND cp "${here}/rates.in" rates.si)
        add_custom_command(OUTPUT made/total.si COMMAND mkdir -p made COMMAND cp "${here}/total.in" made/total.si)
        add_custom_command(OUTPUT "${here}/beside.si" COMMAND touch "${here}/beside.si")"#;
    for generator in GENERATORS {
        let example = project("C", commands);
        for stem in ["rates", "total"].map(|stem| example.folder.join(stem)) {
            fs::rename(stem.with_extension("si"), stem.with_extension("in")).unwrap();
        }
        configure(&example, generator).expect_success();
        example.written_by(BUILD);
        assert_eq!(example.output_of("build/shop"), "1200\n", "{generator}");
        example.edit("rates.in", "20", "25");
        assert_eq!(example.written_by(BUILD), ["price.o", "shop"], "{generator}");
        assert_eq!(example.output_of("build/shop"), "1250\n", "{generator}");
        assert_eq!(example.written_by(BUILD), [""; 0], "{generator}");
    }
}

#[test]
fn a_target_that_would_drop_the_objects_is_refused() {
    if !has_tools() {
        return;
    }
    for kind in ["OBJECT", "INTERFACE"] {
        let example = project("NONE", &format!("add_library(pricing {kind})\nsic_target_sources(pricing price.si)"));
        let outcome = configure(&example, "Ninja");
        let is_named = outcome.stderr_text().contains(&format!("pricing has the type {kind}_LIBRARY"));
        assert!(outcome.status == Status::Exit(1) && is_named, "{outcome:?}");
    }
}
