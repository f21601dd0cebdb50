; Folds that people have asked LLVM for, restated with other names and numbers, each with the number
; of its report in llvm/llvm-project. That each is right, and how general it is, is model-labelled.

; 63749: a successor that cannot wrap is at most the limit if its predecessor is below it.
define i1 @src_next_fits(i16 %at, i16 %limit) {
  %next = add i16 %at, 1
  %not_last = icmp ne i16 %at, -1
  %fits = icmp ule i16 %next, %limit
  %out = and i1 %not_last, %fits
  ret i1 %out
}
define i1 @tgt_next_fits(i16 %at, i16 %limit) {
  %out = icmp ult i16 %at, %limit
  ret i1 %out
}

; 186509: two conditions are packed into a word, only to be tested together.
define i1 @src_packed_flags(float %px, float %py, i1 %shown, ptr %size) {
  %w = load i32, ptr %size, align 4
  %wf = uitofp i32 %w to float
  %second = getelementptr inbounds nuw i8, ptr %size, i64 4
  %h = load i32, ptr %second, align 4
  %hf = uitofp i32 %h to float
  %in_x = fcmp contract olt float %px, %wf
  %in_y = fcmp contract olt float %py, %hf
  %high = select i1 %in_y, i32 1024, i32 0
  %low = zext i1 %in_x to i32
  %both = or disjoint i32 %high, %low
  %inside = icmp eq i32 %both, 1025
  %out = and i1 %shown, %inside
  ret i1 %out
}
define i1 @tgt_packed_flags(float %px, float %py, i1 %shown, ptr %size) {
  %w = load i32, ptr %size, align 4
  %wf = uitofp i32 %w to float
  %second = getelementptr inbounds nuw i8, ptr %size, i64 4
  %h = load i32, ptr %second, align 4
  %hf = uitofp i32 %h to float
  %in_x = fcmp contract olt float %px, %wf
  %in_y = fcmp contract olt float %py, %hf
  %inside = and i1 %in_y, %in_x
  %out = and i1 %shown, %inside
  ret i1 %out
}

; 220238: a base cancels from both sides of an unsigned compare.
declare void @keep(i64)
define i1 @src_common_base(i64 %start, i64 %skip) {
  %at = add nuw i64 %start, %skip
  %end = add nuw i64 %at, 6
  %last = add nuw i64 %start, 90
  %out = icmp ule i64 %end, %last
  call void @keep(i64 %at)
  ret i1 %out
}
define i1 @tgt_common_base(i64 %start, i64 %skip) {
  %at = add nuw i64 %start, %skip
  %out = icmp ult i64 %skip, 85
  call void @keep(i64 %at)
  ret i1 %out
}

; 146263: on no path is the chosen position past the end.
define noundef i1 @src_never_past(i32 noundef %end, i1 %retry, i32 %pos) {
top:
  br i1 %retry, label %check, label %scan
check:
  %over = icmp sgt i32 %pos, %end
  br i1 %over, label %done, label %scan
scan:
  %at = phi i32 [ %end, %top ], [ %pos, %check ]
  %past = icmp sgt i32 %at, %end
  br label %done
done:
  %out = phi i1 [ %past, %scan ], [ false, %check ]
  ret i1 %out
}
define noundef i1 @tgt_never_past(i32 noundef %end, i1 %retry, i32 %pos) {
  ret i1 false
}

; 76623: two signed tests make an unsigned one, across another condition.
define i1 @src_range_across(i64 %n, i1 %ready) {
  %from = icmp sgt i64 %n, -1
  %so_far = select i1 %ready, i1 %from, i1 false
  %upto = icmp slt i64 %n, 5000
  %out = select i1 %so_far, i1 %upto, i1 false
  ret i1 %out
}
define i1 @tgt_range_across(i64 %n, i1 %ready) {
  %within = icmp ult i64 %n, 5000
  %out = select i1 %ready, i1 %within, i1 false
  ret i1 %out
}

; 206272: half, rounded up.
define i16 @src_upper_half(i16 noundef %n) {
  %half = lshr i16 %n, 1
  %odd = and i16 %n, 1
  %out = add i16 %odd, %half
  ret i16 %out
}
define i16 @tgt_upper_half(i16 noundef %n) {
  %half = lshr i16 %n, 1
  %out = sub i16 %n, %half
  ret i16 %out
}

; 167190: a term that is in both products.
define i32 @src_shared_term(i32 %u, i32 %v) {
  %sum = add nsw i32 %v, %u
  %left = mul nsw i32 %u, 4433
  %right = mul nsw i32 %sum, 1730
  %out = sub nsw i32 %left, %right
  ret i32 %out
}
define i32 @tgt_shared_term(i32 %u, i32 %v) {
  %left = mul i32 %u, 2703
  %right = mul i32 %v, 1730
  %out = sub i32 %left, %right
  ret i32 %out
}

; 213708: the lowest set bit is bit 0.
define i1 @src_lowest_is_one(i32 %word) {
  %minus = sub i32 0, %word
  %lowest = and i32 %word, %minus
  %out = icmp eq i32 %lowest, 1
  ret i1 %out
}
define i1 @tgt_lowest_is_one(i32 %word) {
  %out = trunc i32 %word to i1
  ret i1 %out
}

; 92966: exactly one of two is zero.
define dso_local range(i32 0, 2) i32 @src_one_is_zero(i64 noundef %0, i64 noundef %1) local_unnamed_addr {
  %3 = icmp ne i64 %0, 0
  %4 = icmp eq i64 %1, 0
  %5 = and i1 %3, %4
  %6 = icmp eq i64 %0, 0
  %7 = icmp ne i64 %1, 0
  %8 = and i1 %6, %7
  %9 = or i1 %5, %8
  %10 = zext i1 %9 to i32
  ret i32 %10
}
define dso_local range(i32 0, 2) i32 @tgt_one_is_zero(i64 noundef %0, i64 noundef %1) local_unnamed_addr {
  %3 = icmp eq i64 %1, 0
  %4 = icmp eq i64 %0, 0
  %5 = xor i1 %4, %3
  %6 = zext i1 %5 to i32
  ret i32 %6
}

; 61650: a narrow shift between two casts is a wide one and a mask.
define i64 @src_narrow_shift(i64 %word) {
  %part = trunc i64 %word to i16
  %moved = shl i16 %part, 5
  %out = zext i16 %moved to i64
  ret i64 %out
}
define i64 @tgt_narrow_shift(i64 %word) {
  %moved = shl i64 %word, 5
  %out = and i64 %moved, 65504
  ret i64 %out
}

; 193904: a rounded mean, of which only the low bits are stored.
define void @src_rounded_mean(ptr %to, i32 %a, i32 %b) {
  %twice = shl i32 %a, 1
  %round = or i32 %twice, 1
  %sum = add i32 %round, %b
  %mean = lshr i32 %sum, 1
  %pixel = trunc i32 %mean to i16
  store i16 %pixel, ptr %to, align 2
  ret void
}
define void @tgt_rounded_mean(ptr %to, i32 %a, i32 %b) {
  %round = add i32 %b, 1
  %half = lshr i32 %round, 1
  %mean = add i32 %half, %a
  %pixel = trunc i32 %mean to i16
  store i16 %pixel, ptr %to, align 2
  ret void
}

; 172888: a blend by the low bit of each lane.
define <4 x double> @src_blend_by_low_bit(<4 x double> %a, <4 x double> %b, <4 x i64> %picks) {
  %up = shl <4 x i64> %picks, splat (i64 63)
  %set = icmp slt <4 x i64> %up, zeroinitializer
  %out = select <4 x i1> %set, <4 x double> %a, <4 x double> %b
  ret <4 x double> %out
}
define <4 x double> @tgt_blend_by_low_bit(<4 x double> %a, <4 x double> %b, <4 x i64> %picks) {
  %set = trunc <4 x i64> %picks to <4 x i1>
  %out = select <4 x i1> %set, <4 x double> %a, <4 x double> %b
  ret <4 x double> %out
}

; 214339: two shifts meet across a sum, since the top is cut off.
define i8 @src_header_byte(i32 %level) local_unnamed_addr #0 {
  %up = shl i32 %level, 11
  %sum = add i32 %up, 9600
  %down = lshr i32 %sum, 6
  %out = trunc i32 %down to i8
  ret i8 %out
}
define i8 @tgt_header_byte(i32 %level) local_unnamed_addr {
  %up = shl i32 %level, 5
  %sum = add i32 %up, 150
  %out = trunc i32 %sum to i8
  ret i8 %out
}

; 86171: a rotation of a product, whose left shift went into the factor.
define i32 @src_rotated_product(i32 noundef %key) {
  %hash = mul i32 %key, 40503
  %left = mul i32 %key, 324024
  %right = lshr i32 %hash, 29
  %out = or disjoint i32 %right, %left
  ret i32 %out
}
define i32 @tgt_rotated_product(i32 noundef %key) {
  %hash = mul i32 %key, 40503
  %out = call i32 @llvm.fshl.i32(i32 %hash, i32 %hash, i32 3)
  ret i32 %out
}

; 143957: the one value that is tested apart passes the other test too.
define i1 @src_niche_is_covered(i32 %packed) {
  %high = lshr i32 %packed, 16
  %code = trunc nuw i32 %high to i16
  %mixed = xor i16 %code, 768
  %moved = add i16 %mixed, -5000
  %bad = icmp ult i16 %moved, -4744
  %none = icmp eq i32 %high, 6000
  %out = or i1 %none, %bad
  ret i1 %out
}
define i1 @tgt_niche_is_covered(i32 %packed) {
  %high = lshr i32 %packed, 16
  %code = trunc nuw i32 %high to i16
  %mixed = xor i16 %code, 768
  %moved = add i16 %mixed, -5000
  %bad = icmp ult i16 %moved, -4744
  ret i1 %bad
}

; 102875: the sign, shifted into a word of signs, changes nothing.
define { i32, i32 } @src_sign_into_signs(i32 %low, i32 %high) {
  %signs = ashr i32 %high, 31
  %shifted = tail call i32 @llvm.fshl.i32(i32 %signs, i32 %high, i32 1)
  %first = insertvalue { i32, i32 } poison, i32 %shifted, 0
  %out = insertvalue { i32, i32 } %first, i32 %signs, 1
  ret { i32, i32 } %out
}
define { i32, i32 } @tgt_sign_into_signs(i32 %low, i32 %high) {
  %signs = ashr i32 %high, 31
  %first = insertvalue { i32, i32 } poison, i32 %signs, 0
  %out = insertvalue { i32, i32 } %first, i32 %signs, 1
  ret { i32, i32 } %out
}

; 57635: a count that is not zero need not be decremented to be compared.
declare void @llvm.assume(i1)
define i1 @src_count_from_one(i32 %count) {
  %some = icmp ne i32 %count, 0
  call void @llvm.assume(i1 %some)
  %index = add i32 %count, -1
  %out = icmp ult i32 %index, 20
  ret i1 %out
}
define i1 @tgt_count_from_one(i32 %count) {
  %out = icmp ule i32 %count, 20
  ret i1 %out
}

; 220849: a quotient, rounded up, where the usual sum cannot wrap.
define i32 @src_round_up(i8 %total, i8 noundef range(i8 1, 17) %each) {
  %small = icmp ule i8 %total, 120
  call void @llvm.assume(i1 %small)
  %whole = udiv i8 %total, %each
  %rest = urem i8 %total, %each
  %more = icmp ne i8 %rest, 0
  %wide = zext i8 %whole to i32
  %extra = zext i1 %more to i32
  %out = add i32 %extra, %wide
  ret i32 %out
}
define i32 @tgt_round_up(i8 %total, i8 noundef range(i8 1, 17) %each) {
  %spare = add i8 %each, -1
  %padded = add nuw i8 %total, %spare
  %whole = udiv i8 %padded, %each
  %out = zext i8 %whole to i32
  ret i32 %out
}

; 61393: what is above a successor is not the value itself.
define i1 @src_above_successor(i32 %top, i32 %base) {
  %next = add nuw i32 %base, 1
  %above = icmp ugt i32 %top, %next
  tail call void @llvm.assume(i1 %above)
  %out = icmp eq i32 %top, %base
  ret i1 %out
}
define i1 @tgt_above_successor(i32 %top, i32 %base) {
  ret i1 false
}

; 118155: raising to a floor and then taking it away is a saturating difference.
define i16 @src_above_floor(i16 %level) {
  %raised = call i16 @llvm.umax.i16(i16 %level, i16 300)
  %out = add i16 %raised, -300
  ret i16 %out
}
define i16 @tgt_above_floor(i16 %level) {
  %out = call i16 @llvm.usub.sat.i16(i16 %level, i16 300)
  ret i16 %out
}
