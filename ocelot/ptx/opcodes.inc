// The instruction table: OPCODE(enumerator, spelling, effect, clauses). The parser, the verifier
// and docs/ptx.md all follow it, and tests/command/validity_test.cpp compares it with ptxas.
//
// Clauses are separated by `;`. An instruction is valid if it fits a form and breaks no rule.
//
// A form is `suffixes = operands`, or `suffixes = operands : needs`.
//   Suffixes: `a|b` is one of these, and a final `?` makes it optional. `$name` is a SET below.
//     Types count in order; modifiers may come in any order, except that `^a` precedes all other
//     suffixes and `a<` precedes the next in the list.
//   Operands are separated by spaces, and `>` marks a result. Each is one of
//     0, 1, 2   a value of the instruction's first, second or third type
//     w         a value twice as wide as the first type
//     u32, ...  a value of that type
//     []        an address
//     [t]       an address in tensor memory, which may be followed by `?a|b` as below
//     [*]       a texture or surface handle, or the address of a tensor map, with coordinates
//     label     a label
//     _         a result that must be the sink `_`
//     ...       all remaining operands, which are checked elsewhere
//   A value's type may be followed, in this order, by
//     +         the register may be wider than the type
//     v, *N, /  a vector: of as many elements as `.vN` says, of N elements (any number if N is left
//               out, and with `*n` what fragmentLengthOf says), or of elements whose widths add up
//               to the type's
//     %, #, _   it must be a register; it must be a constant; it may be the sink `_`
//     (4|8)     a constant must be one of these. `0-15` is a range, and `0-64/8` one in steps of 8
//     &, &&     the result may be, or must be, paired with a predicate, as in `r|p`
//     ?, ?a|b   the operand is optional; it is there exactly if one of these modifiers is
//
// A rule is `condition : needs`. Both are lists, in which `a|b` means that one of these suffixes is
// written, and `-a|b` that none is. A rule with no condition always applies. Needs may also be
//     sm_80 7.0   this target or a later one, and this PTX version or a later one
//     sm_100f     a target of this family whose name ends in `a` or `f`. `sm_90a` is only itself
//     or          what follows is an alternative target and version
//     until       what follows is the target and version from which on the instruction is invalid
//   ptxas lets some things pass that the manual does not define. Two words say where, so that
//   Ocelot refuses them as unsupported rather than as invalid:
//     more        suffixes that fit no form
//     lax         operands that fit no form
//
// For example, `wide u16|u32|s16|s32 = >w 0 0 w` for `mad` allows `mad.wide.u32 d, a, b, c` with
// 64-bit d and c and 32-bit a and b, and `f64 : -ftz` forbids `mad.rn.ftz.f64`.
//
// Opcodes with no clauses exist only in the kernel IR.

#ifdef SET
// SET(name, text): what `$name` stands for. First, sets of suffixes.
SET("int", "u16|u32|u64|s16|s32|s64")
SET("int32", "u32|u64|s32|s64")
SET("integer", "u8|s8|$int")
SET("bits", "b16|b32|b64")
SET("data", "$bits|$int|f32|f64")
SET("half", "f16|f16x2|bf16|bf16x2")
SET("bfloat", "bf16|bf16x2")
SET("bytes", "u8x4|s8x4")
SET("fp8", "e4m3|e5m2")
SET("fp8x2", "e4m3x2|e5m2x2")
SET("tiny", "e2m1x2|e2m3x2|e3m2x2")
SET("quad", "e2m1x4|e2m3x4|e3m2x4|e4m3x4|e5m2x4")
SET("memory", "b8|u8|s8|$data|b128")
SET("word", "b32|u32|s32|f32")
SET("double", "b64|u64|s64|f64")
SET("rnd", "rn|rz|rm|rp")
SET("irnd", "rni|rzi|rmi|rpi")
SET("unsigned", "lo|ls|hi|hs")
SET("unordered", "equ|neu|ltu|leu|gtu|geu|num|nan")
SET("ordered", "eq|ne|lt|le|gt|ge")
SET("fcmp", "$ordered|$unordered")
SET("cmp", "$fcmp|$unsigned")
SET("class", "finite|infinite|number|notanumber|normal|subnormal")
SET("vec", "v2|v4|v8")
SET("scope", "cta|cluster|gpu|sys")
SET("block", "shared|shared::cta")
SET("shared", "$block|shared::cluster")
SET("param", "param|param::entry|param::func")
SET("private", "const|local|$param")
SET("space", "global|$private|$shared")
SET("window", "global|const|local|param|param::entry|$shared")
SET("phase", "phase_type::primary|phase_type::conditional")
SET("cache", "ca|cg|cs|lu|cv|wb|wt")
SET("evict1", "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate")
SET("evict2", "L2::evict_normal|L2::evict_first|L2::evict_last")
SET("prefetch", "L2::64B|L2::128B|L2::256B")
SET("hints", "$evict1? $evict2? L2::cache_hint?")
SET("atomic", "relaxed|acquire|release|acq_rel? $scope? global|$shared?")
SET("reduction", "relaxed|release? $scope? global|$shared? L2::cache_hint?")
SET("video", "u32|s32 u32|s32 u32|s32 sat?")
SET("vset", "u32|s32 u32|s32 $ordered")
SET("surface", "1d|2d|3d|a1d|a2d")
SET("texture", "$surface|cube|acube")
SET("texel", "u32|s32|f16|f32")
SET("outside", "trap|clamp|zero")
SET("layout", "width|height|depth|array_size|channel_data_type|channel_order")

// Operands and targets that many forms share
SET("Policy", "u64?L2::cache_hint")
SET("Barrier", "u32(0-15)")
SET("Threads", "u32(0-4294967264/32)")
SET("Arrivals", "u32(1-4294967295)")
SET("Blackwell", "sm_100f or sm_101f or sm_110f or sm_120f")
SET("PackedBytes", "sm_107f 9.4 or sm_120f 9.2")

// Clauses that several opcodes share. `Everywhere` applies to all.
SET("Everywhere",
    "$bfloat : sm_80 7.0 lax; b128 : sm_70 8.3; b128 sys : 8.4; f32x2 : sm_100 8.6;"
    "u16x2|s16x2 : sm_90 8.0; relu|NaN : sm_80 7.0; shared::cta -global : 7.8;"
    "cluster|shared::cluster : sm_90 7.8; param::entry|param::func : 8.3;"
    "weak|relaxed|acquire|release|acq_rel : sm_70 6.0; L2::cache_hint : sm_80 7.4;"
    "$prefetch : sm_75 7.4; L2::256B : sm_80; $class|$ignored|b8x16|b6x16_p32|b4x16_p64 : more")
SET("Carry", "cc u64|s64 : 4.3; u16|s16|sat : more")
SET("Arithmetic",
    "f64|$bfloat -f32 : -ftz|sat; f32x2 : -sat; f16|f16x2 : sm_53 4.2; cc u64|s64 : 4.3")
SET("Comparison", "ftz : f16|f16x2|f32; $bfloat : -ftz sm_90 7.8; f16|f16x2 : sm_53 4.2")
SET("Extremum",
    "$int|u16x2|s16x2|f64 = >0 0 0; relu s32|s16x2 = >0 0 0 : sm_90 8.0;"
    "u8x4 = >0 0 0 : $PackedBytes; relu? s8x4 = >0 0 0 : $PackedBytes;"
    "ftz? NaN? f32|$half = >0 0 0; ftz? NaN? xorsign abs f32|$half = >0 0 0 : sm_86 7.2;"
    "ftz? NaN? abs? f32 = >0 0 0 0 : sm_100 8.8; $half : sm_80 7.0; $bfloat : -ftz")
SET("Access",
    "relaxed|acquire|release : $scope -$cache|$private; $scope : relaxed|acquire|release;"
    "volatile : -$cache|$private|$evict1|L2::cache_hint; $evict1 : -$cache sm_70 7.4;"
    "$evict1|L2::cache_hint|$prefetch : -$private|$shared;"
    "mmio : relaxed sys -$shared|$vec|$evict1|L2::cache_hint|$prefetch sm_70 8.2;"
    "b128 : -$vec; $double : -v8; $evict2 : $word|$double v4|v8; $evict2 $word : v8;"
    "v8 $word : -$private|$shared sm_100 8.8; v4 $double : -$private|$shared sm_100 8.8")
SET("Atomic",
    ": lax; $scope : sm_60 5.0; L2::cache_hint : -$shared; $vec : -$shared sm_90 8.1;"
    "and|or|xor|min|max b64|u64|s64 : sm_32 3.1; f64 : sm_60 5.0; f16x2 : sm_60 6.2;"
    "b16|f16 : sm_70 6.3; $bfloat|b128 : sm_90 7.8; min|max $half : $vec; f16x2|bf16x2 : -v8")
SET("Mbarrier",
    ": sm_80 7.0; $scope : relaxed|acquire|release 8.0; relaxed|acquire|release : $scope")
SET("Arrive",
    "release|relaxed? cta|cluster? $block? b64 = >u64_ [];"
    "release|relaxed? cta|cluster? $block? b64 = >u64_ [] $Arrivals : sm_90 7.8;"
    "noComplete release? cta? $block? b64 = >u64_ [] $Arrivals;"
    "^expect_tx release|relaxed? cta|cluster? $block? b64 = >u64_ [] u32 : sm_90 8.0;"
    "^expect_tx release|relaxed? cta|cluster? shared::cluster b64 = _ [] u32 : 8.0;"
    "release|relaxed? cta|cluster? shared::cluster b64 = _ [] $Arrivals? : 8.0;"
    "$Mbarrier; relaxed : sm_90 8.6; : lax")
SET("Simd", ": sm_30 3.0; sat : -add")
#endif

// Arithmetic
OPCODE(Add, "add", Pure,
       "$int|u16x2|s16x2 = >0 0 0; sat s32 = >0 0 0; cc $int32 = >0 0 0;"
       "sat? $bytes = >0 0 0 : $PackedBytes; sat u32|u16x2|s16x2 = >0 0 0 : $PackedBytes;"
       "$rnd? ftz? sat? f32|f32x2|f64 = >0 0 0; rn? ftz? sat? $half = >0 0 0;"
       "$rnd? sat? f32 f16 = >0 1 0 : sm_100 8.6; $rnd? sat? f32 bf16 = >0 b16 0 : sm_100 8.6;"
       "$Arithmetic; $bfloat : sm_90 7.8")
OPCODE(Sub, "sub", Pure,
       "$int = >0 0 0; sat s32 = >0 0 0; cc $int32 = >0 0 0; sat? $bytes = >0 0 0 : $PackedBytes;"
       "$rnd? ftz? sat? f32|f32x2|f64 = >0 0 0; rn? ftz? sat? $half = >0 0 0;"
       "$rnd? sat? f32 f16 = >0 1 0 : sm_100 8.6; $rnd? sat? f32 bf16 = >0 b16 0 : sm_100 8.6;"
       "$Arithmetic; $bfloat : sm_90 7.8")
OPCODE(Mul, "mul", Pure,
       "^lo|hi $int = >0 0 0; ^wide u16|u32|s16|s32 = >w 0 0;"
       "$rnd? ftz? sat? f32|f32x2|f64 = >0 0 0; rn? ftz? sat? $half = >0 0 0;"
       "$Arithmetic; $bfloat : sm_90 7.8")
OPCODE(Mad, "mad", Pure,
       "^lo|hi $int = >0 0 0 0; ^wide u16|u32|s16|s32 = >w 0 0 w; ^hi sat s32 = >0 0 0 0;"
       "^lo|hi cc $int32 = >0 0 0 0 : 3.0; $rnd? ftz? sat? f32|f64 = >0 0 0 0;"
       "$Arithmetic; f64 : $rnd; f32 -$rnd : until sm_20 3.2")
OPCODE(Fma, "fma", Pure,
       "$rnd ftz? sat? f32|f32x2|f64 = >0 0 0 0; rn ftz? sat|relu? $half = >0 0 0 0;"
       "rn oob relu? $half = >0 0 0 0 : sm_90 8.1; oob sat : more;"
       "$rnd sat? f32 f16|bf16 = >0 1 1 0 : sm_100 8.6; $Arithmetic; $bfloat : more")
OPCODE(Div, "div", Pure,
       "$int = >0 0 0; approx|full|$rnd ftz? f32 = >0 0 0; $rnd f64 = >0 0 0")
OPCODE(Rem, "rem", Pure, "$int = >0 0 0")
OPCODE(Abs, "abs", Pure,
       "s16|s32|s64|f64|$bfloat = >0 0; ftz? f32 = >0 0; ftz? f16|f16x2 = >0 0 : sm_53 6.5")
OPCODE(Neg, "neg", Pure,
       "s16|s32|s64|f64|$bfloat = >0 0; ftz? f32 = >0 0; ftz? f16|f16x2 = >0 0 : sm_53 6.0;"
       "s8x4 = >0 0 : $PackedBytes")
OPCODE(Min, "min", Pure, "$Extremum")
OPCODE(Max, "max", Pure, "$Extremum")
OPCODE(Addc, "addc", Pure, "cc? $int32 = >0 0 0; $Carry")
OPCODE(Subc, "subc", Pure, "cc? $int32 = >0 0 0; $Carry")
OPCODE(Madc, "madc", Pure, "^lo|hi cc? $int32 = >0 0 0 0 : 3.0; $Carry")
OPCODE(Clmad, "clmad", Pure, "lo|hi u64 = >0 0 0 0 : sm_80 9.3")
OPCODE(Mul24, "mul24", Pure, "^lo|hi u32|s32 = >0 0 0")
OPCODE(Mad24, "mad24", Pure, "^lo|hi u32|s32 = >0 0 0 0; ^hi sat s32 = >0 0 0 0")
OPCODE(Sad, "sad", Pure, "$int = >0 0 0 0")
OPCODE(Dp4a, "dp4a", Pure, "u32|s32 u32|s32 = >u32 0 1 u32 : sm_61 5.0")
OPCODE(Dp2a, "dp2a", Pure, "^lo|hi u32|s32 u32|s32 = >u32 0 1 u32 : sm_61 5.0")

// Floating-point functions
OPCODE(Testp, "testp", Pure, "$class f32|f64 = >pred 0; -$class : more")
OPCODE(Copysign, "copysign", Pure, "f32|f64 = >0 0 0")
OPCODE(Rcp, "rcp", Pure, "approx|$rnd ftz? f32|f64 = >0 0; approx f64 : ftz")
OPCODE(Sqrt, "sqrt", Pure, "approx|$rnd ftz? f32 = >0 0; $rnd f64 = >0 0")
OPCODE(Rsqrt, "rsqrt", Pure, "approx ftz? f32|f64 = >0 0; ftz f64 : 4.0")
OPCODE(Sin, "sin", Pure, "approx ftz? f32 = >0 0; approx 2pi ftz f32 = >0 0 : 9.5")
OPCODE(Cos, "cos", Pure, "approx ftz? f32 = >0 0; approx 2pi ftz f32 = >0 0 : 9.5")
OPCODE(Lg2, "lg2", Pure, "approx ftz? f32 = >0 0")
OPCODE(Ex2, "ex2", Pure,
       "approx ftz? f32 = >0 0; approx f16|f16x2 = >0 0 : sm_75 7.0;"
       "approx ftz $bfloat = >0 0 : sm_90 7.8")
OPCODE(Tanh, "tanh", Pure, "approx f32|$half = >0 0 : sm_75 7.0; $bfloat : sm_90 7.8")

// Bits
OPCODE(And, "and", Pure, "pred|$bits = >0 0 0")
OPCODE(Or, "or", Pure, "pred|$bits = >0 0 0")
OPCODE(Xor, "xor", Pure, "pred|$bits = >0 0 0")
OPCODE(Not, "not", Pure, "pred|$bits = >0 0")
OPCODE(Cnot, "cnot", Pure, "$bits = >0 0")
OPCODE(Lop3, "lop3", Pure,
       "b32 = >0_ 0 0 0 u32# : sm_50 4.3; and|or b32 = >0_&& 0 0 0 u32# pred : sm_70 8.2")
OPCODE(Shl, "shl", Pure, "$bits = >0 0 u32")
OPCODE(Shr, "shr", Pure, "$bits|$int = >0 0 u32")
OPCODE(Shf, "shf", Pure, "^l|r clamp|wrap b32 = >0 0 0 u32 : sm_32 3.1")
OPCODE(Popc, "popc", Pure, "b32|b64 = >u32 0")
OPCODE(Clz, "clz", Pure, "b32|b64 = >u32 0")
OPCODE(Bfind, "bfind", Pure, "shiftamt? $int32 = >u32 0")
OPCODE(Fns, "fns", Pure, "b32 = >0 0 0 0 : sm_30 6.0")
OPCODE(Brev, "brev", Pure, "b32|b64 = >0 0")
OPCODE(Bfe, "bfe", Pure, "$int32 = >0 0 u32(0-255) u32(0-255)")
OPCODE(Bfi, "bfi", Pure, "b32|b64 = >0 0 0 u32(0-255) u32(0-255)")
OPCODE(Szext, "szext", Pure, "clamp|wrap u32|s32 = >0 0 u32 : sm_70 7.6")
OPCODE(Bmsk, "bmsk", Pure, "clamp|wrap b32 = >u32 u32 u32 : sm_70 7.6")
OPCODE(Prmt, "prmt", Pure, "f4e|b4e|rc8|ecl|ecr|rc16? b32 = >0 0 0 0")

// Comparison and selection
OPCODE(Set, "set", Pure,
       "eq|ne and|or|xor? u32|s32|f32|f16|bf16 $bits = >0 1 1 pred?and|or|xor;"
       "$ordered|$unsigned and|or|xor? u32|s32|f32|f16|bf16 u16|u32|u64 = >0 1 1 pred?and|or|xor;"
       "$ordered and|or|xor? u32|s32|f32|f16|bf16 s16|s32|s64 = >0 1 1 pred?and|or|xor;"
       "$fcmp and|or|xor? u32|s32|f32|f16|bf16 f64 = >0 1 1 pred?and|or|xor;"
       "$fcmp and|or|xor? ftz? u32|s32|f32|f16|bf16 f32 = >0 1 1 pred?and|or|xor;"
       "$fcmp and|or|xor? ftz? f16|bf16 f16 = >0 1 1 pred?and|or|xor;"
       "$fcmp and|or|xor? ftz? f16x2 f16x2 = >0 1 1 pred?and|or|xor;"
       "$fcmp and|or|xor? ftz? u16|s16|u32|s32 f16 = >0 1 1 pred?and|or|xor : 6.5;"
       "$fcmp and|or|xor? ftz? u32|s32 f16x2 = >0 1 1 pred?and|or|xor : 6.5;"
       "$fcmp and|or|xor? u16|s16|u32|s32|bf16 bf16 = >0 1 1 pred?and|or|xor;"
       "$ordered|$unsigned u8x4|u16x2 = >0 0 0 : sm_107f 9.4;"
       "$ordered s8x4|s16x2 = >0 0 0 : sm_107f 9.4;"
       "$fcmp and|or|xor? u32|s32|bf16x2 bf16x2 = >b32 1 1 pred?and|or|xor; $Comparison")
OPCODE(Setp, "setp", Pure,
       "$cmp and|or|xor? ftz? $data = >pred_& 0 0 pred?and|or|xor;"
       "$fcmp and|or|xor? ftz? f16|bf16 = >pred_ 0 0 pred?and|or|xor;"
       "$fcmp and|or|xor? ftz? f16x2|bf16x2 = >pred_& 0 0 pred?and|or|xor; $Comparison;"
       "$bits : eq|ne; $unsigned : u16|u32|u64; $unordered : f32|f64|$half")
OPCODE(Selp, "selp", Pure, "$data = >0 0 0 pred")
OPCODE(Slct, "slct", Pure, "$data s32 = >0 0 0 1; ftz? $data f32 = >0 0 0 1")

// Moves and conversions
OPCODE(Mov, "mov", Pure,
       "pred|b128|$data = >0 0; b128|$bits = >0 0/; b128|$bits = >0/ 0; v2|v4 $data = >0v 0v;"
       "$double : -v4; b128|v2|v4 : lax")
OPCODE(Cvt, "cvt", Pure,
       "$integer $integer = >0+ 1+;"
       // Between integers, `.sat` is valid only where it can change the result.
       "sat s8 u8|$int = >0+ 1+; sat u8 s8|$int = >0+ 1+; sat s16 u16|$int32 = >0+ 1+;"
       "sat u16 s8|s16|$int32 = >0+ 1+; sat s32 u32|u64|s64 = >0+ 1+;"
       "sat u32 s8|s16|s32|s64|u64 = >0+ 1+; sat s64 u64 = >0+ 1+; sat u64 s8|s16|s32|s64 = >0+ 1+;"
       "$irnd ftz? sat? $integer f16|f32|f64 = >0+ 1+;"
       "$rnd ftz? sat? f16|f32|f64 $integer = >0+ 1+;"
       "$irnd? sat? f16 f16 = >0+ 1+; $irnd? ftz? sat? f32 f32 = >0+ 1+;"
       "$irnd? sat? f64 f64 = >0+ 1+;"
       "ftz? sat? f32|f64 f16 = >0+ 1+; ftz? sat? f64 f32 = >0+ 1+;"
       "$rnd ftz? sat? f16|f32 f64 = >0+ 1+; $rnd ftz? sat? f16 f32 = >0+ 1+;"
       "$rnd ftz? bf16 f32 = >0 1; $rnd? f32 bf16 = >0 1 : 7.1;"
       "$rnd? ftz? f16|f32|f64 bf16 = >0 1 : sm_90 7.8; $irnd $integer bf16 = >0 1 : sm_90 7.8;"
       "$rnd bf16 $integer|f64 = >0 1 : sm_90 7.8; $rnd? bf16 f16 = >0 1 : sm_90 7.8;"
       "$irnd? bf16 bf16 = >0 1 : sm_90 7.8; rn|rz relu? satfinite? bf16 f32 = >0 1;"
       "rn|rz relu? satfinite? f16 f32 = >0+ 1+;"
       "rn|rz relu? satfinite? f16x2 f32 = >0+ 1+ 1+ : sm_80 7.0;"
       "rn|rz relu? satfinite? bf16x2 f32 = >0 1 1;"
       "rna satfinite? tf32 f32 = >0 1 : sm_80 7.0; rn|rz relu? tf32 f32 = >0 1 : sm_90 7.8;"
       "rn|rz relu? satfinite tf32 f32 = >0 1 : sm_100 8.6;"
       "rn satfinite relu? $fp8x2|$tiny f32 = >0 1 1;"
       "rn satfinite relu? $fp8x2|e2m1x2 f16x2 = >0 1;"
       "rn satfinite relu? $fp8x2|$tiny f16x2|bf16x2 = >0 1 : 9.1;"
       "rn relu? f16x2 $fp8x2|$tiny = >0 1; rz|rp satfinite? ue8m0x2 f32 = >0 1 1;"
       "rz|rp satfinite? ue8m0x2 bf16x2 = >0 b32; rn bf16x2 ue8m0x2 = >0 1;"
       "rs relu? satfinite? f16x2|bf16x2 f32 = >0 1 1 b32%;"
       "rs relu? satfinite $quad f32 = >0 1*4 b32%;"
       "rn satfinite relu? scaled::n2::ue8m0? s2f6x2 f32 = >0 1 1 b16?scaled::n2::ue8m0;"
       "rn satfinite relu? scaled::n2::ue8m0? s2f6x2 bf16x2 = >0 1 b16?scaled::n2::ue8m0;"
       "rn satfinite? relu? scaled::n2::ue8m0? bf16x2 s2f6x2 = >0 1 b16?scaled::n2::ue8m0;"
       "rn satfinite? relu? scaled::n2::ue8m0? bf16x2 $fp8x2|$tiny = >0 1 b16?scaled::n2::ue8m0 : "
       "sm_100f 9.2 or sm_110f 9.2 or sm_120f 9.2;"
       "rs : sm_100a 8.7 or sm_103a lax;"
       "s2f6x2 : sm_100a 9.1 or sm_103a 9.1 or sm_110a 9.1 or sm_120a 9.1 or sm_121a 9.1;"
       "ftz : f32; satfinite f16|$bfloat|f16x2|tf32 -$fp8x2 : sm_70 8.1;"
       "$fp8x2 : sm_90 7.8 or sm_89 8.1; $tiny|ue8m0x2 : $Blackwell")
OPCODE(CvtPack, "cvt.pack", Pure,
       "sat u16|s16 s32 = >u32 1 1; sat u2|s2|u4|s4|u8|s8 s32 b32 = >u32 1 1 2;"
       ": sm_72 6.5 lax; u2|s2|u4|s4 : sm_75")
OPCODE(Cvta, "cvta", Pure, "^to? $window u32|u64 = >0 0; const : 3.1; $param : sm_70 7.7")
OPCODE(Isspacep, "isspacep", Pure, "$window = >pred u32+; const : 3.1; $param : sm_70 7.7")

// Memory
OPCODE(Ld, "ld", Read,
       "weak|volatile|relaxed|acquire? mmio? $scope? $space? ca|cg|cs|lu|cv? nc? $hints $prefetch? "
       "$vec? proxy::readonly? $memory = >0+v [] $Policy; $Access; proxy::readonly : sm_90 9.4;"
       "nc : global -weak|volatile|relaxed|acquire|lu|cv sm_32 3.1")
OPCODE(Ldu, "ldu", Read, "global? v2|v4? $memory = >0+v []; b128 : -v2|v4; $double : -v4")
OPCODE(St, "st", Write,
       "weak|volatile|relaxed|release? mmio? $scope? global|local|param|param::func|$shared? "
       "wb|cg|cs|wt? $hints $vec? $memory = [] 0+v $Policy; $Access")
OPCODE(Atom, "atom", Write,
       "$atomic cas b16|b32|b64|b128 = >0_ [] 0 0;"
       "$atomic L2::cache_hint? exch b32|b64|b128 = >0_ [] 0 $Policy;"
       "$atomic L2::cache_hint? and|or|xor b32|b64 = >0_ [] 0 $Policy;"
       "$atomic L2::cache_hint? inc|dec u32 = >0_ [] 0 $Policy;"
       "$atomic L2::cache_hint? min|max $int32 = >0_ [] 0 $Policy;"
       "$atomic L2::cache_hint? add u32|s32|u64|f64 = >0_ [] 0 $Policy;"
       "$atomic L2::cache_hint? add v2|v4? f32 = >0v_ [] 0v $Policy;"
       "$atomic L2::cache_hint? add noftz v2|v4? f32 = >0v_ [] 0v $Policy : sm_90 9.4;"
       "$atomic L2::cache_hint? add|min|max noftz $vec? $half = >0v_ [] 0v $Policy; $Atomic")
OPCODE(Red, "red", Write,
       "$reduction and|or|xor b32|b64 = [] 0 $Policy; $reduction inc|dec u32 = [] 0 $Policy;"
       "$reduction min|max $int32 = [] 0 $Policy; $reduction add u32|s32|u64|f64 = [] 0 $Policy;"
       "$reduction add v2|v4? f32 = [] 0v $Policy;"
       "$reduction add noftz v2|v4? f32 = [] 0v $Policy : sm_90 9.4;"
       "$reduction add|min|max noftz $vec? $half = [] 0v $Policy; $Atomic")
OPCODE(Membar, "membar", Write,
       "cta|gl|sys =; ^proxy alias = : sm_60 7.5; async : more")
OPCODE(Fence, "fence", Write,
       "sc|acq_rel|acquire|release? $scope = : sm_70 6.0; mbarrier_init release cluster = : 8.0;"
       "^proxy alias = : sm_70 7.5; ^proxy async global|shared::cta|shared::cluster? = : sm_90 8.0;"
       "^proxy tensormap::generic release $scope = : sm_90 8.3;"
       "^proxy tensormap::generic acquire $scope = [] u32#(128) : sm_90 8.3;"
       "acquire sync_restrict::shared::cluster cluster = : 8.6;"
       "release sync_restrict::shared::cta cluster = : 8.6;"
       "^proxy async::generic acquire sync_restrict::shared::cluster cluster = : 8.6;"
       "^proxy async::generic release sync_restrict::shared::cta cluster = : 8.6;"
       "^proxy alias acquire|release sys = : sm_90 9.4;"
       "^proxy async::generic release sync_restrict::shared::cluster::read cluster = : sm_90 9.4;"
       "alias sync_restrict::read release sys = : sm_90 9.5;"
       "tensormap::generic : lax; async|async::generic|tensormap::generic : more;"
       "sync_restrict::shared::cta|sync_restrict::shared::cluster : more")
OPCODE(CpAsync, "cp.async", Write,
       "ca $block< global L2::cache_hint? $prefetch? = [] [] u32#(4|8|16) u32(0-16)? $Policy;"
       "cg $block< global L2::cache_hint? $prefetch? = [] [] u32#(16) u32(0-16)? $Policy;"
       "ca $block< global L2::cache_hint? $prefetch? = [] [] u32#(4|8|16) pred% $Policy : 7.5;"
       "cg $block< global L2::cache_hint? $prefetch? = [] [] u32#(16) pred% $Policy : 7.5;"
       ": sm_80 7.0")
OPCODE(CpAsyncCommit, "cp.async.commit_group", Hint, "= : sm_80 7.0")
OPCODE(CpAsyncWait, "cp.async.wait_group", Hint, "= u32# : sm_80 7.0")
OPCODE(CpAsyncWaitAll, "cp.async.wait_all", Hint, "= : sm_80 7.0")
OPCODE(CpAsyncArrive, "cp.async.mbarrier.arrive", Write, "noinc? $block? b64 = [] : sm_80 7.0")
OPCODE(Prefetch, "prefetch", Hint,
       "global|local? L1|L2 = []; global? L2::evict_last|L2::evict_normal = [] : sm_80 7.4;"
       "const|param? tensormap = [] : sm_90 8.0; global? L1::32B valid_addr = [] : sm_90 9.4")
OPCODE(Prefetchu, "prefetchu", Hint, "L1 = []")
OPCODE(Applypriority, "applypriority", Hint, "global? L2::evict_normal = [] u32#(128) : sm_80 7.4")
OPCODE(Discard, "discard", Hint, "global? L2 = [] u32#(128) : sm_80 7.4")
OPCODE(Createpolicy, "createpolicy", Pure,
       "^range global? $evict2|L2::evict_unchanged L2::evict_first|L2::evict_unchanged? b64 "
       "= >0 [] u32 u32;"
       "^fractional $evict2|L2::evict_unchanged L2::evict_first|L2::evict_unchanged? b64 = >0 f32?;"
       "^cvt L2 b64 = >0 u64; : sm_80 7.4 lax")
OPCODE(Alloca, "alloca", Write, "u32|u64 = >0 0 u32#? : sm_52 7.3")
OPCODE(Stacksave, "stacksave", Pure, "u32|u64 = >0 : sm_52 7.3")
OPCODE(Stackrestore, "stackrestore", Write, "u32|u64 = 0% : sm_52 7.3")

// Control flow
OPCODE(Bra, "bra", Control, "uni? = label")
OPCODE(Brx, "brx.idx", Control, "uni? = u32 label : sm_30 6.0")
OPCODE(Call, "call", Control, "uni? = ...")
OPCODE(Ret, "ret", Control, "uni? =")
OPCODE(Exit, "exit", Control, "=")
OPCODE(Trap, "trap", Control, "=")
OPCODE(Brkpt, "brkpt", Control, "=")

// Synchronisation
OPCODE(Bar, "bar", Barrier,
       "^cta? sync = $Barrier $Threads?; ^cta? arrive = $Barrier u32(32-4294967264/32);"
       "^cta? red< popc u32 = >0 $Barrier $Threads? pred;"
       "^cta? red< and|or pred = >0 $Barrier $Threads? pred; cta : 7.8; all|any : more")
OPCODE(Barrier, "barrier", Barrier,
       "^cta? sync aligned? = $Barrier $Threads?;"
       "^cta? arrive< aligned? = $Barrier u32(32-4294967264/32);"
       "^cta? red< popc aligned? u32 = >0 $Barrier $Threads? pred;"
       "^cta? red< and|or aligned? pred = >0 $Barrier $Threads? pred; : sm_30 6.0; cta : 7.8")
OPCODE(BarWarp, "bar.warp", Collective, "sync = u32 : sm_30 6.0")
OPCODE(Shfl, "shfl", Collective,
       "sync? up|down|bfly|idx b32 = >0& 0 0 0 u32?sync : sm_30 3.0; sync : 6.0;"
       "-sync : until sm_70 6.4")
OPCODE(Vote, "vote", Collective,
       "sync? all|any|uni pred = >0 0 u32?sync; sync? ballot b32 = >0 pred u32?sync;"
       "sync : sm_30 6.0; -sync : until sm_70 6.4")
OPCODE(Match, "match", Collective,
       "sync any b32|b64 = >u32 0 u32; sync all b32|b64 = >u32_& 0 u32; : sm_70 6.0")
OPCODE(Redux, "redux", Collective,
       "sync add|min|max u32|s32 = >0 0 u32; sync and|or|xor b32 = >u32 u32 u32;"
       "sync min|max abs? NaN? f32 = >0 0 u32 : sm_100f; : sm_80 7.0")
OPCODE(Elect, "elect", Collective, "sync = >u32_&& u32 : sm_90 8.0")
OPCODE(Activemask, "activemask", Collective, "b32 = >0 : sm_30 6.2")
OPCODE(MbarrierInit, "mbarrier.init", Write,
       "$block? b64 = [] u32 : sm_80 7.0; layout::v0|layout::v1 $block? b64 = [] u32 : sm_90 9.3")
OPCODE(MbarrierInval, "mbarrier.inval", Hint, "$block? b64 = [] : sm_80 7.0")
OPCODE(MbarrierExpect, "mbarrier.expect_tx", Write,
       "relaxed? cta|cluster? $shared? b64 = [] u32 : sm_90 8.0; $Mbarrier")
OPCODE(MbarrierComplete, "mbarrier.complete_tx", Write,
       "relaxed? cta|cluster? $shared? b64 = [] u32 : sm_90 8.0; $Mbarrier")
OPCODE(MbarrierArrive, "mbarrier.arrive", Write, "$Arrive")
OPCODE(MbarrierDrop, "mbarrier.arrive_drop", Write, "$Arrive")
OPCODE(MbarrierTest, "mbarrier.test_wait", Read,
       "phase_type::primary? acquire|relaxed? cta|cluster? $block? b64 = >pred [] u64;"
       "^parity $phase? acquire|relaxed? cta|cluster? $block? b64 = >pred [] u32(0-1) : 7.1;"
       "$Mbarrier; relaxed : sm_90 8.6; $phase : sm_90 9.3")
OPCODE(MbarrierTry, "mbarrier.try_wait", Read,
       "phase_type::primary? acquire|relaxed? cta|cluster? $block? b64 = >pred [] u64 u32?;"
       "^parity $phase? acquire|relaxed? cta|cluster? $block? b64 = >pred [] u32(0-1) u32?;"
       ": sm_90 7.8; $Mbarrier; relaxed : 8.6; $phase : 9.3")
OPCODE(MbarrierPending, "mbarrier.pending_count", Pure, "b64 = >u32 u64 : sm_80 7.0")
OPCODE(Nanosleep, "nanosleep", Hint, "u32 = 0 : sm_70 6.2")
OPCODE(Griddepcontrol, "griddepcontrol", Hint, "launch_dependents|wait = : sm_90 7.8")
OPCODE(Pmevent, "pmevent", Hint, "= u32#(0-15); mask = u32#(0-65535) : 3.0")
OPCODE(Setmaxnreg, "setmaxnreg", Hint,
       "^inc|dec sync aligned u32 = 0#(24-256/8) : sm_90a or $Blackwell; s32 : more")

#include "ocelot/ptx/matrix_opcodes.inc"

// Video
OPCODE(Vadd, "vadd", Pure, "$video add|min|max? = >0 1 2 u32?; : lax")
OPCODE(Vsub, "vsub", Pure, "$video add|min|max? = >0 1 2 u32?; : lax")
OPCODE(Vabsdiff, "vabsdiff", Pure, "$video add|min|max? = >0 1 2 u32?; : lax")
OPCODE(Vmin, "vmin", Pure, "$video add|min|max? = >0 1 2 u32?; : lax")
OPCODE(Vmax, "vmax", Pure, "$video add|min|max? = >0 1 2 u32?; : lax")
OPCODE(Vshl, "vshl", Pure, "u32|s32 u32|s32 u32 sat? clamp|wrap add|min|max? = >0 1 2 u32?; : lax")
OPCODE(Vshr, "vshr", Pure, "u32|s32 u32|s32 u32 sat? clamp|wrap add|min|max? = >0 1 2 u32?; : lax")
OPCODE(Vmad, "vmad", Pure, "$video po? shr7|shr15? = >0 1 2 u32; : lax")
OPCODE(Vset, "vset", Pure, "$vset add|min|max? = >u32 0 1 u32?; : lax")
OPCODE(Vadd2, "vadd2", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vsub2, "vsub2", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vavrg2, "vavrg2", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vabsdiff2, "vabsdiff2", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vmin2, "vmin2", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vmax2, "vmax2", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vset2, "vset2", Pure, "$vset add? = >u32 0% 1% u32%; $Simd")
OPCODE(Vadd4, "vadd4", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vsub4, "vsub4", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vavrg4, "vavrg4", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vabsdiff4, "vabsdiff4", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vmin4, "vmin4", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vmax4, "vmax4", Pure, "$video add? = >0 1% 2% u32%; $Simd")
OPCODE(Vset4, "vset4", Pure, "$vset add? = >u32 0% 1% u32%; $Simd")

// Textures and surfaces
OPCODE(Tex, "tex", Read,
       "^base? $texture v4 $texel s32|f32 = >0v& [*] s32*? f32?;"
       "^base? $texture v2 f16x2 s32|f32 = >0v& [*] s32*? f32?;"
       "^level $texture v4 $texel s32|f32 = >0v& [*] 1 s32*? f32?;"
       "^level $texture v2 f16x2 s32|f32 = >0v& [*] 1 s32*? f32?;"
       "^grad $texture v4 $texel s32|f32 = >0v& [*] f32* f32* s32*? f32?;"
       "^grad $texture v2 f16x2 s32|f32 = >0v& [*] f32* f32* s32*? f32?;"
       "base|level|grad : 3.1; f16|f16x2 : sm_53 4.2;"
       "grad cube|acube : 4.3; level : lax; uni : more")
OPCODE(Tld4, "tld4", Read,
       "r|g|b|a 2d|a2d|cube|acube v4 u32|s32|f32 f32 = >0v& [*] s32*? f32?;"
       "-2d : sm_30 4.3; uni : more")
OPCODE(Txq, "txq", Read,
       "$layout|num_mipmap_levels|num_samples b32 = >0 [];"
       "^level width|height|depth b32 = >0 [] s32 : sm_30 4.3;"
       "normalized_coords|filter_mode|addr_mode_0|addr_mode_1|addr_mode_2 b32 = >0 [];"
       "array_size|num_mipmap_levels|num_samples : 4.1; level : lax")
OPCODE(Istypep, "istypep", Read, "texref|samplerref|surfref = >pred u64 : sm_30 4.0")
OPCODE(Suld, "suld", Read,
       "^b $surface ca|cg|cs|cv? v2|v4? b8|$bits $outside = >0+v [*]; b64 : -v4; : lax")
OPCODE(Sust, "sust", Write,
       "^b $surface wb|cg|cs|wt? v2|v4? b8|$bits $outside = [*] 0+v;"
       "^p $surface wb|cg|cs|wt? v2|v4? b32 $outside = [*] 0v;"
       "b64 : -v4; p a1d|a2d : sm_30 4.1; : lax")
OPCODE(Sured, "sured", Write,
       "^b add|min|max 1d|2d|3d $int32 $outside = [*] 0; ^b and|or 1d|2d|3d b32 $outside = [*] 0;"
       "^p add|and|or 1d|2d|3d b32 $outside = [*] 0; ^p min|max 1d|2d|3d b32|b64 $outside = [*] 0;"
       ": lax; add : -s64; min|max b64|u64|s64 : sm_50 8.1")
OPCODE(Suq, "suq", Read,
       "$layout|memory_layout b32 = >0 []; array_size : 4.1; memory_layout : 4.2")

#include "ocelot/ptx/cluster_opcodes.inc"

// Only in tools. instrument/include/ocelot/tool/instructions.h says what they mean. Injection
// replaces the first four, so lowering never sees them.
OPCODE(ToolFact, "tool.fact", Pure, "u64 = >0 u32 u32")
OPCODE(ToolPlace, "tool.place", Pure, "u64 = >0 u32")
OPCODE(ToolCount, "tool.count", Write, "uni? u64 = u32 0")
OPCODE(ToolReplace, "tool.replace", Write, "u64 = u32 0")
OPCODE(ToolSubstitute, "tool.substitute", Write, "u64 = u32 0")
OPCODE(ToolSkip, "tool.skip", Write, "u64 = 0")
OPCODE(ToolBase, "tool.base", Pure, "u64 = >0 u32")
OPCODE(ToolRecall, "tool.recall", Pure, "u64 = >0 u32")
OPCODE(ToolKeep, "tool.keep", Write, "u64 = u32 0")
OPCODE(ToolUpdate, "tool.update", Write, "add|max uni? u64 = 0 0")
OPCODE(ToolHost, "tool.host", Read, "u64 = >0 0 0")
OPCODE(ToolFootprint, "tool.footprint", Read, "u64 = >0 0 u32")
OPCODE(ToolConflicts, "tool.conflicts", Read, "u32 = >0 0 0 0")

// Made by lowering and by passes. ocelot/kernel/operations.inc gives their operands.
OPCODE(Mark, "<mark>", Write, "")
OPCODE(ReadSpecial, "<special>", Pure, "")
OPCODE(ReadClock, "<clock>", Read, "")
OPCODE(ReadFirstLane, "<first>", Read, "")
OPCODE(AllLanes, "<all>", Read, "")
OPCODE(SlotAddress, "<slot>", Pure, "")
OPCODE(SurfaceAddress, "<surface>", Read, "")
OPCODE(MulticastAddress, "<multicast>", Read, "")
OPCODE(Flush, "<flush>", Pure, "")
OPCODE(FmaToOdd, "<fma-to-odd>", Pure, "")
OPCODE(Saturate, "<saturate>", Pure, "")
OPCODE(Fault, "<fault>", Write, "")
OPCODE(Printf, "<printf>", Write, "")
OPCODE(Malloc, "<malloc>", Write, "")
OPCODE(Free, "<free>", Write, "")
OPCODE(AssertFail, "<assert>", Write, "")
OPCODE(RuntimeCall, "<runtime>", Write, "")
