; One step of each fold that is logged in several parts, or under a guard.
target datalayout = "n8:16:32:64"

declare void @use(...)

define i1 @into_phi(i1 %c, i8 range(i8 0, 9) %x) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %p = phi i8 [ 20, %entry ], [ %x, %side ]
  %r = icmp ult i8 %p, 10
  ret i1 %r
}

define i32 @out_of_phi(i1 %c, i32 %x, i32 %y) {
entry:
  %a = add nsw nuw i32 %x, 7
  br i1 %c, label %side, label %join
side:
  %b = add nsw i32 %y, 7
  br label %join
join:
  %p = phi i32 [ %a, %entry ], [ %b, %side ]
  ret i32 %p
}

define void @switch_condition(i8 %x) {
  %tested = add i8 %x, 3
  switch i8 %tested, label %done [ i8 1, label %done
                                   i8 9, label %done ]
done:
  ret void
}

define i8 @invert_shared_compare(i8 %x, i8 %y, i8 %z) {
  %same = icmp eq i8 %x, %y
  %s = select i1 %same, i8 %z, i8 3
  %not = xor i1 %same, true
  call void (...) @use(i1 %not, i8 %s)
  br i1 %same, label %yes, label %no
yes:
  ret i8 0
no:
  ret i8 1
}

define i8 @guarded_use(i1 %c, i8 %x) {
  %s = select i1 %c, i8 0, i8 %x
  %some = icmp ne i8 %s, 0
  br i1 %some, label %yes, label %no
yes:
  ret i8 %s
no:
  ret i8 1
}

define i1 @dominating_condition(i8 %x, i8 %y) {
  %dead = add i8 %x, %y
  %less = icmp ult i8 %x, %y
  br i1 %less, label %yes, label %no
yes:
  %r = icmp ne i8 %x, %y
  ret i1 %r
no:
  ret i1 false
}

; The mask keeps every lane that is not poison.
define <2 x i8> @mask_beside_a_poison_lane(<2 x i8> %v) {
  %moved = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 poison, i32 0>
  %r = and <2 x i8> %moved, <i8 0, i8 -1>
  ret <2 x i8> %r
}
