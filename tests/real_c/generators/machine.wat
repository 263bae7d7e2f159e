;; What sic's own modules never use: tables, several results, growing memory, and traps that the host survives.
(module
  (type $binary (func (param i64 i64) (result i64)))
  (memory 1 4)
  (data (i32.const 8) "\80\ff\01\fe\7f\00\c0\ff")
  (table 7 funcref)
  (elem (i32.const 0) $divide $rotate $count $truncate $load $split)

  (func $divide (type $binary) (i64.div_s (local.get 0) (local.get 1)))
  (func $rotate (type $binary)
    (i64.xor (i64.rotl (local.get 0) (local.get 1))
             (i64.extend_i32_s (i32.rotr (i32.wrap_i64 (local.get 0)) (i32.wrap_i64 (local.get 1))))))
  (func $count (type $binary)
    (i64.add (i64.shl (i64.clz (local.get 0)) (i64.const 16))
             (i64.add (i64.shl (i64.ctz (local.get 1)) (i64.const 8)) (i64.popcnt (local.get 0)))))
  (func $truncate (type $binary)
    (i64.trunc_f64_u (f64.nearest (f64.div (f64.convert_i64_u (local.get 0))
                                           (f64.promote_f32 (f32.convert_i64_s (local.get 1)))))))
  (func $load (type $binary)
    (i64.store16 offset=11 (i32.const 0) (local.get 1))
    (i64.load32_s (i32.wrap_i64 (local.get 0))))
  (func $split (param i64) (result i32 f64)
    (i32.extend8_s (i32.wrap_i64 (local.get 0)))
    (f64.copysign (f64.sqrt (f64.abs (f64.convert_i64_s (local.get 0)))) (f64.reinterpret_i64 (local.get 0))))
  (func $endless (param i64) (result i64)
    (i64.store (i32.const 16) (call $endless (i64.load (i32.const 16))))
    (local.get 0))

  (func (export "apply") (param $which i32) (param $a i64) (param $b i64) (result i64)
    (block $indirect
      (block $split
        (block $grow
          (block $endless (br_table $split $grow $endless $indirect (local.get $which)))
          (return (call $endless (local.get $a))))
        (return (i64.extend_i32_s (memory.grow (i32.wrap_i64 (local.get $a))))))
      (call $split (local.get $a))
      (return (i64.extend_i32_u (i32.add (i32.trunc_sat_f64_s)))))
    (call_indirect (type $binary) (local.get $a) (local.get $b) (i32.sub (local.get $which) (i32.const 3)))))
