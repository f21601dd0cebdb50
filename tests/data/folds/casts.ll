; Loads and phis that are cast between integers and floats.

declare void @use(i32)

define i32 @only_the_plain_load_changes_type(ptr %p) {
  %plain = load float, ptr %p, align 4, !noundef !0
  %a = bitcast float %plain to i32
  %volatile = load volatile float, ptr %p, align 4
  %b = bitcast float %volatile to i32
  call void @use(i32 %b)
  %atomic = load atomic float, ptr %p monotonic, align 4
  %c = bitcast float %atomic to i32
  call void @use(i32 %c)
  %ranged = load i32, ptr %p, align 4, !range !1
  %d = bitcast i32 %ranged to float
  store float %d, ptr %p, align 4
  ret i32 %a
}

define float @phis_in_a_loop(float %x, i1 %skips, i1 %goes_on) {
entry:
  %start = bitcast float %x to i32
  br label %head
head:
  %carried = phi i32 [ %start, %entry ], [ %next, %latch ]
  br i1 %skips, label %latch, label %body
body:
  %old = bitcast i32 %carried to float
  %new = fmul float %old, %x
  %bits = bitcast float %new to i32
  br label %latch
latch:
  %next = phi i32 [ %carried, %head ], [ %bits, %body ]
  br i1 %goes_on, label %head, label %exit
exit:
  call void @use(i32 %next)
  %r = bitcast i32 %next to float
  ret float %r
}

define float @two_edges_bring_one_cast(i32 %n, float %x, float %y, float %z) {
entry:
  switch i32 %n, label %join [ i32 1, label %join
                               i32 2, label %two
                               i32 3, label %three
                               i32 4, label %four
                               i32 5, label %five ]
two:
  %a = bitcast float %x to i32
  br label %join
three:
  %b = bitcast float %y to i32
  br label %join
four:
  %c = bitcast float %z to i32
  br label %join
five:
  br label %join
join:
  %p = phi i32 [ %n, %entry ], [ %n, %entry ], [ %a, %two ], [ %b, %three ], [ %c, %four ], [ 1065353216, %five ]
  %r = bitcast i32 %p to float
  ret float %r
}

!0 = !{}
!1 = !{i32 0, i32 10}
