// The operations of the kernel IR: OPERATION(opcode, results, sources, effects).
//
// They share opcodes and modifiers with PTX, whose manual gives their meaning unless a comment here
// does. PTX instructions that are missing from this table are expanded or dropped by lowering.
//
// An operand is `name:width`, with a name from operand_names.inc.
//   Widths: a number of bits; `t` and `s` for the mnemonic's first and second type; `w` for the
//     first type, doubled by `.wide`; `ptr` for an address in the operation's space, which is a
//     32-bit window offset for shared and local memory and a host address otherwise; `any`.
//   After the width: `?` makes the operand optional, `*` repeats it any number of times, and `xN`
//     N times. `#` demands a constant. A list has at most one operand with `?` or `*`.
//
// Effects:
//   reads:SPACE, writes:SPACE   `own` is Operation::space, and `any` is every space that a generic
//                               address can reach
//   orders       Other accesses may not be moved across it
//   external     It changes or observes something besides registers and memory
//   convergent   Its outcome depends on which lanes execute it together
//   waitsForWarp Convergent, and the lanes in `memberMask` must all arrive first
//   waitsForBlock
// An operation without effects is pure: each lane's results depend on that lane's sources alone.

// Arithmetic. Floating-point operations have no `.ftz`, `.sat` or `.relu`, and no packed types.
// One with `.noftz` reads subnormals as they are, in spite of Kernel::readsSubnormalsAsZero.
OPERATION(Add, "d:t", "a:t b:t", "")
OPERATION(Sub, "d:t", "a:t b:t", "")
OPERATION(Mul, "d:w", "a:t b:t", "")
OPERATION(Fma, "d:t", "a:t b:t c:t", "")
OPERATION(Div, "d:t", "a:t b:t", "")
OPERATION(Rem, "d:t", "a:t b:t", "")
OPERATION(Abs, "d:t", "a:t", "")
OPERATION(Neg, "d:t", "a:t", "")
OPERATION(Min, "d:t", "a:t b:t", "")
OPERATION(Max, "d:t", "a:t b:t", "")
OPERATION(Mul24, "d:32", "a:32 b:32", "")
OPERATION(Sad, "d:t", "a:t b:t c:t", "")
OPERATION(Dp4a, "d:32", "a:32 b:32 c:32", "")
OPERATION(Dp2a, "d:32", "a:32 b:32 c:32", "")
OPERATION(Testp, "d:1", "a:t", "")
OPERATION(Copysign, "d:t", "a:t b:t", "")
OPERATION(Sqrt, "d:t", "a:t", "")
OPERATION(Sin, "d:t", "a:t", "")
OPERATION(Cos, "d:t", "a:t", "")
OPERATION(Lg2, "d:t", "a:t", "")
OPERATION(Ex2, "d:t", "a:t", "")
OPERATION(Tanh, "d:t", "a:t", "")
// Replaces a subnormal number with a zero of the same sign, as `.ftz` does.
OPERATION(Flush, "d:t", "a:t", "")
// An f32 `fma` of values that fit in f16 or in bf16. Rounding its result to that format gives what
// one rounding of the exact result would.
OPERATION(FmaToOdd, "d:t", "a:t b:t c:t", "")
// Clamps to [0, 1] and turns NaN into 0, as `.sat` does.
OPERATION(Saturate, "d:t", "a:t", "")

// Bits
OPERATION(And, "d:t", "a:t b:t", "")
OPERATION(Or, "d:t", "a:t b:t", "")
OPERATION(Xor, "d:t", "a:t b:t", "")
OPERATION(Not, "d:t", "a:t", "")
OPERATION(Lop3, "d:32", "a:32 b:32 c:32 truthTable:32", "")
OPERATION(Shl, "d:t", "a:t b:32", "")
OPERATION(Shr, "d:t", "a:t b:32", "")
OPERATION(Shf, "d:32", "a:32 b:32 c:32", "")
OPERATION(Popc, "d:32", "a:t", "")
OPERATION(Clz, "d:32", "a:t", "")
OPERATION(Bfind, "d:32", "a:t", "")
OPERATION(Fns, "d:32", "a:32 position:32 count:32", "")
OPERATION(Brev, "d:t", "a:t", "")
OPERATION(Bfe, "d:t", "a:t position:32 length:32", "")
OPERATION(Bfi, "d:t", "a:t b:t position:32 length:32", "")
OPERATION(Szext, "d:32", "a:32 length:32", "")
OPERATION(Bmsk, "d:32", "position:32 length:32", "")
OPERATION(Prmt, "d:32", "a:32 b:32 c:32", "")

// Comparisons, copies and conversions
OPERATION(Setp, "d:1", "a:t b:t", "")
OPERATION(Selp, "d:t", "a:t b:t predicate:1", "")
OPERATION(Mov, "d:t", "a:t", "")
OPERATION(Cvt, "d:t", "a:s", "")
OPERATION(CvtPack, "d:32", "a:32 b:32 c:32?", "")

// Memory. The address is `address` plus Operation::offset. A vector has one operand per element,
// and a 128-bit value is two elements. `usedBytes` has a bit for each byte that the program needs,
// where the compiler widened the load. `atom.cas` has the values to compare, then those to store.
// An `atom` without results is PTX's `red`.
OPERATION(Ld, "d:t*", "address:ptr usedBytes:32?#", "reads:own")
OPERATION(St, "", "address:ptr data:t*", "writes:own")
OPERATION(Atom, "d:any*", "address:ptr data:any*", "reads:own writes:own orders")
// An `atom` without results, which may reach memory as late as the end of the launch. It does so
// before a later `membar` of the same thread block that names an address in its 64 bytes.
OPERATION(Red, "", "address:ptr data:any*", "reads:own writes:own")
OPERATION(Membar, "", "address:64", "orders")
OPERATION(Fence, "", "", "orders")
// Copies `sourceSize` bytes at once, and fills the rest of `size` with zeros.
OPERATION(CpAsync, "", "address:64 sourceAddress:64 size:32# sourceSize:32",
          "reads:global writes:shared")
// The window offset of a stack slot. It exists only until the frames are laid out.
OPERATION(SlotAddress, "d:32", "slot:32#", "")

// Synchronisation. A `threadCount` of 0 means the whole thread block. `barrier.cluster` is a `bar`
// with `.cluster` and either `.arrive` or `.wait`, whose `barrierId` is kClusterBarrier.
OPERATION(Bar, "d:t?", "barrierId:32 threadCount:32 predicate:1?", "waitsForBlock orders")
OPERATION(BarWarp, "", "memberMask:32", "waitsForWarp orders")
OPERATION(Shfl, "d:32 predicate:1?", "a:32 b:32 c:32 memberMask:32", "waitsForWarp")
OPERATION(Vote, "d:t", "a:1 memberMask:32", "waitsForWarp")
OPERATION(Match, "d:32 predicate:1?", "a:t memberMask:32", "waitsForWarp")
OPERATION(Redux, "d:32", "a:32 memberMask:32", "waitsForWarp")
OPERATION(Elect, "d:32 predicate:1?", "memberMask:32", "waitsForWarp")
OPERATION(Activemask, "d:32", "", "convergent")
// The value in the lowest of the lanes that run together, which may be only a part of the warp.
OPERATION(ReadFirstLane, "d:t", "a:t", "convergent")
// Whether a predicate holds in all of those lanes.
OPERATION(AllLanes, "d:1", "a:1", "convergent")
OPERATION(MbarrierInit, "", "address:64 count:32", "writes:shared")
OPERATION(MbarrierExpect, "", "address:64 count:32", "reads:shared writes:shared")
OPERATION(MbarrierComplete, "", "address:64 count:32", "reads:shared writes:shared")
OPERATION(MbarrierArrive, "d:64", "address:64 count:32?", "reads:shared writes:shared orders")
OPERATION(MbarrierDrop, "d:64", "address:64 count:32?", "reads:shared writes:shared orders")
OPERATION(MbarrierTest, "d:1", "address:64 state:any", "reads:shared orders")
OPERATION(MbarrierTry, "d:1", "address:64 state:any timeLimit:32?", "reads:shared orders")
OPERATION(MbarrierPending, "d:32", "state:64", "")
OPERATION(CpAsyncArrive, "", "address:64", "reads:shared writes:shared orders")

// Bulk copies and clusters. All addresses are host addresses, and `mbarrier` is 0 for a copy that
// has none. `mask` has a bit for each block of a multicast, or for each byte under `.cp_mask`.
// Under `.ignore_oob`, its low and high halves count the bytes to leave out at the start and the end.
#define BULK(opcode) \
  OPERATION(opcode, "", "address:64 sourceAddress:64 size:32 mbarrier:64 mask:32", \
            "reads:any writes:any orders")
BULK(CpAsyncBulk)
BULK(CpReduceBulk)
#undef BULK
// `address` is in shared memory, whatever the direction. `texelOffset` has the operands of an
// im2col mode. Coordinates and offsets that the instruction did not give are zero.
#define TENSOR(opcode) \
  OPERATION(opcode, "", \
            "address:64 tensorMap:64 coordinate:32x5 texelOffset:32x3 mbarrier:64 mask:32", \
            "reads:any writes:any orders")
TENSOR(CpAsyncTensor)
TENSOR(CpReduceTensor)
#undef TENSOR
OPERATION(StBulk, "", "address:64 size:64", "writes:shared")
OPERATION(StAsync, "", "address:64 data:t* mbarrier:64", "reads:shared writes:shared orders")
OPERATION(RedAsync, "", "address:64 data:t mbarrier:64", "reads:shared writes:shared orders")
// The response is four words: the first block's x, y and z, and 1 if a cluster was cancelled.
OPERATION(TryCancel, "", "address:64 mbarrier:64", "reads:shared writes:shared orders external")
// The address of one of the copies behind a multicast address, or 0 if `position` is past the last.
OPERATION(MulticastAddress, "d:64", "address:64 position:32", "reads:global")

// Matrices. `fragment` has the registers of every matrix, in the instruction's order, followed by
// the stride of `wmma.store` or the metadata and selector of `mma.sp`, and then by the scales of a
// block-scaled `mma` with their selectors.
OPERATION(Ldmatrix, "d:32*", "address:64 memberMask:32", "waitsForWarp reads:shared")
OPERATION(Stmatrix, "", "address:64 fragment:32* memberMask:32", "waitsForWarp writes:shared")
OPERATION(Movmatrix, "d:32", "a:32 memberMask:32", "waitsForWarp")
OPERATION(WmmaLoad, "d:any*", "address:64 stride:32? memberMask:32", "waitsForWarp reads:any")
OPERATION(WmmaStore, "", "address:64 fragment:any* memberMask:32", "waitsForWarp writes:any")
OPERATION(WmmaMma, "d:any*", "fragment:any* memberMask:32", "waitsForWarp")
OPERATION(Mma, "d:any*", "fragment:any* memberMask:32", "waitsForWarp")
// One warp's 16 rows of a `wgmma`, which are complete at once. `fragment` has the registers of A,
// unless A has a descriptor, and then the accumulators. `descriptor` and `transposes` are for A and
// for B, and the accumulators count if `predicate` holds.
OPERATION(Wgmma, "d:32*",
          "fragment:32* descriptor:64x2 metadata:32 selector:32# predicate:1 negates:32# "
          "transposes:32x2# memberMask:32",
          "waitsForWarp reads:shared")

// Tensor memory. `halfOffset` is the columns between the two halves of the shape 16x32bx2.
OPERATION(Tcgen05Alloc, "", "address:64 count:32 memberMask:32",
          "waitsForWarp writes:shared external")
OPERATION(Tcgen05Dealloc, "", "tensorAddress:32 count:32 memberMask:32", "waitsForWarp external")
OPERATION(Tcgen05Relinquish, "", "memberMask:32", "waitsForWarp external")
OPERATION(Tcgen05Ld, "d:32*", "tensorAddress:32 halfOffset:32# memberMask:32",
          "waitsForWarp external")
OPERATION(Tcgen05St, "", "tensorAddress:32 halfOffset:32# fragment:32* memberMask:32",
          "waitsForWarp external")
OPERATION(Tcgen05Cp, "", "tensorAddress:32 descriptor:64", "reads:shared external")
OPERATION(Tcgen05Shift, "", "tensorAddress:32", "external")
// `a` is a 64-bit descriptor or a 32-bit address in tensor memory, and `b` is a descriptor. `scale`
// has the addresses of A's and of B's scales. Operands that the instruction did not give are zero.
OPERATION(Tcgen05Mma, "",
          "tensorAddress:32 a:any b:64 metadata:32 descriptor:32 disabledLanes:32x8 scale:32x2 "
          "predicate:1 inputShift:32# zeroColumns:64",
          "reads:shared external")
OPERATION(Tcgen05Commit, "", "address:64 ranks:16?", "reads:shared writes:shared orders")

// Video instructions. There is one encoded `VideoOperand` for each of d, a, b and c.
#define VIDEO(opcode) OPERATION(opcode, "d:32", "a:32 b:32 c:32 videoSelector:64x4#", "")
VIDEO(Vadd)
VIDEO(Vsub)
VIDEO(Vabsdiff)
VIDEO(Vmin)
VIDEO(Vmax)
VIDEO(Vshl)
VIDEO(Vshr)
VIDEO(Vmad)
VIDEO(Vset)
VIDEO(Vadd2)
VIDEO(Vsub2)
VIDEO(Vavrg2)
VIDEO(Vabsdiff2)
VIDEO(Vmin2)
VIDEO(Vmax2)
VIDEO(Vset2)
VIDEO(Vadd4)
VIDEO(Vsub4)
VIDEO(Vavrg4)
VIDEO(Vabsdiff4)
VIDEO(Vmin4)
VIDEO(Vmax4)
VIDEO(Vset4)
#undef VIDEO

// Textures and surfaces. A layer, coordinate or offset that the instruction did not give is zero.
// `levelOfDetail` is one f32 for `tex.level`, and dPdx and dPdy with three each for `tex.grad`.
OPERATION(Tex, "d:32x4", "handle:64 layer:32 coordinate:32x3 texelOffset:32x3 levelOfDetail:32*",
          "reads:global")
OPERATION(Tld4, "d:32x4", "handle:64 layer:32 coordinate:32x3 texelOffset:32x3", "reads:global")
OPERATION(Txq, "d:32", "handle:64 levelOfDetail:32?", "reads:global")
OPERATION(Suq, "d:32", "handle:64", "reads:global")
OPERATION(Istypep, "d:1", "handle:64", "reads:global")
// Only `sust.p`, which converts to the surface's format. Every other surface access becomes a
// SurfaceAddress and then a plain `ld`, `st` or `atom`.
OPERATION(Sust, "", "handle:64 layer:32 coordinate:32x3 data:32*", "writes:global")
OPERATION(SurfaceAddress, "address:64 isInBounds:1 holdsSigned:1",
          "handle:64 layer:32 coordinate:32x3", "reads:global")

// Commits and waits, which only the checker reads. `count` is how many groups may stay pending. A
// proxy fence is a `fence.proxy`.
OPERATION(CpAsyncCommit, "", "", "external")
OPERATION(CpAsyncWait, "", "count:32#", "external")
OPERATION(CpAsyncWaitAll, "", "", "external")
OPERATION(BulkCommit, "", "", "external")
OPERATION(BulkWait, "", "count:32#", "external")
OPERATION(WgmmaCommit, "", "", "external")
OPERATION(WgmmaWait, "", "count:32#", "external")
OPERATION(Tcgen05WaitLd, "", "", "external")
OPERATION(Tcgen05WaitSt, "", "", "external")

// Special registers, and the functions that a driver supplies. enumerations.h has the values of
// `input`, `mark`, `reason` and a RuntimeCall's `function`.
OPERATION(ReadSpecial, "d:t", "input:32#", "")
OPERATION(ReadClock, "d:64", "", "external")
OPERATION(Mark, "", "mark:32#", "external")
OPERATION(Fault, "", "reason:32#", "external")
OPERATION(Printf, "d:32", "format:64 argument:64", "reads:any external")
OPERATION(Malloc, "d:64", "size:64 alignment:64?", "external")
OPERATION(Free, "", "address:64", "external")
OPERATION(AssertFail, "", "message:64 file:64 line:32 function:64 characterSize:64",
          "reads:any external")
OPERATION(RuntimeCall, "d:any?", "function:32# argument:any*", "reads:any writes:any external")

// In the probes of tools; <ocelot/tool/instructions.h> says what they mean.
OPERATION(ToolUpdate, "", "address:64 data:64", "convergent external")
OPERATION(ToolHost, "d:64", "function:64 data:64", "reads:any convergent external")
OPERATION(ToolFootprint, "d:64", "address:64 size:32", "convergent")
OPERATION(ToolConflicts, "d:32", "address:32 size:32 isLoad:32", "convergent")
