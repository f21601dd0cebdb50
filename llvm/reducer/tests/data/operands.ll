; Operands of each kind, simple and not.
@g = global i32 5
declare void @f(i32, ptr, float, <2 x i32>, <2 x float>, {i32,i32}, i1)
declare i32 @llvm.ctlz.i32(i32, i1)
declare i32 @llvm.umin.i32(i32, i32)
define i32 @t(i32 %a, ptr %p, float %x, <2 x i32> %v, <2 x float> %w, {i32,i32} %s, i1 %c, <2 x ptr> %vp, x86_fp80 %l, i256 %big) {
entry:
  %al = alloca i32
  %al2 = alloca i32, i32 %a
  %al3 = alloca i32, i32 7
  %i1 = add i32 %a, 0
  %i2 = add i32 1, 7
  %i3 = add i32 undef, poison
  %f1 = fadd float %x, 0.0
  %f2 = fadd float 1.0, -0.0
  %f3 = fadd float 0x7FF8000000000000, 2.0
  %f4 = fadd float undef, poison
  %l1 = fadd x86_fp80 %l, 0xK3FFF8000000000000000
  %b1 = add i256 %big, 1
  %v1 = add <2 x i32> %v, <i32 1, i32 0>
  %v2 = add <2 x i32> zeroinitializer, <i32 1, i32 poison>
  %v3 = add <2 x i32> splat (i32 1), <i32 0, i32 poison>
  %w1 = fadd <2 x float> %w, <float 0x7FF8000000000000, float 2.0>
  %w2 = fadd <2 x float> splat (float 1.0), splat (float 0x7FF8000000000000)
  %w3 = fadd <2 x float> <float 0.0, float poison>, <float 0x7FF8000000000000, float poison>
  %w4 = fadd <2 x float> <float 1.0, float poison>, splat (float -0.0)
  %sh = shufflevector <2 x i32> %v, <2 x i32> %v1, <2 x i32> <i32 3, i32 2>
  %e = extractelement <2 x i32> %v, i32 %a
  %ev = extractvalue {i32,i32} %s, 1
  %iv = insertvalue {i32,i32} %s, i32 %a, 1
  %gp = getelementptr i32, ptr %p, i32 %a
  %pc = icmp eq <2 x ptr> %vp, %vp
  %ld = load i32, ptr @g
  store i32 %a, ptr %p
  store ptr null, ptr %gp
  call void @f(i32 %a, ptr %p, float %x, <2 x i32> %v, <2 x float> %w, {i32,i32} %s, i1 %c) [ "deopt"(i32 %a) ]
  call void %p(i32 3)
  call void @llvm.lifetime.start.p0(ptr %al)
  %z2 = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  %u = call i32 @llvm.umin.i32(i32 %a, i32 9)
  switch i32 %a, label %b [ i32 5, label %b
     i32 6, label %b ]
b:
  %ph = phi i32 [ %a, %entry ], [ %a, %entry ], [ %a, %entry ]
  br i1 %c, label %d, label %e2
d:
  switch i32 %a, label %e2 [ i32 5, label %e2
     i32 0, label %e2 i32 1, label %e2 ]
e2:
  ret i32 %a
}
