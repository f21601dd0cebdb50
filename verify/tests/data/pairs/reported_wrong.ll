; Faults that people have found in LLVM, restated, each with the number of its report in llvm/llvm-project.

; 113423: the product's flags come to bind the arm that had none.
define double @src_select_into_product(double %v) {
  %low = fcmp ule double %v, 0.0
  %square = fmul nnan ninf nsz double %v, %v
  %out = select nnan i1 %low, double %v, double %square
  ret double %out
}
define double @tgt_select_into_product(double %v) {
  %low = fcmp ule double %v, 0.0
  %factor = select nnan i1 %low, double 1.0, double %v
  %out = fmul nnan ninf nsz double %factor, %v
  ret double %out
}

; 114901: a shift of two compares is vectorised with its operands swapped.
define i1 @src_lanes_the_wrong_way_round(<4 x i16> %v) {
  %a = extractelement <4 x i16> %v, i32 3
  %b = extractelement <4 x i16> %v, i32 1
  %p = icmp sgt i16 %a, 20
  %q = icmp sgt i16 %b, -3
  %out = ashr i1 %p, %q
  ret i1 %out
}
define i1 @tgt_lanes_the_wrong_way_round(<4 x i16> %v) {
  %both = icmp sgt <4 x i16> %v, <i16 poison, i16 -3, i16 poison, i16 20>
  %moved = shufflevector <4 x i1> %both, <4 x i1> poison, <4 x i32> <i32 poison, i32 3, i32 poison, i32 poison>
  %all = ashr <4 x i1> %both, %moved
  %out = extractelement <4 x i1> %all, i64 1
  ret i1 %out
}

; 91178: a frozen value is taken for 0 in one place only.
define i16 @src_one_use_of_a_freeze(i1 %on, i16 %by) {
  %bit = zext i1 %on to i16
  %moved = shl i16 %bit, %by
  %fixed = freeze i16 %moved
  %amount = select i1 %on, i16 0, i16 %fixed
  %out = call i16 @llvm.fshr.i16(i16 0, i16 %fixed, i16 %amount)
  ret i16 %out
}
define i16 @tgt_one_use_of_a_freeze(i1 %on, i16 %by) {
  %bit = zext i1 %on to i16
  %moved = shl nuw i16 %bit, %by
  %fixed = freeze i16 %moved
  ret i16 %fixed
}

; 114178: two reads of a quotient no longer cancel.
define i8 @src_undef_read_in_an_xor(i8 %n, i8 %mask) {
  %q = sdiv i8 %n, 10
  %rest = xor i8 %mask, -1
  %either = or i8 %q, %rest
  %r = sdiv i8 %mask, %rest
  %both = and i8 %r, %q
  %neither = xor i8 %both, -1
  %out = and i8 %either, %neither
  ret i8 %out
}
define i8 @tgt_undef_read_in_an_xor(i8 %n, i8 %mask) {
  %q = sdiv i8 %n, 10
  %rest = xor i8 %mask, -1
  %either = or i8 %q, %rest
  %r = sdiv i8 %mask, %rest
  %both = and i8 %r, %q
  %out = xor i8 %both, %either
  ret i8 %out
}

; 179416: two reductions are merged across an addition.
define i32 @src_products_joined_past_a_sum(<4 x i32> %u, <4 x i32> %v, i32 %k) {
  %a = call i32 @llvm.vector.reduce.mul.v4i32(<4 x i32> %u)
  %b = call i32 @llvm.vector.reduce.mul.v4i32(<4 x i32> %v)
  %sum = add i32 %a, %k
  %out = mul i32 %sum, %b
  ret i32 %out
}
define i32 @tgt_products_joined_past_a_sum(<4 x i32> %u, <4 x i32> %v, i32 %k) {
  %w = mul <4 x i32> %u, %v
  %a = call i32 @llvm.vector.reduce.mul.v4i32(<4 x i32> %w)
  %out = add i32 %a, %k
  ret i32 %out
}

; 152325: a load's alignment says nothing of what it loads.
define ptr @src_alignment_of_the_wrong_pointer(ptr %cell) {
  %tagged = load ptr, ptr %cell, align 8
  %bits = ptrtoint ptr %tagged to i64
  %clean = and i64 %bits, -4
  %base = inttoptr i64 %clean to ptr
  %out = getelementptr inbounds nuw i8, ptr %base, i64 24
  ret ptr %out
}
define ptr @tgt_alignment_of_the_wrong_pointer(ptr %cell) {
  %tagged = load ptr, ptr %cell, align 8
  %out = getelementptr inbounds nuw i8, ptr %tagged, i64 24
  ret ptr %out
}
