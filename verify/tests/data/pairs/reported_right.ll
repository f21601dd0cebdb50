; Folds that people have asked LLVM for, restated, each with the number of its report in llvm/llvm-project.
; The verdicts are the reports'. As when text is pasted, some declarations and groups are missing.

; 210537: cases that only repeat what the default computes.
define i32 @src_switch_to_zext(i8 %byte) {
top:
  switch i8 %byte, label %other [ i8 0, label %done i8 -1, label %full ]
other:
  %wide = zext i8 %byte to i32
  br label %done
full:
  br label %done
done:
  %out = phi i32 [ 0, %top ], [ 255, %full ], [ %wide, %other ]
  ret i32 %out
}
define i32 @tgt_switch_to_zext(i8 %byte) {
  %out = zext i8 %byte to i32
  ret i32 %out
}

; 57635: a count that is not zero need not be lowered before a test.
define i1 @src_decrement_of_nonzero(i16 %n) {
  %some = icmp ne i16 %n, 0
  call void @llvm.assume(i1 %some)
  %less = add i16 %n, -1
  %out = icmp ult i16 %less, 40
  ret i1 %out
}
define i1 @tgt_decrement_of_nonzero(i16 %n) {
  %out = icmp ule i16 %n, 40
  ret i1 %out
}

; 187892: what implies the other side of an `or` adds nothing.
define i1 @src_absorbed(i1 %rain, i1 %wet) {
  %dry = xor i1 %rain, true
  %law = or i1 %dry, %wet
  call void @llvm.assume(i1 %law)
  %out = or i1 %rain, %wet
  ret i1 %out
}
define i1 @tgt_absorbed(i1 %rain, i1 %wet) {
  %dry = xor i1 %rain, true
  %law = or i1 %dry, %wet
  call void @llvm.assume(i1 %law)
  ret i1 %wet
}

; 59266: two guarded tests are one test of a select.
define i1 @src_two_expected_values(i1 %flip, i16 %at) {
  %last = icmp eq i16 %at, 7
  %a = and i1 %last, %flip
  %later = icmp ne i16 %at, 0
  %b = or i1 %later, %flip
  %odd = xor i1 %a, %b
  %out = xor i1 %odd, 1
  ret i1 %out
}
define i1 @tgt_two_expected_values(i1 %flip, i16 %at) {
  %want = select i1 %flip, i16 7, i16 0
  %out = icmp eq i16 %want, %at
  ret i1 %out
}

; 207089: for 0 and 1, halving is subtracting.
define dso_local range(i32 0, 2) i32 @src_shift_of_a_bit(i32 noundef %bit) local_unnamed_addr {
entry:
  %small = icmp ult i32 %bit, 2
  tail call void @llvm.assume(i1 %small)
  %half = lshr exact i32 2, %bit
  %less = sub nuw nsw i32 2, %bit
  %same = icmp eq i32 %half, %less
  %out = zext i1 %same to i32
  ret i32 %out
}
define dso_local range(i32 0, 2) i32 @tgt_shift_of_a_bit(i32 noundef %bit) local_unnamed_addr {
entry:
  ret i32 1
}

; 97022: two levels of branches are one on an `xor`.
define void @src_crossed_branches(i1 %p, i1 %q) {
top:
  br i1 %p, label %yes, label %no
yes:
  br i1 %q, label %same, label %differ
no:
  br i1 %q, label %differ, label %same
same:
  call void @agree()
  ret void
differ:
  call void @disagree()
  ret void
}
define void @tgt_crossed_branches(i1 %p, i1 %q) {
top:
  %odd = xor i1 %p, %q
  br i1 %odd, label %differ, label %same
same:
  call void @agree()
  ret void
differ:
  call void @disagree()
  ret void
}

; 146263: neither value of a phi is past the limit.
define noundef i1 @src_never_past(i32 %0, i1 %1, i32 %2) local_unnamed_addr #0 {
  br i1 %1, label %4, label %6
4:
  %5 = icmp sgt i32 %2, %0
  br i1 %5, label %9, label %6
6:
  %7 = phi i32 [ %0, %3 ], [ %2, %4 ]
  %8 = icmp sgt i32 %7, %0
  br label %9
9:
  %10 = phi i1 [ %8, %6 ], [ false, %4 ]
  ret i1 %10
}
define noundef i1 @tgt_never_past(i32 %0, i1 %1, i32 %2) local_unnamed_addr #0 {
  ret i1 false
}

; 205296: a byte that is not negative is never above 127.
define double @src_idle_clamp(i8 %level) {
  %f = uitofp nneg i8 %level to double
  %high = fcmp oge double %f, 1.270000e+02
  %out = select i1 %high, double 1.270000e+02, double %f
  ret double %out
}
define double @tgt_idle_clamp(i8 %level) {
  %f = uitofp nneg i8 %level to double
  ret double %f
}

; 201259: a root is not below zero.
define i1 @src_size_of_a_root(double %area) {
  %side = call double @llvm.sqrt.f64(double %area)
  %size = call double @llvm.fabs.f64(double %side)
  %out = fcmp ogt double %size, 2.500000e-01
  ret i1 %out
}
define i1 @tgt_size_of_a_root(double %area) {
  %side = call double @llvm.sqrt.f64(double %area)
  %out = fcmp ogt double %side, 2.500000e-01
  ret i1 %out
}

; 110591: a root of one of two squares.
define float @src_root_of_constants(i1 %big) {
  %square = select i1 %big, float 9.0, float 0.25
  %out = call float @llvm.sqrt.f32(float %square)
  ret float %out
}
define float @tgt_root_of_constants(i1 %big) {
  %out = select i1 %big, float 3.0, float 0.5
  ret float %out
}

; 67842: every case gives its own low byte.
define i8 @src_switch_to_trunc(i16) {
start:
  switch i16 %0, label %never [ i16 0, label %done i16 2, label %two i16 254, label %most ]
never:
  unreachable
two:
  br label %done
most:
  br label %done
done:
  %.0 = phi i8 [ -2, %most ], [ 2, %two ], [ 0, %start ]
  ret i8 %.0
}
define i8 @tgt_switch_to_trunc(i16) {
  %low = trunc i16 %0 to i8
  ret i8 %low
}

; 105632: a switch that joins two of three outcomes is a branch.
define i8 @src_switch_on_order(i64 %a, i64 %b) {
  %order = call i8 @llvm.ucmp.i8.i64(i64 %a, i64 %b)
  switch i8 %order, label %above [ i8 -1, label %rest i8 0, label %rest ]
above:
  ret i8 5
rest:
  ret i8 9
}
define i8 @tgt_switch_on_order(i64 %a, i64 %b) {
  %more = icmp ugt i64 %a, %b
  br i1 %more, label %above, label %rest
above:
  ret i8 5
rest:
  ret i8 9
}

; 202695: both operands have two values.
define noundef zeroext i8 @src_small_remainder(i8 noundef zeroext %by, i8 noundef zeroext %n) #1 {
  %a = and i8 %by, -2
  %b = icmp eq i8 %a, 14
  tail call void @llvm.assume(i1 %b)
  %c = and i8 %n, -2
  %d = icmp eq i8 %c, 34
  tail call void @llvm.assume(i1 %d)
  %rest = urem i8 %n, %by
  %out = lshr i8 %rest, 2
  ret i8 %out
}
define noundef zeroext i8 @tgt_small_remainder(i8 noundef zeroext %by, i8 noundef zeroext %n) #1 {
  ret i8 1
}

; 86180: the limit is below the first value that is tested.
define void @src_loop_that_runs_once(i16 %used, i16 %from, i1 %go) {
top:
  %fits = icmp ult i16 %used, 50
  %room = sub i16 50, %used
  %limit = select i1 %fits, i16 %room, i16 90
  br i1 %go, label %again, label %done
again:
  %at = phi i16 [ %from, %top ], [ %next, %again ]
  %next = add nuw nsw i16 %at, 64
  %end = add nuw nsw i16 %at, 99
  %more = icmp ult i16 %end, %limit
  call void @agree()
  br i1 %more, label %again, label %done
done:
  ret void
}
define void @tgt_loop_that_runs_once(i16 %used, i16 %from, i1 %go) {
top:
  br i1 %go, label %again, label %done
again:
  call void @agree()
  br i1 false, label %again, label %done
done:
  ret void
}

; 95919: a case's constant is the value that is switched on.
define { i32, i32 } @src_switch_forwarded(i32 noundef %sum, i32 noundef %count) local_unnamed_addr #0 {
top:
  switch i32 %count, label %many [ i32 0, label %done i32 1, label %one ]
one:
  br label %done
many:
  %mean = udiv i32 %sum, %count
  %twice = shl nuw i32 %mean, 1
  br label %done
done:
  %value = phi i32 [ %twice, %many ], [ %sum, %one ], [ undef, %top ]
  %tag = phi i32 [ 1, %many ], [ 1, %one ], [ %count, %top ]
  %half = insertvalue { i32, i32 } poison, i32 %tag, 0
  %out = insertvalue { i32, i32 } %half, i32 %value, 1
  ret { i32, i32 } %out
}
define { i32, i32 } @tgt_switch_forwarded(i32 noundef %sum, i32 noundef %count) local_unnamed_addr #0 {
top:
  %few = icmp ult i32 %count, 2
  br i1 %few, label %done, label %many
many:
  %mean = udiv i32 %sum, %count
  %twice = shl nuw i32 %mean, 1
  br label %done
done:
  %value = phi i32 [ %twice, %many ], [ %sum, %top ]
  %tag = phi i32 [ 1, %many ], [ %count, %top ]
  %half = insertvalue { i32, i32 } poison, i32 %tag, 0
  %out = insertvalue { i32, i32 } %half, i32 %value, 1
  ret { i32, i32 } %out
}

; 142497: rounding a small quotient up.
define noundef range(i64 0, 10) i64 @src_bytes_needed(i64 noundef %v) unnamed_addr #0 {
start:
  %0 = tail call range(i64 0, 65) i64 @llvm.ctlz.i64(i64 %v, i1 false)
  %bits = sub nuw nsw i64 64, %0
  %whole = lshr i64 %bits, 3
  %rest = and i64 %bits, 7
  %more = icmp ne i64 %rest, 0
  %1 = zext i1 %more to i64
  %_0.sroa.0.0 = add nuw nsw i64 %whole, %1
  ret i64 %_0.sroa.0.0
}
define noundef range(i64 0, 9) i64 @tgt_bytes_needed(i64 noundef %v) unnamed_addr #0 {
start:
  %0 = tail call i64 @llvm.ctlz.i64(i64 %v, i1 false)
  %1 = sub nuw nsw i64 64, %0
  %2 = add nuw nsw i64 %1, 7
  %3 = lshr i64 %2, 3
  ret i64 %3
}

; 160066: eight equal lanes.
define range(i16 0, 90) i16 @src_sum_of_a_splat(i16 %0) local_unnamed_addr #0 {
  %2 = insertelement <8 x i16> poison, i16 %0, i64 0
  %3 = shufflevector <8 x i16> %2, <8 x i16> poison, <8 x i32> zeroinitializer
  %4 = tail call i16 @llvm.vector.reduce.add.v8i16(<8 x i16> %3)
  ret i16 %4
}
define range(i16 0, 90) i16 @tgt_sum_of_a_splat(i16 %0) local_unnamed_addr #0 {
  %2 = shl i16 %0, 3
  ret i16 %2
}

; 192094: the mask is idle in the lanes that are taken.
define <32 x i8> @src_guarded_mask(<32 x i8> noundef %v) {
  %low = and <32 x i8> %v, splat (i8 15)
  %small = icmp ult <32 x i8> %v, splat (i8 16)
  %out = select <32 x i1> %small, <32 x i8> %low, <32 x i8> splat (i8 99)
  ret <32 x i8> %out
}
define <32 x i8> @tgt_guarded_mask(<32 x i8> noundef %v) {
  %small = icmp ult <32 x i8> %v, splat (i8 16)
  %out = select <32 x i1> %small, <32 x i8> %v, <32 x i8> splat (i8 99)
  ret <32 x i8> %out
}

; 185564: a lane of a product that is there already.
define i1 @src_product_made_twice(ptr %u, ptr %v) {
  %a = load <2 x float>, ptr %u, align 4
  %b = load <2 x float>, ptr %v, align 4
  %all = fmul <2 x float> %a, %b
  %first = extractelement <2 x float> %all, i64 0
  %a1 = extractelement <2 x float> %a, i64 1
  %b1 = extractelement <2 x float> %b, i64 1
  %second = fmul float %a1, %b1
  %dot = fadd float %first, %second
  %out = fcmp olt float %dot, 0.000000e+00
  ret i1 %out
}
define i1 @tgt_product_made_twice(ptr %u, ptr %v) {
  %a = load <2 x float>, ptr %u, align 4
  %b = load <2 x float>, ptr %v, align 4
  %all = fmul <2 x float> %a, %b
  %first = extractelement <2 x float> %all, i64 0
  %second = extractelement <2 x float> %all, i64 1
  %dot = fadd float %first, %second
  %out = fcmp olt float %dot, 0.000000e+00
  ret i1 %out
}

; 86079: one shuffle does for two.
define <2 x double> @src_quarter_turn(<2 x double> %v, i8 %unused) {
  %moved = shufflevector <2 x double> %v, <2 x double> poison, <2 x i32> <i32 1, i32 poison>
  %minus = fneg <2 x double> %v
  %out = shufflevector <2 x double> %moved, <2 x double> %minus, <2 x i32> <i32 0, i32 3>
  ret <2 x double> %out
}
define <2 x double> @tgt_quarter_turn(<2 x double> %v, i8 %unused) {
  %minus = fneg <2 x double> %v
  %out = shufflevector <2 x double> %v, <2 x double> %minus, <2 x i32> <i32 1, i32 3>
  ret <2 x double> %out
}

; 185556: only the upper lanes of a load are used.
define <2 x i32> @src_narrower_load(ptr %row) {
  %at = getelementptr inbounds nuw i8, ptr %row, i64 16
  %all = load <4 x i32>, ptr %at, align 8
  %out = shufflevector <4 x i32> %all, <4 x i32> poison, <2 x i32> <i32 2, i32 3>
  ret <2 x i32> %out
}
define <2 x i32> @tgt_narrower_load(ptr %row) {
  %at = getelementptr inbounds nuw i8, ptr %row, i64 24
  %out = load <2 x i32>, ptr %at, align 8
  ret <2 x i32> %out
}

; 120764: shuffles of shuffles of the same two vectors.
define <4 x float> @src_nested_shuffles(<4 x float> %a, <4 x float> %b) {
  %1 = shufflevector <4 x float> %b, <4 x float> %a, <4 x i32> <i32 poison, i32 0, i32 6, i32 poison>
  %2 = shufflevector <4 x float> %b, <4 x float> %a, <4 x i32> <i32 poison, i32 1, i32 7, i32 poison>
  %3 = shufflevector <4 x float> %1, <4 x float> %b, <4 x i32> <i32 poison, i32 1, i32 2, i32 6>
  %4 = shufflevector <4 x float> %2, <4 x float> %b, <4 x i32> <i32 poison, i32 1, i32 2, i32 7>
  %out = fmul <4 x float> %3, %4
  ret <4 x float> %out
}
define <4 x float> @tgt_nested_shuffles(<4 x float> %a, <4 x float> %b) {
  %1 = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 poison, i32 4, i32 2, i32 6>
  %2 = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 poison, i32 5, i32 3, i32 7>
  %out = fmul <4 x float> %1, %2
  ret <4 x float> %out
}

; 76085: the cases cover all that passes the guard.
define dso_local i32 @src_default_never_taken(i32 noundef %k) local_unnamed_addr #2 {
entry:
  %known = icmp ult i32 %k, 2
  br i1 %known, label %pick, label %done
pick:
  switch i32 %k, label %lost [ i32 0, label %first i32 1, label %second ]
first:
  %a = tail call i32 @cost(i32 noundef 6) #3
  br label %done
second:
  %b = tail call i32 @cost(i32 noundef 7) #3
  br label %done
lost:
  tail call void @disagree() #3
  br label %done
done:
  %out = phi i32 [ %a, %first ], [ %b, %second ], [ -1, %lost ], [ -1, %entry ]
  ret i32 %out
}
define dso_local i32 @tgt_default_never_taken(i32 noundef %k) local_unnamed_addr #2 {
entry:
  %known = icmp ult i32 %k, 2
  br i1 %known, label %pick, label %done
pick:
  %which = or disjoint i32 %k, 6
  %a = tail call i32 @cost(i32 noundef %which) #3
  br label %done
done:
  %out = phi i32 [ %a, %pick ], [ -1, %entry ]
  ret i32 %out
}

; 222092: only the top bit of one operand is read. With the range gone too, the fold is right.
define i8 @src_operand_of_a_rotation(i1 noundef %far) {
  %word = select i1 %far, i16 -32640, i16 -32512
  %turned = call i16 @llvm.fshl.i16(i16 %word, i16 %word, i16 1), !range !0
  %low = trunc i16 %turned to i8
  %out = freeze i8 %low
  ret i8 %out
}
define i8 @tgt_operand_of_a_rotation(i1 noundef %far) {
  ret i8 1
}

declare void @agree()
declare void @llvm.assume(i1 noundef) #4

!0 = !{i16 257, i16 514}
