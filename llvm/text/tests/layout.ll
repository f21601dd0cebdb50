target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
%struct.with.a.long.name = type { i32, i64, [4 x i8] }
%"a quoted type" = type { ptr, i8 }
@table = constant [2 x i32] [i32 1, i32 2]

define i32 @integers(ptr noundef %0, i32 %1, i1 %c) {
  %3 = alloca %struct.with.a.long.name, align 8
  %4 = getelementptr inbounds nuw %struct.with.a.long.name, ptr %3, i32 0, i32 1
  %5 = load i64, ptr %4, align 8, !tbaa !0, !range !1, !noundef !0, !other !0
  %6 = getelementptr inbounds i8, ptr %0, i64 %5
  %7 = getelementptr i32, ptr @table, i64 1
  store i8 200, ptr %6, align 16, !tbaa !0
  store ptr null, ptr %0, align 8
    #dbg_value(i32 %1, !0, !DIExpression(DW_OP_plus_uconst, 4), !0)
  switch i32 %1, label %8 [
    i32 -1, label %a.label.of.more.than.sixteen.bytes.and.then.some
    i32 70000, label %"a quoted label"
  ]

8:                                                ; preds = %8, %2
  %9 = phi i32 [ 0, %2 ], [ %next, %8 ]
  %next = add nuw nsw i32 %9, 1
  %10 = icmp samesign ult i32 %next, 1000
  br i1 %10, label %8, label %"a quoted label", !llvm.loop !0

a.label.of.more.than.sixteen.bytes.and.then.some: ; preds = %2
  unreachable

"a quoted label":                                 ; preds = %8, %2
  %11 = trunc nsw i64 %5 to i16
  %a.name.of.sixteen = zext nneg i16 %11 to i32
  %12 = udiv exact i32 %a.name.of.sixteen, %1, !dbg !0
  %10000 = select i1 true, i32 %12, i32 -5
  ret i32 %10000
}

define <2 x float> @lanes(<2 x float> %v, float %x, double %y) {
  %a = fmul fast float %x, 2.000000e+00
  %b = fptrunc double %y to float
  %c = fneg float %b
  %d = fcmp contract olt float %a, %c
  %e = insertelement <2 x float> %v, float %a, i64 0
  %f = insertelement <2 x float> %e, float %c, i64 1
  %g = shufflevector <2 x float> %f, <2 x float> %e, <2 x i32> <i32 3, i32 undef>
  %h = select i1 %d, <2 x float> %g, <2 x float> zeroinitializer
  ret <2 x float> %h
}

define void @calls(ptr %p, i32 %x) personality ptr @pair {
  %a = call { i64, i64 } @pair(ptr noalias noundef nonnull align 8 dereferenceable(16) %p) #0
  %b = call { i64, i64 } @pair(ptr sret([16 x i8]) captures(none) %p), !dbg !0
  %c = extractvalue { i64, i64 } %a, 1
  %d = insertvalue { i64, i64 } %b, i64 %c, 0
  %e = tail call noundef i32 @llvm.umin.i32(i32 range(i32 0, 9) %x, i32 3)
  %f = call range(i32 1, 5) i32 @pure(i32 %e)
  %g = call i32 @pure(i64 %c)
  call void @llvm.assume(i1 false)
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %h = invoke i32 @pure(i32 signext %f)
          to label %done unwind label %pad

pad:                                              ; preds = %0
  %i = landingpad { ptr, i32 }
          cleanup
  br label %done

done:                                             ; preds = %pad, %0
  ret void
}

declare { i64, i64 } @pair(ptr)
declare noundef i32 @pure(i32) #0
declare i32 @llvm.umin.i32(i32, i32)
declare void @llvm.assume(i1)
declare void @llvm.experimental.noalias.scope.decl(metadata)
attributes #0 = { nounwind willreturn memory(none) }
!0 = !{}
!1 = !{i64 0, i64 10}
!2 = distinct !{!2, !0, !"a string"}
