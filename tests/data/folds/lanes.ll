; Constant expressions, nested aggregates, vectors of addresses, and lanes that do not matter.
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

%Record = type { i32, <{ i8, [2 x i16] }> }

@table = global [16 x i32] zeroinitializer

define i64 @offset_in_global(i64 %i) {
  %item = getelementptr inbounds i32, ptr @table, i64 %i
  %address = ptrtoint ptr %item to i64
  %r = sub i64 %address, ptrtoint (ptr @table to i64)
  ret i64 %r
}

define i64 @address_of_entry() {
  %item = getelementptr inbounds [16 x i32], ptr @table, i64 0, i64 3
  %r = ptrtoint ptr %item to i64
  ret i64 %r
}

define ptr @integer_zero_stays_an_instruction() {
  %zero = sub i64 ptrtoint (ptr @table to i64), ptrtoint (ptr @table to i64)
  %r = inttoptr i64 %zero to ptr
  ret ptr %r
}

define <16 x i8> @mask_of_loaded_vector(ptr %p) {
  %words = load <2 x i64>, ptr %p, align 4, !noundef !{}
  %bytes = bitcast <2 x i64> %words to <16 x i8>
  %r = and <16 x i8> %bytes, bitcast (<2 x i64> splat (i64 -1) to <16 x i8>)
  ret <16 x i8> %r
}

define %Record @constant_record() {
  %r = insertvalue %Record zeroinitializer, i16 7, 1, 1, 0
  ret %Record %r
}

define i16 @member_of_member(%Record %a, [2 x i16] %b, i16 %c) {
  %whole = insertvalue %Record %a, [2 x i16] %b, 1, 1
  %other = insertvalue %Record %whole, i16 %c, 1, 1, 0
  %r = extractvalue %Record %other, 1, 1, 1
  ret i16 %r
}

define i16 @member_past_insertion(%Record %a, i32 %b) {
  %other = insertvalue %Record %a, i32 %b, 0
  %r = extractvalue %Record %other, 1, 1, 1
  ret i16 %r
}

define ptr @one_of_many_addresses(ptr %p) {
  %all = getelementptr inbounds i32, ptr %p, <4 x i64> <i64 1, i64 3, i64 5, i64 7>
  %r = extractelement <4 x ptr> %all, i64 2
  ret ptr %r
}

define <2 x i8> @one_divisor_is_zero(<2 x i8> %x) {
  %r = udiv <2 x i8> %x, <i8 3, i8 0>
  ret <2 x i8> %r
}

define <2 x i8> @poison_lane_takes_any_mask(<2 x i8> %x) {
  %moved = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> <i32 poison, i32 0>
  %r = and <2 x i8> %moved, <i8 5, i8 -1>
  ret <2 x i8> %r
}

define <2 x i8> @arm_hides_poison_lane(<2 x i1> %c, <2 x i8> %x, <2 x i8> %y) {
  %moved = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> <i32 poison, i32 0>
  %chosen = select <2 x i1> %c, <2 x i8> %moved, <2 x i8> %y
  %masked = and <2 x i8> %chosen, <i8 5, i8 -1>
  %r = add <2 x i8> %masked, zeroinitializer
  ret <2 x i8> %r
}

define i8 @lane_that_may_be_missing(<vscale x 2 x i8> %v, i8 %x) {
  %w = insertelement <vscale x 2 x i8> %v, i8 %x, i64 5
  %u = insertelement <vscale x 2 x i8> %w, i8 0, i64 0
  %r = extractelement <vscale x 2 x i8> %u, i64 5
  ret i8 %r
}

define <8 x i16> @two_x86_shifts(<8 x i16> %x) {
  %once = call <8 x i16> @llvm.x86.sse2.psrli.w(<8 x i16> %x, i32 3)
  %r = call <8 x i16> @llvm.x86.sse2.psrli.w(<8 x i16> %once, i32 2)
  ret <8 x i16> %r
}

define <4 x i8> @splat_needs_no_base(<4 x i8> %v, i8 %x) {
  %base = mul <4 x i8> %v, %v
  %first = insertelement <4 x i8> %base, i8 %x, i64 0
  %r = shufflevector <4 x i8> %first, <4 x i8> poison, <4 x i32> zeroinitializer
  ret <4 x i8> %r
}

define i8 @byte_of_inserted_lane(<2 x i32> %v, i32 %x) {
  %words = insertelement <2 x i32> %v, i32 %x, i64 1
  %bytes = bitcast <2 x i32> %words to <8 x i8>
  %r = extractelement <8 x i8> %bytes, i64 6
  ret i8 %r
}

define i8 @byte_beside_inserted_lane(<2 x i32> %v, i32 %x) {
  %words = insertelement <2 x i32> %v, i32 %x, i64 1
  %bytes = bitcast <2 x i32> %words to <8 x i8>
  %r = extractelement <8 x i8> %bytes, i64 2
  ret i8 %r
}

define i32 @three_bytes_reversed(i32 %x) {
  %first = lshr i32 %x, 24
  %down = lshr i32 %x, 8
  %second = and i32 %down, 65280
  %up = shl i32 %x, 8
  %third = and i32 %up, 16711680
  %low = or i32 %first, %second
  %r = or i32 %low, %third
  ret i32 %r
}

define <2 x i16> @blend_of_product_and_shift(<2 x i16> %v) {
  %scaled = mul <2 x i16> %v, <i16 11, i16 13>
  %shifted = shl <2 x i16> %v, <i16 2, i16 5>
  %r = shufflevector <2 x i16> %scaled, <2 x i16> %shifted, <2 x i32> <i32 0, i32 3>
  ret <2 x i16> %r
}

define <2 x i16> @blend_of_sum_and_disjoint_or(<2 x i16> %v) {
  %sum = add <2 x i16> %v, <i16 11, i16 13>
  %joined = or disjoint <2 x i16> %v, <i16 2, i16 5>
  %r = shufflevector <2 x i16> %sum, <2 x i16> %joined, <2 x i32> <i32 0, i32 3>
  ret <2 x i16> %r
}
