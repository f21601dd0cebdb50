; Functions that are named once, with the kinds of names and terminators that inlining must keep apart.
define i32 @main(i32 %in0.x, ptr %p) {
  %1 = call i32 @pick(i32 %in0.x, i32 7)
  call void @effect(ptr %p)
  %2 = icmp eq i32 %1, 0
  br i1 %2, label %3, label %6
3:
  %4 = call i32 @twice(i32 3)
  %5 = load volatile i32, ptr %p
  br label %6
6:
  %7 = phi i32 [ %1, %0 ], [ %4, %3 ]
  ret i32 %7
}

define internal i32 @pick(i32 %0, i32 %"a b") {
  switch i32 %0, label %"other way" [
    i32 1, label %2
    i32 2, label %3
  ]
2:
  ret i32 %"a b"
3:
  unreachable
"other way":
  %x = phi i32 [ %0, %1 ], [ %y, %"other way" ]
  %y = call i32 @inner(i32 %x)
  %again = icmp ult i32 %y, %"a b"
  br i1 %again, label %"other way", label %4
4:
  ret i32 %y
}

define i32 @inner(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define i32 @twice(i32 %x) {
  %six = mul i32 2, 3
  %less = icmp slt i32 %six, -1
  %y = select i1 %less, i32 %x, i32 %six
  ret i32 %y
}

define void @effect(ptr %p) {
  store i8 1, ptr %p
  ret void
}
