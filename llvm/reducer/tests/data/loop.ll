define i32 @sum(ptr %p, i32 %n) {
entry:
  %go = icmp sgt i32 %n, 0
  br i1 %go, label %head, label %done
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %s = phi i32 [ 0, %entry ], [ %t, %latch ]
  %q = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %q
  %m = mul i32 %v, 8
  br label %latch
latch:
  %t = xor i32 %s, %m
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %done
done:
  %r = phi i32 [ 0, %entry ], [ %t, %latch ]
  ret i32 %r
}
