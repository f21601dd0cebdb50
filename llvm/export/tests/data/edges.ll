; The folds of `edges.opt` keep inside their proofs, where LLVM's matchers and analyses would not.
; RUN: opt < %s -passes='folds<reused_not>,folds<least_twice>,folds<negated_twice>,folds<plus_negative_zero>,folds<quotient_of_product>,folds<mask_after_shift>,folds<remainder_by_power>,folds<choice_of_bools>,folds<only_to_32>,folds<cast_and_back>,folds<mask_stays>,folds<compare_loses_flag>,folds<offset_after_index>,folds<rises_from_base>,folds<null_stays_null>,folds<index_of_zero>,folds<backwards>,folds<mask_of_no_class>,folds<whole_constant>,folds<converted_constant>' -S | FileCheck %s

@g = global i8 0

define <2 x i8> @reused_not(<2 x i8> %x, <2 x i8> %y) {
; CHECK-LABEL: @reused_not(
; CHECK: ret <2 x i8> %n
  %n = xor <2 x i8> %x, splat (i8 -1)
  %a = and <2 x i8> %n, %y
  %r = or <2 x i8> %n, %a
  ret <2 x i8> %r
}

; What is reused may have no poison lane.
define <2 x i8> @reused_not_poison(<2 x i8> %x, <2 x i8> %y) {
; CHECK-LABEL: @reused_not_poison(
; CHECK-NEXT: %n = xor
; CHECK-NEXT: %a = and
; CHECK-NEXT: %r = or
  %n = xor <2 x i8> %x, <i8 -1, i8 poison>
  %a = and <2 x i8> %n, %y
  %r = or <2 x i8> %n, %a
  ret <2 x i8> %r
}

define <2 x i8> @reused_not_undef(<2 x i8> %x, <2 x i8> %y) {
; CHECK-LABEL: @reused_not_undef(
; CHECK-NEXT: %n = xor
; CHECK-NEXT: %a = and
; CHECK-NEXT: %r = or
  %n = xor <2 x i8> %x, <i8 -1, i8 undef>
  %a = and <2 x i8> %n, %y
  %r = or <2 x i8> %n, %a
  ret <2 x i8> %r
}

; A select is no intrinsic.
define i8 @least_by_select(i8 %x, i8 %y) {
; CHECK-LABEL: @least_by_select(
; CHECK-NEXT: %c = icmp
; CHECK-NEXT: %m = select
; CHECK-NEXT: %r = call
  %c = icmp ult i8 %x, %y
  %m = select i1 %c, i8 %x, i8 %y
  %r = call i8 @llvm.umin.i8(i8 %m, i8 %x)
  ret i8 %r
}

; An `fsub` is no `fneg`.
define float @negated_by_fsub(float %x) {
; CHECK-LABEL: @negated_by_fsub(
; CHECK-NEXT: %n = fsub
; CHECK-NEXT: %r = fneg
  %n = fsub float -0.000000e+00, %x
  %r = fneg float %n
  ret float %r
}

define float @plus_zero(float %x) {
; CHECK-LABEL: @plus_zero(
; CHECK: ret float %x
  %r = fadd float %x, -0.0
  ret float %r
}

define float @plus_zero_flushed(float %x) "denormal-fp-math-f32"="preserve-sign" {
; CHECK-LABEL: @plus_zero_flushed(
; CHECK-NEXT: %r = fadd
  %r = fadd float %x, -0.0
  ret float %r
}

define float @plus_zero_strict(float %x) strictfp {
; CHECK-LABEL: @plus_zero_strict(
; CHECK-NEXT: %r = fadd
  %r = fadd float %x, -0.0
  ret float %r
}

define bfloat @plus_zero_bfloat(bfloat %x) {
; CHECK-LABEL: @plus_zero_bfloat(
; CHECK-NEXT: %r = fadd
  %r = fadd bfloat %x, -0.0
  ret bfloat %r
}

; `APInt` asserts on these.
define i8 @quotient_by_zero(i8 %x) {
; CHECK-LABEL: @quotient_by_zero(
; CHECK-NEXT: %m = mul
; CHECK-NEXT: %r = sdiv
  %m = mul nsw i8 %x, 6
  %r = sdiv i8 %m, 0
  ret i8 %r
}

define i8 @quotient_overflows(i8 %x) {
; CHECK-LABEL: @quotient_overflows(
; CHECK-NEXT: %m = mul
; CHECK-NEXT: %r = sdiv
  %m = mul nsw i8 %x, -128
  %r = sdiv i8 %m, -1
  ret i8 %r
}

define i128 @shift_too_far(i128 %x) {
; CHECK-LABEL: @shift_too_far(
; CHECK-NEXT: %s = shl
; CHECK-NEXT: %r = lshr
  %s = shl i128 %x, -1
  %r = lshr i128 %s, -1
  ret i128 %r
}

; A constant expression is no `C`.
define i64 @shift_by_address(i64 %x) {
; CHECK-LABEL: @shift_by_address(
; CHECK-NEXT: %s = shl
; CHECK-NEXT: %r = lshr
  %s = shl i64 %x, ptrtoint (ptr @g to i64)
  %r = lshr i64 %s, ptrtoint (ptr @g to i64)
  ret i64 %r
}

define i8 @lowest_bit(i8 %x, i8 noundef %z) {
; CHECK-LABEL: @lowest_bit(
; CHECK: %r = and i8 %x,
  %n = sub i8 0, %z
  %y = and i8 %z, %n
  %r = urem i8 %x, %y
  ret i8 %r
}

; The two reads of an undef may differ.
define i8 @lowest_bit_of_undef(i8 %x, i8 %z) {
; CHECK-LABEL: @lowest_bit_of_undef(
; CHECK-NEXT: %n = sub
; CHECK-NEXT: %y = and
; CHECK-NEXT: %r = urem
  %n = sub i8 0, %z
  %y = and i8 %z, %n
  %r = urem i8 %x, %y
  ret i8 %r
}

; The result has lanes, and the condition none.
define <2 x i1> @scalar_condition(i1 %c) {
; CHECK-LABEL: @scalar_condition(
; CHECK-NEXT: %r = select
  %r = select i1 %c, <2 x i1> splat (i1 true), <2 x i1> zeroinitializer
  ret <2 x i1> %r
}

define i32 @at_the_bound(i32 %x, i32 %y) {
; CHECK-LABEL: @at_the_bound(
; CHECK: ret i32 %x
  %a = xor i32 %x, %y
  %r = xor i32 %a, %y
  ret i32 %r
}

define i33 @past_the_bound(i33 %x, i33 %y) {
; CHECK-LABEL: @past_the_bound(
; CHECK-NEXT: %a = xor
; CHECK-NEXT: %r = xor
  %a = xor i33 %x, %y
  %r = xor i33 %a, %y
  ret i33 %r
}

define i32 @cast_changes_lanes(i32 %x) {
; CHECK-LABEL: @cast_changes_lanes(
; CHECK-NEXT: %f = bitcast
; CHECK-NEXT: %r = bitcast
  %f = bitcast i32 %x to <2 x half>
  %r = bitcast <2 x half> %f to i32
  ret i32 %r
}

; Without its flag, this compare would be unsigned.
define i1 @other_signedness(i1 %c, i8 %x) {
; CHECK-LABEL: @other_signedness(
; CHECK-NEXT: %b = icmp
; CHECK-NEXT: %r = select
  %b = icmp samesign ult i8 %x, 0
  %r = select i1 %c, i1 %b, i1 %b
  ret i1 %r
}

define ptr @fields_and_elements(ptr %p, i32 %i) {
; CHECK-LABEL: @fields_and_elements(
; CHECK-NEXT: [[A:%.*]] = getelementptr [2 x i8], ptr %p, i32 %i
; CHECK-NEXT: %r = getelementptr i8, ptr [[A]], i64 -8
  %a = getelementptr inbounds { i32, [4 x i16] }, ptr %p, i8 -2, i32 1, i32 %i
  %r = getelementptr i32, ptr %a, i64 3
  ret ptr %r
}

define ptr @two_variable_indices(ptr %p, i64 %i, i64 %j) {
; CHECK-LABEL: @two_variable_indices(
; CHECK: %r = getelementptr i8, ptr %a, i64 3
  %a = getelementptr [4 x i16], ptr %p, i64 %i, i64 %j
  %r = getelementptr i8, ptr %a, i64 3
  ret ptr %r
}

define ptr @scalable_elements(ptr %p, i64 %i) {
; CHECK-LABEL: @scalable_elements(
; CHECK: %r = getelementptr i8, ptr %a, i64 3
  %a = getelementptr <vscale x 4 x i8>, ptr %p, i64 %i
  %r = getelementptr i8, ptr %a, i64 3
  ret ptr %r
}

define <2 x ptr> @one_base_for_all_lanes(ptr %p, <2 x i64> %i) {
; CHECK-LABEL: @one_base_for_all_lanes(
; CHECK: %r = getelementptr i8, <2 x ptr> %a, i64 3
  %a = getelementptr i16, ptr %p, <2 x i64> %i
  %r = getelementptr i8, <2 x ptr> %a, i64 3
  ret <2 x ptr> %r
}

define <2 x ptr> @one_index_for_all_lanes(<2 x ptr> %p, i64 %i) {
; CHECK-LABEL: @one_index_for_all_lanes(
; CHECK: %r = getelementptr i8, <2 x ptr> %a, i64 3
  %a = getelementptr i16, <2 x ptr> %p, i64 %i
  %r = getelementptr i8, <2 x ptr> %a, i64 3
  ret <2 x ptr> %r
}

define i1 @offset_that_fits(ptr %p) {
; CHECK-LABEL: @offset_that_fits(
; CHECK-NEXT: ret i1 true
  %a = getelementptr nusw i16, ptr %p, i64 1
  %r = icmp ugt ptr %a, %p
  ret i1 %r
}

; The product wraps to 2, of which the flag says nothing.
define i1 @offset_that_wraps(ptr %p) {
; CHECK-LABEL: @offset_that_wraps(
; CHECK: %r = icmp ugt ptr %a, %p
  %a = getelementptr nusw i16, ptr %p, i64 -9223372036854775807
  %r = icmp ugt ptr %a, %p
  ret i1 %r
}

define i1 @no_object_at_null(ptr %p, i64 %i) {
; CHECK-LABEL: @no_object_at_null(
; CHECK-NEXT: %r = icmp eq ptr %p, null
  %a = getelementptr inbounds i8, ptr %p, i64 %i
  %r = icmp eq ptr %a, null
  ret i1 %r
}

define i1 @object_at_null(ptr %p, i64 %i) null_pointer_is_valid {
; CHECK-LABEL: @object_at_null(
; CHECK: %r = icmp eq ptr %a, null
  %a = getelementptr inbounds i8, ptr %p, i64 %i
  %r = icmp eq ptr %a, null
  ret i1 %r
}

define i1 @other_address_space(ptr addrspace(1) %p, i64 %i) {
; CHECK-LABEL: @other_address_space(
; CHECK: %r = icmp eq ptr addrspace(1) %a, null
  %a = getelementptr inbounds i8, ptr addrspace(1) %p, i64 %i
  %r = icmp eq ptr addrspace(1) %a, null
  ret i1 %r
}

define ptr @one_step(ptr %p, i64 %i) {
; CHECK-LABEL: @one_step(
; CHECK-NEXT: %g = getelementptr inbounds [4 x i8]
; CHECK-NEXT: ret ptr %g
  %g = getelementptr inbounds [4 x i8], ptr %p, i64 0, i64 %i
  %c = icmp eq i64 %i, 0
  %r = select i1 %c, ptr %p, ptr %g
  ret ptr %r
}

; The first step may leave the object, though the sum does not.
define ptr @there_and_back(ptr %p, i64 %i) {
; CHECK-LABEL: @there_and_back(
; CHECK-NEXT: %g = getelementptr [4 x [1 x i8]]
; CHECK-NEXT: ret ptr %g
  %g = getelementptr inbounds [4 x [1 x i8]], ptr %p, i64 1, i64 -4, i64 %i
  %c = icmp eq i64 %i, 0
  %r = select i1 %c, ptr %p, ptr %g
  ret ptr %r
}

; No array has a negative size.
define ptr @negative_scale(ptr %p, i64 %i) {
; CHECK-LABEL: @negative_scale(
; CHECK-NEXT: [[M:%.*]] = mul i64 %i, -4
; CHECK-NEXT: %r = getelementptr i8, ptr %p, i64 [[M]]
  %n = sub i64 0, %i
  %r = getelementptr i32, ptr %p, i64 %n
  ret ptr %r
}

define i1 @mask_of_no_class(float %x) {
; CHECK-LABEL: @mask_of_no_class(
; CHECK: %r = call i1 @llvm.is.fpclass.f32(float %n, i32 3)
  %n = fneg float %x
  %r = call i1 @llvm.is.fpclass.f32(float %n, i32 3)
  ret i1 %r
}

define i8 @fraction_below_zero() {
; CHECK-LABEL: @fraction_below_zero(
; CHECK-NEXT: ret i8 0
  %r = fptoui float -0.5 to i8
  ret i8 %r
}

define i8 @float_out_of_range() {
; CHECK-LABEL: @float_out_of_range(
; CHECK: %r = fptosi float 1.280000e+02 to i8
  %r = fptosi float 1.280000e+02 to i8
  ret i8 %r
}

define double @whole_nan() {
; CHECK-LABEL: @whole_nan(
; CHECK: %r = call double @llvm.floor.f64(double 0x7FF8000000000000)
  %r = call double @llvm.floor.f64(double 0x7FF8000000000000)
  ret double %r
}

; The target would be these two again.
define ptr @two_steps_already(ptr %p, i64 %i) {
; CHECK-LABEL: @two_steps_already(
; CHECK-NEXT: %a = getelementptr i16
  %a = getelementptr i16, ptr %p, i64 %i
  %r = getelementptr i8, ptr %a, i64 3
  ret ptr %r
}
