// The part of the instruction table for clusters, bulk copies and multicast addresses. opcodes.inc
// includes it, and explains the notation.

#ifdef SET
SET("dim", "1d|2d|3d|4d|5d")
SET("complete", "mbarrier::complete_tx::bytes")
SET("group", "cta_group::1|cta_group::2")
SET("wide", "im2col::w|im2col::w::128")
SET("load", "shared::cta|shared::cluster< global $complete multicast::cluster? $group? L2::cache_hint?")
SET("store", "global< shared::cta bulk_group")
SET("topeer", "shared::cluster< shared::cta $complete")
SET("remote", "relaxed cluster shared::cluster? $complete")
SET("field", "tile global|shared::cta? b1024")
SET("ignored",
    "acc::f16|acc::f32|global_address|rank|box_dim|global_dim|global_stride|element_stride|"
    "elemtype|interleave_layout|swizzle_mode|swizzle_atomicity|fill_mode")
SET("fp8x4", "e4m3x4|e5m2x4")
SET("multiload", "weak|relaxed|acquire? $scope? global?")
SET("multistore", "weak|relaxed|release? $scope? global?")
SET("multireduce", "relaxed|release? $scope? global?")

SET("Bytes", "u32(0-4294967280/16)")
SET("Blocks", "u16?multicast::cluster")
SET("Datacenter", "sm_100f or sm_101f or sm_110f")
SET("BulkTypes", "inc|dec : u32; and|or|xor : b32|b64; b32|b64 : and|or|xor; add : -s64")
SET("BulkReduction",
    "$BulkTypes; f32|f64 : add; add f16|bf16 : noftz; noftz : add f16|bf16|f32;"
    "noftz f32 : 9.4")
SET("Multimem",
    ": sm_90 8.1; relaxed|acquire|release : $scope; $scope : relaxed|acquire|release;"
    "$fp8|$fp8x2|$fp8x4 : $Datacenter or sm_120a or sm_121a; f16|bf16|$fp8x2 : $vec; $fp8 : v4|v8;"
    "f16x2|bf16x2|f32|$fp8x4 : -v8; : lax")
#endif

// Clusters
OPCODE(ClusterArrive, "barrier.cluster.arrive", Barrier,
       "release|relaxed? aligned? = : sm_90 7.8; release|relaxed : 8.0")
OPCODE(ClusterWait, "barrier.cluster.wait", Barrier,
       "acquire? aligned? = : sm_90 7.8; acquire : 8.0")
OPCODE(Mapa, "mapa", Pure, "shared::cluster? u32|u64 = >0 0 u32 : sm_90 7.8; : lax more")
OPCODE(Getctarank, "getctarank", Pure, "shared::cluster? u32|u64 = >u32 0 : sm_90 7.8; : lax more")
OPCODE(StAsync, "st.async", Write,
       "weak|cluster? shared::cluster? $complete v2|v4? $word|$double = [] 0v [] : sm_90 8.1;"
       "weak|cluster? shared::cluster? $complete b128 = [] 0 [] : sm_90 9.2;"
       "mmio? release gpu|sys global? b8|u8|s8|$data = [] 0 : sm_100 8.7;"
       "$double : -v4; : lax more")
OPCODE(RedAsync, "red.async", Write,
       "$remote add|min|max|inc|dec|and|or|xor b32|u32|s32 = [] 0 [] : sm_90 8.1;"
       "$remote add u64 = [] 0 [] : sm_90 8.1;"
       "mmio? release gpu|sys global? add $int32 = [] 0 : sm_100 8.7;"
       "inc|dec : u32; and|or|xor : b32; b32 : and|or|xor; : lax more")
OPCODE(TryCancel, "clusterlaunchcontrol.try_cancel", Write,
       "^async shared::cta? $complete multicast::cluster::all? b128 = [] [] : sm_100 8.6;"
       "multicast::cluster::all : $Blackwell; : more")
OPCODE(QueryCancel, "clusterlaunchcontrol.query_cancel", Pure,
       "is_canceled pred b128 = >0 1%; get_first_ctaid v4 b32 b128 = >0v 1%;"
       "get_first_ctaid::x|get_first_ctaid::y|get_first_ctaid::z b32 b128 = >0 1%;"
       ": sm_100 8.6 lax more")

// Bulk copies
OPCODE(CpAsyncBulk, "cp.async.bulk", Write,
       "weak? shared::cluster< global $complete multicast::cluster? L2::cache_hint? = "
       "[] [] $Bytes [] $Blocks $Policy;"
       "weak? shared::cta< global $complete L2::cache_hint? = [] [] $Bytes [] $Policy : 8.6;"
       "weak? shared::cta< global $complete L2::cache_hint? ignore_oob = "
       "[] [] $Bytes u32(0-15) u32(0-15) [] $Policy : 9.2;"
       "weak? $topeer = [] [] $Bytes [];"
       "weak? $store L2::cache_hint? cp_mask? = [] [] $Bytes $Policy u16?cp_mask;"
       ": sm_90 8.0 lax; cp_mask : sm_100 8.6; weak : 9.3; $scope : more")
OPCODE(CpReduceBulk, "cp.reduce.async.bulk", Write,
       "relaxed? cta|cluster? $topeer add|min|max|inc|dec|and|or|xor b32|u32|s32 = "
       "[] [] $Bytes []; relaxed? cta|cluster? $topeer add u64 = [] [] $Bytes [];"
       "relaxed? $scope? $store L2::cache_hint? add|min|max|inc|dec|and|or|xor noftz? "
       "b32|b64|$int32|f16|bf16|f32|f64 = [] [] $Bytes $Policy;"
       "$BulkReduction; : sm_90 8.0 lax more; relaxed|$scope : 9.3")
OPCODE(CpAsyncTensor, "cp.async.bulk.tensor", Write,
       "$dim $load tile? = [] [*] [] $Blocks $Policy;"
       "2d $load tile::gather4 = [] [*] [] $Blocks $Policy;"
       "3d $load im2col = [] [*] [] u16*1 $Blocks $Policy;"
       "4d $load im2col = [] [*] [] u16*2 $Blocks $Policy;"
       "5d $load im2col = [] [*] [] u16*3 $Blocks $Policy;"
       "3d|4d|5d $load $wide = [] [*] [] u16*2 $Blocks $Policy;"
       "$dim $store tile|im2col_no_offs? L2::cache_hint? = [*] [] $Policy;"
       "2d $store tile::scatter4 L2::cache_hint? = [*] [] $Policy;"
       ": sm_90 8.0 lax more; im2col_no_offs : 3d|4d|5d; shared::cta $complete : -multicast::cluster 8.6;"
       "tile::gather4|im2col::w : sm_100 8.6; tile::gather4|im2col::w shared::cluster : $Datacenter;"
       "tile::scatter4|im2col::w::128|$group : $Datacenter")
OPCODE(CpReduceTensor, "cp.reduce.async.bulk.tensor", Write,
       "$dim $store add|min|max|inc|dec|and|or|xor tile|im2col_no_offs? L2::cache_hint? = "
       "[*] [] $Policy; : sm_90 8.0 lax more; im2col_no_offs : 3d|4d|5d")
OPCODE(BulkPrefetch, "cp.async.bulk.prefetch", Hint,
       "L2 global L2::cache_hint? = [] $Bytes $Policy : sm_90 8.0; : lax")
OPCODE(TensorPrefetch, "cp.async.bulk.prefetch.tensor", Hint,
       "$dim L2 global tile? L2::cache_hint? = [*] $Policy;"
       "2d L2 global tile::gather4 L2::cache_hint? = [*] $Policy;"
       "3d L2 global im2col L2::cache_hint? = [*] u16*1 $Policy;"
       "4d L2 global im2col L2::cache_hint? = [*] u16*2 $Policy;"
       "5d L2 global im2col L2::cache_hint? = [*] u16*3 $Policy;"
       "3d|4d|5d L2 global $wide L2::cache_hint? = [*] u16*2 $Policy;"
       ": sm_90 8.0 lax more; tile::gather4|$wide : $Datacenter")
OPCODE(BulkCommit, "cp.async.bulk.commit_group", Hint, "= : sm_90 8.0")
OPCODE(BulkWait, "cp.async.bulk.wait_group", Hint,
       "read? = u32# : sm_90 8.0; sync_restrict::proxy::async = u32# : sm_90 9.5")
OPCODE(StBulk, "st.bulk", Write,
       "weak? shared::cta? = [] u64(0-16777216/8) u64#(0);"
       "weak? shared::cta? = [] u32% u64#(0); : sm_100 8.6 lax")
OPCODE(TensormapReplace, "tensormap.replace", Write,
       "$field global_address b64 = [] 0; $field rank b32 = [] 0(0-4);"
       "$field global_stride b64 = [] u32#(0-4) 0;"
       "$field box_dim|global_dim|element_stride b32 = [] u32#(0-4) 0;"
       "$field elemtype b32 = [] u32#(0-12); $field elemtype b32 = [] u32#(13-15) : sm_100 8.7;"
       "$field interleave_layout b32 = [] u32#(0-2); $field fill_mode b32 = [] u32#(0-1);"
       "$field swizzle_mode b32 = [] u32#(0-3); $field swizzle_mode b32 = [] u32#(4) : sm_103a;"
       "$field swizzle_atomicity b32 = [] u32#(0-3) : $Blackwell;"
       ": sm_90a 8.3 or $Blackwell lax more")
OPCODE(TensormapCopy, "tensormap.cp_fenceproxy", Write,
       "global< shared::cta tensormap::generic release $scope sync aligned = [] [] u32#(128);"
       ": sm_90 8.3 lax more")

// Multicast addresses
OPCODE(MultimemLd, "multimem.ld_reduce", Read,
       "$multiload and|or|xor b32|b64 = >0 []; $multiload min|max $int32 = >0 [];"
       "$multiload add u32|s32|u64|f64 = >0 []; $multiload add $vec? f32 = >0v [];"
       "$multiload add|min|max acc::f32? $vec? $half = >0v [];"
       "$multiload add|min|max acc::f16? $vec? $fp8|$fp8x2|$fp8x4 = >0v [];"
       "$Multimem; acc::f32 : 8.2; acc::f32|acc::f16 : add; : more")
OPCODE(MultimemSt, "multimem.st", Write,
       "$multistore b32|b64|$int32|f64 = [] 0;"
       "^async release gpu|sys global? b8|u8|s8|$data = [] 0+ : sm_100 9.3;"
       "$multistore $vec? f32|$half|$fp8|$fp8x2|$fp8x4 = [] 0v; $Multimem; : more")
OPCODE(MultimemRed, "multimem.red", Write,
       "$multireduce and|or|xor b32|b64 = [] 0; $multireduce min|max $int32 = [] 0;"
       "^async release gpu|sys global? add u32|s32|u64 = [] 0 : sm_100 9.3;"
       "$multireduce add u32|s32|u64|f64 = [] 0; $multireduce add $vec? f32|$half = [] 0v;"
       "$Multimem; : more")
OPCODE(MultimemCopy, "multimem.cp.async.bulk", Write,
       "$store cp_mask? = [] [] u32 u16?cp_mask : sm_90 9.1; cp_mask : sm_100")
OPCODE(MultimemReduce, "multimem.cp.reduce.async.bulk", Write,
       "$store add|min|max|inc|dec|and|or|xor noftz? b32|b64|$int32|f16|bf16|f32|f64 = [] [] u32;"
       "$BulkReduction; : sm_90 9.1")
