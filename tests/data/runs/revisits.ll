; In each function, a late rewrite allows one at an instruction that has been visited.
target datalayout = "n8:16:32:64"

declare void @use(...)
declare i8 @llvm.ctpop.i8(i8)

; The guard speaks of %x only once its compare is narrowed, which waits for a use of %wide to go.
define i8 @guard_comes_to_test_another_value(i8 %x) {
  %wide = zext i8 %x to i32
  %bit = and i32 %wide, 2
  %clear = icmp eq i32 %bit, 0
  br i1 %clear, label %set, label %done
set:
  %more = or i32 %wide, 2
  %narrow = trunc i32 %more to i8
  ret i8 %narrow
done:
  ret i8 0
}

; The counter has a bound only once the compare on the back edge is narrowed.
define i16 @phi_gains_a_bound(i16 %limit) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %next = add i16 %i, 1
  %a = zext i16 %next to i32
  %b = zext i16 %limit to i32
  %stop = icmp uge i32 %a, %b
  br i1 %stop, label %done, label %loop
done:
  ret i16 %next
}

define i16 @use_goes_far_below_the_root(i16 %x, i32 %y, i32 %z) {
  %wide = sext i16 %x to i32
  %a = add i32 %wide, 1
  %b = add i32 %a, %y
  %c = xor i32 %b, %z
  %low = trunc i32 %c to i16
  %d = add i32 %wide, 16
  %other = trunc i32 %d to i16
  call void (...) @use(i16 %other)
  ret i16 %low
}

define i8 @compare_loses_the_use_that_could_not_turn(i8 %x, i8 %y, i8 %z) {
  %less = icmp ult i8 %x, %y
  %a = select i1 %less, i8 %z, i8 3
  %b = select i1 %less, i8 5, i8 %z
  %not = xor i1 %less, true
  call void (...) @use(i1 %not, i8 %a, i8 %b)
  %wide = zext i1 %less to i8
  %zero = and i8 %wide, 2
  ret i8 %zero
}

define i8 @select_loses_the_use_before_its_guard(i1 %c, i8 %x) {
  %s = select i1 %c, i8 0, i8 %x
  %early = call i8 @llvm.ctpop.i8(i8 %s)
  %some = icmp ne i8 %s, 0
  call void (...) @use(i1 %some)
  br i1 %some, label %yes, label %no
yes:
  call void (...) @use(i8 %s, i8 %s)
  %zero = and i8 %early, 64
  ret i8 %zero
no:
  ret i8 1
}

; What is pushed into a phi leaves poison on a dead edge, whatever it makes of poison.
define i8 @frozen_dead_edge(i8 %x, i8 %y, i1 %c) {
entry:
  br i1 false, label %dead, label %live
dead:
  br label %join
live:
  %s = select i1 %c, i8 %x, i8 %y
  br label %join
join:
  %p = phi i8 [ %x, %dead ], [ %s, %live ]
  %r = freeze i8 %p
  ret i8 %r
}

define i1 @new_phi_before_its_twin(i1 %c, i1 %d) {
entry:
  br i1 %c, label %next, label %join
next:
  br i1 %d, label %last, label %join
last:
  br label %join
join:
  %tag = phi i64 [ 0, %entry ], [ 0, %next ], [ 1, %last ]
  %flag = phi i1 [ false, %entry ], [ false, %next ], [ true, %last ]
  %bit = trunc i64 %tag to i1
  call void (...) @use(i1 %flag)
  ret i1 %bit
}

; The `and` is worth inverting only once the branch is its last user.
define i1 @logic_loses_a_use(i8 %x, i1 %a) {
  %low = icmp ult i8 %x, 3
  %other = xor i1 %a, true
  %both = and i1 %low, %other
  br i1 %both, label %yes, label %no
yes:
  ret i1 %a
no:
  %r = zext i1 %both to i8
  %s = icmp eq i8 %r, %x
  ret i1 %s
}

; The select becomes a phi after one of the edges has died.
define <4 x i65> @phi_on_dead_edge(<4 x i65> %x, <4 x i65> %y, <4 x i65> %z) {
entry:
  br i1 false, label %dead, label %live
dead:
  br label %join
live:
  %sum = add <4 x i65> %x, %y
  br label %join
join:
  %p = phi <4 x i65> [ %y, %dead ], [ %sum, %live ]
  %r = select i1 false, <4 x i65> %z, <4 x i65> %p
  ret <4 x i65> %r
}

; The insertion that comes last only once its user has gone.
define <1 x i8> @insertion_becomes_last(i8 %x) {
  %a = insertelement <1 x i8> undef, i8 %x, i32 0
  %b = insertelement <1 x i8> %a, i8 poison, i32 0
  ret <1 x i8> %b
}

; The index of a new address becomes a constant.
define ptr @index_becomes_zero(ptr %p, <2 x i64> range(i64 0, 1) %i) {
  %all = getelementptr i16, ptr %p, <2 x i64> %i
  %r = extractelement <2 x ptr> %all, i32 0
  ret ptr %r
}

; The logic beside a `not` loses the last use that could not turn round.
define void @web_loses_a_use(i8 %x, i8 %y, i8 %z, ptr %p) {
entry:
  %a = icmp ult i8 %x, %y
  %b = icmp slt i8 %z, %y
  %any = or i1 %a, %b
  br i1 %any, label %yes, label %no
yes:
  store i8 0, ptr %p
  br label %no
no:
  %not = xor i1 %a, true
  store i1 %not, ptr %p
  %gone = and i1 %any, false
  store i1 %gone, ptr %p
  ret void
}
